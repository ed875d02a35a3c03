//! Stores an actor's clocks.

use crate::base::handles::Handle;
use crate::content::Pace;
use crate::persist::v2;
use crate::state::{Clock, Paced};

pub(super) fn clock(&(paced, Clock { since, rate }): &(Paced, Clock)) -> v2::Clock {
    let of = match paced {
        Paced::Actor(Pace::Montages) => v2::Paced::Montages,
        Paced::Actor(Pace::Waits) => v2::Paced::Waits,
        Paced::Actor(Pace::Moves) => v2::Paced::Moves,
        Paced::Actor(Pace::Periods) => v2::Paced::Periods,
        Paced::Actor(Pace::Durations) => v2::Paced::Durations,
        Paced::Actor(Pace::Cooldowns) => v2::Paced::Cooldowns,
        Paced::Duration(effect) => v2::Paced::EffectDuration(effect.bits()),
        Paced::Period(effect) => v2::Paced::EffectPeriod(effect.bits()),
    };
    v2::Clock {
        of,
        since: since.as_flicks(),
        rate,
    }
}
