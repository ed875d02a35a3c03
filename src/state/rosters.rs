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

/// Room for one more than a small group has.
pub(crate) type Members = SmallVec<[ObjectId; SMALL_GROUP + 1]>;

#[derive(Debug)]
pub(crate) struct Roster {
    pub group: Group,
    /// Every member, or else one more than [`SMALL_GROUP`], to prove that it is not small.
    pub members: Members,
    /// Whether some who are listed may have left, and must be weeded out before it is read.
    pub is_stale: bool,
}

impl Roster {
    fn add(&mut self, actor: ObjectId) {
        if self.members.len() <= SMALL_GROUP && !self.members.contains(&actor) {
            self.members.push(actor);
        }
    }
}

/// The groups that have been asked about.
#[derive(Debug, Default)]
pub(crate) struct Rosters(pub Vec<Roster>);

impl Rosters {
    /// Must be called whenever an actor gains a tag. Losses go unreported, so a tag's roster is always stale.
    #[inline]
    pub fn note_tag(&mut self, actor: ObjectId, tag: TagId) {
        for roster in &mut self.0 {
            if roster.group == Group::Tagged(tag) {
                roster.add(actor);
            }
        }
    }

    /// Must be called whenever an actor is spawned or despawned, or changes its team.
    pub fn note_team(&mut self, actor: ObjectId, team: Option<TeamId>) {
        for roster in &mut self.0 {
            if Some(roster.group) == team.map(Group::Team) {
                roster.add(actor);
            }
            roster.is_stale |= roster.members.contains(&actor);
        }
    }

    /// Must be called when the state is replaced as a whole.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}
