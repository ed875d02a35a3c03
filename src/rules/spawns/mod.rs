//! Actors, projectiles and zones: bringing them into the fight, and what the last two do there.
//!
//! Taking one out again ends abilities and trees, so `drivers::lifecycle` does that.

mod create;
mod crossings;
mod encounter;
mod flight;
mod guidance;
mod impact;
mod lifetime;
mod owners;
mod redirect;
mod zones;

pub(crate) use create::{SpawnRequest, apply_innate_effects, spawn};
pub(crate) use crossings::{
    confirm_crossing, meet, predict_for_actor, predict_for_auras, predict_for_zone,
};
pub(crate) use flight::fly;
pub(crate) use impact::{on_impact, spend_projectile};
pub(crate) use lifetime::{adjust_lifetime, end_life_at, on_lifetime_end, set_lifetime};
pub(crate) use owners::{leave_owner, orphan_spawns, spawns_of};
pub(crate) use redirect::{redirect, rewind_flight, stop_flight, turn_flight};
pub(crate) use zones::catching::{bring_catchers_along, refresh_catchers};
#[cfg(feature = "net")]
pub(crate) use zones::remove_barrier;
pub(crate) use zones::{
    TeleportScan, barrier_figure, bring_to_owner, close_zone, enter_zones_at, leave_zones,
    on_zone_period, place_barrier, retune_zone, scan_zone,
};
