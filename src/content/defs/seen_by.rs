//! Who is told of something in an online fight.

/// Who is told of an attribute, a tag, an effect, a running ability, a cue or a component, in an online fight.
///
/// Each takes in those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum SeenBy {
    /// No client.
    Server,
    /// The player whose actor has it.
    Owner,
    /// Also the players on that actor's team, while it is in their sight.
    Team,
    /// Whoever has that actor in sight.
    #[default]
    All,
}

impl SeenBy {
    /// `audience` is the narrowest of these that a player is in.
    #[inline]
    pub(crate) fn includes(self, audience: Self) -> bool {
        self >= audience
    }
}
