//! Cuts half-typed RON into tokens.

use crate::base::names::is_word_letter;
use crate::tools::cli::lsp::text::Bytes;

#[derive(Clone, Copy, PartialEq)]
pub enum Bracket {
    Round,
    Square,
    Curly,
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    Open(Bracket),
    Close(Bracket),
    Comma,
    Colon,
    Word,
    Number,
    Text(Bytes),
}

pub struct Token {
    pub kind: Kind,
    pub at: Bytes,
    pub starts_line: bool,
    /// The bytes before the first token of its line.
    pub indent: usize,
}

pub fn are_brackets_matched(tokens: &[Token]) -> bool {
    let mut open = Vec::new();
    for token in tokens {
        match token.kind {
            Kind::Open(bracket) => open.push(bracket),
            Kind::Close(bracket) if open.pop() != Some(bracket) => return false,
            _ => {}
        }
    }
    open.is_empty()
}

pub fn scan(source: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut start = 0;
    let mut line_start = Some(0);
    let mut indent = 0;
    while let Some(first) = source[start..].chars().next() {
        let (kind, length) = next_token(&source[start..], first, start);
        if let Some(kind) = kind {
            let starts_line = line_start.is_some();
            indent = line_start
                .take()
                .map_or(indent, |line_start| start - line_start);
            let at = start..start + length;
            tokens.push(Token {
                kind,
                at,
                starts_line,
                indent,
            });
        }
        if first == '\n' {
            line_start = Some(start + 1);
        }
        start += length;
    }
    tokens
}

/// The kind and length of what `rest` begins with. Space, comments and stray marks have no kind.
fn next_token(rest: &str, first: char, start: usize) -> (Option<Kind>, usize) {
    let length_while = |belongs: fn(char) -> bool| rest.find(|c| !belongs(c)).unwrap_or(rest.len());
    let mark = |kind| (Some(kind), 1);
    let text = |(inside, length): (Bytes, usize)| {
        (
            Some(Kind::Text(start + inside.start..start + inside.end)),
            length,
        )
    };
    match first {
        '(' => mark(Kind::Open(Bracket::Round)),
        '[' => mark(Kind::Open(Bracket::Square)),
        '{' => mark(Kind::Open(Bracket::Curly)),
        ')' => mark(Kind::Close(Bracket::Round)),
        ']' => mark(Kind::Close(Bracket::Square)),
        '}' => mark(Kind::Close(Bracket::Curly)),
        ',' => mark(Kind::Comma),
        ':' => mark(Kind::Colon),
        '"' => text(quoted(rest)),
        '/' if rest.starts_with("//") => (None, line_length(rest)),
        '/' if rest.starts_with("/*") => (None, comment_length(rest)),
        // As in `#![enable(implicit_some)]`.
        '#' if rest.starts_with("#![") => (None, rest.find(']').map_or(rest.len(), |end| end + 1)),
        'r' if rest[1..].trim_start_matches('#').starts_with('"') => text(raw_quoted(rest)),
        // `r#else` is `else`.
        'r' if rest.starts_with("r#") => (None, 2),
        '0'..='9' | '-' | '+' | '.' => {
            let length = length_while(|c| is_word_letter(c) || matches!(c, '.' | '-' | '+'));
            (Some(Kind::Number), length)
        }
        _ if is_word_letter(first) => (
            Some(Kind::Word),
            length_while(|c| is_word_letter(c) || c == '.'),
        ),
        _ => (None, first.len_utf8()),
    }
}

fn line_length(text: &str) -> usize {
    text.find(['\n', '\r']).unwrap_or(text.len())
}

/// Comments nest in RON.
fn comment_length(text: &str) -> usize {
    let mut depth = 0;
    let mut at = 0;
    loop {
        match text.as_bytes()[at..] {
            [b'/', b'*', ..] => (depth, at) = (depth + 1, at + 2),
            [b'*', b'/', ..] if depth == 1 => return at + 2,
            [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 2),
            [_, ..] => at += 1,
            [] => return at,
        }
    }
}

/// The bytes inside the quotes that `text` begins with, and the length of the whole.
fn quoted(text: &str) -> (Bytes, usize) {
    let bytes = text.as_bytes();
    let mut end = 1;
    while end < bytes.len() && bytes[end] != b'"' {
        end += if bytes[end] == b'\\' { 2 } else { 1 };
    }
    // If this text has no closing quote yet, the one found opens the next text.
    let is_closed = text.get(end + 1..).is_some_and(|after| {
        let may_follow = |c: char| c.is_whitespace() || ",:)]}/".contains(c);
        after.chars().next().is_none_or(may_follow)
    });
    if is_closed {
        return (1..end, end + 1);
    }
    let line = &text[..line_length(&text[..text.floor_char_boundary(end)])];
    let length = unclosed_length(line);
    (1..length, length)
}

/// A text with no closing quote ends with its line, or before a bracket that it did not open.
fn unclosed_length(line: &str) -> usize {
    let mut depth = 0;
    for (index, letter) in line.char_indices() {
        match letter {
            '(' => depth += 1,
            ')' if depth > 0 => depth -= 1,
            ')' | ']' | '}' => return index,
            ',' if depth == 0 => return index,
            _ => {}
        }
    }
    line.len()
}

/// As [`quoted`], for `r#"..."#`.
fn raw_quoted(text: &str) -> (Bytes, usize) {
    let start = text.find('"').map_or(1, |quote| quote + 1);
    let closing = format!("\"{}", &text[1..start - 1]);
    match text[start..].find(&closing) {
        Some(length) => (start..start + length, start + length + closing.len()),
        None => (start..text.len(), text.len()),
    }
}
