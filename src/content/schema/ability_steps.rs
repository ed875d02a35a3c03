//! The steps that take an ability as a value.

use super::Kind::*;
use super::macros::family;
use super::*;
use crate::content::expr::Type;

/// An ability's name, or an expression that gives one, such as `"event.ability"`.
pub(super) const ANY_ABILITY: Kind = Either(&[Name(Names::Ability), Expression(Type::Ability)]);

family! {
    ABILITY_STEP = "step", "";

    /// Gives an ability to those who lack it.
    Grant(
        /// The ability.
        ability: ANY_ABILITY => required,
        /// To whom.
        on: TARGETS => "self",
    ) {
        /// The level that it is granted at.
        level: NUMBER => "level",
        /// The input that activates it.
        input: Name(Names::Input) => ("the ability's"),
    },
    /// Takes an ability away.
    Revoke(
        /// The ability.
        ability: ANY_ABILITY => required,
        /// From whom.
        on: TARGETS => "self",
    ) {
        /// A running activation may end first.
        finish: FLAG => false,
    },
    /// Has actors cast a free copy of an ability, which they need not have.
    CastCopy(
        /// The ability.
        ability: ANY_ABILITY => required,
        /// Who casts it.
        on: TARGETS => "self",
    ) {
        /// The targets that it starts with.
        targets: TARGETS => "targets",
        /// The level that it is cast at.
        level: NUMBER => "level",
    },
    /// Sets the level of a granted ability, which keeps its memory and goes on running.
    SetAbilityLevel(
        /// The ability.
        ability: ANY_ABILITY => required,
        /// Its new level.
        to: NUMBER => required,
        /// Whose.
        on: TARGETS => "self",
    ),
    /// Sets an actor's own level.
    SetLevel(
        /// Its new level.
        to: NUMBER => required,
        /// Whose.
        on: TARGETS => "self",
    ),
}
