//! What many fights add up to.
//!
//! Everything here is a whole number, so the order in which fights are added changes nothing.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use crate::{AbilityId, EffectId, TeamId, TemplateId};

/// A sum of damage or healing, in billionths.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Amount(u128);

impl Amount {
    pub fn add(&mut self, amount: f64) {
        *self += Self((amount * 1e9).round() as u128);
    }

    pub fn get(self) -> f64 {
        self.0 as f64 / 1e9
    }
}

impl AddAssign for Amount {
    fn add_assign(&mut self, other: Self) {
        self.0 = self.0.saturating_add(other.0);
    }
}

/// Who did something: a member of the cast by its place, or any spawn of a definition.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Who {
    Member(usize),
    Spawn(TemplateId),
    Nobody,
}

/// What it was done with. A hit is an effect's only when no ability lies behind it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DamageSource {
    Ability(AbilityId),
    Effect(EffectId),
    Other,
}

#[derive(Clone, Default)]
pub struct Usage {
    pub uses: u64,
    /// Those that were not cancelled.
    pub hits: u64,
    pub damage: Amount,
    pub healing: Amount,
}

/// Some of the fights, and the lowest seed among them, so that one can be watched.
#[derive(Clone, Copy)]
pub struct Fights {
    pub count: u64,
    pub seed: u64,
}

impl Fights {
    pub const NONE: Self = Self {
        count: 0,
        seed: u64::MAX,
    };

    pub fn one(seed: u64) -> Self {
        Self { count: 1, seed }
    }
}

impl Default for Fights {
    fn default() -> Self {
        Self::NONE
    }
}

impl AddAssign for Fights {
    fn add_assign(&mut self, other: Self) {
        self.count += other.count;
        self.seed = self.seed.min(other.seed);
    }
}

/// It grows with the content and with the time limit, and not with the number of fights.
#[derive(Default)]
pub struct Tally {
    /// By winner. `None` is a draw.
    pub results: BTreeMap<Option<TeamId>, Fights>,
    /// The draws that reached the time limit.
    pub timeouts: u64,
    /// Those in which content asked for something that could not be done.
    pub faulty: Fights,
    /// By length, in milliseconds.
    pub lengths: BTreeMap<u64, Fights>,
    pub usage: BTreeMap<(Who, DamageSource), Usage>,
}

impl Tally {
    pub fn merged(mut self, other: Self) -> Self {
        for (winner, fights) in other.results {
            *self.results.entry(winner).or_default() += fights;
        }
        for (length, fights) in other.lengths {
            *self.lengths.entry(length).or_default() += fights;
        }
        for (key, usage) in other.usage {
            let sum = self.usage.entry(key).or_default();
            sum.uses += usage.uses;
            sum.hits += usage.hits;
            sum.damage += usage.damage;
            sum.healing += usage.healing;
        }
        self.timeouts += other.timeouts;
        self.faulty += other.faulty;
        self
    }
}
