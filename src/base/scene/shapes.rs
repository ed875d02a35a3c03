//! The bodies in a scene, the shapes that look for them, and what a trace finds.

use bitflags::bitflags;
use glam::Vec3;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::base::ids::TagId;

bitflags! {
    /// The kinds of body that a query finds. Bits from 8 up are the game's own.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Channels: u32 {
        /// The bodies of actors.
        const ACTORS = 1;
        /// What stops shots, sweeps and blasts.
        const WALLS = 1 << 1;
        /// What blocks sight.
        const SIGHT = 1 << 2;
        /// What blocks walking.
        const MOVEMENT = 1 << 3;
        /// An ordinary wall: it blocks shots, sight and walking.
        const SOLID = Self::WALLS.bits() | Self::SIGHT.bits() | Self::MOVEMENT.bits();
        const _ = !0;
    }
}

/// A volume to test for overlap, centered on a pose. Every scene must answer for each, so there will be no others.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// A ball.
    Sphere {
        /// From the center to the surface.
        radius: f32,
    },
    /// An upright box, turned to the pose's facing.
    Box {
        /// Along the facing.
        length: f32,
        /// Across the facing.
        width: f32,
        /// Along the up axis.
        height: f32,
    },
}

/// An actor's body: an upright capsule.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Body {
    /// Of the capsule.
    pub radius: f32,
    /// From tip to tip, at least twice the radius.
    pub height: f32,
    /// The queries that find it.
    pub channels: Channels,
}

impl Body {
    /// A capsule on the actors' channel.
    pub fn capsule(radius: f32, height: f32) -> Self {
        Self {
            radius,
            height: height.max(2.0 * radius),
            channels: Channels::ACTORS,
        }
    }
}

/// One thing that a sweep or a ray touched.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneHit {
    /// Whose body it is, or `None` for the level itself.
    pub entity: Option<Entity>,
    /// How far the sphere's center had travelled.
    pub distance: f32,
    /// Where the two touch.
    pub point: Vec3,
    /// The unit normal of the surface that was hit, pointing out of it.
    pub normal: Vec3,
    /// Whose [`Barrier`](crate::Barrier) it is, if it is one.
    pub barrier: Option<Entity>,
    pub(crate) tags: [Option<TagId>; 2],
}

impl SceneHit {
    /// A hit with no tags.
    pub fn new(
        entity: Option<Entity>,
        distance: f32,
        point: impl Into<Vec3>,
        normal: impl Into<Vec3>,
    ) -> Self {
        Self {
            entity,
            distance,
            point: point.into(),
            normal: normal.into(),
            barrier: None,
            tags: [None; 2],
        }
    }

    /// Marks it as a hit on `entity`'s barrier.
    #[must_use]
    pub fn on_barrier(mut self, entity: Entity) -> Self {
        self.barrier = Some(entity);
        self
    }

    /// What the surface is, such as a head. Damage dealt through this hit carries these tags.
    pub fn tags(&self) -> impl Iterator<Item = TagId> + use<> {
        self.tags.into_iter().flatten()
    }

    /// Adds a tag. A hit holds two, and a third replaces the second.
    #[must_use]
    pub fn tagged(mut self, tag: TagId) -> Self {
        self.tags[usize::from(self.tags[0].is_some())] = Some(tag);
        self
    }
}
