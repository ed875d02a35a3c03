//! The steps that deal damage and healing.

use super::actions::verdict;
use crate::content::{HitDef, RadialDef};
use crate::events::Figure;
use crate::expr::Expr;
use crate::handles::{RunHandle, ThingId};
use crate::hits::Strike;
use crate::sim::{Eval, Sim};
use crate::state::{Outcome, Run};
use crate::target_data::{Found, Target};
use crate::time::Time;

/// How long a blast's shape stays up for debugging.
const BLAST_SHOWN: Time = Time::from_millis(1000);

impl Sim<'_> {
    pub(super) fn hit_each(
        &mut self,
        run: RunHandle,
        hit: &HitDef,
        to: &Expr,
        from: Option<&Expr>,
    ) {
        let eval = self.at(run);
        let (attacker, victims) = (
            from.map_or(eval.source, |from| eval.value(from).thing()),
            eval.value(to),
        );
        let ranked = victims.targets().map(|target| (0.0, target));
        self.deal(run, hit, attacker, ranked, |eval, victim, _| {
            eval.acting_on(victim, to).number(&hit.amount)
        });
    }

    pub(super) fn blast(&mut self, run: RunHandle, def: &RadialDef) {
        let eval = self.at(run);
        let Some(center) = eval.point(&def.at) else {
            return;
        };
        let (attacker, mut victims) = (eval.source, self.cells.ranked.take());
        let radius = eval.blast_victims(def, center, &mut victims);
        self.draw(
            Figure::Sphere { center, radius },
            verdict(!victims.is_empty()),
            BLAST_SHOWN,
        );
        self.deal(
            run,
            &def.hit,
            attacker,
            victims.iter().copied(),
            |eval, victim, distance| eval.with_target(victim).blast_damage(def, distance, radius),
        );
        self.cells.ranked.give(victims);
    }

    /// Hits each victim in turn, and leaves the sum as the run's `result`.
    fn deal(
        &mut self,
        run: RunHandle,
        hit: &HitDef,
        attacker: Option<ThingId>,
        victims: impl Iterator<Item = (f64, Found)>,
        amount: impl Fn(Eval<'_>, ThingId, f64) -> Option<f64>,
    ) {
        let Some(&Run {
            me, origin, level, ..
        }) = self.state.runs.get(run)
        else {
            return;
        };
        // All amounts come first, since a hit may end the run: a bomber is its own nearest victim.
        let (mut total, mut amounts) = (Outcome::default(), self.cells.ranked.take());
        amounts.extend(victims.filter_map(|(distance, target)| {
            Some((amount(self.at(run), target.actor()?, distance)?, target))
        }));
        for &(amount, target) in &amounts {
            let Some(victim) = target.actor() else {
                continue;
            };
            let contact = matches!(target, Target::Hit { .. }).then_some(&target);
            let strike = Strike {
                causer: Some(me),
                contact,
                ..Strike::of(hit, amount, attacker, origin, level)
            };
            if let Some(outcome) = self.strike(victim, &strike) {
                total.add(&outcome);
            }
            self.flush();
        }
        self.cells.ranked.give(amounts);
        if let Some(run) = self.state.runs.get_mut(run) {
            run.result = total;
        }
    }
}
