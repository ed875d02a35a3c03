//! Rollback, checksums, saves, replays and reloading: the same fight, bit for bit, anywhere.
//!
//! ```
//! use hecs_gas::{Content, Hit, Pose, Simulation};
//!
//! let content = Content::from_ron(r#"(attributes: { "health": (max: 100) }, vital: "health", actors: { "dummy": () })"#)?;
//! let mut sim = Simulation::new(content, ());
//! let dummy = sim.spawn("dummy", Pose::default())?;
//! let (snapshot, checksum) = (sim.snapshot(), sim.checksum());
//!
//! sim.edit().hit(dummy, &Hit::damage(30.0))?;
//! assert_ne!(sim.checksum(), checksum);
//! sim.restore(&snapshot)?;
//! assert_eq!(sim.checksum(), checksum);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod carry;
mod checksum;
mod derived;
mod difference;
mod entities;
mod envelope;
mod export;
mod file;
mod fit;
mod manifest;
mod refit;
mod reload;
mod renames;
mod replay;
mod report;
mod save;
mod saved;
mod shapes;
mod snapshot;
mod transfer;
mod validate;
mod walk;
mod world;

pub use difference::Difference;
pub use entities::EntityMap;
pub use envelope::LoadError;
pub use export::Imported;
pub use file::write_atomically;
pub use replay::{Playback, Recorder, Replay, ReplayError};
pub use report::{Carried, Change, Ended};
pub use snapshot::{RestoreError, Snapshot};
pub use world::{ComponentTypes, WorldSnapshot};

#[cfg(feature = "testkit")]
pub(crate) use derived::Derived;
