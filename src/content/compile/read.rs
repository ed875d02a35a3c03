//! Takes typed values out of syntax, as the schema declares them. A mistake is reported, and a
//! stand-in lets reading go on.

use std::collections::{BTreeSet, HashMap};

use super::advice;
pub(crate) use super::fields::{Fields, peek, peek_text};
use crate::base::limits;
use crate::base::names::lookup_key;
use crate::base::time::Time;
use crate::content::files::{Field, Node, Report, Span, Value, did_you_mean};
use crate::content::schema::{Bounds, Choices, Family, Kind, Omitted, Record, VERSION};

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

/// Marks a variant that the schema has and a `match` on its family lacks.
pub(crate) fn unhandled<T>(variant: &str) -> Option<T> {
    debug_assert!(false, "nothing compiles the variant `{variant}`");
    None
}

/// Checks a file's `version`, and reports one that is later than `latest`.
pub(crate) fn is_newer(document: &Node, latest: u32, report: &mut Report) -> bool {
    let Some(node) = peek(document, "version") else {
        return false;
    };
    let version = report.literal_of(node, VERSION).unwrap_or_default() as u32;
    if version > latest {
        let message =
            format!("this file is version {version}, and this hecs-gas reads up to {latest}");
        report.error(node.span, message);
    }
    version > latest
}

/// Reading, for anything that has a [`Report`].
pub(crate) trait Reader {
    fn report(&mut self) -> &mut Report;

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report().error(span, message);
    }

    fn report_expected(&mut self, node: &Node, what: &str) {
        if !matches!(node.value, Value::Broken) {
            let found = describe(node);
            self.error(node.span, format!("expected {what}, found {found}"));
        }
    }

    /// Reports what should have been there, and gives `None`.
    fn expected<T>(&mut self, node: &Node, what: &str) -> Option<T> {
        self.report_expected(node, what);
        None
    }

    /// The fields of `(..)`.
    fn fields<'n>(&mut self, node: &'n Node, record: &Record) -> Fields<'n> {
        self.layered_fields(&[node], record)
    }

    /// The fields of several `(..)`, each of which builds on those before it.
    fn layered_fields<'n>(&mut self, layers: &[&'n Node], record: &Record) -> Fields<'n> {
        self.fields_called(record.name, layers, record)
    }

    /// As [`Self::layered_fields`], for something that messages call `what`.
    fn fields_called<'n>(
        &mut self,
        what: &str,
        layers: &[&'n Node],
        record: &Record,
    ) -> Fields<'n> {
        let span = layers.last().map(|node| node.span).unwrap_or_default();
        let mut fields = Fields::defaults(record, span);
        fields.what = what.into();
        for node in layers {
            if let Value::Call {
                name: None,
                fields: written,
            } = &node.value
            {
                check_written(self, &fields, written);
                fields.layers.push(written);
            } else {
                let what = format!("{what}, written `(field: value, ..)`");
                self.report_expected(node, &what);
                fields.is_broken = true;
            }
        }
        check_required(self, &fields);
        fields
    }

    /// The name and fields of `Name` or `Name(..)`, in a family that games cannot add to.
    fn variant<'n>(
        &mut self,
        node: &'n Node,
        family: &Family,
    ) -> Option<(&'static str, Fields<'n>)> {
        debug_assert!(
            family.extensions.is_empty(),
            "a game's own names come first: use `extensible_variant`"
        );
        built_in_variant(self, node, family, &[])
    }

    /// A field that is required here, though the schema cannot say so, as it depends on another.
    fn need<'n>(&mut self, fields: &Fields<'n>, name: &str) -> Option<&'n Node> {
        let node = fields.get(name);
        if node.is_none() && !fields.is_broken {
            self.error(fields.span, format!("{} needs `{name}`", fields.what));
        }
        node
    }

    /// Reports a field that is written beside another, `rival`, which takes its place.
    fn forbid_beside(&mut self, fields: &Fields, name: &str, rival: &str) {
        if let Some(node) = fields.stated(name) {
            let what = &fields.what;
            let message = format!("{what} takes `{name}` or `{rival}`, and not both");
            self.error(node.span, message);
        }
    }

    fn text<'n>(&mut self, node: &'n Node) -> Option<&'n str> {
        match &node.value {
            Value::Text(text) => Some(text),
            _ => self.expected(node, "a name in quotes"),
        }
    }

    fn boolean(&mut self, node: &Node) -> Option<bool> {
        match node.value {
            Value::Bool(flag) => Some(flag),
            _ => self.expected(node, "`true` or `false`"),
        }
    }

    fn flag(&mut self, fields: &Fields, name: &str) -> bool {
        debug_assert!(fields.is_never_absent(name), "`{name}` needs a default");
        self.read(fields, name, Self::boolean).unwrap_or_default()
    }

    /// The value of text that stands for a plain number. Only content has constants to work it out by.
    fn constant(&mut self, node: &Node, _text: &str) -> Option<f64> {
        self.expected(node, "a plain number")
    }

    /// A number that is known at load, within bounds.
    fn literal(&mut self, node: &Node, bounds: Bounds) -> Option<f64> {
        let number = match &node.value {
            Value::Number(number) => *number,
            Value::Text(text) => self.constant(node, text)?,
            _ => return self.expected(node, "a plain number"),
        };
        // Messages show the value, which an expression's text does not.
        let node = &Node {
            span: node.span,
            value: Value::Number(number),
        };
        let Bounds { least, most, .. } = bounds;
        if !(least..=most).contains(&number) {
            return self.expected(node, &format!("a number from {least} to {most}"));
        }
        Some(number)
    }

    /// A value of the kind [`Kind::Plain`] or [`Kind::Whole`].
    fn literal_of(&mut self, node: &Node, kind: Kind) -> Option<f64> {
        match kind {
            Kind::Plain(bounds) => self.literal(node, bounds),
            Kind::Whole(least, most) => {
                let number = self.literal(node, Bounds::between(least.into(), most.into()))?;
                if number.fract() != 0.0 {
                    return self.expected(node, "a whole number");
                }
                Some(number)
            }
            _ => {
                debug_assert!(false, "the schema does not declare a plain number here");
                None
            }
        }
    }

    /// A plain number that is required or has a default.
    fn plain(&mut self, fields: &Fields, name: &str) -> f64 {
        debug_assert!(fields.is_never_absent(name), "`{name}` needs a default");
        self.optional_plain(fields, name).unwrap_or_default()
    }

    fn optional_plain(&mut self, fields: &Fields, name: &str) -> Option<f64> {
        let kind = fields.kind(name);
        self.read(fields, name, |reader, node| reader.literal_of(node, kind))
    }

    fn optional_whole(&mut self, fields: &Fields, name: &str) -> Option<u32> {
        debug_assert!(matches!(fields.kind(name), Kind::Whole(..)));
        let number = self.optional_plain(fields, name)?;
        Some(number as u32)
    }

    /// Plain seconds that are required or have a default.
    fn time(&mut self, fields: &Fields, name: &str) -> Time {
        Time::from_secs(self.plain(fields, name))
    }

    fn optional_time(&mut self, fields: &Fields, name: &str) -> Option<Time> {
        self.optional_plain(fields, name).map(Time::from_secs)
    }

    /// The value of a bare word, such as `Refresh`.
    fn chosen<T: Copy>(&mut self, node: &Node, choices: &Choices<T>) -> Option<T> {
        let (name, _) = self.variant(node, &choices.family)?;
        choices.value_of(name)
    }

    /// A choice that is required or has a default.
    fn choice<T: Copy>(&mut self, fields: &Fields, name: &str, choices: &Choices<T>) -> T {
        debug_assert!(fields.is_never_absent(name), "`{name}` needs a default");
        let chosen = self.read(fields, name, |reader, node| reader.chosen(node, choices));
        chosen.unwrap_or(choices.values[0])
    }

    /// Reads what is written for a field. If that is nothing or a mistake, it reads the default,
    /// so that a mistake sets off no others.
    fn read<T>(
        &mut self,
        fields: &Fields,
        name: &str,
        mut read: impl FnMut(&mut Self, &Node) -> Option<T>,
    ) -> Option<T> {
        let written = fields.get(name).and_then(|node| read(self, node));
        written.or_else(|| read(self, &fields.default(name)?))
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
            match seen.insert(lookup_key(name), key.span) {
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

/// `registered` are the game's own names in this family, which are suggested too.
pub(super) fn built_in_variant<'n>(
    reader: &mut (impl Reader + ?Sized),
    node: &'n Node,
    family: &Family,
    registered: &[&str],
) -> Option<(&'static str, Fields<'n>)> {
    let Value::Call {
        name: Some(name),
        fields: written,
    } = &node.value
    else {
        match (advice::unquote(node, family), family.expected) {
            (Some(advice), _) => reader.error(node.span, advice),
            (None, "") => {
                reader.report_expected(node, &format!("one of {}", family.names().join(", ")));
            }
            (None, expected) => reader.report_expected(node, expected),
        }
        return None;
    };
    let Some(record) = family.find(name) else {
        let known = [&family.names(), registered].concat();
        let mut hint = did_you_mean(name, known.iter().copied());
        if hint.is_empty() {
            hint = format!("; expected one of {}", known.join(", "));
        }
        // Straight to the report, since no lost file could have declared a variant.
        let message = format!("unknown {} `{name}`{hint}", family.name);
        reader.report().error(node.span, message);
        return None;
    };
    let mut fields = Fields::defaults(record, node.span);
    fields.what = format!("`{name}`");
    check_written(reader, &fields, written);
    fields.layers.push(written);
    check_required(reader, &fields);
    Some((record.name, fields))
}

fn check_required(reader: &mut (impl Reader + ?Sized), fields: &Fields) {
    for field in &fields.declared {
        if field.default == Omitted::Required {
            reader.need(fields, field.name);
        }
    }
}

/// Reports what is written and not declared.
fn check_written(reader: &mut (impl Reader + ?Sized), fields: &Fields, written: &[Field]) {
    advice::mend_mixed_fields(reader.report(), fields, written);
    let declared = fields.declared.iter();
    let positions = declared.filter(|field| field.is_positional).count();
    for (index, field) in written.iter().enumerate() {
        match &field.name {
            Some((name, span)) => check_named(reader, fields, name, *span, &field.node),
            None if index == positions && !matches!(field.node.value, Value::Broken) => {
                let what = &fields.what;
                let names = Vec::from_iter(fields.names()).join(", ");
                let message = match positions {
                    _ if names.is_empty() => format!("{what} takes no values"),
                    0 => format!("{what} needs its fields named: {names}"),
                    _ => format!(
                        "{what} takes at most {positions} by position (a decimal is written with a point); its fields are {names}"
                    ),
                };
                reader.error(field.node.span, message);
            }
            None => {}
        }
    }
}

pub(super) fn check_named(
    reader: &mut (impl Reader + ?Sized),
    fields: &Fields,
    name: &str,
    span: Span,
    value: &Node,
) {
    let what = &fields.what;
    if !fields.declares(name) {
        let mut hint = did_you_mean(name, fields.names());
        let known = Vec::from_iter(BTreeSet::from_iter(fields.names()));
        if hint.is_empty() && !known.is_empty() {
            hint = format!("; it has {}", known.join(", "));
        }
        reader.error(span, format!("{what} has no field `{name}`{hint}"));
    } else if let Kind::Refused(why) = fields.kind(name)
        && !value.is_empty()
    {
        reader.error(value.span, format!("{what} {why}"));
    }
}
