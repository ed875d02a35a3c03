//! Walking among walls and other bodies: avoidance, arrival, and giving up.
#![cfg(feature = "arena")]

mod arrival;
mod crowds;
mod giving_up;
mod passing;
#[path = "../../benches/crowds/scenes.rs"]
mod scenes;
