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

// The way out is `capture` and then `format`. The way in is `format`, `validate`, `resolve` and
// `migrate`. A reload goes out and in again without the bytes.
mod capture;
#[cfg(feature = "net")]
mod checked;
mod checksum;
mod derived;
mod entities;
mod error;
mod export;
mod file;
mod format;
mod handle_map;
mod id_map;
mod import;
#[cfg(feature = "cli")]
mod losses;
mod migrate;
mod outline;
mod portable;
mod readable;
mod reload;
mod renamed_shapes;
mod replay;
mod report;
mod resolve;
mod rng;
mod save;
mod snapshot;
mod transplant;
mod v1;
mod v2;
mod validate;
mod world;

pub use checksum::Difference;
pub use entities::EntityMap;
pub use error::LoadError;
pub use file::write_atomically;
pub use handle_map::HandleMap;
pub use id_map::IdMap;
pub use import::Imported;
pub use readable::{
    ExportedAbility, ExportedActor, ExportedAttribute, ExportedCooldown, ExportedEffect,
    ExportedOther, ExportedTarget, ExportedValue,
};
pub use replay::{Playback, Recorder, Replay, ReplayError};
pub use report::{Carried, Change, Ended};
pub use snapshot::{RestoreError, Snapshot};
pub use world::{ComponentTypes, WorldSnapshot};

#[cfg(feature = "net")]
pub(crate) use checked::checked;
#[cfg(feature = "testkit")]
pub(crate) use derived::Derived;
#[cfg(feature = "cli")]
pub(crate) use losses::{Loss, losses};
