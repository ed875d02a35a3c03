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
#[cfg(feature = "cli")]
pub(crate) use literals::text as unquote;

use super::{Report, Span};

/// The parser does not know the fields' names. Whoever does replaces this with the mended line.
pub(crate) const MIXED_FIELDS: &str = "either every value in `( )` has a field name, as in \
                                       `name: value`, or none has: name the earlier ones too";

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub span: Span,
    pub value: Value,
}

impl Node {
    /// Whether this is the word `None`, which RON writes for an optional field that is left out.
    pub fn is_none(&self) -> bool {
        matches!(&self.value, Value::Call { name: Some(name), fields } if name == "None" && fields.is_empty())
    }

    /// Whether this is `None` or `[]`.
    pub fn is_empty(&self) -> bool {
        self.is_none() || matches!(&self.value, Value::List(items) if items.is_empty())
    }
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
    let (mut tokens, mut reaches_end) = tokens::scan(report, file, &text)?;
    if let Some(trusted) = brackets::check(report, file, &text, &tokens, reaches_end) {
        tokens.truncate(trusted);
        reaches_end = false;
    }
    // What precedes a lost quote or bracket is still searched for mistakes.
    let node = parser::document(report, file, &text, &tokens, reaches_end);
    node.filter(|_| reaches_end)
}
