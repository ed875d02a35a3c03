//! Characters between runs: one JSON file for each name.

use std::path::PathBuf;
use std::{fs, io};

use hecs_gas::persist::ExportedActor;

use crate::Result;

pub const LONGEST_NAME: usize = 16;

/// With no folder, nothing is kept.
pub struct Characters(pub Option<PathBuf>);

/// A name becomes a file's, so it can hold nothing that means something in a path.
pub fn check_name(name: &str) -> Result {
    if (1..=LONGEST_NAME).contains(&name.len()) && name.chars().all(|it| it.is_ascii_alphanumeric())
    {
        return Ok(());
    }
    Err(format!("a name has from 1 to {LONGEST_NAME} of the letters A to Z and digits").into())
}

impl Characters {
    fn file(&self, name: &str) -> Option<PathBuf> {
        Some(
            self.0
                .as_ref()?
                .join(format!("{}.json", name.to_lowercase())),
        )
    }

    pub fn read(&self, name: &str) -> Result<Option<ExportedActor>> {
        let Some(file) = self.file(name) else {
            return Ok(None);
        };
        let record = match fs::read(&file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
        };
        Ok(Some(
            record.map_err(|error| format!("{}: {error}", file.display()))?,
        ))
    }

    /// Writes a record beside the character's own, under the hash of the content that it came from.
    pub fn keep_copy(&self, name: &str, record: &ExportedActor) -> Result {
        let hash = record.content.as_deref().unwrap_or("old");
        let hash: String = hash.chars().filter(char::is_ascii_alphanumeric).collect();
        self.write(&format!("{name}-{hash}"), record)
    }

    /// The old file stays whole until the new one is.
    pub fn write(&self, name: &str, record: &ExportedActor) -> Result {
        let (Some(folder), Some(file)) = (&self.0, self.file(name)) else {
            return Ok(());
        };
        let (draft, text) = (
            file.with_extension("new"),
            serde_json::to_string_pretty(record)?,
        );
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&draft, text))
            .and_then(|()| fs::rename(&draft, &file))
            .map_err(|error| format!("cannot write {}: {error}", file.display()).into())
    }
}
