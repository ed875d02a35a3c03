//! Effects: applying and stacking them, what they give while they are active, and their ends.
//!
//! An effect that is removed stays in the state until its chain ends, since its last hooks read it.
//! So a handle that queued work carries is live, and only a deadline's may be stale.

mod active;
mod application;
mod apply;
mod cast_rules;
mod chosen;
mod intercept;
mod internal_cooldown;
mod part_rules;
mod parts;
mod protection;
mod rates;
mod remove;
mod stacking;
mod timing;

pub(crate) use active::{modifier_magnitude, modifiers_of, refresh};
pub(crate) use application::{Application, given_values};
pub(crate) use apply::{apply, apply_follow_up, try_apply};
pub(crate) use cast_rules::{CastVerdict, intercept_cast};
pub(crate) use chosen::{choose, copy, effects_at_death, is_held, shift_end};
pub(crate) use intercept::{find_interceptors, intercept, queue_interceptor_steps};
pub(crate) use internal_cooldown::{is_ready, start_internal_cooldown};
pub(crate) use parts::{divide_hit, finish_parts};
pub(crate) use protection::{as_it_would_begin, is_protected, would_refuse};
#[cfg(feature = "testkit")]
pub(crate) use rates::wanted_rates;
pub(crate) use rates::{follow_time_scale, wanted_time_scales};
pub(crate) use remove::{for_each_on, remove, remove_others, remove_stacks, remove_tagged, use_up};
pub(crate) use timing::{on_end, on_period, own_now, set_end};
