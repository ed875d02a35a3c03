//! Decides who gives way to whom, and how fast a walker may therefore go.
//!
//! The walker with less far to go has the right of way. One that it presses on takes nearly its
//! rank, so those behind make room in turn. Without that, a crowd wedges itself in a doorway.

use glam::Vec2;
use smallvec::SmallVec;

use super::Stride;
use super::neighbors::{Activity, Bearing, MOST_NEIGHBORS, Neighbor};
use super::velocity::{SpeedLimit, nearest_allowed};

/// A walker goes no faster than would close its gap to a moving body in this many seconds.
const HEADWAY: f32 = 0.22;
/// The gap that it leaves to one who has the right of way, in radii. It is room for backing up.
const SPACING: f32 = 0.3;
/// What a rank loses each time that it is handed on, in radii. So it fades through a crowd, and
/// cannot go round a ring of walkers for ever.
const RANK_STEP: f32 = 1.5;
/// The fraction of its speed at which a walker backs away, which leaves some for stepping aside.
const FASTEST_RETREAT: f32 = 0.9;

type Limits = SmallVec<[SpeedLimit; MOST_NEIGHBORS]>;

/// What its neighbors allow a walker in this step.
pub(super) struct RightOfWay<'n> {
    neighbors: &'n [Neighbor],
    stride: &'n Stride,
    pub rank: f32,
    /// From those who stand, and then from those that it gives way to, the highest in rank first.
    limits: Limits,
    /// How many of `limits` are from those who stand.
    standing: usize,
}

impl<'n> RightOfWay<'n> {
    pub fn new(neighbors: &'n [Neighbor], stride: &'n Stride) -> Self {
        let mut limits = Limits::new();
        let mut movers = SmallVec::<[(f32, &Neighbor, SpeedLimit); MOST_NEIGHBORS]>::new();
        let mut rank = stride.way_left;
        for other in neighbors {
            match other.activity {
                Activity::Standing => limits.push(short_of(other, stride)),
                Activity::Moving => movers.push((f32::MIN, other, behind(other, stride))),
                Activity::Avoiding(bearing) if bearing.rank <= stride.way_left => {
                    let limit = giving_way(other, bearing, stride);
                    if limit.speed < 0.0 {
                        rank = rank.min(bearing.rank + RANK_STEP * stride.radius);
                    }
                    movers.push((bearing.rank, other, limit));
                }
                Activity::Avoiding(_) => {}
            }
        }
        let standing = limits.len();
        // Of two with the same rank, the older goes first.
        movers.retain(|&mut (other_rank, other, _)| (other_rank, other.id) < (rank, stride.actor));
        movers.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.id.cmp(&b.1.id)));
        limits.extend(movers.iter().map(|&(.., limit)| limit));
        Self {
            neighbors,
            stride,
            rank,
            limits,
            standing,
        }
    }

    /// Whether somebody is pushing it back or aside.
    pub fn is_pressed(&self) -> bool {
        self.rank < self.stride.way_left
    }

    /// Whether going at this velocity would run into somebody who goes first.
    pub fn must_wait(&self, velocity: Vec2) -> bool {
        let mut from_movers = self.limits[self.standing..].iter();
        from_movers.any(|limit| limit.forbids(velocity))
    }

    /// The velocity that it would have if all those who give way to it were gone.
    pub fn intent(&self, wanted: Vec2, wall: Option<SpeedLimit>) -> Vec2 {
        let limits = wall.into_iter().chain(self.limits.iter().copied());
        nearest_allowed(wanted, self.stride.speed, limits)
    }

    /// The nearest velocity at which it runs into nobody in this step.
    pub fn without_collision(&self, wanted: Vec2, wall: Option<SpeedLimit>) -> Vec2 {
        let bodies = self.neighbors.iter();
        let limits = bodies.map(|other| short_of(other, self.stride));
        nearest_allowed(wanted, self.stride.speed, wall.into_iter().chain(limits))
    }
}

/// It may go right up to a body, and no further.
fn short_of(other: &Neighbor, stride: &Stride) -> SpeedLimit {
    SpeedLimit {
        toward: other.toward,
        speed: other.gap().max(0.0) / stride.seconds,
    }
}

/// It keeps its distance from one who pays it no heed, but is not pushed by them.
fn behind(other: &Neighbor, stride: &Stride) -> SpeedLimit {
    let receding = other.velocity.dot(other.toward);
    SpeedLimit {
        toward: other.toward,
        speed: (receding + other.gap() / HEADWAY.max(stride.seconds)).max(0.0),
    }
}

/// It backs away from where the other means to go, and follows only as fast as the other really goes.
fn giving_way(other: &Neighbor, bearing: Bearing, stride: &Stride) -> SpeedLimit {
    let headway = HEADWAY.max(stride.seconds);
    let means_to_recede = bearing.intent.dot(other.toward);
    let leeway = means_to_recede + other.gap() / headway;
    let speed = if leeway < 0.0 {
        leeway.max(-FASTEST_RETREAT * stride.speed)
    } else {
        let receding = means_to_recede.min(other.velocity.dot(other.toward));
        (receding + (other.gap() - SPACING * stride.radius) / headway).max(0.0)
    };
    SpeedLimit {
        toward: other.toward,
        speed,
    }
}
