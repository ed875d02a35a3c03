//! Walks actors along navigation paths.

use glam::Vec3;

use super::{
    SOLID, Started, actor_def, arrival, is_held_back, is_uncontrolled, motion_mut, move_body,
    notify_mover, slack, speed_of,
};
use crate::base::handles::ObjectId;
use crate::base::scene::is_sane;
use crate::base::time::Time;
use crate::content::ActorDef;
use crate::rules::spawns;
use crate::sim::Sim;
use crate::state::{Goal, Mover, Phase, Timer, Walk};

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

/// Starts walking, in place of any walk that it is on. Bodies that touch are always near enough.
pub(crate) fn start_walk(
    sim: &mut Sim<'_>,
    id: ObjectId,
    mover: Mover,
    goal: Goal,
    within: f32,
    speed: Option<f32>,
) -> Started {
    if !mover.is_step() && motion_mut(sim, id).is_some() && is_uncontrolled(sim, id) {
        // A click is input, so that ignoring it is no error.
        if mover == Mover::Game {
            notify_mover(sim, id, Some(mover), false);
            return Started::Moving;
        }
        return Started::Failed;
    }
    let Some(motion) = motion_mut(sim, id) else {
        return Started::Failed;
    };
    // A step's walk only gives way to another step's, and is taken up again afterwards.
    let replaced = motion.walk.take().map(|walk| walk.mover);
    let failed = replaced.filter(|old| !(old.is_step() && mover.is_step()));
    notify_mover(sim, id, failed, false);
    let started = begin_walk(sim, id, mover, goal, within, speed).unwrap_or(Started::Failed);
    spawns::note_motion_changed(sim, id);
    started
}

fn begin_walk(
    sim: &mut Sim<'_>,
    id: ObjectId,
    mover: Mover,
    goal: Goal,
    within: f32,
    speed: Option<f32>,
) -> Option<Started> {
    let reader = sim.reader();
    let (position, mut point) = (reader.position(id)?, reader.goal_point(goal)?);
    let within = match goal {
        Goal::Object(other) => within.max((reader.radius(id) + reader.radius(other)) * 1.02),
        Goal::Point(_) => within,
    };
    if sim.up.level(point - position).length() <= within + slack(point) {
        return Some(Started::Arrived);
    }
    (speed.is_some() || actor_def(sim, id)?.speed.is_some()).then_some(())?;
    let mut goal = goal;
    if plan_path(sim, id, position, point).is_none() {
        // A point that nobody can stand on gives way to the nearest that they can.
        matches!(goal, Goal::Point(_)).then_some(())?;
        let reach = position.distance(point);
        point = (sim.reader().project(point, reach + slack(point))).filter(|&it| it != point)?;
        goal = Goal::Point(point);
        plan_path(sim, id, position, point)?;
    }
    let began = sim.now();
    motion_mut(sim, id)?.walk = Some(Walk {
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
fn plan_path(sim: &mut Sim<'_>, id: ObjectId, from: Vec3, to: Vec3) -> Option<()> {
    let path = &mut sim.state.objects.get_mut(id)?.motion_mut()?.path;
    path.clear();
    if !sim.scene.find_path(sim.world, from, to, path)
        || !path.iter().all(|&corner| is_sane(corner))
    {
        path.clear();
    }
    path.reverse();
    (!path.is_empty()).then_some(())
}

/// Returns the way that it is heading, and how far it went.
pub(super) fn advance_walk(
    sim: &mut Sim<'_>,
    id: ObjectId,
    def: &ActorDef,
    from: Time,
) -> Option<(Vec3, Vec3)> {
    let until = sim.scratch.step_end;
    let mut walk = motion_mut(sim, id)?
        .walk
        .filter(|walk| walk.arrives.is_none())?;
    let speed = if is_held_back(sim, id, walk.mover) {
        0.0
    } else {
        walk.speed.unwrap_or_else(|| speed_of(sim, id, def))
    };
    let (mut heading, mut went) = (Vec3::ZERO, Vec3::ZERO);
    let leg = walk_leg(
        sim,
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
        motion_mut(sim, id)?.moved_until = arrives;
        sim.state
            .timers
            .schedule(arrives, Phase::Wake, Timer::Arrival(id));
    }
    motion_mut(sim, id)?.walk = leg.is_some().then_some(walk);
    if leg.is_none() {
        notify_mover(sim, id, Some(walk.mover), false);
        spawns::note_motion_changed(sim, id);
    }
    (heading != Vec3::ZERO).then_some((heading, went))
}

/// `None` when the walk has failed.
fn walk_leg(
    sim: &mut Sim<'_>,
    id: ObjectId,
    walk: &mut Walk,
    speed: f32,
    mut stride: f32,
    heading: &mut Vec3,
    went: &mut Vec3,
) -> Option<Leg> {
    let (start, goal) = (
        sim.reader().position(id)?,
        sim.reader().goal_point(walk.goal)?,
    );
    let until = sim.scratch.step_end;
    if speed <= 0.0 {
        walk.progress = (until, start);
        return Some(Leg::Going);
    }
    let has_drifted =
        goal.distance_squared(walk.planned_for) > DRIFT * DRIFT * goal.distance_squared(start);
    if has_drifted || motion_mut(sim, id)?.path.is_empty() {
        plan_path(sim, id, start, goal)?;
        walk.planned_for = goal;
    }
    loop {
        let (up, position) = (sim.up, start + *went);
        let path = &mut motion_mut(sim, id)?.path;
        let is_last = path.len() == 1;
        let corner = if is_last && matches!(walk.goal, Goal::Object(_)) {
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
                snap_to_goal(sim, id, corner, walk.within);
                return Some(Leg::Arrived(stride));
            }
            path.pop();
            walk.progress = (until, position);
            continue;
        }
        if stride <= 0.0 {
            return check_progress(sim, id, walk, speed, position, corner);
        }
        let (direction, length) = (offset / distance, needed.min(stride));
        let gained = move_body(sim, id, direction * length, SOLID);
        (*heading, *went, stride) = (direction, *went + gained, stride - length);
        let short = length - gained.dot(direction);
        if short > slack(corner) + 0.01 * length {
            // Everybody gives way to the right, so two who meet head on get past each other.
            if short > 0.5 * length {
                *went += move_body(sim, id, direction.cross(up.axis()) * short, SOLID);
            }
            stride = 0.0;
        }
    }
}

/// Takes out the last of the rounding, so that a walk to a point stops exactly on it.
fn snap_to_goal(sim: &mut Sim<'_>, id: ObjectId, point: Vec3, within: f32) {
    if let Some(position) = sim.reader().position(id).filter(|_| within == 0.0) {
        move_body(sim, id, sim.up.level(point - position), SOLID);
    }
}

fn check_progress(
    sim: &mut Sim<'_>,
    id: ObjectId,
    walk: &mut Walk,
    speed: f32,
    position: Vec3,
    corner: Vec3,
) -> Option<Leg> {
    let (until, (since, then)) = (sim.scratch.step_end, walk.progress);
    if until - since >= PATIENCE {
        let share = (then.distance(corner) - position.distance(corner))
            / (speed * (until - since).as_secs() as f32);
        (share >= LEAST_PROGRESS).then_some(())?;
        walk.progress = (until, position);
        // It has been held up, and may have been pushed off its path.
        if share < 0.9 {
            motion_mut(sim, id)?.path.clear();
        }
    }
    Some(Leg::Going)
}
