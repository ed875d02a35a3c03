//! Puts targets in an order that the scene's own order has no part in.

use glam::Vec3;

use super::Ranked;
use crate::base::target_data::{Found, Target};
use crate::content::expr::Expr;
use crate::content::{Order, Selector};
use crate::sim::Eval;

/// Lowest rank first. Ties go to the oldest actor, and then by place.
pub(crate) fn sort_ranked(ranked: &mut Ranked) {
    let tie_breaker = |target: &Found| {
        let place = target
            .point()
            .map(|point| point.to_array().map(f32::to_bits));
        (target.actor(), place)
    };
    ranked.sort_unstable_by(|(first_rank, first), (second_rank, second)| {
        let by_rank = first_rank.total_cmp(second_rank);
        by_rank.then_with(|| tie_breaker(first).cmp(&tie_breaker(second)))
    });
}

pub(super) fn sort_and_limit(
    eval: &Eval<'_>,
    selector: &Selector,
    origin: Option<Vec3>,
    found: &mut Ranked,
) {
    if found.len() > 1 && !matches!(selector.order, Order::AsFound) {
        for (rank, target) in found.iter_mut() {
            let value = match &selector.order {
                Order::AsFound | Order::Nearest => distance(eval, origin, *target),
                Order::Farthest => -distance(eval, origin, *target),
                Order::Random => eval.reader.read_scratch.random(),
                Order::Lowest(by) => score(eval, by, *target),
                Order::Highest(by) => -score(eval, by, *target),
            };
            // Adding zero clears the sign of a negative zero, which would sort first.
            *rank = value + 0.0;
        }
        sort_ranked(found);
    }
    if let Some(limit) = &selector.limit {
        found.truncate(eval.count(limit) as usize);
    }
}

fn distance(eval: &Eval<'_>, origin: Option<Vec3>, target: Found) -> f64 {
    if let Target::Hit { distance, .. } = target {
        return distance.into();
    }
    match (origin, eval.reader.place_of(target)) {
        (Some(from), Some(to)) => from.distance(to).into(),
        _ => 0.0,
    }
}

fn score(eval: &Eval<'_>, by: &Expr, target: Found) -> f64 {
    let actor = target.actor();
    let score = actor.and_then(|actor| eval.with_target(actor).number(by));
    score.unwrap_or(0.0)
}
