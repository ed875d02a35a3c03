//! Target actors, filters and teams.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

use super::steps::CustomCall;
use crate::base::ids::TeamId;
use crate::base::scene::Channels;
use crate::content::expr::Expr;

/// How one team regards another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Attitude {
    /// The same team, unless content says otherwise.
    Friendly,
    /// Anyone with no team.
    Neutral,
    /// Any other team, unless content says otherwise.
    Hostile,
}

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub(crate) struct Attitudes: u8 {
        const FRIENDLY = 1;
        const NEUTRAL = 1 << 1;
        const HOSTILE = 1 << 2;
    }
}

impl Attitudes {
    #[inline]
    pub fn allows(self, attitude: Attitude) -> bool {
        self.bits() >> attitude as u8 & 1 != 0
    }
}

#[derive(Debug, Default)]
pub(crate) struct TeamDef {
    pub exceptions: Vec<(TeamId, Attitude)>,
}

impl TeamDef {
    /// How this team, whose id is `own`, regards `other`.
    #[inline]
    pub fn attitude(&self, own: TeamId, other: TeamId) -> Attitude {
        match self.exceptions.iter().find(|(toward, _)| *toward == other) {
            Some(&(_, attitude)) => attitude,
            None if own == other => Attitude::Friendly,
            None => Attitude::Hostile,
        }
    }
}

/// Which actors count. Its expressions see the candidate as `target`.
#[derive(Debug)]
pub(crate) struct Filter {
    pub teams: Attitudes,
    pub condition: Option<Expr>,
    pub ignore: Option<Expr>,
    /// Whose attitudes `teams` means. Without one, those of `self`.
    pub side: Option<Box<Expr>>,
    pub includes_untargetable: bool,
    /// Whether the actor that it works for counts.
    pub includes_self: bool,
    pub through_walls: bool,
    /// Where bodies are looked for.
    pub channels: Channels,
}

/// A target actor.
#[derive(Debug)]
pub(crate) struct Selector {
    pub shape: SelectorShape,
    pub finds: Finds,
    pub from: Option<Expr>,
    pub toward: Option<Expr>,
    pub filter: Filter,
    pub order: Order,
    pub limit: Option<Expr>,
}

#[derive(Debug)]
pub(crate) enum SelectorShape {
    /// Whoever an expression names, `self` for one.
    Listed(Expr),
    /// Every actor, wherever it is.
    Everyone,
    /// A ray when it has no radius.
    Sweep {
        range: Expr,
        radius: Option<Expr>,
        reports_walls: bool,
    },
    Radius(Expr),
    Cone {
        range: Expr,
        half_angle: Expr,
        /// Whether any part of a body within the angle counts, and not only its center.
        tests_bodies: bool,
    },
    Box {
        length: Expr,
        width: Expr,
        height: Expr,
    },
    /// `radius` is only the size of the reticle.
    Ground {
        range: Expr,
        radius: Expr,
        clamps: bool,
    },
    Custom(CustomCall),
}

impl SelectorShape {
    /// Whether it finds what is inside a volume.
    pub fn encloses(&self) -> bool {
        matches!(self, Self::Radius(_) | Self::Cone { .. } | Self::Box { .. })
    }
}

/// What a target actor looks for. Only the living have bodies: the rest are found by their centers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Finds {
    #[default]
    Living,
    Corpses,
    Projectiles,
    Zones,
}

#[derive(Debug)]
pub(crate) enum Order {
    AsFound,
    Nearest,
    Farthest,
    Random,
    Lowest(Expr),
    Highest(Expr),
}
