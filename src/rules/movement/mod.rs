//! Moves actors through the scene: steering, dashes, walks along paths, and turns.
//!
//! Motion runs ahead of the clock. It is worked out to the end of the step before the step's
//! deadlines run, so they all see that step's poses. An arrival then becomes a deadline at its own
//! time, and whoever asked for the move (its [`Mover`]) hears of it through the queue.

mod airborne;
mod arrival;
mod attach;
mod avoidance;
mod body;
mod dash;
mod leap;
mod links;
mod passing;
mod path;
mod rescaling;
mod root_motion;
mod tracking;
mod trail;
mod turn;
mod walk;
mod walker;

use glam::Vec3;

pub(crate) use attach::{
    Carried, attach, carry_all, carry_riders, detach, detach_riders, offset_in_place, release,
};
pub(crate) use body::{can_steer, steering, walking_speed};
pub(crate) use dash::{DashCollision, find_blocker, start_dash};
pub(crate) use leap::{LeapPlan, fall, start_leap};
pub(crate) use passing::leave_walls;
pub(crate) use path::nearest_reachable;
pub(crate) use rescaling::{after_rescaling, before_rescaling};
pub(crate) use root_motion::{finish_section, note_section};
pub(crate) use tracking::{lay_game_trails, move_for_game, track_game_moves};
use trail::TrailRecorder;
pub(crate) use trail::on_crossing;
pub(crate) use turn::{face, start_turn};
pub(crate) use walk::{cancel_order, order_walk, start_walk};

use super::spawns;
use crate::base::events::MoveFailure;
use crate::base::handles::ObjectId;
use crate::base::scene::{MAX_EXTENT, is_sane};
use crate::base::time::Time;
use crate::sim::{Dirty, Sim, Work};
use crate::state::{Dash, Motion, Mover, Phase, Timer};

/// What came of asking for a move. Only after `Moving` does its mover hear more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Started {
    Moving,
    Arrived,
    Failed,
}

/// Where an actor tried to go in one step, and how far the scene let it.
#[derive(Clone, Copy, Default)]
struct Travel {
    /// Zero if it stood still.
    heading: Vec3,
    displacement: Vec3,
}

/// Works out an actor's motion to the end of the step.
pub(crate) fn advance_actor(sim: &mut Sim<'_>, actor: ObjectId) {
    if !sim.reader().is_living_actor(actor) {
        return;
    }
    if motion_mut(sim, actor).is_carried_away() {
        return advance_carried_away(sim, actor);
    }
    finish_step(sim, actor, |sim, from, seconds| {
        match motion_mut(sim, actor).walk {
            Some(_) => walk::advance(sim, actor, from),
            None => steer(sim, actor, from, seconds),
        }
    });
}

/// For one that a dash, a leap or its montage moves, in that order of precedence. Its walk and its
/// steering wait, and a turn goes on.
#[inline(never)]
fn advance_carried_away(sim: &mut Sim<'_>, actor: ObjectId) {
    // Root motion keeps its place in the montage even while it does not move the body.
    let mut travel = root_motion::advance(sim, actor);
    if let Some(dash) = motion_mut(sim, actor).dash {
        // The step is not used up, so a walk catches up with it when the dash ends.
        dash::advance(sim, actor, dash);
        return turn::advance_during_dash(sim, actor);
    }
    if let Some(leap) = motion_mut(sim, actor).leap {
        travel = airborne::advance(sim, actor, leap);
    }
    finish_step(sim, actor, |_, _, _| travel);
}

/// Uses up what is left of an actor's step, and sets its velocity and facing by how it travelled.
///
/// `travel` is given when that part begins, and its seconds. It is not called if nothing is left.
#[inline(always)]
fn finish_step(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    travel: impl FnOnce(&mut Sim<'_>, Time, f32) -> Travel,
) {
    let (now, until) = (sim.now(), sim.scratch.step_end);
    let motion = motion_mut(sim, actor);
    let from = motion.moved_until.max(now);
    if from >= until {
        return;
    }
    motion.moved_until = until;

    let seconds = (until - from).as_secs() as f32;
    let travel = travel(sim, from, seconds);
    let motion = motion_mut(sim, actor);
    motion.velocity = (travel.displacement / seconds).clamp_length_max(MAX_EXTENT);

    // An actor faces the way it goes, unless it has been asked to face something else.
    if let Some(turn) = motion.turn {
        turn::advance(sim, actor, turn, from, until);
    } else if travel.heading != Vec3::ZERO {
        turn::rotate_toward(sim, actor, travel.heading, from, seconds);
    }
}

fn steer(sim: &mut Sim<'_>, actor: ObjectId, from: Time, seconds: f32) -> Travel {
    let heading = sim.state.objects[actor].controls.steer;
    if heading == Vec3::ZERO || body::is_held_back(sim, actor, Mover::Game) {
        return Travel::default();
    }
    let speed = body::scaled(sim, actor, body::speed(sim, actor));
    let offset = heading * (speed * seconds);
    let mut trail = TrailRecorder::begin(sim, actor, from, offset.length());
    let displacement = body::slide(sim, actor, offset, body::SOLID);
    trail.add(sim, offset, displacement, seconds);
    trail.finish(sim);
    Travel {
        heading,
        displacement,
    }
}

/// Ends the moves that are due now. The timer may be stale, and then none is.
pub(crate) fn on_arrival(sim: &mut Sim<'_>, actor: ObjectId) {
    if !sim.reader().is_living_actor(actor) {
        return;
    }
    let now = sim.now();
    let is_due = |time: Option<Time>| time.is_some_and(|time| time <= now);
    let clock = body::clock(sim, actor);
    let motion = motion_mut(sim, actor);
    let blocked_dash = motion.dash.take_if(|dash| is_due(dash.blocked));
    let dash = motion.dash.take_if(|dash| clock.deadline(dash.ends) <= now);
    let walk = motion.walk.take_if(|walk| is_due(walk.arrives));
    let turn = motion.turn.take_if(|turn| is_due(turn.arrives));
    // It has stood still since, so the rest of the step is free for whatever comes next.
    if walk.is_some() || turn.is_some() && motion.is_only_turning() {
        motion.moved_until = now;
    }

    if let Some(dash) = blocked_dash {
        dash::report_blocked(sim, dash.mover, dash.velocity);
    }
    let movers = [
        dash.map(|dash| dash.mover),
        walk.map(|walk| walk.mover),
        turn.map(|turn| turn.mover),
    ];
    for mover in movers.into_iter().flatten() {
        report_arrival(sim, actor, mover);
    }
    leap::land_if_due(sim, actor);
    fall_after(sim, actor, dash.or(blocked_dash));
    sim.note_motion_changed(actor);
}

/// A dash that was not horizontal may have left its actor in the air.
#[inline]
fn fall_after(sim: &mut Sim<'_>, actor: ObjectId, ended: Option<Dash>) {
    if ended.is_some_and(|dash| sim.up.height(dash.velocity) != 0.0) {
        fall(sim, actor);
    }
}

/// Stops whatever `mover` asked for, without telling it.
pub(crate) fn stop(sim: &mut Sim<'_>, actor: ObjectId, mover: Mover) {
    if !sim.reader().is_living_actor(actor) {
        return;
    }
    let dash = motion_mut(sim, actor).dash;
    if dash.is_some_and(|dash| dash.mover == mover) {
        dash::rewind(sim, actor);
    }
    let motion = motion_mut(sim, actor);
    motion.walk.take_if(|walk| walk.mover == mover);
    let dash = motion.dash.take_if(|dash| dash.mover == mover);
    motion.turn.take_if(|turn| turn.mover == mover);
    // Nothing stops a leap but the ground.
    if let Some(leap) = &mut motion.leap {
        leap.mover.take_if(|waiting| *waiting == mover);
    }
    fall_after(sim, actor, dash);
    sim.note_motion_changed(actor);
}

/// Fails every move of an actor that has died or is being despawned.
pub(crate) fn halt(sim: &mut Sim<'_>, actor: ObjectId) {
    // A corpse lies where it fell. A despawned body may already be gone from the scene.
    if sim.state.is_actor(actor) {
        dash::rewind(sim, actor);
    }
    let leaper = leap::drop_dead(sim, actor);
    let motion = motion_mut(sim, actor);
    motion.root_moved = None;
    let movers = [
        leaper,
        motion.walk.take().map(|walk| walk.mover),
        motion.dash.take().map(|dash| dash.mover),
        motion.turn.take().map(|turn| turn.mover),
    ];
    let reason = match sim.state.is_actor(actor) {
        true => MoveFailure::Died,
        false => MoveFailure::Despawned,
    };
    for mover in movers.into_iter().flatten() {
        report_reason(sim, actor, mover, reason);
    }
    sim.note_motion_changed(actor);
}

/// Moves an actor, a projectile or a zone in no time. Returns where it is now, or `None` if it has
/// been despawned or the scene has no room for it.
pub(crate) fn teleport(sim: &mut Sim<'_>, id: ObjectId, to: Vec3) -> Option<Vec3> {
    let is_actor = sim.state.present(id)?.is_actor();
    // A rider leaves its carrier behind, and a carrier takes its riders along.
    release(sim, id);
    let landed = match is_actor {
        true => teleport_actor(sim, id, to),
        false => teleport_spawn(sim, id, to),
    };
    carry_riders(sim, id, Carried::AtOnce);
    landed
}

fn teleport_spawn(sim: &mut Sim<'_>, id: ObjectId, to: Vec3) -> Option<Vec3> {
    spawns::rewind_flight(sim, id);
    sim.note_teleport(id);
    sim.state.objects[id].pose.as_mut()?.position = to;
    sim.mark_dirty(id, Dirty::POSE);
    sim.state.index_place(sim.defs, id);
    spawns::bring_catchers_along(sim, id);
    spawns::scan_zone(sim, id);
    spawns::predict_for_zone(sim, id);
    Some(to)
}

fn teleport_actor(sim: &mut Sim<'_>, actor: ObjectId, to: Vec3) -> Option<Vec3> {
    rewind_for_teleport(sim, actor);
    leap::lose_momentum(sim, actor, None);
    // A walk goes on, by a new path.
    motion_mut(sim, actor).path.clear();
    let entity = sim.state.objects[actor].entity;
    let landed = sim.scene.teleport(sim.world, entity, to);
    sim.note_position(actor);
    spawns::bring_catchers_along(sim, actor);
    landed.filter(|&position| is_sane(position))
}

/// Puts an actor where it is at this instant, just before it vanishes from there.
fn rewind_for_teleport(sim: &mut Sim<'_>, actor: ObjectId) {
    let has_trail = !sim.trail(actor).is_empty();
    dash::rewind(sim, actor);
    // A walker is not put back, so it may not be there yet.
    if has_trail && sim.trail(actor).offset_at(sim.now()) == Vec3::ZERO {
        // It may have run into a zone, which was to find it as the step ends.
        spawns::enter_zones_at(sim, actor);
    }
    sim.note_teleport(actor);
}

#[inline]
fn motion_mut<'s>(sim: &'s mut Sim<'_>, actor: ObjectId) -> &'s mut Motion {
    let motion = sim.state.objects[actor].motion_mut();
    motion.expect("only actors walk, dash and turn")
}

/// When a move that began at `began`, and is over at `exact`, counts as having arrived.
///
/// A move lasts whole milliseconds, as every other duration does. It rounds up, since an earlier
/// time may lie in a step that is over, and to at least one, so that moves which start each other
/// cannot stop the clock.
fn arrival_time(began: Time, exact: Time) -> Time {
    /// Being late by this tenth of a millisecond is rounding, and does not cost a whole one.
    const ROUNDING: Time = Time::from_hz(10_000);
    let flicks = (exact - began - ROUNDING).as_flicks();
    let millis = flicks.div_ceil(Time::from_millis(1).as_flicks());
    began + Time::from_millis(millis.max(1))
}

fn schedule_arrival(sim: &mut Sim<'_>, actor: ObjectId, time: Time) {
    let timer = Timer::Arrival(actor);
    sim.state.timers.schedule(time, Phase::Wake, timer);
}

fn report_arrival(sim: &mut Sim<'_>, object: ObjectId, mover: Mover) {
    sim.enqueue(Work::MoveEnded {
        object,
        mover,
        failure: None,
    });
}

/// For a move that something else has cut short.
fn report_failure(sim: &mut Sim<'_>, object: ObjectId, mover: Mover) {
    report_reason(sim, object, mover, MoveFailure::Stopped);
}

fn report_reason(sim: &mut Sim<'_>, object: ObjectId, mover: Mover, reason: MoveFailure) {
    sim.enqueue(Work::MoveEnded {
        object,
        mover,
        failure: Some(reason),
    });
}
