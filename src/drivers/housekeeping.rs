//! Frees what a long fight would otherwise collect: ghosts, stale deadlines and old debug shapes.

use super::ai;
use crate::base::handles::{Handle, ObjectId};
use crate::content::expr::Value;
use crate::sim::{Reader, Sim};
use crate::state::{Aim, Deadline, Life, NodeState, ObjectKind, Timer};

pub(crate) fn tidy_up(sim: &mut Sim<'_>) {
    let now = sim.now();
    sim.out.shapes.retain(|shape| shape.until > now);
    if sim.state.timers.wants_purge() {
        let mut timers = std::mem::replace(&mut sim.state.timers, crate::state::Timers::absent());
        timers.retain(|deadline| expects_deadline(sim.reader(), deadline));
        sim.state.timers = timers;
    }
    // A sweep visits everything, so it waits until there are ghosts enough to pay for it.
    let present = sim.state.index.present as usize;
    if sim.state.objects.len() - present > 2 * sim.state.ghosts_kept as usize + 32 + present / 8 {
        sweep_ghosts(sim);
    }
}

fn sweep_ghosts(sim: &mut Sim<'_>) {
    let mut marks = std::mem::take(&mut sim.scratch.marks);
    marks.clear();
    marks.resize(sim.state.objects.slot_count(), false);
    mark_references(sim.reader(), &mut |object| {
        if sim.state.objects.get(object).is_some() {
            marks[object.slot()] = true;
        }
    });
    for slot in (0..marks.len()).filter(|&slot| !marks[slot]) {
        let ghost = sim
            .state
            .objects
            .handle_at(slot)
            .filter(|&id| sim.state.present(id).is_none());
        if let Some(ghost) = ghost.and_then(|ghost| sim.state.forget(ghost)) {
            sim.scratch.values.give(ghost.variables);
        }
    }
    sim.scratch.marks = marks;
    sim.state.ghosts_kept = sim.state.objects.len() as u32 - sim.state.index.present;
}

/// Whether a deadline's owner would still act on it.
fn expects_deadline(reader: Reader<'_>, deadline: &Deadline) -> bool {
    let (state, time) = (reader.state, deadline.time);
    match deadline.timer {
        Timer::EffectEnd(effect) => state.effects.get(effect).is_some_and(|it| it.ends == time),
        Timer::EffectPeriod(effect) => state
            .effects
            .get(effect)
            .is_some_and(|it| it.next_period == time),
        Timer::Step(run, token) => state
            .runs
            .get(run)
            .is_some_and(|it| it.with_token(token).is_some()),
        Timer::Montage(run, token) => state
            .runs
            .get(run)
            .and_then(|it| it.montage.as_ref())
            .is_some_and(|it| it.token == token),
        Timer::Cooldown(object, id) => state
            .present(object)
            .and_then(|it| it.cooldown(id))
            .is_some_and(|it| it.ends == time),
        Timer::Lifetime(object) => state.present(object).is_some_and(|it| it.ends == time),
        Timer::Arrival(object) => state
            .present(object)
            .and_then(|it| it.motion())
            .is_some_and(|motion| {
                let ends = [
                    motion.dash.map(|it| it.ends),
                    motion.dash.and_then(|it| it.blocked),
                    motion.walk.and_then(|it| it.arrives),
                    motion.turn.and_then(|it| it.arrives),
                ];
                ends.contains(&Some(time))
            }),
        Timer::ZonePeriod(object)
        | Timer::Impact(object)
        | Timer::Move(object)
        | Timer::Retry(object) => state.present(object).is_some(),
        Timer::CueEnd(cue) => state.cues.get(cue).is_some(),
        Timer::Ai(timer) => ai::expects_timer(reader, time, timer),
    }
}

/// Names every object whose attributes, team or entity may yet be asked for.
fn mark_references(reader: Reader<'_>, mark: &mut impl FnMut(ObjectId)) {
    let state = reader.state;
    let mut values = |values: &[Value]| values.iter().flat_map(Value::objects).for_each(&mut *mark);
    let objects = |objects: &[Option<ObjectId>], values: &mut dyn FnMut(&[Value])| {
        objects.iter().for_each(|&object| values(&[object.into()]));
    };
    for (_, object) in state.objects.iter() {
        objects(&[object.credit], &mut values);
        if object.life != Life::Despawned {
            let aimed_at = if let Aim::Object(other) = object.controls.aim {
                Some(other)
            } else {
                None
            };
            let homing_on = if let ObjectKind::Projectile(flight) = &object.form {
                flight.target
            } else {
                None
            };
            objects(&[object.owner, aimed_at, homing_on], &mut values);
            values(&object.variables);
            values(&object.blackboard);
        }
    }
    for (_, effect) in state.effects.iter() {
        objects(&[effect.source], &mut values);
        values(&effect.variables);
    }
    for (_, run) in state.runs.iter() {
        objects(
            &[
                run.source,
                run.event.instigator,
                run.event.target,
                run.event.causer,
            ],
            &mut values,
        );
        values(&run.variables);
        values(&[run.targets.clone(), run.event.targets.clone()]);
        for active in &run.active {
            if let NodeState::Each { list, outer, .. } = &active.state {
                values(&[list.clone(), outer.clone()]);
            }
        }
    }
    state
        .grants
        .iter()
        .for_each(|(_, grant)| values(&grant.memory));
    state
        .cues
        .iter()
        .for_each(|(_, cue)| objects(&[cue.on], &mut values));
    ai::mark_references(reader, mark);
}
