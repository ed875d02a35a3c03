//! Finds the velocity nearest to a wanted one that keeps within some limits.
//!
//! It is linear programming in two dimensions. The limits are taken in turn, and when the best
//! answer so far breaks the next one, the new best lies on that limit's edge.

use glam::Vec2;
use smallvec::SmallVec;

use super::neighbors::MOST_NEIGHBORS;

/// As a fraction of the top speed, an excess that is only rounding.
const ROUNDING: f32 = 1e-5;
/// A retreat slower than this fraction of the top speed is not worth asking for.
const LEAST_RETREAT: f32 = 0.05;

/// The fastest that a walker may go in one direction.
#[derive(Clone, Copy)]
pub(super) struct SpeedLimit {
    /// A unit direction.
    pub toward: Vec2,
    /// Below zero, it must back away at least that fast.
    pub speed: f32,
}

impl SpeedLimit {
    pub fn forbids(self, velocity: Vec2) -> bool {
        velocity.dot(self.toward) > self.speed
    }
}

/// `limits` come most important first. Retreats that leave no room for each other are slowed until
/// they do, which in the end means standing still.
pub(super) fn nearest_allowed(
    wanted: Vec2,
    top_speed: f32,
    limits: impl Iterator<Item = SpeedLimit>,
) -> Vec2 {
    // Most neighbors are too far away to limit anything. `collect` would copy all of the list's room.
    let mut near = SmallVec::<[SpeedLimit; MOST_NEIGHBORS + 1]>::new();
    let binding = limits.filter(|limit| limit.speed < top_speed);
    binding.for_each(|limit| near.push(limit));
    let limits = &mut near[..];
    let unlimited = wanted.clamp_length_max(top_speed);
    let mut best = unlimited;
    let mut next = 0;
    while let Some(&limit) = limits.get(next) {
        if best.dot(limit.toward) > limit.speed + ROUNDING * top_speed {
            match best_on_edge(wanted, top_speed, limit, &limits[..next]) {
                Some(velocity) => best = velocity,
                None if slow_retreats(&mut limits[..=next], top_speed) => {
                    (best, next) = (unlimited, 0);
                    continue;
                }
                // Standing still keeps them all, and only rounding hid that.
                None => best = Vec2::ZERO,
            }
        }
        next += 1;
    }
    best
}

/// Halves each retreat, or ends it if it is slow already. Returns whether there was any.
fn slow_retreats(limits: &mut [SpeedLimit], top_speed: f32) -> bool {
    let mut has_slowed = false;
    for limit in limits.iter_mut().filter(|limit| limit.speed < 0.0) {
        let is_fast = limit.speed < -LEAST_RETREAT * top_speed;
        limit.speed = if is_fast { limit.speed / 2.0 } else { 0.0 };
        has_slowed = true;
    }
    has_slowed
}

/// The nearest to `wanted` of the velocities that just keep `limit`, and keep the `earlier` ones.
fn best_on_edge(
    wanted: Vec2,
    top_speed: f32,
    limit: SpeedLimit,
    earlier: &[SpeedLimit],
) -> Option<Vec2> {
    let middle = limit.toward * limit.speed;
    let along = limit.toward.perp();
    let half_length = (top_speed * top_speed - limit.speed * limit.speed)
        .max(0.0)
        .sqrt();
    let (mut low, mut high) = (-half_length, half_length);
    for other in earlier {
        let slope = along.dot(other.toward);
        let room = other.speed - middle.dot(other.toward);
        if slope > ROUNDING {
            high = high.min(room / slope);
        } else if slope < -ROUNDING {
            low = low.max(room / slope);
        } else if room < -ROUNDING * top_speed {
            return None;
        }
    }
    (low <= high).then(|| middle + along * wanted.dot(along).clamp(low, high))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn solve(wanted: [f32; 2], limits: &[([f32; 2], f32)]) -> Vec2 {
        let limit = |&(toward, speed): &([f32; 2], f32)| SpeedLimit {
            toward: toward.into(),
            speed,
        };
        nearest_allowed(wanted.into(), 5.0, limits.iter().map(limit))
    }

    #[test]
    fn it_gives_up_only_what_the_limits_forbid() {
        assert_eq!(solve([3.0, 4.0], &[([1.0, 0.0], 1.0)]), Vec2::new(1.0, 4.0));
        let corner = [([1.0, 0.0], 1.0), ([0.0, 1.0], 2.0)];
        assert_eq!(solve([3.0, 4.0], &corner), Vec2::new(1.0, 2.0));
    }

    #[test]
    fn a_retreat_keeps_to_the_top_speed() {
        let velocity = solve([0.0, 5.0], &[([1.0, 0.0], -4.0)]);
        assert_eq!(velocity, Vec2::new(-4.0, 3.0));
    }

    #[test]
    fn a_retreat_yields_to_an_earlier_limit() {
        let wall_behind = [([-1.0, 0.0], 1.0), ([1.0, 0.0], -4.0)];
        assert_eq!(solve([3.0, 0.0], &wall_behind), Vec2::new(-1.0, 0.0));
    }
}
