//! The built-in scene: flat ground, upright obstacles, capsule bodies and a navigation mesh.
//!
//! ```
//! use hecs_gas::arena::{Arena, Obstacle};
//! use hecs_gas::{Channels, Scene, Vec3, hecs::World};
//!
//! let arena = Arena::builder()
//!     .size(40.0, 30.0)
//!     .wall([0.0, -5.0], [0.0, 5.0], 1.0)
//!     .obstacle(Obstacle::pillar([10.0, 8.0], 3.0).on(Channels::SIGHT)) // smoke
//!     .build()?;
//!
//! let mut corners = Vec::new();
//! let (from, to) = (Vec3::new(-4.0, 0.0, 0.0), Vec3::new(4.0, 0.0, 0.0));
//! assert!(arena.find_path(&World::new(), from, to, &mut corners));
//! assert!(corners.iter().any(|corner| corner.y.abs() > 5.0));
//! # Ok::<(), hecs_gas::arena::ArenaError>(())
//! ```

// Inside this module a point is a `DVec3` whose x and y lie on the map and whose z is its height,
// whichever axis is up. It is `f64` so that an answer is rounded to `f32` only once.

mod area;
mod barriers;
mod bodies;
mod builder;
mod error;
mod grid;
mod index;
mod layout;
#[cfg(feature = "level")]
pub(crate) mod level;
mod mesh;
mod movement;
mod navigation;
mod navmesh;
mod obstacle;
mod polygons;
mod queries;
mod rays;
mod solid;
mod wall_tree;

use std::fmt;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use hecs::Entity;

pub use builder::ArenaBuilder;
pub use error::ArenaError;
pub use obstacle::{Footprint, Obstacle};

use crate::base::scene::{Body, Pose, is_sane};
use crate::base::terrain::Barrier;
use barriers::Barriers;
use bodies::Bodies;
use layout::Layout;

/// A [`Scene`](crate::Scene) for games with no physics of their own.
///
/// Actors walk with their centers on the plane at height 0. The arena keeps their poses itself and
/// writes no components. Its answers depend only on the level and on where the bodies and barriers
/// are now, so the same ones added to a fresh arena, in any order, continue bit for bit. A call with a number
/// that is not finite, or is beyond a billion, does nothing.
///
/// The default arena is open ground without end. A clone shares the level and copies the rest.
#[derive(Default)]
pub struct Arena {
    layout: Arc<Layout>,
    bodies: Bodies,
    barriers: Barriers,
}

impl Arena {
    /// Starts from open ground, with Z up.
    pub fn builder() -> ArenaBuilder {
        ArenaBuilder::default()
    }

    /// The least and greatest corners of the map, if it has boundary walls.
    pub fn bounds(&self) -> Option<(Vec2, Vec2)> {
        self.layout.bounds
    }

    /// The obstacles in the order they were added, without the boundary walls.
    pub fn obstacles(&self) -> &[Obstacle] {
        &self.layout.obstacles
    }

    /// Where an entity's body is.
    pub fn pose_of(&self, entity: Entity) -> Option<Pose> {
        self.bodies.get(entity).map(|placed| placed.pose)
    }

    /// An entity's body, with the channels that it has now.
    pub fn body_of(&self, entity: Entity) -> Option<Body> {
        self.bodies.get(entity).map(|placed| placed.body)
    }

    /// The barriers that stand now, with their entities and poses, in no fixed order.
    pub fn barriers(&self) -> impl Iterator<Item = (Entity, Barrier, Pose)> {
        self.barriers
            .iter()
            .map(|it| (it.entity, it.barrier, it.pose))
    }

    /// Whether a point, at any height, is the least agent radius clear of all that blocks walking.
    pub fn is_walkable(&self, point: impl Into<Vec3>) -> bool {
        let point = point.into();
        is_sane(point) && self.navigator(0.0).is_walkable(self.layout.ground(point))
    }

    /// Puts a body exactly at `pose`, even inside a wall.
    ///
    /// Returns false, and changes nothing, if the entity has no body or the pose is out of range.
    pub fn set_pose(&mut self, entity: Entity, pose: impl Into<Pose>) -> bool {
        let pose = pose.into();
        let known = pose.is_sane() && self.bodies.get(entity).is_some();
        if known {
            self.bodies.set_facing(entity, pose.facing);
            self.place(entity, pose.position);
        }
        known
    }

    fn over(layout: Layout) -> Self {
        Self {
            layout: Arc::new(layout),
            bodies: Bodies::default(),
            barriers: Barriers::default(),
        }
    }

    fn place(&mut self, entity: Entity, position: Vec3) {
        let ground = self.layout.up.ground(position);
        self.bodies.set_position(entity, position, ground);
    }
}

impl Clone for Arena {
    fn clone(&self) -> Self {
        Self {
            layout: Arc::clone(&self.layout),
            bodies: self.bodies.clone(),
            barriers: self.barriers.clone(),
        }
    }

    /// Reuses this arena's memory, so a rollback need not allocate.
    fn clone_from(&mut self, source: &Self) {
        self.layout.clone_from(&source.layout);
        self.bodies.clone_from(&source.bodies);
        self.barriers.clone_from(&source.barriers);
    }
}

impl fmt::Debug for Arena {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Arena")
            .field("up", &self.layout.up)
            .field("bounds", &self.layout.bounds)
            .field("obstacles", &self.layout.obstacles.len())
            .field("bodies", &self.bodies.len())
            .finish_non_exhaustive()
    }
}
