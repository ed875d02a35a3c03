//! Reads version 1 of the stored formats, and converts it to version 2's types.
//!
//! Nothing here knows running state. When version 2 gains a field, it is left at its default.
#![allow(clippy::needless_update, reason = "version 2 may gain fields")]

mod layout;
mod numbering;
mod objects;
mod runs;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};

use serde::de::DeserializeOwned;

use self::layout::{Entry, Handle, Id, Slab, Slot};
use super::outline::Outlines;
use super::{LoadError, portable, v2};
use crate::content::Defs;

const SLOT_BITS: u32 = 24;
const NEVER: u64 = u64::MAX;
/// A name had at most 256 bytes, and a program's had some words around one.
const LONGEST_NAME: usize = 512;

fn decode<T: DeserializeOwned>(payload: &[u8]) -> Result<T, LoadError> {
    match postcard::take_from_bytes(payload) {
        Ok((value, [])) => Ok(value),
        Ok(_) => Err(LoadError::invalid("there are bytes left over")),
        Err(_) => Err(LoadError::invalid("it cannot be decoded")),
    }
}

/// `defs` is the content that it is loaded under, from which steps' numbers get their places.
pub(super) fn read_fight(payload: &[u8], defs: &Defs) -> Result<v2::Fight, LoadError> {
    Converter::new(&decode(payload)?, defs)?.fight()
}

/// Version 1 wrote an actor as a fight of one.
pub(super) fn read_actor(payload: &[u8], defs: &Defs) -> Result<v2::Actor, LoadError> {
    let saved: layout::Saved = decode(payload)?;
    let converter = Converter::new(&saved, defs)?;
    let [note] = &saved.notes[..] else {
        return Err(LoadError::invalid("it holds something else than one actor"));
    };
    let running = converter.names(&saved.manifest.abilities, &note.running);
    portable::to_actor(converter.fight()?, running)
}

pub(super) fn read_replay(payload: &[u8]) -> Result<v2::Recording, LoadError> {
    use layout::{Aim, Input};
    let tape: layout::Tape = decode(payload)?;
    let command = |input| match input {
        Input::Press(input) => v2::Command::Press(input),
        Input::Release(input) => v2::Command::Release(input),
        Input::Held {
            inputs,
            confirm,
            cancel,
        } => v2::Command::Held(inputs, confirm, cancel),
        Input::Aim(Aim::Ahead) => v2::Command::AimAhead,
        Input::Aim(Aim::Point(point)) => v2::Command::AimAt(point),
        Input::Aim(Aim::Thing(thing)) => v2::Command::AimAtObject(thing >> SLOT_BITS),
        Input::Steer(direction) => v2::Command::Steer(direction),
        Input::Confirm => v2::Command::Confirm,
        Input::Cancel => v2::Command::Cancel,
    };
    let inputs = tape.inputs.into_iter();
    Ok(v2::Recording {
        content: tape.content,
        seed: tape.seed,
        rate: tape.rate,
        label: tape.label,
        steps: tape.steps,
        inputs: inputs
            .map(|(step, actor, input)| (step, actor >> SLOT_BITS, command(input)))
            .collect(),
        checksum_version: 1,
        checksums: tape.checks,
        final_checksum: tape.checksum,
        ..Default::default()
    })
}

fn slot_of(handle: Handle) -> usize {
    (handle & ((1 << SLOT_BITS) - 1)) as usize
}

fn unless_never(time: u64) -> Option<u64> {
    (time != NEVER).then_some(time)
}

impl<T> Slab<T> {
    fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        self.slots.iter().filter_map(|slot| match slot {
            Slot::Taken(handle, value) => Some((*handle, value)),
            Slot::Vacant => None,
        })
    }

    fn get(&self, handle: Handle) -> Option<&T> {
        match self.slots.get(slot_of(handle))? {
            Slot::Taken(owner, value) if *owner == handle => Some(value),
            _ => None,
        }
    }

    fn handles(&self) -> v2::Handles {
        v2::Handles {
            issued: self.inserted,
            free_slots: self.free.clone(),
        }
    }
}

struct Converter<'a> {
    manifest: &'a layout::Manifest,
    state: &'a layout::State,
    saved: &'a layout::Saved,
    defs: &'a Defs,
    outlines: Outlines<'a>,
    positions: RefCell<runs::PositionCache>,
    /// The first thing that made no sense. Converting goes on with a stand-in, and fails at the end.
    fault: Cell<Option<&'static str>>,
}

impl<'a> Converter<'a> {
    fn new(saved: &'a layout::Saved, defs: &'a Defs) -> Result<Self, LoadError> {
        let layout::Saved {
            manifest,
            state,
            notes,
            ..
        } = saved;
        let width = manifest.attributes.len();
        let cells = state.things.slots.len().checked_mul(width);
        if state.attributes.width != width as u64 || cells != Some(state.attributes.cells.len()) {
            return Err(LoadError::invalid(
                "its table of attributes is the wrong size",
            ));
        }
        let is_home = |(id, _)| state.things.get(id).is_some();
        let ids = state.things.iter().map(|(id, _)| id);
        if !state.things.iter().all(is_home) || !ids.eq(notes.iter().map(|note| note.id)) {
            return Err(LoadError::invalid("its notes are not about its entities"));
        }
        // Each record is converted where it is listed, so one that nobody lists would be lost.
        let listed = |count: fn(&layout::Thing) -> usize| {
            state
                .things
                .iter()
                .map(|(_, thing)| count(thing))
                .sum::<usize>()
        };
        if listed(|thing| thing.effects.len()) != state.effects.iter().count()
            || listed(|thing| thing.grants.len()) != state.grants.iter().count()
            || listed(|thing| thing.runs.len()) != state.runs.iter().count()
        {
            return Err(LoadError::invalid(
                "an effect, an ability or a run belongs to nobody",
            ));
        }
        Ok(Self {
            manifest,
            state,
            saved,
            defs,
            outlines: Outlines::new(defs),
            positions: RefCell::default(),
            fault: Cell::new(None),
        })
    }

    fn require<T>(&self, found: Option<T>, otherwise: &'static str) -> Option<T> {
        if found.is_none() && self.fault.get().is_none() {
            self.fault.set(Some(otherwise));
        }
        found
    }

    fn entry(&self, table: &'a [Entry], index: impl Into<u32>) -> &'a Entry {
        static NOTHING: Entry = Entry {
            name: String::new(),
            shape: 0,
            variables: Vec::new(),
        };
        let entry = table
            .get(index.into() as usize)
            .filter(|entry| entry.name.len() <= LONGEST_NAME);
        self.require(entry, "an id is out of range")
            .unwrap_or(&NOTHING)
    }

    fn name(&self, table: &'a [Entry], id: Id) -> v2::Name {
        self.entry(table, id).name.clone()
    }

    fn optional_name(&self, table: &'a [Entry], id: Option<Id>) -> Option<v2::Name> {
        id.map(|id| self.name(table, id))
    }

    fn names(&self, table: &'a [Entry], ids: &[Id]) -> Vec<v2::Name> {
        ids.iter().map(|&id| self.name(table, id)).collect()
    }

    /// A game could set bits that stood for no input, and they did nothing.
    fn held_inputs(&self, bits: u64) -> Vec<v2::Name> {
        let inputs = &self.manifest.inputs;
        let held = (0..inputs.len().min(64) as Id).filter(|bit| bits >> bit & 1 != 0);
        held.map(|id| self.name(inputs, id)).collect()
    }

    fn events_now(&self, counts: Option<&layout::EventCounts>) -> Vec<u16> {
        let counts = counts.filter(|counts| counts.at == self.state.now);
        counts.map_or(Vec::new(), |counts| counts.counts.to_vec())
    }

    fn fight(&self) -> Result<v2::Fight, LoadError> {
        let state = self.state;
        let mut objects: Vec<_> = (state.things.iter().zip(&self.saved.notes))
            .map(|((_, thing), note)| self.object(thing, note))
            .collect();
        self.add_minds(&mut objects);
        objects.sort_by_key(|object| object.id);
        let mut deadlines: Vec<_> = state.timers.deadlines.iter().collect();
        deadlines.sort_by_key(|deadline| (deadline.time, deadline.order));
        let fight = v2::Fight {
            content: self.manifest.hash,
            up: match self.saved.up {
                layout::Up::Y => v2::Up::Y,
                layout::Up::Z => v2::Up::Z,
            },
            now: state.now,
            rng: v2::Rng {
                state: state.rng.state,
                increment: state.rng.increment,
            },
            kits: self.kits(),
            objects,
            cues: state
                .cues
                .iter()
                .map(|(id, cue)| self.cue(id, cue))
                .collect(),
            deadlines: deadlines
                .into_iter()
                .filter_map(|deadline| self.deadline(deadline))
                .collect(),
            inputs: state
                .inputs
                .iter()
                .map(|&(actor, input)| (actor, self.input(input)))
                .collect(),
            watchable: (0..64).map(|bit| self.watchable(bit)).collect(),
            polled: state.polled.iter().copied().map(objects::watcher).collect(),
            yielded_steps: state.yielded.clone(),
            yielded_nodes: state.ai.yielded.clone(),
            last_tree_visit: state.ai.tokens,
            events_now: self.events_now(Some(&state.event_counts)),
            allocation: v2::Allocation {
                objects: state.things.handles(),
                effects: state.effects.handles(),
                grants: state.grants.handles(),
                runs: state.runs.handles(),
                cues: state.cues.handles(),
                ghosts_kept: state.ghosts_kept,
                deadlines_kept: state.timers.kept,
                ..Default::default()
            },
            ..Default::default()
        };
        match self.fault.get() {
            Some(fault) => Err(LoadError::invalid(fault)),
            None => Ok(fight),
        }
    }

    /// `objects` are in the order of `state.things`.
    fn add_minds(&self, objects: &mut [v2::Object]) {
        let indexes: HashMap<Handle, usize> =
            objects.iter().map(|object| object.id).zip(0..).collect();
        let find = |id| {
            self.require(
                indexes.get(id).copied(),
                "a tree or a sense belongs to nobody",
            )
        };
        for (id, agent) in &self.state.ai.agents {
            if let Some(index) = find(id) {
                let agent = self.require(agent.as_ref(), "a tree has lost its place");
                objects[index].agent = agent.map(|agent| self.agent(agent));
            }
        }
        for (id, senses) in &self.state.ai.senses {
            if let Some(index) = find(id) {
                objects[index].senses = Some(runs::senses(senses));
            }
        }
    }

    fn kits(&self) -> BTreeMap<v2::Name, v2::Kit> {
        let manifest = self.manifest;
        let kits = (0..=Id::MAX)
            .zip(&manifest.kits)
            .filter_map(|(template, kit)| {
                let kit = kit.as_ref()?;
                let abilities = kit
                    .abilities
                    .iter()
                    .map(|&(ability, _)| self.name(&manifest.abilities, ability));
                let kit = v2::Kit {
                    abilities: abilities.collect(),
                    effects: self.names(&manifest.effects, &kit.effects),
                    radius: kit.body.radius,
                    height: kit.body.height,
                    ..Default::default()
                };
                Some((self.name(&manifest.templates, template), kit))
            });
        kits.collect()
    }

    fn cue(&self, id: Handle, cue: &layout::LoopingCue) -> v2::Cue {
        v2::Cue {
            id,
            tag: self.name(&self.manifest.tags, cue.tag),
            on: cue.on,
            position: cue.position,
            started: cue.started,
            ends: cue.ends,
            ..Default::default()
        }
    }

    fn deadline(
        &self,
        deadline: &layout::Deadline,
    ) -> Option<(v2::Flicks, v2::Phase, v2::Deadline)> {
        use layout::{AiTimer, Timer};
        use v2::{Deadline, Phase};
        const PHASES: [Phase; 7] = [
            Phase::End,
            Phase::Open,
            Phase::Period,
            Phase::Wake,
            Phase::Think,
            Phase::Motion,
            Phase::Retry,
        ];
        let phase = self.require(
            PHASES.get((deadline.order >> 56) as usize),
            "a deadline has no phase",
        )?;
        let what = match deadline.timer {
            Timer::EffectEnd(effect) => Deadline::EffectEnd(effect),
            Timer::EffectPeriod(effect) => Deadline::EffectPeriod(effect),
            Timer::Step(run, token) => Deadline::RunStep(run, token),
            Timer::Montage(run, token) => Deadline::RunMontage(run, token),
            Timer::Cooldown(thing, id) => {
                Deadline::Cooldown(thing, self.name(&self.manifest.cooldowns, id))
            }
            Timer::Lifetime(thing) => Deadline::Lifetime(thing),
            Timer::ZonePeriod(thing) => Deadline::ZonePeriod(thing),
            Timer::Impact(thing) => Deadline::Impact(thing),
            Timer::Move(thing) => Deadline::Move(thing),
            Timer::Arrival(thing) => Deadline::Arrival(thing),
            Timer::Retry(thing) => Deadline::RetryInput(thing),
            Timer::CueEnd(cue) => Deadline::CueEnd(cue),
            Timer::Ai(AiTimer::Frame(thing, token)) => Deadline::TreeNode(thing, token),
            Timer::Ai(AiTimer::Recheck(thing)) => Deadline::TreeRecheck(thing),
            Timer::Ai(AiTimer::Look(thing)) => Deadline::Sight(thing),
            Timer::Ai(AiTimer::Forget(thing)) => Deadline::Forget(thing),
        };
        Some((deadline.time, *phase, what))
    }

    fn input(&self, input: layout::Input) -> v2::Input {
        use layout::Input;
        match input {
            Input::Press(input) => v2::Input::Press(self.name(&self.manifest.inputs, input)),
            Input::Release(input) => v2::Input::Release(self.name(&self.manifest.inputs, input)),
            Input::Held {
                inputs,
                confirm,
                cancel,
            } => v2::Input::Held(self.held_inputs(inputs), confirm, cancel),
            Input::Aim(aim) => v2::Input::Aim(objects::aim(aim)),
            Input::Steer(direction) => v2::Input::Steer(direction),
            Input::Confirm => v2::Input::Confirm,
            Input::Cancel => v2::Input::Cancel,
        }
    }

    /// What a bit of a watcher's mask stood for. Attributes shared 36 bits, and keys 20.
    fn watchable(&self, bit: usize) -> v2::Watchable {
        let every = |table: &[Entry], first, stride| {
            table
                .iter()
                .skip(first)
                .step_by(stride)
                .map(|entry| entry.name.clone())
                .collect()
        };
        match bit {
            0..36 => v2::Watchable::Attributes(every(&self.manifest.attributes, bit, 36)),
            36..56 => v2::Watchable::Keys(every(&self.manifest.keys, bit - 36, 20)),
            56 => v2::Watchable::LevelOrTeam,
            57 => v2::Watchable::Senses,
            58 => v2::Watchable::Controls,
            59 => v2::Watchable::Variables,
            60 => v2::Watchable::Abilities,
            61 => v2::Watchable::Effects,
            62 => v2::Watchable::Life,
            _ => v2::Watchable::Tags,
        }
    }
}
