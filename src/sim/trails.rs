//! The paths that things take within one step, so that what passes between two poses is not missed.
//!
//! Projectiles leave trails, and so do actors that are [fast](Sim::is_fast). None outlasts its step.

use std::ops::Range;

use glam::Vec3;

use super::{Reader, Sim};
use crate::base::handles::{Handle, ObjectId};
use crate::base::time::Time;
use crate::state::{Grid, Sphere};

/// An actor is fast if it covers more than this fraction of its radius in one step. A slower one
/// can slip past something only by grazing it.
const FAST_STRIDE: f32 = 0.25;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Waypoint {
    pub time: Time,
    pub position: Vec3,
}

/// An object's path, in straight lines between waypoints that are in time order. It stands still
/// before the first and after the last.
#[derive(Clone, Copy)]
pub(crate) struct Trail<'a>(pub &'a [Waypoint]);

impl Trail<'_> {
    /// How far from its last waypoint it is at `time`. Zero if it has none.
    pub fn offset_at(self, time: Time) -> Vec3 {
        let (Some(first), Some(last)) = (self.0.first(), self.0.last()) else {
            return Vec3::ZERO;
        };
        let position = match self.0.partition_point(|waypoint| waypoint.time <= time) {
            0 => first.position,
            next if next == self.0.len() => last.position,
            next => {
                let [from, to] = [self.0[next - 1], self.0[next]];
                let fraction = (time - from.time).as_secs() / (to.time - from.time).as_secs();
                from.position.lerp(to.position, fraction as f32)
            }
        };
        position - last.position
    }

    /// When it next changes course, if it does.
    pub fn next_time(self, after: Time) -> Option<Time> {
        let next = self.0.partition_point(|waypoint| waypoint.time <= after);
        Some(self.0.get(next)?.time)
    }

    /// The farthest that it ever is from its last waypoint.
    pub fn extent(self) -> f32 {
        let Some(last) = self.0.last() else {
            return 0.0;
        };
        let distances = self
            .0
            .iter()
            .map(|waypoint| waypoint.position.distance(last.position));
        distances.fold(0.0, f32::max)
    }

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }
}

/// An actor's turn at a steady rate.
#[derive(Clone, Copy)]
pub(crate) struct Swing {
    pub from: Time,
    pub until: Time,
    pub degrees: f32,
}

impl Swing {
    /// How far it has yet to turn at `time`.
    pub fn degrees_left(self, time: Time) -> f32 {
        let left = self.until - time.max(self.from);
        self.degrees * (left.as_secs() / (self.until - self.from).as_secs()) as f32
    }

    /// The end of the next part of it that is short enough to be taken as straight.
    pub fn next_time(self, after: Time) -> Option<Time> {
        const STRAIGHT_DEGREES: f32 = 3.0;
        let parts = (self.degrees.abs() / STRAIGHT_DEGREES).ceil().max(1.0) as u64;
        let part = (self.until - self.from).as_flicks().div_ceil(parts);
        let next = after.max(self.from) + Time::from_flicks(part);
        (after < self.until).then(|| next.min(self.until))
    }
}

#[derive(Default)]
pub(crate) struct Trails {
    waypoints: Vec<Waypoint>,
    /// By slot, whose trail it is and which of the waypoints.
    by_slot: Vec<Option<(ObjectId, Range<u32>)>>,
    /// By slot. Only actors that have spawns leave them.
    swings: Vec<Option<(ObjectId, Swing)>>,
    /// Whose entries to clear as the step ends.
    owners: Vec<ObjectId>,
    /// The fast actors, each with a sphere that holds its trail.
    pub actors: Grid,
}

impl Trails {
    #[inline]
    pub fn of(&self, id: ObjectId) -> Trail<'_> {
        match self.by_slot.get(id.slot()) {
            Some(Some((owner, range))) if *owner == id => {
                Trail(&self.waypoints[range.start as usize..range.end as usize])
            }
            _ => Trail(&[]),
        }
    }

    /// Starts a trail, in place of any that the object has. Only what is ahead of the clock matters.
    pub fn begin(&mut self, id: ObjectId, time: Time, position: Vec3) {
        if self.by_slot.len() <= id.slot() {
            self.by_slot.resize(id.slot() + 1, None);
        }
        let start = self.waypoints.len() as u32;
        self.by_slot[id.slot()] = Some((id, start..start + 1));
        self.waypoints.push(Waypoint { time, position });
        self.owners.push(id);
    }

    /// Adds to the trail that was begun last.
    pub fn extend(&mut self, id: ObjectId, time: Time, position: Vec3) {
        let (_, range) = self.by_slot[id.slot()]
            .as_mut()
            .expect("its trail has begun");
        debug_assert_eq!(range.end as usize, self.waypoints.len());
        let time = time.max(self.waypoints[range.end as usize - 1].time);
        range.end += 1;
        self.waypoints.push(Waypoint { time, position });
    }

    pub fn swing_of(&self, actor: ObjectId) -> Option<Swing> {
        let (owner, swing) = (*self.swings.get(actor.slot())?)?;
        (owner == actor).then_some(swing)
    }

    /// It takes the place of any that the actor has.
    pub fn set_swing(&mut self, actor: ObjectId, swing: Swing) {
        debug_assert!(swing.from < swing.until);
        if self.swings.len() <= actor.slot() {
            self.swings.resize(actor.slot() + 1, None);
        }
        self.swings[actor.slot()] = Some((actor, swing));
        self.owners.push(actor);
    }

    /// The object is no longer ahead of the clock: it has been put back, or teleported.
    pub fn forget(&mut self, id: ObjectId) {
        if let Some(entry) = self.by_slot.get_mut(id.slot()) {
            *entry = None;
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.waypoints.clear();
        while let Some(id) = self.owners.pop() {
            self.forget(id);
            self.actors.remove(id);
            if let Some(swing) = self.swings.get_mut(id.slot()) {
                *swing = None;
            }
        }
    }
}

impl Reader<'_> {
    /// The sphere that holds a body wherever it is on a trail.
    pub fn bounds_along(&self, id: ObjectId, trail: Trail<'_>) -> Option<Sphere> {
        let radius = self.bounding_radius(id) + trail.extent();
        Some(Sphere::new(self.position(id)?, radius))
    }
}

impl Sim<'_> {
    /// Whether an actor that covers this distance in one step needs a trail.
    #[inline]
    pub fn is_fast(&self, actor: ObjectId, distance: f32) -> bool {
        distance > FAST_STRIDE * self.reader().radius(actor)
    }

    #[inline]
    pub fn trail(&self, id: ObjectId) -> Trail<'_> {
        self.scratch.space.trails.of(id)
    }
}
