//! Moves actors through the scene: steering, dashes, walks along paths, and turns.
//!
//! Motion is worked out to the end of the step before the step's deadlines run, so they see that
//! step's poses. An arrival becomes a deadline at its own time.

mod dash;
mod turn;
mod walk;

use glam::Vec3;

pub(crate) use dash::Manner;

use crate::content::{ActorDef, TagRule};
use crate::handles::ThingId;
use crate::scene::{Channels, MAX_EXTENT, is_sane};
use crate::sim::{Sim, Work};
use crate::state::{Life, Motion, Mover, Thing};
use crate::time::Time;

/// What came of asking for a move. Only after `Moving` does its mover hear more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Started {
    Moving,
    Arrived,
    Failed,
}

const SOLID: Channels = Channels::MOVEMENT.union(Channels::ACTORS);

/// Rounding in a distance, as a share of the coordinates.
const ROUNDING: f32 = 1e-6;
/// Rounding in the time of an arrival: a tenth of a millisecond.
const TIME_ROUNDING: Time = Time::from_hz(10_000);

fn slack(point: Vec3) -> f32 {
    ROUNDING * (10.0 + point.abs().max_element())
}

/// Makes a move last whole milliseconds, as every other duration does. It rounds up, since an
/// earlier time may lie in a step that is over, and to at least one, so that moves which start
/// each other cannot stop the clock.
fn arrival(began: Time, exact: Time) -> Time {
    let length = (exact - began - TIME_ROUNDING).as_flicks();
    began + Time::from_millis(length.div_ceil(Time::from_millis(1).as_flicks()).max(1))
}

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
    fn is_ruled(&self, id: ThingId, says: impl Fn(&TagRule) -> bool) -> bool {
        let mut rules = self.defs.tag_rules.iter();
        (self.state.things.get(id))
            .is_some_and(|thing| rules.any(|rule| says(rule) && thing.tags.has(rule.tag)))
    }

    /// Whether only steps may move it.
    #[inline]
    fn is_uncontrolled(&self, id: ThingId) -> bool {
        self.is_ruled(id, |rule| rule.uncontrolled)
    }

    /// Whether a walk that `mover` asked for must wait. Steering counts as the game's.
    #[inline]
    fn is_held_back(&self, id: ThingId, mover: Mover) -> bool {
        self.is_ruled(id, |rule| {
            rule.immobile || rule.uncontrolled && !mover.is_step()
        })
    }

    /// Where its controls steer it, if they count.
    pub fn steering(&self, id: ThingId) -> Vec3 {
        let thing = self.state.things.get(id);
        (thing.filter(|_| !self.is_uncontrolled(id))).map_or(Vec3::ZERO, |it| it.controls.steer)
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

    /// Stops whatever `mover` asked for, without telling it.
    pub fn stop_move(&mut self, id: ThingId, mover: Mover) {
        let dash = self.motion(id).and_then(|motion| motion.dash);
        if dash.is_some_and(|dash| dash.mover == mover) {
            self.rewind_dash(id);
        }
        if let Some(motion) = self.motion(id) {
            motion.walk.take_if(|walk| walk.mover == mover);
            motion.dash.take_if(|dash| dash.mover == mover);
            motion.turn.take_if(|turn| turn.mover == mover);
            self.note_motion_changed(id);
        }
    }

    /// Fails every move of an actor that has died or is being despawned.
    pub fn halt(&mut self, id: ThingId) {
        if self.state.present(id).is_some() {
            self.rewind_dash(id);
        }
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
        let blocked = motion.dash.take_if(|dash| is_due(dash.blocked));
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
        // It has stood still since, so the rest of the step is free for whatever comes next.
        let is_still = motion.walk.is_none() && motion.velocity == Vec3::ZERO;
        if walk.is_some() || turn.is_some() && is_still {
            motion.moved_until = now;
        }
        if let Some(dash) = blocked {
            self.cut_dash(dash.mover, true);
        }
        [dash, walk, turn]
            .into_iter()
            .for_each(|mover| self.tell_mover(id, mover, true));
        self.note_motion_changed(id);
    }

    /// Returns where it is now.
    pub fn teleport(&mut self, id: ThingId, to: Vec3) -> Option<Vec3> {
        self.state.present(id)?;
        self.rewind_dash(id);
        self.rewind_flight(id);
        self.note_jump(id);
        let thing = self.state.things.get_mut(id)?;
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
        self.scan_zone(id);
        Some(to)
    }

    /// Works out an actor's motion to the end of the step.
    pub fn advance_actor(&mut self, id: ThingId) -> Option<()> {
        let (def, now, until) = (self.actor_def(id)?, self.now(), self.scratch.step_end);
        // Whatever follows a dash catches up with the step when the dash ends.
        if let Some(dash) = self.motion(id)?.dash {
            return self.advance_dash(id, dash);
        }
        let thing = self.state.things.get(id)?;
        let (motion, steer) = (thing.motion()?, thing.controls.steer);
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
            true => self.advance_walk(id, def, from),
            false if steer == Vec3::ZERO || self.is_held_back(id, Mover::Game) => None,
            false => Some((
                steer,
                self.push(id, steer * (self.speed(id, def) * seconds), SOLID),
            )),
        };
        self.motion(id)?.velocity = heading.map_or(Vec3::ZERO, |(_, went)| {
            (went / seconds).clamp_length_max(MAX_EXTENT)
        });
        if turns {
            self.advance_turn(id, def, from);
        } else {
            self.turn_toward(id, def, heading?.0, seconds);
        }
        Some(())
    }
}
