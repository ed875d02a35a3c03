//! Makes trees and senses that were loaded or reloaded agree with their content.

use glam::Vec3;

use super::{mind_def, senses};
use crate::base::events::EndReason;
use crate::base::handles::ObjectId;
use crate::base::ids::Id;
use crate::content::TreeDef;
use crate::drivers::{input, steps};
use crate::rules::movement;
use crate::sim::{AiWork, Sim, Work};
use crate::state::{Agent, Aim, Input, Memory, Mover, Undo, Watcher};

/// Makes trees and senses fit the content, once the rest of the state does.
///
/// An agent whose tree is gone comes here with its frames and no tree. Those that cannot go on where
/// they stand start again when the queue is next drained.
pub(crate) fn migrate(sim: &mut Sim<'_>) {
    let mut ai = std::mem::take(&mut sim.state.ai);
    let reader = sim.reader();
    ai.agents.retain(|object| reader.is_living_actor(object));
    ai.senses.retain(|object| {
        reader.is_living_actor(object)
            && mind_def(reader, object).is_some_and(|mind| mind.senses.is_some())
    });
    sim.state.ai = ai;

    // Every agent is put right before any lets go of anything, which may set others thinking.
    let actors: Vec<ObjectId> = sim.state.objects.iter().map(|(object, _)| object).collect();
    let stranded: Vec<_> = actors
        .iter()
        .filter_map(|&object| Some((object, take_stranded(sim, object)?)))
        .collect();
    for (object, agent) in stranded {
        release_all(sim, object, &agent);
    }
    for object in actors {
        let Some(mind) =
            super::mind_of(sim.defs, sim.state, object).filter(|_| sim.state.is_alive(object))
        else {
            continue;
        };
        senses::start_senses(sim, object);
        if mind.tree.is_some() && sim.state.ai.agents.get(object).is_none() {
            sim.enqueue(Work::Ai(AiWork::Wake(object)));
        }
    }
}

/// Removes and returns an agent that cannot go on.
fn take_stranded(sim: &mut Sim<'_>, object: ObjectId) -> Option<Agent> {
    let own = mind_def(sim.reader(), object).and_then(|mind| mind.tree);
    let agent = sim.state.ai.agents.get_mut(object)?.as_mut()?;
    let has_a_place = match agent.tree {
        Some(tree) => stands_in(agent, &sim.defs.ai.trees[tree]),
        None => agent.frames.is_empty(),
    };
    if has_a_place && (agent.is_overridden || agent.tree == own) {
        return None;
    }
    let agent = std::mem::take(&mut **agent);
    sim.state.ai.agents.remove(object);
    Some(agent)
}

/// Has every agent ask its conditions again, which new content may have changed.
pub(crate) fn recheck_all(sim: &mut Sim<'_>) {
    let is_watching = |row: &(ObjectId, &Option<Box<Agent>>)| {
        row.1
            .as_ref()
            .is_some_and(|agent| !agent.observers.is_empty())
    };
    let watching: Vec<ObjectId> = sim
        .state
        .ai
        .agents
        .iter()
        .filter(is_watching)
        .map(|row| row.0)
        .collect();
    watching
        .into_iter()
        .for_each(|object| sim.recheck(Watcher::Tree(object)));
}

/// Lets go of what an agent holds, without the tree that it was running.
fn release_all(sim: &mut Sim<'_>, object: ObjectId, agent: &Agent) {
    for &(_, undo) in agent.undos.iter().rev() {
        match undo {
            Undo::Run(run) => {
                steps::end_run(sim, run, EndReason::Reloaded);
            }
            Undo::Aim => input::handle_input(sim, object, Input::Aim(Aim::Ahead)),
            Undo::Buffered(_, time) => {
                if let Some(actor) = sim.state.objects.get_mut(object) {
                    actor.controls.buffered.take_if(|press| press.1 == time);
                }
            }
        }
    }
    for frame in agent.frames.iter().rev() {
        match frame.memory {
            Memory::Moving => movement::stop(sim, object, Mover::Tree(frame.token)),
            Memory::Steering => input::handle_input(sim, object, Input::Steer(Vec3::ZERO)),
            Memory::Holding => drop_inputs(sim, object),
            _ => {}
        }
    }
}

/// Lets go of every input, having ended what each started so that no charge is fired.
fn drop_inputs(sim: &mut Sim<'_>, object: ObjectId) {
    let Some(actor) = sim.state.objects.get(object) else {
        return;
    };
    let held = actor.controls.held;
    for run in actor.runs.clone() {
        let input = sim
            .state
            .runs
            .get(run)
            .and_then(|run| run.activation?.input);
        if input.is_some_and(|input| held >> input.index() & 1 != 0) {
            steps::end_run(sim, run, EndReason::Reloaded);
        }
    }
    input::handle_input(
        sim,
        object,
        Input::Held {
            inputs: 0,
            confirm: false,
            cancel: false,
        },
    );
}

/// Whether an agent's place is one that `tree` has.
fn stands_in(agent: &Agent, tree: &TreeDef) -> bool {
    let node = |index: u16| tree.nodes.get(usize::from(index));
    let is_active = |index: u16| {
        agent
            .frames
            .binary_search_by_key(&index, |frame| frame.node)
            .is_ok()
    };
    let is_within = |index: u16, scope: u16| {
        node(scope).is_some_and(|outer| (scope..outer.end).contains(&index))
    };
    agent.frames.is_sorted_by(|a, b| a.node < b.node)
        && is_active(0)
        && agent
            .frames
            .iter()
            .all(|frame| node(frame.node).is_some_and(|node| is_active(node.parent)))
        && agent.observers.is_sorted_by(|a, b| a.node < b.node)
        && agent.observers.iter().all(|watch| {
            watch.node > 0 && is_active(watch.scope) && is_within(watch.node, watch.scope)
        })
        && agent.undos.iter().all(|undo| is_active(undo.0))
}
