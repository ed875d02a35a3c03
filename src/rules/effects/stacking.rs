//! Joins an application to the stack that is already there.

use super::apply::Applied;
use super::{apply, lasting, remove, timing};
use crate::base::events::{EffectRefusal, EventKind, RemovalReason};
use crate::base::handles::EffectHandle;
use crate::content::{EffectDef, Restack, Stacking, Start};
use crate::sim::{Sim, Urgent};
use crate::state::ActiveEffect;

pub(super) fn stack_for(
    sim: &Sim<'_>,
    new: &ActiveEffect,
    stacking: &Stacking,
) -> Option<EffectHandle> {
    let joins = |old: &ActiveEffect| {
        old.def == new.def
            && old.status.is_on()
            && (!stacking.by_source || old.source == new.source)
    };
    let effects = &sim.state.objects.get(new.target)?.effects;
    effects
        .iter()
        .copied()
        .find(|&old| sim.state.effects.get(old).is_some_and(joins))
}

pub(super) fn restack(
    sim: &mut Sim<'_>,
    handle: EffectHandle,
    def: &EffectDef,
    stacking: &Stacking,
    mut new: ActiveEffect,
) -> Applied {
    let old = sim
        .state
        .effects
        .get_mut(handle)
        .ok_or(EffectRefusal::Unknown)?;
    let room = stacking.limit.saturating_sub(old.stacks);
    let excess = new.stacks.saturating_sub(room);
    if room == 0 && stacking.overflow_denies {
        sim.scratch.values.give(new.variables);
        overflow(sim, handle, stacking, excess);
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
    sim.scratch.values.give(new.variables);
    let key = sim.emit(
        Some(new.target),
        EventKind::EffectStacked {
            effect: new.def,
            handle,
            stacks,
        },
    );
    sim.with_cause(Some(key), |sim| {
        match stacking.duration {
            Restack::Refresh => timing::set_end(sim, handle, sim.now() + new.duration),
            Restack::Extend => timing::set_end(sim, handle, ends + new.duration),
            Restack::Keep => {}
        }
        lasting::refresh(sim, handle, false);
        if stacking.resets_period {
            timing::restart_period(
                sim,
                handle,
                def.period.as_ref().is_some_and(|period| period.at_once),
            );
        }
        apply::finish_application(sim, handle, def, new.target, new.def);
        if excess > 0 {
            overflow(sim, handle, stacking, excess);
        }
    });
    Ok(Some(handle))
}

pub(super) fn overflow(sim: &mut Sim<'_>, handle: EffectHandle, stacking: &Stacking, excess: u32) {
    let Some(&ActiveEffect {
        def: effect,
        target,
        ..
    }) = sim.state.effects.get(handle)
    else {
        return;
    };
    let key = sim.emit(Some(target), EventKind::EffectOverflowed { effect, excess });
    sim.with_cause(Some(key), |sim| {
        stacking
            .overflow_effects
            .iter()
            .for_each(|&next| sim.queue_urgent(Urgent::FollowUp(handle, next)));
        if stacking.overflow_clears {
            remove::remove(sim, handle, RemovalReason::Overflowed);
        }
    });
}
