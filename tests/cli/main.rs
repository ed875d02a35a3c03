//! The `hecs-gas` program, end to end.
#![cfg(feature = "cli")]

mod against;
mod check;
mod extensions;
mod new;
mod run;
mod slips;
mod support;
mod unreal;
mod watch;
