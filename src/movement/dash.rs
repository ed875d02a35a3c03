//! Dashes: straight moves that take a set time, whatever the actor's speed or state.

use glam::Vec3;

use super::{SOLID, Started, arrival, slack};
use crate::handles::ThingId;
use crate::scene::{Channels, MAX_EXTENT};
use crate::sim::{Sim, Work};
use crate::state::{Dash, Mover, Phase, Thing, Timer};
use crate::time::Time;

/// A move that slid along several surfaces is shortened this many times to find the first.
const TRIES: usize = 4;

/// How a dash treats what is in its way.
#[derive(Clone, Copy)]
pub(crate) struct Manner {
    pub through_actors: bool,
    /// Whether it ends at the first thing that it touches, and does not slide along it.
    pub stops: bool,
}

impl Manner {
    fn of(dash: &Dash) -> Self {
        Self {
            through_actors: dash.through_actors,
            stops: dash.stops,
        }
    }

    fn blocked_by(self) -> Channels {
        if self.through_actors {
            Channels::MOVEMENT
        } else {
            SOLID
        }
    }
}

impl Sim<'_> {
    /// Covers `offset` in `length`, in place of any dash that it is on. With no length it is a
    /// jump, which replaces nothing.
    pub fn dash(
        &mut self,
        id: ThingId,
        mover: Mover,
        offset: Vec3,
        length: Time,
        manner: Manner,
    ) -> Started {
        let now = self.now();
        let Some(motion) = self.motion(id) else {
            return Started::Failed;
        };
        motion.path.clear();
        self.rewind_dash(id);
        if length == Time::ZERO {
            let (_, blocked) = self.drive(id, offset, manner);
            self.note_jump(id);
            if blocked.is_some() {
                self.cut_dash(mover, true);
                return Started::Moving;
            }
            return Started::Arrived;
        }
        let dash = Dash {
            mover,
            velocity: (offset / length.as_secs() as f32).clamp_length_max(MAX_EXTENT),
            began: now,
            since: now,
            last_leg: (now, Vec3::ZERO),
            ends: now + length,
            blocked: None,
            through_actors: manner.through_actors,
            stops: manner.stops,
        };
        let replaced = self.motion(id).and_then(|it| it.dash.replace(dash));
        match (replaced.map(|old| old.mover), mover) {
            // A run does not interrupt itself.
            (Some(old @ Mover::Step(theirs, _)), Mover::Step(own, _)) if theirs == own => {
                self.tell_mover(id, Some(old), false)
            }
            (Some(old), _) => self.cut_dash(old, false),
            (None, _) => {}
        }
        self.state
            .timers
            .schedule(dash.ends, Phase::Wake, Timer::Arrival(id));
        self.note_motion_changed(id);
        Started::Moving
    }

    pub(super) fn cut_dash(&mut self, mover: Mover, is_blocked: bool) {
        if let Mover::Step(run, token) = mover {
            self.enqueue(Work::DashCut {
                run,
                token,
                is_blocked,
            });
        }
    }

    /// Works out a dash to the end of the step.
    pub(super) fn advance_dash(&mut self, id: ThingId, mut dash: Dash) -> Option<()> {
        let (from, reached) = (dash.since, self.scratch.step_end.min(dash.ends));
        (dash.blocked.is_none() && from < reached).then_some(())?;
        let offset = dash.velocity * (reached - from).as_secs() as f32;
        let (went, blocked) = self.drive(id, offset, Manner::of(&dash));
        (dash.since, dash.last_leg) = (reached, (from, went));
        if let Some(share) = blocked {
            let touches = from + (reached - from).scaled(share.into());
            let at = arrival(dash.began, touches).max(from).min(dash.ends);
            dash.blocked = Some(at);
            self.state
                .timers
                .schedule(at, Phase::Wake, Timer::Arrival(id));
        }
        let motion = self.motion(id)?;
        (motion.dash, motion.velocity) = (Some(dash), dash.velocity);
        Some(())
    }

    /// Takes back the part of a dash that was worked out ahead of the clock.
    pub(super) fn rewind_dash(&mut self, id: ThingId) -> Option<()> {
        let now = self.now();
        let motion = self.state.things.get_mut(id).and_then(Thing::motion_mut)?;
        let dash = motion.dash.as_mut().filter(|dash| dash.since > now)?;
        let old = *dash;
        (dash.since, dash.last_leg, dash.blocked) = (now, (now, Vec3::ZERO), None);

        let ((from, went), manner) = (old.last_leg, Manner::of(&old));
        let travel = |length: Time| old.velocity * length.as_secs() as f32;
        if went.distance(travel(old.since - from)) <= slack(self.look().position(id)?) {
            self.push(id, -travel(old.since - now), manner.blocked_by());
        } else {
            // It did not go straight, so the leg is made again from its start.
            self.push(id, -went, Channels::empty());
            self.drive(id, travel(now - from), manner);
        }
        self.note_motion_changed(id);
        Some(())
    }

    /// Returns how far it went and, if it stopped at something, after what share of `offset`.
    fn drive(&mut self, id: ThingId, offset: Vec3, manner: Manner) -> (Vec3, Option<f32>) {
        let start = manner.stops.then(|| self.look().position(id)).flatten();
        let mut went = self.push(id, offset, manner.blocked_by());
        let Some(noise) = start.map(|start| slack(start) + slack(offset)) else {
            return (went, None);
        };
        let mut share = None;
        for _ in 0..TRIES {
            let tried = offset * share.unwrap_or(1.0);
            let lost = self.up.level(tried - went);
            if lost.length() <= noise || lost.dot(tried) <= 0.0 {
                break;
            }
            // A slide loses just the part of the remaining move that points into the surface.
            let remaining = (lost.length_squared() / lost.dot(tried)).min(1.0);
            let shorter = share.unwrap_or(1.0) * (1.0 - remaining);
            went += self.push(id, -went, Channels::empty());
            went += self.push(id, offset * shorter, manner.blocked_by());
            share = Some(shorter);
        }
        (went, share)
    }
}
