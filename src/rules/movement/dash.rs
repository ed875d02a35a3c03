//! Dashes: straight moves that take a set time, whatever the actor's speed or state.

use glam::Vec3;

use super::body::{self, tolerance};
use super::{Started, TrailRecorder, arrival_time, motion_mut, report_failure, schedule_arrival};
use crate::base::handles::ObjectId;
use crate::base::scene::{Channels, MAX_EXTENT, is_sane};
use crate::base::time::Time;
use crate::content::{DashDef, Step, Task};
use crate::rules::spawns;
use crate::sim::{Contact, Sim, Work};
use crate::state::{Clock, Dash, Mover};

/// A move that slid along several surfaces is shortened this many times to find the first.
const MOST_RETRIES: usize = 4;

/// How a dash treats what is in its way.
#[derive(Clone, Copy)]
pub(crate) struct DashCollision {
    pub through_actors: bool,
    /// Whether it ends at the first thing that it touches, and does not slide along it.
    pub stops: bool,
    /// Whether it goes on where the floor ends. If not, a ledge is as a wall.
    pub crosses_ledges: bool,
}

impl DashCollision {
    fn of(sim: &Sim<'_>, dash: &Dash) -> Self {
        let is_free = || step_of(sim, dash.mover).is_some_and(|def| !def.is_level);
        Self {
            through_actors: dash.through_actors,
            stops: dash.stops,
            crosses_ledges: sim.scene.has_floors() && is_free(),
        }
    }

    fn blocked_by(self) -> Channels {
        if self.through_actors {
            Channels::MOVEMENT
        } else {
            body::SOLID
        }
    }
}

/// The step that started a dash, which stays open for as long as that lasts.
fn step_of<'a>(sim: &Sim<'a>, mover: Mover) -> Option<&'a DashDef> {
    let Mover::Step(run, token) = mover else {
        return None;
    };
    let run = sim.state.runs.get(run)?;
    let open = run.open_steps.iter().find(|open| open.token == token)?;
    match &sim.defs.program(run.program).node(open.node).step {
        Step::Task(Task::Dash(def)) => Some(def),
        _ => None,
    }
}

/// What came of pushing a body along a straight line.
struct Push {
    displacement: Vec3,
    /// If something stopped it, after what fraction of the line.
    blocked_at: Option<f32>,
}

/// Covers `offset` in `duration`, in place of any dash that the actor is on. With no duration it
/// is a blink, which replaces nothing.
pub(crate) fn start_dash(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    mover: Mover,
    offset: Vec3,
    duration: Time,
    collision: DashCollision,
) -> Started {
    if !sim.reader().is_living_actor(actor) {
        return Started::Failed;
    }
    // A walk waits for the dash, and then needs a path from where that left it.
    motion_mut(sim, actor).path.clear();
    if duration == Time::ZERO {
        return blink(sim, actor, mover, offset, collision);
    }
    super::trail::rewind_before_dash(sim, actor);
    super::leap::lose_momentum(sim, actor, Some(mover));

    let now = sim.now();
    let clock = body::clock(sim, actor);
    let dash = Dash {
        mover,
        velocity: (offset / duration.as_secs() as f32).clamp_length_max(MAX_EXTENT),
        began: now,
        since: now,
        last_leg: (now, Vec3::ZERO),
        ends: clock.reading(now) + duration,
        blocked: None,
        through_actors: collision.through_actors,
        stops: collision.stops,
    };
    if let Some(replaced) = motion_mut(sim, actor).dash.replace(dash) {
        report_replaced(sim, actor, replaced.mover, mover);
    }
    schedule_arrival(sim, actor, clock.deadline(dash.ends));
    sim.note_motion_changed(actor);
    Started::Moving
}

fn blink(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    mover: Mover,
    offset: Vec3,
    collision: DashCollision,
) -> Started {
    super::rewind_for_teleport(sim, actor);
    let pushed = push(sim, actor, offset, collision);
    sim.note_position(actor);
    spawns::bring_catchers_along(sim, actor);
    super::carry_riders(sim, actor, super::Carried::AtOnce);
    if sim.up.height(offset) != 0.0 {
        super::fall(sim, actor);
    }
    if pushed.blocked_at.is_none() {
        return Started::Arrived;
    }
    report_blocked(sim, mover, offset);
    Started::Moving
}

pub(super) fn report_blocked(sim: &mut Sim<'_>, mover: Mover, heading: Vec3) {
    if let Mover::Step(run, token) = mover {
        sim.enqueue(Work::DashCut {
            run,
            token,
            blocked_heading: Some(heading),
        });
    }
}

/// The body or the wall in the way of an actor whose dash has just been blocked.
pub(crate) fn find_blocker(
    sim: &Sim<'_>,
    actor: ObjectId,
    heading: Vec3,
    collision: DashCollision,
) -> Option<Contact> {
    /// A slightly smaller ball starts clear of whatever the body only brushes.
    const SHRINK: f32 = 0.98;

    let reader = sim.reader();
    let from = reader.position(actor)?;
    let radius = reader.radius(actor);
    // It looks a radius ahead, since a blocker that is itself moving has gone on to the step's end.
    let to = from + heading.normalize_or_zero() * (radius + 100.0 * tolerance(from));
    let mut contacts = reader.read_scratch.contacts.take();
    reader.sweep(
        from,
        to,
        radius * SHRINK,
        reader.channels_that_block(actor, collision.blocked_by()),
        &mut contacts,
    );
    let is_no_obstacle = |other| other == actor || reader.passes_through_actors(other);
    let blocker = contacts
        .iter()
        .copied()
        .find(|contact| !contact.actor.is_some_and(is_no_obstacle));
    reader.read_scratch.contacts.give(contacts);
    blocker
}

pub(super) fn report_replaced(sim: &mut Sim<'_>, actor: ObjectId, old: Mover, new: Mover) {
    let Mover::Step(run, token) = old else {
        return;
    };
    if matches!(new, Mover::Step(new_run, _) if new_run == run) {
        // A run does not interrupt itself: its earlier dash is simply over.
        report_failure(sim, actor, old);
    } else {
        sim.enqueue(Work::DashCut {
            run,
            token,
            blocked_heading: None,
        });
    }
}

/// In units for each of the fight's seconds.
#[inline(always)]
fn velocity_on(clock: Clock, dash: &Dash) -> Vec3 {
    match clock.rate == 1.0 {
        true => dash.velocity,
        false => (dash.velocity * clock.rate as f32).clamp_length_max(MAX_EXTENT),
    }
}

/// Works out a dash to the end of the step.
pub(super) fn advance(sim: &mut Sim<'_>, actor: ObjectId, mut dash: Dash) {
    let from = dash.since;
    let clock = body::clock(sim, actor);
    let until = sim.scratch.step_end.min(clock.exact_moment(dash.ends));
    if dash.blocked.is_some() || from >= until {
        return;
    }
    let seconds = (until - from).as_secs() as f32;
    let velocity = velocity_on(clock, &dash);
    let offset = velocity * seconds;
    let mut trail = TrailRecorder::begin(sim, actor, from, offset.length());
    let collision = DashCollision::of(sim, &dash);
    let pushed = push(sim, actor, offset, collision);
    let made = pushed.blocked_at.unwrap_or(1.0);
    trail.add(sim, offset * made, pushed.displacement, seconds * made);
    trail.finish(sim);
    dash.since = until;
    dash.last_leg = (from, pushed.displacement);
    if let Some(fraction) = pushed.blocked_at {
        let contact = from + (until - from).scaled(fraction.into());
        let blocked = arrival_time(dash.began, contact)
            .max(from)
            .min(clock.deadline(dash.ends));
        dash.blocked = Some(blocked);
        schedule_arrival(sim, actor, blocked);
    }
    let motion = motion_mut(sim, actor);
    motion.dash = Some(dash);
    motion.velocity = velocity;
}

/// Takes back the part of a dash, if there is one, that was worked out ahead of the clock.
pub(super) fn rewind(sim: &mut Sim<'_>, actor: ObjectId) {
    let now = sim.now();
    let motion = motion_mut(sim, actor);
    let Some(dash) = motion.dash.filter(|dash| dash.since > now) else {
        return;
    };
    motion.dash = Some(Dash {
        since: now,
        last_leg: (now, Vec3::ZERO),
        blocked: None,
        ..dash
    });
    sim.scratch.space.trails.forget(actor);
    let Some(position) = sim.reader().position(actor) else {
        return;
    };

    let (leg_began, displacement) = dash.last_leg;
    let collision = DashCollision::of(sim, &dash);
    let velocity = velocity_on(body::clock(sim, actor), &dash);
    let travel_in = |duration: Time| velocity * duration.as_secs() as f32;
    let deflection = displacement.distance(travel_in(dash.since - leg_began));
    if deflection <= tolerance(position) {
        let excess = travel_in(dash.since - now);
        body::slide(sim, actor, -excess, collision.blocked_by());
    } else {
        // It did not go straight, so the leg is made again from its start.
        body::slide(sim, actor, -displacement, Channels::empty());
        push(sim, actor, travel_in(now - leg_began), collision);
    }
    sim.note_motion_changed(actor);
}

/// Moves a body along a dash's line. One that this takes off its floor is in the air from then on,
/// and falls when the dash ends.
#[inline]
fn push(sim: &mut Sim<'_>, actor: ObjectId, offset: Vec3, collision: DashCollision) -> Push {
    let may_take_off = collision.crosses_ledges
        && sim.scene.has_floors()
        && !sim.state.objects[actor].is_airborne();
    let start = may_take_off.then(|| sim.reader().position(actor));
    let pushed = push_to_contact(sim, actor, offset, collision);
    if let Some(start) = start.flatten()
        && super::fall(sim, actor)
        && let Some(leap) = &mut motion_mut(sim, actor).leap
    {
        // Where it is put back, if this is a pit.
        leap.took_off = start;
    }
    pushed
}

/// As [`body::slide`]. If the dash crosses ledges, what the floor held back is tried through the air.
#[inline]
fn slide(sim: &mut Sim<'_>, actor: ObjectId, offset: Vec3, collision: DashCollision) -> Vec3 {
    let moved = body::slide(sim, actor, offset, collision.blocked_by());
    if !(collision.crosses_ledges && sim.scene.has_floors()) {
        return moved;
    }
    let rest = sim.up.level(offset - moved);
    let is_held_back = rest.length() > tolerance(offset) && is_sane(rest);
    if !is_held_back || sim.state.attachments.is_rider(actor) {
        return moved;
    }
    let entity = sim.state.objects[actor].entity;
    let blocked_by = sim
        .reader()
        .channels_that_block(actor, collision.blocked_by());
    let flown = sim
        .scene
        .move_through_air(sim.world, entity, rest, blocked_by);
    match is_sane(flown.moved) {
        true => moved + flown.moved,
        false => moved,
    }
}

/// A scene only slides bodies. To stop one at its first contact, the slide is undone and tried
/// again, shorter by what the surface took from it.
fn push_to_contact(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    offset: Vec3,
    collision: DashCollision,
) -> Push {
    let start = collision.stops.then(|| sim.reader().position(actor));
    let mut pushed = Push {
        displacement: slide(sim, actor, offset, collision),
        blocked_at: None,
    };
    let Some(start) = start.flatten() else {
        return pushed;
    };
    let rounding = tolerance(start) + tolerance(offset);
    for _ in 0..MOST_RETRIES {
        let fraction = pushed.blocked_at.unwrap_or(1.0);
        let tried = offset * fraction;
        let lost = sim.up.level(tried - pushed.displacement);
        if lost.length() <= rounding || lost.dot(tried) <= 0.0 {
            break;
        }
        let shorter = fraction * (1.0 - body::remainder_after_contact(tried, lost));
        pushed.displacement += body::slide(sim, actor, -pushed.displacement, Channels::empty());
        pushed.displacement += slide(sim, actor, offset * shorter, collision);
        pushed.blocked_at = Some(shorter);
    }
    pushed
}
