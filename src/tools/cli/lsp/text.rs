//! A file's text, and the way between its bytes and the protocol's positions.

use std::sync::Arc;

use super::protocol::{Position, Range};

/// Offsets into a text.
pub type Bytes = std::ops::Range<usize>;

/// Whether a cursor is in a range or at either end of it.
pub fn touches(range: &Bytes, offset: usize) -> bool {
    (range.start..=range.end).contains(&offset)
}

#[derive(Clone)]
pub struct Text {
    pub source: Arc<str>,
    line_starts: Arc<[usize]>,
}

impl Text {
    pub fn new(source: impl Into<Arc<str>>) -> Self {
        let source = source.into();
        let bytes = source.as_bytes();
        let mut line_starts = vec![0];
        for (index, &byte) in bytes.iter().enumerate() {
            let is_lone_return = byte == b'\r' && bytes.get(index + 1) != Some(&b'\n');
            if byte == b'\n' || is_lone_return {
                line_starts.push(index + 1);
            }
        }
        Self {
            source,
            line_starts: line_starts.into(),
        }
    }

    /// A line's start, and its text without the line end. Past the last line, it is the text's end.
    fn line(&self, line: usize) -> (usize, &str) {
        let start_of = |line| {
            self.line_starts
                .get(line)
                .copied()
                .unwrap_or(self.source.len())
        };
        let start = start_of(line);
        let text = &self.source[start..start_of(line.saturating_add(1))];
        (start, text.trim_end_matches(['\n', '\r']))
    }

    /// A position beyond its line is at that line's end.
    pub fn offset(&self, position: Position) -> usize {
        let (start, line) = self.line(position.line);
        let mut units = 0;
        let found = line.char_indices().find(|(_, letter)| {
            units += letter.len_utf16();
            units > position.character
        });
        start + found.map_or(line.len(), |(index, _)| index)
    }

    /// The offset of a [`Diagnostic`](crate::Diagnostic)'s line and column, which count from 1.
    pub fn offset_of_column(&self, line: usize, column: usize) -> usize {
        let (start, whole) = self.line(line.saturating_sub(1));
        // The compiler does not count a byte-order mark.
        let text = match line {
            1 => whole.trim_start_matches('\u{FEFF}'),
            _ => whole,
        };
        let found = text.char_indices().nth(column.saturating_sub(1));
        start + (whole.len() - text.len()) + found.map_or(text.len(), |(index, _)| index)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.source.floor_char_boundary(offset);
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let before = &self.source[self.line_starts[line]..offset];
        let character = match before.is_ascii() {
            true => before.len(),
            false => before.encode_utf16().count(),
        };
        Position { line, character }
    }

    pub fn range(&self, bytes: &Bytes) -> Range {
        Range {
            start: self.position(bytes.start),
            end: self.position(bytes.end),
        }
    }

    pub fn bytes(&self, range: Range) -> Bytes {
        let start = self.offset(range.start);
        start..self.offset(range.end).max(start)
    }

    /// The text with some replacements, which must be in order and apart.
    pub fn edited(&self, edits: &[Edit]) -> Self {
        let mut edited = String::with_capacity(self.source.len());
        let mut copied = 0;
        for edit in edits {
            edited.extend([&self.source[copied..edit.at.start], &edit.text]);
            copied = edit.at.end;
        }
        Self::new(edited + &self.source[copied..])
    }
}

/// Replaces some bytes of a text.
#[derive(Clone, PartialEq)]
pub struct Edit {
    pub at: Bytes,
    pub text: String,
}

impl Edit {
    pub fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self {
            at: offset..offset,
            text: text.into(),
        }
    }
}
