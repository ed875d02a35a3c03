//! The one path for damage and healing: avoid, amplify, mitigate, absorb, lethal check, commit, react.

mod quiet;
mod radial;

use crate::content::{HitDef, Intercepted, Topic};
use crate::effects::{Application, Pending};
use crate::events::{EventKind, HitKind, HitReport};
use crate::expr::Value;
use crate::handles::{EffectHandle, ThingId};
use crate::ids::{AttributeId, EffectId, TagId};
use crate::shared::Shared;
use crate::sim::{AiWork, Eval, Sim, Work};
use crate::state::{Origin, Outcome, Payload, Traits};
use crate::target_data::Found;

/// A hit before anything has changed it.
#[derive(Clone, Copy)]
pub(crate) struct Strike<'a> {
    pub kind: HitKind,
    pub amount: f64,
    pub attribute: AttributeId,
    pub attacker: Option<ThingId>,
    /// The projectile or zone in between.
    pub causer: Option<ThingId>,
    pub origin: Origin,
    pub tags: &'a [TagId],
    /// The trace's or the projectile's hit result, with its point and the tags of the surface.
    pub contact: Option<&'a Found>,
    /// Applied at `level` unless the hit is cancelled.
    pub effects: &'a [EffectId],
    pub level: f64,
}

impl<'a> Strike<'a> {
    #[inline]
    pub fn of(
        def: &'a HitDef,
        amount: f64,
        attacker: Option<ThingId>,
        origin: Origin,
        level: f64,
    ) -> Self {
        Self {
            kind: if def.is_heal {
                HitKind::Heal
            } else {
                HitKind::Damage
            },
            amount,
            attribute: def.attribute,
            attacker,
            causer: None,
            origin,
            tags: &def.tags,
            contact: None,
            effects: &def.effects,
            level,
        }
    }
}

#[inline]
fn positive(number: f64) -> f64 {
    if number > 0.0 { number } else { 0.0 }
}

impl Sim<'_> {
    /// `amount` must be finite. Returns what `keep` takes from the report, or `None` when the victim
    /// is not a living actor.
    #[inline]
    pub fn strike<T>(
        &mut self,
        victim: ThingId,
        strike: &Strike<'_>,
        keep: impl Fn(&HitReport) -> T,
    ) -> Option<(T, Outcome)> {
        self.strike_quietly(victim, strike, &keep)
            .or_else(|| self.strike_in_full(victim, strike, keep))
    }

    #[inline(never)]
    fn strike_in_full<T>(
        &mut self,
        victim: ThingId,
        strike: &Strike<'_>,
        keep: impl FnOnce(&HitReport) -> T,
    ) -> Option<(T, Outcome)> {
        if !self.look().is_living_actor(victim) || !self.spend(1) {
            return None;
        }
        let &Strike {
            kind,
            attribute,
            attacker,
            origin,
            ..
        } = strike;
        let cell = *self.state.attributes.get(victim, attribute);
        let (bound, sign) = match kind {
            HitKind::Heal => (cell.max, 1.0),
            HitKind::Damage => (
                self.look()
                    .minimum(victim, &self.defs.attributes[attribute])
                    .unwrap_or(f64::NEG_INFINITY),
                -1.0,
            ),
        };
        let (raw, room) = (
            positive(strike.amount),
            positive((bound - cell.base) * sign),
        );
        let mut report = self.report(strike, raw);
        let mut outcome = Outcome {
            raw,
            ..Outcome::default()
        };
        let mut pending = None;
        let mut amount = raw;
        if self.is_involved(victim) || attacker.is_some_and(|it| self.is_involved(it)) {
            let pending = pending.insert(self.run_stages(victim, strike, &mut report, room));
            (amount, outcome) = (
                if report.cancelled {
                    0.0
                } else {
                    pending.event.magnitude
                },
                pending.event.outcome,
            );
        }
        let dealt = if amount < room { amount } else { room };
        (report.dealt, report.overkill) = (dealt, amount - dealt);
        (outcome.dealt, outcome.overkill, outcome.landed) =
            (dealt, amount - dealt, !report.cancelled);
        outcome.killed = Some(attribute) == self.defs.vital
            && cell.current > 0.0
            && cell.current + sign * dealt <= 0.0;

        let kept = keep(&report);
        let key = self.emit(Some(victim), EventKind::Hit(report));
        let outer = self.scratch.cause.replace(key);
        // Reactions are queued first, so that they hear of the hit before the death that it causes.
        if let Some(pending) = &mut pending {
            (pending.event.magnitude, pending.event.outcome) = (dealt, outcome);
            self.react(victim, strike, pending);
        }
        if let Some(attacker) = attacker.filter(|&attacker| {
            outcome.landed
                && kind == HitKind::Damage
                && attacker != victim
                && self.feels_damage(victim)
        }) {
            self.enqueue(Work::Ai(AiWork::Hurt {
                victim,
                attacker,
                amount: dealt,
            }));
        }
        if dealt > 0.0 {
            self.set_base(
                victim,
                attribute,
                if amount < room {
                    cell.base + sign * amount
                } else {
                    bound
                },
                attacker,
            );
        }
        for &effect in strike.effects.iter().filter(|_| outcome.landed) {
            _ = self.apply_effect(&Application {
                origin,
                ..Application::new(effect, victim, attacker, strike.level)
            });
        }
        self.scratch.cause = outer;
        Some((kept, outcome))
    }

    /// Whether it may intercept a hit or react to one, so that it must be shown an event.
    #[inline]
    fn is_involved(&self, id: ThingId) -> bool {
        self.state
            .glance(id)
            .is_some_and(|it| it.traits.intersects(Traits::GUARDED | Traits::LISTENS))
    }

    /// Of a hit that has done nothing yet.
    #[inline]
    fn report(&mut self, strike: &Strike<'_>, raw: f64) -> HitReport {
        HitReport {
            kind: strike.kind,
            attribute: strike.attribute,
            attacker: strike
                .attacker
                .and_then(|attacker| self.state.entity_of(attacker)),
            ability: strike.origin.ability,
            effect: strike.origin.effect,
            raw,
            dealt: 0.0,
            overkill: 0.0,
            cancelled: false,
            tags: if strike.tags.is_empty() && strike.contact.is_none() {
                Shared::EMPTY
            } else {
                self.tags_of(strike)
            },
            adjustments: Shared::EMPTY,
        }
    }

    fn tags_of(&mut self, strike: &Strike<'_>) -> Shared<TagId> {
        self.scratch.tags.share(
            strike
                .tags
                .iter()
                .copied()
                .chain(strike.contact.into_iter().flat_map(Found::tags)),
        )
    }

    /// Shows the hit to the interceptors, and notes in the report what they did.
    fn run_stages(
        &mut self,
        victim: ThingId,
        strike: &Strike<'_>,
        report: &mut HitReport,
        lethal: f64,
    ) -> Pending {
        let event = Payload {
            instigator: strike.attacker,
            target: Some(victim),
            causer: strike.causer,
            magnitude: report.raw,
            targets: strike.contact.map_or(Value::Thing(victim), |&contact| {
                Value::List(self.scratch.found.share([contact]))
            }),
            tags: report.tags.clone(),
            outcome: Outcome {
                raw: report.raw,
                ..Outcome::default()
            },
            ..Payload::default()
        };
        let what = if strike.kind == HitKind::Heal {
            Intercepted::Heal
        } else {
            Intercepted::Damage
        };
        let mut pending = Pending::new(what, Some(strike.attribute), event);
        self.intercept(&mut pending, lethal);
        (report.cancelled, report.tags) =
            (pending.cancelled_by.is_some(), pending.event.tags.clone());
        report.adjustments = self
            .scratch
            .adjustments
            .share(pending.adjustments.iter().copied());
        pending
    }

    fn react(&mut self, victim: ThingId, strike: &Strike<'_>, hit: &Pending) {
        self.follow_interceptors(hit);
        let tags = &self.defs.builtin;
        let (taken, given) = match (strike.kind, hit.event.outcome.landed) {
            (HitKind::Damage, true) => (tags.damaged, tags.dealt),
            (HitKind::Damage, false) => (tags.avoided, tags.missed),
            (HitKind::Heal, true) => (tags.healed, tags.gave_healing),
            (HitKind::Heal, false) => return,
        };
        self.signal(victim, Topic::Event(taken), |_| hit.event.clone());
        if let Some(attacker) = strike.attacker {
            self.signal(attacker, Topic::Event(given), |_| hit.event.clone());
        }
    }

    fn feels_damage(&self, victim: ThingId) -> bool {
        let actor = self
            .state
            .things
            .get(victim)
            .and_then(|thing| self.defs.templates[thing.template].actor());
        actor.is_some_and(|actor| actor.mind.feels_damage())
    }

    /// Deals an effect's damage and healing, and plays its cues with the change that they made.
    pub fn deal_effect_hits(&mut self, handle: EffectHandle, stacks: u32) {
        let Some(effect) = self.state.effects.get(handle) else {
            return;
        };
        let (def, target, source, origin, level) = (
            &self.defs.effects[effect.def],
            effect.target,
            effect.source,
            effect.origin,
            effect.level,
        );
        let mut change = 0.0;
        let earlier = self.scratch.urgent.len();
        for (index, hit) in def.hits.iter().enumerate() {
            if index > 0 {
                self.flush_between_hits(earlier);
            }
            let eval = || Eval {
                stacks,
                ..self.at(handle)
            };
            let each = hit
                .amount
                .constant()
                .unwrap_or_else(|| hit.amount.number(&eval()));
            let amount = each * if hit.scales { f64::from(stacks) } else { 1.0 };
            if !amount.is_finite() {
                eval().note_not_finite();
            } else if let Some((_, outcome)) = self.strike(
                target,
                &Strike::of(hit, amount, source, origin, level),
                |_| (),
            ) {
                change += if hit.is_heal {
                    outcome.dealt
                } else {
                    -outcome.dealt
                };
            }
        }
        def.executed_cues
            .iter()
            .for_each(|&tag| self.execute_cue(tag, Some(target), None, change));
    }
}
