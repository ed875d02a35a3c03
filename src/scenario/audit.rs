//! The test kit's invariants, for a scenario that asks for them.

use super::Space;
use crate::combat::Simulation;
use crate::events::Event;

/// Whether this build can check them.
pub(super) const IS_AVAILABLE: bool = false;

/// A clone is kept beside a snapshot, and goes back with it.
#[derive(Clone, Default)]
pub(super) struct Audit {}

impl Audit {
    /// After each input and each step, with the events since the last call.
    pub fn check(&mut self, _: &Simulation<Space>, _: &[Event]) -> Result<(), String> {
        Ok(())
    }

    /// Once, after the outcome has been read.
    pub fn wind_down(&mut self, _: &mut Simulation<Space>) -> Result<(), String> {
        Ok(())
    }
}
