//! Effects: applying and stacking them, what they do while they last, and their ends.

mod apply;
mod intercept;
mod lasting;
mod remove;
mod stacking;
mod timing;

pub(crate) use apply::Application;
pub(crate) use intercept::Pending;
