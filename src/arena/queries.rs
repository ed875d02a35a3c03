//! The arena's answers to [`Scene`].

use glam::{DVec2, DVec3, Vec3};
use hecs::{Entity, World};

use super::Arena;
use super::bodies::Placed;
use super::solid::{Solid, Sweep};
use crate::base::scene::{Body, Channels, MAX_EXTENT, Pose, Scene, SceneHit, Shape, Up, is_sane};

/// The table of bodies is as long as the greatest id, so an id above this must be a live entity's.
const MAX_UNCHECKED_ID: u32 = 1 << 20;

impl Scene for Arena {
    #[inline]
    fn up(&self) -> Up {
        self.level.up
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
        let center = self.level.to_map(pose.position);
        match shape {
            Shape::Sphere { radius } if is_length(radius) => {
                self.overlap_sphere(center, radius.into(), channels, out);
            }
            Shape::Box {
                length,
                width,
                height,
            } if [length, width, height].into_iter().all(is_length) => {
                let size = Vec3::new(length, width, height).as_dvec3();
                self.overlap_box(center, self.level.ground(pose.facing), size, channels, out);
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
        let level = &*self.level;
        let from = level.to_map(from);
        let sweep = Sweep::new(from, level.to_map(to) - from, radius.into());
        let (track, radius) = (sweep.track(), sweep.radius);
        level.walls_along(track, radius, channels, |wall| {
            out.extend(self.hit(&sweep, wall, None));
        });
        if let Some(floor) = level.floor_on(channels) {
            out.extend(self.hit(&sweep, &floor, None));
        }
        self.bodies.along(track, radius, channels, |placed| {
            out.extend(self.hit(&sweep, &self.capsule(placed), Some(placed.entity)));
        });
    }

    fn nearest_point(&self, _: &World, entity: Entity, point: Vec3) -> Option<Vec3> {
        let placed = self.bodies.get(entity).filter(|_| is_sane(point))?;
        let from = self.level.to_map(point);
        let gap = self.capsule(placed).gap(from);
        Some(if gap.distance > 0.0 {
            self.level.to_world(from - gap.normal * gap.distance)
        } else {
            point
        })
    }

    fn project(&self, _: &World, point: Vec3, reach: f32) -> Option<Vec3> {
        if !(is_sane(point) && is_length(reach)) {
            return None;
        }
        let point = self.level.to_map(point);
        let level_reach_squared = f64::from(reach) * f64::from(reach) - point.z * point.z;
        if level_reach_squared < 0.0 {
            return None;
        }
        let reach = level_reach_squared.sqrt();
        let place = self
            .level
            .nearest_walkable(point.truncate(), reach, |_| true)?;
        Some(self.level.to_world(place.extend(0.0)))
    }

    fn find_path(&self, _: &World, from: Vec3, to: Vec3, out: &mut Vec<Vec3>) -> bool {
        let level = &*self.level;
        let append = |corner: DVec2| out.push(level.to_world(corner.extend(0.0)));
        is_sane(from)
            && is_sane(to)
            && (level.find_path(level.ground(from), level.ground(to), append)).is_some()
    }

    fn add_body(&mut self, world: &mut World, entity: Entity, body: Body, pose: Pose) {
        let is_real = entity.id() <= MAX_UNCHECKED_ID || world.contains(entity);
        if is_real && pose.is_sane() && is_length(body.radius) && is_length(body.height) {
            let ground = self.level.up.ground(pose.position);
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

    #[inline]
    fn face(&mut self, _: &mut World, entity: Entity, direction: Vec3) {
        if is_sane(direction) && direction != Vec3::ZERO {
            self.bodies.set_facing(entity, direction);
        }
    }

    fn teleport(&mut self, _: &mut World, entity: Entity, to: Vec3) -> Option<Vec3> {
        let Placed { body, pose, .. } = *self.bodies.get(entity)?;
        let level = &*self.level;
        let room = is_sane(to).then(|| level.room_near(level.ground(to), body.radius.into()));
        let Some(place) = room.flatten() else {
            return Some(pose.position);
        };
        // A point picked on the floor means standing there, not sunk to the waist.
        let standing = |floor: f32| (floor + body.height / 2.0).min(0.0);
        let height = (level.up.height(to)).max(level.floor.map_or(f32::MIN, standing));
        let position = level.up.point(place.as_vec2(), height);
        self.place(entity, position);
        Some(position)
    }
}

impl Arena {
    #[inline]
    pub(super) fn capsule(&self, placed: &Placed) -> Solid {
        let center = self.level.to_map(placed.pose.position);
        Solid::capsule(center, placed.body.radius.into(), placed.stem())
    }

    fn overlap_sphere(&self, at: DVec3, radius: f64, channels: Channels, out: &mut Vec<Entity>) {
        self.bodies
            .along([at.truncate(); 2], radius, channels, |placed| {
                let offset = self.level.to_map(placed.pose.position) - at;
                let to_stem = offset.with_z((offset.z.abs() - placed.stem()).max(0.0));
                let reach = radius + f64::from(placed.body.radius);
                if to_stem.length_squared() <= reach * reach {
                    out.push(placed.entity);
                }
            });
    }

    fn overlap_box(
        &self,
        center: DVec3,
        facing: DVec2,
        size: DVec3,
        channels: Channels,
        out: &mut Vec<Entity>,
    ) {
        let (place, half) = (center.truncate(), size / 2.0);
        let solid = Solid::rectangle(place, facing, size.truncate())
            .spanning(center.z - half.z, center.z + half.z);
        let ahead = solid.axis() * half.x;
        self.bodies
            .along([place - ahead, place + ahead], half.y, channels, |placed| {
                let gap =
                    (solid.stretched(placed.stem())).gap(self.level.to_map(placed.pose.position));
                if gap.distance <= placed.body.radius.into() {
                    out.push(placed.entity);
                }
            });
    }

    fn hit(&self, sweep: &Sweep, solid: &Solid, entity: Option<Entity>) -> Option<SceneHit> {
        let level = &*self.level;
        let start = solid.gap(sweep.from);
        // A sweep that only touches at its start, as after a bounce, is free to leave.
        let slack = if sweep.length > 0.0 {
            level.slack(DVec2::splat(sweep.from.abs().max_element()))
        } else {
            0.0
        };
        let (distance, point, normal) = if start.distance - sweep.radius <= -slack {
            let normal = start
                .normal
                .normalize_or((-sweep.direction).normalize_or(DVec3::X));
            (0.0, sweep.from - normal * start.distance.max(0.0), normal)
        } else {
            let contact = solid.cast(sweep)?;
            let point = sweep.at(contact.travelled) - contact.normal * sweep.radius;
            (contact.travelled, point, contact.normal)
        };
        let (point, normal) = (level.to_world(point), level.to_world(normal));
        Some(SceneHit::new(entity, distance as f32, point, normal))
    }
}

#[inline]
fn is_length(value: f32) -> bool {
    (0.0..=MAX_EXTENT).contains(&value)
}
