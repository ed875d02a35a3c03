//! What lasts only for one step or edit, and buffers that are kept so that a warm step allocates
//! nothing. None of it is state.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, Mutex, PoisonError};

use hecs::Entity;
use rand_pcg::Pcg32;

use super::Contact;
use super::chain::Chain;
use super::rolls::{self, Rolls};
use super::watch::Reads;
use super::work::Queues;
use crate::base::events::{Adjustment, EventKey, HitPart, Stage};
use crate::base::handles::{EffectHandle, ObjectId, RunHandle};
use crate::base::ids::TagId;
use crate::base::scene::SceneHit;
use crate::base::shared::Pool;
use crate::base::tags::TagList;
use crate::base::target_data::{Found, Target};
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::content::{NodeIndex, ProgramId};
use crate::state::{Guard, Host, Payload, Run, Watcher};

/// For rules that change the fight.
#[derive(Default)]
pub(crate) struct Scratch {
    pub queues: Queues,
    pub is_running_urgent: bool,
    pub is_running_queue: bool,
    /// The event that whatever happens next follows from.
    pub cause: Option<EventKey>,
    pub chain: Chain,
    /// The steps that are being run, innermost last.
    pub strands: Vec<Strand>,
    pub interception: Interception,
    /// What is to blame for an ability that is cut short now.
    pub interrupter: super::Interrupter,
    /// The end of the step, or of its slice, that motion must reach.
    pub step_end: Time,
    /// How many registered steps and tasks are running inside one another.
    pub extension_depth: usize,
    /// A preview has no world, so it spawns nothing and calls none of the game's steps.
    pub is_preview: bool,
    /// Whether it has passed over one of those.
    pub has_left_out: bool,
    /// Removed, but kept until the chain ends, since queued hooks still read them.
    pub pending_free: Vec<Host>,
    pub space: super::motion::SpaceScratch,

    pub found: Pool<Found>,
    pub targets: Pool<Target>,
    pub tags: Pool<TagId>,
    pub adjustments: Pool<Adjustment>,
    pub hit_parts: Pool<HitPart>,
    pub values: VecPool<Value>,
    /// Values for variables, by slot.
    pub given: VecPool<(u16, Value)>,
    pub watchers: VecPool<Watcher>,
    /// Effects, each with a number to sort by.
    pub chosen: VecPool<(u64, EffectHandle)>,
    /// Runs that have ended, whose lists still have room.
    #[expect(clippy::vec_box, reason = "the boxes are what is reused")]
    pub spare_runs: Vec<Box<Run>>,
    #[expect(clippy::vec_box, reason = "the boxes are what is reused")]
    spare_events: Vec<Box<Payload>>,
    pub polled: Vec<Watcher>,
    /// By slot, for the sweep of ghosts.
    pub marks: Vec<bool>,
}

impl Scratch {
    /// Puts an event where queued work can carry it by a pointer.
    #[inline(always)]
    pub fn box_event(&mut self, event: Payload) -> Box<Payload> {
        let mut boxed = self.spare_events.pop().unwrap_or_default();
        *boxed = event;
        boxed
    }

    /// As [`Self::box_event`], for a copy, which is made in its box.
    #[inline(never)]
    pub fn box_copy(&mut self, event: &Payload) -> Box<Payload> {
        let mut boxed = self.spare_events.pop().unwrap_or_default();
        Payload::clone_from(&mut boxed, event);
        boxed
    }

    /// Takes back a box that [`Self::box_event`] gave.
    #[inline]
    pub fn recycle_event(&mut self, mut event: Box<Payload>) {
        // A list that it still held could not go back to its own pool.
        event.targets = Value::None;
        self.spare_events.push(event);
    }
}

/// One line of steps that is being run now.
#[derive(Clone, Copy)]
pub(crate) struct Strand {
    pub run: RunHandle,
    /// The instant step that it is in. Aborting that step clears it, which tells the strand to stop.
    pub action: Option<NodeIndex>,
}

/// The hit or the application that is being intercepted. Interceptors run no steps, so there is
/// only ever one.
#[derive(Default)]
pub(crate) struct Interception {
    /// In the order that they run.
    pub interceptors: Vec<PendingInterceptor>,
    /// Whether that may not be the order in which they were found, or the hit may have parts.
    pub needs_care: bool,
    pub adjustments: Vec<Adjustment>,
    /// The `then` steps of those that fired, each with the change that its interceptor made.
    pub follow_ups: Vec<(EffectHandle, ProgramId, f64)>,

    // These are empty for a plain hit, and between hits.
    pub parts: Vec<PendingPart>,
    /// Each with its part's place.
    pub part_adjustments: Vec<(usize, Adjustment)>,
    /// The interceptor of each of the `follow_ups`.
    pub followed_up: Vec<Guard>,
    /// The finished hit, as each of the `follow_ups` sees it.
    pub seen_by_follow_ups: Vec<Payload>,
}

/// One kind of damage or healing within the hit that is being intercepted.
#[derive(Default)]
pub(crate) struct PendingPart {
    pub tags: TagList,
    pub raw: f64,
    /// `raw`, after conversions have moved their shares of it.
    pub converted_raw: f64,
    pub amount: f64,
    /// Its amount before the interceptor that is running.
    pub before: f64,
    pub mitigated: f64,
    pub absorbed: f64,
    /// Whether the interceptor that is running is about it.
    pub is_seen: bool,
    /// Cancelled or wholly converted, and kept only for the report.
    pub is_gone: bool,
}

impl PendingPart {
    pub fn new(tags: TagList, raw: f64) -> Self {
        Self {
            tags,
            raw,
            converted_raw: raw,
            amount: raw,
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct PendingInterceptor {
    pub guard: Guard,
    pub stage: Stage,
    pub order: f64,
    /// Breaks ties: the attacker's come first, and then the oldest effect's.
    pub arrival: u32,
}

/// Lends empty vectors that have room.
pub(crate) struct VecPool<T> {
    /// Most borrowers give one back before the next asks, so this one serves nearly all of them.
    first: Cell<Vec<T>>,
    others: RefCell<Vec<Vec<T>>>,
}

impl<T> Default for VecPool<T> {
    fn default() -> Self {
        Self {
            first: Cell::default(),
            others: RefCell::default(),
        }
    }
}

impl<T> VecPool<T> {
    #[inline(always)]
    pub fn take(&self) -> Vec<T> {
        let first = self.first.take();
        if first.capacity() > 0 {
            first
        } else {
            self.take_other()
        }
    }

    #[inline(never)]
    fn take_other(&self) -> Vec<T> {
        let other = self.others.borrow_mut().pop();
        other.unwrap_or_else(|| Vec::with_capacity(8))
    }

    #[inline(always)]
    pub fn give(&self, mut list: Vec<T>) {
        if list.capacity() == 0 {
            // It owns nothing, and this saves the call that would find that out.
            return std::mem::forget(list);
        }
        list.clear();
        let displaced = self.first.replace(list);
        match displaced.capacity() {
            0 => std::mem::forget(displaced),
            _ => self.give_other(displaced),
        }
    }

    #[inline(never)]
    fn give_other(&self, list: Vec<T>) {
        self.others.borrow_mut().push(list);
    }
}

/// What even a rule that only reads needs to change. A view has its own, with no generator.
#[derive(Default)]
pub(crate) struct ReadScratch {
    /// The state's, for as long as a step or an edit lasts.
    pub rng: RefCell<Option<Pcg32>>,
    /// Only a client has one.
    pub prediction: Option<super::Prediction>,
    /// Only an online fight has them.
    pub shared_rolls: Option<Box<super::SharedRolls>>,
    /// What a preview has in its place.
    pub rolls: RefCell<Option<Box<Rolls>>>,
    /// Whether one of the game's functions has been given a view, which can look at anyone.
    pub has_lent_view: Cell<bool>,
    /// The definition whose expression was last not finite, until it is reported.
    not_finite: Cell<Option<Arc<str>>>,
    has_not_finite: Cell<bool>,
    pub(super) reads: Reads,
    /// How many candidates searches have looked at, until it is counted as work.
    pub searched: Cell<usize>,
    pub entities: VecPool<Entity>,
    pub scene_hits: VecPool<SceneHit>,
    pub contacts: VecPool<Contact>,
    pub objects: VecPool<ObjectId>,
    pub targets: VecPool<Target>,
    /// The parts of hits: kinds, each with its amount.
    pub part_amounts: VecPool<(TagId, f64)>,
    /// Targets, each with a number to sort by.
    pub scored_targets: VecPool<(f64, Found)>,
}

impl ReadScratch {
    /// Uniform in `[0, 1)`. A view, which must use no randomness, always gets one half.
    #[inline]
    pub fn random(&self) -> f64 {
        match self.rng.borrow_mut().as_mut() {
            Some(rng) => rolls::uniform(rng),
            None => self.with_rolls(Rolls::number),
        }
    }

    /// A certain outcome draws nothing.
    #[inline]
    pub fn chance(&self, probability: f64) -> bool {
        let draw = || match self.rng.borrow_mut().as_mut() {
            Some(rng) => rolls::uniform(rng) < probability,
            None => self.with_rolls(|rolls| rolls.chance(probability)),
        };
        probability >= 1.0 || probability > 0.0 && draw()
    }

    #[cold]
    #[inline(never)]
    fn with_rolls<T>(&self, draw: impl FnOnce(&mut Rolls) -> T) -> T {
        match self.rolls.borrow_mut().as_mut() {
            Some(rolls) => draw(rolls),
            None => {
                self.note_unknown();
                draw(&mut Rolls::default())
            }
        }
    }

    pub fn note_not_finite(&self, definition: Arc<str>) {
        self.not_finite.set(Some(definition));
        self.has_not_finite.set(true);
    }

    #[inline(always)]
    pub fn has_not_finite(&self) -> bool {
        self.has_not_finite.get()
    }

    pub fn take_not_finite(&self) -> Option<Arc<str>> {
        self.has_not_finite.set(false);
        self.not_finite.take()
    }
}

/// Holds what is only ever reached through `&mut`, so that its owner can be `Sync`.
#[derive(Default)]
pub(crate) struct Exclusive<T>(Mutex<T>);

impl<T> Exclusive<T> {
    #[inline]
    pub fn get(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}
