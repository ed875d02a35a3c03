//! Lays the trails of fast actors, and takes them back along those when they meet something.

use glam::Vec3;

use super::{body, dash, motion_mut};
use crate::base::handles::ObjectId;
use crate::base::scene::Channels;
use crate::base::time::Time;
use crate::rules::spawns;
use crate::sim::{Crossing, Sim, Swing};

/// Records one actor's slides as they are made. For one that is not fast it does nothing.
pub(super) struct TrailRecorder {
    actor: ObjectId,
    /// Where it has got to, and when. `None` if it is not fast.
    end: Option<(Vec3, Time)>,
}

impl TrailRecorder {
    /// One that records nothing.
    pub fn idle(actor: ObjectId) -> Self {
        Self { actor, end: None }
    }

    /// Before an actor tries to cover `distance`, from the time `from` on.
    #[inline]
    pub fn begin(sim: &mut Sim<'_>, actor: ObjectId, from: Time, distance: f32) -> Self {
        let is_fast = sim.is_fast(actor, distance);
        let position = is_fast.then(|| sim.reader().position(actor)).flatten();
        if let Some(position) = position {
            sim.scratch.space.trails.begin(actor, from, position);
        }
        Self {
            actor,
            end: position.map(|position| (position, from)),
        }
    }

    /// It has tried to slide by `tried` in so many seconds, and the scene has `moved` it so far.
    #[inline]
    pub fn add(&mut self, sim: &mut Sim<'_>, tried: Vec3, moved: Vec3, seconds: f32) {
        let Some((position, time)) = self.end else {
            return;
        };
        let trails = &mut sim.scratch.space.trails;
        let after = |fraction: f32| time + Time::from_exact_secs((seconds * fraction).into());
        // It went straight at full speed until it touched whatever it then slid along.
        let lost = tried - moved;
        if lost.length() > body::tolerance(position) && lost.dot(tried) > 0.0 {
            let straight = 1.0 - body::remainder_after_contact(tried, lost);
            trails.extend(self.actor, after(straight), position + tried * straight);
        }
        trails.extend(self.actor, after(1.0), position + moved);
        self.end = Some((position + moved, after(1.0)));
    }

    #[inline]
    pub fn finish(self, sim: &mut Sim<'_>) {
        if self.end.is_some() {
            spawns::predict_for_actor(sim, self.actor);
        }
    }
}

/// An actor has turned from one facing to another, and any zones that it carries with it. A turn
/// that takes no time has no path.
#[inline]
pub(super) fn record_swing(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    facings: [Vec3; 2],
    from: Time,
    until: Time,
) {
    let may_carry_zones =
        !sim.state.index.zones.is_empty() && !sim.state.objects[actor].spawns.is_empty();
    if may_carry_zones && from < until {
        let degrees = sim.up.angle_between(facings[0], facings[1]) as f32;
        sim.scratch.space.trails.set_swing(
            actor,
            Swing {
                from,
                until,
                degrees,
            },
        );
        spawns::predict_for_auras(sim, actor);
    }
}

/// A dash starts from where a walker has got to, which is ahead of the clock. If there is something
/// to meet on the way there, it starts from where the walker is now, so that none of that is skipped.
pub(super) fn rewind_before_dash(sim: &mut Sim<'_>, actor: ObjectId) {
    dash::rewind(sim, actor);
    let is_its_own = |crossing: &Crossing| crossing.body == actor || crossing.carrier == actor;
    if !sim.trail(actor).is_empty() && sim.scratch.space.crossings.iter().any(is_its_own) {
        rewind(sim, actor);
    }
}

/// The time of a predicted crossing has come. If it is real, those who meet are put back to where
/// they are at this instant, so that a mine's blast finds whoever set it off.
pub(crate) fn on_crossing(sim: &mut Sim<'_>, index: u32) {
    let crossing = sim.scratch.space.crossings[index as usize];
    let Some(meeting) = spawns::confirm_crossing(sim, crossing) else {
        return;
    };
    for id in [crossing.carrier, crossing.body] {
        if sim.reader().is_living_actor(id) {
            rewind(sim, id);
        } else if !sim.trail(id).is_empty() {
            spawns::rewind_flight(sim, id);
        }
    }
    spawns::meet(sim, meeting);
}

/// It goes on from there once this instant's deadlines have run. A body that the game walks stays
/// where the game put it.
fn rewind(sim: &mut Sim<'_>, actor: ObjectId) {
    let now = sim.now();
    let offset = sim.trail(actor).offset_at(now);
    let motion = motion_mut(sim, actor);
    if offset == Vec3::ZERO || motion.tracking.velocity != Vec3::ZERO {
        return;
    }
    if motion.dash.is_some() {
        return dash::rewind(sim, actor);
    }
    if motion.leap.is_some() || motion.root_moved.is_some() {
        // These are not worked out twice, so it stays at most a step ahead.
        return;
    }
    motion.moved_until = now;
    motion.path.clear();
    if let Some(walk) = &mut motion.walk {
        walk.arrives = None;
    }
    body::slide(sim, actor, offset, Channels::empty());
    sim.scratch.space.trails.forget(actor);
    sim.note_position(actor);
    sim.note_motion_changed(actor);
}
