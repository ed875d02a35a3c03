//! Online play, through simulated links.
#![cfg(all(feature = "net", feature = "arena"))]

mod bad_links;
mod cues;
mod games;
mod handover;
mod hostile;
mod joining;
mod others;
mod prediction;
#[cfg(feature = "cli")]
mod program;
#[cfg(feature = "quic")]
mod quic;
mod scenarios;
mod secrets;
mod shipped;
mod support;
mod unknown;
