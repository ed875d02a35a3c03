//! The rules of the simulation, each through the public API with exact numbers and times.
#![cfg(feature = "arena")]

mod abilities;
mod aiming;
mod altering;
mod attributes;
mod chains;
mod charges;
mod choices;
mod controls;
mod crowds;
mod dashes;
mod echoes;
mod effects;
mod expressions;
mod extensions;
mod fight;
mod game;
mod hits;
mod input;
mod interceptors;
mod interplay;
mod montages;
mod movement;
mod passives;
mod projectiles;
mod radial;
mod redirects;
mod rounding;
mod scenes;
mod stacking;
mod steps;
mod tags;
mod targeting;
mod time;
mod view;
mod zones;
