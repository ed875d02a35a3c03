//! Works out how much a hit of several parts is worth.

use crate::base::ids::TagId;
use crate::content::HitDef;
use crate::sim::Eval;

/// Appends each part's kind and amount, and returns their sum. `stacks` multiplies the parts that
/// do not read it. If an amount is not finite there is no hit, and nothing is appended.
pub(crate) fn part_amounts(
    eval: &Eval<'_>,
    def: &HitDef,
    stacks: u32,
    out: &mut Vec<(TagId, f64)>,
) -> Option<f64> {
    let start = out.len();
    let total = def.parts.iter().try_fold(0.0, |total, part| {
        let scale = if part.scales { f64::from(stacks) } else { 1.0 };
        let amount = eval.finite(part.amount.number(eval) * scale)?.max(0.0);
        out.push((part.kind, amount));
        eval.finite(total + amount)
    });
    if total.is_none() {
        out.truncate(start);
    }
    total
}
