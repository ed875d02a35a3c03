//! Deals the hits of instant and periodic effects.
//!
//! It is a driver, because what each hit begins, such as a death, is finished before the next.

use super::dispatch;
use crate::base::handles::EffectHandle;
use crate::content::HitDef;
use crate::rules::hits::{self, HitSpec};
use crate::sim::{CueSource, Sim};
use crate::state::{ActiveEffect, Outcome};

/// Deals an effect's damage and healing, and plays its cues with the change that they made.
pub(super) fn deal(sim: &mut Sim<'_>, handle: EffectHandle, stacks: u32) {
    // Even an instant effect is kept until its chain ends.
    let ActiveEffect {
        def,
        target,
        source,
        origin,
        level,
        ..
    } = sim.state.effects[handle];
    let cue_source = CueSource {
        actor: source,
        effect: Some(def),
    };
    let def = &sim.defs.effects[def];
    let queued_earlier = sim.scratch.queues.urgent_len();
    let mut change = 0.0;
    for (index, hit) in def.hits.iter().enumerate() {
        if index > 0 {
            dispatch::run_urgent_between_hits(sim, queued_earlier);
        }
        let outcome = if hit.parts.is_empty() {
            let Some(amount) = plain_amount(sim, handle, hit, stacks) else {
                continue;
            };
            hits::deal(
                sim,
                target,
                &HitSpec::of(hit, amount, source, origin, level),
            )
        } else {
            deal_in_parts(sim, handle, hit, stacks)
        };
        if let Some(outcome) = outcome {
            change += if hit.is_heal {
                outcome.dealt
            } else {
                -outcome.dealt
            };
        }
    }
    for &cue in &def.executed_cues {
        sim.execute_cue(cue, Some(target), None, change, cue_source);
    }
}

/// `None` if it is not finite, which is reported.
#[inline(always)]
fn plain_amount(sim: &Sim<'_>, handle: EffectHandle, hit: &HitDef, stacks: u32) -> Option<f64> {
    let scale = if hit.scales { f64::from(stacks) } else { 1.0 };
    // Most amounts are constants, which cost less than making an `Eval` does.
    if let Some(amount) = hit.amount.constant()
        && (amount * scale).is_finite()
    {
        return Some(amount * scale);
    }
    let mut eval = sim.eval(handle);
    eval.stacks = stacks;
    eval.finite(hit.amount.number(&eval) * scale)
}

#[inline(never)]
fn deal_in_parts(
    sim: &mut Sim<'_>,
    handle: EffectHandle,
    hit: &HitDef,
    stacks: u32,
) -> Option<Outcome> {
    let mut parts = sim.read_scratch.part_amounts.take();
    let mut eval = sim.eval(handle);
    eval.stacks = stacks;
    let outcome = hits::part_amounts(&eval, hit, stacks, &mut parts).and_then(|amount| {
        let effect = &sim.state.effects[handle];
        let spec = HitSpec {
            parts: &parts,
            ..HitSpec::of(hit, amount, effect.source, effect.origin, effect.level)
        };
        hits::deal(sim, effect.target, &spec)
    });
    sim.read_scratch.part_amounts.give(parts);
    outcome
}
