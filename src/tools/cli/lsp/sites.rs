//! What each value in a file is, by the schema.

mod walk;

use smallvec::SmallVec;

pub use self::walk::Walk;
use super::spaces::{self, Space};
use super::syntax::{Entry, Form, Node};
use crate::base::names::lookup_key;
use crate::content::expr::Type;
use crate::content::schema::{
    CONTENT_FILE, Family, Field, Kind, Names, Record, STEP, TAG_QUERY, TREE_NODE,
};

/// A definition that has names of its own, such as variables.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Owner {
    pub space: Space,
    pub key: String,
}

impl Owner {
    pub fn new(space: Space, name: &str) -> Self {
        Self {
            space: spaces::shared(space),
            key: lookup_key(name),
        }
    }
}

/// What a parameter of a fragment or a template stands for, by how its `$name` is used.
pub type ParameterKinds = std::collections::BTreeMap<(Owner, String), Kind>;

/// A value, a key or a field's name, with what the schema says of its place.
#[derive(Clone, Copy)]
pub struct Site<'t> {
    pub node: &'t Node,
    pub part: Part,
    /// What may be written here. For a field's name, it is what the field holds.
    pub kind: Kind,
    /// The nearest entry of brackets or of a map that it is in.
    pub entry: Option<&'t Entry>,
    /// The nearest brackets with fields that it is in, and which field.
    pub call: Option<Call<'t>>,
    pub field: Option<&'static Field>,
    /// The section and the name of the definition that it is in.
    pub definition: Option<(Space, &'t Node)>,
    /// The definition that `call` names, such as the effect of `Apply`.
    pub subject: Option<(Space, &'t Node)>,
    /// The name of the montage that it is in or is a handler for.
    pub montage: Option<&'t Node>,
    /// What [`Kind::Anything`] stands for here.
    anything: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Value,
    MapKey,
    FieldName,
}

/// `Name(..)` or `(..)`, and what declares its fields.
#[derive(Clone, Copy)]
pub struct Call<'t> {
    pub node: &'t Node,
    pub shape: Shape,
}

#[derive(Clone, Copy)]
pub enum Shape {
    Record(&'static Record),
    /// A variant that is not built in, and so may be one of the game's.
    Extension(&'static Family),
}

impl<'t> Call<'t> {
    /// For an extension, these are the fields that it takes beside its parameters.
    pub fn fields(&self) -> Vec<&'static Field> {
        match self.shape {
            Shape::Record(record) => record.fields(),
            Shape::Extension(family) => {
                let records = family.extensions.iter();
                records.flat_map(|(_, record)| record.fields()).collect()
            }
        }
    }

    pub fn record_name(&self) -> &'static str {
        match self.shape {
            Shape::Record(record) => record.name,
            Shape::Extension(_) => "",
        }
    }

    /// Each entry, and the field that it is for by its name or its position.
    pub fn entries(&self, source: &str) -> Vec<(&'t Entry, Option<&'static Field>)> {
        let fields = self.fields();
        let has_positions = matches!(self.shape, Shape::Record(_));
        let mut by_position = fields
            .iter()
            .filter(|field| has_positions && field.is_positional);
        let with_field = |entry: &'t Entry| {
            let next = by_position.next();
            let field = match &entry.key {
                Some(key) => {
                    let name = key.label(source);
                    fields.iter().find(|field| field.name == name)
                }
                None => next,
            };
            (entry, field.copied())
        };
        self.node.entries().iter().map(with_field).collect()
    }

    /// What is written for a field.
    pub fn get(&self, source: &str, name: &str) -> Option<&'t Node> {
        let mut entries = self.entries(source).into_iter();
        let (entry, _) =
            entries.find(|(_, field)| field.is_some_and(|field| field.name == name))?;
        entry.value.as_ref()
    }
}

/// The shapes that a kind allows, with every choice among them spelt out.
pub fn alternatives(kind: Kind) -> SmallVec<[Kind; 6]> {
    fn add(kind: Kind, found: &mut SmallVec<[Kind; 6]>) {
        match kind {
            Kind::OrNone(kind) => add(*kind, found),
            Kind::Either(kinds) => kinds.iter().for_each(|&kind| add(kind, found)),
            Kind::Generated(family) => found.push(Kind::OneOf(family())),
            Kind::List(item) => {
                found.push(kind);
                add(*item, found);
            }
            Kind::Steps => found.extend([Kind::List(&Kind::Steps), Kind::OneOf(&STEP)]),
            Kind::Branch => found.extend([Kind::List(&Kind::Branch), Kind::OneOf(&TREE_NODE)]),
            Kind::TagQuery => found.extend([
                Kind::List(&Kind::TagQuery),
                Kind::Name(Names::Tag),
                Kind::OneOf(&TAG_QUERY),
            ]),
            Kind::Expression(Type::Bool) => found.extend([kind, Kind::OneOf(&TAG_QUERY)]),
            _ => found.push(kind),
        }
    }
    let mut found = SmallVec::new();
    add(kind, &mut found);
    found
}

pub fn families(kind: Kind) -> impl Iterator<Item = &'static Family> {
    alternatives(kind)
        .into_iter()
        .filter_map(|kind| match kind {
            Kind::OneOf(family) => Some(family),
            _ => None,
        })
}

/// The record that `(..)` is, where this kind may stand.
pub fn plain_record(kind: Kind) -> Option<&'static Record> {
    alternatives(kind).into_iter().find_map(|kind| match kind {
        Kind::Fields(record) => Some(record),
        _ => None,
    })
}

/// The spaces that text of this kind is a name in. There are none if it is no name.
pub fn name_spaces(kind: Kind) -> spaces::Spaces {
    let spaces = alternatives(kind)
        .into_iter()
        .filter_map(|kind| match kind {
            Kind::Name(names) => Some(spaces::of(names)),
            Kind::Expression(Type::Ability) => Some(spaces::of_ability_value()),
            _ => None,
        });
    spaces.flatten().collect()
}

/// Whether text of this kind is always an expression.
pub fn is_expression(kind: Kind) -> bool {
    let alternatives = alternatives(kind);
    let is_name = |kind: &Kind| matches!(kind, Kind::Name(_) | Kind::Expression(Type::Ability));
    let is_computed = |kind: &Kind| {
        use Kind::{AnyExpression, Expression, Number, Plain, Probability, Whole};
        matches!(
            kind,
            Plain(_) | Whole(..) | Number(_) | Probability | Expression(_) | AnyExpression
        )
    };
    alternatives.iter().any(is_computed) && !alternatives.iter().any(is_name)
}

impl<'t> Site<'t> {
    /// What the node is, if it has fields.
    pub fn as_call(&self, source: &str) -> Option<Call<'t>> {
        let node = self.node;
        let name = node.label(source);
        let record = || plain_record(self.kind).map(Shape::Record);
        let shape = match node.form {
            Form::Call { .. } if self.part != Part::Value || name == "Some" => None,
            Form::Call { .. } if name.is_empty() => record(),
            Form::Call { .. } => {
                let variant = families(self.kind).find_map(|family| family.find(&name));
                let extensible =
                    || families(self.kind).find(|family| !family.extensions.is_empty());
                // A tool that prints Rust values writes a struct's name before its brackets.
                let named_struct = || record().filter(|_| !node.is_word());
                (variant.map(Shape::Record))
                    .or_else(|| extensible().map(Shape::Extension))
                    .or_else(named_struct)
            }
            // Such a tool writes a flattened struct as a map.
            Form::Map(_) if self.map_kinds().is_none() => record(),
            _ => None,
        };
        Some(Call {
            node,
            shape: shape?,
        })
    }

    /// Whether the node is an expression.
    pub fn is_expression(&self, source: &str) -> bool {
        let takes_ability = || {
            alternatives(self.kind)
                .iter()
                .any(|kind| matches!(kind, Kind::Expression(Type::Ability)))
        };
        let is_computed_ability =
            || takes_ability() && spaces::is_computed_ability(&source[self.node.label_bytes()]);
        self.node.is_text()
            && self.part != Part::FieldName
            && (is_expression(self.kind) || is_computed_ability())
    }

    /// Whether it is in a fragment or a template, where `$name` stands for an argument.
    pub fn takes_arguments(&self) -> bool {
        matches!(self.definition, Some(("fragments" | "templates", _)))
    }

    fn map_kinds(&self) -> Option<(Kind, Kind)> {
        alternatives(self.kind)
            .into_iter()
            .find_map(|kind| match kind {
                Kind::Map(key, value) => Some((*key, *value)),
                _ => None,
            })
    }

    /// The top-level section that it is an entry of, or is inside an entry of.
    pub fn section(&self) -> Option<Space> {
        let is_top_level = |call: Call| call.record_name() == CONTENT_FILE.name;
        let field = self.field.filter(|_| self.call.is_some_and(is_top_level))?;
        Some(field.name)
    }

    pub fn owner(&self, source: &str) -> Option<Owner> {
        let (space, name) = self.definition?;
        Some(Owner::new(space, &name.label(source)))
    }

    /// The definition in which a name of a local space is looked for here.
    pub fn owner_of(&self, source: &str, space: Space) -> Option<Owner> {
        let is_argument =
            self.part == Part::MapKey && name_spaces(self.kind).contains(&spaces::PARAMETERS);
        let (space, name) = match space {
            spaces::SECTIONS | spaces::MARKS => ("montages", self.montage?),
            _ if is_argument => self.subject.or(self.definition)?,
            _ => self.definition?,
        };
        Some(Owner::new(space, &name.label(source)))
    }
}
