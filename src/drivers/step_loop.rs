//! The order of one step.

use super::{ai, dispatch, housekeeping, input, lifecycle, steps};
use crate::base::events::DespawnReason;
use crate::base::time::Time;
use crate::rules::{movement, spawns};
use crate::sim::Sim;
use crate::sim::components::Combatant;
use crate::state::{Life, Phase};

/// While anything moves or is polled, time goes in slices no longer than this, up to [`MOST_SLICES`].
const SLICE: Time = Time::from_hz(10);
const MOST_SLICES: u64 = 10_000;

/// Deals with what the game has done since the last call.
#[inline]
pub(crate) fn catch_up_with_game(sim: &mut Sim<'_>) {
    // Counting by archetype finds a despawn without visiting any entity.
    let holders = sim
        .world
        .archetypes()
        .filter(|archetype| archetype.has::<Combatant>());
    if holders.map(hecs::Archetype::len).sum::<u32>() != sim.state.index.present {
        release_despawned(sim);
    }
    for index in 0..sim.state.inputs.len() {
        let (object, input) = sim.state.inputs[index];
        if sim.state.is_actor(object) {
            sim.scratch.chain.spent_earlier = 0;
            input::handle_input(sim, object, input);
            finish_instant(sim);
        }
    }
    sim.state.inputs.clear();
    if std::mem::take(&mut sim.out.has_dropped_input) {
        sim.limit_reached(None, "queued input");
    }
}

fn release_despawned(sim: &mut Sim<'_>) {
    let mut missing = sim.cells.objects.take();
    for (id, object) in sim
        .state
        .objects
        .iter()
        .filter(|(_, object)| object.life != Life::Despawned)
    {
        if !sim
            .world
            .query_one_mut::<&Combatant>(object.entity.0)
            .is_ok_and(|found| found.id == id)
        {
            missing.push(id);
        }
    }
    missing.sort_unstable();
    for &id in &missing {
        lifecycle::despawn(sim, id, DespawnReason::Game);
        sim.scratch.chain.turn_over();
    }
    sim.cells.objects.give(missing);
    finish_instant(sim);
}

/// Finishes all that an input or a call has made due now. Trees and held input wait for the step.
#[inline(always)]
pub(crate) fn finish_instant(sim: &mut Sim<'_>) {
    dispatch::finish_chain(sim);
    if std::mem::take(&mut sim.scratch.has_teleported) {
        scan_zones(sim);
    }
    if sim.state.timers.may_have_due(sim.now()) {
        dispatch::run_deadlines(sim, sim.now(), Phase::Wake);
    }
    // It is not state, so it must not outlast the call. A later jump is seen in the next step.
    sim.scratch.has_teleported = false;
}

pub(crate) fn run_step(sim: &mut Sim<'_>, length: Time) {
    let end = (sim.now() + length).min(Time::MAX - Time::from_flicks(1));
    let slice = SLICE.max(Time::from_flicks(length.as_flicks() / MOST_SLICES));
    sim.scratch.chain.spent_earlier = 0;
    steps::resume_yielded(sim);
    ai::resume_yielded(sim);
    dispatch::finish_chain(sim);
    let mut has_work_left = dispatch::run_deadlines(sim, sim.now(), Phase::Retry);
    while has_work_left {
        has_work_left = run_slice(sim, slice_end(sim, end, slice)) && sim.now() < end;
        has_work_left = has_work_left && dispatch::run_deadlines(sim, sim.now(), Phase::Retry);
    }
    sim.scratch.step_end = sim.now();
    sim.scratch.has_teleported = false;
    housekeeping::tidy_up(sim);
}

fn slice_end(sim: &Sim<'_>, end: Time, slice: Time) -> Time {
    let (index, near) = (&sim.state.index, sim.now() + slice);
    if end <= near
        || !(index.moving.is_empty() && index.zones.is_empty() && sim.state.polled.is_empty())
    {
        return end.min(near);
    }
    // Nothing can change before the next deadline.
    sim.state
        .timers
        .next_time()
        .map_or(end, |next| next.max(near).min(end))
}

fn run_slice(sim: &mut Sim<'_>, end: Time) -> bool {
    sim.scratch.step_end = end;
    move_all(sim);
    if !dispatch::run_deadlines(sim, end, Phase::Motion) {
        return false;
    }
    sim.state.now = end;
    scan_zones(sim);
    recheck_polled(sim);
    dispatch::run_deadlines(sim, end, Phase::Motion) && dispatch::has_step_work_left(sim)
}

/// Actors go first, so that projectiles are swept against this step's poses.
fn move_all(sim: &mut Sim<'_>) {
    let mut projectiles = sim.cells.objects.take();
    let mut next = 0;
    while let Some(object) = sim
        .state
        .objects
        .next_in(&sim.state.index.moving, &mut next)
    {
        match sim.state.actor(object) {
            Some(_) => _ = movement::advance_actor(sim, object),
            None => projectiles.push(object),
        }
    }
    projectiles
        .iter()
        .for_each(|&projectile| _ = spawns::fly(sim, projectile));
    sim.scratch.chain.spent_earlier += sim.state.index.moving.len() / 4;
    sim.cells.objects.give(projectiles);
    dispatch::finish_chain(sim);
}

fn scan_zones(sim: &mut Sim<'_>) {
    sim.scratch.has_teleported = false;
    let (mut zones, mut next) = (sim.cells.objects.take(), 0);
    zones.extend(std::iter::from_fn(|| {
        sim.state.objects.next_in(&sim.state.index.zones, &mut next)
    }));
    for &zone in &zones {
        spawns::scan_zone(sim, zone);
        sim.charge_work(1);
        dispatch::finish_chain(sim);
    }
    sim.cells.objects.give(zones);
}

fn recheck_polled(sim: &mut Sim<'_>) {
    if sim.state.polled.is_empty() {
        return;
    }
    let mut polled = std::mem::take(&mut sim.scratch.polled);
    polled.append(&mut sim.state.polled);
    polled.sort_unstable();
    polled.dedup();
    for watcher in polled.drain(..) {
        sim.recheck(watcher);
        dispatch::finish_chain(sim);
    }
    sim.scratch.polled = polled;
}
