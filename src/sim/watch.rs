//! Live values: an expression's reads are recorded, and its owner is told when one changes.

use std::cell::{Cell, RefCell};

use super::{Reader, Sim, Urgent, Work};
use crate::base::handles::ObjectId;
use crate::base::ids::{AttributeId, Id, KeyId};
use crate::content::expr::Value;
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
    pub const CONTROLS: Self = Self(1 << 58);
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

#[derive(Default)]
pub(crate) struct Reads {
    is_recording: Cell<bool>,
    is_volatile: Cell<bool>,
    objects: RefCell<Vec<(ObjectId, u64)>>,
}

impl Reader<'_> {
    #[inline]
    pub fn note_read(&self, object: ObjectId, part: Change) {
        if self.cells.reads.is_recording.get() {
            let mut objects = self.cells.reads.objects.borrow_mut();
            match objects.last_mut() {
                Some((last, mask)) if *last == object => *mask |= part.0,
                _ => objects.push((object, part.0)),
            }
        }
    }

    /// Notes a read of something that changes without notice, such as a position or the time.
    #[inline]
    pub fn note_volatile(&self) {
        self.cells.reads.is_volatile.set(true);
    }
}

impl Sim<'_> {
    /// Runs `read`, and has `watcher` rechecked once, when anything that it read may have changed.
    pub fn watch<T>(&mut self, watcher: Watcher, read: impl FnOnce(Reader<'_>) -> T) -> T {
        let reads = &self.cells.reads;
        reads.is_recording.set(true);
        reads.is_volatile.set(false);
        let result = read(self.reader());
        reads.is_recording.set(false);
        if reads.is_volatile.get() {
            self.poll(watcher);
        }
        for (object, mask) in reads.objects.borrow_mut().drain(..) {
            self.subscribe(object, watcher, mask);
        }
        result
    }

    /// Has `watcher` rechecked as the step ends.
    pub fn poll(&mut self, watcher: Watcher) {
        let polled = &mut self.state.polled;
        polled.push(watcher);
        // Edits with no step between them would otherwise pile up copies.
        if polled.len().is_multiple_of(1 << 16) {
            polled.sort_unstable();
            polled.dedup();
        }
    }

    fn subscribe(&mut self, id: ObjectId, watcher: Watcher, mask: u64) {
        self.state.set_flag(id, HeaderFlags::WATCHED);
        let Some(object) = self.state.objects.get_mut(id) else {
            return;
        };
        let mut watchers = std::mem::take(&mut object.watchers);
        match watchers.binary_search_by_key(&watcher, |entry| entry.0) {
            Ok(at) => watchers[at].1 |= mask,
            Err(at) => {
                watchers.insert(at, (watcher, mask));
                // Those that have ended leave here, or something that never changes would collect them.
                if watchers.len().is_multiple_of(4) {
                    watchers.retain(|entry| self.reader().still_watches(entry.0));
                }
            }
        }
        if let Some(object) = self.state.objects.get_mut(id) {
            object.watchers = watchers;
        }
    }

    /// Tells those who watch that `part` of an object has changed.
    #[inline]
    pub fn notify_watchers(&mut self, object: ObjectId, part: Change) {
        if self.state.has_flag(object, HeaderFlags::WATCHED) {
            self.tell_watchers(object, part);
        }
    }

    fn tell_watchers(&mut self, object: ObjectId, part: Change) {
        let is_watched = |object: &&mut crate::state::Object| {
            object.watchers.iter().any(|entry| entry.1 & part.0 != 0)
        };
        let Some(object) = self.state.objects.get_mut(object).filter(is_watched) else {
            return;
        };
        let mut told = self.scratch.watchers.take();
        told.extend(
            object
                .watchers
                .extract_if(.., |entry| entry.1 & part.0 != 0)
                .map(|entry| entry.0),
        );
        told.iter().for_each(|&watcher| self.recheck(watcher));
        self.scratch.watchers.give(told);
    }

    pub fn recheck(&mut self, watcher: Watcher) {
        match watcher {
            _ if !self.reader().still_watches(watcher) => {}
            Watcher::Effect(effect) => self.queue_urgent(Urgent::Refresh(effect)),
            _ => self.enqueue(Work::Recheck(watcher)),
        }
    }

    /// Writes a blackboard key. A value that is not finite clears it.
    pub fn set_key(&mut self, id: ObjectId, key: KeyId, value: Value) {
        let Some(object) = self.state.objects.get_mut(id) else {
            return;
        };
        let value = if value.is_finite() {
            value
        } else {
            Value::None
        };
        if *object.blackboard.get(key.index()).unwrap_or(&Value::None) != value {
            if object.blackboard.len() <= key.index() {
                object.blackboard.resize(key.index() + 1, Value::None);
            }
            object.blackboard[key.index()] = value;
            self.notify_watchers(id, Change::key(key));
        }
    }
}

impl Reader<'_> {
    fn still_watches(&self, watcher: Watcher) -> bool {
        let state = self.state;
        match watcher {
            Watcher::Effect(effect) => state
                .effects
                .get(effect)
                .is_some_and(|it| it.status.is_on()),
            Watcher::Step(run, token) => state
                .runs
                .get(run)
                .is_some_and(|it| it.with_token(token).is_some()),
            Watcher::MontageRate(run) => state.runs.get(run).is_some_and(|it| it.montage.is_some()),
            Watcher::Input(object) | Watcher::Tree(object) => state.present(object).is_some(),
        }
    }
}
