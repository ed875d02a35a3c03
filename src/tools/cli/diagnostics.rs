//! Mistakes, shown as a compiler shows them.

use std::io::{self, IsTerminal};

use crate::{Diagnostic, Severity};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::tools::cli::output;

/// Prints them on standard error, in colour on a terminal.
pub fn print<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    let wants_color = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let renderer = match wants_color && io::stderr().is_terminal() {
        true => Renderer::styled(),
        false => Renderer::plain(),
    };
    for diagnostic in diagnostics {
        output::print_stderr(format_args!("{}\n", renderer.render(&[group(diagnostic)])));
    }
}

fn group(found: &Diagnostic) -> Group<'_> {
    let level = match found.severity() {
        Severity::Error => Level::ERROR,
        _ => Level::WARNING,
    };
    let group = Group::with_title(level.primary_title(found.message()));
    let line = found.source_line();
    let highlight = found.highlight();
    let place = Origin::path(found.file())
        .line(found.line())
        .char_column(found.column());
    if line.is_empty() {
        return group.element(place);
    }
    let snippet = Snippet::source(line).line_start(found.line());
    let snippet = snippet.annotation(AnnotationKind::Primary.span(highlight.clone()));
    // A snippet works its column out from its text, which is only part of a very long line.
    if line[..highlight.start].chars().count() + 1 == found.column() {
        group.element(snippet.path(found.file()))
    } else {
        group.element(place).element(snippet)
    }
}
