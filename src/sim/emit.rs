//! What leaves the simulation: events, debug shapes, and notes of components to update.

use super::Sim;
use crate::base::events::{DebugColor, DebugShape, Event, EventKey, EventKind, Fault, Figure};
use crate::base::handles::ObjectId;
use crate::base::ids::{AttributeId, Id};
use crate::base::limits::{self, Limit};
use crate::base::target_data::TargetData;
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::state::Header;

#[derive(Default)]
pub(crate) struct Output {
    pub events: Vec<Event>,
    pub event_capacity: usize,
    pub dropped_events: u64,
    pub has_dropped_input: bool,
    /// For the game to ask. It is no part of the fight's state.
    pub last_limit: Option<Limit>,
    /// Entities that the crate spawned and that the game took out of the fight but kept. A restore
    /// may take these back.
    pub detached: Vec<hecs::Entity>,
    pub is_debugging: bool,
    pub traces_trees: bool,
    pub keeps_filter_components: bool,
    pub montage_spans: super::MontageSpans,
    pub shapes: Vec<DebugShape>,
    /// How often an object was not in the row where it was last found, since the rows were noted.
    pub row_misses: usize,
    /// Those whose components are behind their state.
    pub dirty_objects: Vec<ObjectId>,
    pub own_entities: super::OwnEntities,
    /// Only a server has these two.
    pub unsent: Option<Box<Unsent>>,
    pub past: Option<Box<super::Past>>,
}

/// The events that a server has yet to share out. The game drains its own whenever it likes.
#[derive(Default)]
pub(crate) struct Unsent {
    pub events: Vec<Event>,
    /// The actor that played each cue among them, by the bits of the cue's key.
    pub cue_sources: Vec<(u64, hecs::Entity)>,
    /// How many of those that wait for the game have been copied.
    copied: usize,
}

impl Output {
    pub fn copy_unsent(&mut self) {
        if let Some(unsent) = &mut self.unsent {
            let copied = std::mem::replace(&mut unsent.copied, self.events.len());
            // A game that has stopped stepping its server must not pile them up.
            let room = self.event_capacity.saturating_sub(unsent.events.len());
            let fresh = self.events.iter().skip(copied).take(room);
            unsent.events.extend(fresh.cloned());
        }
    }

    /// Must come before the waiting events are taken away.
    #[inline]
    pub fn note_draining(&mut self) {
        if self.unsent.is_some() {
            self.copy_unsent();
            self.unsent.get_or_insert_default().copied = 0;
        }
    }

    /// As [`Sim::emit`], for a caller that has the object's header at hand.
    #[inline(always)]
    pub fn emit(
        &mut self,
        header: &mut Header,
        time: Time,
        cause: Option<EventKey>,
        kind: EventKind,
    ) -> EventKey {
        let key = header.event_counts.key(time, header.id, kind.identity());
        let actor = Some(header.entity);
        self.record(|| Event {
            key,
            cause,
            time,
            actor,
            kind,
        });
        key
    }

    /// As [`Sim::mark_dirty`], for a caller that has the object's header at hand.
    #[inline(always)]
    pub fn mark_dirty(&mut self, object: ObjectId, header: &mut Header, part: Dirty) {
        let was_clean = header.dirty == 0;
        header.dirty |= part.0;
        if was_clean {
            self.dirty_objects.push(object);
        }
    }

    #[inline(always)]
    fn record(&mut self, event: impl FnOnce() -> Event) {
        let waiting = self.events.len();
        // With room known to be there, the event is built in its place.
        if waiting < self.event_capacity && waiting != self.events.capacity() {
            self.events.push(event());
        } else {
            self.record_or_drop(event());
        }
    }

    #[cold]
    #[inline(never)]
    fn record_or_drop(&mut self, event: Event) {
        if self.events.len() < self.event_capacity {
            self.events.push(event);
        } else {
            self.dropped_events += 1;
            // The limit that a dropped fault was about matters more.
            self.last_limit.get_or_insert(Limit::Events);
        }
    }
}

/// Which of an object's components are behind its state.
///
/// Bits below [`Self::ATTRIBUTE_BITS`] stand for the attributes with that remainder.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Dirty(pub u64);

impl Dirty {
    pub const ATTRIBUTE_BITS: usize = 32;
    pub const ATTRIBUTES: Self = Self((1 << Self::ATTRIBUTE_BITS) - 1);
    /// Its team or its owner.
    pub const SIDE: Self = Self(1 << 57);
    pub const EFFECTS: Self = Self(1 << 58);
    pub const TAGS: Self = Self(1 << 59);
    pub const GRANTED: Self = Self(1 << 60);
    pub const RUNNING: Self = Self(1 << 61);
    pub const ABILITIES: Self = Self(Self::GRANTED.0 | Self::RUNNING.0);
    pub const POSE: Self = Self(1 << 62);

    #[inline]
    pub fn attribute(attribute: AttributeId) -> Self {
        Self(1 << (attribute.index() % Self::ATTRIBUTE_BITS))
    }

    #[inline]
    pub fn has(self, part: Self) -> bool {
        self.0 & part.0 != 0
    }
}

impl Sim<'_> {
    /// Tells the game what has happened to `object`, or to nobody. Returns the event's key.
    ///
    /// Always inlined, so that the kind's identity is a constant and the event is built in its place.
    #[inline(always)]
    pub fn emit(&mut self, object: Option<ObjectId>, kind: EventKind) -> EventKey {
        let time = self.state.now;
        let cause = self.scratch.cause;
        let (actor, counts) = match object.and_then(|id| self.state.headers.get_mut(id)) {
            Some(header) => (Some(header.entity), &mut header.event_counts),
            None => (None, &mut self.state.event_counts),
        };
        let key = counts.key(time, object, kind.identity());
        self.out.record(|| Event {
            key,
            cause,
            time,
            actor,
            kind,
        });
        key
    }

    #[cold]
    pub fn limit_reached(&mut self, object: Option<ObjectId>, limit: Limit, what: &'static str) {
        debug_assert!(
            crate::base::events::limit_subject::ALL.contains(&what),
            "list `{what}` in base/events/text.rs, so that its fault can be deserialised"
        );
        self.out.last_limit = Some(limit);
        self.emit(object, EventKind::Fault(Fault::Limit { what, limit }));
    }

    /// Reports the last expression that was not finite. Expressions only read, so they cannot.
    #[inline(always)]
    pub fn report_not_finite(&mut self) {
        if self.read_scratch.has_not_finite() {
            self.emit_not_finite();
        }
    }

    #[cold]
    #[inline(never)]
    fn emit_not_finite(&mut self) {
        if let Some(definition) = self.read_scratch.take_not_finite() {
            self.emit(None, EventKind::Fault(Fault::NotFinite { definition }));
        }
    }

    /// A list as the game sees it.
    pub fn target_data(&mut self, list: &Value) -> TargetData {
        let named = list
            .targets()
            .filter_map(|target| target.renamed(|id| self.state.entity_of(id)));
        TargetData(self.scratch.targets.share(named))
    }

    /// Has a part of an object's components brought up to date when the step or the edit ends.
    #[inline]
    pub fn mark_dirty(&mut self, object: ObjectId, part: Dirty) {
        if let Some(header) = self.state.header_mut(object) {
            self.out.mark_dirty(object, header, part);
        }
    }

    /// Shows a debug shape, if debugging is on.
    #[inline]
    pub fn draw(&mut self, figure: Figure, color: DebugColor, lasts: Time) {
        if !self.out.is_debugging {
            return;
        }
        if self.out.shapes.len() >= limits::DEBUG_SHAPES {
            self.out.last_limit = Some(Limit::DebugShapes);
        } else {
            let from = self.now();
            self.out.shapes.push(DebugShape {
                figure,
                color,
                from,
                until: from + lasts,
            });
        }
    }
}
