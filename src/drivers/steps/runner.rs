//! Goes from step to step: sequences, branches, parallel strands and scopes.
//!
//! Whatever a step sets off may end its run, or abort the step. So a step that does more than one
//! thing looks for its own token before it goes on.

use std::ops::Range;

use super::{Next, ROOT, ability_steps, actions, loops, runs, tasks};
use crate::base::events::EndReason;
use crate::base::handles::RunHandle;
use crate::base::time::Time;
use crate::content::expr::Expr;
use crate::content::{Hold, NodeIndex, Program, Step};
use crate::drivers::{activation, dispatch};
use crate::sim::Sim;
use crate::state::{NodeState, Phase, Timer};

/// Runs a strand until it waits or its run ends.
pub(super) fn execute(sim: &mut Sim<'_>, run: RunHandle, program: &Program, mut next: Next) {
    let had_read_unknown = sim.read_scratch.take_unknown();
    loop {
        next = match next {
            Next::Stop => break,
            // A client does not guess which way it goes from here. The server will say.
            _ if sim.read_scratch.take_unknown() => break,
            _ if !sim.charge_work(1) => end_with(sim, run, EndReason::Failed),
            _ if sim.state.runs.get(run).is_none() => break,
            Next::Enter(node) => enter_step(sim, run, program, node),
            Next::Done(node) => leave_step(sim, run, program, node),
        };
    }
    sim.read_scratch.swap_unknown(had_read_unknown);
}

/// Goes on from the open step that has this token, if it is still there. `next` is given its node.
pub(super) fn resume_step<'a>(
    sim: &mut Sim<'a>,
    run: RunHandle,
    token: u32,
    next: impl FnOnce(&mut Sim<'a>, &'a Program, NodeIndex) -> Next,
) {
    let Some(running) = sim.state.runs.get(run) else {
        return;
    };
    if let Some(node) = running.with_token(token).map(|open| open.node) {
        let program = sim.defs.program(running.program);
        runs::run_strand(sim, run, |sim| next(sim, program, node));
    }
}

pub(super) fn end_with(sim: &mut Sim<'_>, run: RunHandle, reason: EndReason) -> Next {
    runs::end_run(sim, run, reason);
    Next::Stop
}

/// Gives a step of a live run something to remember, and returns its token.
pub(super) fn open_step(
    sim: &mut Sim<'_>,
    run: RunHandle,
    node: NodeIndex,
    state: NodeState,
) -> u32 {
    sim.state.runs[run].open(node, state)
}

/// Opens a step with a deadline, or with none. `None` when the time is 0, so that it is already over.
pub(super) fn open_timed(
    sim: &mut Sim<'_>,
    run: RunHandle,
    node: NodeIndex,
    seconds: Option<&Expr>,
    phase: Phase,
) -> Option<u32> {
    let clock = sim.reader().wait_clock(&sim.state.runs[run]);
    let since = clock.reading(sim.now());
    let ends = since + seconds.map_or(Time::MAX, |seconds| sim.eval(run).seconds(seconds));
    if ends == since {
        return None;
    }
    let token = open_step(sim, run, node, NodeState::Timed { since, ends });
    sim.state
        .timers
        .schedule(clock.deadline(ends), phase, Timer::Step(run, token));
    Some(token)
}

/// `None` once the step that had this token is over.
pub(super) fn step_state<'s>(
    sim: &'s mut Sim<'_>,
    run: RunHandle,
    token: u32,
) -> Option<&'s mut NodeState> {
    let open = &mut sim.state.runs.get_mut(run)?.open_steps;
    Some(&mut open.iter_mut().find(|open| open.token == token)?.state)
}

/// Stops a step and everything beneath it, deepest first. It does nothing if the run has ended.
#[inline]
pub(crate) fn abort_step(sim: &mut Sim<'_>, handle: RunHandle, node: NodeIndex) {
    let Some(run) = sim.state.runs.get(handle) else {
        return;
    };
    let program = sim.defs.program(run.program);
    let nodes = node..program.node(node).end;
    for strand in sim
        .scratch
        .strands
        .iter_mut()
        .filter(|strand| strand.run == handle)
    {
        strand.action.take_if(|action| nodes.contains(action));
    }
    if !run.open_steps.is_empty() {
        close_steps(sim, handle, program, nodes);
    }
}

#[inline(never)]
fn close_steps(sim: &mut Sim<'_>, handle: RunHandle, program: &Program, nodes: Range<NodeIndex>) {
    // A registered task may end the run as it is aborted.
    while let Some(run) = sim.state.runs.get_mut(handle)
        && let Some(at) = run
            .open_steps
            .iter()
            .rposition(|open| nodes.contains(&open.node))
    {
        let open = run.open_steps.remove(at);
        match (&program.node(open.node).step, open.state) {
            (_, NodeState::Each { outer, .. }) => run.targets = outer,
            (Step::Scope { .. }, _) => runs::release_holdings(sim, handle, open.node, None),
            (Step::Task(task), state) => {
                tasks::stop_task(sim, handle, open.node, open.token, task, state)
            }
            _ => {}
        }
    }
}

/// Closes an open step, and goes on after it.
pub(super) fn complete_step(sim: &mut Sim<'_>, run: RunHandle, node: NodeIndex) -> Next {
    abort_step(sim, run, node);
    Next::Done(node)
}

/// Lets whatever an open step has set off happen, and says whether that left the step standing.
pub(super) fn survives_reactions(sim: &mut Sim<'_>, run: RunHandle, token: u32) -> bool {
    dispatch::run_queued(sim);
    step_state(sim, run, token).is_some()
}

/// Runs a step's child for a failure, or fails the run if it has none.
pub(super) fn run_fallback(
    sim: &mut Sim<'_>,
    run: RunHandle,
    program: &Program,
    node: NodeIndex,
) -> Next {
    match program.children(node).next() {
        Some(fallback) => Next::Enter(fallback),
        None => end_with(sim, run, EndReason::Failed),
    }
}

#[inline]
pub(super) fn first_child(program: &Program, node: NodeIndex) -> Next {
    program
        .children(node)
        .next()
        .map_or(Next::Done(node), Next::Enter)
}

#[inline(always)]
fn enter_step(sim: &mut Sim<'_>, run: RunHandle, program: &Program, node: NodeIndex) -> Next {
    match &program.node(node).step {
        Step::Sequence => first_child(program, node),
        Step::If(condition) => {
            let branch = usize::from(!sim.eval(run).holds(condition));
            Next::Enter(
                program
                    .children(node)
                    .nth(branch)
                    .expect("an `If` has both branches"),
            )
        }
        Step::Repeat { times, index, .. } => {
            loops::start_repeat(sim, run, program, node, times, *index)
        }
        Step::ForEach { list, .. } => loops::start_for_each(sim, run, program, node, list),
        Step::Parallel => start_group(sim, run, program, node, u16::MAX),
        Step::Race => start_group(sim, run, program, node, 1),
        Step::Scope { hold, seconds } => {
            start_scope(sim, run, program, node, hold, seconds.as_ref())
        }
        Step::Break(target) => complete_step(sim, run, *target),
        Step::End => end_with(sim, run, EndReason::Completed),
        Step::Fail => end_with(sim, run, EndReason::Failed),
        Step::Task(task) => tasks::start_task(sim, run, program, node, task),
        Step::Commit => act(sim, run, program, node, |sim| {
            activation::commit_ability(sim, run)
        }),
        Step::Pay(costs) => act(sim, run, program, node, |sim| {
            ability_steps::pay(sim, run, costs)
        }),
        Step::Act(action) => act(sim, run, program, node, |sim| {
            actions::perform(sim, run, action);
            if sim.read_scratch.take_unknown() && action.feeds_later_steps() {
                sim.read_scratch.note_unknown();
            }
            true
        }),
    }
}

/// Does a step that takes no time, and then whatever that sets off. `action` returns whether it succeeded.
#[inline(always)]
fn act(
    sim: &mut Sim<'_>,
    run: RunHandle,
    program: &Program,
    node: NodeIndex,
    action: impl FnOnce(&mut Sim<'_>) -> bool,
) -> Next {
    let strand = sim.scratch.strands.len() - 1;
    debug_assert_eq!(sim.scratch.strands[strand].run, run);
    sim.scratch.strands[strand].action = Some(node);
    let has_succeeded = action(sim);
    let has_read_unknown = sim.read_scratch.take_unknown();
    dispatch::run_queued(sim);
    sim.read_scratch.swap_unknown(has_read_unknown);
    let was_aborted = sim.scratch.strands[strand].action.take().is_none();
    match (was_aborted, has_succeeded) {
        (true, _) => Next::Stop,
        (false, true) => Next::Done(node),
        (false, false) => run_fallback(sim, run, program, node),
    }
}

/// `node` has finished, and its parent decides what follows.
#[inline(always)]
fn leave_step(sim: &mut Sim<'_>, run: RunHandle, program: &Program, node: NodeIndex) -> Next {
    if node == ROOT {
        return end_with(sim, run, EndReason::Completed);
    }
    let parent = program.node(node).parent;
    let sibling = program.node(node).end;
    match &program.node(parent).step {
        Step::Sequence if sibling < program.node(parent).end => Next::Enter(sibling),
        Step::Sequence if parent == ROOT => end_with(sim, run, EndReason::Completed),
        Step::Sequence | Step::If(_) => Next::Done(parent),
        Step::Repeat { .. } | Step::ForEach { .. } => loops::end_pass(sim, run, program, parent),
        Step::Parallel | Step::Race => leave_group(sim, run, parent),
        Step::Task(task) if !tasks::is_ended_by(task, node) => Next::Stop,
        _ => complete_step(sim, run, parent),
    }
}

#[inline(never)]
fn start_scope(
    sim: &mut Sim<'_>,
    run: RunHandle,
    program: &Program,
    node: NodeIndex,
    hold: &Hold,
    seconds: Option<&Expr>,
) -> Next {
    let Some(token) = open_timed(sim, run, node, seconds, Phase::End) else {
        return Next::Done(node);
    };
    runs::acquire(sim, run, node, None, hold);
    match survives_reactions(sim, run, token) {
        true => first_child(program, node),
        false => Next::Stop,
    }
}

/// A scope's time is up. It stops counting with whatever else ends now, and its run goes on when
/// steps wake.
pub(super) fn time_out_scope(
    sim: &mut Sim<'_>,
    run: RunHandle,
    program: &Program,
    node: NodeIndex,
) -> Next {
    abort_step(sim, run, node);
    let Some(running) = sim.state.runs.get_mut(run) else {
        return Next::Stop;
    };
    let token = running.open(node, NodeState::Open);
    // A scope that follows at once opens as a window does, so that no hit falls between the two.
    let parent = program.node(program.node(node).parent);
    let sibling = program.node(node).end;
    let is_followed_by_scope = matches!(parent.step, Step::Sequence)
        && sibling < parent.end
        && matches!(program.node(sibling).step, Step::Scope { .. });
    let phase = if is_followed_by_scope {
        Phase::Open
    } else {
        Phase::Wake
    };
    sim.state
        .timers
        .schedule(sim.now(), phase, Timer::Step(run, token));
    Next::Stop
}

/// Starts each child of a `Parallel` or a `Race` in turn, until `most` of them, or all, have finished.
#[inline(never)]
fn start_group(
    sim: &mut Sim<'_>,
    run: RunHandle,
    program: &Program,
    node: NodeIndex,
    most: u16,
) -> Next {
    let left = most.min(program.children(node).count() as u16);
    let token = open_step(
        sim,
        run,
        node,
        NodeState::Group {
            left,
            is_starting: true,
        },
    );
    for child in program.children(node) {
        execute(sim, run, program, Next::Enter(child));
        match step_state(sim, run, token) {
            None => return Next::Stop,
            Some(NodeState::Group { left: 0, .. }) => break,
            Some(_) => {}
        }
    }
    match step_state(sim, run, token) {
        Some(NodeState::Group {
            left: 1..,
            is_starting,
        }) => {
            *is_starting = false;
            Next::Stop
        }
        _ => complete_step(sim, run, node),
    }
}

/// One of a group's children has finished.
#[inline(never)]
fn leave_group(sim: &mut Sim<'_>, run: RunHandle, node: NodeIndex) -> Next {
    let group = sim.state.runs[run]
        .at_node(node)
        .map(|open| &mut open.state);
    let Some(NodeState::Group { left, is_starting }) = group else {
        // A registered task that was aborted on the way out has ended the group already.
        return Next::Stop;
    };
    *left = left.saturating_sub(1);
    match *left == 0 && !*is_starting {
        true => complete_step(sim, run, node),
        false => Next::Stop,
    }
}
