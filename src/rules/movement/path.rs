//! Finds and mends the path that a walker follows.

use glam::Vec3;

use super::body::{self, tolerance};
use super::motion_mut;
use crate::base::handles::ObjectId;
use crate::base::scene::{Up, is_sane};
use crate::base::terrain::Agent;
use crate::sim::Sim;
use crate::state::Goal;

/// A path is mended as far as its first corner beyond this many radii.
const MENDED_RADII: f32 = 12.0;

fn agent(sim: &Sim<'_>, actor: ObjectId) -> Agent {
    Agent::new(body::actor_def(sim, actor).radius, body::height(sim, actor))
}

/// Replaces the actor's path. Returns whether there is one.
#[must_use]
pub(super) fn find(sim: &mut Sim<'_>, actor: ObjectId, from: Vec3, to: Vec3) -> bool {
    motion_mut(sim, actor).path.clear();
    prepend(sim, actor, from, to)
}

/// Puts the corners from `from` to `to` before those that the actor has. Returns whether there is a way.
fn prepend(sim: &mut Sim<'_>, actor: ObjectId, from: Vec3, to: Vec3) -> bool {
    let mut path = std::mem::take(&mut motion_mut(sim, actor).path);
    let kept = path.len();
    let is_found = if sim.reader().passes_through_walls(actor) {
        path.push(to);
        true
    } else {
        let agent = agent(sim, actor);
        sim.scene
            .find_path_for(sim.world, agent, from, to, &mut path, &mut Vec::new())
    };
    let found = path.get_mut(kept..).unwrap_or_default();
    found.reverse();
    let has_way = is_found && !found.is_empty() && found.iter().all(|&corner| is_sane(corner));
    if !has_way {
        path.truncate(kept);
    }
    motion_mut(sim, actor).path = path;
    has_way
}

/// Finds the start of a path again, for a walker that has left it. The rest is kept, since a long
/// path is dear. If there is no way from here, all of it is.
pub(super) fn mend(sim: &mut Sim<'_>, actor: ObjectId, position: Vec3) {
    let reach = MENDED_RADII * body::actor_def(sim, actor).radius;
    let path = &motion_mut(sim, actor).path;
    let is_far = |corner: &Vec3| corner.distance(position) > reach;
    let rejoins = path.iter().rposition(is_far).unwrap_or(0);
    let (Some(&corner), old_length) = (path.get(rejoins), path.len()) else {
        return;
    };
    if prepend(sim, actor, position, corner) {
        motion_mut(sim, actor).path.drain(rejoins..old_length);
    }
}

/// Drops the corners that a jostled walker is near or past. A crowd cannot all tread on each one.
pub(super) fn skip_passed_corners(sim: &mut Sim<'_>, actor: ObjectId, position: Vec3) {
    let (radius, up) = (body::actor_def(sim, actor).radius, sim.up);
    let path = &mut motion_mut(sim, actor).path;
    while let [.., after, corner] = path[..] {
        let beyond = up.ground(position - corner);
        let is_past = beyond.dot(up.ground(after - corner)) > 0.0;
        let near_enough = if is_past { 3.0 * radius } else { radius };
        if beyond.length() >= near_enough {
            break;
        }
        path.pop();
    }
}

/// The length of the actor's path on the map, from `position` on, if it ended at `end`.
pub(super) fn length(sim: &Sim<'_>, actor: ObjectId, position: Vec3, end: Vec3) -> f32 {
    let motion = sim.state.objects[actor].motion();
    let path = &motion.expect("only actors walk").path;
    let turns = path.get(1..).unwrap_or_default();
    length_by(sim.up, position, turns, end)
}

/// `turns` are in the order of a path, with the first one last.
fn length_by(up: Up, start: Vec3, turns: &[Vec3], end: Vec3) -> f32 {
    let mut length = 0.0;
    let mut from = start;
    for &corner in turns.iter().rev().chain([&end]) {
        length += up.level(corner - from).length();
        from = corner;
    }
    length
}

/// What a path comes to.
#[derive(Clone, Copy)]
pub(super) struct Way {
    /// On the map.
    pub length: f32,
    pub end: Vec3,
    pub is_straight: bool,
}

/// The way that an actor would walk, if there is one. Its own path is left as it is.
pub(super) fn measure(sim: &mut Sim<'_>, actor: ObjectId, from: Vec3, to: Vec3) -> Option<Way> {
    let (up, kept) = (sim.up, motion_mut(sim, actor).path.len());
    if !prepend(sim, actor, from, to) {
        return None;
    }
    let path = &mut motion_mut(sim, actor).path;
    let (end, turns) = (path[kept], &path[kept + 1..]);
    let way = Way {
        length: length_by(up, from, turns, end),
        end,
        is_straight: turns.is_empty(),
    };
    path.truncate(kept);
    Some(way)
}

/// A point that the actor cannot stand on gives way to the nearest that it can.
pub(super) fn walkable_substitute(
    sim: &Sim<'_>,
    actor: ObjectId,
    position: Vec3,
    goal: Goal,
) -> Option<Vec3> {
    let Goal::Point(point) = goal else {
        return None;
    };
    let reach = position.distance(point) + tolerance(point);
    let nearest = sim
        .scene
        .project_for(sim.world, agent(sim, actor), point, reach);
    nearest.filter(|&nearest| is_sane(nearest) && nearest != point)
}
