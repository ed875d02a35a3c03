//! Tests that a game can run on its own content and physics.
//!
//! [`Stress`] plays random [`Flow`]s over any content, with [`Invariants`] watching, and shrinks one
//! that fails to a few actions. [`conformance`] checks a game's own [`Scene`](crate::Scene).

pub mod conformance;
mod flow;
mod generator;
#[cfg(feature = "net")]
mod online;
mod player;
mod stress;

pub use crate::tools::invariants::{Invariants, Violation};
pub use flow::{Flow, flows};
pub use proptest;

pub use stress::{Finding, Stress, Summary};
