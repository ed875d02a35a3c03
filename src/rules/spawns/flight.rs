//! Flies projectiles.
//!
//! Each is swept ahead of the clock, to the end of the step or to the first thing in its way. It
//! waits there, and the impact becomes a deadline, so that hits happen in the order of their times.

use glam::Vec3;

use super::crossings;
use super::guidance::{self, Course};
use super::zones::catching;
use crate::base::events::DespawnReason;
use crate::base::handles::ObjectId;
use crate::base::scene::{Channels, MAX_EXTENT, Pose, is_sane};
use crate::base::time::Time;
use crate::content::{ProjectileDef, Radius};
use crate::rules::targeting::{self, Volume};
use crate::sim::{Contact, Dirty, Sim, Urgent};
use crate::state::{Flight, ObjectKind, Phase, Timer};

/// An arc is swept as straight segments no longer than this.
const SEGMENT: Time = Time::from_hz(60);
/// In one step. A very long step gets longer segments.
const MOST_SEGMENTS: u64 = 64;
/// How far off a wall it is left, so that its blast or its next sweep starts outside.
const CLEARANCE: f32 = 1e-4;

/// `None` if it has been despawned, or is no projectile.
pub(super) fn projectile_def<'a>(sim: &Sim<'a>, id: ObjectId) -> Option<&'a ProjectileDef> {
    sim.defs.templates[sim.state.present(id)?.template].projectile()
}

#[inline]
pub(super) fn flight_of<'s>(sim: &'s Sim<'_>, projectile: ObjectId) -> &'s Flight {
    let flight = sim.state.objects[projectile].flight();
    flight.expect("it is a projectile")
}

#[inline]
pub(super) fn flight_mut<'s>(
    sim: &'s mut Sim<'_>,
    projectile: ObjectId,
) -> (&'s mut Flight, &'s mut Pose) {
    let object = &mut sim.state.objects[projectile];
    match (&mut object.kind, &mut object.pose) {
        (ObjectKind::Projectile(flight), Some(pose)) => (flight, pose),
        _ => unreachable!("it is a projectile"),
    }
}

/// Sends it off along a unit direction, at its template's speed.
pub(super) fn launch(
    sim: &mut Sim<'_>,
    projectile: ObjectId,
    def: &ProjectileDef,
    direction: Vec3,
) {
    let speed = sim.eval(projectile).length(&def.speed);
    let velocity = cap_speed(sim, projectile, def, direction * speed);
    let (flight, _) = flight_mut(sim, projectile);
    flight.velocity = velocity;
    sim.mark_dirty(projectile, Dirty::POSE);
    sim.note_motion_changed(projectile);
}

fn cap_speed(sim: &Sim<'_>, projectile: ObjectId, def: &ProjectileDef, velocity: Vec3) -> Vec3 {
    let max_speed = match &def.max_speed {
        Some(max_speed) => sim.eval(projectile).length(max_speed),
        None => MAX_EXTENT,
    };
    velocity.clamp_length_max(max_speed)
}

/// In units a second squared.
pub(super) fn gravity(sim: &Sim<'_>, projectile: ObjectId, def: &ProjectileDef) -> Vec3 {
    let gravity = def.gravity.as_ref();
    let strength = gravity.and_then(|gravity| sim.eval(projectile).number(gravity));
    sim.up.axis() * -(strength.unwrap_or(0.0) as f32).clamp(-MAX_EXTENT, MAX_EXTENT)
}

/// Gravity and homing together, for a projectile at `position`.
#[inline]
pub(super) fn acceleration(
    sim: &Sim<'_>,
    projectile: ObjectId,
    def: &ProjectileDef,
    position: Vec3,
) -> Vec3 {
    let mut acceleration = gravity(sim, projectile, def);
    if let Some(homing) = &def.homing
        && let Some(target) = target_position(sim, projectile)
    {
        let direction = (target - position).normalize_or_zero();
        acceleration += direction * sim.eval(projectile).length(homing);
    }
    acceleration
}

/// It does not chase the dead.
fn target_position(sim: &Sim<'_>, projectile: ObjectId) -> Option<Vec3> {
    let target = flight_of(sim, projectile).target;
    let target = target.filter(|&target| sim.state.is_alive(target))?;
    sim.reader().position(target)
}

/// Sweeps it to the end of the step or of its life, or to the first thing that it reaches.
pub(crate) fn fly(sim: &mut Sim<'_>, projectile: ObjectId) {
    let Some(def) = projectile_def(sim, projectile) else {
        return;
    };
    let flight = flight_of(sim, projectile);
    if flight.is_resting || !flight.is_free() {
        return;
    }
    let until = sim.scratch.step_end.min(sim.state.objects[projectile].ends);
    let longest = if def.gravity.is_some() || def.homing.is_some() || def.steers() {
        let even_split = (until - flight.since).as_flicks() / MOST_SEGMENTS;
        SEGMENT.max(Time::from_flicks(even_split))
    } else {
        Time::MAX
    };
    sim.mark_dirty(projectile, Dirty::POSE);
    let (&mut Flight { since, .. }, &mut Pose { position, .. }) = flight_mut(sim, projectile);
    if since < until {
        sim.scratch.space.trails.begin(projectile, since, position);
        fly_segments(sim, projectile, def, longest, until);
        crossings::predict_for_projectile(sim, projectile);
    }
}

fn fly_segments(
    sim: &mut Sim<'_>,
    projectile: ObjectId,
    def: &ProjectileDef,
    longest: Time,
    until: Time,
) {
    loop {
        let flight = flight_of(sim, projectile);
        if !flight.is_free() || flight.since >= until {
            return;
        }
        let segment = next_segment(sim, projectile, def, longest.min(until - flight.since));
        if !is_sane(segment.to) {
            // It has left the range of coordinates.
            sim.queue_urgent(Urgent::Despawn(projectile, DespawnReason::Expired));
            return;
        }
        match first_obstacle(sim, projectile, def, &segment) {
            Some(obstacle) => stop_at(sim, projectile, &segment, obstacle),
            None => {
                let time = segment.began + segment.duration;
                place(sim, projectile, segment.to, segment.end_velocity, time);
            }
        }
    }
}

/// A straight piece of a flight.
struct Segment {
    from: Vec3,
    to: Vec3,
    start_velocity: Vec3,
    end_velocity: Vec3,
    began: Time,
    duration: Time,
}

/// What ends a segment early.
struct Obstacle {
    /// Of the segment.
    fraction: f32,
    /// `None` for the edge of a zone.
    contact: Option<Contact>,
}

fn next_segment(
    sim: &mut Sim<'_>,
    projectile: ObjectId,
    def: &ProjectileDef,
    duration: Time,
) -> Segment {
    let (flight, pose) = flight_mut(sim, projectile);
    let from = pose.position;
    let start_velocity = flight.velocity;
    let began = flight.since;

    let seconds = duration.as_secs() as f32;
    let gained = acceleration(sim, projectile, def, from) * seconds;
    let mut course = Course {
        start_velocity,
        end_velocity: cap_speed(sim, projectile, def, start_velocity + gained),
    };
    if def.steers() {
        guidance::steer(sim, projectile, def, from, seconds, &mut course);
    }
    let Course {
        start_velocity,
        end_velocity,
    } = course;
    Segment {
        from,
        // The mean of the two velocities is exact under constant acceleration.
        to: from + (start_velocity + end_velocity) * (0.5 * seconds),
        start_velocity,
        end_velocity,
        began,
        duration,
    }
}

/// A zone wins a tie, so that a barrier protects whoever stands at its edge.
fn first_obstacle(
    sim: &mut Sim<'_>,
    projectile: ObjectId,
    def: &ProjectileDef,
    segment: &Segment,
) -> Option<Obstacle> {
    let Segment { from, to, .. } = *segment;
    let mut contact = first_contact(sim, projectile, def, from, to);
    if def.always_arrives
        && let Some(arrival) = guidance::arrival(sim, projectile, def, from, to)
        && contact.is_none_or(|contact| arrival.distance < contact.distance)
    {
        contact = Some(arrival);
    }
    let body = contact.map(|contact| Obstacle {
        fraction: (contact.distance / from.distance(to).max(f32::MIN_POSITIVE)).min(1.0),
        contact: Some(contact),
    });
    let has_just_met_zone = flight_of(sim, projectile).met_zone == Some(segment.began);
    match catching::first_zone(sim, projectile, from, to, has_just_met_zone) {
        Some(fraction) if body.as_ref().is_none_or(|body| fraction <= body.fraction) => {
            Some(Obstacle {
                fraction,
                contact: None,
            })
        }
        _ => body,
    }
}

fn first_contact(
    sim: &Sim<'_>,
    projectile: ObjectId,
    def: &ProjectileDef,
    from: Vec3,
    to: Vec3,
) -> Option<Contact> {
    let flight = flight_of(sim, projectile);
    let stops_it = |contact: &Contact| match contact.actor {
        Some(actor) => {
            !flight.already_hit.contains(&actor)
                && targeting::passes(&sim.eval(projectile), &def.filter, actor)
        }
        // The wall that it has just bounced off may still touch it.
        None => flight.bounces == 0 || contact.normal.dot(to - from) < 0.0,
    };
    let mut channels = def.filter.channels;
    if !def.filter.through_walls {
        channels |= Channels::WALLS;
    }
    let reader = sim.reader();
    let mut contacts = reader.read_scratch.contacts.take();
    let radius = match def.radius {
        Radius::Fixed(radius) => radius,
        Radius::Variable(_) => reader.radius(projectile),
    };
    reader.sweep(from, to, radius, channels, &mut contacts);
    let first = contacts.iter().copied().find(stops_it);
    reader.read_scratch.contacts.give(contacts);
    first
}

/// Its contact with an actor that it may hit, if it were at `position`.
pub(super) fn contact_at(
    sim: &Sim<'_>,
    projectile: ObjectId,
    def: &ProjectileDef,
    position: Vec3,
    actor: ObjectId,
) -> Option<Contact> {
    let flight = flight_of(sim, projectile);
    if flight.is_resting || flight.already_hit.contains(&actor) {
        return None;
    }
    // A scene may make nothing of a sweep with no length.
    let to = position + flight.velocity.normalize_or(Vec3::X) * Volume::depth_at(position);
    let reader = sim.reader();
    let mut contacts = reader.read_scratch.contacts.take();
    reader.sweep(
        position,
        to,
        reader.radius(projectile),
        def.filter.channels,
        &mut contacts,
    );
    let contact = contacts
        .iter()
        .copied()
        .find(|contact| contact.actor == Some(actor));
    reader.read_scratch.contacts.give(contacts);
    contact.filter(|_| targeting::passes(&sim.eval(projectile), &def.filter, actor))
}

/// Leaves it at the obstacle, to wait for the clock.
fn stop_at(sim: &mut Sim<'_>, projectile: ObjectId, segment: &Segment, obstacle: Obstacle) {
    let Obstacle { fraction, contact } = obstacle;
    let flight = flight_of(sim, projectile);
    let wall = contact.filter(|contact| contact.actor.is_none());
    let mut elapsed = segment.duration.scaled(fraction.into());
    if wall.is_some() && flight.bounces > 0 {
        // Otherwise one that is caught in a corner would stop the clock.
        elapsed = elapsed.max(Time::from_millis(1));
    }
    let time = (segment.began + elapsed).max(sim.now().max(flight.earliest));
    let clearance = wall.map_or(Vec3::ZERO, |wall| wall.normal * CLEARANCE);
    let position = segment.from + (segment.to - segment.from) * fraction + clearance;
    let gained = (segment.end_velocity - segment.start_velocity) * fraction;
    let velocity = segment.start_velocity + gained;
    place(sim, projectile, position, velocity, time);

    let (flight, _) = flight_mut(sim, projectile);
    flight.impact = contact.map(Into::into);
    flight.is_at_zone = contact.is_none();
    let timer = Timer::Impact(projectile);
    sim.state.timers.schedule(time, Phase::Wake, timer);
}

/// Records where it is at `time`, facing the way it flies.
fn place(sim: &mut Sim<'_>, projectile: ObjectId, position: Vec3, velocity: Vec3, time: Time) {
    let heading = sim.up.level(velocity);
    let (flight, pose) = flight_mut(sim, projectile);
    *pose = pose.facing(heading);
    pose.position = position;
    flight.velocity = velocity;
    flight.since = time;
    sim.scratch.space.trails.extend(projectile, time, position);
}
