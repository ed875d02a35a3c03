//! Where an agent can stand in a level, and the way between two places.

use glam::{DVec2, DVec3};

use super::movement::Mover;
use super::size::Size;
use super::surface::Surface;
use crate::arena::navmesh::{Spot, Walkable};
use crate::arena::solid::Sweep;
use crate::base::terrain::{Agent, LinkKind};

/// How far the ends of a path may be from walkable ground, in agent radii.
pub(super) const PATH_END_REACH: f64 = 4.0;
/// How many floors under and over a point are tried for room to stand.
const MAX_FLOORS: usize = 8;

/// A level as agents of one size see it. Points that it returns are on the floor.
pub(super) struct Navigator<'a> {
    pub surface: &'a Surface,
    pub size: Size,
    pub walkable: Walkable<'a>,
}

impl<'a> Navigator<'a> {
    /// A body so thin that it fits wherever any can stand.
    fn probe(&self, height: f64) -> Mover<'a> {
        Mover::new(self.surface, self.size, 0.0, height)
    }

    /// The floors that a point may mean, the likeliest first: those under it, and then those over it.
    /// It may be an actor's center, a point picked on the floor, or one with no height to speak of.
    pub fn floors_for(&self, point: DVec3) -> impl Iterator<Item = DVec3> + use<'a> {
        let place = point.truncate();
        let [bottom, top] = self.surface.bounds.map(|corner| corner.z);
        let (probe, step, hair) = (
            self.probe(self.size.height),
            self.size.step,
            0.01 * self.size.cell,
        );
        let mut heights = Vec::new();
        self.surface
            .over(place, bottom - step, top + step, |triangle, height| {
                heights.extend(triangle.is_floor.then_some(height));
            });
        // A body may stand with its center just past an edge, high over another floor.
        heights.extend(probe.floor_at(
            place,
            [point.z - 0.51 * self.size.height - step, point.z + hair],
        ));
        let rank = |&height: &f64| (height > point.z + hair, (height - point.z).abs());
        let rank = |height: &f64| match rank(height) {
            // A point a little under a floor was meant to be on it.
            (true, distance) if distance <= step => (false, 0.0),
            rank => rank,
        };
        heights.sort_by(|a, b| {
            rank(a)
                .0
                .cmp(&rank(b).0)
                .then(rank(a).1.total_cmp(&rank(b).1))
        });
        heights.dedup();
        heights
            .into_iter()
            .take(MAX_FLOORS)
            .map(move |height| place.extend(height))
    }

    /// A spot with the height of the floor itself, which the mesh has only to within a step.
    pub fn on_floor(&self, point: DVec3) -> DVec3 {
        let error = 1.2 * self.size.step;
        let floor = self
            .probe(0.0)
            .floor_at(point.truncate(), [point.z - error, point.z + error]);
        point.with_z(floor.unwrap_or(point.z))
    }

    /// The nearest walkable point within `reach` of `feet`.
    pub fn nearest(&self, feet: DVec3, reach: f64) -> Option<DVec3> {
        let is_in_reach = |near| self.on_floor(near).distance(feet) <= reach;
        let spot = self
            .walkable
            .nearest(feet, reach + 1.2 * self.size.step, is_in_reach)?;
        Some(self.on_floor(spot.point))
    }

    /// The spot that stands in for one end of a path. It is never across a wall from a place where
    /// one could stand.
    pub fn path_end(&self, point: DVec3, height: f64, reach: f64) -> Option<Spot> {
        let probe = self.probe(height);
        let mut floors = self.floors_for(point).peekable();
        let likeliest = floors.peek().copied();
        let is_near = |floor: &DVec3| (floor.z - point.z).abs() <= self.size.height;
        let standing = floors.find(|&floor| probe.room_at(floor).is_some());
        // A point in a pillar means the ground beside it, and not the pillar's top.
        let feet = match (likeliest.filter(is_near), standing) {
            (_, Some(feet)) if is_near(&feet) => return self.beside(feet, reach),
            (Some(feet), _) => feet,
            (None, _) => point.with_z(point.z - height / 2.0),
        };
        let close_by = || self.walkable.nearest(feet, reach, |_| true);
        let on_its_floor = || self.beside(standing?, reach);
        if likeliest.is_some_and(|floor| is_near(&floor)) {
            close_by().or_else(on_its_floor)
        } else {
            on_its_floor().or_else(close_by)
        }
    }

    /// The nearest spot with no wall between it and `feet`.
    fn beside(&self, feet: DVec3, reach: f64) -> Option<Spot> {
        let waist = DVec3::Z * self.size.waist;
        self.walkable.nearest(feet, reach, |near| {
            let mut is_clear = true;
            if near.truncate() != feet.truncate() || (near.z - feet.z).abs() > 1.2 * self.size.step
            {
                let ray = Sweep::new(feet + waist, self.on_floor(near) - feet, 0.0);
                self.surface
                    .cast(&ray, 1e-4 * self.size.radius, |_, _| is_clear = false);
            }
            is_clear
        })
    }

    /// The floor nearest to that of `to` which there is a way to. `from` may be `reach` off the mesh.
    pub fn nearest_reachable(
        &self,
        agent: Agent,
        [from, to]: [DVec3; 2],
        reach: f64,
    ) -> Option<DVec3> {
        let start = self.path_end(from, agent.height.into(), reach)?;
        let goal = self.floors_for(to).next().unwrap_or(to);
        let nearest = self
            .walkable
            .nearest_reachable(start, goal, |kind| agent.takes(kind));
        Some(self.on_floor(nearest))
    }

    /// The corners after `from`, each with the kind of link that leads to it, if one does.
    /// `reach` gives how far an end at some place may be from walkable ground.
    pub fn find_path(
        &self,
        agent: Agent,
        [from, to]: [DVec3; 2],
        reach: impl Fn(DVec2) -> f64,
    ) -> Option<Vec<(DVec3, Option<LinkKind>)>> {
        let end = |point: DVec3| self.path_end(point, agent.height.into(), reach(point.truncate()));
        let (start, goal) = (end(from)?, end(to)?);
        let corners = self.walkable.path(start, goal, |kind| agent.takes(kind))?;
        // One who is only a little off the mesh slides on to it as it goes.
        let is_on_mesh = start.point.truncate().distance(from.truncate()) <= self.size.radius / 2.0;
        let needed = corners.iter().skip(usize::from(is_on_mesh));
        Some(
            needed
                .map(|it| (self.on_floor(it.spot.point), it.link))
                .collect(),
        )
    }
}
