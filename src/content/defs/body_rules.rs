//! The tag rules that say who can find a body, and what stops it.

use super::targeting::Attitudes;
use crate::base::ids::TagId;

/// The tags that have each rule. Content with no such rule pays one test for an empty list.
#[derive(Debug, Default)]
pub(crate) struct BodyRules {
    /// Each with how a searcher must regard the owner to find it all the same.
    pub untargetable: Vec<(TagId, Attitudes)>,
    pub unseen: Vec<TagId>,
    /// Its owner is seen by all, whatever else it owns.
    pub revealed: Vec<TagId>,
    /// Its owner sees the unseen.
    pub detects: Vec<TagId>,
    pub through_actors: Vec<TagId>,
    pub through_walls: Vec<TagId>,
    pub no_avoidance: Vec<TagId>,
}

impl BodyRules {
    /// Whether any tag makes its owner untargetable or unseen.
    #[inline]
    pub fn hides_anyone(&self) -> bool {
        !self.untargetable.is_empty() || !self.unseen.is_empty()
    }
}
