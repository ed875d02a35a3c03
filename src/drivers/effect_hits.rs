//! Deals the hits of instant and periodic effects.
//!
//! It is a driver, because what each hit begins, such as a death, is finished before the next.

use super::dispatch;
use crate::base::handles::EffectHandle;
use crate::base::hints::otherwise;
use crate::content::Shortcut;
use crate::rules::effects;
use crate::rules::hits::{self, HitSpec};
use crate::sim::{Eval, Sim};
use crate::state::ActiveEffect;

/// Runs an effect's period. One that is a single hit is dealt here, which saves queueing it.
#[inline(never)]
pub(crate) fn tick_effect(sim: &mut Sim<'_>, handle: EffectHandle) {
    let defs = sim.defs;
    let Some(effect) = effects::on_lone_hit_period(sim, handle) else {
        return otherwise(move || effects::on_period(sim, handle));
    };
    let &ActiveEffect {
        def,
        target,
        source,
        origin,
        level,
        stacks,
        ..
    } = effect;
    if let (Shortcut::Tick(each), [hit]) = (defs.shortcuts.effect(def), &defs.effects[def].hits[..])
    {
        let amount = each * f64::from(stacks);
        let strike = HitSpec::of(hit, amount, source, origin, level);
        if hits::deal_quietly(sim, target, &strike).is_some() {
            return;
        }
    }
    otherwise(move || deal_effect_hits(sim, handle, stacks));
}

/// Deals an effect's damage and healing, and plays its cues with the change that they made.
pub(crate) fn deal_effect_hits(sim: &mut Sim<'_>, handle: EffectHandle, stacks: u32) {
    let Some(effect) = sim.state.effects.get(handle) else {
        return;
    };
    let (def, target, source, origin, level) = (
        &sim.defs.effects[effect.def],
        effect.target,
        effect.source,
        effect.origin,
        effect.level,
    );
    let mut change = 0.0;
    let earlier = sim.scratch.urgent.len();
    for (index, hit) in def.hits.iter().enumerate() {
        if index > 0 {
            dispatch::run_urgent_between_hits(sim, earlier);
        }
        let eval = || Eval {
            stacks,
            ..sim.eval(handle)
        };
        let each = hit
            .amount
            .constant()
            .unwrap_or_else(|| hit.amount.number(&eval()));
        let amount = each * if hit.scales { f64::from(stacks) } else { 1.0 };
        if !amount.is_finite() {
            eval().note_not_finite();
        } else if let Some(outcome) = hits::deal(
            sim,
            target,
            &HitSpec::of(hit, amount, source, origin, level),
        ) {
            change += if hit.is_heal {
                outcome.dealt
            } else {
                -outcome.dealt
            };
        }
    }
    def.executed_cues
        .iter()
        .for_each(|&tag| sim.execute_cue(tag, Some(target), None, change));
}
