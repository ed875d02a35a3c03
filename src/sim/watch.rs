//! Live values: an expression's reads are recorded, and its owner is told when one changes.
//!
//! A watcher is told once. It then works its expression out again, which subscribes it afresh to
//! whatever it read that time. What changes without notice, such as a position, is polled instead.

use std::cell::{Cell, RefCell};

use super::{Reader, Sim, Urgent, Work};
use crate::base::handles::{Handle, ObjectId};
use crate::base::hints::rare;
use crate::base::ids::{AttributeId, Id, KeyId};
use crate::state::{HeaderFlags, Watcher};

/// A part of an object, as a bit. Attributes and keys share bits, which at worst costs a recheck.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Change(u64);

impl Change {
    pub const TAGS: Self = Self(1 << 63);
    /// Death, revival and despawning, and the count of its spawns.
    pub const LIFE: Self = Self(1 << 62);
    pub const EFFECTS: Self = Self(1 << 61);
    /// Grants, runs, cooldowns and montages.
    pub const ABILITIES: Self = Self(1 << 60);
    pub const VARIABLES: Self = Self(1 << 59);
    /// Held input, and whether it moves.
    pub const INPUT_OR_MOTION: Self = Self(1 << 58);
    /// Whom it sees.
    pub const SENSES: Self = Self(1 << 57);
    /// Its level and its team.
    pub const LEVEL_OR_TEAM: Self = Self(1 << 56);

    /// As in a watcher's mask.
    pub fn bits(self) -> u64 {
        self.0
    }

    #[inline]
    pub fn attribute(attribute: AttributeId) -> Self {
        Self(1 << (attribute.index() % 36))
    }

    #[inline]
    pub fn key(key: KeyId) -> Self {
        Self(1 << (36 + key.index() % 20))
    }
}

impl std::ops::BitOr for Change {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What the expression that is being watched has read so far.
#[derive(Default)]
pub(crate) struct Reads {
    is_recording: Cell<bool>,
    is_volatile: Cell<bool>,
    /// Each with a mask of the [`Change`]s that were read.
    objects: RefCell<Vec<(ObjectId, u64)>>,
}

impl Reads {
    #[inline(never)]
    fn record(&self, object: ObjectId, part: Change) {
        let mut objects = self.objects.borrow_mut();
        // An expression goes back and forth between a few objects, and each needs one entry.
        match objects
            .iter_mut()
            .rev()
            .take(4)
            .find(|(read, _)| *read == object)
        {
            Some((_, mask)) => *mask |= part.0,
            None => objects.push((object, part.0)),
        }
    }
}

impl Reader<'_> {
    /// Notes a read of something that announces its changes.
    #[inline(always)]
    pub fn note_read(&self, object: ObjectId, part: Change) {
        if self.read_scratch.reads.is_recording.get() {
            rare();
            self.read_scratch.reads.record(object, part);
        }
    }

    /// Notes a read of something that changes without notice, such as a position or the time.
    #[inline]
    pub fn note_volatile(&self) {
        self.read_scratch.reads.is_volatile.set(true);
    }
}

impl Sim<'_> {
    /// Runs `read`, and has `watcher` rechecked once, when anything that it read may have changed.
    #[inline(always)]
    pub fn watch<T>(&mut self, watcher: Watcher, read: impl FnOnce(Reader<'_>) -> T) -> T {
        let reads = &self.read_scratch.reads;
        debug_assert!(!reads.is_recording.get(), "watches do not nest");
        reads.is_recording.set(true);
        reads.is_volatile.set(false);
        let result = read(self.reader());
        reads.is_recording.set(false);
        self.subscribe_to_reads(watcher);
        result
    }

    fn subscribe_to_reads(&mut self, watcher: Watcher) {
        let reads = &self.read_scratch.reads;
        if reads.is_volatile.get() {
            self.poll(watcher);
        }
        let mut objects = reads.objects.borrow_mut();
        for &(object, mask) in objects.iter() {
            self.subscribe(object, watcher, mask);
        }
        objects.clear();
    }

    /// Has `watcher` rechecked as the step ends.
    pub fn poll(&mut self, watcher: Watcher) {
        let polled = &mut self.state.polled;
        polled.push(watcher);
        // Edits with no step between them would otherwise pile up copies.
        if polled.len().is_multiple_of(1 << 16) {
            polled.sort_unstable();
            polled.dedup();
            self.state.index.space.polled_effects.clear();
        }
    }

    #[inline]
    fn subscribe(&mut self, id: ObjectId, watcher: Watcher, mask: u64) {
        let Some(object) = self.state.objects.get_mut(id) else {
            return;
        };
        if mask & Change::INPUT_OR_MOTION.0 != 0 {
            // Nothing announces that the game has begun to walk it.
            self.state.index.space.tracked.set(id.slot(), true);
        }
        object.watched |= mask;
        let watchers = &mut object.watchers;
        // The newest watcher sorts last, and is the likeliest to be here already or to be added.
        let place = match watchers.last() {
            None => Err(0),
            Some(&(last, _)) if last == watcher => Ok(watchers.len() - 1),
            Some(_) => watchers.binary_search_by_key(&watcher, |&(watcher, _)| watcher),
        };
        match place {
            Ok(at) => watchers[at].1 |= mask,
            Err(at) => {
                watchers.insert(at, (watcher, mask));
                // Something that never changes would collect watchers that have ended. Looking for
                // them as the list doubles costs each subscription a constant.
                if watchers.len() >= 4 && watchers.len().is_power_of_two() {
                    self.drop_ended_watchers(id);
                }
            }
        }
        self.state.set_flag(id, HeaderFlags::WATCHED);
    }

    fn drop_ended_watchers(&mut self, id: ObjectId) {
        let mut watchers = std::mem::take(&mut self.state.objects[id].watchers);
        watchers.retain(|&(watcher, _)| self.reader().still_watches(watcher));
        self.state.objects[id].watchers = watchers;
    }

    /// Tells those who watch that `part` of an object has changed.
    #[inline(always)]
    pub fn notify_watchers(&mut self, id: ObjectId, part: Change) {
        if self.state.has_flag(id, HeaderFlags::WATCHED)
            && self.state.objects[id].watched & part.0 != 0
        {
            self.recheck_watchers(id, part);
        }
    }

    #[inline(never)]
    fn recheck_watchers(&mut self, id: ObjectId, part: Change) {
        let mut affected = self.scratch.watchers.take();
        let object = &mut self.state.objects[id];
        object.watched = 0;
        object.watchers.retain(|&(watcher, mask)| {
            let is_affected = mask & part.0 != 0;
            match is_affected {
                true => affected.push(watcher),
                false => object.watched |= mask,
            }
            !is_affected
        });
        for &watcher in &affected {
            self.recheck(watcher);
        }
        self.scratch.watchers.give(affected);
    }

    /// Queues a watcher to work its expression out again, unless it has ended.
    pub fn recheck(&mut self, watcher: Watcher) {
        match watcher {
            _ if !self.reader().still_watches(watcher) => {}
            // A modifier must be right before the next hit reads it.
            Watcher::Effect(effect) => self.queue_urgent(Urgent::Refresh(effect)),
            _ => self.enqueue(Work::Recheck(watcher)),
        }
    }
}

impl Reader<'_> {
    /// Whether anything waits for that part of an object to change.
    pub fn is_watched(&self, id: ObjectId, part: Change) -> bool {
        let mut watchers = self.state.objects[id].watchers.iter();
        watchers.any(|&(watcher, mask)| mask & part.0 != 0 && self.still_watches(watcher))
    }

    pub fn still_watches(&self, watcher: Watcher) -> bool {
        let state = self.state;
        match watcher {
            Watcher::Effect(handle) => state
                .effects
                .get(handle)
                .is_some_and(|effect| effect.status.is_on()),
            Watcher::Step(handle, token) => state
                .runs
                .get(handle)
                .is_some_and(|run| run.with_token(token).is_some()),
            Watcher::MontageRate(handle) => state
                .runs
                .get(handle)
                .is_some_and(|run| run.montage.is_some()),
            Watcher::Input(object) | Watcher::Tree(object) => state.present(object).is_some(),
        }
    }
}
