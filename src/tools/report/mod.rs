//! The replay page of `hecs-gas run --report`, recorded from a game's own fight.
//!
//! See [`Recorder`]. The manual's page on the workbench explains the page itself.

// Scenarios and the balance page use the parts that a game does not.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

mod causes;
mod entity;
pub(crate) mod figure;
#[cfg(feature = "level")]
mod floors;
mod memory;
mod notices;
pub(crate) mod page;
pub(crate) mod pool;
mod recorder;
pub(crate) mod recording;
mod shapes;
mod spans;
pub(crate) mod track;

pub use recorder::Recorder;

/// The pages count time in whole milliseconds.
pub(crate) fn millis(time: crate::Time) -> i64 {
    (time.as_secs() * 1000.0).round() as i64
}

/// How much each of several lists may keep, so that together they fit `budget`. Small ones lose nothing.
fn size_cap(sizes: &[usize], budget: usize) -> usize {
    let mut most = budget;
    while most > 64 && sizes.iter().map(|&size| size.min(most)).sum::<usize>() > budget {
        most -= most / 8;
    }
    most
}
