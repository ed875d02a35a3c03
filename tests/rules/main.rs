//! The rules of the simulation, each through the public API with exact numbers and times.
#![cfg(feature = "arena")]

mod abilities;
mod aiming;
mod attributes;
mod chains;
mod controls;
mod crowds;
mod effects;
mod expressions;
mod extensions;
mod fight;
mod game;
mod hits;
mod input;
mod interplay;
mod montages;
mod movement;
mod projectiles;
mod radial;
mod scenes;
mod stacking;
mod steps;
mod tags;
mod targeting;
mod time;
mod view;
mod zones;
