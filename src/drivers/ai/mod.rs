//! Behavior trees, perception and environment queries.

mod hooks;
mod migrate;
mod query;
mod senses;
mod tree;

pub(crate) use hooks::*;
pub(crate) use migrate::{migrate, recheck_all};
pub(crate) use query::Asker;
pub(crate) use query::{query_targets, run_query};
pub(crate) use senses::{known_to, make_noise, sees};
pub(crate) use tree::switch_tree;

use crate::base::events::EndReason;
use crate::base::handles::ObjectId;
use crate::base::time::Time;
use crate::content::{Defs, MindDef, SensesDef};
use crate::sim::{AiWork, Reader, Sim};
use crate::state::{Agent, AiTimer, Phase, State, Timer, TreeMessage};

/// The shortest time between two runs of anything that repeats on a timer.
const LEAST_INTERVAL: Time = Time::from_millis(1);

pub(crate) fn handle_work(sim: &mut Sim<'_>, work: AiWork) {
    match work {
        AiWork::Wake(object) => start(sim, object),
        AiWork::RunEnded {
            object,
            run,
            reason,
        } => {
            let succeeded = matches!(reason, EndReason::Completed | EndReason::Released);
            tree::send_message(sim, object, TreeMessage::RunEnded(run, succeeded));
        }
        AiWork::Hurt {
            victim,
            attacker,
            amount,
        } => senses::sense_damage(sim, victim, attacker, amount),
    }
}

#[inline]
pub(crate) fn on_timer(sim: &mut Sim<'_>, timer: AiTimer) {
    match timer {
        AiTimer::Frame(object, token) => tree::send_message(sim, object, TreeMessage::Due(token)),
        AiTimer::Recheck(object) => tree::send_message(sim, object, TreeMessage::Recheck),
        AiTimer::Sight(object) => senses::look_around(sim, object),
        AiTimer::Forget(object) => senses::forget_expired(sim, object),
    }
}

/// Something that the actor's tree watches may have changed.
pub(crate) fn recheck(sim: &mut Sim<'_>, object: ObjectId) {
    tree::send_message(sim, object, TreeMessage::Recheck);
}

pub(crate) fn on_move_ended(sim: &mut Sim<'_>, object: ObjectId, token: u32, arrived: bool) {
    tree::send_message(sim, object, TreeMessage::Moved(token, arrived));
}

/// The actor died or is being despawned: its tree and senses stop. It must run no steps.
pub(crate) fn stop(sim: &mut Sim<'_>, object: ObjectId) {
    tree::send_message(sim, object, TreeMessage::Retire);
    senses::stop_senses(sim, object);
}

/// Called once as each step begins, after its input, to resume what yielded.
pub(crate) fn resume_yielded(sim: &mut Sim<'_>) {
    // As timers they come in their turn, and each starts a chain of its own.
    let now = sim.state.now;
    for (object, token) in sim.state.ai.yielded.drain(..) {
        let timer = Timer::Ai(AiTimer::Frame(object, token));
        sim.state.timers.schedule(now, Phase::Think, timer);
    }
}

/// Starts whichever of its template's senses and tree a living actor lacks.
fn start(sim: &mut Sim<'_>, object: ObjectId) {
    if !sim.reader().is_living_actor(object) {
        return;
    }
    senses::start_senses(sim, object);
    let tree = mind_def(sim.reader(), object).and_then(|mind| mind.tree);
    if tree.is_some() && sim.state.ai.agents.get(object).is_none() {
        sim.state.ai.agents.add(object, Some(Box::default()));
        tree::send_message(sim, object, TreeMessage::Switch(tree));
    }
}

/// Whether a timer is still expected, so that a purge must keep it.
pub(crate) fn expects_timer(reader: Reader<'_>, time: Time, timer: AiTimer) -> bool {
    let ai = &reader.state.ai;
    let agent_does = |object, expect: &dyn Fn(&Agent) -> bool| {
        ai.agents
            .get(object)
            .is_some_and(|agent| agent.as_deref().is_none_or(expect))
    };
    match timer {
        AiTimer::Frame(object, token) => {
            agent_does(object, &|agent| agent.with_token(token).is_some())
        }
        AiTimer::Recheck(object) => agent_does(object, &|agent| {
            agent.rests.iter().any(|rest| rest.1 == time)
        }),
        AiTimer::Sight(object) => ai
            .senses
            .get(object)
            .is_some_and(|senses| senses.next_look == time),
        AiTimer::Forget(object) => ai
            .senses
            .get(object)
            .is_some_and(|senses| senses.next_forgetting == time),
    }
}

/// Names every object that trees and senses refer to, so that its ghost is kept.
pub(crate) fn mark_references(reader: Reader<'_>, mark: &mut impl FnMut(ObjectId)) {
    // Observers only compare what they hold. The next look reports the loss of whoever is seen.
    let known = reader
        .state
        .ai
        .senses
        .iter()
        .flat_map(|(_, senses)| &senses.known);
    known
        .filter(|known| known.is_seen || known.forgotten != Time::MAX)
        .for_each(|known| mark(known.object));
}

pub(crate) fn agent_of<'a>(reader: Reader<'a>, object: ObjectId) -> Option<&'a Agent> {
    reader.state.ai.agents.get(object)?.as_deref()
}

fn mind_def<'a>(reader: Reader<'a>, object: ObjectId) -> Option<&'a MindDef> {
    mind_of(reader.defs, reader.state, object)
}

/// It borrows only the content, so the state may change while it is held.
fn mind_of<'d>(defs: &'d Defs, state: &State, object: ObjectId) -> Option<&'d MindDef> {
    Some(
        &defs
            .templates
            .get(state.objects.get(object)?.template)?
            .actor()?
            .mind,
    )
}

fn senses_def<'a>(sim: &Sim<'a>, object: ObjectId) -> Option<&'a SensesDef> {
    mind_of(sim.defs, sim.state, object)?.senses.as_ref()
}

fn schedule_ai(sim: &mut Sim<'_>, time: Time, timer: AiTimer) {
    if time != Time::MAX {
        sim.state
            .timers
            .schedule(time, Phase::Think, Timer::Ai(timer));
    }
}
