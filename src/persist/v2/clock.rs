//! An actor's clocks that are off the fight's.

use serde::{Deserialize, Serialize};

use super::{Flicks, Handle};

records! {
    /// It agreed with the fight's clock at `since`. The times of what it is for are its readings.
    #[derive(Copy)]
    struct Clock {
        of: Paced,
        since: Flicks,
        rate: f64,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Paced {
    #[default]
    Montages,
    Waits,
    Moves,
    Periods,
    Durations,
    Cooldowns,
    EffectDuration(Handle),
    EffectPeriod(Handle),
}
