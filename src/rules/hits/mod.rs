//! The one path for damage and healing: avoid, amplify, mitigate, absorb, lethal check, commit, react.

mod quiet;
mod radial;

pub(crate) use quiet::deal_quietly;
pub(crate) use radial::{blast_damage, blast_victims};

use super::{attributes, effects};
use crate::base::events::{EventKind, HitKind, HitReport};
use crate::base::handles::ObjectId;
use crate::base::hints::{otherwise, usually};
use crate::base::ids::{AttributeId, EffectId, TagId};
use crate::base::shared::{Pool, Shared};
use crate::base::target_data::Found;
use crate::content::expr::Value;
use crate::content::{HitDef, Intercepted, Topic};
use crate::rules::effects::{Application, Pending};
use crate::sim::{AiWork, Sim, Work};
use crate::state::{HeaderFlags, Origin, Outcome, Payload};

/// A hit before anything has changed it.
#[derive(Clone, Copy)]
pub(crate) struct HitSpec<'a> {
    pub kind: HitKind,
    pub amount: f64,
    pub attribute: AttributeId,
    pub attacker: Option<ObjectId>,
    /// The projectile or zone in between.
    pub causer: Option<ObjectId>,
    pub origin: Origin,
    pub tags: &'a [TagId],
    /// The trace's or the projectile's hit result, with its point and the tags of the surface.
    pub contact: Option<&'a Found>,
    /// Applied at `level` unless the hit is cancelled.
    pub effects: &'a [EffectId],
    pub level: f64,
}

impl<'a> HitSpec<'a> {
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
        attacker: Option<ObjectId>,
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

/// `amount` must be finite. `None` when the victim is not a living actor.
#[inline(always)]
pub(crate) fn deal(sim: &mut Sim<'_>, victim: ObjectId, strike: &HitSpec<'_>) -> Option<Outcome> {
    usually(sim.charge_work(1))?;
    match quiet::deal_quietly(sim, victim, strike) {
        Some(HitReport { raw, dealt, .. }) => Some(Outcome {
            raw,
            dealt,
            landed: true,
            ..Outcome::default()
        }),
        None => {
            let strike = *strike;
            otherwise(move || Some(deal_in_full(sim, victim, &strike, |_| ())?.1))
        }
    }
}

/// As [`Self::strike`], with what `keep` takes from the report.
#[inline(never)]
pub(crate) fn deal_in_full<T>(
    sim: &mut Sim<'_>,
    victim: ObjectId,
    strike: &HitSpec<'_>,
    keep: impl FnOnce(&HitReport) -> T,
) -> Option<(T, Outcome)> {
    if !sim.reader().is_living_actor(victim) {
        return None;
    }
    let &HitSpec {
        kind,
        attribute,
        attacker,
        origin,
        ..
    } = strike;
    let cell = *sim.state.attributes.get(victim, attribute);
    let (bound, sign) = match kind {
        HitKind::Heal => (cell.max, 1.0),
        HitKind::Damage => (
            attributes::minimum(sim.reader(), victim, &sim.defs.attributes[attribute])
                .unwrap_or(f64::NEG_INFINITY),
            -1.0,
        ),
    };
    let (raw, room) = (
        positive(strike.amount),
        positive((bound - cell.base) * sign),
    );
    let mut report = new_report(sim, strike, raw);
    let mut outcome = Outcome {
        raw,
        ..Outcome::default()
    };
    let mut pending = None;
    let mut amount = raw;
    if is_involved(sim, victim) || attacker.is_some_and(|it| is_involved(sim, it)) {
        let pending = pending.insert(run_stages(sim, victim, strike, &mut report, room));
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
    (outcome.dealt, outcome.overkill, outcome.landed) = (dealt, amount - dealt, !report.cancelled);
    outcome.killed = Some(attribute) == sim.defs.vital
        && cell.current > 0.0
        && cell.current + sign * dealt <= 0.0;

    let kept = keep(&report);
    let key = sim.emit(Some(victim), EventKind::Hit(report));
    let outer = sim.scratch.cause.replace(key);
    // Reactions are queued first, so that they hear of the hit before the death that it causes.
    if let Some(pending) = &mut pending {
        (pending.event.magnitude, pending.event.outcome) = (dealt, outcome);
        react(sim, victim, strike, pending);
    }
    if let Some(attacker) = attacker.filter(|&attacker| {
        outcome.landed && kind == HitKind::Damage && attacker != victim && feels_damage(sim, victim)
    }) {
        sim.enqueue(Work::Ai(AiWork::Hurt {
            victim,
            attacker,
            amount: dealt,
        }));
    }
    if dealt > 0.0 {
        attributes::set_base(
            sim,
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
        _ = effects::apply(
            sim,
            &Application {
                origin,
                ..Application::new(effect, victim, attacker, strike.level)
            },
        );
    }
    sim.scratch.cause = outer;
    Some((kept, outcome))
}

/// Whether it may intercept a hit or react to one, so that it must be shown an event.
#[inline]
fn is_involved(sim: &Sim<'_>, id: ObjectId) -> bool {
    sim.state.header(id).is_some_and(|it| {
        it.flags
            .intersects(HeaderFlags::GUARDED | HeaderFlags::LISTENS)
    })
}

/// Of a hit that has done nothing yet.
#[inline]
fn new_report(sim: &mut Sim<'_>, strike: &HitSpec<'_>, raw: f64) -> HitReport {
    HitReport {
        kind: strike.kind,
        attribute: strike.attribute,
        attacker: strike
            .attacker
            .and_then(|attacker| sim.state.entity_of(attacker)),
        ability: strike.origin.ability,
        effect: strike.origin.effect,
        raw,
        dealt: 0.0,
        overkill: 0.0,
        cancelled: false,
        tags: strike.all_tags(&mut sim.scratch.tags),
        adjustments: Shared::EMPTY,
    }
}

/// Shows the hit to the interceptors, and notes in the report what they did.
fn run_stages(
    sim: &mut Sim<'_>,
    victim: ObjectId,
    strike: &HitSpec<'_>,
    report: &mut HitReport,
    lethal: f64,
) -> Pending {
    let event = Payload {
        instigator: strike.attacker,
        target: Some(victim),
        causer: strike.causer,
        magnitude: report.raw,
        targets: strike.contact.map_or(Value::Object(victim), |&contact| {
            Value::List(sim.scratch.found.share([contact]))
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
    effects::intercept(sim, &mut pending, lethal);
    (report.cancelled, report.tags) = (pending.cancelled_by.is_some(), pending.event.tags.clone());
    report.adjustments = sim
        .scratch
        .adjustments
        .share(pending.adjustments.iter().copied());
    pending
}

fn react(sim: &mut Sim<'_>, victim: ObjectId, strike: &HitSpec<'_>, hit: &Pending) {
    effects::queue_interceptor_steps(sim, hit);
    let tags = &sim.defs.builtin;
    let (taken, given) = match (strike.kind, hit.event.outcome.landed) {
        (HitKind::Damage, true) => (tags.damaged, tags.dealt),
        (HitKind::Damage, false) => (tags.avoided, tags.missed),
        (HitKind::Heal, true) => (tags.healed, tags.gave_healing),
        (HitKind::Heal, false) => return,
    };
    sim.signal(victim, Topic::Event(taken), |_| hit.event.clone());
    if let Some(attacker) = strike.attacker {
        sim.signal(attacker, Topic::Event(given), |_| hit.event.clone());
    }
}

fn feels_damage(sim: &Sim<'_>, victim: ObjectId) -> bool {
    let actor = sim
        .state
        .objects
        .get(victim)
        .and_then(|object| sim.defs.templates[object.template].actor());
    actor.is_some_and(|actor| actor.mind.feels_damage())
}
