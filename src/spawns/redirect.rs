//! Turns a projectile in flight, and gives it to another owner.

use glam::Vec3;

use crate::events::DespawnReason;
use crate::handles::ThingId;
use crate::scene::is_sane;
use crate::sim::{Change, Sim, Stale, Urgent};
use crate::state::Goal;
use crate::time::Time;

impl Sim<'_> {
    /// Takes back the part of a flight that was worked out ahead of the clock, and what it led to.
    pub fn rewind_flight(&mut self, id: ThingId) -> Option<()> {
        let (def, now) = (self.projectile_def(id)?, self.now());
        let (flight, pose) = self.flight(id).filter(|(flight, _)| !flight.is_resting)?;
        let (at, target, ahead) = (pose.position, flight.target, flight.since - now);
        let (pull, seconds) = (self.pull(id, def, at, target), ahead.as_secs() as f32);
        let (flight, pose) = self.flight(id)?;
        let velocity = flight.velocity - pull * seconds;
        let position = at - (velocity + flight.velocity) * (0.5 * seconds);
        if is_sane(velocity) && is_sane(position) {
            (flight.velocity, pose.position) = (velocity, position);
        }
        (flight.since, flight.impact, flight.is_at_zone) = (now, None, false);
        flight.earliest = now + Time::from_millis(1);
        self.mark_stale(id, Stale::POSE);
        self.note_motion_changed(id);
        Some(())
    }

    /// It keeps its speed. `None` if it is no projectile, or the direction has no length.
    pub fn turn_flight(&mut self, id: ThingId, direction: Vec3) -> Option<()> {
        let (direction, up) = (direction.try_normalize()?, self.up);
        self.rewind_flight(id)?;
        let (flight, pose) = self.flight(id)?;
        flight.velocity = direction * flight.velocity.length();
        *pose = pose.facing(up.level(direction));
        Some(())
    }

    /// Sends a projectile toward a goal, even if it had stopped. With no goal it goes back the way it came.
    pub fn redirect(
        &mut self,
        id: ThingId,
        goal: Option<Goal>,
        owner: Option<ThingId>,
        hits_again: bool,
    ) -> Option<()> {
        let (def, now) = (self.projectile_def(id)?, self.now());
        let (flight, _) = self.flight(id)?;
        if std::mem::take(&mut flight.is_resting) {
            flight.since = now;
        }
        self.rewind_flight(id);
        let point = goal.and_then(|goal| self.look().goal_point(goal));
        let (flight, pose) = self.flight(id)?;
        let back = -flight.velocity.normalize_or(pose.facing);
        let direction = point.map_or(back, |point| (point - pose.position).normalize_or(back));
        flight.target = match goal {
            Some(Goal::Thing(target)) => Some(target),
            _ => None,
        };
        if hits_again {
            flight.already_hit.clear();
        }
        if flight.velocity == Vec3::ZERO {
            self.launch(id, def, direction);
        }
        self.turn_flight(id, direction);
        self.hand_over(id, owner?)
    }

    fn hand_over(&mut self, id: ThingId, owner: ThingId) -> Option<()> {
        let old = self.state.present(id)?.owner;
        (old != Some(owner) && self.state.actor(owner).is_some()).then_some(())?;
        if let Some(old) = old {
            (self.state.things.get_mut(old).into_iter())
                .for_each(|old| old.spawns.retain(|spawn| *spawn != id));
            self.touch(old, Change::LIFE);
        }
        let new = self.state.things.get_mut(owner)?;
        let place = new.spawns.partition_point(|&spawn| spawn < id);
        new.spawns.insert(place, id);
        let (credit, team) = (new.credit.or(Some(owner)), new.team);
        self.touch(owner, Change::LIFE);

        self.flight(id)?.0.already_hit.clear();
        let thing = self.state.things.get_mut(id)?;
        (thing.owner, thing.credit) = (Some(owner), credit);
        (thing.team, thing.own_team) = (team, team);
        for &run in &thing.runs {
            (self.state.runs.get_mut(run).into_iter()).for_each(|run| run.source = Some(owner));
        }
        if self.defs.templates[thing.template].ends_with_owner && !self.state.is_alive(owner) {
            self.urge(Urgent::Despawn(id, DespawnReason::Orphaned));
        }
        self.state.refresh_glance(id);
        self.touch(id, Change::STANDING);
        Some(())
    }
}
