//! What most rules need to know of a thing, in one cache line.
//!
//! A [`Thing`] is too large for a crowd of them to stay in cache, so a hit or a period that nothing
//! intercepts, watches or listens for reads only its glance and its attributes.

use bitflags::bitflags;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use super::reuse::clone_in_place;
use super::{Life, State, Thing};
use crate::events::{EventKey, Identity};
use crate::handles::{Handle, ThingId};
use crate::hints::usually;
use crate::ids::{AttributeId, Id, TeamId};
use crate::time::Time;

/// Only the event counts are its own. The rest is copied from its thing by [`State::refresh_glance`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(from = "EventCounts", into = "EventCounts")]
#[repr(align(64))]
pub(crate) struct Glance {
    pub id: Option<ThingId>,
    pub entity: Entity,
    pub life: Life,
    pub team: Option<TeamId>,
    pub traits: Traits,
    /// A bit for each attribute that may have modifiers, shared by those with the same remainder.
    modified: u16,
    pub event_counts: EventCounts,
    /// Which of its components are behind its state. None are, between calls.
    pub stale: u64,
    /// The archetype and row where its components were last found. It may be out of date.
    pub archetype: u16,
    pub row: u32,
}

bitflags! {
    /// All but `ACTOR` mean "may": they are set when a list is added to, and not cleared.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub(crate) struct Traits: u8 {
        const ACTOR = 1;
        const LISTENS = 1 << 1;
        const WATCHED = 1 << 2;
        const GUARDED = 1 << 3;
    }
}

impl Glance {
    /// Whether it is an actor that has not been despawned.
    #[inline]
    pub fn is_actor(&self) -> bool {
        self.life != Life::Gone && self.traits.contains(Traits::ACTOR)
    }

    /// Whether anything may listen to it or watch it.
    #[inline]
    pub fn is_noticed(&self) -> bool {
        self.traits.intersects(Traits::LISTENS | Traits::WATCHED)
    }

    #[inline]
    pub fn may_modify(&self, attribute: AttributeId) -> bool {
        self.modified >> (attribute.index() % 16) & 1 != 0
    }

    #[inline]
    pub fn note_modified(&mut self, attribute: AttributeId) {
        self.modified |= 1 << (attribute.index() % 16);
    }

    fn copy_from(&mut self, id: ThingId, thing: &Thing) {
        (self.id, self.entity, self.life, self.team) =
            (Some(id), thing.entity.0, thing.life, thing.team);
        self.traits.set(Traits::ACTOR, thing.is_actor());
        self.traits
            .set(Traits::LISTENS, !thing.listeners.is_empty());
        self.traits.set(Traits::WATCHED, !thing.watchers.is_empty());
        self.traits.set(Traits::GUARDED, !thing.guards.is_empty());
        self.modified = 0;
        thing
            .modifiers
            .iter()
            .for_each(|modifier| self.note_modified(modifier.attribute));
    }
}

impl From<EventCounts> for Glance {
    fn from(event_counts: EventCounts) -> Self {
        Self {
            id: None,
            entity: Entity::DANGLING,
            life: Life::Gone,
            team: None,
            traits: Traits::empty(),
            modified: 0,
            event_counts,
            stale: 0,
            archetype: u16::MAX,
            row: 0,
        }
    }
}

impl From<Glance> for EventCounts {
    fn from(glance: Glance) -> Self {
        glance.event_counts
    }
}

/// By slot.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Glances {
    pub slots: Vec<Glance>,
}

clone_in_place! {
    Glances {
        slots
    }
}

impl Glances {
    #[inline(always)]
    fn has(&self, id: ThingId) -> bool {
        id.slot() < self.slots.len() && self.slots[id.slot()].id == Some(id)
    }

    #[inline(always)]
    pub fn get(&self, id: ThingId) -> Option<&Glance> {
        usually(self.has(id))?;
        Some(&self.slots[id.slot()])
    }

    #[inline(always)]
    pub fn get_mut(&mut self, id: ThingId) -> Option<&mut Glance> {
        usually(self.has(id))?;
        Some(&mut self.slots[id.slot()])
    }
}

impl State {
    #[inline]
    pub fn glance(&self, id: ThingId) -> Option<&Glance> {
        self.glances.0.get(id)
    }

    #[inline]
    pub fn glance_mut(&mut self, id: ThingId) -> Option<&mut Glance> {
        self.glances.0.get_mut(id)
    }

    #[inline]
    pub fn may(&self, id: ThingId, traits: Traits) -> bool {
        self.glance(id)
            .is_some_and(|glance| glance.traits.contains(traits))
    }

    #[inline]
    pub fn note(&mut self, id: ThingId, traits: Traits) {
        if let Some(glance) = self.glance_mut(id) {
            glance.traits |= traits;
        }
    }

    /// Must follow a change of a thing's entity, life or team.
    pub fn refresh_glance(&mut self, id: ThingId) {
        let glances = &mut self.glances.0.slots;
        if glances.len() <= id.slot() {
            glances.resize(id.slot() + 1, EventCounts::default().into());
        }
        if let Some(thing) = self.things.get(id) {
            glances[id.slot()].copy_from(id, thing);
        }
    }

    /// Makes every glance afresh, after a load.
    pub fn refresh_glances(&mut self) {
        let glances = &mut self.glances.0.slots;
        glances.resize(self.things.slot_count(), EventCounts::default().into());
        glances.iter_mut().for_each(|glance| glance.id = None);
        for (id, thing) in self.things.iter() {
            glances[id.slot()].copy_from(id, thing);
        }
    }

    /// Frees the slot of a thing that is gone.
    pub fn forget(&mut self, id: ThingId) -> Option<Thing> {
        if let Some(glance) = self.glance_mut(id) {
            (glance.id, glance.event_counts) = (None, EventCounts::default());
        }
        self.things.remove(id)
    }
}

/// How many events of each family somebody has had at one instant.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct EventCounts {
    at: Time,
    counts: [u16; Identity::FAMILIES],
}

impl EventCounts {
    /// Counts an event of `thing`, or of nobody, and returns its key.
    #[inline(always)]
    pub fn key(
        &mut self,
        now: Time,
        thing: Option<ThingId>,
        Identity { family, what }: Identity,
    ) -> EventKey {
        if self.at != now {
            *self = Self {
                at: now,
                ..Self::default()
            };
        }

        self.counts[family] = self.counts[family].wrapping_add(1);
        EventKey::new(
            now,
            thing.map_or(0, Handle::bits),
            u64::from(self.counts[family]) << 32 | what,
        )
    }
}
