//! Runs programs of steps: abilities, triggers and hooks. Nothing else runs them.

mod actions;
mod altering;
mod making;
mod montage;
mod moves;
mod runner;
mod runs;
mod strikes;
mod tasks;
mod triggers;

pub(crate) use montage::{enter_handler, on_montage_timer, recheck_montage_rate};
pub(crate) use moves::{on_dash_cut, on_step_move_ended, resume_walk};
pub(crate) use runner::{abort_step, on_step_timer, resume_yielded};
pub(crate) use runs::{add_holding, end_run, end_runs, new_run, release_held, run_strand};
pub(crate) use tasks::recheck_step;
pub(crate) use triggers::{activate_queued, deliver_signal, run_hook};

use crate::content::NodeIndex;

/// Where a strand of a run goes next.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Next {
    Enter(NodeIndex),
    /// The node has finished, and its parent decides.
    Done(NodeIndex),
    /// It waits, or is over.
    Stop,
}

/// The node that holds what the whole run holds.
pub(super) const ROOT: NodeIndex = 0;
