//! Picks an own set out of a fight, and writes it.

use glam::Vec3;
use smallvec::SmallVec;

use super::Seat;
use crate::base::handles::{CueHandle, EffectHandle, GrantHandle, Handle, ObjectId, RunHandle};
use crate::base::ids::{Id, TagId};
use crate::content::{Defs, SeenBy};
use crate::drivers::housekeeping;
use crate::net::Settings;
use crate::net::wire::{Encoder, Name, Names, Record, Wire};
use crate::sim::Reader;
use crate::state::{Deadline, Host, Object, State, Status, TallyKey, Timer, Watcher};

/// What a fight keeps in lists of its own, sorted by whom it belongs to. It is gathered once for
/// all clients.
#[derive(Default)]
pub(in crate::net) struct Waits {
    /// Each with the actor whose own set it is in.
    deadlines: Vec<(ObjectId, Deadline)>,
    polled: Vec<(ObjectId, Watcher)>,
    /// Each with what it is on. Those that belong to a place come first.
    cues: Vec<(Option<ObjectId>, CueHandle)>,
    /// By slot. Most deadlines are of the AI, and this passes over them without a search.
    players: Vec<Option<ObjectId>>,
}

impl Waits {
    pub fn gather(&mut self, reader: Reader<'_>, players: &[ObjectId]) {
        let state = reader.state;
        self.players.clear();
        self.players.resize(state.objects.slot_count(), None);
        for &player in players {
            self.players[player.slot()] = Some(player);
        }
        let player_of = |id: Option<ObjectId>| {
            let id = id?;
            let actor = match state.is_actor(id) {
                true => id,
                false => state.objects.get(id)?.owner?,
            };
            (*self.players.get(actor.slot())?).filter(|&player| player == actor)
        };
        self.deadlines.clear();
        state.timers.for_each(|deadline| {
            if let Some(player) = player_of(timer_subject(state, deadline.timer))
                && housekeeping::is_expected(reader, deadline)
            {
                self.deadlines.push((player, *deadline));
            }
        });
        self.deadlines.sort_unstable();

        self.polled.clear();
        for &watcher in &state.polled {
            let player = player_of(watcher_subject(state, watcher));
            self.polled.extend(player.map(|player| (player, watcher)));
        }
        self.polled.sort_unstable();
        self.polled.dedup();

        self.cues.clear();
        let cues = state.cues.iter().map(|(handle, cue)| (cue.on, handle));
        self.cues.extend(cues);
        self.cues.sort_unstable();
    }

    /// Oldest first.
    pub fn cues_on(&self, on: Option<ObjectId>) -> impl Iterator<Item = CueHandle> {
        entries_of(&self.cues, on).copied()
    }
}

fn entries_of<K: Ord, T>(sorted: &[(K, T)], key: K) -> impl Iterator<Item = &T> {
    let start = sorted.partition_point(|(of, _)| *of < key);
    let entries = sorted[start..].iter().take_while(move |(of, _)| *of == key);
    entries.map(|(_, value)| value)
}

fn timer_subject(state: &State, timer: Timer) -> Option<ObjectId> {
    match timer {
        Timer::EffectEnd(effect) | Timer::EffectPeriod(effect) => {
            Some(state.effects.get(effect)?.target)
        }
        Timer::Step(run, _) | Timer::Montage(run, _) => Some(state.runs.get(run)?.me),
        Timer::Cooldown(id, _)
        | Timer::Lifetime(id)
        | Timer::ZonePeriod(id)
        | Timer::Impact(id)
        | Timer::Move(id)
        | Timer::Arrival(id)
        | Timer::Retry(id) => Some(id),
        Timer::CueEnd(_) | Timer::Ai(_) | Timer::Crossing(_) => None,
    }
}

fn watcher_subject(state: &State, watcher: Watcher) -> Option<ObjectId> {
    match watcher {
        Watcher::Effect(effect) => Some(state.effects.get(effect)?.target),
        Watcher::Step(run, _) | Watcher::MontageRate(run) => Some(state.runs.get(run)?.me),
        Watcher::Input(actor) => Some(actor),
        Watcher::Tree(_) => None,
    }
}

/// The records of one own set. Each list is oldest first, but that the actor leads the objects.
#[derive(Default)]
pub(in crate::net) struct Members {
    pub objects: Vec<ObjectId>,
    effects: Vec<EffectHandle>,
    grants: Vec<GrantHandle>,
    runs: Vec<RunHandle>,
    cues: Vec<CueHandle>,
    /// Room for a section whose length must come before it.
    section: Vec<u8>,
}

impl Members {
    pub fn find(&mut self, reader: Reader<'_>, actor: Option<ObjectId>, waits: &Waits) {
        let Reader { state, defs, .. } = reader;
        self.objects.clear();
        self.effects.clear();
        self.grants.clear();
        self.runs.clear();
        self.cues.clear();
        let Some(actor) = actor else {
            return;
        };
        // A summon has a mind of its own, so it is a stand-in even to its owner.
        let is_own = |&&id: &&ObjectId| state.present(id).is_some_and(|spawn| !spawn.is_actor());
        self.objects.push(actor);
        self.objects
            .extend(state.objects[actor].spawns.iter().filter(is_own));
        self.objects[1..].sort_unstable();

        let is_told = |&&effect: &&EffectHandle| !is_secret(state, defs, effect);
        for &id in &self.objects {
            let object = &state.objects[id];
            self.effects.extend(object.effects.iter().filter(is_told));
            self.grants.extend(
                object
                    .grants
                    .iter()
                    .filter(|&&grant| state.has_grant(grant)),
            );
            self.runs.extend(
                object
                    .runs
                    .iter()
                    .filter(|&&run| match state.runs[run].host {
                        Host::Effect(effect) => !is_secret(state, defs, effect),
                        Host::Grant(grant) => state.has_grant(grant),
                        Host::Object(_) => true,
                    }),
            );
            let cues = waits.cues_on(Some(id));
            self.cues.extend(
                cues.filter(|&cue| defs.tags[state.cues[cue].tag].seen_by != SeenBy::Server),
            );
        }
        self.effects.sort_unstable();
        self.grants.sort_unstable();
        self.runs.sort_unstable();
        self.cues.sort_unstable();
    }
}

/// One that is over counts as secret too.
fn is_secret(state: &State, defs: &Defs, effect: EffectHandle) -> bool {
    !state.has_effect(effect) || defs.effects[state.effects[effect].def].seen_by == SeenBy::Server
}

struct OwnNames<'a> {
    reader: Reader<'a>,
    members: &'a Members,
    others: &'a dyn Fn(ObjectId) -> Name,
}

impl Names for OwnNames<'_> {
    fn of_object(&self, id: ObjectId) -> Name {
        match &self.members.objects[..] {
            [actor, ..] if *actor == id => Name::ACTOR,
            [_, spawns @ ..] => match spawns.binary_search(&id) {
                Ok(place) => Name::Own(place as u32 + 1),
                Err(_) => (self.others)(id),
            },
            [] => Name::Unseen,
        }
    }

    fn place_of(&self, record: Record, bits: u64) -> Option<usize> {
        fn find<H: Handle>(sorted: &[H], bits: u64) -> Option<usize> {
            sorted.binary_search(&H::from_bits(bits)).ok()
        }
        match record {
            Record::Effect => find(&self.members.effects, bits),
            Record::Grant => find(&self.members.grants, bits),
            Record::Run => find(&self.members.runs, bits),
            Record::Cue => find(&self.members.cues, bits),
        }
    }

    fn tags_of_secret_effects(&self, object: &Object, tags: &mut SmallVec<[TagId; 8]>) {
        let Reader { state, defs, .. } = self.reader;
        for effect in object.effects.iter().map(|&effect| &state.effects[effect]) {
            let def = &defs.effects[effect.def];
            if def.seen_by == SeenBy::Server && effect.status == Status::Active {
                tags.extend_from_slice(&def.grants);
            }
        }
    }
}

/// Replaces `bytes` with the own set of the `members` that were last found.
///
/// `name_other` names what is not in it, and `sees` says whether a place is in sight.
#[expect(
    clippy::too_many_arguments,
    reason = "both sides supply each in their own way"
)]
pub(in crate::net) fn write(
    reader: Reader<'_>,
    settings: &Settings,
    seat: Seat,
    members: &mut Members,
    waits: &Waits,
    name_other: &dyn Fn(ObjectId) -> Name,
    sees: &dyn Fn(Vec3) -> bool,
    bytes: &mut Vec<u8>,
) {
    let Reader { state, defs, .. } = reader;
    let actor = members.objects.first().copied();
    bytes.clear();
    let mut out = Encoder::new(bytes, defs, &());
    out.put(&(seat, state.now));
    out.put(&actor.and_then(|actor| reader.pose(actor)));

    let section = &mut members.section;
    section.clear();
    for cue in waits.cues_on(None).map(|cue| &state.cues[cue]) {
        if defs.tags[cue.tag].seen_by == SeenBy::All && cue.position.is_some_and(sees) {
            Encoder::new(section, defs, &()).put(cue);
        }
    }
    out.blob(section);
    section.clear();
    if let Some(entity) = actor.and_then(|actor| state.entity_of(actor)) {
        settings.write_components(reader.world, entity, SeenBy::Owner, section);
    }
    out.blob(section);

    let mut occupants = std::mem::take(&mut members.section);
    occupants.clear();
    let names = OwnNames {
        reader,
        members,
        others: name_other,
    };
    write_occupants(
        state,
        members,
        &mut Encoder::new(&mut occupants, defs, &names),
    );
    let mut out = Encoder::new(bytes, defs, &names);
    out.blob(&occupants);
    if let Some(actor) = actor {
        write_records(reader, actor, members, &mut out);
        write_waits(reader, actor, members, waits, &mut out);
    }
    members.section = occupants;
}

/// A list for each own zone, of the stand-ins inside it.
fn write_occupants(state: &State, members: &Members, out: &mut Encoder<'_>) {
    let objects = members.objects.iter().map(|&id| &state.objects[id]);
    for zone in objects.filter_map(Object::zone) {
        for &occupant in zone.inside.iter() {
            if matches!(out.names.of_object(occupant), Name::StandIn(_)) {
                out.item(&occupant);
            }
        }
        out.end_items();
    }
}

/// What best explains a difference comes first.
fn write_records(reader: Reader<'_>, actor: ObjectId, members: &Members, out: &mut Encoder<'_>) {
    let Reader { state, defs, .. } = reader;
    out.items(members.effects.iter().map(|&it| &state.effects[it]));
    out.items(members.grants.iter().map(|&it| &state.grants[it]));
    out.items(members.runs.iter().map(|&it| &state.runs[it]));
    let usual = state.attributes.usual();
    for (attribute, cell) in state.attributes.used(actor) {
        let is_told = defs.attributes[attribute].seen_by != SeenBy::Server;
        if is_told && *cell != usual[attribute.index()] {
            out.item(&(attribute, *cell));
        }
    }
    out.end_items();
    out.items(members.objects.iter().map(|&it| &state.objects[it]));
    out.items(members.cues.iter().map(|&it| &state.cues[it]));

    for &id in members.objects.iter().filter(|_| !state.tallies.is_empty()) {
        for tally in defs.tallies.ids() {
            for (about, number) in state.tallies.entries(id, tally) {
                let keeper = id;
                if about.is_shown(out) {
                    out.item(&(
                        TallyKey {
                            keeper,
                            tally,
                            about,
                        },
                        number,
                    ));
                }
            }
        }
    }
    out.end_items();
    for &rider in members
        .objects
        .iter()
        .filter(|&&id| state.attachments.is_rider(id))
    {
        out.item(&(rider, state.attachments.of(rider).expect("it is a rider")));
    }
    out.end_items();
}

fn write_waits(
    reader: Reader<'_>,
    actor: ObjectId,
    members: &Members,
    waits: &Waits,
    out: &mut Encoder<'_>,
) {
    let state = reader.state;
    for deadline in entries_of(&waits.deadlines, actor) {
        if deadline.timer.is_shown(out) {
            out.item(&((deadline.timer, deadline.phase()), deadline.time));
        }
    }
    out.end_items();

    let is_live = |watcher: Watcher, out: &Encoder<'_>| {
        watcher.is_shown(out) && reader.still_watches(watcher)
    };
    for watcher in entries_of(&waits.polled, actor) {
        if is_live(*watcher, out) {
            out.item(watcher);
        }
    }
    out.end_items();
    out.list(&state.yielded);
    // Those that watch a stand-in are left out. What it does is not predicted anyway.
    for &id in &members.objects {
        for entry in &state.objects[id].watchers {
            if is_live(entry.0, out) {
                out.item(entry);
            }
        }
        out.end_items();
    }
}
