//! Tells the step loop, zones and live values that something has begun to move, stopped or jumped.

use glam::Vec3;

use super::trails::Trails;
use super::{Change, Sim};
use crate::base::handles::{Handle, ObjectId};
use crate::state::{Life, Phase, SlotSet, Timer, Tracking, Watcher};

/// What is known of this step's or edit's moves. None of it outlasts the call.
#[derive(Default)]
pub(crate) struct SpaceScratch {
    /// What has been spawned or teleported since zones last looked.
    pub teleported: Vec<ObjectId>,
    /// Room for pairing those with zones.
    pub zone_pairs: Vec<(ObjectId, ObjectId)>,
    /// The fast actors that the game has walked before this step, and by how much.
    pub walked: Vec<(ObjectId, Vec3)>,
    pub trails: Trails,
    /// Those that have been predicted for this step. Their timers give their places here.
    pub crossings: Vec<Crossing>,
    /// The walkers that have been found, in this step, among more than there is room for.
    pub piled: SlotSet,
    /// The path that was last asked of the scene, first corner first.
    pub corners: Vec<Vec3>,
    /// The legs among `corners` that cannot be walked.
    pub links: Vec<crate::base::terrain::Link>,
}

impl SpaceScratch {
    /// Nothing has moved yet. The last step may have run out of work, and so never have ended.
    #[inline]
    pub fn begin_substep(&mut self) {
        if !self.piled.is_empty() {
            let mut next = 0;
            while let Some(slot) = self.piled.next_from(next) {
                self.piled.set(slot, false);
                next = slot;
            }
        }
    }

    /// The clock has caught up with everything.
    #[inline]
    pub fn end_substep(&mut self) {
        self.walked.clear();
        self.trails.clear();
        self.crossings.clear();
    }
}

/// Two things whose paths are to meet inside a step.
#[derive(Clone, Copy)]
pub(crate) struct Crossing {
    /// A zone or a projectile.
    pub hazard: ObjectId,
    /// What moves the hazard: itself, or an aura's owner.
    pub carrier: ObjectId,
    pub body: ObjectId,
}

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
        self.notify_watchers(id, Change::INPUT_OR_MOTION);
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
        self.state.index_place(self.defs, actor);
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

    /// Has the zones around a new actor look for it, before the call or the step ends.
    pub fn note_appeared(&mut self, id: ObjectId) {
        if !self.state.index.zones.is_empty() {
            self.scratch.space.teleported.push(id);
        }
    }

    /// An object has moved in no time, so what depends on its place cannot wait for the step's
    /// end: zones look again, and so do the polled effects on it or from it.
    pub fn note_teleport(&mut self, id: ObjectId) {
        self.scratch.space.trails.forget(id);
        self.note_appeared(id);
        self.index_polled_effects();
        let mut watchers = self.scratch.watchers.take();
        let effects = self.state.index.space.polled_effects.take(id);
        watchers.extend(effects.map(Watcher::Effect));
        self.reader().note_searched(watchers.len());
        watchers.sort_unstable();
        watchers.dedup();
        for &watcher in &watchers {
            self.recheck(watcher);
        }
        self.scratch.watchers.give(watchers);
    }

    /// Adds those that have been polled since the last teleport.
    fn index_polled_effects(&mut self) {
        let state = &mut *self.state;
        let index = &mut state.index.space.polled_effects;
        for &watcher in &state.polled[index.added..] {
            if let Watcher::Effect(handle) = watcher
                && let Some(effect) = state.effects.get(handle)
            {
                index.add(effect.target, handle);
                if let Some(source) = effect.source.filter(|&id| state.objects.get(id).is_some()) {
                    index.add(source, handle);
                }
            }
        }
        index.added = state.polled.len();
    }
}
