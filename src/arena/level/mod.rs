//! The built-in scene with height. Games name it as [`crate::level`].

mod bake;
mod builder;
mod error;
mod gltf;
mod model;
mod movement;
mod navigation;
mod obj;
mod queries;
mod size;
mod solids;
mod surface;
mod triangle;

use std::fmt;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use hecs::Entity;

pub use builder::LevelBuilder;
pub use error::LevelError;
pub use model::Model;

use super::Arena;
use super::navmesh::NavMesh;
use crate::base::scene::{Body, Channels, Pose, is_sane};
use crate::base::terrain::{Agent, Barrier, Link};
use movement::Mover;
use navigation::Navigator;
use size::Size;
use surface::Surface;

/// The most triangles that a level, or a file, may have.
pub const MAX_TRIANGLES: usize = 1_000_000;
/// The most bytes that a level's file may have, together with the buffers that it names.
pub const MAX_FILE_BYTES: usize = 128 << 20;

/// A [`Scene`](crate::Scene) made of triangles, for games with no physics of their own.
///
/// Every triangle blocks walkers, shots and sight. An actor that stands has its center half its
/// height above the floor. Like an [`Arena`], a level keeps poses itself, answers from where bodies
/// and barriers are now, and ignores a call with a number that is not finite.
///
/// A clone shares the triangles and the navigation meshes, and copies the rest.
pub struct Level {
    baked: Arc<Baked>,
    /// Open ground, which holds the bodies and the barriers.
    arena: Arena,
}

/// The part of a level that never changes.
struct Baked {
    surface: Surface,
    /// By radius and then height. There is at least one.
    sizes: Vec<(Size, NavMesh)>,
    /// What it would have been refused for, had its files' axes not been stated.
    on_its_side: Option<LevelError>,
}

impl Level {
    /// Starts from nothing, with Z up.
    pub fn builder() -> LevelBuilder {
        LevelBuilder::default()
    }

    /// The least and greatest corners of the box around its triangles.
    pub fn bounds(&self) -> (Vec3, Vec3) {
        let [a, b] = self.baked.surface.bounds.map(|at| self.to_world(at));
        (a.min(b), a.max(b))
    }

    /// What seems wrong with it, though it was built.
    pub(crate) fn doubt(&self) -> Option<&LevelError> {
        self.baked.on_its_side.as_ref()
    }

    /// The sizes of agent that it has meshes for, the narrowest first.
    pub fn agents(&self) -> impl ExactSizeIterator<Item = Agent> {
        let sizes = self.baked.sizes.iter();
        sizes.map(|(size, _)| Agent::new(size.radius as f32, size.height as f32))
    }

    /// Its triangles, less those that have no area.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [Vec3; 3]> {
        let triangles = self.baked.surface.triangles.iter();
        triangles.map(|triangle| triangle.corners.map(|at| self.to_world(at)))
    }

    /// Where an agent's center may be, as quadrilaterals within a step of the floor. Barriers are
    /// not cut out. It is for drawing.
    pub fn walkable(&self, agent: Agent) -> impl ExactSizeIterator<Item = [Vec3; 4]> {
        let (_, mesh) = &self.baked.sizes[self.size_for(agent)];
        mesh.polygons().iter().map(|polygon| {
            let corner = |index: usize| polygon.corners[index];
            [0, 1, 2, 3]
                .map(corner)
                .map(|at| self.to_world(at.extend(polygon.plane.height_at(at))))
        })
    }

    /// The links that an agent can take, with their ends on the floor.
    pub fn links(&self, agent: Agent) -> impl Iterator<Item = Link> {
        let (_, mesh) = &self.baked.sizes[self.size_for(agent)];
        let taken = mesh
            .links()
            .iter()
            .filter(move |link| agent.takes(link.kind));
        taken.map(|link| Link {
            from: self.to_world(link.from.point),
            to: self.to_world(link.to.point),
            kind: link.kind,
        })
    }

    /// The barriers that stand now, with their entities and poses, in no fixed order.
    pub fn barriers(&self) -> impl Iterator<Item = (Entity, Barrier, Pose)> {
        self.arena.barriers()
    }

    /// Where an entity's body is.
    pub fn pose_of(&self, entity: Entity) -> Option<Pose> {
        self.arena.pose_of(entity)
    }

    /// An entity's body, with the channels that it has now.
    pub fn body_of(&self, entity: Entity) -> Option<Body> {
        self.arena.body_of(entity)
    }

    /// Puts a body exactly at `pose`, even inside a wall or in the air.
    ///
    /// Returns false, and changes nothing, if the entity has no body or the pose is out of range.
    pub fn set_pose(&mut self, entity: Entity, pose: impl Into<Pose>) -> bool {
        self.arena.set_pose(entity, pose)
    }

    /// Where the center of a body would be if it stood at `point`: on the floor under that point, or
    /// failing that the floor over it. [`Content::body`](crate::Content::body) gives a template's body.
    ///
    /// A point inside something that is lower than the body, such as a stair, means its top. It is
    /// `None` inside a wall, a pillar or a barrier, and where there is no floor.
    pub fn stand_at(&self, point: impl Into<Vec3>, body: Body) -> Option<Vec3> {
        let point = point.into();
        let (radius, height) = (f64::from(body.radius), f64::from(body.height));
        if !is_sane(point) || !is_sane(Vec3::new(body.radius, body.height, 0.0)) {
            return None;
        }
        let point = self.arena.layout.to_map(point);
        let navigator = self.navigator(Agent::new(body.radius, body.height));
        let mover = Mover::new(&self.baked.surface, navigator.size, radius, height);
        let is_in_barrier = |feet: &DVec3| {
            let place = feet.truncate();
            let mut near = self
                .arena
                .barriers
                .along([place; 2], radius, Channels::MOVEMENT);
            near.any(|it| {
                it.solid.reaches(feet.z, feet.z + height)
                    && it.solid.level_gap(place).distance < 0.99 * radius
            })
        };
        let mut floors = navigator.floors_for(point).peekable();
        let likeliest = floors.peek()?.z;
        // A point in a wall means neither the wall's top nor the floor below.
        let lowest = likeliest.min(point.z - height / 2.0) - navigator.size.step;
        let highest = likeliest.max(point.z) + navigator.size.height;
        let floors = floors.filter(|floor| (lowest..=highest).contains(&floor.z));
        let feet = floors
            .filter_map(|floor| mover.room_at(floor))
            .next()
            .filter(|feet| !is_in_barrier(feet))?;
        Some(self.to_world(feet.with_z(feet.z + height / 2.0)))
    }

    /// Where a teleport to `point` ends: on its floor, or else on the nearest walkable ground.
    fn standing_place(&self, point: Vec3, body: Body) -> Option<Vec3> {
        self.stand_at(point, body).or_else(|| {
            let center = DVec3::Z * f64::from(body.height / 2.0);
            let feet = is_sane(point).then(|| self.arena.layout.to_map(point) - center)?;
            let navigator = self.navigator(Agent::new(body.radius, body.height));
            Some(self.to_world(navigator.nearest(feet, f64::INFINITY)? + center))
        })
    }

    /// The index of the first size that an agent fits in, or else of the first that is wide enough,
    /// or else of the widest.
    #[inline]
    fn size_for(&self, agent: Agent) -> usize {
        let sizes = || self.baked.sizes.iter().map(|(size, _)| size);
        let is_wide_enough = |size: &Size| size.radius >= agent.radius.into();
        let fitting =
            sizes().position(|size| is_wide_enough(size) && size.height >= agent.height.into());
        let next_best = || sizes().position(is_wide_enough);
        fitting
            .or_else(next_best)
            .unwrap_or(self.baked.sizes.len() - 1)
    }

    fn smallest_agent(&self) -> Agent {
        self.agents().next().expect("there is at least one")
    }

    fn navigator(&self, agent: Agent) -> Navigator<'_> {
        let index = self.size_for(agent);
        let (size, mesh) = &self.baked.sizes[index];
        Navigator {
            surface: &self.baked.surface,
            size: *size,
            walkable: self
                .arena
                .barriers
                .walkable(index, mesh, [0.01 * size.height, size.height]),
        }
    }

    fn to_world(&self, point: DVec3) -> Vec3 {
        self.arena.layout.to_world(point)
    }
}

impl Clone for Level {
    fn clone(&self) -> Self {
        Self {
            baked: Arc::clone(&self.baked),
            arena: self.arena.clone(),
        }
    }

    /// Reuses this level's memory, so a rollback need not allocate.
    fn clone_from(&mut self, source: &Self) {
        self.baked.clone_from(&source.baked);
        self.arena.clone_from(&source.arena);
    }
}

impl fmt::Debug for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Level")
            .field("up", &self.arena.layout.up)
            .field("triangles", &self.baked.surface.triangles.len())
            .field("bodies", &self.arena.bodies.len())
            .finish_non_exhaustive()
    }
}
