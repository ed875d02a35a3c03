//! What a [`Scene`](crate::Scene) is told and answers about height, barriers and paths.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::scene::{Channels, Shape};

/// An obstacle that comes and goes during a fight, such as a door, an ice wall or a carried shield.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Barrier {
    /// Centered on its pose, as a body is: to stand on a floor, its pose is half its height above that.
    /// A box's `length` runs along the facing, so it is a wall's thickness.
    pub shape: Shape,
    /// What it blocks: `MOVEMENT` for walkers, `WALLS` for shots and blasts, and `SIGHT`.
    pub channels: Channels,
}

impl Barrier {
    /// A barrier that blocks walkers, shots and sight.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            channels: Channels::SOLID,
        }
    }

    /// A solid upright box that stands across its pose's facing.
    pub fn wall(width: f32, height: f32, thickness: f32) -> Self {
        Self::new(Shape::Box {
            length: thickness,
            width,
            height,
        })
    }

    /// Blocks only these channels.
    #[must_use]
    pub fn on(self, channels: Channels) -> Self {
        Self { channels, ..self }
    }
}

/// Who a path is for: how large it is, and which links it can take.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Agent {
    /// Of its capsule.
    pub radius: f32,
    /// From tip to tip. A path's corners are half of this above the floor.
    pub height: f32,
    /// Whether it takes links of [`LinkKind::Jump`].
    pub jumps: bool,
    /// Whether it takes links of [`LinkKind::Drop`].
    pub drops: bool,
}

impl Agent {
    /// An agent that only walks.
    #[inline]
    pub fn new(radius: f32, height: f32) -> Self {
        Self {
            radius,
            height,
            jumps: false,
            drops: false,
        }
    }

    /// Lets it take jumps.
    #[must_use]
    pub fn jumping(mut self) -> Self {
        self.jumps = true;
        self
    }

    /// Lets it take drops.
    #[must_use]
    pub fn dropping(mut self) -> Self {
        self.drops = true;
        self
    }

    /// Whether it can take a link of this kind.
    pub fn takes(&self, kind: LinkKind) -> bool {
        match kind {
            LinkKind::Jump => self.jumps,
            LinkKind::Drop => self.drops,
        }
    }
}

/// A one-way leg of a path that cannot be walked.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Link {
    /// Where the agent leaves the floor.
    pub from: Vec3,
    /// Where it lands.
    pub to: Vec3,
    /// How it gets across.
    pub kind: LinkKind,
}

impl Link {
    /// A jump from one place to another. The way back is a second link.
    pub fn jump(from: impl Into<Vec3>, to: impl Into<Vec3>) -> Self {
        Self {
            from: from.into(),
            to: to.into(),
            kind: LinkKind::Jump,
        }
    }

    /// A drop from a ledge to a place below it.
    pub fn drop(from: impl Into<Vec3>, to: impl Into<Vec3>) -> Self {
        Self {
            kind: LinkKind::Drop,
            ..Self::jump(from, to)
        }
    }
}

/// How a [`Link`] is crossed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LinkKind {
    /// Along an arc, over a gap or up on to a ledge.
    Jump,
    /// Horizontal until it is past the edge, and then down.
    Drop,
}

/// How a [move through the air](crate::Scene::move_through_air) went. Start from the default, and
/// set what happened.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AirMove {
    /// How far the body went.
    pub moved: Vec3,
    /// It came down on a floor, and now stands there.
    pub landed: bool,
    /// Something overhead stopped its rise.
    pub hit_ceiling: bool,
    /// Something beside it took away some of the horizontal part of the move.
    pub hit_wall: bool,
}

/// Whether a move fell short of its wish by more than rounding and a character controller's error.
pub(crate) fn fell_short(wish: Vec3, moved: Vec3) -> bool {
    moved.dot(wish) < 0.99 * wish.length_squared()
}
