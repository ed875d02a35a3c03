//! Walks a program: sequences, branches, loops, parallel strands and scopes.
//!
//! A strand keeps its position in a local until it waits. Whatever a step sets off may end or abort
//! it, so each node that does more than one thing looks for its own token before it goes on.

use super::{Go, ROOT};
use crate::content::{NodeIndex, Program, Slot, Step, StepNode};
use crate::events::EndReason;
use crate::expr::{Expr, Value};
use crate::handles::RunHandle;
use crate::sim::Sim;
use crate::state::{Active, NodeState, Phase, Timer};
use crate::time::Time;

impl<'a> Sim<'a> {
    pub(super) fn follow(&mut self, run: RunHandle, program: &Program, mut go: Go) {
        loop {
            let next = match go {
                Go::Stop => return,
                _ if !self.spend(1) => Some(self.finish(run, EndReason::Failed)),
                Go::Enter(node) => self.enter(run, program, node),
                Go::Done(node) => self.leave(run, program, node),
            };
            go = next.unwrap_or(Go::Stop);
        }
    }

    pub(super) fn finish(&mut self, run: RunHandle, reason: EndReason) -> Go {
        self.end_run(run, reason);
        Go::Stop
    }

    pub(super) fn program_of(&self, run: RunHandle) -> Option<&'a Program> {
        Some(self.defs.program(self.state.runs.get(run)?.program))
    }

    /// Gives a node something to remember, and returns its token.
    pub(super) fn open(
        &mut self,
        run: RunHandle,
        node: NodeIndex,
        state: NodeState,
    ) -> Option<u32> {
        let run = self.state.runs.get_mut(run)?;
        run.tokens = run.tokens.wrapping_add(1);
        let at = run.active.partition_point(|active| active.node < node);
        run.active.insert(
            at,
            Active {
                node,
                token: run.tokens,
                state,
            },
        );
        Some(run.tokens)
    }

    /// `None` once the node that had this token is over.
    pub(super) fn state_of(&mut self, run: RunHandle, token: u32) -> Option<&mut NodeState> {
        let active = self
            .state
            .runs
            .get_mut(run)?
            .active
            .iter_mut()
            .find(|active| active.token == token)?;
        Some(&mut active.state)
    }

    /// Stops a node and everything beneath it, deepest first.
    pub fn abort(&mut self, run: RunHandle, node: NodeIndex) {
        if let Some(program) = self.program_of(run) {
            self.abort_range(run, program, node..program.node(node).end);
        }
    }

    pub(super) fn abort_range(
        &mut self,
        handle: RunHandle,
        program: &Program,
        nodes: std::ops::Range<NodeIndex>,
    ) {
        while let Some(run) = self.state.runs.get_mut(handle)
            && let Some(at) = run
                .active
                .iter()
                .rposition(|active| nodes.contains(&active.node))
        {
            let active = run.active.remove(at);
            match (&program.node(active.node).step, active.state) {
                (_, NodeState::Each { outer, .. }) => run.targets = outer,
                (Step::Scope { .. }, _) => self.release(handle, active.node, None),
                (Step::Task(task), state) => {
                    self.stop_task(handle, active.node, active.token, task, state)
                }
                _ => {}
            }
        }
    }

    pub(super) fn complete(&mut self, run: RunHandle, node: NodeIndex) -> Go {
        self.abort(run, node);
        Go::Done(node)
    }

    /// Lets whatever a step has set off happen, and says whether that left the step standing.
    pub(super) fn survives(&mut self, run: RunHandle, token: u32) -> Option<()> {
        self.drain();
        self.state_of(run, token).map(|_| ())
    }

    /// Runs a step's child for a failure, or fails the run if it has none.
    pub(super) fn fail_over(&mut self, run: RunHandle, program: &Program, node: NodeIndex) -> Go {
        program
            .children(node)
            .next()
            .map_or_else(|| self.finish(run, EndReason::Failed), Go::Enter)
    }

    fn enter(&mut self, run: RunHandle, program: &Program, node: NodeIndex) -> Option<Go> {
        self.state.runs.get(run)?;
        let first_child = || {
            program
                .children(node)
                .next()
                .map_or(Go::Done(node), Go::Enter)
        };
        Some(match &program.node(node).step {
            Step::Sequence => first_child(),
            Step::If(condition) => Go::Enter(
                program
                    .children(node)
                    .nth(usize::from(!self.at(run).holds(condition)))?,
            ),
            Step::Repeat { times, index, .. } => {
                let passes_left = times
                    .as_ref()
                    .map_or(u32::MAX, |times| self.at(run).count(times));
                self.open(
                    run,
                    node,
                    NodeState::Repeating {
                        passes_left,
                        began: Time::ZERO,
                        wakes: 0,
                    },
                )?;
                *self
                    .state
                    .runs
                    .get_mut(run)?
                    .variables
                    .get_mut(usize::from(*index))? = Value::Number(-1.0);
                self.next_pass(run, program, node)?
            }
            Step::ForEach { list, .. } => {
                let (list, outer) = (
                    self.at(run).value(list),
                    self.state.runs.get(run)?.targets.clone(),
                );
                let list = self.at(run).checked(list).unwrap_or_default();
                self.open(
                    run,
                    node,
                    NodeState::Each {
                        list,
                        next: 0,
                        outer,
                    },
                )?;
                self.next_pass(run, program, node)?
            }
            Step::Parallel => {
                self.start_group(run, program, node, program.children(node).count() as u16)?
            }
            Step::Race => self.start_group(
                run,
                program,
                node,
                program.children(node).count().min(1) as u16,
            )?,
            Step::Scope { hold, seconds } => {
                let Some(token) = self.open_timed(run, node, seconds.as_ref(), Phase::End) else {
                    return Some(Go::Done(node));
                };
                self.hold(run, node, None, hold);
                self.survives(run, token)?;
                first_child()
            }
            Step::Break(target) => self.complete(run, *target),
            Step::End => self.finish(run, EndReason::Completed),
            Step::Fail => self.finish(run, EndReason::Failed),
            Step::Task(task) => self.start_task(run, program, node, task)?,
            leaf @ (Step::Commit | Step::Pay(_) | Step::Act(_)) => {
                let token = self.open(run, node, NodeState::Open)?;
                let succeeded = self.do_leaf(run, leaf);
                self.survives(run, token)?;
                self.state
                    .runs
                    .get_mut(run)?
                    .active
                    .retain(|active| active.token != token);
                if succeeded {
                    Go::Done(node)
                } else {
                    self.fail_over(run, program, node)
                }
            }
        })
    }

    fn do_leaf(&mut self, run: RunHandle, leaf: &Step) -> bool {
        match leaf {
            Step::Commit => return self.commit_ability(run),
            Step::Pay(costs) => {
                let eval = self.at(run);
                let payer = eval.me.filter(|&me| self.state.is_actor(me));
                let (Ok(payment), Some(payer)) = (eval.check_costs(costs), payer) else {
                    return false;
                };
                self.commit(payer, payment, Some(payer));
            }
            Step::Act(action) => _ = self.act(run, action),
            _ => {}
        }
        true
    }

    /// Opens a node with a deadline, or with none. `None` when the time is 0, so that it is already over.
    pub(super) fn open_timed(
        &mut self,
        run: RunHandle,
        node: NodeIndex,
        seconds: Option<&Expr>,
        phase: Phase,
    ) -> Option<u32> {
        let since = self.now();
        let ends = since + seconds.map_or(Time::MAX, |seconds| self.at(run).seconds(seconds));
        let token =
            (ends > since).then(|| self.open(run, node, NodeState::Timed { since, ends }))??;
        self.state
            .timers
            .schedule(ends, phase, Timer::Step(run, token));
        Some(token)
    }

    fn leave(&mut self, run: RunHandle, program: &Program, node: NodeIndex) -> Option<Go> {
        if node == ROOT {
            return Some(self.finish(run, EndReason::Completed));
        }
        let (parent, next) = (program.node(node).parent, program.node(node).end);
        Some(match &program.node(parent).step {
            Step::Sequence if next < program.node(parent).end => Go::Enter(next),
            Step::Sequence | Step::If(_) => Go::Done(parent),
            Step::Repeat {
                times: None,
                condition,
                index,
            } => {
                let (now, state) = (self.now(), self.state.runs.get_mut(run)?);
                let woken = state.wakes;
                // A `While` is expected to end, so it is taken as endless only after many passes.
                let passes = state.variables.get(usize::from(*index))?.number() + 1.0;
                let is_endless = condition.is_none() || passes % 256.0 == 0.0;
                match *state.at_node(parent)? {
                    Active {
                        token,
                        state: NodeState::Repeating { began, wakes, .. },
                        ..
                    } if is_endless && (began, wakes) == (now, woken) => {
                        self.state.yielded.push((run, token));
                        Go::Stop
                    }
                    _ => self.next_pass(run, program, parent)?,
                }
            }
            Step::Repeat { .. } | Step::ForEach { .. } => self.next_pass(run, program, parent)?,
            Step::Parallel | Step::Race => {
                let NodeState::Group { left, is_starting } =
                    &mut self.state.runs.get_mut(run)?.at_node(parent)?.state
                else {
                    return None;
                };
                *left = left.saturating_sub(1);
                if *left == 0 && !*is_starting {
                    self.complete(run, parent)
                } else {
                    Go::Stop
                }
            }
            Step::Task(task) if !super::tasks::is_ended_by(task, node) => Go::Stop,
            _ => self.complete(run, parent),
        })
    }

    fn next_pass(&mut self, handle: RunHandle, program: &Program, node: NodeIndex) -> Option<Go> {
        let (now, step) = (self.now(), &program.node(node).step);
        let run = self.state.runs.get_mut(handle)?;
        let woken = run.wakes;
        let (index, pass) = match (step, &mut run.at_node(node)?.state) {
            (
                Step::Repeat { times, index, .. },
                NodeState::Repeating {
                    passes_left,
                    began,
                    wakes,
                },
            ) if *passes_left > 0 => {
                (*passes_left, *began, *wakes) =
                    (*passes_left - u32::from(times.is_some()), now, woken);
                (
                    *index,
                    run.variables.get(usize::from(*index))?.number() + 1.0,
                )
            }
            (Step::ForEach { index, .. }, NodeState::Each { list, next, .. })
                if (*next as usize) < list.len() =>
            {
                let (target, pass) = (list.get(*next as usize), f64::from(*next));
                *next += 1;
                run.targets = Value::List(self.scratch.found.share(target));
                (*index, pass)
            }
            _ => return Some(self.complete(handle, node)),
        };
        self.store(handle.into(), Slot::Local(index), Value::Number(pass));
        Some(match step {
            Step::Repeat { condition, .. } if !self.at(handle).allows(condition) => {
                self.complete(handle, node)
            }
            _ => Go::Enter(program.children(node).next()?),
        })
    }

    /// Starts each child in turn, until `needed` of them have finished.
    fn start_group(
        &mut self,
        run: RunHandle,
        program: &Program,
        node: NodeIndex,
        needed: u16,
    ) -> Option<Go> {
        let token = self.open(
            run,
            node,
            NodeState::Group {
                left: needed,
                is_starting: true,
            },
        )?;
        for child in program.children(node) {
            self.follow(run, program, Go::Enter(child));
            if let NodeState::Group { left: 0, .. } = self.state_of(run, token)? {
                break;
            }
        }
        let NodeState::Group { left, is_starting } = self.state_of(run, token)? else {
            return None;
        };
        *is_starting = false;
        Some(if *left == 0 {
            self.complete(run, node)
        } else {
            Go::Stop
        })
    }

    /// Goes on with the step that has this token, if it is still there.
    pub(super) fn resume(
        &mut self,
        run: RunHandle,
        token: u32,
        next: impl FnOnce(&mut Self, &'a Program, NodeIndex) -> Option<Go>,
    ) {
        let active = self
            .state
            .runs
            .get(run)
            .and_then(|run| run.with_token(token));
        if let (Some(node), Some(program)) =
            (active.map(|active| active.node), self.program_of(run))
        {
            self.proceed(run, |sim| next(sim, program, node).unwrap_or(Go::Stop));
        }
    }

    /// Gives each endless loop that yielded its next pass.
    pub fn resume_yielded(&mut self) {
        let count = self.state.yielded.len();
        for index in 0..count {
            let (run, token) = self.state.yielded[index];
            self.resume(run, token, |sim, program, node| {
                sim.next_pass(run, program, node)
            });
            self.settle();
        }
        self.state.yielded.drain(..count);
    }

    pub fn on_step_timer(&mut self, run: RunHandle, token: u32) {
        self.resume(run, token, |sim, program, node| {
            let is_timed = matches!(sim.state_of(run, token)?, NodeState::Timed { .. });
            match &program.node(node).step {
                // A scope stops counting with whatever else ends now, and its run goes on when steps wake.
                Step::Scope { .. } if is_timed => {
                    sim.abort(run, node);
                    let token = sim.open(run, node, NodeState::Open)?;
                    // One that follows at once opens as a window does, so that no hit falls between the two.
                    let StepNode { parent, end, .. } = *program.node(node);
                    let is_followed = end < program.node(parent).end
                        && matches!(
                            (&program.node(parent).step, &program.node(end).step),
                            (Step::Sequence, Step::Scope { .. })
                        );
                    sim.state.timers.schedule(
                        sim.now(),
                        if is_followed {
                            Phase::Open
                        } else {
                            Phase::Wake
                        },
                        Timer::Step(run, token),
                    );
                    None
                }
                Step::Task(crate::content::Task::Custom(call)) => {
                    sim.poll_custom(run, node, token, call, false)
                }
                _ => Some(sim.complete(run, node)),
            }
        });
    }
}
