//! Leaps, root motion and barriers.

use glam::Vec3;

use crate::base::ids::CurveId;
use crate::base::terrain::Barrier;
use crate::base::time::Time;
use crate::content::expr::Expr;

/// What makes a dash a leap. The dash's `distance` is then the height, and its `direction` the goal.
#[derive(Debug)]
pub(crate) struct LeapDef {
    pub curve: Option<CurveId>,
    /// The share of its walking speed that steering gives the actor.
    pub steering: Expr,
}

/// Where a section has carried its actor by each moment: forward, to the left, and up.
#[derive(Debug, Default)]
pub(crate) struct RootMotion {
    /// In order of time.
    pub keys: Vec<(Time, Vec3)>,
}

impl RootMotion {
    /// It starts from nothing, goes straight from key to key, and stays at the last.
    pub fn at(&self, position: Time) -> Vec3 {
        let passed = self.keys.partition_point(|&(time, _)| time <= position);
        let before = passed.checked_sub(1).map(|index| self.keys[index]);
        let (since, from) = before.unwrap_or((Time::ZERO, Vec3::ZERO));
        let Some(&(until, to)) = self.keys.get(passed) else {
            return from;
        };
        let share = (position - since).as_secs() / (until - since).as_secs();
        from + (to - from) * share as f32
    }
}

/// A wall that a zone puts up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BarrierDef {
    pub barrier: Barrier,
    pub height: f32,
    /// How far in front of the zone it stands.
    pub ahead: f32,
}
