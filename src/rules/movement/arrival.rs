//! How near a walker must come to its goal, with height counted.

use glam::Vec3;

use super::{body, path};
use crate::base::handles::ObjectId;
use crate::base::scene::Channels;
use crate::sim::Sim;
use crate::state::Goal;

/// Bodies count as touching at this multiple of their radii, since a scene keeps them a little apart.
const TOUCHING: f32 = 1.02;

/// The distance between centers at which two bodies touch.
pub(super) fn touching(sim: &Sim<'_>, actor: ObjectId, other: ObjectId) -> f32 {
    let reader = sim.reader();
    (reader.radius(actor) + reader.radius(other)) * TOUCHING
}

/// Whether an actor at `position` need not walk at all. The goal is at `point`.
pub(super) fn is_there(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    (goal, within): (Goal, f32),
    position: Vec3,
    point: Vec3,
) -> bool {
    let slack = body::tolerance(point);
    let straight = sim.up.level(point - position).length();
    if straight > within + slack {
        return false;
    }
    let way = path::measure(sim, actor, position, point).or_else(|| {
        let substitute = path::walkable_substitute(sim, actor, position, goal)?;
        path::measure(sim, actor, position, substitute)
    });
    let path_end = way.map_or(point, |way| way.end);
    let Some(reach) = level_reach(sim, actor, (goal, within), [position, point, path_end]) else {
        return false;
    };
    let is_by_path = way.is_some_and(|way| way.is_straight || way.length <= reach + slack);
    // A path keeps clear of walls and may be missing off the mesh, so it overstates the way between
    // two who are side by side.
    let is_beside = straight <= slack
        || matches!(goal, Goal::Object(other) if straight <= touching(sim, actor, other));
    let is_in_the_open = || sim.reader().is_clear(position, point, Channels::MOVEMENT);
    straight <= reach + slack && (is_by_path || (is_beside || way.is_none()) && is_in_the_open())
}

/// How near on the map a walker must come to be `within` that distance of its goal. It is `None`
/// while the goal is too far above or below for any place to be near enough.
///
/// `goal_point` is where the goal is, and `path_end` is where the scene's path to it ends.
#[inline]
pub(super) fn level_reach(
    sim: &Sim<'_>,
    actor: ObjectId,
    (goal, within): (Goal, f32),
    [position, goal_point, path_end]: [Vec3; 3],
) -> Option<f32> {
    let (other, end) = match goal {
        Goal::Object(other) if sim.state.is_actor(other) => (Some(other), goal_point),
        // Anything else stands for the place on the ground that the scene leads to.
        _ => (None, path_end),
    };
    let apart = sim.up.height(end - position).abs();
    if apart <= body::tolerance(end) {
        return Some(within);
    }
    match other {
        Some(other) => reach_to_actor(sim, actor, other, within, apart),
        None => reach_to_place(sim, actor, within, apart),
    }
}

/// Their centers are so far `apart` in height.
fn reach_to_actor(
    sim: &Sim<'_>,
    actor: ObjectId,
    other: ObjectId,
    within: f32,
    apart: f32,
) -> Option<f32> {
    let heights = [actor, other].map(|id| body::height(sim, id));
    // On one floor, the center of a tall body is above that of a short one.
    let rise = apart - (heights[0] - heights[1]).abs() / 2.0;
    let reach = level_part(within, rise);
    let can_touch = apart < (heights[0] + heights[1]) / 2.0;
    if can_touch {
        Some(touching(sim, actor, other).max(reach.unwrap_or(0.0)))
    } else {
        reach
    }
}

/// A place anywhere from under its feet to over its head is on its own floor.
fn reach_to_place(sim: &Sim<'_>, actor: ObjectId, within: f32, apart: f32) -> Option<f32> {
    let own_floor = body::height(sim, actor) / 2.0 + body::actor_def(sim, actor).radius;
    // One with no body gives no measure of what a floor is.
    if apart <= own_floor || own_floor == 0.0 {
        Some(within)
    } else {
        level_part(within, apart)
    }
}

/// What is left of a distance on the map, after `rise` of it has gone on height.
fn level_part(distance: f32, rise: f32) -> Option<f32> {
    if rise <= 0.0 {
        return Some(distance);
    }
    (rise <= distance).then(|| (distance * distance - rise * rise).sqrt())
}
