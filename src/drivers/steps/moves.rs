//! The steps that wait for a dash, a walk or a turn.

use glam::Vec3;

use super::{Next, runner};
use crate::base::events::EndReason;
use crate::base::handles::{ObjectId, RunHandle};
use crate::content::expr::{Expr, Value};
use crate::content::{DashDef, NodeIndex, Program, Step, Task};
use crate::rules::movement;
use crate::rules::movement::{DashCollision, LeapPlan, Started};
use crate::sim::{Eval, Interrupter, LoopMember, Sim};
use crate::state::{Goal, Mover, NodeState, OpenStep};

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
) -> Next {
    // Only a dash can move somebody else, as a knockback does.
    let actor = match task {
        Task::Dash(dash) => sim.eval(run).value(&dash.who).object(),
        _ => Some(me),
    };
    let Some(actor) = actor else {
        return Next::Done(node);
    };
    let token = runner::open_step(sim, run, node, NodeState::Moving(actor));
    if sim.read_scratch.is_stand_in(actor) {
        // Only the server moves it, and knows when that is over.
        return Next::Stop;
    }
    let mover = Mover::Step(run, token);
    let eval = sim.eval(run);
    let started = match task {
        Task::Dash(dash) => start_dash(sim, run, actor, mover, dash),
        Task::MoveTo {
            goal,
            within,
            speed,
        } => {
            let within = eval.length(within);
            let speed = speed.as_ref().map(|speed| eval.length(speed));
            match goal_of(&eval, goal) {
                Some(goal) => movement::start_walk(sim, actor, mover, goal, within, speed),
                None => Started::Failed,
            }
        }
        Task::Turn(toward) => match goal_of(&eval, toward) {
            Some(toward) => movement::start_turn(sim, actor, mover, toward),
            None => Started::Failed,
        },
        _ => unreachable!("no other task moves an actor"),
    };
    match started {
        Started::Moving => Next::Stop,
        Started::Arrived => end_move(sim, run, program, node, true),
        Started::Failed => end_move(sim, run, program, node, false),
    }
}

fn start_dash(
    sim: &mut Sim<'_>,
    run: RunHandle,
    actor: ObjectId,
    mover: Mover,
    dash: &DashDef,
) -> Started {
    let eval = sim.eval(run);
    if let Some(leap) = &dash.leap {
        let to = dash.direction.as_ref().and_then(|to| eval.point(to));
        if dash.direction.is_some() && to.is_none() && sim.reader().position(actor).is_some() {
            // It has nowhere to go, as when `Ground` found nothing. A hop would hide that.
            return Started::Failed;
        }
        let plan = LeapPlan {
            to,
            height: eval.length(&dash.distance),
            seconds: eval.seconds(&dash.seconds).as_secs() as f32,
            curve: leap.curve,
            steering: eval.length(&leap.steering),
            through_actors: dash.through_actors,
        };
        return movement::start_leap(sim, actor, Some(mover), plan);
    }
    // With no direction it goes where the actor steers, or else straight ahead.
    let given = dash.direction.as_ref().and_then(|given| eval.point(given));
    let wanted = given.unwrap_or_else(|| movement::steering(sim, actor));
    let facing = sim.reader().pose(actor).unwrap_or_default().facing;
    let wanted = if dash.is_level {
        sim.up.level(wanted)
    } else {
        wanted
    };
    let offset = wanted.normalize_or(facing) * eval.length(&dash.distance);
    let duration = eval.seconds(&dash.seconds);
    movement::start_dash(sim, actor, mover, offset, duration, collision_of(dash))
}

fn collision_of(dash: &DashDef) -> DashCollision {
    DashCollision {
        through_actors: dash.through_actors,
        stops: dash.on_blocked.is_some(),
        crosses_ledges: !dash.is_level,
    }
}

fn is_walk(program: &Program, node: NodeIndex) -> bool {
    matches!(program.node(node).step, Step::Task(Task::MoveTo { .. }))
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
    if !arrived && is_walk(program, node) {
        runner::run_fallback(sim, run, program, node)
    } else {
        Next::Done(node)
    }
}

pub(crate) fn on_step_move_ended(sim: &mut Sim<'_>, run: RunHandle, token: u32, arrived: bool) {
    resume_mover(sim, run, token, |sim, program, node| {
        end_move(sim, run, program, node, arrived)
    });
}

/// The run and token of the newest `MoveTo` that an actor is in, walking or not.
pub(super) fn newest_walker(sim: &Sim<'_>, id: ObjectId) -> Option<(RunHandle, u32)> {
    let runs = &sim.state.objects.get(id)?.runs;
    sim.reader().note_searched(runs.len() / 4);
    runs.iter().rev().find_map(|&handle| {
        let run = sim.state.runs.get(handle)?;
        let program = sim.defs.program(run.program);
        let walks = |open: &&OpenStep| is_walk(program, open.node);
        Some((handle, run.open_steps.iter().rfind(walks)?.token))
    })
}

/// Starts afresh a `MoveTo` that gave way. It fails if the game or a tree has taken over.
pub(crate) fn resume_walk(sim: &mut Sim<'_>, actor: ObjectId) {
    let Some((run, token)) = newest_walker(sim, actor) else {
        return;
    };
    let Some(motion) = sim.state.objects[actor].motion() else {
        return;
    };
    match motion.walk {
        Some(walk) if walk.mover.is_step() => {}
        Some(_) => on_step_move_ended(sim, run, token, false),
        None => resume_mover(sim, run, token, |sim, _, node| {
            runner::abort_step(sim, run, node);
            Next::Enter(node)
        }),
    }
}

/// Something has blocked a dash, or else another run's dash has replaced it.
pub(crate) fn on_dash_cut(
    sim: &mut Sim<'_>,
    run: RunHandle,
    token: u32,
    blocked_heading: Option<Vec3>,
) {
    resume_mover(sim, run, token, |sim, program, node| {
        let Step::Task(Task::Dash(dash)) = &program.node(node).step else {
            // Only a damaged save gives a dash the token of another step.
            return Next::Stop;
        };
        let state = runner::step_state(sim, run, token).expect("the dash is open");
        let moved = match std::mem::replace(state, NodeState::Open) {
            NodeState::Moving(actor) => Some(actor),
            _ => None,
        };
        if let Some(actor) = moved
            && let Some(heading) = blocked_heading.filter(|_| dash.targets_blocker)
        {
            let blocker = movement::find_blocker(sim, actor, heading, collision_of(dash));
            let targets = sim.scratch.found.share(blocker.map(Into::into));
            sim.state.runs[run].targets = Value::List(targets);
        }
        match (
            blocked_heading.is_some(),
            dash.on_blocked,
            dash.on_interrupt,
        ) {
            (true, Some(child), _) | (false, _, Some(child)) => Next::Enter(child),
            (true, None, _) => runner::complete_step(sim, run, node),
            (false, _, None) => {
                let by = moved.and_then(|actor| dasher(sim, actor));
                let by = by.map_or(Interrupter::Nobody, Interrupter::Run);
                sim.blaming(by, |sim| runner::end_with(sim, run, EndReason::Interrupted))
            }
        }
    });
}

/// The run whose dash or leap an actor is on.
fn dasher(sim: &Sim<'_>, actor: ObjectId) -> Option<RunHandle> {
    let motion = sim.state.objects.get(actor)?.motion()?;
    match motion
        .dash
        .map(|dash| dash.mover)
        .or(motion.leap.and_then(|leap| leap.mover))?
    {
        Mover::Step(run, _) => Some(run),
        Mover::Tree(_) | Mover::Game => None,
    }
}

fn resume_mover(
    sim: &mut Sim<'_>,
    run: RunHandle,
    token: u32,
    next: impl FnOnce(&mut Sim<'_>, &Program, NodeIndex) -> Next,
) {
    runner::resume_step(sim, run, token, |sim, program, node| {
        let running = &sim.state.runs[run];
        // Two moves that keep replacing each other would otherwise never stop.
        if sim.extend_chain(running.me, LoopMember::Program(running.program)) {
            next(sim, program, node)
        } else {
            runner::end_with(sim, run, EndReason::Failed)
        }
    });
}
