//! The one door through which a call points up: what an expression may ask of the rules.
//!
//! Each function here takes a [`Reader`](super::Reader), so it can change nothing.

pub(super) use crate::drivers::ai::sees;
pub(super) use crate::rules::abilities::{
    activations, active_grants, carried_value, charges, check_ability, cooldown_of, grant_of,
    live_value, modified_cooldown, named_value,
};
pub(super) use crate::rules::movement::nearest_reachable;
pub(super) use crate::rules::spawns::spawns_of;
pub(super) use crate::rules::teams::charmer_of;
