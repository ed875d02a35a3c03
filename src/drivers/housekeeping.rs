//! Frees what a long fight would otherwise collect: old debug shapes, stale deadlines, and ghosts,
//! which are despawned actors that something may still refer to.

use super::ai;
use crate::base::handles::{Handle, ObjectId};
use crate::base::time::Time;
use crate::content::Pace;
use crate::content::expr::Value;
use crate::sim::{Reader, Sim};
use crate::state::{
    ActiveEffect, Aim, Clock, Deadline, Life, Motion, NodeState, Object, Paced, Run, State, Timer,
    Timers,
};

/// Runs as each step ends.
pub(crate) fn tidy_up(sim: &mut Sim<'_>) {
    let now = sim.now();
    sim.out.shapes.retain(|shape| shape.until > now);
    // Only a step that ran out of work leaves crossings, and their timers must not outlast them.
    let has_crossings = !sim.scratch.space.crossings.is_empty();
    sim.scratch.space.end_substep();
    if has_crossings || sim.state.timers.wants_purge() {
        let mut timers = std::mem::replace(&mut sim.state.timers, Timers::absent());
        timers.retain(|deadline| is_expected(sim.reader(), deadline));
        sim.state.timers = timers;
    }
    if is_collection_due(sim.state) {
        collect_ghosts(sim);
    }
}

/// Whether a deadline's owner would still act on it.
pub(crate) fn is_expected(reader: Reader<'_>, deadline: &Deadline) -> bool {
    let state = reader.state;
    let time = deadline.time;
    match deadline.timer {
        Timer::EffectEnd(handle) => {
            let effect = state.effects.get(handle);
            effect.is_some_and(|effect| {
                state.deadline(effect.target, Paced::Duration(handle), effect.ends) == time
            })
        }
        Timer::EffectPeriod(handle) => {
            let effect = state.effects.get(handle);
            effect.is_some_and(|effect| {
                state.deadline(effect.target, Paced::Period(handle), effect.next_period) == time
            })
        }
        Timer::Step(handle, token) => {
            let run = state.runs.get(handle);
            let open = run.and_then(|run| Some((run, run.with_token(token)?)));
            open.is_some_and(|(run, open)| match open.state {
                NodeState::Timed { ends, .. } => reader.wait_clock(run).deadline(ends) == time,
                _ => true,
            })
        }
        Timer::Montage(handle, token) => {
            let montage = state.runs.get(handle).and_then(|run| run.montage.as_ref());
            montage.is_some_and(|montage| montage.token == token)
        }
        Timer::Cooldown(actor, id) => {
            let cooldown = state.present(actor).and_then(|actor| actor.cooldown(id));
            cooldown.is_some_and(|cooldown| {
                state.deadline(actor, Pace::Cooldowns, cooldown.ends) == time
            })
        }
        Timer::Lifetime(id) => state.present(id).is_some_and(|object| object.ends == time),
        Timer::Arrival(actor) => {
            let motion = state.present(actor).and_then(Object::motion);
            let clock = state.clock(actor, Pace::Moves.into());
            motion.is_some_and(|motion| has_move_ending_at(motion, clock, time))
        }
        Timer::ZonePeriod(id) | Timer::Impact(id) | Timer::Move(id) | Timer::Retry(id) => {
            state.present(id).is_some()
        }
        Timer::Crossing(_) => false,
        Timer::CueEnd(cue) => state.cues.get(cue).is_some(),
        Timer::Ai(timer) => ai::expects_timer(reader, time, timer),
    }
}

fn has_move_ending_at(motion: &Motion, clock: Clock, time: Time) -> bool {
    let ends = [
        motion.dash.map(|dash| clock.deadline(dash.ends)),
        motion.dash.and_then(|dash| dash.blocked),
        motion.leap.and_then(|leap| leap.lands),
        motion.walk.and_then(|walk| walk.arrives),
        motion.turn.and_then(|turn| turn.arrives),
    ];
    ends.contains(&Some(time))
}

/// A collection visits everything, so it waits until there are new ghosts enough to pay for it.
fn is_collection_due(state: &State) -> bool {
    let present = state.index.present as usize;
    let ghosts = state.objects.len() - present;
    ghosts > 2 * state.ghosts_kept as usize + 32 + present / 8
}

/// Marks the ghosts that something refers to, and frees the rest.
fn collect_ghosts(sim: &mut Sim<'_>) {
    let mut is_marked = std::mem::take(&mut sim.scratch.marks);
    is_marked.clear();
    is_marked.resize(sim.state.objects.slot_count(), false);
    mark_references(sim.reader(), &mut |id| {
        if sim.state.objects.get(id).is_some() {
            is_marked[id.slot()] = true;
        }
    });
    for slot in (0..is_marked.len()).filter(|&slot| !is_marked[slot]) {
        if let Some(id) = sim.state.objects.handle_at(slot)
            && sim.state.present(id).is_none()
            && let Some(ghost) = sim.state.forget(id)
        {
            sim.scratch.values.give(ghost.variables);
        }
    }
    sim.scratch.marks = is_marked;
    sim.state.ghosts_kept = sim.state.objects.len() as u32 - sim.state.index.present;
}

/// Names every object whose attributes, team or entity may yet be asked for.
fn mark_references(reader: Reader<'_>, mark: &mut impl FnMut(ObjectId)) {
    let state = reader.state;
    for (_, object) in state.objects.iter() {
        mark_object(object, mark);
    }
    for (_, effect) in state.effects.iter() {
        mark_effect(effect, mark);
    }
    for (_, run) in state.runs.iter() {
        mark_run(run, mark);
    }
    for (_, grant) in state.grants.iter() {
        mark_values(&grant.memory, mark);
    }
    mark_ids(state.cues.iter().map(|(_, cue)| cue.on), mark);
    ai::mark_references(reader, mark);
}

pub(super) fn mark_effect(effect: &ActiveEffect, mark: &mut impl FnMut(ObjectId)) {
    mark_ids([effect.source], mark);
    mark_values(&effect.variables, mark);
}

pub(super) fn mark_object(object: &Object, mark: &mut impl FnMut(ObjectId)) {
    // A ghost's poison can still kill, and somebody is credited with that.
    mark_ids([object.credit], mark);
    if object.life == Life::Despawned {
        return;
    }
    if let Aim::Object(aimed_at) = object.controls.aim {
        mark(aimed_at);
    }
    let homing_target = object.flight().and_then(|flight| flight.target);
    mark_ids([object.owner, homing_target], mark);
    mark_values(&object.variables, mark);
    mark_values(&object.blackboard, mark);
}

fn mark_run(run: &Run, mark: &mut impl FnMut(ObjectId)) {
    let event = &run.event;
    mark_ids([run.source, event.instigator], mark);
    mark_ids([event.target, event.causer], mark);
    mark_values(&run.variables, mark);
    mark_values([&run.targets, &event.targets], mark);
    for open in &run.open_steps {
        if let NodeState::Each { list, outer, .. } = &open.state {
            mark_values([list, outer], mark);
        }
    }
}

fn mark_ids(ids: impl IntoIterator<Item = Option<ObjectId>>, mark: &mut impl FnMut(ObjectId)) {
    ids.into_iter().flatten().for_each(mark);
}

pub(super) fn mark_values<'v>(
    values: impl IntoIterator<Item = &'v Value>,
    mark: &mut impl FnMut(ObjectId),
) {
    values.into_iter().flat_map(Value::objects).for_each(mark);
}
