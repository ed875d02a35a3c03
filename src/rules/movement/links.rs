//! Takes a walker across the legs of its path that cannot be walked: jumps and drops.

use super::leap::{self, LeapPlan};
use super::{airborne, body, motion_mut};
use crate::base::handles::ObjectId;
use crate::base::terrain::{Link, LinkKind};
use crate::sim::Sim;
use crate::state::Walk;

/// How high each goes over its higher end, in the walker's own heights.
const JUMP_HEIGHT: f32 = 0.5;
const HOP_HEIGHT: f32 = 0.25;

/// Has a walker that has come to its next link leap across. Returns whether it did.
///
/// The walk waits meanwhile, and finds a new path from where it lands.
#[inline(never)]
pub(super) fn take_if_reached(sim: &mut Sim<'_>, actor: ObjectId, walk: &Walk, link: Link) -> bool {
    let Some(position) = sim.reader().position(actor) else {
        return false;
    };
    let (radius, height) = (body::actor_def(sim, actor).radius, body::height(sim, actor));
    let path = &motion_mut(sim, actor).path;
    // With no path the link is out of date. In a crowd, a corner counts as passed a little early.
    let has_passed_corner = !path.is_empty() && !path.contains(&link.from);
    let is_on_corner = !path.is_empty() && position.distance(link.from) <= radius / 2.0;
    if !(has_passed_corner || is_on_corner) || body::is_held_back(sim, actor, walk.mover) {
        return false;
    }

    let gravity = airborne::gravity(sim, actor);
    let seconds_to_fall = |depth: f32| (2.0 * depth / gravity).sqrt();
    let climb = sim.up.height(link.to - position);
    let size = height.max(radius);
    let over = match link.kind {
        LinkKind::Jump => JUMP_HEIGHT * size,
        LinkKind::Drop => HOP_HEIGHT * size,
    };
    let plan = LeapPlan {
        to: Some(link.to),
        height: over,
        seconds: seconds_to_fall(over + climb.max(0.0)) + seconds_to_fall(over + (-climb).max(0.0)),
        curve: None,
        steering: 0.0,
        through_actors: true,
    };
    motion_mut(sim, actor).link = None;
    leap::start_leap(sim, actor, None, plan);
    if climb < 0.0 {
        clear_the_edge(sim, actor, 2.0 * seconds_to_fall(over));
    }
    true
}

/// On the way down it must be past the edge by the time that it is back at the height it left from.
/// So its arc ends there, and it falls the rest.
fn clear_the_edge(sim: &mut Sim<'_>, actor: ObjectId, seconds: f32) {
    let leap = motion_mut(sim, actor).leap.as_mut();
    if let Some(arc) = leap.and_then(|leap| leap.arc.as_mut())
        && 0.0 < seconds
        && seconds < arc.seconds
    {
        arc.goal = arc
            .goal
            .map(|(goal, speed)| (goal, speed * arc.seconds / seconds));
        arc.seconds = seconds;
    }
}
