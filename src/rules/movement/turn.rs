//! Turns actors, at once or at their turn rate.

use glam::Vec3;

use super::{Started, arrival_time, body, motion_mut, report_failure, schedule_arrival, trail};
use crate::base::handles::ObjectId;
use crate::base::time::Time;
use crate::rules::spawns;
use crate::sim::{Dirty, Sim};
use crate::state::{Goal, Mover, Turn};

/// Directions whose dot product is above this are the same.
const ALIGNED: f32 = 1.0 - 1e-6;

/// Turns an actor, a projectile or a zone at once. Only a projectile can face up or down.
pub(crate) fn face(sim: &mut Sim<'_>, id: ObjectId, direction: Vec3) {
    if sim.state.present(id).is_none() {
        return;
    }
    spawns::turn_flight(sim, id, direction);
    let Some(facing) = sim.up.level(direction).try_normalize() else {
        return;
    };
    let object = &mut sim.state.objects[id];
    if let Some(pose) = &mut object.pose {
        pose.facing = facing;
        sim.mark_dirty(id, Dirty::POSE);
        spawns::scan_zone(sim, id);
    } else {
        sim.scene.face(sim.world, object.entity, facing);
    }
    super::carry_riders(sim, id, super::Carried::AtOnce);
}

/// Starts turning at the actor's turn rate, in place of any turn that it is on.
pub(crate) fn start_turn(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    mover: Mover,
    toward: Goal,
) -> Started {
    let reader = sim.reader();
    if !reader.is_living_actor(actor) {
        return Started::Failed;
    }
    let (Some(pose), Some(point)) = (reader.pose(actor), reader.goal_point(toward)) else {
        return Started::Failed;
    };
    let offset = sim.up.level(point - pose.position);
    let direction = offset.normalize_or(pose.facing);
    let turns_at_once =
        body::actor_def(sim, actor).turn_rate.is_none() && may_turn(sim, actor, mover);
    let is_done = turns_at_once || direction.dot(pose.facing) > ALIGNED;

    let turn = (!is_done).then_some(Turn {
        mover,
        toward,
        began: sim.now(),
        arrives: None,
    });
    if let Some(replaced) = std::mem::replace(&mut motion_mut(sim, actor).turn, turn) {
        report_failure(sim, actor, replaced.mover);
    }
    sim.note_motion_changed(actor);
    if !is_done {
        return Started::Moving;
    }
    face(sim, actor, direction);
    Started::Arrived
}

/// Works out a turn, if there is one, for as long as the dash lasts in this step. The rest of the
/// step is left to whatever follows the dash.
pub(super) fn advance_during_dash(sim: &mut Sim<'_>, actor: ObjectId) {
    let now = sim.now();
    let step_end = sim.scratch.step_end;
    let clock = body::clock(sim, actor);
    let motion = motion_mut(sim, actor);
    let (Some(turn), Some(dash)) = (motion.turn, motion.dash) else {
        return;
    };
    let from = motion.moved_until.max(now);
    let until = step_end.min(dash.blocked.unwrap_or(clock.deadline(dash.ends)));
    if from < until && turn.arrives.is_none() {
        motion.moved_until = until;
        advance(sim, actor, turn, from, until);
    }
}

/// Works out a turn between two times.
pub(super) fn advance(sim: &mut Sim<'_>, actor: ObjectId, mut turn: Turn, from: Time, until: Time) {
    if turn.arrives.is_some() || !may_turn(sim, actor, turn.mover) {
        return;
    }
    let reader = sim.reader();
    let (Some(position), Some(point)) = (reader.position(actor), reader.goal_point(turn.toward))
    else {
        // What it was turning to has gone.
        motion_mut(sim, actor).turn = None;
        report_failure(sim, actor, turn.mover);
        sim.note_motion_changed(actor);
        return;
    };
    let seconds = (until - from).as_secs() as f32;
    let Some(seconds_taken) = rotate_toward(sim, actor, point - position, from, seconds) else {
        return;
    };

    let exact = from + Time::from_exact_secs(seconds_taken.into());
    let arrives = arrival_time(turn.began, exact).max(from);
    turn.arrives = Some(arrives);
    let motion = motion_mut(sim, actor);
    motion.turn = Some(turn);
    if motion.is_only_turning() {
        motion.moved_until = arrives;
    }
    schedule_arrival(sim, actor, arrives);
}

/// Turns for at most `seconds` after `from`. If that is enough to face `direction`, returns the
/// seconds that it took.
pub(super) fn rotate_toward(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    direction: Vec3,
    from: Time,
    seconds: f32,
) -> Option<f32> {
    if body::is_frozen(sim, actor) {
        return None;
    }
    let facing = sim.reader().pose(actor)?.facing;
    let wanted = sim.up.level(direction).normalize_or(facing);
    let mut reached = wanted;
    let mut seconds_taken = Some(0.0);
    if let Some(turn_rate) = &body::actor_def(sim, actor).turn_rate
        && wanted.dot(facing) <= ALIGNED
    {
        let degrees_a_second = body::scaled(sim, actor, sim.eval(actor).length(turn_rate));
        let most_degrees = degrees_a_second * seconds;
        let degrees = sim.up.angle_between(facing, wanted) as f32;
        if degrees.abs() < most_degrees {
            seconds_taken = Some(degrees.abs() / degrees_a_second);
        } else {
            let turned = sim.up.turn(facing, most_degrees.copysign(degrees));
            reached = turned.normalize_or(facing);
            seconds_taken = None;
        }
    }
    if reached != facing {
        let entity = sim.state.objects[actor].entity;
        sim.scene.face(sim.world, entity, reached);
        let until = from + Time::from_exact_secs(seconds_taken.unwrap_or(seconds).into());
        trail::record_swing(sim, actor, [facing, reached], from, until);
    }
    seconds_taken
}

/// An ability may turn an actor that it has itself made immobile, as a wind-up does.
fn may_turn(sim: &Sim<'_>, actor: ObjectId, mover: Mover) -> bool {
    !body::is_frozen(sim, actor) && (mover.is_step() || !body::is_held_back(sim, actor, mover))
}
