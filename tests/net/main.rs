//! Online play, through simulated links.
#![cfg(all(feature = "net", feature = "arena"))]

mod bad_links;
mod games;
mod hostile;
mod joining;
mod others;
mod prediction;
mod secrets;
mod support;
