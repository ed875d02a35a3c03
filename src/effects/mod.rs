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
pub(crate) use intercept::Pending;
