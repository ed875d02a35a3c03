//! Dashes: straight moves that take a set time, whatever the actor's speed or state.

use glam::Vec3;

use super::{SOLID, Started, arrival, motion_mut, move_body, notify_mover, slack};
use crate::base::handles::ObjectId;
use crate::base::scene::{Channels, MAX_EXTENT};
use crate::base::time::Time;
use crate::rules::spawns;
use crate::sim::{Sim, Work};
use crate::state::{Dash, Mover, Object, Phase, Timer};

/// A move that slid along several surfaces is shortened this many times to find the first.
const TRIES: usize = 4;

/// How a dash treats what is in its way.
#[derive(Clone, Copy)]
pub(crate) struct DashCollision {
    pub through_actors: bool,
    /// Whether it ends at the first thing that it touches, and does not slide along it.
    pub stops: bool,
}

impl DashCollision {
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

/// Covers `offset` in `length`, in place of any dash that it is on. With no length it is a
/// jump, which replaces nothing.
pub(crate) fn start_dash(
    sim: &mut Sim<'_>,
    id: ObjectId,
    mover: Mover,
    offset: Vec3,
    length: Time,
    manner: DashCollision,
) -> Started {
    let now = sim.now();
    let Some(motion) = motion_mut(sim, id) else {
        return Started::Failed;
    };
    motion.path.clear();
    rewind_dash(sim, id);
    if length == Time::ZERO {
        let (_, blocked) = drive(sim, id, offset, manner);
        sim.note_teleport(id);
        if blocked.is_some() {
            cut_dash(sim, mover, true);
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
    let replaced = motion_mut(sim, id).and_then(|it| it.dash.replace(dash));
    match (replaced.map(|old| old.mover), mover) {
        // A run does not interrupt itself.
        (Some(old @ Mover::Step(theirs, _)), Mover::Step(own, _)) if theirs == own => {
            notify_mover(sim, id, Some(old), false)
        }
        (Some(old), _) => cut_dash(sim, old, false),
        (None, _) => {}
    }
    sim.state
        .timers
        .schedule(dash.ends, Phase::Wake, Timer::Arrival(id));
    spawns::note_motion_changed(sim, id);
    Started::Moving
}

pub(super) fn cut_dash(sim: &mut Sim<'_>, mover: Mover, is_blocked: bool) {
    if let Mover::Step(run, token) = mover {
        sim.enqueue(Work::DashCut {
            run,
            token,
            is_blocked,
        });
    }
}

/// Works out a dash to the end of the step.
pub(super) fn advance_dash(sim: &mut Sim<'_>, id: ObjectId, mut dash: Dash) -> Option<()> {
    let (from, reached) = (dash.since, sim.scratch.step_end.min(dash.ends));
    (dash.blocked.is_none() && from < reached).then_some(())?;
    let offset = dash.velocity * (reached - from).as_secs() as f32;
    let (went, blocked) = drive(sim, id, offset, DashCollision::of(&dash));
    (dash.since, dash.last_leg) = (reached, (from, went));
    if let Some(share) = blocked {
        let touches = from + (reached - from).scaled(share.into());
        let at = arrival(dash.began, touches).max(from).min(dash.ends);
        dash.blocked = Some(at);
        sim.state
            .timers
            .schedule(at, Phase::Wake, Timer::Arrival(id));
    }
    let motion = motion_mut(sim, id)?;
    (motion.dash, motion.velocity) = (Some(dash), dash.velocity);
    Some(())
}

/// Takes back the part of a dash that was worked out ahead of the clock.
pub(super) fn rewind_dash(sim: &mut Sim<'_>, id: ObjectId) -> Option<()> {
    let now = sim.now();
    let motion = sim.state.objects.get_mut(id).and_then(Object::motion_mut)?;
    let dash = motion.dash.as_mut().filter(|dash| dash.since > now)?;
    let old = *dash;
    (dash.since, dash.last_leg, dash.blocked) = (now, (now, Vec3::ZERO), None);

    let ((from, went), manner) = (old.last_leg, DashCollision::of(&old));
    let travel = |length: Time| old.velocity * length.as_secs() as f32;
    if went.distance(travel(old.since - from)) <= slack(sim.reader().position(id)?) {
        move_body(sim, id, -travel(old.since - now), manner.blocked_by());
    } else {
        // It did not go straight, so the leg is made again from its start.
        move_body(sim, id, -went, Channels::empty());
        drive(sim, id, travel(now - from), manner);
    }
    spawns::note_motion_changed(sim, id);
    Some(())
}

/// Returns how far it went and, if it stopped at something, after what share of `offset`.
fn drive(
    sim: &mut Sim<'_>,
    id: ObjectId,
    offset: Vec3,
    manner: DashCollision,
) -> (Vec3, Option<f32>) {
    let start = manner.stops.then(|| sim.reader().position(id)).flatten();
    let mut went = move_body(sim, id, offset, manner.blocked_by());
    let Some(noise) = start.map(|start| slack(start) + slack(offset)) else {
        return (went, None);
    };
    let mut share = None;
    for _ in 0..TRIES {
        let tried = offset * share.unwrap_or(1.0);
        let lost = sim.up.level(tried - went);
        if lost.length() <= noise || lost.dot(tried) <= 0.0 {
            break;
        }
        // A slide loses just the part of the remaining move that points into the surface.
        let remaining = (lost.length_squared() / lost.dot(tried)).min(1.0);
        let shorter = share.unwrap_or(1.0) * (1.0 - remaining);
        went += move_body(sim, id, -went, Channels::empty());
        went += move_body(sim, id, offset * shorter, manner.blocked_by());
        share = Some(shorter);
    }
    (went, share)
}
