//! Where content comes from.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

/// Content files held in memory, for a game that embeds, downloads or unpacks them.
///
/// A name is a relative path such as `"boss/fire.ron"`. Its extension says how the file is read,
/// and `include` finds other files by it. Files load in the order of their names, as in a folder.
#[derive(Clone, Default)]
pub struct Sources {
    files: BTreeMap<String, Vec<u8>>,
}

impl Sources {
    /// No files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, in place of any other of that name.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        self.files.insert(name.into(), bytes.into());
        self
    }

    /// Each file's name and bytes, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.files
            .iter()
            .map(|(name, bytes)| (name.as_str(), bytes.as_slice()))
    }
}

impl fmt::Debug for Sources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sources").field(&self.files.keys()).finish()
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    Memory(&'a Sources),
    /// Files and folders.
    Disk(&'a [PathBuf]),
    /// As `Disk`, with what an editor has not saved in place of what it has.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    Edited(&'a [PathBuf], &'a Buffers),
}

/// The text of each file that an editor has open, by its canonical path. It need not be on disk.
pub(crate) type Buffers = BTreeMap<PathBuf, Arc<str>>;
