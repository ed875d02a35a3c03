//! Rust where content is not enough: steps, tasks, functions and target actors of the game's own.
//!
//! Register them before loading. To keep a fight deterministic and ready for rollback, an extension
//! must depend only on what it is given, and keep what it remembers in its task's state or in
//! components that the game restores.
//!
//! ```
//! use hecs_gas::{Content, Pose, Registry, Simulation, Sources, Type};
//!
//! struct Weight(f64);
//!
//! let registry = Registry::new().function("weight", &[("of", Type::Actor)], Type::Number, |call| {
//!     let weight = call.actor(0).and_then(|actor| call.world().get::<&Weight>(actor).ok());
//!     weight.map_or(0.0, |weight| weight.0)
//! });
//! let text = r#"(
//!     attributes: { "health": (max: 100) },
//!     vital: "health",
//!     abilities: { "fall": (steps: [Damage("weight(self) / 4", "self")]) },
//!     actors: { "ogre": (abilities: ["fall"]) },
//! )"#;
//! let content = Content::from_sources(&Sources::new().with("ogre.ron", text), &registry)?;
//!
//! let mut sim = Simulation::new(content.clone(), ());
//! let ogre = sim.spawn("ogre", Pose::default())?;
//! sim.world.insert_one(ogre, Weight(120.0))?;
//! sim.edit().activate(ogre, content.ability("fall")?)?;
//! assert_eq!(sim.view().attribute(ogre, content.attribute("health")?), Some(70.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod ai;
mod context;
mod steps;

pub use ai::{Candidate, Items, Keys, Service};
pub use context::{Call, Context};
pub use steps::Task;

pub use crate::sim::Progress;
