//! Checks that brackets pair up before parsing, so that one lost bracket gives one message.

use super::tokens::{Kind, Token};
use crate::base::limits;
use crate::content::files::{Report, Span};

#[derive(Clone, Copy)]
struct Opening {
    index: usize,
    bracket: char,
    span: Span,
    /// Of the line that it is on.
    indent: usize,
}

pub(super) fn closing(bracket: char) -> char {
    match bracket {
        '(' => ')',
        '[' => ']',
        _ => '}',
    }
}

/// Reports the first fault, and returns how many tokens before it can be trusted.
pub(super) fn check(
    report: &mut Report,
    file: u32,
    text: &str,
    tokens: &[Token],
    reaches_end: bool,
) -> Option<usize> {
    let mut open: Vec<Opening> = Vec::new();
    // A bracket that lost its partner takes that of the one around it, which is indented less.
    let mut suspects: Vec<Opening> = Vec::new();
    let mut indent = 0;
    let mut previous_end = 0;
    for (index, token) in tokens.iter().enumerate() {
        let gap = &text[previous_end..token.start as usize];
        let new_line = gap.rsplit_once('\n').map(|(_, margin)| margin.len());
        indent = new_line.unwrap_or(indent);
        previous_end = token.end as usize;
        let span = Span::new(file, token.bytes());
        let bracket = char::from(text.as_bytes()[token.start as usize]);
        match token.kind {
            Kind::Open if open.len() == limits::NESTING => {
                let limit = limits::NESTING;
                report.error(
                    span,
                    format!("brackets nest deeper than the limit of {limit}"),
                );
                return Some(index);
            }
            Kind::Open => open.push(Opening {
                index,
                bracket,
                span,
                indent,
            }),
            Kind::Close => match open.pop() {
                Some(opening) if closing(opening.bracket) == bracket => {
                    if new_line.is_some() && indent < opening.indent {
                        suspects.push(opening);
                    }
                }
                Some(opening) => {
                    let outdented = new_line.is_some() && indent < opening.indent;
                    if outdented {
                        return Some(unclosed(report, opening, &suspects));
                    }
                    let expected = closing(opening.bracket);
                    let line = report.line(opening.span);
                    let message = format!(
                        "expected `{expected}` to close the `{}` opened on line {line}, found `{bracket}`",
                        opening.bracket
                    );
                    report.error(span, message);
                    return Some(opening.index);
                }
                None => {
                    let message = format!(
                        "this `{bracket}` closes nothing: it is one too many, or an earlier one is"
                    );
                    report.error(span, message);
                    return Some(0);
                }
            },
            _ => {}
        }
    }
    let opening = open.pop().filter(|_| reaches_end)?;
    Some(unclosed(report, opening, &suspects))
}

/// Blames the first suspect within `opening`, or else `opening` itself.
fn unclosed(report: &mut Report, opening: Opening, suspects: &[Opening]) -> usize {
    let within = suspects
        .iter()
        .find(|suspect| suspect.index > opening.index);
    let &Opening {
        index,
        bracket,
        span,
        ..
    } = within.unwrap_or(&opening);
    let missing = closing(bracket);
    let line = report.line(span);
    report.error(
        span,
        format!("the `{bracket}` opened on line {line} is never closed with `{missing}`"),
    );
    index
}
