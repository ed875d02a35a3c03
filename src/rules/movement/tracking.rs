//! Notices the actors that the game walks itself, by moving their bodies in its scene.
//!
//! A scene announces no moves, so the only way is to compare a body's position from step to step.
//! That is done for the actors that the game has lately moved, for those whose `moving` something
//! waits on, and for a fixed number of the rest in turn. So one more idle actor costs nothing.

use glam::Vec3;

use super::{body, motion_mut};
use crate::base::handles::{Handle, ObjectId};
use crate::base::scene::{Channels, MAX_EXTENT};
use crate::base::time::Time;
use crate::rules::spawns;
use crate::sim::{Change, Sim};

/// How many idle actors each step looks at.
const IDLE_CHECKS: usize = 64;
/// How long after its last move an actor still counts as one that the game walks.
const TRACKED_FOR: Time = Time::from_millis(10_000);
/// No unit is assumed, so speeds are in body radii a second. Slower is the jitter of resting physics.
const SLOWEST_WALK: f32 = 0.1;
/// Faster is a teleport.
const FASTEST_WALK: f32 = 250.0;
/// Stands in for the radius of an actor that has none.
const DEFAULT_RADIUS: f32 = 0.5;

/// Takes whatever the game has moved since the last call as having walked there in `elapsed`.
#[inline]
pub(crate) fn track_game_moves(sim: &mut Sim<'_>, elapsed: Time) {
    let index = &sim.state.index.space;
    if elapsed > Time::ZERO && !(index.tracked.is_empty() && index.standing.is_empty()) {
        let is_crowd = index.standing.len() > IDLE_CHECKS;
        check_tracked(sim, elapsed, is_crowd);
        check_idle(sim, elapsed, is_crowd);
    }
}

/// Slides a body for the game, and makes sure that the next step notices. Returns how far it went.
pub(crate) fn move_for_game(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    offset: Vec3,
    blocked_by: Channels,
) -> Vec3 {
    let moved = body::slide(sim, actor, offset, blocked_by);
    if moved != Vec3::ZERO {
        let until = sim.now() + TRACKED_FOR;
        let tracking = &mut motion_mut(sim, actor).tracking;
        tracking.until = tracking.until.max(until);
        sim.state.index.space.tracked.set(actor.slot(), true);
        spawns::bring_catchers_along(sim, actor);
    }
    moved
}

fn check_tracked(sim: &mut Sim<'_>, elapsed: Time, is_crowd: bool) {
    let mut next = 0;
    while let Some(slot) = sim.state.index.space.tracked.next_from(next) {
        next = slot + 1;
        match sim.state.objects.handle_at(slot) {
            Some(actor) if needs_tracking(sim, actor) => _ = check(sim, actor, elapsed, is_crowd),
            _ => sim.state.index.space.tracked.set(slot, false),
        }
    }
}

fn needs_tracking(sim: &Sim<'_>, id: ObjectId) -> bool {
    let Some(motion) = sim.state.present(id).and_then(|object| object.motion()) else {
        return false;
    };
    // The game may give a new actor its pose only after spawning it.
    let is_unplaced =
        motion.tracking.position.is_none() && sim.state.objects[id].spawned == sim.now();
    is_unplaced
        || motion.tracking.is_active(sim.now())
        || sim.reader().is_watched(id, Change::INPUT_OR_MOTION)
}

/// Those found to have moved do not count as idle, so a crowd that sets off together is found at once.
fn check_idle(sim: &mut Sim<'_>, elapsed: Time, is_crowd: bool) {
    // Each step starts further on. Going by the clock, this needs no state.
    let turn = sim.now().as_flicks() / elapsed.as_flicks();
    let slots = sim.state.objects.slot_count() as u64;
    let mut next = (turn.wrapping_mul(IDLE_CHECKS as u64) % slots) as usize;
    let mut checks_left = IDLE_CHECKS;
    for _ in 0..sim.state.index.space.standing.len() {
        let index = &sim.state.index.space;
        let slot = index.standing.next_from(next);
        let Some(slot) = slot.or_else(|| index.standing.next_from(0)) else {
            return;
        };
        next = slot + 1;
        if !index.tracked.contains(slot)
            && let Some(actor) = sim.state.objects.handle_at(slot)
            && !check(sim, actor, elapsed, is_crowd)
        {
            checks_left -= 1;
            if checks_left == 0 {
                return;
            }
        }
    }
}

/// Returns whether the game has moved it.
#[inline(always)]
fn check(sim: &mut Sim<'_>, actor: ObjectId, elapsed: Time, is_crowd: bool) -> bool {
    let object = &sim.state.objects[actor];
    if object.is_driven() {
        return false;
    }
    let tracking = &object.motion().expect("only actors are tracked").tracking;
    let position = sim.reader().position(actor);
    if position == tracking.position && tracking.velocity == Vec3::ZERO {
        return false;
    }
    note_game_move(sim, actor, position, elapsed, is_crowd);
    true
}

#[inline(never)]
fn note_game_move(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    position: Option<Vec3>,
    elapsed: Time,
    is_crowd: bool,
) {
    let now = sim.now();
    let before = motion_mut(sim, actor).tracking;
    // In a crowd it may have moved many steps ago, so its speed is known only from the next step on.
    let is_fresh = !is_crowd || before.is_active(now);
    let velocity = match (before.position, position) {
        (Some(from), Some(to)) if is_fresh => walking_velocity(sim, actor, to - from, elapsed),
        _ => Vec3::ZERO,
    };
    sim.note_position(actor);
    let displacement = velocity * elapsed.as_secs() as f32;
    if sim.is_fast(actor, displacement.length()) {
        sim.scratch.space.walked.push((actor, displacement));
    }

    let tracking = &mut motion_mut(sim, actor).tracking;
    tracking.velocity = velocity;
    tracking.until = now + elapsed + TRACKED_FOR;
    sim.state.index.space.tracked.set(actor.slot(), true);
    if (velocity == Vec3::ZERO) != (before.velocity == Vec3::ZERO) {
        sim.notify_watchers(actor, Change::INPUT_OR_MOTION);
    }
}

/// Takes each fast actor that the game has walked as covering that ground, in a straight line,
/// during the substep that begins now.
#[inline]
pub(crate) fn lay_game_trails(sim: &mut Sim<'_>) {
    let now = sim.now();
    let until = sim.scratch.step_end;
    for index in 0..sim.scratch.space.walked.len() {
        let (actor, displacement) = sim.scratch.space.walked[index];
        if let Some(position) = sim.reader().position(actor) {
            let trails = &mut sim.scratch.space.trails;
            trails.begin(actor, now, position - displacement);
            trails.extend(actor, until, position);
            spawns::predict_for_actor(sim, actor);
        }
    }
}

/// Zero for what is no walk: jitter, a teleport, or a corpse being dragged.
fn walking_velocity(sim: &Sim<'_>, actor: ObjectId, displacement: Vec3, elapsed: Time) -> Vec3 {
    let radius = match sim.reader().radius(actor) {
        0.0 => DEFAULT_RADIUS,
        radius => radius,
    };
    let velocity = (displacement / elapsed.as_secs() as f32).clamp_length_max(MAX_EXTENT);
    let is_walk = (SLOWEST_WALK..=FASTEST_WALK).contains(&(velocity.length() / radius));
    if is_walk && sim.state.is_alive(actor) {
        velocity
    } else {
        Vec3::ZERO
    }
}
