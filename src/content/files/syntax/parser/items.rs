//! What stands between brackets: a list's elements, a map's entries and a call's fields.

use std::collections::BTreeSet;

use super::{Field, Kind, Node, Parser, Value, literals};
use crate::content::files::MIXED_FIELDS;

impl Parser<'_> {
    /// A value in a list or a positional field, where `1,5` is two numbers but `1,05` is a slip.
    pub(super) fn element(&mut self) -> Node {
        let fraction = self.source(self.peek(2));
        if fraction.len() > 1 && fraction.starts_with('0') {
            self.lone_value()
        } else {
            self.value()
        }
    }

    /// A value that no bare number can follow, so that `0,5` must be a decimal comma.
    fn lone_value(&mut self) -> Node {
        let [whole, comma, fraction, after] = [0, 1, 2, 3].map(|ahead| self.peek(ahead));
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|c| c.is_ascii_digit());
        if comma.kind == Kind::Comma
            && whole.end + 1 == fraction.start
            && after.kind != Kind::Colon
            && let (left, right) = (self.source(whole), self.source(fraction))
            && is_digits(left.trim_start_matches('-'))
            && is_digits(right)
        {
            self.next += 3;
            let node = self.node(whole, Value::Broken);
            let message = format!("a number has a decimal point and no comma: `{left}.{right}`");
            self.report.error(node.span, message);
            return node;
        }
        self.value()
    }

    fn colon(&mut self) {
        let token = self.take();
        if token.kind == Kind::Equals {
            self.error(
                token,
                format!("expected `:`, found `{}`", self.source(token)),
            );
        }
    }

    /// Whether what comes is the second of `A(..) B(..)`. The missing comma has been reported, and
    /// whether a list was meant, or another value, cannot be told.
    fn is_stray_step(&self) -> bool {
        let last = self.previous();
        let next = self.peek(0);
        let is_step = |token: super::Token| {
            token.kind == Kind::Word && self.source(token).starts_with(char::is_uppercase)
        };
        (last.kind == Kind::Close || is_step(last)) && is_step(next)
    }

    pub(super) fn entry(&mut self) -> Option<(Node, Node)> {
        let is_stray = self.is_stray_step();
        let key = self.value();
        let token = self.peek(0);
        if matches!(token.kind, Kind::Colon | Kind::Equals) {
            self.colon();
        } else {
            if !matches!(key.value, Value::Broken) && token.kind != Kind::End && !is_stray {
                self.report
                    .error(key.span, "expected `:` and a value after this key");
            }
            if is_stray {
                return None;
            }
            if !token.kind.starts_value() {
                self.skip_item();
                return None;
            }
        }
        Some((key, self.named_value()))
    }

    /// The value after a colon. If it is missing, the next field is left to be read as one.
    fn named_value(&mut self) -> Node {
        let colon = self.previous();
        let first = self.peek(0);
        if first.kind.starts_value()
            && self.peek(1).kind == Kind::Colon
            && !self.on_one_line(colon, first)
        {
            self.error(colon, "a value is missing after this");
            return Node {
                span: self.span(colon),
                value: Value::Broken,
            };
        }
        self.lone_value()
    }

    pub(super) fn fields(&mut self) -> Vec<Field> {
        let mut are_named = None;
        let mut names = BTreeSet::new();
        self.items(|parser| {
            let is_stray = parser.is_stray_step();
            let mut field = parser.field(are_named == Some(true));
            let is_named = field.name.is_some();
            if is_stray && !is_named {
                field.node.value = Value::Broken;
            }
            if !is_named && matches!(field.node.value, Value::Broken) && are_named != Some(false) {
                // It may have been meant as either, so it decides nothing.
                let is_alone = are_named.is_none() && parser.peek(2).kind != Kind::Colon;
                if !is_alone {
                    return None;
                }
            }
            let span = field
                .name
                .as_ref()
                .map_or(field.node.span, |(_, span)| *span);
            if *are_named.get_or_insert(is_named) != is_named {
                parser.report.error(span, MIXED_FIELDS);
                // A named field after unnamed ones is still understood, and would be missed if dropped.
                return is_named.then_some(field);
            }
            if let Some((name, _)) = &field.name
                && !names.insert(name.clone())
            {
                parser
                    .report
                    .error(span, format!("the field `{name}` is given twice"));
                return None;
            }
            Some(field)
        })
    }

    fn field(&mut self, expect_name: bool) -> Field {
        let first = self.peek(0);
        let second = self.peek(1);
        let source = self.source(first);
        let name = match (first.kind, second.kind) {
            (Kind::Word, Kind::Colon | Kind::Equals) => {
                self.take();
                self.colon();
                self.name(first)
            }
            (Kind::Text, Kind::Colon) => {
                self.next += 2;
                self.error(
                    first,
                    "a field's name has no quotes; entries with quoted names go in `{ }`",
                );
                literals::text(source).unwrap_or_default()
            }
            (Kind::Word, kind)
                if kind.starts_value()
                    && source.starts_with(char::is_lowercase)
                    && !matches!(source, "true" | "false")
                    && (expect_name || self.source(second) != "(")
                    && self.on_one_line(first, second) =>
            {
                self.take();
                self.error(first, format!("a `:` is missing after `{source}`"));
                self.name(first)
            }
            _ => {
                return Field {
                    name: None,
                    node: self.element(),
                };
            }
        };
        let long_seed = if name == "seed" {
            self.long_seed()
        } else {
            None
        };
        Field {
            name: Some((name, self.span(first))),
            node: long_seed.unwrap_or_else(|| self.named_value()),
        }
    }

    /// A seed may have more digits than a number holds, and is then kept as text.
    fn long_seed(&mut self) -> Option<Node> {
        let token = self.peek(0);
        let written = self.source(token);
        let digits = written.strip_suffix("u64").unwrap_or(written);
        if digits.parse::<u64>().is_err() || literals::number(written).is_ok() {
            return None;
        }
        self.take();
        Some(self.node(token, Value::Text(digits.to_owned())))
    }
}
