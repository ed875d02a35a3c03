//! What one client has in sight, and which of it the client most needs to hear of.
//!
//! Slots and handles depend on things that the client cannot see. So they decide nothing here but
//! the order of age: every number and every tie follows from what is in sight.

use std::collections::BinaryHeap;

use glam::Vec3;

use super::scenery::{Prop, Scenery};
use crate::base::events::DespawnReason;
use crate::base::handles::{Handle, ObjectId};
use crate::net::limits;
use crate::net::stand_in::{Departure, Introduction, Parts};
use crate::net::wire::{Encoder, Name};
use crate::sim::Reader;

/// One stays in sight until it is this much beyond the radius, so that it does not flicker.
const LINGER: f32 = 1.1;

/// Where a client looks from.
pub(super) struct Outlook<'a> {
    pub actor: Option<ObjectId>,
    /// Its own eye comes first. With none, as in a game with no space, distance hides nothing.
    pub eyes: &'a [Vec3],
    pub radius: f32,
    /// The unit direction in which it aims.
    pub aim: Option<Vec3>,
    /// The game's own rule of what is hidden: an object with its position, or a mere place.
    pub is_fogged: &'a dyn Fn(Option<ObjectId>, Option<Vec3>) -> bool,
}

impl Outlook<'_> {
    /// For a cue that belongs to a place.
    pub fn sees_cue(&self, place: Vec3) -> bool {
        self.is_within(place, self.radius) && !(self.is_fogged)(None, Some(place))
    }

    fn is_within(&self, place: Vec3, radius: f32) -> bool {
        let is_near = |eye: &Vec3| eye.distance_squared(place) <= radius * radius;
        self.eyes.is_empty() || self.eyes.iter().any(is_near)
    }

    pub fn distance_to(&self, place: Option<Vec3>) -> f32 {
        let ends = self.eyes.first().zip(place);
        ends.map_or(0.0, |(eye, place)| eye.distance(place))
    }

    #[inline(always)]
    fn sees(&self, reader: Reader<'_>, id: ObjectId, prop: &Prop, was_seen: bool) -> bool {
        let is_owner = self.actor.is_some() && prop.owner == self.actor;
        if Some(id) == self.actor || is_owner {
            // Its own set is no stand-in, and its summons are never out of sight.
            return is_owner && prop.is_actor;
        }
        let radius = self.radius * if was_seen { LINGER } else { 1.0 };
        let is_hidden = || match self.actor {
            Some(actor) => reader.is_hidden_from(id, actor),
            None => true,
        };
        prop.position.is_none_or(|it| self.is_within(it, radius))
            && !(prop.is_unseen && is_hidden())
            && !(self.is_fogged)(Some(id), prop.position)
    }
}

#[derive(Clone, Copy)]
struct Seen {
    id: ObjectId,
    number: u32,
    age_rank: u32,
    /// Whether the client is known to have had it. Until then every entry is whole.
    is_known: bool,
    is_teammate: bool,
    /// What was last sent. The versions are of its place, its numbers and its looks.
    owner: Name,
    versions: [u32; 3],
    /// Those that must be sent, because they have changed or were lost.
    owed: Parts,
    /// It grows with each update in which something is owed.
    priority: f32,
}

/// An entry that went in a datagram.
#[derive(Clone, Copy)]
pub(super) struct SentEntry {
    slot: usize,
    pub number: u32,
    parts: Parts,
}

#[derive(Default)]
pub(super) struct Sight {
    /// By slot.
    seen: Vec<Option<Seen>>,
    /// Each number in use, with its object. Sorted.
    numbers: Vec<(u32, ObjectId)>,
    last_number: u32,
    /// The actors in sight and the client's own, oldest first, each with its rank.
    ranks: Vec<(ObjectId, u32)>,
    /// Those that the client has not acknowledged.
    pub departures: Vec<Departure>,
    /// Those that were despawned since the last update. Their last events still name them.
    despawned: Vec<(ObjectId, u32)>,
    newcomers: Vec<ObjectId>,
    /// Who is owed something. Only the few that fit in an update are ever put in order.
    queue: BinaryHeap<Turn>,
}

/// A place in the queue. The greatest has the highest priority, and then the lowest number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn(u64);

impl Turn {
    /// `index` is its place in [`Sight::numbers`].
    fn new(priority: f32, index: usize) -> Self {
        // A priority is positive, so its bits are in its order.
        Self(u64::from(priority.to_bits()) << 32 | u64::from(!(index as u32)))
    }

    fn index(self) -> usize {
        !(self.0 as u32) as usize
    }
}

impl Sight {
    fn get(&self, id: ObjectId) -> Option<&Seen> {
        let seen = self.seen.get(id.slot())?.as_ref();
        seen.filter(|seen| seen.id == id)
    }

    pub fn name_of(&self, id: ObjectId) -> Name {
        self.get(id)
            .map_or(Name::Unseen, |seen| Name::StandIn(seen.number))
    }

    /// As [`Self::name_of`], with those that have only just been despawned.
    pub fn name_in_event(&self, id: ObjectId) -> Name {
        let despawned = || self.despawned.iter().find(|(gone, _)| *gone == id);
        let number = self.get(id).map(|seen| seen.number);
        let number = number.or_else(|| Some(despawned()?.1));
        number.map_or(Name::Unseen, Name::StandIn)
    }

    pub fn object_numbered(&self, number: u32) -> Option<ObjectId> {
        let place = self.numbers.binary_search_by_key(&number, |it| it.0).ok()?;
        Some(self.numbers[place].1)
    }

    /// False for one in sight that the client has yet to be sent.
    pub fn has_introduced(&self, name: Name) -> bool {
        let Name::StandIn(number) = name else {
            return true;
        };
        let seen = self.object_numbered(number).and_then(|id| self.get(id));
        seen.is_none_or(|seen| seen.is_known || !seen.owed.contains(Parts::INTRODUCTION))
    }

    /// Says why one that has just been despawned went.
    pub fn explain_departure(&mut self, number: u32, reason: DespawnReason) {
        let mut departures = self.departures.iter_mut();
        if let Some(departure) = departures.rfind(|it| it.number == number) {
            departure.reason = reason;
        }
    }

    /// Takes everything out of sight, for a client that has been given another actor.
    pub fn start_again(&mut self) {
        for slot in 0..self.seen.len() {
            self.forget(slot, DespawnReason::OutOfSight);
        }
        self.ranks.clear();
    }

    fn forget(&mut self, slot: usize, reason: DespawnReason) {
        let Some(Seen { id, number, .. }) = self.seen[slot].take() else {
            return;
        };
        self.departures.push(Departure { number, reason });
        if let Ok(place) = self.numbers.binary_search_by_key(&number, |it| it.0) {
            self.numbers.remove(place);
        }
        if let Ok(place) = self.ranks.binary_search_by_key(&id, |it| it.0) {
            self.ranks.remove(place);
        }
    }

    /// Gives an actor a rank between those of the next older and the next younger in sight.
    pub fn rank(&mut self, actor: ObjectId) -> u32 {
        const SPACING: u32 = 1 << 10;
        const FIRST: u32 = 1 << 20;
        let place = match self.ranks.binary_search_by_key(&actor, |it| it.0) {
            Ok(place) => return self.ranks[place].1,
            Err(place) => place,
        };
        let older = place.checked_sub(1).map(|place| self.ranks[place].1);
        let younger = self.ranks.get(place).map(|it| it.1);
        // With no room left two share a rank, which at worst costs a correction.
        let rank = match (older, younger) {
            (None, None) => FIRST,
            (Some(older), None) => older.saturating_add(SPACING),
            (None, Some(younger)) => younger / 2,
            // Newcomers come oldest first, so most of the room is left above.
            (Some(older), Some(younger)) => older + (younger - older).div_ceil(4).min(SPACING),
        };
        self.ranks.insert(place, (actor, rank));
        rank
    }

    /// Finds who has come and who has gone. With no outlook, the client sees nothing.
    pub fn look(&mut self, reader: Reader<'_>, scenery: &Scenery, outlook: Option<&Outlook<'_>>) {
        // Some who were left waiting in it may be about to go out of sight.
        self.queue.clear();
        self.despawned.clear();
        self.seen.resize(scenery.props.len(), None);
        let earlier_departures = self.departures.len();
        // Last first, since forgetting one moves those after it.
        for index in (0..self.numbers.len()).rev() {
            let (number, id) = self.numbers[index];
            let prop = &scenery.props[id.slot()];
            if prop.id != Some(id) {
                self.despawned.push((id, number));
                self.forget(id.slot(), DespawnReason::Game);
            } else if !outlook.is_some_and(|outlook| outlook.sees(reader, id, prop, true)) {
                self.forget(id.slot(), DespawnReason::OutOfSight);
            }
        }
        self.departures[earlier_departures..].reverse();
        if let Some(outlook) = outlook {
            self.admit_newcomers(reader, scenery, outlook);
        }
    }

    /// Oldest first, as far as there is room.
    fn admit_newcomers(&mut self, reader: Reader<'_>, scenery: &Scenery, outlook: &Outlook<'_>) {
        let mut newcomers = std::mem::take(&mut self.newcomers);
        scenery.for_each_near(outlook.eyes, outlook.radius, |id| {
            if self.seen[id.slot()].is_none() {
                newcomers.push(id);
            }
        });
        newcomers.sort_unstable();
        newcomers.dedup();
        newcomers.retain(|&id| outlook.sees(reader, id, &scenery.props[id.slot()], false));
        newcomers.truncate(limits::IN_SIGHT - self.numbers.len());
        for id in newcomers.drain(..) {
            self.admit(id, scenery.props[id.slot()].is_actor);
        }
        self.newcomers = newcomers;
    }

    fn admit(&mut self, id: ObjectId, is_actor: bool) {
        // After four thousand million, nothing more comes into sight.
        let Some(number) = self.last_number.checked_add(1) else {
            return;
        };
        self.last_number = number;
        self.numbers.push((number, id));
        self.seen[id.slot()] = Some(Seen {
            id,
            number,
            age_rank: if is_actor { self.rank(id) } else { 0 },
            is_known: false,
            is_teammate: false,
            owner: Name::Unseen,
            versions: [0; 3],
            owed: Parts::all(),
            priority: 0.0,
        });
    }

    /// Works out what is owed, and puts it in order. Within `near`, distance hardly matters.
    pub fn queue_changes(&mut self, scenery: &Scenery, outlook: &Outlook<'_>, near: f32) {
        let own_team = outlook
            .actor
            .and_then(|actor| scenery.props[actor.slot()].team);
        let own_team = own_team.filter(|_| scenery.has_team_secrets);
        for index in 0..self.numbers.len() {
            let slot = self.numbers[index].1.slot();
            let prop = &scenery.props[slot];
            let owner = match prop.owner {
                None => Name::Unseen,
                owner if owner == outlook.actor => Name::ACTOR,
                Some(owner) => self.name_of(owner),
            };
            let seen = self.seen[slot].as_mut().expect("it has a number");
            seen.is_teammate = own_team.is_some() && prop.team == own_team;
            seen.note_changes(prop, owner);
            if !seen.owed.is_empty() {
                seen.priority += urgency(seen.owed, prop.position, outlook, near);
                self.queue.push(Turn::new(seen.priority, index));
            }
        }
    }

    pub fn is_owed_anything(&self) -> bool {
        !self.queue.is_empty()
    }

    /// Writes the most pressing entries, until `budget` bytes are passed or the next would not fit
    /// in `room`. They replace those in `sent`.
    pub fn write_entries(
        &mut self,
        reader: Reader<'_>,
        scenery: &Scenery,
        (budget, room): (usize, usize),
        sent: &mut Vec<SentEntry>,
        out: &mut Encoder<'_>,
    ) {
        /// A number and a mask at their longest, and an introduction.
        const MOST_EXTRA: [usize; 2] = [6, 13];
        sent.clear();
        let (mut likely, mut at_most) = (0, 0);
        while likely < budget
            && let Some(turn) = self.queue.peek()
        {
            let (number, id) = self.numbers[turn.index()];
            let slot = id.slot();
            let seen = self.seen[slot].as_mut().expect("it is queued");
            let parts = if seen.is_known {
                seen.owed
            } else {
                Parts::all()
            };
            let bytes = seen.bytes(&scenery.props[slot], parts);
            let size: usize = bytes.iter().map(|bytes| bytes.len()).sum();
            let is_introduced = usize::from(parts.contains(Parts::INTRODUCTION));
            at_most += size + MOST_EXTRA[0] + is_introduced * MOST_EXTRA[1];
            if at_most > room {
                break;
            }
            likely += size + 2 + is_introduced * 5;
            seen.owed = Parts::empty();
            seen.priority = 0.0;
            self.queue.pop();
            sent.push(SentEntry {
                slot,
                number,
                parts,
            });
        }

        sent.sort_unstable_by_key(|entry| entry.number);
        let mut last_number = 0;
        for entry in sent {
            let seen = self.seen[entry.slot].as_ref().expect("it was queued");
            out.put(&(entry.number - last_number, entry.parts.bits()));
            last_number = entry.number;
            if entry.parts.contains(Parts::INTRODUCTION) {
                out.put(&Introduction {
                    template: reader.state.objects[seen.id].template,
                    age_rank: seen.age_rank,
                    owner: seen.owner,
                });
            }
            for bytes in seen.bytes(&scenery.props[entry.slot], entry.parts) {
                out.bytes.extend_from_slice(bytes);
            }
        }
        out.put(&0u8);
    }

    /// The datagram that held an entry has arrived, or has been lost.
    pub fn settle(&mut self, entry: SentEntry, has_arrived: bool) {
        let seen = self.seen[entry.slot].as_mut();
        match seen.filter(|seen| seen.number == entry.number) {
            Some(seen) if has_arrived => seen.is_known = true,
            Some(seen) => seen.owed |= entry.parts,
            None => {}
        }
    }
}

const VERSIONED: [Parts; 3] = [Parts::PLACE, Parts::NUMBERS, Parts::LOOKS];

impl Seen {
    fn written<'a>(&self, prop: &'a Prop) -> [&'a super::scenery::Written; 3] {
        let is_teammate = self.is_teammate;
        [
            &prop.place,
            prop.numbers(is_teammate),
            prop.looks(is_teammate),
        ]
    }

    fn note_changes(&mut self, prop: &Prop, owner: Name) {
        if std::mem::replace(&mut self.owner, owner) != owner {
            self.owed |= Parts::INTRODUCTION;
        }
        for (index, part) in self.written(prop).into_iter().enumerate() {
            if std::mem::replace(&mut self.versions[index], part.version) != part.version {
                self.owed |= VERSIONED[index];
            }
        }
    }

    /// Empty for a part that is not among `parts`.
    fn bytes<'a>(&self, prop: &'a Prop, parts: Parts) -> [&'a [u8]; 3] {
        let written = self.written(prop);
        std::array::from_fn(|index| match parts.contains(VERSIONED[index]) {
            true => &written[index].bytes[..],
            false => &[],
        })
    }
}

/// What is near, what is aimed at, and what a client cannot carry on by itself matter most.
fn urgency(owed: Parts, position: Option<Vec3>, outlook: &Outlook<'_>, near: f32) -> f32 {
    /// The cosine of about ten degrees.
    const AIMED_AT: f32 = 0.985;
    let distance = outlook.distance_to(position);
    let is_aimed_at = match (outlook.eyes.first(), outlook.aim, position) {
        (Some(&eye), Some(aim), Some(position)) => (position - eye).dot(aim) > AIMED_AT * distance,
        _ => false,
    };
    let for_aim = if is_aimed_at { 8.0 } else { 1.0 };
    let for_news = if owed == Parts::PLACE { 1.0 } else { 2.0 };
    for_aim * for_news * near / (near + distance)
}
