//! An effect's periods and its expiry.
//!
//! Deadlines are never cancelled, so each handler first checks that its effect still expects it.

use super::apply::SHORTEST;
use super::{active, remove};
use crate::base::events::RemovalReason;
use crate::base::handles::EffectHandle;
use crate::base::limits;
use crate::base::time::Time;
use crate::content::EffectDef;
use crate::content::expr::Value;
use crate::rules::attributes::{self, AttributeChanges};
use crate::sim::{Change, CueSource, Sim, Urgent};
use crate::state::{ActiveEffect, Host, Paced, Phase, Status, Timer};

/// What the clock of an effect's duration reads now.
#[inline(always)]
pub(crate) fn own_now(sim: &Sim<'_>, handle: EffectHandle) -> Time {
    let actor = sim.state.effects[handle].target;
    sim.state.own_now(actor, Paced::Duration(handle))
}

/// Moves an effect's end to a reading of [its own clock](own_now). `Time::MAX` is never.
#[inline]
pub(crate) fn set_end(sim: &mut Sim<'_>, handle: EffectHandle, ends: Time) {
    let effect = &mut sim.state.effects[handle];
    if effect.ends != ends {
        effect.ends = ends;
        let actor = effect.target;
        let deadline = sim.state.deadline(actor, Paced::Duration(handle), ends);
        sim.state
            .timers
            .schedule(deadline, Phase::End, Timer::EffectEnd(handle));
    }
}

/// Puts the next period a whole period away, and runs one now if asked and the effect is active.
#[inline]
pub(super) fn restart_period(sim: &mut Sim<'_>, handle: EffectHandle, ticks_now: bool) {
    let effect = &sim.state.effects[handle];
    if effect.period == Time::MAX {
        return;
    }
    let (next, deadline) = match sim.state.has_clocks(effect.target) {
        true => next_period_on_own_clock(sim, handle),
        false => (sim.now() + effect.period, sim.now() + effect.period),
    };
    let effect = &mut sim.state.effects[handle];
    effect.next_period = next;
    sim.state
        .timers
        .schedule(deadline, Phase::Period, Timer::EffectPeriod(handle));
    let parting_stack = std::mem::take(&mut effect.has_parting_stack);
    if ticks_now && effect.status == Status::Active {
        let stacks = effect.stacks.saturating_add(parting_stack.into());
        execute(sim, handle, stacks);
    }
}

/// Returns the reading at which the next period is due, and its deadline.
#[inline(never)]
fn next_period_on_own_clock(sim: &Sim<'_>, handle: EffectHandle) -> (Time, Time) {
    /// How far a clock can run while a deadline is rounded up to a millisecond.
    const MOST_LATE: Time = Time::from_millis(limits::TIME_SCALE as u64);

    let effect = &sim.state.effects[handle];
    let clock = sim.state.clock(effect.target, Paced::Period(handle));
    let now = clock.reading(sim.now());
    // Counting from when the last was due keeps that rounding from adding up to a lost tick.
    let next = effect.next_period.clamp(now - MOST_LATE, now) + effect.period;
    (next, clock.deadline(next))
}

#[inline(always)]
fn is_period_due(sim: &Sim<'_>, handle: EffectHandle, effect: &ActiveEffect) -> bool {
    sim.state
        .is_due(effect.target, Paced::Period(handle), effect.next_period)
}

/// The deadline of a period.
pub(crate) fn on_period(sim: &mut Sim<'_>, handle: EffectHandle) {
    let effect = sim.state.effects.get(handle);
    let Some(effect) = effect.filter(|effect| is_period_due(sim, handle, effect)) else {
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
    let has_run_out = |effect: &&ActiveEffect| {
        effect.status.is_on()
            && sim
                .state
                .is_due(effect.target, Paced::Duration(handle), effect.ends)
    };
    let Some(effect) = sim.state.effects.get(handle).filter(has_run_out) else {
        return;
    };
    sim.scratch.cause = effect.origin.cause;
    let has_period_due = effect.status == Status::Active && is_period_due(sim, handle, effect);
    let stacking = sim.defs.effects[effect.def].stacking.as_ref();

    if effect.stacks > 1 && stacking.is_some_and(|stacking| stacking.one_at_a_time) {
        let next_end = own_now(sim, handle) + effect.duration.max(SHORTEST);
        sim.state.effects[handle].has_parting_stack = has_period_due;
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
    let cue_source = CueSource {
        actor: effect.source,
        effect: Some(effect.def),
    };
    let def = &sim.defs.effects[effect.def];
    let change = match def.changes.is_empty() {
        true => 0.0,
        false => change_bases(sim, handle, def, stacks),
    };
    if def.hits.is_empty() {
        for &cue in &def.executed_cues {
            sim.execute_cue(cue, Some(target), None, change, cue_source);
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
