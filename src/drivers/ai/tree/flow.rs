//! Which node comes next: composites and the decorators that shape a result.

use smallvec::SmallVec;

use super::{Next, TreeRunner};
use crate::content::{Behavior, NodeIndex, TreeTaskDef};

use crate::base::limits;
use crate::content::expr::Expr;
use crate::state::{Frame, Input, Memory};

impl TreeRunner<'_, '_> {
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
        match frames.last() {
            Some(last) if last.node > node => {
                frames.insert(frames.partition_point(|it| it.node < node), frame)
            }
            _ => frames.push(frame),
        }
        self.trace_entry(node);
        frame
    }

    pub(super) fn enter(&mut self, node: NodeIndex) -> Next {
        self.sim.charge_work(1);
        let behavior = self.behavior(node);
        // A branch that is turned away is never entered, so it has no exit either.
        if let Behavior::Guard(guard, aborts) = behavior
            && !self.admits(node, guard, *aborts)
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
            Behavior::Random(weights) => return self.draw(node, weights, 0),
            Behavior::Select if self.tree.first_child(node).is_none() => {
                return Next::Finish(node, false);
            }
            Behavior::Parallel => self.forks.push(frame.token),
            Behavior::Service(service) => self.serve(frame, service),
            Behavior::Repeat(Some(times)) => match self.eval().count(times) {
                0 => return Next::Finish(node, true),
                times => self.remember(node, Memory::PassesLeft(times - 1)),
            },
            Behavior::TimeLimit(seconds) => {
                self.wake_after(frame, self.seconds(seconds));
            }
            Behavior::Hold(input) => {
                self.remember(node, Memory::Holding);
                self.give(Input::Press(*input));
            }
            Behavior::Steer(direction) => {
                let Some(direction) = self.eval().point(direction) else {
                    return Next::Finish(node, false);
                };
                self.remember(node, Memory::Steering);
                self.give(Input::Steer(
                    self.sim.up.level(direction).clamp_length_max(1.0),
                ));
            }
            _ => {}
        }
        self.tree
            .first_child(node)
            .map_or(Next::Finish(node, true), Next::Enter)
    }

    pub(super) fn finish(&mut self, node: NodeIndex, succeeded: bool) -> Next {
        self.exit(node, Some(succeeded));
        self.child_finished(node, succeeded)
    }

    /// What the parent of `child` makes of its result.
    #[inline(always)]
    pub(super) fn child_finished(&mut self, child: NodeIndex, succeeded: bool) -> Next {
        let node = self.tree.node(child).parent;
        let is_deepest = self.agent.frames.last().is_some_and(|it| it.node == node);
        if succeeded && is_deepest && matches!(self.behavior(node), Behavior::Sequence) {
            let next = self.tree.next_sibling(child);
            return next.map_or(Next::Finish(node, true), Next::Enter);
        }
        self.weigh_result(child, succeeded)
    }

    fn weigh_result(&mut self, child: NodeIndex, succeeded: bool) -> Next {
        let node = self.tree.node(child).parent;
        let Some(&mut frame) = self.agent.frame(node) else {
            return Next::Rest;
        };
        let next_child = self.tree.next_sibling(child);
        match self.behavior(node) {
            Behavior::Sequence if succeeded => {
                next_child.map_or(Next::Finish(node, true), Next::Enter)
            }
            Behavior::Select if !succeeded => {
                next_child.map_or(Next::Finish(node, false), |next_child| {
                    self.observe_passed_branch(node, child);
                    Next::Enter(next_child)
                })
            }
            Behavior::Random(weights) if !succeeded && frame.since == self.sim.now() => {
                match frame.memory {
                    Memory::Drawn(drawn) => self.draw(node, weights, drawn),
                    _ => Next::Finish(node, false),
                }
            }
            Behavior::Restart => self.pass_again(frame, true),
            Behavior::Repeat(None) if succeeded => self.pass_again(frame, true),
            Behavior::Repeat(Some(_)) if succeeded => match frame.memory {
                Memory::PassesLeft(left @ 1..) => {
                    self.remember(node, Memory::PassesLeft(left - 1));
                    self.pass_again(frame, false)
                }
                _ => Next::Finish(node, true),
            },
            Behavior::Invert => Next::Finish(node, !succeeded),
            Behavior::ForceSuccess => Next::Finish(node, true),
            Behavior::Hold(input) => {
                self.adopt_runs(frame, *input);
                self.end_after_input(frame, Input::Release(*input), succeeded)
            }
            _ => Next::Finish(node, succeeded),
        }
    }

    /// A frame's timer has run out, or the step that it waited for has begun.
    pub(super) fn come_due(&mut self, frame: Frame) -> Next {
        match (self.behavior(frame.node), frame.memory) {
            (_, Memory::Ending(succeeded)) => Next::Finish(frame.node, succeeded),
            (Behavior::Task(task), _) => self.continue_task(frame, task),
            (Behavior::TimeLimit(_), _) => self.time_out(frame),
            (Behavior::Service(service), _) => {
                self.serve(frame, service);
                Next::Rest
            }
            (Behavior::Restart | Behavior::Repeat(_), _)
                if self.agent.frame(frame.node + 1).is_none() =>
            {
                self.begin_pass(frame.node)
            }
            _ => Next::Rest,
        }
    }

    fn time_out(&mut self, frame: Frame) -> Next {
        if let Some(child) = self.tree.first_child(frame.node) {
            self.abort(child);
        }
        Next::Finish(frame.node, false)
    }

    fn pass_again(&mut self, frame: Frame, is_endless: bool) -> Next {
        // Passes that give input are each a chain of their own, so the whole step's work counts too.
        let is_step_full = self.sim.scratch.chain.spent_earlier > limits::STEP_WORK / 2;
        if (is_endless || is_step_full) && frame.since == self.sim.now() || !self.sim.charge_work(1)
        {
            return self.wake_next_step(frame);
        }
        self.begin_pass(frame.node)
    }

    fn begin_pass(&mut self, node: NodeIndex) -> Next {
        let now = self.sim.now();
        if let Some(frame) = self.agent.frame(node) {
            frame.since = now;
        }
        self.tree.first_child(node).map_or(Next::Rest, Next::Enter)
    }

    /// Enters one of the choices that have no bit in `drawn`, by weight.
    fn draw(&mut self, node: NodeIndex, weights: &[Expr], drawn: u64) -> Next {
        let eval = self.eval();
        let is_left = |choice: &(usize, &Expr)| drawn >> choice.0 & 1 == 0;
        let weigh =
            |(choice, weight)| Some((choice, eval.number(weight).filter(|&weight| weight > 0.0)?));
        let left: SmallVec<[(usize, f64); 16]> = weights
            .iter()
            .enumerate()
            .filter(is_left)
            .filter_map(weigh)
            .collect();
        let Some((last, others)) = left.split_last() else {
            return Next::Finish(node, false);
        };
        let mut roll = match others {
            [] => 0.0,
            _ => self.sim.cells.random() * left.iter().map(|choice| choice.1).sum::<f64>(),
        };
        let is_rolled = |choice: &&(usize, f64)| {
            roll -= choice.1;
            roll < 0.0
        };
        let (choice, _) = *others.iter().find(is_rolled).unwrap_or(last);
        self.remember(node, Memory::Drawn(drawn | 1 << choice));
        self.tree
            .children(node)
            .nth(choice)
            .map_or(Next::Finish(node, false), Next::Enter)
    }

    /// Starts a parallel's background, unless its main child has finished already.
    pub(super) fn start_background(&mut self, token: u32) -> Next {
        let background = self
            .agent
            .with_token(token)
            .and_then(|frame| self.tree.children(frame.node).nth(1));
        background.map_or(Next::Rest, Next::Enter)
    }
}
