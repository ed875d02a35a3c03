//! Where an agent can stand, and the way between two places.
//!
//! The obstacles themselves answer whatever they can, exactly. The mesh, whose outline is a little
//! wider than they are, is asked only for the way round them and for the way out of a cluster.

use glam::{DVec2, DVec3};

use super::Arena;
use super::area::Area;
use super::barriers::Barriers;
use super::layout::Layout;
use super::mesh::Mesh;
use super::navmesh::{Spot, Walkable};
use super::solid::{Gap, Solid, Sweep};
use crate::base::scene::Channels;

/// How far the ends of a path may be from walkable ground, in agent radii.
const PATH_END_REACH: f64 = 4.0;
/// The part of the agent radius that a step on to the mesh must keep, to get out of a cusp.
const ENTRY_CLEARANCE: f64 = 0.95;
/// How many walls in turn a place may be pushed out of.
const MAX_PUSHES: usize = 16;
/// A barrier is in an agent's way if it comes within this many agent radii of the walking plane.
const HALF_HEIGHT: f64 = 1.8;

/// An arena as agents of one size see it.
pub(super) struct Navigator<'a> {
    layout: &'a Layout,
    barriers: &'a Barriers,
    /// An index into the layout's sizes.
    size: usize,
    agent_radius: f64,
    mesh: Option<&'a Mesh>,
}

impl Arena {
    /// For the least agent radius that is at least `radius`, or else the greatest.
    #[inline]
    pub(super) fn navigator(&self, radius: f32) -> Navigator<'_> {
        let sizes = &self.layout.sizes;
        let fitting = sizes.iter().position(|size| size.radius >= radius.into());
        let size = fitting.unwrap_or(sizes.len() - 1);
        Navigator {
            layout: &self.layout,
            barriers: &self.barriers,
            size,
            agent_radius: sizes[size].radius,
            mesh: sizes[size].mesh.as_ref(),
        }
    }
}

impl Navigator<'_> {
    pub fn is_walkable(&self, place: DVec2) -> bool {
        self.intrusion(place, self.agent_radius).is_none()
    }

    /// The nearest walkable place within `reach` that `accept` allows.
    pub fn nearest_walkable(
        &self,
        place: DVec2,
        reach: f64,
        accept: impl Fn(DVec2) -> bool,
    ) -> Option<DVec2> {
        let pushed = self.push_out(place, self.agent_radius);
        let limit = reach + self.layout.slack(place);
        let pushed = pushed.filter(|&(to, _)| to.distance(place) <= limit && accept(to));
        match pushed {
            // No way out is shorter than the way out of the deepest wall alone.
            Some((to, 0 | 1)) => Some(to),
            _ => {
                let pushed = pushed.map(|(to, _)| to);
                let reach = pushed.map_or(reach, |to| to.distance(place));
                let accept = |to| self.is_walkable(to) && accept(to);
                let on_outline = if self.barriers.any_blocks_walking() {
                    let accept = |near: DVec3| accept(near.truncate());
                    let spot = self.walkable().nearest(place.extend(0.0), reach, accept);
                    spot.map(|spot| spot.point.truncate())
                } else {
                    self.mesh
                        .and_then(|mesh| mesh.nearest_edge(place, reach, accept))
                };
                on_outline.or(pushed)
            }
        }
    }

    /// A place at or near `place` where a body of this radius touches no wall.
    pub fn room_near(&self, place: DVec2, radius: f64) -> Option<DVec2> {
        let pushed = self.push_out(place, radius);
        if let Some((to, 0 | 1)) = pushed {
            return Some(to);
        }
        let walkable = self.nearest_walkable(place, f64::INFINITY, |_| true);
        let from_walkable = walkable.and_then(|near| self.push_out(near, radius));
        let places = [pushed, from_walkable]
            .into_iter()
            .flatten()
            .map(|(to, _)| to);
        places.min_by(|a, b| a.distance(place).total_cmp(&b.distance(place)))
    }

    /// Calls `append` with each corner after `from`. Returns false, with no call, if there is no way.
    pub fn find_path(&self, from: DVec2, to: DVec2, mut append: impl FnMut(DVec2)) -> bool {
        let radius = self.agent_radius;
        let Some((start, goal)) = self.path_end(from).zip(self.path_end(to)) else {
            return false;
        };
        let Some(detour) = self.detour(start, goal) else {
            return false;
        };

        // The steps on to the mesh and off it are seldom needed, and are left out when they are not.
        let mut corners = &detour[..];
        while let [_, rest @ ..] = corners
            && self.is_clear(start, *rest.first().unwrap_or(&goal), radius)
        {
            corners = rest;
        }
        while let [rest @ .., _] = corners
            && self.is_clear(*rest.last().unwrap_or(&start), goal, radius)
        {
            corners = rest;
        }
        // One who stands too near a wall steps out first, unless going on takes it no nearer.
        if start != from
            && let Some(wall) = self.intrusion(from, radius)
        {
            let next = *corners.first().unwrap_or(&goal);
            if next != start && !self.is_clear(from, next, wall.distance.max(0.0)) {
                append(start);
            }
        }
        corners.iter().copied().for_each(&mut append);
        append(goal);
        true
    }

    /// The corners between two walkable places: none if the way is straight, and `None` if there is no way.
    fn detour(&self, start: DVec2, goal: DVec2) -> Option<Vec<DVec2>> {
        if self.is_clear(start, goal, self.agent_radius) {
            return Some(Vec::new());
        }
        let clearance = ENTRY_CLEARANCE * self.agent_radius;
        let has_barriers = self.barriers.any_blocks_walking();
        if let Some(mesh) = self.mesh.filter(|mesh| mesh.is_small()) {
            let entry = |end| mesh.entry(end, |near| self.is_clear(end, near, clearance));
            let shortest =
                (entry(start).zip(entry(goal))).and_then(|(from, to)| mesh.path(from, to));
            // This mesh knows of no barriers, but those that its path keeps clear of change nothing.
            let is_open = |corners: &Vec<DVec2>| {
                // An end beyond the mesh would be led to its edge first, which is no short way.
                let is_on_mesh = mesh.region().surrounds(&Area::between(start, goal));
                let way = || [&start].into_iter().chain(corners).chain([&goal]);
                let mut legs = way().zip(way().skip(1));
                is_on_mesh && legs.all(|(&from, &to)| self.is_clear(from, to, self.agent_radius))
            };
            if !has_barriers || shortest.as_ref().is_some_and(is_open) {
                return shortest;
            }
        }
        let corners = self
            .walkable()
            .path(self.entry(start)?, self.entry(goal)?, |_| false)?;
        Some(corners.iter().map(|it| it.spot.point.truncate()).collect())
    }

    /// The walkable place nearest to `to` that there is a way to.
    pub fn nearest_reachable(&self, from: DVec2, to: DVec2) -> Option<DVec2> {
        let start = self.entry(self.path_end(from)?)?;
        let nearest = self
            .walkable()
            .nearest_reachable(start, to.extend(0.0), |_| false);
        Some(nearest.truncate())
    }

    /// Where one steps on to the polygons from a walkable place.
    fn entry(&self, place: DVec2) -> Option<Spot> {
        let clearance = ENTRY_CLEARANCE * self.agent_radius;
        let is_in_reach = |near: DVec3| self.is_clear(place, near.truncate(), clearance);
        self.walkable()
            .nearest(place.extend(0.0), 2.0 * self.agent_radius, is_in_reach)
    }

    fn walkable(&self) -> Walkable<'_> {
        let polygons = self.layout.polygons(&self.layout.sizes[self.size]);
        let half = HALF_HEIGHT * self.agent_radius;
        self.barriers.walkable(self.size, polygons, [-half, half])
    }

    /// At least the barriers in an agent's way that come within `margin` of a line.
    #[inline]
    fn barriers_along(&self, track: [DVec2; 2], margin: f64) -> impl Iterator<Item = &Solid> {
        let half = HALF_HEIGHT * self.agent_radius;
        let near = self.barriers.along(track, margin, Channels::MOVEMENT);
        near.map(|it| &it.solid)
            .filter(move |solid| solid.reaches(-half, half))
    }

    /// The walkable place that stands in for one end of a path. It is never across a wall.
    fn path_end(&self, place: DVec2) -> Option<DVec2> {
        let Some(wall) = self.intrusion(place, self.agent_radius) else {
            return Some(place);
        };
        // One whom a barrier has been put on top of gets out, however deep it is.
        let depths = self
            .barriers_along([place; 2], 0.0)
            .map(|it| -it.level_gap(place).distance);
        let reach = PATH_END_REACH * self.agent_radius + depths.fold(0.0, f64::max);
        self.nearest_walkable(place, reach, |near| {
            wall.distance <= 0.0 || self.is_clear(place, near, 0.0)
        })
    }

    /// Whether a circle can go straight between two places, touching walls at most.
    fn is_clear(&self, from: DVec2, to: DVec2, radius: f64) -> bool {
        let slack = 2.0 * self.layout.slack(from).max(self.layout.slack(to));
        let radius = (radius - slack).max(radius / 2.0);
        let sweep = Sweep::new(from.extend(0.0), (to - from).extend(0.0), radius);
        let blocks = |wall: &Solid| wall.cast_level(&sweep).is_some();
        !self
            .layout
            .any_wall_along([from, to], radius, Channels::MOVEMENT, blocks)
            && !self.barriers_along([from, to], radius).any(blocks)
    }

    /// The gap to the wall that reaches deepest into a circle, if any does.
    fn intrusion(&self, place: DVec2, radius: f64) -> Option<Gap> {
        let rank = |gap: &Gap| (gap.distance, gap.normal.x, gap.normal.y);
        let clearance = radius - self.layout.slack(place);
        let mut deepest: Option<Gap> = None;
        let mut measure = |wall: &Solid| {
            let gap = wall.level_gap(place);
            if gap.distance < clearance && deepest.is_none_or(|other| rank(&gap) < rank(&other)) {
                deepest = Some(gap);
            }
        };
        self.layout
            .walls_along([place; 2], radius, Channels::MOVEMENT, &mut measure);
        self.barriers_along([place; 2], radius).for_each(measure);
        deepest
    }

    /// Pushes a circle out of the deepest wall until it is in none, and counts the pushes.
    fn push_out(&self, mut place: DVec2, radius: f64) -> Option<(DVec2, usize)> {
        for pushes in 0..=MAX_PUSHES {
            let Some(wall) = self.intrusion(place, radius) else {
                return Some((place, pushes));
            };
            place += wall.normal.truncate().normalize_or(DVec2::X) * (radius - wall.distance);
            // Judge the place that the game will be given.
            place = place.as_vec2().as_dvec2();
        }
        None
    }
}
