//! Behavior trees, perception and environment queries, through the public API.
#![cfg(feature = "arena")]

mod aborts;
mod allocations;
mod carrying;
mod crowds;
mod extensions;
mod flow;
mod generators;
mod loading;
mod perception;
mod properties;
mod scenes;
mod scoring;
mod support;
mod tasks;
