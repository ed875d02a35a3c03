//! Works an attribute out from its base, its modifiers and its bounds. Nothing here changes state.

use super::modifiers;
use crate::base::handles::ObjectId;
use crate::base::ids::AttributeId;
use crate::content::expr::Expr;
use crate::content::{self, AttributeDef, MaxChange};
use crate::sim::{Reader, Sim};
use crate::state::AttributeCell;

/// `None` where there is no lower bound.
#[inline]
pub(crate) fn minimum(reader: Reader<'_>, actor: ObjectId, def: &AttributeDef) -> Option<f64> {
    let min = def.min.as_ref()?;
    min.constant().or_else(|| evaluate(reader, actor, min))
}

/// As [`minimum`], with negative infinity for none.
#[inline(always)]
pub(crate) fn lower_bound(sim: &Sim<'_>, actor: ObjectId, def: &AttributeDef) -> f64 {
    match &def.min {
        None => f64::NEG_INFINITY,
        Some(Expr::Number(min)) => *min,
        Some(min) => evaluate(sim.reader(), actor, min).unwrap_or(f64::NEG_INFINITY),
    }
}

/// Most bounds are constants, so this is kept out of the callers' way.
#[cold]
#[inline(never)]
fn evaluate(reader: Reader<'_>, actor: ObjectId, bound: &Expr) -> Option<f64> {
    reader.eval(actor).number(bound)
}

/// The cell that `base` and `max` give with the actor's modifiers now.
///
/// A result that is not finite is reported, and the `old` value stands.
#[inline(always)]
pub(super) fn compute(
    sim: &Sim<'_>,
    actor: ObjectId,
    attribute: AttributeId,
    old: &AttributeCell,
    base: f64,
    max: f64,
) -> AttributeCell {
    let def = &sim.defs.attributes[attribute];
    let min = lower_bound(sim, actor, def);
    let base = if def.is_pool {
        clamp(base, min, max)
    } else {
        base
    };
    let modified = match sim.state.headers[actor].may_modify(attribute) {
        true => modifiers::apply(&sim.state.objects[actor], attribute, base),
        // Adding zero clears the sign of a negative zero, as the whole formula does.
        false => base + 0.0,
    };
    let current = clamp(modified, min, max);
    if base.is_finite() && current.is_finite() {
        return AttributeCell { base, current, max };
    }
    note_not_finite(sim, attribute);
    AttributeCell {
        base: if base.is_finite() { base } else { old.base },
        current: clamp(old.current, min, max),
        max,
    }
}

#[cold]
fn note_not_finite(sim: &Sim<'_>, attribute: AttributeId) {
    let name = sim.defs.attributes.name(attribute);
    sim.read_scratch
        .note_not_finite(content::label("attribute", name));
}

/// As [`compute`], with the derived base and the maximum worked out afresh.
pub(super) fn rederive(
    sim: &Sim<'_>,
    actor: ObjectId,
    attribute: AttributeId,
    old: &AttributeCell,
    base: f64,
) -> AttributeCell {
    let def = &sim.defs.attributes[attribute];
    let eval = sim.eval(actor);
    let mut base = eval.number_or(&def.derived, base);
    let mut max = match def.max {
        Some(_) => eval.number_or(&def.max, old.max),
        None => f64::INFINITY,
    };
    let least = def.max_change_leaves.unwrap_or(f64::NEG_INFINITY);
    if max < least {
        max = least;
    }
    // The dead stay dead when a curse on their maximum lifts.
    let may_move = sim.state.is_alive(actor) || Some(attribute) != sim.defs.vital;
    if max != old.max && old.max.is_finite() && may_move {
        // What was below the least already is not raised to it.
        let floor = if base < least { base } else { least };
        match def.on_max_change {
            MaxChange::KeepRatio if old.max > 0.0 => base = base / old.max * max,
            MaxChange::AddDifference => base += max - old.max,
            MaxChange::KeepRatio | MaxChange::Clamp => {}
        }
        if base < floor {
            base = floor;
        }
    }
    compute(sim, actor, attribute, old, base, max)
}

/// The minimum wins where the two cross.
#[inline(always)]
fn clamp(value: f64, min: f64, max: f64) -> f64 {
    let value = if value > max { max } else { value };
    if value < min { min } else { value }
}
