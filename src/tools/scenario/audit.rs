//! The test kit's invariants, for a scenario that asks for them.

use super::{Input, InputRefusal, Member, Space, Stage};
use crate::api::Simulation;
use crate::base::events::Event;
#[cfg(feature = "testkit")]
use {super::InvariantChecker, crate::tools::invariants::Invariants};

/// Whether this build can check them.
pub(super) const IS_AVAILABLE: bool = cfg!(feature = "testkit");

/// It follows snapshots and restores itself.
#[derive(Clone)]
#[cfg_attr(not(feature = "testkit"), derive(Default))]
pub(super) struct Audit(#[cfg(feature = "testkit")] InvariantChecker);

#[cfg(feature = "testkit")]
impl Default for Audit {
    /// A scenario judges the faults of its timeline itself, since it may expect them.
    fn default() -> Self {
        Self(InvariantChecker::new(
            Invariants::new().leaving_faults_to_caller(),
        ))
    }
}

#[cfg(feature = "testkit")]
impl Audit {
    pub fn perform(
        &mut self,
        stage: &mut Stage,
        cast: &[Member],
        input: &Input,
    ) -> Result<(), InputRefusal> {
        self.0.perform(stage, cast, input)
    }

    /// After each input and each step, with the events since the last call.
    pub fn check(&mut self, sim: &Simulation<Space>, events: &[Event]) -> Result<(), String> {
        self.0
            .check(sim, events)
            .map_err(|violation| violation.to_string())
    }

    /// Once, after the outcome has been read.
    pub fn wind_down(&mut self, sim: &mut Simulation<Space>) -> Result<(), String> {
        self.0
            .invariants
            .wind_down(sim)
            .map_err(|violation| violation.to_string())
    }
}

/// Never used, since a scenario that asks for invariants does not load in such a build.
#[cfg(not(feature = "testkit"))]
impl Audit {
    pub fn perform(
        &mut self,
        stage: &mut Stage,
        cast: &[Member],
        input: &Input,
    ) -> Result<(), InputRefusal> {
        stage.perform(cast, input)
    }

    pub fn check(&mut self, _: &Simulation<Space>, _: &[Event]) -> Result<(), String> {
        Ok(())
    }

    pub fn wind_down(&mut self, _: &mut Simulation<Space>) -> Result<(), String> {
        Ok(())
    }
}
