//! Projectiles. Each is swept to the end of the step, and its first impact becomes a deadline, so
//! that hits go by time of impact.

use glam::Vec3;

use super::{catching, note_motion_changed};
use crate::base::events::{DespawnReason, EventKind};
use crate::base::handles::ObjectId;
use crate::base::scene::{Channels, MAX_EXTENT, Pose, is_sane};
use crate::base::target_data::Target;
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::content::{Bounce, ProjectileDef};
use crate::rules::targeting;
use crate::sim::{Contact, Dirty, Sim, Urgent, Work};
use crate::state::{Flight, Host, ObjectKind, Payload, Phase, Timer};

/// An arc is swept as chords no longer than this, and as at most [`MOST_CHORDS`] in one step.
const CHORD: Time = Time::from_hz(60);
const MOST_CHORDS: u64 = 64;
/// How far off a wall it is left, so that its blast or its next sweep starts outside.
const CLEARANCE: f32 = 1e-4;
/// A bounce whose hop would last less than this, in seconds, is its last.
const SHORTEST_HOP: f32 = 0.04;

pub(super) fn flight_mut<'s>(
    sim: &'s mut Sim<'_>,
    id: ObjectId,
) -> Option<(&'s mut Flight, &'s mut Pose)> {
    let object = sim.state.objects.get_mut(id)?;
    match (&mut object.form, &mut object.pose) {
        (ObjectKind::Projectile(flight), Some(pose)) => Some((flight, pose)),
        _ => None,
    }
}

pub(super) fn projectile_def<'a>(sim: &Sim<'a>, id: ObjectId) -> Option<&'a ProjectileDef> {
    sim.defs.templates[sim.state.present(id)?.template].projectile()
}

pub(super) fn launch(sim: &mut Sim<'_>, id: ObjectId, def: &ProjectileDef, direction: Vec3) {
    let velocity = cap_speed(sim, id, def, direction * sim.eval(id).length(&def.speed));
    if let Some((flight, _)) = flight_mut(sim, id) {
        flight.velocity = velocity;
    }
    sim.mark_dirty(id, Dirty::POSE);
    note_motion_changed(sim, id);
}

fn cap_speed(sim: &Sim<'_>, id: ObjectId, def: &ProjectileDef, velocity: Vec3) -> Vec3 {
    velocity.clamp_length_max(
        def.max_speed
            .as_ref()
            .map_or(MAX_EXTENT, |most| sim.eval(id).length(most)),
    )
}

fn gravity(sim: &Sim<'_>, id: ObjectId, def: &ProjectileDef) -> Vec3 {
    let pull = def
        .gravity
        .as_ref()
        .and_then(|gravity| sim.eval(id).number(gravity))
        .unwrap_or(0.0);
    sim.up.axis() * -(pull as f32).clamp(-MAX_EXTENT, MAX_EXTENT)
}

/// Its acceleration at `from`.
#[inline]
pub(super) fn acceleration(
    sim: &Sim<'_>,
    id: ObjectId,
    def: &ProjectileDef,
    from: Vec3,
    target: Option<ObjectId>,
) -> Vec3 {
    let mut pull = gravity(sim, id, def);
    let prey = target
        .filter(|&target| sim.state.is_alive(target))
        .and_then(|target| sim.reader().position(target));
    if let (Some(homing), Some(prey)) = (&def.homing, prey) {
        pull += (prey - from).normalize_or_zero() * sim.eval(id).length(homing);
    }
    pull
}

/// Sweeps it to the end of the step or of its life, or to the first thing that it reaches.
pub(crate) fn fly(sim: &mut Sim<'_>, id: ObjectId) -> Option<()> {
    let def = projectile_def(sim, id)?;
    let until = sim.scratch.step_end.min(sim.state.objects.get(id)?.ends);
    let (flight, _) =
        flight_mut(sim, id).filter(|(flight, _)| !flight.is_resting && flight.is_free())?;
    let chord = match def.gravity.is_some() || def.homing.is_some() {
        true => CHORD.max(Time::from_flicks(
            (until - flight.since).as_flicks() / MOST_CHORDS,
        )),
        false => Time::MAX,
    };
    sim.mark_dirty(id, Dirty::POSE);
    loop {
        let (flight, _) =
            flight_mut(sim, id).filter(|(flight, _)| flight.is_free() && flight.since < until)?;
        let span = chord.min(until - flight.since);
        fly_chord(sim, id, def, span)?;
    }
}

fn fly_chord(sim: &mut Sim<'_>, id: ObjectId, def: &ProjectileDef, span: Time) -> Option<()> {
    let (
        &mut Flight {
            velocity,
            target,
            since,
            bounces,
            earliest,
            met_zone,
            ..
        },
        &mut Pose { position: from, .. },
    ) = flight_mut(sim, id)?;
    let pull = acceleration(sim, id, def, from, target);
    let seconds = span.as_secs() as f32;
    let last_velocity = cap_speed(sim, id, def, velocity + pull * seconds);
    let to = from + (velocity + last_velocity) * (0.5 * seconds);
    if !is_sane(to) {
        sim.queue_urgent(Urgent::Despawn(id, DespawnReason::Expired));
        return None;
    }
    let contact = first_contact(sim, id, def, from, to);
    let share = contact.map_or(1.0, |contact| {
        (contact.distance / from.distance(to).max(f32::MIN_POSITIVE)).min(1.0)
    });
    let zone = catching::first_zone(sim, id, from, to, met_zone == Some(since))
        .filter(|&zone| zone <= share);
    let (contact, share) = (contact.filter(|_| zone.is_none()), zone.unwrap_or(share));
    let (up, now, stops) = (sim.up, sim.now(), contact.is_some() || zone.is_some());
    let (flight, pose) = flight_mut(sim, id)?;
    flight.velocity = if stops {
        velocity + (last_velocity - velocity) * share
    } else {
        last_velocity
    };
    *pose = pose.facing(up.level(flight.velocity));
    (pose.position, flight.since) = (to, since + span);
    if stops {
        let wall = contact.filter(|contact| contact.actor.is_none());
        let clearance = wall.map_or(Vec3::ZERO, |wall| wall.normal * CLEARANCE);
        // A bounce takes at least a millisecond, or one caught in a corner would stop the clock.
        let least = Time::from_millis((bounces > 0 && wall.is_some()).into());
        let at = (since + span.scaled(share.into()).max(least)).max(now.max(earliest));
        (pose.position, flight.since) = (from + (to - from) * share + clearance, at);
        (flight.impact, flight.is_at_zone) = (contact.map(Into::into), zone.is_some());
        sim.state
            .timers
            .schedule(at, Phase::Wake, Timer::Impact(id));
    }
    Some(())
}

fn first_contact(
    sim: &Sim<'_>,
    id: ObjectId,
    def: &ProjectileDef,
    from: Vec3,
    to: Vec3,
) -> Option<Contact> {
    let ObjectKind::Projectile(flight) = &sim.state.objects.get(id)?.form else {
        return None;
    };
    let walls = if def.filter.through_walls {
        Channels::empty()
    } else {
        Channels::WALLS
    };
    let mut contacts = sim.cells.contacts.take();
    sim.reader().sweep(
        from,
        to,
        def.radius,
        def.filter.channels | walls,
        &mut contacts,
    );
    let first = contacts
        .iter()
        .copied()
        .find(|contact| match contact.actor {
            Some(actor) => {
                !flight.already_hit.contains(&actor)
                    && targeting::passes(&sim.eval(id), &def.filter, actor)
            }
            None => flight.bounces == 0 || contact.normal.dot(to - from) < 0.0,
        });
    sim.cells.contacts.give(contacts);
    first
}

pub(crate) fn on_impact(sim: &mut Sim<'_>, id: ObjectId) -> Option<()> {
    let (def, now) = (projectile_def(sim, id)?, sim.now());
    let (flight, _) = flight_mut(sim, id).filter(|(flight, _)| flight.since <= now)?;
    if std::mem::take(&mut flight.is_at_zone) {
        flight.met_zone = Some(now);
        catching::cross_zones(sim, id);
        note_motion_changed(sim, id);
        return Some(());
    }
    let hit @ Target::Hit {
        actor,
        point,
        normal,
        ..
    } = flight.impact.take()?
    else {
        return None;
    };
    catching::cross_zones(sim, id);
    // Whoever has died since the sweep is no longer in the way.
    if actor.is_none_or(|actor| sim.state.is_alive(actor)) {
        sim.scratch.cause = sim.state.objects.get(id)?.origin.cause;
        let other = actor.and_then(|actor| sim.state.entity_of(actor));
        sim.scratch.cause = Some(sim.emit(
            Some(id),
            EventKind::Impact {
                other,
                point,
                normal,
            },
        ));
        let (flight, _) = flight_mut(sim, id)?;
        flight.already_hit.extend(actor);
        flight.bounces = flight.bounces.saturating_add(actor.is_none().into());
        let (count, hook) = if actor.is_some() {
            (flight.already_hit.len() as u32, def.on_hit)
        } else {
            (flight.bounces, def.on_wall)
        };
        if let Some(program) = hook {
            let targets = Value::List(sim.scratch.found.share([hit]));
            let (instigator, magnitude) = (sim.eval(id).source, count.into());
            let event = Payload {
                instigator,
                target: actor,
                causer: Some(id),
                magnitude,
                targets: targets.clone(),
                ..Payload::default()
            };
            sim.enqueue(Work::Hook {
                program,
                host: Host::Object(id),
                targets,
                event,
            });
        }
        match (actor, def.bounce) {
            (Some(_), _) if count <= sim.eval(id).count(&def.pierce) => {}
            (None, Some(bounce)) if count <= bounce.limit => {
                bounce_off(sim, id, def, bounce, normal)?
            }
            _ => {
                flight_mut(sim, id)?.0.is_resting = true;
                sim.enqueue(Work::Spend(id));
            }
        }
    }
    note_motion_changed(sim, id);
    Some(())
}

/// Despawns one that its impact stopped, unless its steps have sent it on.
pub(crate) fn spend_projectile(sim: &mut Sim<'_>, id: ObjectId) {
    if flight_mut(sim, id).is_some_and(|(flight, _)| flight.is_resting) {
        sim.queue_urgent(Urgent::Despawn(id, DespawnReason::Impact));
    }
}

fn bounce_off(
    sim: &mut Sim<'_>,
    id: ObjectId,
    def: &ProjectileDef,
    bounce: Bounce,
    normal: Vec3,
) -> Option<()> {
    let pressing = -gravity(sim, id, def).dot(normal);
    let (flight, _) = flight_mut(sim, id)?;
    let into = flight.velocity.dot(normal);
    let (along, away) = (
        flight.velocity - normal * into,
        into.abs() * bounce.bounciness,
    );
    flight.is_resting = 2.0 * away < pressing * SHORTEST_HOP;
    flight.velocity = if flight.is_resting {
        Vec3::ZERO
    } else {
        along * (1.0 - bounce.friction) + normal * away
    };
    sim.mark_dirty(id, Dirty::POSE);
    Some(())
}
