//! What leaves the simulation: events, cues, debug shapes, and notes of stale components.

use glam::Vec3;

use super::Sim;
use crate::base::events::{
    CuePhase, DebugColor, DebugShape, Event, EventKey, EventKind, Fault, Figure, Identity,
};
use crate::base::handles::{CueHandle, ObjectId};
use crate::base::ids::{AttributeId, Id, TagId};
use crate::base::limits;
use crate::base::target_data::TargetData;
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::state::{Header, LoopingCue};

#[derive(Default)]
pub(crate) struct Output {
    pub events: Vec<Event>,
    pub event_capacity: usize,
    pub dropped_events: u64,
    pub has_dropped_input: bool,
    pub is_debugging: bool,
    pub traces_trees: bool,
    pub shapes: Vec<DebugShape>,
    /// How often an object was not in the row where it was last found, since the rows were noted.
    pub row_misses: usize,
    /// Those whose components are behind their state.
    pub dirty_objects: Vec<ObjectId>,
}

impl Output {
    /// As [`Sim::emit`], for one who has the header at hand.
    #[inline(always)]
    pub fn tell(
        &mut self,
        header: &mut Header,
        object: ObjectId,
        time: Time,
        cause: Option<EventKey>,
        identity: Identity,
        kind: impl FnOnce() -> EventKind,
    ) -> EventKey {
        let key = header.event_counts.key(time, Some(object), identity);
        let actor = Some(header.entity);
        self.record(move || Event {
            key,
            cause,
            time,
            actor,
            kind: kind(),
        });
        key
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
        }
    }

    /// As [`Sim::mark_dirty`], for one who has the header at hand.
    #[inline(always)]
    pub fn mark(&mut self, header: &mut Header, object: ObjectId, part: Dirty) {
        let was = header.dirty;
        header.dirty = was | part.0;
        if was == 0 {
            self.dirty_objects.push(object);
        }
    }
}

/// Bits below [`Self::ATTRIBUTE_BITS`] stand for the attributes with that remainder.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Dirty(pub u64);

impl Dirty {
    pub const ATTRIBUTE_BITS: usize = 32;
    pub const ATTRIBUTES: Self = Self((1 << Self::ATTRIBUTE_BITS) - 1);
    pub const TAGS: Self = Self(1 << 60);
    pub const ABILITIES: Self = Self(1 << 61);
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
    #[inline(always)]
    pub fn emit(&mut self, object: Option<ObjectId>, kind: EventKind) -> EventKey {
        // Always inlined, so that the kind's identity is a constant.
        let (actor, counts) = match object.and_then(|id| self.state.headers.get_mut(id)) {
            Some(header) => (Some(header.entity), &mut header.event_counts),
            None => (None, &mut self.state.event_counts),
        };
        let (time, cause) = (self.state.now, self.scratch.cause);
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
    pub fn limit_reached(&mut self, object: Option<ObjectId>, what: &'static str) {
        self.emit(object, EventKind::Fault(Fault::Limit { what }));
    }

    #[inline(always)]
    pub fn report_not_finite(&mut self) {
        if let Some(definition) = self.cells.not_finite.take() {
            self.emit_not_finite(definition);
        }
    }

    #[cold]
    #[inline(never)]
    fn emit_not_finite(&mut self, definition: std::sync::Arc<str>) {
        self.emit(None, EventKind::Fault(Fault::NotFinite { definition }));
    }

    /// A list as the game sees it.
    pub fn target_data(&mut self, list: &Value) -> TargetData {
        let named = list
            .targets()
            .filter_map(|target| target.renamed(|id| self.state.entity_of(id)));
        TargetData(self.scratch.targets.share(named))
    }

    #[inline]
    pub fn mark_dirty(&mut self, object: ObjectId, part: Dirty) {
        if let Some(header) = self.state.header_mut(object) {
            self.out.mark(header, object, part);
        }
    }

    pub fn execute_cue(
        &mut self,
        tag: TagId,
        on: Option<ObjectId>,
        position: Option<Vec3>,
        magnitude: f64,
    ) {
        self.emit(
            on,
            EventKind::Cue {
                tag,
                phase: CuePhase::Executed,
                handle: None,
                magnitude,
                position,
            },
        );
    }

    pub fn add_cue(
        &mut self,
        tag: TagId,
        on: Option<ObjectId>,
        position: Option<Vec3>,
        magnitude: f64,
    ) -> CueHandle {
        let cue = self.state.cues.insert(LoopingCue {
            tag,
            on,
            position,
            started: self.now(),
            ends: None,
        });
        self.emit(
            on,
            EventKind::Cue {
                tag,
                phase: CuePhase::Added,
                handle: Some(cue),
                magnitude,
                position,
            },
        );
        cue
    }

    pub fn remove_cue(&mut self, cue: CueHandle) {
        if let Some(LoopingCue {
            tag, on, position, ..
        }) = self.state.cues.remove(cue)
        {
            let (phase, handle) = (CuePhase::Removed, Some(cue));
            self.emit(
                on,
                EventKind::Cue {
                    tag,
                    phase,
                    handle,
                    magnitude: 0.0,
                    position,
                },
            );
        }
    }

    #[inline]
    pub fn draw(&mut self, figure: Figure, color: DebugColor, lasts: Time) {
        if self.out.is_debugging && self.out.shapes.len() < limits::DEBUG_SHAPES {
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
