//! Applies an effect: immunity, interceptors, requirements, chance, then apply or stack.

use smallvec::SmallVec;

use super::intercept::Pending;
use super::{buff, intercept, lasting, stacking, timing};
use crate::base::events::{EffectRefusal, EventKind};
use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::hints::otherwise;
use crate::base::ids::{EffectId, TagId};
use crate::base::limits;
use crate::base::shared::Shared;
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::content::{EffectDef, Intercepted, Lifetime, Shortcut, Start, Topic};
use crate::sim::{Change, Eval, Sim, SourceSnapshot, Urgent};
use crate::state::{ActiveEffect, Host, Life, Origin, Payload, Status};

/// Nothing lasts or repeats in less, so that no chain of deadlines can stay at one instant.
pub(super) const SHORTEST: Time = Time::from_millis(1);

#[derive(Clone, Copy)]
pub(crate) struct Application<'a> {
    pub effect: EffectId,
    pub target: ObjectId,
    pub source: Option<ObjectId>,
    pub origin: Origin,
    pub level: f64,
    pub stacks: u32,
    /// In place of the definition's.
    pub duration: Option<Time>,
    pub given: &'a [(u16, Value)],
    pub tags: &'a [TagId],
    /// The source as it was when the spec was made, for snapshots.
    pub frozen: Option<&'a SourceSnapshot>,
}

impl Application<'_> {
    #[inline]
    pub fn new(effect: EffectId, target: ObjectId, source: Option<ObjectId>, level: f64) -> Self {
        let origin = Origin::default();
        Self {
            effect,
            target,
            source,
            origin,
            level,
            stacks: 1,
            duration: None,
            given: &[],
            tags: &[],
            frozen: None,
        }
    }

    /// The effect as it starts out: not yet active, with no times, variables or extra tags.
    #[inline(always)]
    pub fn begun(&self, now: Time) -> ActiveEffect {
        ActiveEffect {
            def: self.effect,
            status: Status::Inhibited,
            stacks: self.stacks.max(1),
            target: self.target,
            source: self.source,
            origin: Origin {
                effect: Some(self.effect),
                ..self.origin
            },
            level: self.level,
            started: now,
            duration: Time::MAX,
            ends: Time::MAX,
            period: Time::MAX,
            next_period: Time::MAX,
            has_parting_stack: false,
            variables: Vec::new(),
            extra_tags: Shared::EMPTY,
            cues: SmallVec::new(),
        }
    }
}

pub(super) type Applied = Result<Option<EffectHandle>, EffectRefusal>;

/// Returns the handle of a lasting effect, or of the stack that it joined.
pub(crate) fn apply(sim: &mut Sim<'_>, application: &Application<'_>) -> Applied {
    if let Shortcut::Buff(duration) = sim.defs.shortcuts.effect(application.effect)
        && let Some(handle) = buff::put_on_buff(sim, application, duration)
    {
        return Ok(Some(handle));
    }
    otherwise(|| apply_in_full(sim, application))
}

#[inline(never)]
fn apply_in_full(sim: &mut Sim<'_>, application: &Application<'_>) -> Applied {
    let applied = try_effect(sim, application);
    if let (Err(reason), Some(_)) = (&applied, sim.state.actor(application.target)) {
        let (effect, reason) = (application.effect, reason.clone());
        sim.emit(
            Some(application.target),
            EventKind::EffectRefused { effect, reason },
        );
    }
    applied
}

fn try_effect(sim: &mut Sim<'_>, application: &Application<'_>) -> Applied {
    let def = &sim.defs.effects[application.effect];
    let target = sim
        .state
        .actor(application.target)
        .ok_or(EffectRefusal::Unknown)?;
    if target.life == Life::Dead && !def.survives_death {
        return Err(EffectRefusal::Dead);
    }
    let is_full =
        target.effects.len() >= limits::PER_ACTOR || sim.state.effects.len() >= limits::RECORDS;
    for (slot, variable) in (0..).zip(&def.variables) {
        if matches!(variable.start, Start::Required)
            && !application.given.iter().any(|given| given.0 == slot)
        {
            return Err(EffectRefusal::MissingValue(variable.name.clone()));
        }
    }
    let mut effect = build_effect(sim, def, application)?;
    let stack = def
        .stacking
        .as_ref()
        .and_then(|stacking| Some((stacking::stack_for(sim, &effect, stacking)?, stacking)));
    let admitted = if !sim.charge_work(1) || is_full && def.is_lasting() && stack.is_none() {
        Err(EffectRefusal::Limit)
    } else {
        admit_effect(sim, def, &mut effect)
    };
    match (admitted, stack) {
        (Ok(()), Some((stack, stacking))) => stacking::restack(sim, stack, def, stacking, effect),
        (Ok(()), None) => Ok(attach(sim, def, effect)),
        (Err(refusal), _) => {
            sim.scratch.values.give(effect.variables);
            Err(refusal)
        }
    }
}

fn build_effect(
    sim: &mut Sim<'_>,
    def: &EffectDef,
    application: &Application<'_>,
) -> Result<ActiveEffect, EffectRefusal> {
    let mut draft = application.begun(sim.now());
    draft.extra_tags = sim.scratch.tags.share(application.tags.iter().copied());
    let eval = || Eval {
        frozen: application.frozen,
        ..sim.reader().eval_effect(&draft)
    };
    draft.variables = sim.start_variables(&def.variables, application.given, eval, false);
    let seconds = |expr: &crate::content::expr::Expr| {
        let seconds = expr
            .constant()
            .or_else(|| sim.reader().eval_effect(&draft).number(expr));
        seconds.map(Time::from_secs).ok_or(EffectRefusal::NotFinite)
    };
    let duration = match (&def.lifetime, application.duration) {
        (Lifetime::Instant, _) | (Lifetime::Infinite, None) => Time::MAX,
        (_, Some(duration)) => duration,
        (Lifetime::Timed(expr), None) => seconds(expr)?,
    };
    let period = def
        .period
        .as_ref()
        .map_or(Ok(Time::MAX), |period| seconds(&period.seconds))?;
    (draft.duration, draft.period) = (duration.max(SHORTEST), period.max(SHORTEST));
    Ok(draft)
}

fn admit_effect(
    sim: &mut Sim<'_>,
    def: &EffectDef,
    effect: &mut ActiveEffect,
) -> Result<(), EffectRefusal> {
    if !intercept::is_guarded(sim.reader(), effect.target, effect.source) {
        return check_requirements(sim, def, effect);
    }
    if let Some(immunity) = find_immunity(sim, effect) {
        return Err(EffectRefusal::Immune(immunity));
    }
    let seconds = match effect.duration {
        Time::MAX => 0.0,
        duration => duration.as_secs(),
    };
    let mut pending = Pending::new(
        Intercepted::Effect,
        None,
        effect_payload(sim, effect, seconds),
    );
    pending.event.outcome.raw = seconds;
    let admitted = intercept_effect(sim, effect, &mut pending)
        .and_then(|()| check_requirements(sim, def, effect));
    pending.event.outcome.landed = admitted.is_ok();
    intercept::queue_interceptor_steps(sim, &pending);
    admitted
}

fn check_requirements(
    sim: &Sim<'_>,
    def: &EffectDef,
    effect: &ActiveEffect,
) -> Result<(), EffectRefusal> {
    if def.requires.is_some() || def.chance.is_some() {
        let eval = sim.reader().eval_effect(effect);
        if !eval.allows(&def.requires) {
            return Err(EffectRefusal::Requirement);
        }
        if def
            .chance
            .as_ref()
            .is_some_and(|chance| !sim.cells.chance(eval.number(chance).unwrap_or(0.0)))
        {
            return Err(EffectRefusal::Chance);
        }
    }
    Ok(())
}

pub(crate) fn find_immunity(sim: &Sim<'_>, effect: &ActiveEffect) -> Option<EffectId> {
    let guards = sim.state.objects.get(effect.target)?.guards.iter();
    guards
        .filter_map(|&guard| Some(sim.state.effects.get(guard)?.def))
        .find(|&guard| {
            let query = sim.defs.effects[guard].immune_to.as_ref();
            query.is_some_and(|it| effect.matches(sim.defs, it))
        })
}

fn intercept_effect(
    sim: &mut Sim<'_>,
    effect: &mut ActiveEffect,
    pending: &mut Pending,
) -> Result<(), EffectRefusal> {
    let (seconds, known) = (pending.event.magnitude, pending.event.tags.len());
    intercept::intercept(sim, pending, f64::INFINITY);
    if let Some(canceller) = pending.cancelled_by {
        return Err(EffectRefusal::Intercepted(canceller));
    }
    if effect.duration < Time::MAX && pending.event.magnitude != seconds {
        effect.duration = Time::from_secs(pending.event.magnitude);
        // Shortened to nothing, a stun must not land for an instant and break a cast.
        if let (Time::ZERO, Some(last)) = (effect.duration, pending.adjustments.last()) {
            return Err(EffectRefusal::Intercepted(last.effect));
        }
    }
    if pending.event.tags.len() > known {
        effect.extra_tags = sim.scratch.tags.share(
            effect
                .extra_tags
                .iter()
                .chain(&pending.event.tags[known..])
                .copied(),
        );
    }
    Ok(())
}

/// What listeners and interceptors are told of an effect.
fn effect_payload(sim: &mut Sim<'_>, effect: &ActiveEffect, magnitude: f64) -> Payload {
    let def = &sim.defs.effects[effect.def];
    let tags = sim.scratch.tags.share(
        def.tags
            .iter()
            .chain(&def.grants)
            .chain(&*effect.extra_tags)
            .copied(),
    );
    Payload {
        instigator: effect.source,
        target: Some(effect.target),
        magnitude,
        tags,
        ..Payload::default()
    }
}

#[inline]
pub(super) fn signal_effect(
    sim: &mut Sim<'_>,
    handle: EffectHandle,
    target: ObjectId,
    topic: Topic,
) {
    sim.signal(target, topic, |sim| {
        let Some(effect) = sim.state.effects.get_mut(handle) else {
            return Payload::default();
        };
        // The variables are left behind, so that the copy allocates nothing.
        let copy = ActiveEffect {
            variables: Vec::new(),
            extra_tags: effect.extra_tags.clone(),
            cues: SmallVec::new(),
            ..*effect
        };
        effect_payload(sim, &copy, copy.stacks.into())
    });
}

fn attach(sim: &mut Sim<'_>, def: &EffectDef, mut effect: ActiveEffect) -> Option<EffectHandle> {
    let limit = def
        .stacking
        .as_ref()
        .map_or(u32::MAX, |stacking| stacking.limit);
    let excess = effect.stacks.saturating_sub(limit);
    effect.stacks -= excess;
    effect.status = if def.is_lasting() {
        Status::Inhibited
    } else {
        Status::Lapsed
    };
    let ActiveEffect {
        def: id,
        target,
        source,
        stacks,
        duration,
        ..
    } = effect;
    let handle = sim.state.effects.insert(effect);
    let (lasting, source) = (
        def.is_lasting().then_some(handle),
        source.and_then(|id| sim.state.entity_of(id)),
    );
    let key = sim.emit(
        Some(target),
        EventKind::EffectApplied {
            effect: id,
            handle: lasting,
            source,
            stacks,
        },
    );
    sim.state.effects.get_mut(handle)?.origin.cause = Some(key);
    sim.with_cause(Some(key), |sim| {
        if let Some(object) = sim
            .state
            .objects
            .get_mut(target)
            .filter(|_| def.is_lasting())
        {
            object.effects.push(handle);
            timing::set_end(sim, handle, sim.now() + duration);
            lasting::refresh(sim, handle, true);
            timing::restart_period(
                sim,
                handle,
                def.period.as_ref().is_some_and(|period| period.at_once),
            );
        } else {
            sim.scratch.pending_free.push(Host::Effect(handle));
            timing::execute_effect(sim, handle, stacks);
        }
        finish_application(sim, handle, def, target, id);
        if let Some(stacking) = def.stacking.as_ref().filter(|_| excess > 0) {
            stacking::overflow(sim, handle, stacking, excess);
        }
    });
    lasting
}

#[inline]
pub(super) fn finish_application(
    sim: &mut Sim<'_>,
    handle: EffectHandle,
    def: &EffectDef,
    target: ObjectId,
    id: EffectId,
) {
    sim.notify_watchers(target, Change::EFFECTS);
    if def.removes.is_some() {
        sim.queue_urgent(Urgent::RemoveOthers(handle));
    }
    def.follow_ups
        .iter()
        .for_each(|&next| sim.queue_urgent(Urgent::FollowUp(handle, next)));
    sim.queue_hook(def.on_apply, Host::Effect(handle), Value::Object(target));
    signal_effect(sim, handle, target, Topic::EffectApplied(Some(id)));
}

pub(crate) fn apply_follow_up(sim: &mut Sim<'_>, first: EffectHandle, next: EffectId) {
    if let Some(&ActiveEffect {
        target,
        source,
        level,
        origin,
        ..
    }) = sim.state.effects.get(first)
        && sim.extend_chain(target, crate::sim::LoopMember::Effect(next))
    {
        _ = apply(
            sim,
            &Application {
                origin,
                ..Application::new(next, target, source, level)
            },
        );
    }
}
