//! What the simulation tells the game.

mod debug;
mod hit;
mod hit_part;
mod identity;
mod interruption;
mod kind;
mod list;
mod move_failure;
mod reasons;
mod text;

use hecs::Entity;
use serde::{Deserialize, Serialize};

pub use debug::{DebugColor, DebugShape, Figure};
pub(crate) use hit::Adjustments;
pub use hit::{Adjustment, HitKind, HitReport, Stage};
pub use hit_part::HitPart;
pub(crate) use identity::Identity;
pub use interruption::Interruption;
pub use kind::{CuePhase, EventKind, GameplayEvent};
pub(crate) use list::with_events;
pub use move_failure::MoveFailure;
pub use reasons::{DespawnReason, EffectRefusal, EndReason, Fault, Refusal, RemovalReason};
pub(crate) use text::{limit_subject, shared_text, shared_texts};

use crate::base::time::Time;

/// Something that happened. A game drains these after a step, in the order they happened.
///
/// It serialises with ids as numbers, so read it back with the same content and the same release.
/// For a lasting form, by names, see [`log`](crate::log).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// Tells this event from every other, and is the same when its step is simulated again.
    pub key: EventKey,
    /// The event that led to it, if there is one.
    pub cause: Option<EventKey>,
    /// When, which may be inside a step.
    pub time: Time,
    /// Whom it happened to. The entity may since have been despawned.
    pub actor: Option<Entity>,
    /// What happened.
    pub kind: EventKind,
}

/// The identity of an [`Event`].
///
/// It is a hash of when, to whom and what, and of how many such events that actor had already
/// had at that instant. After a rollback, skip the sound of an event whose key was played before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct EventKey(std::num::NonZeroU64);

impl EventKey {
    #[inline]
    pub(crate) fn new(time: Time, actor: u64, what: u64) -> Self {
        // Each round is a bijection, so keys that differ in one part never collide.
        let mix = |bits: u64| (bits ^ bits >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let bits = mix(mix(mix(time.as_flicks()) ^ actor) ^ what);
        Self(std::num::NonZeroU64::new(bits).unwrap_or(std::num::NonZeroU64::MAX))
    }

    /// The key that gave this number. No key is 0.
    pub fn from_bits(bits: u64) -> Option<Self> {
        std::num::NonZeroU64::new(bits).map(Self)
    }

    /// The key as a number.
    pub fn to_bits(self) -> u64 {
        self.0.get()
    }
}
