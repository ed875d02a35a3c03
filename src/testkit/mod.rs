//! Tests that a game can run on its own content and physics.

pub mod conformance;
