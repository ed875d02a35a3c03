//! What most rules need to know of an object, in one cache line.
//!
//! An [`Object`] is too large for a crowd of them to stay in cache. A header's flags say which of
//! its object's lists a change need not look at.

use bitflags::bitflags;
use hecs::Entity;

use super::reuse::clone_in_place;
use super::{Life, Object, State};
use crate::base::events::{EventKey, Identity};
use crate::base::handles::{Handle, ObjectId};
use crate::base::hints::rare;
use crate::base::ids::{AttributeId, Id, TeamId};
use crate::base::time::Time;
use crate::content::Topic;

/// Only the event counts are its own. The rest is copied from its object by [`State::refresh_header`].
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Header {
    pub id: Option<ObjectId>,
    pub entity: Entity,
    pub life: Life,
    pub team: Option<TeamId>,
    pub flags: HeaderFlags,
    /// A bit for each attribute that may have modifiers, shared by those with the same remainder.
    modified: u16,
    pub event_counts: EventCounts,
    /// Which of its components are behind its state. None are, between calls.
    pub dirty: u64,
    /// The archetype and row where its components were last found. It may be out of date.
    pub archetype: u16,
    pub row: u32,
}

bitflags! {
    /// All but `ACTOR` mean "may": they are set when a list is added to, and not cleared.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub(crate) struct HeaderFlags: u16 {
        const ACTOR = 1;
        const WATCHED = 1 << 1;

        const HEARS_EVENTS = 1 << 2;
        const HEARS_TAGS = 1 << 3;
        const HEARS_ATTRIBUTES = 1 << 4;
        const HEARS_EFFECTS = 1 << 5;
        const HEARS_ABILITIES = 1 << 6;
        const HEARS_INPUT = 1 << 7;

        const GUARDS_HITS_TAKEN = 1 << 8;
        const GUARDS_HITS_DEALT = 1 << 9;
        /// It has immunities, or intercepts the effects that it takes or gives.
        const GUARDS_EFFECTS = 1 << 10;
        /// Its effects modify the values, costs or cooldowns of its abilities.
        const MODIFIES_ABILITIES = 1 << 11;
    }
}

impl HeaderFlags {
    /// The flag of those who may listen for `topic`.
    #[inline(always)]
    pub fn hearing(topic: Topic) -> Self {
        match topic {
            Topic::Event(_) | Topic::Landed => Self::HEARS_EVENTS,
            Topic::TagAdded(_) | Topic::TagRemoved(_) => Self::HEARS_TAGS,
            Topic::Attribute(_) => Self::HEARS_ATTRIBUTES,
            Topic::EffectApplied(_) | Topic::EffectRemoved(_) => Self::HEARS_EFFECTS,
            Topic::Activated(_)
            | Topic::Ended(_)
            | Topic::Committed(_)
            | Topic::Paid(_)
            | Topic::Targeted(_)
            | Topic::Interrupted(_)
            | Topic::InterruptedOther(_) => Self::HEARS_ABILITIES,
            Topic::Press(_) | Topic::Release(_) | Topic::Confirm | Topic::Cancel => {
                Self::HEARS_INPUT
            }
        }
    }

    /// Those that an object's lists call for.
    pub fn of(object: &Object) -> Self {
        let mut flags = Self::empty();
        flags.set(Self::ACTOR, object.is_actor());
        flags.set(Self::WATCHED, !object.watchers.is_empty());
        flags.extend(
            object
                .listeners
                .iter()
                .map(|listener| Self::hearing(listener.topic)),
        );
        flags.extend(object.guards.iter().map(|guard| guard.kind.flag()));
        flags
    }
}

impl Header {
    /// Whether it is an actor that has not been despawned.
    #[inline]
    pub fn is_actor(&self) -> bool {
        self.life != Life::Despawned && self.flags.contains(HeaderFlags::ACTOR)
    }

    #[inline]
    pub fn is_living_actor(&self) -> bool {
        self.life == Life::Alive && self.flags.contains(HeaderFlags::ACTOR)
    }

    #[inline]
    pub fn may_modify(&self, attribute: AttributeId) -> bool {
        self.modified >> (attribute.index() % 16) & 1 != 0
    }

    #[inline]
    pub fn note_modified(&mut self, attribute: AttributeId) {
        self.modified |= 1 << (attribute.index() % 16);
    }

    fn copy_from(&mut self, id: ObjectId, object: &Object) {
        self.id = Some(id);
        self.entity = object.entity;
        self.life = object.life;
        self.team = object.team;
        self.flags = HeaderFlags::of(object);
        self.modified = 0;
        for modifier in &object.modifiers {
            self.note_modified(modifier.attribute);
        }
    }
}

impl From<EventCounts> for Header {
    fn from(event_counts: EventCounts) -> Self {
        Self {
            id: None,
            entity: Entity::DANGLING,
            life: Life::Despawned,
            team: None,
            flags: HeaderFlags::empty(),
            modified: 0,
            event_counts,
            dirty: 0,
            archetype: u16::MAX,
            row: 0,
        }
    }
}

/// By slot.
#[derive(Debug, Default)]
pub(crate) struct Headers {
    pub slots: Vec<Header>,
}

clone_in_place! {
    Headers {
        slots
    }
}

impl Headers {
    #[inline(always)]
    pub fn get(&self, id: ObjectId) -> Option<&Header> {
        match self.slots.get(id.slot()) {
            Some(header) if header.id == Some(id) => Some(header),
            _ => {
                rare();
                None
            }
        }
    }

    #[inline(always)]
    pub fn get_mut(&mut self, id: ObjectId) -> Option<&mut Header> {
        match self.slots.get_mut(id.slot()) {
            Some(header) if header.id == Some(id) => Some(header),
            _ => {
                rare();
                None
            }
        }
    }
}

/// For an object that is known not to have been freed.
impl std::ops::IndexMut<ObjectId> for Headers {
    #[inline(always)]
    fn index_mut(&mut self, id: ObjectId) -> &mut Header {
        let header = &mut self.slots[id.slot()];
        debug_assert_eq!(header.id, Some(id));
        header
    }
}

impl std::ops::Index<ObjectId> for Headers {
    type Output = Header;

    #[inline(always)]
    fn index(&self, id: ObjectId) -> &Header {
        let header = &self.slots[id.slot()];
        debug_assert_eq!(header.id, Some(id));
        header
    }
}

impl State {
    #[inline]
    pub fn header(&self, id: ObjectId) -> Option<&Header> {
        self.headers.get(id)
    }

    #[inline]
    pub fn header_mut(&mut self, id: ObjectId) -> Option<&mut Header> {
        self.headers.get_mut(id)
    }

    #[inline]
    pub fn has_flag(&self, id: ObjectId, flags: HeaderFlags) -> bool {
        self.header(id)
            .is_some_and(|header| header.flags.intersects(flags))
    }

    #[inline]
    pub fn set_flag(&mut self, id: ObjectId, flags: HeaderFlags) {
        if let Some(header) = self.header_mut(id) {
            header.flags |= flags;
        }
    }

    /// Must follow a change of an object's entity, life or team.
    pub fn refresh_header(&mut self, id: ObjectId) {
        let headers = &mut self.headers.slots;
        if headers.len() <= id.slot() {
            headers.resize(id.slot() + 1, EventCounts::default().into());
        }
        if let Some(object) = self.objects.get(id) {
            let was_actor = headers[id.slot()].is_actor();
            headers[id.slot()].copy_from(id, object);
            if was_actor || object.is_actor() {
                self.ai.buffers.rosters.note_team(id, object.team);
            }
        }
    }

    /// Makes every header afresh, after a load.
    pub fn refresh_headers(&mut self) {
        self.ai.buffers.rosters.clear();
        let headers = &mut self.headers.slots;
        headers.resize(self.objects.slot_count(), EventCounts::default().into());
        headers.iter_mut().for_each(|header| header.id = None);
        for (id, object) in self.objects.iter_mut() {
            object.watched = object.watchers.iter().fold(0, |all, (_, mask)| all | mask);
            headers[id.slot()].copy_from(id, object);
        }
    }

    /// Frees the slot of an object that is gone.
    pub fn forget(&mut self, id: ObjectId) -> Option<Object> {
        if let Some(header) = self.header_mut(id) {
            (header.id, header.event_counts) = (None, EventCounts::default());
        }
        if !self.tallies.is_empty() {
            self.tallies.forget(id);
        }
        self.objects.remove(id)
    }
}

/// How many events of each family somebody has had at one instant.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct EventCounts {
    at: Time,
    counts: [u16; Identity::FAMILIES],
}

impl EventCounts {
    /// Families that `counts` does not reach have had none.
    pub fn new(at: Time, counts: &[u16]) -> Self {
        let counts = std::array::from_fn(|family| counts.get(family).copied().unwrap_or(0));
        Self { at, counts }
    }

    /// By family.
    pub fn at(&self, now: Time) -> &[u16] {
        if self.at == now { &self.counts } else { &[] }
    }

    /// Counts an event of `object`, or of nobody, and returns its key.
    #[inline(always)]
    pub fn key(
        &mut self,
        now: Time,
        object: Option<ObjectId>,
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
            object.map_or(0, Handle::bits),
            u64::from(self.counts[family]) << 32 | what,
        )
    }
}
