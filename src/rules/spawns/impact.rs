//! What a projectile does when the clock reaches its impact: it pierces, bounces or is spent.

use glam::Vec3;

use super::flight::{self, flight_mut, flight_of, projectile_def};
use super::zones::catching;
use crate::base::events::{DespawnReason, EventKind};
use crate::base::handles::ObjectId;
use crate::base::target_data::{Found, Target};
use crate::content::expr::Value;
use crate::content::{Bounce, ProgramId, ProjectileDef};
use crate::sim::{Contact, Dirty, Sim, Urgent, Work};
use crate::state::{Host, Object, Payload};

/// A bounce whose hop would last less than this, in seconds, is its last.
const SHORTEST_HOP: f32 = 0.04;

pub(crate) fn on_impact(sim: &mut Sim<'_>, projectile: ObjectId) {
    let Some(def) = projectile_def(sim, projectile) else {
        return;
    };
    let now = sim.now();
    let (flight, _) = flight_mut(sim, projectile);
    // The timer is stale if the projectile has been turned or moved since its sweep.
    if flight.is_free() || flight.since > now {
        return;
    }
    if std::mem::take(&mut flight.is_at_zone) {
        flight.met_zone = Some(now);
    }
    let impact = flight.impact.take();

    catching::cross_zones(sim, projectile);
    if let Some(hit) = impact {
        strike(sim, projectile, def, hit);
    }
    sim.note_motion_changed(projectile);
}

/// Strikes an actor that has crossed its path. The projectile has been put back to this instant.
pub(super) fn strike_now(sim: &mut Sim<'_>, projectile: ObjectId, contact: Contact) {
    let (flight, _) = flight_mut(sim, projectile);
    flight.impact = Some(contact.into());
    on_impact(sim, projectile);
}

fn strike(sim: &mut Sim<'_>, projectile: ObjectId, def: &ProjectileDef, hit: Found) {
    let Target::Hit {
        actor,
        point,
        normal,
        ..
    } = hit
    else {
        return;
    };
    // Whoever has died since the sweep is no longer in the way.
    if actor.is_some_and(|actor| !sim.state.is_alive(actor)) {
        return;
    }
    let impact = EventKind::Impact {
        other: actor.and_then(|actor| sim.state.entity_of(actor)),
        point,
        normal,
    };
    sim.scratch.cause = sim.state.objects[projectile].origin.cause;
    sim.scratch.cause = Some(sim.emit(Some(projectile), impact));

    let (flight, _) = flight_mut(sim, projectile);
    if let Some(actor) = actor {
        flight.already_hit.push(actor);
        let hits = flight.already_hit.len() as u32;
        queue_hook(sim, projectile, def.on_hit, hit, hits);
        if hits > sim.eval(projectile).count(&def.pierce) {
            stop(sim, projectile);
        }
    } else {
        flight.bounces = flight.bounces.saturating_add(1);
        let bounces = flight.bounces;
        queue_hook(sim, projectile, def.on_wall, hit, bounces);
        match def.bounce.filter(|bounce| bounces <= bounce.limit) {
            Some(bounce) => bounce_off(sim, projectile, def, bounce, normal),
            None => stop(sim, projectile),
        }
    }
}

/// `count` says which hit on an actor, or on a wall, this is. The hook reads it as the magnitude.
fn queue_hook(
    sim: &mut Sim<'_>,
    projectile: ObjectId,
    hook: Option<ProgramId>,
    hit: Found,
    count: u32,
) {
    let Some(program) = hook else {
        return;
    };
    let targets = Value::List(sim.scratch.found.share([hit]));
    let event = Payload {
        instigator: sim.eval(projectile).source,
        target: hit.actor(),
        causer: Some(projectile),
        magnitude: count.into(),
        targets: targets.clone(),
        ..Payload::default()
    };
    sim.queue_event_hook(program, Host::Object(projectile), targets, event);
}

/// It is despawned only after its hook, which may send it on.
fn stop(sim: &mut Sim<'_>, projectile: ObjectId) {
    let (flight, _) = flight_mut(sim, projectile);
    flight.is_resting = true;
    sim.enqueue(Work::Spend(projectile));
}

/// Despawns a projectile that its impact stopped, unless its hook has sent it on or attached it.
pub(crate) fn spend_projectile(sim: &mut Sim<'_>, projectile: ObjectId) {
    let flight = sim.state.objects.get(projectile).and_then(Object::flight);
    let is_attached = sim.state.attachments.is_rider(projectile);
    if flight.is_some_and(|flight| flight.is_resting) && !is_attached {
        sim.queue_urgent(Urgent::Despawn(projectile, DespawnReason::Impact));
    }
}

fn bounce_off(
    sim: &mut Sim<'_>,
    projectile: ObjectId,
    def: &ProjectileDef,
    bounce: Bounce,
    normal: Vec3,
) {
    let velocity = flight_of(sim, projectile).velocity;
    let normal_speed = velocity.dot(normal);
    let sliding = velocity - normal * normal_speed;
    let rebound_speed = normal_speed.abs() * bounce.bounciness;
    // A hop lasts twice its speed over the gravity that pulls it back to the surface.
    let pull = -flight::gravity(sim, projectile, def).dot(normal);
    let comes_to_rest = 2.0 * rebound_speed < pull * SHORTEST_HOP;

    let (flight, _) = flight_mut(sim, projectile);
    flight.is_resting = comes_to_rest;
    flight.velocity = if comes_to_rest {
        Vec3::ZERO
    } else {
        sliding * (1.0 - bounce.friction) + normal * rebound_speed
    };
    sim.mark_dirty(projectile, Dirty::POSE);
}
