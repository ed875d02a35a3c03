//! The one way out of a node, whether it finishes or is aborted.

use glam::Vec3;

use super::TreeRunner;
use crate::base::events::EventKind;
use crate::base::ids::{Id, InputId};
use crate::content::{Behavior, Guard, NodeIndex, TreeTaskDef};
use crate::rules::movement;
use crate::state::{Frame, Input, Memory, Mover};

impl TreeRunner<'_, '_> {
    pub(super) fn abort(&mut self, node: NodeIndex) {
        self.exit_branch(node, None);
    }

    /// Aborts what is still active below `node`, deepest first, and then leaves it with `result`,
    /// which is `None` for an abort.
    #[inline(always)]
    pub(super) fn exit(&mut self, node: NodeIndex, result: Option<bool>) {
        // Most nodes that finish are the deepest, and hold nothing.
        let agent = &mut *self.agent;
        let is_bare = |last: &Frame| last.node == node && matches!(last.memory, Memory::Nothing);
        if result.is_some()
            && agent.frames.last().is_some_and(is_bare)
            && !matches!(
                self.tree.node(node).behavior,
                Behavior::Guard(Guard::Cooldown(_), _)
            )
            && agent.undos.is_empty()
            && agent
                .observers
                .iter()
                .all(|observer| observer.scope != node)
            && agent.extensions.is_empty()
        {
            agent.frames.pop();
            return self.trace_exit(node, result);
        }
        self.exit_branch(node, result);
    }

    #[inline(never)]
    fn exit_branch(&mut self, node: NodeIndex, result: Option<bool>) {
        let branch = node..self.tree.node(node).end;
        let is_within = |frame: &Frame| branch.contains(&frame.node);
        while let Some(index) = self.agent.frames.iter().rposition(is_within) {
            let frame = self.agent.frames.remove(index);
            self.release(frame, result.filter(|_| frame.node == node));
        }
    }

    /// Lets go of all that one frame holds.
    #[inline]
    fn release(&mut self, frame: Frame, result: Option<bool>) {
        let node = frame.node;
        let behavior = self.behavior(node);
        let is_aborted = result.is_none();
        if let (Behavior::Hold(input), Memory::Holding) = (behavior, frame.memory) {
            self.adopt_press(frame, *input);
        }
        // Abilities are cancelled before their input is let go, so that a charge is not fired.
        if !self.agent.undos.is_empty() {
            self.resolve_undos(node, is_aborted);
        }
        match (behavior, frame.memory) {
            (_, Memory::Moving) if is_aborted => {
                movement::stop(self.sim, self.actor, Mover::Tree(frame.token));
            }
            (_, Memory::Steering) => self.send_input(Input::Steer(Vec3::ZERO)),
            (Behavior::Hold(input), Memory::Holding) => self.release_input(*input),
            (Behavior::Guard(Guard::Cooldown(seconds), aborts), _) => {
                self.start_cooldown(node, seconds, *aborts);
            }
            (Behavior::Task(TreeTaskDef::Custom(call)), _) if is_aborted => {
                self.abort_custom_task(frame, call)
            }
            _ => {}
        }
        if !self.agent.observers.is_empty() {
            self.agent
                .observers
                .retain(|observer| observer.scope != node);
        }
        self.agent
            .extensions
            .retain(|(token, _)| *token != frame.token);
        self.trace_exit(node, result);
    }

    fn release_input(&mut self, input: InputId) {
        if self.sim.state.is_alive(self.actor) {
            self.send_input(Input::Release(input));
        } else {
            // No steps may run while an actor dies.
            self.sim.state.objects[self.actor].controls.held &= !(1 << input.index());
        }
    }

    #[inline(always)]
    pub(super) fn trace_entry(&mut self, node: NodeIndex) {
        if self.sim.out.traces_trees {
            let tree = self.tree_id;
            self.trace(node, EventKind::NodeEntered { tree, node });
        }
    }

    #[inline(always)]
    pub(super) fn trace_exit(&mut self, node: NodeIndex, succeeded: Option<bool>) {
        if self.sim.out.traces_trees {
            let tree = self.tree_id;
            self.trace(
                node,
                EventKind::NodeExited {
                    tree,
                    node,
                    succeeded,
                },
            );
        }
    }

    /// Nodes that the compiler added have no name, and mean nothing to a reader of the trace.
    #[cold]
    fn trace(&mut self, node: NodeIndex, event: EventKind) {
        if self.tree.node(node).name.is_some() {
            self.sim.emit(Some(self.actor), event);
        }
    }
}
