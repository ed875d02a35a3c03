//! The test kit, turned on shipped content, on random content, and on content with known faults.
#![cfg(feature = "testkit")]

mod findings;
mod generated;
mod generator;
mod model;
#[cfg(feature = "net")]
mod online;
#[cfg(feature = "cli")]
mod program;
mod shipped;

/// Multiplies how much is tried, for a longer search by hand: `EFFORT=50 cargo test --test testkit`.
fn effort() -> u32 {
    std::env::var("EFFORT").map_or(1, |effort| {
        effort.parse().expect("EFFORT is a whole number")
    })
}
