//! What the tests of this module share.

use super::{Diagnostic, Files, Origin, Report, Severity, Sources, gather};

pub fn load_from(origin: Origin) -> (Files, Vec<Diagnostic>) {
    let mut report = Report::default();
    (gather(origin, &mut report), report.finish())
}

pub fn sources(files: &[(&str, &str)]) -> Sources {
    files.iter().fold(Sources::new(), |sources, (name, text)| {
        sources.with(*name, *text)
    })
}

pub fn load(files: &[(&str, &str)]) -> (Files, Vec<Diagnostic>) {
    load_from(Origin::Memory(&sources(files)))
}

pub fn messages(found: &[Diagnostic]) -> Vec<String> {
    found.iter().map(ToString::to_string).collect()
}

/// Asserts that there is one error and nothing else, at a line and column and with these words.
#[track_caller]
pub fn assert_error(found: &[Diagnostic], place: (usize, usize), words: &str, input: &str) {
    let is_expected = matches!(found, [only] if only.severity() == Severity::Error
        && (only.line(), only.column()) == place
        && only.message().contains(words));
    assert!(
        is_expected,
        "{input:?} should give {words:?} at {place:?}, not {:#?}",
        messages(found)
    );
}
