//! The short way for a hit that nothing can change or react to, as most in a crowd are.
//!
//! It must give exactly what the full path would. A test holds it to that.

use super::Strike;
use crate::events::{EventKind, HitKind, HitReport, Identity};
use crate::handles::ThingId;
use crate::hints::usually;
use crate::shared::Shared;
use crate::sim::{Sim, Stale};
use crate::state::{Life, Traits};

impl Sim<'_> {
    /// `None`, with nothing done, unless nobody intercepts, listens or watches, nothing rides on
    /// the hit, and it leaves an unmodified attribute finite, within its bounds and above zero.
    #[inline(always)]
    pub fn strike_quietly(&mut self, victim: ThingId, strike: &Strike<'_>) -> Option<HitReport> {
        let &Strike {
            kind,
            amount,
            attribute,
            origin,
            ..
        } = strike;
        let min = self.defs.shortcuts.minimum(attribute)?;
        let attacker = match strike.attacker {
            Some(attacker) if self.is_involved(attacker) || self.feels_damage(victim) => {
                return None;
            }
            attacker => attacker.and_then(|it| self.state.entity_of(it)),
        };
        let (now, state) = (self.state.now, &mut *self.state);
        let glance = state.glances.0.get_mut(victim)?;
        usually(glance.traits == Traits::ACTOR)?;
        usually(glance.life == Life::Alive)?;
        usually(!glance.may_modify(attribute) & strike.effects.is_empty())?;
        let cell = state.attributes.get_mut(victim, attribute);
        let from = cell.base;
        let (to, room) = match kind {
            HitKind::Heal => (from + amount, cell.max - from),
            HitKind::Damage => (from - amount, from - min),
        };
        let (low, high) = if to < from { (to, from) } else { (from, to) };
        let is_inside = (low > 0.0) & (low >= min) & (high <= cell.max) & (high <= f64::MAX);
        let is_whole = (amount > 0.0) & (amount < room) & (low < high);
        usually(is_inside & is_whole & (from == cell.current))?;
        (cell.base, cell.current) = (to, to);

        let (tags, cause) = (strike.all_tags(&mut self.scratch.tags), self.scratch.cause);
        let (ability, effect) = (origin.ability, origin.effect);
        let report = move |tags| HitReport {
            kind,
            attribute,
            attacker,
            ability,
            effect,
            raw: amount,
            dealt: amount,
            overkill: 0.0,
            cancelled: false,
            tags,
            adjustments: Shared::EMPTY,
        };
        let (out, shown) = (&mut *self.out, tags.clone());
        let hit = move || EventKind::Hit(report(shown));
        let key = out.tell(
            glance,
            victim,
            now,
            cause,
            Identity::hit(kind, attribute),
            hit,
        );
        let change = move || EventKind::AttributeChanged {
            attribute,
            from,
            to,
        };
        out.tell(
            glance,
            victim,
            now,
            Some(key),
            Identity::change(attribute),
            change,
        );
        out.mark(glance, victim, Stale::attribute(attribute));
        Some(report(tags))
    }
}
