//! Every clock runs at the rate that the effects on its actor call for.

use super::{CheckResult, require, who};
use crate::content::Pace;
use crate::rules::effects;
use crate::sim::Reader;
use crate::state::{Paced, Watcher};

pub(super) fn check(reader: Reader<'_>) -> CheckResult {
    let state = reader.state;
    for (id, object) in state.objects.iter() {
        let who = || who(reader, id);
        for &(paced, clock) in &object.clocks {
            let has_owner = match paced {
                Paced::Actor(_) => state.is_actor(id),
                Paced::Duration(effect) | Paced::Period(effect) => object.effects.contains(&effect),
            };
            require!(
                has_owner && state.has_clocks(id) && clock.since <= state.now,
                "{} has a stray clock: {paced:?} at {clock:?}",
                who()
            );
        }
        // What reads a position or the time is looked at only as a step ends.
        let is_prompt = |&effect: &_| !state.polled.contains(&Watcher::Effect(effect));
        if !state.index.may_have_clocks || !object.effects.iter().all(is_prompt) {
            continue;
        }
        let scales = Pace::ALL.map(|pace| state.time_scale(id, pace));
        let wanted = effects::wanted_time_scales(reader, id);
        require!(
            scales == wanted,
            "{} has the time scales {scales:?}, and its effects call for {wanted:?}",
            who()
        );
        for &effect in &object.effects {
            let clocks = [Paced::Duration(effect), Paced::Period(effect)];
            let rates = clocks.map(|paced| state.clock(id, paced).rate);
            let wanted = effects::wanted_rates(reader, effect);
            require!(
                rates == wanted,
                "the duration and period of {} on {} run at {rates:?}, and not at {wanted:?}",
                reader.defs.effects[state.effects[effect].def].label,
                who()
            );
        }
    }
    Ok(())
}
