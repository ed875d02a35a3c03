//! Finds the files that the server may need, and notices when they change.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::text::Text;
use crate::base::limits;
use crate::content::files::{Report, decode, is_clutter, is_content_name};

/// Differs once a file has been written.
#[derive(Clone, Copy, PartialEq)]
pub struct Stamp {
    modified: Option<SystemTime>,
    bytes: u64,
}

/// What is beneath some paths. Every path in it is canonical.
#[derive(Default, PartialEq)]
pub struct Listing {
    /// RON files and tables, and any other file that was asked for by name, such as a level.
    pub files: BTreeMap<PathBuf, Stamp>,
    /// The folders that have a `Cargo.toml`.
    pub crates: BTreeSet<PathBuf>,
    /// Where each symbolic link leads, by the link's own path.
    pub links: BTreeMap<PathBuf, PathBuf>,
}

pub fn list<'p>(paths: impl IntoIterator<Item = &'p PathBuf>) -> Listing {
    let mut listing = Listing::default();
    let mut pending: Vec<PathBuf> = paths.into_iter().cloned().collect();
    let mut seen = BTreeSet::new();
    while let Some(path) = pending.pop() {
        // Links may lead to one folder twice, or in a circle.
        if seen.len() >= limits::FOLDER_ENTRIES || !seen.insert(path.clone()) {
            continue;
        }
        let Ok(metadata) = fs::metadata(&path) else {
            continue;
        };
        if metadata.is_dir() {
            list_folder(&path, &mut listing, &mut pending);
        } else if metadata.is_file() {
            let modified = metadata.modified().ok();
            listing.files.insert(
                path,
                Stamp {
                    modified,
                    bytes: metadata.len(),
                },
            );
        }
    }
    listing
}

fn list_folder(folder: &Path, listing: &mut Listing, pending: &mut Vec<PathBuf>) {
    let is_crate = folder.join("Cargo.toml").is_file();
    if is_crate {
        listing.crates.insert(folder.to_owned());
    }
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        let is_built = name == "node_modules" || (is_crate && name == "target");
        let Ok(kind) = entry.file_type() else {
            continue;
        };
        if is_clutter(&name) || is_built || (kind.is_file() && !is_content_name(&name)) {
            continue;
        }
        let mut path = entry.path();
        if kind.is_symlink() {
            path = canonical(&path);
            listing.links.insert(entry.path(), path.clone());
        }
        pending.push(path);
    }
}

/// The one path that a file has, however it was reached and even if it is not saved yet.
pub fn canonical(path: &Path) -> PathBuf {
    for existing in path.ancestors() {
        if let (Ok(found), Ok(rest)) = (fs::canonicalize(existing), path.strip_prefix(existing)) {
            return found.components().chain(rest.components()).collect();
        }
    }
    path.to_owned()
}

/// A file's text as the compiler decodes it. It is empty if the file cannot be read.
pub fn read(path: &Path) -> Text {
    let is_readable =
        |metadata: fs::Metadata| metadata.is_file() && metadata.len() <= limits::FILE_BYTES as u64;
    let bytes = fs::metadata(path)
        .is_ok_and(is_readable)
        .then(|| fs::read(path));
    let mut report = Report::default();
    decode(
        &mut report,
        "",
        &bytes.and_then(Result::ok).unwrap_or_default(),
    );
    Text::new(report.text(0))
}
