//! Finds and mends the path that a walker follows.

use glam::Vec3;

use super::body::{self, tolerance};
use super::motion_mut;
use crate::base::handles::ObjectId;
use crate::base::scene::{Up, is_sane};
use crate::base::terrain::Agent;
use crate::content::ActorDef;
use crate::sim::{Reader, Sim};
use crate::state::{Goal, Motion};

/// A path is mended as far as its first corner beyond this many radii.
const MENDED_RADII: f32 = 12.0;

fn agent(def: &ActorDef) -> Agent {
    Agent {
        jumps: def.jumps,
        drops: def.drops,
        ..Agent::new(def.radius, def.body().height)
    }
}

/// The corners from `from` to `to`, first one first, or `None` if there is no way.
fn search<'s>(sim: &'s mut Sim<'_>, actor: ObjectId, from: Vec3, to: Vec3) -> Option<&'s [Vec3]> {
    let goes_straight = sim.reader().passes_through_walls(actor);
    let agent = agent(body::actor_def(sim, actor));
    let space = &mut sim.scratch.space;
    let (corners, links) = (&mut space.corners, &mut space.links);
    corners.clear();
    links.clear();
    if goes_straight {
        corners.push(to);
    } else if !(sim.scene).find_path_for(sim.world, agent, from, to, corners, links) {
        return None;
    }
    let is_usable = !corners.is_empty() && corners.iter().all(|&corner| is_sane(corner));
    is_usable.then_some(corners)
}

/// Keeps the last `kept` corners of the actor's path, and leads to them by those just searched for.
fn take_found_corners(sim: &mut Sim<'_>, actor: ObjectId, kept: usize) {
    let motion = sim.state.objects[actor].motion_mut();
    let Motion { path, link, .. } = motion.expect("only actors walk");
    let found = &sim.scratch.space;
    path.truncate(kept);
    let kept_link = link.filter(|link| path.contains(&link.from));
    let found_link = found.links.first().copied();
    *link = (found_link.filter(|link| is_sane(link.from) && is_sane(link.to))).or(kept_link);
    path.extend(found.corners.iter().rev());
}

/// Replaces the actor's path. Returns whether there is one.
#[must_use]
pub(super) fn find(sim: &mut Sim<'_>, actor: ObjectId, from: Vec3, to: Vec3) -> bool {
    let is_found = search(sim, actor, from, to).is_some();
    if is_found {
        take_found_corners(sim, actor, 0);
    } else {
        motion_mut(sim, actor).path.clear();
    }
    is_found
}

/// Finds the start of a path again, for a walker that has left it. The rest is kept, since a long
/// path is dear. If there is no way from here, all of it is.
pub(super) fn mend(sim: &mut Sim<'_>, actor: ObjectId, position: Vec3) {
    let reach = MENDED_RADII * body::actor_def(sim, actor).radius;
    let path = &motion_mut(sim, actor).path;
    let is_far = |corner: &Vec3| corner.distance(position) > reach;
    let rejoins = path.iter().rposition(is_far).unwrap_or(0);
    if let Some(&corner) = path.get(rejoins)
        && search(sim, actor, position, corner).is_some()
    {
        take_found_corners(sim, actor, rejoins);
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
    let turns = path.iter().skip(1).rev();
    length_through(sim.up, position, turns.chain([&end]))
}

fn length_through<'c>(up: Up, start: Vec3, corners: impl Iterator<Item = &'c Vec3>) -> f32 {
    let mut length = 0.0;
    let mut from = start;
    for &corner in corners {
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
    let up = sim.up;
    let corners = search(sim, actor, from, to)?;
    Some(Way {
        length: length_through(up, from, corners.iter()),
        end: *corners.last()?,
        is_straight: corners.len() == 1,
    })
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
    let nearest =
        sim.scene
            .project_for(sim.world, agent(body::actor_def(sim, actor)), point, reach);
    nearest.filter(|&nearest| is_sane(nearest) && nearest != point)
}

/// The nearest that an actor could walk to a point. It is `None` for what is no actor, or is nowhere.
pub(crate) fn nearest_reachable(reader: Reader<'_>, actor: ObjectId, point: Vec3) -> Option<Vec3> {
    /// It may search the whole mesh, so it counts toward the limit on work as so many candidates.
    const WORK: usize = 256;
    let def = reader.defs.templates[reader.state.objects.get(actor)?.template].actor()?;
    let position = reader.position(actor)?;
    if reader.passes_through_walls(actor) {
        return Some(point);
    }
    reader.note_searched(WORK);
    let nearest = (reader.scene).nearest_reachable(reader.world, agent(def), position, point);
    Some(nearest.filter(|&it| is_sane(it)).unwrap_or(position))
}
