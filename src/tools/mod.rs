//! What is built on the public API: scenarios, logs, the test kit and the program's commands.

#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "testkit")]
pub(crate) mod invariants;
pub mod log;
#[cfg(feature = "report")]
pub mod report;
pub mod scenario;
#[cfg(all(test, feature = "cli"))]
mod schema_tests;
#[cfg(feature = "testkit")]
pub mod testkit;
#[cfg(feature = "watch")]
pub mod watch;
