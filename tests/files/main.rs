//! Content as other programs write it: Unreal, spreadsheets, the `ron` crate, and systems that decompose accents.

mod accents;
mod printed;
mod tables;

use hecs_gas::{Content, ContentError, Registry, Sources};

fn load(files: &[(&str, &str)]) -> Result<Content, ContentError> {
    let add = |sources: Sources, &(name, text): &(&str, &str)| sources.with(name, text);
    Content::from_sources(&files.iter().fold(Sources::new(), add), &Registry::new())
}

#[track_caller]
fn clean(files: &[(&str, &str)]) -> Content {
    let content = load(files).unwrap();
    assert_eq!(content.warnings(), []);
    content
}

/// The message of the one error.
#[track_caller]
fn only_error(files: &[(&str, &str)]) -> String {
    let error = load(files).unwrap_err();
    assert_eq!(error.errors().count(), 1, "{error}");
    error.to_string()
}
