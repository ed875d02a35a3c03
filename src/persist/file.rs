//! Writes a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Writes a save or a replay so that a crash or a full disk leaves either the old file or the new one.
///
/// The bytes go to a new file in the same folder, which then takes the place of `path`. A link
/// is followed, and an old file's permissions are kept.
pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(&path).unwrap_or_else(|_| path.as_ref().to_owned());
    let old = fs::metadata(&path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            "it is not a regular file",
        ));
    }
    let (draft, mut file) = create_beside(&path)?;
    let written = old
        .map_or(Ok(()), |old| file.set_permissions(old.permissions()))
        .and_then(|()| file.write_all(bytes))
        .and_then(|()| file.sync_all());
    drop(file);
    // The first error is the one to report, even if the draft cannot be removed either.
    written
        .and_then(|()| fs::rename(&draft, &path))
        .inspect_err(|_| _ = fs::remove_file(&draft))
}

/// A number that is taken belongs to another writer, or to one that crashed.
fn create_beside(path: &Path) -> io::Result<(PathBuf, File)> {
    let name = path.file_name().ok_or(io::ErrorKind::InvalidInput)?;
    for number in 0..1000 {
        let mut name = name.to_owned();
        name.push(format!(".{number}.part"));
        let draft = path.with_file_name(name);
        match File::create_new(&draft) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            created => return Ok((draft, created?)),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}
