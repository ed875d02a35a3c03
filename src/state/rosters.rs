//! Who is on a small team, and who owns a rare tag.
//!
//! A horde that hunts one player would otherwise search itself for that player, once for each of
//! its members. This is a cache: it is filled on demand, and no result depends on what it holds.

use smallvec::SmallVec;

use crate::base::handles::ObjectId;
use crate::base::ids::{TagId, TeamId};

/// The most members of a group that counts as small.
pub(crate) const SMALL_GROUP: usize = 16;

/// A kind of actor that a search may want.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Group {
    Team(TeamId),
    /// Those who own this tag, or one beneath it.
    Tagged(TagId),
}

/// Every member of a group, or else one more than [`SMALL_GROUP`], to prove that it is not small.
/// It may also list some who are not members, until it is next read.
pub(crate) type Members = SmallVec<[ObjectId; SMALL_GROUP + 1]>;

/// The groups that have been asked about.
#[derive(Debug, Default)]
pub(crate) struct Rosters(pub Vec<(Group, Members)>);

impl Rosters {
    /// Must be called whenever an actor may have joined a group.
    #[inline]
    pub fn note_member(&mut self, group: Group, actor: ObjectId) {
        if let Some((_, members)) = self.0.iter_mut().find(|(listed, _)| *listed == group)
            && members.len() <= SMALL_GROUP
            && !members.contains(&actor)
        {
            members.push(actor);
        }
    }

    /// Must be called when the state is replaced as a whole.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}
