//! What modifiers make of a base:
//!
//! (base + Σ add) × (1 + Σ percent ÷ 100) × Π multiply + Σ final add, unless overridden.

use smallvec::SmallVec;

use crate::base::ids::AttributeId;
use crate::content::Operation;
use crate::state::{Modifier, Object, Sums};

/// The value of one of an actor's attributes, before its bounds.
#[inline(never)]
pub(super) fn apply(actor: &Object, attribute: AttributeId, base: f64) -> f64 {
    if let Some(sums) = actor.modifier_sums.of(attribute) {
        return combine(base, &sums, 1.0);
    }
    apply_modifiers(&actor.modifiers, attribute, base)
}

/// What those of `modifiers` that are of `attribute` make of `base`.
#[inline(always)]
pub(crate) fn apply_modifiers(modifiers: &[Modifier], attribute: AttributeId, base: f64) -> f64 {
    let mut sums = Sums::default();
    let mut factor = 1.0;
    let mut newest_override = None;
    let mut strongest = Strongest::new();
    // Oldest effect first, since the last bits of a sum depend on the order.
    for (index, modifier) in modifiers.iter().enumerate() {
        if modifier.attribute != attribute {
            continue;
        }
        if modifier.group != 0 {
            if strongest.is_empty() {
                find_strongest(modifiers, attribute, base, &mut strongest);
            }
            if !strongest.contains(&index) {
                continue;
            }
        }
        match modifier.operation {
            Operation::Add => sums.add += modifier.magnitude,
            Operation::Percent => sums.percent += modifier.magnitude,
            Operation::Multiply => factor *= modifier.magnitude,
            Operation::FinalAdd => sums.final_add += modifier.magnitude,
            Operation::Override => newest_override = Some(modifier.magnitude),
        }
    }
    newest_override.unwrap_or_else(|| combine(base, &sums, factor))
}

#[inline(always)]
fn combine(base: f64, sums: &Sums, factor: f64) -> f64 {
    (base + sums.add) * (1.0 + sums.percent / 100.0) * factor + sums.final_add
}

/// The place of one modifier for each group.
type Strongest = SmallVec<[usize; 8]>;

/// Finds the modifier of each group that moves `base` furthest, or the oldest of those.
#[inline(never)]
fn find_strongest(modifiers: &[Modifier], attribute: AttributeId, base: f64, out: &mut Strongest) {
    // A percentage of nothing is nothing, so at a base of 0 they are compared at 1.
    let base = if base == 0.0 { 1.0 } else { base };
    let strength =
        |modifier: &Modifier| (modifier.operation.apply(base, modifier.magnitude) - base).abs();
    for (index, modifier) in modifiers.iter().enumerate() {
        if modifier.attribute == attribute && modifier.group != 0 {
            match out
                .iter_mut()
                .find(|best| modifiers[**best].group == modifier.group)
            {
                Some(best) if strength(modifier) > strength(&modifiers[*best]) => *best = index,
                Some(_) => {}
                None => out.push(index),
            }
        }
    }
}

/// Whether a modifier counts: it is in no group, or is its group's strongest.
pub(crate) fn is_counted(modifiers: &[Modifier], index: usize, base: f64) -> bool {
    if modifiers[index].group == 0 {
        return true;
    }
    let mut strongest = Strongest::new();
    find_strongest(modifiers, modifiers[index].attribute, base, &mut strongest);
    strongest.contains(&index)
}
