//! What is written in one pair of brackets, matched to the fields that the schema declares.

use std::borrow::Cow;

use crate::base::names::same_name;
use crate::content::files::{self, Node, Span, Value};
use crate::content::schema::{Field, Kind, Omitted, Record};

/// The fields of `Name(..)` or `(..)`. [`Reader`](super::read::Reader) makes one, and has by then
/// reported unknown fields and missing required ones.
pub(crate) struct Fields<'n> {
    pub span: Span,
    /// What it is, for messages: "an effect", "`Damage`".
    pub(super) what: String,
    /// Those that may be given by position come first, in their order.
    pub(super) declared: Vec<&'static Field>,
    /// What a definition and those that it extends have written, the furthest first.
    pub(super) layers: Vec<&'n [files::Field]>,
    /// Declared fields whose names are taken by the parameters of a game's extension.
    pub(super) shadowed: Vec<&'static str>,
    /// Whether something else was written in place of the brackets, which has been reported.
    pub(super) is_broken: bool,
}

impl<'n> Fields<'n> {
    /// With every field left out, as in a short form such as `cooldown: 2`.
    pub fn defaults(record: &Record, span: Span) -> Self {
        let mut declared = record.fields();
        declared.sort_by_key(|field| !field.is_positional);
        Self {
            span,
            what: record.name.into(),
            declared,
            layers: Vec::new(),
            shadowed: Vec::new(),
            is_broken: false,
        }
    }

    /// The same, building on what `base` has written, as a scenario's case does on its file.
    pub fn on_top_of(mut self, base: &Self) -> Self {
        self.layers.splice(..0, base.layers.iter().copied());
        self
    }

    /// What is written for a field, by the nearest definition that has it. `None`, which is how
    /// RON prints an optional field with no value, counts as leaving it out.
    pub fn get(&self, name: &str) -> Option<&'n Node> {
        self.all(name).next_back()
    }

    /// As [`get`](Self::get), unless that is empty or the default. Use it to refuse a field that does
    /// not belong, since a tool that prints a struct writes every field.
    pub fn stated(&self, name: &str) -> Option<&'n Node> {
        let is_default =
            |node: &Node| match (&node.value, self.default(name).map(|node| node.value)) {
                (Value::Bool(flag), Some(Value::Bool(default))) => *flag == default,
                (Value::Call { name, fields }, Some(Value::Call { name: default, .. })) => {
                    *name == default && fields.is_empty()
                }
                _ => false,
            };
        self.get(name)
            .filter(|node| !node.is_empty() && !is_default(node))
    }

    /// What every definition has written for a field, the furthest first, for lists that add up.
    pub fn all(&self, name: &str) -> impl DoubleEndedIterator<Item = &'n Node> {
        let found = self.find(name).filter(|_| !self.shadowed.contains(&name));
        self.layers.iter().filter_map(move |written| {
            let (position, field) = found?;
            let is_this = |&(index, given): &(usize, &files::Field)| match &given.name {
                Some((name, _)) => name == field.name,
                None => field.is_positional && index == position,
            };
            let (_, given) = written.iter().enumerate().find(is_this)?;
            let keeps_none =
                field.default == Omitted::Required || matches!(field.kind, Kind::OrNone(_));
            (keeps_none || !given.node.is_none()).then_some(&given.node)
        })
    }

    /// What is written for a field, or else its default as if that were written.
    pub fn value(&self, name: &str) -> Option<Cow<'n, Node>> {
        let written = self.get(name).map(Cow::Borrowed);
        written.or_else(|| self.default(name).map(Cow::Owned))
    }

    pub(super) fn default(&self, name: &str) -> Option<Node> {
        let Omitted::Value(ron) = self.find(name)?.1.default else {
            return None;
        };
        let value = if ron.starts_with('"') {
            Value::Text(ron.trim_matches('"').into())
        } else if let Ok(flag) = ron.parse() {
            Value::Bool(flag)
        } else if let Ok(number) = ron.parse() {
            Value::Number(number)
        } else {
            Value::Call {
                name: Some(ron.into()),
                fields: Vec::new(),
            }
        };
        let span = self.span;
        Some(Node { span, value })
    }

    pub fn kind(&self, name: &str) -> Kind {
        let found = self.find(name);
        found.map_or(Kind::Anything, |(_, field)| field.kind)
    }

    /// Whether the record has this field at all, for code that several variants share.
    pub fn declares(&self, name: &str) -> bool {
        self.declared.iter().any(|field| field.name == name)
    }

    /// Whether leaving the field out is either an error or the same as giving a value.
    pub(super) fn is_never_absent(&self, name: &str) -> bool {
        let default = self.find(name).map(|(_, field)| field.default);
        matches!(default, Some(Omitted::Required | Omitted::Value(_)))
    }

    /// The names that may be written, for messages.
    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> + Clone {
        let declared = self.declared.iter();
        let offered = declared.filter(|field| !matches!(field.kind, Kind::Refused(_)));
        offered.map(|field| field.name)
    }

    fn find(&self, name: &str) -> Option<(usize, &'static Field)> {
        let mut declared = self.declared.iter().copied().enumerate();
        let found = declared.find(|(_, field)| field.name == name);
        debug_assert!(
            found.is_some(),
            "the schema of {} has no `{name}`",
            self.what
        );
        found
    }
}

/// A named field of `(..)`, looked at ahead of its turn. Mistakes are reported in its turn.
pub(crate) fn peek<'n>(node: &'n Node, name: &str) -> Option<&'n Node> {
    let Value::Call { fields, .. } = &node.value else {
        return None;
    };
    let is_this = |field: &&files::Field| {
        field
            .name
            .as_ref()
            .is_some_and(|named| same_name(&named.0, name))
    };
    let node = &fields.iter().find(is_this)?.node;
    (!node.is_none()).then_some(node)
}

pub(crate) fn peek_text<'n>(node: &'n Node, name: &str) -> Option<&'n str> {
    match &peek(node, name)?.value {
        Value::Text(text) => Some(text),
        _ => None,
    }
}
