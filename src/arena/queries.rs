//! The arena's answers to [`Scene`].

use glam::{DVec2, DVec3, Vec3};
use hecs::{Entity, World};

use super::Arena;
use super::bodies::Placed;
use super::layout::Layout;
use super::solid::{Solid, Sweep};
use crate::base::scene::{Body, Channels, MAX_EXTENT, Pose, Scene, SceneHit, Shape, Up, is_sane};
use crate::base::terrain::{Agent, AirMove, Barrier, Link};

/// The table of bodies is as long as the greatest id, so an id above this must be a live entity's.
const MAX_UNCHECKED_ID: u32 = 1 << 20;

impl Scene for Arena {
    #[inline]
    fn up(&self) -> Up {
        self.layout.up
    }

    #[inline]
    fn pose(&self, _: &World, entity: Entity) -> Option<Pose> {
        self.pose_of(entity)
    }

    fn overlap(
        &self,
        _: &World,
        shape: Shape,
        pose: Pose,
        channels: Channels,
        out: &mut Vec<Entity>,
    ) {
        if !pose.is_sane() {
            return;
        }
        match shape {
            Shape::Sphere { radius } if is_length(radius) => {
                self.overlap_sphere(pose.position, radius, channels, out);
            }
            Shape::Box {
                length,
                width,
                height,
            } if [length, width, height].into_iter().all(is_length) => {
                let center = self.layout.to_map(pose.position);
                let size = Vec3::new(length, width, height).as_dvec3();
                self.overlap_box(center, self.layout.ground(pose.facing), size, channels, out);
            }
            _ => {}
        }
    }

    fn sweep(
        &self,
        _: &World,
        from: Vec3,
        to: Vec3,
        radius: f32,
        channels: Channels,
        out: &mut Vec<SceneHit>,
    ) {
        if !(is_sane(from) && is_sane(to) && is_length(radius)) {
            return;
        }
        let layout = &*self.layout;
        let from = layout.to_map(from);
        let sweep = Sweep::new(from, layout.to_map(to) - from, radius.into());
        let track = sweep.track();
        layout.walls_along(track, sweep.radius, channels, |wall| {
            out.extend(layout.hit(&sweep, wall, None));
        });
        for barrier in self.barriers.along(track, sweep.radius, channels) {
            let hit = layout.hit(&sweep, &barrier.solid, None);
            out.extend(hit.map(|hit| hit.on_barrier(barrier.entity)));
        }
        if let Some(floor) = layout.floor_on(channels) {
            out.extend(layout.hit(&sweep, &floor, None));
        }
        self.bodies.along(track, sweep.radius, channels, |placed| {
            out.extend(layout.hit(&sweep, &self.capsule(placed), Some(placed.entity)));
        });
    }

    fn test_rays(
        &self,
        _: &World,
        from: Vec3,
        ends: &[Vec3],
        channels: Channels,
        blocked: &mut [Option<bool>],
    ) {
        if is_sane(from) && !self.bodies.may_be_on(channels) {
            self.layout.test_rays(from, ends, channels, blocked);
            if !self.barriers.is_empty() {
                self.doubt_rays_near_barriers(from, ends, channels, blocked);
            }
        }
    }

    fn nearest_point(&self, _: &World, entity: Entity, point: Vec3) -> Option<Vec3> {
        let placed = self.bodies.get(entity).filter(|_| is_sane(point))?;
        let from = self.layout.to_map(point);
        let gap = self.capsule(placed).gap(from);
        Some(if gap.distance > 0.0 {
            self.layout.to_world(from - gap.normal * gap.distance)
        } else {
            point
        })
    }

    fn project(&self, world: &World, point: Vec3, reach: f32) -> Option<Vec3> {
        self.project_for(world, Agent::new(0.0, 0.0), point, reach)
    }

    fn project_for(&self, _: &World, agent: Agent, point: Vec3, reach: f32) -> Option<Vec3> {
        if !(is_sane(point) && is_length(reach)) {
            return None;
        }
        let point = self.layout.to_map(point);
        let level_reach_squared = f64::from(reach) * f64::from(reach) - point.z * point.z;
        if level_reach_squared < 0.0 {
            return None;
        }
        let reach = level_reach_squared.sqrt();
        let place =
            self.navigator(agent.radius)
                .nearest_walkable(point.truncate(), reach, |_| true)?;
        Some(self.layout.to_world(place.extend(0.0)))
    }

    fn find_path(&self, world: &World, from: Vec3, to: Vec3, out: &mut Vec<Vec3>) -> bool {
        self.find_path_for(world, Agent::new(0.0, 0.0), from, to, out, &mut Vec::new())
    }

    fn find_path_for(
        &self,
        _: &World,
        agent: Agent,
        from: Vec3,
        to: Vec3,
        out: &mut Vec<Vec3>,
        _: &mut Vec<Link>,
    ) -> bool {
        let navigator = self.navigator(agent.radius);
        let layout = &*self.layout;
        let append = |corner: DVec2| out.push(layout.to_world(corner.extend(0.0)));
        is_sane(from)
            && is_sane(to)
            && navigator.find_path(layout.ground(from), layout.ground(to), append)
    }

    fn nearest_reachable(&self, _: &World, agent: Agent, from: Vec3, to: Vec3) -> Option<Vec3> {
        if !(is_sane(from) && is_sane(to)) {
            return None;
        }
        let layout = &*self.layout;
        let navigator = self.navigator(agent.radius);
        let place = navigator.nearest_reachable(layout.ground(from), layout.ground(to))?;
        Some(layout.to_world(place.extend(0.0)))
    }

    #[inline]
    fn path_stamp(&self) -> u64 {
        self.barriers.stamp()
    }

    fn is_grounded(&self, _: &World, entity: Entity) -> bool {
        self.bodies
            .get(entity)
            .is_none_or(|body| self.is_standing(body))
    }

    fn add_body(&mut self, world: &mut World, entity: Entity, body: Body, pose: Pose) {
        let is_real = entity.id() <= MAX_UNCHECKED_ID || world.contains(entity);
        if is_real && pose.is_sane() && is_length(body.radius) && is_length(body.height) {
            let ground = self.layout.up.ground(pose.position);
            self.bodies.insert(entity, body, pose, ground);
        }
    }

    fn remove_body(&mut self, _: &mut World, entity: Entity) {
        self.bodies.remove(entity);
    }

    fn set_channels(&mut self, _: &mut World, entity: Entity, channels: Channels) {
        self.bodies.set_channels(entity, channels);
    }

    fn move_by(
        &mut self,
        _: &mut World,
        entity: Entity,
        offset: Vec3,
        blocked_by: Channels,
    ) -> Vec3 {
        let Some(mover) = self.bodies.get(entity) else {
            return Vec3::ZERO;
        };
        let from = mover.pose.position;
        let wanted = from + offset;
        if !(is_sane(offset) && is_sane(wanted)) {
            return Vec3::ZERO;
        }
        let (to, moved) = match self.obstructed_end(mover, wanted, blocked_by) {
            None => (wanted, offset),
            Some(end) if is_sane(end) => (end, end - from),
            Some(_) => return Vec3::ZERO,
        };
        self.place(entity, to);
        moved
    }

    fn move_through_air(
        &mut self,
        _: &mut World,
        entity: Entity,
        offset: Vec3,
        blocked_by: Channels,
    ) -> AirMove {
        let Some(mover) = self.bodies.get(entity) else {
            return AirMove::default();
        };
        let wanted = mover.pose.position + offset;
        if !(is_sane(offset) && is_sane(wanted)) {
            return AirMove::default();
        }
        let (end, flight) = self.flight(mover, wanted, blocked_by);
        if !is_sane(end) {
            return AirMove::default();
        }
        self.place(entity, end);
        flight
    }

    fn set_barrier(&mut self, _: &mut World, entity: Entity, barrier: Barrier, pose: Pose) -> bool {
        let is_in_range = match barrier.shape {
            Shape::Sphere { radius } => is_length(radius),
            Shape::Box {
                length,
                width,
                height,
            } => [length, width, height].into_iter().all(is_length),
        };
        is_in_range && pose.is_sane() && self.barriers.set(&self.layout, entity, barrier, pose)
    }

    fn remove_barrier(&mut self, _: &mut World, entity: Entity) {
        self.barriers.remove(entity);
    }

    #[inline]
    fn face(&mut self, _: &mut World, entity: Entity, direction: Vec3) {
        if is_sane(direction) && direction != Vec3::ZERO {
            self.bodies.set_facing(entity, direction);
        }
    }

    fn teleport(&mut self, _: &mut World, entity: Entity, to: Vec3) -> Option<Vec3> {
        let Placed { body, pose, .. } = *self.bodies.get(entity)?;
        let layout = &*self.layout;
        let navigator = self.navigator(body.radius);
        let room = is_sane(to).then(|| navigator.room_near(layout.ground(to), body.radius.into()));
        let Some(place) = room.flatten() else {
            return Some(pose.position);
        };
        // A point picked on the floor means standing there, not sunk to the waist.
        let standing = |floor: f32| (floor + body.height / 2.0).min(0.0);
        let height = (layout.up.height(to)).max(layout.floor.map_or(f32::MIN, standing));
        let position = layout.up.point(place.as_vec2(), height);
        self.place(entity, position);
        Some(position)
    }
}

impl Arena {
    #[inline]
    pub(super) fn capsule(&self, placed: &Placed) -> Solid {
        let center = self.layout.to_map(placed.pose.position);
        Solid::capsule(center, placed.body.radius.into(), placed.stem())
    }

    /// Leaves for an exact cast the rays that only a barrier may block.
    fn doubt_rays_near_barriers(
        &self,
        from: Vec3,
        ends: &[Vec3],
        channels: Channels,
        blocked: &mut [Option<bool>],
    ) {
        for (&end, blocked) in ends.iter().zip(blocked) {
            let track = [from, end].map(|point| self.layout.ground(point));
            let margin = self.layout.slack(track[0]) + self.layout.slack(track[1]);
            let mut near = self.barriers.along(track, margin, channels);
            blocked.take_if(|is_blocked| {
                !*is_blocked && near.any(|it| !it.solid.is_far_from(track, margin))
            });
        }
    }

    fn overlap_sphere(&self, center: Vec3, radius: f32, channels: Channels, out: &mut Vec<Entity>) {
        /// More than the error of a squared distance in `f32`, as a fraction of it.
        const ROUNDING: f32 = 1e-5;
        if !self.bodies.may_be_on(channels) {
            return;
        }
        // The distance between centers decides all but the bodies at the sphere's surface.
        let surely_inside = radius * radius * (1.0 - ROUNDING) - f32::MIN_POSITIVE;
        let track = [self.layout.ground(center); 2];
        self.bodies.in_cells_along(track, radius.into(), |placed| {
            let distance_squared = placed.pose.position.distance_squared(center);
            let touches = distance_squared < surely_inside || {
                let reach = radius + placed.body.radius + placed.body.height / 2.0;
                distance_squared <= reach * reach * (1.0 + ROUNDING) + f32::MIN_POSITIVE
                    && self.touches_sphere(placed, center, radius)
            };
            if touches && placed.body.channels.intersects(channels) {
                out.push(placed.entity);
            }
        });
    }

    #[inline(never)]
    fn touches_sphere(&self, placed: &Placed, center: Vec3, radius: f32) -> bool {
        let offset = self.layout.to_map(placed.pose.position) - self.layout.to_map(center);
        let to_stem = offset.with_z((offset.z.abs() - placed.stem()).max(0.0));
        let reach = f64::from(radius) + placed.radius();
        to_stem.length_squared() <= reach * reach
    }

    fn overlap_box(
        &self,
        center: DVec3,
        facing: DVec2,
        size: DVec3,
        channels: Channels,
        out: &mut Vec<Entity>,
    ) {
        let place = center.truncate();
        let half = size / 2.0;
        let solid = Solid::rectangle(place, facing, size.truncate())
            .spanning(center.z - half.z, center.z + half.z);
        let ahead = solid.axis() * half.x;
        self.bodies
            .along([place - ahead, place + ahead], half.y, channels, |placed| {
                let position = self.layout.to_map(placed.pose.position);
                let gap = solid.stretched(placed.stem()).gap(position);
                if gap.distance <= placed.radius() {
                    out.push(placed.entity);
                }
            });
    }
}

impl Layout {
    /// Where a sweep first touches a solid, in the game's coordinates.
    pub fn hit(&self, sweep: &Sweep, solid: &Solid, entity: Option<Entity>) -> Option<SceneHit> {
        let hit = |distance: f64, point, normal| {
            SceneHit::new(
                entity,
                distance as f32,
                self.to_world(point),
                self.to_world(normal),
            )
        };
        let start = solid.gap(sweep.from);
        // A sweep that only touches at its start, as after a bounce, is free to leave.
        let slack = if sweep.length > 0.0 {
            self.slack(DVec2::splat(sweep.from.abs().max_element()))
        } else {
            0.0
        };
        if start.distance - sweep.radius <= -slack {
            let backward = (-sweep.direction).normalize_or(DVec3::X);
            let normal = start.normal.normalize_or(backward);
            let point = sweep.from - normal * start.distance.max(0.0);
            return Some(hit(0.0, point, normal));
        }
        let contact = solid.cast(sweep)?;
        let point = sweep.at(contact.travelled) - contact.normal * sweep.radius;
        Some(hit(contact.travelled, point, contact.normal))
    }
}

#[inline]
pub(super) fn is_length(value: f32) -> bool {
    (0.0..=MAX_EXTENT).contains(&value)
}
