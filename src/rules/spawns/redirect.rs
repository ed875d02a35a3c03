//! Changes a projectile's course in flight.

use glam::Vec3;

use super::flight::{self, flight_mut, projectile_def};
use super::owners;
use crate::base::handles::ObjectId;
use crate::base::scene::is_sane;
use crate::base::time::Time;
use crate::sim::{Dirty, Sim};
use crate::state::Goal;

/// Takes back the part of a flight that was worked out ahead of the clock, and the impact that it
/// led to. It does nothing to what is not a projectile in flight.
pub(crate) fn rewind_flight(sim: &mut Sim<'_>, projectile: ObjectId) {
    let Some(def) = projectile_def(sim, projectile) else {
        return;
    };
    let now = sim.now();
    let (flight, pose) = flight_mut(sim, projectile);
    if flight.is_resting {
        return;
    }
    let ahead = pose.position;
    let seconds = (flight.since - now).as_secs() as f32;
    let acceleration = flight::acceleration(sim, projectile, def, ahead);

    let (flight, pose) = flight_mut(sim, projectile);
    let velocity = flight.velocity - acceleration * seconds;
    let position = ahead - (velocity + flight.velocity) * (0.5 * seconds);
    if is_sane(velocity) && is_sane(position) {
        flight.velocity = velocity;
        pose.position = position;
    }
    flight.since = now;
    flight.impact = None;
    flight.is_at_zone = false;
    flight.earliest = now + Time::from_millis(1);
    sim.mark_dirty(projectile, Dirty::POSE);
    sim.scratch.space.trails.forget(projectile);
    sim.state.index_place(sim.defs, projectile);
    sim.note_motion_changed(projectile);
}

/// Brings a projectile to rest where it is at this instant. It does nothing to anything else.
pub(crate) fn stop_flight(sim: &mut Sim<'_>, projectile: ObjectId) {
    if projectile_def(sim, projectile).is_none() {
        return;
    }
    rewind_flight(sim, projectile);
    let (flight, _) = flight_mut(sim, projectile);
    flight.is_resting = true;
    flight.velocity = Vec3::ZERO;
    sim.note_motion_changed(projectile);
}

/// Points a projectile in flight another way, at the same speed. It does nothing to anything else.
pub(crate) fn turn_flight(sim: &mut Sim<'_>, projectile: ObjectId, direction: Vec3) {
    let flight = sim.state.objects[projectile].flight();
    let is_flying = flight.is_some_and(|flight| !flight.is_resting);
    let Some(direction) = direction.try_normalize().filter(|_| is_flying) else {
        return;
    };
    rewind_flight(sim, projectile);
    let heading = sim.up.level(direction);
    let (flight, pose) = flight_mut(sim, projectile);
    flight.velocity = direction * flight.velocity.length();
    *pose = pose.facing(heading);
}

/// Sends a projectile toward a goal, even if it had stopped. With no goal it goes back the way it
/// came. It may hit the same actors again if it `hits_again` or has a `new_owner`.
pub(crate) fn redirect(
    sim: &mut Sim<'_>,
    projectile: ObjectId,
    goal: Option<Goal>,
    new_owner: Option<ObjectId>,
    hits_again: bool,
) {
    let Some(def) = projectile_def(sim, projectile) else {
        return;
    };
    let now = sim.now();
    let (flight, _) = flight_mut(sim, projectile);
    if std::mem::take(&mut flight.is_resting) {
        flight.since = now;
    }
    rewind_flight(sim, projectile);

    let old_owner = sim.state.objects[projectile].owner;
    let new_owner = new_owner.filter(|&new| Some(new) != old_owner && sim.state.is_actor(new));
    let point = goal.and_then(|goal| sim.reader().goal_point(goal));
    let (flight, pose) = flight_mut(sim, projectile);
    let back = -flight.velocity.normalize_or(pose.facing);
    let direction = point.map_or(back, |point| (point - pose.position).normalize_or(back));
    flight.target = match goal {
        Some(Goal::Object(target)) => Some(target),
        _ => None,
    };
    if hits_again || new_owner.is_some() {
        flight.already_hit.clear();
    }
    if flight.velocity == Vec3::ZERO {
        flight::launch(sim, projectile, def, direction);
    }
    turn_flight(sim, projectile, direction);
    if let Some(owner) = new_owner {
        owners::change_owner(sim, projectile, owner);
    }
}
