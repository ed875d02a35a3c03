//! Builds a client's state from a written own set.
//!
//! The bytes are trusted no more than a save's: what is read goes through the same checks.

use super::{Sections, causes};
use crate::base::handles::{CueHandle, Handle, ObjectId};
use crate::base::ids::{AttributeId, Id};
use crate::base::scene::is_sane;
use crate::content::expr::Value;
use crate::content::{Defs, Variable};
use crate::net::wire::{Decoded, Decoder, Finder, Malformed, Name, Wire, handle_at, require};
use crate::persist;
use crate::sim::Prediction;
use crate::state::*;

pub(in crate::net) struct Loaded {
    /// The own objects, with no entities yet. The slots before theirs are free, for stand-ins.
    pub state: State,
    /// The actor first.
    pub objects: Vec<ObjectId>,
    /// These wait until the stand-ins that they name are in the state.
    pub ties: Ties,
    /// What the watched byte is part of, such as ``effect `slow`: when it ends``.
    pub difference: Option<String>,
}

#[derive(Default)]
pub(in crate::net) struct Ties {
    tallies: Vec<(TallyKey, f64)>,
    attachments: Vec<(ObjectId, Attachment)>,
}

impl Ties {
    fn read(lists: &mut Lists<'_>) -> Decoded<Self> {
        let ties = Self {
            tallies: lists.read("a tally", |_| "a tally".into())?,
            attachments: lists.read("an attachment", |_| "an attachment".into())?,
        };
        require(ties.tallies.iter().all(|(_, number)| number.is_finite()))?;
        require(ties.attachments.iter().all(|(_, tie)| is_sane(tie.offset)))?;
        Ok(ties)
    }

    /// One whose other end is not shown is left out.
    pub fn add_to(self, state: &mut State) {
        for (key, number) in self.tallies {
            if state.present(key.keeper).is_some() && state.present(key.about).is_some() {
                state.tallies.set(key, number);
            }
        }
        for (rider, attachment) in self.attachments {
            if state.present(rider).is_some() && state.present(attachment.carrier).is_some() {
                state.attachments.insert(rider, attachment);
            }
        }
        if state.attachments.has_ring() {
            state.attachments = Attachments::default();
        }
    }
}

struct OwnFinder<'a> {
    age_rank: u32,
    first_slot: usize,
    find_stand_in: &'a dyn Fn(u32) -> ObjectId,
}

impl OwnFinder<'_> {
    fn own(&self, place: u32) -> ObjectId {
        // Beyond what an own set has room for, so that such a slot is refused and does not wrap round.
        let slot = self.first_slot + place.min(u16::MAX.into()) as usize;
        match place {
            0 => ObjectId::new(slot, Prediction::actor_serial(self.age_rank)),
            _ => ObjectId::new(slot, Prediction::FIRST_OWN_SERIAL + u64::from(place)),
        }
    }
}

impl Finder for OwnFinder<'_> {
    fn object(&self, name: Name) -> Option<ObjectId> {
        match name {
            Name::Unseen => None,
            Name::Own(place) => Some(self.own(place)),
            Name::StandIn(number) => Some((self.find_stand_in)(number)),
        }
    }
}

/// Reads lists of records, and notes which of them the watched byte is in.
struct Lists<'a> {
    from: Decoder<'a>,
    difference: Option<String>,
}

impl Lists<'_> {
    /// `kind` is what the list holds, and `label` names one of them.
    fn read<T: Wire>(&mut self, kind: &str, label: impl Fn(&T) -> String) -> Decoded<Vec<T>> {
        let mut records = Vec::new();
        loop {
            let was_before = self.from.is_before_watched();
            let record = self.from.has_next()?.then(|| self.from.get()).transpose()?;
            if was_before && !self.from.is_before_watched() {
                let part = causes::in_words(self.from.watched_path());
                self.difference = Some(match (&record, part) {
                    (Some(record), None) => label(record),
                    (Some(record), Some(part)) => format!("{}: {part}", label(record)),
                    (None, _) => format!("{kind} that the server does not have"),
                });
            }
            match record {
                Some(record) => records.push(record),
                None => return Ok(records),
            }
        }
    }
}

/// `stand_ins` is how many slots to leave for those, and `watched` a byte of the records to explain.
pub(in crate::net) fn load(
    sections: &Sections<'_>,
    defs: &Defs,
    stand_ins: usize,
    find_stand_in: &dyn Fn(u32) -> ObjectId,
    watched: Option<usize>,
) -> Decoded<Loaded> {
    let finder = OwnFinder {
        age_rank: sections.seat.age_rank,
        first_slot: stand_ins,
        find_stand_in,
    };
    let mut lists = Lists {
        from: Decoder::new(sections.records, defs, &finder),
        difference: None,
    };
    if let Some(offset) = watched {
        lists.from.watch(offset);
    }
    let mut state = State::new(0, defs);
    state.now = sections.now;
    state.objects = object_table(Vec::new(), stand_ins);
    let mut objects = Vec::new();
    let mut watchers = Vec::new();
    let mut ties = Ties::default();
    if sections.seat.actor_number != 0 {
        objects = read_records(&mut lists, &finder, &mut state)?;
        let occupants = Decoder::new(sections.occupants, defs, &finder);
        add_occupants(occupants, &objects, &mut state)?;
        ties = Ties::read(&mut lists)?;
        watchers = read_waits(&mut lists, objects.len(), &mut state)?;
    }
    require(lists.from.rest().is_empty())?;
    add_place_cues(sections.place_cues, defs, &mut state)?;

    let mut state = persist::checked(defs, state).map_err(|_| Malformed)?;
    for (&id, mut watchers) in objects.iter().zip(watchers) {
        watchers.sort_unstable();
        state.objects[id].watchers = watchers;
    }
    state.refresh_headers();
    for (handle, cue) in state.cues.iter() {
        if let Some(ends) = cue.ends {
            state
                .timers
                .schedule(ends, Phase::End, Timer::CueEnd(handle));
        }
    }
    Ok(Loaded {
        state,
        objects,
        ties,
        difference: lists.difference,
    })
}

fn table<H: Handle, T>(records: Vec<T>) -> Slab<H, T> {
    let issued = records.len() as u64 + 1;
    let records = records.into_iter().enumerate();
    let entries = records.map(|(place, record)| (handle_at(place), record));
    Slab::from_parts(entries.collect(), Vec::new(), issued)
}

fn object_table(own: Vec<(ObjectId, Object)>, stand_ins: usize) -> Slab<ObjectId, Object> {
    let issued = Prediction::FIRST_OWN_SERIAL + own.len() as u64;
    Slab::from_parts(own, (0..stand_ins as u32).rev().collect(), issued)
}

/// Returns the objects.
fn read_records(
    lists: &mut Lists<'_>,
    finder: &OwnFinder<'_>,
    state: &mut State,
) -> Decoded<Vec<ObjectId>> {
    let defs = lists.from.defs;
    let effects = lists.read("an effect", |effect: &ActiveEffect| {
        defs.effects[effect.def].label.to_string()
    })?;
    let grants = lists.read("an ability", |grant: &Grant| {
        format!("ability `{}`", defs.abilities.name(grant.ability))
    })?;
    let runs = lists.read("running steps", |run: &Run| {
        let program = defs.program(run.program);
        format!("{} {}", program.label, program.role)
    })?;
    let attributes = lists.read(
        "an attribute's value",
        |(id, _): &(AttributeId, AttributeCell)| {
            format!("attribute `{}`", defs.attributes.name(*id))
        },
    )?;
    let objects = lists.read("a projectile or a zone", |object: &Object| {
        defs.templates[object.template].label.to_string()
    })?;
    let cues = lists.read("a cue", |cue: &LoopingCue| {
        format!("cue `{}`", defs.tags.name(cue.tag))
    })?;

    let ids: Vec<_> = (0..objects.len() as u32).map(|it| finder.own(it)).collect();
    let actor = *ids.first().ok_or(Malformed)?;
    state.objects = object_table(
        ids.iter().copied().zip(objects).collect(),
        finder.first_slot,
    );
    state.effects = table(effects);
    state.grants = table(grants);
    state.runs = table(runs.into_iter().map(Box::new).collect());
    state.cues = table(cues);
    for &id in &ids {
        finish_object(defs, state, id, id == actor)?;
    }
    let usual = state.attributes.usual().clone();
    let usual = usual.iter().enumerate();
    let usual = usual.map(|(index, cell)| (AttributeId::from_index(index), *cell));
    for (attribute, cell) in usual.chain(attributes) {
        state.attributes.set(actor, attribute, cell);
    }
    list_records(defs, state)?;
    state.refresh_headers();
    Ok(ids)
}

fn fits(values: &[Value], declared: &[Variable]) -> Decoded<()> {
    require(values.len() == declared.len())
}

fn finish_object(defs: &Defs, state: &mut State, id: ObjectId, is_actor: bool) -> Decoded<()> {
    state.attributes.reset(id);
    let object = &mut state.objects[id];
    object.is_actor = is_actor;
    require(matches!(object.kind, ObjectKind::Actor(_)) == is_actor)?;
    require(defs.templates[object.template].actor().is_some() == is_actor)?;
    fits(
        &object.variables,
        &defs.templates[object.template].variables,
    )
}

fn add_occupants(mut from: Decoder<'_>, objects: &[ObjectId], state: &mut State) -> Decoded<()> {
    for &id in objects {
        let ObjectKind::Zone(zone) = &mut state.objects[id].kind else {
            continue;
        };
        let mut inside = zone.inside.to_vec();
        while from.has_next()? {
            inside.push(from.get()?);
        }
        // One that has yet to come into sight has no place in the order.
        inside.sort_unstable();
        inside.dedup();
        zone.inside.replace(&inside);
    }
    require(from.rest().is_empty())
}

/// Puts each record in its object's list, and checks what saving one takes for granted.
fn list_records(defs: &Defs, state: &mut State) -> Decoded<()> {
    for (handle, effect) in state.effects.iter() {
        fits(&effect.variables, &defs.effects[effect.def].variables)?;
        let target = state.objects.get_mut(effect.target).ok_or(Malformed)?;
        target.effects.push(handle);
    }
    for (handle, grant) in state.grants.iter() {
        fits(&grant.memory, &defs.abilities[grant.ability].memory)?;
        let owner = state.objects.get_mut(grant.owner).ok_or(Malformed)?;
        owner.grants.push(handle);
    }
    for (handle, run) in state.runs.iter() {
        let program = defs.program(run.program);
        fits(&run.variables, &program.variables)?;
        let open = run.open_steps.iter().map(|open| open.node);
        let holders = run.held.iter().map(|holding| holding.node);
        let playing = run.montage.iter().map(|montage| montage.node);
        let mut nodes = open.chain(holders).chain(playing);
        require(nodes.all(|node| usize::from(node) < program.nodes.len()))?;
        let is_starting = |open: &OpenStep| match open.state {
            NodeState::Group { is_starting, .. } => is_starting,
            _ => false,
        };
        require(!run.open_steps.iter().any(is_starting))?;
        let me = state.objects.get_mut(run.me).ok_or(Malformed)?;
        me.runs.push(handle);
    }
    Ok(())
}

/// Returns each object's watchers.
fn read_waits(
    lists: &mut Lists<'_>,
    objects: usize,
    state: &mut State,
) -> Decoded<Vec<Vec<(Watcher, u64)>>> {
    let deadlines = lists.read("a deadline", |_| "a deadline".into())?;
    let deadlines = deadlines.into_iter();
    let deadlines = deadlines.map(|((timer, phase), time)| (time, phase, timer));
    state.timers = Timers::from_deadlines(deadlines, 0);
    state.polled = lists.read("a live value", |_| "a live value".into())?;
    state.yielded = lists.from.get()?;
    let watchers = (0..objects).map(|_| lists.read("a live value", |_| "a live value".into()));
    watchers.collect()
}

fn add_place_cues(bytes: &[u8], defs: &Defs, state: &mut State) -> Decoded<()> {
    let mut from = Decoder::new(bytes, defs, &());
    if state.cues.len() == 0 {
        state.cues = table::<CueHandle, _>(Vec::new());
    }
    while !from.rest().is_empty() {
        let cue: LoopingCue = from.get()?;
        require(cue.on.is_none())?;
        state.cues.insert(cue);
    }
    Ok(())
}
