//! The one path for damage and healing: avoid, amplify, mitigate, absorb, lethal check, commit, react.

mod radial;

use crate::content::{HitDef, Intercepted, Topic};
use crate::effects::{Application, Pending};
use crate::events::{EventKind, HitKind, HitReport};
use crate::expr::Value;
use crate::handles::{EffectHandle, ThingId};
use crate::ids::{AttributeId, EffectId, TagId};
use crate::shared::Shared;
use crate::sim::{AiWork, Eval, Sim, Work};
use crate::state::{Origin, Outcome, Payload};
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

impl Sim<'_> {
    /// `amount` must be finite. `None` when the victim is not a living actor.
    pub fn strike(&mut self, victim: ThingId, strike: &Strike<'_>) -> Option<(HitReport, Outcome)> {
        if !self.look().is_living_actor(victim) || !self.spend(1) {
            return None;
        }
        let &Strike {
            kind,
            attribute,
            attacker,
            causer,
            origin,
            ..
        } = strike;
        let raw = if strike.amount > 0.0 {
            strike.amount
        } else {
            0.0
        };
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
        let room = ((bound - cell.base) * sign).max(0.0) + 0.0;
        let mut report = HitReport {
            kind,
            attribute,
            attacker: attacker.and_then(|attacker| self.state.entity_of(attacker)),
            ability: origin.ability,
            effect: origin.effect,
            raw,
            dealt: 0.0,
            overkill: 0.0,
            cancelled: false,
            tags: self.scratch.tags.share(
                strike
                    .tags
                    .iter()
                    .copied()
                    .chain(strike.contact.into_iter().flat_map(Found::tags)),
            ),
            adjustments: Shared::EMPTY,
        };
        let contact = self.scratch.found.share(strike.contact.copied());
        let event = |magnitude, tags: &Shared<TagId>, outcome| Payload {
            instigator: attacker,
            target: Some(victim),
            causer,
            magnitude,
            targets: if contact.is_empty() {
                Value::Thing(victim)
            } else {
                Value::List(contact.clone())
            },
            tags: tags.clone(),
            outcome,
            ..Payload::default()
        };

        let (mut amount, mut outcome, mut intercepted) = (
            raw,
            Outcome {
                raw,
                ..Outcome::default()
            },
            None,
        );
        if self.look().is_guarded(victim, attacker) {
            let what = if kind == HitKind::Heal {
                Intercepted::Heal
            } else {
                Intercepted::Damage
            };
            let pending = intercepted.insert(Pending::new(
                what,
                Some(attribute),
                event(raw, &report.tags, outcome),
            ));
            self.intercept(pending, room);
            (report.cancelled, report.tags) =
                (pending.cancelled_by.is_some(), pending.event.tags.clone());
            report.adjustments = self
                .scratch
                .adjustments
                .share(pending.adjustments.iter().copied());
            (amount, outcome) = (
                if report.cancelled {
                    0.0
                } else {
                    pending.event.magnitude
                },
                pending.event.outcome,
            );
        }
        report.dealt = amount.min(room);
        report.overkill = amount - report.dealt;
        (outcome.dealt, outcome.overkill, outcome.landed) =
            (report.dealt, report.overkill, !report.cancelled);
        outcome.killed = Some(attribute) == self.defs.vital
            && cell.current > 0.0
            && cell.current + sign * report.dealt <= 0.0;

        let key = self.emit(Some(victim), EventKind::Hit(report.clone()));
        self.because(Some(key), |sim| {
            // Reactions are queued first, so that they hear of the hit before the death that it causes.
            if let Some(pending) = &mut intercepted {
                (pending.event.magnitude, pending.event.outcome) = (report.dealt, outcome);
                sim.follow_interceptors(pending);
            }
            sim.react(victim, strike, &report, |_| {
                event(report.dealt, &report.tags, outcome)
            });
            if report.dealt > 0.0 {
                sim.set_base(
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
            for &effect in strike.effects.iter().filter(|_| !report.cancelled) {
                _ = sim.apply_effect(&Application {
                    origin,
                    ..Application::new(effect, victim, attacker, strike.level)
                });
            }
        });
        Some((report, outcome))
    }

    #[inline]
    fn react(
        &mut self,
        victim: ThingId,
        strike: &Strike<'_>,
        report: &HitReport,
        event: impl Fn(&mut Self) -> Payload,
    ) {
        let tags = &self.defs.builtin;
        let (taken, given) = match (report.kind, report.cancelled) {
            (HitKind::Damage, false) => (tags.damaged, tags.dealt),
            (HitKind::Damage, true) => (tags.avoided, tags.missed),
            (HitKind::Heal, false) => (tags.healed, tags.gave_healing),
            (HitKind::Heal, true) => return,
        };
        self.signal(victim, Topic::Event(taken), &event);
        let Some(attacker) = strike.attacker else {
            return;
        };
        self.signal(attacker, Topic::Event(given), &event);
        let actor = self
            .state
            .things
            .get(victim)
            .and_then(|thing| self.defs.templates[thing.template].actor());
        if taken == tags.damaged
            && attacker != victim
            && actor.is_some_and(|actor| actor.mind.feels_damage())
        {
            self.enqueue(Work::Ai(AiWork::Hurt {
                victim,
                attacker,
                amount: report.dealt,
            }));
        }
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
        for hit in &def.hits {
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
            } else if let Some((_, outcome)) =
                self.strike(target, &Strike::of(hit, amount, source, origin, level))
            {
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
