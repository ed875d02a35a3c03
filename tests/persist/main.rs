//! Snapshots, checksums, saves, reloads and replays.
#![cfg(feature = "arena")]

mod ability_values;
mod checksums;
mod damage;
mod exports;
mod extensions;
mod journeys;
mod losses;
mod readable;
mod reloads;
mod renames;
mod replays;
mod samples;
mod saves;
mod scenarios;
mod scenes;
mod snapshots;
mod support;
mod ties;
mod walls;
mod watching;
