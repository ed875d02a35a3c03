//! The hit check and the boss as they ship, and the examples that play them.
#![cfg(feature = "arena")]

mod boss;
mod chaos;
#[allow(
    dead_code,
    reason = "its stage and its view are tested here, and its `main` as a program"
)]
#[path = "../../examples/duel.rs"]
mod duel;
mod hero;
#[cfg(feature = "quic")]
mod online;
mod packed_input;
mod programs;
mod rage;
mod rollback;
mod saves;
mod screen;
mod staging;
mod support;
#[cfg(target_os = "linux")]
mod terminal;
mod throw;

use duel::common;
