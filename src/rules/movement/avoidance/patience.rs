//! Decides when a walker among other bodies gives up. `docs/movement.md` states the rule.

use std::f32::consts::TAU;

use super::Stride;
use crate::base::events::MoveFailure;
use crate::state::Avoidance;

/// In seconds, for one that cannot move.
const AT_A_STANDSTILL: f32 = 1.5;
/// One that looks for a way round has as long as it takes to walk this many radii.
const SEARCH_RADII: f32 = 40.0;
/// In seconds, however slow it is.
const LONGEST_SEARCH: f32 = 10.0;
/// With fewer radii than this to go, those in its way may be those who have arrived.
const AT_THE_RIM_RADII: f32 = 8.0;
/// In seconds, for one that has the right of way over walkers who do not get out of it.
const PUSHING: f32 = 6.0;
/// In seconds, for one that waits its turn. The walker at the front gets on or gives up, so a queue ends.
const QUEUEING: f32 = 60.0;

/// What held a walker up in one step.
#[derive(Clone, Copy)]
pub(super) enum Delay {
    /// It gave way to others, or is making up the ground that it lost.
    Queueing,
    /// Those who should give way to it did not.
    Pushing,
    /// It walked, to get round those who stand.
    Searching,
    /// It could not move, for this reason.
    Standstill(MoveFailure),
}

/// The seconds that it takes to walk round those who have arrived before it. They stand on the rim
/// of the ground that is near enough, and the last gap may be on its far side.
fn round_the_rim(stride: &Stride) -> f32 {
    let within = stride.to_corner - stride.leg_left;
    let is_at_rim = stride.leg_left < AT_THE_RIM_RADII * stride.radius;
    match is_at_rim {
        true => (TAU * within / stride.speed).min(QUEUEING),
        false => 0.0,
    }
}

/// Counts a step that `gained` so much along the path. Each radius gained renews all of a walker's
/// patience, and the answer is whether it has been renewed.
pub(super) fn spend(
    avoidance: &mut Avoidance,
    stride: &Stride,
    gained: f32,
    delay: Delay,
) -> Result<bool, MoveFailure> {
    avoidance.gained += gained;
    // One that crawls could run out of patience while it walks freely.
    let enough = stride.radius.min(stride.speed * AT_A_STANDSTILL);
    if avoidance.gained >= enough {
        avoidance.gained = 0.0;
        avoidance.patience_spent = 0.0;
        avoidance.has_switched_sides = false;
        return Ok(true);
    }
    let (seconds, failure) = match delay {
        Delay::Queueing => (QUEUEING, MoveFailure::Crowded),
        Delay::Pushing => (PUSHING, MoveFailure::Crowded),
        Delay::Searching => {
            let seconds = SEARCH_RADII * stride.radius / stride.speed;
            let seconds = seconds.clamp(AT_A_STANDSTILL, LONGEST_SEARCH);
            (seconds.max(round_the_rim(stride)), MoveFailure::Blocked)
        }
        Delay::Standstill(failure) => (AT_A_STANDSTILL, failure),
    };
    avoidance.patience_spent += stride.seconds / seconds;
    if avoidance.patience_spent >= 1.0 {
        return Err(failure);
    }
    Ok(false)
}
