//! The order of one step.

use crate::components::Combatant;
use crate::events::DespawnReason;
use crate::sim::Sim;
use crate::state::{Life, Phase};
use crate::time::Time;

/// While anything moves or is polled, time goes in slices no longer than this, up to [`MOST_SLICES`].
const SLICE: Time = Time::from_hz(10);
const MOST_SLICES: u64 = 10_000;

impl Sim<'_> {
    /// Deals with what the game has done since the last call.
    #[inline]
    pub fn catch_up_with_game(&mut self) {
        // Counting by archetype finds a despawn without visiting any entity.
        let holders = self
            .world
            .archetypes()
            .filter(|archetype| archetype.has::<Combatant>());
        if holders.map(hecs::Archetype::len).sum::<u32>() != self.state.index.present {
            self.release_despawned();
        }
        for index in 0..self.state.inputs.len() {
            let (thing, input) = self.state.inputs[index];
            if self.state.is_actor(thing) {
                self.scratch.chain.spent_earlier = 0;
                self.handle_input(thing, input);
                self.settle_instant();
            }
        }
        self.state.inputs.clear();
        if std::mem::take(&mut self.out.has_dropped_input) {
            self.limit_reached(None, "queued input");
        }
    }

    fn release_despawned(&mut self) {
        let mut missing = self.cells.things.take();
        for (id, thing) in self
            .state
            .things
            .iter()
            .filter(|(_, thing)| thing.life != Life::Gone)
        {
            if !self
                .world
                .query_one_mut::<&Combatant>(thing.entity.0)
                .is_ok_and(|found| found.id == id)
            {
                missing.push(id);
            }
        }
        missing.sort_unstable();
        for &id in &missing {
            self.despawn(id, DespawnReason::Game);
            self.scratch.chain.turn_over();
        }
        self.cells.things.give(missing);
        self.settle_instant();
    }

    /// Finishes all that an input or a call has made due now. Trees and held input wait for the step.
    #[inline(always)]
    pub fn settle_instant(&mut self) {
        self.settle();
        if std::mem::take(&mut self.scratch.has_jumped) {
            self.scan_zones();
        }
        if self.state.timers.may_have_due(self.now()) {
            self.run_deadlines(self.now(), Phase::Wake);
        }
        // It is not state, so it must not outlast the call. A later jump is seen in the next step.
        self.scratch.has_jumped = false;
    }

    pub fn run_step(&mut self, length: Time) {
        let end = (self.now() + length).min(Time::MAX - Time::from_flicks(1));
        let slice = SLICE.max(Time::from_flicks(length.as_flicks() / MOST_SLICES));
        self.scratch.chain.spent_earlier = 0;
        self.resume_yielded();
        self.ai_resume();
        self.settle();
        let mut has_work_left = self.run_deadlines(self.now(), Phase::Retry);
        while has_work_left {
            has_work_left = self.run_slice(self.slice_end(end, slice)) && self.now() < end;
            has_work_left = has_work_left && self.run_deadlines(self.now(), Phase::Retry);
        }
        self.scratch.step_end = self.now();
        self.scratch.has_jumped = false;
        self.tidy_up();
    }

    fn slice_end(&self, end: Time, slice: Time) -> Time {
        let (index, near) = (&self.state.index, self.now() + slice);
        if end <= near
            || !(index.moving.is_empty() && index.zones.is_empty() && self.state.polled.is_empty())
        {
            return end.min(near);
        }
        // Nothing can change before the next deadline.
        self.state
            .timers
            .next_time()
            .map_or(end, |next| next.max(near).min(end))
    }

    fn run_slice(&mut self, end: Time) -> bool {
        self.scratch.step_end = end;
        self.move_all();
        if !self.run_deadlines(end, Phase::Motion) {
            return false;
        }
        self.state.now = end;
        self.scan_zones();
        self.recheck_polled();
        self.run_deadlines(end, Phase::Motion) && self.has_step_work_left()
    }

    /// Actors go first, so that projectiles are swept against this step's poses.
    fn move_all(&mut self) {
        let mut projectiles = self.cells.things.take();
        let mut next = 0;
        while let Some(thing) = self
            .state
            .things
            .next_in(&self.state.index.moving, &mut next)
        {
            match self.state.actor(thing) {
                Some(_) => _ = self.advance_actor(thing),
                None => projectiles.push(thing),
            }
        }
        projectiles
            .iter()
            .for_each(|&projectile| _ = self.fly(projectile));
        self.scratch.chain.spent_earlier += self.state.index.moving.len() / 4;
        self.cells.things.give(projectiles);
        self.settle();
    }

    fn scan_zones(&mut self) {
        self.scratch.has_jumped = false;
        let (mut zones, mut next) = (self.cells.things.take(), 0);
        zones.extend(std::iter::from_fn(|| {
            self.state
                .things
                .next_in(&self.state.index.zones, &mut next)
        }));
        for &zone in &zones {
            self.scan_zone(zone);
            self.spend(1);
            self.settle();
        }
        self.cells.things.give(zones);
    }

    fn recheck_polled(&mut self) {
        if self.state.polled.is_empty() {
            return;
        }
        let mut polled = std::mem::take(&mut self.scratch.polled);
        polled.append(&mut self.state.polled);
        polled.sort_unstable();
        polled.dedup();
        for watcher in polled.drain(..) {
            self.recheck(watcher);
            self.settle();
        }
        self.scratch.polled = polled;
    }
}
