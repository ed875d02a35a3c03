//! The files that the server knows, saved or not, and which loads each change bears on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::disk::{self, Listing};
use super::document::{Document, is_ron};
use super::loads::{Layout, Loads, Ties};
use super::protocol::uri_of;
use super::sites::{self, ParameterKinds};
use super::spaces;
use super::text::Text;
use crate::content::files::Buffers;
use crate::tools::cli::scenarios::is_scenario;

/// How many fragments an argument is followed through, to find what it stands for.
const ARGUMENT_DEPTH: usize = 4;

/// A file that the editor has open.
pub struct Buffer {
    /// As the editor spelt it.
    pub uri: String,
    pub version: Option<i64>,
    pub text: Text,
}

/// Every path in it is canonical. After any change, call [`settle`](Self::settle) before asking.
#[derive(Default)]
pub struct Workspace {
    folders: Vec<PathBuf>,
    /// Each of those as the editor spelt it, which may be through a link.
    spelt_folders: Vec<PathBuf>,
    is_configured: bool,
    listing: Listing,
    buffers: BTreeMap<PathBuf, Buffer>,
    /// Every RON file, and the tables that some load reads.
    documents: BTreeMap<PathBuf, Document>,
    ties: BTreeMap<PathBuf, Ties>,
    pub loads: Loads,
    pub parameter_kinds: ParameterKinds,
    /// The files whose documents are out of date.
    changed: BTreeSet<PathBuf>,
    are_loads_stale: bool,
}

impl Workspace {
    /// `is_configured` says that settings named them, as content.
    pub fn set_folders(&mut self, folders: Vec<PathBuf>, is_configured: bool) {
        self.folders = folders
            .iter()
            .map(|folder| disk::canonical(folder))
            .collect();
        self.spelt_folders = folders;
        self.is_configured = is_configured;
        self.are_loads_stale = true;
        self.look_at_disk();
    }

    /// Opens, changes or closes a file.
    pub fn set_buffer(&mut self, path: &Path, buffer: Option<Buffer>) {
        match buffer {
            Some(buffer) => self.buffers.insert(path.to_owned(), buffer),
            None => self.buffers.remove(path),
        };
        self.changed.insert(path.to_owned());
    }

    /// Notes the files that have been written, made or removed since the last look. True if any has.
    pub fn look_at_disk(&mut self) -> bool {
        let listing = disk::list(self.paths());
        if listing == self.listing {
            return false;
        }
        for path in listing.files.keys().chain(self.listing.files.keys()) {
            let is_written = listing.files.get(path) != self.listing.files.get(path);
            if is_written && !self.buffers.contains_key(path) {
                self.changed.insert(path.clone());
            }
        }
        self.listing = listing;
        self.are_loads_stale = true;
        true
    }

    /// Its folders, and the paths that its files name, whether they exist or not.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let named = self.ties.values().flat_map(|ties| &ties.named);
        self.folders.iter().chain(named)
    }

    /// Brings everything up to date, and returns the loads whose findings may have changed.
    pub fn settle(&mut self) -> BTreeSet<PathBuf> {
        let mut changed = BTreeSet::new();
        // A file that is read may name others.
        while !self.changed.is_empty() {
            let mut names_other_files = false;
            for path in std::mem::take(&mut self.changed) {
                names_other_files |= self.read(&path);
                changed.insert(path);
            }
            if names_other_files {
                self.look_at_disk();
            }
        }
        let mut stale = BTreeSet::new();
        if std::mem::take(&mut self.are_loads_stale) {
            stale = self.find_loads();
        }
        if !changed.is_empty() {
            self.follow_arguments();
            let reading = self
                .loads
                .iter()
                .filter(|(_, files)| !files.is_disjoint(&changed));
            stale.extend(reading.map(|(load, _)| load.clone()));
        }
        stale
    }

    /// Makes a file's document anew. True if the files that it names have changed.
    fn read(&mut self, path: &Path) -> bool {
        let was_read = self.documents.remove(path).is_some();
        let is_open = self.buffers.contains_key(path);
        if !is_open && !self.listing.files.contains_key(path) {
            self.are_loads_stale |= self.ties.remove(path).is_some();
            return false;
        }
        let mut ties = Ties {
            is_open,
            ..Ties::default()
        };
        // A game's folders may hold any amount of JSON, so a table waits until a load reads it.
        if was_read || is_ron(path) {
            let document = Document::new(path, self.text(path), &self.parameter_kinds);
            ties.is_ours = document.is_ours();
            let paths = document
                .found
                .mentions
                .iter()
                .filter(|mention| mention.spaces[0] == spaces::PATHS);
            ties.named = paths
                .filter_map(|mention| named_by(path, &mention.name))
                .collect();
            self.documents.insert(path.to_owned(), document);
        }
        let before = self.ties.get(path);
        self.are_loads_stale |= before != Some(&ties);
        let names_other_files = before.map_or(&[][..], |before| &before.named) != ties.named;
        self.ties.insert(path.to_owned(), ties);
        names_other_files
    }

    /// Returns the loads that are new, or that read other files than they did.
    fn find_loads(&mut self) -> BTreeSet<PathBuf> {
        let layout = Layout {
            folders: &self.folders,
            is_configured: self.is_configured,
            listing: &self.listing,
            files: self
                .ties
                .iter()
                .map(|(path, ties)| (path.as_path(), ties))
                .collect(),
        };
        let loads = layout.loads();
        for path in loads.values().flatten() {
            if !self.documents.contains_key(path) {
                let table = Document::new(path, self.text(path), &self.parameter_kinds);
                self.documents.insert(path.clone(), table);
            }
        }
        let before = std::mem::replace(&mut self.loads, loads);
        let different = self
            .loads
            .iter()
            .filter(|&(load, files)| before.get(load) != Some(files));
        different.map(|(load, _)| load.clone()).collect()
    }

    /// What an argument of `Use` means depends on its fragment, which may be in any file. So when a
    /// fragment uses a parameter in a new way, the files that give one of that name are read again.
    fn follow_arguments(&mut self) {
        let summary = |kind| {
            (
                sites::name_spaces(kind),
                sites::is_expression(kind),
                sites::families(kind).count(),
            )
        };
        for _ in 0..ARGUMENT_DEPTH {
            let found = self
                .documents
                .values()
                .flat_map(|document| &document.found.parameter_kinds);
            let kinds: ParameterKinds = found
                .map(|(parameter, kind)| (parameter.clone(), *kind))
                .collect();
            let before = std::mem::replace(&mut self.parameter_kinds, kinds);
            let summary_in =
                |kinds: &ParameterKinds, parameter| kinds.get(parameter).copied().map(summary);
            let all = before.keys().chain(self.parameter_kinds.keys());
            let different = all.filter(|&parameter| {
                summary_in(&before, parameter) != summary_in(&self.parameter_kinds, parameter)
            });
            let names: BTreeSet<&String> = different.map(|(_, name)| name).collect();
            if names.is_empty() {
                return;
            }
            for (path, document) in &mut self.documents {
                let mut mentions = document.found.mentions.iter();
                if mentions.any(|mention| {
                    mention.spaces[0] == spaces::PARAMETERS && names.contains(&mention.name)
                }) {
                    *document = Document::new(path, document.text.clone(), &self.parameter_kinds);
                }
            }
        }
    }

    pub fn buffer(&self, path: &Path) -> Option<&Buffer> {
        self.buffers.get(path)
    }

    /// What the compiler should read in place of the disk.
    pub fn unsaved(&self) -> Buffers {
        let buffers = self.buffers.iter();
        buffers
            .map(|(path, buffer)| (path.clone(), buffer.text.source.clone()))
            .collect()
    }

    pub fn text(&self, path: &Path) -> Text {
        match (self.buffers.get(path), self.documents.get(path)) {
            (Some(buffer), _) => buffer.text.clone(),
            (None, Some(document)) => document.text.clone(),
            (None, None) => disk::read(path),
        }
    }

    /// A document, with a path that lives as long.
    pub fn document(&self, path: &Path) -> Option<(&Path, &Document)> {
        let (path, document) = self.documents.get_key_value(path)?;
        Some((path, document))
    }

    pub fn documents(&self) -> impl Iterator<Item = (&Path, &Document)> {
        self.documents
            .iter()
            .map(|(path, document)| (path.as_path(), document))
    }

    /// The load whose names a file sees: the one with the most content, or a scenario's own.
    pub fn load_of(&self, path: &Path) -> Option<&Path> {
        let reading = self.loads.iter().filter(|(_, files)| files.contains(path));
        let (load, _) = reading.max_by_key(|(load, files)| (!is_scenario(load), files.len()))?;
        Some(load)
    }

    /// A file's address, spelt as the editor would.
    pub fn uri(&self, path: &Path) -> String {
        if let Some(buffer) = self.buffers.get(path) {
            return buffer.uri.clone();
        }
        let mut folders = self.folders.iter().zip(&self.spelt_folders);
        let spelt = folders.find_map(|(folder, spelt)| {
            let rest = path.strip_prefix(folder).ok()?;
            Some(
                spelt
                    .components()
                    .chain(rest.components())
                    .collect::<PathBuf>(),
            )
        });
        uri_of(spelt.as_deref().unwrap_or(path))
    }
}

/// Where a path that is written in a file leads.
pub fn named_by(file: &Path, written: &str) -> Option<PathBuf> {
    // An absolute path that is being typed starts as `/`, which is too much to search.
    let is_whole_disk = Path::new(written).parent().is_none();
    let named = file.parent()?.join(written.replace('\\', "/"));
    (!is_whole_disk).then(|| disk::canonical(&named))
}
