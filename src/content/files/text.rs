//! Turns a file's bytes into text.

use super::{Report, Span};
use crate::base::limits;

/// Adds a file to the report, with `\n` for every line end. `None` if it is not readable text.
pub(crate) fn decode(report: &mut Report, name: &str, bytes: &[u8]) -> Option<u32> {
    if bytes.len() > limits::FILE_BYTES {
        report.error_in(name, too_large());
        return None;
    }
    // A byte-order mark for UTF-16 overrides the encoding asked for.
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // Tools that add a mark without looking leave two.
    let text = normalize_line_ends(text.trim_start_matches('\u{FEFF}'));
    // A zero is valid Unicode, but is only found in other encodings and in files that are not text.
    let is_bad = |c| c == '\0' || (is_malformed && c == char::REPLACEMENT_CHARACTER);
    let Some(end) = text.find(is_bad) else {
        return Some(report.add_file(name, text));
    };
    // What follows the fault is left out, so that no message shows garbage.
    let file = report.add_file(name, text[..end].to_owned());
    let message = format!(
        "this is not {} text: the file is in another encoding, is damaged, or is not text at all; \
         save it as UTF-8 (in a spreadsheet, \"CSV UTF-8\")",
        encoding.name()
    );
    report.error(Span::new(file, end..end), message);
    None
}

/// White space, and the invisible marks that come along with pasted text.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{FEFF}')
}

pub(super) fn too_large() -> String {
    let limit = limits::FILE_BYTES >> 20;
    format!("the file is larger than the limit of {limit} MiB; split it into several")
}

fn normalize_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
