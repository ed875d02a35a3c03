//! Integer ids of definitions.

use serde::{Deserialize, Serialize};

/// The id of a definition: its place in one content's table of that kind.
pub(crate) trait Id: Copy {
    /// What errors call this kind.
    const KIND: &'static str;

    fn from_index(index: usize) -> Self;

    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $visibility:vis $name:ident $kind:literal,)*) => {$(
        $(#[$doc])*
        ///
        /// An id holds for the content that gave it. Look it up again after a reload, and store its name, not it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]

        $visibility struct $name(u16);

        #[allow(dead_code, reason = "some kinds of id are private")]
        impl $name {
            /// The id as a number, for a script or a packet. A content's ids of one kind count up from 0.
            pub const fn to_bits(self) -> u16 {
                self.0
            }

            /// The id that gave this number. Every call refuses or ignores one that the content lacks.
            pub const fn from_bits(bits: u16) -> Self {
                Self(bits)
            }
        }

        impl Id for $name {
            const KIND: &'static str = $kind;

            #[inline]
            fn from_index(index: usize) -> Self {
                Self(index as u16)
            }

            #[inline]
            fn index(self) -> usize {
                usize::from(self.0)
            }
        }
    )*};
}

ids! {
    /// A gameplay tag.
    pub TagId "tag",
    /// An attribute.
    pub AttributeId "attribute",
    /// An effect's definition.
    pub EffectId "effect",
    /// An ability's definition.
    pub AbilityId "ability",
    /// A named button.
    pub InputId "input",
    /// A team.
    pub TeamId "team",
    /// A montage.
    pub MontageId "montage",
    /// The definition of an actor, a projectile or a zone.
    pub TemplateId "actor, projectile or zone",
    /// A behavior tree.
    pub TreeId "tree",
    /// A blackboard key.
    pub KeyId "key",
    /// An environment query.
    pub QueryId "query",
    /// A curve.
    pub CurveId "curve",
    /// A tally: a number that an actor keeps about each other one.
    pub(crate) TallyId "tally",
    /// A cooldown: an ability's own, or a shared group.
    pub(crate) CooldownId "cooldown",
}
