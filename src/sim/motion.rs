//! Tells the step loop, zones and live values that something has begun to move, stopped or jumped.

use super::{Change, Sim};
use crate::base::handles::{Handle, ObjectId};
use crate::state::{Phase, Timer, Watcher};

impl Sim<'_> {
    /// Must follow any change to what moves an object. It keeps the set that each step moves up to
    /// date, and lets the object catch up with a step that is under way.
    pub fn note_motion_changed(&mut self, id: ObjectId) {
        let is_in_motion = self.state.objects[id].is_in_motion();
        self.state.index.moving.set(id.slot(), is_in_motion);
        let now = self.now();
        if is_in_motion && now < self.scratch.step_end {
            let timer = Timer::Move(id);
            self.state.timers.schedule(now, Phase::Motion, timer);
        }
        self.notify_watchers(id, Change::CONTROLS);
    }

    /// An object has moved in no time, so what depends on its place cannot wait for the step's
    /// end: zones look again, and so do the polled effects on it or from it.
    pub fn note_teleport(&mut self, id: ObjectId) {
        self.scratch.has_teleported = true;
        self.reader().note_searched(self.state.polled.len() / 4);
        let effects = &self.state.effects;
        let involves_it = |watcher: &mut Watcher| match *watcher {
            Watcher::Effect(handle) => effects
                .get(handle)
                .is_some_and(|effect| effect.target == id || effect.source == Some(id)),
            _ => false,
        };
        let mut watchers = self.scratch.watchers.take();
        watchers.extend(self.state.polled.extract_if(.., involves_it));
        watchers.sort_unstable();
        watchers.dedup();
        for &watcher in &watchers {
            self.recheck(watcher);
        }
        self.scratch.watchers.give(watchers);
    }
}
