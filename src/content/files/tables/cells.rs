//! Splits CSV text into cells that know their place.

use std::ops::Range;

use super::{is_space, trim};
use crate::base::limits;
use crate::content::files::Span;

/// A cell that is not empty.
pub(super) struct Cell {
    pub column: usize,
    /// Without quotes or surrounding space.
    pub text: String,
    pub span: Span,
    /// Whether an empty row lies directly above this cell's.
    pub follows_gap: bool,
}

/// At least one cell, from left to right.
pub(super) type Row = Vec<Cell>;

pub(super) fn last_column(row: &Row) -> usize {
    row.last().map_or(0, |cell| cell.column)
}

pub(super) struct Grid {
    pub rows: Vec<Row>,
    /// How many cells each row has, the empty ones included.
    pub widths: Vec<usize>,
    /// A quote that is not closed at the end of a cell. The rows stop before it.
    pub bad_quote: Option<Span>,
}

/// Splits the bytes `range` of a file. It stops just past the limit on values.
pub(super) fn split(file: u32, text: &str, range: Range<usize>, separator: u8) -> Grid {
    let span = |start: usize, length: usize| {
        Span::new(file, range.start + start..range.start + start + length)
    };
    let (bytes, bad_quote) = tighten_quotes(&text[range.clone()], separator.into());
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(bytes.as_slice());
    let mut record = csv::ByteRecord::new();
    let mut rows = Vec::new();
    let mut widths = Vec::new();
    let mut room = limits::VALUES + 1;
    let mut follows_gap = false;
    // Reading bytes from memory, in rows of any length, cannot fail.
    while room > 0 && reader.read_byte_record(&mut record).unwrap_or(false) {
        // The reader places only records, and counts the blank lines before one as part of it.
        let mut start = record
            .position()
            .map_or(0, |position| position.byte() as usize);
        while bytes.get(start) == Some(&b'\n') {
            start += 1;
            follows_gap = true;
        }
        let mut row = Row::new();
        for (column, value) in record.iter().enumerate() {
            let value = String::from_utf8_lossy(value);
            let quotes = match bytes.get(start) {
                Some(b'"') => 2 + value.matches('"').count(),
                _ => 0,
            };
            let text = trim(&value);
            if !text.is_empty() && room > 0 {
                let margin = value.len() - value.trim_start_matches(is_space).len();
                let span = span(start + margin, text.len() + quotes);
                row.push(Cell {
                    column,
                    text: text.to_owned(),
                    span,
                    follows_gap,
                });
                room -= 1;
            }
            start += value.len() + quotes + 1;
        }
        follows_gap = row.is_empty();
        if !row.is_empty() {
            row.shrink_to_fit();
            rows.push(row);
            widths.push(record.len());
        }
    }
    Grid {
        rows,
        widths,
        bad_quote: bad_quote.map(|start| span(start, 1)),
    }
}

/// Moves quotes past stray spaces to the edges of their cells, where the reader expects them.
///
/// The reader would let an unclosed quote swallow later rows in silence, so the text is cut at the
/// first such quote, whose offset is returned.
fn tighten_quotes(text: &str, separator: char) -> (Vec<u8>, Option<usize>) {
    let ends_cell = |c| c == separator || c == '\n';
    let skip_margin = |at: usize| {
        text.len()
            - text[at..]
                .trim_start_matches(|c| is_space(c) && !ends_cell(c))
                .len()
    };
    let mut bytes = text.as_bytes().to_vec();
    let mut start = 0;
    while start < text.len() {
        let opening = skip_margin(start);
        let end = if text[opening..].starts_with('"') {
            let edges = closing_quote(text, opening)
                .map(|closing| (closing, skip_margin(closing + 1)))
                .filter(|&(_, end)| text[end..].chars().next().is_none_or(ends_cell));
            let Some((closing, end)) = edges else {
                bytes.truncate(start);
                return (bytes, Some(opening));
            };
            bytes[start..=opening].rotate_right(1);
            bytes[closing..end].rotate_left(1);
            end
        } else {
            text[start..]
                .find(ends_cell)
                .map_or(text.len(), |length| start + length)
        };
        start = end + 1;
    }
    (bytes, None)
}

fn closing_quote(text: &str, opening: usize) -> Option<usize> {
    let mut at = opening + 1;
    loop {
        at += text[at..].find('"')?;
        if !text[at + 1..].starts_with('"') {
            return Some(at);
        }
        at += 2;
    }
}
