//! `Level`, through the `Scene` trait.
#![cfg(feature = "level")]

mod building;
mod casts;
#[cfg(feature = "testkit")]
mod conformance;
mod crowds;
mod fights;
mod files;
mod keep;
mod leaps;
mod movement;
mod navigation;
mod real;
mod shapes;
mod support;
