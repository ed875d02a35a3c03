//! Walks a program: sequences, branches, loops, parallel strands and scopes.
//!
//! A strand keeps its position in a local until it waits. Whatever a step sets off may end or abort
//! it, so each node that does more than one thing looks for its own token before it goes on.

use super::{Next, ROOT, actions, runs, tasks};
use crate::base::events::EndReason;
use crate::base::handles::RunHandle;
use crate::base::time::Time;
use crate::content::expr::{Expr, Value};
use crate::content::{NodeIndex, Program, Slot, Step, StepNode};
use crate::drivers::{activation, dispatch};
use crate::rules::{abilities, attributes};
use crate::sim::Sim;
use crate::state::{Active, NodeState, Phase, Timer};

pub(super) fn execute(sim: &mut Sim<'_>, run: RunHandle, program: &Program, mut go: Next) {
    loop {
        let next = match go {
            Next::Stop => return,
            _ if !sim.charge_work(1) => Some(end_with(sim, run, EndReason::Failed)),
            Next::Enter(node) => enter_step(sim, run, program, node),
            Next::Done(node) => leave_step(sim, run, program, node),
        };
        go = next.unwrap_or(Next::Stop);
    }
}

pub(super) fn end_with(sim: &mut Sim<'_>, run: RunHandle, reason: EndReason) -> Next {
    runs::end_run(sim, run, reason);
    Next::Stop
}

pub(super) fn program_of<'a>(sim: &Sim<'a>, run: RunHandle) -> Option<&'a Program> {
    Some(sim.defs.program(sim.state.runs.get(run)?.program))
}

/// Gives a node something to remember, and returns its token.
pub(super) fn open_step(
    sim: &mut Sim<'_>,
    run: RunHandle,
    node: NodeIndex,
    state: NodeState,
) -> Option<u32> {
    let run = sim.state.runs.get_mut(run)?;
    run.tokens = run.tokens.wrapping_add(1);
    let at = run.active.partition_point(|active| active.node < node);
    run.active.insert(
        at,
        Active {
            node,
            token: run.tokens,
            state,
        },
    );
    Some(run.tokens)
}

/// `None` once the node that had this token is over.
pub(super) fn step_state<'s>(
    sim: &'s mut Sim<'_>,
    run: RunHandle,
    token: u32,
) -> Option<&'s mut NodeState> {
    let active = sim
        .state
        .runs
        .get_mut(run)?
        .active
        .iter_mut()
        .find(|active| active.token == token)?;
    Some(&mut active.state)
}

/// Stops a node and everything beneath it, deepest first.
pub(crate) fn abort_step(sim: &mut Sim<'_>, run: RunHandle, node: NodeIndex) {
    if let Some(program) = program_of(sim, run) {
        abort_range(sim, run, program, node..program.node(node).end);
    }
}

fn abort_range(
    sim: &mut Sim<'_>,
    handle: RunHandle,
    program: &Program,
    nodes: std::ops::Range<NodeIndex>,
) {
    while let Some(run) = sim.state.runs.get_mut(handle)
        && let Some(at) = run
            .active
            .iter()
            .rposition(|active| nodes.contains(&active.node))
    {
        let active = run.active.remove(at);
        match (&program.node(active.node).step, active.state) {
            (_, NodeState::Each { outer, .. }) => run.targets = outer,
            (Step::Scope { .. }, _) => runs::release_holdings(sim, handle, active.node, None),
            (Step::Task(task), state) => {
                tasks::stop_task(sim, handle, active.node, active.token, task, state)
            }
            _ => {}
        }
    }
}

pub(super) fn complete_step(sim: &mut Sim<'_>, run: RunHandle, node: NodeIndex) -> Next {
    abort_step(sim, run, node);
    Next::Done(node)
}

/// Lets whatever a step has set off happen, and says whether that left the step standing.
pub(super) fn survives_reactions(sim: &mut Sim<'_>, run: RunHandle, token: u32) -> Option<()> {
    dispatch::run_queued(sim);
    step_state(sim, run, token).map(|_| ())
}

/// Runs a step's child for a failure, or fails the run if it has none.
pub(super) fn run_fallback(
    sim: &mut Sim<'_>,
    run: RunHandle,
    program: &Program,
    node: NodeIndex,
) -> Next {
    program
        .children(node)
        .next()
        .map_or_else(|| end_with(sim, run, EndReason::Failed), Next::Enter)
}

fn enter_step(
    sim: &mut Sim<'_>,
    run: RunHandle,
    program: &Program,
    node: NodeIndex,
) -> Option<Next> {
    sim.state.runs.get(run)?;
    let first_child = || {
        program
            .children(node)
            .next()
            .map_or(Next::Done(node), Next::Enter)
    };
    Some(match &program.node(node).step {
        Step::Sequence => first_child(),
        Step::If(condition) => Next::Enter(
            program
                .children(node)
                .nth(usize::from(!sim.eval(run).holds(condition)))?,
        ),
        Step::Repeat { times, index, .. } => {
            let passes_left = times
                .as_ref()
                .map_or(u32::MAX, |times| sim.eval(run).count(times));
            open_step(
                sim,
                run,
                node,
                NodeState::Repeating {
                    passes_left,
                    began: Time::ZERO,
                    wakes: 0,
                },
            )?;
            *sim.state
                .runs
                .get_mut(run)?
                .variables
                .get_mut(usize::from(*index))? = Value::Number(-1.0);
            next_pass(sim, run, program, node)?
        }
        Step::ForEach { list, .. } => {
            let (list, outer) = (
                sim.eval(run).value(list),
                sim.state.runs.get(run)?.targets.clone(),
            );
            let list = sim.eval(run).checked(list).unwrap_or_default();
            open_step(
                sim,
                run,
                node,
                NodeState::Each {
                    list,
                    next: 0,
                    outer,
                },
            )?;
            next_pass(sim, run, program, node)?
        }
        Step::Parallel => start_group(
            sim,
            run,
            program,
            node,
            program.children(node).count() as u16,
        )?,
        Step::Race => start_group(
            sim,
            run,
            program,
            node,
            program.children(node).count().min(1) as u16,
        )?,
        Step::Scope { hold, seconds } => {
            let Some(token) = open_timed(sim, run, node, seconds.as_ref(), Phase::End) else {
                return Some(Next::Done(node));
            };
            runs::acquire(sim, run, node, None, hold);
            survives_reactions(sim, run, token)?;
            first_child()
        }
        Step::Break(target) => complete_step(sim, run, *target),
        Step::End => end_with(sim, run, EndReason::Completed),
        Step::Fail => end_with(sim, run, EndReason::Failed),
        Step::Task(task) => tasks::start_task(sim, run, program, node, task)?,
        leaf @ (Step::Commit | Step::Pay(_) | Step::Act(_)) => {
            let token = open_step(sim, run, node, NodeState::Open)?;
            let succeeded = do_leaf(sim, run, leaf);
            survives_reactions(sim, run, token)?;
            sim.state
                .runs
                .get_mut(run)?
                .active
                .retain(|active| active.token != token);
            if succeeded {
                Next::Done(node)
            } else {
                run_fallback(sim, run, program, node)
            }
        }
    })
}

fn do_leaf(sim: &mut Sim<'_>, run: RunHandle, leaf: &Step) -> bool {
    match leaf {
        Step::Commit => return activation::commit_ability(sim, run),
        Step::Pay(costs) => {
            let eval = sim.eval(run);
            let payer = eval.me.filter(|&me| sim.state.is_actor(me));
            let (Ok(payment), Some(payer)) = (abilities::check_costs(&eval, costs), payer) else {
                return false;
            };
            attributes::apply_changes(sim, payer, payment, Some(payer));
        }
        Step::Act(action) => _ = actions::perform(sim, run, action),
        _ => {}
    }
    true
}

/// Opens a node with a deadline, or with none. `None` when the time is 0, so that it is already over.
pub(super) fn open_timed(
    sim: &mut Sim<'_>,
    run: RunHandle,
    node: NodeIndex,
    seconds: Option<&Expr>,
    phase: Phase,
) -> Option<u32> {
    let since = sim.now();
    let ends = since + seconds.map_or(Time::MAX, |seconds| sim.eval(run).seconds(seconds));
    let token =
        (ends > since).then(|| open_step(sim, run, node, NodeState::Timed { since, ends }))??;
    sim.state
        .timers
        .schedule(ends, phase, Timer::Step(run, token));
    Some(token)
}

fn leave_step(
    sim: &mut Sim<'_>,
    run: RunHandle,
    program: &Program,
    node: NodeIndex,
) -> Option<Next> {
    if node == ROOT {
        return Some(end_with(sim, run, EndReason::Completed));
    }
    let (parent, next) = (program.node(node).parent, program.node(node).end);
    Some(match &program.node(parent).step {
        Step::Sequence if next < program.node(parent).end => Next::Enter(next),
        Step::Sequence | Step::If(_) => Next::Done(parent),
        Step::Repeat {
            times: None,
            condition,
            index,
        } => {
            let (now, state) = (sim.now(), sim.state.runs.get_mut(run)?);
            let woken = state.wakes;
            // A `While` is expected to end, so it is taken as endless only after many passes.
            let passes = state.variables.get(usize::from(*index))?.number() + 1.0;
            let is_endless = condition.is_none() || passes % 256.0 == 0.0;
            match *state.at_node(parent)? {
                Active {
                    token,
                    state: NodeState::Repeating { began, wakes, .. },
                    ..
                } if is_endless && (began, wakes) == (now, woken) => {
                    sim.state.yielded.push((run, token));
                    Next::Stop
                }
                _ => next_pass(sim, run, program, parent)?,
            }
        }
        Step::Repeat { .. } | Step::ForEach { .. } => next_pass(sim, run, program, parent)?,
        Step::Parallel | Step::Race => {
            let NodeState::Group { left, is_starting } =
                &mut sim.state.runs.get_mut(run)?.at_node(parent)?.state
            else {
                return None;
            };
            *left = left.saturating_sub(1);
            if *left == 0 && !*is_starting {
                complete_step(sim, run, parent)
            } else {
                Next::Stop
            }
        }
        Step::Task(task) if !super::tasks::is_ended_by(task, node) => Next::Stop,
        _ => complete_step(sim, run, parent),
    })
}

fn next_pass(
    sim: &mut Sim<'_>,
    handle: RunHandle,
    program: &Program,
    node: NodeIndex,
) -> Option<Next> {
    let (now, step) = (sim.now(), &program.node(node).step);
    let run = sim.state.runs.get_mut(handle)?;
    let woken = run.wakes;
    let (index, pass) = match (step, &mut run.at_node(node)?.state) {
        (
            Step::Repeat { times, index, .. },
            NodeState::Repeating {
                passes_left,
                began,
                wakes,
            },
        ) if *passes_left > 0 => {
            (*passes_left, *began, *wakes) =
                (*passes_left - u32::from(times.is_some()), now, woken);
            (
                *index,
                run.variables.get(usize::from(*index))?.number() + 1.0,
            )
        }
        (Step::ForEach { index, .. }, NodeState::Each { list, next, .. })
            if (*next as usize) < list.len() =>
        {
            let (target, pass) = (list.get(*next as usize), f64::from(*next));
            *next += 1;
            run.targets = Value::List(sim.scratch.found.share(target));
            (*index, pass)
        }
        _ => return Some(complete_step(sim, handle, node)),
    };
    sim.set_variable(handle.into(), Slot::Local(index), Value::Number(pass));
    Some(match step {
        Step::Repeat { condition, .. } if !sim.eval(handle).allows(condition) => {
            complete_step(sim, handle, node)
        }
        _ => Next::Enter(program.children(node).next()?),
    })
}

/// Starts each child in turn, until `needed` of them have finished.
fn start_group(
    sim: &mut Sim<'_>,
    run: RunHandle,
    program: &Program,
    node: NodeIndex,
    needed: u16,
) -> Option<Next> {
    let token = open_step(
        sim,
        run,
        node,
        NodeState::Group {
            left: needed,
            is_starting: true,
        },
    )?;
    for child in program.children(node) {
        execute(sim, run, program, Next::Enter(child));
        if let NodeState::Group { left: 0, .. } = step_state(sim, run, token)? {
            break;
        }
    }
    let NodeState::Group { left, is_starting } = step_state(sim, run, token)? else {
        return None;
    };
    *is_starting = false;
    Some(if *left == 0 {
        complete_step(sim, run, node)
    } else {
        Next::Stop
    })
}

/// Goes on with the step that has this token, if it is still there.
pub(super) fn resume_step<'a>(
    sim: &mut Sim<'a>,
    run: RunHandle,
    token: u32,
    next: impl FnOnce(&mut Sim<'a>, &'a Program, NodeIndex) -> Option<Next>,
) {
    let active = sim
        .state
        .runs
        .get(run)
        .and_then(|run| run.with_token(token));
    if let (Some(node), Some(program)) = (active.map(|active| active.node), program_of(sim, run)) {
        runs::run_strand(sim, run, |sim| {
            next(sim, program, node).unwrap_or(Next::Stop)
        });
    }
}

/// Gives each endless loop that yielded its next pass.
pub(crate) fn resume_yielded(sim: &mut Sim<'_>) {
    let count = sim.state.yielded.len();
    for index in 0..count {
        let (run, token) = sim.state.yielded[index];
        resume_step(sim, run, token, |sim, program, node| {
            next_pass(sim, run, program, node)
        });
        dispatch::finish_chain(sim);
    }
    sim.state.yielded.drain(..count);
}

pub(crate) fn on_step_timer(sim: &mut Sim<'_>, run: RunHandle, token: u32) {
    resume_step(sim, run, token, |sim, program, node| {
        let is_timed = matches!(step_state(sim, run, token)?, NodeState::Timed { .. });
        match &program.node(node).step {
            // A scope stops counting with whatever else ends now, and its run goes on when steps wake.
            Step::Scope { .. } if is_timed => {
                abort_step(sim, run, node);
                let token = open_step(sim, run, node, NodeState::Open)?;
                // One that follows at once opens as a window does, so that no hit falls between the two.
                let StepNode { parent, end, .. } = *program.node(node);
                let is_followed = end < program.node(parent).end
                    && matches!(
                        (&program.node(parent).step, &program.node(end).step),
                        (Step::Sequence, Step::Scope { .. })
                    );
                sim.state.timers.schedule(
                    sim.now(),
                    if is_followed {
                        Phase::Open
                    } else {
                        Phase::Wake
                    },
                    Timer::Step(run, token),
                );
                None
            }
            Step::Task(crate::content::Task::Custom(call)) => {
                tasks::poll_custom(sim, run, node, token, call, false)
            }
            _ => Some(complete_step(sim, run, node)),
        }
    });
}
