//! The fixed things in an arena, as the game describes and draws them.

use glam::{DVec2, Vec2};

use super::solid::Solid;
use crate::base::scene::Channels;

/// An upright wall, block or pillar, in map coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Obstacle {
    footprint: Footprint,
    channels: Channels,
    height: Option<f32>,
}

/// The ground that an obstacle covers.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Footprint {
    /// A rectangle along a line, cut square at its ends.
    Wall {
        /// The middle of one end.
        from: Vec2,
        /// The middle of the other.
        to: Vec2,
        /// From face to face.
        thickness: f32,
    },
    /// A rectangle along the map's axes.
    Block {
        /// Its middle.
        center: Vec2,
        /// From side to side.
        size: Vec2,
    },
    /// A circle.
    Pillar {
        /// Its middle.
        center: Vec2,
        /// From the middle to the edge.
        radius: f32,
    },
}

impl Obstacle {
    /// A solid wall along a line, cut square at its ends.
    pub fn wall(from: impl Into<Vec2>, to: impl Into<Vec2>, thickness: f32) -> Self {
        Self::new(Footprint::Wall {
            from: from.into(),
            to: to.into(),
            thickness,
        })
    }

    /// A solid box along the map's axes.
    pub fn block(center: impl Into<Vec2>, size: impl Into<Vec2>) -> Self {
        Self::new(Footprint::Block {
            center: center.into(),
            size: size.into(),
        })
    }

    /// A solid cylinder.
    pub fn pillar(center: impl Into<Vec2>, radius: f32) -> Self {
        let center = center.into();
        Self::new(Footprint::Pillar { center, radius })
    }

    fn new(footprint: Footprint) -> Self {
        Self {
            footprint,
            channels: Channels::SOLID,
            height: None,
        }
    }

    /// Blocks only these channels: `MOVEMENT` makes a fence, and `SIGHT` smoke.
    #[must_use]
    pub fn on(self, channels: Channels) -> Self {
        Self { channels, ..self }
    }

    /// Puts its top this far above the walking plane, whatever the arena's wall height.
    #[must_use]
    pub fn with_height(self, height: f32) -> Self {
        let height = Some(height);
        Self { height, ..self }
    }

    /// The ground that it covers.
    pub fn footprint(&self) -> Footprint {
        self.footprint
    }

    /// What it blocks.
    pub fn channels(&self) -> Channels {
        self.channels
    }

    /// How far its top is above the walking plane, if it has one.
    pub fn height(&self) -> Option<f32> {
        self.height
    }

    /// Whether it covers a place on the map.
    pub fn covers(&self, place: impl Into<Vec2>) -> bool {
        let place = place.into();
        place.is_finite() && self.solid().level_gap(place.as_dvec2()).distance <= 0.0
    }

    pub(super) fn solid(&self) -> Solid {
        let column = match self.footprint {
            Footprint::Wall {
                from,
                to,
                thickness,
            } => {
                let (from, to) = (from.as_dvec2(), to.as_dvec2());
                let size = DVec2::new(from.distance(to), thickness.into());
                Solid::rectangle(from.midpoint(to), to - from, size)
            }
            Footprint::Block { center, size } => {
                Solid::rectangle(center.as_dvec2(), DVec2::X, size.as_dvec2())
            }
            Footprint::Pillar { center, radius } => Solid::circle(center.as_dvec2(), radius.into()),
        };
        column.below(self.height)
    }
}
