//! What a client knows of everybody else, and when it shows that.
//!
//! News waits until the moment that others are being shown at, so that a hit plays as the blow lands.

use std::collections::{BTreeMap, VecDeque};

use glam::Vec3;
use hecs::Entity;

use super::track::Track;
use crate::base::events::DespawnReason;
use crate::base::handles::{Handle, ObjectId};
use crate::base::scene::Pose;
use crate::net::limits;
use crate::net::settings::Cadence;
use crate::net::stand_in::{Departure, Introduction, Looks, Numbers, Place};
use crate::net::wire::Name;
use crate::sim::Prediction;

/// The most news that may wait to be shown. Only a server that is broken sends more.
const MOST_DUE: usize = 1 << 16;

/// How many of those that have gone are remembered.
const MOST_DEPARTED: usize = 256;

pub(super) struct StandIn {
    pub introduction: Introduction,
    pub track: Track,
    /// As they are shown, which is older than the latest news.
    pub numbers: Numbers,
    pub looks: Looks,
    /// `None` until its moment comes.
    pub shown: Option<(ObjectId, Entity)>,
    /// Where the fight last put it.
    pub placed: Option<Pose>,
    /// What is added to its position for drawing, so that news does not make it jump. It fades.
    pub drawing_offset: Vec3,
    has_departed: bool,
}

/// One stand-in's part of an update.
pub(super) struct Entry {
    pub number: u32,
    pub introduction: Option<Introduction>,
    pub place: Option<Place>,
    pub numbers: Option<Numbers>,
    pub looks: Option<Looks>,
}

pub(super) enum Due {
    Entry(Box<Entry>),
    /// The events of an update, as they were written.
    Events(Vec<u8>),
    Departure(u32, DespawnReason),
}

#[derive(Default)]
pub(super) struct StandIns {
    /// By number.
    pub all: BTreeMap<u32, StandIn>,
    /// Each with its step, in order.
    pub due: VecDeque<(u64, Due)>,
    /// By slot, the object that is shown there and its number.
    pub by_slot: Vec<Option<(ObjectId, u32)>>,
    /// The latest to have gone, each with the entity that it had. An event that comes late still names one.
    departed: VecDeque<(u32, Entity)>,
}

/// The serial numbers from here stand for those that have been named but are not yet shown.
const FIRST_UNSHOWN_SERIAL: u64 = 2;
const FIRST_BODILESS_SERIAL: u64 = (1 << 32) + 2;

impl StandIn {
    pub fn serial(&self, number: u32, is_actor: bool) -> u64 {
        match is_actor {
            true => Prediction::actor_serial(self.introduction.age_rank),
            false => FIRST_BODILESS_SERIAL + u64::from(number),
        }
    }
}

/// A handle that finds nothing, but that [`StandIns::name_of`] turns back into this number.
pub(super) fn unshown(number: u32) -> ObjectId {
    ObjectId::new(0, FIRST_UNSHOWN_SERIAL + u64::from(number))
}

impl StandIns {
    pub fn has_room(&self) -> bool {
        self.due.len() < MOST_DUE && self.all.len() < 4 * limits::IN_SIGHT
    }

    /// `shown` is the step that others are being drawn at.
    pub fn add_entry(&mut self, step: u64, entry: Entry, shown: f64, cadence: Cadence) {
        if let Some(introduction) = entry.introduction {
            self.all.entry(entry.number).or_insert_with(|| StandIn {
                introduction,
                track: Track::default(),
                numbers: Numbers::new(),
                looks: Looks::default(),
                shown: None,
                placed: None,
                drawing_offset: Vec3::ZERO,
                has_departed: false,
            });
        }
        let Some(stand_in) = self.all.get_mut(&entry.number) else {
            return;
        };
        if let Some(place) = entry.place {
            let before = stand_in.track.pose_at(shown, cadence);
            stand_in.track.add(step, place, cadence);
            if let Some((before, after)) = before.zip(stand_in.track.pose_at(shown, cadence)) {
                stand_in.drawing_offset += before.position - after.position;
            }
        }
        if entry.introduction.is_some() || entry.numbers.is_some() || entry.looks.is_some() {
            self.due.push_back((step, Due::Entry(Box::new(entry))));
        }
    }

    /// The server repeats a departure until it is acknowledged.
    pub fn add_departure(&mut self, step: u64, Departure { number, reason }: Departure) {
        if let Some(stand_in) = self.all.get_mut(&number)
            && !std::mem::replace(&mut stand_in.has_departed, true)
        {
            self.due.push_back((step, Due::Departure(number, reason)));
        }
    }

    pub fn number_of(&self, id: ObjectId) -> Option<u32> {
        let (shown, number) = (*self.by_slot.get(id.slot())?)?;
        (shown == id).then_some(number)
    }

    /// One that the server has said is gone is nobody, though it may still be shown for a moment.
    pub fn name_of(&self, id: ObjectId) -> Name {
        let not_yet_shown = || u32::try_from(id.sequence().checked_sub(FIRST_UNSHOWN_SERIAL)?).ok();
        let number = self.number_of(id).or_else(not_yet_shown);
        let is_gone = |number: &u32| self.all.get(number).is_some_and(|it| it.has_departed);
        let number = number.filter(|number| !is_gone(number));
        number.map_or(Name::Unseen, Name::StandIn)
    }

    pub fn shown(&self, number: u32) -> Option<(ObjectId, Entity)> {
        self.all.get(&number)?.shown
    }

    /// It is no longer shown.
    pub fn note_departed(&mut self, number: u32, id: ObjectId, entity: Entity) {
        self.by_slot[id.slot()] = None;
        if self.departed.len() == MOST_DEPARTED {
            self.departed.pop_front();
        }
        self.departed.push_back((number, entity));
    }

    pub fn departed(&self, number: u32) -> Option<Entity> {
        Some(self.departed.iter().rfind(|it| it.0 == number)?.1)
    }

    pub fn note_slot(&mut self, id: ObjectId, number: u32) {
        self.by_slot
            .resize(self.by_slot.len().max(id.slot() + 1), None);
        self.by_slot[id.slot()] = Some((id, number));
    }
}
