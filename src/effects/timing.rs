//! An effect's periods and its expiry.

use crate::attributes::Batch;

use crate::events::RemovalReason;
use crate::expr::Value;
use crate::handles::EffectHandle;
use crate::hints::{otherwise, usually};
use crate::sim::{Change, Eval, Sim, Urgent};
use crate::state::{ActiveEffect, Host, Phase, Status, Timer};
use crate::time::Time;

impl Sim<'_> {
    /// `Time::MAX` is never.
    #[inline]
    pub fn end_effect_at(&mut self, handle: EffectHandle, ends: Time) {
        if let Some(effect) = self
            .state
            .effects
            .get_mut(handle)
            .filter(|effect| effect.ends != ends)
        {
            effect.ends = ends;
            self.state
                .timers
                .schedule(ends, Phase::End, Timer::EffectEnd(handle));
        }
    }

    /// Puts the next period a whole period away, and runs one now if asked and the effect is active.
    #[inline]
    pub(super) fn restart_period(&mut self, handle: EffectHandle, runs_now: bool) {
        let Some(effect) = self
            .state
            .effects
            .get_mut(handle)
            .filter(|effect| effect.period < Time::MAX)
        else {
            return;
        };
        effect.next_period = self.state.now + effect.period;
        self.state.timers.schedule(
            effect.next_period,
            Phase::Period,
            Timer::EffectPeriod(handle),
        );
        let stacks = effect
            .stacks
            .saturating_add(std::mem::take(&mut effect.has_parting_stack).into());
        if runs_now && effect.status == Status::Active {
            self.execute_effect(handle, stacks);
        }
    }

    /// Schedules the next period of an effect whose period is one hit and nothing else, and leaves
    /// the hit to the caller. `None`, with nothing done, for any other.
    #[inline(always)]
    #[must_use]
    pub fn on_lone_hit_period(&mut self, handle: EffectHandle) -> Option<&ActiveEffect> {
        let (now, state) = (self.state.now, &mut *self.state);
        let effect = state.effects.get_mut(handle)?;
        let def = &self.defs.effects[effect.def];
        let is_one_hit = (def.hits.len() == 1) & def.changes.is_empty() & def.on_period.is_none();
        let is_due = (effect.next_period <= now) & (effect.status == Status::Active);
        usually(is_one_hit & is_due & !effect.has_parting_stack)?;
        self.scratch.cause = effect.origin.cause;
        effect.next_period = now + effect.period;
        let timer = Timer::EffectPeriod(handle);
        (state.timers).schedule(effect.next_period, Phase::Period, timer);
        Some(effect)
    }

    #[inline(never)]
    pub fn on_period(&mut self, handle: EffectHandle) {
        let effect = self.state.effects.get(handle);
        let Some(effect) = effect.filter(|it| it.next_period <= self.now()) else {
            return;
        };
        self.scratch.cause = effect.origin.cause;
        match effect.status {
            Status::Active | Status::Inhibited => self.restart_period(handle, true),
            Status::Expiring => {
                self.execute_effect(handle, effect.stacks);
                self.urge(Urgent::FinishExpiry(handle));
            }
            Status::Lapsed | Status::Removed => {}
        }
    }

    #[inline(never)]
    pub fn on_effect_end(&mut self, handle: EffectHandle) {
        if self.let_buff_expire(handle).is_none() {
            otherwise(move || self.expire(handle));
        }
    }

    #[inline(never)]
    fn expire(&mut self, handle: EffectHandle) {
        let now = self.now();
        let Some(effect) = self
            .state
            .effects
            .get_mut(handle)
            .filter(|it| it.ends <= now && it.status.is_on())
        else {
            return;
        };
        self.scratch.cause = effect.origin.cause;
        let has_period_due = effect.next_period <= now && effect.status == Status::Active;

        let (stacking, target) = (
            self.defs.effects[effect.def].stacking.as_ref(),
            effect.target,
        );
        if effect.stacks > 1 && stacking.is_some_and(|stacking| stacking.one_at_a_time) {
            effect.has_parting_stack = has_period_due;
            let ends = now + effect.duration.max(super::apply::SHORTEST);
            self.end_effect_at(handle, ends);
            self.remove_stacks(handle, 1);
        } else if has_period_due {
            self.withdraw(handle, Status::Expiring);
            self.touch(target, Change::EFFECTS);
        } else {
            self.remove_effect(handle, RemovalReason::Expired);
        }
    }

    /// What an instant effect does, and a periodic one each period.
    pub(super) fn execute_effect(&mut self, handle: EffectHandle, stacks: u32) {
        let Some(effect) = self.state.effects.get(handle) else {
            return;
        };
        let (def, target, source) = (&self.defs.effects[effect.def], effect.target, effect.source);
        let mut first_change = 0.0;
        if !def.changes.is_empty() {
            let (eval, mut batch) = (
                Eval {
                    stacks,
                    ..self.look().at_effect(effect)
                },
                Batch::default(),
            );
            for (index, change) in def.changes.iter().enumerate() {
                let base = batch
                    .base(change.attribute)
                    .unwrap_or(self.state.attributes.get(target, change.attribute).base);
                if let Some(changed) = eval
                    .magnitude(change)
                    .and_then(|it| eval.finite(change.operation.apply(base, it)))
                {
                    batch.set_base(change.attribute, changed);
                    first_change = if index == 0 {
                        changed - base
                    } else {
                        first_change
                    };
                }
            }
            self.commit(target, batch, source);
        }
        if def.hits.is_empty() {
            def.executed_cues
                .iter()
                .for_each(|&tag| self.execute_cue(tag, Some(target), None, first_change));
        } else {
            // The cues wait for the hits, to carry what they did.
            self.urge(Urgent::DealHits(handle, stacks));
        }
        self.hook(def.on_period, Host::Effect(handle), Value::Thing(target));
    }
}
