//! Collects mistakes during a load, and turns byte offsets into lines and columns.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::{Diagnostic, Severity};
use crate::base::limits;

/// Findings kept of each severity. More than are listed, since they do not arrive in file order.
const KEPT: usize = 10 * limits::DIAGNOSTICS;
/// A message may quote a name of any length, so its middle is cut beyond this many bytes.
const MESSAGE_BYTES: usize = 2_000;
/// Bytes of a line shown on each side of a place.
const WINDOW_BYTES: usize = 240;
/// Bytes between remembered positions, so that finding a line never scans a whole file.
const STRIDE: usize = 256;

/// Byte offsets into a decoded file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Offsets always fit, because files are limited in size.
    pub fn new(file: u32, bytes: Range<usize>) -> Self {
        let start = bytes.start as u32;
        let end = bytes.end as u32;
        Self { file, start, end }
    }

    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Whether `other` starts within this.
    pub fn holds(self, other: Self) -> bool {
        self.file == other.file && (self.start..self.end).contains(&other.start)
    }
}

#[derive(Clone, Copy)]
struct Position {
    line: usize,
    column: usize,
}

impl Position {
    const START: Self = Self { line: 1, column: 1 };

    fn after(mut self, bytes: &[u8]) -> Self {
        for &byte in bytes {
            match byte {
                b'\n' => {
                    self.line += 1;
                    self.column = 1;
                }
                // The later bytes of one character.
                0x80..=0xBF => {}
                _ => self.column += 1,
            }
        }
        self
    }
}

struct File {
    name: String,
    text: Arc<str>,
    /// The position at each multiple of `STRIDE`.
    positions: Vec<Position>,
}

impl File {
    fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let stride = offset / STRIDE;
        self.positions[stride].after(&self.text.as_bytes()[stride * STRIDE..offset])
    }
}

#[derive(Default)]
struct Findings {
    kept: BTreeSet<(Span, String)>,
    /// Every report, with duplicates and those not kept.
    count: usize,
}

impl Findings {
    fn add(&mut self, span: Span, message: String) {
        self.count += 1;
        if self.kept.len() < KEPT {
            self.kept.insert((span, tidy(&message)));
        }
    }
}

/// Keeps a message short and on one line, whatever it quotes.
fn tidy(message: &str) -> String {
    if message.len() > MESSAGE_BYTES {
        let part = MESSAGE_BYTES / 3;
        let head = &message[..message.floor_char_boundary(part)];
        let tail = &message[message.ceil_char_boundary(message.len() - part)..];
        return tidy(&format!("{head}…{tail}"));
    }
    let mut tidied = String::with_capacity(message.len());
    for c in message.chars() {
        if c.is_control() {
            tidied.extend(c.escape_default());
        } else {
            tidied.push(c);
        }
    }
    tidied
}

/// The decoded files of one load, and what was found in them.
#[derive(Default)]
pub(crate) struct Report {
    files: Vec<File>,
    errors: Findings,
    warnings: Findings,
    values: usize,
}

impl Report {
    pub fn add_file(&mut self, name: &str, text: String) -> u32 {
        let mut positions = vec![Position::START];
        for stride in text.as_bytes().chunks_exact(STRIDE) {
            positions.push(positions[positions.len() - 1].after(stride));
        }
        self.files.push(File {
            name: name.to_owned(),
            text: text.into(),
            positions,
        });
        self.files.len() as u32 - 1
    }

    pub fn text(&self, file: u32) -> Arc<str> {
        self.file(file).map(|f| f.text.clone()).unwrap_or_default()
    }

    pub fn name(&self, file: u32) -> &str {
        self.file(file).map_or("content", |file| &file.name)
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.errors.add(span, message.into());
    }

    /// Takes back an error, for a caller that is about to report a better one. False if there was none.
    pub fn withdraw(&mut self, span: Span, message: &str) -> bool {
        self.errors.kept.remove(&(span, message.to_owned()))
    }

    pub fn warn(&mut self, span: Span, message: impl Into<String>) {
        self.warnings.add(span, message.into());
    }

    /// Reports a file or folder that has no text to point into.
    pub fn error_in(&mut self, name: &str, message: impl Into<String>) {
        let file = self.add_file(name, String::new());
        self.error(Span::new(file, 0..0), message);
    }

    pub fn has_errors(&self) -> bool {
        self.errors.count > 0
    }

    /// Grows with every call of `error`, even a repeated one.
    pub fn error_count(&self) -> usize {
        self.errors.count
    }

    /// Where the errors are, in order. It leaves some out once the report [is full](Self::is_full).
    pub fn error_spans(&self) -> impl Iterator<Item = Span> + '_ {
        self.errors.kept.iter().map(|(span, _)| *span)
    }

    /// Whether there are more errors than can be listed, so that work on more messages is wasted.
    pub fn is_full(&self) -> bool {
        self.errors.count > limits::DIAGNOSTICS
    }

    /// Counts values towards their limit. False once it is passed, which is reported once.
    pub(super) fn count_values(&mut self, count: usize, span: Span) -> bool {
        let before = self.values;
        self.values = before.saturating_add(count);
        if before <= limits::VALUES && self.values > limits::VALUES {
            let limit = limits::VALUES;
            self.error(
                span,
                format!("the content holds more than the limit of {limit} values"),
            );
        }
        self.values <= limits::VALUES
    }

    /// `file:line`, for a message that mentions a second place.
    pub fn place(&self, span: Span) -> String {
        format!("{}:{}", self.name(span.file), self.line(span))
    }

    pub fn line(&self, span: Span) -> usize {
        self.position(span).line
    }

    /// The findings by file name and position, without repeats.
    pub fn finish(self) -> Vec<Diagnostic> {
        let order = |span: Span| (self.name(span.file), span);
        let mut listed = Vec::new();
        let mut left_out = Vec::new();
        for (severity, findings) in [
            (Severity::Error, &self.errors),
            (Severity::Warning, &self.warnings),
        ] {
            let mut found: Vec<_> = findings.kept.iter().collect();
            found.sort_by_key(|(span, _)| order(*span));
            if let Some((span, _)) = found.get(limits::DIAGNOSTICS) {
                let limit = limits::DIAGNOSTICS;
                let message = format!("more {severity}s were left out after the first {limit}");
                left_out.push(self.diagnostic(severity, *span, &message));
            }
            found.truncate(limits::DIAGNOSTICS);
            listed.extend(
                found
                    .into_iter()
                    .map(|(span, message)| (*span, severity, message)),
            );
        }
        listed.sort_by_key(|(span, ..)| order(*span));
        listed
            .into_iter()
            .map(|(span, severity, message)| self.diagnostic(severity, span, message))
            .chain(left_out)
            .collect()
    }

    fn file(&self, file: u32) -> Option<&File> {
        self.files.get(file as usize)
    }

    fn position(&self, span: Span) -> Position {
        self.file(span.file)
            .map_or(Position::START, |file| file.position(span.start as usize))
    }

    fn diagnostic(&self, severity: Severity, span: Span, message: &str) -> Diagnostic {
        let text = self.text(span.file);
        let start = text.floor_char_boundary(span.start as usize);
        let before = &text[text.ceil_char_boundary(start.saturating_sub(WINDOW_BYTES))..start];
        let before = before.rsplit_once('\n').map_or(before, |(_, line)| line);
        let after = &text[start..text.floor_char_boundary(start + WINDOW_BYTES)];
        let after = after.split_once('\n').map_or(after, |(line, _)| line);
        let length = after.ceil_char_boundary((span.end as usize).saturating_sub(start));
        let Position { line, column } = self.position(span);
        Diagnostic {
            severity,
            file: self.name(span.file).to_owned(),
            line,
            column,
            message: message.to_owned(),
            source_line: format!("{before}{after}"),
            highlight: before.len()..before.len() + length,
        }
    }
}
