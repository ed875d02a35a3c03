//! Behavior trees, perception and environment queries.
//!
//! Nothing here runs every step. An actor's tree and senses sleep until a timer or a message comes
//! through one of the functions of this file.

mod hooks;
mod migrate;
mod nearby;
mod query;
mod senses;
mod tree;

pub(crate) use hooks::*;
pub(crate) use migrate::{migrate, recheck_all};
pub(crate) use query::{QueryContext, query_targets, run_query};
pub(crate) use senses::{known_to, make_noise, sees};
pub(crate) use tree::switch_tree;

use crate::base::events::EndReason;
use crate::base::handles::ObjectId;
use crate::base::time::Time;
use crate::content::{Defs, MindDef, SensesDef};
use crate::sim::{AiWork, Reader, Sim};
use crate::state::{Agent, AiTimer, Phase, State, Timer, TreeMessage};

/// The shortest time between two runs of anything that repeats on a timer.
const MIN_INTERVAL: Time = Time::from_millis(1);

pub(crate) fn handle_work(sim: &mut Sim<'_>, work: AiWork) {
    match work {
        AiWork::Wake(actor) => start(sim, actor),
        AiWork::Poll(actor) => tree::send_message(sim, actor, TreeMessage::Poll),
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
        AiTimer::Frame(actor, token) => tree::send_message(sim, actor, TreeMessage::Due(token)),
        AiTimer::Recheck(actor) => recheck(sim, actor),
        AiTimer::Sight(actor) => senses::update_sight(sim, actor),
        AiTimer::Forget(actor) => senses::forget_expired(sim, actor),
    }
}

/// Something that the actor's tree watches may have changed.
pub(crate) fn recheck(sim: &mut Sim<'_>, actor: ObjectId) {
    tree::send_message(sim, actor, TreeMessage::Recheck);
}

/// A walk or a turn that the tree's frame with this token asked for is over.
pub(crate) fn on_move_ended(sim: &mut Sim<'_>, actor: ObjectId, token: u32, arrived: bool) {
    tree::send_message(sim, actor, TreeMessage::Moved(token, arrived));
}

/// The actor died or is being despawned: its tree and senses stop. It must run no steps.
pub(crate) fn stop(sim: &mut Sim<'_>, actor: ObjectId) {
    tree::send_message(sim, actor, TreeMessage::Retire);
    senses::stop_senses(sim, actor);
}

/// Called once as each step begins, after its input, to resume what yielded.
pub(crate) fn resume_yielded(sim: &mut Sim<'_>) {
    // As timers they come in their turn, and each starts a chain of its own.
    let now = sim.state.now;
    for (actor, token) in sim.state.ai.yielded.drain(..) {
        let timer = Timer::Ai(AiTimer::Frame(actor, token));
        sim.state.timers.schedule(now, Phase::Think, timer);
    }
}

/// Starts whichever of its template's senses and tree a living actor lacks.
fn start(sim: &mut Sim<'_>, actor: ObjectId) {
    if !sim.reader().is_living_actor(actor) {
        return;
    }
    senses::start_senses(sim, actor);
    let tree = mind_def(sim.reader(), actor).and_then(|mind| mind.tree);
    if tree.is_some() && sim.state.ai.agents.get(actor).is_none() {
        switch_tree(sim, actor, tree);
    }
}

/// Whether a timer is still expected, so that a purge must keep it.
pub(crate) fn expects_timer(reader: Reader<'_>, time: Time, timer: AiTimer) -> bool {
    let ai = &reader.state.ai;
    // An agent that is running is out of its row and cannot be asked, so it keeps them all.
    let agent_expects = |actor, expects: &dyn Fn(&Agent) -> bool| {
        let row = ai.agents.get(actor);
        row.is_some_and(|agent| agent.as_deref().is_none_or(expects))
    };
    match timer {
        AiTimer::Frame(actor, token) => {
            agent_expects(actor, &|agent| agent.with_token(token).is_some())
        }
        AiTimer::Recheck(actor) => agent_expects(actor, &|agent| {
            agent.cooldowns.iter().any(|&(_, ready)| ready == time)
        }),
        AiTimer::Sight(actor) => ai
            .senses
            .get(actor)
            .is_some_and(|senses| senses.next_look == time),
        AiTimer::Forget(actor) => ai
            .senses
            .get(actor)
            .is_some_and(|senses| senses.next_forgetting == time),
    }
}

/// Names every object that trees and senses refer to, so that its ghost is kept.
pub(crate) fn mark_references(reader: Reader<'_>, mark: &mut impl FnMut(ObjectId)) {
    // Observers only compare what they hold, so they need no ghost. Senses need one for each event
    // that is still to come: losing whoever is seen, and forgetting whoever will be forgotten.
    for (_, senses) in reader.state.ai.senses.iter() {
        for known in &senses.known {
            if known.is_seen || known.forgotten != Time::MAX {
                mark(known.object);
            }
        }
    }
}

/// `None` for an actor with no tree, and for one whose tree is running at this moment.
pub(crate) fn agent_of<'a>(reader: Reader<'a>, actor: ObjectId) -> Option<&'a Agent> {
    reader.state.ai.agents.get(actor)?.as_deref()
}

fn mind_def<'a>(reader: Reader<'a>, actor: ObjectId) -> Option<&'a MindDef> {
    mind_of(reader.defs, reader.state, actor)
}

/// It borrows only the content, so the state may change while it is held.
#[inline]
fn mind_of<'d>(defs: &'d Defs, state: &State, actor: ObjectId) -> Option<&'d MindDef> {
    let template = defs.templates.get(state.objects.get(actor)?.template)?;
    Some(&template.actor()?.mind)
}

#[inline]
fn senses_def<'a>(sim: &Sim<'a>, actor: ObjectId) -> Option<&'a SensesDef> {
    mind_of(sim.defs, sim.state, actor)?.senses.as_ref()
}

/// `Time::MAX` is never, and sets no timer.
fn schedule(sim: &mut Sim<'_>, time: Time, timer: AiTimer) {
    if time != Time::MAX {
        sim.state
            .timers
            .schedule(time, Phase::Think, Timer::Ai(timer));
    }
}
