//! Walks folders and includes, and reads each content file once.

mod naming;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::store::{Entry, Location, Store};
use super::{
    CurveRow, DataTable, Node, Origin, Report, Span, Value, decode, parse, simplify, tables, text,
};
use crate::base::limits;
use crate::content::schema::CONTENT_FILE;

/// No system allows a longer path.
const PATH_BYTES: usize = 4_096;

/// Everything that the files of one load hold, in the order of loading.
#[derive(Debug, Default)]
pub(crate) struct Files {
    /// The RON files, without their `include` fields.
    pub documents: Vec<Node>,
    pub tags: Vec<(String, Span)>,
    /// Old name, then new name. The new name is empty for a tag that was retired.
    pub redirects: Vec<(String, String, Span)>,
    pub curves: Vec<CurveRow>,
    /// Each name that rows of several tables have, with the names that tell those rows apart.
    pub shared_rows: Vec<(String, Vec<String>)>,
    /// Each data table, by the place of a path that names it. `None` if it could not be read.
    pub data: BTreeMap<Span, Option<Arc<DataTable>>>,
    /// Whether an error cost a whole file, or part of a table, so that names may be missing.
    pub is_incomplete: bool,
    /// The files that are not RON.
    pub tables: BTreeSet<u32>,
    /// Every file that was decoded.
    pub read: Vec<u32>,
}

/// Reads files in the order of their names, except that a file follows those it includes.
pub(crate) fn gather(origin: Origin, report: &mut Report) -> Files {
    let (store, roots) = Store::open(origin, report);
    let visits = roots
        .into_iter()
        .rev()
        .map(|root| Task::Visit(root, Reached::Named));
    walk(store, visits.collect(), report)
}

/// Reads only what `paths` lead to, which are written in `file`, one of the origin's own.
pub(crate) fn gather_for(
    origin: Origin,
    file: &str,
    paths: &[(&str, Span)],
    report: &mut Report,
) -> Files {
    let (store, roots) = Store::open(origin, report);
    let file = roots.iter().find(|root| root.name == file);
    let visits = paths.iter().rev().filter_map(|&(path, span)| {
        let mut location = store.beside(file?, path);
        if std::path::Path::new(path).is_absolute() {
            location.name = path.to_owned();
        }
        Some(Task::Visit(location, Reached::Included(span)))
    });
    let visits = visits.collect();
    walk(store, visits, report)
}

fn walk(store: Store, tasks: Vec<Task>, report: &mut Report) -> Files {
    let mut walk = Walk {
        store,
        report,
        tasks,
        files: Files::default(),
        seen: BTreeSet::new(),
        folders: Vec::new(),
        folder_ids: BTreeMap::new(),
        bytes: 0,
        entries: 0,
        unread_tables: Vec::new(),
        named_tables: BTreeMap::new(),
    };
    while let Some(task) = walk.tasks.pop() {
        let errors = walk.report.error_count();
        let waiting = walk.tasks.len();
        walk.run(task);
        // A RON file that parsed in spite of its errors still declares all of its names.
        let is_parsed = matches!(walk.tasks.get(waiting), Some(Task::Finish(_)));
        walk.files.is_incomplete |= walk.report.error_count() > errors && !is_parsed;
    }
    walk.read_tables();
    walk.files.shared_rows = tables::qualify_shared_rows(walk.report, &mut walk.files.curves);
    walk.files
}

#[derive(Clone, Copy)]
enum Format {
    Ron,
    Ini,
    Csv,
    Json,
}

impl Format {
    fn of(file_name: &str) -> Result<Self, &'static str> {
        let name = file_name.to_ascii_lowercase();
        match name.rsplit_once('.').map(|(_, extension)| extension) {
            _ if name.ends_with(".scenario.ron") => Err("is a scenario, not content"),
            Some("ron") => Ok(Self::Ron),
            Some("ini") => Ok(Self::Ini),
            Some("csv" | "tsv") => Ok(Self::Csv),
            Some("json") => Ok(Self::Json),
            _ => Err("is not content: its name must end in .ron, .ini, .csv, .tsv or .json"),
        }
    }
}

/// Whether a file of this name is content, a table or a scenario.
#[cfg(feature = "cli")]
pub(crate) fn is_content_name(file_name: &str) -> bool {
    Format::of(file_name).is_ok() || file_name.to_ascii_lowercase().ends_with(".ron")
}

/// Hidden entries, and what editors, spreadsheets and file managers leave beside a file.
pub(crate) fn is_clutter(file_name: &str) -> bool {
    file_name.starts_with(['.', '~'])
        || file_name.ends_with('~')
        || (file_name.starts_with('#') && file_name.ends_with('#'))
        || file_name.eq_ignore_ascii_case("desktop.ini")
        || file_name == "__MACOSX"
}

#[derive(Clone, Copy)]
enum Reached {
    Named,
    Included(Span),
    InFolder(usize),
}

/// Work is kept on a stack of its own, so that no chain of includes can overflow the real one.
enum Task {
    Visit(Location, Reached),
    /// A path written in a file.
    Include(Rc<Location>, String, Span),
    /// Visit the next entry of a folder.
    Continue(usize),
    RequireContent(usize, Location, Reached),
    /// A document whose includes are loaded.
    Finish(Node),
}

struct Folder {
    /// Shared by every way into the folder, so a loop of links or includes runs dry.
    unvisited: std::vec::IntoIter<Location>,
    parents: Vec<usize>,
    has_content: bool,
}

struct Walk<'a> {
    store: Store<'a>,
    report: &'a mut Report,
    tasks: Vec<Task>,
    files: Files,
    seen: BTreeSet<PathBuf>,
    folders: Vec<Folder>,
    folder_ids: BTreeMap<PathBuf, usize>,
    bytes: u64,
    entries: usize,
    /// They wait for the last document, since any may name one of them as a data table.
    unread_tables: Vec<(PathBuf, Format, u32)>,
    /// The places at which each data table is named.
    named_tables: BTreeMap<PathBuf, Vec<Span>>,
}

impl Walk<'_> {
    fn run(&mut self, task: Task) {
        match task {
            Task::Visit(location, reached) => self.visit(location, reached),
            Task::Include(file, path, span) => {
                self.visit(self.store.beside(&file, &path), Reached::Included(span));
            }
            Task::Continue(folder) => {
                let unvisited = &mut self.folders[folder].unvisited;
                if let Some(entry) = unvisited.find(|entry| !is_clutter(entry.file_name())) {
                    self.tasks.push(Task::Continue(folder));
                    self.tasks
                        .push(Task::Visit(entry, Reached::InFolder(folder)));
                }
            }
            Task::RequireContent(folder, location, reached) => {
                if !self.folders[folder].has_content {
                    let problem = "holds no content: no .ron, .ini, .csv, .tsv or .json file";
                    self.refuse(&location, reached, problem);
                }
            }
            Task::Finish(document) => self.files.documents.push(document),
        }
    }

    fn visit(&mut self, mut location: Location, reached: Reached) {
        let format = Format::of(location.file_name());
        let found = self.store.find(&location.path).map(|(entry, path)| {
            location.path = path;
            entry
        });
        if let Reached::InFolder(folder) = reached
            && !matches!(found, Ok(Entry::Folder))
        {
            if format.is_err() || matches!(found, Ok(Entry::Special)) {
                return;
            }
            self.mark_content(folder);
        }
        match (found, format) {
            (Ok(Entry::Folder), _) => self.enter(location, reached),
            (Ok(Entry::File { size }), Ok(format)) => self.load(&location, reached, format, size),
            (Ok(Entry::File { .. }), Err(problem)) => self.refuse(&location, reached, problem),
            (Ok(Entry::Special), _) => self.refuse(&location, reached, "is not a file or a folder"),
            (Err(error), _) => self.unreadable(&location, reached, &error),
        }
    }

    fn enter(&mut self, location: Location, reached: Reached) {
        let known = self.folder_ids.get(&location.path).copied();
        let Some(folder) = known.or_else(|| self.list(&location, reached)) else {
            return;
        };
        if let Reached::InFolder(parent) = reached {
            self.folders[folder].parents.push(parent);
            if self.folders[folder].has_content {
                self.mark_content(parent);
            }
        } else {
            self.tasks
                .push(Task::RequireContent(folder, location, reached));
        }
        self.tasks.push(Task::Continue(folder));
    }

    fn list(&mut self, location: &Location, reached: Reached) -> Option<usize> {
        let room = limits::FOLDER_ENTRIES - self.entries;
        let listed = self.store.list(location, room + 1);
        let entries = listed
            .map_err(|error| self.unreadable(location, reached, &error))
            .ok()?;
        if entries.len() > room {
            let limit = format!("{} entries in its folders", limits::FOLDER_ENTRIES);
            self.stop(location, reached, &limit);
            return None;
        }
        self.entries += entries.len();
        self.folder_ids
            .insert(location.path.clone(), self.folders.len());
        self.folders.push(Folder {
            unvisited: entries.into_iter(),
            parents: Vec::new(),
            has_content: false,
        });
        Some(self.folders.len() - 1)
    }

    fn mark_content(&mut self, folder: usize) {
        let mut pending = vec![folder];
        while let Some(folder) = pending.pop() {
            self.folders[folder].has_content = true;
            pending.append(&mut self.folders[folder].parents);
        }
    }

    fn load(&mut self, location: &Location, reached: Reached, format: Format, size: u64) {
        if !self.seen.insert(location.path.clone()) {
            return;
        }
        if self.seen.len() > limits::FILES {
            return self.stop(location, reached, &format!("{} files", limits::FILES));
        }
        if size > limits::FILE_BYTES as u64 {
            return self.report.error_in(&location.name, text::too_large());
        }
        let bytes = match self.store.read(&location.path) {
            Ok(bytes) => bytes,
            Err(error) => return self.unreadable(location, reached, &error),
        };
        self.bytes += bytes.len() as u64;
        if self.bytes > limits::CONTENT_BYTES as u64 {
            return self.stop(
                location,
                reached,
                &format!("{} MiB", limits::CONTENT_BYTES >> 20),
            );
        }
        let Some(file) = decode(self.report, &location.name, &bytes) else {
            return;
        };
        self.files.read.push(file);
        if let Format::Ron = format {
            return self.document(location, file);
        }
        self.files.tables.insert(file);
        self.unread_tables
            .push((location.path.clone(), format, file));
    }

    fn document(&mut self, location: &Location, file: u32) {
        let Some(mut document) = parse(self.report, file) else {
            return;
        };
        simplify(&mut document, &CONTENT_FILE);
        let includes = take_includes(&mut document);
        let tables = self.name_tables(location, &document);
        self.tasks.push(Task::Finish(document));
        self.tasks.extend(tables);
        let includer = Rc::new(location.clone());
        for Node { span, value } in includes.into_iter().rev() {
            self.entries += 1;
            if self.entries > limits::FOLDER_ENTRIES {
                let limit = format!("{} includes and folder entries", limits::FOLDER_ENTRIES);
                return self.stop(location, Reached::Included(span), &limit);
            }
            match value {
                Value::Text(path) if is_relative(&path) => {
                    self.tasks.push(Task::Include(includer.clone(), path, span));
                }
                Value::Broken => {}
                _ => self.report.error(
                    span,
                    "`include` takes paths relative to this file, as in \
                     `include: [\"../core.ron\", \"tables\"]`",
                ),
            }
        }
    }

    /// Ends the whole walk, so that a limit is reported once.
    fn stop(&mut self, location: &Location, reached: Reached, limit: &str) {
        self.refuse(
            location,
            reached,
            &format!("takes the content past the limit of {limit}"),
        );
        self.tasks.clear();
    }

    fn unreadable(&mut self, location: &Location, reached: Reached, error: &io::Error) {
        match error.kind() {
            io::ErrorKind::NotFound => self.refuse(location, reached, "does not exist"),
            _ => self.refuse(location, reached, &format!("cannot be read: {error}")),
        }
    }

    fn refuse(&mut self, location: &Location, reached: Reached, problem: &str) {
        let message = format!("`{}` {problem}", location.name);
        match reached {
            Reached::Included(span) => self.report.error(span, message),
            Reached::Named | Reached::InFolder(_) => self.report.error_in(&location.name, message),
        }
    }
}

fn take_includes(document: &mut Node) -> Vec<Node> {
    let Value::Call { fields, .. } = &mut document.value else {
        return Vec::new();
    };
    let include = fields.iter().position(|field| {
        field
            .name
            .as_ref()
            .is_some_and(|(name, _)| name == "include")
    });
    match include.map(|index| fields.remove(index).node) {
        Some(Node {
            value: Value::List(paths),
            ..
        }) => paths,
        other => other.into_iter().filter(|path| !path.is_none()).collect(),
    }
}

/// Judged alike on every platform, so that content which loads on one loads on all.
fn is_relative(path: &str) -> bool {
    (1..=PATH_BYTES).contains(&path.len()) && !path.starts_with(['/', '\\']) && !path.contains(':')
}
