//! Works out one step of a walk: along the path, or among other bodies if they are in the way.

use glam::Vec3;

use super::avoidance::{self, Stride};
use super::body::{self, SOLID, tolerance};
use super::{TrailRecorder, Travel, arrival, motion_mut, path};
use crate::base::events::MoveFailure;
use crate::base::handles::ObjectId;
use crate::base::scene::MAX_EXTENT;
use crate::base::time::Time;
use crate::sim::Sim;
use crate::state::{Goal, Walk};

/// One that is not avoiding others gives up when, over this long, it gains less than [`LEAST_PROGRESS`].
const PATIENCE: Time = Time::from_millis(1500);
/// As a fraction of the distance that its speed allows.
const LEAST_PROGRESS: f32 = 0.05;
/// Below this fraction it has been held up, and may have been pushed off its path.
const GOOD_PROGRESS: f32 = 0.9;
/// A goal that has moved by this fraction of its distance gets a new path.
const REPATH_DRIFT: f32 = 0.2;
/// How often a walker whose way has been clear looks ahead for bodies.
const LOOK_EVERY: Time = Time::from_millis(200);
/// How often one that is avoiding others finds its way back to its path.
const MEND_EVERY: Time = Time::from_millis(500);

/// How one step of a walk ended.
pub(super) enum Outcome {
    Walking,
    Arrived { distance_to_spare: f32 },
    Failed(MoveFailure),
}

/// One step of a walk, while it is worked out.
pub(super) struct Walker {
    pub actor: ObjectId,
    pub walk: Walk,
    /// In units a second.
    pub speed: f32,
    /// When this part of the walk begins. It ends with the step.
    pub from: Time,
    pub travel: Travel,
    pub trail: TrailRecorder,
}

/// The straight line from a walker to the next corner of its path.
#[derive(Clone, Copy)]
struct Leg {
    start: Vec3,
    corner: Vec3,
    /// Level, and of unit length.
    direction: Vec3,
    /// To the corner, or on the last leg to where it arrives.
    left: f32,
    is_last: bool,
}

/// Where a walk ends, as of this step.
#[derive(Clone, Copy)]
struct Finish {
    point: Vec3,
    /// How near on the map is near enough. `None` while it is too far above or below.
    reach: Option<f32>,
}

impl Walker {
    /// `stride` is the distance that its speed allows.
    #[inline]
    pub fn walk_for(&mut self, sim: &mut Sim<'_>, stride: f32) -> Outcome {
        let reader = sim.reader();
        let Some(start) = reader.position(self.actor) else {
            return Outcome::Failed(MoveFailure::Despawned);
        };
        let Some(goal) = reader.goal_point(self.walk.goal) else {
            return Outcome::Failed(MoveFailure::GoalGone);
        };
        if self.speed <= 0.0 {
            // Being rooted is not being stuck, so it uses up no patience. Others go round it.
            self.walk.progress = (sim.scratch.step_end, start);
            self.walk.avoidance = None;
            return Outcome::Walking;
        }
        let drift = goal.distance_squared(self.walk.planned_for);
        let has_drifted = drift > REPATH_DRIFT * REPATH_DRIFT * goal.distance_squared(start);
        let path_stamp = sim.scene.path_stamp();
        let is_stale = has_drifted || path_stamp != self.walk.path_stamp;
        if is_stale || motion_mut(sim, self.actor).path.is_empty() {
            if !path::find(sim, self.actor, start, goal) {
                return Outcome::Failed(MoveFailure::Unreachable);
            }
            self.walk.planned_for = goal;
            self.walk.path_stamp = path_stamp;
        }
        if self.walk.avoidance.is_some() {
            self.keep_path_in_reach(sim, start);
        }

        let path_end = motion_mut(sim, self.actor).path[0];
        let wanted = (self.walk.goal, self.walk.within);
        let finish = Finish {
            point: match self.walk.goal {
                // It has moved on since the path was found, so the last leg goes to where it is.
                Goal::Object(_) => goal,
                Goal::Point(_) => path_end,
            },
            reach: arrival::level_reach(sim, self.actor, wanted, [start, goal, path_end]),
        };
        self.follow_path(sim, start, finish, stride)
    }

    /// Goes from corner to corner until it has covered `stride`, arrived, or been blocked.
    #[inline]
    fn follow_path(
        &mut self,
        sim: &mut Sim<'_>,
        start: Vec3,
        finish: Finish,
        mut stride: f32,
    ) -> Outcome {
        let mut is_time_to_look = self.is_time_to_look(sim);
        loop {
            let leg = self.leg(sim, start + self.travel.displacement, finish);
            let has_reached = leg.left <= tolerance(leg.corner);
            if has_reached && leg.is_last && finish.reach.is_some() {
                self.snap_to(sim, leg.corner);
                return Outcome::Arrived {
                    distance_to_spare: stride,
                };
            } else if has_reached && !leg.is_last {
                motion_mut(sim, self.actor).path.pop();
                self.walk.progress = (sim.scratch.step_end, leg.start);
                continue;
            } else if has_reached || stride <= 0.0 {
                return self.check_progress(sim, leg, finish);
            }

            // Even in a crowd it tries the last stride straight, so as to stop exactly.
            let is_last_stride = leg.is_last && leg.left <= stride;
            let must_avoid = self.walk.avoidance.is_some()
                || avoidance::is_piled(sim, self.actor)
                || std::mem::take(&mut is_time_to_look) && self.sees_body_ahead(sim, leg, finish);
            if must_avoid && !is_last_stride {
                return self.step_among_bodies(sim, leg, finish, stride);
            }
            let length = leg.left.min(stride);
            let shortfall = self.stride_along(sim, leg, length);
            if shortfall <= tolerance(leg.corner) + 0.01 * length {
                stride -= length;
                continue;
            }

            // What it only brushes, it slides along.
            let is_held_up = shortfall > 0.5 * length;
            let rest = self.leg(sim, start + self.travel.displacement, finish);
            if rest.left > tolerance(rest.corner)
                && (must_avoid || is_held_up && self.has_met_body(sim, rest, finish, length))
            {
                let unused = stride - rest.start.distance(leg.start);
                return self.step_among_bodies(sim, rest, finish, unused.max(0.01 * stride));
            }
            if is_held_up {
                self.sidestep(sim, leg.direction, shortfall);
            }
            stride = 0.0;
        }
    }

    #[inline(always)]
    fn leg(&self, sim: &mut Sim<'_>, start: Vec3, finish: Finish) -> Leg {
        let (corner, is_last) = match motion_mut(sim, self.actor).path[..] {
            [_] => (finish.point, true),
            [.., next] => (next, false),
            [] => unreachable!("a path keeps its last corner"),
        };
        let offset = sim.up.level(corner - start);
        let distance = offset.length();
        let short_by = finish.reach.filter(|_| is_last).unwrap_or(0.0);
        Leg {
            start,
            corner,
            direction: offset / distance,
            left: distance - short_by,
            is_last,
        }
    }

    /// Returns how far short of `length` it was stopped.
    #[inline]
    fn stride_along(&mut self, sim: &mut Sim<'_>, leg: Leg, length: f32) -> f32 {
        let tried = leg.direction * length;
        let moved = body::slide(sim, self.actor, tried, SOLID);
        self.travel.heading = leg.direction;
        self.travel.displacement += moved;
        self.trail.add(sim, tried, moved, length / self.speed);
        length - moved.dot(leg.direction)
    }

    /// To the right, which gets it off what it has met square on.
    fn sidestep(&mut self, sim: &mut Sim<'_>, direction: Vec3, length: f32) {
        let offset = direction.cross(sim.up.axis()) * length;
        let moved = body::slide(sim, self.actor, offset, SOLID);
        self.travel.displacement += moved;
        self.trail.add(sim, moved, moved, 0.0);
    }

    /// Takes out the last of the rounding, so that a walk to a point stops exactly on it.
    fn snap_to(&self, sim: &mut Sim<'_>, point: Vec3) {
        if self.walk.within == 0.0
            && let Some(position) = sim.reader().position(self.actor)
        {
            body::slide(sim, self.actor, sim.up.level(point - position), SOLID);
        }
    }

    #[inline]
    fn check_progress(&mut self, sim: &mut Sim<'_>, leg: Leg, finish: Finish) -> Outcome {
        // It is not avoiding anybody in this step, or it would not be here.
        if self.walk.avoidance.take().is_some() {
            self.walk.progress = (sim.scratch.step_end, leg.start);
        }
        let (last_check, last_position) = self.walk.progress;
        let elapsed = sim.scratch.step_end - last_check;
        if elapsed < PATIENCE {
            return Outcome::Walking;
        }
        let gained = last_position.distance(leg.corner) - leg.start.distance(leg.corner);
        let progress = gained / (self.speed * elapsed.as_secs() as f32);
        if progress.is_nan() || progress < LEAST_PROGRESS {
            return Outcome::Failed(self.why_held_up(sim, leg, finish));
        }
        self.walk.progress = (sim.scratch.step_end, leg.start);
        if progress < GOOD_PROGRESS {
            motion_mut(sim, self.actor).path.clear();
        }
        Outcome::Walking
    }

    #[cold]
    fn why_held_up(&self, sim: &mut Sim<'_>, leg: Leg, finish: Finish) -> MoveFailure {
        if leg.is_last && finish.reach.is_none() {
            return MoveFailure::Unreachable;
        }
        let is_solid = !sim.reader().passes_through_actors(self.actor);
        let stride = self.stride(sim, leg, finish, 0.0);
        if is_solid && avoidance::touches_body(sim, &stride, 0.0) {
            MoveFailure::Blocked
        } else {
            MoveFailure::Stuck
        }
    }

    /// Going by the time since it set out, this needs no state.
    #[inline]
    fn is_time_to_look(&self, sim: &Sim<'_>) -> bool {
        let looks_until =
            |time: Time| (time - self.walk.began).as_flicks() / LOOK_EVERY.as_flicks();
        looks_until(self.from) != looks_until(sim.scratch.step_end)
    }

    #[inline(never)]
    fn sees_body_ahead(&self, sim: &mut Sim<'_>, leg: Leg, finish: Finish) -> bool {
        avoidance::avoids_others(sim, self.actor) && {
            let stride = self.stride(sim, leg, finish, 0.0);
            avoidance::foresees_collision(sim, &stride)
        }
    }

    /// Whether what stopped a stride of `length` is something to avoid.
    #[inline(never)]
    fn has_met_body(&self, sim: &mut Sim<'_>, leg: Leg, finish: Finish, length: f32) -> bool {
        avoidance::avoids_others(sim, self.actor) && {
            let stride = self.stride(sim, leg, finish, length);
            avoidance::touches_body(sim, &stride, length)
        }
    }

    /// Spends the rest of the step, in which it could cover `length`, on getting past others.
    #[inline(never)]
    fn step_among_bodies(
        &mut self,
        sim: &mut Sim<'_>,
        leg: Leg,
        finish: Finish,
        length: f32,
    ) -> Outcome {
        let stride = self.stride(sim, leg, finish, length);
        let (mut state, velocity) = match self.walk.avoidance {
            Some(state) => (state, motion_mut(sim, self.actor).velocity),
            None => {
                self.walk.progress = (sim.scratch.step_end, leg.start);
                (avoidance::begin(&stride), leg.direction * self.speed)
            }
        };
        let stepped = avoidance::step(sim, &stride, &mut state, sim.up.ground(velocity));
        let moved = stepped.displacement;
        self.travel.heading = stepped.heading;
        self.travel.displacement += moved;
        self.trail.add(sim, moved, moved, stride.seconds);
        match stepped.is_clear {
            Ok(false) => self.walk.avoidance = Some(state),
            Ok(true) => self.stop_avoiding(sim, leg.start + moved),
            Err(reason) => return Outcome::Failed(reason),
        }
        Outcome::Walking
    }

    fn stop_avoiding(&mut self, sim: &mut Sim<'_>, position: Vec3) {
        self.walk.avoidance = None;
        self.walk.progress = (sim.scratch.step_end, position);
        path::mend(sim, self.actor, position);
    }

    /// A walker that avoids others leaves its path, and a wall may then be between it and the next corner.
    #[inline(never)]
    fn keep_path_in_reach(&mut self, sim: &mut Sim<'_>, position: Vec3) {
        if !avoidance::avoids_others(sim, self.actor) {
            return self.stop_avoiding(sim, position);
        }
        let (last_check, last_position) = self.walk.progress;
        let radius = body::actor_def(sim, self.actor).radius;
        let has_moved = position.distance(last_position) > 0.25 * radius;
        if has_moved && sim.scratch.step_end - last_check >= MEND_EVERY {
            self.walk.progress = (sim.scratch.step_end, position);
            path::mend(sim, self.actor, position);
        }
        path::skip_passed_corners(sim, self.actor, position);
    }

    /// Describes a stride of `length` along a leg.
    fn stride(&self, sim: &Sim<'_>, leg: Leg, finish: Finish, length: f32) -> Stride {
        let reach = finish.reach.unwrap_or(0.0);
        let way = path::length(sim, self.actor, leg.start, finish.point);
        let (followed, point) = match self.walk.goal {
            Goal::Object(other) => (Some(other), None),
            Goal::Point(_) => (None, leg.is_last.then_some(finish.point)),
        };
        Stride {
            actor: self.actor,
            position: leg.start,
            radius: body::actor_def(sim, self.actor).radius,
            speed: self.speed.min(MAX_EXTENT),
            seconds: (length / self.speed).max(f32::MIN_POSITIVE),
            direction: sim.up.ground(leg.direction),
            to_corner: sim.up.level(leg.corner - leg.start).length(),
            leg_left: leg.left,
            way_left: (way - reach).max(leg.left),
            followed,
            destination: point.map(|point| (point, reach)),
        }
    }
}
