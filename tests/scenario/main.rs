//! Scenarios and the log, through the public API.
#![cfg(feature = "arena")]

mod expectations;
mod inputs;
mod log;
mod mistakes;
mod playback;
mod shipped;
mod support;
