//! Works out costs without paying them.

use crate::base::events::Refusal;
use crate::content::ModifierDef;
use crate::rules::attributes::AttributeChanges;
use crate::rules::{attributes, effects};
use crate::sim::{Change, Eval};

/// So that three costs of 0.1 can be paid from 0.3.
const ROUNDING: f64 = 1e-9;

/// Takes the costs together, unclamped, and returns the bases that paying would leave.
///
/// An attribute with no minimum cannot be spent below 0.
pub(crate) fn check_costs(
    eval: &Eval<'_>,
    costs: &[ModifierDef],
) -> Result<AttributeChanges, Refusal> {
    let mut batch = AttributeChanges::default();
    let Some(payer) = eval.me.filter(|_| !costs.is_empty()) else {
        return Ok(batch);
    };
    let (reader, eval) = (&eval.reader, eval.with_target(payer));
    for cost in costs {
        let base = batch
            .base(cost.attribute)
            .unwrap_or(reader.state.attributes.get(payer, cost.attribute).base);
        let left = effects::modifier_magnitude(&eval, cost)
            .and_then(|magnitude| eval.finite(cost.operation.apply(base, magnitude)));
        let left = left.ok_or(Refusal::Cost {
            attribute: cost.attribute,
            short: f64::INFINITY,
        })?;
        batch.set_base(cost.attribute, left);
    }
    for attribute in costs.iter().map(|cost| cost.attribute) {
        reader.note_read(payer, Change::attribute(attribute));
        let cell = reader.state.attributes.get(payer, attribute);
        let left = batch.base(attribute).unwrap_or(cell.base);
        let short = match left {
            _ if left < cell.base => {
                attributes::minimum(*reader, payer, &reader.defs.attributes[attribute])
                    .unwrap_or(0.0)
                    - left
            }
            _ if left > cell.base => left - cell.max,
            _ => 0.0,
        };
        if short > ROUNDING {
            return Err(Refusal::Cost { attribute, short });
        }
    }
    Ok(batch)
}
