//! Shows a pending hit or effect to the interceptors on both sides.

use smallvec::SmallVec;

use super::rules;
use crate::base::events::{Adjustment, Stage};
use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::ids::{AttributeId, EffectId};
use crate::content::expr::Value;
use crate::content::{Intercepted, InterceptorDef, InternalCooldown, ProgramId, Rule, Slot};
use crate::sim::{Eval, Reader, Sim, Urgent, Work};
use crate::state::{HeaderFlags, Host, Payload};

/// A hit or an application on its way. The event's magnitude is its amount, or its seconds.
pub(crate) struct Pending {
    what: Intercepted,
    attribute: Option<AttributeId>,
    pub event: Payload,
    pub cancelled_by: Option<EffectId>,
    pub adjustments: SmallVec<[Adjustment; 8]>,
    /// Each with the change that its interceptor made.
    follow_ups: SmallVec<[(EffectHandle, ProgramId, f64); 4]>,
}

impl Pending {
    pub fn new(what: Intercepted, attribute: Option<AttributeId>, event: Payload) -> Self {
        Self {
            what,
            attribute,
            event,
            cancelled_by: None,
            adjustments: SmallVec::new(),
            follow_ups: SmallVec::new(),
        }
    }

    fn amount(&self) -> f64 {
        if self.cancelled_by.is_some() {
            0.0
        } else {
            self.event.magnitude
        }
    }
}

struct Candidate<'d> {
    order: f64,
    /// The attacker's come first, then the oldest effect's.
    arrival: usize,
    handle: EffectHandle,
    effect: EffectId,
    def: &'d InterceptorDef,
}

#[inline]
pub(super) fn is_guarded(reader: Reader<'_>, victim: ObjectId, attacker: Option<ObjectId>) -> bool {
    reader.state.has_flag(victim, HeaderFlags::GUARDED)
        || attacker.is_some_and(|it| reader.state.has_flag(it, HeaderFlags::GUARDED))
}

/// Whether a trigger's or an interceptor's own cooldown has run out.
pub(crate) fn is_ready(eval: &Eval<'_>, cooldown: &Option<InternalCooldown>) -> bool {
    let ready_at = cooldown
        .as_ref()
        .and_then(|cooldown| eval.owned.get(usize::from(cooldown.slot)));
    ready_at.is_none_or(|ready_at| ready_at.number() <= eval.reader.state.now.as_flicks() as f64)
}

pub(crate) fn start_internal_cooldown(
    sim: &mut Sim<'_>,
    host: Host,
    cooldown: &Option<InternalCooldown>,
    event: &Payload,
) {
    if let Some(cooldown) = cooldown {
        let ready_at = sim.now() + sim.eval(host).with_event(event).seconds(&cooldown.seconds);
        sim.set_variable(
            host.into(),
            Slot::Owned(cooldown.slot),
            Value::Number(ready_at.as_flicks() as f64),
        );
    }
}

/// Runs the stages. The lethal one sees only an amount of `lethal` or more.
pub(crate) fn intercept(sim: &mut Sim<'_>, pending: &mut Pending, lethal: f64) {
    for candidate in sorted_interceptors(sim, pending) {
        let def = candidate.def;
        let eval = sim.eval(candidate.handle).with_event(&pending.event);
        let is_bypassed = sim
            .defs
            .tag_tree
            .first_match(&pending.event.tags, &def.bypassed_by)
            .is_some();
        let is_due = def.stage != Stage::Lethal || pending.event.magnitude >= lethal;
        // The condition comes last, so that only an interceptor that could fire draws a chance.
        if is_bypassed || !is_due || !is_ready(&eval, &def.cooldown) || !eval.allows(&def.condition)
        {
            continue;
        }
        let before = pending.event.magnitude;
        for rule in &def.rules {
            apply_rule(sim, rule, &candidate, pending);
            pending.event.change = (pending.amount() - before).abs();
        }
        start_internal_cooldown(
            sim,
            Host::Effect(candidate.handle),
            &def.cooldown,
            &pending.event,
        );
        let (after, change) = (pending.amount(), std::mem::take(&mut pending.event.change));
        pending
            .follow_ups
            .extend(def.then.map(|steps| (candidate.handle, steps, change)));
        if after != before || pending.cancelled_by.is_some() {
            pending.adjustments.push(Adjustment {
                stage: def.stage,
                effect: candidate.effect,
                before,
                after,
            });
            match def.stage {
                Stage::Mitigate => pending.event.outcome.mitigated += before - after,
                Stage::Absorb => pending.event.outcome.absorbed += before - after,
                _ => {}
            }
        }
        if pending.cancelled_by.is_some() {
            break;
        }
    }
}

fn sorted_interceptors<'a>(sim: &Sim<'a>, pending: &Pending) -> SmallVec<[Candidate<'a>; 16]> {
    let (defs, mut candidates) = (sim.defs, SmallVec::<[Candidate; 16]>::new());
    for (side, is_outgoing) in [
        (pending.event.instigator, true),
        (pending.event.target, false),
    ] {
        let guards = side
            .and_then(|side| sim.state.objects.get(side))
            .map_or(&[][..], |object| &object.guards);
        for &handle in guards {
            let Some(effect) = sim.state.effects.get(handle).map(|effect| effect.def) else {
                continue;
            };
            for def in &defs.effects[effect].interceptors {
                let is_about = pending.attribute.is_none()
                    || def.attribute.or(defs.vital) == pending.attribute;
                if (def.what, def.is_outgoing) == (pending.what, is_outgoing) && is_about {
                    // Infinity is a fair order: `remaining` gives it for an effect that never ends.
                    let order = def.order.as_ref().map_or(0.0, |it| {
                        it.number(&sim.eval(handle).with_event(&pending.event))
                    });
                    let order = if order.is_nan() { 0.0 } else { order + 0.0 };
                    candidates.push(Candidate {
                        order,
                        arrival: candidates.len(),
                        handle,
                        effect,
                        def,
                    });
                }
            }
        }
    }
    candidates.sort_unstable_by(|a, b| {
        a.def
            .stage
            .cmp(&b.def.stage)
            .then(a.order.total_cmp(&b.order))
            .then(a.arrival.cmp(&b.arrival))
    });
    candidates
}

fn apply_rule(sim: &mut Sim<'_>, rule: &Rule, candidate: &Candidate<'_>, pending: &mut Pending) {
    let (eval, amount) = (
        sim.eval(candidate.handle).with_event(&pending.event),
        pending.event.magnitude,
    );
    let changed = match rule {
        Rule::Amount(to) => eval.number(to),
        Rule::Scale(by) => eval.finite(amount * by.number(&eval)),
        Rule::Absorb { store, ratio } => {
            let ratio = eval.number(ratio).filter(|&ratio| ratio > 0.0);
            ratio.and_then(|ratio| {
                rules::absorb(sim, candidate.handle, *store, ratio, &pending.event)
            })
        }
        Rule::Set(slot, value) => {
            let value = eval.value(value);
            return sim.set_variable(candidate.handle.into(), Slot::Owned(*slot), value);
        }
        Rule::Tag(tag) if pending.event.tags.contains(tag) => None,
        Rule::Tag(tag) => {
            pending.event.tags = sim
                .scratch
                .tags
                .share(pending.event.tags.iter().chain([tag]).copied());
            None
        }
        Rule::Apply(effect, with) => {
            if let Some(values) = rules::given_values(&eval, with) {
                rules::queue_application(sim, candidate.handle, *effect, values);
            }
            None
        }
        Rule::UseUp => return sim.queue_urgent(Urgent::UseUp(candidate.handle)),
        Rule::Cancel => {
            pending.cancelled_by = Some(candidate.effect);
            None
        }
    };
    if let Some(changed) = changed {
        pending.event.magnitude = if changed > 0.0 { changed } else { 0.0 };
    }
}

/// Queues the `then` steps of the interceptors that fired, with the event as it ended.
pub(crate) fn queue_interceptor_steps(sim: &mut Sim<'_>, pending: &Pending) {
    for &(handle, program, change) in &pending.follow_ups {
        let targets = sim
            .state
            .effects
            .get(handle)
            .map(|effect| effect.target)
            .into();
        sim.enqueue(Work::Hook {
            program,
            host: Host::Effect(handle),
            targets,
            event: Payload {
                change,
                ..pending.event.clone()
            },
        });
    }
}
