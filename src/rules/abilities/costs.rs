//! Works out costs without paying them.

use crate::base::events::Refusal;
use crate::base::handles::ObjectId;
use crate::base::ids::AttributeId;
use crate::content::ModifierDef;
use crate::rules::attributes::{self, AttributeChanges};
use crate::rules::effects;
use crate::sim::{Change, Eval, Reader};

/// Any cost may be short by this much, even of a pool that is already empty.
const ROUNDING: f64 = 1e-9;

/// Takes the costs together, unclamped, and leaves in `payment` the bases that paying would leave.
///
/// While they are worked out, `eval`'s target is the payer.
pub(crate) fn check_costs(
    eval: &mut Eval<'_>,
    costs: &[ModifierDef],
    payment: &mut AttributeChanges,
) -> Result<(), Refusal> {
    let Some(payer) = eval.me else {
        return Ok(());
    };
    let target = eval.target.replace(payer);
    let priced = price(eval, payer, costs, payment);
    eval.target = target;
    priced?;
    for cost in costs {
        let attribute = cost.attribute;
        let short = shortfall(&eval.reader, payer, attribute, payment);
        if short > ROUNDING {
            return Err(Refusal::Cost { attribute, short });
        }
    }
    Ok(())
}

/// A cost that is not finite cannot be paid.
#[inline(always)]
fn price(
    eval: &Eval<'_>,
    payer: ObjectId,
    costs: &[ModifierDef],
    payment: &mut AttributeChanges,
) -> Result<(), Refusal> {
    for cost in costs {
        let attribute = cost.attribute;
        let stored = eval.reader.state.attributes.get(payer, attribute).base;
        let base = payment.base(attribute).unwrap_or(stored);
        let magnitude = effects::modifier_magnitude(eval, cost);
        match magnitude.and_then(|magnitude| eval.finite(cost.operation.apply(base, magnitude))) {
            Some(left) => payment.set_base(
                attribute,
                attributes::round_base(eval.reader, payer, attribute, left),
            ),
            None => {
                return Err(Refusal::Cost {
                    attribute,
                    short: f64::INFINITY,
                });
            }
        }
    }
    Ok(())
}

/// How far paying would take an attribute past its bound. A cost can raise one, as heat does, and
/// one with no minimum cannot be spent below 0.
#[inline(always)]
fn shortfall(
    reader: &Reader<'_>,
    payer: ObjectId,
    attribute: AttributeId,
    payment: &AttributeChanges,
) -> f64 {
    reader.note_read(payer, Change::attribute(attribute));
    let cell = reader.state.attributes.get(payer, attribute);
    let left = payment.base(attribute).unwrap_or(cell.base);
    if left < cell.base {
        let min = attributes::minimum(*reader, payer, &reader.defs.attributes[attribute]);
        min.unwrap_or(0.0) - left
    } else if left > cell.base {
        left - cell.max
    } else {
        0.0
    }
}
