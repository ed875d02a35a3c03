//! An effect's periods and its expiry.

use super::{buff, lasting, remove};
use crate::rules::attributes;
use crate::rules::attributes::AttributeChanges;

use crate::base::events::RemovalReason;
use crate::base::handles::EffectHandle;
use crate::base::hints::{otherwise, usually};
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::sim::{Change, Eval, Sim, Urgent};
use crate::state::{ActiveEffect, Host, Phase, Status, Timer};

/// `Time::MAX` is never.
#[inline]
pub(crate) fn set_end(sim: &mut Sim<'_>, handle: EffectHandle, ends: Time) {
    if let Some(effect) = sim
        .state
        .effects
        .get_mut(handle)
        .filter(|effect| effect.ends != ends)
    {
        effect.ends = ends;
        sim.state
            .timers
            .schedule(ends, Phase::End, Timer::EffectEnd(handle));
    }
}

/// Puts the next period a whole period away, and runs one now if asked and the effect is active.
#[inline]
pub(super) fn restart_period(sim: &mut Sim<'_>, handle: EffectHandle, runs_now: bool) {
    let Some(effect) = sim
        .state
        .effects
        .get_mut(handle)
        .filter(|effect| effect.period < Time::MAX)
    else {
        return;
    };
    effect.next_period = sim.state.now + effect.period;
    sim.state.timers.schedule(
        effect.next_period,
        Phase::Period,
        Timer::EffectPeriod(handle),
    );
    let stacks = effect
        .stacks
        .saturating_add(std::mem::take(&mut effect.has_parting_stack).into());
    if runs_now && effect.status == Status::Active {
        execute_effect(sim, handle, stacks);
    }
}

/// Schedules the next period of an effect whose period is one hit and nothing else, and leaves
/// the hit to the caller. `None`, with nothing done, for any other.
#[inline(always)]
#[must_use]
pub(crate) fn on_lone_hit_period<'s>(
    sim: &'s mut Sim<'_>,
    handle: EffectHandle,
) -> Option<&'s ActiveEffect> {
    let (now, state) = (sim.state.now, &mut *sim.state);
    let effect = state.effects.get_mut(handle)?;
    let def = &sim.defs.effects[effect.def];
    let is_one_hit = (def.hits.len() == 1) & def.changes.is_empty() & def.on_period.is_none();
    let is_due = (effect.next_period <= now) & (effect.status == Status::Active);
    usually(is_one_hit & is_due & !effect.has_parting_stack)?;
    sim.scratch.cause = effect.origin.cause;
    effect.next_period = now + effect.period;
    let timer = Timer::EffectPeriod(handle);
    (state.timers).schedule(effect.next_period, Phase::Period, timer);
    Some(effect)
}

#[inline(never)]
pub(crate) fn on_period(sim: &mut Sim<'_>, handle: EffectHandle) {
    let effect = sim.state.effects.get(handle);
    let Some(effect) = effect.filter(|it| it.next_period <= sim.now()) else {
        return;
    };
    sim.scratch.cause = effect.origin.cause;
    match effect.status {
        Status::Active | Status::Inhibited => restart_period(sim, handle, true),
        Status::Expiring => {
            execute_effect(sim, handle, effect.stacks);
            sim.queue_urgent(Urgent::FinishExpiry(handle));
        }
        Status::Lapsed | Status::Removed => {}
    }
}

#[inline(never)]
pub(crate) fn on_end(sim: &mut Sim<'_>, handle: EffectHandle) {
    if buff::let_buff_expire(sim, handle).is_none() {
        otherwise(move || expire(sim, handle));
    }
}

#[inline(never)]
fn expire(sim: &mut Sim<'_>, handle: EffectHandle) {
    let now = sim.now();
    let Some(effect) = sim
        .state
        .effects
        .get_mut(handle)
        .filter(|it| it.ends <= now && it.status.is_on())
    else {
        return;
    };
    sim.scratch.cause = effect.origin.cause;
    let has_period_due = effect.next_period <= now && effect.status == Status::Active;

    let (stacking, target) = (
        sim.defs.effects[effect.def].stacking.as_ref(),
        effect.target,
    );
    if effect.stacks > 1 && stacking.is_some_and(|stacking| stacking.one_at_a_time) {
        effect.has_parting_stack = has_period_due;
        let ends = now + effect.duration.max(super::apply::SHORTEST);
        set_end(sim, handle, ends);
        remove::remove_stacks(sim, handle, 1);
    } else if has_period_due {
        lasting::withdraw(sim, handle, Status::Expiring);
        sim.notify_watchers(target, Change::EFFECTS);
    } else {
        remove::remove(sim, handle, RemovalReason::Expired);
    }
}

/// What an instant effect does, and a periodic one each period.
pub(super) fn execute_effect(sim: &mut Sim<'_>, handle: EffectHandle, stacks: u32) {
    let Some(effect) = sim.state.effects.get(handle) else {
        return;
    };
    let (def, target, source) = (&sim.defs.effects[effect.def], effect.target, effect.source);
    let mut first_change = 0.0;
    if !def.changes.is_empty() {
        let (eval, mut batch) = (
            Eval {
                stacks,
                ..sim.reader().eval_effect(effect)
            },
            AttributeChanges::default(),
        );
        for (index, change) in def.changes.iter().enumerate() {
            let base = batch
                .base(change.attribute)
                .unwrap_or(sim.state.attributes.get(target, change.attribute).base);
            if let Some(changed) = lasting::modifier_magnitude(&eval, change)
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
        attributes::apply_changes(sim, target, batch, source);
    }
    if def.hits.is_empty() {
        def.executed_cues
            .iter()
            .for_each(|&tag| sim.execute_cue(tag, Some(target), None, first_change));
    } else {
        // The cues wait for the hits, to carry what they did.
        sim.queue_urgent(Urgent::DealHits(handle, stacks));
    }
    sim.queue_hook(def.on_period, Host::Effect(handle), Value::Object(target));
}
