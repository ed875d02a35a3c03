//! The parts of the Language Server Protocol that the server reads. What it sends is written as JSON
//! where it is made.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};

/// Both count from 0, and `character` counts UTF-16 units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Position {
    pub line: usize,
    pub character: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Diagnostic {
    pub range: Range,
    /// 1 is an error, and 2 a warning.
    #[serde(default)]
    pub severity: u8,
    #[serde(default)]
    pub source: String,
    pub message: String,
}

/// What any message about one document may hold. Each method reads the parts that it has.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DocumentParams {
    pub text_document: TextDocument,
    pub position: Option<Position>,
    pub range: Option<Range>,
    pub new_name: Option<String>,
    #[serde(default)]
    pub content_changes: Vec<Change>,
    pub context: Option<Context>,
}

#[derive(Deserialize)]
pub struct TextDocument {
    pub uri: String,
    pub version: Option<i64>,
    pub text: Option<String>,
}

/// Without a range, it replaces the whole text.
#[derive(Deserialize)]
pub struct Change {
    pub range: Option<Range>,
    pub text: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Context {
    pub include_declaration: bool,
}

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

/// `None` for what is not a file, such as an editor's untitled buffer.
pub fn path_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", rest),
    };
    let path = percent_decode_str(path).decode_utf8().ok()?;
    match host {
        // As in `/C:/game`.
        "" | "localhost" if cfg!(windows) => Some(path.trim_start_matches('/').into()),
        "" | "localhost" => Some(path.as_ref().into()),
        _ if cfg!(windows) => Some(format!("//{host}{path}").into()),
        _ => None,
    }
}

pub fn uri_of(path: &Path) -> String {
    let mut path = path.to_string_lossy().into_owned();
    if cfg!(windows) {
        path = path.replace(r"\\?\UNC\", r"\\").replace(r"\\?\", "");
        path = path.replace('\\', "/");
    }
    let start = match path.as_bytes() {
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        _ => "file:///",
    };
    format!("{start}{}", utf8_percent_encode(&path, ESCAPED_IN_PATHS))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_path_survives_being_a_uri() {
        let path = Path::new("/my game/épée #1 100%.ron");
        let uri = uri_of(path);
        assert_eq!(uri, "file:///my%20game/%C3%A9p%C3%A9e%20%231%20100%25.ron");
        assert_eq!(path_of(&uri).as_deref(), Some(path));
        assert_eq!(path_of("untitled:Untitled-1"), None);
    }
}
