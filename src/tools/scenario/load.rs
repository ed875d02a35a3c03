//! From a file to its content and its cases.

use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::Scenario;
use super::plan::Plan;
use super::read::{Trust, schema};
use crate::api::Content;
use crate::base::limits;
use crate::content::files::{
    ContentError, Node, Origin, Report, Sources, decode, did_you_mean, gather_for, parse, simplify,
};
use crate::content::read::{Reader, is_newer, peek};
use crate::content::{Registry, compile};

/// The version of the scenario format that this crate reads and writes.
pub(super) const VERSION: u32 = 1;

pub(super) fn from_disk(path: &Path, registry: &Registry) -> Result<Scenario, ContentError> {
    let name = path.to_string_lossy();
    let bytes = read_file(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => refuse(&name, "does not exist"),
        _ => refuse(&name, &format!("cannot be read: {error}")),
    })?;
    load(Origin::Disk(&[path.to_owned()]), &name, &bytes, registry)
}

#[cfg(feature = "cli")]
impl Scenario {
    /// As [`load`](Self::load), with an editor's unsaved text. The path must be canonical.
    pub(crate) fn load_edited(
        path: &Path,
        buffers: &crate::content::files::Buffers,
        registry: &Registry,
    ) -> Result<Self, ContentError> {
        let name = path.to_string_lossy();
        let bytes = match buffers.get(path) {
            Some(text) => text.as_bytes().to_vec(),
            None => read_file(path)
                .map_err(|error| refuse(&name, &format!("cannot be read: {error}")))?,
        };
        load(
            Origin::Edited(&[path.to_owned()], buffers),
            &name,
            &bytes,
            registry,
        )
    }
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe could block for ever.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::new();
    let mut file = fs::File::open(path)?.take(limits::FILE_BYTES as u64 + 1);
    file.read_to_end(&mut bytes).map(|_| bytes)
}

pub(super) fn from_memory(
    sources: &Sources,
    name: &str,
    registry: &Registry,
) -> Result<Scenario, ContentError> {
    let (_, bytes) = sources
        .iter()
        .find(|&(file, _)| file == name)
        .ok_or_else(|| {
            let hint = did_you_mean(name, sources.iter().map(|(file, _)| file));
            refuse(name, &format!("is not among the sources{hint}"))
        })?;
    load(Origin::Memory(sources), name, bytes, registry)
}

fn refuse(name: &str, problem: &str) -> ContentError {
    let mut report = Report::default();
    report.error_in(name, format!("`{name}` {problem}"));
    ContentError::new(report.finish())
}

fn load(
    origin: Origin,
    name: &str,
    bytes: &[u8],
    registry: &Registry,
) -> Result<Scenario, ContentError> {
    let mut report = Report::default();
    let document = decode(&mut report, name, bytes).and_then(|file| parse(&mut report, file));
    let loaded = document.and_then(|mut document| {
        simplify(&mut document, &schema::SCENARIO);
        // A newer file's other mistakes may not be mistakes.
        if is_newer(&document, VERSION, &mut report) {
            return None;
        }
        // First, since the compiler takes an error outside every definition for a lost name.
        let (content, trust) = load_content(origin, name, &document, registry, &mut report);
        let fields = report.fields(&document, &schema::SCENARIO);
        if fields.get("version").is_none() {
            let message = format!("a scenario needs `version: {VERSION}`");
            report.error(fields.span, message);
        }
        let cases = super::read::cases((origin, name), &fields, &content, trust, &mut report);
        Some((content, cases, document.span))
    });
    let Some((content, cases, span)) = loaded else {
        return Err(ContentError::new(report.finish()));
    };
    if let Err(too_long) = super::check_length(&cases) {
        report.error(span, too_long.to_string());
    }
    if report.has_errors() {
        return Err(ContentError::after_reading(
            content.outline(),
            report.finish(),
        ));
    }
    let file = name.to_owned();
    let warnings = report.finish();
    let plan = Arc::new(Plan {
        file,
        content,
        warnings,
    });
    Ok(Scenario { plan, cases })
}

/// Content with mistakes is returned too, so that the scenario's own are found at once.
fn load_content(
    origin: Origin,
    name: &str,
    scenario: &Node,
    registry: &Registry,
    report: &mut Report,
) -> (Content, Trust) {
    let listed = peek(scenario, "content");
    let own = peek(scenario, "define");
    let errors = report.error_count();
    if listed.is_none() && own.is_none() {
        let message =
            "a scenario needs `content`: the files or folders that it plays by, relative to it";
        report.error(scenario.span, message);
    }
    let paths = report.list(listed).iter();
    let paths: Vec<_> = paths
        .filter_map(|node| Some((Reader::text(report, node)?, node.span)))
        .collect();
    let mut files = gather_for(origin, name, &paths, report);
    if let Some(own) = own {
        if let Some(include) = peek(own, "include") {
            report.error(include.span, "list these under the scenario's `content`");
        }
        files.documents.push(own.clone());
    }
    let compiled = compile(&files, registry, report);
    let trust = match compiled.has_all_names {
        _ if report.error_count() == errors => Trust::Everything,
        true => Trust::Names,
        false => Trust::Nothing,
    };
    (Content::from_defs(compiled.defs), trust)
}
