//! `Repeat`, `While`, `Loop` and `ForEach`.

use super::{Next, runner, targets};
use crate::base::handles::RunHandle;
use crate::base::time::Time;
use crate::content::expr::{Expr, Value};
use crate::content::{NodeIndex, Program, Slot, Step};
use crate::drivers::dispatch;
use crate::sim::Sim;
use crate::state::{NodeState, OpenStep};

/// A `While` is expected to end, so it is taken for endless only after this many passes.
const PASSES_BEFORE_YIELDING: f64 = 256.0;

/// `index` is the variable that counts passes from 0.
pub(super) fn start_repeat(
    sim: &mut Sim<'_>,
    run: RunHandle,
    program: &Program,
    node: NodeIndex,
    times: &Option<Expr>,
    index: u16,
) -> Next {
    let passes_left = times
        .as_ref()
        .map_or(u32::MAX, |times| sim.eval(run).count(times));
    let state = NodeState::Repeating {
        passes_left,
        began: Time::ZERO,
        wakes: 0,
    };
    runner::open_step(sim, run, node, state);
    sim.state.runs[run].variables[usize::from(index)] = Value::Number(-1.0);
    next_pass(sim, run, program, node)
}

pub(super) fn start_for_each(
    sim: &mut Sim<'_>,
    run: RunHandle,
    program: &Program,
    node: NodeIndex,
    list: &Expr,
) -> Next {
    let state = NodeState::Each {
        list: targets::target_list(sim, run, list),
        next: 0,
        outer: sim.state.runs[run].targets.clone(),
    };
    runner::open_step(sim, run, node, state);
    next_pass(sim, run, program, node)
}

/// The body has finished. An endless loop whose pass did not wait yields until the next step, or it
/// would stop the clock.
pub(super) fn end_pass(
    sim: &mut Sim<'_>,
    handle: RunHandle,
    program: &Program,
    node: NodeIndex,
) -> Next {
    if let Step::Repeat {
        times: None,
        condition,
        index,
    } = &program.node(node).step
    {
        let now = sim.now();
        let run = &mut sim.state.runs[handle];
        let passes = run.variables[usize::from(*index)].number() + 1.0;
        let is_endless = condition.is_none() || passes % PASSES_BEFORE_YIELDING == 0.0;
        let wakes_now = run.wakes;
        if let Some(&mut OpenStep {
            token,
            state: NodeState::Repeating { began, wakes, .. },
            ..
        }) = run.at_node(node)
            && is_endless
            && began == now
            && wakes == wakes_now
        {
            sim.state.yielded.push((handle, token));
            return Next::Stop;
        }
    }
    next_pass(sim, handle, program, node)
}

/// Gives each endless loop that yielded its next pass.
pub(crate) fn resume_yielded(sim: &mut Sim<'_>) {
    // Those that yield again are added behind these, for the step after.
    let count = sim.state.yielded.len();
    for index in 0..count {
        let (run, token) = sim.state.yielded[index];
        runner::resume_step(sim, run, token, |sim, program, node| {
            next_pass(sim, run, program, node)
        });
        dispatch::finish_chain(sim);
    }
    sim.state.yielded.drain(..count);
}

fn next_pass(sim: &mut Sim<'_>, handle: RunHandle, program: &Program, node: NodeIndex) -> Next {
    let step = &program.node(node).step;
    let now = sim.now();
    let run = &mut *sim.state.runs[handle];
    let Some(open) = run.open_steps.iter_mut().find(|open| open.node == node) else {
        // A registered task that was aborted on the way out has ended the loop already.
        return Next::Stop;
    };
    let (index, pass) = match (step, &mut open.state) {
        (
            Step::Repeat { times, index, .. },
            NodeState::Repeating {
                passes_left,
                began,
                wakes,
            },
        ) if *passes_left > 0 => {
            *passes_left -= u32::from(times.is_some());
            *began = now;
            *wakes = run.wakes;
            (*index, run.variables[usize::from(*index)].number() + 1.0)
        }
        (Step::ForEach { index, .. }, NodeState::Each { list, next, .. })
            if (*next as usize) < list.len() =>
        {
            let pass = *next;
            *next += 1;
            run.targets = Value::List(sim.scratch.found.share(list.get(pass as usize)));
            (*index, f64::from(pass))
        }
        _ => return runner::complete_step(sim, handle, node),
    };
    sim.set_variable(handle.into(), Slot::Local(index), Value::Number(pass));
    match step {
        Step::Repeat { condition, .. } if !sim.eval(handle).allows(condition) => {
            runner::complete_step(sim, handle, node)
        }
        _ => runner::first_child(program, node),
    }
}
