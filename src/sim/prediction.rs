//! What the rules do differently on a client, which has only part of the fight.
//!
//! The client's actor, projectiles and zones are its own, and run as they do on the server.
//! Everything else is a stand-in: it can be found and read, and no rule changes it.
//!
//! What the client has not been told is not guessed. A number that rests on it is not finite, so a
//! step does nothing with it, and a strand whose way depends on it stops until the server has answered.

// Only the `net` feature makes one.
#![cfg_attr(not(feature = "net"), allow(dead_code))]

use std::cell::{Cell, RefCell};

use super::{ReadScratch, Reader};
use crate::base::events::EventKey;
use crate::base::handles::{Handle, ObjectId};
use crate::base::ids::AttributeId;
use crate::base::time::Time;
use crate::content::SeenBy;
use crate::content::expr::{Expr, Property, Word};
use crate::state::AttributeCell;

/// Marks a fight as a client's.
#[derive(Clone, Debug, Default)]
pub(crate) struct Prediction {
    /// A spectator has none.
    pub actor: Option<ObjectId>,
    has_read_unknown: Cell<bool>,
}

impl Prediction {
    /// The serial numbers of a client's objects are not the server's. From this one up they are of
    /// its own projectiles and zones.
    pub const FIRST_OWN_SERIAL: u64 = 1 << 35;
    const FIRST_ACTOR_SERIAL: u64 = 1 << 33;

    pub fn new(actor: Option<ObjectId>) -> Self {
        Self {
            actor,
            has_read_unknown: Cell::new(false),
        }
    }

    /// Searches break ties by age, so actors keep the order that they have on the server.
    pub fn actor_serial(age_rank: u32) -> u64 {
        Self::FIRST_ACTOR_SERIAL + u64::from(age_rank)
    }

    pub fn owns(&self, id: ObjectId) -> bool {
        Some(id) == self.actor || id.sequence() >= Self::FIRST_OWN_SERIAL
    }
}

pub(super) static UNKNOWN_ATTRIBUTE: AttributeCell = AttributeCell {
    base: f64::NAN,
    current: f64::NAN,
    max: f64::NAN,
};

impl ReadScratch {
    /// `None` offline and on a server. Without the `net` feature that is known as it compiles.
    #[inline(always)]
    pub fn prediction(&self) -> Option<&Prediction> {
        self.prediction.as_ref().filter(|_| cfg!(feature = "net"))
    }

    #[inline(always)]
    pub fn is_stand_in(&self, id: ObjectId) -> bool {
        self.prediction()
            .is_some_and(|prediction| !prediction.owns(id))
    }

    /// Notes, on a client, that an answer was not the real one.
    #[inline(always)]
    pub fn note_unknown(&self) {
        if let Some(prediction) = self.prediction() {
            prediction.has_read_unknown.set(true);
        }
    }

    /// Whether anything unknown has been read since the last call.
    #[inline(always)]
    pub fn take_unknown(&self) -> bool {
        self.swap_unknown(false)
    }

    /// As [`Self::take_unknown`], for one who must put back what it took.
    #[inline(always)]
    pub fn swap_unknown(&self, earlier: bool) -> bool {
        self.prediction()
            .is_some_and(|prediction| prediction.has_read_unknown.replace(earlier))
    }
}

impl Reader<'_> {
    /// Only a client can lack one.
    #[inline(always)]
    pub fn knows_attribute(&self, id: ObjectId, attribute: AttributeId) -> bool {
        self.read_scratch
            .prediction()
            .is_none_or(|prediction| self.is_told(prediction, id, attribute))
    }

    #[cold]
    fn is_told(&self, prediction: &Prediction, id: ObjectId, attribute: AttributeId) -> bool {
        let audience = self.audience(prediction.actor, id);
        self.defs.attributes[attribute].seen_by.includes(audience)
    }

    /// Whether this is a client that may not have been told all about these objects.
    pub fn lacks_part_of(&self, objects: &[ObjectId]) -> bool {
        self.read_scratch.prediction().is_some_and(|prediction| {
            let attributes = self.defs.attributes.iter().map(|(_, def)| def.seen_by);
            let effects = self.defs.effects.iter().map(|(_, def)| def.seen_by);
            objects.iter().any(|&id| !prediction.owns(id))
                || attributes
                    .chain(effects)
                    .any(|seen_by| seen_by == SeenBy::Server)
        })
    }

    /// What `read` gives, or `None` on a client if that rests on anything that it is not told.
    pub fn if_known<T>(&self, read: impl FnOnce() -> T) -> Option<T> {
        let earlier = self.read_scratch.take_unknown();
        let answer = read();
        (!self.read_scratch.swap_unknown(earlier)).then_some(answer)
    }

    /// Whether an expression that is worked out for `me` reads a level or a variable that this
    /// client is not told. No rule runs on a stand-in, so only a view has to ask.
    pub fn lacks_own_words(&self, me: ObjectId, expr: &Expr) -> bool {
        let mut lacks_any = false;
        if self.read_scratch.is_stand_in(me) {
            expr.walk(&mut |part| {
                lacks_any |= matches!(part, Expr::Word(Word::Level | Word::Owned(_)));
            });
        }
        lacks_any
    }

    /// The narrowest circle round `id` that has the player of `actor` in it.
    pub fn audience(&self, actor: Option<ObjectId>, id: ObjectId) -> SeenBy {
        let team = |id| self.state.header(id)?.team;
        match actor {
            Some(actor) if actor == id => SeenBy::Owner,
            Some(actor) if team(actor).is_some() && team(actor) == team(id) => SeenBy::Team,
            _ => SeenBy::All,
        }
    }

    /// Notes a read of a property that a client is not told of. Attributes look after themselves.
    #[cold]
    pub(super) fn note_if_unknown(&self, id: ObjectId, property: Property) {
        use Property::*;
        let is_told = |effect| self.defs.effects[effect].seen_by == SeenBy::All;
        let is_unknown = match property {
            Key(_) => true,
            Spawned(template) => self.defs.templates[template].actor().is_some(),
            _ if !self.read_scratch.is_stand_in(id) => false,
            Stacks(effect) | Remaining(effect) => !is_told(effect),
            Attribute(_) | Base(_) | Maximum(_) | Has(_) | HasExact(_) | TagCount(_) => false,
            Alive | Exists | Is(_) | Owner | Radius | Facing | Velocity | Moving => false,
            PlayingMontage => false,
            _ => true,
        };
        if is_unknown {
            self.read_scratch.note_unknown();
        }
    }
}

/// The rolls of `shared_random` in an online fight, which a client can work out for itself.
#[derive(Debug, Default)]
pub(crate) struct SharedRolls {
    /// An instant, and how many rolls each actor has made in it.
    counts: RefCell<(Time, Vec<RollCount>)>,
}

type RollCount = (Option<ObjectId>, u64);

impl SharedRolls {
    /// Uniform in `[0, 1)`. It depends on the time and on the roller's earlier rolls, and on nothing
    /// that the roller's client lacks.
    pub fn roll(&self, now: Time, roller: Option<ObjectId>) -> f64 {
        let (instant, counts) = &mut *self.counts.borrow_mut();
        if std::mem::replace(instant, now) != now {
            counts.clear();
        }
        let place = counts.iter().position(|&(who, _)| who == roller);
        let place = place.unwrap_or_else(|| {
            counts.push((roller, 0));
            counts.len() - 1
        });
        counts[place].1 += 1;
        let mixed = EventKey::new(now, counts[place].1, 0).to_bits();
        (mixed >> 11) as f64 / (1u64 << 53) as f64
    }
}
