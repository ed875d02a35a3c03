//! The steps that wait, and what wakes them.

use super::Go;
use crate::content::{AimDef, CustomCall, NodeIndex, Program, Step, Task, Topic};
use crate::events::{EndReason, EventKind, Fault};
use crate::expr::{Expr, Value};
use crate::handles::{RunHandle, ThingId};
use crate::ids::Id;
use crate::sim::{Culprit, Progress, Sim, TaskCall, TaskHook, Work};
use crate::state::{Listening, Mover, NodeState, Payload, Phase, StateBytes, Timer, Watcher};
use crate::time::Time;

/// Whether a task is over when this child is. Its other children are handlers, which come and go.
pub(super) fn is_ended_by(task: &Task, child: NodeIndex) -> bool {
    match task {
        Task::Montage(play) => play.on_interrupt == Some(child),
        Task::Aim(aim) => aim.on_cancel == Some(child),
        _ => true,
    }
}

impl Sim<'_> {
    pub(super) fn start_task(
        &mut self,
        run: RunHandle,
        program: &Program,
        node: NodeIndex,
        task: &Task,
    ) -> Option<Go> {
        let state = self.state.runs.get(run)?;
        let (me, own_input) = (
            state.me,
            state.activation.and_then(|activation| activation.input),
        );
        match task {
            Task::Delay(seconds) => {
                return self
                    .open_timed(run, node, Some(seconds), Phase::Wake)
                    .is_none()
                    .then_some(Go::Done(node));
            }
            Task::Forever => _ = self.open(run, node, NodeState::Open),
            Task::Listen { topic, .. } => _ = self.await_signal(run, node, me, *topic),
            Task::Press(input) => match input.or(own_input) {
                Some(input) => _ = self.await_signal(run, node, me, Topic::Press(input)),
                None => _ = self.open(run, node, NodeState::Open),
            },
            Task::Release(input) => {
                let held = self.state.things.get(me)?.controls.held;
                let Some(input) = input
                    .or(own_input)
                    .filter(|input| held >> input.index() & 1 != 0)
                else {
                    return Some(Go::Done(node));
                };
                self.await_signal(run, node, me, Topic::Release(input));
            }
            Task::Until(condition) => {
                let token = self.open(run, node, NodeState::Open)?;
                return self.test_condition(run, node, token, condition);
            }
            Task::Montage(play) => self.play_montage(run, node, play)?,
            Task::Aim(aim) => {
                let token = self.await_signal(run, node, me, Topic::Cancel)?;
                if aim.by_user {
                    self.listen(me, Listening::Step(run, token), Topic::Confirm);
                }
            }
            Task::Dash(_) | Task::MoveTo { .. } | Task::Turn(_) => {
                return self.start_move(run, program, node, me, task);
            }
            Task::Custom(call) => {
                let token = self.open(run, node, NodeState::Custom(StateBytes::new()))?;
                return self.poll_custom(run, node, token, call, true);
            }
        }
        None
    }

    /// Undoes a task's wait. Its entry is already gone.
    pub(super) fn stop_task(
        &mut self,
        run: RunHandle,
        node: NodeIndex,
        token: u32,
        task: &Task,
        state: NodeState,
    ) {
        match (task, state) {
            (Task::Montage(_), _) => self.stop_montage(run, node, true),
            (Task::Custom(call), NodeState::Custom(mut bytes)) => {
                _ = self.call_task(run, call, TaskCall::Abort, &mut bytes)
            }
            (Task::MoveTo { .. }, NodeState::Moving(thing)) => {
                self.stop_move(thing, Mover::Step(run, token));
                if self.newest_walker(thing).is_some() {
                    self.enqueue(Work::ResumeWalk(thing));
                }
            }
            (_, NodeState::Moving(thing)) => self.stop_move(thing, Mover::Step(run, token)),
            (_, NodeState::Listening(_)) => self.stop_awaiting(run, token),
            _ => {}
        }
    }

    fn await_signal(
        &mut self,
        run: RunHandle,
        node: NodeIndex,
        me: ThingId,
        topic: Topic,
    ) -> Option<u32> {
        let token = self.open(run, node, NodeState::Listening(topic))?;
        self.listen(me, Listening::Step(run, token), topic);
        Some(token)
    }

    fn stop_awaiting(&mut self, run: RunHandle, token: u32) {
        if let Some(me) = self.state.runs.get(run).map(|run| run.me) {
            self.stop_listening(me, |who| who == Listening::Step(run, token));
        }
    }

    /// Counts a wake among the chain's causes. `None` when it is part of a loop that was stopped.
    fn admit_wake(&mut self, run: RunHandle) -> Option<()> {
        let run = self.state.runs.get_mut(run)?;
        run.wakes = run.wakes.wrapping_add(1);
        let (me, program) = (run.me, run.program);
        self.admit(me, Culprit::Program(program)).then_some(())
    }

    pub(super) fn wake(&mut self, run: RunHandle, token: u32, topic: Topic, event: Payload) {
        self.resume(run, token, |sim, program, node| {
            let (Step::Task(task), NodeState::Listening(_)) = (&program.node(node).step, sim.state_of(run, token)?) else {
                return None;
            };
            if matches!(task, Task::Listen { condition, .. } if !sim.at(run).with_event(&event).allows(condition)) {
                return None;
            }
            sim.admit_wake(run)?;
            match task {
                Task::Aim(aim) if topic == Topic::Cancel => return sim.cancel_aim(run, node, token, aim),
                Task::Aim(aim) => return sim.confirm_aim(run, node, aim),
                Task::Listen { .. } => sim.state.runs.get_mut(run)?.event = event,
                _ => {}
            }
            Some(sim.complete(run, node))
        });
    }

    fn confirm_aim(&mut self, run: RunHandle, node: NodeIndex, aim: &AimDef) -> Option<Go> {
        self.choose_targets(run, &aim.selector, true)?;
        let Some(each) = aim.each else {
            return Some(self.complete(run, node));
        };
        self.abort(run, each);
        Some(Go::Enter(each))
    }

    fn cancel_aim(
        &mut self,
        run: RunHandle,
        node: NodeIndex,
        token: u32,
        aim: &AimDef,
    ) -> Option<Go> {
        Some(match (aim.on_cancel, aim.each) {
            (Some(on_cancel), each) => {
                self.stop_awaiting(run, token);
                *self.state_of(run, token)? = NodeState::Open;
                each.into_iter().for_each(|each| self.abort(run, each));
                Go::Enter(on_cancel)
            }
            (None, Some(_)) => self.complete(run, node),
            (None, None) => self.finish(run, EndReason::Cancelled),
        })
    }

    fn test_condition(
        &mut self,
        run: RunHandle,
        node: NodeIndex,
        token: u32,
        condition: &Expr,
    ) -> Option<Go> {
        let holds = self.watch(Watcher::Step(run, token), |look| {
            look.at(run).holds(condition)
        });
        holds.then(|| self.complete(run, node))
    }

    pub fn recheck_step(&mut self, run: RunHandle, token: u32) {
        self.resume(run, token, |sim, program, node| {
            match &program.node(node).step {
                Step::Task(Task::Until(condition)) => {
                    sim.watch(Watcher::Step(run, token), |look| {
                        look.at(run).holds(condition)
                    })
                    .then_some(())?;
                    let &crate::state::Run { me, program, .. } = sim.state.runs.get(run)?;
                    if !sim.admit(me, Culprit::Program(program)) {
                        sim.poll(Watcher::Step(run, token));
                        return None;
                    }
                    Some(sim.complete(run, node))
                }
                Step::Task(Task::Custom(call)) => sim.poll_custom(run, node, token, call, false),
                _ => None,
            }
        });
    }

    pub(super) fn poll_custom(
        &mut self,
        run: RunHandle,
        node: NodeIndex,
        token: u32,
        call: &CustomCall,
        is_new: bool,
    ) -> Option<Go> {
        // While it is called it has no state to abort, even if it ends its own run.
        let NodeState::Custom(mut bytes) =
            std::mem::replace(self.state_of(run, token)?, NodeState::Open)
        else {
            return None;
        };
        let progress = self.call_task(
            run,
            call,
            if is_new {
                TaskCall::Start
            } else {
                TaskCall::Poll
            },
            &mut bytes,
        );
        let Some(state) = self.state_of(run, token) else {
            if matches!(progress, Progress::Running | Progress::Sleep(_)) {
                self.call_task(run, call, TaskCall::Abort, &mut bytes);
            }
            return None;
        };
        match progress {
            Progress::Done => return self.survives(run, token).map(|()| self.complete(run, node)),
            Progress::Failed => return Some(self.finish(run, EndReason::Failed)),
            Progress::Running | Progress::Sleep(_) => *state = NodeState::Custom(bytes),
        }
        match progress {
            Progress::Sleep(time) => {
                self.state.timers.schedule(
                    self.now() + time.max(Time::from_millis(1)),
                    Phase::Wake,
                    Timer::Step(run, token),
                );
            }
            _ => self.poll(Watcher::Step(run, token)),
        }
        None
    }

    fn call_task(
        &mut self,
        run: RunHandle,
        call: &CustomCall,
        what: TaskCall,
        bytes: &mut StateBytes,
    ) -> Progress {
        let arguments: smallvec::SmallVec<[Value; 4]> = self.at(run).values(&call.arguments);
        let task = self.defs.registry.code::<TaskHook>(call.index);
        let host = self.state.runs.get(run).map(|run| run.host);
        let mut progress =
            task.and_then(|task| task(self, run.into(), call.index, &arguments, what, bytes));
        // Its own poll has ended the run, so the host stands in as `self` for the abort.
        if let (Some(task), Some(host), Some(Progress::Running | Progress::Sleep(_))) =
            (task, host, progress)
            && self.state.runs.get(run).is_none()
        {
            progress = task(
                self,
                host.into(),
                call.index,
                &arguments,
                TaskCall::Abort,
                bytes,
            );
        }
        progress.unwrap_or_else(|| {
            let (me, name) = (
                self.at(run).me,
                self.defs.registry.get(call.index).name.clone(),
            );
            self.emit(me, EventKind::Fault(Fault::ExtensionState { name }));
            Progress::Failed
        })
    }
}
