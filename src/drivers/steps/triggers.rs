//! Hands a signal to its listener, and starts the runs of triggers and hooks.

use super::{Next, ROOT, runs, tasks};
use crate::base::handles::{GrantHandle, ObjectId};
use crate::content::expr::Value;
use crate::content::{ProgramId, Topic, TriggerDef};
use crate::drivers::{activation, passives};
use crate::rules::{abilities, effects};
use crate::sim::{LoopMember, Sim};
use crate::state::{GrantStatus, Host, Listener, ListenerOwner, Payload, Status};

/// A listener that has been taken away since the signal was queued hears nothing.
#[inline]
pub(crate) fn deliver_signal(
    sim: &mut Sim<'_>,
    object: ObjectId,
    listener: Listener,
    event: &Payload,
) {
    let defs = sim.defs;
    let (host, triggers, index) = match listener.who {
        ListenerOwner::Step(run, token) => {
            return tasks::on_step_signal(sim, run, token, listener.topic, event);
        }
        ListenerOwner::Activation(grant) => {
            return activate_by_signal(sim, grant, listener.topic, event);
        }
        ListenerOwner::GrantTrigger(handle, index) => {
            let grant = &sim.state.grants[handle];
            if grant.status != GrantStatus::Active {
                return;
            }
            (
                Host::Grant(handle),
                &defs.abilities[grant.ability].triggers,
                index,
            )
        }
        ListenerOwner::EffectTrigger(handle, index) => {
            // One that has only lapsed still hears, so that thorns answer the blow that kills.
            let effect = &sim.state.effects[handle];
            if effect.status == Status::Removed {
                return;
            }
            (
                Host::Effect(handle),
                &defs.effects[effect.def].triggers,
                index,
            )
        }
        ListenerOwner::TemplateTrigger(index) => {
            let template = sim.state.objects[object].template;
            (
                Host::Object(object),
                &defs.templates[template].triggers,
                index,
            )
        }
    };
    let trigger = &triggers[usize::from(index)];
    if !fires(sim, host, trigger, event) {
        return;
    }
    if let Some(cooldown) = &trigger.cooldown {
        effects::start_internal_cooldown(sim, host, cooldown, event);
    }
    let targets = match host {
        Host::Effect(_) => Value::Object(object),
        Host::Grant(_) | Host::Object(_) => event.chosen_targets(),
    };
    start_hook(sim, trigger.steps, host, object, targets, event, &[]);
}

#[inline(always)]
fn fires(sim: &Sim<'_>, host: Host, trigger: &TriggerDef, event: &Payload) -> bool {
    if trigger.cooldown.is_none() && trigger.condition.is_none() {
        return true;
    }
    let eval = sim.eval(host).with_event(event);
    effects::is_ready(&eval, &trigger.cooldown) && eval.allows(&trigger.condition)
}

fn activate_by_signal(sim: &mut Sim<'_>, grant: GrantHandle, topic: Topic, event: &Payload) {
    let runs_while = sim.defs.abilities[sim.state.grants[grant].ability].runs_while;
    match topic {
        Topic::TagAdded(tag) | Topic::TagRemoved(tag) if runs_while == Some(tag) => {
            passives::on_tag_changed(sim, grant, tag, event);
        }
        _ => activation::activate_queued(sim, grant, event),
    }
}

/// Runs a queued hook, such as `on_apply` or an interceptor's `then`. `inherited` has a value
/// for each variable that the program inherits.
pub(crate) fn run_hook(
    sim: &mut Sim<'_>,
    program: ProgramId,
    host: Host,
    targets: Value,
    event: &Payload,
    inherited: &[Value],
) {
    let me = match host {
        Host::Effect(handle) => {
            let effect = &sim.state.effects[handle];
            let def = &sim.defs.effects[effect.def];
            // An interceptor that has fired gets its `then`, even if the hit took its effect off.
            let outlives_effect = || {
                def.on_remove == Some(program)
                    || def
                        .interceptors
                        .iter()
                        .any(|interceptor| interceptor.then == Some(program))
            };
            if effect.status == Status::Removed && !outlives_effect() {
                return;
            }
            effect.target
        }
        Host::Grant(grant) => match sim.state.grants.get(grant) {
            Some(grant) => grant.owner,
            // A reload has dropped the ability whose `on_end` this is.
            None => return,
        },
        Host::Object(object) => object,
    };
    start_hook(sim, program, host, me, targets, event, inherited);
}

fn start_hook(
    sim: &mut Sim<'_>,
    program: ProgramId,
    host: Host,
    me: ObjectId,
    targets: Value,
    event: &Payload,
    inherited: &[Value],
) {
    if !sim.extend_chain(me, LoopMember::Program(program)) {
        return;
    }
    if let Some(limit) = abilities::run_limit(sim.reader(), &sim.state.objects[me]) {
        return sim.limit_reached(Some(me), limit, "running abilities, triggers and hooks");
    }
    let run = runs::new_run(sim, program, host, targets, event);
    for (index, value) in inherited.iter().enumerate() {
        let slot = sim.defs.program(program).inherited[index].slot;
        sim.state.runs[run].variables[usize::from(slot)] = value.clone();
    }
    runs::run_strand(sim, run, |_| Next::Enter(ROOT));
}
