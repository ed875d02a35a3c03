//! Works out which files are loaded together.
//!
//! A *load* is a path that `hecs-gas check` could be given: a folder, a content file or a scenario.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::disk::Listing;
use super::document::is_ron;
use crate::tools::cli::scenarios::is_scenario;

/// Each load, and the files that it reads.
pub type Loads = BTreeMap<PathBuf, BTreeSet<PathBuf>>;

/// What a file has to do with which files are loaded together.
#[derive(Default, PartialEq)]
pub struct Ties {
    /// The files and folders that it names.
    pub named: Vec<PathBuf>,
    /// See [`Document::is_ours`](super::document::Document::is_ours).
    pub is_ours: Option<bool>,
    pub is_open: bool,
}

pub struct Layout<'a> {
    /// The editor's folders, or the paths that its settings name.
    pub folders: &'a [PathBuf],
    /// Whether settings named them, so that there is nothing to guess.
    pub is_configured: bool,
    pub listing: &'a Listing,
    pub files: BTreeMap<&'a Path, &'a Ties>,
}

impl Layout<'_> {
    pub fn loads(&self) -> Loads {
        let mut loads = Loads::new();
        for root in self
            .folders
            .iter()
            .flat_map(|folder| self.content_in(folder))
        {
            loads.insert(root.clone(), self.read_by(&root));
        }
        let content: BTreeSet<PathBuf> = loads.values().flatten().cloned().collect();
        for (&path, ties) in &self.files {
            let is_inside = self.folders.iter().any(|folder| path.starts_with(folder));
            let is_own_load = match is_scenario(path) {
                true => is_inside || ties.is_open,
                false => {
                    ties.is_open
                        && is_ron(path)
                        && ties.is_ours != Some(false)
                        && !content.contains(path)
                }
            };
            if is_own_load {
                loads.insert(path.to_owned(), self.read_by(path));
            }
        }
        loads
    }

    fn beneath<'s>(&'s self, folder: &'s Path) -> impl Iterator<Item = (&'s Path, &'s Ties)> {
        let from = self.files.range::<&Path, _>(folder..);
        from.map(|(&path, &ties)| (path, ties))
            .take_while(move |(path, _)| path.starts_with(folder))
    }

    /// The loads of content in one of the editor's folders.
    ///
    /// That is the folder itself, unless it holds a game's code, and so other RON and JSON too. Then
    /// each folder of a crate is searched for content, which is in the deepest folder that has it all.
    fn content_in(&self, folder: &Path) -> Vec<PathBuf> {
        let is_content = |path: &Path| is_ron(path) && !is_scenario(path);
        let crates = self
            .listing
            .crates
            .iter()
            .filter(|found| found.starts_with(folder));
        let crates: Vec<&PathBuf> = crates.collect();
        if self.is_configured || crates.is_empty() {
            let has_content =
                self.is_configured || self.beneath(folder).any(|(path, _)| is_ron(path));
            return Vec::from_iter(has_content.then(|| folder.to_owned()));
        }
        let mut groups: BTreeMap<PathBuf, &Path> = BTreeMap::new();
        let ours = self
            .beneath(folder)
            .filter(|(path, ties)| is_content(path) && ties.is_ours == Some(true));
        for (path, _) in ours {
            let nearest_crate = crates.iter().rfind(|found| path.starts_with(found));
            let top = nearest_crate.map_or(folder, |found| found.as_path());
            let group: PathBuf = path
                .components()
                .take(top.components().count() + 1)
                .collect();
            // A file beside `Cargo.toml` is loaded alone.
            let own = path.parent().filter(|_| group != path).unwrap_or(path);
            let common = groups.entry(group).or_insert(own);
            *common = common
                .ancestors()
                .find(|above| own.starts_with(above))
                .unwrap_or(own);
        }
        groups.into_values().map(Path::to_owned).collect()
    }

    /// The files that a load reads, through folders, includes and links.
    fn read_by(&self, load: &Path) -> BTreeSet<PathBuf> {
        let mut read = BTreeSet::new();
        let mut followed = BTreeSet::new();
        let mut pending = vec![load];
        while let Some(named) = pending.pop() {
            if !followed.insert(named) {
                continue;
            }
            let links = self
                .listing
                .links
                .iter()
                .filter(|(link, _)| link.starts_with(named));
            pending.extend(links.map(|(_, target)| target.as_path()));
            for (path, ties) in self.beneath(named) {
                if path == load || !is_scenario(path) {
                    read.insert(path.to_owned());
                    pending.extend(ties.named.iter().map(PathBuf::as_path));
                }
            }
        }
        read
    }
}
