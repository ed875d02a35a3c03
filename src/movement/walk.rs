//! Walks actors along navigation paths.

use glam::Vec3;

use super::{SOLID, Started, arrival, slack};
use crate::content::ActorDef;
use crate::handles::ThingId;
use crate::scene::is_sane;
use crate::sim::Sim;
use crate::state::{Goal, Mover, Phase, Timer, Walk};
use crate::time::Time;

/// A walker gives up when, over this long, it gains less than [`LEAST_PROGRESS`] of what its speed allows.
const PATIENCE: Time = Time::from_millis(1500);
const LEAST_PROGRESS: f32 = 0.05;
/// A goal that has moved by this share of its distance is planned for again.
const DRIFT: f32 = 0.2;

/// How one step of a walk ended.
enum Leg {
    Going,
    /// With this much of the step's distance to spare.
    Arrived(f32),
}

impl Sim<'_> {
    /// Starts walking, in place of any walk that it is on. Bodies that touch are always near enough.
    pub fn walk(
        &mut self,
        id: ThingId,
        mover: Mover,
        goal: Goal,
        within: f32,
        speed: Option<f32>,
    ) -> Started {
        if !mover.is_step() && self.motion(id).is_some() && self.is_uncontrolled(id) {
            // A click is input, so that ignoring it is no error.
            if mover == Mover::Game {
                self.tell_mover(id, Some(mover), false);
                return Started::Moving;
            }
            return Started::Failed;
        }
        let Some(motion) = self.motion(id) else {
            return Started::Failed;
        };
        // A step's walk only gives way to another step's, and is taken up again afterwards.
        let replaced = motion.walk.take().map(|walk| walk.mover);
        let failed = replaced.filter(|old| !(old.is_step() && mover.is_step()));
        self.tell_mover(id, failed, false);
        let started = self
            .begin_walk(id, mover, goal, within, speed)
            .unwrap_or(Started::Failed);
        self.note_motion_changed(id);
        started
    }

    fn begin_walk(
        &mut self,
        id: ThingId,
        mover: Mover,
        goal: Goal,
        within: f32,
        speed: Option<f32>,
    ) -> Option<Started> {
        let look = self.look();
        let (position, mut point) = (look.position(id)?, look.goal_point(goal)?);
        let within = match goal {
            Goal::Thing(other) => within.max((look.radius(id) + look.radius(other)) * 1.02),
            Goal::Point(_) => within,
        };
        if self.up.level(point - position).length() <= within + slack(point) {
            return Some(Started::Arrived);
        }
        (speed.is_some() || self.actor_def(id)?.speed.is_some()).then_some(())?;
        let mut goal = goal;
        if self.plan(id, position, point).is_none() {
            // A point that nobody can stand on gives way to the nearest that they can.
            matches!(goal, Goal::Point(_)).then_some(())?;
            let reach = position.distance(point);
            point = (self.look().project(point, reach + slack(point))).filter(|&it| it != point)?;
            goal = Goal::Point(point);
            self.plan(id, position, point)?;
        }
        let began = self.now();
        self.motion(id)?.walk = Some(Walk {
            mover,
            goal,
            within,
            speed,
            planned_for: point,
            began,
            progress: (began, position),
            arrives: None,
        });
        Some(Started::Moving)
    }

    /// `None` when there is no path.
    fn plan(&mut self, id: ThingId, from: Vec3, to: Vec3) -> Option<()> {
        let path = &mut self.state.things.get_mut(id)?.motion_mut()?.path;
        path.clear();
        if !self.scene.find_path(self.world, from, to, path)
            || !path.iter().all(|&corner| is_sane(corner))
        {
            path.clear();
        }
        path.reverse();
        (!path.is_empty()).then_some(())
    }

    /// Returns the way that it is heading, and how far it went.
    pub(super) fn advance_walk(
        &mut self,
        id: ThingId,
        def: &ActorDef,
        from: Time,
    ) -> Option<(Vec3, Vec3)> {
        let until = self.scratch.step_end;
        let mut walk = self
            .motion(id)?
            .walk
            .filter(|walk| walk.arrives.is_none())?;
        let speed = if self.is_held_back(id, walk.mover) {
            0.0
        } else {
            walk.speed.unwrap_or_else(|| self.speed(id, def))
        };
        let (mut heading, mut went) = (Vec3::ZERO, Vec3::ZERO);
        let leg = self.walk_leg(
            id,
            &mut walk,
            speed,
            speed * (until - from).as_secs() as f32,
            &mut heading,
            &mut went,
        );
        if let Some(Leg::Arrived(spare)) = leg {
            let exact = until - Time::from_exact_secs((spare / speed).into());
            let arrives = arrival(walk.began, exact).max(from);
            walk.arrives = Some(arrives);
            self.motion(id)?.moved_until = arrives;
            self.state
                .timers
                .schedule(arrives, Phase::Wake, Timer::Arrival(id));
        }
        self.motion(id)?.walk = leg.is_some().then_some(walk);
        if leg.is_none() {
            self.tell_mover(id, Some(walk.mover), false);
            self.note_motion_changed(id);
        }
        (heading != Vec3::ZERO).then_some((heading, went))
    }

    /// `None` when the walk has failed.
    fn walk_leg(
        &mut self,
        id: ThingId,
        walk: &mut Walk,
        speed: f32,
        mut stride: f32,
        heading: &mut Vec3,
        went: &mut Vec3,
    ) -> Option<Leg> {
        let (start, goal) = (
            self.look().position(id)?,
            self.look().goal_point(walk.goal)?,
        );
        let until = self.scratch.step_end;
        if speed <= 0.0 {
            walk.progress = (until, start);
            return Some(Leg::Going);
        }
        let has_drifted =
            goal.distance_squared(walk.planned_for) > DRIFT * DRIFT * goal.distance_squared(start);
        if has_drifted || self.motion(id)?.path.is_empty() {
            self.plan(id, start, goal)?;
            walk.planned_for = goal;
        }
        loop {
            let (up, position) = (self.up, start + *went);
            let path = &mut self.motion(id)?.path;
            let is_last = path.len() == 1;
            let corner = if is_last && matches!(walk.goal, Goal::Thing(_)) {
                goal
            } else {
                *path.last()?
            };
            let offset = up.level(corner - position);
            let distance = offset.length();
            let needed = if is_last {
                distance - walk.within
            } else {
                distance
            };
            if needed <= slack(corner) {
                if is_last {
                    self.land(id, corner, walk.within);
                    return Some(Leg::Arrived(stride));
                }
                path.pop();
                walk.progress = (until, position);
                continue;
            }
            if stride <= 0.0 {
                return self.check_progress(id, walk, speed, position, corner);
            }
            let (direction, length) = (offset / distance, needed.min(stride));
            let gained = self.push(id, direction * length, SOLID);
            (*heading, *went, stride) = (direction, *went + gained, stride - length);
            let short = length - gained.dot(direction);
            if short > slack(corner) + 0.01 * length {
                // Everybody gives way to the right, so two who meet head on get past each other.
                if short > 0.5 * length {
                    *went += self.push(id, direction.cross(up.axis()) * short, SOLID);
                }
                stride = 0.0;
            }
        }
    }

    /// Takes out the last of the rounding, so that a walk to a point stops exactly on it.
    fn land(&mut self, id: ThingId, point: Vec3, within: f32) {
        if let Some(position) = self.look().position(id).filter(|_| within == 0.0) {
            self.push(id, self.up.level(point - position), SOLID);
        }
    }

    fn check_progress(
        &mut self,
        id: ThingId,
        walk: &mut Walk,
        speed: f32,
        position: Vec3,
        corner: Vec3,
    ) -> Option<Leg> {
        let (until, (since, then)) = (self.scratch.step_end, walk.progress);
        if until - since >= PATIENCE {
            let share = (then.distance(corner) - position.distance(corner))
                / (speed * (until - since).as_secs() as f32);
            (share >= LEAST_PROGRESS).then_some(())?;
            walk.progress = (until, position);
            // It has been held up, and may have been pushed off its path.
            if share < 0.9 {
                self.motion(id)?.path.clear();
            }
        }
        Some(Leg::Going)
    }
}
