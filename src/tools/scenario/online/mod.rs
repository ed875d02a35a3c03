//! A scenario with one member played through a simulated network.
//!
//! The fight is the server's. `playback/online.rs` steps it.

mod allowance;
mod controls;
mod remote;
mod timelines;

use std::time::Duration;

pub(super) use allowance::Allowance;
pub(super) use controls::ControlScript;
pub(crate) use controls::Controls;
pub(crate) use remote::Remote;
pub(super) use timelines::Timelines;

use super::plan::Task;
use super::{Input, OverrideError, Scenario};
use crate::content::files::did_you_mean;
use crate::net::{Correction, SimulatedLink};

/// The longest round trip that a scenario can be played with.
pub const MAX_LAG: Duration = Duration::from_millis(1500);

/// Who plays through the network, and how bad that is.
#[derive(Clone, Copy)]
pub(super) struct Player {
    pub who: usize,
    pub round_trip: Duration,
    pub loss: f64,
}

impl Player {
    pub fn link(self, seed: u64) -> SimulatedLink {
        SimulatedLink::new(seed)
            .delay(self.round_trip / 2)
            .loss(self.loss)
    }
}

/// How a scenario went for its [player](Scenario::with_player).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OnlineOutcome {
    /// How many times its prediction was corrected.
    pub corrections: u64,
    /// The first thousand of those, each with its cause.
    pub causes: Vec<Correction>,
    /// What the server sent it while the fight lasted, with headers.
    pub down_bytes_per_second: f64,
    /// What it sent the server.
    pub up_bytes_per_second: f64,
    /// Empty if it was started quiet.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "it is for reports"))]
    pub(crate) timelines: Timelines,
}

impl Scenario {
    /// With a member's presses, aim and steering given to a client, which reaches the fight's server
    /// through a simulated network. `loss` is the share of datagrams that are lost each way.
    ///
    /// Expectations are checked on the server, and may be met as late as input has come.
    pub fn with_player(
        mut self,
        member: &str,
        round_trip: Duration,
        loss: f64,
    ) -> Result<Self, OverrideError> {
        if round_trip > MAX_LAG || !(0.0..=1.0).contains(&loss) {
            return Err(OverrideError::Network);
        }
        for variant in &mut self.cases {
            let case = &variant.case;
            let names = case.cast.iter().map(|known| known.name.as_str());
            let who = case
                .place_of(member)
                .ok_or_else(|| OverrideError::UnknownMember {
                    name: member.to_owned(),
                    hint: did_you_mean(member, names),
                })?;
            let mut entries = case.timeline.iter();
            if let Some(entry) = entries.find(|it| matches!(it.task, Task::Do(Input::Restore))) {
                return Err(OverrideError::Restores(entry.quote.line));
            }
            variant.player = Some(Player {
                who,
                round_trip,
                loss,
            });
        }
        Ok(self)
    }
}
