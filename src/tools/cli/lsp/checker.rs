//! Compiles loads, as `hecs-gas check` does, and keeps what was found in each.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::workspace::Workspace;
use super::{disk, is_scenario, protocol};
use crate::content::files::{Buffers, Origin, Report, gather};
use crate::content::{Defs, compile};
use crate::tools::scenario::Scenario;
use crate::{Diagnostic, Registry, Severity};

#[derive(Default)]
pub struct Checked {
    pub diagnostics: Vec<Diagnostic>,
    /// What compiled, whatever the mistakes. `None` if a file was lost, as to an unclosed bracket.
    pub defs: Option<Arc<Defs>>,
}

pub fn check(load: &Path, buffers: &Buffers, registry: &Registry) -> Checked {
    if is_scenario(load) {
        return match Scenario::load_edited(load, buffers, registry) {
            Ok(scenario) => Checked {
                diagnostics: scenario.warnings().to_vec(),
                defs: Some(scenario.content().defs.clone()),
            },
            Err(error) => Checked {
                diagnostics: error.diagnostics().to_vec(),
                defs: None,
            },
        };
    }
    let mut report = Report::default();
    let files = gather(Origin::Edited(&[load.to_owned()], buffers), &mut report);
    let defs = compile(&files, registry, &mut report).defs;
    let mut diagnostics = report.finish();
    // A folder of scenarios needs no content of its own.
    diagnostics.retain(|found| {
        Path::new(found.file()) != load || !found.message().contains("holds no content")
    });
    Checked {
        diagnostics,
        defs: (!files.is_incomplete).then(|| Arc::new(defs)),
    }
}

/// The definitions of one file's load, for the few answers that need more than names.
pub struct Compiled<'a> {
    pub workspace: &'a Workspace,
    pub registry: &'a Registry,
    pub load: Option<&'a Path>,
    /// From the last check that read every file.
    pub last: Option<Arc<Defs>>,
    /// Whether nothing has changed since the last check.
    pub is_current: bool,
    pub fresh: OnceCell<Arc<Defs>>,
}

impl Compiled<'_> {
    /// As the files are now, or as they last were while they cannot be read. It may have to compile.
    pub fn defs(&self) -> &Defs {
        self.fresh.get_or_init(|| {
            let load = self.load.filter(|_| !self.is_current);
            let fresh =
                load.and_then(|load| check(load, &self.workspace.unsaved(), self.registry).defs);
            fresh.or_else(|| self.last.clone()).unwrap_or_default()
        })
    }

    /// As [`defs`](Self::defs), for what typing in a RON file seldom changes.
    pub fn last_whole(&self) -> &Defs {
        self.last.as_deref().unwrap_or_else(|| self.defs())
    }
}

type ByFile = BTreeMap<PathBuf, Vec<protocol::Diagnostic>>;

/// What the last check of each load found.
#[derive(Default)]
pub struct Findings {
    by_load: BTreeMap<PathBuf, ByFile>,
    /// The definitions of the last check that read every file.
    pub defs: BTreeMap<PathBuf, Arc<Defs>>,
}

impl Findings {
    /// The workspace must be as it was for the check.
    pub fn record(&mut self, workspace: &Workspace, load: &Path, checked: Checked) {
        let mut by_file = ByFile::new();
        for in_file in checked.diagnostics.chunk_by(|a, b| a.file() == b.file()) {
            let path = disk::canonical(Path::new(in_file[0].file()));
            let text = workspace.text(&path);
            // Part of the content may seem to lack what the whole has, so the whole's warnings stand.
            let has_own_warnings = workspace.load_of(&path).is_none_or(|own| own == load);
            for found in in_file
                .iter()
                .filter(|found| has_own_warnings || found.severity() == Severity::Error)
            {
                let start = text.offset_of_column(found.line(), found.column());
                by_file
                    .entry(path.clone())
                    .or_default()
                    .push(protocol::Diagnostic {
                        range: text.range(&(start..start + found.highlight().len())),
                        severity: if found.severity() == Severity::Error {
                            1
                        } else {
                            2
                        },
                        source: "hecs-gas".into(),
                        message: found.message().to_owned(),
                    });
            }
        }
        self.by_load.insert(load.to_owned(), by_file);
        // Each scenario's would be another copy of all the content.
        let is_worth_keeping = !is_scenario(load) || workspace.buffer(load).is_some();
        if let Some(defs) = checked.defs.filter(|_| is_worth_keeping) {
            self.defs.insert(load.to_owned(), defs);
        }
    }

    /// Forgets the loads that are gone. Of those in `stale`, it forgets what they found in files
    /// that are another load's, since that one may be checked and shown first.
    pub fn forget(&mut self, workspace: &Workspace, stale: &BTreeSet<PathBuf>) {
        self.by_load
            .retain(|load, _| workspace.loads.contains_key(load));
        let is_needed = |load: &PathBuf| !is_scenario(load) || workspace.buffer(load).is_some();
        self.defs
            .retain(|load, _| workspace.loads.contains_key(load) && is_needed(load));
        for (load, by_file) in self
            .by_load
            .iter_mut()
            .filter(|(load, _)| stale.contains(*load))
        {
            by_file.retain(|path, _| workspace.load_of(path) == Some(load));
        }
    }

    /// Those of every file that has any, in order and without repeats.
    pub fn by_file(&self) -> ByFile {
        let mut merged = ByFile::new();
        for (path, found) in self.by_load.values().flatten() {
            merged
                .entry(path.clone())
                .or_default()
                .extend_from_slice(found);
        }
        for found in merged.values_mut() {
            found.sort();
            found.dedup();
        }
        merged
    }
}
