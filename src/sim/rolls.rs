//! Stands in for the fight's randomness in a preview, which must not foretell the next roll.
//!
//! A preview repeats its trial once for each way that the rolls can fall. If there are too many
//! ways, it samples them with a generator of its own.

use rand::Rng;
use rand_pcg::Pcg32;
use smallvec::SmallVec;

/// A number is tried at the middle of this many equal slices. Twelve make the usual dice exact.
const SLICES: u8 = 12;

/// The greatest number that a real roll gives.
const HIGHEST: f64 = 1.0 - 1.0 / 4_294_967_296.0;

#[derive(Default)]
pub(crate) struct Rolls {
    source: Source,
    /// The share of all outcomes that the trial under way stands for.
    weight: f64,
    /// Whether any trial has drawn a chance, and whether any has drawn a number.
    has_drawn_chance: bool,
    has_drawn_number: bool,
}

#[derive(Default)]
enum Source {
    /// Every number is one half, so that the likelier side of a chance comes up.
    #[default]
    Middle,
    /// Each way in turn, depth first. `next` is the place of the trial's next roll in `path`.
    Every {
        path: SmallVec<[Fork; 8]>,
        next: usize,
    },
    /// Every number is this, and every chance falls the same way.
    Extreme {
        number: f64,
        succeeds: bool,
    },
    Sampled(Pcg32),
}

#[derive(Clone, Copy)]
struct Fork {
    taken: u8,
    ways: u8,
}

impl Rolls {
    fn from(source: Source, weight: f64) -> Self {
        Self {
            source,
            weight,
            ..Self::default()
        }
    }

    /// The first of every way. [`Self::advance`] goes to the next.
    pub fn every_way() -> Self {
        let path = SmallVec::new();
        Self::from(Source::Every { path, next: 0 }, 1.0)
    }

    /// The same samples each time, so that a tooltip does not flicker.
    pub fn sampled() -> Self {
        Self::from(Source::Sampled(Pcg32::new(0, 0)), 1.0)
    }

    /// The luckiest and unluckiest trials, which samples would miss. They stand for no share.
    pub fn extremes() -> impl Iterator<Item = Self> {
        let corners = [(0.0, false), (0.0, true), (HIGHEST, false), (HIGHEST, true)];
        let sources = corners.map(|(number, succeeds)| Source::Extreme { number, succeeds });
        sources.into_iter().map(|source| Self::from(source, 0.0))
    }

    pub fn weight(&self) -> f64 {
        self.weight
    }

    pub fn has_drawn(&self) -> bool {
        self.has_drawn_chance || self.has_drawn_number
    }

    pub fn has_drawn_number(&self) -> bool {
        self.has_drawn_number
    }

    /// Makes ready for the next way. Returns false if every one has been tried.
    pub fn advance(&mut self) -> bool {
        let Source::Every { path, next } = &mut self.source else {
            return false;
        };
        (*next, self.weight) = (0, 1.0);
        while let Some(last) = path.last_mut() {
            last.taken += 1;
            if last.taken < last.ways {
                return true;
            }
            path.pop();
        }
        false
    }

    /// `probability` is between 0 and 1, and is neither.
    pub fn chance(&mut self, probability: f64) -> bool {
        self.has_drawn_chance = true;
        match &mut self.source {
            Source::Middle => probability > 0.5,
            Source::Extreme { succeeds, .. } => *succeeds,
            Source::Sampled(rng) => uniform(rng) < probability,
            Source::Every { path, next } => {
                let succeeds = follow(path, next, 2) == 0;
                self.weight *= if succeeds {
                    probability
                } else {
                    1.0 - probability
                };
                succeeds
            }
        }
    }

    /// In `[0, 1)`.
    pub fn number(&mut self) -> f64 {
        self.has_drawn_number = true;
        match &mut self.source {
            Source::Middle => 0.5,
            Source::Extreme { number, .. } => *number,
            Source::Sampled(rng) => uniform(rng),
            Source::Every { path, next } => {
                // The two ends count toward the least and the greatest, but not toward the mean.
                let (number, share) = match follow(path, next, SLICES + 2) {
                    0 => (0.0, 0.0),
                    1 => (HIGHEST, 0.0),
                    way => {
                        let width = 1.0 / f64::from(SLICES);
                        ((f64::from(way - 2) + 0.5) * width, width)
                    }
                };
                self.weight *= share;
                number
            }
        }
    }
}

/// The way to take at the next fork: the one that `path` holds, or the first if the fork is new.
fn follow(path: &mut SmallVec<[Fork; 8]>, next: &mut usize, ways: u8) -> u8 {
    if *next == path.len() {
        path.push(Fork { taken: 0, ways });
    }
    *next += 1;
    path[*next - 1].taken
}

/// In `[0, 1)`. From the raw bits, since `rand` may change how it makes a float.
#[inline]
pub(super) fn uniform(rng: &mut Pcg32) -> f64 {
    f64::from(rng.next_u32()) / 4_294_967_296.0
}
