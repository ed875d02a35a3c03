//! Reads an actor's clocks back.

use super::Resolver;
use crate::base::handles::Handle;
use crate::base::limits;
use crate::base::time::Time;
use crate::content::Pace;
use crate::persist::v2;
use crate::state::{Clock, Paced};

impl Resolver<'_> {
    pub(super) fn clocks(&self, object: &v2::Object) -> Vec<(Paced, Clock)> {
        let clocks: Vec<_> = object.clocks.iter().map(|it| self.clock(it)).collect();
        let is_actor = matches!(object.kind, v2::Kind::Actor(_));
        let are_in_order = clocks.is_sorted_by(|first, second| first.0 < second.0);
        self.check_range(
            are_in_order && (is_actor || clocks.is_empty()),
            "its list of clocks",
        );
        clocks
    }

    fn clock(&self, &v2::Clock { of, since, rate }: &v2::Clock) -> (Paced, Clock) {
        let is_rate = (0.0..=limits::TIME_SCALE as f64).contains(&rate) && rate != 1.0;
        self.check_range(is_rate && since <= self.fight.now, "a time scale");
        let paced = match of {
            v2::Paced::Montages => Pace::Montages.into(),
            v2::Paced::Waits => Pace::Waits.into(),
            v2::Paced::Moves => Pace::Moves.into(),
            v2::Paced::Periods => Pace::Periods.into(),
            v2::Paced::Durations => Pace::Durations.into(),
            v2::Paced::Cooldowns => Pace::Cooldowns.into(),
            v2::Paced::EffectDuration(effect) => Paced::Duration(Handle::from_bits(effect)),
            v2::Paced::EffectPeriod(effect) => Paced::Period(Handle::from_bits(effect)),
        };
        let since = Time::from_flicks(since);
        (paced, Clock { since, rate })
    }
}
