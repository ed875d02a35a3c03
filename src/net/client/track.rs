//! Where a stand-in is at any moment, from the places that the server has given for it.

use std::collections::VecDeque;

use crate::base::scene::{MAX_EXTENT, Pose};
use crate::base::time::Time;
use crate::net::settings::Cadence;
use crate::net::stand_in::Place;

/// How long one that was moving is carried on without news.
const CARRIED_FOR: Time = Time::from_millis(400);
const MOST_PLACES: usize = 96;

#[derive(Default)]
pub(super) struct Track {
    /// Each with its step, oldest first.
    places: VecDeque<(f64, Place)>,
}

fn pose_of(place: Place) -> Option<Pose> {
    match place {
        Place::Nowhere => None,
        Place::Moving(pose) | Place::Stopped(pose) | Place::Resting(pose) => Some(pose),
        Place::Flying(position, velocity) => Some(Pose::at(position).facing(velocity)),
    }
}

/// `share` may be beyond 1, which carries the position on but not the turn.
pub(super) fn blend(from: Pose, to: Pose, share: f32) -> Pose {
    let facing = from.facing.lerp(to.facing, share.min(1.0));
    let position = from.position + (to.position - from.position) * share;
    Pose::new(position, facing.normalize_or(to.facing))
}

impl Track {
    pub fn add(&mut self, step: u64, place: Place, cadence: Cadence) {
        let step = step as f64;
        let update_before = step - cadence.update_interval as f64;
        match self.places.back() {
            Some(&(last, _)) if last >= step => return,
            // Nothing is sent of one that is still, so it was there until lately.
            Some(&(last, still @ (Place::Stopped(_) | Place::Resting(_))))
                if last < update_before =>
            {
                self.places.push_back((update_before, still));
            }
            _ => {}
        }
        self.places.push_back((step, place));
        let excess = self.places.len().saturating_sub(MOST_PLACES);
        self.places.drain(..excess);
    }

    /// The latest place at or before `step`, or else the first.
    fn index_at(&self, step: f64) -> usize {
        let after = self.places.iter().rposition(|&(at, _)| at <= step);
        after.unwrap_or(0)
    }

    pub fn velocity_at(&self, step: f64) -> Option<glam::Vec3> {
        match self.places.get(self.index_at(step))?.1 {
            Place::Flying(_, velocity) => Some(velocity),
            _ => None,
        }
    }

    #[inline]
    pub fn pose_at(&self, step: f64, cadence: Cadence) -> Option<Pose> {
        match *self.places.back()? {
            (since, Place::Stopped(pose) | Place::Resting(pose)) if since <= step => Some(pose),
            _ => self.pose_on_the_way(step, cadence),
        }
    }

    fn pose_on_the_way(&self, step: f64, cadence: Cadence) -> Option<Pose> {
        let index = self.index_at(step);
        let (since, place) = *self.places.get(index)?;
        let pose = pose_of(place)?;
        let elapsed = (step - since).max(0.0);
        let known = |index: usize| {
            let (at, place) = *self.places.get(index)?;
            Some((at, pose_of(place)?))
        };
        let moved = match (place, known(index + 1)) {
            (Place::Flying(_, velocity), _) => {
                let seconds = (elapsed * cadence.step.as_secs()) as f32;
                Pose::new(pose.position + velocity * seconds, pose.facing)
            }
            (_, Some((until, next))) if next != pose => {
                blend(pose, next, (elapsed / (until - since)) as f32)
            }
            (Place::Moving(_), None) => match index.checked_sub(1).and_then(known) {
                Some((before, earlier)) => {
                    let carried = elapsed.min(cadence.steps_in(CARRIED_FOR) as f64);
                    // No further than it last went, in case that was a teleport.
                    let share = (carried / (since - before)).min(2.0);
                    blend(earlier, pose, 1.0 + share as f32)
                }
                None => pose,
            },
            _ => pose,
        };
        let edge = glam::Vec3::splat(MAX_EXTENT);
        Some(Pose::new(moved.position.clamp(-edge, edge), moved.facing))
    }
}
