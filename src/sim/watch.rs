//! Live values: an expression's reads are recorded, and its owner is told when one changes.

use std::cell::{Cell, RefCell};

use super::{Look, Sim, Urgent, Work};
use crate::expr::Value;
use crate::handles::ThingId;
use crate::ids::{AttributeId, Id, KeyId};
use crate::state::{Traits, Watcher};

/// A part of a thing, as a bit. Attributes and keys share bits, which at worst costs a recheck.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    pub const STANDING: Self = Self(1 << 56);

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
    things: RefCell<Vec<(ThingId, u64)>>,
}

impl Look<'_> {
    #[inline]
    pub fn note_read(&self, thing: ThingId, part: Change) {
        if self.cells.reads.is_recording.get() {
            let mut things = self.cells.reads.things.borrow_mut();
            match things.last_mut() {
                Some((last, mask)) if *last == thing => *mask |= part.0,
                _ => things.push((thing, part.0)),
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
    pub fn watch<T>(&mut self, watcher: Watcher, read: impl FnOnce(Look<'_>) -> T) -> T {
        let reads = &self.cells.reads;
        reads.is_recording.set(true);
        reads.is_volatile.set(false);
        let result = read(self.look());
        reads.is_recording.set(false);
        if reads.is_volatile.get() {
            self.poll(watcher);
        }
        for (thing, mask) in reads.things.borrow_mut().drain(..) {
            self.subscribe(thing, watcher, mask);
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

    /// Has zones look again, and the polled effects on or from a thing, since it moves in no time.
    pub fn note_jump(&mut self, id: ThingId) {
        self.scratch.has_jumped = true;
        self.look().note_searched(self.state.polled.len() / 4);
        let (effects, mut told) = (&self.state.effects, self.scratch.watchers.take());
        told.extend(self.state.polled.extract_if(.., |watcher| {
            matches!(*watcher, Watcher::Effect(effect)
                if effects.get(effect).is_some_and(|it| it.target == id || it.source == Some(id)))
        }));
        told.sort_unstable();
        told.dedup();
        told.iter().for_each(|&watcher| self.recheck(watcher));
        self.scratch.watchers.give(told);
    }

    fn subscribe(&mut self, id: ThingId, watcher: Watcher, mask: u64) {
        self.state.note(id, Traits::WATCHED);
        let Some(thing) = self.state.things.get_mut(id) else {
            return;
        };
        let mut watchers = std::mem::take(&mut thing.watchers);
        match watchers.binary_search_by_key(&watcher, |entry| entry.0) {
            Ok(at) => watchers[at].1 |= mask,
            Err(at) => {
                watchers.insert(at, (watcher, mask));
                // Those that have ended leave here, or something that never changes would collect them.
                if watchers.len().is_multiple_of(4) {
                    watchers.retain(|entry| self.look().still_watches(entry.0));
                }
            }
        }
        if let Some(thing) = self.state.things.get_mut(id) {
            thing.watchers = watchers;
        }
    }

    /// Tells those who watch that `part` of a thing has changed.
    #[inline]
    pub fn touch(&mut self, thing: ThingId, part: Change) {
        if self.state.may(thing, Traits::WATCHED) {
            self.tell_watchers(thing, part);
        }
    }

    fn tell_watchers(&mut self, thing: ThingId, part: Change) {
        let is_watched = |thing: &&mut crate::state::Thing| {
            thing.watchers.iter().any(|entry| entry.1 & part.0 != 0)
        };
        let Some(thing) = self.state.things.get_mut(thing).filter(is_watched) else {
            return;
        };
        let mut told = self.scratch.watchers.take();
        told.extend(
            thing
                .watchers
                .extract_if(.., |entry| entry.1 & part.0 != 0)
                .map(|entry| entry.0),
        );
        told.iter().for_each(|&watcher| self.recheck(watcher));
        self.scratch.watchers.give(told);
    }

    pub fn recheck(&mut self, watcher: Watcher) {
        match watcher {
            _ if !self.look().still_watches(watcher) => {}
            Watcher::Effect(effect) => self.urge(Urgent::Refresh(effect)),
            _ => self.enqueue(Work::Recheck(watcher)),
        }
    }

    /// Writes a blackboard key. A value that is not finite clears it.
    pub fn set_key(&mut self, id: ThingId, key: KeyId, value: Value) {
        let Some(thing) = self.state.things.get_mut(id) else {
            return;
        };
        let value = if value.is_finite() {
            value
        } else {
            Value::None
        };
        if *thing.blackboard.get(key.index()).unwrap_or(&Value::None) != value {
            if thing.blackboard.len() <= key.index() {
                thing.blackboard.resize(key.index() + 1, Value::None);
            }
            thing.blackboard[key.index()] = value;
            self.touch(id, Change::key(key));
        }
    }
}

impl Look<'_> {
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
            Watcher::Input(thing) | Watcher::Tree(thing) => state.present(thing).is_some(),
        }
    }
}
