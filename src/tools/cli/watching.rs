//! `--watch`: runs a command again whenever a file that it reads has changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::tools::cli::lsp::Workspace;
use crate::tools::cli::{Error, output};
use crate::tools::watch::Watch;

/// The kinds of file that a scenario reads its level from.
const LEVELS: [&str; 3] = ["obj", "gltf", "glb"];

/// Returns only if the files cannot be watched. What `command` fails with is printed.
pub fn repeat(paths: &[PathBuf], command: impl Fn() -> Result<(), Error>) -> Result<(), Error> {
    if let Some(missing) = paths.iter().find(|path| !path.exists()) {
        let missing = missing.display();
        return Err(Error::Message(format!("`{missing}` does not exist")));
    }
    // It follows includes, even from a file that does not compile.
    let mut files = Workspace::default();
    files.set_folders(paths.to_vec(), true);
    loop {
        files.settle();
        let mut watch = watch_around(files.paths())?;
        // The watch has missed whatever was saved before it began.
        if files.look_at_disk() {
            continue;
        }
        if let Err(error) = command() {
            error.print();
        }
        output::print_stderr("\nWatching for changes. Ctrl+C stops.\n");
        // A watched folder has other files too, such as the report that was just written.
        loop {
            if !watch.wait() {
                return Err(Error::Message("the system has ended the watch".into()));
            }
            if files.look_at_disk() {
                break;
            }
        }
    }
}

/// Watches each path's nearest folder, since an editor replaces a file as it saves it, and one
/// that is named may be still to come.
fn watch_around<'p>(paths: impl Iterator<Item = &'p PathBuf>) -> Result<Watch, Error> {
    let nearest = paths.filter_map(|path| path.ancestors().find(|above| above.is_dir()));
    let mut folders = Vec::from_iter(BTreeSet::from_iter(nearest));
    folders.dedup_by(|inner, outer| inner.starts_with(outer));
    let cannot = |folder: &Path, error| {
        Error::Message(format!("`{}` cannot be watched: {error}", folder.display()))
    };
    let Some((first, others)) = folders.split_first() else {
        return Err(Error::Message("no folder is left to watch".into()));
    };
    let mut watch = Watch::start_with(first, &LEVELS).map_err(|error| cannot(first, error))?;
    for folder in others {
        watch.add(folder).map_err(|error| cannot(folder, error))?;
    }
    Ok(watch)
}
