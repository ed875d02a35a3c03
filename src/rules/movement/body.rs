//! What every kind of move asks of an actor: whether it may move, how fast, and how far it gets.

use glam::Vec3;

use crate::base::handles::ObjectId;
use crate::base::scene::{Channels, MAX_EXTENT, is_sane};
use crate::content::{ActorDef, Pace, TagRule};
use crate::sim::{Reader, Sim};
use crate::state::{Clock, Mover};

/// What stops a walker: walls and other actors.
pub(super) const SOLID: Channels = Channels::MOVEMENT.union(Channels::ACTORS);

/// The distance that is only rounding near `point`. An `f32` is coarser far from the origin.
pub(super) fn tolerance(point: Vec3) -> f32 {
    1e-6 * (10.0 + point.abs().max_element())
}

#[inline]
pub(super) fn actor_def<'a>(sim: &Sim<'a>, actor: ObjectId) -> &'a ActorDef {
    let template = &sim.defs.templates[sim.state.objects[actor].template];
    template.actor().expect("only actors walk, dash and turn")
}

/// Of its capsule, from tip to tip.
#[inline]
pub(super) fn height(sim: &Sim<'_>, actor: ObjectId) -> f32 {
    actor_def(sim, actor).body().height
}

/// In units a second.
#[inline]
pub(super) fn speed(sim: &Sim<'_>, actor: ObjectId) -> f32 {
    walking_speed(sim.reader(), actor)
}

/// As [`speed`], for one who only asks.
#[inline(always)]
pub(crate) fn walking_speed(reader: Reader<'_>, actor: ObjectId) -> f32 {
    let template = &reader.defs.templates[reader.state.objects[actor].template];
    let speed = template.actor().and_then(|def| def.speed.as_ref());
    speed.map_or(0.0, |speed| reader.eval(actor).length(speed))
}

/// Whether steering would move it now.
pub(crate) fn can_steer(reader: Reader<'_>, actor: ObjectId) -> bool {
    let motion = reader.state.objects[actor].motion();
    let is_carried_away = motion.is_some_and(|motion| {
        let is_thrown = motion.leap.is_some_and(|leap| leap.steering == 0.0);
        motion.dash.is_some() || motion.root_moved.is_some() || is_thrown
    });
    let is_frozen = reader.state.time_scale(actor, Pace::Moves) == 0.0;
    reader.is_living_actor(actor)
        && !is_carried_away
        && !is_frozen
        && !must_wait(reader, actor, Mover::Game)
}

/// What its moves follow.
#[inline(always)]
pub(super) fn clock(sim: &Sim<'_>, actor: ObjectId) -> Clock {
    match sim.state.has_clocks(actor) {
        true => sim.state.clock(actor, Pace::Moves.into()),
        false => Clock::FIGHT,
    }
}

/// So much in each of its own seconds, as so much in each of the fight's.
#[inline(always)]
pub(super) fn scaled(sim: &Sim<'_>, actor: ObjectId, speed: f32) -> f32 {
    match sim.state.has_clocks(actor) {
        true => (speed * clock(sim, actor).rate as f32).min(MAX_EXTENT),
        false => speed,
    }
}

/// Whether its time stands still, so that it does not even turn.
#[inline(always)]
pub(super) fn is_frozen(sim: &Sim<'_>, actor: ObjectId) -> bool {
    sim.state.time_scale(actor, Pace::Moves) == 0.0
}

#[inline]
fn has_tag_rule(reader: Reader<'_>, actor: ObjectId, applies: impl Fn(&TagRule) -> bool) -> bool {
    let tags = &reader.state.objects[actor].tags;
    let mut rules = reader.defs.tag_rules.iter();
    rules.any(|rule| applies(rule) && tags.has(rule.tag))
}

/// Whether only steps may move it, as under a fear.
#[inline]
pub(super) fn is_uncontrolled(sim: &Sim<'_>, actor: ObjectId) -> bool {
    has_tag_rule(sim.reader(), actor, |rule| rule.uncontrolled)
}

/// Whether a walk that `mover` asked for must wait. Steering counts as the game's.
#[inline]
pub(super) fn is_held_back(sim: &Sim<'_>, actor: ObjectId, mover: Mover) -> bool {
    must_wait(sim.reader(), actor, mover)
}

#[inline(always)]
fn must_wait(reader: Reader<'_>, actor: ObjectId, mover: Mover) -> bool {
    reader.state.attachments.is_rider(actor)
        || has_tag_rule(reader, actor, |rule| {
            rule.immobile || rule.uncontrolled && !mover.is_step()
        })
}

/// Where its controls steer it. Zero if they do not count.
pub(crate) fn steering(sim: &Sim<'_>, actor: ObjectId) -> Vec3 {
    match sim.state.objects.get(actor) {
        Some(object) if !is_uncontrolled(sim, actor) => object.controls.steer,
        _ => Vec3::ZERO,
    }
}

/// The fraction of a slide that was still to go when it touched a surface. A slide loses just the
/// part of that remainder which points into the surface.
pub(super) fn remainder_after_contact(tried: Vec3, lost: Vec3) -> f32 {
    (lost.length_squared() / lost.dot(tried)).min(1.0)
}

/// Moves a body by `offset`, sliding along whatever blocks it. Returns how far the scene let it go.
#[inline]
pub(super) fn slide(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    offset: Vec3,
    blocked_by: Channels,
) -> Vec3 {
    let rules = &sim.defs.bodies;
    if rules.through_actors.is_empty()
        && rules.through_walls.is_empty()
        && sim.state.attachments.is_empty()
    {
        move_in_scene(sim, actor, offset, blocked_by)
    } else {
        super::passing::slide(sim, actor, offset, blocked_by)
    }
}

/// As [`slide`], with no regard for tag rules.
#[inline]
pub(super) fn move_in_scene(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    offset: Vec3,
    blocked_by: Channels,
) -> Vec3 {
    if offset == Vec3::ZERO || !is_sane(offset) {
        return Vec3::ZERO;
    }
    let object = &sim.state.objects[actor];
    let moved = match object.is_airborne() {
        true => {
            sim.scene
                .move_through_air(sim.world, object.entity, offset, blocked_by)
                .moved
        }
        false => sim
            .scene
            .move_by(sim.world, object.entity, offset, blocked_by),
    };
    if is_sane(moved) { moved } else { Vec3::ZERO }
}
