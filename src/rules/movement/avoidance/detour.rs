//! Chooses which way a walker would like to go: round those who stand, to the right of those who
//! come at it, and out of a pile.

use glam::Vec2;

use super::Stride;
use super::neighbors::{Activity, Neighbor};
use crate::base::handles::Handle;
use crate::state::Side;

/// A detour passes a body at this multiple of their radii, so that it does not scrape along it.
const BERTH: f32 = 1.02;
/// A turn of 0.01 radians, which takes a direction clear of the tangent that it was worked out as.
const NUDGE: Vec2 = Vec2::new(0.999_95, 0.01);
/// In radians. A walker that must turn further than this is shut in.
const WIDEST_TURN: f32 = 4.7;
/// Another comes at a walker if they close faster than this multiple of the walker's speed.
const ONCOMING: f32 = 1.2;
/// A walker overtakes one who is slower than this fraction of its own speed.
const SLOWER: f32 = 0.85;
/// How many seconds before they would touch a walker begins to swerve.
const SWERVE_SECONDS: f32 = 0.4;
/// The tangent of the widest angle by which it swerves.
const SWERVE_SLOPE: f32 = 0.7;

/// The first of those who stand that the walker would touch within `distance`.
pub(super) fn standing_in_way(
    neighbors: &[Neighbor],
    direction: Vec2,
    distance: f32,
) -> Option<&Neighbor> {
    let mut standing = neighbors.iter().filter(|other| other.is_standing());
    standing.find(|other| {
        let free = other.distance_to_touch(direction, other.clearance);
        free.is_some_and(|free| free < distance)
    })
}

/// The side on which the smaller turn clears those who stand. A tie goes to the right.
pub(super) fn nearer_side(neighbors: &[Neighbor], stride: &Stride) -> Side {
    let angle = |side| turn_clear(neighbors, stride, side).map_or(WIDEST_TURN, |(_, angle)| angle);
    if angle(Side::Left) < angle(Side::Right) - NUDGE.y {
        Side::Left
    } else {
        Side::Right
    }
}

/// Turns to one side, past one body after another, until nobody stands in the way. Returns the
/// direction and the radians turned, or `None` if the walker is shut in.
pub(super) fn turn_clear(
    neighbors: &[Neighbor],
    stride: &Stride,
    side: Side,
) -> Option<(Vec2, f32)> {
    let to_side = match side {
        Side::Left => Vec2::new(1.0, 1.0),
        Side::Right => Vec2::new(1.0, -1.0),
    };
    let mut direction = stride.direction;
    let mut turned = 0.0;
    for _ in 0..=neighbors.len() {
        let Some(body) = standing_in_way(neighbors, direction, stride.look_distance()) else {
            return Some((direction, turned));
        };
        let sine = (BERTH * body.clearance / body.distance).min(1.0);
        let to_tangent = Vec2::new((1.0 - sine * sine).sqrt(), sine) * to_side;
        let next = (NUDGE * to_side).rotate(to_tangent.rotate(body.toward));
        turned += libm::atan2f(direction.perp_dot(next), direction.dot(next)).abs();
        if turned > WIDEST_TURN {
            break;
        }
        direction = next;
    }
    None
}

/// Bends a wished velocity, the more the sooner it would meet somebody head on, or catch up with
/// somebody slower.
pub(super) fn swerve(neighbors: &[Neighbor], wish: Vec2) -> Vec2 {
    // From 0 to 1, and below zero for a swerve to the right.
    let mut swerve: f32 = 0.0;
    for other in neighbors {
        let other_wish = match other.activity {
            Activity::Standing => continue,
            Activity::Moving => other.velocity,
            Activity::Avoiding(bearing) => bearing.wish,
        };
        let relative = wish - other_wish;
        let is_oncoming = relative.dot(wish) > ONCOMING * wish.length_squared();
        let is_slower = other_wish.length_squared() < SLOWER * SLOWER * wish.length_squared();
        if !is_oncoming && !is_slower {
            continue;
        }
        let Some(seconds) = other.time_to_touch(relative, BERTH * other.clearance) else {
            continue;
        };
        let urgency = 1.0 - seconds / SWERVE_SECONDS;
        if urgency > swerve.abs() {
            // In a crowd everybody keeps right of the oncoming, so that two streams form lanes.
            let may_choose = !is_oncoming || neighbors.len() == 1;
            let is_to_the_right = relative.perp_dot(other.toward) < -0.05 * relative.length();
            swerve = if may_choose && is_to_the_right {
                urgency
            } else {
                -urgency
            };
        }
    }
    Vec2::new(1.0, swerve * SWERVE_SLOPE)
        .normalize()
        .rotate(wish)
}

/// A velocity of the walker's own, by which it leaves those that it is inside of. Those of any
/// number of walkers fill a half disc evenly, so a pile fans out as it sets off.
pub(super) fn scatter(stride: &Stride) -> Vec2 {
    /// The steps of the R2 sequence, whose points spread evenly over a square, in units of 2^-32.
    const STEPS: [u32; 2] = [0xC13F_A9A9, 0x91E1_0DA5];
    /// The oldest of a pile walks on at full speed, and so draws away from the rest.
    const FASTEST: f32 = 0.85;
    let number = stride.actor.sequence() as u32;
    let [across, outward] = STEPS.map(|step| number.wrapping_mul(step) as f32 / u32::MAX as f32);
    let (sine, cosine) = libm::sincosf((across - 0.5) * std::f32::consts::PI);
    let speed = stride.speed * FASTEST * (0.1 + 0.9 * outward).sqrt();
    Vec2::new(cosine, sine).rotate(stride.direction) * speed
}
