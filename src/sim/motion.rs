//! Tells the step loop, zones and live values that something has begun to move, stopped or jumped.

use glam::Vec3;

use super::{Change, Sim};
use crate::base::handles::{Handle, ObjectId};
use crate::state::{Life, Phase, Timer, Tracking, Watcher};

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
        self.note_driver_changed(id);
        self.notify_watchers(id, Change::CONTROLS);
    }

    /// The game's own moves are looked for only while the fight is not moving the actor.
    fn note_driver_changed(&mut self, id: ObjectId) {
        let object = &self.state.objects[id];
        let Some(motion) = object.motion() else {
            return;
        };
        let is_left_to_game = object.life == Life::Alive && !object.is_driven();
        if !is_left_to_game || motion.tracking.position.is_none() {
            self.tracking_mut(id).velocity = Vec3::ZERO;
            self.note_position(id);
        }
    }

    /// Must follow when the fight has put an actor somewhere, or that would pass for the game's doing.
    pub fn note_position(&mut self, actor: ObjectId) {
        let is_standing = self.state.is_actor(actor) && !self.state.objects[actor].is_driven();
        let position = is_standing.then(|| self.reader().position(actor)).flatten();
        self.tracking_mut(actor).position = position;
        let index = &mut self.state.index.space;
        index.standing.set(actor.slot(), position.is_some());
    }

    /// Must follow when an actor has been given a body. One from a save keeps where it was last seen.
    pub fn note_body_added(&mut self, actor: ObjectId) {
        if self.tracking_mut(actor).position.is_some() {
            return;
        }
        self.note_position(actor);
        if self.tracking_mut(actor).position.is_none() {
            // The game may yet give it a pose before the next step.
            self.state.index.space.tracked.set(actor.slot(), true);
        }
    }

    fn tracking_mut(&mut self, actor: ObjectId) -> &mut Tracking {
        let motion = self.state.objects[actor].motion_mut();
        &mut motion.expect("only an actor has a body").tracking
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
