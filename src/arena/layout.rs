//! The part of an arena that never changes, shared between its clones.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use glam::{DVec2, DVec3, Vec2, Vec3};
use smallvec::SmallVec;

use super::area::Area;
use super::mesh::Mesh;
use super::navmesh::NavMesh;
use super::polygons::ground_polygons;
use super::solid::Solid;
use super::wall_tree::WallTree;
use super::{ArenaError, Obstacle};
use crate::base::scene::{Channels, Up};

pub(super) const DEFAULT_AGENT_RADIUS: f32 = 0.5;
/// Each has a navigation mesh of its own.
pub(super) const MAX_AGENT_SIZES: usize = 8;

/// Up to this many walls, a list is cheaper to go through than the tree is to search again.
pub(super) type FewWalls<'a> = SmallVec<[&'a Solid; 8]>;

pub(super) struct Layout {
    pub up: Up,
    /// The least of the agent radii, which gives tolerances their scale.
    pub agent_radius: f64,
    pub bounds: Option<(Vec2, Vec2)>,
    pub obstacles: Vec<Obstacle>,
    pub floor: Option<f32>,
    /// The smallest first. There is at least one.
    pub sizes: Vec<AgentSize>,
    /// The obstacles' shapes, in the same order.
    solids: Vec<(Solid, Channels)>,
    tree: WallTree,
    /// The ground within the bounds.
    inside: Area,
    /// The half-spaces outside the bounds.
    boundary: Vec<(Area, Solid)>,
}

/// The ground as agents of one radius see it.
pub(super) struct AgentSize {
    pub radius: f64,
    /// Absent when no obstacle stands on the walkable ground.
    pub mesh: Option<Mesh>,
    /// Made when it is first needed, which in a small arena with no barriers is never.
    polygons: OnceLock<NavMesh>,
}

impl Default for Layout {
    fn default() -> Self {
        Self::open(Up::Z, &[DEFAULT_AGENT_RADIUS])
    }
}

impl Layout {
    /// `agent_radii` rise, and there is at least one.
    pub fn open(up: Up, agent_radii: &[f32]) -> Self {
        let size = |&radius: &f32| AgentSize {
            radius: radius.into(),
            mesh: None,
            polygons: OnceLock::new(),
        };
        Self {
            up,
            agent_radius: agent_radii[0].into(),
            bounds: None,
            obstacles: Vec::new(),
            floor: None,
            sizes: agent_radii.iter().map(size).collect(),
            solids: Vec::new(),
            tree: WallTree::default(),
            inside: Area::EVERYWHERE,
            boundary: Vec::new(),
        }
    }

    pub fn with_floor(self, floor: Option<f32>) -> Self {
        Self { floor, ..self }
    }

    pub fn with_boundary(mut self, bounds: Option<(Vec2, Vec2)>, height: Option<f32>) -> Self {
        self.bounds = bounds;
        if let Some((min, max)) = bounds {
            self.inside = Area::between(min.as_dvec2(), max.as_dvec2());
            let mut sides = [Area::EVERYWHERE; 4];
            sides[0].max.x = min.x.into();
            sides[1].min.x = max.x.into();
            sides[2].max.y = min.y.into();
            sides[3].min.y = max.y.into();
            self.boundary = sides
                .map(|side| (side, Solid::over(side).below(height)))
                .into();
        }
        self
    }

    /// Comes last, because the mesh is cut to the boundary.
    pub fn with_obstacles(mut self, obstacles: Vec<Obstacle>) -> Result<Self, ArenaError> {
        self.solids = obstacles
            .iter()
            .map(|obstacle| (obstacle.solid(), obstacle.channels()))
            .collect();
        self.tree = WallTree::new(self.solids.iter().map(|(solid, _)| solid.area()));
        self.obstacles = obstacles;
        let blockers: Vec<Solid> = (self.solids.iter())
            .filter(|(_, channels)| channels.contains(Channels::MOVEMENT))
            .map(|(solid, _)| *solid)
            .collect();
        for size in &mut self.sizes {
            size.mesh = Mesh::build(&blockers, self.inside, size.radius)?;
        }
        // Every detour in a large arena needs these, and the first should not pay for them.
        for size in &self.sizes {
            if size.mesh.as_ref().is_some_and(|mesh| !mesh.is_small()) {
                self.polygons(size);
            }
        }
        Ok(self)
    }

    pub fn polygons<'a>(&self, size: &'a AgentSize) -> &'a NavMesh {
        let build = || ground_polygons(size.mesh.as_ref(), self.inside, size.radius);
        size.polygons.get_or_init(build)
    }

    /// Visits at least the obstacles and boundary walls that come within `margin` of a line, along
    /// either axis.
    #[inline(always)]
    pub fn walls_along(
        &self,
        track: [DVec2; 2],
        margin: f64,
        channels: Channels,
        mut visit: impl FnMut(&Solid),
    ) {
        self.any_wall_along(track, margin, channels, |wall| {
            visit(wall);
            false
        });
    }

    /// As [`Self::walls_along`], but stops at the first wall that passes `test`, and says if one did.
    #[inline(always)]
    pub fn any_wall_along<'a>(
        &'a self,
        track: [DVec2; 2],
        margin: f64,
        channels: Channels,
        mut test: impl FnMut(&'a Solid) -> bool,
    ) -> bool {
        let reach = Area::between(track[0], track[1]).grown(margin);
        if !self.inside.surrounds(&reach) && channels.intersects(Channels::SOLID) {
            let mut sides = self.boundary.iter();
            if sides.any(|(side, solid)| side.meets(&reach) && test(solid)) {
                return true;
            }
        }
        let search = self.tree.along(track, margin, |index| {
            let (solid, blocks) = &self.solids[index];
            if blocks.intersects(channels) && test(solid) {
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        });
        search.is_break()
    }

    /// Adds to `walls` those that [`Self::walls_along`] would visit. Returns whether they all fit.
    #[inline(always)]
    pub fn gather_walls<'a>(
        &'a self,
        track: [DVec2; 2],
        margin: f64,
        channels: Channels,
        walls: &mut FewWalls<'a>,
    ) -> bool {
        !self.any_wall_along(track, margin, channels, |wall| {
            let is_full = walls.len() == walls.inline_size();
            if !is_full {
                walls.push(wall);
            }
            is_full
        })
    }

    /// The floor, if there is one and it is on these channels.
    #[inline]
    pub fn floor_on(&self, channels: Channels) -> Option<Solid> {
        (self.floor.is_some() && channels.intersects(Channels::SOLID))
            .then(|| Solid::over(Area::EVERYWHERE).below(self.floor))
    }

    /// How deep an overlap may be and still count as touching, given that the game works in `f32`.
    #[inline]
    pub fn slack(&self, place: DVec2) -> f64 {
        1e-4 * self.agent_radius + 4.0 * rounding_error(place)
    }

    #[inline]
    pub fn ground(&self, point: Vec3) -> DVec2 {
        self.up.ground(point).as_dvec2()
    }

    #[inline]
    pub fn to_map(&self, point: Vec3) -> DVec3 {
        self.ground(point).extend(self.up.height(point).into())
    }

    #[inline]
    pub fn to_world(&self, point: DVec3) -> Vec3 {
        self.up.point(point.truncate().as_vec2(), point.z as f32)
    }
}

/// More than a place can shift when it is rounded to `f32`.
#[inline]
pub(super) fn rounding_error(place: DVec2) -> f64 {
    place.abs().max_element() * f64::from(f32::EPSILON)
}
