//! Which node comes next: composites and the decorators that shape a result.

use smallvec::SmallVec;

use super::{Next, TreeRunner};
use crate::base::limits;
use crate::content::expr::Expr;
use crate::content::{Behavior, NodeIndex, TreeTaskDef};
use crate::state::{Frame, Input, Memory};

impl TreeRunner<'_, '_> {
    /// Makes a node active.
    #[inline(always)]
    pub(super) fn push_frame(&mut self, node: NodeIndex) -> Frame {
        let ai = &mut self.sim.state.ai;
        ai.tokens = ai.tokens.wrapping_add(1);
        let frame = Frame {
            node,
            token: ai.tokens,
            since: self.sim.state.now,
            memory: Memory::Nothing,
        };
        let frames = &mut self.agent.frames;
        // Only a parallel's background can be later in the tree and already active.
        if frames.last().is_some_and(|last| last.node > node) {
            frames.insert(frames.partition_point(|other| other.node < node), frame);
        } else {
            frames.push(frame);
        }
        self.trace_entry(node);
        frame
    }

    #[inline]
    pub(super) fn enter(&mut self, node: NodeIndex) -> Next {
        // Only a loop can enter nodes without end, so it is `next_pass` that stops when work runs out.
        self.sim.charge_work(1);
        let behavior = self.behavior(node);
        // A branch that is turned away is never entered, so it has no exit either.
        if let Behavior::Guard(guard, aborts) = behavior
            && !self.passes_guard(node, guard, *aborts)
        {
            return self.child_finished(node, false);
        }
        // A write is over as it begins, so it needs no frame.
        if let Behavior::Task(TreeTaskDef::Write(write)) = behavior {
            self.trace_entry(node);
            let succeeded = self.write_key(write);
            self.trace_exit(node, Some(succeeded));
            return self.child_finished(node, succeeded);
        }
        let frame = self.push_frame(node);
        match behavior {
            Behavior::Task(task) => return self.start_task(frame, task),
            Behavior::Random(weights) => return self.enter_random_child(node, weights, 0),
            Behavior::Select if self.tree.first_child(node).is_none() => {
                return Next::Finish(node, false);
            }
            Behavior::Parallel => self.forks.push(frame.token),
            Behavior::Service(service) => self.tick_service(frame, service),
            Behavior::Repeat(Some(times)) => match self.eval().count(times) {
                0 => return Next::Finish(node, true),
                times => self.set_memory(node, Memory::PassesLeft(times - 1)),
            },
            Behavior::TimeLimit(seconds) => self.wake_after(frame, self.seconds(seconds)),
            Behavior::Hold(input) => {
                self.set_memory(node, Memory::Holding);
                self.send_input(Input::Press(*input));
            }
            Behavior::Steer(direction) => {
                let Some(direction) = self.eval().point(direction) else {
                    return Next::Finish(node, false);
                };
                let stick = self.sim.up.level(direction).clamp_length_max(1.0);
                self.set_memory(node, Memory::Steering);
                self.send_input(Input::Steer(stick));
            }
            _ => {}
        }
        self.tree
            .first_child(node)
            .map_or(Next::Finish(node, true), Next::Enter)
    }

    #[inline]
    pub(super) fn finish(&mut self, node: NodeIndex, succeeded: bool) -> Next {
        self.exit(node, Some(succeeded));
        self.child_finished(node, succeeded)
    }

    /// What the parent of `child` makes of its result.
    #[inline(always)]
    pub(super) fn child_finished(&mut self, child: NodeIndex, succeeded: bool) -> Next {
        // The usual case, a sequence that goes on, needs no search for the parent's frame.
        let parent = self.tree.node(child).parent;
        let is_deepest = self
            .agent
            .frames
            .last()
            .is_some_and(|frame| frame.node == parent);
        if succeeded && is_deepest && matches!(self.behavior(parent), Behavior::Sequence) {
            let next = self.tree.next_sibling(child);
            return next.map_or(Next::Finish(parent, true), Next::Enter);
        }
        self.continue_parent(parent, child, succeeded)
    }

    fn continue_parent(&mut self, node: NodeIndex, child: NodeIndex, succeeded: bool) -> Next {
        // The root is its own parent, so this is how a tree whose root has finished comes to rest.
        let Some(&mut frame) = self.agent.frame(node) else {
            return Next::Wait;
        };
        match (self.behavior(node), frame.memory) {
            (Behavior::Sequence, _) if succeeded => {
                let next = self.tree.next_sibling(child);
                next.map_or(Next::Finish(node, true), Next::Enter)
            }
            (Behavior::Select, _) if !succeeded => {
                let Some(next) = self.tree.next_sibling(child) else {
                    return Next::Finish(node, false);
                };
                self.observe_failed_branch(node, child);
                Next::Enter(next)
            }
            // A choice that fails at once was never a choice. One that fails later fails the node.
            (Behavior::Random(weights), Memory::Drawn(drawn))
                if !succeeded && frame.since == self.sim.now() =>
            {
                self.enter_random_child(node, weights, drawn)
            }
            (Behavior::Restart, _) => self.next_pass(frame, true),
            (Behavior::Repeat(None), _) if succeeded => self.next_pass(frame, true),
            (Behavior::Repeat(Some(_)), Memory::PassesLeft(left @ 1..)) if succeeded => {
                self.set_memory(node, Memory::PassesLeft(left - 1));
                self.next_pass(frame, false)
            }
            (Behavior::Invert, _) => Next::Finish(node, !succeeded),
            (Behavior::ForceSuccess, _) => Next::Finish(node, true),
            (Behavior::Hold(input), _) => {
                self.adopt_press(frame, *input);
                self.finish_after_input(frame, Input::Release(*input), succeeded)
            }
            _ => Next::Finish(node, succeeded),
        }
    }

    /// A frame's timer has run out, or the step that it waited for has begun.
    #[inline]
    pub(super) fn resume(&mut self, frame: Frame) -> Next {
        let node = frame.node;
        if let Memory::Ending(succeeded) = frame.memory {
            return Next::Finish(node, succeeded);
        }
        match self.behavior(node) {
            Behavior::Task(task) => self.resume_task(frame, task),
            Behavior::TimeLimit(_) => {
                if let Some(child) = self.tree.first_child(node) {
                    self.abort(child);
                }
                Next::Finish(node, false)
            }
            Behavior::Service(service) => {
                self.tick_service(frame, service);
                Next::Wait
            }
            // A loop that put off its next pass, and so has no active child.
            Behavior::Restart | Behavior::Repeat(_) if self.agent.frame(node + 1).is_none() => {
                self.begin_pass(node)
            }
            _ => Next::Wait,
        }
    }

    /// Begins a loop's next pass, now or in the next step.
    fn next_pass(&mut self, frame: Frame, is_endless: bool) -> Next {
        // Passes that give input are each a chain of their own, so the whole step's work counts too.
        let is_step_full = self.sim.scratch.chain.spent_by_earlier_chains > limits::STEP_WORK / 2;
        let took_no_time = frame.since == self.sim.now();
        if took_no_time && (is_endless || is_step_full) || !self.sim.charge_work(1) {
            self.wake_next_step(frame);
            return Next::Wait;
        }
        self.begin_pass(frame.node)
    }

    fn begin_pass(&mut self, node: NodeIndex) -> Next {
        let now = self.sim.now();
        if let Some(frame) = self.agent.frame(node) {
            frame.since = now;
        }
        self.tree.first_child(node).map_or(Next::Wait, Next::Enter)
    }

    /// Enters one of the choices that have no bit in `drawn`, by weight.
    fn enter_random_child(&mut self, node: NodeIndex, weights: &[Expr], drawn: u64) -> Next {
        let eval = self.eval();
        let mut choices = SmallVec::<[(usize, f64); limits::RANDOM_CHOICES]>::new();
        for (choice, weight) in weights.iter().enumerate() {
            if drawn >> choice & 1 == 0
                && let Some(weight) = eval.number(weight)
                && weight > 0.0
            {
                choices.push((choice, weight));
            }
        }
        let Some((&(mut chosen, _), earlier)) = choices.split_last() else {
            return Next::Finish(node, false);
        };
        // The last takes whatever rounding leaves over. With only one left, no number is drawn.
        if !earlier.is_empty() {
            let total: f64 = choices.iter().map(|&(_, weight)| weight).sum();
            let mut roll = self.sim.read_scratch.random() * total;
            for &(choice, weight) in earlier {
                roll -= weight;
                if roll < 0.0 {
                    chosen = choice;
                    break;
                }
            }
        }
        self.set_memory(node, Memory::Drawn(drawn | 1 << chosen));
        let child = self.tree.children(node).nth(chosen);
        debug_assert!(child.is_some(), "each weight has a child");
        child.map_or(Next::Finish(node, false), Next::Enter)
    }

    /// Starts a parallel's background, unless its main child has finished already.
    pub(super) fn start_background(&mut self, token: u32) -> Next {
        let parallel = self.agent.with_token(token);
        let background = parallel.and_then(|frame| self.tree.children(frame.node).nth(1));
        background.map_or(Next::Wait, Next::Enter)
    }
}
