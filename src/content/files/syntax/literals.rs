//! The values of numbers and quoted texts.

use std::ops::Range;

use super::tokens::{character, is_wrong_quote};
use crate::content::files::{Report, Span};

const INTEGER_SUFFIXES: [&str; 10] = [
    "i8", "i16", "i32", "i64", "i128", "u8", "u16", "u32", "u64", "u128",
];

pub(super) fn number(written: &str) -> Result<f64, String> {
    let unsigned = written
        .strip_prefix(['+', '-'])
        .unwrap_or(written)
        .replace('_', "");
    let sign = if written.starts_with('-') { -1.0 } else { 1.0 };
    let integer = without_suffix(&unsigned, &INTEGER_SUFFIXES);
    let (radix, digits) = match integer.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, integer),
    };
    if !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix)) {
        return u64::from_str_radix(digits, radix)
            .ok()
            .filter(|&whole| whole as f64 as u128 == u128::from(whole))
            .map(|whole| sign * whole as f64)
            .ok_or_else(|| format!("`{written}` is too big to be held exactly"));
    }
    match without_suffix(&unsigned, &["f32", "f64"]).parse::<f64>() {
        Ok(value) if value.is_finite() => Ok(sign * value),
        Ok(_) => Err(format!("`{written}` is not a finite number")),
        Err(_) if written.ends_with('%') => Err(format!(
            "`{written}` is not a number; leave out the sign in `Percent`, and elsewhere write a \
             fraction, such as 0.25 for 25%"
        )),
        Err(_) if written.ends_with(char::is_alphabetic) => Err(format!(
            "`{written}` is not a number; write it without a unit or a suffix"
        )),
        Err(_) => Err(format!("`{written}` is not a number")),
    }
}

fn without_suffix<'a>(text: &'a str, suffixes: &[&str]) -> &'a str {
    suffixes
        .iter()
        .find_map(|suffix| text.strip_suffix(suffix))
        .unwrap_or(text)
}

/// The bytes between a literal's quotes, and whether escapes count there.
fn inside(literal: &str) -> (Range<usize>, bool) {
    let mut chars = literal.chars();
    match (chars.next(), chars.next_back()) {
        (Some(first), Some(last)) if first == '"' || is_wrong_quote(first) => (
            first.len_utf8()..literal.len() - last.len_utf8(),
            first == '"' || character(literal).is_some(),
        ),
        (Some('r'), Some('"' | '#')) => {
            let quote = literal.find('"').unwrap_or(0);
            (quote + 1..literal.len() - quote, false)
        }
        // A name whose missing quotes have been reported.
        _ => (0..literal.len(), false),
    }
}

/// Each character of a literal's value with the bytes that spell it; `None` for a bad escape.
fn characters(literal: &str) -> impl Iterator<Item = (Range<usize>, Option<char>)> {
    let (mut rest, has_escapes) = inside(literal);
    std::iter::from_fn(move || {
        let mut text = literal.get(rest.clone())?;
        // A backslash at a line's end joins the next line on, without its indentation.
        while has_escapes && let Some(next_line) = text.strip_prefix("\\\n") {
            text = next_line.trim_start_matches([' ', '\t', '\n']);
            rest.start = rest.end - text.len();
        }
        let (length, c) = match text.chars().next()? {
            '\\' if has_escapes => escape(text).map_or((1, None), |(length, c)| (length, Some(c))),
            c => (c.len_utf8(), Some(c)),
        };
        rest.start += length;
        Some((rest.start - length..rest.start, c))
    })
}

/// The length and meaning of the RON or JSON escape that `text` begins with.
fn escape(text: &str) -> Option<(usize, char)> {
    let hex = |bytes: Range<usize>| {
        let digits = text.get(bytes).filter(|digits| !digits.starts_with('+'))?;
        u32::from_str_radix(digits, 16).ok()
    };
    match text.as_bytes().get(1)? {
        &c @ (b'"' | b'\'' | b'\\' | b'/') => Some((2, c.into())),
        b'n' => Some((2, '\n')),
        b'r' => Some((2, '\r')),
        b't' => Some((2, '\t')),
        b'0' => Some((2, '\0')),
        b'b' => Some((2, '\u{8}')),
        b'f' => Some((2, '\u{C}')),
        b'x' => Some((4, char::from_u32(hex(2..4)?).filter(char::is_ascii)?)),
        b'u' if text[2..].starts_with('{') => {
            let end = text.bytes().take(10).position(|byte| byte == b'}')?;
            Some((end + 1, char::from_u32(hex(3..end)?)?))
        }
        b'u' => match hex(2..6)? {
            high @ 0xD800..0xDC00 if text.get(6..8) == Some("\\u") => {
                let pair = [high as u16, hex(8..12)? as u16];
                Some((12, char::decode_utf16(pair).next()?.ok()?))
            }
            code => Some((6, char::from_u32(code)?)),
        },
        _ => None,
    }
}

/// A literal's value, or the bytes of its first bad escape.
pub(crate) fn text(literal: &str) -> Result<String, Range<usize>> {
    characters(literal)
        .map(|(bytes, c)| c.ok_or(bytes))
        .collect()
}

/// A RON string literal whose value is `text`.
#[cfg(any(test, feature = "testkit"))]
pub(crate) fn quote(text: &str) -> String {
    let mut literal = String::from('"');
    for c in text.chars() {
        if c.is_control() || matches!(c, '"' | '\\') {
            literal.extend(c.escape_default());
        } else {
            literal.push(c);
        }
    }
    literal + "\""
}

/// Where the bytes `start..end` of a text's value are in its file.
pub(crate) fn span_in_text(report: &Report, text_node: Span, start: usize, end: usize) -> Span {
    let source = report.text(text_node.file);
    let Some(literal) = source.get(text_node.bytes()) else {
        return text_node;
    };
    let locate = |offset: usize| {
        let mut decoded = 0;
        let found = characters(literal).find(|(_, c)| {
            decoded += c.map_or(1, char::len_utf8);
            decoded > offset
        });
        text_node.start as usize + found.map_or(inside(literal).0.end, |(bytes, _)| bytes.start)
    };
    Span::new(text_node.file, locate(start)..locate(end.max(start)))
}
