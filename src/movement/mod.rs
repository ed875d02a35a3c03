//! Moves actors through the scene: steering, dashes, walks along paths, and turns.
//!
//! Motion is worked out to the end of the step before the step's deadlines run, so they see that
//! step's poses. An arrival becomes a deadline at its own time.

mod turn;
mod walk;

use glam::Vec3;

use crate::content::ActorDef;
use crate::handles::ThingId;
use crate::scene::{Channels, MAX_EXTENT, is_sane};
use crate::sim::{Sim, Work};
use crate::state::{Dash, Life, Motion, Mover, Phase, Thing, Timer};
use crate::time::Time;

/// What came of asking for a move. Only after `Moving` does its mover hear more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Started {
    Moving,
    Arrived,
    Failed,
}

const SOLID: Channels = Channels::MOVEMENT.union(Channels::ACTORS);

impl<'a> Sim<'a> {
    #[inline]
    fn motion(&mut self, id: ThingId) -> Option<&mut Motion> {
        self.state
            .things
            .get_mut(id)
            .filter(|thing| thing.life == Life::Alive)?
            .motion_mut()
    }

    #[inline]
    fn actor_def(&self, id: ThingId) -> Option<&'a ActorDef> {
        self.defs.templates[self.state.things.get(id)?.template].actor()
    }

    #[inline]
    fn is_immobile(&self, thing: &Thing) -> bool {
        self.defs
            .tag_rules
            .iter()
            .any(|rule| rule.immobile && thing.tags.has(rule.tag))
    }

    #[inline]
    fn speed(&self, id: ThingId, def: &ActorDef) -> f32 {
        def.speed
            .as_ref()
            .map_or(0.0, |speed| self.at(id).length(speed))
    }

    /// Returns how far the scene let it go.
    #[inline]
    fn push(&mut self, id: ThingId, offset: Vec3, blocked_by: Channels) -> Vec3 {
        let Some(entity) = self
            .state
            .entity_of(id)
            .filter(|_| is_sane(offset) && offset != Vec3::ZERO)
        else {
            return Vec3::ZERO;
        };
        Some(self.scene.move_by(self.world, entity, offset, blocked_by))
            .filter(|&went| is_sane(went))
            .unwrap_or_default()
    }

    fn tell_mover(&mut self, thing: ThingId, mover: Option<Mover>, arrived: bool) {
        if let Some(mover) = mover {
            self.enqueue(Work::MoveEnded {
                thing,
                mover,
                arrived,
            });
        }
    }

    /// Covers `offset` in `length`, in place of any dash that it is on.
    pub fn dash(
        &mut self,
        id: ThingId,
        mover: Mover,
        offset: Vec3,
        length: Time,
        through_actors: bool,
    ) -> Started {
        let since = self.now();
        let Some(motion) = self.motion(id) else {
            return Started::Failed;
        };
        motion.path.clear();
        if length == Time::ZERO {
            self.push(
                id,
                offset,
                if through_actors {
                    Channels::MOVEMENT
                } else {
                    SOLID
                },
            );
            self.scratch.has_jumped = true;
            return Started::Arrived;
        }
        let (velocity, ends) = (
            (offset / length.as_secs() as f32).clamp_length_max(MAX_EXTENT),
            since + length,
        );
        let replaced = motion.dash.replace(Dash {
            mover,
            velocity,
            since,
            ends,
            through_actors,
        });
        self.tell_mover(id, replaced.map(|dash| dash.mover), false);
        self.state
            .timers
            .schedule(ends, Phase::Wake, Timer::Arrival(id));
        self.note_motion_changed(id);
        Started::Moving
    }

    /// Stops whatever `mover` asked for, without telling it.
    pub fn stop_move(&mut self, id: ThingId, mover: Mover) {
        if let Some(motion) = self.motion(id) {
            motion.walk.take_if(|walk| walk.mover == mover);
            motion.dash.take_if(|dash| dash.mover == mover);
            motion.turn.take_if(|turn| turn.mover == mover);
            self.note_motion_changed(id);
        }
    }

    /// Fails every move of an actor that has died or is being despawned.
    pub fn halt(&mut self, id: ThingId) {
        if let Some(motion) = self.state.things.get_mut(id).and_then(Thing::motion_mut) {
            let (walk, dash, turn) = (motion.walk.take(), motion.dash.take(), motion.turn.take());
            for mover in [
                walk.map(|it| it.mover),
                dash.map(|it| it.mover),
                turn.map(|it| it.mover),
            ] {
                self.tell_mover(id, mover, false);
            }
        }
        self.note_motion_changed(id);
    }

    pub fn on_arrival(&mut self, id: ThingId) {
        let now = self.now();
        let Some(motion) = self.motion(id) else {
            return;
        };
        let is_due = |arrives: Option<Time>| arrives.is_some_and(|arrives| arrives <= now);
        let dash = motion
            .dash
            .take_if(|dash| dash.ends <= now)
            .map(|dash| dash.mover);
        let walk = motion
            .walk
            .take_if(|walk| is_due(walk.arrives))
            .map(|walk| walk.mover);
        let turn = motion
            .turn
            .take_if(|turn| is_due(turn.arrives))
            .map(|turn| turn.mover);
        [dash, walk, turn]
            .into_iter()
            .for_each(|mover| self.tell_mover(id, mover, true));
        self.note_motion_changed(id);
    }

    /// Returns where it is now.
    pub fn teleport(&mut self, id: ThingId, to: Vec3) -> Option<Vec3> {
        let thing = self
            .state
            .things
            .get_mut(id)
            .filter(|thing| thing.life != Life::Gone)?;
        self.scratch.has_jumped = true;
        let entity = thing.entity.0;
        if let Some(motion) = thing.motion_mut() {
            motion.path.clear();
            return self
                .scene
                .teleport(self.world, entity, to)
                .filter(|&at| is_sane(at));
        }
        thing.pose.as_mut()?.position = to;
        self.mark_stale(id, crate::sim::Stale::POSE);
        Some(to)
    }

    /// Works out an actor's motion to the end of the step.
    pub fn advance_actor(&mut self, id: ThingId) -> Option<()> {
        let (def, now, until) = (self.actor_def(id)?, self.now(), self.scratch.step_end);
        if let Some(dash) = &mut self.motion(id)?.dash {
            let (reached, velocity) = (until.min(dash.ends), dash.velocity);
            let seconds = (reached - std::mem::replace(&mut dash.since, reached)).as_secs() as f32;
            let blocked_by = if dash.through_actors {
                Channels::MOVEMENT
            } else {
                SOLID
            };
            self.push(id, velocity * seconds, blocked_by);
            let motion = self.motion(id)?;
            (motion.velocity, motion.moved_until) = (velocity, motion.moved_until.max(reached));
        }
        let thing = self.state.things.get(id)?;
        let (motion, steer, is_immobile) = (
            thing.motion()?,
            thing.controls.steer,
            self.is_immobile(thing),
        );
        let (from, walks, turns) = (
            motion.moved_until.max(now),
            motion.walk.is_some(),
            motion.turn.is_some(),
        );
        if from >= until {
            return None;
        }
        self.motion(id)?.moved_until = until;
        let seconds = (until - from).as_secs() as f32;
        let heading = match walks {
            true => self.advance_walk(id, def, from, is_immobile),
            false if is_immobile || steer == Vec3::ZERO => None,
            false => Some((
                steer,
                self.push(id, steer * (self.speed(id, def) * seconds), SOLID),
            )),
        };
        self.motion(id)?.velocity = heading.map_or(Vec3::ZERO, |(_, went)| {
            (went / seconds).clamp_length_max(MAX_EXTENT)
        });
        if turns {
            self.advance_turn(id, def, from, is_immobile);
        } else {
            self.turn_toward(id, def, heading?.0, seconds);
        }
        Some(())
    }
}
