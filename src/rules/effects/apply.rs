//! Applies an effect: immunity, interceptors, requirements, chance, and then attach or stack.

use super::{Application, active, intercept, stacking, timing};
use crate::base::events::{EffectRefusal, EventKind};
use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::ids::EffectId;
use crate::base::limits::Limit;
use crate::base::time::Time;
use crate::content::expr::{Expr, Value};
use crate::content::{Defs, EffectDef, Intercepted, Lifetime, Start, Topic};
use crate::sim::{Change, Dirty, Eval, LoopMember, Scratch, Sim, Urgent};
use crate::state::{ActiveEffect, GuardKind, HeaderFlags, Host, Life, Payload, Status};

/// Nothing lasts or repeats in less, so that no chain of deadlines can stay at one instant.
pub(super) const SHORTEST: Time = Time::from_millis(1);

/// As [`apply`], for a caller with no use for the reason: an event has told the game.
pub(crate) fn try_apply(sim: &mut Sim<'_>, application: &Application<'_>) -> Option<EffectHandle> {
    apply(sim, application).unwrap_or(None)
}

/// Returns the handle of a lasting effect, or of the stack that it joined.
pub(crate) fn apply(
    sim: &mut Sim<'_>,
    application: &Application<'_>,
) -> Result<Option<EffectHandle>, EffectRefusal> {
    if !sim.state.is_actor(application.target) || sim.read_scratch.is_stand_in(application.target) {
        return Err(EffectRefusal::Unknown);
    }
    let def = &sim.defs.effects[application.effect];
    let mut effect = application.begun(sim.now());
    let reason = match admit(sim, def, application, &mut effect) {
        Ok(None) => return Ok(attach(sim, def, effect)),
        Ok(Some(stack)) if stacking::join(sim, stack, def, &mut effect) => {
            sim.scratch.values.give(effect.variables);
            return Ok(Some(stack));
        }
        Ok(Some(_)) => EffectRefusal::StackFull,
        Err(reason) => reason,
    };
    sim.scratch.values.give(effect.variables);
    let refused = EventKind::EffectRefused {
        effect: application.effect,
        reason: reason.clone(),
    };
    sim.emit(Some(application.target), refused);
    Err(reason)
}

/// Fills in `effect`, and decides whether it may land. Returns the stack that it is to join.
#[inline(always)]
fn admit(
    sim: &mut Sim<'_>,
    def: &EffectDef,
    application: &Application<'_>,
    effect: &mut ActiveEffect,
) -> Result<Option<EffectHandle>, EffectRefusal> {
    let target = &sim.state.objects[effect.target];
    if target.life == Life::Dead && !def.survives_death {
        return Err(EffectRefusal::Dead);
    }
    let filled = Limit::filled_by_records(target.effects.len(), sim.state.effects.len());
    fill_values(sim, def, application, effect)?;
    let period = fill_duration(sim, def, application.duration, effect)?;
    let stack = stacking::find_stack(sim, def, effect.def, effect.target, effect.source);
    if !sim.charge_work(1) {
        return Err(EffectRefusal::Limit);
    }
    if let Some(limit) = filled
        && def.is_lasting()
        && stack.is_none()
    {
        sim.limit_reached(Some(effect.target), limit, "lasting effects");
        return Err(EffectRefusal::Limit);
    }
    if let Some(immunity) = find_immunity(sim, effect) {
        return Err(EffectRefusal::Immune(immunity));
    }
    match intercept::find_interceptors(sim, Intercepted::Effect, None, effect.source, effect.target)
    {
        true => intercept_and_check(sim, def, effect)?,
        false if def.requires.is_none() && def.chance.is_none() => {}
        false => check_requirements(sim, def, effect)?,
    }
    // Interceptors have had their say on the duration, which the ticks must fit.
    if let Some(seconds) = period {
        effect.period = Time::period_within(seconds, effect.duration);
    }
    Ok(stack)
}

#[inline(always)]
pub(super) fn fill_values(
    sim: &mut Sim<'_>,
    def: &EffectDef,
    application: &Application<'_>,
    effect: &mut ActiveEffect,
) -> Result<(), EffectRefusal> {
    if !application.tags.is_empty() {
        effect.extra_tags = sim.scratch.tags.short(application.tags.iter().copied());
    }
    if def.variables.is_empty() {
        return Ok(());
    }
    for (slot, variable) in (0..).zip(&def.variables) {
        let is_given = || application.given.iter().any(|(given, _)| *given == slot);
        if matches!(variable.start, Start::Required) && !is_given() {
            return Err(EffectRefusal::MissingValue(variable.name.clone()));
        }
    }
    let eval = || Eval {
        source_snapshot: application.source_snapshot,
        ..sim.reader().eval_effect(effect)
    };
    effect.variables = sim.start_variables(&def.variables, application.given, eval, false);
    Ok(())
}

/// `duration` stands in for the definition's. Returns the period in seconds, not yet rounded.
#[inline(always)]
pub(super) fn fill_duration(
    sim: &Sim<'_>,
    def: &EffectDef,
    duration: Option<Time>,
    effect: &mut ActiveEffect,
) -> Result<Option<f64>, EffectRefusal> {
    let seconds = |expr: &Expr| {
        let seconds = expr
            .constant()
            .or_else(|| sim.reader().eval_effect(effect).number(expr));
        seconds.ok_or(EffectRefusal::NotFinite)
    };
    let duration = match (&def.lifetime, duration) {
        (Lifetime::Instant, _) | (Lifetime::Infinite, None) => Time::MAX,
        (_, Some(duration)) => duration,
        (Lifetime::Timed(expr), None) => Time::from_secs(seconds(expr)?),
    };
    let period = def
        .period
        .as_ref()
        .map(|period| seconds(&period.seconds))
        .transpose()?;
    effect.duration = duration.max(SHORTEST);
    Ok(period)
}

/// The oldest of the target's effects that makes it immune to this one.
#[inline]
pub(super) fn find_immunity(sim: &Sim<'_>, effect: &ActiveEffect) -> Option<EffectId> {
    if !sim
        .state
        .has_flag(effect.target, HeaderFlags::GUARDS_EFFECTS)
    {
        return None;
    }
    let guards = sim.state.objects[effect.target].guards.iter();
    let mut immunities = guards
        .filter(|guard| guard.kind == GuardKind::IMMUNITY)
        .map(|guard| guard.def);
    immunities.find(|&immunity| {
        let query = sim.defs.effects[immunity].immune_to.as_ref();
        query.is_some_and(|query| effect.matches(sim.defs, query))
    })
}

/// Runs the interceptors that have been found. Their `then` steps hear whether the effect landed.
#[inline(never)]
fn intercept_and_check(
    sim: &mut Sim<'_>,
    def: &EffectDef,
    effect: &mut ActiveEffect,
) -> Result<(), EffectRefusal> {
    let seconds = match effect.duration {
        Time::MAX => 0.0,
        duration => duration.as_secs(),
    };
    let mut event = payload(sim.defs, sim.scratch, effect, seconds);
    event.outcome.raw = seconds;
    let admitted = run_interceptors(sim, effect, &mut event)
        .and_then(|()| check_requirements(sim, def, effect));
    event.outcome.landed = admitted.is_ok();
    intercept::queue_interceptor_steps(sim, &event);
    admitted
}

/// Gives `effect` the duration and the tags that interceptors leave in `event`.
fn run_interceptors(
    sim: &mut Sim<'_>,
    effect: &mut ActiveEffect,
    event: &mut Payload,
) -> Result<(), EffectRefusal> {
    let seconds = event.magnitude;
    let own_tags = event.tags.len();
    if let Some(canceller) = intercept::intercept(sim, event, f64::INFINITY) {
        return Err(EffectRefusal::Intercepted(canceller));
    }
    if effect.duration < Time::MAX && event.magnitude != seconds {
        effect.duration = Time::from_secs(event.magnitude);
        // Shortened to nothing, a stun must not land for an instant and break a cast.
        if effect.duration == Time::ZERO
            && let Some(last) = sim.scratch.interception.adjustments.last()
        {
            return Err(EffectRefusal::Intercepted(last.effect));
        }
    }
    let added = &event.tags[own_tags..];
    if !added.is_empty() {
        effect.extra_tags = sim
            .scratch
            .tags
            .short(effect.extra_tags.iter().chain(added).copied());
    }
    Ok(())
}

/// The chance comes last, so that an effect which could not land draws no roll.
#[inline]
fn check_requirements(
    sim: &Sim<'_>,
    def: &EffectDef,
    effect: &ActiveEffect,
) -> Result<(), EffectRefusal> {
    let eval = sim.reader().eval_effect(effect);
    if !eval.allows(&def.requires) {
        return Err(EffectRefusal::Requirement);
    }
    if !passes_chance(&eval, def) {
        return Err(EffectRefusal::Chance);
    }
    Ok(())
}

/// Rolls for the effect's `chance`, if it has one.
#[inline]
pub(super) fn passes_chance(eval: &Eval<'_>, def: &EffectDef) -> bool {
    def.chance.as_ref().is_none_or(|chance| {
        let probability = eval.number(chance).unwrap_or(0.0);
        eval.reader.read_scratch.chance(probability)
    })
}

/// What listeners and interceptors are told of an effect.
pub(super) fn payload(
    defs: &Defs,
    scratch: &mut Scratch,
    effect: &ActiveEffect,
    magnitude: f64,
) -> Payload {
    let def = &defs.effects[effect.def];
    let tags = def
        .tags
        .iter()
        .chain(&def.grants)
        .chain(&*effect.extra_tags);
    Payload {
        instigator: effect.source,
        target: Some(effect.target),
        magnitude,
        from_ability: defs.remembered(effect.origin.ability),
        tags: scratch.tags.short(tags.copied()),
        ..Payload::default()
    }
}

/// Tells the target's triggers about an effect. The event's magnitude is its stacks.
#[inline(always)]
pub(super) fn signal(sim: &mut Sim<'_>, handle: EffectHandle, target: ObjectId, topic: Topic) {
    sim.signal(target, topic, |sim| {
        let effect = &sim.state.effects[handle];
        payload(sim.defs, sim.scratch, effect, effect.stacks.into())
    });
}

/// Puts a new effect on its target, or executes an instant one. Returns a lasting one's handle.
#[inline(always)]
fn attach(sim: &mut Sim<'_>, def: &EffectDef, mut effect: ActiveEffect) -> Option<EffectHandle> {
    let limit = def
        .stacking
        .as_ref()
        .map_or(u32::MAX, |rules| stacking::limit(sim, rules, &effect));
    let excess = effect.stacks.saturating_sub(limit);
    effect.stacks -= excess;
    if !def.is_lasting() {
        effect.status = Status::Lapsed;
    }
    let ActiveEffect {
        def: id,
        target,
        stacks,
        duration,
        ..
    } = effect;
    let handle = sim.state.effects.next_handle();
    let lasting = def.is_lasting().then_some(handle);
    let applied = EventKind::EffectApplied {
        effect: id,
        handle: lasting,
        source: effect.source.and_then(|source| sim.state.entity_of(source)),
        stacks,
    };
    let key = sim.emit(Some(target), applied);
    effect.origin.cause = Some(key);
    sim.state.effects.insert(effect);

    sim.with_cause(Some(key), |sim| {
        if def.is_lasting() {
            sim.state.objects[target].effects.push(handle);
            timing::set_end(sim, handle, sim.now() + duration);
            active::start(sim, handle);
            if let Some(period) = &def.period {
                timing::restart_period(sim, handle, period.at_once);
            }
        } else {
            sim.scratch.pending_free.push(Host::Effect(handle));
            timing::execute(sim, handle, stacks);
        }
        finish_application(sim, handle, id, target);
        if excess > 0 {
            stacking::overflow(sim, handle, excess);
        }
    });
    lasting
}

/// Queues what follows every application, whether it attached or stacked.
#[inline(always)]
pub(super) fn finish_application(
    sim: &mut Sim<'_>,
    handle: EffectHandle,
    id: EffectId,
    target: ObjectId,
) {
    let def = &sim.defs.effects[id];
    sim.notify_watchers(target, Change::EFFECTS);
    sim.mark_filter_dirty(target, Dirty::EFFECTS);
    if def.removes.is_some() {
        sim.queue_urgent(Urgent::RemoveOthers(handle));
    }
    for &next in &def.follow_ups {
        sim.queue_urgent(Urgent::FollowUp(handle, next, Vec::new()));
    }
    sim.queue_hook(def.on_apply, Host::Effect(handle), Value::Object(target));
    signal(sim, handle, target, Topic::EffectApplied(Some(id)));
}

/// Applies `next` from the same source to the same target as `first`, at its level.
pub(crate) fn apply_follow_up(
    sim: &mut Sim<'_>,
    first: EffectHandle,
    next: EffectId,
    given: &[(u16, Value)],
) {
    let first = &sim.state.effects[first];
    let application = Application {
        origin: first.origin,
        given,
        ..Application::new(next, first.target, first.source, first.level)
    };
    if sim.extend_chain(application.target, LoopMember::Effect(next)) {
        try_apply(sim, &application);
    }
}
