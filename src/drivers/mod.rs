//! What makes objects happen: the step loop, the queues, input, ability steps and behavior trees.

pub(crate) mod activation;
pub(crate) mod ai;
mod casts;
mod copies;
pub(crate) mod dispatch;
mod effect_hits;
pub(crate) mod housekeeping;
pub(crate) mod input;
mod interruptions;
pub(crate) mod lifecycle;
mod passives;
pub(crate) mod preview;
pub(crate) mod step_loop;
pub(crate) mod steps;
pub(crate) mod time_scale;
