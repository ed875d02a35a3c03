//! Moves actors through the scene: steering, dashes, walks along paths, and turns.
//!
//! Motion is worked out to the end of the step before the step's deadlines run, so they see that
//! step's poses. An arrival becomes a deadline at its own time.

mod dash;
mod turn;
mod walk;

use glam::Vec3;

pub(crate) use dash::DashCollision;
pub(crate) use dash::start_dash;
pub(crate) use turn::{face, start_turn};
pub(crate) use walk::start_walk;

use super::spawns;
use crate::base::handles::ObjectId;
use crate::base::scene::{Channels, MAX_EXTENT, is_sane};
use crate::base::time::Time;
use crate::content::{ActorDef, TagRule};
use crate::sim::{Sim, Work};
use crate::state::{Life, Motion, Mover, Object};

/// What came of asking for a move. Only after `Moving` does its mover hear more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Started {
    Moving,
    Arrived,
    Failed,
}

const SOLID: Channels = Channels::MOVEMENT.union(Channels::ACTORS);

/// Rounding in a distance, as a share of the coordinates.
const ROUNDING: f32 = 1e-6;
/// Rounding in the time of an arrival: a tenth of a millisecond.
const TIME_ROUNDING: Time = Time::from_hz(10_000);

fn slack(point: Vec3) -> f32 {
    ROUNDING * (10.0 + point.abs().max_element())
}

/// Makes a move last whole milliseconds, as every other duration does. It rounds up, since an
/// earlier time may lie in a step that is over, and to at least one, so that moves which start
/// each other cannot stop the clock.
fn arrival(began: Time, exact: Time) -> Time {
    let length = (exact - began - TIME_ROUNDING).as_flicks();
    began + Time::from_millis(length.div_ceil(Time::from_millis(1).as_flicks()).max(1))
}

#[inline]
fn motion_mut<'s>(sim: &'s mut Sim<'_>, id: ObjectId) -> Option<&'s mut Motion> {
    sim.state
        .objects
        .get_mut(id)
        .filter(|object| object.life == Life::Alive)?
        .motion_mut()
}

#[inline]
fn actor_def<'a>(sim: &Sim<'a>, id: ObjectId) -> Option<&'a ActorDef> {
    sim.defs.templates[sim.state.objects.get(id)?.template].actor()
}

#[inline]
fn has_tag_rule(sim: &Sim<'_>, id: ObjectId, says: impl Fn(&TagRule) -> bool) -> bool {
    let mut rules = sim.defs.tag_rules.iter();
    (sim.state.objects.get(id))
        .is_some_and(|object| rules.any(|rule| says(rule) && object.tags.has(rule.tag)))
}

/// Whether only steps may move it.
#[inline]
fn is_uncontrolled(sim: &Sim<'_>, id: ObjectId) -> bool {
    has_tag_rule(sim, id, |rule| rule.uncontrolled)
}

/// Whether a walk that `mover` asked for must wait. Steering counts as the game's.
#[inline]
fn is_held_back(sim: &Sim<'_>, id: ObjectId, mover: Mover) -> bool {
    has_tag_rule(sim, id, |rule| {
        rule.immobile || rule.uncontrolled && !mover.is_step()
    })
}

/// Where its controls steer it, if they count.
pub(crate) fn steering(sim: &Sim<'_>, id: ObjectId) -> Vec3 {
    let object = sim.state.objects.get(id);
    (object.filter(|_| !is_uncontrolled(sim, id))).map_or(Vec3::ZERO, |it| it.controls.steer)
}

#[inline]
fn speed_of(sim: &Sim<'_>, id: ObjectId, def: &ActorDef) -> f32 {
    def.speed
        .as_ref()
        .map_or(0.0, |speed| sim.eval(id).length(speed))
}

/// Returns how far the scene let it go.
#[inline]
fn move_body(sim: &mut Sim<'_>, id: ObjectId, offset: Vec3, blocked_by: Channels) -> Vec3 {
    let Some(entity) = sim
        .state
        .entity_of(id)
        .filter(|_| is_sane(offset) && offset != Vec3::ZERO)
    else {
        return Vec3::ZERO;
    };
    Some(sim.scene.move_by(sim.world, entity, offset, blocked_by))
        .filter(|&went| is_sane(went))
        .unwrap_or_default()
}

fn notify_mover(sim: &mut Sim<'_>, object: ObjectId, mover: Option<Mover>, arrived: bool) {
    if let Some(mover) = mover {
        sim.enqueue(Work::MoveEnded {
            object,
            mover,
            arrived,
        });
    }
}

/// Stops whatever `mover` asked for, without telling it.
pub(crate) fn stop(sim: &mut Sim<'_>, id: ObjectId, mover: Mover) {
    let dash = motion_mut(sim, id).and_then(|motion| motion.dash);
    if dash.is_some_and(|dash| dash.mover == mover) {
        dash::rewind_dash(sim, id);
    }
    if let Some(motion) = motion_mut(sim, id) {
        motion.walk.take_if(|walk| walk.mover == mover);
        motion.dash.take_if(|dash| dash.mover == mover);
        motion.turn.take_if(|turn| turn.mover == mover);
        spawns::note_motion_changed(sim, id);
    }
}

/// Fails every move of an actor that has died or is being despawned.
pub(crate) fn halt(sim: &mut Sim<'_>, id: ObjectId) {
    if sim.state.present(id).is_some() {
        dash::rewind_dash(sim, id);
    }
    if let Some(motion) = sim.state.objects.get_mut(id).and_then(Object::motion_mut) {
        let (walk, dash, turn) = (motion.walk.take(), motion.dash.take(), motion.turn.take());
        for mover in [
            walk.map(|it| it.mover),
            dash.map(|it| it.mover),
            turn.map(|it| it.mover),
        ] {
            notify_mover(sim, id, mover, false);
        }
    }
    spawns::note_motion_changed(sim, id);
}

pub(crate) fn on_arrival(sim: &mut Sim<'_>, id: ObjectId) {
    let now = sim.now();
    let Some(motion) = motion_mut(sim, id) else {
        return;
    };
    let is_due = |arrives: Option<Time>| arrives.is_some_and(|arrives| arrives <= now);
    let blocked = motion.dash.take_if(|dash| is_due(dash.blocked));
    let dash = motion
        .dash
        .take_if(|dash| dash.ends <= now)
        .map(|dash| dash.mover);
    let walk = motion
        .walk
        .take_if(|walk| is_due(walk.arrives))
        .map(|walk| walk.mover);
    let turn = motion
        .turn
        .take_if(|turn| is_due(turn.arrives))
        .map(|turn| turn.mover);
    // It has stood still since, so the rest of the step is free for whatever comes next.
    let is_still = motion.walk.is_none() && motion.velocity == Vec3::ZERO;
    if walk.is_some() || turn.is_some() && is_still {
        motion.moved_until = now;
    }
    if let Some(dash) = blocked {
        dash::cut_dash(sim, dash.mover, true);
    }
    [dash, walk, turn]
        .into_iter()
        .for_each(|mover| notify_mover(sim, id, mover, true));
    spawns::note_motion_changed(sim, id);
}

/// Returns where it is now.
pub(crate) fn teleport(sim: &mut Sim<'_>, id: ObjectId, to: Vec3) -> Option<Vec3> {
    sim.state.present(id)?;
    dash::rewind_dash(sim, id);
    spawns::rewind_flight(sim, id);
    sim.note_teleport(id);
    let object = sim.state.objects.get_mut(id)?;
    let entity = object.entity.0;
    if let Some(motion) = object.motion_mut() {
        motion.path.clear();
        return sim
            .scene
            .teleport(sim.world, entity, to)
            .filter(|&at| is_sane(at));
    }
    object.pose.as_mut()?.position = to;
    sim.mark_dirty(id, crate::sim::Dirty::POSE);
    spawns::scan_zone(sim, id);
    Some(to)
}

/// Works out an actor's motion to the end of the step.
pub(crate) fn advance_actor(sim: &mut Sim<'_>, id: ObjectId) -> Option<()> {
    let (def, now, until) = (actor_def(sim, id)?, sim.now(), sim.scratch.step_end);
    // Whatever follows a dash catches up with the step when the dash ends.
    if let Some(dash) = motion_mut(sim, id)?.dash {
        return dash::advance_dash(sim, id, dash);
    }
    let object = sim.state.objects.get(id)?;
    let (motion, steer) = (object.motion()?, object.controls.steer);
    let (from, walks, turns) = (
        motion.moved_until.max(now),
        motion.walk.is_some(),
        motion.turn.is_some(),
    );
    if from >= until {
        return None;
    }
    motion_mut(sim, id)?.moved_until = until;
    let seconds = (until - from).as_secs() as f32;
    let heading = match walks {
        true => walk::advance_walk(sim, id, def, from),
        false if steer == Vec3::ZERO || is_held_back(sim, id, Mover::Game) => None,
        false => Some((
            steer,
            move_body(sim, id, steer * (speed_of(sim, id, def) * seconds), SOLID),
        )),
    };
    motion_mut(sim, id)?.velocity = heading.map_or(Vec3::ZERO, |(_, went)| {
        (went / seconds).clamp_length_max(MAX_EXTENT)
    });
    if turns {
        turn::advance_turn(sim, id, def, from);
    } else {
        turn::turn_toward(sim, id, def, heading?.0, seconds);
    }
    Some(())
}
