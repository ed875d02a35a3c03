//! Who has which abilities, the gate that decides whether one may start, and paying for one.
//!
//! Starting one runs its steps, so that is a driver's job: see `drivers::activation`.

mod aiming;
mod cooldowns;
mod costs;
mod gate;
mod grants;
mod levels;
mod values;

pub(crate) use aiming::{aimed_event, event_on, recheck_target};
pub(crate) use cooldowns::{
    charges, cooldown_of, max_charges, on_cooldown_end, shift_cooldown, start_cooldowns,
};
pub(crate) use costs::{check_further_costs, cost_of, unmodified_cost};
pub(crate) use gate::{
    activations, check_ability, check_activation, check_commit, check_grant, is_suppressed,
    run_limit,
};
pub(crate) use grants::{
    active_grants, drop_if_finished, grant_ability, grant_def, grant_of, lend,
    note_running_changed, revoke, start_passive, sync_grants,
};
pub(crate) use levels::{set_ability_level, set_actor_level};
pub(crate) use values::{
    carried_value, live_value, modified_cooldown, modifiers_of, named_value, unmodified_value,
};
