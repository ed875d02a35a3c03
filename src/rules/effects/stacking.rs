//! Joins an application to the stack that is already there.

use super::{active, apply, remove, timing};
use crate::base::events::{EventKind, RemovalReason};
use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::ids::EffectId;
use crate::content::expr::Expr;
use crate::content::{EffectDef, Restack, Stacking, Start};
use crate::sim::{Sim, Urgent};
use crate::state::ActiveEffect;

/// The copy on `target` that an application from `source` would join.
#[inline]
pub(super) fn find_stack(
    sim: &Sim<'_>,
    def: &EffectDef,
    id: EffectId,
    target: ObjectId,
    source: Option<ObjectId>,
) -> Option<EffectHandle> {
    let stacking = def.stacking.as_ref()?;
    let mut handles = sim.state.objects.get(target)?.effects.iter().copied();
    handles.find(|&handle| {
        let old = &sim.state.effects[handle];
        old.def == id && old.status.is_on() && (!stacking.by_source || old.source == source)
    })
}

fn stacking_of(def: &EffectDef) -> &Stacking {
    def.stacking
        .as_ref()
        .expect("only an effect that stacks has a stack")
}

/// The most stacks that the application `new` allows.
#[inline(always)]
pub(super) fn limit(sim: &Sim<'_>, stacking: &Stacking, new: &ActiveEffect) -> u32 {
    match &stacking.scaled_limit {
        None => stacking.limit,
        Some(limit) => scaled_limit(sim, limit, new),
    }
}

#[cold]
fn scaled_limit(sim: &Sim<'_>, limit: &Expr, new: &ActiveEffect) -> u32 {
    sim.reader().eval_effect(new).count(limit).max(1)
}

/// Adds `new` to a stack. Returns false if the stack is full and denies it.
pub(super) fn join(
    sim: &mut Sim<'_>,
    handle: EffectHandle,
    def: &EffectDef,
    new: &mut ActiveEffect,
) -> bool {
    let stacking = stacking_of(def);
    let limit = limit(sim, stacking, new);
    let new_end = timing::own_now(sim, handle) + new.duration;
    let stack = &mut sim.state.effects[handle];
    let room = limit.saturating_sub(stack.stacks);
    let excess = new.stacks.saturating_sub(room);
    if room == 0 && stacking.overflow_denies {
        overflow(sim, handle, excess);
        return false;
    }
    stack.stacks += new.stacks - excess;
    take_values(stack, new, def);
    // A bar that shows the time left must not overflow when a shorter application joins.
    if stacking.duration != Restack::KeepLonger || new_end >= stack.ends {
        stack.duration = new.duration;
    }

    let old_end = stack.ends;
    let stacked = EventKind::EffectStacked {
        effect: new.def,
        handle,
        stacks: stack.stacks,
    };
    let key = sim.emit(Some(new.target), stacked);
    sim.with_cause(Some(key), |sim| {
        match stacking.duration {
            Restack::Refresh => timing::set_end(sim, handle, new_end),
            Restack::Extend => timing::set_end(sim, handle, old_end + new.duration),
            Restack::KeepLonger => timing::set_end(sim, handle, old_end.max(new_end)),
            Restack::Keep => {}
        }
        active::refresh(sim, handle);
        if let Some(period) = def.period.as_ref().filter(|_| stacking.resets_period) {
            timing::restart_period(sim, handle, period.at_once && stacking.tick_on_reset);
        }
        apply::finish_application(sim, handle, new.def, new.target);
        if excess > 0 {
            overflow(sim, handle, excess);
        }
    });
    true
}

/// The newest application speaks for the stack, but internal cooldowns run on.
fn take_values(stack: &mut ActiveEffect, new: &mut ActiveEffect, def: &EffectDef) {
    stack.source = new.source;
    stack.level = new.level;
    std::mem::swap(&mut stack.extra_tags, &mut new.extra_tags);
    let values = stack.variables.iter_mut().zip(&mut new.variables);
    for ((old, new), variable) in values.zip(&def.variables) {
        if !matches!(variable.start, Start::Unset) {
            std::mem::swap(old, new);
        }
    }
}

/// More stacks came than there was room for.
#[cold]
pub(super) fn overflow(sim: &mut Sim<'_>, handle: EffectHandle, excess: u32) {
    let ActiveEffect {
        def: effect,
        target,
        ..
    } = sim.state.effects[handle];
    let stacking = stacking_of(&sim.defs.effects[effect]);
    let key = sim.emit(Some(target), EventKind::EffectOverflowed { effect, excess });
    sim.with_cause(Some(key), |sim| {
        for &next in &stacking.overflow_effects {
            sim.queue_urgent(Urgent::FollowUp(handle, next, Vec::new()));
        }
        if stacking.overflow_clears {
            remove::remove(sim, handle, RemovalReason::Overflowed);
        }
    });
}
