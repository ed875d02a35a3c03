//! The order of one step.
//!
//! 1. What the game did since the last call takes effect: its despawns, its input, then its moves.
//! 2. Actors and projectiles move to where they are at the step's end.
//! 3. Deadlines run in time order, each at its own time.
//! 4. Zones and polled conditions look again.
//!
//! A long step goes through 2 to 4 several times, in substeps.

use super::{ai, dispatch, housekeeping, input, lifecycle, steps};
use crate::base::events::DespawnReason;
use crate::base::handles::ObjectId;
use crate::base::limits::Limit;
use crate::base::time::Time;
use crate::rules::{movement, spawns};
use crate::sim::{AiWork, Sim, Work};
use crate::state::{Phase, Watcher};

/// While anything moves or is polled, time goes in substeps no longer than this.
const SUBSTEP: Time = Time::from_hz(10);
/// In one step. A very long step gets longer substeps.
const MOST_SUBSTEPS: u64 = 10_000;

/// Deals with what the game has done since the last call.
#[inline]
pub(crate) fn catch_up_with_game(sim: &mut Sim<'_>) {
    let own_entities = &sim.out.own_entities;
    if own_entities.has_dropped() || !own_entities.is_complete(sim.world, sim.state.index.present) {
        release_despawned(sim);
    }
    for index in 0..sim.state.inputs.len() {
        let (actor, input) = sim.state.inputs[index];
        if sim.state.is_actor(actor) {
            sim.scratch.chain.spent_by_earlier_chains = 0;
            input::handle_input(sim, actor, input);
            finish_instant(sim);
        }
    }
    sim.state.inputs.clear();
    if std::mem::take(&mut sim.out.has_dropped_input) {
        sim.limit_reached(None, Limit::QueuedInputs, "queued input");
    }
}

/// Takes out of the fight, oldest first, the entities that the game has despawned or stripped.
fn release_despawned(sim: &mut Sim<'_>) {
    let own_entities = &sim.out.own_entities;
    let has_left = |&id: &ObjectId| {
        let object = sim.state.present(id);
        object.is_some_and(|object| !own_entities.has(sim.world, object.entity, id))
    };
    let mut missing = sim.read_scratch.objects.take();
    own_entities.take_dropped(&mut missing);
    missing.retain(has_left);
    missing.sort_unstable();
    missing.dedup();
    if !own_entities.is_complete(sim.world, sim.state.index.present - missing.len() as u32) {
        missing.clear();
        missing.extend(sim.state.objects.iter().map(|(id, _)| id).filter(has_left));
        missing.sort_unstable();
        let found = sim.state.index.present - missing.len() as u32;
        sim.out.own_entities.note_search(sim.world, found);
    }

    for &id in &missing {
        lifecycle::despawn(sim, id, DespawnReason::Game);
        sim.scratch.chain.start_next_chain();
    }
    let has_released = !missing.is_empty();
    sim.read_scratch.objects.give(missing);
    if has_released {
        finish_instant(sim);
    }
}

/// Finishes all that an input or a call has made due now. Trees and held input wait for the step.
#[inline(always)]
pub(crate) fn finish_instant(sim: &mut Sim<'_>) {
    dispatch::finish_chain(sim);
    if !sim.scratch.space.teleported.is_empty() {
        scan_zones_after_teleports(sim);
    }
    if sim.state.timers.may_have_due(sim.now()) {
        dispatch::run_deadlines(sim, sim.now(), Phase::Wake);
    }
    // It is not state, so it must not outlast the call. A later teleport is seen in the next step.
    sim.scratch.space.teleported.clear();
}

/// Moves the clock on by `length`. If the step's work runs out first, the clock stays where it got to.
///
/// What the game has moved since the last step counts as a walk that lasts `frame`. If that is zero,
/// an earlier step of the same frame has measured it.
pub(crate) fn run_step(sim: &mut Sim<'_>, length: Time, frame: Time) {
    // `Time::MAX` means never, so the clock stops just short of it.
    let end = (sim.now() + length).min(Time::MAX - Time::from_flicks(1));
    let substep = SUBSTEP.max(Time::from_flicks(length.as_flicks() / MOST_SUBSTEPS));
    sim.scratch.chain.spent_by_earlier_chains = 0;
    movement::track_game_moves(sim, frame);
    steps::resume_yielded(sim);
    ai::resume_yielded(sim);
    dispatch::finish_chain(sim);

    // Held input tries again as a substep begins, so that it follows the input given at that instant.
    while dispatch::run_deadlines(sim, sim.now(), Phase::Retry) {
        let has_work_left = run_substep(sim, substep_end(sim, end, substep));
        if !has_work_left || sim.now() >= end {
            break;
        }
    }
    sim.scratch.step_end = sim.now();
    sim.scratch.space.teleported.clear();
    housekeeping::tidy_up(sim);
}

fn substep_end(sim: &Sim<'_>, step_end: Time, substep: Time) -> Time {
    let state = &sim.state;
    let usual = state.now + substep;
    let is_still =
        state.index.moving.is_empty() && state.index.zones.is_empty() && state.polled.is_empty();
    if step_end <= usual || !is_still {
        return step_end.min(usual);
    }
    // Nothing can change before the next deadline.
    let next_deadline = state.timers.next_time().unwrap_or(Time::MAX);
    next_deadline.max(usual).min(step_end)
}

/// Returns whether the step has work left.
fn run_substep(sim: &mut Sim<'_>, end: Time) -> bool {
    sim.scratch.step_end = end;
    sim.scratch.space.begin_substep();
    move_all(sim);
    if !dispatch::run_deadlines(sim, end, Phase::Motion) {
        return false;
    }
    sim.state.now = end;
    sim.scratch.space.end_substep();
    // A carrier whose move was cut short has been put back.
    movement::carry_all(sim);
    scan_zones(sim);
    recheck_polled(sim);
    // Those two may have made more due at this instant.
    dispatch::run_deadlines(sim, end, Phase::Motion) && dispatch::has_step_work_left(sim)
}

/// Actors go first, so that projectiles are swept against this step's poses.
fn move_all(sim: &mut Sim<'_>) {
    movement::lay_game_trails(sim);
    let mut projectiles = sim.read_scratch.objects.take();
    let mut next = 0;
    while let Some(id) = sim
        .state
        .objects
        .next_in(&sim.state.index.moving, &mut next)
    {
        if sim.state.is_actor(id) {
            movement::advance_actor(sim, id);
        } else {
            projectiles.push(id);
        }
    }
    movement::carry_all(sim);
    if !projectiles.is_empty() {
        spawns::refresh_catchers(sim);
        for &projectile in &projectiles {
            spawns::fly(sim, projectile);
        }
        movement::carry_all(sim);
    }
    sim.read_scratch.objects.give(projectiles);
    sim.scratch.chain.spent_by_earlier_chains += sim.state.index.moving.len() / 4;
    dispatch::finish_chain(sim);
}

fn scan_zones_after_teleports(sim: &mut Sim<'_>) {
    let mut scan = spawns::TeleportScan::begin(sim);
    while scan.scan_next(sim) {
        sim.charge_work(1);
        dispatch::finish_chain(sim);
    }
}

/// Has every zone find who has come and who has gone.
pub(crate) fn scan_zones(sim: &mut Sim<'_>) {
    sim.scratch.space.teleported.clear();
    // Listed first: a zone that a hook spawns has just looked, and could otherwise spawn for ever.
    let mut zones = sim.read_scratch.objects.take();
    let mut next = 0;
    while let Some(zone) = sim.state.objects.next_in(&sim.state.index.zones, &mut next) {
        zones.push(zone);
    }
    for &zone in &zones {
        spawns::scan_zone(sim, zone);
        sim.charge_work(1);
        dispatch::finish_chain(sim);
    }
    sim.read_scratch.objects.give(zones);
}

fn recheck_polled(sim: &mut Sim<'_>) {
    if sim.state.polled.is_empty() {
        return;
    }
    // Each one that still reads a position or the time asks to be polled again.
    let mut polled = std::mem::take(&mut sim.scratch.polled);
    polled.append(&mut sim.state.polled);
    sim.state.index.space.polled_effects.clear();
    polled.sort_unstable();
    polled.dedup();
    for watcher in polled.drain(..) {
        match watcher {
            Watcher::Tree(actor) => sim.enqueue(Work::Ai(AiWork::Poll(actor))),
            _ => sim.recheck(watcher),
        }
        dispatch::finish_chain(sim);
    }
    sim.scratch.polled = polled;
}
