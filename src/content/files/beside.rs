//! Reads a file that is not content, such as a level, from wherever the file that names it came from.

use std::fs::File;
use std::io::{self, Read};

use super::store::{Entry, Store};
use super::{Origin, Report};

/// The bytes that `path` leads to. It is written in `file`, one of the origin's own.
pub(crate) fn read_beside(
    origin: Origin,
    file: &str,
    path: &str,
    limit: usize,
) -> io::Result<Vec<u8>> {
    // What is wrong with the origin itself was reported when the content was read from it.
    let (store, roots) = Store::open(origin, &mut Report::default());
    let file = roots.iter().find(|root| root.name == file);
    let location = store.beside(file.ok_or(io::ErrorKind::NotFound)?, path);
    match store.find(&location.path)? {
        (Entry::File { size }, _) if size > limit as u64 => Err(io::ErrorKind::FileTooLarge.into()),
        (Entry::File { .. }, path) if matches!(store, Store::Memory(_)) => {
            Ok(store.read(&path)?.into_owned())
        }
        (Entry::File { .. }, path) => {
            // The store itself would stop at the limit for content.
            let mut bytes = Vec::new();
            File::open(path)?
                .take(limit as u64 + 1)
                .read_to_end(&mut bytes)?;
            Ok(bytes)
        }
        _ => Err(io::Error::other("it is not a file")),
    }
}
