//! Gameplay abilities, effects and behavior trees on hecs.
#![forbid(unsafe_code)]
#![allow(dead_code, unused_imports)]

mod abilities;
mod ai;
#[cfg(feature = "arena")]
pub mod arena;
mod attributes;
mod combat;
mod components;
mod content;
mod dispatch;
mod effects;
mod events;
mod expr;
pub mod extend;
mod fnv;
mod handles;
mod hits;
mod ids;
mod lifecycle;
pub mod limits;
pub mod log;
mod movement;
pub mod persist;
pub mod scenario;
mod scene;
mod shared;
mod sim;
mod spawns;
mod state;
mod steps;
mod tags;
mod target_data;
mod targeting;
#[cfg(feature = "testkit")]
pub mod testkit;
mod time;

pub use glam::{self, Vec3};
pub use hecs;

pub use combat::*;
pub use components::{Abilities, Attributes, Combatant, Projectile, Zone};
pub use content::files::{ContentError, Diagnostic, Severity, Sources};
pub use content::{Attitude, Operation, Registry};
pub use events::*;
pub use expr::Type;
pub use handles::{CueHandle, EffectHandle, GrantHandle, RunHandle};
pub use ids::*;
pub use scene::{Body, Channels, Pose, Scene, SceneHit, Shape, Up};
pub use tags::{TagQuery, TagSet, Tags};
pub use target_data::{Target, TargetData};
pub use time::Time;
