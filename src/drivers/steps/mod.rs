//! Runs programs of steps: abilities, triggers and hooks. Nothing else runs them.
//!
//! A *run* is one program under way. Its position is the set of steps that are open: a step that
//! waits, and the loops and scopes round it. Each has a *token*, by which a deadline or a signal
//! finds it, or finds that it is over. A *strand* is one line of steps, from where it was woken to
//! where it waits next.
//!
//! | File | Job |
//! |---|---|
//! | `runs` | Starts and ends runs, and keeps what they hold |
//! | `runner`, `loops` | Goes from step to step |
//! | `actions` | The steps that take no time, with `damage` and the files named `*_steps` |
//! | `targets` | Whom a step acts on |
//! | `tasks` | The steps that wait, with `montage`, `moves` and `registered` |
//! | `triggers` | Starts runs for signals and hooks |

mod ability_steps;
mod actions;
mod aim_steps;
mod body_steps;
mod damage;
mod effect_steps;
mod loops;
mod montage;
mod moves;
mod registered;
mod runner;
mod runs;
mod spawn_steps;
mod targets;
mod tasks;
mod triggers;
mod value_steps;

pub(super) use effect_steps::application;
pub(super) use loops::resume_yielded;
pub(super) use montage::{enter_handler, on_montage_timer, recheck_montage_rate};
pub(super) use moves::{on_dash_cut, on_step_move_ended, resume_walk};
pub(crate) use runner::abort_step;
pub(super) use runs::{add_holding, new_run, run_strand};
pub(crate) use runs::{end_run, end_runs, release_held};
pub(super) use targets::credited;
pub(super) use tasks::{on_step_timer, recheck_step};
pub(super) use triggers::{deliver_signal, run_hook};

use crate::content::NodeIndex;

/// Where a strand goes next.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub(crate) enum Next {
    Enter(NodeIndex),
    /// The step has finished, and its parent decides.
    Done(NodeIndex),
    /// It waits, or is over.
    Stop,
}

/// The step that holds what the whole run holds.
pub(super) const ROOT: NodeIndex = 0;
