//! Who is in a zone, and what it holds on them.

use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::time::Time;

#[derive(Clone, Debug, Default)]
pub(crate) struct ZoneState {
    /// Sorted.
    pub inside: Vec<ObjectId>,
    /// On those inside, and on those for whom they linger.
    pub effects: Vec<(ObjectId, EffectHandle)>,
    /// Who is inside and lacks which of the zone's effects, by its place, for being immune.
    pub immune: Vec<(ObjectId, u16)>,
    pub next_period: Time,
}
