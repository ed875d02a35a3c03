//! Root motion, and the walls that zones put up.

use super::Kind::*;
use super::macros::{choices, records};
use super::*;
use crate::base::scene::{Channels, MAX_EXTENT};

const OFFSET: Kind = plain(-MAX_EXTENT as f64, MAX_EXTENT as f64);

records! {
    /// Where a section has carried its actor by some moment.
    ROOT_KEY = "a key of root motion" (
        /// Seconds into the section.
        at: PLAIN_SECONDS => required,
        /// How far along its facing.
        forward: OFFSET => 0,
        /// How far to its left.
        left: OFFSET => 0,
        /// How far up.
        up: OFFSET => 0,
    ),

    /// An upright box that stands across its zone's facing.
    BARRIER = "a barrier" {
        /// From side to side.
        width: PLAIN_DISTANCE => required,
        /// From its foot to its top.
        height: PLAIN_DISTANCE => required,
        /// From front to back.
        thickness: PLAIN_DISTANCE => required,
        /// How far in front of the zone its middle is.
        ahead: OFFSET => 0,
        /// What it stops.
        blocks: List(&OneOf(&BLOCKED.family)) => ("all three"),
    },
}

choices! {
    BLOCKED: Channels {
        /// Walks and dashes. Paths go round it.
        Walkers => Channels::MOVEMENT,
        /// Projectiles, traces and blasts.
        Shots => Channels::WALLS,
        /// What senses see.
        Sight => Channels::SIGHT,
    }
}
