//! Values as the game gives and gets them.

use glam::Vec3;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::base::ids::AbilityId;
use crate::base::scene::is_sane;
use crate::base::target_data::{Found, Target, TargetData};
use crate::content::expr::{self, Type};
use crate::sim::Reader;

/// What an expression gives, and what a parameter or a blackboard key takes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Value {
    /// No actor, or no point.
    #[default]
    None,
    /// A number.
    Number(f64),
    /// True or false.
    Bool(bool),
    /// An actor, a projectile or a zone.
    Actor(Entity),
    /// A position or a direction.
    Point(Vec3),
    /// A list of targets.
    Targets(TargetData),
    /// An ability.
    Ability(AbilityId),
}

macro_rules! variants {
    ($($variant:ident($inner:ty) $getter:ident $doc:literal,)*) => {$(
        impl From<$inner> for Value {
            fn from(inner: $inner) -> Self {
                Self::$variant(inner)
            }
        }

        impl Value {
            #[doc = $doc]
            pub fn $getter(&self) -> Option<$inner> {
                match self {
                    Self::$variant(inner) => Some(Clone::clone(inner)),
                    _ => None,
                }
            }
        }
    )*};
}

variants! {
    Number(f64) as_number "The number, if it is one.",
    Bool(bool) as_bool "True or false, if it is one of them.",
    Actor(Entity) as_actor "The entity, if it is one.",
    Point(Vec3) as_point "The point, if it is one.",
    Targets(TargetData) as_targets "The list, if it is one.",
    Ability(AbilityId) as_ability "The ability, if it is one.",
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}

pub(super) fn to_public(reader: Reader<'_>, value: &expr::Value, of: Type) -> Value {
    match (of, value) {
        (Type::Number, _) => Value::Number(value.number()),
        (Type::Bool, _) => Value::Bool(value.number() != 0.0),
        (Type::Actor, _) => value
            .object()
            .and_then(|object| reader.state.entity_of(object))
            .into(),
        (Type::Point, _) => value.get(0).and_then(|first| reader.place_of(first)).into(),
        (Type::Ability, _) => value.ability().into(),
        (Type::Targets, _) => Value::Targets(
            value
                .targets()
                .filter_map(|found| found.renamed(|id| reader.state.entity_of(id)))
                .collect(),
        ),
    }
}

/// `None` when it is not finite, or is not of the type. An entity that is not in the fight is `none`.
pub(super) fn to_internal(reader: Reader<'_>, value: &Value, of: Type) -> Option<expr::Value> {
    let imported = match (value, of) {
        (Value::None, _) => expr::Value::None,
        (Value::Number(number), Type::Number) => (*number).into(),
        (Value::Bool(holds), Type::Bool) => (*holds).into(),
        (Value::Actor(entity), Type::Actor | Type::Targets) => reader.state.id_of(*entity).into(),
        (Value::Point(point), Type::Point | Type::Targets) => expr::Value::Point(*point),
        (&Value::Ability(id), Type::Ability) if reader.defs.abilities.contains(id) => {
            expr::Value::Ability(id)
        }
        (Value::Targets(list), Type::Targets) => expr::Value::List(
            list.as_slice()
                .iter()
                .filter_map(|&target| target_to_internal(reader, target))
                .collect(),
        ),
        _ => return None,
    };
    imported.is_finite().then_some(imported)
}

/// `None` for one whose numbers are not finite, or whose only content is an unknown entity.
pub(super) fn target_to_internal(reader: Reader<'_>, target: Target) -> Option<Found> {
    let is_usable = match target {
        Target::Hit {
            point,
            normal,
            distance,
            ..
        } => is_sane(point) && is_sane(normal) && distance.is_finite(),
        Target::Location { start, end } => is_sane(start) && is_sane(end),
        Target::Actor(_) => true,
    };
    let has_known_tags = target.tags().all(|tag| reader.defs.tags.contains(tag));
    target
        .renamed(|entity| reader.state.id_of(entity))
        .filter(|_| is_usable && has_known_tags)
}
