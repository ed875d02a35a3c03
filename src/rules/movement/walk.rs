//! Starts, stops and advances walks.

use super::walker::{Outcome, Walker};
use super::{
    Started, TrailRecorder, Travel, arrival, arrival_time, body, motion_mut, path, report_arrival,
    report_reason, schedule_arrival,
};
use crate::base::events::MoveFailure;
use crate::base::handles::ObjectId;
use crate::base::time::Time;
use crate::sim::Sim;
use crate::state::{Goal, Mover, Walk};

/// Starts a walk for the game, and returns whether there is a way. If there is, the game hears
/// exactly once how the walk ended.
pub(crate) fn order_walk(sim: &mut Sim<'_>, actor: ObjectId, goal: Goal, within: f32) -> bool {
    if !sim.reader().is_living_actor(actor) {
        return false;
    }
    if body::is_uncontrolled(sim, actor) {
        // A click is input, so ignoring it is no error: its walk just ends at once.
        report_reason(sim, actor, Mover::Game, MoveFailure::Uncontrolled);
        return true;
    }
    let started = start_walk(sim, actor, Mover::Game, goal, within, None);
    if started == Started::Arrived {
        report_arrival(sim, actor, Mover::Game);
    }
    started != Started::Failed
}

/// Stops the walk that the game asked for, if the actor is still on it.
pub(crate) fn cancel_order(sim: &mut Sim<'_>, actor: ObjectId) {
    let walk = &mut motion_mut(sim, actor).walk;
    if walk.take_if(|walk| walk.mover == Mover::Game).is_some() {
        report_reason(sim, actor, Mover::Game, MoveFailure::Stopped);
        sim.note_motion_changed(actor);
    }
}

/// Starts walking, in place of any walk that the actor is on. It arrives `within` that distance of
/// the goal's center, along the way, or when their bodies touch. `speed` replaces the actor's own.
pub(crate) fn start_walk(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    mover: Mover,
    goal: Goal,
    within: f32,
    speed: Option<f32>,
) -> Started {
    if !sim.reader().is_living_actor(actor) || !mover.is_step() && body::is_uncontrolled(sim, actor)
    {
        return Started::Failed;
    }
    if let Some(replaced) = motion_mut(sim, actor).walk.take() {
        // A step's walk only gives way to another step's, and starts again afterwards.
        let is_suspended = replaced.mover.is_step() && mover.is_step();
        if !is_suspended {
            report_reason(sim, actor, replaced.mover, MoveFailure::Replaced);
        }
    }
    let started = set_out(sim, actor, mover, goal, within, speed);
    sim.note_motion_changed(actor);
    started
}

fn set_out(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    mover: Mover,
    mut goal: Goal,
    mut within: f32,
    speed: Option<f32>,
) -> Started {
    let reader = sim.reader();
    let (Some(position), Some(mut point)) = (reader.position(actor), reader.goal_point(goal))
    else {
        return Started::Failed;
    };
    if let Goal::Object(other) = goal {
        within = within.max(arrival::touching(sim, actor, other));
    }
    if arrival::is_there(sim, actor, (goal, within), position, point) {
        return Started::Arrived;
    }
    if speed.is_none() && body::actor_def(sim, actor).speed.is_none() {
        return Started::Failed;
    }
    if !path::find(sim, actor, position, point) {
        match path::walkable_substitute(sim, actor, position, goal) {
            Some(substitute) if path::find(sim, actor, position, substitute) => point = substitute,
            _ => return Started::Failed,
        }
        goal = Goal::Point(point);
    }
    let now = sim.now();
    let path_stamp = sim.scene.path_stamp();
    motion_mut(sim, actor).walk = Some(Walk {
        mover,
        goal,
        within,
        speed,
        planned_for: point,
        began: now,
        progress: (now, position),
        arrives: None,
        path_stamp,
        avoidance: None,
    });
    Started::Moving
}

/// Works out a walk from the time `from` to the end of the step.
pub(super) fn advance(sim: &mut Sim<'_>, actor: ObjectId, from: Time) -> Travel {
    let motion = motion_mut(sim, actor);
    let link = motion.link;
    // A walk is large, so it is copied once, to where it is worked on.
    let mut walker = Walker {
        actor,
        walk: *motion.walk.as_ref().expect("it is walking"),
        speed: 0.0,
        from,
        travel: Travel::default(),
        trail: TrailRecorder::idle(actor),
    };
    let Walk { mover, began, .. } = walker.walk;
    if walker.walk.arrives.is_some()
        || link.is_some_and(|link| super::links::take_if_reached(sim, actor, &walker.walk, link))
    {
        return Travel::default();
    }
    if !body::is_held_back(sim, actor, mover) {
        let own_speed = walker.walk.speed.unwrap_or_else(|| body::speed(sim, actor));
        walker.speed = body::scaled(sim, actor, own_speed);
    }
    let speed = walker.speed;
    let until = sim.scratch.step_end;
    let stride = speed * (until - from).as_secs() as f32;
    walker.trail = TrailRecorder::begin(sim, actor, from, stride);
    match walker.walk_for(sim, stride) {
        Outcome::Walking => motion_mut(sim, actor).walk = Some(walker.walk),
        Outcome::Arrived { distance_to_spare } => {
            let exact = until - Time::from_exact_secs((distance_to_spare / speed).into());
            let arrives = arrival_time(began, exact).max(from);
            walker.walk.arrives = Some(arrives);
            walker.walk.avoidance = None;
            let motion = motion_mut(sim, actor);
            motion.walk = Some(walker.walk);
            motion.moved_until = arrives;
            schedule_arrival(sim, actor, arrives);
        }
        Outcome::Failed(reason) => {
            motion_mut(sim, actor).walk = None;
            report_reason(sim, actor, mover, reason);
            sim.note_motion_changed(actor);
        }
    }
    walker.trail.finish(sim);
    walker.travel
}
