//! Runs programs of steps: abilities, triggers and hooks. Nothing else runs them.

mod actions;
mod activation;
mod altering;
mod input;
mod making;
mod montage;
mod moves;
mod runner;
mod runs;
mod strikes;
mod tasks;
mod triggers;

use crate::content::NodeIndex;

/// Where a strand of a run goes next.
#[derive(Clone, Copy, Debug)]
enum Go {
    Enter(NodeIndex),
    /// The node has finished, and its parent decides.
    Done(NodeIndex),
    /// It waits, or is over.
    Stop,
}

/// The node that holds what the whole run holds.
const ROOT: NodeIndex = 0;
