//! Events with names in place of ids, as readable lines and as JSON.
//!
//! ```
//! use hecs_gas::{Content, Hit, Pose, Simulation, log::Narrator};
//!
//! let content = Content::from_ron(
//!     r#"(attributes: { "health": (max: 100) }, vital: "health", actors: { "wolf": () })"#,
//! )?;
//! let mut narrator = Narrator::new(content.clone());
//! let mut sim = Simulation::new(content, ());
//! let alpha = sim.spawn("wolf", Pose::default())?;
//! let other = sim.spawn("wolf", Pose::default())?;
//! narrator.set_name(alpha, "alpha");
//!
//! sim.edit().hit(other, &Hit::damage(30.0).attacker(alpha))?;
//! let records: Vec<_> = sim.combat.drain_events().map(|event| narrator.narrate(&event)).collect();
//! let hit = records.iter().find(|record| record.event() == "hit").unwrap();
//! assert_eq!(hit.to_string(), "  0.000  alpha hits wolf#1 for 30");
//! assert_eq!(hit.number("dealt"), Some(30.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod fields;
mod narrator;
mod record;
pub(crate) mod schema;
mod sentence;
mod words;

pub use narrator::Narrator;
pub use record::{Field, Record};
