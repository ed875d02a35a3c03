//! Target actors and filters.

use super::Kind::*;
use super::macros::{choices, family, records};
use super::*;
use crate::content::defs::{Attitudes, Finds};

records! {
    /// Which candidates count.
    FILTER = "a filter" {
        /// How `side` must regard them.
        teams: List(&OneOf(&ATTITUDE.family)) => ("all"),
        /// Whose friends and enemies `teams` means.
        side: ONE_ACTOR => ("`self`"),
        /// A condition on the candidate, `target`, or a tag query of it.
        when: CONDITION => ("always"),
        /// An actor or a list to leave out.
        ignore: TARGETS,
        /// Whether `self` counts. For a projectile or a zone, this means its owner.
        include_self: FLAG => false,
        /// Whether those count whom a tag makes `untargetable`.
        include_untargetable: FLAG => false,
        /// Whether those behind a wall count.
        through_walls: FLAG => false,
        /// Bit numbers of the scene's channels.
        channels: List(&CHANNEL) => 0,
    },

    /// What every target actor takes.
    SEARCH = "a target actor" + FILTER {
        /// Where it starts.
        from: POINT => ("`self`"),
        /// A point to face, such as `"self.aim"`.
        toward: POINT => ("the facing"),
        /// The order of what it finds.
        order: OneOf(&TARGET_ORDER) => Nearest,
        /// What it looks for.
        finds: OneOf(&FINDS.family) => Living,
        /// How many to keep.
        limit: AMOUNT,
    },

    /// The defaults of a target actor that needs no space, and of a game's own.
    UNPLACED = "a target actor with no space" + SEARCH {
        /// Whether `self` counts. For a projectile or a zone, this means its owner.
        include_self: FLAG => true,
        /// Whether those behind a wall count.
        through_walls: FLAG => true,
        /// The order of what it finds.
        order: OneOf(&TARGET_ORDER) => ("as found"),
    },

    /// What `Ray` and `Sweep` share.
    TRACE = "a trace" + SEARCH (
        /// How far it reaches.
        range: AMOUNT => required,
    ) {
        /// A wall is a result too.
        hits_walls: FLAG => false,
        /// How many to keep.
        limit: AMOUNT => 1,
    },
}

family! {
    TARGET_ACTOR = "target actor", "a target actor, such as `Radius(3)`";
    extensions [TargetActor: UNPLACED];

    /// Finds `self`.
    Myself + UNPLACED,
    /// Finds the actors that an expression gives.
    Listed + UNPLACED (
        /// An actor or a list.
        who: TARGETS => required,
    ),
    /// Finds every actor in the fight.
    Everyone + UNPLACED {
        /// Whether `self` counts. For a projectile or a zone, this means its owner.
        include_self: FLAG => false,
    },
    /// Finds hit results along a line.
    Ray + TRACE,
    /// Finds hit results along the path of a sphere.
    Sweep + TRACE (
        /// The sphere's radius.
        radius: AMOUNT => required,
    ),
    /// Finds bodies that touch a sphere.
    Radius + SEARCH (
        /// The sphere's radius.
        radius: AMOUNT => required,
    ),
    /// Finds bodies in range whose centers are within an angle, seen from above.
    Cone + SEARCH (
        /// How far it reaches.
        range: AMOUNT => required,
        /// Degrees to each side.
        half_angle: AMOUNT => required,
    ) {
        /// Any part of a body within the angle counts, and not only its center.
        bodies: FLAG => false,
    },
    /// Finds bodies that touch a box which reaches forward.
    Box + SEARCH (
        /// How far it reaches.
        length: AMOUNT => required,
        /// From side to side.
        width: AMOUNT => required,
        /// From top to bottom.
        height: AMOUNT => ("its width"),
    ),
    /// Finds the point aimed at.
    Ground + SEARCH (
        /// Beyond this it cannot be confirmed.
        range: AMOUNT => required,
        /// The radius of its reticle.
        radius: AMOUNT => 0,
    ) {
        /// A point beyond `range` is pulled in.
        clamp: FLAG => false,
    },
}

family! {
    TARGET_ORDER = "order", "an order, such as `Nearest`";

    /// The nearest first.
    Nearest,
    /// The farthest first.
    Farthest,
    /// Shuffled.
    Random,
    /// The lowest score first.
    Lowest(
        /// The score of the candidate, `target`.
        by: NUMBER => required,
    ),
    /// The highest score first.
    Highest(
        /// The score of the candidate, `target`.
        by: NUMBER => required,
    ),
}

choices! {
    ATTITUDE: Attitudes {
        /// Its own team, and those that it lists as friendly.
        Friendly => Attitudes::FRIENDLY,
        /// Those with no team, and the teams that it lists as neutral.
        Neutral => Attitudes::NEUTRAL,
        /// Every other team.
        Hostile => Attitudes::HOSTILE,
    }

    FINDS: Finds {
        /// Living actors.
        Living => Finds::Living,
        /// Dead actors that have not been despawned.
        Corpses => Finds::Corpses,
        /// Projectiles in flight.
        Projectiles => Finds::Projectiles,
        /// Zones.
        Zones => Finds::Zones,
    }
}
