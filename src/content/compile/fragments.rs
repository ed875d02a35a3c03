//! Writes out a fragment's steps with the arguments of one use.

use super::Compiler;
use super::read::{Fields, Reader};
use crate::base::limits;
use crate::base::names::{is_word_letter, same_name};
use crate::content::expr::is_word;
use crate::content::files::{Field, Node, Span, Value};
use crate::content::schema;

/// How many values and bytes of text a node has.
pub(super) fn size(node: &Node) -> usize {
    1 + match &node.value {
        Value::Text(text) => text.len() / 4,
        Value::List(items) => items.iter().map(size).sum(),
        Value::Map(pairs) => pairs
            .iter()
            .map(|(key, value)| size(key) + size(value))
            .sum(),
        Value::Call { fields, .. } => fields.iter().map(|field| size(&field.node)).sum(),
        _ => 0,
    }
}

fn depth(node: &Node) -> usize {
    let deepest = match &node.value {
        Value::List(items) => items.iter().map(depth).max(),
        Value::Map(pairs) => pairs
            .iter()
            .map(|(key, value)| depth(key).max(depth(value)))
            .max(),
        Value::Call { fields, .. } => fields.iter().map(|field| depth(&field.node)).max(),
        _ => None,
    };
    1 + deepest.unwrap_or(0)
}

type Arguments<'n> = [(&'n str, &'n Node)];

impl<'a> Compiler<'a> {
    /// Reads `Use(fragment, with)`, and returns the fragment's name and its steps.
    pub(super) fn fragment(&mut self, fields: &Fields) -> Option<(&'a str, Node)> {
        let named = fields.get("fragment")?;
        let name = self.text(named)?;
        let Some(fragment) = self.sections.find("fragments", name) else {
            let hint = self.hint(
                name,
                self.sections
                    .map("fragments")
                    .iter()
                    .map(|fragment| fragment.name),
            );
            self.error(named.span, format!("unknown fragment `{name}`{hint}"));
            return None;
        };
        self.facts.fragments.insert(fragment.span);
        if !self.expand(fields.span, size(fragment.node)) {
            return None;
        }
        let parts = self.fields(fragment.node, &schema::FRAGMENT);
        let arguments = self.given_arguments(name, &parts, fields)?;
        let steps = self.write_out(parts.get("steps")?, &arguments, fields.span)?;
        Some((fragment.name, steps))
    }

    /// Matches the `with` in `fields` to the `params` and `defaults` of a fragment or a template.
    pub(super) fn given_arguments<'n>(
        &mut self,
        name: &str,
        parts: &Fields<'n>,
        fields: &Fields<'n>,
    ) -> Option<Vec<(&'n str, &'n Node)>> {
        let required = self
            .list(parts.get("params"))
            .iter()
            .filter_map(|node| self.text(node));
        let mut arguments: Vec<(&str, Option<&Node>)> = required.map(|name| (name, None)).collect();
        let defaults = self
            .entries(parts.get("defaults"))
            .into_iter()
            .take(limits::LIST_ENTRIES);
        arguments.extend(defaults.map(|(name, _, value)| (name, Some(value))));
        for (given, key, value) in self.entries(fields.get("with")) {
            let Some(argument) = arguments
                .iter_mut()
                .find(|argument| same_name(argument.0, given))
            else {
                let hint = self.hint(given, arguments.iter().map(|argument| argument.0));
                self.error(
                    key.span,
                    format!("`{name}` has no parameter `{given}`{hint}"),
                );
                continue;
            };
            argument.1 = Some(value);
        }
        if let Some((missing, _)) = arguments.iter().find(|argument| argument.1.is_none()) {
            self.error(
                fields.span,
                format!("`{name}` needs a value for `{missing}`"),
            );
        }
        arguments
            .into_iter()
            .map(|(name, value)| Some((name, value?)))
            .collect()
    }

    /// A copy of `node` with the arguments of the use at `span` written in.
    pub(super) fn write_out(
        &mut self,
        node: &Node,
        arguments: &Arguments,
        span: Span,
    ) -> Option<Node> {
        let written = self.substitute(node, arguments);
        if depth(&written) > 2 * limits::NESTING {
            self.error(span, "with its arguments written in, this nests too deep");
            return None;
        }
        Some(written)
    }

    fn substitute(&mut self, node: &Node, arguments: &Arguments) -> Node {
        let mut inner = |node| self.substitute(node, arguments);
        let value = match &node.value {
            Value::List(items) => Value::List(items.iter().map(inner).collect()),
            Value::Map(pairs) => Value::Map(
                pairs
                    .iter()
                    .map(|(key, value)| (inner(key), inner(value)))
                    .collect(),
            ),
            Value::Call { name, fields } => {
                let fields = fields.iter().map(|field| Field {
                    name: field.name.clone(),
                    node: inner(&field.node),
                });
                Value::Call {
                    name: name.clone(),
                    fields: fields.collect(),
                }
            }
            Value::Text(text) if text.contains('$') => {
                match arguments.iter().find(|argument| {
                    text.strip_prefix('$')
                        .is_some_and(|name| same_name(argument.0, name))
                }) {
                    Some((_, whole)) if self.expand(node.span, size(whole)) => {
                        return (*whole).clone();
                    }
                    Some(_) => Value::Broken,
                    None => self
                        .splice(node, text, arguments)
                        .map_or(Value::Broken, Value::Text),
                }
            }
            other => other.clone(),
        };
        Node {
            span: node.span,
            value,
        }
    }

    /// Replaces each `$name` inside an expression or a longer name.
    fn splice(&mut self, node: &Node, text: &str, arguments: &Arguments) -> Option<String> {
        let mut pieces = text.split('$');
        let mut spliced = pieces.next()?.to_owned();
        for piece in pieces {
            let end = piece
                .find(|letter: char| !is_word_letter(letter))
                .unwrap_or(piece.len());
            let (name, rest) = piece.split_at(end);
            let Some((_, argument)) = arguments
                .iter()
                .find(|argument| same_name(argument.0, name))
            else {
                let hint = self.hint(name, arguments.iter().map(|argument| argument.0));
                self.error(
                    node.span,
                    format!("this fragment or template has no parameter `{name}`{hint}"),
                );
                return None;
            };
            let written = match &argument.value {
                Value::Text(name) if name.split('.').all(is_word) || spliced.ends_with('\'') => {
                    name.clone()
                }
                Value::Text(expression) => format!("({expression})"),
                Value::Number(number) => format!("({number:?})"),
                Value::Bool(flag) => flag.to_string(),
                _ => self.expected(
                    argument,
                    "a number or an expression, to stand inside an expression",
                )?,
            };
            if !self.expand(node.span, 1 + written.len() / 4) {
                return None;
            }
            spliced.extend([written.as_str(), rest]);
        }
        Some(spliced)
    }
}
