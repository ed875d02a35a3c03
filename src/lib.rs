//! Gameplay abilities, effects and behavior trees on [hecs]: data-driven, deterministic, and ready
//! for rollback.
//!
//! Designers write [`Content`] as RON files. A game lends its world and its [`Scene`] to a
//! [`Combat`], gives it input, steps it, and drains its [`Event`]s. It changes the fight through an
//! [`Edit`] and reads it through a [`View`]. A [`Simulation`] is all of that in one value, for a game
//! that has no hecs world of its own:
//!
//! ```
//! use hecs_gas::{Content, Pose, Simulation, Time};
//!
//! let content = Content::from_ron(r#"(
//!     attributes: { "health": (max: 100) },
//!     vital: "health",
//!     effects: { "poison": (duration: 4, period: 1, damage: "5 * level") },
//!     abilities: { "sting": (cooldown: 2, steps: [Wait(0.5), Apply("poison", "target")]) },
//!     actors: { "wasp": (level: 2, abilities: ["sting"]), "bear": () },
//! )"#)?;
//! let mut sim = Simulation::new(content.clone(), ());
//! let wasp = sim.spawn("wasp", Pose::default())?;
//! let bear = sim.spawn("bear", Pose::default())?;
//!
//! sim.edit().activate_on(wasp, content.ability("sting")?, bear)?;
//! sim.step_by(Time::from_secs(10.0));
//! assert_eq!(sim.view().attribute(bear, content.attribute("health")?), Some(60.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The manual, with the content reference, is the package's `docs` folder. The features are `arena`
//! (on by default: the built-in scene), `level` (one with height), `net` (online play), `quic`
//! (a transport for it), `enhanced-determinism`, `report`, `testkit`, `watch` and `cli`.

#![forbid(unsafe_code)]

// The folders are layers, listed here from the top. Imports and calls point down.
mod tools;

#[cfg(feature = "net")]
pub mod net;

pub mod persist;

mod api;

mod drivers;

mod rules;

mod sim;

mod state;

#[cfg(feature = "arena")]
pub mod arena;
#[cfg(feature = "level")]
pub mod level {
    //! The built-in scene with height: slopes, stairs, stacked floors, ledges and links.
    //!
    //! ```
    //! use hecs_gas::level::Level;
    //! use hecs_gas::{Scene, Vec3, hecs::World};
    //!
    //! let level = Level::builder()
    //!     .block([0.0, 0.0, -0.5], [30.0, 30.0, 1.0]) // the ground
    //!     .block([10.0, 0.0, 2.9], [10.0, 10.0, 0.2]) // a balcony
    //!     .ramp([-3.0, 0.0, 0.0], [5.0, 0.0, 3.0], 3.0)
    //!     .build()?;
    //!
    //! // From under the balcony to the top of it, the way leads round by the ramp.
    //! let mut corners = Vec::new();
    //! let (from, to) = (Vec3::new(10.0, 0.0, 0.9), Vec3::new(10.0, 0.0, 3.9));
    //! assert!(level.find_path(&World::new(), from, to, &mut corners));
    //! assert!(corners.iter().any(|corner| corner.x < 0.0));
    //! # Ok::<(), hecs_gas::level::LevelError>(())
    //! ```

    pub use crate::arena::level::{
        Level, LevelBuilder, LevelError, MAX_FILE_BYTES, MAX_TRIANGLES, Model,
    };
}
mod content;

mod base;

pub use glam::{self, Vec3};
pub use hecs;

pub use api::*;
pub use base::events::*;
pub use base::handles::{CueHandle, EffectHandle, GrantHandle, RunHandle};
pub use base::ids::*;
pub use base::limits;
pub use base::scene::{Body, Channels, Pose, Scene, SceneHit, Shape, Up};
pub use base::tags::{TagQuery, TagSet, Tags};
pub use base::target_data::{Target, TargetData};
pub use base::terrain::{Agent, AirMove, Barrier, Link, LinkKind};
pub use base::time::Time;
pub use content::expr::Type;
#[doc(hidden)]
pub use content::files::Outline;
pub use content::files::{ContentError, Diagnostic, Severity, Sources};
pub use content::{Attitude, Operation, Pace, Registry};
pub use sim::components::{Abilities, Attributes, Combatant, Projectile, Zone};
#[cfg(feature = "cli")]
pub use tools::cli;
#[cfg(feature = "report")]
pub use tools::report;
#[cfg(feature = "testkit")]
pub use tools::testkit;
#[cfg(feature = "watch")]
pub use tools::watch;
pub use tools::{log, scenario};

/// The manual's Rust snippets, as doctests.
#[cfg(all(doctest, feature = "cli"))]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;

    #[doc = include_str!("../docs/cli.md")]
    struct Cli;

    #[doc = include_str!("../docs/characters.md")]
    struct Characters;

    #[doc = include_str!("../docs/determinism.md")]
    struct Determinism;

    #[doc = include_str!("../docs/embedding.md")]
    struct Embedding;

    #[doc = include_str!("../docs/getting-started.md")]
    struct GettingStarted;

    #[doc = include_str!("../docs/interface.md")]
    struct Interface;

    #[doc = include_str!("../docs/levels.md")]
    struct Levels;

    #[doc = include_str!("../docs/testing.md")]
    struct Testing;

    #[cfg(feature = "net")]
    #[doc = include_str!("../docs/online.md")]
    struct Online;

    #[doc = include_str!("../docs/scenarios.md")]
    struct Scenarios;

    #[doc = include_str!("../docs/workbench.md")]
    struct Workbench;
}
