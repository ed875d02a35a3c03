//! One view of files and folders, on disk or in memory.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::sources::Buffers;
use super::{Origin, Report};
use crate::base::limits;

/// A file or folder that may not exist.
#[derive(Clone)]
pub(super) struct Location {
    /// As messages show it.
    pub name: String,
    pub path: PathBuf,
}

pub(super) enum Entry {
    File {
        size: u64,
    },
    Folder,
    /// A pipe, a socket or a device, which could block for ever if opened.
    Special,
}

pub(super) enum Store<'a> {
    Memory(BTreeMap<PathBuf, &'a [u8]>),
    Disk(&'a Buffers),
}

static NO_BUFFERS: Buffers = Buffers::new();

impl<'a> Store<'a> {
    /// The store, and the locations that the caller named, sorted.
    pub fn open(origin: Origin<'a>, report: &mut Report) -> (Self, Vec<Location>) {
        let mut roots = Vec::new();
        let store = match origin {
            Origin::Disk(paths) => return Self::open(Origin::Edited(paths, &NO_BUFFERS), report),
            Origin::Edited(paths, buffers) => {
                roots.extend(paths.iter().map(|path| Location {
                    name: path.to_string_lossy().into_owned(),
                    path: path.clone(),
                }));
                Self::Disk(buffers)
            }
            Origin::Memory(sources) => {
                let mut files = BTreeMap::new();
                for (name, bytes) in sources.iter() {
                    let path = PathBuf::from(simplify(name));
                    if files.insert(path.clone(), bytes).is_some() {
                        let message = format!("two sources are both `{}`", path.display());
                        report.error_in(name, message);
                    }
                    roots.push(Location {
                        name: name.to_owned(),
                        path,
                    });
                }
                Self::Memory(files)
            }
        };
        roots.sort_by_cached_key(Location::order);
        (store, roots)
    }

    /// What is at a path, and the one path that it has however it was reached.
    pub fn find(&self, path: &Path) -> io::Result<(Entry, PathBuf)> {
        match self {
            Self::Memory(files) => match files.get(path) {
                Some(bytes) => Ok((
                    Entry::File {
                        size: bytes.len() as u64,
                    },
                    path.to_owned(),
                )),
                None if beneath(files, path).next().is_some() => {
                    Ok((Entry::Folder, path.to_owned()))
                }
                None => Err(io::ErrorKind::NotFound.into()),
            },
            Self::Disk(buffers) => {
                if let Some((path, text)) = buffer_at(buffers, path) {
                    let size = text.len() as u64;
                    return Ok((Entry::File { size }, path.clone()));
                }
                let metadata = fs::metadata(path)?;
                let entry = if metadata.is_dir() {
                    Entry::Folder
                } else if metadata.is_file() {
                    Entry::File {
                        size: metadata.len(),
                    }
                } else {
                    Entry::Special
                };
                // Some file systems cannot do this. The limits then end any loop.
                Ok((
                    entry,
                    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()),
                ))
            }
        }
    }

    /// At most `limit` entries of a folder, sorted.
    pub fn list(&self, folder: &Location, limit: usize) -> io::Result<Vec<Location>> {
        let names: Vec<_> = match self {
            Self::Memory(files) => {
                let mut names: Vec<_> = beneath(files, &folder.path)
                    .filter_map(|rest| rest.iter().next())
                    .collect();
                names.dedup();
                names
                    .into_iter()
                    .take(limit)
                    .map(ToOwned::to_owned)
                    .collect()
            }
            Self::Disk(buffers) => {
                let saved = fs::read_dir(&folder.path)?.map(|entry| Ok(entry?.file_name()));
                let is_new =
                    |path: &&PathBuf| path.parent() == Some(&folder.path) && !path.exists();
                let unsaved = buffers
                    .keys()
                    .filter(is_new)
                    .filter_map(|path| path.file_name());
                let names = saved.chain(unsaved.map(|name| Ok(name.to_owned())));
                names.take(limit).collect::<io::Result<_>>()?
            }
        };
        let mut entries: Vec<_> = names
            .iter()
            .map(|name| Location {
                name: simplify(&Path::new(&folder.name).join(name).to_string_lossy()),
                path: folder.path.join(name),
            })
            .collect();
        entries.sort_by(|a, b| (&a.name, &a.path).cmp(&(&b.name, &b.path)));
        Ok(entries)
    }

    pub fn read(&self, path: &Path) -> io::Result<Cow<'a, [u8]>> {
        match self {
            Self::Memory(files) => Ok(Cow::Borrowed(
                files.get(path).ok_or(io::ErrorKind::NotFound)?,
            )),
            Self::Disk(buffers) => {
                if let Some(text) = buffers.get(path) {
                    return Ok(Cow::Borrowed(text.as_bytes()));
                }
                // The file may have grown since its size was checked.
                let mut file = fs::File::open(path)?.take(limits::FILE_BYTES as u64 + 1);
                let mut bytes = Vec::new();
                file.read_to_end(&mut bytes)?;
                Ok(Cow::Owned(bytes))
            }
        }
    }

    /// Where a path written in `file` leads.
    pub fn beside(&self, file: &Location, relative: &str) -> Location {
        let folder = file.path.parent().unwrap_or(Path::new(""));
        let path = folder.join(simplify(relative));
        // An empty path is the root of the sources, but to a system or a reader it is nothing.
        let or_here = |text: String| if text.is_empty() { ".".into() } else { text };
        Location {
            name: or_here(simplify(&format!("{}/../{relative}", file.name))),
            path: match self {
                Self::Memory(_) => simplify(&path.to_string_lossy()).into(),
                Self::Disk(_) if path.as_os_str().is_empty() => ".".into(),
                Self::Disk(_) => path,
            },
        }
    }
}

impl Location {
    /// Sorts as a walk through folders would, on any platform.
    fn order(&self) -> Vec<String> {
        simplify(&self.name).split('/').map(str::to_owned).collect()
    }

    pub fn file_name(&self) -> &str {
        self.name.rsplit(['/', '\\']).next().unwrap_or_default()
    }
}

fn buffer_at<'a>(buffers: &'a Buffers, path: &Path) -> Option<(&'a PathBuf, &'a Arc<str>)> {
    if buffers.is_empty() {
        return None;
    }
    // A file that has never been saved has only its folder on disk.
    let in_folder = || {
        Some(
            fs::canonicalize(path.parent()?)
                .ok()?
                .join(path.file_name()?),
        )
    };
    buffers.get_key_value(&fs::canonicalize(path).ok().or_else(in_folder)?)
}

/// The paths within a folder, relative to it.
fn beneath<'a>(
    files: &'a BTreeMap<PathBuf, &[u8]>,
    folder: &'a Path,
) -> impl Iterator<Item = &'a Path> {
    files
        .range(folder.to_owned()..)
        .map_while(move |(path, _)| path.strip_prefix(folder).ok())
}

/// A path with forward slashes, no `.`, and `..` only at its start.
fn simplify(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let root = if path.starts_with(['/', '\\']) {
        "/"
    } else {
        ""
    };
    format!("{root}{}", parts.join("/"))
}
