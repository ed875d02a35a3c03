//! Stores a way through the air.

use super::objects::store_mover;
use super::{Capture, name};
use crate::base::terrain::{Link, LinkKind};
use crate::base::time::Time;
use crate::persist::v2;
use crate::state::{Arc, Leap};

impl Capture<'_> {
    pub(super) fn leap(&self, leap: Leap) -> v2::Leap {
        let Leap {
            mover,
            arc,
            speed,
            began,
            since,
            lands,
            took_off,
            is_over_flat,
            fallen_for,
            through_actors,
            steering,
        } = leap;
        v2::Leap {
            mover: mover.map(store_mover),
            arc: arc.map(|arc| self.arc(arc)),
            speed,
            began: began.as_flicks(),
            since: since.as_flicks(),
            lands: lands.map(Time::as_flicks),
            took_off: took_off.into(),
            is_over_flat,
            fallen_for,
            through_actors,
            steering,
        }
    }

    fn arc(&self, arc: Arc) -> v2::Arc {
        let Arc {
            seconds,
            elapsed,
            goal,
            gravity,
            curve,
        } = arc;
        v2::Arc {
            seconds,
            elapsed,
            goal: goal.map(|(goal, speed)| (goal.into(), speed)),
            gravity,
            curve: curve.map(|(curve, scale)| (name(&self.defs.curves, curve), scale)),
        }
    }
}

pub(super) fn link(Link { from, to, kind }: Link) -> v2::Link {
    v2::Link {
        from: from.into(),
        to: to.into(),
        is_drop: kind == LinkKind::Drop,
    }
}
