//! Clocks that run faster or slower than the fight's, for time scales and hasted effects.
//!
//! The times of an effect, a cooldown, a timed step and a dash's end are readings of the clock that
//! they follow. Nearly always that is the fight's, and then no clock is stored.
//!
//! A clock keeps one rate. To change it, all that follows it is [carried](Clock::carry) to a new
//! one, which starts at the fight's time. So a clock that has stopped still knows what is left.

use super::{ActiveEffect, State};
use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::time::Time;
use crate::content::Pace;

/// It agreed with the fight's clock at `since`, and has run at `rate` from then.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Clock {
    pub since: Time,
    /// From 0 to [`crate::limits::TIME_SCALE`].
    pub rate: f64,
}

/// What one of an actor's clocks is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Paced {
    /// Its time scale. Those for periods and durations only give their rates to the two below.
    Actor(Pace),
    Duration(EffectHandle),
    Period(EffectHandle),
}

impl From<Pace> for Paced {
    fn from(pace: Pace) -> Self {
        Self::Actor(pace)
    }
}

impl Clock {
    pub const FIGHT: Self = Self {
        since: Time::ZERO,
        rate: 1.0,
    };

    /// What it reads when the fight's clock reads `now`.
    #[inline]
    pub fn reading(self, now: Time) -> Time {
        if self.rate == 1.0 {
            return now;
        }
        self.since + (now - self.since).scaled(self.rate)
    }

    /// The fight's time when it reads `reading`, to the flick. `Time::MAX` if it never will.
    #[inline]
    pub fn exact_moment(self, reading: Time) -> Time {
        if self.rate == 1.0 || reading <= self.since || reading == Time::MAX {
            return reading;
        }
        let ahead = (reading - self.since).as_flicks() as f64;
        self.since + Time::from_flicks((ahead / self.rate + 0.5) as u64)
    }

    /// When what is set for `reading` falls due. It is whole milliseconds after `since`, like any
    /// other length of time, and rounds up so that whatever is still to come takes some time.
    #[inline]
    pub fn deadline(self, reading: Time) -> Time {
        let exact = self.exact_moment(reading);
        if self.rate == 1.0 || exact <= self.since || exact == Time::MAX {
            return exact;
        }
        let millisecond = Time::from_millis(1);
        let whole = (exact - self.since).as_flicks() / millisecond.as_flicks();
        let rounded_down = self.since + millisecond.times(whole);
        match self.reading(rounded_down) >= reading {
            true => rounded_down,
            false => rounded_down + millisecond,
        }
    }

    /// The time that is as far from `now` as `reading` is from what this clock reads then.
    pub fn carry(self, reading: Time, now: Time) -> Time {
        let own_now = self.reading(now);
        match reading {
            Time::MAX => Time::MAX,
            _ if reading >= own_now => now + (reading - own_now),
            _ => now - (own_now - reading),
        }
    }

    /// As [`Self::carry`], for a deadline, which is never put in the past.
    pub fn carry_deadline(self, reading: Time, now: Time) -> Time {
        self.carry(reading, now).max(now)
    }
}

impl State {
    /// Whether anything of the object's is off the fight's clock.
    #[inline(always)]
    pub fn has_clocks(&self, id: ObjectId) -> bool {
        self.index.may_have_clocks && self.objects.get(id).is_some_and(|it| !it.clocks.is_empty())
    }

    #[inline(never)]
    pub fn clock(&self, id: ObjectId, paced: Paced) -> Clock {
        let clocks = self.objects.get(id).map_or(&[][..], |it| &it.clocks);
        let place = clocks.binary_search_by_key(&paced, |(paced, _)| *paced);
        place.map_or(Clock::FIGHT, |place| clocks[place].1)
    }

    /// Replaces a clock with one that starts now. Its caller carries the times that follow it.
    pub fn start_clock(&mut self, id: ObjectId, paced: Paced, rate: f64) {
        debug_assert!(self.index.may_have_clocks);
        let since = self.now;
        let clocks = &mut self.objects[id].clocks;
        let place = clocks.binary_search_by_key(&paced, |(paced, _)| *paced);
        match (place, rate == 1.0) {
            (Ok(place), true) => drop(clocks.remove(place)),
            (Ok(place), false) => clocks[place].1 = Clock { since, rate },
            (Err(place), false) => clocks.insert(place, (paced, Clock { since, rate })),
            (Err(_), true) => {}
        }
    }

    #[inline(always)]
    pub fn time_scale(&self, id: ObjectId, pace: Pace) -> f64 {
        match self.has_clocks(id) {
            true => self.clock(id, pace.into()).rate,
            false => 1.0,
        }
    }

    /// What one of an object's clocks reads now.
    #[inline(always)]
    pub fn own_now(&self, id: ObjectId, paced: impl Into<Paced>) -> Time {
        match self.has_clocks(id) {
            true => self.clock(id, paced.into()).reading(self.now),
            false => self.now,
        }
    }

    /// The fight's time for what is set for `reading` on one of an object's clocks.
    #[inline(always)]
    pub fn deadline(&self, id: ObjectId, paced: impl Into<Paced>, reading: Time) -> Time {
        match self.has_clocks(id) {
            true => self.clock(id, paced.into()).deadline(reading),
            false => reading,
        }
    }

    #[inline(always)]
    pub fn is_due(&self, id: ObjectId, paced: impl Into<Paced>, reading: Time) -> bool {
        self.deadline(id, paced, reading) <= self.now
    }

    /// When `reading` would come if its clock kept the fight's pace from now on. So the time until
    /// then is what is left in its own seconds, which is what content and the game are told.
    #[inline(always)]
    pub fn unscaled(&self, id: ObjectId, paced: impl Into<Paced>, reading: Time) -> Time {
        match self.has_clocks(id) {
            true => (self.clock(id, paced.into())).carry_deadline(reading, self.now),
            false => reading,
        }
    }

    /// The [unscaled](Self::unscaled) end of an effect.
    #[inline]
    pub fn unscaled_end(&self, effect: &ActiveEffect) -> Time {
        if !self.has_clocks(effect.target) {
            return effect.ends;
        }
        // An expression has its effect and not the handle, since one that is being applied has none.
        let mut handles = self.objects[effect.target].effects.iter();
        match handles.find(|&&handle| std::ptr::eq(&self.effects[handle], effect)) {
            Some(&handle) => self.unscaled(effect.target, Paced::Duration(handle), effect.ends),
            None => effect.ends,
        }
    }
}
