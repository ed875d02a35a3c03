//! Works out costs without paying them.

use super::values;
use crate::base::events::Refusal;
use crate::base::handles::ObjectId;
use crate::base::ids::AttributeId;
use crate::content::{AbilityNumber, ModifierDef};
use crate::rules::attributes::{self, AttributeChanges};
use crate::rules::effects;
use crate::sim::{Change, Eval, HostRef, Reader};
use crate::state::{Grant, HeaderFlags};

/// Any cost may be short by this much, even of a pool that is already empty.
const ROUNDING: f64 = 1e-9;

/// Takes the costs together, unclamped, and leaves in `payment` the bases that paying would leave.
///
/// While they are worked out, `eval`'s target is the payer.
pub(super) fn check_costs(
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
    check_payment(&eval.reader, payer, costs, payment)
}

/// As [`check_costs`], for the costs of `eval`'s grant, with what its owner's effects make of them.
#[inline(never)]
pub(super) fn check_modified_costs(
    eval: &Eval<'_>,
    payment: &mut AttributeChanges,
) -> Result<(), Refusal> {
    let HostRef::Grant(grant) = eval.host else {
        return Ok(());
    };
    price_modified(eval.reader, grant, payment)?;
    let costs = &eval.reader.defs.abilities[grant.ability].costs;
    check_payment(&eval.reader, grant.owner, costs, payment)
}

/// As [`check_costs`], for a `Pay` step. In an ability it follows the modifiers that scale that
/// ability's cost. A flat one is per cast, and would be counted again at each tick of a channel.
pub(crate) fn check_further_costs(
    eval: &mut Eval<'_>,
    costs: &[ModifierDef],
    payment: &mut AttributeChanges,
) -> Result<(), Refusal> {
    let reader = eval.reader;
    let has_modifiers = |actor| {
        reader
            .state
            .has_flag(actor, HeaderFlags::MODIFIES_ABILITIES)
    };
    let (payer, ability) = match eval.host {
        HostRef::Grant(grant) if has_modifiers(grant.owner) => (grant.owner, grant.ability),
        _ => return check_costs(eval, costs, payment),
    };
    let eval = eval.with_target(payer);
    price(&eval, payer, costs, payment)?;
    modify_prices(&eval, payer, costs, payment, |number, size| {
        values::scaled(reader, payer, ability, number, size)
    })?;
    check_payment(&reader, payer, costs, payment)
}

/// How much of an attribute committing would take now. `None` if a cost is not finite.
pub(crate) fn cost_of(reader: Reader<'_>, grant: &Grant, attribute: AttributeId) -> Option<f64> {
    let mut payment = AttributeChanges::default();
    price_modified(reader, grant, &mut payment).ok()?;
    Some(taken(reader, grant.owner, attribute, &payment))
}

/// As [`cost_of`], without the `Cost` modifiers of the payer's effects.
pub(crate) fn unmodified_cost(
    reader: Reader<'_>,
    grant: &Grant,
    attribute: AttributeId,
) -> Option<f64> {
    let costs = &reader.defs.abilities[grant.ability].costs;
    let eval = reader.eval_grant(grant).with_target(grant.owner);
    let mut payment = AttributeChanges::default();
    price(&eval, grant.owner, costs, &mut payment).ok()?;
    Some(taken(reader, grant.owner, attribute, &payment))
}

fn taken(
    reader: Reader<'_>,
    payer: ObjectId,
    attribute: AttributeId,
    payment: &AttributeChanges,
) -> f64 {
    // The game's id may be of no attribute, so only one that is paid is looked up.
    let spent = |left| reader.state.attributes.get(payer, attribute).base - left;
    payment.base(attribute).map_or(0.0, spent)
}

/// Modifiers act once on the whole cost in each attribute, however many entries make it up.
fn price_modified(
    reader: Reader<'_>,
    grant: &Grant,
    payment: &mut AttributeChanges,
) -> Result<(), Refusal> {
    let payer = grant.owner;
    let costs = &reader.defs.abilities[grant.ability].costs;
    let eval = reader.eval_grant(grant).with_target(payer);
    price(&eval, payer, costs, payment)?;
    modify_prices(&eval, payer, costs, payment, |number, size| {
        values::modified(reader, payer, grant.ability, number, size)
    })
}

/// `modify` gives the new size of the cost in one attribute, or `None` to leave it.
#[inline(always)]
fn modify_prices(
    eval: &Eval<'_>,
    payer: ObjectId,
    costs: &[ModifierDef],
    payment: &mut AttributeChanges,
    modify: impl Fn(AbilityNumber, f64) -> Option<f64>,
) -> Result<(), Refusal> {
    let reader = eval.reader;
    for (index, &ModifierDef { attribute, .. }) in costs.iter().enumerate() {
        if costs[..index]
            .iter()
            .any(|earlier| earlier.attribute == attribute)
        {
            continue;
        }
        let stored = reader.state.attributes.get(payer, attribute).base;
        let change = payment.base(attribute).unwrap_or(stored) - stored;
        let number = AbilityNumber::Cost(Some(attribute));
        let Some(size) = modify(number, change.abs()) else {
            continue;
        };
        let short = f64::INFINITY;
        let size = eval
            .finite(size)
            .ok_or(Refusal::Cost { attribute, short })?;
        // A cost that raises its attribute, as heat does, still raises it. None becomes a gift.
        let direction = if change > 0.0 { 1.0 } else { -1.0 };
        let left = stored + direction * size.max(0.0);
        payment.set_base(
            attribute,
            attributes::round_base(reader, payer, attribute, left),
        );
    }
    Ok(())
}

#[inline(always)]
fn check_payment(
    reader: &Reader<'_>,
    payer: ObjectId,
    costs: &[ModifierDef],
    payment: &AttributeChanges,
) -> Result<(), Refusal> {
    for cost in costs {
        let attribute = cost.attribute;
        let short = shortfall(reader, payer, attribute, payment);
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
