//! The built-in functions of expressions. A game's function of the same name comes first.

use self::Callee::*;
use super::macros::help;
use crate::base::ids::Id;
use crate::content::expr::{self, AbilityFact, NameKind, Property, Question, Type, Word};

pub(crate) struct Function {
    pub name: &'static str,
    pub help: &'static str,
    pub parameters: &'static [Parameter],
    /// `None` if it is the type of an argument.
    pub gives: Option<Type>,
    pub callee: Callee,
}

#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    pub name: &'static str,
    pub takes: Takes,
    /// What stands for it when a call is one argument short.
    pub default: Option<Word>,
}

#[derive(Clone, Copy)]
pub(crate) enum Takes {
    Value(Type),
    AnyValue,
    /// The name of a value, of a data table, or of a row or a column of one, bare or in quotes.
    Label,
    /// The name of a definition, bare or in quotes.
    Name(NameKind),
}

/// What a call compiles to. A `usize` is the index of the definition that the call names.
#[derive(Clone, Copy)]
pub(crate) enum Callee {
    Math(expr::Math),
    /// As `Math`, and the last parameter may be repeated.
    Fold(expr::Math),
    Geometry(expr::Geometry),
    Ask(Question),
    AskAbout(fn(usize) -> Question),
    /// Something of the first argument.
    Of(Property),
    Lookup(fn(usize) -> Property),
    /// Something of an actor and an ability.
    OfAbility(AbilityFact),
    /// Its argument.
    Itself,
    EventTest(fn(usize) -> Word),
    If,
    Snapshot,
    /// Its parameter may be repeated.
    ByLevel,
    Sum,
    Cell,
    NamedValue {
        is_live: bool,
    },
}

macro_rules! takes {
    (Any) => {
        Takes::AnyValue
    };
    (Label) => {
        Takes::Label
    };
    ([$kind:ident]) => {
        Takes::Name(NameKind::$kind)
    };
    ($of:ident) => {
        Takes::Value(Type::$of)
    };
}

macro_rules! optional {
    () => {
        None
    };
    ($value:expr) => {
        Some($value)
    };
}

/// A parameter takes a [`Type`], `Any`, `Label`, or in square brackets the name of a [`NameKind`].
macro_rules! functions {
    ($(
        $(#[doc = $help:literal])+
        $name:ident($($parameter:ident: $takes:tt $(= $default:ident)?),*) $(-> $gives:ident)?
            = $callee:expr,
    )*) => {
        &[$(Function {
            name: stringify!($name),
            help: help!($($help)+),
            parameters: &[$(Parameter {
                name: stringify!($parameter),
                takes: takes!($takes),
                default: optional!($(Word::$default)?),
            }),*],
            gives: optional!($(Type::$gives)?),
            callee: $callee,
        }),*]
    };
}

fn id<I: Id>(index: usize) -> I {
    I::from_index(index)
}

pub(crate) static FUNCTIONS: &[Function] = functions! {
    /// The least of two or more numbers.
    min(a: Number, b: Number) -> Number = Fold(expr::Math::Min),
    /// The greatest of two or more numbers.
    max(a: Number, b: Number) -> Number = Fold(expr::Math::Max),
    /// The number without its sign.
    abs(x: Number) -> Number = Math(expr::Math::Abs),
    /// Rounds down.
    floor(x: Number) -> Number = Math(expr::Math::Floor),
    /// Rounds up.
    ceil(x: Number) -> Number = Math(expr::Math::Ceil),
    /// Rounds to the nearest whole number.
    round(x: Number) -> Number = Math(expr::Math::Round),
    /// The square root.
    sqrt(x: Number) -> Number = Math(expr::Math::Sqrt),
    /// `x` to the power of `y`.
    pow(x: Number, y: Number) -> Number = Math(expr::Math::Pow),
    /// `x`, kept between `low` and `high`.
    clamp(x: Number, low: Number, high: Number) -> Number = Math(expr::Math::Clamp),
    /// The number that is a share `t` of the way from `a` to `b`.
    lerp(a: Number, b: Number, t: Number) -> Number = Math(expr::Math::Lerp),
    /// The sine.
    sin(degrees: Number) -> Number = Math(expr::Math::Sin),
    /// The cosine.
    cos(degrees: Number) -> Number = Math(expr::Math::Cos),
    /// `a` if the condition holds, or else `b`.
    if(condition: Bool, a: Any, b: Any) = If,
    /// A curve's value.
    curve(name: [Curve], at: Number = Level) -> Number = AskAbout(|curve| Question::Curve(id(curve))),
    /// The first value at level 1, the second at 2, and so on. Linear between, and flat beyond.
    by_level(first: Number) -> Number = ByLevel,
    /// A number from a data table.
    cell(table: Label, row: Label, column: Label) -> Number = Cell,
    /// A number from the row that has the name of this definition, or of one that it extends.
    own_cell(table: Label, column: Label) -> Number = Cell,
    /// Whether a roll of the fight's seeded generator wins, with a chance from 0 to 1.
    chance(share: Number) -> Bool = Ask(Question::Chance),
    /// A roll of the fight's seeded generator.
    random(low: Number, high: Number) -> Number = Ask(Question::Random),
    /// As `random`. Online, a client makes the same roll, so it is predicted, and a cheat can foresee it.
    shared_random(low: Number, high: Number) -> Number = Ask(Question::SharedRandom),
    /// `x` as it was when this effect or spawn was made.
    snapshot(x: Any) = Snapshot,
    /// A named value of this ability, or of the one behind this effect or spawn as that was made.
    value(name: Label) -> Number = NamedValue { is_live: false },
    /// A named value as that ability has it now, after later levels and talents.
    live_value(name: Label) -> Number = NamedValue { is_live: true },

    /// A position or a direction.
    point(x: Number, y: Number, z: Number) -> Point = Geometry(expr::Geometry::Point),
    /// The length of a direction.
    length(p: Point) -> Number = Geometry(expr::Geometry::Length),
    /// The dot product of two directions.
    dot(a: Point, b: Point) -> Number = Geometry(expr::Geometry::Dot),
    /// The distance between two points or centers.
    distance(a: Point, b: Point) -> Number = Geometry(expr::Geometry::Distance),
    /// The direction from one point to another, of length 1.
    direction(from: Point, to: Point) -> Point = Geometry(expr::Geometry::Direction),
    /// The distance between two actors, less their radii.
    gap(a: Actor, b: Actor) -> Number = Ask(Question::Gap),
    /// A direction turned counter-clockwise, seen from above.
    rotate(direction: Point, degrees: Number) -> Point = Ask(Question::Rotate),
    /// Degrees counter-clockwise from +X, seen from above.
    heading(direction: Point) -> Number = Ask(Question::Heading),
    /// How far a point is off an actor's facing, from 0 to 180.
    angle(actor: Actor, point: Point) -> Number = Ask(Question::Angle),
    /// Whether no wall is between two points.
    clear(a: Point, b: Point) -> Bool = Ask(Question::Clear),
    /// The nearest that an actor could walk to a point, even if it has no way there.
    nearest_reachable(actor: Actor, point: Point) -> Point = Ask(Question::NearestReachable),
    /// Whether an actor's sight has another.
    sees(actor: Actor, other: Actor) -> Bool = Ask(Question::Sees),
    /// Whether another is in the fight, and neither untargetable nor unseen to an actor.
    can_target(actor: Actor, other: Actor) -> Bool = Ask(Question::CanTarget),
    /// Whether `a` regards `b` as an enemy.
    hostile(a: Actor, b: Actor) -> Bool = Ask(Question::Hostile),
    /// Whether `a` regards `b` as a friend.
    friendly(a: Actor, b: Actor) -> Bool = Ask(Question::Friendly),
    /// Whether `a` regards `b` as neither friend nor enemy.
    neutral(a: Actor, b: Actor) -> Bool = Ask(Question::Neutral),
    /// Whether it exists and is not dead.
    alive(actor: Actor) -> Bool = Of(Property::Alive),
    /// Whether it is in the fight, even as a corpse.
    exists(actor: Actor) -> Bool = Of(Property::Exists),
    /// False for `none` and for an empty list.
    is_set(x: Targets) -> Bool = Geometry(expr::Geometry::IsSet),
    /// How many entries a list has.
    count(list: Targets) -> Number = Geometry(expr::Geometry::Count),
    /// Adds up a number for each entry of a list, which it reads as `item`.
    sum(list: Targets, each: Number) -> Number = Sum,
    /// Whether an actor is in a list.
    contains(list: Targets, actor: Actor) -> Bool = Geometry(expr::Geometry::Contains),

    /// Whether it owns a tag, or one beneath it.
    has(actor: Actor = Me, tag: [Tag]) -> Bool = Lookup(|tag| Property::Has(id(tag))),
    /// Whether it owns the tag itself.
    has_exact(actor: Actor = Me, tag: [Tag]) -> Bool = Lookup(|tag| Property::HasExact(id(tag))),
    /// How many times it owns a tag.
    tag_count(actor: Actor = Me, tag: [Tag]) -> Number = Lookup(|tag| Property::TagCount(id(tag))),
    /// An attribute's base, before lasting modifiers.
    base(actor: Actor = Me, attribute: [Attribute]) -> Number
        = Lookup(|attribute| Property::Base(id(attribute))),
    /// An attribute's upper bound.
    maximum(actor: Actor = Me, attribute: [Attribute]) -> Number
        = Lookup(|attribute| Property::Maximum(id(attribute))),
    /// The stacks of all its copies of an effect.
    stacks(actor: Actor = Me, effect: [Effect]) -> Number
        = Lookup(|effect| Property::Stacks(id(effect))),
    /// The stacks of those copies of an effect that `source` applied.
    own_stacks(actor: Actor = Me, effect: [Effect]) -> Number
        = Lookup(|effect| Property::OwnStacks(id(effect))),
    /// The longest time left to a copy of an effect, or 0.
    remaining(actor: Actor = Me, effect: [Effect]) -> Number
        = Lookup(|effect| Property::Remaining(id(effect))),
    /// How many of its effects have or grant a tag, or one beneath it.
    effect_count(actor: Actor = Me, tag: [Tag]) -> Number
        = Lookup(|tag| Property::EffectCount(id(tag))),
    /// Seconds until an ability's next charge.
    cooldown(actor: Actor = Me, ability: Ability) -> Number = OfAbility(AbilityFact::Cooldown),
    /// The charges of an ability that it has in hand.
    charges(actor: Actor = Me, ability: Ability) -> Number = OfAbility(AbilityFact::Charges),
    /// Whether it has an ability.
    granted(actor: Actor = Me, ability: Ability) -> Bool = OfAbility(AbilityFact::Granted),
    /// Whether an ability is running.
    running(actor: Actor = Me, ability: Ability) -> Bool = OfAbility(AbilityFact::Running),
    /// The gate's answer. Only for trees, queries and scenarios.
    can_activate(actor: Actor = Me, ability: Ability) -> Bool = OfAbility(AbilityFact::CanActivate),
    /// The level at which it has an ability, or 0.
    ability_level(actor: Actor = Me, ability: Ability) -> Number = OfAbility(AbilityFact::Level),
    /// Its oldest ability that has a tag, or one beneath it.
    ability_with(actor: Actor = Me, tag: [Tag]) -> Ability = Lookup(|tag| Property::AbilityWith(id(tag))),
    /// Its newest running ability that has a tag, or one beneath it.
    running_with(actor: Actor = Me, tag: [Tag]) -> Ability = Lookup(|tag| Property::RunningWith(id(tag))),
    /// The ability that has this name, as a value.
    ability(name: Ability) -> Ability = Itself,
    /// Whether an ability has a tag, or one beneath it.
    ability_has(ability: Ability, tag: [Tag]) -> Bool = AskAbout(|tag| Question::AbilityHas(id(tag))),
    /// Whether an input is held down.
    pressed(actor: Actor = Me, input: [Input]) -> Bool = Lookup(|input| Property::Pressed(id(input))),
    /// The number that it keeps about another, or 0.
    tally(actor: Actor = Me, name: [Tally], about: Actor) -> Number
        = AskAbout(|tally| Question::Tally(id(tally))),
    /// Those that it keeps a number about, the highest first.
    tallied(actor: Actor = Me, name: [Tally]) -> Targets = Lookup(|tally| Property::Tallied(id(tally))),
    /// Of those, the first who is alive and whom it can target, or `none`.
    top_tallied(actor: Actor = Me, name: [Tally]) -> Actor
        = Lookup(|tally| Property::TopTallied(id(tally))),
    /// Whether it was spawned from a definition.
    is(actor: Actor = Me, name: [Template]) -> Bool = Lookup(|template| Property::Is(id(template))),
    /// How many living spawns of a definition it owns.
    spawned(actor: Actor = Me, name: [Template]) -> Number
        = Lookup(|template| Property::Spawned(id(template))),

    /// Whether the event has a tag, or the hit, effect or ability that it is about. A hit lacks its ability's.
    tagged(tag: [Tag]) -> Bool = EventTest(|tag| Word::Tagged(id(tag))),
    /// Whether the ability behind the hit or the effect has a tag, or the one that started or ended.
    ability_tagged(tag: [Tag]) -> Bool = EventTest(|tag| Word::AbilityTagged(id(tag))),
    /// Whether the event's instigator owned a tag when it was sent.
    instigator_had(tag: [Tag]) -> Bool = EventTest(|tag| Word::InstigatorHad(id(tag))),
    /// Whether the event's target owned a tag when it was sent.
    target_had(tag: [Tag]) -> Bool = EventTest(|tag| Word::TargetHad(id(tag))),
};
