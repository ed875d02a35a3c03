//! Shows a pending hit or application to the interceptors on both sides.
//!
//! The caller [finds](find_interceptors) them, [runs](intercept) them if there are any, and
//! [queues their steps](queue_interceptor_steps) once it knows the outcome.

use super::internal_cooldown::{is_ready, start_internal_cooldown};
use super::{given_values, parts};
use crate::base::events::{Adjustment, Stage};
use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::ids::{AttributeId, EffectId, TagId};
use crate::content::expr::{Expr, Value};
use crate::content::{Defs, Intercepted, InterceptorDef, Rule, Slot, Store};
use crate::rules::attributes;
use crate::sim::{PendingInterceptor, Sim, Urgent};
use crate::state::{Guard, GuardKind, Host, Payload};

#[inline(always)]
pub(super) fn definition(defs: &Defs, guard: Guard) -> &InterceptorDef {
    &defs.effects[guard.def].interceptors[usize::from(guard.index)]
}

/// Begins an interception, and returns whether any interceptor is to see it.
#[inline(always)]
pub(crate) fn find_interceptors(
    sim: &mut Sim<'_>,
    what: Intercepted,
    attribute: Option<AttributeId>,
    instigator: Option<ObjectId>,
    target: ObjectId,
) -> bool {
    let interception = &mut sim.scratch.interception;
    debug_assert!(
        interception.follow_ups.is_empty(),
        "the last one's steps were queued"
    );
    interception.interceptors.clear();
    interception.adjustments.clear();
    interception.needs_care = false;
    if let Some(instigator) = instigator {
        gather(sim, instigator, GuardKind::new(what, true, attribute));
    }
    gather(sim, target, GuardKind::new(what, false, attribute));
    !sim.scratch.interception.interceptors.is_empty()
}

#[inline(always)]
fn gather(sim: &mut Sim<'_>, side: ObjectId, kind: GuardKind) {
    if !sim.state.has_flag(side, kind.flag()) {
        return;
    }
    let interception = &mut sim.scratch.interception;
    for &guard in &sim.state.objects[side].guards {
        if guard.kind == kind {
            let def = definition(sim.defs, guard);
            let found = &mut interception.interceptors;
            let is_early = found.last().is_some_and(|last| def.stage < last.stage);
            interception.needs_care |= is_early || def.needs_care;
            found.push(PendingInterceptor {
                guard,
                stage: def.stage,
                order: 0.0,
                arrival: found.len() as u32,
            });
        }
    }
}

/// Runs the interceptors that were found, stage by stage, on an event whose magnitude is a hit's
/// amount or an effect's seconds. The lethal stage sees only a magnitude of `lethal` or more.
///
/// Returns the effect that cancelled it, if one did.
#[inline]
pub(crate) fn intercept(sim: &mut Sim<'_>, event: &mut Payload, lethal: f64) -> Option<EffectId> {
    if sim.scratch.interception.needs_care {
        sort_interceptors(sim, event);
        if needs_parts(sim) {
            return parts::intercept_parts(sim, event, lethal);
        }
    }
    let mut next = 0;
    while let Some(&PendingInterceptor { guard, .. }) =
        sim.scratch.interception.interceptors.get(next)
    {
        let def = definition(sim.defs, guard);
        if fires(sim, guard, def, event, lethal) && fire(sim, guard, def, event) == Flow::Cancel {
            return Some(guard.def);
        }
        next += 1;
    }
    None
}

#[inline(never)]
fn needs_parts(sim: &Sim<'_>) -> bool {
    let interception = &sim.scratch.interception;
    let mut found = interception.interceptors.iter();
    !interception.parts.is_empty() || found.any(|it| definition(sim.defs, it.guard).needs_parts)
}

/// Whether the interceptors that were found would cancel an event. It runs only the rules that
/// change nothing but the event.
pub(super) fn would_cancel(sim: &mut Sim<'_>, event: &mut Payload) -> bool {
    sort_interceptors(sim, event);
    for index in 0..sim.scratch.interception.interceptors.len() {
        let guard = sim.scratch.interception.interceptors[index].guard;
        let def = definition(sim.defs, guard);
        if !fires(sim, guard, def, event, f64::INFINITY) {
            continue;
        }
        for rule in &def.rules {
            match rule {
                Rule::Cancel => return true,
                Rule::Amount(_) | Rule::Scale(_) | Rule::Tag(_) => {
                    apply_rule(sim, guard.effect, rule, event)
                }
                Rule::Absorb { .. } | Rule::Set(..) | Rule::Apply(..) | Rule::UseUp => {}
                Rule::Cast(_) => debug_assert!(false, "an effect is no cast"),
                Rule::Parts(_) => debug_assert!(false, "an effect has no parts"),
            }
        }
    }
    false
}

/// By stage, then by `order`, then as they were found. Every order is worked out before any fires.
#[inline(never)]
fn sort_interceptors(sim: &mut Sim<'_>, event: &Payload) {
    for index in 0..sim.scratch.interception.interceptors.len() {
        let guard = sim.scratch.interception.interceptors[index].guard;
        if let Some(order) = &definition(sim.defs, guard).order {
            // Infinity is a fair order: `remaining` gives it for an effect that never ends.
            let order = order.number(&sim.eval(guard.effect).with_event(event));
            let order = if order.is_nan() { 0.0 } else { order + 0.0 };
            sim.scratch.interception.interceptors[index].order = order;
        }
    }
    sim.scratch
        .interception
        .interceptors
        .sort_unstable_by(|a, b| {
            let by_order = a.order.total_cmp(&b.order);
            a.stage
                .cmp(&b.stage)
                .then(by_order)
                .then(a.arrival.cmp(&b.arrival))
        });
}

#[inline(always)]
fn fires(sim: &Sim<'_>, guard: Guard, def: &InterceptorDef, event: &Payload, lethal: f64) -> bool {
    let is_bypassed = !def.bypassed_by.is_empty()
        && sim
            .defs
            .tag_tree
            .first_match(&event.tags, &def.bypassed_by)
            .is_some();
    if is_bypassed || def.stage == Stage::Lethal && event.magnitude < lethal {
        return false;
    }
    is_willing(sim, guard, def, event)
}

/// Whether an interceptor has rested, and its condition holds.
#[inline(always)]
pub(super) fn is_willing(
    sim: &Sim<'_>,
    guard: Guard,
    def: &InterceptorDef,
    event: &Payload,
) -> bool {
    if def.cooldown.is_none() && def.condition.is_none() {
        return true;
    }
    // The condition comes last, so that only an interceptor that could fire draws a chance.
    let eval = sim.eval(guard.effect).with_event(event);
    is_ready(&eval, &def.cooldown) && eval.allows(&def.condition)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    Continue,
    Cancel,
}

/// Runs one interceptor's rules, and notes what they did.
#[inline(always)]
fn fire(sim: &mut Sim<'_>, guard: Guard, def: &InterceptorDef, event: &mut Payload) -> Flow {
    let before = event.magnitude;
    let (flow, after) = run_rules(
        sim,
        guard,
        def,
        event,
        #[inline(always)]
        |sim, rule, event| apply_rule(sim, guard.effect, rule, event),
    );
    if after != before || flow == Flow::Cancel {
        note_adjustment(sim, guard, def, event, before, after);
    }
    flow
}

/// Gives each of an interceptor's rules to `apply`, starts its rest, and notes its `then` steps.
/// Returns the amount that it left, too.
#[inline(always)]
pub(super) fn run_rules(
    sim: &mut Sim<'_>,
    guard: Guard,
    def: &InterceptorDef,
    event: &mut Payload,
    apply: impl Fn(&mut Sim<'_>, &Rule, &mut Payload),
) -> (Flow, f64) {
    let before = event.magnitude;
    let mut after = before;
    let mut flow = Flow::Continue;
    for rule in &def.rules {
        match rule {
            // The rules after it still run, so that a parry can also spend itself.
            Rule::Cancel => flow = Flow::Cancel,
            _ => apply(sim, rule, event),
        }
        after = if flow == Flow::Cancel {
            0.0
        } else {
            event.magnitude
        };
        event.change = (after - before).abs();
    }
    if let Some(cooldown) = &def.cooldown {
        start_internal_cooldown(sim, Host::Effect(guard.effect), cooldown, event);
    }

    let interception = &mut sim.scratch.interception;
    let change = std::mem::take(&mut event.change);
    if let Some(steps) = def.then {
        interception.follow_ups.push((guard.effect, steps, change));
    }
    (flow, after)
}

#[inline(always)]
pub(super) fn note_adjustment(
    sim: &mut Sim<'_>,
    guard: Guard,
    def: &InterceptorDef,
    event: &mut Payload,
    before: f64,
    after: f64,
) {
    sim.scratch.interception.adjustments.push(Adjustment {
        stage: def.stage,
        effect: guard.def,
        before,
        after,
    });
    match def.stage {
        Stage::Mitigate => event.outcome.mitigated += before - after,
        Stage::Absorb => event.outcome.absorbed += before - after,
        Stage::Avoid | Stage::Amplify | Stage::Lethal => {}
    }
}

#[inline(always)]
pub(super) fn apply_rule(
    sim: &mut Sim<'_>,
    handle: EffectHandle,
    rule: &Rule,
    event: &mut Payload,
) {
    match rule {
        Rule::Amount(amount) => {
            let amount = number(sim, handle, amount, event);
            set_amount(sim, handle, event, amount);
        }
        Rule::Scale(factor) => {
            let amount = event.magnitude * number(sim, handle, factor, event);
            set_amount(sim, handle, event, amount);
        }
        Rule::Absorb { store, ratio } => match number(sim, handle, ratio, event) {
            ratio if !ratio.is_finite() => note_not_finite(sim, handle),
            ratio if ratio > 0.0 => event.magnitude = absorb(sim, handle, *store, ratio, event),
            _ => {}
        },
        Rule::Set(slot, value) => set_variable(sim, handle, *slot, value, event),
        Rule::Tag(tag) => add_tag(sim, *tag, event),
        Rule::Apply(effect, with) => queue_application(sim, handle, *effect, with, event),
        Rule::Cast(rule) => super::cast_rules::apply(sim, handle, rule, event),
        Rule::UseUp => sim.queue_urgent(Urgent::UseUp(handle)),
        Rule::Cancel => {}
        Rule::Parts(_) => debug_assert!(false, "a hit is given parts before such a rule runs"),
    }
}

#[inline(always)]
fn number(sim: &Sim<'_>, handle: EffectHandle, expr: &Expr, event: &Payload) -> f64 {
    match expr.constant() {
        Some(number) => number,
        None => expr.number(
            &sim.reader()
                .eval_effect(&sim.state.effects[handle])
                .with_event(event),
        ),
    }
}

/// An amount that is not finite is reported, and changes nothing.
#[inline(always)]
fn set_amount(sim: &Sim<'_>, handle: EffectHandle, event: &mut Payload, amount: f64) {
    if amount.is_finite() {
        event.magnitude = if amount > 0.0 { amount } else { 0.0 };
    } else {
        note_not_finite(sim, handle);
    }
}

#[cold]
#[inline(never)]
fn note_not_finite(sim: &Sim<'_>, handle: EffectHandle) {
    sim.eval(handle).note_not_finite();
}

#[inline(never)]
fn set_variable(sim: &mut Sim<'_>, handle: EffectHandle, slot: u16, value: &Expr, event: &Payload) {
    let eval = sim.eval(handle).with_event(event);
    let mut value = eval.value(value);
    // A shield can be kept by hand, and must run out as one that `Absorb` spends does.
    if let (Value::Number(new), Some(old)) = (&mut value, eval.owned.get(usize::from(slot))) {
        *new = attributes::round_to(0.0, old.number(), *new, f64::INFINITY);
    }
    sim.set_variable(handle.into(), Slot::Owned(slot), value);
}

#[inline(never)]
fn add_tag(sim: &mut Sim<'_>, tag: TagId, event: &mut Payload) {
    if !event.tags.contains(&tag) {
        event.tags = sim
            .scratch
            .tags
            .short(event.tags.iter().copied().chain([tag]));
    }
}

/// Has `effect` follow the hit, on the interceptor's own actor.
#[inline(never)]
fn queue_application(
    sim: &mut Sim<'_>,
    handle: EffectHandle,
    effect: EffectId,
    with: &[(u16, Expr)],
    event: &Payload,
) {
    if let Some(values) = given_values(&sim.eval(handle).with_event(event), with) {
        let mut given = sim.scratch.given.take();
        given.extend(values);
        sim.queue_urgent(Urgent::FollowUp(handle, effect, given));
    }
}

/// Spends a shield inside the hit, so that the next one finds less. Each point of the store stops
/// `ratio` of the amount. Returns what is left of the amount.
#[inline(never)]
fn absorb(sim: &mut Sim<'_>, handle: EffectHandle, store: Store, ratio: f64, hit: &Payload) -> f64 {
    let effect = &sim.state.effects[handle];
    let actor = effect.target;
    let (held, floor, size) = match store {
        Store::Variable(slot) => (
            effect.variables[usize::from(slot)].number(),
            0.0,
            f64::INFINITY,
        ),
        Store::Attribute(attribute) => {
            let min = attributes::minimum(sim.reader(), actor, &sim.defs.attributes[attribute]);
            let cell = sim.state.attributes.get(actor, attribute);
            (cell.base, min.unwrap_or(0.0), cell.max)
        }
    };
    let amount = hit.magnitude;
    if held <= floor {
        return amount;
    }
    // A hit that matches the shield but for rounding leaves no sliver of either.
    let capacity = (held - floor) * ratio;
    let rounding = attributes::rounding_error(capacity, size * ratio);
    let left = match amount > 0.0 && amount >= capacity - rounding {
        true => floor,
        false => (held - amount / ratio).max(floor),
    };
    let unabsorbed = if amount > capacity + rounding {
        amount - capacity
    } else {
        0.0
    };
    match store {
        Store::Variable(slot) => sim.set_variable(handle.into(), Slot::Owned(slot), left.into()),
        Store::Attribute(attribute) => {
            attributes::set_base(sim, actor, attribute, left, hit.instigator)
        }
    }
    unabsorbed
}

/// Queues the `then` steps of the interceptors that fired, with the event as it ended.
#[inline(always)]
pub(crate) fn queue_interceptor_steps(sim: &mut Sim<'_>, event: &Payload) {
    if !sim.scratch.interception.follow_ups.is_empty() {
        queue_follow_ups(sim, event);
    }
}

#[inline(never)]
fn queue_follow_ups(sim: &mut Sim<'_>, event: &Payload) {
    for index in 0..sim.scratch.interception.follow_ups.len() {
        let (handle, steps, change) = sim.scratch.interception.follow_ups[index];
        let wearer = Value::Object(sim.state.effects[handle].target);
        let seen = sim.scratch.interception.seen_by_follow_ups.get(index);
        let event = Payload {
            change,
            ..seen.unwrap_or(event).clone()
        };
        sim.queue_event_hook(steps, Host::Effect(handle), wearer, event);
    }
    sim.scratch.interception.follow_ups.clear();
    sim.scratch.interception.seen_by_follow_ups.clear();
}
