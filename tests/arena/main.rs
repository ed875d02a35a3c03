//! `Arena`, through the `Scene` trait.
#![cfg(feature = "arena")]

mod allocations;
mod barriers;
mod bodies;
mod building;
#[cfg(feature = "testkit")]
mod conformance;
mod movement;
mod navigation;
mod rays;
mod support;
mod sweeps;
