//! The steps that deal damage and healing.

use super::actions;
use super::actions::verdict;
use crate::base::events::Figure;
use crate::base::handles::{ObjectId, RunHandle};
use crate::base::target_data::{Found, Target};
use crate::base::time::Time;
use crate::content::expr::Expr;
use crate::content::{HitDef, RadialDef};
use crate::drivers::dispatch;
use crate::rules::hits;
use crate::rules::hits::HitSpec;
use crate::sim::{Eval, Sim};
use crate::state::{Outcome, Run};

/// How long a blast's shape stays up for debugging.
const BLAST_SHOWN: Time = Time::from_millis(1000);

pub(super) fn hit_each(
    sim: &mut Sim<'_>,
    run: RunHandle,
    hit: &HitDef,
    to: &Expr,
    from: Option<&Expr>,
) {
    let eval = sim.eval(run);
    let (attacker, victims) = (
        from.map_or(eval.source, |from| eval.value(from).object()),
        eval.value(to),
    );
    let ranked = victims.targets().map(|target| (0.0, target));
    deal(sim, run, hit, attacker, ranked, |eval, victim, _| {
        actions::acting_on(eval, victim, to).number(&hit.amount)
    });
}

pub(super) fn blast(sim: &mut Sim<'_>, run: RunHandle, def: &RadialDef) {
    let eval = sim.eval(run);
    let Some(center) = eval.point(&def.at) else {
        return;
    };
    let (attacker, mut victims) = (eval.source, sim.cells.ranked.take());
    let radius = hits::blast_victims(&eval, def, center, &mut victims);
    sim.draw(
        Figure::Sphere { center, radius },
        verdict(!victims.is_empty()),
        BLAST_SHOWN,
    );
    deal(
        sim,
        run,
        &def.hit,
        attacker,
        victims.iter().copied(),
        |eval, victim, distance| {
            hits::blast_damage(&eval.with_target(victim), def, distance, radius)
        },
    );
    sim.cells.ranked.give(victims);
}

/// Hits each victim in turn, and leaves the sum as the run's `result`.
fn deal(
    sim: &mut Sim<'_>,
    run: RunHandle,
    hit: &HitDef,
    attacker: Option<ObjectId>,
    victims: impl Iterator<Item = (f64, Found)>,
    amount: impl Fn(Eval<'_>, ObjectId, f64) -> Option<f64>,
) {
    let Some(&Run {
        me, origin, level, ..
    }) = sim.state.runs.get(run)
    else {
        return;
    };
    // All amounts come first, since a hit may end the run: a bomber is its own nearest victim.
    let (mut total, mut amounts) = (Outcome::default(), sim.cells.ranked.take());
    amounts.extend(victims.filter_map(|(distance, target)| {
        Some((amount(sim.eval(run), target.actor()?, distance)?, target))
    }));
    for &(amount, target) in &amounts {
        let Some(victim) = target.actor() else {
            continue;
        };
        let contact = matches!(target, Target::Hit { .. }).then_some(&target);
        let strike = HitSpec {
            causer: Some(me),
            contact,
            ..HitSpec::of(hit, amount, attacker, origin, level)
        };
        if let Some(outcome) = hits::deal(sim, victim, &strike) {
            total.add(&outcome);
        }
        dispatch::run_urgent(sim);
    }
    sim.cells.ranked.give(amounts);
    if let Some(run) = sim.state.runs.get_mut(run) {
        run.result = total;
    }
}
