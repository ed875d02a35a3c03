//! Builds running state from a stored fight, by finding its names in some content.
//!
//! It runs no rule and touches no world. What the content no longer has room for is left out, and
//! what that leaves for the rules to do is listed in a [`Migration`].

mod agents;
mod attributes;
mod clocks;
mod effects;
mod leaps;
mod motion;
mod objects;
mod positions;
mod renames;
mod runs;
mod ties;
mod values;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use super::migrate::Migration;
use super::outline::Outlines;
use super::{Change, Ended, LoadError, derived, v2};
use crate::base::handles::{CueHandle, Handle, ObjectId};
use crate::base::time::Time;
use crate::content::Defs;
use crate::state::{
    AiTimer, EventCounts, Input, LoopingCue, Phase, Slab, State, Timer, Timers, Watcher,
};

pub(super) use attributes::unused_attribute;
pub(super) use renames::follow_variables;

pub(super) struct Resolved {
    pub state: State,
    pub migration: Migration,
    /// The first value that no fight could have held. The state must not be run if it is a file's.
    pub fault: Option<LoadError>,
}

struct Resolver<'a> {
    defs: &'a Defs,
    fight: &'a v2::Fight,
    outlines: Outlines<'a>,
    attribute_names: renames::AttributeNames<'a>,
    /// By attribute, the values of an actor that does not list it.
    usual_attributes: Vec<Option<v2::Attribute>>,
    /// Those of the fight's that the content does not have.
    missing_attributes: BTreeMap<&'a str, v2::Attribute>,
    /// By place in the fight's `watchable`, the bits of a watcher's mask.
    watch_masks: Vec<u64>,
    state: State,
    migration: Migration,
    /// The name of the object being resolved, for a fault's message.
    within: Cell<Option<&'a str>>,
    fault: RefCell<Option<LoadError>>,
}

/// `fight` must have been validated, or else captured.
pub(super) fn resolve(fight: &v2::Fight, defs: &Defs) -> Resolved {
    let mut state = State::new(0, defs);
    for object in &fight.objects {
        state.attributes.reset(ObjectId::from_bits(object.id));
    }
    let attribute_names = renames::AttributeNames::new(defs, fight);
    let mut resolver = Resolver {
        defs,
        fight,
        outlines: Outlines::new(defs),
        usual_attributes: attributes::by_id(defs, &attribute_names, &fight.attributes),
        missing_attributes: attributes::missing_from(&attribute_names, &fight.attributes),
        attribute_names,
        watch_masks: fight
            .watchable
            .iter()
            .map(|part| objects::watch_mask(defs, part))
            .collect(),
        state,
        migration: Migration::new(fight.content != defs.hash),
        within: Cell::new(None),
        fault: RefCell::new(None),
    };
    // Owners come before what they own.
    resolver.add_objects();
    resolver.add_effects();
    resolver.add_grants();
    resolver.add_runs();
    resolver.add_cues();
    resolver.add_attachments();
    resolver.add_tallies();
    resolver.add_minds();
    resolver.add_queues();
    derived::rebuild(defs, &mut resolver.state);
    resolver.add_event_counts();
    Resolved {
        state: resolver.state,
        migration: resolver.migration,
        fault: resolver.fault.into_inner(),
    }
}

/// Builds a table from records in the order of their handles, of which `None` were left out.
fn slab<H: Handle, T>(records: Vec<(H, Option<T>)>, stored: &v2::Handles) -> Slab<H, T> {
    let mut free = stored.free_slots.clone();
    let mut kept = Vec::with_capacity(records.len());
    for (handle, record) in records {
        match record {
            Some(record) => kept.push((handle, record)),
            None => free.push(handle.slot() as u32),
        }
    }
    Slab::from_parts(kept, free, stored.issued)
}

impl<'a> Resolver<'a> {
    fn refuse(&self, fault: std::fmt::Arguments<'_>) {
        self.fault
            .borrow_mut()
            .get_or_insert_with(|| match self.within.get() {
                Some(object) => LoadError::Invalid(format!("in `{object}`, {fault}")),
                None => LoadError::Invalid(fault.to_string()),
            });
    }

    /// One kind of record from every object, oldest first, each with its object.
    fn records<T>(
        &self,
        list: fn(&v2::Object) -> &[T],
        id: fn(&T) -> v2::Handle,
    ) -> Vec<(&'a v2::Object, &'a T)> {
        let objects = self.fight.objects.iter();
        let mut records: Vec<_> = objects
            .flat_map(|object| list(object).iter().map(move |record| (object, record)))
            .collect();
        records.sort_unstable_by_key(|(_, record)| id(record));
        records
    }

    /// Lists something as ended. What goes with a dropped object is not listed apart from it, so
    /// `on` must be one that is kept.
    fn report(&mut self, on: &v2::Object, what: String, change: Change) {
        if on.life != v2::Life::Despawned {
            let ended = Ended {
                what,
                on: Some(on.template.clone()),
                entity: None,
                change,
            };
            self.migration
                .ended
                .push((Some(ObjectId::from_bits(on.id)), ended));
        }
    }

    fn stored_object(&self, id: v2::Handle) -> Option<&'a v2::Object> {
        let objects = &self.fight.objects;
        objects.get(objects.binary_search_by_key(&id, |object| object.id).ok()?)
    }

    fn is_kept(&self, object: &v2::Object) -> bool {
        self.state
            .objects
            .get(ObjectId::from_bits(object.id))
            .is_some()
    }

    fn add_cues(&mut self) {
        let fight = self.fight;
        self.within.set(None);
        let mut stored: Vec<_> = fight.cues.iter().collect();
        stored.sort_unstable_by_key(|cue| cue.id);
        let cues = stored
            .into_iter()
            .map(|cue| (CueHandle::from_bits(cue.id), self.cue(cue)));
        self.state.cues = slab(cues.collect(), &fight.allocation.cues);
    }

    fn cue(&mut self, cue: &v2::Cue) -> Option<LoopingCue> {
        let v2::Cue {
            id: _,
            tag,
            on,
            position,
            started,
            ends,
        } = cue;
        let Some(tag) = self.defs.tags.find(tag) else {
            let what = format!("cue `{tag}`");
            match on.and_then(|on| self.stored_object(on)) {
                Some(on) if self.is_kept(on) => self.report(on, what, Change::Removed),
                Some(_) => {}
                None => self.migration.ended.push((
                    None,
                    Ended {
                        what,
                        on: None,
                        entity: None,
                        change: Change::Removed,
                    },
                )),
            }
            return None;
        };
        Some(LoopingCue {
            tag,
            on: self.optional_id(*on),
            position: position.map(|position| self.point(position, "a cue's position")),
            started: Time::from_flicks(*started),
            ends: ends.map(Time::from_flicks),
        })
    }

    fn add_queues(&mut self) {
        let v2::Fight {
            now,
            rng,
            deadlines,
            inputs,
            polled,
            yielded_steps,
            yielded_nodes,
            last_tree_visit,
            allocation,
            // These have been read already, or are the caller's.
            content: _,
            up: _,
            attributes: _,
            kits: _,
            objects: _,
            cues: _,
            attachments: _,
            tallies: _,
            watchable: _,
            events_now: _,
        } = self.fight;
        self.within.set(None);
        let deadlines = deadlines
            .iter()
            .filter_map(|(time, stored_phase, deadline)| {
                Some((
                    Time::from_flicks(*time),
                    phase(*stored_phase),
                    self.timer(deadline)?,
                ))
            });
        self.state.timers = Timers::from_deadlines(deadlines, allocation.deadlines_kept as usize);
        let inputs = inputs
            .iter()
            .filter_map(|(actor, input)| Some((self.id(*actor), self.input(input)?)));
        self.state.inputs = inputs.collect();
        self.state.polled = polled
            .iter()
            .map(|&watcher| self.watcher(watcher))
            .collect();
        self.state.yielded = yielded_steps
            .iter()
            .map(|&(run, token)| (Handle::from_bits(run), token))
            .collect();
        self.state.ai.yielded = yielded_nodes
            .iter()
            .map(|&(actor, token)| (self.id(actor), token))
            .collect();
        self.state.ai.tokens = *last_tree_visit;
        self.state.ghosts_kept = allocation.ghosts_kept;
        self.state.now = Time::from_flicks(*now);
        self.state.rng = super::rng::resolve(rng);
    }

    fn add_event_counts(&mut self) {
        let now = self.state.now;
        self.state.event_counts = EventCounts::new(now, &self.fight.events_now);
        for object in &self.fight.objects {
            if let Some(header) = self.state.header_mut(ObjectId::from_bits(object.id)) {
                header.event_counts = EventCounts::new(now, &object.events_now);
            }
        }
    }

    /// `None` for the end of a cooldown that the content no longer has.
    fn timer(&self, deadline: &v2::Deadline) -> Option<Timer> {
        use v2::Deadline;
        Some(match *deadline {
            Deadline::EffectEnd(effect) => Timer::EffectEnd(Handle::from_bits(effect)),
            Deadline::EffectPeriod(effect) => Timer::EffectPeriod(Handle::from_bits(effect)),
            Deadline::RunStep(run, token) => Timer::Step(Handle::from_bits(run), token),
            Deadline::RunMontage(run, token) => Timer::Montage(Handle::from_bits(run), token),
            Deadline::CueEnd(cue) => Timer::CueEnd(Handle::from_bits(cue)),
            Deadline::Cooldown(actor, ref name) => {
                Timer::Cooldown(self.id(actor), self.defs.cooldowns.find(name)?)
            }
            Deadline::Lifetime(object) => Timer::Lifetime(self.id(object)),
            Deadline::ZonePeriod(zone) => Timer::ZonePeriod(self.id(zone)),
            Deadline::Impact(projectile) => Timer::Impact(self.id(projectile)),
            Deadline::Move(object) => Timer::Move(self.id(object)),
            Deadline::Arrival(actor) => Timer::Arrival(self.id(actor)),
            Deadline::RetryInput(actor) => Timer::Retry(self.id(actor)),
            Deadline::TreeNode(actor, token) => Timer::Ai(AiTimer::Frame(self.id(actor), token)),
            Deadline::TreeRecheck(actor) => Timer::Ai(AiTimer::Recheck(self.id(actor))),
            Deadline::Sight(actor) => Timer::Ai(AiTimer::Sight(self.id(actor))),
            Deadline::Forget(actor) => Timer::Ai(AiTimer::Forget(self.id(actor))),
        })
    }

    /// `None` for an input that the content no longer has, which nothing could answer.
    fn input(&self, input: &v2::Input) -> Option<Input> {
        Some(match *input {
            v2::Input::Press(ref name) => Input::Press(self.defs.inputs.find(name)?),
            v2::Input::Release(ref name) => Input::Release(self.defs.inputs.find(name)?),
            v2::Input::Held(ref names, confirm, cancel) => Input::Held {
                inputs: self.held_inputs(names),
                confirm,
                cancel,
            },
            v2::Input::Aim(aim) => Input::Aim(self.aim(aim)),
            v2::Input::Steer(direction) => Input::Steer(self.point(direction, "queued steering")),
            v2::Input::Confirm => Input::Confirm,
            v2::Input::Cancel => Input::Cancel,
        })
    }

    fn watcher(&self, watcher: v2::Watcher) -> Watcher {
        match watcher {
            v2::Watcher::Effect(effect) => Watcher::Effect(Handle::from_bits(effect)),
            v2::Watcher::RunStep(run, token) => Watcher::Step(Handle::from_bits(run), token),
            v2::Watcher::RunMontageRate(run) => Watcher::MontageRate(Handle::from_bits(run)),
            v2::Watcher::Input(actor) => Watcher::Input(self.id(actor)),
            v2::Watcher::Tree(actor) => Watcher::Tree(self.id(actor)),
        }
    }
}

fn phase(phase: v2::Phase) -> Phase {
    match phase {
        v2::Phase::End => Phase::End,
        v2::Phase::Open => Phase::Open,
        v2::Phase::Period => Phase::Period,
        v2::Phase::Wake => Phase::Wake,
        v2::Phase::Think => Phase::Think,
        v2::Phase::Motion => Phase::Motion,
        v2::Phase::Retry => Phase::Retry,
    }
}

fn or_never(time: Option<v2::Flicks>) -> Time {
    time.map_or(Time::MAX, Time::from_flicks)
}

fn handles<H: Handle, List: FromIterator<H>>(stored: &[v2::Handle]) -> List {
    stored.iter().copied().map(H::from_bits).collect()
}
