//! Gameplay abilities, effects and behavior trees on hecs.
#![forbid(unsafe_code)]
#![allow(dead_code)]

#[cfg(feature = "arena")]
pub mod arena;
mod content;
mod ids;
pub mod limits;
mod scene;
mod state;
#[cfg(feature = "testkit")]
pub mod testkit;
mod time;

pub use glam::{self, Vec3};
pub use hecs;
pub use ids::*;
pub use scene::{Body, Channels, Pose, Scene, SceneHit, Shape, Up};
pub use time::Time;
