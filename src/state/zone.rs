//! Who is in a zone, and what it holds on them.

use std::ops::Range;

use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::time::Time;

#[derive(Clone, Debug, Default)]
pub(crate) struct ZoneState {
    /// Sorted.
    pub inside: Vec<ObjectId>,
    /// On those inside, and on those for whom they linger. Sorted by actor, and then oldest first.
    pub effects: Vec<(ObjectId, EffectHandle)>,
    /// Who is inside and lacks which of the zone's effects, by its place, for being immune.
    pub immune: Vec<(ObjectId, u16)>,
    pub next_period: Time,
    /// How far from its position it could find anything when it last looked. `None` for anywhere.
    pub reach: Option<f32>,
}

impl ZoneState {
    #[inline]
    pub fn has_inside(&self, id: ObjectId) -> bool {
        self.inside.binary_search(&id).is_ok()
    }

    pub fn holds(&self, actor: ObjectId, effect: EffectHandle) -> bool {
        self.effects[entries_of(&self.effects, actor)].contains(&(actor, effect))
    }
}

/// Where an actor's entries are, in a list that is sorted by actor.
pub(crate) fn entries_of<T>(list: &[(ObjectId, T)], actor: ObjectId) -> Range<usize> {
    let start = list.partition_point(|(of, _)| *of < actor);
    let count = list[start..].iter().take_while(|(of, _)| *of == actor);
    start..start + count.count()
}
