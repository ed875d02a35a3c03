//! The steps that wait for a dash, a walk or a turn.

use super::{Next, runner};
use crate::base::events::EndReason;
use crate::base::handles::{ObjectId, RunHandle};
use crate::content::expr::Expr;
use crate::content::{DashDef, NodeIndex, Program, Step, Task};
use crate::rules::movement;
use crate::rules::movement::{DashCollision, Started};
use crate::sim::{Eval, LoopMember, Sim};
use crate::state::{Active, Goal, Mover, NodeState, Run};

/// An actor is followed as it moves; anything else is a fixed point.
pub(super) fn goal_of(eval: &Eval<'_>, goal: &Expr) -> Option<Goal> {
    let first = eval.checked(eval.value(goal))?.get(0)?;
    first
        .actor()
        .map(Goal::Object)
        .or(first.point().map(Goal::Point))
}

pub(super) fn start_move(
    sim: &mut Sim<'_>,
    run: RunHandle,
    program: &Program,
    node: NodeIndex,
    me: ObjectId,
    task: &Task,
) -> Option<Next> {
    let who = if let Task::Dash(dash) = task {
        sim.eval(run).value(&dash.who).object()
    } else {
        Some(me)
    };
    let Some(who) = who else {
        return Some(Next::Done(node));
    };
    let token = runner::open_step(sim, run, node, NodeState::Moving(who))?;
    let (mover, eval) = (Mover::Step(run, token), sim.eval(run));
    let started = match task {
        Task::Dash(dash) => Some(start_dash(sim, run, who, mover, dash)),
        Task::MoveTo {
            goal,
            within,
            speed,
        } => {
            let (within, speed) = (
                eval.length(within),
                speed.as_ref().map(|speed| eval.length(speed)),
            );
            goal_of(&eval, goal)
                .map(|goal| movement::start_walk(sim, who, mover, goal, within, speed))
        }
        Task::Turn(toward) => {
            goal_of(&eval, toward).map(|toward| movement::start_turn(sim, who, mover, toward))
        }
        _ => None,
    };
    match started.unwrap_or(Started::Failed) {
        Started::Moving => None,
        ended => Some(end_move(sim, run, program, node, ended == Started::Arrived)),
    }
}

fn start_dash(
    sim: &mut Sim<'_>,
    run: RunHandle,
    who: ObjectId,
    mover: Mover,
    dash: &DashDef,
) -> Started {
    let eval = sim.eval(run);
    let wanted = dash
        .direction
        .as_ref()
        .and_then(|direction| eval.point(direction))
        .unwrap_or_else(|| movement::steering(sim, who));
    let facing = sim.reader().pose(who).unwrap_or_default().facing;
    let offset = sim.up.level(wanted).normalize_or(facing) * eval.length(&dash.distance);
    let manner = DashCollision {
        through_actors: dash.through_actors,
        stops: dash.on_blocked.is_some(),
    };
    movement::start_dash(sim, who, mover, offset, eval.seconds(&dash.seconds), manner)
}

/// Only a walk can fail: a turn that is replaced, or a dash whose actor dies, is simply over.
fn end_move(
    sim: &mut Sim<'_>,
    run: RunHandle,
    program: &Program,
    node: NodeIndex,
    arrived: bool,
) -> Next {
    runner::abort_step(sim, run, node);
    let has_failed = !arrived && matches!(program.node(node).step, Step::Task(Task::MoveTo { .. }));
    if has_failed {
        runner::run_fallback(sim, run, program, node)
    } else {
        Next::Done(node)
    }
}

pub(crate) fn on_step_move_ended(sim: &mut Sim<'_>, run: RunHandle, token: u32, arrived: bool) {
    resume_mover(sim, run, token, |sim, program, node| {
        Some(end_move(sim, run, program, node, arrived))
    });
}

/// The run and token of the newest `MoveTo` that an actor is in, walking or not.
pub(super) fn newest_walker(sim: &Sim<'_>, id: ObjectId) -> Option<(RunHandle, u32)> {
    let runs = &sim.state.objects.get(id)?.runs;
    sim.reader().note_searched(runs.len() / 4);
    runs.iter().rev().find_map(|&handle| {
        let run = sim.state.runs.get(handle)?;
        let program = sim.defs.program(run.program);
        let walks =
            |it: &&Active| matches!(program.node(it.node).step, Step::Task(Task::MoveTo { .. }));
        Some((handle, run.active.iter().rfind(walks)?.token))
    })
}

/// Starts afresh a `MoveTo` that gave way. It fails if the game or a tree has taken over.
pub(crate) fn resume_walk(sim: &mut Sim<'_>, id: ObjectId) -> Option<()> {
    let (run, token) = newest_walker(sim, id)?;
    match sim.state.objects.get(id)?.motion()?.walk {
        Some(walk) if walk.mover.is_step() => {}
        Some(_) => on_step_move_ended(sim, run, token, false),
        None => resume_mover(sim, run, token, |sim, _, node| {
            runner::abort_step(sim, run, node);
            Some(Next::Enter(node))
        }),
    }
    Some(())
}

pub(crate) fn on_dash_cut(sim: &mut Sim<'_>, run: RunHandle, token: u32, is_blocked: bool) {
    resume_mover(sim, run, token, |sim, program, node| {
        let Step::Task(Task::Dash(dash)) = &program.node(node).step else {
            return None;
        };
        *runner::step_state(sim, run, token)? = NodeState::Open;
        Some(match (is_blocked, dash.on_blocked, dash.on_interrupt) {
            (true, Some(child), _) | (false, _, Some(child)) => Next::Enter(child),
            (true, None, _) => runner::complete_step(sim, run, node),
            (false, _, None) => runner::end_with(sim, run, EndReason::Interrupted),
        })
    });
}

fn resume_mover(
    sim: &mut Sim<'_>,
    run: RunHandle,
    token: u32,
    next: impl FnOnce(&mut Sim<'_>, &Program, NodeIndex) -> Option<Next>,
) {
    runner::resume_step(sim, run, token, |sim, program, node| {
        let &Run {
            me, program: id, ..
        } = sim.state.runs.get(run)?;
        // Two moves that keep replacing each other would otherwise never stop.
        match sim.extend_chain(me, LoopMember::Program(id)) {
            true => next(sim, program, node),
            false => Some(runner::end_with(sim, run, EndReason::Failed)),
        }
    });
}
