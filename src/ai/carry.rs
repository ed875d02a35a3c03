//! Carries trees and senses over to content that was loaded anew.

use glam::Vec3;

use crate::content::{Behavior, Defs, Duty, Guard, TreeDef, TreeTaskDef};
use crate::events::EndReason;
use crate::fnv::Fnv;
use crate::handles::ThingId;
use crate::ids::{Id, TreeId};
use crate::limits;
use crate::scene::is_sane;
use crate::sim::{AiWork, Look, Sim, Work};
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

impl Look<'_> {
    /// Whether state that was read from a save can be given to [`Sim::ai_refit`]. It reads no content.
    pub fn ai_is_sound(&self) -> bool {
        let ai = &self.state.ai;
        let are_distinct_things = |mut things: Vec<ThingId>| {
            things.sort_unstable();
            things.is_sorted_by(|a, b| a < b)
                && things
                    .iter()
                    .all(|&thing| self.state.things.get(thing).is_some())
        };
        let is_sound = |senses: &Senses| {
            senses.known.len() <= limits::PERCEIVED
                && senses.known.is_sorted_by(|a, b| a.thing < b.thing)
                && senses
                    .known
                    .iter()
                    .all(|known| known.position.is_none_or(is_sane))
        };
        are_distinct_things(ai.agents.iter().map(|row| row.0).collect())
            && are_distinct_things(ai.senses.iter().map(|row| row.0).collect())
            && ai.agents.iter().all(|(_, agent)| agent.is_some())
            && ai.senses.iter().all(|(_, senses)| is_sound(senses))
    }
}

impl Sim<'_> {
    /// Makes trees and senses fit the content, once the rest of the state does.
    ///
    /// `tree_of` gives an old tree's new id, or `None` if it is gone or its [`TreeDef::shape`] has
    /// changed. Agents that cannot go on where they stand start again when the queue is next drained.
    pub fn ai_refit(&mut self, tree_of: impl Fn(TreeId) -> Option<TreeId>) {
        let mut ai = std::mem::take(&mut self.state.ai);
        let look = self.look();
        ai.agents.retain(|thing| look.is_living_actor(thing));
        ai.senses.retain(|thing| {
            look.is_living_actor(thing) && look.mind(thing).is_some_and(|it| it.senses.is_some())
        });
        self.state.ai = ai;

        // Every agent is put right before any lets go of anything, which may set others thinking.
        let actors: Vec<ThingId> = self.state.things.iter().map(|(thing, _)| thing).collect();
        let misfits: Vec<_> = actors
            .iter()
            .filter_map(|&thing| Some((thing, self.take_misfit(thing, &tree_of)?)))
            .collect();
        for (thing, agent) in misfits {
            self.release_all(thing, &agent);
        }
        for thing in actors {
            let Some(mind) =
                super::mind_of(self.defs, self.state, thing).filter(|_| self.state.is_alive(thing))
            else {
                continue;
            };
            self.start_senses(thing);
            if mind.tree.is_some() && self.state.ai.agents.get(thing).is_none() {
                self.enqueue(Work::Ai(AiWork::Wake(thing)));
            }
        }
    }

    /// Renames an agent's tree, or removes and returns an agent that cannot go on.
    fn take_misfit(
        &mut self,
        thing: ThingId,
        tree_of: impl Fn(TreeId) -> Option<TreeId>,
    ) -> Option<Agent> {
        let own = self.look().mind(thing).and_then(|mind| mind.tree);
        let agent = self.state.ai.agents.get_mut(thing)?.as_mut()?;
        let renamed = agent.tree.and_then(tree_of);
        let fits = match agent.tree {
            Some(_) => renamed
                .and_then(|id| self.defs.ai.trees.get(id))
                .is_some_and(|tree| stands_in(agent, tree)),
            None => agent.frames.is_empty(),
        };
        if fits && (agent.is_overridden || renamed == own) {
            agent.tree = renamed;
            return None;
        }
        let agent = std::mem::take(&mut **agent);
        self.state.ai.agents.remove(thing);
        Some(agent)
    }

    /// Has every agent ask its conditions again, which new content may have changed.
    pub fn ai_recheck_all(&mut self) {
        let is_watching = |row: &(ThingId, &Option<Box<Agent>>)| {
            row.1.as_ref().is_some_and(|it| !it.observers.is_empty())
        };
        let watching: Vec<ThingId> = self
            .state
            .ai
            .agents
            .iter()
            .filter(is_watching)
            .map(|row| row.0)
            .collect();
        watching
            .into_iter()
            .for_each(|thing| self.recheck(Watcher::Tree(thing)));
    }

    /// Lets go of what an agent holds, without the tree that it was running.
    fn release_all(&mut self, thing: ThingId, agent: &Agent) {
        for &(_, undo) in agent.undos.iter().rev() {
            match undo {
                Undo::Run(run) => _ = self.end_run(run, EndReason::Reloaded),
                Undo::Aim => self.handle_input(thing, Input::Aim(Aim::Ahead)),
                Undo::Buffered(_, time) => {
                    if let Some(actor) = self.state.things.get_mut(thing) {
                        actor.controls.buffered.take_if(|press| press.1 == time);
                    }
                }
            }
        }
        for frame in agent.frames.iter().rev() {
            match frame.memory {
                Memory::Moving => self.stop_move(thing, Mover::Tree(frame.token)),
                Memory::Steering => self.handle_input(thing, Input::Steer(Vec3::ZERO)),
                Memory::Holding => self.drop_inputs(thing),
                _ => {}
            }
        }
    }

    /// Lets go of every input, having ended what each started so that no charge is fired.
    fn drop_inputs(&mut self, thing: ThingId) {
        let Some(actor) = self.state.things.get(thing) else {
            return;
        };
        let held = actor.controls.held;
        for run in actor.runs.clone() {
            let input = self
                .state
                .runs
                .get(run)
                .and_then(|run| run.activation?.input);
            if input.is_some_and(|input| held >> input.index() & 1 != 0) {
                self.end_run(run, EndReason::Reloaded);
            }
        }
        self.handle_input(
            thing,
            Input::Held {
                inputs: 0,
                confirm: false,
                cancel: false,
            },
        );
    }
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
