//! The steps that wait, and what wakes them.

use super::{Next, actions, montage, moves, runner};
use crate::base::events::{EndReason, EventKind, Fault};
use crate::base::handles::{ObjectId, RunHandle};
use crate::base::ids::Id;
use crate::base::time::Time;
use crate::content::expr::{Expr, Value};
use crate::content::{AimDef, CustomCall, NodeIndex, Program, Step, Task, Topic};
use crate::rules::movement;
use crate::sim::{LoopMember, Progress, Sim, TaskCall, TaskHook, Work};
use crate::state::{ListenerOwner, Mover, NodeState, Payload, Phase, StateBytes, Timer, Watcher};

/// Whether a task is over when this child is. Its other children are handlers, which come and go.
pub(crate) fn is_ended_by(task: &Task, child: NodeIndex) -> bool {
    match task {
        Task::Montage(play) => play.on_interrupt == Some(child),
        Task::Aim(aim) => aim.on_cancel == Some(child),
        _ => true,
    }
}

pub(super) fn start_task(
    sim: &mut Sim<'_>,
    run: RunHandle,
    program: &Program,
    node: NodeIndex,
    task: &Task,
) -> Option<Next> {
    let state = sim.state.runs.get(run)?;
    let (me, own_input) = (
        state.me,
        state.activation.and_then(|activation| activation.input),
    );
    match task {
        Task::Delay(seconds) => {
            return runner::open_timed(sim, run, node, Some(seconds), Phase::Wake)
                .is_none()
                .then_some(Next::Done(node));
        }
        Task::Forever => _ = runner::open_step(sim, run, node, NodeState::Open),
        Task::Listen { topic, .. } => _ = await_signal(sim, run, node, me, *topic),
        Task::Press(input) => match input.or(own_input) {
            Some(input) => _ = await_signal(sim, run, node, me, Topic::Press(input)),
            None => _ = runner::open_step(sim, run, node, NodeState::Open),
        },
        Task::Release(input) => {
            let held = sim.state.objects.get(me)?.controls.held;
            let Some(input) = input
                .or(own_input)
                .filter(|input| held >> input.index() & 1 != 0)
            else {
                return Some(Next::Done(node));
            };
            await_signal(sim, run, node, me, Topic::Release(input));
        }
        Task::Until(condition) => {
            let token = runner::open_step(sim, run, node, NodeState::Open)?;
            return test_condition(sim, run, node, token, condition);
        }
        Task::Montage(play) => montage::play_montage(sim, run, node, play)?,
        Task::Aim(aim) => {
            let token = await_signal(sim, run, node, me, Topic::Cancel)?;
            if aim.by_user {
                sim.listen(me, ListenerOwner::Step(run, token), Topic::Confirm);
            }
        }
        Task::Dash(_) | Task::MoveTo { .. } | Task::Turn(_) => {
            return moves::start_move(sim, run, program, node, me, task);
        }
        Task::Custom(call) => {
            let token = runner::open_step(sim, run, node, NodeState::Custom(StateBytes::new()))?;
            return poll_custom(sim, run, node, token, call, true);
        }
    }
    None
}

/// Undoes a task's wait. Its entry is already gone.
pub(super) fn stop_task(
    sim: &mut Sim<'_>,
    run: RunHandle,
    node: NodeIndex,
    token: u32,
    task: &Task,
    state: NodeState,
) {
    match (task, state) {
        (Task::Montage(_), _) => montage::stop_montage(sim, run, node, true),
        (Task::Custom(call), NodeState::Custom(mut bytes)) => {
            _ = call_task(sim, run, call, TaskCall::Abort, &mut bytes)
        }
        (Task::MoveTo { .. }, NodeState::Moving(object)) => {
            movement::stop(sim, object, Mover::Step(run, token));
            if moves::newest_walker(sim, object).is_some() {
                sim.enqueue(Work::ResumeWalk(object));
            }
        }
        (_, NodeState::Moving(object)) => movement::stop(sim, object, Mover::Step(run, token)),
        (_, NodeState::Awaiting(_)) => stop_awaiting(sim, run, token),
        _ => {}
    }
}

fn await_signal(
    sim: &mut Sim<'_>,
    run: RunHandle,
    node: NodeIndex,
    me: ObjectId,
    topic: Topic,
) -> Option<u32> {
    let token = runner::open_step(sim, run, node, NodeState::Awaiting(topic))?;
    sim.listen(me, ListenerOwner::Step(run, token), topic);
    Some(token)
}

fn stop_awaiting(sim: &mut Sim<'_>, run: RunHandle, token: u32) {
    if let Some(me) = sim.state.runs.get(run).map(|run| run.me) {
        sim.stop_listening(me, |who| who == ListenerOwner::Step(run, token));
    }
}

/// Counts a wake among the chain's causes. `None` when it is part of a loop that was stopped.
fn admit_wake(sim: &mut Sim<'_>, run: RunHandle) -> Option<()> {
    let run = sim.state.runs.get_mut(run)?;
    run.wakes = run.wakes.wrapping_add(1);
    let (me, program) = (run.me, run.program);
    sim.extend_chain(me, LoopMember::Program(program))
        .then_some(())
}

pub(super) fn wake(sim: &mut Sim<'_>, run: RunHandle, token: u32, topic: Topic, event: Payload) {
    runner::resume_step(sim, run, token, |sim, program, node| {
        let (Step::Task(task), NodeState::Awaiting(_)) = (
            &program.node(node).step,
            runner::step_state(sim, run, token)?,
        ) else {
            return None;
        };
        if matches!(task, Task::Listen { condition, .. } if !sim.eval(run).with_event(&event).allows(condition))
        {
            return None;
        }
        admit_wake(sim, run)?;
        match task {
            Task::Aim(aim) if topic == Topic::Cancel => {
                return cancel_aim(sim, run, node, token, aim);
            }
            Task::Aim(aim) => return confirm_aim(sim, run, node, aim),
            Task::Listen { .. } => sim.state.runs.get_mut(run)?.event = event,
            _ => {}
        }
        Some(runner::complete_step(sim, run, node))
    });
}

fn confirm_aim(sim: &mut Sim<'_>, run: RunHandle, node: NodeIndex, aim: &AimDef) -> Option<Next> {
    actions::choose_targets(sim, run, &aim.selector, true)?;
    let Some(each) = aim.each else {
        return Some(runner::complete_step(sim, run, node));
    };
    runner::abort_step(sim, run, each);
    Some(Next::Enter(each))
}

fn cancel_aim(
    sim: &mut Sim<'_>,
    run: RunHandle,
    node: NodeIndex,
    token: u32,
    aim: &AimDef,
) -> Option<Next> {
    Some(match (aim.on_cancel, aim.each) {
        (Some(on_cancel), each) => {
            stop_awaiting(sim, run, token);
            *runner::step_state(sim, run, token)? = NodeState::Open;
            each.into_iter()
                .for_each(|each| runner::abort_step(sim, run, each));
            Next::Enter(on_cancel)
        }
        (None, Some(_)) => runner::complete_step(sim, run, node),
        (None, None) => runner::end_with(sim, run, EndReason::Cancelled),
    })
}

fn test_condition(
    sim: &mut Sim<'_>,
    run: RunHandle,
    node: NodeIndex,
    token: u32,
    condition: &Expr,
) -> Option<Next> {
    let holds = sim.watch(Watcher::Step(run, token), |reader| {
        reader.eval(run).holds(condition)
    });
    holds.then(|| runner::complete_step(sim, run, node))
}

pub(crate) fn recheck_step(sim: &mut Sim<'_>, run: RunHandle, token: u32) {
    runner::resume_step(sim, run, token, |sim, program, node| {
        match &program.node(node).step {
            Step::Task(Task::Until(condition)) => {
                sim.watch(Watcher::Step(run, token), |reader| {
                    reader.eval(run).holds(condition)
                })
                .then_some(())?;
                let &crate::state::Run { me, program, .. } = sim.state.runs.get(run)?;
                if !sim.extend_chain(me, LoopMember::Program(program)) {
                    sim.poll(Watcher::Step(run, token));
                    return None;
                }
                Some(runner::complete_step(sim, run, node))
            }
            Step::Task(Task::Custom(call)) => poll_custom(sim, run, node, token, call, false),
            _ => None,
        }
    });
}

pub(super) fn poll_custom(
    sim: &mut Sim<'_>,
    run: RunHandle,
    node: NodeIndex,
    token: u32,
    call: &CustomCall,
    is_new: bool,
) -> Option<Next> {
    // While it is called it has no state to abort, even if it ends its own run.
    let NodeState::Custom(mut bytes) =
        std::mem::replace(runner::step_state(sim, run, token)?, NodeState::Open)
    else {
        return None;
    };
    let progress = call_task(
        sim,
        run,
        call,
        if is_new {
            TaskCall::Start
        } else {
            TaskCall::Poll
        },
        &mut bytes,
    );
    let Some(state) = runner::step_state(sim, run, token) else {
        if matches!(progress, Progress::Running | Progress::Sleep(_)) {
            call_task(sim, run, call, TaskCall::Abort, &mut bytes);
        }
        return None;
    };
    match progress {
        Progress::Done => {
            return runner::survives_reactions(sim, run, token)
                .map(|()| runner::complete_step(sim, run, node));
        }
        Progress::Failed => return Some(runner::end_with(sim, run, EndReason::Failed)),
        Progress::Running | Progress::Sleep(_) => *state = NodeState::Custom(bytes),
    }
    match progress {
        Progress::Sleep(time) => {
            sim.state.timers.schedule(
                sim.now() + time.max(Time::from_millis(1)),
                Phase::Wake,
                Timer::Step(run, token),
            );
        }
        _ => sim.poll(Watcher::Step(run, token)),
    }
    None
}

fn call_task(
    sim: &mut Sim<'_>,
    run: RunHandle,
    call: &CustomCall,
    what: TaskCall,
    bytes: &mut StateBytes,
) -> Progress {
    let arguments: smallvec::SmallVec<[Value; 4]> = sim.eval(run).values(&call.arguments);
    let task = sim.defs.registry.code::<TaskHook>(call.index);
    let host = sim.state.runs.get(run).map(|run| run.host);
    let mut progress =
        task.and_then(|task| task(sim, run.into(), call.index, &arguments, what, bytes));
    // Its own poll has ended the run, so the host stands in as `self` for the abort.
    if let (Some(task), Some(host), Some(Progress::Running | Progress::Sleep(_))) =
        (task, host, progress)
        && sim.state.runs.get(run).is_none()
    {
        progress = task(
            sim,
            host.into(),
            call.index,
            &arguments,
            TaskCall::Abort,
            bytes,
        );
    }
    progress.unwrap_or_else(|| {
        let (me, name) = (
            sim.eval(run).me,
            sim.defs.registry.get(call.index).name.clone(),
        );
        sim.emit(me, EventKind::Fault(Fault::ExtensionState { name }));
        Progress::Failed
    })
}
