//! The numbers that objects keep about one another, such as threat.

use std::collections::BTreeMap;

use crate::base::handles::ObjectId;
use crate::base::ids::{Id, TallyId};

/// Whose number it is, in which tally, and whom it is about. They sort in that order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TallyKey {
    pub keeper: ObjectId,
    pub tally: TallyId,
    pub about: ObjectId,
}

/// Every number is finite, and one that is 0 is not stored.
///
/// An entry may be about somebody who has been despawned, since finding all of those would take a
/// search. It reads as 0, and goes when its tally next gains an entry.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tallies {
    numbers: BTreeMap<TallyKey, f64>,
}

impl Tallies {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty()
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    pub fn get(&self, key: TallyKey) -> f64 {
        self.numbers.get(&key).copied().unwrap_or(0.0)
    }

    pub fn set(&mut self, key: TallyKey, number: f64) {
        if number == 0.0 {
            self.numbers.remove(&key);
        } else {
            self.numbers.insert(key, number);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (TallyKey, f64)> {
        self.numbers.iter().map(|(&key, &number)| (key, number))
    }

    /// Whom one tally is about, oldest first, each with its number.
    pub fn entries(
        &self,
        keeper: ObjectId,
        tally: TallyId,
    ) -> impl Iterator<Item = (ObjectId, f64)> {
        let from_first = self.numbers.range(first_key(keeper, tally)..);
        from_first
            .take_while(move |(key, _)| (key.keeper, key.tally) == (keeper, tally))
            .map(|(key, &number)| (key.about, number))
    }

    /// Drops every tally that `keeper` has.
    #[inline(never)]
    pub fn forget(&mut self, keeper: ObjectId) {
        let first = first_key(keeper, TallyId::from_index(0));
        while let Some((&key, _)) = self.numbers.range(first..).next()
            && key.keeper == keeper
        {
            self.numbers.remove(&key);
        }
    }
}

fn first_key(keeper: ObjectId, tally: TallyId) -> TallyKey {
    TallyKey {
        keeper,
        tally,
        about: ObjectId::FIRST,
    }
}
