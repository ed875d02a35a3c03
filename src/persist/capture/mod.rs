//! Turns running state into its stored form. `resolve` is the way back.
//!
//! Every struct is taken apart with no `..`, so a new field does not compile until it is stored
//! here, or is marked as something that a load works out again.

mod clocks;
mod effects;
mod leaps;
mod objects;
mod runs;
mod ties;

use std::collections::BTreeMap;

use super::outline::Outlines;
use super::{entities, v2};
use crate::base::handles::{CueHandle, Handle, ObjectId};
use crate::base::ids::{Id, InputId, TagId};
use crate::base::scene::Up;
use crate::base::time::Time;
use crate::content::{Defs, Table};
use crate::sim::{Change, OwnEntities, Reader};
use crate::state::{
    AiState, AiTimer, EventCounts, Input, LoopingCue, Phase, Slab, State, Timer, Watcher,
};

pub(super) use effects::{binding_in_content, effect_shape, stored_type};
pub(super) use objects::starting_base;

struct Capture<'a> {
    reader: Reader<'a>,
    defs: &'a Defs,
    state: &'a State,
    outlines: Outlines<'a>,
    /// By attribute, the values that an actor need not list.
    usual_attributes: Vec<Option<v2::Attribute>>,
    /// The parts of objects that anything is watching.
    watched: Vec<(Change, v2::Watchable)>,
    /// Sorted.
    departed: Vec<ObjectId>,
}

pub(super) fn capture(reader: Reader<'_>, own_entities: &OwnEntities) -> v2::Fight {
    let mut departed = entities::departed(reader.world, reader.state, own_entities);
    departed.sort_unstable();
    let capture = Capture {
        reader,
        defs: reader.defs,
        state: reader.state,
        outlines: Outlines::new(reader.defs),
        usual_attributes: objects::usual_attributes(reader),
        watched: watched(reader),
        departed,
    };
    capture.fight()
}

impl Capture<'_> {
    fn fight(&self) -> v2::Fight {
        let State {
            now,
            rng,
            objects,
            effects,
            grants,
            runs,
            cues,
            timers,
            inputs,
            polled,
            yielded,
            ghosts_kept,
            ai,
            attachments,
            tallies,
            event_counts,
            // Stored with each object.
            attributes: _,
            headers: _,
            // Worked out again.
            index: _,
        } = self.state;
        let AiState {
            yielded: yielded_nodes,
            tokens,
            // Stored with each object.
            agents: _,
            senses: _,
            // Empty between calls.
            buffers: _,
        } = ai;
        let mut stored_objects: Vec<_> = objects
            .iter()
            .map(|(id, object)| self.object(id, object))
            .collect();
        stored_objects.sort_unstable_by_key(|object| object.id);
        let usual = self.defs.attributes.names().zip(&self.usual_attributes);
        let deadlines = timers.sorted().into_iter().map(|deadline| {
            (
                deadline.time.as_flicks(),
                phase(deadline.phase()),
                self.deadline(deadline.timer),
            )
        });
        v2::Fight {
            content: self.defs.hash,
            up: match self.reader.up {
                Up::Y => v2::Up::Y,
                Up::Z => v2::Up::Z,
            },
            now: now.as_flicks(),
            rng: super::rng::store(rng),
            attributes: usual
                .filter_map(|(name, usual)| Some((name.to_owned(), (*usual)?)))
                .collect(),
            kits: self.kits(),
            objects: stored_objects,
            cues: cues.iter().map(|(id, cue)| self.cue(id, cue)).collect(),
            attachments: attachments.iter().map(ties::attachment).collect(),
            tallies: tallies
                .iter()
                .map(|entry| self.tally_entry(entry))
                .collect(),
            deadlines: deadlines.collect(),
            inputs: inputs
                .iter()
                .map(|&(actor, input)| (actor.bits(), self.input(input)))
                .collect(),
            watchable: self.watched.iter().map(|(_, part)| part.clone()).collect(),
            polled: polled.iter().copied().map(watcher).collect(),
            yielded_steps: yielded
                .iter()
                .map(|&(run, token)| (run.bits(), token))
                .collect(),
            yielded_nodes: yielded_nodes
                .iter()
                .map(|&(actor, token)| (actor.bits(), token))
                .collect(),
            last_tree_visit: *tokens,
            events_now: self.events_now(event_counts),
            allocation: v2::Allocation {
                objects: allocation(objects),
                effects: allocation(effects),
                grants: allocation(grants),
                runs: allocation(runs),
                cues: allocation(cues),
                ghosts_kept: *ghosts_kept,
                deadlines_kept: timers.kept() as u32,
            },
        }
    }

    fn kits(&self) -> BTreeMap<v2::Name, v2::Kit> {
        let defs = self.defs;
        let mut templates: Vec<_> = self
            .state
            .objects
            .iter()
            .map(|(_, object)| object.template)
            .collect();
        templates.sort_unstable();
        templates.dedup();
        let kits = templates.into_iter().filter_map(|template| {
            let actor = defs.templates[template].actor()?;
            let kit = v2::Kit {
                abilities: actor
                    .abilities
                    .iter()
                    .map(|grant| name(&defs.abilities, grant.ability))
                    .collect(),
                effects: actor
                    .effects
                    .iter()
                    .map(|&effect| name(&defs.effects, effect))
                    .collect(),
                radius: actor.body().radius,
                height: actor.body().height,
            };
            Some((name(&defs.templates, template), kit))
        });
        kits.collect()
    }

    fn events_now(&self, counts: &EventCounts) -> Vec<u16> {
        let counts = counts.at(self.state.now);
        let used = counts
            .iter()
            .rposition(|&count| count > 0)
            .map_or(0, |last| last + 1);
        counts[..used].to_vec()
    }

    fn tags(&self, tags: &[TagId]) -> Vec<v2::Name> {
        tags.iter().map(|&tag| name(&self.defs.tags, tag)).collect()
    }

    fn held_inputs(&self, bits: u64) -> Vec<v2::Name> {
        let inputs = &self.defs.inputs;
        let held = inputs
            .ids()
            .filter(|input: &InputId| bits >> input.index() & 1 != 0);
        held.map(|input| name(inputs, input)).collect()
    }

    fn cue(&self, id: CueHandle, cue: &LoopingCue) -> v2::Cue {
        let LoopingCue {
            tag,
            on,
            position,
            started,
            ends,
        } = *cue;
        v2::Cue {
            id: id.bits(),
            tag: name(&self.defs.tags, tag),
            on: on.map(Handle::bits),
            position: position.map(Into::into),
            started: started.as_flicks(),
            ends: ends.map(Time::as_flicks),
        }
    }

    fn deadline(&self, timer: Timer) -> v2::Deadline {
        use v2::Deadline;
        match timer {
            Timer::EffectEnd(effect) => Deadline::EffectEnd(effect.bits()),
            Timer::EffectPeriod(effect) => Deadline::EffectPeriod(effect.bits()),
            Timer::Step(run, token) => Deadline::RunStep(run.bits(), token),
            Timer::Montage(run, token) => Deadline::RunMontage(run.bits(), token),
            Timer::Cooldown(actor, id) => {
                Deadline::Cooldown(actor.bits(), name(&self.defs.cooldowns, id))
            }
            Timer::Lifetime(object) => Deadline::Lifetime(object.bits()),
            Timer::ZonePeriod(zone) => Deadline::ZonePeriod(zone.bits()),
            Timer::Impact(projectile) => Deadline::Impact(projectile.bits()),
            Timer::Move(object) => Deadline::Move(object.bits()),
            Timer::Arrival(actor) => Deadline::Arrival(actor.bits()),
            Timer::Crossing(_) => unreachable!("a crossing does not outlast its step"),
            Timer::Retry(actor) => Deadline::RetryInput(actor.bits()),
            Timer::CueEnd(cue) => Deadline::CueEnd(cue.bits()),
            Timer::Ai(AiTimer::Frame(actor, token)) => Deadline::TreeNode(actor.bits(), token),
            Timer::Ai(AiTimer::Recheck(actor)) => Deadline::TreeRecheck(actor.bits()),
            Timer::Ai(AiTimer::Sight(actor)) => Deadline::Sight(actor.bits()),
            Timer::Ai(AiTimer::Forget(actor)) => Deadline::Forget(actor.bits()),
        }
    }

    fn input(&self, input: Input) -> v2::Input {
        match input {
            Input::Press(input) => v2::Input::Press(name(&self.defs.inputs, input)),
            Input::Release(input) => v2::Input::Release(name(&self.defs.inputs, input)),
            Input::Held {
                inputs,
                confirm,
                cancel,
            } => v2::Input::Held(self.held_inputs(inputs), confirm, cancel),
            Input::Aim(aim) => v2::Input::Aim(objects::aim(aim)),
            Input::Steer(direction) => v2::Input::Steer(direction.into()),
            Input::Confirm => v2::Input::Confirm,
            Input::Cancel => v2::Input::Cancel,
        }
    }
}

fn name<I: Id, T>(table: &Table<I, T>, id: I) -> v2::Name {
    debug_assert!(
        table.contains(id),
        "state holds a {} of other content",
        I::KIND
    );
    table.name(id).to_owned()
}

fn unless_never(time: Time) -> Option<v2::Flicks> {
    (time < Time::MAX).then_some(time.as_flicks())
}

fn handles<H: Handle>(handles: &[H]) -> Vec<v2::Handle> {
    handles.iter().map(|handle| handle.bits()).collect()
}

/// The records that an object lists.
fn listed<'a, H: Handle, T>(
    list: &'a [H],
    slab: &'a Slab<H, T>,
) -> impl Iterator<Item = (H, &'a T)> {
    list.iter().filter_map(|&handle| {
        let record = slab.get(handle);
        debug_assert!(record.is_some(), "an object lists a record that was freed");
        Some((handle, record?))
    })
}

fn allocation<H: Handle, T>(slab: &Slab<H, T>) -> v2::Handles {
    v2::Handles {
        issued: slab.inserted(),
        free_slots: slab.free_slots().to_vec(),
    }
}

fn phase(phase: Phase) -> v2::Phase {
    match phase {
        Phase::End => v2::Phase::End,
        Phase::Open => v2::Phase::Open,
        Phase::Period => v2::Phase::Period,
        Phase::Wake => v2::Phase::Wake,
        Phase::Think => v2::Phase::Think,
        Phase::Motion => v2::Phase::Motion,
        Phase::Retry => v2::Phase::Retry,
    }
}

fn watcher(watcher: Watcher) -> v2::Watcher {
    match watcher {
        Watcher::Effect(effect) => v2::Watcher::Effect(effect.bits()),
        Watcher::Step(run, token) => v2::Watcher::RunStep(run.bits(), token),
        Watcher::MontageRate(run) => v2::Watcher::RunMontageRate(run.bits()),
        Watcher::Input(actor) => v2::Watcher::Input(actor.bits()),
        Watcher::Tree(actor) => v2::Watcher::Tree(actor.bits()),
    }
}

/// Names what each bit in use of watchers' masks stands for, so that the bits are no part of a file.
fn watched(reader: Reader<'_>) -> Vec<(Change, v2::Watchable)> {
    fn sharing<I: Id, T>(
        table: &Table<I, T>,
        bit: fn(I) -> Change,
    ) -> BTreeMap<Change, Vec<v2::Name>> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for id in table.ids() {
            groups.entry(bit(id)).or_default().push(name(table, id));
        }
        groups
    }
    let mut parts = vec![
        (Change::TAGS, v2::Watchable::Tags),
        (Change::LIFE, v2::Watchable::Life),
        (Change::EFFECTS, v2::Watchable::Effects),
        (Change::ABILITIES, v2::Watchable::Abilities),
        (Change::VARIABLES, v2::Watchable::Variables),
        (Change::INPUT_OR_MOTION, v2::Watchable::Controls),
        (Change::SENSES, v2::Watchable::Senses),
        (Change::LEVEL_OR_TEAM, v2::Watchable::LevelOrTeam),
    ];
    let attributes = sharing(&reader.defs.attributes, Change::attribute).into_iter();
    parts.extend(attributes.map(|(bit, names)| (bit, v2::Watchable::Attributes(names))));
    let keys = sharing(&reader.defs.keys, Change::key).into_iter();
    parts.extend(keys.map(|(bit, names)| (bit, v2::Watchable::Keys(names))));

    let watchers = reader
        .state
        .objects
        .iter()
        .flat_map(|(_, object)| &object.watchers);
    let in_use = watchers.fold(0, |all, (_, mask)| all | mask);
    let named = parts.iter().fold(0, |all, (part, _)| all | part.bits());
    debug_assert_eq!(in_use & !named, 0, "a kind of change has no stored name");
    parts.retain(|(part, _)| part.bits() & in_use != 0);
    parts
}
