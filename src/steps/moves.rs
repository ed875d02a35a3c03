//! The steps that wait for a dash, a walk or a turn.

use super::Go;
use crate::content::{DashDef, NodeIndex, Program, Step, Task};
use crate::events::EndReason;
use crate::expr::Expr;
use crate::handles::{RunHandle, ThingId};
use crate::movement::{Manner, Started};
use crate::sim::{Culprit, Eval, Sim};
use crate::state::{Active, Goal, Mover, NodeState, Run};

impl Eval<'_> {
    /// An actor is followed as it moves; anything else is a fixed point.
    pub fn goal(&self, goal: &Expr) -> Option<Goal> {
        let first = self.checked(self.value(goal))?.get(0)?;
        first
            .actor()
            .map(Goal::Thing)
            .or(first.point().map(Goal::Point))
    }
}

impl Sim<'_> {
    pub(super) fn start_move(
        &mut self,
        run: RunHandle,
        program: &Program,
        node: NodeIndex,
        me: ThingId,
        task: &Task,
    ) -> Option<Go> {
        let who = if let Task::Dash(dash) = task {
            self.at(run).value(&dash.who).thing()
        } else {
            Some(me)
        };
        let Some(who) = who else {
            return Some(Go::Done(node));
        };
        let token = self.open(run, node, NodeState::Moving(who))?;
        let (mover, eval) = (Mover::Step(run, token), self.at(run));
        let started = match task {
            Task::Dash(dash) => Some(self.start_dash(run, who, mover, dash)),
            Task::MoveTo {
                goal,
                within,
                speed,
            } => {
                let (within, speed) = (
                    eval.length(within),
                    speed.as_ref().map(|speed| eval.length(speed)),
                );
                eval.goal(goal)
                    .map(|goal| self.walk(who, mover, goal, within, speed))
            }
            Task::Turn(toward) => eval
                .goal(toward)
                .map(|toward| self.turn(who, mover, toward)),
            _ => None,
        };
        match started.unwrap_or(Started::Failed) {
            Started::Moving => None,
            ended => Some(self.end_move(run, program, node, ended == Started::Arrived)),
        }
    }

    fn start_dash(
        &mut self,
        run: RunHandle,
        who: ThingId,
        mover: Mover,
        dash: &DashDef,
    ) -> Started {
        let eval = self.at(run);
        let wanted = dash
            .direction
            .as_ref()
            .and_then(|direction| eval.point(direction))
            .unwrap_or_else(|| self.steering(who));
        let facing = self.look().pose(who).unwrap_or_default().facing;
        let offset = self.up.level(wanted).normalize_or(facing) * eval.length(&dash.distance);
        let manner = Manner {
            through_actors: dash.through_actors,
            stops: dash.on_blocked.is_some(),
        };
        self.dash(who, mover, offset, eval.seconds(&dash.seconds), manner)
    }

    /// Only a walk can fail: a turn that is replaced, or a dash whose actor dies, is simply over.
    fn end_move(
        &mut self,
        run: RunHandle,
        program: &Program,
        node: NodeIndex,
        arrived: bool,
    ) -> Go {
        self.abort(run, node);
        let has_failed =
            !arrived && matches!(program.node(node).step, Step::Task(Task::MoveTo { .. }));
        if has_failed {
            self.fail_over(run, program, node)
        } else {
            Go::Done(node)
        }
    }

    pub fn on_step_move_ended(&mut self, run: RunHandle, token: u32, arrived: bool) {
        self.resume_mover(run, token, |sim, program, node| {
            Some(sim.end_move(run, program, node, arrived))
        });
    }

    /// The run and token of the newest `MoveTo` that an actor is in, walking or not.
    pub(super) fn newest_walker(&self, id: ThingId) -> Option<(RunHandle, u32)> {
        let runs = &self.state.things.get(id)?.runs;
        self.look().note_searched(runs.len() / 4);
        runs.iter().rev().find_map(|&handle| {
            let run = self.state.runs.get(handle)?;
            let program = self.defs.program(run.program);
            let walks = |it: &&Active| {
                matches!(program.node(it.node).step, Step::Task(Task::MoveTo { .. }))
            };
            Some((handle, run.active.iter().rfind(walks)?.token))
        })
    }

    /// Starts afresh a `MoveTo` that gave way. It fails if the game or a tree has taken over.
    pub fn resume_walk(&mut self, id: ThingId) -> Option<()> {
        let (run, token) = self.newest_walker(id)?;
        match self.state.things.get(id)?.motion()?.walk {
            Some(walk) if walk.mover.is_step() => {}
            Some(_) => self.on_step_move_ended(run, token, false),
            None => self.resume_mover(run, token, |sim, _, node| {
                sim.abort(run, node);
                Some(Go::Enter(node))
            }),
        }
        Some(())
    }

    pub fn on_dash_cut(&mut self, run: RunHandle, token: u32, is_blocked: bool) {
        self.resume_mover(run, token, |sim, program, node| {
            let Step::Task(Task::Dash(dash)) = &program.node(node).step else {
                return None;
            };
            *sim.state_of(run, token)? = NodeState::Open;
            Some(match (is_blocked, dash.on_blocked, dash.on_interrupt) {
                (true, Some(child), _) | (false, _, Some(child)) => Go::Enter(child),
                (true, None, _) => sim.complete(run, node),
                (false, _, None) => sim.finish(run, EndReason::Interrupted),
            })
        });
    }

    fn resume_mover(
        &mut self,
        run: RunHandle,
        token: u32,
        next: impl FnOnce(&mut Self, &Program, NodeIndex) -> Option<Go>,
    ) {
        self.resume(run, token, |sim, program, node| {
            let &Run {
                me, program: id, ..
            } = sim.state.runs.get(run)?;
            // Two moves that keep replacing each other would otherwise never stop.
            match sim.admit(me, Culprit::Program(id)) {
                true => next(sim, program, node),
                false => Some(sim.finish(run, EndReason::Failed)),
            }
        });
    }
}
