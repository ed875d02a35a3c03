//! Joins an application to the stack that is already there.

use super::apply::Applied;
use crate::content::{EffectDef, Restack, Stacking, Start};
use crate::events::{EffectRefusal, EventKind, RemovalReason};
use crate::handles::EffectHandle;
use crate::sim::{Sim, Urgent};
use crate::state::ActiveEffect;

impl Sim<'_> {
    pub(super) fn stack_for(
        &self,
        new: &ActiveEffect,
        stacking: &Stacking,
    ) -> Option<EffectHandle> {
        let joins = |old: &ActiveEffect| {
            old.def == new.def
                && old.status.is_on()
                && (!stacking.by_source || old.source == new.source)
        };
        let effects = &self.state.things.get(new.target)?.effects;
        effects
            .iter()
            .copied()
            .find(|&old| self.state.effects.get(old).is_some_and(joins))
    }

    pub(super) fn restack(
        &mut self,
        handle: EffectHandle,
        def: &EffectDef,
        stacking: &Stacking,
        mut new: ActiveEffect,
    ) -> Applied {
        let old = self
            .state
            .effects
            .get_mut(handle)
            .ok_or(EffectRefusal::Unknown)?;
        let room = stacking.limit.saturating_sub(old.stacks);
        let excess = new.stacks.saturating_sub(room);
        if room == 0 && stacking.overflow_denies {
            self.scratch.values.give(new.variables);
            self.overflow(handle, stacking, excess);
            return Err(EffectRefusal::StackFull);
        }
        // The newest application speaks for the stack, but internal cooldowns run on.
        for ((old, new), variable) in old
            .variables
            .iter_mut()
            .zip(new.variables.drain(..))
            .zip(&def.variables)
        {
            if !matches!(variable.start, Start::Unset) {
                *old = new;
            }
        }
        (old.source, old.level, old.duration, old.extra_tags) =
            (new.source, new.level, new.duration, new.extra_tags);
        old.stacks += new.stacks - excess;
        let (stacks, ends) = (old.stacks, old.ends);
        self.scratch.values.give(new.variables);
        let key = self.emit(
            Some(new.target),
            EventKind::EffectStacked {
                effect: new.def,
                handle,
                stacks,
            },
        );
        self.because(Some(key), |sim| {
            match stacking.duration {
                Restack::Refresh => sim.end_effect_at(handle, sim.now() + new.duration),
                Restack::Extend => sim.end_effect_at(handle, ends + new.duration),
                Restack::Keep => {}
            }
            sim.refresh_effect(handle, false);
            if stacking.resets_period {
                sim.restart_period(
                    handle,
                    def.period.as_ref().is_some_and(|period| period.at_once),
                );
            }
            sim.finish_application(handle, def, new.target, new.def);
            if excess > 0 {
                sim.overflow(handle, stacking, excess);
            }
        });
        Ok(Some(handle))
    }

    pub(super) fn overflow(&mut self, handle: EffectHandle, stacking: &Stacking, excess: u32) {
        let Some(&ActiveEffect {
            def: effect,
            target,
            ..
        }) = self.state.effects.get(handle)
        else {
            return;
        };
        let key = self.emit(Some(target), EventKind::EffectOverflowed { effect, excess });
        self.because(Some(key), |sim| {
            stacking
                .overflow_effects
                .iter()
                .for_each(|&next| sim.urge(Urgent::FollowUp(handle, next)));
            if stacking.overflow_clears {
                sim.remove_effect(handle, RemovalReason::Overflowed);
            }
        });
    }
}
