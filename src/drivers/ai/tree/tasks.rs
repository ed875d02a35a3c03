//! The leaves. They act only as a player could: by input, through the gate, and by moving.

use std::sync::Arc;

use super::{Next, TreeRunner, send_message};
use crate::base::events::{EventKind, Fault};
use crate::base::ids::AbilityId;
use crate::base::scene::is_sane;
use crate::base::time::Time;
use crate::content::expr::{Expr, Value};
use crate::content::{CustomCall, TreeTaskDef};
use crate::drivers::ai::MIN_INTERVAL;
use crate::drivers::{activation, dispatch, input};
use crate::rules::movement::{self, Started};
use crate::sim::{Progress, TaskCall, TaskHook};
use crate::state::{
    Aim, Frame, Goal, Input, Memory, Mover, Payload, StateBytes, TreeMessage, Undo,
};

impl TreeRunner<'_, '_> {
    #[inline]
    pub(super) fn start_task(&mut self, frame: Frame, task: &TreeTaskDef) -> Next {
        let node = frame.node;
        match task {
            TreeTaskDef::Finish(succeeded) => Next::Finish(node, *succeeded),
            TreeTaskDef::Wait(None) => Next::Wait,
            TreeTaskDef::Wait(Some(seconds)) => {
                let delay = self.seconds(seconds);
                if delay == Time::ZERO {
                    return Next::Finish(node, true);
                }
                self.wake_after(frame, delay);
                Next::Wait
            }
            TreeTaskDef::WaitUntil(_) => {
                let observer = self.watch(node, node);
                if observer.holds {
                    return Next::Finish(node, true);
                }
                self.add_observer(observer);
                Next::Wait
            }
            TreeTaskDef::Activate {
                ability,
                target,
                waits,
            } => self.activate(frame, *ability, target.as_ref(), *waits),
            TreeTaskDef::Press(input) => {
                self.send_input(Input::Press(*input));
                self.adopt_press(frame, *input);
                self.finish_after_input(frame, Input::Release(*input), true)
            }
            TreeTaskDef::Aim(at) => self.aim(frame, at.as_ref()),
            TreeTaskDef::Confirm => self.finish_after_input(frame, Input::Confirm, true),
            TreeTaskDef::Cancel => self.finish_after_input(frame, Input::Cancel, true),
            TreeTaskDef::MoveTo {
                goal,
                within,
                speed,
            } => self.move_to(frame, goal, within.as_ref(), speed.as_ref()),
            TreeTaskDef::Face(toward) => self.turn_to(frame, toward),
            TreeTaskDef::Write(write) => Next::Finish(node, self.write_key(write)),
            TreeTaskDef::Stop => {
                send_message(self.sim, self.actor, TreeMessage::Switch(None));
                Next::Wait
            }
            TreeTaskDef::Custom(call) => self.run_custom_task(frame, call, TaskCall::Start),
        }
    }

    /// A task's timer has run out, or the step that it waited for has begun.
    #[inline]
    pub(super) fn resume_task(&mut self, frame: Frame, task: &TreeTaskDef) -> Next {
        match task {
            TreeTaskDef::Wait(_) => Next::Finish(frame.node, true),
            TreeTaskDef::Custom(call) => self.run_custom_task(frame, call, TaskCall::Poll),
            _ => Next::Wait,
        }
    }

    pub(super) fn send_input(&mut self, input: Input) {
        input::handle_input(self.sim, self.actor, input);
        dispatch::run_urgent(self.sim);
    }

    /// Gives input, and finishes later in this instant, when the abilities that wait for it have heard.
    pub(super) fn finish_after_input(
        &mut self,
        frame: Frame,
        input: Input,
        succeeded: bool,
    ) -> Next {
        self.set_memory(frame.node, Memory::Ending(succeeded));
        self.send_input(input);
        self.wake_after(frame, Time::ZERO);
        Next::Wait
    }

    #[inline(never)]
    fn activate(
        &mut self,
        frame: Frame,
        ability: AbilityId,
        target: Option<&Expr>,
        waits: bool,
    ) -> Next {
        let targets = target.map(|target| self.eval().value(target));
        // A target that was asked for and is not there fails the task, and costs nothing.
        if targets
            .as_ref()
            .is_some_and(|targets| targets.len() == 0 || !targets.is_finite())
        {
            return Next::Finish(frame.node, false);
        }
        let targets = targets.unwrap_or_default();
        let event = Payload {
            instigator: Some(self.actor),
            target: targets.object(),
            targets,
            ..Payload::default()
        };
        let activation = activation::activate_ability(self.sim, self.actor, ability, &event, waits);
        dispatch::run_urgent(self.sim);
        let Ok(run) = activation else {
            return Next::Finish(frame.node, false);
        };
        self.agent.undo_on_abort(frame.node, Undo::Run(run));
        if !waits {
            return Next::Finish(frame.node, true);
        }
        self.set_memory(frame.node, Memory::Running(run));
        Next::Wait
    }

    fn aim(&mut self, frame: Frame, at: Option<&Expr>) -> Next {
        let aim = match at.map(|at| self.goal(at)) {
            None => Aim::Ahead,
            Some(Some(Goal::Point(point))) => Aim::Point(point),
            Some(Some(Goal::Object(object))) => Aim::Object(object),
            Some(None) => return Next::Finish(frame.node, false),
        };
        self.agent.undo_on_abort(frame.node, Undo::Aim);
        self.send_input(Input::Aim(aim));
        Next::Finish(frame.node, true)
    }

    #[inline(never)]
    fn move_to(
        &mut self,
        frame: Frame,
        goal: &Expr,
        within: Option<&Expr>,
        speed: Option<&Expr>,
    ) -> Next {
        let eval = self.eval();
        let within = within.map_or(0.0, |within| eval.length(within));
        let speed = speed.map(|speed| eval.length(speed));
        let Some(goal) = self.goal(goal) else {
            return Next::Finish(frame.node, false);
        };
        let mover = Mover::Tree(frame.token);
        let started = movement::start_walk(self.sim, self.actor, mover, goal, within, speed);
        self.wait_for_move(frame, started)
    }

    fn turn_to(&mut self, frame: Frame, toward: &Expr) -> Next {
        let Some(goal) = self.goal(toward) else {
            return Next::Finish(frame.node, false);
        };
        let started = movement::start_turn(self.sim, self.actor, Mover::Tree(frame.token), goal);
        self.wait_for_move(frame, started)
    }

    /// An actor is followed as it moves. Anything with a point stands for that point.
    fn goal(&self, expr: &Expr) -> Option<Goal> {
        let first = self.eval().value(expr).get(0)?;
        if let Some(point) = first.point() {
            return is_sane(point).then_some(Goal::Point(point));
        }
        let object = first.actor()?;
        self.sim.state.present(object).map(|_| Goal::Object(object))
    }

    fn wait_for_move(&mut self, frame: Frame, started: Started) -> Next {
        match started {
            Started::Moving => {
                self.set_memory(frame.node, Memory::Moving);
                Next::Wait
            }
            Started::Arrived => Next::Finish(frame.node, true),
            Started::Failed => Next::Finish(frame.node, false),
        }
    }

    fn run_custom_task(&mut self, frame: Frame, call: &CustomCall, stage: TaskCall) -> Next {
        match self.call_task(frame, call, stage) {
            Progress::Done => return Next::Finish(frame.node, true),
            Progress::Failed => return Next::Finish(frame.node, false),
            Progress::Running => self.wake_next_step(frame),
            Progress::Sleep(delay) => self.wake_after(frame, delay.max(MIN_INTERVAL)),
        }
        Next::Wait
    }

    /// It has no say in being aborted, so the progress that it reports does not count.
    pub(super) fn abort_custom_task(&mut self, frame: Frame, call: &CustomCall) {
        _ = self.call_task(frame, call, TaskCall::Abort);
    }

    fn call_task(&mut self, frame: Frame, call: &CustomCall, stage: TaskCall) -> Progress {
        let progress = self.call_extension(frame, call, |runner, arguments, state| {
            let hook = runner.sim.defs.registry.code::<TaskHook>(call.index)?;
            hook(
                runner.sim,
                runner.actor.into(),
                call.index,
                arguments,
                stage,
                state,
            )
        });
        dispatch::run_urgent(self.sim);
        progress.unwrap_or(Progress::Failed)
    }

    /// Calls a registered task or service with its arguments and its stored state.
    ///
    /// `run` gives `None` if the state cannot be read or stored, which is reported as a fault.
    pub(super) fn call_extension<T>(
        &mut self,
        frame: Frame,
        call: &CustomCall,
        run: impl FnOnce(&mut Self, &[Value], &mut StateBytes) -> Option<T>,
    ) -> Option<T> {
        let arguments = self.eval().values(&call.arguments);
        let extensions = &mut self.agent.extensions;
        let stored = extensions
            .iter()
            .position(|(token, _)| *token == frame.token);
        let mut state = stored
            .map(|index| extensions.swap_remove(index).1)
            .unwrap_or_default();
        let result = run(self, &arguments, &mut state);
        if result.is_none() {
            let name = Arc::clone(&self.sim.defs.registry.get(call.index).name);
            let fault = Fault::ExtensionState { name };
            self.sim.emit(Some(self.actor), EventKind::Fault(fault));
        } else if !state.is_empty() {
            self.agent.extensions.push((frame.token, state));
        }
        result
    }
}
