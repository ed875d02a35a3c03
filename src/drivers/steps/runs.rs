//! Starts and ends runs, and keeps what they hold.

use super::{Next, ROOT, runner};
use crate::base::events::{DespawnReason, EndReason, RemovalReason};
use crate::base::handles::{ObjectId, RunHandle};
use crate::content::expr::Value;
use crate::content::{Hold, NodeIndex, ProgramId};
use crate::drivers::activation;
use crate::rules::effects;
use crate::rules::effects::Application;
use crate::sim::{Eval, Reader, Sim, Urgent};
use crate::state::{Activation, GrantStatus, Held, Holding, Host, Origin, Outcome, Payload, Run};

fn is_host_gone(reader: Reader<'_>, host: Host) -> bool {
    match host {
        Host::Effect(effect) => !reader
            .state
            .effects
            .get(effect)
            .is_some_and(|it| it.status.is_on()),
        Host::Grant(grant) => reader
            .state
            .grants
            .get(grant)
            .is_none_or(|it| it.status == GrantStatus::Removed),
        Host::Object(object) => reader.state.present(object).is_none(),
    }
}

/// Makes a run that has not begun.
pub(crate) fn new_run(
    sim: &mut Sim<'_>,
    program: ProgramId,
    host: Host,
    targets: Value,
    event: Payload,
    activation: Option<Activation>,
) -> Option<RunHandle> {
    let eval = sim.eval(host);
    let (me, source, level) = (eval.me?, eval.source, eval.level);
    let origin = match host {
        Host::Grant(grant) => Origin {
            ability: Some(sim.state.grants.get(grant)?.ability),
            ..Origin::default()
        },
        Host::Effect(effect) => sim.state.effects.get(effect)?.origin,
        Host::Object(object) => sim.state.objects.get(object)?.origin,
    };
    let eval = || Eval {
        targets: Some(&targets),
        target: None,
        ..eval.with_event(&event)
    };
    let variables = sim.start_variables(&sim.defs.program(program).variables, &[], eval, true);
    let run = sim.state.runs.insert(Run {
        program,
        host,
        me,
        source,
        origin: Origin {
            cause: sim.scratch.cause,
            ..origin
        },
        level,
        started: sim.now(),
        activation,
        variables,
        targets,
        event,
        result: Outcome::default(),
        active: sim.scratch.actives.take(),
        held: sim.scratch.holdings.take(),
        montage: None,
        tokens: 0,
        wakes: 0,
    });
    sim.state.objects.get_mut(me)?.runs.push(run);
    Some(run)
}

/// Runs a strand until it waits. A run whose host has gone may finish what it was doing, but not wait.
pub(crate) fn run_strand<'a>(
    sim: &mut Sim<'a>,
    run: RunHandle,
    first: impl FnOnce(&mut Sim<'a>) -> Next,
) {
    let Some(&Run {
        program,
        host,
        origin,
        ..
    }) = sim.state.runs.get(run)
    else {
        return;
    };
    sim.scratch.executing.push(run);
    sim.with_cause(origin.cause, |sim| {
        let go = first(sim);
        runner::execute(sim, run, sim.defs.program(program), go);
    });
    sim.scratch.executing.pop();
    if !sim.scratch.executing.contains(&run) && is_host_gone(sim.reader(), host) {
        end_run(sim, run, EndReason::Cancelled);
    }
}

/// The one way in which a run ends. Returns false if it already had.
pub(crate) fn end_run(sim: &mut Sim<'_>, handle: RunHandle, reason: EndReason) -> bool {
    runner::abort_step(sim, handle, ROOT);
    release_holdings(sim, handle, ROOT, None);
    // A registered task that was aborted may have ended it already.
    let Some(run) = sim.state.runs.get(handle) else {
        return false;
    };
    let (me, host, activation, cause) = (run.me, run.host, run.activation, run.origin.cause);
    if let Some(object) = sim.state.objects.get_mut(me) {
        object.runs.retain(|other| *other != handle);
    }
    if let (Some(activation), Host::Grant(grant)) = (activation, host) {
        let cause = if reason == EndReason::Completed {
            cause
        } else {
            sim.scratch.cause
        };
        sim.with_cause(cause, |sim| {
            activation::end_activation(sim, handle, me, grant, activation, reason)
        });
    }
    if let Some(run) = sim.state.runs.remove(handle) {
        sim.scratch.values.give(run.variables);
        sim.scratch.actives.give(run.active);
        sim.scratch.holdings.give(run.held);
    }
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
    let newest = sim
        .state
        .objects
        .get(object)
        .and_then(|object| object.runs.last().copied());
    let (mut last, mut count) = (None, 0);
    while let Some(object) = sim.state.objects.get(object) {
        let is_picked = |&handle: &RunHandle| {
            let run = sim
                .state
                .runs
                .get(handle)
                .filter(|_| last < Some(handle) && Some(handle) <= newest);
            run.is_some_and(|run| {
                pick(run) && (run.activation.is_some() || !sim.scratch.executing.contains(&handle))
            })
        };
        last = object.runs.iter().copied().find(is_picked);
        let Some(run) = last else { break };
        count += usize::from(end_run(sim, run, reason));
    }
    count
}

/// Notes that a node holds something. If the run has ended meanwhile, it is let go at once.
pub(crate) fn add_holding(
    sim: &mut Sim<'_>,
    run: RunHandle,
    me: ObjectId,
    node: NodeIndex,
    window: Option<u16>,
    what: Held,
) {
    match sim.state.runs.get_mut(run) {
        Some(run) => run.held.push(Holding { node, window, what }),
        None => release_held(sim, me, what),
    }
}

pub(super) fn acquire(
    sim: &mut Sim<'_>,
    run: RunHandle,
    node: NodeIndex,
    window: Option<u16>,
    hold: &Hold,
) {
    let Some(&Run {
        me,
        source,
        level,
        origin,
        ..
    }) = sim.state.runs.get(run)
    else {
        return;
    };
    for &tag in &hold.tags {
        sim.add_tag(me, tag);
        add_holding(sim, run, me, node, window, Held::Tag(tag));
    }
    for &effect in &hold.effects {
        if let Ok(Some(effect)) = effects::apply(
            sim,
            &Application {
                origin,
                ..Application::new(effect, me, source, level)
            },
        ) {
            add_holding(sim, run, me, node, window, Held::Effect(effect));
        }
    }
    for &tag in &hold.cues {
        let cue = sim.add_cue(tag, Some(me), None, 0.0);
        add_holding(sim, run, me, node, window, Held::Cue(cue));
    }
}

/// Gives back what a node, or one of its windows, holds. The newest goes first.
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
            .rposition(|held| (held.node, held.window) == (node, window))
    {
        let (me, what) = (run.me, run.held.remove(at).what);
        release_held(sim, me, what);
    }
}

pub(crate) fn release_held(sim: &mut Sim<'_>, me: ObjectId, what: Held) {
    match what {
        Held::Tag(tag) => sim.remove_tag(me, tag),
        Held::Effect(effect) => _ = effects::remove(sim, effect, RemovalReason::Released),
        Held::Cue(cue) => sim.remove_cue(cue),
        Held::Spawn(spawn) => sim.queue_urgent(Urgent::Despawn(spawn, DespawnReason::Orphaned)),
    }
}
