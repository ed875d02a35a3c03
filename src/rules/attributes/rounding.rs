//! Keeps rounding from deciding anything. Twelve ticks of 100/12 add up to a hair under 100, and
//! must still empty a pool of 100.

use super::formula;
use crate::base::handles::ObjectId;
use crate::base::ids::AttributeId;
use crate::sim::Reader;

/// How near to a bound a change of `amount` must leave something to count as reaching it. `size` is
/// the most that it can hold, or infinity if that is not known.
///
/// Each part rounds by about 1e-16 of the size, so this covers tens of thousands of parts. It is
/// never as much as a thousandth, so a rule that leaves that much on purpose can rely on it.
#[inline(always)]
pub(crate) fn rounding_error(amount: f64, size: f64) -> f64 {
    const MOST: f64 = 5e-4;
    let of_size = if size.is_finite() {
        size.abs() * 1e-11
    } else {
        0.0
    };
    let error = amount * 1e-9 + of_size;
    if error < MOST { error } else { MOST }
}

/// Where a change from `from` to `to` ends: on `bound` if it misses that only by rounding, and else at `to`.
#[inline]
pub(crate) fn round_to(bound: f64, from: f64, to: f64, size: f64) -> f64 {
    let miss = (to - bound).abs();
    let is_nearer = miss < (from - bound).abs();
    match is_nearer && miss <= rounding_error((to - from).abs(), size) {
        true => bound,
        false => to,
    }
}

/// As [`round_to`], for an attribute's base, whose lower bound is 0 if it has no other.
#[inline]
pub(crate) fn round_base(
    reader: Reader<'_>,
    actor: ObjectId,
    attribute: AttributeId,
    to: f64,
) -> f64 {
    let cell = reader.state.attributes.get(actor, attribute);
    let bound = match to < cell.base {
        true => formula::minimum(reader, actor, &reader.defs.attributes[attribute]).unwrap_or(0.0),
        false => cell.max,
    };
    round_to(bound, cell.base, to, cell.max)
}
