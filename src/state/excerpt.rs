//! A state that holds copies of only a few objects, under the handles that they have in the fight.
//!
//! Previews run the real rules on one. Its tables are as long as the fight's but almost empty, and
//! are kept from one preview to the next, so that filling one costs only what is copied.

use std::sync::Arc;

use super::{AttributeCell, EventCounts, Index, Slab, State};
use crate::base::handles::{CueHandle, EffectHandle, GrantHandle, Handle, ObjectId, RunHandle};
use crate::base::ids::{Id, TallyId};
use crate::content::Defs;

pub(crate) struct Excerpt {
    pub state: State,
    /// The fight's own, by which it is known whether the content has been replaced.
    usual_attributes: Arc<[AttributeCell]>,
    objects: Copied<ObjectId>,
    effects: Copied<EffectHandle>,
    grants: Copied<GrantHandle>,
    runs: Copied<RunHandle>,
    cues: Copied<CueHandle>,
}

/// What has been put in one table, so that it can be emptied without a search.
struct Copied<H> {
    handles: Vec<H>,
    /// The fight's count of slots. What a preview adds lies beyond them, or in a slot that it has freed.
    slots: usize,
}

impl<H: Handle> Copied<H> {
    fn none() -> Self {
        Self {
            handles: Vec::new(),
            slots: 0,
        }
    }

    fn start<T>(&mut self, table: &mut Slab<H, T>, original: &Slab<H, T>) {
        table.vacate(self.handles.drain(..), self.slots);
        table.take_shape_of(original);
        self.slots = original.slot_count();
    }

    fn copy<T: Clone>(&mut self, table: &mut Slab<H, T>, original: &Slab<H, T>, handle: H) {
        let Some(value) = original.get(handle) else {
            return;
        };
        match table.get_mut(handle) {
            Some(copy) => copy.clone_from(value),
            None => {
                table.put(handle, value.clone());
                self.handles.push(handle);
            }
        }
    }
}

impl Excerpt {
    /// One with nobody in it, made from `spare` if that suits the fight.
    pub fn of(fight: &State, defs: &Defs, spare: Option<Box<Self>>) -> Box<Self> {
        let usual = fight.attributes.usual();
        let spare = spare.filter(|spare| Arc::ptr_eq(&spare.usual_attributes, usual));
        let mut excerpt = spare.unwrap_or_else(|| Self::around(State::new(0, defs), fight));
        excerpt.empty(fight);
        excerpt
    }

    /// One with everything in it, which costs as much as a snapshot. It is no use as a spare.
    pub fn whole(fight: &State) -> Box<Self> {
        let mut excerpt = Self::around(fight.clone(), fight);
        excerpt.state.inputs.clear();
        excerpt
    }

    fn around(state: State, fight: &State) -> Box<Self> {
        Box::new(Self {
            state,
            usual_attributes: Arc::clone(fight.attributes.usual()),
            objects: Copied::none(),
            effects: Copied::none(),
            grants: Copied::none(),
            runs: Copied::none(),
            cues: Copied::none(),
        })
    }

    pub fn empty(&mut self, fight: &State) {
        // Every field is named, so that a new one cannot leak from one preview into the next. If an
        // expression can read it, `copy_object` must copy an object's share of it too.
        let State {
            now,
            objects,
            headers,
            effects,
            grants,
            runs,
            cues,
            timers,
            polled,
            yielded,
            ai,
            attachments,
            tallies,
            index,
            // Only an object that has been copied has its attributes read.
            attributes: _,
            // A preview neither reads nor writes these, or nothing depends on what it finds.
            rng: _,
            inputs: _,
            ghosts_kept: _,
            event_counts: _,
        } = &mut self.state;
        *now = fight.now;
        for id in &self.objects.handles {
            headers.slots[id.slot()].id = None;
        }
        self.objects.start(objects, &fight.objects);
        self.effects.start(effects, &fight.effects);
        self.grants.start(grants, &fight.grants);
        self.runs.start(runs, &fight.runs);
        self.cues.start(cues, &fight.cues);
        if timers.len() > 0 {
            *timers = Default::default();
        }
        polled.clear();
        yielded.clear();
        *ai = Default::default();
        *attachments = Default::default();
        *tallies = Default::default();
        *index = Index {
            // An old entry leads to a header that names nobody.
            by_entity: std::mem::take(&mut index.by_entity),
            present: fight.index.present,
            may_have_clocks: fight.index.may_have_clocks,
            moving: Default::default(),
            zones: Default::default(),
            catchers: Default::default(),
            space: Default::default(),
        };
    }

    pub fn has(&self, id: ObjectId) -> bool {
        self.state.header(id).is_some()
    }

    /// Copies an object with its effects, grants and runs, or puts its copy back as it is in the fight.
    pub fn copy_object(&mut self, fight: &State, id: ObjectId) {
        let (Some(object), Some(header)) = (fight.objects.get(id), fight.header(id)) else {
            return;
        };
        let state = &mut self.state;
        self.objects.copy(&mut state.objects, &fight.objects, id);
        state.attributes.copy_row(&fight.attributes, id);
        let headers = &mut state.headers.slots;
        headers.resize(
            headers.len().max(id.slot() + 1),
            EventCounts::default().into(),
        );
        headers[id.slot()] = *header;

        for &handle in &object.effects {
            self.effects
                .copy(&mut state.effects, &fight.effects, handle);
            for &cue in &fight.effects[handle].cues {
                self.cues.copy(&mut state.cues, &fight.cues, cue);
            }
        }
        for &handle in &object.grants {
            self.grants.copy(&mut state.grants, &fight.grants, handle);
        }
        for &handle in &object.runs {
            self.runs.copy(&mut state.runs, &fight.runs, handle);
        }
    }

    /// Copies what the fight keeps about an object outside it. A preview's hit changes none of it.
    pub fn copy_ties(&mut self, fight: &State, defs: &Defs, id: ObjectId) {
        let state = &mut self.state;
        let Some(entity) = fight.entity_of(id) else {
            return;
        };
        // A ghost's entity may have been given to another.
        if fight.id_of(entity) == Some(id) {
            let by_entity = &mut state.index.by_entity;
            let place = entity.id() as usize;
            by_entity.resize(by_entity.len().max(place + 1), None);
            by_entity[place] = Some(id);
        }
        if let Some(senses) = fight.ai.senses.get(id) {
            state.ai.senses.add(id, senses.clone());
        }
        if let Some(attachment) = fight.attachments.of(id) {
            state.attachments.insert(id, attachment);
        }
        // They are only counted, so the spawns themselves need no copies.
        for &(_, spawn) in fight.index.space.living_spawns.of(id) {
            state.index.space.living_spawns.set(id, spawn, true);
        }
        for tally in (0..defs.tallies.len()).map(TallyId::from_index) {
            for (about, number) in fight.tallies.entries(id, tally) {
                let key = super::TallyKey {
                    keeper: id,
                    tally,
                    about,
                };
                state.tallies.set(key, number);
            }
        }
    }

    /// Takes the spawns that were not copied off their owners' lists, which rules walk. Call it
    /// once all have been copied.
    pub fn drop_missing_spawns(&mut self) {
        for &id in &self.objects.handles {
            let listed = std::mem::take(&mut self.state.objects[id].spawns);
            let mut kept = super::AgeList::default();
            for &spawn in listed
                .iter()
                .filter(|&&spawn| self.state.header(spawn).is_some())
            {
                kept.push(spawn);
            }
            self.state.objects[id].spawns = kept;
        }
    }
}
