//! What an expression gives, and a variable or a blackboard key holds.

use std::fmt;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::handles::ObjectId;
use crate::base::ids::AbilityId;
use crate::base::scene::is_sane;
use crate::base::shared::Shared;
use crate::base::target_data::{Found, Target};

/// The type of an expression, a variable or a blackboard key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Type {
    /// A number.
    Number,
    /// True or false.
    Bool,
    /// An actor, a projectile or a zone, or `none`.
    Actor,
    /// A position or a direction, or `none`.
    Point,
    /// Target data, or any list of actors and places.
    Targets,
    /// An ability, whoever has it, or `no_ability`.
    Ability,
}

impl Type {
    /// Whether a value of this type may stand where `wanted` is asked for. An actor stands for
    /// its position, a list for its first entry, and either for a list of one.
    pub(crate) fn fits(self, wanted: Self) -> bool {
        use Type::{Actor, Point, Targets};
        self == wanted
            || matches!(
                (self, wanted),
                (Actor | Targets, Point) | (Actor | Point, Targets) | (Targets, Actor)
            )
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Number => "a number",
            Self::Bool => "true or false",
            Self::Actor => "an actor",
            Self::Point => "a point",
            Self::Targets => "a list of targets",
            Self::Ability => "an ability",
        })
    }
}

/// True and false are the numbers 1 and 0.
#[derive(Clone, Debug, Default, PartialEq)]
#[repr(u8)]
pub(crate) enum Value {
    #[default]
    None,
    Number(f64),
    Object(ObjectId),
    Point(Vec3),
    List(Shared<Found>),
    Ability(AbilityId),
}

impl Value {
    #[inline]
    pub fn number(&self) -> f64 {
        match *self {
            Self::Number(number) => number,
            _ => 0.0,
        }
    }

    /// Its actor, or its list's first.
    #[inline]
    pub fn object(&self) -> Option<ObjectId> {
        match self {
            Self::Object(object) => Some(*object),
            Self::List(list) => list.iter().find_map(Target::actor),
            _ => None,
        }
    }

    pub fn ability(&self) -> Option<AbilityId> {
        match *self {
            Self::Ability(ability) => Some(ability),
            _ => None,
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::None | Self::Number(_) | Self::Ability(_) => 0,
            Self::Object(_) | Self::Point(_) => 1,
            Self::List(list) => list.len(),
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<Found> {
        match *self {
            Self::List(ref list) => list.get(index).copied(),
            Self::Object(object) if index == 0 => Some(Target::Actor(object)),
            Self::Point(end) if index == 0 => Some(Target::Location { start: end, end }),
            _ => None,
        }
    }

    pub fn targets(&self) -> impl Iterator<Item = Found> + '_ {
        (0..self.len()).filter_map(|index| self.get(index))
    }

    pub fn objects(&self) -> impl Iterator<Item = ObjectId> + '_ {
        self.targets().filter_map(|target| target.actor())
    }

    pub fn contains(&self, object: ObjectId) -> bool {
        self.objects().any(|listed| listed == object)
    }

    /// Whether it may be stored: NaN and infinity never are.
    pub fn is_finite(&self) -> bool {
        match *self {
            Self::Number(number) => number.is_finite(),
            Self::Point(point) => is_sane(point),
            _ => true,
        }
    }
}

impl From<f64> for Value {
    #[inline]
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for Value {
    #[inline]
    fn from(holds: bool) -> Self {
        Self::Number(f64::from(holds))
    }
}

impl From<Option<ObjectId>> for Value {
    #[inline]
    fn from(object: Option<ObjectId>) -> Self {
        object.map_or(Self::None, Self::Object)
    }
}

impl From<Option<Vec3>> for Value {
    #[inline]
    fn from(point: Option<Vec3>) -> Self {
        point.map_or(Self::None, Self::Point)
    }
}

impl From<Option<AbilityId>> for Value {
    #[inline]
    fn from(ability: Option<AbilityId>) -> Self {
        ability.map_or(Self::None, Self::Ability)
    }
}
