//! Tests that a game can run on its own content and physics.
//!
//! [`Stress`] plays random [`Flow`]s over any content, with [`Invariants`] watching, and shrinks one
//! that fails to a few actions. [`conformance`] checks a game's own [`Scene`](crate::Scene).

mod action;
pub mod conformance;
mod flow;
pub(crate) mod invariants;
mod player;
mod stress;
mod writer;

pub use flow::{Flow, flows};
pub use invariants::{Invariants, Violation};
pub use proptest;
pub use stress::{Finding, Stress, Summary};
