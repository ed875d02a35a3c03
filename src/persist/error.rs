//! Why stored bytes were not read.

use hecs::Entity;

use super::format::VERSION;

/// Why a save, an exported actor or a replay was not read. Nothing was changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The bytes are something else than this.
    #[error("this is not {0}")]
    WrongKind(&'static str),
    /// The end is missing.
    #[error("the data is cut short")]
    Truncated,
    /// The bytes are not those that were written.
    #[error("the data is damaged: its integrity check fails")]
    Corrupt,
    /// A later release wrote it, in this version of the format.
    #[error(
        "the data is in version {0} of the format, and this release reads up to version {VERSION}"
    )]
    Newer(u32),
    /// It passes the integrity check, but no fight could have been like that.
    #[error("the data makes no sense: {0}")]
    Invalid(String),
    /// A [readable actor](super::ExportedActor) has a mistake.
    #[error("{place}: {problem}")]
    #[non_exhaustive]
    At {
        /// The path to it, such as `effects[2].variables.bonus`.
        place: String,
        /// What is wrong there. It is for people, and its wording may change.
        problem: String,
    },
    /// The fight was saved in a scene with another up axis.
    #[error("the fight was saved in a scene with another up axis")]
    OtherUp,
    /// The game chose this entity to load onto, and it does not exist or is taken.
    #[error("entity {0:?} does not exist, or is taken")]
    CannotAttach(Entity),
    /// The content no longer has an actor of this name.
    #[error("the content has no actor `{0}`")]
    UnknownActor(String),
    /// The place to import to is not finite, or is too far away.
    #[error("the pose is not finite, or is too large")]
    NotFinite,
    /// The fight has no room for the actor within the [limits](crate::limits).
    /// [`Combat::last_limit`](crate::Combat::last_limit) says which was reached.
    #[error("a limit was reached")]
    Limit,
}

impl LoadError {
    pub(super) fn invalid(why: &str) -> Self {
        Self::Invalid(why.to_owned())
    }
}
