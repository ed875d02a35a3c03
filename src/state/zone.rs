//! Who is in a zone, and what it holds on them.

use std::ops::Range;

use super::AgeList;
use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::time::Time;

#[derive(Clone, Debug, Default)]
pub(crate) struct ZoneState {
    /// Sorted.
    pub inside: AgeList<ObjectId>,
    /// On those inside, and on those for whom they linger. Sorted by actor, and then oldest first.
    pub effects: AgeList<(ObjectId, EffectHandle)>,
    /// Each occupant with an effect that a protection has kept off it, by its place among the zone's. Sorted.
    pub owed: Vec<(ObjectId, u16)>,
    pub next_period: Time,
    /// How far from its position it could find anything when it last looked. `None` for anywhere.
    pub reach: Option<f32>,
}

impl ZoneState {
    #[inline]
    pub fn has_inside(&self, id: ObjectId) -> bool {
        self.inside.binary_search(&id).is_ok()
    }

    /// Returns whether it was owed before.
    pub fn set_owed(&mut self, actor: ObjectId, effect_index: u16, is_owed: bool) -> bool {
        let found = self.owed.binary_search(&(actor, effect_index));
        match found {
            Err(place) if is_owed => self.owed.insert(place, (actor, effect_index)),
            Ok(place) if !is_owed => _ = self.owed.remove(place),
            _ => {}
        }
        found.is_ok()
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
