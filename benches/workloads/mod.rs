//! The benchmarks' workloads, through the public API, with events on and drained.
//!
//! `cargo bench`, the comparison with peers, the instruction counts and the allocation test all use these.

pub mod battle;
pub mod combat;
pub mod crowd;
pub mod effects;
pub mod five_a_side;
pub mod hits;
pub mod rollback;
pub mod tags;
pub mod trees;

use hecs_gas::Content;

pub const ACTORS: usize = 10_000;
pub const STEPS: usize = 600;
/// Actors begin over this many steps, before the timed ones, so that their phases are staggered.
pub const STAGGER: usize = 30;

/// One sample: made ready by its constructor, and then timed.
pub trait Workload {
    /// The part that is timed.
    fn run(&mut self);

    /// Figures that must be equal for everyone who does the same work.
    fn outcome(&mut self) -> Vec<i64>;
}

fn content(text: &str) -> Content {
    Content::from_ron(text).expect("the workload's content loads")
}

/// `count` numbers below `bound`, in a fixed, scattered order.
pub fn scattered(count: usize, bound: usize) -> Vec<usize> {
    let next = |state: &u64| {
        Some(
            state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1),
        )
    };
    let states = std::iter::successors(Some(0x2545_F491_4F6C_DD1D), next);
    states
        .take(count)
        .map(|state| (state >> 33) as usize % bound)
        .collect()
}
