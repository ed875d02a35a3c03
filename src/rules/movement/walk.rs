//! Walks actors along navigation paths.

use glam::Vec3;

use super::body::{self, SOLID, tolerance};
use super::{
    Started, TrailRecorder, Travel, arrival_time, motion_mut, report_arrival, report_failure,
    schedule_arrival,
};
use crate::base::handles::ObjectId;
use crate::base::scene::is_sane;
use crate::base::time::Time;
use crate::sim::Sim;
use crate::state::{Goal, Mover, Walk};

/// A walker gives up when, over this long, it gains less than [`LEAST_PROGRESS`].
const PATIENCE: Time = Time::from_millis(1500);
/// As a fraction of the distance that its speed allows.
const LEAST_PROGRESS: f32 = 0.05;
/// Below this fraction it has been held up, and may have been pushed off its path.
const GOOD_PROGRESS: f32 = 0.9;
/// A goal that has moved by this fraction of its distance gets a new path.
const REPATH_DRIFT: f32 = 0.2;
/// Bodies count as touching at this multiple of their radii, since a scene keeps them a little apart.
const TOUCHING: f32 = 1.02;

/// How one step of a walk ended.
enum Outcome {
    Walking,
    Arrived { distance_to_spare: f32 },
    Failed,
}

/// Starts a walk for the game, and returns whether there is a way. If there is, the game hears
/// exactly once how the walk ended.
pub(crate) fn order_walk(sim: &mut Sim<'_>, actor: ObjectId, goal: Goal, within: f32) -> bool {
    if !sim.reader().is_living_actor(actor) {
        return false;
    }
    if body::is_uncontrolled(sim, actor) {
        // A click is input, so ignoring it is no error: its walk just ends at once.
        report_failure(sim, actor, Mover::Game);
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
        report_failure(sim, actor, Mover::Game);
        sim.note_motion_changed(actor);
    }
}

/// Starts walking, in place of any walk that the actor is on. It arrives `within` that distance of
/// the goal's center, or when their bodies touch. `speed` replaces the actor's own.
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
            report_failure(sim, actor, replaced.mover);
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
        within = within.max((reader.radius(actor) + reader.radius(other)) * TOUCHING);
    }
    if sim.up.level(point - position).length() <= within + tolerance(point) {
        return Started::Arrived;
    }
    if speed.is_none() && body::actor_def(sim, actor).speed.is_none() {
        return Started::Failed;
    }
    if !find_path(sim, actor, position, point) {
        match walkable_substitute(sim, goal, position) {
            Some(substitute) if find_path(sim, actor, position, substitute) => point = substitute,
            _ => return Started::Failed,
        }
        goal = Goal::Point(point);
    }
    let now = sim.now();
    motion_mut(sim, actor).walk = Some(Walk {
        mover,
        goal,
        within,
        speed,
        planned_for: point,
        began: now,
        progress: (now, position),
        arrives: None,
    });
    Started::Moving
}

/// A point that nobody can stand on gives way to the nearest that they can.
fn walkable_substitute(sim: &Sim<'_>, goal: Goal, walker: Vec3) -> Option<Vec3> {
    let Goal::Point(point) = goal else {
        return None;
    };
    let reach = walker.distance(point) + tolerance(point);
    let nearest = sim.reader().project(point, reach);
    nearest.filter(|&nearest| nearest != point)
}

/// Replaces the actor's path. Returns whether there is one.
#[must_use]
fn find_path(sim: &mut Sim<'_>, actor: ObjectId, from: Vec3, to: Vec3) -> bool {
    let mut path = std::mem::take(&mut motion_mut(sim, actor).path);
    path.clear();
    let is_found = sim.scene.find_path(sim.world, from, to, &mut path);
    if !is_found || !path.iter().all(|&corner| is_sane(corner)) {
        path.clear();
    }
    path.reverse();
    let has_path = !path.is_empty();
    motion_mut(sim, actor).path = path;
    has_path
}

/// Works out a walk from the time `from` to the end of the step.
pub(super) fn advance(sim: &mut Sim<'_>, actor: ObjectId, walk: Walk, from: Time) -> Travel {
    if walk.arrives.is_some() {
        return Travel::default();
    }
    let speed = if body::is_held_back(sim, actor, walk.mover) {
        0.0
    } else {
        let own_speed = walk.speed.unwrap_or_else(|| body::speed(sim, actor));
        body::scaled(sim, actor, own_speed)
    };
    let until = sim.scratch.step_end;
    let stride = speed * (until - from).as_secs() as f32;
    let mut walker = Walker {
        actor,
        walk,
        speed,
        travel: Travel::default(),
        trail: TrailRecorder::begin(sim, actor, from, stride),
    };
    match walker.walk_for(sim, stride) {
        Outcome::Walking => motion_mut(sim, actor).walk = Some(walker.walk),
        Outcome::Arrived { distance_to_spare } => {
            let exact = until - Time::from_exact_secs((distance_to_spare / speed).into());
            let arrives = arrival_time(walk.began, exact).max(from);
            walker.walk.arrives = Some(arrives);
            let motion = motion_mut(sim, actor);
            motion.walk = Some(walker.walk);
            motion.moved_until = arrives;
            schedule_arrival(sim, actor, arrives);
        }
        Outcome::Failed => {
            motion_mut(sim, actor).walk = None;
            report_failure(sim, actor, walk.mover);
            sim.note_motion_changed(actor);
        }
    }
    walker.trail.finish(sim);
    walker.travel
}

/// One step of a walk, while it is worked out.
struct Walker {
    actor: ObjectId,
    walk: Walk,
    /// In units a second.
    speed: f32,
    travel: Travel,
    trail: TrailRecorder,
}

impl Walker {
    fn walk_for(&mut self, sim: &mut Sim<'_>, stride: f32) -> Outcome {
        let reader = sim.reader();
        let start = reader.position(self.actor);
        let (Some(start), Some(goal)) = (start, reader.goal_point(self.walk.goal)) else {
            return Outcome::Failed;
        };
        if self.speed <= 0.0 {
            // Being rooted is not being stuck, so it uses up no patience.
            self.walk.progress = (sim.scratch.step_end, start);
            return Outcome::Walking;
        }
        let drift = goal.distance_squared(self.walk.planned_for);
        let has_drifted = drift > REPATH_DRIFT * REPATH_DRIFT * goal.distance_squared(start);
        if has_drifted || motion_mut(sim, self.actor).path.is_empty() {
            if !find_path(sim, self.actor, start, goal) {
                return Outcome::Failed;
            }
            self.walk.planned_for = goal;
        }
        self.follow_path(sim, start, goal, stride)
    }

    /// Goes from corner to corner until it has covered `stride`, arrived, or been blocked.
    fn follow_path(
        &mut self,
        sim: &mut Sim<'_>,
        start: Vec3,
        goal: Vec3,
        mut stride: f32,
    ) -> Outcome {
        loop {
            let position = start + self.travel.displacement;
            let (corner, is_last) = match motion_mut(sim, self.actor).path[..] {
                // An actor has moved on since the path was found, so the last leg goes to where it is.
                [_] if matches!(self.walk.goal, Goal::Object(_)) => (goal, true),
                [last] => (last, true),
                [.., next] => (next, false),
                [] => unreachable!("a path keeps its last corner"),
            };
            let offset = sim.up.level(corner - position);
            let distance = offset.length();
            let remaining = distance - if is_last { self.walk.within } else { 0.0 };

            let has_reached = remaining <= tolerance(corner);
            if has_reached && is_last {
                self.snap_to(sim, corner);
                return Outcome::Arrived {
                    distance_to_spare: stride,
                };
            } else if has_reached {
                motion_mut(sim, self.actor).path.pop();
                self.walk.progress = (sim.scratch.step_end, position);
            } else if stride <= 0.0 {
                return self.check_progress(sim, position, corner);
            } else {
                let length = remaining.min(stride);
                let is_blocked = self.stride_toward(sim, corner, offset / distance, length);
                stride = if is_blocked { 0.0 } else { stride - length };
            }
        }
    }

    /// Returns whether something blocked it.
    fn stride_toward(
        &mut self,
        sim: &mut Sim<'_>,
        corner: Vec3,
        direction: Vec3,
        length: f32,
    ) -> bool {
        let moved = body::slide(sim, self.actor, direction * length, SOLID);
        self.travel.heading = direction;
        self.travel.displacement += moved;
        self.trail
            .add(sim, direction * length, moved, length / self.speed);

        let shortfall = length - moved.dot(direction);
        let is_blocked = shortfall > tolerance(corner) + 0.01 * length;
        if is_blocked && shortfall > 0.5 * length {
            // Everybody gives way to the right, so two who meet head on get past each other.
            let sidestep = direction.cross(sim.up.axis()) * shortfall;
            let moved = body::slide(sim, self.actor, sidestep, SOLID);
            self.travel.displacement += moved;
            self.trail.add(sim, moved, moved, 0.0);
        }
        is_blocked
    }

    /// Takes out the last of the rounding, so that a walk to a point stops exactly on it.
    fn snap_to(&self, sim: &mut Sim<'_>, point: Vec3) {
        if self.walk.within == 0.0
            && let Some(position) = sim.reader().position(self.actor)
        {
            body::slide(sim, self.actor, sim.up.level(point - position), SOLID);
        }
    }

    fn check_progress(&mut self, sim: &mut Sim<'_>, position: Vec3, corner: Vec3) -> Outcome {
        let (last_check, last_position) = self.walk.progress;
        let elapsed = sim.scratch.step_end - last_check;
        if elapsed < PATIENCE {
            return Outcome::Walking;
        }
        let gained = last_position.distance(corner) - position.distance(corner);
        let progress = gained / (self.speed * elapsed.as_secs() as f32);
        if progress.is_nan() || progress < LEAST_PROGRESS {
            return Outcome::Failed;
        }
        self.walk.progress = (sim.scratch.step_end, position);
        if progress < GOOD_PROGRESS {
            motion_mut(sim, self.actor).path.clear();
        }
        Outcome::Walking
    }
}
