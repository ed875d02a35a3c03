//! Which clock a run's steps follow.

use super::Reader;
use crate::content::Pace;
use crate::state::{Clock, Host, Run};

impl Reader<'_> {
    /// False if its ability or its effect is `real_time`.
    pub fn follows_time_scale(&self, run: &Run) -> bool {
        let is_real_time = match run.host {
            Host::Effect(effect) => (self.state.effects.get(effect))
                .is_some_and(|effect| self.defs.effects[effect.def].is_real_time),
            Host::Grant(grant) => (self.state.grants.get(grant))
                .is_some_and(|grant| self.defs.abilities[grant.ability].is_real_time),
            Host::Object(_) => false,
        };
        !is_real_time
    }

    /// What the times of its `Wait` steps and timed scopes are read on.
    #[inline(always)]
    pub fn wait_clock(&self, run: &Run) -> Clock {
        self.clock_of_run(run, Pace::Waits)
    }

    #[inline(always)]
    pub fn clock_of_run(&self, run: &Run, pace: Pace) -> Clock {
        match self.state.has_clocks(run.me) && self.follows_time_scale(run) {
            true => self.state.clock(run.me, pace.into()),
            false => Clock::FIGHT,
        }
    }
}
