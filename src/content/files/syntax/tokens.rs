//! Cuts text into tokens.

use std::ops::Range;

use crate::base::names::is_word_letter;
use crate::content::files::text::is_space;
use crate::content::files::{Report, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Open,
    Close,
    Comma,
    Colon,
    Equals,
    Semicolon,
    /// A name, with any dots in it.
    Word,
    /// Whatever begins like a number.
    Number,
    /// In quotes of any kind.
    Text,
    Other,
    End,
}

impl Kind {
    pub fn starts_value(self) -> bool {
        matches!(self, Self::Open | Self::Word | Self::Number | Self::Text)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The tokens, and whether they reach the end of the text. `None` past the limit on values.
pub(super) fn scan(report: &mut Report, file: u32, text: &str) -> Option<(Vec<Token>, bool)> {
    let mut tokens = Vec::new();
    let mut start = 0;
    while let Some(first) = text[start..].chars().next() {
        let (kind, length) = match next(&text[start..], first, tokens.is_empty()) {
            Ok(found) => found,
            Err(message) => {
                report.error(Span::new(file, start..start + first.len_utf8()), message);
                return Some((tokens, false));
            }
        };
        let span = Span::new(file, start..start + length);
        if let Some(kind) = kind {
            // Stray marks count too, since each costs a message.
            let is_value = !matches!(kind, Kind::Close | Kind::Comma | Kind::Colon);
            if is_value && !report.count_values(1, span) {
                return None;
            }
            tokens.push(Token {
                kind,
                start: span.start,
                end: span.end,
            });
        }
        start += length;
    }
    Some((tokens, true))
}

/// The kind and length of what `rest` begins with. Space and comments have no kind.
fn next(rest: &str, first: char, at_top: bool) -> Result<(Option<Kind>, usize), &'static str> {
    let token = |kind, length| Ok((Some(kind), length));
    let one = first.len_utf8();
    match first {
        _ if is_space(first) => Ok((None, prefix_length(rest, is_space))),
        '/' if rest.starts_with("//") => Ok((None, prefix_length(rest, |c| c != '\n'))),
        '/' if rest.starts_with("/*") => Ok((None, block_comment(rest)?)),
        '#' if at_top && rest.starts_with("#!") => {
            let end = rest
                .find(']')
                .ok_or("this `#![` is never closed with `]`")?;
            Ok((None, end + 1))
        }
        '#' => token(Kind::Other, prefix_length(rest, |c| c != '\n')),
        '(' | '[' | '{' => token(Kind::Open, one),
        ')' | ']' | '}' => token(Kind::Close, one),
        ',' => token(Kind::Comma, one),
        ':' => token(Kind::Colon, one),
        ';' => token(Kind::Semicolon, one),
        '=' if rest.starts_with("==") => token(Kind::Other, 2),
        '=' if rest.starts_with("=>") => token(Kind::Equals, 2),
        '=' => token(Kind::Equals, one),
        '"' => token(Kind::Text, string(rest)?),
        'r' if rest[1..].trim_start_matches('#').starts_with('"') => {
            token(Kind::Text, raw_string(rest)?)
        }
        'r' if rest.starts_with("r#") => {
            token(Kind::Word, 2 + prefix_length(&rest[2..], is_in_raw_word))
        }
        _ if is_wrong_quote(first) => match character(rest).or_else(|| wrongly_quoted(rest, first))
        {
            Some(length) => token(Kind::Text, length),
            None => token(Kind::Other, one),
        },
        _ if starts_number(rest) => token(Kind::Number, number(rest)),
        _ if first.is_alphabetic() || first == '_' => {
            token(Kind::Word, prefix_length(rest, is_in_word))
        }
        _ => token(Kind::Other, one),
    }
}

/// The length of the longest start of `text` whose characters all belong.
fn prefix_length(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

fn is_in_word(c: char) -> bool {
    is_word_letter(c) || c == '.'
}

/// After `r#`, RON allows signs in a name too.
fn is_in_raw_word(c: char) -> bool {
    is_in_word(c) || matches!(c, '+' | '-')
}

/// The length of the character literal that `text` begins with, such as `'q'` or `'\''`.
pub(super) fn character(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('\'')?;
    let length = match inside.as_bytes() {
        [b'\\', b'\\' | b'\'', ..] => 2,
        [b'\\' | b'\'', ..] => return None,
        _ => inside.chars().next()?.len_utf8(),
    };
    inside[length..].starts_with('\'').then_some(length + 2)
}

pub(super) fn is_wrong_quote(c: char) -> bool {
    matches!(c, '\'' | '‘' | '’' | '“' | '”' | '„' | '«' | '»')
}

fn starts_number(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let digits = unsigned.strip_prefix('.').unwrap_or(unsigned);
    digits.starts_with(|c: char| c.is_ascii_digit())
        || (unsigned.len() < text.len()
            && (unsigned.starts_with("inf") || unsigned.starts_with("NaN")))
}

/// Takes in a unit or a percent sign, so that the message can quote the whole.
fn number(text: &str) -> usize {
    let mut previous = 'e';
    text.find(|c| {
        let is_sign = matches!(c, '+' | '-') && matches!(previous, 'e' | 'E');
        previous = c;
        !(is_sign || is_in_word(c) || c == '%')
    })
    .unwrap_or(text.len())
}

fn block_comment(text: &str) -> Result<usize, &'static str> {
    // Comments nest in RON.
    let mut depth = 1;
    let mut at = 2;
    while depth > 0 {
        match text.as_bytes()[at..] {
            [b'/', b'*', ..] => {
                depth += 1;
                at += 2;
            }
            [b'*', b'/', ..] => {
                depth -= 1;
                at += 2;
            }
            [_, ..] => at += 1,
            [] => return Err("this comment is never closed with `*/`"),
        }
    }
    Ok(at)
}

fn string(text: &str) -> Result<usize, &'static str> {
    const UNCLOSED: &str = "this text has no closing `\"`";
    let mut at = 1;
    loop {
        match text.as_bytes().get(at).ok_or(UNCLOSED)? {
            b'"' => break,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    // A text that lost its closing quote ends where the next begins, so a word follows at once.
    match text[at + 1..].chars().next() {
        Some(c) if text[..at].contains('\n') && !is_space(c) && !",:)]}/".contains(c) => {
            Err(UNCLOSED)
        }
        Some(c) if c.is_alphanumeric() => {
            Err("this text has no closing `\"`, or holds a quote that must be written `\\\"`")
        }
        _ => Ok(at + 1),
    }
}

fn raw_string(text: &str) -> Result<usize, &'static str> {
    let hashes = prefix_length(&text[1..], |c| c == '#');
    let closing = format!("\"{}", &text[1..=hashes]);
    let inside = text[hashes + 2..]
        .find(&closing)
        .ok_or("this raw text is never closed")?;
    Ok(hashes + 2 + inside + closing.len())
}

/// The length up to and including a closing quote, if one is near and on this line.
fn wrongly_quoted(rest: &str, opening: char) -> Option<usize> {
    let is_single = |c| matches!(c, '\'' | '‘' | '’');
    rest.char_indices()
        .skip(1)
        .take(200)
        .take_while(|&(_, c)| c != '\n')
        .find(|&(_, c)| (is_wrong_quote(c) || c == '"') && is_single(c) == is_single(opening))
        .map(|(at, c)| at + c.len_utf8())
}
