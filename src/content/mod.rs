//! Reads content files and compiles them.

mod compile;
mod defs;
pub(crate) mod description;
pub(crate) mod expr;
pub(crate) mod files;
mod registry;
pub(crate) mod schema;

pub(crate) use compile::{Named, compile, compile_expression, read};
pub(crate) use defs::*;
pub use defs::{Attitude, Operation, Pace, SeenBy};
#[cfg(feature = "cli")]
pub(crate) use registry::Extension;
pub use registry::Registry;
pub(crate) use registry::Role;

/// The version of the content format that this crate reads and writes.
pub(crate) const FORMAT_VERSION: u32 = 1;
