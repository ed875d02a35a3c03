//! Applies an effect: immunity, interceptors, requirements, chance, then apply or stack.

use smallvec::SmallVec;

use super::intercept::Pending;
use crate::content::{EffectDef, Intercepted, Lifetime, Shortcut, Start, Topic};
use crate::events::{EffectRefusal, EventKind};
use crate::expr::Value;
use crate::handles::{EffectHandle, ThingId};
use crate::hints::otherwise;
use crate::ids::{EffectId, TagId};
use crate::limits;
use crate::shared::Shared;
use crate::sim::{Change, Eval, Frozen, Sim, Urgent};
use crate::state::{ActiveEffect, Host, Life, Origin, Payload, Status};
use crate::time::Time;

/// Nothing lasts or repeats in less, so that no chain of deadlines can stay at one instant.
pub(super) const SHORTEST: Time = Time::from_millis(1);

#[derive(Clone, Copy)]
pub(crate) struct Application<'a> {
    pub effect: EffectId,
    pub target: ThingId,
    pub source: Option<ThingId>,
    pub origin: Origin,
    pub level: f64,
    pub stacks: u32,
    /// In place of the definition's.
    pub duration: Option<Time>,
    pub given: &'a [(u16, Value)],
    pub tags: &'a [TagId],
    /// The source as it was when the spec was made, for snapshots.
    pub frozen: Option<&'a Frozen>,
}

impl Application<'_> {
    #[inline]
    pub fn new(effect: EffectId, target: ThingId, source: Option<ThingId>, level: f64) -> Self {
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

impl Sim<'_> {
    /// Returns the handle of a lasting effect, or of the stack that it joined.
    pub fn apply_effect(&mut self, application: &Application<'_>) -> Applied {
        if let Shortcut::Buff(duration) = self.defs.shortcuts.effect(application.effect)
            && let Some(handle) = self.put_on_buff(application, duration)
        {
            return Ok(Some(handle));
        }
        otherwise(|| self.apply_in_full(application))
    }

    #[inline(never)]
    fn apply_in_full(&mut self, application: &Application<'_>) -> Applied {
        let applied = self.try_effect(application);
        if let (Err(reason), Some(_)) = (&applied, self.state.actor(application.target)) {
            let (effect, reason) = (application.effect, reason.clone());
            self.emit(
                Some(application.target),
                EventKind::EffectRefused { effect, reason },
            );
        }
        applied
    }

    fn try_effect(&mut self, application: &Application<'_>) -> Applied {
        let def = &self.defs.effects[application.effect];
        let target = self
            .state
            .actor(application.target)
            .ok_or(EffectRefusal::Unknown)?;
        if target.life == Life::Dead && !def.survives_death {
            return Err(EffectRefusal::Dead);
        }
        let is_full = target.effects.len() >= limits::PER_ACTOR
            || self.state.effects.len() >= limits::RECORDS;
        for (slot, variable) in (0..).zip(&def.variables) {
            if matches!(variable.start, Start::Required)
                && !application.given.iter().any(|given| given.0 == slot)
            {
                return Err(EffectRefusal::MissingValue(variable.name.clone()));
            }
        }
        let mut effect = self.draft(def, application)?;
        let stack = def
            .stacking
            .as_ref()
            .and_then(|stacking| Some((self.stack_for(&effect, stacking)?, stacking)));
        let admitted = if !self.spend(1) || is_full && def.is_lasting() && stack.is_none() {
            Err(EffectRefusal::Limit)
        } else {
            self.admit_effect(def, &mut effect)
        };
        match (admitted, stack) {
            (Ok(()), Some((stack, stacking))) => self.restack(stack, def, stacking, effect),
            (Ok(()), None) => Ok(self.attach(def, effect)),
            (Err(refusal), _) => {
                self.scratch.values.give(effect.variables);
                Err(refusal)
            }
        }
    }

    fn draft(
        &mut self,
        def: &EffectDef,
        application: &Application<'_>,
    ) -> Result<ActiveEffect, EffectRefusal> {
        let mut draft = application.begun(self.now());
        draft.extra_tags = self.scratch.tags.share(application.tags.iter().copied());
        let eval = || Eval {
            frozen: application.frozen,
            ..self.look().at_effect(&draft)
        };
        draft.variables = self.start_variables(&def.variables, application.given, eval, false);
        let seconds = |expr: &crate::expr::Expr| {
            let seconds = expr
                .constant()
                .or_else(|| self.look().at_effect(&draft).number(expr));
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
        &mut self,
        def: &EffectDef,
        effect: &mut ActiveEffect,
    ) -> Result<(), EffectRefusal> {
        if !self.look().is_guarded(effect.target, effect.source) {
            return self.check_requirements(def, effect);
        }
        if let Some(immunity) = self.immunity(effect) {
            return Err(EffectRefusal::Immune(immunity));
        }
        let seconds = match effect.duration {
            Time::MAX => 0.0,
            duration => duration.as_secs(),
        };
        let mut pending = Pending::new(Intercepted::Effect, None, self.about(effect, seconds));
        pending.event.outcome.raw = seconds;
        let admitted = self
            .intercept_effect(effect, &mut pending)
            .and_then(|()| self.check_requirements(def, effect));
        pending.event.outcome.landed = admitted.is_ok();
        self.follow_interceptors(&pending);
        admitted
    }

    fn check_requirements(
        &self,
        def: &EffectDef,
        effect: &ActiveEffect,
    ) -> Result<(), EffectRefusal> {
        if def.requires.is_some() || def.chance.is_some() {
            let eval = self.look().at_effect(effect);
            if !eval.allows(&def.requires) {
                return Err(EffectRefusal::Requirement);
            }
            if def
                .chance
                .as_ref()
                .is_some_and(|chance| !self.cells.chance(eval.number(chance).unwrap_or(0.0)))
            {
                return Err(EffectRefusal::Chance);
            }
        }
        Ok(())
    }

    pub fn immunity(&self, effect: &ActiveEffect) -> Option<EffectId> {
        let guards = self.state.things.get(effect.target)?.guards.iter();
        guards
            .filter_map(|&guard| Some(self.state.effects.get(guard)?.def))
            .find(|&guard| {
                let query = self.defs.effects[guard].immune_to.as_ref();
                query.is_some_and(|it| effect.matches(self.defs, it))
            })
    }

    fn intercept_effect(
        &mut self,
        effect: &mut ActiveEffect,
        pending: &mut Pending,
    ) -> Result<(), EffectRefusal> {
        let (seconds, known) = (pending.event.magnitude, pending.event.tags.len());
        self.intercept(pending, f64::INFINITY);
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
            effect.extra_tags = self.scratch.tags.share(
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
    fn about(&mut self, effect: &ActiveEffect, magnitude: f64) -> Payload {
        let def = &self.defs.effects[effect.def];
        let tags = self.scratch.tags.share(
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
    pub(super) fn signal_effect(&mut self, handle: EffectHandle, target: ThingId, topic: Topic) {
        self.signal(target, topic, |sim| {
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
            sim.about(&copy, copy.stacks.into())
        });
    }

    fn attach(&mut self, def: &EffectDef, mut effect: ActiveEffect) -> Option<EffectHandle> {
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
        let handle = self.state.effects.insert(effect);
        let (lasting, source) = (
            def.is_lasting().then_some(handle),
            source.and_then(|id| self.state.entity_of(id)),
        );
        let key = self.emit(
            Some(target),
            EventKind::EffectApplied {
                effect: id,
                handle: lasting,
                source,
                stacks,
            },
        );
        self.state.effects.get_mut(handle)?.origin.cause = Some(key);
        self.because(Some(key), |sim| {
            if let Some(thing) = sim
                .state
                .things
                .get_mut(target)
                .filter(|_| def.is_lasting())
            {
                thing.effects.push(handle);
                sim.end_effect_at(handle, sim.now() + duration);
                sim.refresh_effect(handle, true);
                sim.restart_period(
                    handle,
                    def.period.as_ref().is_some_and(|period| period.at_once),
                );
            } else {
                sim.scratch.remains.push(Host::Effect(handle));
                sim.execute_effect(handle, stacks);
            }
            sim.finish_application(handle, def, target, id);
            if let Some(stacking) = def.stacking.as_ref().filter(|_| excess > 0) {
                sim.overflow(handle, stacking, excess);
            }
        });
        lasting
    }

    #[inline]
    pub(super) fn finish_application(
        &mut self,
        handle: EffectHandle,
        def: &EffectDef,
        target: ThingId,
        id: EffectId,
    ) {
        self.touch(target, Change::EFFECTS);
        if def.removes.is_some() {
            self.urge(Urgent::RemoveOthers(handle));
        }
        def.follow_ups
            .iter()
            .for_each(|&next| self.urge(Urgent::FollowUp(handle, next)));
        self.hook(def.on_apply, Host::Effect(handle), Value::Thing(target));
        self.signal_effect(handle, target, Topic::EffectApplied(Some(id)));
    }

    pub fn apply_follow_up(&mut self, first: EffectHandle, next: EffectId) {
        if let Some(&ActiveEffect {
            target,
            source,
            level,
            origin,
            ..
        }) = self.state.effects.get(first)
            && self.admit(target, crate::sim::Culprit::Effect(next))
        {
            _ = self.apply_effect(&Application {
                origin,
                ..Application::new(next, target, source, level)
            });
        }
    }
}
