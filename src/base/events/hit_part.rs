//! The account of one part of a hit.

use serde::{Deserialize, Serialize};

use super::Adjustment;
use crate::base::ids::TagId;
use crate::base::shared::Shared;
use crate::base::tags::TagList;

/// One kind of damage or healing within a hit, such as the fire of a flaming sword.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HitPart {
    /// Its amount before any interceptor, which is 0 if a rule made it.
    pub raw: f64,
    /// Its amount after them all. The parts' amounts add up to the hit's `dealt` and `overkill`.
    pub amount: f64,
    pub(crate) tags: TagList,
    pub(crate) adjustments: Shared<Adjustment>,
}

impl HitPart {
    /// Its kind, and the tags that it shares with the other parts.
    pub fn tags(&self) -> &[TagId] {
        &self.tags
    }

    /// Every change that an interceptor made to it, in order. A conversion changes two parts.
    pub fn adjustments(&self) -> &[Adjustment] {
        &self.adjustments
    }
}
