//! Hands a signal to its listener, and runs triggers and hooks.

use super::{Next, ROOT, runs, tasks};
use crate::base::events::EndReason;
use crate::base::handles::{GrantHandle, ObjectId};
use crate::content::expr::Value;
use crate::content::{ProgramId, Topic, TriggerDef};
use crate::drivers::activation;
use crate::rules::{abilities, effects};
use crate::sim::{LoopMember, Sim};
use crate::state::{Grant, GrantStatus, Host, Listener, ListenerOwner, Payload, Status};

pub(crate) fn deliver_signal(
    sim: &mut Sim<'_>,
    object: ObjectId,
    listener: Listener,
    event: Payload,
) -> Option<()> {
    let (defs, state) = (sim.defs, &*sim.state);
    let (host, triggers, index) = match listener.who {
        ListenerOwner::Step(run, token) => {
            return {
                tasks::wake(sim, run, token, listener.topic, event);
                Some(())
            };
        }
        ListenerOwner::Activation(grant) => {
            return activate_by_signal(sim, grant, listener.topic, event);
        }
        ListenerOwner::GrantTrigger(handle, index) => {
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
        ListenerOwner::EffectTrigger(handle, index) => {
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
        ListenerOwner::TemplateTrigger(index) => (
            Host::Object(object),
            &defs.templates[state.objects.get(object)?.template].triggers,
            index,
        ),
    };
    let TriggerDef {
        condition,
        cooldown,
        steps,
        ..
    } = triggers.get(usize::from(index))?;
    let eval = sim.eval(host).with_event(&event);
    (effects::is_ready(&eval, cooldown) && eval.allows(condition)).then_some(())?;
    effects::start_internal_cooldown(sim, host, cooldown, &event);
    let targets = if let Host::Effect(_) = host {
        Value::Object(object)
    } else {
        event.chosen_targets()
    };
    run_hook(sim, *steps, host, targets, event)
}

fn activate_by_signal(
    sim: &mut Sim<'_>,
    grant: GrantHandle,
    topic: Topic,
    event: Payload,
) -> Option<()> {
    let &Grant { ability, owner, .. } = sim.state.grants.get(grant)?;
    // The tag may have come and gone since the signal, so what counts is whether it is there now.
    if let Some(tag) = sim.defs.abilities[ability].runs_while
        && (topic == Topic::TagAdded(tag) || topic == Topic::TagRemoved(tag))
    {
        let object = sim.state.objects.get(owner)?;
        if !object.tags.has(tag) {
            runs::end_runs(sim, owner, EndReason::Released, |run| {
                run.host == Host::Grant(grant) && run.activation.is_some()
            });
            return None;
        }
        (!sim.reader().is_running(object, ability)).then_some(())?;
    }
    activate_queued(sim, grant, event)
}

pub(crate) fn activate_queued(sim: &mut Sim<'_>, grant: GrantHandle, event: Payload) -> Option<()> {
    let &Grant { ability, owner, .. } = sim
        .state
        .grants
        .get(grant)
        .filter(|it| it.status == GrantStatus::Active)?;
    sim.extend_chain(
        owner,
        LoopMember::Program(sim.defs.abilities[ability].steps),
    )
    .then_some(())?;
    activation::activate_grant(sim, grant, event, false)
        .ok()
        .map(|_| ())
}

pub(crate) fn run_hook(
    sim: &mut Sim<'_>,
    program: ProgramId,
    host: Host,
    targets: Value,
    event: Payload,
) -> Option<()> {
    if let Host::Effect(effect) = host {
        let effect = sim.state.effects.get(effect)?;
        let def = &sim.defs.effects[effect.def];
        // An interceptor that has fired gets its `then`, even if the hit took its effect off.
        (effect.status != Status::Removed
            || def.on_remove == Some(program)
            || def.interceptors.iter().any(|it| it.then == Some(program)))
        .then_some(())?;
    }
    let me = sim.eval(host).me?;
    sim.extend_chain(me, LoopMember::Program(program))
        .then_some(())?;
    if !abilities::has_room_to_run(sim.reader(), sim.state.objects.get(me)?) {
        sim.limit_reached(Some(me), "running abilities, triggers and hooks");
        return None;
    }
    let run = runs::new_run(sim, program, host, targets, event, None)?;
    runs::run_strand(sim, run, |_| Next::Enter(ROOT));
    Some(())
}
