//! Integer time.

use std::fmt;
use std::ops::{Add, AddAssign, Sub};
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A moment since the fight began, or a length of time.
///
/// It counts flicks, 1/705,600,000 of a second, in which a millisecond and the usual step
/// lengths are whole. It is never negative, and arithmetic saturates.
///
/// ```
/// use hecs_gas::Time;
///
/// assert_eq!(Time::from_hz(60).times(60), Time::from_secs(1.0));
/// ```
#[derive(
    Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Debug,
)]

pub struct Time(u64);

const PER_SECOND: u64 = 705_600_000;
const PER_MILLISECOND: u64 = PER_SECOND / 1000;

impl Time {
    /// No time, and the start of a fight.
    pub const ZERO: Self = Self(0);
    /// The end of time, after about 828 years. What is due then never happens.
    pub const MAX: Self = Self(u64::MAX);

    /// Seconds, rounded to the nearest millisecond. Negative numbers and NaN give zero.
    #[inline]
    pub fn from_secs(seconds: f64) -> Self {
        Self::from_millis((seconds * 1000.0 + 0.5) as u64)
    }

    /// Whole milliseconds.
    #[inline]
    pub const fn from_millis(milliseconds: u64) -> Self {
        Self(milliseconds.saturating_mul(PER_MILLISECOND))
    }

    /// The length of one step at `rate` steps a second. A rate of 0 counts as 1.
    ///
    /// A rate that does not divide a second is rounded up, so `rate` steps always cover one.
    pub const fn from_hz(rate: u32) -> Self {
        Self(PER_SECOND.div_ceil(if rate == 0 { 1 } else { rate as u64 }))
    }

    /// An exact count of flicks.
    #[inline]
    pub const fn from_flicks(flicks: u64) -> Self {
        Self(flicks)
    }

    /// The exact count of flicks.
    #[inline]
    pub const fn as_flicks(self) -> u64 {
        self.0
    }

    /// In seconds.
    #[inline]
    pub const fn as_secs(self) -> f64 {
        self.0 as f64 / PER_SECOND as f64
    }

    /// This length, `count` times over.
    pub const fn times(self, count: u64) -> Self {
        Self(self.0.saturating_mul(count))
    }

    /// A share of this length, to the flick.
    pub(crate) fn scaled(self, share: f64) -> Self {
        Self((self.0 as f64 * share + 0.5) as u64)
    }

    /// Seconds to the flick, for times that come from motion and not from content.
    pub(crate) fn from_exact_secs(seconds: f64) -> Self {
        Self(PER_SECOND).scaled(seconds)
    }
}

impl Time {
    /// A period of so many `seconds`, for something that lasts `duration`.
    ///
    /// It is whole milliseconds like any other time, unless that would lose or gain a tick: eight
    /// periods of 0.3875 s fit in 3.1 s, and eight of 0.388 s do not.
    pub(crate) fn period_within(seconds: f64, duration: Self) -> Self {
        let shortest = Self::from_millis(1);
        let rounded = Self::from_secs(seconds).max(shortest);
        let exact = Self::from_exact_secs(seconds).max(shortest);
        if duration == Self::MAX || exact == rounded {
            return rounded;
        }
        // The duration has been rounded too, so a tick that is due a moment after it still counts.
        let leeway = (PER_MILLISECOND * 9 / 10).min(exact.0 / 2);
        match duration.0.saturating_add(leeway) / exact.0 {
            ticks if ticks == 0 || ticks == duration.0 / rounded.0 => rounded,
            ticks => Self(exact.0.min(duration.0 / ticks)).max(shortest),
        }
    }
}

impl From<Duration> for Time {
    fn from(duration: Duration) -> Self {
        let flicks = (duration.as_nanos() * u128::from(PER_SECOND) + 500_000_000) / 1_000_000_000;
        Self(u64::try_from(flicks).unwrap_or(u64::MAX))
    }
}

impl From<Time> for Duration {
    fn from(time: Time) -> Self {
        let nanoseconds = time.0 % PER_SECOND * 1_000_000_000 / PER_SECOND;
        Self::new(time.0 / PER_SECOND, nanoseconds as u32)
    }
}

impl Add for Time {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Time {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Time {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3} s", self.as_secs())
    }
}
