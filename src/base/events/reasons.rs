//! Why things are refused, end, or go wrong.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{limit_subject, shared_text, shared_texts};
use crate::base::ids::{AbilityId, AttributeId, EffectId, TagId};
use crate::base::limits::Limit;
use crate::base::time::Time;

/// Why an ability cannot activate. The gate checks in this order, and reports the first.
///
/// [`Content::explain`](crate::Content::explain) puts one into words, with names.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Refusal {
    /// The entity is not an actor, or does not have the ability.
    #[error("the ability is not granted")]
    NotGranted,
    /// The actor is dead.
    #[error("the actor is dead")]
    Dead,
    /// No charge is left.
    #[error("on cooldown for {left}")]
    #[non_exhaustive]
    Cooldown {
        /// Until the next charge.
        left: Time,
    },
    /// Paying would take an attribute past its bound.
    #[error("the cost is {short} too high")]
    #[non_exhaustive]
    Cost {
        /// Which one.
        attribute: AttributeId,
        /// By how much.
        short: f64,
    },
    /// The actor has a tag that blocks it.
    #[error("blocked by a tag")]
    BlockedByTag(TagId),
    /// A running ability blocks it.
    #[error("blocked by a running ability")]
    BlockedByAbility(AbilityId),
    /// The actor lacks a tag that it requires.
    #[error("a required tag is missing")]
    MissingTag(TagId),
    /// It is cast at a `target`, and none was given or is aimed at.
    #[error("it has no target")]
    NoTarget,
    /// The target is not what it `finds`: it is dead, say, and must be living.
    #[error("the target is not of the right kind")]
    TargetKind,
    /// The target is on the wrong side, or is the actor itself.
    #[error("the target is on the wrong side")]
    TargetTeam,
    /// The target has a tag whose rule makes it `untargetable`.
    #[error("the target is untargetable")]
    Untargetable,
    /// The rest of its filter, such as `when`, rules the target out.
    #[error("the target does not pass its filter")]
    TargetFilter,
    /// The target is too far away.
    #[error("out of range by {excess:.2}")]
    #[non_exhaustive]
    OutOfRange {
        /// How much closer the actor must come.
        excess: f64,
    },
    /// A wall is between the actor and the target.
    #[error("the target is behind a wall")]
    BehindWall,
    /// The event's instigator has a blocked tag, or lacks a required one.
    #[error("the instigator's tags do not allow it")]
    InstigatorTags(TagId),
    /// The event's target has a blocked tag, or lacks a required one.
    #[error("the target's tags do not allow it")]
    TargetTags(TagId),
    /// Its condition does not hold.
    #[error("its condition does not hold")]
    Condition,
    /// It runs once at a time, and is running.
    #[error("it is already running")]
    AlreadyRunning,
    /// A [limit](crate::limits) was reached. A [`Fault::Limit`] says which, as does
    /// [`Combat::last_limit`](crate::Combat::last_limit).
    #[error("a limit was reached")]
    Limit,
    /// In place of [`Condition`](Self::Condition), where the ability's `when` gives a tag as the
    /// reason for the condition that failed.
    #[error("one of its conditions does not hold")]
    Unmet(TagId),
}

/// Why an activation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum EndReason {
    /// Its steps ran out, or it ended itself.
    Completed,
    /// The game, a tag, another ability, a tree or the player cancelled it.
    Cancelled,
    /// Another montage took the place of its own.
    Interrupted,
    /// A commit, a payment or a move failed.
    Failed,
    /// Its input was let go or toggled off, or its tag went.
    Released,
    /// The ability was taken away.
    Revoked,
    /// Its actor died.
    Died,
    /// Its actor was despawned.
    Despawned,
    /// Its definition was removed or reshaped.
    Reloaded,
}

/// Why an effect did not take hold.
#[derive(Clone, Debug, PartialEq, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum EffectRefusal {
    /// The target is not an actor, or the effect is from other content.
    #[error("no such actor or effect")]
    Unknown,
    /// The target is dead.
    #[error("the target is dead")]
    Dead,
    /// A set-by-caller value was not given.
    #[error("no value was given for `{0}`")]
    MissingValue(#[serde(with = "shared_text")] Arc<str>),
    /// A value was given that the effect has no place for.
    #[error("the effect takes no value `{0}` of that type")]
    UnknownValue(#[serde(with = "shared_text")] Arc<str>),
    /// A value, the level or the duration is NaN or infinite.
    #[error("a number is not finite")]
    NotFinite,
    /// This effect on the target makes it immune.
    #[error("the target is immune")]
    Immune(EffectId),
    /// An interceptor of this effect cancelled it, or shortened it to nothing.
    #[error("an interceptor cancelled it")]
    Intercepted(EffectId),
    /// Its application requirement does not hold.
    #[error("its requirement does not hold")]
    Requirement,
    /// It lost its roll.
    #[error("it failed its chance")]
    Chance,
    /// The stack is full, and denies more.
    #[error("its stack is full")]
    StackFull,
    /// A [limit](crate::limits) was reached. A [`Fault::Limit`] says which, as does
    /// [`Combat::last_limit`](crate::Combat::last_limit).
    #[error("a limit was reached")]
    Limit,
}

/// Why a lasting effect went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RemovalReason {
    /// Its time ran out.
    Expired,
    /// The game, a step, another effect or its removal requirement removed it.
    Removed,
    /// The scope, window or zone that held it let go.
    Released,
    /// Its stack overflowed and was cleared.
    Overflowed,
    /// Its actor died.
    Died,
    /// Its actor was despawned.
    Despawned,
    /// Its definition was removed or reshaped.
    Reloaded,
}

/// Why an actor, a projectile or a zone went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum DespawnReason {
    /// The game despawned it.
    Game,
    /// A step despawned it, or a newer spawn took its place under a cap.
    Dismissed,
    /// Its lifetime ran out.
    Expired,
    /// The projectile hit something that stopped it.
    Impact,
    /// Its owner, or the activation that held it, is gone.
    Orphaned,
    /// It was dead for as long as its corpse lasts.
    Died,
    /// Its definition was removed or reshaped.
    Reloaded,
    /// Only on a client: it is still in the fight, but the server no longer tells of it.
    OutOfSight,
}

/// Something that content asked for and that was not done. The fight goes on without it.
#[derive(Clone, Debug, PartialEq, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Fault {
    /// A result was NaN or infinite, and was dropped.
    #[error("{definition} gave a result that is not finite")]
    #[non_exhaustive]
    NotFinite {
        /// Whose expression it was, such as ``effect `poison` ``.
        #[serde(with = "shared_text")]
        definition: Arc<str>,
    },
    /// A chain that fed itself was stopped.
    #[error("stopped a loop through {}", .definitions.join(", "))]
    #[non_exhaustive]
    Loop {
        /// What took part, in the order it ran.
        #[serde(with = "shared_texts")]
        definitions: Vec<Arc<str>>,
    },
    /// One of the [limits](crate::limits) was reached.
    #[error("reached the limit on {what} ({limit})")]
    #[non_exhaustive]
    Limit {
        /// What there was too much of, in words.
        // Spelled in full, because serde would borrow a plain `&str` from its input.
        #[serde(with = "limit_subject")]
        what: &'static std::primitive::str,
        /// Which limit it was.
        limit: Limit,
    },
    /// The state of a registered task could not be stored or read back, so the task was ended.
    #[error("the state of `{name}` could not be stored or read back")]
    #[non_exhaustive]
    ExtensionState {
        /// The name that it was registered under.
        #[serde(with = "shared_text")]
        name: Arc<str>,
    },
    /// Events were not drained in time, so the newest were not kept.
    #[error("{count} events were dropped because nobody drained them")]
    #[non_exhaustive]
    EventsDropped {
        /// How many.
        count: u64,
    },
}
