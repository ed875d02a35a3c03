//! Turns a file's bytes into text.

use super::{Report, Span};
use crate::base::limits;

/// The text that could be read before a fault, and the fault.
type Undecodable = (String, String);

/// Adds a file to the report, with `\n` for every line end. `None` if it is not readable text.
pub(crate) fn decode(report: &mut Report, name: &str, bytes: &[u8]) -> Option<u32> {
    match to_text(bytes) {
        Ok(text) => Some(report.add_file(name, normalize_line_ends(text))),
        Err((readable, message)) => {
            let readable = normalize_line_ends(readable);
            let end = readable.len();
            let file = report.add_file(name, readable);
            report.error(Span::new(file, end..end), message);
            None
        }
    }
}

/// White space, and the invisible marks that come along with pasted text.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{FEFF}')
}

pub(super) fn too_large() -> String {
    let limit = limits::FILE_BYTES >> 20;
    format!("the file is larger than the limit of {limit} MiB; split it into several")
}

fn to_text(bytes: &[u8]) -> Result<String, Undecodable> {
    let refuse = |cause: &str| Err((String::new(), format!("{cause}; save it as UTF-8")));
    let text = match bytes {
        _ if bytes.len() > limits::FILE_BYTES => Err((String::new(), too_large())),
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => refuse("the file is UTF-32"),
        [1..=255, 0, 0, 0, ..] | [0, 0, 0, 1..=255, ..] => refuse("the file seems to be UTF-32"),
        [0xFF, 0xFE, rest @ ..] => from_utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => from_utf16(rest, u16::from_be_bytes),
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            refuse("the file is a workbook or an archive, not text: export the sheet as CSV")
        }
        _ if seems_utf16(bytes) => refuse("the file seems to be UTF-16 with no byte-order mark"),
        _ => from_utf8(bytes),
    }?;
    // Tools that add a mark without looking leave two.
    let text = text.trim_start_matches('\u{FEFF}');
    match text.split_once('\0') {
        None => Ok(text.to_owned()),
        Some((readable, _)) => Err((
            readable.to_owned(),
            "a zero byte: the file is damaged or is not text; save it as UTF-8".to_owned(),
        )),
    }
}

/// In UTF-16 every ASCII character has a zero byte, always on the same side.
fn seems_utf16(bytes: &[u8]) -> bool {
    let units = || bytes.chunks_exact(2).take(256);
    let half_zero = units().filter(|unit| (unit[0] == 0) != (unit[1] == 0));
    half_zero.count() * 4 > units().count()
}

fn from_utf8(bytes: &[u8]) -> Result<String, Undecodable> {
    let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    let Some(chunk) = bytes.utf8_chunks().next() else {
        return Ok(String::new());
    };
    let readable = chunk.valid().to_owned();
    match chunk.invalid().first() {
        None => Ok(readable),
        Some(byte) => Err((
            readable,
            format!(
                "byte 0x{byte:02X} is not UTF-8, so the file may be in an older encoding such as \
                 Windows-1252; save it as UTF-8 (in a spreadsheet, \"CSV UTF-8\")"
            ),
        )),
    }
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Undecodable> {
    let damaged = || "half a UTF-16 character: the file is damaged; save it again as UTF-8".into();
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        match decoded {
            Ok(c) => text.push(c),
            Err(_) => return Err((text, damaged())),
        }
    }
    if odd_byte.is_empty() {
        Ok(text)
    } else {
        Err((text, damaged()))
    }
}

fn normalize_line_ends(text: String) -> String {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    }
}
