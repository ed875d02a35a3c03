//! Turns a projectile in flight, and gives it to another owner.

use glam::Vec3;

use super::{note_motion_changed, projectile};
use crate::base::events::DespawnReason;
use crate::base::handles::ObjectId;
use crate::base::scene::is_sane;
use crate::base::time::Time;
use crate::sim::{Change, Dirty, Sim, Urgent};
use crate::state::Goal;

/// Takes back the part of a flight that was worked out ahead of the clock, and what it led to.
pub(crate) fn rewind_flight(sim: &mut Sim<'_>, id: ObjectId) -> Option<()> {
    let (def, now) = (projectile::projectile_def(sim, id)?, sim.now());
    let (flight, pose) =
        projectile::flight_mut(sim, id).filter(|(flight, _)| !flight.is_resting)?;
    let (at, target, ahead) = (pose.position, flight.target, flight.since - now);
    let (pull, seconds) = (
        projectile::acceleration(sim, id, def, at, target),
        ahead.as_secs() as f32,
    );
    let (flight, pose) = projectile::flight_mut(sim, id)?;
    let velocity = flight.velocity - pull * seconds;
    let position = at - (velocity + flight.velocity) * (0.5 * seconds);
    if is_sane(velocity) && is_sane(position) {
        (flight.velocity, pose.position) = (velocity, position);
    }
    (flight.since, flight.impact, flight.is_at_zone) = (now, None, false);
    flight.earliest = now + Time::from_millis(1);
    sim.mark_dirty(id, Dirty::POSE);
    note_motion_changed(sim, id);
    Some(())
}

/// It keeps its speed. `None` if it is no projectile, or the direction has no length.
pub(crate) fn turn_flight(sim: &mut Sim<'_>, id: ObjectId, direction: Vec3) -> Option<()> {
    let (direction, up) = (direction.try_normalize()?, sim.up);
    rewind_flight(sim, id)?;
    let (flight, pose) = projectile::flight_mut(sim, id)?;
    flight.velocity = direction * flight.velocity.length();
    *pose = pose.facing(up.level(direction));
    Some(())
}

/// Sends a projectile toward a goal, even if it had stopped. With no goal it goes back the way it came.
pub(crate) fn redirect(
    sim: &mut Sim<'_>,
    id: ObjectId,
    goal: Option<Goal>,
    owner: Option<ObjectId>,
    hits_again: bool,
) -> Option<()> {
    let (def, now) = (projectile::projectile_def(sim, id)?, sim.now());
    let (flight, _) = projectile::flight_mut(sim, id)?;
    if std::mem::take(&mut flight.is_resting) {
        flight.since = now;
    }
    rewind_flight(sim, id);
    let point = goal.and_then(|goal| sim.reader().goal_point(goal));
    let (flight, pose) = projectile::flight_mut(sim, id)?;
    let back = -flight.velocity.normalize_or(pose.facing);
    let direction = point.map_or(back, |point| (point - pose.position).normalize_or(back));
    flight.target = match goal {
        Some(Goal::Object(target)) => Some(target),
        _ => None,
    };
    if hits_again {
        flight.already_hit.clear();
    }
    if flight.velocity == Vec3::ZERO {
        projectile::launch(sim, id, def, direction);
    }
    turn_flight(sim, id, direction);
    hand_over(sim, id, owner?)
}

fn hand_over(sim: &mut Sim<'_>, id: ObjectId, owner: ObjectId) -> Option<()> {
    let old = sim.state.present(id)?.owner;
    (old != Some(owner) && sim.state.actor(owner).is_some()).then_some(())?;
    if let Some(old) = old {
        (sim.state.objects.get_mut(old).into_iter())
            .for_each(|old| old.spawns.retain(|spawn| *spawn != id));
        sim.notify_watchers(old, Change::LIFE);
    }
    let new = sim.state.objects.get_mut(owner)?;
    let place = new.spawns.partition_point(|&spawn| spawn < id);
    new.spawns.insert(place, id);
    let (credit, team) = (new.credit.or(Some(owner)), new.team);
    sim.notify_watchers(owner, Change::LIFE);

    projectile::flight_mut(sim, id)?.0.already_hit.clear();
    let object = sim.state.objects.get_mut(id)?;
    (object.owner, object.credit) = (Some(owner), credit);
    (object.team, object.own_team) = (team, team);
    for &run in &object.runs {
        (sim.state.runs.get_mut(run).into_iter()).for_each(|run| run.source = Some(owner));
    }
    if sim.defs.templates[object.template].ends_with_owner && !sim.state.is_alive(owner) {
        sim.queue_urgent(Urgent::Despawn(id, DespawnReason::Orphaned));
    }
    sim.state.refresh_header(id);
    sim.notify_watchers(id, Change::LEVEL_OR_TEAM);
    Some(())
}
