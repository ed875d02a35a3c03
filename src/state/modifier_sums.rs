//! Running sums of modifiers, for an actor that has so many that adding them up at each change
//! would cost more than the change.
//!
//! The last bits of a sum depend on the order of its terms, unless nothing is ever rounded. So a
//! running sum is used only while every term is exact, as 5, 12.5 and 0.25 are and 0.1 is not.

use super::Modifier;
use crate::base::ids::AttributeId;
use crate::content::Operation;

/// With fewer modifiers than this, an actor keeps no sums.
const MANY: usize = 32;
/// With this many, even exact terms could add up to more than an `f64` holds exactly.
const TOO_MANY: usize = 1 << 13;

/// Of one attribute's modifiers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sums {
    pub add: f64,
    pub percent: f64,
    pub final_add: f64,
    /// How many could not be put in the sums.
    others: u32,
}

/// It follows from an actor's modifiers, and may always be left empty.
#[derive(Debug, Default)]
pub(crate) struct ModifierSums(Vec<(AttributeId, Sums)>);

impl Clone for ModifierSums {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    #[inline]
    fn clone_from(&mut self, other: &Self) {
        super::reuse::copy_list(&mut self.0, &other.0);
    }
}

impl ModifierSums {
    /// `None` unless they stand for all of the attribute's modifiers, bit for bit.
    #[inline]
    pub fn of(&self, attribute: AttributeId) -> Option<Sums> {
        if self.0.is_empty() {
            return None;
        }
        match self.0.binary_search_by_key(&attribute, |&(id, _)| id) {
            Ok(at) => Some(self.0[at].1).filter(|sums| sums.others == 0),
            Err(_) => Some(Sums::default()),
        }
    }

    /// Must come before `old` is replaced by `new` among `all` of an actor's modifiers.
    #[inline]
    pub fn replace(&mut self, all: &[Modifier], old: &[Modifier], new: &[Modifier]) {
        if all.len() >= MANY || !self.0.is_empty() {
            self.replace_among_many(all, old, new);
        }
    }

    #[inline(never)]
    fn replace_among_many(&mut self, all: &[Modifier], old: &[Modifier], new: &[Modifier]) {
        if all.len() < MANY / 2 || all.len() + new.len() >= TOO_MANY {
            return self.0.clear();
        }
        if self.0.is_empty() {
            self.count(all, 1);
        }
        self.count(old, -1);
        self.count(new, 1);
    }

    fn count(&mut self, modifiers: &[Modifier], sign: i32) {
        for modifier in modifiers {
            let found = self
                .0
                .binary_search_by_key(&modifier.attribute, |&(id, _)| id);
            let at = found.unwrap_or_else(|at| {
                self.0.insert(at, (modifier.attribute, Sums::default()));
                at
            });
            let sums = &mut self.0[at].1;
            let term = modifier.magnitude * f64::from(sign);
            match modifier.operation {
                _ if modifier.group != 0 || !is_exact(term) => {
                    sums.others = sums.others.wrapping_add_signed(sign)
                }
                Operation::Add => sums.add += term,
                Operation::Percent => sums.percent += term,
                Operation::FinalAdd => sums.final_add += term,
                Operation::Multiply | Operation::Override => {
                    sums.others = sums.others.wrapping_add_signed(sign)
                }
            }
        }
    }
}

/// Whether it is a whole number of 65,536ths, and below 2^24. Such a term has 40 bits, and a sum has 53.
fn is_exact(term: f64) -> bool {
    let units = term * 65_536.0;
    units.abs() < (1u64 << 40) as f64 && units == units as i64 as f64
}
