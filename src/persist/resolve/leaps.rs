//! Resolves a way through the air.

use super::Resolver;
use super::motion::resolve_mover;
use crate::base::scene::MAX_EXTENT;
use crate::base::terrain::Link;
use crate::base::time::Time;
use crate::persist::v2;
use crate::state::{Arc, Leap};

const WHAT: &str = "its leap";

impl Resolver<'_> {
    /// Such as a speed or a time, which is never below zero.
    fn amount(&self, amount: f32) -> f32 {
        self.check_range((0.0..=f32::MAX).contains(&amount), WHAT);
        amount
    }

    pub(super) fn leap(&self, leap: &v2::Leap) -> Leap {
        let v2::Leap {
            mover,
            ref arc,
            speed,
            began,
            since,
            lands,
            took_off,
            is_over_flat,
            fallen_for,
            through_actors,
            steering,
        } = *leap;
        self.check_range(speed.abs() <= MAX_EXTENT, WHAT);
        Leap {
            mover: mover.map(resolve_mover),
            arc: arc.as_ref().map(|arc| self.arc(arc)),
            speed,
            began: Time::from_flicks(began),
            since: Time::from_flicks(since),
            lands: lands.map(Time::from_flicks),
            took_off: self.position(took_off, WHAT),
            is_over_flat,
            fallen_for: self.amount(fallen_for),
            through_actors,
            steering: self.amount(steering),
        }
    }

    /// Without a curve that the content no longer has, it goes on in a straight line.
    fn arc(&self, arc: &v2::Arc) -> Arc {
        let v2::Arc {
            seconds,
            elapsed,
            goal,
            gravity,
            ref curve,
        } = *arc;
        self.check_range(elapsed < seconds, WHAT);
        Arc {
            seconds: self.amount(seconds),
            elapsed: self.amount(elapsed),
            goal: goal.map(|(goal, speed)| (self.position(goal, WHAT), self.amount(speed))),
            gravity: self.amount(gravity),
            curve: curve.as_ref().and_then(|(name, scale)| {
                Some((self.defs.curves.find(name)?, self.amount(*scale)))
            }),
        }
    }

    pub(super) fn link(&self, &v2::Link { from, to, is_drop }: &v2::Link) -> Link {
        let [from, to] = [from, to].map(|end| self.position(end, "its path"));
        match is_drop {
            true => Link::drop(from, to),
            false => Link::jump(from, to),
        }
    }
}
