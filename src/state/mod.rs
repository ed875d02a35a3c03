//! Running state: plain data, which is all that a snapshot needs to hold.
//!
//! No file depends on how it is laid out. A new field does not compile until `persist` has been told
//! whether to store it and whether the checksum covers it: `docs/contributing.md` has the recipe.

mod age_list;
mod ai;
mod attachments;
mod attributes;
mod clocks;
mod effect;
mod excerpt;
mod flight;
mod grid;
mod guard;
mod header;
mod leap;
mod modifier_sums;
mod motion;
mod object;
mod prefetch;
pub(crate) mod reuse;
mod rosters;
mod run;
mod slab;
mod space_index;
mod tallies;
mod timers;
mod zone;

use glam::Vec3;
use hecs::Entity;
use rand_pcg::Pcg32;

pub(crate) use age_list::AgeList;
pub(crate) use ai::*;
pub(crate) use attachments::{Attachment, Attachments};
pub(crate) use attributes::{AttributeCell, AttributeTable};
pub(crate) use clocks::{Clock, Paced};
pub(crate) use effect::*;
pub(crate) use excerpt::Excerpt;
pub(crate) use flight::*;
pub(crate) use grid::{Grid, Sphere};
pub(crate) use guard::{Guard, GuardKind};
pub(crate) use header::{EventCounts, Header, HeaderFlags, Headers};
pub(crate) use leap::{Arc, Leap};
pub(crate) use modifier_sums::{ModifierSums, Sums};
pub(crate) use motion::*;
pub(crate) use object::*;
pub(crate) use rosters::*;
pub(crate) use run::*;
pub(crate) use slab::{Slab, SlotSet};
pub(crate) use space_index::SpaceIndex;
pub(crate) use tallies::{Tallies, TallyKey};
pub(crate) use timers::{Deadline, Phase, Timer, Timers};
pub(crate) use zone::*;

use crate::base::handles::{CueHandle, EffectHandle, GrantHandle, ObjectId, RunHandle};
use crate::base::ids::{InputId, TagId};
use crate::base::time::Time;
use crate::content::Defs;
use crate::state::reuse::clone_in_place;

#[derive(Debug)]
pub(crate) struct State {
    pub now: Time,
    pub rng: Pcg32,
    pub objects: Slab<ObjectId, Object>,
    pub headers: Headers,
    pub attributes: AttributeTable,
    pub effects: Slab<EffectHandle, ActiveEffect>,
    pub grants: Slab<GrantHandle, Grant>,
    /// Boxed, so that a run that ends can be used again where it lies.
    pub runs: Slab<RunHandle, Box<Run>>,
    pub cues: Slab<CueHandle, LoopingCue>,
    pub timers: Timers,
    /// Given since the last step or edit.
    pub inputs: Vec<(ObjectId, Input)>,
    /// Waiting on something that changes without notice, so looked at again as each step ends.
    pub polled: Vec<Watcher>,
    /// Endless loops that wait for the next step, by run and token.
    pub yielded: Vec<(RunHandle, u32)>,
    /// How many despawned actors were still referred to at the last sweep.
    pub ghosts_kept: u32,
    pub ai: AiState,
    pub attachments: Attachments,
    pub tallies: Tallies,
    /// For events that happen to nobody.
    pub event_counts: EventCounts,
    pub index: Index,
}

clone_in_place! {
    State {
        now, rng, objects, headers, attributes, effects, grants, runs, cues, timers, inputs,
        polled, yielded, ghosts_kept, ai, attachments, tallies, event_counts, index
    }
}

/// Ways to find objects without a search.
#[derive(Debug, Default)]
pub(crate) struct Index {
    /// By entity id.
    pub by_entity: Vec<Option<ObjectId>>,
    /// How many objects are not gone.
    pub present: u32,
    /// Actors that steer, walk, dash or turn, and projectiles.
    pub moving: SlotSet,
    pub zones: SlotSet,
    /// The zones that find projectiles.
    pub catchers: SlotSet,
    pub space: SpaceIndex,
    /// False if no effect of the content has a rate, and no actor has a clock from earlier content.
    pub may_have_clocks: bool,
}

clone_in_place! {
    Index {
        by_entity, present, moving, zones, catchers, may_have_clocks, space
    }
}

impl State {
    pub fn new(seed: u64, defs: &Defs) -> Self {
        /// Any stream would do; this one is part of the format.
        const STREAM: u64 = 0x6865_6373_2d67_6173;
        Self {
            now: Time::ZERO,
            rng: Pcg32::new(seed, STREAM),
            objects: Slab::default(),
            headers: Headers::default(),
            attributes: AttributeTable::new(defs),
            effects: Slab::default(),
            grants: Slab::default(),
            runs: Slab::default(),
            cues: Slab::default(),
            timers: Timers::default(),
            inputs: Vec::new(),
            polled: Vec::new(),
            yielded: Vec::new(),
            ghosts_kept: 0,
            ai: AiState::default(),
            attachments: Attachments::default(),
            tallies: Tallies::default(),
            event_counts: EventCounts::default(),
            index: Index {
                may_have_clocks: defs.has_rates(),
                ..Index::default()
            },
        }
    }

    /// The object that `entity` is, or was if it is a ghost.
    #[inline(always)]
    pub fn id_of(&self, entity: Entity) -> Option<ObjectId> {
        self.header_of(entity)?.id
    }

    /// As [`Self::id_of`], if it is an actor that has not been despawned.
    #[inline(always)]
    pub fn actor_id_of(&self, entity: Entity) -> Option<ObjectId> {
        self.header_of(entity)
            .filter(|header| header.is_actor())?
            .id
    }

    #[inline(always)]
    pub fn header_of(&self, entity: Entity) -> Option<&Header> {
        let id = (*self.index.by_entity.get(entity.id() as usize)?)?;
        self.header(id).filter(|header| header.entity == entity)
    }

    #[inline]
    pub fn entity_of(&self, id: ObjectId) -> Option<Entity> {
        Some(self.header(id)?.entity)
    }

    /// The object, unless it has been despawned.
    #[inline]
    pub fn present(&self, id: ObjectId) -> Option<&Object> {
        self.objects
            .get(id)
            .filter(|object| object.life != Life::Despawned)
    }

    /// The object, if it is an actor that has not been despawned.
    #[inline]
    pub fn actor(&self, id: ObjectId) -> Option<&Object> {
        self.present(id).filter(|object| object.is_actor())
    }

    #[inline]
    pub fn is_alive(&self, id: ObjectId) -> bool {
        self.header(id)
            .is_some_and(|header| header.life == Life::Alive)
    }

    /// Whether [`Self::actor`] would find it.
    #[inline]
    pub fn is_actor(&self, id: ObjectId) -> bool {
        self.header(id).is_some_and(Header::is_actor)
    }

    /// Whether an effect has yet to end.
    #[inline]
    pub fn has_effect(&self, handle: EffectHandle) -> bool {
        let effect = self.effects.get(handle);
        effect.is_some_and(|effect| !matches!(effect.status, Status::Lapsed | Status::Removed))
    }

    /// Whether a grant has yet to be dropped.
    pub fn has_grant(&self, handle: GrantHandle) -> bool {
        let grant = self.grants.get(handle);
        grant.is_some_and(|grant| grant.status != GrantStatus::Removed)
    }

    pub fn index_entity(&mut self, entity: Entity, id: ObjectId) {
        let slot = entity.id() as usize;
        if self.index.by_entity.len() <= slot {
            self.index.by_entity.resize(slot + 1, None);
        }
        self.index.by_entity[slot] = Some(id);
        self.refresh_header(id);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Input {
    Press(InputId),
    Release(InputId),
    /// Every held input, a bit each. Presses and releases follow from what was held before.
    Held {
        inputs: u64,
        confirm: bool,
        cancel: bool,
    },
    Aim(Aim),
    Steer(Vec3),
    Confirm,
    Cancel,
}

#[derive(Clone, Debug)]
pub(crate) struct LoopingCue {
    pub tag: TagId,
    pub on: Option<ObjectId>,
    pub position: Option<Vec3>,
    pub started: Time,
    /// Only a cue that nothing holds has one.
    pub ends: Option<Time>,
}
