//! What a game shows: serialised events, `meta`, tooltips, cast bars and previews.
#![cfg(feature = "arena")]

mod cast_bars;
mod effect_previews;
#[path = "../rules/fight.rs"]
#[allow(dead_code, reason = "the tests of the rules use the rest")]
mod fight;
#[path = "../testkit/generator.rs"]
#[allow(dead_code, reason = "the tests of the test kit use the rest")]
mod generator;
mod hit_previews;
mod hud;
mod lead_ups;
mod meta;
mod old_names;
mod random_fights;
mod sheets;
mod wire;
