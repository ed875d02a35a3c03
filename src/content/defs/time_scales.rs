//! What effects do to the pace of time.

use crate::content::expr::Expr;

/// Something of an actor's that a time scale can speed up, slow down or stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Pace {
    /// The montage that it plays.
    Montages,
    /// The `Wait` steps and timed scopes that run on it.
    Waits,
    /// Its dashes, walks, steering and turns.
    Moves,
    /// The periods of the effects on it.
    Periods,
    /// The durations of the effects on it.
    Durations,
    /// Its cooldowns.
    Cooldowns,
}

impl Pace {
    /// In the order of their numbers.
    pub(crate) const ALL: [Self; 6] = [
        Self::Montages,
        Self::Waits,
        Self::Moves,
        Self::Periods,
        Self::Durations,
        Self::Cooldowns,
    ];
}

/// The rates that an effect has, if it has any. They are all live.
#[derive(Debug)]
pub(crate) struct Rates {
    pub period: Option<Expr>,
    pub duration: Option<Expr>,
    /// Of its actor.
    pub time_scale: Option<TimeScaleDef>,
}

#[derive(Debug)]
pub(crate) struct TimeScaleDef {
    pub rate: Expr,
    pub of: Vec<Pace>,
}
