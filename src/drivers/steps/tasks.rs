//! The steps that wait, and what wakes them.
//!
//! A task [starts](start_task) by opening its step, and arranging to be woken in one of three ways:
//! by a [deadline](on_step_timer), by a [signal](on_step_signal), or by a [change](recheck_step) of what it
//! watches. However it ends, [`stop_task`] undoes what it arranged.

use super::{Next, aim_steps, montage, moves, registered, runner};
use crate::base::events::EndReason;
use crate::base::handles::RunHandle;
use crate::base::ids::InputId;
use crate::content::expr::Expr;
use crate::content::{AimDef, NodeIndex, Program, Step, Task, Topic};
use crate::rules::movement;
use crate::sim::{LoopMember, Sim, Work};
use crate::state::{ListenerOwner, Mover, NodeState, Payload, Phase, Run, Watcher};

/// Whether a task is over when this child is. Its other children are handlers, which come and go.
pub(super) fn is_ended_by(task: &Task, child: NodeIndex) -> bool {
    match task {
        Task::Montage(play) => play.on_interrupt == Some(child),
        Task::Aim(aim) => aim.on_cancel == Some(child),
        _ => true,
    }
}

/// Returns `Next::Stop` if it waits.
pub(super) fn start_task(
    sim: &mut Sim<'_>,
    run: RunHandle,
    program: &Program,
    node: NodeIndex,
    task: &Task,
) -> Next {
    let Run { me, activation, .. } = *sim.state.runs[run];
    let own_input = activation.and_then(|activation| activation.input);
    match task {
        Task::Wait(seconds) => {
            match runner::open_timed(sim, run, node, Some(seconds), Phase::Wake) {
                Some(_) => Next::Stop,
                None => Next::Done(node),
            }
        }
        Task::Forever => wait_for_ever(sim, run, node),
        Task::WaitFor { topic, .. } => wait_for(sim, run, node, &[*topic]),
        Task::Press(input) => match input.or(own_input) {
            Some(input) => wait_for(sim, run, node, &[Topic::Press(input)]),
            None => wait_for_ever(sim, run, node),
        },
        Task::Release(input) => {
            let is_held = |&input: &InputId| sim.state.objects[me].controls.is_held(input);
            match input.or(own_input).filter(is_held) {
                Some(input) => wait_for(sim, run, node, &[Topic::Release(input)]),
                None => Next::Done(node),
            }
        }
        Task::Until(condition) => {
            let token = runner::open_step(sim, run, node, NodeState::Open);
            match watch_condition(sim, run, token, condition) {
                true => runner::complete_step(sim, run, node),
                false => Next::Stop,
            }
        }
        Task::Montage(play) => montage::play_montage(sim, run, node, play),
        Task::Aim(aim) if aim.by_user => wait_for(sim, run, node, &[Topic::Cancel, Topic::Confirm]),
        Task::Aim(_) => wait_for(sim, run, node, &[Topic::Cancel]),
        Task::Dash(_) | Task::MoveTo { .. } | Task::Turn(_) => {
            moves::start_move(sim, run, program, node, me, task)
        }
        Task::Custom(call) => registered::start_task(sim, run, node, call),
    }
}

/// Undoes a task's wait. Its step has already been closed, and `state` is what it remembered.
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
        (Task::Custom(call), NodeState::Custom(bytes)) => {
            registered::abort_task(sim, run, call, bytes)
        }
        (_, NodeState::Moving(actor)) => {
            movement::stop(sim, actor, Mover::Step(run, token));
            if matches!(task, Task::MoveTo { .. }) && moves::newest_walker(sim, actor).is_some() {
                sim.enqueue(Work::ResumeWalk(actor));
            }
        }
        (_, NodeState::Listening(_)) => stop_listening(sim, run, token),
        _ => {}
    }
}

fn wait_for_ever(sim: &mut Sim<'_>, run: RunHandle, node: NodeIndex) -> Next {
    runner::open_step(sim, run, node, NodeState::Open);
    Next::Stop
}

/// Waits for a signal to the run's own object. The step remembers the first of `topics`.
fn wait_for(sim: &mut Sim<'_>, run: RunHandle, node: NodeIndex, topics: &[Topic]) -> Next {
    let token = runner::open_step(sim, run, node, NodeState::Listening(topics[0]));
    let me = sim.state.runs[run].me;
    for &topic in topics {
        sim.listen(me, ListenerOwner::Step(run, token), topic);
    }
    Next::Stop
}

fn stop_listening(sim: &mut Sim<'_>, run: RunHandle, token: u32) {
    let me = sim.state.runs[run].me;
    sim.stop_listening(me, |who| who == ListenerOwner::Step(run, token));
}

/// Returns whether it holds now. Otherwise [`recheck_step`] is called when it may have come to.
fn watch_condition(sim: &mut Sim<'_>, run: RunHandle, token: u32, condition: &Expr) -> bool {
    sim.watch(Watcher::Step(run, token), |reader| {
        reader.eval(run).holds(condition)
    })
}

/// Counts a run's waking among the chain's causes. False when it is part of a loop that was stopped.
fn try_count_wake(sim: &mut Sim<'_>, run: RunHandle) -> bool {
    let Run { me, program, .. } = *sim.state.runs[run];
    sim.extend_chain(me, LoopMember::Program(program))
}

/// A step's deadline has come.
pub(crate) fn on_step_timer(sim: &mut Sim<'_>, run: RunHandle, token: u32) {
    runner::resume_step(sim, run, token, |sim, program, node| {
        let ends = match runner::step_state(sim, run, token) {
            Some(&mut NodeState::Timed { ends, .. }) => Some(ends),
            _ => None,
        };
        // A time scale may have moved the deadline.
        let clock = sim.reader().wait_clock(&sim.state.runs[run]);
        if ends.is_some_and(|ends| clock.deadline(ends) > sim.now()) {
            return Next::Stop;
        }
        match &program.node(node).step {
            Step::Scope { .. } if ends.is_some() => runner::time_out_scope(sim, run, program, node),
            Step::Task(Task::Custom(call)) => registered::poll_task(sim, run, node, token, call),
            _ => runner::complete_step(sim, run, node),
        }
    });
}

/// Something that a step watches may have changed.
pub(crate) fn recheck_step(sim: &mut Sim<'_>, run: RunHandle, token: u32) {
    runner::resume_step(sim, run, token, |sim, program, node| {
        match &program.node(node).step {
            Step::Task(Task::Until(condition)) if watch_condition(sim, run, token, condition) => {
                if try_count_wake(sim, run) {
                    return runner::complete_step(sim, run, node);
                }
                // It has another try as the step ends.
                sim.poll(Watcher::Step(run, token));
                Next::Stop
            }
            Step::Task(Task::Custom(call)) => registered::poll_task(sim, run, node, token, call),
            _ => Next::Stop,
        }
    });
}

/// A signal that a step listened for has come.
pub(super) fn on_step_signal(
    sim: &mut Sim<'_>,
    run: RunHandle,
    token: u32,
    topic: Topic,
    event: &Payload,
) {
    runner::resume_step(sim, run, token, |sim, program, node| {
        // An aim that has been cancelled stays open for its `on_cancel`, but listens no longer.
        let is_listening = matches!(
            runner::step_state(sim, run, token),
            Some(NodeState::Listening(_))
        );
        let (Step::Task(task), true) = (&program.node(node).step, is_listening) else {
            return Next::Stop;
        };
        if let Task::WaitFor { condition, .. } = task
            && !sim.eval(run).with_event(event).allows(condition)
        {
            return Next::Stop;
        }
        let running = &mut sim.state.runs[run];
        running.wakes = running.wakes.wrapping_add(1);
        if !try_count_wake(sim, run) {
            return Next::Stop;
        }
        match task {
            Task::Aim(aim) if topic == Topic::Cancel => cancel_aim(sim, run, node, token, aim),
            Task::Aim(aim) => confirm_aim(sim, run, node, aim),
            Task::WaitFor { .. } => {
                sim.state.runs[run].event.clone_from(event);
                runner::complete_step(sim, run, node)
            }
            _ => runner::complete_step(sim, run, node),
        }
    });
}

fn confirm_aim(sim: &mut Sim<'_>, run: RunHandle, node: NodeIndex, aim: &AimDef) -> Next {
    if !aim_steps::choose_targets(sim, run, &aim.selector, true) {
        return Next::Stop;
    }
    match aim.each {
        Some(each) => {
            runner::abort_step(sim, run, each);
            Next::Enter(each)
        }
        None => runner::complete_step(sim, run, node),
    }
}

fn cancel_aim(
    sim: &mut Sim<'_>,
    run: RunHandle,
    node: NodeIndex,
    token: u32,
    aim: &AimDef,
) -> Next {
    match (aim.on_cancel, aim.each) {
        (Some(on_cancel), each) => {
            stop_listening(sim, run, token);
            *runner::step_state(sim, run, token).expect("the aim is open") = NodeState::Open;
            if let Some(each) = each {
                runner::abort_step(sim, run, each);
            }
            Next::Enter(on_cancel)
        }
        // Cancelling is how an aim that fires many times is put away.
        (None, Some(_)) => runner::complete_step(sim, run, node),
        (None, None) => runner::end_with(sim, run, EndReason::Cancelled),
    }
}
