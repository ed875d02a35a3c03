//! Chooses a run's `targets`, for `Target` and for an `Aim` that is confirmed.

use crate::base::events::{DebugColor, EventKind};
use crate::base::handles::RunHandle;
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::content::{Selector, Step, Task, Topic};
use crate::rules::targeting;
use crate::sim::{Sim, Work};
use crate::state::{Listener, ListenerOwner, Payload};

/// How long a trace's shape stays up for debugging.
const TRACE_SHOWN: Time = Time::from_millis(5000);

/// Makes what a target actor finds the run's `targets`. Returns false, with nothing changed, if its
/// placement `must_be_valid` and is not.
pub(super) fn choose_targets(
    sim: &mut Sim<'_>,
    run: RunHandle,
    selector: &Selector,
    must_be_valid: bool,
) -> bool {
    let mut found = sim.read_scratch.scored_targets.take();
    let placement = match &sim.out.past {
        None => targeting::select(&sim.eval(run), selector, &mut found),
        Some(past) => past.as_seen_by(sim.eval(run), |eval| {
            targeting::select(eval, selector, &mut found)
        }),
    };
    let targets = Value::List(
        sim.scratch
            .found
            .share(found.iter().map(|&(_, target)| target)),
    );
    sim.read_scratch.scored_targets.give(found);
    if must_be_valid && !placement.is_valid {
        return false;
    }

    if let Some(figure) = placement.figure {
        sim.draw(figure, debug_color(targets.len() > 0), TRACE_SHOWN);
    }
    let shown = sim.target_data(&targets);
    let run = &mut sim.state.runs[run];
    run.targets = targets;
    let targeted = EventKind::Targeted {
        ability: run.origin.ability,
        targets: shown,
    };
    let me = run.me;
    sim.emit(Some(me), targeted);
    true
}

/// `Confirm`: as if the player had confirmed the run's own `Aim`, if it is in one.
pub(super) fn confirm_own_aim(sim: &mut Sim<'_>, handle: RunHandle) {
    let run = &sim.state.runs[handle];
    let program = sim.defs.program(run.program);
    let is_aim = |node| matches!(program.node(node).step, Step::Task(Task::Aim(_)));
    if let Some(aim) = run.open_steps.iter().find(|open| is_aim(open.node)) {
        let signal = Work::Signal {
            object: run.me,
            listener: Listener {
                who: ListenerOwner::Step(handle, aim.token),
                topic: Topic::Confirm,
            },
            event: sim.scratch.box_event(Payload::default()),
        };
        sim.enqueue(signal);
    }
}

pub(super) fn debug_color(has_found: bool) -> DebugColor {
    if has_found {
        DebugColor::Green
    } else {
        DebugColor::Red
    }
}
