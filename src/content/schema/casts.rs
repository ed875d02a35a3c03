//! What an ability is cast at.

use super::Kind::*;
use super::macros::{choices, family, records};
use super::*;
use crate::content::defs::Unaimed;

records! {
    /// What every kind of cast target takes.
    CAST_RANGE = "a cast's range" (
        /// How far it reaches from its actor's center.
        range: AMOUNT => ("no limit"),
    ),
}

family! {
    CAST_TARGET = "cast target", "what it is cast at, such as `Actor(range: 8, teams: Hostile)`";

    /// The actor that is aimed at.
    Actor + CAST_RANGE + FILTER {
        /// What the target must be.
        finds: OneOf(&FINDS.family) => Living,
        /// What it does when no actor is aimed at.
        unaimed: OneOf(&UNAIMED.family) => Refuse,
        /// A `Commit` step checks the target again.
        recheck: FLAG => false,
        /// It searches nothing.
        channels: Refused("searches nothing, so it has no `channels`"),
    },
    /// The point that is aimed at.
    Point + CAST_RANGE {
        /// A point beyond `range` is pulled in.
        clamp: FLAG => false,
        /// Whether a point behind a wall counts.
        through_walls: FLAG => false,
    },
    /// The point at a fixed distance, in the direction that is aimed in.
    Direction(
        /// How far away the point is.
        range: AMOUNT => 1,
    ),
}

choices! {
    UNAIMED: Unaimed {
        /// It is refused.
        Refuse => Unaimed::Refuse,
        /// It takes its own actor.
        Myself => Unaimed::Myself,
        /// It takes the point that is aimed at.
        Point => Unaimed::Point,
    }
}
