//! Rewrites what a serializer prints into what a designer would have written.
//!
//! A tool that writes content from Rust types prints their shapes too: struct names, newtypes,
//! fixed arrays as tuples, and flattened structs as maps. Only the schema can tell a struct's name
//! from a step's, so this runs after parsing. It changes nothing that is already valid, and leaves
//! what it does not recognise for the compiler to report.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use super::{Field, Node, Value, closest};
use crate::content::expr::Type;
use crate::content::schema::{Family, Kind, Record, STEP, TAG_QUERY, TREE_NODE};

/// `record` declares the file's top level.
pub(crate) fn simplify(document: &mut Node, record: &'static Record) {
    let has_type_names = matches!(document.value, Value::Call { name: Some(_), .. });
    Simplifier { has_type_names }.simplify(document, Kind::Fields(record));
}

/// The shapes that may be written in one place.
#[derive(Default)]
struct Shapes {
    is_anything: bool,
    /// A number, a flag or text.
    has_scalar: bool,
    record: Option<&'static Record>,
    families: SmallVec<[&'static Family; 2]>,
    /// What its items are.
    list: Option<Kind>,
    /// What its keys and values are.
    map: Option<(Kind, Kind)>,
    tuple: Option<&'static [Kind]>,
}

impl Shapes {
    fn of(kind: Kind) -> Self {
        let mut shapes = Self::default();
        shapes.add(kind);
        shapes
    }

    fn add(&mut self, kind: Kind) {
        match kind {
            Kind::Anything | Kind::Refused(_) => self.is_anything = true,
            Kind::Fields(record) => self.record = Some(record),
            Kind::OneOf(family) => self.families.push(family),
            Kind::Generated(family) => self.families.push(family()),
            Kind::Tuple(kinds) => self.tuple = Some(kinds),
            Kind::Map(key, value) => self.map = Some((*key, *value)),
            Kind::OrNone(kind) => self.add(*kind),
            Kind::Either(kinds) => kinds.iter().for_each(|&kind| self.add(kind)),
            Kind::List(item) => {
                self.list.get_or_insert(*item);
                self.add(*item);
            }
            Kind::Steps | Kind::Branch => {
                self.list.get_or_insert(kind);
                let is_steps = matches!(kind, Kind::Steps);
                self.families
                    .push(if is_steps { &STEP } else { &TREE_NODE });
            }
            Kind::TagQuery => {
                self.list.get_or_insert(kind);
                self.add(Kind::Expression(Type::Bool));
            }
            Kind::Expression(Type::Bool) | Kind::AnyExpression => {
                self.has_scalar = true;
                self.families.push(&TAG_QUERY);
            }
            _ => self.has_scalar = true,
        }
    }

    fn variant(&self, name: Option<&str>) -> Option<&'static Record> {
        self.families.iter().find_map(|family| family.find(name?))
    }

    fn is_misspelt_variant(&self, name: &str) -> bool {
        closest(name, self.families.iter().flat_map(|family| family.names())).is_some()
    }
}

/// The name and the fields of `Name(..)` or `(..)`.
fn call(node: &Node) -> Option<(Option<&str>, &[Field])> {
    match &node.value {
        Value::Call { name, fields } => Some((name.as_deref(), fields)),
        _ => None,
    }
}

/// The value in `Name(value)` or `(value)`.
fn only_value(fields: &[Field]) -> Option<&Node> {
    match fields {
        [Field { name: None, node }] => Some(node),
        _ => None,
    }
}

fn are_positional(fields: &[Field]) -> bool {
    !fields.is_empty() && fields.iter().all(|field| field.name.is_none())
}

/// Whether there are fields, and each has the name of one of the record's.
fn are_declared(fields: &[Field], record: &Record) -> bool {
    let declared = record.fields();
    let is_declared = |field: &Field| {
        let name = field.name.as_ref();
        name.is_some_and(|(name, _)| declared.iter().any(|known| known.name == name))
    };
    !fields.is_empty() && fields.iter().all(is_declared)
}

/// What the record's first field by position may hold.
fn first_position(record: &Record) -> Option<Shapes> {
    let first = record
        .fields()
        .into_iter()
        .find(|field| field.is_positional)?;
    Some(Shapes::of(first.kind))
}

/// `{"a": 1}` as the fields of `(a: 1)`, unless a key is not text or is repeated.
fn map_as_fields(pairs: &[(Node, Node)]) -> Option<Vec<Field>> {
    let mut seen = BTreeSet::new();
    let field = |(key, value): &(Node, Node)| match &key.value {
        Value::Text(name) if seen.insert(name.clone()) => Some(Field {
            name: Some((name.clone(), key.span)),
            node: value.clone(),
        }),
        _ => None,
    };
    pairs.iter().map(field).collect()
}

#[derive(Clone, Copy)]
struct Simplifier {
    /// Whether the file's own brackets have a name, as they do when every struct's is printed.
    ///
    /// In any other file, `Wait(Millis(200))` is a designer's guess, and must not wait 200 seconds.
    has_type_names: bool,
}

impl Simplifier {
    fn simplify(self, node: &mut Node, kind: Kind) {
        if !matches!(
            node.value,
            Value::Call { .. } | Value::List(_) | Value::Map(_)
        ) {
            return;
        }
        let shapes = Shapes::of(kind);
        if shapes.is_anything {
            return;
        }
        while self.is_newtype(node, &shapes)
            && let Value::Call { fields, .. } = &mut node.value
        {
            *node = fields.remove(0).node;
        }
        if self.is_array(node, &shapes)
            && let Value::Call { fields, .. } = &mut node.value
        {
            node.value = Value::List(fields.drain(..).map(|field| field.node).collect());
        }
        if let (Value::Map(pairs), Some(_), None) = (&node.value, shapes.record, shapes.map)
            && let Some(fields) = map_as_fields(pairs)
        {
            node.value = Value::Call { name: None, fields };
        }
        if self.has_struct_name(node, &shapes)
            && let Value::Call { name, .. } = &mut node.value
        {
            *name = None;
        }
        self.simplify_children(node, &shapes);
    }

    fn simplify_children(self, node: &mut Node, shapes: &Shapes) {
        match (&mut node.value, shapes.list, shapes.map) {
            (Value::List(items), Some(kind), _) => {
                items.iter_mut().for_each(|item| self.simplify(item, kind));
            }
            (Value::Map(pairs), _, Some((key_kind, value_kind))) => {
                for (key, value) in pairs {
                    self.simplify(key, key_kind);
                    self.simplify(value, value_kind);
                }
            }
            (Value::Call { name: None, fields }, ..) => {
                if let Some(record) = shapes.record {
                    self.simplify_fields(fields, record);
                } else if let Some(kinds @ [.., last]) = shapes.tuple {
                    for (index, field) in fields.iter_mut().enumerate() {
                        self.simplify(&mut field.node, *kinds.get(index).unwrap_or(last));
                    }
                }
            }
            (Value::Call { name, fields }, ..) => {
                let variant = shapes.variant(name.as_deref());
                self.unwrap_payload(fields, variant);
                // If it is no built-in variant, it may be one of the game's.
                let extensions = shapes.families.iter().flat_map(|family| family.extensions);
                match variant {
                    Some(record) => self.simplify_fields(fields, record),
                    None => extensions.for_each(|(_, record)| self.simplify_fields(fields, record)),
                }
            }
            _ => {}
        }
    }

    fn simplify_fields(self, fields: &mut [Field], record: &Record) {
        let declared = record.fields();
        let mut by_position = declared.iter().filter(|known| known.is_positional);
        for field in fields {
            let known = match &field.name {
                Some((name, _)) => declared.iter().find(|known| known.name == name),
                None => by_position.next(),
            };
            if let Some(known) = known {
                self.simplify(&mut field.node, known.kind);
            }
        }
    }

    /// Whether a name in this place can be a Rust type's, or there is no name.
    fn may_be_type(self, name: Option<&str>, shapes: &Shapes) -> bool {
        name.is_none_or(|name| {
            self.has_type_names
                && name != "None"
                && shapes.variant(Some(name)).is_none()
                && !shapes.is_misspelt_variant(name)
        })
    }

    /// Whether this is a struct with the record's fields.
    fn is_struct_of(self, node: &Node, record: &Record, shapes: &Shapes) -> bool {
        call(node).is_some_and(|(name, fields)| {
            are_declared(fields, record) && self.may_be_type(name, shapes)
        })
    }

    /// `(1.5)` or `Seconds(1.5)`, where only the value inside can be meant.
    fn is_newtype(self, node: &Node, shapes: &Shapes) -> bool {
        let Some((name, fields)) = call(node) else {
            return false;
        };
        let Some(inner) = only_value(fields).filter(|_| self.may_be_type(name, shapes)) else {
            return false;
        };
        // Otherwise the brackets are the record's or the tuple's own, around its first value.
        let first = shapes.record.and_then(first_position);
        let has_positions = first.is_some() || shapes.tuple.is_some();
        match &inner.value {
            Value::List(_) => shapes.list.is_some(),
            Value::Map(_) => !has_positions,
            Value::Call {
                name: inner_name,
                fields,
            } => match (shapes.record, first) {
                (Some(record), Some(first)) => self.is_struct_of(inner, record, &first),
                (Some(_), None) => true,
                (None, _) if shapes.tuple.is_some() => are_positional(fields),
                // A game's own step may hold a struct, which is not a step.
                (None, _) if name.is_some() && !shapes.has_scalar => {
                    shapes.variant(inner_name.as_deref()).is_some()
                }
                (None, _) => true,
            },
            Value::Broken => false,
            _ => shapes.has_scalar && first.is_none(),
        }
    }

    /// `("a", "b")` for a list, which is how a fixed array is printed.
    fn is_array(self, node: &Node, shapes: &Shapes) -> bool {
        let Some((None, fields)) = call(node) else {
            return false;
        };
        let are_structs = |record| {
            let first = first_position(record).unwrap_or_default();
            fields
                .iter()
                .all(|field| self.is_struct_of(&field.node, record, &first))
        };
        let is_tuple =
            |field: &Field| call(&field.node).is_some_and(|(_, inner)| are_positional(inner));
        shapes.list.is_some()
            && are_positional(fields)
            && shapes.record.is_none_or(are_structs)
            && (shapes.tuple.is_none() || fields.iter().all(is_tuple))
    }

    /// `Effect(duration: 1)` or `Vec3(1, 2, 3)`.
    fn has_struct_name(self, node: &Node, shapes: &Shapes) -> bool {
        let Some((Some(name), fields)) = call(node) else {
            return false;
        };
        if node.is_none() || shapes.variant(Some(name)).is_some() {
            return false;
        }
        let Some(record) = shapes.record else {
            let may_be_tuple = name.starts_with("Vec") || self.may_be_type(Some(name), shapes);
            return shapes.tuple.is_some() && are_positional(fields) && may_be_tuple;
        };
        if !shapes.families.is_empty() {
            return are_declared(fields, record) && !shapes.is_misspelt_variant(name);
        }
        // The last word of "a tag's rule" is in `TagRule`.
        let noun = record.name.rsplit(' ').next().unwrap_or_default();
        let is_named_after_it = name.to_lowercase().contains(noun);
        match fields.first() {
            Some(Field { name: Some(_), .. }) => true,
            Some(_) => is_named_after_it || self.has_type_names,
            // A bare word, as in `stacking: Refresh`, is far more often a mistake than a unit struct.
            None => is_named_after_it || node.span.bytes().len() > name.len(),
        }
    }

    /// Turns `Damage((amount: 1))`, a variant that holds a struct or a tuple, into `Damage(amount: 1)`.
    ///
    /// `variant` is `None` for one that a game may have registered.
    fn unwrap_payload(self, fields: &mut Vec<Field>, variant: Option<&Record>) {
        let Some((name, inner)) = only_value(fields).and_then(call) else {
            return;
        };
        let first = match variant {
            Some(record) => first_position(record).unwrap_or_default(),
            None => Shapes::of(Kind::AnyExpression),
        };
        let is_payload = if are_positional(inner) {
            let may_be_first =
                first.list.is_some() || first.tuple.is_some() || first.record.is_some();
            inner.len() > 1 && !may_be_first
        } else if inner.is_empty() {
            name.is_none()
        } else {
            variant.is_none_or(|record| are_declared(inner, record))
        };
        if is_payload
            && self.may_be_type(name, &first)
            && let Value::Call { fields: inner, .. } = fields.remove(0).node.value
        {
            *fields = inner;
        }
    }
}
