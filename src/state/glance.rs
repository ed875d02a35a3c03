//! What most rules need to know of a thing, in one cache line.
//!
//! A [`Thing`] is too large for a crowd of them to stay in cache, so a hit or a period that nothing
//! intercepts, watches or listens for reads only its glance and its attributes.

use bitflags::bitflags;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use super::{Life, State, Thing};
use crate::events::{EventKey, EventKind};
use crate::handles::{Handle, ThingId};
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

impl State {
    #[inline]
    pub fn glance(&self, id: ThingId) -> Option<&Glance> {
        self.glances
            .0
            .get(id.slot())
            .filter(|glance| glance.id == Some(id))
    }

    #[inline]
    pub fn glance_mut(&mut self, id: ThingId) -> Option<&mut Glance> {
        self.glances
            .0
            .get_mut(id.slot())
            .filter(|glance| glance.id == Some(id))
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
        let glances = &mut self.glances.0;
        if glances.len() <= id.slot() {
            glances.resize(id.slot() + 1, EventCounts::default().into());
        }
        if let Some(thing) = self.things.get(id) {
            glances[id.slot()].copy_from(id, thing);
        }
    }

    /// Makes every glance afresh, after a load.
    pub fn refresh_glances(&mut self) {
        self.glances
            .0
            .resize(self.things.slot_count(), EventCounts::default().into());
        self.glances
            .0
            .iter_mut()
            .for_each(|glance| glance.id = None);
        for (id, thing) in self.things.iter() {
            self.glances.0[id.slot()].copy_from(id, thing);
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
    counts: [u16; EventKind::FAMILIES],
}

impl EventCounts {
    /// Counts an event of `thing`, or of nobody, and returns its key.
    #[inline(always)]
    pub fn key(&mut self, now: Time, thing: Option<ThingId>, kind: &EventKind) -> EventKey {
        if self.at != now {
            *self = Self {
                at: now,
                ..Self::default()
            };
        }
        let (family, what) = kind.identity();
        self.counts[family] = self.counts[family].wrapping_add(1);
        EventKey::new(
            now,
            thing.map_or(0, Handle::bits),
            u64::from(self.counts[family]) << 32 | what,
        )
    }
}
