//! Runs the steps and tasks that the game has registered.
//!
//! Their code can do anything that an `Edit` can, even end the run that called it.

use super::{Next, runner};
use crate::base::events::{EndReason, EventKind, Fault};
use crate::base::handles::RunHandle;
use crate::base::time::Time;
use crate::content::{CustomCall, NodeIndex};
use crate::sim::{Progress, Sim, StepHook, TaskCall, TaskHook};
use crate::state::{NodeState, Phase, StateBytes, Timer, Watcher};

pub(super) fn call_step(sim: &mut Sim<'_>, run: RunHandle, call: &CustomCall) {
    let arguments = sim.eval(run).values(&call.arguments);
    let step = sim.defs.registry.code::<StepHook>(call.index);
    step.expect("it was compiled as a step")(sim, run.into(), call.index, &arguments);
}

pub(super) fn start_task(
    sim: &mut Sim<'_>,
    run: RunHandle,
    node: NodeIndex,
    call: &CustomCall,
) -> Next {
    let token = runner::open_step(sim, run, node, NodeState::Open);
    advance_task(
        sim,
        run,
        (node, token),
        call,
        TaskCall::Start,
        StateBytes::new(),
    )
}

pub(super) fn poll_task(
    sim: &mut Sim<'_>,
    run: RunHandle,
    node: NodeIndex,
    token: u32,
    call: &CustomCall,
) -> Next {
    // While it is called its step has no state, so that it is neither polled nor aborted from inside itself.
    let state =
        runner::step_state(sim, run, token).map(|state| std::mem::replace(state, NodeState::Open));
    match state {
        Some(NodeState::Custom(bytes)) => {
            advance_task(sim, run, (node, token), call, TaskCall::Poll, bytes)
        }
        _ => Next::Stop,
    }
}

pub(super) fn abort_task(
    sim: &mut Sim<'_>,
    run: RunHandle,
    call: &CustomCall,
    mut bytes: StateBytes,
) {
    call_task(sim, run, call, TaskCall::Abort, &mut bytes);
}

/// Starts or polls a task, and acts on its answer.
fn advance_task(
    sim: &mut Sim<'_>,
    run: RunHandle,
    (node, token): (NodeIndex, u32),
    call: &CustomCall,
    what: TaskCall,
    mut bytes: StateBytes,
) -> Next {
    let progress = call_task(sim, run, call, what, &mut bytes);
    let Some(state) = runner::step_state(sim, run, token) else {
        // It has had its own step aborted, and is told so if it meant to go on.
        if is_unfinished(progress) {
            abort_task(sim, run, call, bytes);
        }
        return Next::Stop;
    };
    match progress {
        Progress::Done => match runner::survives_reactions(sim, run, token) {
            true => runner::complete_step(sim, run, node),
            false => Next::Stop,
        },
        Progress::Failed => runner::end_with(sim, run, EndReason::Failed),
        Progress::Running => {
            *state = NodeState::Custom(bytes);
            sim.poll(Watcher::Step(run, token));
            Next::Stop
        }
        Progress::Sleep(time) => {
            *state = NodeState::Custom(bytes);
            let wakes = sim.now() + time.max(Time::from_millis(1));
            sim.state
                .timers
                .schedule(wakes, Phase::Wake, Timer::Step(run, token));
            Next::Stop
        }
    }
}

fn is_unfinished(progress: Progress) -> bool {
    matches!(progress, Progress::Running | Progress::Sleep(_))
}

/// A task whose state cannot be stored or read back has failed, with a fault.
fn call_task(
    sim: &mut Sim<'_>,
    run: RunHandle,
    call: &CustomCall,
    what: TaskCall,
    bytes: &mut StateBytes,
) -> Progress {
    let arguments = sim.eval(run).values(&call.arguments);
    let task = sim.defs.registry.code::<TaskHook>(call.index);
    let task = task.expect("it was compiled as a task");
    let host = sim.state.runs.get(run).map(|run| run.host);
    let mut progress = task(sim, run.into(), call.index, &arguments, what, bytes);
    // Its own poll has ended the run, so the host stands in as `self` for the abort.
    if let Some(host) = host
        && progress.is_some_and(is_unfinished)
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
        let name = sim.defs.registry.get(call.index).name.clone();
        sim.emit(
            sim.eval(run).me,
            EventKind::Fault(Fault::ExtensionState { name }),
        );
        Progress::Failed
    })
}
