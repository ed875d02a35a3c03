//! Effects: applying and stacking them, what they do while they last, and their ends.

mod apply;
mod buff;
mod chosen;
mod intercept;
mod lasting;
mod remove;
mod rules;
mod stacking;
mod timing;

pub(crate) use apply::Application;
pub(crate) use apply::{apply, apply_follow_up, find_immunity};
pub(crate) use chosen::{choose, copy, effects_at_death, is_held, shift_end};
pub(crate) use intercept::Pending;
pub(crate) use intercept::{intercept, is_ready, queue_interceptor_steps, start_internal_cooldown};
pub(crate) use lasting::{modifier_magnitude, modifiers_of, refresh, update_team};
pub(crate) use remove::{for_each_on, remove, remove_others, remove_stacks, remove_tagged, use_up};
pub(crate) use rules::{apply_follow_up_with, given_values};
pub(crate) use timing::{on_end, on_lone_hit_period, on_period, set_end};
