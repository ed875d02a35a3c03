//! Starts and ends runs, and keeps what they hold.

use super::{Next, ROOT, runner};
use crate::base::events::{DespawnReason, EndReason, RemovalReason};
use crate::base::handles::{ObjectId, RunHandle};
use crate::content::expr::Value;
use crate::content::{Hold, NodeIndex, ProgramId};
use crate::drivers::activation;
use crate::rules::effects::{self, Application};
use crate::sim::{Eval, HostRef, Sim, Strand, Urgent};
use crate::state::{Held, Holding, Host, Origin, Payload, Run, State};

/// Makes a run that has not begun, on a host that has not been freed.
#[inline(always)]
pub(crate) fn new_run(
    sim: &mut Sim<'_>,
    program: ProgramId,
    host: Host,
    targets: Value,
    event: &Payload,
) -> RunHandle {
    let spare = sim.scratch.spare_runs.pop();
    let eval = sim.eval(host);
    let me = eval.me.expect("a host is kept until its chain ends");
    let mut run = spare.unwrap_or_else(|| Run::blank(host, me));
    run.program = program;
    run.host = host;
    run.me = me;
    run.source = eval.source;
    run.level = eval.level;
    run.started = sim.now();
    run.origin = match eval.host {
        HostRef::Grant(grant) => Origin {
            ability: Some(grant.ability),
            ..Origin::default()
        },
        HostRef::Effect(effect) => effect.origin,
        HostRef::Object(object) => object.origin,
        HostRef::None => Origin::default(),
    };
    run.origin.cause = sim.scratch.cause;
    let variables = &sim.defs.program(program).variables;
    if !variables.is_empty() {
        let eval = Eval {
            targets: Some(&targets),
            target: None,
            ..sim.eval(host).with_event(event)
        };
        eval.push_first_values(variables, &[], true, &mut run.variables);
    }
    run.targets = targets;
    run.event.clone_from(event);

    let handle = sim.state.runs.insert(run);
    sim.state.objects[me].runs.push(handle);
    handle
}

/// Runs a strand of a live run, from where `first` says, until it waits.
///
/// A run whose host has gone may finish what it was doing, as an `on_remove` must, but not wait.
#[inline(always)]
pub(crate) fn run_strand<'a>(
    sim: &mut Sim<'a>,
    run: RunHandle,
    first: impl FnOnce(&mut Sim<'a>) -> Next,
) {
    let Run {
        program,
        host,
        origin,
        ..
    } = *sim.state.runs[run];
    sim.scratch.strands.push(Strand { run, action: None });
    sim.with_cause(origin.cause, |sim| {
        let next = first(sim);
        runner::execute(sim, run, sim.defs.program(program), next);
    });
    sim.scratch.strands.pop();
    if sim.state.runs.get(run).is_some() && is_gone(sim.state, host) && !is_executing(sim, run) {
        end_run(sim, run, EndReason::Cancelled);
    }
}

fn is_gone(state: &State, host: Host) -> bool {
    match host {
        Host::Effect(handle) => !state
            .effects
            .get(handle)
            .is_some_and(|effect| effect.status.is_on()),
        Host::Grant(grant) => !state.has_grant(grant),
        Host::Object(object) => state.present(object).is_none(),
    }
}

fn is_executing(sim: &Sim<'_>, run: RunHandle) -> bool {
    sim.scratch.strands.iter().any(|strand| strand.run == run)
}

/// The one way in which a run ends. Returns false if it already had.
pub(crate) fn end_run(sim: &mut Sim<'_>, handle: RunHandle, reason: EndReason) -> bool {
    runner::abort_step(sim, handle, ROOT);
    release_holdings(sim, handle, ROOT, None);
    // A registered task that was aborted may have ended it already.
    let Some(run) = sim.state.runs.get(handle) else {
        return false;
    };
    debug_assert!(
        run.open_steps.is_empty(),
        "every step lies beneath the root"
    );
    sim.state.objects[run.me]
        .runs
        .retain(|other| *other != handle);
    if let Some(activation) = run.activation {
        // An ability that is cut short blames what cut it.
        let cause = match reason {
            EndReason::Completed => run.origin.cause,
            _ => sim.scratch.cause,
        };
        sim.with_cause(cause, |sim| {
            activation::end_activation(sim, handle, activation, reason)
        });
    }
    let mut run = sim
        .state
        .runs
        .remove(handle)
        .expect("ending an ability runs no steps");
    run.clear();
    sim.scratch.spare_runs.push(run);
    true
}

/// Ends those of an object's runs that `pick` accepts, oldest first, and returns how many.
///
/// A trigger or a hook that is in the middle of its steps is left to reach its first wait.
pub(crate) fn end_runs(
    sim: &mut Sim<'_>,
    object: ObjectId,
    reason: EndReason,
    pick: impl Fn(&Run) -> bool,
) -> usize {
    // Those that a registered task starts while these end are spared.
    let Some(&newest) = sim
        .state
        .objects
        .get(object)
        .and_then(|object| object.runs.last())
    else {
        return 0;
    };
    let mut last = None;
    let mut count = 0;
    loop {
        let runs = &sim.state.objects[object].runs;
        let start = runs.partition_point(|&handle| Some(handle) <= last);
        let mut rest = runs[start..]
            .iter()
            .copied()
            .take_while(|&handle| handle <= newest);
        last = rest.find(|&handle| {
            let run = &sim.state.runs[handle];
            pick(run) && (run.activation.is_some() || !is_executing(sim, handle))
        });
        match last {
            Some(run) => count += usize::from(end_run(sim, run, reason)),
            None => return count,
        }
    }
}

/// Notes that a step of a live run, or one of its montage's windows, holds something.
pub(crate) fn add_holding(
    sim: &mut Sim<'_>,
    run: RunHandle,
    node: NodeIndex,
    window: Option<u16>,
    what: Held,
) {
    sim.state.runs[run]
        .held
        .push(Holding { node, window, what });
}

/// Gives the run's actor the tags, effects and cues that a scope or a window holds.
pub(super) fn acquire(
    sim: &mut Sim<'_>,
    run: RunHandle,
    node: NodeIndex,
    window: Option<u16>,
    hold: &Hold,
) {
    let Run {
        me,
        source,
        level,
        origin,
        ..
    } = *sim.state.runs[run];
    for &tag in &hold.tags {
        sim.add_tag(me, tag);
        add_holding(sim, run, node, window, Held::Tag(tag));
    }
    for &effect in &hold.effects {
        let application = Application {
            origin,
            ..Application::new(effect, me, source, level)
        };
        if let Some(effect) = effects::try_apply(sim, &application) {
            add_holding(sim, run, node, window, Held::Effect(effect));
        }
    }
    for &tag in &hold.cues {
        let cue = sim.add_cue(tag, Some(me), None, 0.0);
        add_holding(sim, run, node, window, Held::Cue(cue));
    }
}

/// Gives back what a step, or one of its windows, holds. The newest goes first.
#[inline(always)]
pub(super) fn release_holdings(
    sim: &mut Sim<'_>,
    run: RunHandle,
    node: NodeIndex,
    window: Option<u16>,
) {
    while let Some(run) = sim.state.runs.get_mut(run)
        && let Some(at) = run
            .held
            .iter()
            .rposition(|held| held.node == node && held.window == window)
    {
        let me = run.me;
        let what = run.held.remove(at).what;
        release_held(sim, me, what);
    }
}

/// An effect, a cue or a spawn may have ended by itself since, which is harmless.
pub(crate) fn release_held(sim: &mut Sim<'_>, me: ObjectId, what: Held) {
    match what {
        Held::Tag(tag) => sim.remove_tag(me, tag),
        Held::Effect(effect) => effects::remove(sim, effect, RemovalReason::Released),
        Held::Cue(cue) => sim.remove_cue(cue),
        Held::Spawn(spawn) => sim.queue_urgent(Urgent::Despawn(spawn, DespawnReason::Orphaned)),
    }
}
