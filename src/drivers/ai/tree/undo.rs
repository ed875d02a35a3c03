//! What an abort takes back: the abilities that a branch has started, its aim, and a buffered press.
//!
//! These outlast the task that caused them. Each belongs to one active node, and passes to that
//! node's parent when it finishes, so that aborting any branch around it still undoes it.

use super::TreeRunner;
use crate::base::events::EndReason;
use crate::base::ids::InputId;
use crate::base::time::Time;
use crate::content::{Behavior, NodeIndex, TreeTaskDef};
use crate::drivers::{dispatch, steps};
use crate::state::{Agent, Aim, Frame, Input, Undo};

impl Agent {
    /// Has `undo` done if `node`, or a branch that it has finished within, is aborted.
    pub(super) fn undo_on_abort(&mut self, node: NodeIndex, undo: Undo) {
        // The newest takes the place of any like it, so that a loop does not pile them up.
        self.undos.retain(|&mut (_, old)| match (old, undo) {
            (Undo::Buffered(old_node, _), Undo::Buffered(new_node, _)) => old_node != new_node,
            _ => old != undo,
        });
        self.undos.push((node, undo));
    }
}

impl TreeRunner<'_, '_> {
    /// `node` is being left. Its undos are done, newest first, or else handed to its parent.
    pub(super) fn resolve_undos(&mut self, node: NodeIndex, is_aborted: bool) {
        let runs = &self.sim.state.runs;
        let has_ended = |undo| matches!(undo, Undo::Run(run) if runs.get(run).is_none());
        self.agent.undos.retain(|&mut (_, undo)| !has_ended(undo));
        if !is_aborted {
            for (owner, _) in &mut self.agent.undos {
                if *owner == node {
                    *owner = self.tree.node(node).parent;
                }
            }
            return;
        }
        while let Some(index) = self
            .agent
            .undos
            .iter()
            .rposition(|&(owner, _)| owner == node)
        {
            let (_, undo) = self.agent.undos.remove(index);
            match undo {
                // Death ends abilities itself, with its own reason, and spares some.
                Undo::Run(_) if !self.sim.state.is_alive(self.actor) => {}
                Undo::Run(run) => {
                    steps::end_run(self.sim, run, EndReason::Cancelled);
                    dispatch::run_urgent(self.sim);
                }
                Undo::Aim => self.send_input(Input::Aim(Aim::Ahead)),
                Undo::Buffered(presser, time) => self.take_back_press(node, presser, time),
            }
        }
    }

    /// Takes charge of what `input` has started since `frame` was entered, or is buffered to start.
    pub(super) fn adopt_press(&mut self, frame: Frame, input: InputId) {
        if self.sim.state.objects[self.actor].controls.buffered == Some((input, frame.since)) {
            let press = Undo::Buffered(frame.node, frame.since);
            self.agent.undo_on_abort(frame.node, press);
        }
        self.adopt_runs(frame.node, input, |started, _| started >= frame.since);
    }

    /// Forgets a buffered press, or else hands `node` the ability that the press has since started.
    fn take_back_press(&mut self, node: NodeIndex, presser: NodeIndex, pressed: Time) {
        // Only a damaged save names a node that presses nothing.
        let presser = self.tree.nodes.get(usize::from(presser));
        let Some(&(Behavior::Hold(input) | Behavior::Task(TreeTaskDef::Press(input)))) =
            presser.map(|presser| &presser.behavior)
        else {
            return;
        };
        let buffered = &mut self.sim.state.objects[self.actor].controls.buffered;
        if *buffered == Some((input, pressed)) {
            *buffered = None;
        } else {
            self.adopt_runs(node, input, |started, buffer| {
                (pressed..pressed + buffer).contains(&started)
            });
        }
    }

    /// `qualifies` is given when a run on `input` started, and how long its ability buffers a press.
    fn adopt_runs(
        &mut self,
        node: NodeIndex,
        input: InputId,
        qualifies: impl Fn(Time, Time) -> bool,
    ) {
        let state = &*self.sim.state;
        for &handle in &state.objects[self.actor].runs {
            if let Some(run) = state.runs.get(handle)
                && let Some(activation) = &run.activation
                && activation.input == Some(input)
                && qualifies(
                    run.started,
                    self.sim.defs.abilities[activation.ability].buffer,
                )
            {
                self.agent.undo_on_abort(node, Undo::Run(handle));
            }
        }
    }
}
