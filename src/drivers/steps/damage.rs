//! The steps that deal damage and healing.

use super::aim_steps::debug_color;
use super::targets::acting_on;
use crate::base::events::Figure;
use crate::base::handles::{ObjectId, RunHandle};
use crate::base::ids::TagId;
use crate::base::target_data::{Found, Target};
use crate::base::time::Time;
use crate::content::expr::{Expr, Value};
use crate::content::{HitDef, RadialDef};
use crate::drivers::dispatch;
use crate::rules::hits::{self, HitSpec};
use crate::sim::{Eval, Sim};
use crate::state::{Outcome, Run};

/// How long a blast's shape stays up for debugging.
const BLAST_SHOWN: Time = Time::from_millis(1000);

/// `Damage` and `Heal`. `from` stands in for the run's source as the attacker.
#[inline(never)]
pub(super) fn hit_each(
    sim: &mut Sim<'_>,
    run: RunHandle,
    hit: &HitDef,
    to: &Expr,
    from: Option<&Expr>,
) {
    let mut eval = sim.eval(run);
    let attacker = from.map_or(eval.source, |from| eval.object(from));
    let victims = eval.value(to);
    if let Value::Object(victim) = victims
        && hit.parts.is_empty()
    {
        // One victim needs no list.
        eval.target = acting_on(victim, to);
        let amount = eval
            .number(&hit.amount)
            .map(|amount| (amount, Target::Actor(victim)));
        return deal_all(sim, run, hit, attacker, amount.as_slice(), &[]);
    }
    let mut amounts = sim.read_scratch.scored_targets.take();
    let mut parts = Vec::new();
    for target in victims.targets() {
        if let Some(victim) = target.actor() {
            eval.target = acting_on(victim, to);
            if let Some(amount) = amount_of(&eval, hit, &mut parts) {
                amounts.push((amount, target));
            }
        }
    }
    deal_all(sim, run, hit, attacker, &amounts, &parts);
    sim.read_scratch.scored_targets.give(amounts);
    sim.read_scratch.part_amounts.give(parts);
}

/// The amount for the `eval`'s target. If the hit has `parts`, their amounts are appended.
#[inline(always)]
fn amount_of(eval: &Eval<'_>, hit: &HitDef, parts: &mut Vec<(TagId, f64)>) -> Option<f64> {
    if hit.parts.is_empty() {
        return eval.number(&hit.amount);
    }
    if parts.capacity() == 0 {
        *parts = eval.reader.read_scratch.part_amounts.take();
    }
    hits::part_amounts(eval, hit, 1, parts)
}

/// `Radial`.
pub(super) fn blast(sim: &mut Sim<'_>, run: RunHandle, def: &RadialDef) {
    let eval = sim.eval(run);
    let Some(center) = eval.point(&def.at) else {
        return;
    };
    let attacker = eval.source;
    let mut victims = sim.read_scratch.scored_targets.take();
    let radius = hits::blast_victims(&eval, def, center, &mut victims);
    let color = debug_color(!victims.is_empty());
    // Each victim's distance gives way to its amount.
    let mut parts = Vec::new();
    victims.retain_mut(|(number, target)| {
        let earlier_parts = parts.len();
        let damage = target.actor().and_then(|victim| {
            let eval = eval.with_target(victim);
            let full = amount_of(&eval, &def.hit, &mut parts)?;
            hits::blast_damage(&eval, def, full, *number, radius)
        });
        if damage.is_none() {
            parts.truncate(earlier_parts);
        }
        *number = damage.unwrap_or(0.0);
        damage.is_some()
    });
    sim.draw(Figure::Sphere { center, radius }, color, BLAST_SHOWN);
    deal_all(sim, run, &def.hit, attacker, &victims, &parts);
    sim.read_scratch.part_amounts.give(parts);
    sim.read_scratch.scored_targets.give(victims);
}

/// Hits each victim in turn, and leaves the sum as the run's `result`.
///
/// All the amounts are worked out first, since a hit may end the run: a bomber is its own nearest victim.
/// `parts` has the first victim's, then the second's, and so on.
#[inline(always)]
fn deal_all(
    sim: &mut Sim<'_>,
    run: RunHandle,
    hit: &HitDef,
    attacker: Option<ObjectId>,
    amounts: &[(f64, Found)],
    mut parts: &[(TagId, f64)],
) {
    let Run {
        me, origin, level, ..
    } = *sim.state.runs[run];
    let mut total = Outcome::NONE;
    for (amount, target) in amounts {
        let victim = target.actor().expect("only actors are given amounts");
        let own_parts = parts.split_off(..hit.parts.len());
        let spec = HitSpec {
            parts: own_parts.unwrap_or_default(),
            causer: Some(me),
            contact: matches!(target, Target::Hit { .. }).then_some(target),
            ..HitSpec::of(hit, *amount, attacker, origin, level)
        };
        if let Some(outcome) = hits::deal(sim, victim, &spec) {
            total.add(&outcome);
        }
        dispatch::run_urgent(sim);
    }
    if let Some(run) = sim.state.runs.get_mut(run) {
        run.result = total;
    }
}
