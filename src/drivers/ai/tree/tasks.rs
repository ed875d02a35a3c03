//! The leaves. They act only as a player could: by input, through the gate, and by moving.

use std::sync::Arc;

use super::{Next, TreeRunner, send_message};
use crate::base::events::{EventKind, Fault};
use crate::base::ids::AbilityId;
use crate::base::scene::is_sane;
use crate::base::time::Time;
use crate::content::expr::{Expr, Value};
use crate::content::{CustomCall, TreeTaskDef};
use crate::drivers::ai::LEAST_INTERVAL;
use crate::drivers::{activation, dispatch, input};
use crate::rules::movement;
use crate::rules::movement::Started;
use crate::sim::{Progress, TaskCall, TaskHook};
use crate::state::{
    Aim, Frame, Goal, Input, Memory, Mover, Payload, StateBytes, TreeMessage, Undo,
};

impl TreeRunner<'_, '_> {
    #[inline]
    pub(super) fn start_task(&mut self, frame: Frame, task: &TreeTaskDef) -> Next {
        let (node, mover) = (frame.node, Mover::Tree(frame.token));
        match task {
            TreeTaskDef::Finish(succeeded) => Next::Finish(node, *succeeded),
            TreeTaskDef::Wait(None) => Next::Rest,
            TreeTaskDef::Wait(Some(seconds)) => match self.seconds(seconds) {
                Time::ZERO => Next::Finish(node, true),
                delay => self.wake_after(frame, delay),
            },
            TreeTaskDef::WaitUntil(_) if self.observe(node, node, |observer| !observer.holds) => {
                Next::Rest
            }
            TreeTaskDef::WaitUntil(_) => Next::Finish(node, true),
            TreeTaskDef::Activate {
                ability,
                target,
                waits,
            } => self.activate(frame, *ability, target.as_ref(), *waits),
            TreeTaskDef::Press(input) => {
                self.give(Input::Press(*input));
                self.adopt_runs(frame, *input);
                self.end_after_input(frame, Input::Release(*input), true)
            }
            TreeTaskDef::Aim(at) => self.aim(frame, at.as_ref()),
            TreeTaskDef::Confirm => self.end_after_input(frame, Input::Confirm, true),
            TreeTaskDef::Cancel => self.end_after_input(frame, Input::Cancel, true),
            TreeTaskDef::MoveTo {
                goal,
                within,
                speed,
            } => {
                let eval = self.eval();
                let [within, speed] =
                    [within, speed].map(|expr| expr.as_ref().map(|expr| eval.length(expr)));
                let walk = self.goal(goal).map(|goal| {
                    movement::start_walk(
                        self.sim,
                        self.me,
                        mover,
                        goal,
                        within.unwrap_or(0.0),
                        speed,
                    )
                });
                self.await_move(frame, walk)
            }
            TreeTaskDef::Face(toward) => {
                let turn = self
                    .goal(toward)
                    .map(|goal| movement::start_turn(self.sim, self.me, mover, goal));
                self.await_move(frame, turn)
            }
            TreeTaskDef::Write(write) => Next::Finish(node, self.write_key(write)),
            TreeTaskDef::Stop => {
                send_message(self.sim, self.me, TreeMessage::Switch(None));
                Next::Rest
            }
            TreeTaskDef::Custom(call) => self.call_task(frame, call, TaskCall::Start),
        }
    }

    #[inline]
    pub(super) fn continue_task(&mut self, frame: Frame, task: &TreeTaskDef) -> Next {
        match task {
            TreeTaskDef::Wait(_) => Next::Finish(frame.node, true),
            TreeTaskDef::Custom(call) => self.call_task(frame, call, TaskCall::Poll),
            _ => Next::Rest,
        }
    }

    pub(super) fn give(&mut self, input: Input) {
        input::handle_input(self.sim, self.me, input);
        dispatch::run_urgent(self.sim);
    }

    /// Gives input, and ends later in this instant, when the abilities that wait for it have heard.
    pub(super) fn end_after_input(&mut self, frame: Frame, input: Input, succeeded: bool) -> Next {
        self.remember(frame.node, Memory::Ending(succeeded));
        self.give(input);
        self.wake_after(frame, Time::ZERO)
    }

    fn activate(
        &mut self,
        frame: Frame,
        ability: AbilityId,
        target: Option<&Expr>,
        waits: bool,
    ) -> Next {
        let targets = target.map(|target| self.eval().value(target));
        if targets
            .as_ref()
            .is_some_and(|targets| targets.len() == 0 || !targets.is_finite())
        {
            return Next::Finish(frame.node, false);
        }
        let targets = targets.unwrap_or_default();
        let event = Payload {
            instigator: Some(self.me),
            target: targets.object(),
            targets,
            ..Payload::default()
        };
        let activation = activation::activate_ability(self.sim, self.me, ability, &event, waits);
        dispatch::run_urgent(self.sim);
        let Ok(run) = activation else {
            return Next::Finish(frame.node, false);
        };
        self.undo_on_abort(frame.node, Undo::Run(run));
        if !waits {
            return Next::Finish(frame.node, true);
        }
        self.remember(frame.node, Memory::Running(run));
        Next::Rest
    }

    fn aim(&mut self, frame: Frame, at: Option<&Expr>) -> Next {
        let aim = match at.map(|at| self.goal(at)) {
            None => Aim::Ahead,
            Some(Some(Goal::Point(point))) => Aim::Point(point),
            Some(Some(Goal::Object(object))) => Aim::Object(object),
            Some(None) => return Next::Finish(frame.node, false),
        };
        self.undo_on_abort(frame.node, Undo::Aim);
        self.give(Input::Aim(aim));
        Next::Finish(frame.node, true)
    }

    /// An actor is followed as it moves. Anything with a point stands for that point.
    fn goal(&self, expr: &Expr) -> Option<Goal> {
        let first = self.eval().value(expr).get(0)?;
        match first.point() {
            Some(point) => is_sane(point).then_some(Goal::Point(point)),
            None => first
                .actor()
                .filter(|&object| self.sim.state.present(object).is_some())
                .map(Goal::Object),
        }
    }

    fn await_move(&mut self, frame: Frame, started: Option<Started>) -> Next {
        match started {
            Some(Started::Moving) => {
                self.remember(frame.node, Memory::Moving);
                Next::Rest
            }
            started => Next::Finish(frame.node, matches!(started, Some(Started::Arrived))),
        }
    }

    pub(super) fn call_task(&mut self, frame: Frame, call: &CustomCall, stage: TaskCall) -> Next {
        let defs = self.sim.defs;
        let progress = self.with_state(frame, call, |runner, arguments, state| {
            let hook = defs.registry.code::<TaskHook>(call.index)?;
            hook(
                runner.sim,
                runner.me.into(),
                call.index,
                arguments,
                stage,
                state,
            )
        });
        dispatch::run_urgent(self.sim);
        match progress.unwrap_or(Progress::Failed) {
            _ if stage == TaskCall::Abort => Next::Rest,
            Progress::Done => Next::Finish(frame.node, true),
            Progress::Failed => Next::Finish(frame.node, false),
            Progress::Running => self.wake_next_step(frame),
            Progress::Sleep(delay) => self.wake_after(frame, delay.max(LEAST_INTERVAL)),
        }
    }

    /// Calls a registered task or service with its arguments and its state, and reports a failure.
    pub(super) fn with_state<T>(
        &mut self,
        frame: Frame,
        call: &CustomCall,
        run: impl FnOnce(&mut Self, &[Value], &mut StateBytes) -> Option<T>,
    ) -> Option<T> {
        let arguments = self.eval().values(&call.arguments);
        let extensions = &mut self.agent.extensions;
        let kept = extensions
            .iter()
            .position(|extension| extension.0 == frame.token);
        let mut state = kept
            .map(|at| extensions.swap_remove(at).1)
            .unwrap_or_default();
        let result = run(self, &arguments, &mut state);
        if result.is_none() {
            let name = Arc::clone(&self.sim.defs.registry.get(call.index).name);
            self.sim.emit(
                Some(self.me),
                EventKind::Fault(Fault::ExtensionState { name }),
            );
        } else if !state.is_empty() {
            self.agent.extensions.push((frame.token, state));
        }
        result
    }
}
