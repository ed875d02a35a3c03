//! The one path for damage and healing: avoid, amplify, mitigate, absorb, lethal check, commit, react.

mod quiet;
mod radial;

use crate::content::{HitDef, Intercepted, Shortcut, Topic};
use crate::effects::{Application, Pending};
use crate::events::{EventKind, HitKind, HitReport};
use crate::expr::Value;
use crate::handles::{EffectHandle, ThingId};
use crate::hints::{otherwise, usually};
use crate::ids::{AttributeId, EffectId, TagId};
use crate::shared::{Pool, Shared};
use crate::sim::{AiWork, Eval, Sim, Work};
use crate::state::{ActiveEffect, Origin, Outcome, Payload, Traits};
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
    /// Its own tags, and those of the surface that it struck.
    #[inline(always)]
    fn all_tags(&self, pool: &mut Pool<TagId>) -> Shared<TagId> {
        match (self.tags, self.contact) {
            ([], None) => Shared::EMPTY,
            (tags, contact) => pool.share(
                tags.iter()
                    .copied()
                    .chain(contact.into_iter().flat_map(Found::tags)),
            ),
        }
    }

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
    /// `amount` must be finite. `None` when the victim is not a living actor.
    #[inline(always)]
    pub fn strike(&mut self, victim: ThingId, strike: &Strike<'_>) -> Option<Outcome> {
        usually(self.spend(1))?;
        match self.strike_quietly(victim, strike) {
            Some(HitReport { raw, dealt, .. }) => Some(Outcome {
                raw,
                dealt,
                landed: true,
                ..Outcome::default()
            }),
            None => {
                let strike = *strike;
                otherwise(move || Some(self.strike_in_full(victim, &strike, |_| ())?.1))
            }
        }
    }

    /// As [`Self::strike`], with what `keep` takes from the report.
    #[inline(never)]
    pub fn strike_in_full<T>(
        &mut self,
        victim: ThingId,
        strike: &Strike<'_>,
        keep: impl FnOnce(&HitReport) -> T,
    ) -> Option<(T, Outcome)> {
        if !self.look().is_living_actor(victim) {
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
            tags: strike.all_tags(&mut self.scratch.tags),
            adjustments: Shared::EMPTY,
        }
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

    /// Runs an effect's period. One that is a single hit is dealt here, which saves queueing it.
    #[inline(never)]
    pub fn tick_effect(&mut self, handle: EffectHandle) {
        let defs = self.defs;
        let Some(effect) = self.on_lone_hit_period(handle) else {
            return otherwise(move || self.on_period(handle));
        };
        let &ActiveEffect {
            def,
            target,
            source,
            origin,
            level,
            stacks,
            ..
        } = effect;
        if let (Shortcut::Tick(each), [hit]) =
            (defs.shortcuts.effect(def), &defs.effects[def].hits[..])
        {
            let amount = each * f64::from(stacks);
            let strike = Strike::of(hit, amount, source, origin, level);
            if self.strike_quietly(target, &strike).is_some() {
                return;
            }
        }
        otherwise(move || self.deal_effect_hits(handle, stacks));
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
            } else if let Some(outcome) =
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
