//! Starts and ends leaps, knock-ups and falls, which last until the actor lands. `airborne` moves them.

use glam::Vec3;

use super::body;
use super::{Started, airborne, dash, motion_mut, report_arrival};
use crate::base::events::EventKind;
use crate::base::handles::ObjectId;
use crate::base::ids::CurveId;
use crate::base::scene::MAX_EXTENT;
use crate::content::Topic;
use crate::sim::Sim;
use crate::state::{Arc, Leap, Mover, Payload};

const SHORTEST_SECONDS: f32 = 0.001;

/// A leap as it is asked for.
#[derive(Clone, Copy)]
pub(crate) struct LeapPlan {
    /// Where it is to land. Without one it comes down where it went up.
    pub to: Option<Vec3>,
    /// Of its highest point, over the higher of its ends.
    pub height: f32,
    pub seconds: f32,
    pub curve: Option<CurveId>,
    pub steering: f32,
    pub through_actors: bool,
}

/// In place of any leap or dash that the actor is on. `mover` hears when it lands.
pub(crate) fn start_leap(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    mover: Option<Mover>,
    plan: LeapPlan,
) -> Started {
    if !sim.reader().is_living_actor(actor) || sim.state.attachments.is_rider(actor) {
        return Started::Failed;
    }
    super::trail::rewind_before_dash(sim, actor);
    if let Some(replaced) = motion_mut(sim, actor).dash.take() {
        dash::report_replaced(sim, actor, replaced.mover, mover.unwrap_or(Mover::Game));
    }
    let start = sim.reader().position(actor).unwrap_or_default();
    let leap = leave_ground(sim, actor, start, mover.unwrap_or(Mover::Game));
    let climb = landing_height(sim, actor, &leap, plan.to) - sim.up.height(start);
    let (arc, speed) = plan_arc(sim, start, climb, plan);
    motion_mut(sim, actor).leap = Some(Leap {
        mover,
        arc: Some(arc),
        speed,
        through_actors: plan.through_actors,
        steering: plan.steering,
        ..leap
    });
    sim.note_motion_changed(actor);
    Started::Moving
}

/// Has an actor that stands on nothing fall. Returns whether it is now in the air.
pub(crate) fn fall(sim: &mut Sim<'_>, actor: ObjectId) -> bool {
    if !sim.reader().is_living_actor(actor) || sim.state.attachments.is_rider(actor) {
        return false;
    }
    if motion_mut(sim, actor).leap.is_none()
        && let Some(position) = sim.reader().position(actor)
        && !sim
            .scene
            .is_grounded(sim.world, sim.state.objects[actor].entity)
    {
        motion_mut(sim, actor).leap = Some(leave_ground(sim, actor, position, Mover::Game));
        sim.note_motion_changed(actor);
    }
    motion_mut(sim, actor).leap.is_some()
}

/// A fall from rest. If it is in the air already, whoever waited for that leap is told that `by` has replaced it.
fn leave_ground(sim: &mut Sim<'_>, actor: ObjectId, position: Vec3, by: Mover) -> Leap {
    let now = sim.now();
    let motion = motion_mut(sim, actor);
    motion.path.clear();
    let (took_off, is_over_flat) = match motion.leap.take() {
        Some(earlier) => {
            if let Some(replaced) = earlier.mover {
                dash::report_replaced(sim, actor, replaced, by);
            }
            (earlier.took_off, earlier.is_over_flat)
        }
        None => {
            sim.emit(Some(actor), EventKind::LeftGround {});
            let entity = sim.state.objects[actor].entity;
            let reach = 2.0 * sim.reader().bounding_radius(actor);
            let has_floor = sim.scene.floor_under(sim.world, position, reach).is_some();
            (
                position,
                !has_floor && sim.scene.is_grounded(sim.world, entity),
            )
        }
    };
    Leap {
        mover: None,
        arc: None,
        speed: 0.0,
        began: now,
        since: now,
        lands: None,
        took_off,
        is_over_flat,
        fallen_for: 0.0,
        through_actors: false,
        steering: 0.0,
    }
}

/// The height of the actor's center when it stands at `to`.
fn landing_height(sim: &Sim<'_>, actor: ObjectId, leap: &Leap, to: Option<Vec3>) -> f32 {
    let half_height = body::height(sim, actor) / 2.0;
    let floor = to.and_then(|to| sim.reader().floor_at(to, half_height));
    floor.map_or(sim.up.height(leap.took_off), |floor| {
        sim.up.height(floor) + half_height
    })
}

/// Gives the arc that ends `climb` higher than it starts, and the upward speed that it starts with.
fn plan_arc(sim: &Sim<'_>, start: Vec3, climb: f32, plan: LeapPlan) -> (Arc, f32) {
    let seconds = plan.seconds.clamp(SHORTEST_SECONDS, MAX_EXTENT);
    let goal = plan.to.map(|to| {
        (
            to,
            (sim.up.level(to - start).length() / seconds).min(MAX_EXTENT),
        )
    });
    let mut arc = Arc {
        seconds,
        elapsed: 0.0,
        goal,
        gravity: 0.0,
        curve: plan.curve.map(|curve| (curve, plan.height)),
    };
    if arc.curve.is_some() {
        return (arc, (climb / seconds).clamp(-MAX_EXTENT, MAX_EXTENT));
    }
    // The times that it rises and falls for are as the roots of how far.
    let rising = (plan.height + climb.max(0.0)).sqrt();
    let falling = (plan.height + (-climb).max(0.0)).sqrt();
    let root_per_second = (rising + falling) / seconds;
    arc.gravity = (2.0 * root_per_second * root_per_second).min(MAX_EXTENT);
    (arc, (2.0 * rising * root_per_second).min(MAX_EXTENT))
}

/// Ends a leap whose landing is due now.
pub(super) fn land_if_due(sim: &mut Sim<'_>, actor: ObjectId) {
    let now = sim.now();
    let position = sim.reader().position(actor);
    let motion = motion_mut(sim, actor);
    let is_due = |leap: &mut Leap| leap.lands.is_some_and(|lands| lands <= now);
    let Some(leap) = motion.leap.take_if(is_due) else {
        return;
    };
    // The rest of the step is free for whatever comes next, and time in the air was not time stuck.
    motion.moved_until = now;
    motion.velocity = Vec3::ZERO;
    motion.path.clear();
    if let Some((walk, position)) = motion.walk.as_mut().zip(position) {
        walk.progress = (now, position);
        walk.avoidance = None;
    }
    let speed = f64::from(-leap.speed).max(0.0);
    let key = sim.emit(Some(actor), EventKind::Landed { speed });
    sim.with_cause(Some(key), |sim| {
        sim.signal(actor, Topic::Landed, |_| Payload {
            target: Some(actor),
            magnitude: speed,
            ..Payload::default()
        });
        if let Some(mover) = leap.mover {
            report_arrival(sim, actor, mover);
        }
    });
}

/// A dash or a teleport has taken over. What is left is a fall from wherever that leaves the actor.
///
/// With `by`, whoever waits for the leap is told that it was replaced. Otherwise it waits for the landing still.
pub(super) fn lose_momentum(sim: &mut Sim<'_>, actor: ObjectId, by: Option<Mover>) {
    let now = sim.now();
    let Some(leap) = &mut motion_mut(sim, actor).leap else {
        return;
    };
    (leap.arc, leap.speed, leap.lands, leap.since) = (None, 0.0, None, now);
    leap.fallen_for = 0.0;
    if let Some(by) = by
        && let Some(replaced) = leap.mover.take()
    {
        dash::report_replaced(sim, actor, replaced, by);
    }
}

/// One that dies in the air comes down at once, since nothing moves a corpse. Returns who waited for it.
pub(super) fn drop_dead(sim: &mut Sim<'_>, actor: ObjectId) -> Option<Mover> {
    let leap = motion_mut(sim, actor).leap.take()?;
    if sim.state.is_actor(actor) && leap.lands.is_none() {
        airborne::come_down_at_once(sim, actor, leap);
    }
    leap.mover
}
