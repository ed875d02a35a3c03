//! An effect's periods and its expiry.
//!
//! Deadlines are never cancelled, so each handler first checks that its effect still expects it.

use super::apply::SHORTEST;
use super::{active, remove};
use crate::base::events::RemovalReason;
use crate::base::handles::EffectHandle;
use crate::base::time::Time;
use crate::content::EffectDef;
use crate::content::expr::Value;
use crate::rules::attributes::{self, AttributeChanges};
use crate::sim::{Change, Sim, Urgent};
use crate::state::{Host, Phase, Status, Timer};

/// Moves an effect's end. `Time::MAX` is never.
#[inline]
pub(crate) fn set_end(sim: &mut Sim<'_>, handle: EffectHandle, ends: Time) {
    let effect = &mut sim.state.effects[handle];
    if effect.ends != ends {
        effect.ends = ends;
        sim.state
            .timers
            .schedule(ends, Phase::End, Timer::EffectEnd(handle));
    }
}

/// Puts the next period a whole period away, and runs one now if asked and the effect is active.
#[inline]
pub(super) fn restart_period(sim: &mut Sim<'_>, handle: EffectHandle, ticks_now: bool) {
    let effect = &mut sim.state.effects[handle];
    if effect.period == Time::MAX {
        return;
    }
    effect.next_period = sim.state.now + effect.period;
    sim.state.timers.schedule(
        effect.next_period,
        Phase::Period,
        Timer::EffectPeriod(handle),
    );
    let parting_stack = std::mem::take(&mut effect.has_parting_stack);
    if ticks_now && effect.status == Status::Active {
        let stacks = effect.stacks.saturating_add(parting_stack.into());
        execute(sim, handle, stacks);
    }
}

/// The deadline of a period.
pub(crate) fn on_period(sim: &mut Sim<'_>, handle: EffectHandle) {
    let effect = sim.state.effects.get(handle);
    let Some(effect) = effect.filter(|effect| effect.next_period <= sim.now()) else {
        return;
    };
    sim.scratch.cause = effect.origin.cause;
    match effect.status {
        Status::Active | Status::Inhibited => restart_period(sim, handle, true),
        Status::Expiring => {
            execute(sim, handle, effect.stacks);
            sim.queue_urgent(Urgent::FinishExpiry(handle));
        }
        Status::Lapsed | Status::Removed => {}
    }
}

/// The deadline of an effect's end. A period that is due at the same instant still runs.
pub(crate) fn on_end(sim: &mut Sim<'_>, handle: EffectHandle) {
    let now = sim.now();
    let effect = sim.state.effects.get_mut(handle);
    let Some(effect) = effect.filter(|effect| effect.ends <= now && effect.status.is_on()) else {
        return;
    };
    sim.scratch.cause = effect.origin.cause;
    let has_period_due = effect.next_period <= now && effect.status == Status::Active;
    let stacking = sim.defs.effects[effect.def].stacking.as_ref();

    if effect.stacks > 1 && stacking.is_some_and(|stacking| stacking.one_at_a_time) {
        effect.has_parting_stack = has_period_due;
        let next_end = now + effect.duration.max(SHORTEST);
        set_end(sim, handle, next_end);
        remove::remove_stacks(sim, handle, 1);
    } else if has_period_due {
        // It stops counting with whatever else ends now, and goes once its last period has run.
        let target = effect.target;
        active::deactivate(sim, handle, Status::Expiring);
        sim.notify_watchers(target, Change::EFFECTS);
    } else {
        remove::remove(sim, handle, RemovalReason::Expired);
    }
}

/// What an instant effect does, and a periodic one each period.
pub(super) fn execute(sim: &mut Sim<'_>, handle: EffectHandle, stacks: u32) {
    let effect = &sim.state.effects[handle];
    let target = effect.target;
    let def = &sim.defs.effects[effect.def];
    let change = match def.changes.is_empty() {
        true => 0.0,
        false => change_bases(sim, handle, def, stacks),
    };
    if def.hits.is_empty() {
        for &cue in &def.executed_cues {
            sim.execute_cue(cue, Some(target), None, change);
        }
    } else {
        // The cues wait for the hits, to carry what they did.
        sim.queue_urgent(Urgent::DealHits(handle, stacks));
    }
    sim.queue_hook(def.on_period, Host::Effect(handle), Value::Object(target));
}

/// Makes an effect's `changes`, all as one. Returns how much the first asked for, which its cues carry.
fn change_bases(sim: &mut Sim<'_>, handle: EffectHandle, def: &EffectDef, stacks: u32) -> f64 {
    let effect = &sim.state.effects[handle];
    let mut eval = sim.reader().eval_effect(effect);
    eval.stacks = stacks;
    let mut changes = AttributeChanges::default();
    let mut first_change = 0.0;
    for (index, change) in def.changes.iter().enumerate() {
        let stored = sim
            .state
            .attributes
            .get(effect.target, change.attribute)
            .base;
        let base = changes.base(change.attribute).unwrap_or(stored);
        let magnitude = active::modifier_magnitude(&eval, change);
        let changed =
            magnitude.and_then(|magnitude| eval.finite(change.operation.apply(base, magnitude)));
        if let Some(changed) = changed {
            let rounded =
                attributes::round_base(sim.reader(), effect.target, change.attribute, changed);
            changes.set_base(change.attribute, rounded);
            if index == 0 {
                first_change = changed - base;
            }
        }
    }
    attributes::apply_changes(sim, effect.target, &mut changes, effect.source);
    first_change
}
