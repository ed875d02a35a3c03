//! Tests that a game can run on its own content and physics.
//!
//! [`Stress`] plays random [`Flow`]s over any content, with [`Invariants`] watching, and shrinks one
//! that fails to a few actions. [`conformance`] checks a game's own [`Scene`](crate::Scene).

pub mod conformance;
mod flow;
mod invariants;
mod player;
mod referee;
mod stress;
mod writer;

pub use flow::{Flow, flows};
pub use invariants::{Invariants, Violation};
pub use proptest;
pub(crate) use referee::Referee;
pub use stress::{Finding, Stress, Summary};
