//! Parses RON, and JSON, into a tree that keeps places and the names of variants.
//!
//! The `ron` crate's `Value` keeps neither, and its serde path stops at the first mistake.

mod brackets;
mod literals;
mod parser;
#[cfg(test)]
mod tests;
mod tokens;

#[cfg(any(test, feature = "testkit"))]
pub(crate) use literals::quote;
pub(crate) use literals::span_in_text;

use super::{Report, Span};

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub span: Span,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    /// Always finite.
    Number(f64),
    Bool(bool),
    /// Its span includes the quotes.
    Text(String),
    List(Vec<Node>),
    /// In the file's order. A key may be repeated.
    Map(Vec<(Node, Node)>),
    /// `Wait`, `Wait(0.2)`, `(a: 1)`, `(1, 2)` or `()`. The fields are all named or all positional.
    Call {
        name: Option<String>,
        fields: Vec<Field>,
    },
    /// Stands where a mistake has been reported.
    Broken,
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: Option<(String, Span)>,
    pub node: Node,
}

/// Reports every mistake that it can tell apart. `None` if the file's structure cannot be trusted.
pub(crate) fn parse(report: &mut Report, file: u32) -> Option<Node> {
    let text = report.text(file);
    let (mut tokens, mut whole) = tokens::scan(report, file, &text)?;
    if let Some(trusted) = brackets::check(report, file, &text, &tokens, whole) {
        tokens.truncate(trusted);
        whole = false;
    }
    // What precedes a lost quote or bracket is still searched for mistakes.
    let node = parser::document(report, file, &text, &tokens, whole);
    node.filter(|_| whole)
}
