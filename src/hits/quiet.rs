//! The short way for a hit that nothing can change or react to, as most in a crowd are.
//!
//! It must give exactly what the full path would. A test holds it to that.

use super::Strike;
use crate::events::{Event, EventKind, HitKind, HitReport};
use crate::handles::ThingId;
use crate::sim::{Sim, Stale};
use crate::state::{Life, Outcome, Traits};

impl Sim<'_> {
    /// `None`, with nothing done, unless nobody intercepts, listens or watches, nothing rides on
    /// the hit, and it leaves an unmodified attribute within its bounds and above zero.
    #[inline]
    pub(super) fn strike_quietly<T>(
        &mut self,
        victim: ThingId,
        strike: &Strike<'_>,
        keep: impl FnOnce(&HitReport) -> T,
    ) -> Option<(T, Outcome)> {
        let &Strike {
            kind,
            amount,
            attribute,
            attacker,
            ..
        } = strike;
        let glance = self.state.glance(victim)?;
        let is_alone = glance.traits == Traits::ACTOR
            && glance.life == Life::Alive
            && !glance.may_modify(attribute);
        let min = self.defs.attributes[attribute]
            .plain_minimum()
            .filter(|_| is_alone && strike.effects.is_empty())?;
        let cell = *self.state.attributes.get(victim, attribute);
        let (from, to) = (
            cell.base,
            if kind == HitKind::Heal {
                cell.base + amount
            } else {
                cell.base - amount
            },
        );
        let room = if kind == HitKind::Heal {
            cell.max - from
        } else {
            from - min
        };
        let is_inside =
            |value: f64| value > 0.0 && value >= min && value <= cell.max && value.is_finite();
        let is_simple = amount > 0.0
            && amount < room
            && from != to
            && from == cell.current
            && is_inside(from)
            && is_inside(to);
        if !is_simple
            || self.out.events.len() + 2 > self.out.event_capacity
            || attacker.is_some_and(|it| self.is_involved(it) || self.feels_damage(victim))
            || !self.spend(1)
        {
            return None;
        }
        let report = HitReport {
            dealt: amount,
            ..self.report(strike, amount)
        };
        let kept = keep(&report);
        let cell = self.state.attributes.get_mut(victim, attribute);
        (cell.base, cell.current) = (to, to);

        let (time, cause, glance) = (
            self.state.now,
            self.scratch.cause,
            self.state.glance_mut(victim)?,
        );
        let (actor, hit, change) = (
            Some(glance.entity),
            EventKind::Hit(report),
            EventKind::AttributeChanged {
                attribute,
                from,
                to,
            },
        );
        let keys = [
            glance.event_counts.key(time, Some(victim), &hit),
            glance.event_counts.key(time, Some(victim), &change),
        ];
        self.out.events.push(Event {
            key: keys[0],
            cause,
            time,
            actor,
            kind: hit,
        });
        self.out.events.push(Event {
            key: keys[1],
            cause: Some(keys[0]),
            time,
            actor,
            kind: change,
        });
        self.mark_stale(victim, Stale::attribute(attribute));
        Some((
            kept,
            Outcome {
                raw: amount,
                dealt: amount,
                landed: true,
                ..Outcome::default()
            },
        ))
    }
}
