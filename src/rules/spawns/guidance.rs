//! Steers a projectile toward its target at a turn rate, or so that it is sure to arrive.

use glam::Vec3;

use super::flight::flight_of;
use crate::base::handles::ObjectId;
use crate::content::ProjectileDef;
use crate::rules::targeting;
use crate::sim::{Contact, Sim};

/// One that must arrive turns this much harder than the circle through its target would need, so
/// that it closes on a straight approach, even as the target moves.
const TURN_MARGIN: f32 = 1.5;

/// A projectile's velocity at either end of a segment.
pub(super) struct Course {
    pub start_velocity: Vec3,
    pub end_velocity: Vec3,
}

/// The target that it steers for, and where that is. It does not turn back for one that it has hit.
fn steered_for(sim: &Sim<'_>, projectile: ObjectId) -> Option<(ObjectId, Vec3)> {
    let flight = flight_of(sim, projectile);
    let target = flight.target.filter(|&target| sim.state.is_alive(target))?;
    let position = sim.reader().position(target)?;
    (!flight.already_hit.contains(&target)).then_some((target, position))
}

/// Bends the course of a segment that starts at `from`. It changes no speed.
pub(super) fn steer(
    sim: &Sim<'_>,
    projectile: ObjectId,
    def: &ProjectileDef,
    from: Vec3,
    seconds: f32,
    course: &mut Course,
) {
    let Some((_, target)) = steered_for(sim, projectile) else {
        return;
    };
    let heading = course.end_velocity.try_normalize();
    let (Some(heading), Some(wanted)) = (heading, (target - from).try_normalize()) else {
        return;
    };
    let speed = course.end_velocity.length();
    let distance = from.distance(target);
    let is_last_stride = def.always_arrives && speed * seconds >= distance;
    let Some(turn_rate) = def.turn_rate.as_ref().filter(|_| !is_last_stride) else {
        course.start_velocity = wanted * course.start_velocity.length();
        course.end_velocity = wanted * speed;
        return;
    };

    // The part of the way to the target that is square to the heading. Its length is the angle's sine.
    let cosine = heading.dot(wanted);
    let sideways = wanted - heading * cosine;
    let mut radians_a_second = sim.eval(projectile).length(turn_rate).to_radians();
    if def.always_arrives {
        let sine = if cosine > 0.0 { sideways.length() } else { 1.0 };
        let circle_rate = 2.0 * speed * sine / distance;
        radians_a_second = radians_a_second.max(TURN_MARGIN * circle_rate);
    }
    let turn = radians_a_second * seconds;
    if turn >= libm::atan2f(sideways.length(), cosine) {
        course.end_velocity = wanted * speed;
        return;
    }
    // With the target straight behind, either way round will do. It goes left.
    let left = sim.up.axis().cross(heading).normalize_or(Vec3::X);
    let sideways = if sideways.length() > 1e-4 {
        sideways.normalize()
    } else {
        left
    };
    let (sine, cosine) = libm::sincosf(turn);
    course.end_velocity = (heading * cosine + sideways * sine) * speed;
}

/// The hit of one that must arrive, if a segment takes it to its target's center. A scene need not
/// find that for a target with no body, or for a ray that rounding leads past a point.
pub(super) fn arrival(
    sim: &Sim<'_>,
    projectile: ObjectId,
    def: &ProjectileDef,
    from: Vec3,
    to: Vec3,
) -> Option<Contact> {
    let (target, point) = steered_for(sim, projectile)?;
    let distance = from.distance(point);
    let arrives = distance <= from.distance(to)
        && sim.state.is_actor(target)
        && targeting::passes(&sim.eval(projectile), &def.filter, target);
    arrives.then(|| Contact {
        actor: Some(target),
        distance,
        point,
        normal: (from - to).normalize_or_zero(),
        tags: [None; 2],
    })
}
