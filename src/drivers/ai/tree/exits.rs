//! The one way out of a node, whether it finishes or is aborted.

use super::TreeRunner;
use crate::base::events::{EndReason, EventKind};
use crate::base::ids::{Id, InputId};
use crate::base::time::Time;
use crate::content::{Behavior, Guard, NodeIndex, TreeTaskDef};
use crate::drivers::{dispatch, steps};
use crate::rules::movement;
use crate::sim::TaskCall;
use crate::state::{Agent, Aim, Frame, Input, Memory, Mover, Undo};

impl TreeRunner<'_, '_> {
    pub(super) fn abort(&mut self, node: NodeIndex) {
        self.exit(node, None);
    }

    /// Aborts what is still active below `node`, deepest first, and then leaves it with `result`.
    #[inline(always)]
    pub(super) fn exit(&mut self, node: NodeIndex, result: Option<bool>) {
        // Most nodes that finish are the deepest, and hold nothing.
        let Agent {
            frames,
            undos,
            observers,
            extensions,
            ..
        } = &mut *self.agent;
        let is_bare = |last: &Frame| last.node == node && matches!(last.memory, Memory::Nothing);
        let may_rest = matches!(
            self.tree.node(node).behavior,
            Behavior::Guard(Guard::Cooldown(_), _)
        );
        if result.is_some()
            && frames.last().is_some_and(is_bare)
            && !may_rest
            && undos.is_empty()
            && observers.is_empty()
            && extensions.is_empty()
        {
            frames.pop();
            return self.trace_exit(node, result);
        }
        self.exit_branch(node, result);
    }

    #[inline(never)]
    fn exit_branch(&mut self, node: NodeIndex, result: Option<bool>) {
        let branch = node..self.tree.node(node).end;
        let is_within = |frame: &Frame| branch.contains(&frame.node);
        while let Some(at) = self.agent.frames.iter().rposition(is_within) {
            let frame = self.agent.frames.remove(at);
            self.leave(frame, result.filter(|_| frame.node == node));
        }
    }

    #[inline]
    fn leave(&mut self, frame: Frame, result: Option<bool>) {
        let (node, behavior) = (frame.node, self.behavior(frame.node));
        if let (Behavior::Hold(input), Memory::Holding) = (behavior, frame.memory) {
            self.adopt_runs(frame, *input);
        }
        // Abilities are cancelled before their input is let go, so that a charge is not fired.
        if !self.agent.undos.is_empty() {
            self.settle_undos(node, result.is_none());
        }
        match (behavior, frame.memory) {
            (_, Memory::Moving) if result.is_none() => {
                movement::stop(self.sim, self.me, Mover::Tree(frame.token))
            }
            (_, Memory::Steering) => self.give(Input::Steer(glam::Vec3::ZERO)),
            (Behavior::Hold(input), Memory::Holding) => self.let_go(*input),
            (Behavior::Guard(Guard::Cooldown(seconds), aborts), _) => {
                self.start_cooldown(node, seconds, *aborts)
            }
            (Behavior::Task(TreeTaskDef::Custom(call)), _) if result.is_none() => {
                self.call_task(frame, call, TaskCall::Abort);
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
            .retain(|extension| extension.0 != frame.token);
        self.trace_exit(node, result);
    }

    fn settle_undos(&mut self, node: NodeIndex, is_aborted: bool) {
        let (parent, runs) = (self.tree.node(node).parent, &self.sim.state.runs);
        self.agent
            .undos
            .retain(|undo| !matches!(undo.1, Undo::Run(run) if runs.get(run).is_none()));
        if !is_aborted {
            return self
                .agent
                .undos
                .iter_mut()
                .filter(|undo| undo.0 == node)
                .for_each(|undo| undo.0 = parent);
        }
        while let Some(at) = self.agent.undos.iter().rposition(|undo| undo.0 == node) {
            match self.agent.undos.remove(at).1 {
                // Death ends abilities itself, with its own reason, and spares some.
                Undo::Run(_) if !self.sim.state.is_alive(self.me) => {}
                Undo::Run(run) => {
                    steps::end_run(self.sim, run, EndReason::Cancelled);
                    dispatch::run_urgent(self.sim);
                }
                Undo::Aim => self.give(Input::Aim(Aim::Ahead)),
                Undo::Buffered(presser, time) => _ = self.take_back_press(node, presser, time),
            }
        }
    }

    /// Has `undo` done if `node`, or a branch that it has finished within, is aborted.
    pub(super) fn undo_on_abort(&mut self, node: NodeIndex, undo: Undo) {
        let is_outdated = |old: Undo| match (old, undo) {
            (Undo::Buffered(old, _), Undo::Buffered(new, _)) => old == new,
            _ => old == undo,
        };
        self.agent.undos.retain(|entry| !is_outdated(entry.1));
        self.agent.undos.push((node, undo));
    }

    /// Takes charge of what `input` has started since `frame` was entered, or is buffered to start.
    pub(super) fn adopt_runs(&mut self, frame: Frame, input: InputId) {
        let controls = self
            .sim
            .state
            .objects
            .get(self.me)
            .map(|object| object.controls);
        if controls.and_then(|it| it.buffered) == Some((input, frame.since)) {
            self.undo_on_abort(frame.node, Undo::Buffered(frame.node, frame.since));
        }
        self.adopt_runs_that(frame.node, input, |started, _| started >= frame.since);
    }

    /// Forgets a buffered press, or else hands `node` the ability that it has since started.
    fn take_back_press(&mut self, node: NodeIndex, presser: NodeIndex, time: Time) -> Option<()> {
        let (Behavior::Hold(input) | Behavior::Task(TreeTaskDef::Press(input))) =
            self.tree.nodes.get(usize::from(presser))?.behavior
        else {
            return None;
        };
        let buffered = &mut self.sim.state.objects.get_mut(self.me)?.controls.buffered;
        if buffered.take_if(|press| *press == (input, time)).is_none() {
            self.adopt_runs_that(node, input, |started, buffer| {
                (time..time + buffer).contains(&started)
            });
        }
        Some(())
    }

    /// `qualifies` is given when a run on `input` started, and how long its ability buffers a press.
    fn adopt_runs_that(
        &mut self,
        node: NodeIndex,
        input: InputId,
        qualifies: impl Fn(Time, Time) -> bool,
    ) {
        let runs = self
            .sim
            .state
            .objects
            .get(self.me)
            .map(|object| object.runs.clone());
        for handle in runs.unwrap_or_default() {
            if let Some(run) = self.sim.state.runs.get(handle)
                && let Some(activation) = run.activation.filter(|it| it.input == Some(input))
                && qualifies(
                    run.started,
                    self.sim.defs.abilities[activation.ability].buffer,
                )
            {
                self.undo_on_abort(node, Undo::Run(handle));
            }
        }
    }

    fn let_go(&mut self, input: InputId) {
        if self.sim.state.is_alive(self.me) {
            self.give(Input::Release(input));
        } else if let Some(object) = self.sim.state.objects.get_mut(self.me) {
            // No steps may run while an actor dies.
            object.controls.held &= !(1 << input.index());
        }
    }

    #[inline(always)]
    pub(super) fn trace_entry(&mut self, node: NodeIndex) {
        if self.sim.out.traces_trees {
            let tree = self.id;
            self.trace(node, EventKind::NodeEntered { tree, node });
        }
    }

    #[inline(always)]
    pub(super) fn trace_exit(&mut self, node: NodeIndex, succeeded: Option<bool>) {
        if self.sim.out.traces_trees {
            let tree = self.id;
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

    #[cold]
    fn trace(&mut self, node: NodeIndex, event: EventKind) {
        if self.tree.node(node).name.is_some() {
            self.sim.emit(Some(self.me), event);
        }
    }
}
