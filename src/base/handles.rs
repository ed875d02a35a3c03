//! Generational handles to running state.

use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

const INDEX_BITS: u32 = 24;

/// A slot and the sequence number of what was put in it, so handles order by age.
pub(crate) trait Handle: Copy + Ord {
    fn new(slot: usize, sequence: u64) -> Self;

    fn bits(self) -> u64;

    /// No handle has the bits 0, which give one that finds nothing.
    fn from_bits(bits: u64) -> Self {
        Self::new(
            (bits & ((1 << INDEX_BITS) - 1)) as usize,
            bits >> INDEX_BITS,
        )
    }

    #[inline]
    fn slot(self) -> usize {
        (self.bits() & ((1 << INDEX_BITS) - 1)) as usize
    }

    fn sequence(self) -> u64 {
        self.bits() >> INDEX_BITS
    }
}

macro_rules! handles {
    ($($(#[$doc:meta])* $visibility:vis $name:ident,)*) => {$(
        $(#[$doc])*
        ///
        /// A handle is never used twice in a fight, and holds across snapshots and saves.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]

        $visibility struct $name(NonZeroU64);

        #[allow(dead_code, reason = "one kind of handle is private")]
        impl $name {
            /// The handle as a number, for a script or a packet. It is never 0.
            pub const fn to_bits(self) -> u64 {
                self.0.get()
            }

            /// The handle that gave this number. One that the fight never gave, such as 0, finds nothing.
            pub fn from_bits(bits: u64) -> Self {
                <Self as Handle>::from_bits(bits)
            }
        }

        impl Handle for $name {
            #[inline]
            fn new(slot: usize, sequence: u64) -> Self {
                let bits = sequence << INDEX_BITS | slot as u64;
                Self(NonZeroU64::new(bits).unwrap_or(NonZeroU64::MAX))
            }

            #[inline]
            fn bits(self) -> u64 {
                self.0.get()
            }
        }
    )*};
}

handles! {
    /// An actor, a projectile or a zone. Unlike its `Entity`, it does not depend on what else
    /// the game has spawned.
    pub(crate) ObjectId,
    /// One lasting effect on one actor.
    pub EffectHandle,
    /// One ability granted to one actor.
    pub GrantHandle,
    /// One activation of an ability.
    pub RunHandle,
    /// One looping cue.
    pub CueHandle,
}

impl ObjectId {
    /// No id sorts before it, so a range of ids can start here.
    pub(crate) const FIRST: Self = Self(NonZeroU64::MIN);
}
