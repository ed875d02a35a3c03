//! The built-in words of expressions, and what may follow a dot.

use super::macros::help;
use crate::content::expr::{Expr, Field, Property, Type, Word};

/// A name that stands for a value.
pub(crate) struct Term<T> {
    pub name: &'static str,
    pub help: &'static str,
    pub gives: Type,
    pub meaning: T,
}

/// What follows an actor or a point, and a dot.
#[derive(Clone, Copy)]
pub(crate) enum Member {
    Of(Property),
    Position,
    /// 0 is x.
    Coordinate(usize),
}

macro_rules! terms {
    ($($(#[doc = $help:literal])+ $name:ident: $gives:ident = $meaning:expr,)*) => {
        &[$(Term {
            name: stringify!($name),
            help: help!($($help)+),
            gives: Type::$gives,
            meaning: $meaning,
        }),*]
    };
}

/// A game's variable or attribute comes before any of these that is not [reserved](super::reserved).
pub(crate) static WORDS: &[Term<Expr>] = terms! {
    /// The actor or the spawn that this is about.
    self: Actor = Expr::Word(Word::Me),
    /// Whoever gets the credit: an ability's actor, an effect's applier or a spawn's owner.
    source: Actor = Expr::Word(Word::Source),
    /// The first actor of `targets`, or the one being acted on or considered.
    target: Actor = Expr::Word(Word::Target),
    /// What the steps work on.
    targets: Targets = Expr::Word(Word::Targets),
    /// What a query is testing.
    item: Targets = Expr::Word(Word::Item),
    /// The level of the ability, effect or spawn. The actor's own is `self.level`.
    level: Number = Expr::Word(Word::Level),
    /// The effect's stacks.
    stacks: Number = Expr::Word(Word::Stacks),
    /// Seconds left to the effect or spawn. It is infinite if that has no end.
    remaining: Number = Expr::Word(Word::Remaining),
    /// Seconds since these steps began; outside steps, since the effect or spawn did.
    elapsed: Number = Expr::Word(Word::Elapsed),
    /// Seconds from activation until the input was released, or until now.
    held: Number = Expr::Word(Word::Held),
    /// Seconds since the fight began.
    time: Number = Expr::Word(Word::Time),
    /// A condition that always holds.
    true: Bool = Expr::Number(1.0),
    /// A condition that never holds.
    false: Bool = Expr::Number(0.0),
    /// Nobody.
    none: Actor = Expr::Nothing,
    /// A list with nothing in it.
    empty: Targets = Expr::Nothing,
    /// The lack of an ability.
    no_ability: Ability = Expr::Nothing,
};

/// An attribute of the same name comes first.
pub(crate) static MEMBERS: &[Term<Member>] = terms! {
    /// Its center.
    position: Point = Member::Position,
    /// The first coordinate of its center.
    x: Number = Member::Coordinate(0),
    /// The second coordinate of its center.
    y: Number = Member::Coordinate(1),
    /// The third coordinate of its center.
    z: Number = Member::Coordinate(2),
    /// Its level.
    level: Number = Member::Of(Property::Level),
    /// Whoever spawned it.
    owner: Actor = Member::Of(Property::Owner),
    /// Whoever has charmed it, or `none`.
    charmer: Actor = Member::Of(Property::Charmer),
    /// Whom a projectile was sent after, or `none`.
    homing_on: Actor = Member::Of(Property::HomingOn),
    /// What it is attached to, or `none`.
    carrier: Actor = Member::Of(Property::Carrier),
    /// Seconds until it expires, or its corpse goes. It is infinite if it has no end.
    lifetime: Number = Member::Of(Property::Lifetime),
    /// The direction that it faces, of length 1.
    facing: Point = Member::Of(Property::Facing),
    /// The point that it aims at, or one unit ahead.
    aim: Point = Member::Of(Property::Aim),
    /// Where it was spawned.
    home: Point = Member::Of(Property::Home),
    /// The direction that it faced when it was spawned.
    home_facing: Point = Member::Of(Property::HomeFacing),
    /// The radius of its body.
    radius: Number = Member::Of(Property::Radius),
    /// How far it moves in a second, and which way.
    velocity: Point = Member::Of(Property::Velocity),
    /// Whether it is on the move.
    moving: Bool = Member::Of(Property::Moving),
    /// Whether it is leaping or falling.
    airborne: Bool = Member::Of(Property::Airborne),
    /// Whether it is playing a montage.
    playing: Bool = Member::Of(Property::PlayingMontage),
};

/// The fields of `event` and `hit`, which also have [`RESULT_FIELDS`].
pub(crate) static EVENT_FIELDS: &[Term<Field>] = terms! {
    /// Who did it.
    instigator: Actor = Field::Instigator,
    /// Who did it.
    attacker: Actor = Field::Instigator,
    /// To whom it was done.
    target: Actor = Field::Target,
    /// To whom it was done.
    victim: Actor = Field::Target,
    /// The projectile or zone in between, or else the instigator.
    causer: Actor = Field::Causer,
    /// The target data that it carries.
    targets: Targets = Field::Targets,
    /// Its number.
    magnitude: Number = Field::Magnitude,
    /// In an interceptor, the amount so far.
    amount: Number = Field::Magnitude,
    /// In an interceptor of effects, the seconds so far.
    duration: Number = Field::Magnitude,
    /// How much this interceptor has taken off or added.
    change: Number = Field::Change,
    /// The ability that it is about, or the one behind the hit or the effect.
    ability: Ability = Field::Ability,
    /// The ability that did it, such as the one that interrupted another.
    by: Ability = Field::By,
};

/// The fields of `result`.
pub(crate) static RESULT_FIELDS: &[Term<Field>] = terms! {
    /// The amount before any interceptor.
    raw: Number = Field::Raw,
    /// What the `Mitigate` stage took off.
    mitigated: Number = Field::Mitigated,
    /// What the `Absorb` stage took off.
    absorbed: Number = Field::Absorbed,
    /// How far the attribute moved.
    dealt: Number = Field::Dealt,
    /// What was left over at the attribute's bound.
    overkill: Number = Field::Overkill,
    /// Whether it was not cancelled.
    landed: Bool = Field::Landed,
    /// Whether it emptied the vital attribute.
    killed: Bool = Field::Killed,
};
