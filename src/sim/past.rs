//! Lag compensation: lets a server search for a player's targets among the poses that the player saw.
//!
//! No body is moved back. The query is carried instead from where each actor was to where it is,
//! so any [`Scene`] serves as it stands, and what an actor is (dead, or dodging) is judged now.

// Only the `net` feature records one.
#![cfg_attr(not(feature = "net"), allow(dead_code))]

use std::collections::VecDeque;

use glam::{Vec2, Vec3};
use hecs::{Entity, World};

use super::{Eval, Reader};
use crate::base::handles::{Handle, ObjectId};
use crate::base::scene::{Channels, Pose, Scene, SceneHit, Shape, Up};
use crate::base::terrain::Agent;

/// Where each actor was as a step ended, by slot.
type Frame = Vec<Option<Sighted>>;

#[derive(Clone, Copy, Debug)]
struct Sighted {
    id: ObjectId,
    pose: Pose,
    /// Its bounding radius, which every search would otherwise look up for every actor.
    radius: f32,
}

#[derive(Debug, Default)]
pub(crate) struct Past {
    /// The newest first.
    frames: VecDeque<Frame>,
    /// Each player's actor, with how many steps before this one it was shown others. Sorted.
    pub lags: Vec<(ObjectId, usize)>,
}

impl Past {
    /// Notes the poses of the step that has just ended, and keeps those of `steps` in all.
    pub fn record(&mut self, reader: Reader<'_>, steps: usize) {
        let oldest = (self.frames.len() >= steps).then(|| self.frames.pop_back());
        let mut frame = oldest.flatten().unwrap_or_default();
        frame.clear();
        let objects = &reader.state.objects;
        frame.extend((0..objects.slot_count()).map(|slot| {
            let id = objects
                .handle_at(slot)
                .filter(|&id| reader.state.is_actor(id))?;
            Some(Sighted {
                id,
                pose: reader.pose(id)?,
                radius: reader.bounding_radius(id),
            })
        }));
        self.frames.push_front(frame);
    }

    /// Runs a search as its `self` saw others, if that is a player's actor.
    #[inline(never)]
    pub fn as_seen_by<T>(&self, eval: Eval<'_>, search: impl FnOnce(&Eval<'_>) -> T) -> T {
        let Some(scene) = eval.me.and_then(|me| self.seen_by(me, eval.reader)) else {
            return search(&eval);
        };
        let reader = Reader {
            scene: &scene,
            ..eval.reader
        };
        search(&Eval { reader, ..eval })
    }

    fn seen_by<'a>(&'a self, player: ObjectId, reader: Reader<'a>) -> Option<Rewound<'a>> {
        let place = self.lags.binary_search_by_key(&player, |&(id, _)| id);
        let age = self.lags[place.ok()?].1.checked_sub(1)?;
        let frame = self.frames.get(age).or(self.frames.back())?;
        Some(Rewound {
            reader,
            frame,
            player,
        })
    }
}

/// A scene in which everybody but the player is where they were. It answers only what searches ask.
struct Rewound<'a> {
    reader: Reader<'a>,
    frame: &'a Frame,
    player: ObjectId,
}

/// Carries points from round where a body was to round where it is.
#[derive(Clone, Copy)]
struct Shift {
    up: Up,
    from: Vec3,
    to: Vec3,
    /// The cosine and the sine of how far it has turned.
    turn: Vec2,
}

impl Shift {
    fn between(then: Pose, now: Pose, up: Up) -> Self {
        let (before, after) = (up.ground(then.facing), up.ground(now.facing));
        let turn = Vec2::new(before.dot(after), before.perp_dot(after));
        Self {
            up,
            from: then.position,
            to: now.position,
            turn: turn.normalize_or(Vec2::X),
        }
    }

    fn back(self) -> Self {
        Self {
            from: self.to,
            to: self.from,
            turn: Vec2::new(self.turn.x, -self.turn.y),
            ..self
        }
    }

    fn direction(self, direction: Vec3) -> Vec3 {
        let ground = self.turn.rotate(self.up.ground(direction));
        self.up.point(ground, self.up.height(direction))
    }

    fn point(self, point: Vec3) -> Vec3 {
        self.to + self.direction(point - self.from)
    }
}

impl Rewound<'_> {
    /// `None` for the player, and for one that has since been spawned or despawned.
    fn past_pose(&self, id: ObjectId) -> Option<Pose> {
        let then = (*self.frame.get(id.slot())?)?;
        (then.id == id && id != self.player && self.reader.state.is_actor(id)).then_some(then.pose)
    }

    /// `None` for one that is searched for where it is. That includes those who have not moved,
    /// so that hits on them are exactly what they would be offline.
    fn shift_of(&self, id: ObjectId) -> Option<Shift> {
        let (then, now) = self.past_pose(id).zip(self.reader.pose(id))?;
        (then != now).then(|| Shift::between(then, now, self.reader.up))
    }

    fn has_moved(&self, entity: Entity) -> bool {
        let id = self.reader.state.id_of(entity);
        id.and_then(|id| self.shift_of(id)).is_some()
    }

    /// Those that have moved, from a place that is within `reach` of the query by `distance`.
    fn candidates(
        &self,
        reach: f32,
        distance: impl Fn(Vec3) -> f32,
    ) -> impl Iterator<Item = (Entity, Shift)> {
        let actors = self.frame.iter().flatten();
        let near = actors.filter(move |then| distance(then.pose.position) - reach <= then.radius);
        near.filter_map(|then| {
            self.reader
                .state
                .entity_of(then.id)
                .zip(self.shift_of(then.id))
        })
    }
}

/// Keeps those from `start` on that `keep` accepts, as it leaves them.
fn retain_from<T>(list: &mut Vec<T>, start: usize, mut keep: impl FnMut(&mut T) -> bool) {
    list.extract_if(start.., |item| !keep(item)).for_each(drop);
}

impl Scene for Rewound<'_> {
    fn up(&self) -> Up {
        self.reader.up
    }

    fn pose(&self, world: &World, entity: Entity) -> Option<Pose> {
        let id = self.reader.state.id_of(entity);
        let past = id.and_then(|id| self.past_pose(id));
        past.or_else(|| self.reader.scene.pose(world, entity))
    }

    fn overlap(
        &self,
        world: &World,
        shape: Shape,
        pose: Pose,
        channels: Channels,
        out: &mut Vec<Entity>,
    ) {
        let scene = self.reader.scene;
        let start = out.len();
        scene.overlap(world, shape, pose, channels, out);
        retain_from(out, start, |&mut found| !self.has_moved(found));
        let reach = match shape {
            Shape::Sphere { radius } => radius,
            Shape::Box {
                length,
                width,
                height,
            } => Vec3::new(length, width, height).length() / 2.0,
        };
        for (entity, shift) in self.candidates(reach, |then| then.distance(pose.position)) {
            let start = out.len();
            let carried = Pose::new(shift.point(pose.position), shift.direction(pose.facing));
            scene.overlap(world, shape, carried, channels, out);
            retain_from(out, start, |&mut found| found == entity);
        }
    }

    fn sweep(
        &self,
        world: &World,
        from: Vec3,
        to: Vec3,
        radius: f32,
        channels: Channels,
        out: &mut Vec<SceneHit>,
    ) {
        let scene = self.reader.scene;
        let cast = |from, to, out: &mut Vec<SceneHit>| match radius > 0.0 {
            true => scene.sweep(world, from, to, radius, channels, out),
            false => scene.ray(world, from, to, channels, out),
        };
        let start = out.len();
        cast(from, to, out);
        retain_from(out, start, |hit| {
            !hit.entity.is_some_and(|found| self.has_moved(found))
        });
        let path = to - from;
        let distance_to_path = |point: Vec3| {
            let along = (point - from).dot(path) / path.length_squared().max(f32::MIN_POSITIVE);
            point.distance(from + path * along.clamp(0.0, 1.0))
        };
        for (entity, shift) in self.candidates(radius, distance_to_path) {
            let start = out.len();
            cast(shift.point(from), shift.point(to), out);
            retain_from(out, start, |hit| {
                hit.point = shift.back().point(hit.point);
                hit.normal = shift.back().direction(hit.normal);
                hit.entity == Some(entity)
            });
        }
    }

    fn nearest_point(&self, world: &World, entity: Entity, point: Vec3) -> Option<Vec3> {
        let scene = self.reader.scene;
        let id = self.reader.state.id_of(entity);
        let Some(shift) = id.and_then(|id| self.shift_of(id)) else {
            return scene.nearest_point(world, entity, point);
        };
        let nearest = scene.nearest_point(world, entity, shift.point(point))?;
        Some(shift.back().point(nearest))
    }

    fn project(&self, world: &World, point: Vec3, reach: f32) -> Option<Vec3> {
        self.reader.scene.project(world, point, reach)
    }

    fn find_path(&self, world: &World, from: Vec3, to: Vec3, out: &mut Vec<Vec3>) -> bool {
        self.reader.scene.find_path(world, from, to, out)
    }

    fn nearest_reachable(&self, world: &World, agent: Agent, from: Vec3, to: Vec3) -> Option<Vec3> {
        self.reader.scene.nearest_reachable(world, agent, from, to)
    }

    fn has_floors(&self) -> bool {
        self.reader.scene.has_floors()
    }

    fn floor_under(&self, world: &World, point: Vec3, reach: f32) -> Option<Vec3> {
        self.reader.scene.floor_under(world, point, reach)
    }

    fn is_grounded(&self, world: &World, entity: Entity) -> bool {
        self.reader.scene.is_grounded(world, entity)
    }
}
