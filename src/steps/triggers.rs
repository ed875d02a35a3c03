//! Hands a signal to its listener, and runs triggers and hooks.

use super::{Go, ROOT};
use crate::content::{ProgramId, Topic, TriggerDef};
use crate::events::EndReason;
use crate::expr::Value;
use crate::handles::{GrantHandle, ThingId};
use crate::sim::{Culprit, Sim};
use crate::state::{Grant, GrantStatus, Host, Listener, Listening, Payload, Status};

impl Sim<'_> {
    pub fn hear(&mut self, thing: ThingId, listener: Listener, event: Payload) -> Option<()> {
        let (defs, state) = (self.defs, &*self.state);
        let (host, triggers, index) = match listener.who {
            Listening::Step(run, token) => {
                return {
                    self.wake(run, token, listener.topic, event);
                    Some(())
                };
            }
            Listening::Activation(grant) => {
                return self.activate_by_signal(grant, listener.topic, event);
            }
            Listening::GrantTrigger(handle, index) => {
                let grant = state
                    .grants
                    .get(handle)
                    .filter(|grant| grant.status == GrantStatus::Active)?;
                (
                    Host::Grant(handle),
                    &defs.abilities[grant.ability].triggers,
                    index,
                )
            }
            Listening::EffectTrigger(handle, index) => {
                let effect = state
                    .effects
                    .get(handle)
                    .filter(|effect| effect.status != Status::Removed)?;
                (
                    Host::Effect(handle),
                    &defs.effects[effect.def].triggers,
                    index,
                )
            }
            Listening::TemplateTrigger(index) => (
                Host::Thing(thing),
                &defs.templates[state.things.get(thing)?.template].triggers,
                index,
            ),
        };
        let TriggerDef {
            condition,
            cooldown,
            steps,
            ..
        } = triggers.get(usize::from(index))?;
        let eval = self.at(host).with_event(&event);
        (eval.is_ready(cooldown) && eval.allows(condition)).then_some(())?;
        self.start_internal_cooldown(host, cooldown, &event);
        let targets = if let Host::Effect(_) = host {
            Value::Thing(thing)
        } else {
            event.chosen_targets()
        };
        self.run_hook(*steps, host, targets, event)
    }

    fn activate_by_signal(
        &mut self,
        grant: GrantHandle,
        topic: Topic,
        event: Payload,
    ) -> Option<()> {
        let &Grant { ability, owner, .. } = self.state.grants.get(grant)?;
        // The tag may have come and gone since the signal, so what counts is whether it is there now.
        if let Some(tag) = self.defs.abilities[ability].runs_while
            && (topic == Topic::TagAdded(tag) || topic == Topic::TagRemoved(tag))
        {
            let thing = self.state.things.get(owner)?;
            if !thing.tags.has(tag) {
                self.end_runs(owner, EndReason::Released, |run| {
                    run.host == Host::Grant(grant) && run.activation.is_some()
                });
                return None;
            }
            (!self.look().is_running(thing, ability)).then_some(())?;
        }
        self.activate_queued(grant, event)
    }

    pub fn activate_queued(&mut self, grant: GrantHandle, event: Payload) -> Option<()> {
        let &Grant { ability, owner, .. } = self
            .state
            .grants
            .get(grant)
            .filter(|it| it.status == GrantStatus::Active)?;
        self.admit(owner, Culprit::Program(self.defs.abilities[ability].steps))
            .then_some(())?;
        self.activate_grant(grant, event, false).ok().map(|_| ())
    }

    pub fn run_hook(
        &mut self,
        program: ProgramId,
        host: Host,
        targets: Value,
        event: Payload,
    ) -> Option<()> {
        if let Host::Effect(effect) = host {
            let effect = self.state.effects.get(effect)?;
            let def = &self.defs.effects[effect.def];
            // An interceptor that has fired gets its `then`, even if the hit took its effect off.
            (effect.status != Status::Removed
                || def.on_remove == Some(program)
                || def.interceptors.iter().any(|it| it.then == Some(program)))
            .then_some(())?;
        }
        let me = self.at(host).me?;
        self.admit(me, Culprit::Program(program)).then_some(())?;
        if !self.look().has_room_to_run(self.state.things.get(me)?) {
            self.limit_reached(Some(me), "running abilities, triggers and hooks");
            return None;
        }
        let run = self.new_run(program, host, targets, event, None)?;
        self.proceed(run, |_| Go::Enter(ROOT));
        Some(())
    }
}
