//! Why a call was refused.

use hecs::Entity;

use super::content::UnknownName;

/// Why a change was not made. Nothing was changed. The text in a variant is for people, and its wording may change.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The entity has been despawned, or is not in this fight, or is not an actor where one is needed.
    #[error("entity {0:?} is not in the fight, or is not an actor")]
    NoSuchActor(Entity),
    /// The entity to attach to is already in a fight, or is not in the world.
    #[error("entity {0:?} is already in a fight, or does not exist")]
    CannotAttach(Entity),
    /// The content has nothing of that name.
    #[error(transparent)]
    UnknownName(#[from] UnknownName),
    /// An id of this kind is from other content.
    #[error("the {0} id is not from this content")]
    ForeignId(&'static str),
    /// This number or position is NaN, infinite or too large.
    #[error("the {0} is not finite, or is too large")]
    NotFinite(&'static str),
    /// The victim is dead, and takes no hits.
    #[error("entity {0:?} is dead")]
    Dead(Entity),
    /// The attribute is derived, so its base cannot be moved.
    #[error("the attribute is derived, so its base cannot be moved")]
    Derived,
    /// A hit names no attribute, and the content names no vital one.
    #[error("the hit names no attribute, and the content has no vital one")]
    NoVitalAttribute,
    /// A parameter of this name was not given a value.
    #[error("no value was given for `{0}`")]
    MissingValue(String),
    /// There is no parameter, variable or key of this name that takes such a value.
    #[error("`{0}` does not exist, or takes a value of another type")]
    UnknownValue(String),
    /// The goal cannot be reached, or the actor has no speed or no place in the scene.
    #[error("the goal cannot be reached")]
    Unreachable,
    /// One of the [limits](crate::limits) was reached. [`Edit::last_limit`](crate::Edit::last_limit) says which.
    #[error("a limit was reached")]
    Limit,
}
