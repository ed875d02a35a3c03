//! The built-in words, members and functions.

use super::tree::{Field, Geometry, Math, NameKind, Property, Question, Word};
use super::value::Type::{self, Actor, Bool, Number, Point, Targets};
use crate::base::ids::{Id, TagId};

pub(super) const WORDS: [(&str, Word, Type); 11] = [
    ("self", Word::Me, Actor),
    ("source", Word::Source, Actor),
    ("target", Word::Target, Actor),
    ("targets", Word::Targets, Targets),
    ("item", Word::Item, Targets),
    ("level", Word::Level, Number),
    ("stacks", Word::Stacks, Number),
    ("remaining", Word::Remaining, Number),
    ("elapsed", Word::Elapsed, Number),
    ("held", Word::Held, Number),
    ("time", Word::Time, Number),
];

/// The fields of `event` and `hit`. Those from [`FIRST_RESULT_FIELD`] on are also `result`'s.
pub(super) const FIELDS: [(&str, Field, Type); 17] = [
    ("instigator", Field::Instigator, Actor),
    ("attacker", Field::Instigator, Actor),
    ("target", Field::Target, Actor),
    ("victim", Field::Target, Actor),
    ("causer", Field::Causer, Actor),
    ("targets", Field::Targets, Targets),
    ("magnitude", Field::Magnitude, Number),
    ("amount", Field::Magnitude, Number),
    ("duration", Field::Magnitude, Number),
    ("change", Field::Change, Number),
    ("raw", Field::Raw, Number),
    ("mitigated", Field::Mitigated, Number),
    ("absorbed", Field::Absorbed, Number),
    ("dealt", Field::Dealt, Number),
    ("overkill", Field::Overkill, Number),
    ("landed", Field::Landed, Bool),
    ("killed", Field::Killed, Bool),
];
pub(super) const FIRST_RESULT_FIELD: usize = 10;

/// What follows an actor and a dot. An attribute of the same name comes first.
pub(super) const MEMBERS: [(&str, Property, Type); 10] = [
    ("level", Property::Level, Number),
    ("owner", Property::Owner, Actor),
    ("facing", Property::Facing, Point),
    ("aim", Property::Aim, Point),
    ("home", Property::Home, Point),
    ("home_facing", Property::HomeFacing, Point),
    ("radius", Property::Radius, Number),
    ("velocity", Property::Velocity, Point),
    ("moving", Property::Moving, Bool),
    ("playing", Property::Playing, Bool),
];

#[derive(Clone, Copy)]
pub(super) enum Callee {
    Math(Math),
    Geometry(Geometry),
    Ask(Question),
    Of(Property),
}

pub(super) const FUNCTIONS: [(&str, Callee, &[Type], Type); 32] = [
    ("min", Callee::Math(Math::Min), &[Number, Number], Number),
    ("max", Callee::Math(Math::Max), &[Number, Number], Number),
    ("abs", Callee::Math(Math::Abs), &[Number], Number),
    ("floor", Callee::Math(Math::Floor), &[Number], Number),
    ("ceil", Callee::Math(Math::Ceil), &[Number], Number),
    ("round", Callee::Math(Math::Round), &[Number], Number),
    ("sqrt", Callee::Math(Math::Sqrt), &[Number], Number),
    ("pow", Callee::Math(Math::Pow), &[Number, Number], Number),
    ("clamp", Callee::Math(Math::Clamp), &[Number; 3], Number),
    ("lerp", Callee::Math(Math::Lerp), &[Number; 3], Number),
    ("sin", Callee::Math(Math::Sin), &[Number], Number),
    ("cos", Callee::Math(Math::Cos), &[Number], Number),
    (
        "point",
        Callee::Geometry(Geometry::Point),
        &[Number; 3],
        Point,
    ),
    (
        "length",
        Callee::Geometry(Geometry::Length),
        &[Point],
        Number,
    ),
    (
        "distance",
        Callee::Geometry(Geometry::Distance),
        &[Point; 2],
        Number,
    ),
    (
        "direction",
        Callee::Geometry(Geometry::Direction),
        &[Point; 2],
        Point,
    ),
    (
        "is_set",
        Callee::Geometry(Geometry::IsSet),
        &[Targets],
        Bool,
    ),
    (
        "count",
        Callee::Geometry(Geometry::Count),
        &[Targets],
        Number,
    ),
    (
        "contains",
        Callee::Geometry(Geometry::Contains),
        &[Targets, Actor],
        Bool,
    ),
    ("chance", Callee::Ask(Question::Chance), &[Number], Bool),
    (
        "random",
        Callee::Ask(Question::Random),
        &[Number; 2],
        Number,
    ),
    (
        "rotate",
        Callee::Ask(Question::Rotate),
        &[Point, Number],
        Point,
    ),
    ("heading", Callee::Ask(Question::Heading), &[Point], Number),
    (
        "angle",
        Callee::Ask(Question::Angle),
        &[Actor, Point],
        Number,
    ),
    ("gap", Callee::Ask(Question::Gap), &[Actor; 2], Number),
    ("hostile", Callee::Ask(Question::Hostile), &[Actor; 2], Bool),
    (
        "friendly",
        Callee::Ask(Question::Friendly),
        &[Actor; 2],
        Bool,
    ),
    ("neutral", Callee::Ask(Question::Neutral), &[Actor; 2], Bool),
    ("clear", Callee::Ask(Question::Clear), &[Point; 2], Bool),
    ("sees", Callee::Ask(Question::Sees), &[Actor; 2], Bool),
    ("alive", Callee::Of(Property::Alive), &[Actor], Bool),
    ("exists", Callee::Of(Property::Exists), &[Actor], Bool),
];

type Lookup = (&'static str, NameKind, fn(usize) -> Property, Type);

/// Functions of an actor, which may be left out for `self`, and the name of a definition.
pub(super) const LOOKUPS: [Lookup; 17] = [
    (
        "own_stacks",
        NameKind::Effect,
        |id| Property::OwnStacks(Id::from_index(id)),
        Number,
    ),
    (
        "has",
        NameKind::Tag,
        |id| Property::Has(Id::from_index(id)),
        Bool,
    ),
    (
        "has_exact",
        NameKind::Tag,
        |id| Property::HasExact(Id::from_index(id)),
        Bool,
    ),
    (
        "tag_count",
        NameKind::Tag,
        |id| Property::TagCount(Id::from_index(id)),
        Number,
    ),
    (
        "base",
        NameKind::Attribute,
        |id| Property::Base(Id::from_index(id)),
        Number,
    ),
    (
        "maximum",
        NameKind::Attribute,
        |id| Property::Maximum(Id::from_index(id)),
        Number,
    ),
    (
        "stacks",
        NameKind::Effect,
        |id| Property::Stacks(Id::from_index(id)),
        Number,
    ),
    (
        "effect_count",
        NameKind::Tag,
        |id| Property::EffectCount(Id::from_index(id)),
        Number,
    ),
    (
        "remaining",
        NameKind::Effect,
        |id| Property::Remaining(Id::from_index(id)),
        Number,
    ),
    (
        "cooldown",
        NameKind::Ability,
        |id| Property::Cooldown(Id::from_index(id)),
        Number,
    ),
    (
        "charges",
        NameKind::Ability,
        |id| Property::Charges(Id::from_index(id)),
        Number,
    ),
    (
        "granted",
        NameKind::Ability,
        |id| Property::Granted(Id::from_index(id)),
        Bool,
    ),
    (
        "running",
        NameKind::Ability,
        |id| Property::Running(Id::from_index(id)),
        Bool,
    ),
    (
        "can_activate",
        NameKind::Ability,
        |id| Property::CanActivate(Id::from_index(id)),
        Bool,
    ),
    (
        "pressed",
        NameKind::Input,
        |id| Property::Pressed(Id::from_index(id)),
        Bool,
    ),
    (
        "is",
        NameKind::Template,
        |id| Property::Is(Id::from_index(id)),
        Bool,
    ),
    (
        "spawned",
        NameKind::Template,
        |id| Property::Spawned(Id::from_index(id)),
        Number,
    ),
];

type EventTest = (&'static str, fn(TagId) -> Word);

pub(super) const EVENT_TESTS: [EventTest; 3] = [
    ("tagged", Word::Tagged),
    ("instigator_had", Word::InstigatorHad),
    ("target_had", Word::TargetHad),
];

pub(super) const KEYWORDS: [&str; 12] = [
    "true", "false", "none", "empty", "event", "hit", "result", "key", "position", "and", "or",
    "not",
];

pub(super) fn function_names() -> impl Iterator<Item = &'static str> {
    (FUNCTIONS.iter().map(|function| function.0))
        .chain(LOOKUPS.iter().map(|lookup| lookup.0))
        .chain(EVENT_TESTS.iter().map(|test| test.0))
        .chain(["if", "curve", "snapshot"])
}
