//! Carries trees and senses over to content that was loaded anew.

use glam::Vec3;

use super::{mind_def, senses};
use crate::base::events::EndReason;
use crate::base::fnv::Fnv;
use crate::base::handles::ObjectId;
use crate::base::ids::{Id, TreeId};
use crate::base::limits;
use crate::base::scene::is_sane;
use crate::content::{Behavior, Defs, Duty, Guard, TreeDef, TreeTaskDef};
use crate::drivers::{input, steps};
use crate::rules::movement;
use crate::sim::{AiWork, Reader, Sim, Work};
use crate::state::{Agent, Aim, Input, Memory, Mover, Senses, Undo, Watcher};

impl TreeDef {
    /// A hash that is the same for two trees if an agent can go from one to the other where it
    /// stands. Numbers, conditions and the names of nodes are no part of it. Saves hold it.
    pub fn shape(&self, defs: &Defs) -> u64 {
        let mut hash = Fnv::default();
        for node in &self.nodes {
            let (kind, name) = outline(&node.behavior, defs);
            let aborts = node.behavior.aborts();
            hash.number(node.end.into());
            hash.bytes(&[aborts.own.into(), aborts.lower.into()]);
            hash.text(kind);
            hash.text(&name.to_lowercase());
        }
        hash.finish()
    }
}

/// A node's kind, and the name of whatever it keeps hold of while it runs.
fn outline<'d>(behavior: &Behavior, defs: &'d Defs) -> (&'static str, &'d str) {
    let registered = |index| &*defs.registry.get(index).name;
    let kind = match behavior {
        Behavior::Select => "select",
        Behavior::Sequence => "sequence",
        Behavior::Random(_) => "random",
        Behavior::Parallel => "parallel",
        Behavior::Restart => "restart",
        Behavior::Service(service) => match &service.duty {
            Duty::Custom(call) => return ("service", registered(call.index)),
            Duty::Write(_) | Duty::Perceive(_) => "service",
        },
        Behavior::Guard(guard, _) => match guard {
            Guard::If { .. } | Guard::Chance(_) | Guard::Custom(_) => "condition",
            Guard::Cooldown(_) => "cooldown",
            Guard::Once => "once",
        },
        Behavior::Repeat(None) => "loop",
        Behavior::Repeat(Some(_)) => "repeat",
        Behavior::TimeLimit(_) => "time limit",
        Behavior::Invert | Behavior::ForceSuccess | Behavior::Subtree => "wrapper",
        Behavior::Hold(input) => return ("hold", defs.inputs.name(*input)),
        Behavior::Steer(_) => "steer",
        Behavior::Task(task) => match task {
            TreeTaskDef::Wait(None) => "idle",
            TreeTaskDef::Wait(Some(_)) => "wait",
            TreeTaskDef::WaitUntil(_) => "wait until",
            TreeTaskDef::Activate { ability, .. } => {
                return ("activate", defs.abilities.name(*ability));
            }
            TreeTaskDef::Press(_) | TreeTaskDef::Confirm | TreeTaskDef::Cancel => "input",
            TreeTaskDef::MoveTo { .. } => "move",
            TreeTaskDef::Face(_) => "face",
            TreeTaskDef::Finish(_)
            | TreeTaskDef::Aim(_)
            | TreeTaskDef::Write(_)
            | TreeTaskDef::Stop => "instant",
            TreeTaskDef::Custom(call) => return ("task", registered(call.index)),
        },
    };
    (kind, "")
}

/// Whether state that was read from a save can be given to [`Sim::ai_refit`]. It reads no content.
pub(crate) fn is_valid(reader: Reader<'_>) -> bool {
    let ai = &reader.state.ai;
    let are_distinct_objects = |mut objects: Vec<ObjectId>| {
        objects.sort_unstable();
        objects.is_sorted_by(|a, b| a < b)
            && objects
                .iter()
                .all(|&object| reader.state.objects.get(object).is_some())
    };
    let is_sound = |senses: &Senses| {
        senses.known.len() <= limits::PERCEIVED
            && senses.known.is_sorted_by(|a, b| a.object < b.object)
            && senses
                .known
                .iter()
                .all(|known| known.position.is_none_or(is_sane))
    };
    are_distinct_objects(ai.agents.iter().map(|row| row.0).collect())
        && are_distinct_objects(ai.senses.iter().map(|row| row.0).collect())
        && ai.agents.iter().all(|(_, agent)| agent.is_some())
        && ai.senses.iter().all(|(_, senses)| is_sound(senses))
}

/// Makes trees and senses fit the content, once the rest of the state does.
///
/// `tree_of` gives an old tree's new id, or `None` if it is gone or its [`TreeDef::shape`] has
/// changed. Agents that cannot go on where they stand start again when the queue is next drained.
pub(crate) fn migrate(sim: &mut Sim<'_>, tree_of: impl Fn(TreeId) -> Option<TreeId>) {
    let mut ai = std::mem::take(&mut sim.state.ai);
    let reader = sim.reader();
    ai.agents.retain(|object| reader.is_living_actor(object));
    ai.senses.retain(|object| {
        reader.is_living_actor(object)
            && mind_def(reader, object).is_some_and(|it| it.senses.is_some())
    });
    sim.state.ai = ai;

    // Every agent is put right before any lets go of anything, which may set others thinking.
    let actors: Vec<ObjectId> = sim.state.objects.iter().map(|(object, _)| object).collect();
    let misfits: Vec<_> = actors
        .iter()
        .filter_map(|&object| Some((object, take_misfit(sim, object, &tree_of)?)))
        .collect();
    for (object, agent) in misfits {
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

/// Renames an agent's tree, or removes and returns an agent that cannot go on.
fn take_misfit(
    sim: &mut Sim<'_>,
    object: ObjectId,
    tree_of: impl Fn(TreeId) -> Option<TreeId>,
) -> Option<Agent> {
    let own = mind_def(sim.reader(), object).and_then(|mind| mind.tree);
    let agent = sim.state.ai.agents.get_mut(object)?.as_mut()?;
    let renamed = agent.tree.and_then(tree_of);
    let fits = match agent.tree {
        Some(_) => renamed
            .and_then(|id| sim.defs.ai.trees.get(id))
            .is_some_and(|tree| stands_in(agent, tree)),
        None => agent.frames.is_empty(),
    };
    if fits && (agent.is_overridden || renamed == own) {
        agent.tree = renamed;
        return None;
    }
    let agent = std::mem::take(&mut **agent);
    sim.state.ai.agents.remove(object);
    Some(agent)
}

/// Has every agent ask its conditions again, which new content may have changed.
pub(crate) fn recheck_all(sim: &mut Sim<'_>) {
    let is_watching = |row: &(ObjectId, &Option<Box<Agent>>)| {
        row.1.as_ref().is_some_and(|it| !it.observers.is_empty())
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
            Undo::Run(run) => _ = steps::end_run(sim, run, EndReason::Reloaded),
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
    let is_within =
        |index: u16, scope: u16| node(scope).is_some_and(|it| (scope..it.end).contains(&index));
    agent.frames.is_sorted_by(|a, b| a.node < b.node)
        && is_active(0)
        && agent
            .frames
            .iter()
            .all(|frame| node(frame.node).is_some_and(|it| is_active(it.parent)))
        && agent.observers.is_sorted_by(|a, b| a.node < b.node)
        && agent
            .observers
            .iter()
            .all(|it| it.node > 0 && is_active(it.scope) && is_within(it.node, it.scope))
        && agent.undos.iter().all(|undo| is_active(undo.0))
}
