//! Turns actors, at once or at their turn rate.

use glam::Vec3;

use super::{Started, arrival};
use crate::content::ActorDef;
use crate::handles::ThingId;
use crate::sim::{Sim, Stale};
use crate::state::{Goal, Mover, Phase, Timer, Turn};
use crate::time::Time;

/// Directions whose dot product is above this are the same.
const ALIGNED: f32 = 1.0 - 1e-6;

impl Sim<'_> {
    /// Turns at once.
    pub fn face(&mut self, id: ThingId, direction: Vec3) -> Option<()> {
        self.turn_flight(id, direction);
        let direction = self.up.level(direction).try_normalize()?;
        let entity = self.state.present(id)?.entity.0;
        match &mut self.state.things.get_mut(id)?.pose {
            Some(pose) => {
                pose.facing = direction;
                self.mark_stale(id, Stale::POSE);
                self.scan_zone(id);
            }
            None => self.scene.face(self.world, entity, direction),
        }
        Some(())
    }

    /// Starts turning at the actor's turn rate, in place of any turn that it is on.
    pub fn turn(&mut self, id: ThingId, mover: Mover, toward: Goal) -> Started {
        let look = self.look();
        let (Some(def), Some(pose), Some(point)) =
            (self.actor_def(id), look.pose(id), look.goal_point(toward))
        else {
            return Started::Failed;
        };
        let direction = self
            .up
            .level(point - pose.position)
            .normalize_or(pose.facing);
        let (is_free, began) = (self.may_turn(id, mover), self.now());
        let Some(motion) = self.motion(id) else {
            return Started::Failed;
        };
        let is_done = direction.dot(pose.facing) > ALIGNED || def.turn_rate.is_none() && is_free;
        let replaced = std::mem::replace(
            &mut motion.turn,
            (!is_done).then_some(Turn {
                mover,
                toward,
                began,
                arrives: None,
            }),
        );
        self.tell_mover(id, replaced.map(|turn| turn.mover), false);
        self.note_motion_changed(id);
        if is_done {
            self.face(id, direction);
        }
        if is_done {
            Started::Arrived
        } else {
            Started::Moving
        }
    }

    pub(super) fn advance_turn(&mut self, id: ThingId, def: &ActorDef, from: Time) -> Option<()> {
        let until = self.scratch.step_end;
        let turn = self
            .motion(id)?
            .turn
            .filter(|turn| turn.arrives.is_none() && self.may_turn(id, turn.mover))?;
        let Some((position, point)) = self
            .look()
            .position(id)
            .zip(self.look().goal_point(turn.toward))
        else {
            self.motion(id)?.turn = None;
            self.tell_mover(id, Some(turn.mover), false);
            self.note_motion_changed(id);
            return None;
        };
        let took = self.turn_toward(id, def, point - position, (until - from).as_secs() as f32)?;
        let arrives = arrival(turn.began, from + Time::from_exact_secs(took.into())).max(from);
        let motion = self.motion(id)?;
        motion.turn = Some(Turn {
            arrives: Some(arrives),
            ..turn
        });
        if motion.walk.is_none() && motion.velocity == Vec3::ZERO {
            motion.moved_until = arrives;
        }
        self.state
            .timers
            .schedule(arrives, Phase::Wake, Timer::Arrival(id));
        Some(())
    }

    /// Turns for at most `seconds`. If that is enough to face `direction`, returns the seconds it took.
    pub(super) fn turn_toward(
        &mut self,
        id: ThingId,
        def: &ActorDef,
        direction: Vec3,
        seconds: f32,
    ) -> Option<f32> {
        let facing = self.look().pose(id)?.facing;
        let direction = self.up.level(direction).normalize_or(facing);
        let (mut reached, mut took) = (direction, Some(0.0));
        if let Some(rate) = def
            .turn_rate
            .as_ref()
            .filter(|_| direction.dot(facing) <= ALIGNED)
        {
            let (rate, angle) = (
                self.at(id).length(rate),
                self.up.angle_between(facing, direction) as f32,
            );
            took = (angle.abs() < rate * seconds).then(|| angle.abs() / rate);
            if took.is_none() {
                reached = self
                    .up
                    .turn(facing, (rate * seconds).copysign(angle))
                    .normalize_or(facing);
            }
        }
        if reached != facing {
            let entity = self.state.entity_of(id)?;
            self.scene.face(self.world, entity, reached);
        }
        took
    }

    /// An ability may turn an actor that it has itself made immobile, as a wind-up does.
    fn may_turn(&self, id: ThingId, mover: Mover) -> bool {
        mover.is_step() || !self.is_held_back(id, mover)
    }
}
