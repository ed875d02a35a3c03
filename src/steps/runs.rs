//! Starts and ends runs, and keeps what they hold.

use super::{Go, ROOT};
use crate::content::{Hold, NodeIndex, ProgramId};
use crate::effects::Application;
use crate::events::{DespawnReason, EndReason, RemovalReason};
use crate::expr::Value;
use crate::handles::{RunHandle, ThingId};
use crate::sim::{Eval, Look, Sim, Urgent};
use crate::state::{Activation, GrantStatus, Held, Holding, Host, Origin, Outcome, Payload, Run};

impl Look<'_> {
    fn is_gone(&self, host: Host) -> bool {
        match host {
            Host::Effect(effect) => !self
                .state
                .effects
                .get(effect)
                .is_some_and(|it| it.status.is_on()),
            Host::Grant(grant) => self
                .state
                .grants
                .get(grant)
                .is_none_or(|it| it.status == GrantStatus::Removed),
            Host::Thing(thing) => self.state.present(thing).is_none(),
        }
    }
}

impl Sim<'_> {
    /// Makes a run that has not begun.
    pub(super) fn new_run(
        &mut self,
        program: ProgramId,
        host: Host,
        targets: Value,
        event: Payload,
        activation: Option<Activation>,
    ) -> Option<RunHandle> {
        let eval = self.at(host);
        let (me, source, level) = (eval.me?, eval.source, eval.level);
        let origin = match host {
            Host::Grant(grant) => Origin {
                ability: Some(self.state.grants.get(grant)?.ability),
                ..Origin::default()
            },
            Host::Effect(effect) => self.state.effects.get(effect)?.origin,
            Host::Thing(thing) => self.state.things.get(thing)?.origin,
        };
        let eval = || Eval {
            targets: Some(&targets),
            target: None,
            ..eval.with_event(&event)
        };
        let variables =
            self.start_variables(&self.defs.program(program).variables, &[], eval, true);
        let run = self.state.runs.insert(Run {
            program,
            host,
            me,
            source,
            origin: Origin {
                cause: self.scratch.cause,
                ..origin
            },
            level,
            started: self.now(),
            activation,
            variables,
            targets,
            event,
            result: Outcome::default(),
            active: self.scratch.actives.take(),
            held: self.scratch.holdings.take(),
            montage: None,
            tokens: 0,
            wakes: 0,
        });
        self.state.things.get_mut(me)?.runs.push(run);
        Some(run)
    }

    /// Runs a strand until it waits. A run whose host has gone may finish what it was doing, but not wait.
    pub(super) fn proceed(&mut self, run: RunHandle, first: impl FnOnce(&mut Self) -> Go) {
        let Some(&Run {
            program,
            host,
            origin,
            ..
        }) = self.state.runs.get(run)
        else {
            return;
        };
        self.scratch.executing.push(run);
        self.because(origin.cause, |sim| {
            let go = first(sim);
            sim.follow(run, sim.defs.program(program), go);
        });
        self.scratch.executing.pop();
        if !self.scratch.executing.contains(&run) && self.look().is_gone(host) {
            self.end_run(run, EndReason::Cancelled);
        }
    }

    /// The one way in which a run ends. Returns false if it already had.
    pub fn end_run(&mut self, handle: RunHandle, reason: EndReason) -> bool {
        self.abort(handle, ROOT);
        self.release(handle, ROOT, None);
        // A registered task that was aborted may have ended it already.
        let Some(run) = self.state.runs.get(handle) else {
            return false;
        };
        let (me, host, activation, cause) = (run.me, run.host, run.activation, run.origin.cause);
        if let Some(thing) = self.state.things.get_mut(me) {
            thing.runs.retain(|other| *other != handle);
        }
        if let (Some(activation), Host::Grant(grant)) = (activation, host) {
            let cause = if reason == EndReason::Completed {
                cause
            } else {
                self.scratch.cause
            };
            self.because(cause, |sim| {
                sim.end_activation(handle, me, grant, activation, reason)
            });
        }
        if let Some(run) = self.state.runs.remove(handle) {
            self.scratch.values.give(run.variables);
            self.scratch.actives.give(run.active);
            self.scratch.holdings.give(run.held);
        }
        true
    }

    /// Ends those of a thing's runs that `pick` accepts, oldest first, and returns how many.
    ///
    /// A trigger or a hook that is in the middle of its steps is left to reach its first wait.
    pub fn end_runs(
        &mut self,
        thing: ThingId,
        reason: EndReason,
        pick: impl Fn(&Run) -> bool,
    ) -> usize {
        let newest = self
            .state
            .things
            .get(thing)
            .and_then(|thing| thing.runs.last().copied());
        let (mut last, mut count) = (None, 0);
        while let Some(thing) = self.state.things.get(thing) {
            let is_picked = |&handle: &RunHandle| {
                let run = self
                    .state
                    .runs
                    .get(handle)
                    .filter(|_| last < Some(handle) && Some(handle) <= newest);
                run.is_some_and(|run| {
                    pick(run)
                        && (run.activation.is_some() || !self.scratch.executing.contains(&handle))
                })
            };
            last = thing.runs.iter().copied().find(is_picked);
            let Some(run) = last else { break };
            count += usize::from(self.end_run(run, reason));
        }
        count
    }

    /// Notes that a node holds something. If the run has ended meanwhile, it is let go at once.
    pub(super) fn keep(
        &mut self,
        run: RunHandle,
        me: ThingId,
        node: NodeIndex,
        window: Option<u16>,
        what: Held,
    ) {
        match self.state.runs.get_mut(run) {
            Some(run) => run.held.push(Holding { node, window, what }),
            None => self.let_go(me, what),
        }
    }

    pub(super) fn hold(
        &mut self,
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
        }) = self.state.runs.get(run)
        else {
            return;
        };
        for &tag in &hold.tags {
            self.add_tag(me, tag);
            self.keep(run, me, node, window, Held::Tag(tag));
        }
        for &effect in &hold.effects {
            if let Ok(Some(effect)) = self.apply_effect(&Application {
                origin,
                ..Application::new(effect, me, source, level)
            }) {
                self.keep(run, me, node, window, Held::Effect(effect));
            }
        }
        for &tag in &hold.cues {
            let cue = self.add_cue(tag, Some(me), None, 0.0);
            self.keep(run, me, node, window, Held::Cue(cue));
        }
    }

    /// Gives back what a node, or one of its windows, holds. The newest goes first.
    pub(super) fn release(&mut self, run: RunHandle, node: NodeIndex, window: Option<u16>) {
        while let Some(run) = self.state.runs.get_mut(run)
            && let Some(at) = run
                .held
                .iter()
                .rposition(|held| (held.node, held.window) == (node, window))
        {
            let (me, what) = (run.me, run.held.remove(at).what);
            self.let_go(me, what);
        }
    }

    pub fn let_go(&mut self, me: ThingId, what: Held) {
        match what {
            Held::Tag(tag) => self.remove_tag(me, tag),
            Held::Effect(effect) => _ = self.remove_effect(effect, RemovalReason::Released),
            Held::Cue(cue) => self.remove_cue(cue),
            Held::Spawn(spawn) => self.urge(Urgent::Despawn(spawn, DespawnReason::Orphaned)),
        }
    }
}
