//! Takes typed values out of syntax. A mistake is reported, and a stand-in lets reading go on.

use std::collections::{BTreeSet, HashMap};

use crate::base::limits;
use crate::base::time::Time;
use crate::content::files::{Field, Node, Report, Span, Value, did_you_mean};

/// The fields of `Name(..)` or `(..)`. Whatever nobody asks for is reported by [`Reader::done`].
pub(crate) struct Fields<'n> {
    pub span: Span,
    /// What it is, for messages: "an effect", "`Damage`".
    what: String,
    fields: &'n [Field],
    asked: Vec<&'static str>,
    /// How many fields were asked for that may be given by position.
    positions: usize,
    is_broken: bool,
}

impl<'n> Fields<'n> {
    /// With every field left out.
    pub fn none() -> Self {
        Self {
            span: Span::default(),
            what: String::new(),
            fields: &[],
            asked: Vec::new(),
            positions: 0,
            is_broken: true,
        }
    }

    /// A field that must be named.
    pub fn get(&mut self, name: &'static str) -> Option<&'n Node> {
        self.asked.push(name);
        let is_named = |field: &&Field| field.name.as_ref().is_some_and(|named| named.0 == name);
        self.fields.iter().find(is_named).map(|field| &field.node)
    }

    /// A field that may also be given by position, in the order in which these are asked for.
    pub fn arg(&mut self, name: &'static str) -> Option<&'n Node> {
        self.positions += 1;
        let unnamed = self
            .fields
            .get(self.positions - 1)
            .filter(|field| field.name.is_none());
        self.get(name).or(unnamed.map(|field| &field.node))
    }

    /// Every field, for a caller that checks them itself.
    pub fn take_all(&mut self) -> &'n [Field] {
        std::mem::take(&mut self.fields)
    }
}

fn describe(node: &Node) -> String {
    match &node.value {
        Value::Number(number) => format!("the number {number}"),
        Value::Bool(flag) => format!("`{flag}`"),
        Value::Text(text) => format!("the text {:?}", text.chars().take(40).collect::<String>()),
        Value::List(_) => "a list".into(),
        Value::Map(_) => "a map".into(),
        Value::Call {
            name: Some(name), ..
        } => format!("`{name}`"),
        Value::Call { name: None, .. } => "`(..)`".into(),
        Value::Broken => "a mistake".into(),
    }
}

/// The name of `Name` or `Name(..)`.
pub(crate) fn variant_name(node: &Node) -> Option<&str> {
    match &node.value {
        Value::Call { name, .. } => name.as_deref(),
        _ => None,
    }
}

/// The entries of a list. Anything else stands for a list of itself.
pub(crate) fn items(node: Option<&Node>) -> &[Node] {
    match node {
        Some(Node {
            value: Value::List(items),
            ..
        }) => items,
        Some(node) => std::slice::from_ref(node),
        None => &[],
    }
}

/// Reading, for anything that has a [`Report`].
pub(crate) trait Reader {
    fn report(&mut self) -> &mut Report;

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report().error(span, message);
    }

    fn expected<T>(&mut self, node: &Node, what: &str) -> Option<T> {
        if !matches!(node.value, Value::Broken) {
            self.error(
                node.span,
                format!("expected {what}, found {}", describe(node)),
            );
        }
        None
    }

    /// The fields of `(..)`.
    fn fields<'n>(&mut self, node: &'n Node, what: &str) -> Fields<'n> {
        let fields = match &node.value {
            Value::Call { name: None, fields } => Some(fields.as_slice()),
            _ => self.expected(node, &format!("{what}, written `(field: value, ..)`")),
        };
        fields_of(node, what.into(), fields)
    }

    /// The name and fields of `Name` or `Name(..)`. The name is empty after a mistake.
    fn variant<'n>(&mut self, node: &'n Node, what: &str) -> (&'n str, Fields<'n>) {
        match &node.value {
            Value::Call {
                name: Some(name),
                fields,
            } => (name, fields_of(node, format!("`{name}`"), Some(fields))),
            _ => ("", fields_of(node, what.into(), self.expected(node, what))),
        }
    }

    /// Reports a variant that is none of `known`.
    fn unknown_variant<T>(&mut self, node: &Node, what: &str, known: &[&str]) -> Option<T> {
        let name = variant_name(node)?;
        let mut hint = did_you_mean(name, known.iter().copied());
        if hint.is_empty() {
            hint = format!("; expected one of {}", known.join(", "));
        }
        self.report()
            .error(node.span, format!("unknown {what} `{name}`{hint}"));
        None
    }

    /// Reports the fields that nobody asked for.
    fn done(&mut self, fields: Fields<'_>) {
        let Fields {
            what,
            asked,
            positions,
            ..
        } = &fields;
        for (index, field) in fields.fields.iter().enumerate() {
            match &field.name {
                Some((name, span)) if !asked.contains(&name.as_str()) => {
                    let mut hint = did_you_mean(name, asked.iter().copied());
                    if hint.is_empty() && !asked.is_empty() {
                        let known: BTreeSet<&str> = asked.iter().copied().collect();
                        hint = format!("; it has {}", Vec::from_iter(known).join(", "));
                    }
                    self.error(*span, format!("{what} has no field `{name}`{hint}"));
                }
                None if index == *positions && !matches!(field.node.value, Value::Broken) => {
                    let names = asked.join(", ");
                    let message = match positions {
                        _ if asked.is_empty() => format!("{what} takes no values"),
                        0 => format!("{what} needs its fields named: {names}"),
                        _ => format!(
                            "{what} takes at most {positions} by position (a decimal is written with a point); its fields are {names}"
                        ),
                    };
                    self.error(field.node.span, message);
                }
                _ => {}
            }
        }
    }

    /// A field that must be there, by name or by position.
    fn need<'n>(&mut self, fields: &mut Fields<'n>, name: &'static str) -> Option<&'n Node> {
        let node = fields.arg(name);
        if node.is_none() && !fields.is_broken {
            self.error(fields.span, format!("{} needs `{name}`", fields.what));
        }
        node
    }

    fn text<'n>(&mut self, node: &'n Node) -> Option<&'n str> {
        match &node.value {
            Value::Text(text) => Some(text),
            _ => self.expected(node, "a name in quotes"),
        }
    }

    fn flag(&mut self, node: Option<&Node>) -> bool {
        self.flag_or(node, false)
    }

    fn flag_or(&mut self, node: Option<&Node>, default: bool) -> bool {
        let flag = node.and_then(|node| match node.value {
            Value::Bool(flag) => Some(flag),
            _ => self.expected(node, "`true` or `false`"),
        });
        flag.unwrap_or(default)
    }

    /// A plain number, not an expression.
    fn literal(&mut self, node: Option<&Node>) -> Option<f64> {
        match node?.value {
            Value::Number(number) => Some(number),
            _ => self.expected(node?, "a plain number"),
        }
    }

    fn literal_in(&mut self, node: Option<&Node>, least: f64, most: f64) -> Option<f64> {
        let number = self.literal(node)?;
        if !(least..=most).contains(&number) {
            return self.expected(node?, &format!("a number from {least} to {most}"));
        }
        Some(number)
    }

    fn whole(&mut self, node: Option<&Node>, least: u32, most: u32) -> Option<u32> {
        let number = self.literal_in(node, least.into(), most.into())?;
        if number.fract() != 0.0 {
            return self.expected(node?, "a whole number");
        }
        Some(number as u32)
    }

    /// A plain distance or speed.
    fn distance(&mut self, node: Option<&Node>) -> Option<f32> {
        self.literal_in(node, 0.0, crate::base::scene::MAX_EXTENT.into())
            .map(|number| number as f32)
    }

    /// A plain number of seconds.
    fn time(&mut self, node: Option<&Node>) -> Option<Time> {
        self.literal_in(node, 0.0, 1e9).map(Time::from_secs)
    }

    /// One of some bare words, such as `Refresh`.
    fn choice<T: Copy>(&mut self, node: Option<&Node>, choices: &[(&str, T)]) -> Option<T> {
        let node = node?;
        let names: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
        let (name, fields) = self.variant(node, &format!("one of {}", names.join(", ")));
        self.done(fields);
        let chosen = choices
            .iter()
            .find(|choice| choice.0 == name)
            .map(|choice| choice.1);
        chosen.or_else(|| self.unknown_variant(node, "choice", &names))
    }

    /// As [`items`], within the limit on one definition's lists.
    fn list<'n>(&mut self, node: Option<&'n Node>) -> &'n [Node] {
        let items = items(node);
        if let Some(extra) = items.get(limits::LIST_ENTRIES) {
            self.error(
                extra.span,
                format!("a list may have at most {} entries", limits::LIST_ENTRIES),
            );
            return &[];
        }
        items
    }

    /// The entries of `{"name": value, ..}`: each name, its node and its value.
    fn entries<'n>(&mut self, node: Option<&'n Node>) -> Vec<(&'n str, &'n Node, &'n Node)> {
        let pairs = node.and_then(|node| match &node.value {
            Value::Map(pairs) => Some(pairs),
            _ => self.expected(node, "a map, written `{\"name\": value, ..}`"),
        });
        let mut seen = HashMap::new();
        let mut entries = Vec::new();
        for (key, value) in pairs.into_iter().flatten() {
            let Some(name) = self.text(key) else { continue };
            match seen.insert(name.to_lowercase(), key.span) {
                Some(first) => {
                    let first = self.report().place(first);
                    self.error(key.span, format!("`{name}` is already given at {first}"));
                }
                None => entries.push((name, key, value)),
            }
        }
        entries
    }
}

impl Reader for Report {
    fn report(&mut self) -> &mut Report {
        self
    }
}

fn fields_of<'n>(node: &Node, what: String, fields: Option<&'n [Field]>) -> Fields<'n> {
    let is_broken = fields.is_none();
    Fields {
        span: node.span,
        what,
        fields: fields.unwrap_or_default(),
        asked: Vec::new(),
        positions: 0,
        is_broken,
    }
}
