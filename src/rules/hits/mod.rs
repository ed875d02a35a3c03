//! The one path for damage and healing: intercept, report, queue reactions, then move the attribute.

mod amounts;
mod radial;

pub(crate) use amounts::part_amounts;
pub(crate) use radial::{blast_damage, blast_victims};

use crate::base::events::{Adjustments, EventKind, HitKind, HitReport};
use crate::base::handles::ObjectId;
use crate::base::ids::{AttributeId, EffectId, TagId};
use crate::base::target_data::Found;
use crate::content::expr::Value;
use crate::content::{Defs, HitDef, Intercepted, Topic};
use crate::rules::attributes;
use crate::rules::effects::{self, Application};
use crate::sim::{AiWork, Sim, Work};
use crate::state::{Header, Origin, Outcome, Payload};

/// A hit before anything has changed it.
#[derive(Clone, Copy)]
pub(crate) struct HitSpec<'a> {
    pub kind: HitKind,
    /// It must be finite.
    pub amount: f64,
    /// Kinds that share `amount`, in proportion to their numbers. A plain hit has none.
    pub parts: &'a [(TagId, f64)],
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
            parts: &[],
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

/// Deals a hit. `None` when the victim is not a living actor, or the chain's work has run out.
pub(crate) fn deal(sim: &mut Sim<'_>, victim: ObjectId, hit: &HitSpec<'_>) -> Option<Outcome> {
    if sim.read_scratch.is_stand_in(victim) {
        return Some(Outcome::UNKNOWN);
    }
    let (outcome, ()) = deal_and_report(sim, victim, hit, |_| ())?;
    Some(outcome)
}

/// As [`deal`], with what `keep` takes from the report that the game's event will carry.
#[inline(always)]
pub(crate) fn deal_and_report<T>(
    sim: &mut Sim<'_>,
    victim: ObjectId,
    hit: &HitSpec<'_>,
    keep: impl FnOnce(&HitReport) -> T,
) -> Option<(Outcome, T)> {
    debug_assert!(hit.amount.is_finite());
    if !sim.charge_work(1)
        || !sim
            .state
            .header(victim)
            .is_some_and(Header::is_living_actor)
    {
        return None;
    }
    let before = *sim.state.attributes.get(victim, hit.attribute);
    let (what, sign, bound) = match hit.kind {
        HitKind::Heal => (Intercepted::Heal, 1.0, before.max),
        HitKind::Damage => {
            let min = attributes::lower_bound(sim, victim, &sim.defs.attributes[hit.attribute]);
            (Intercepted::Damage, -1.0, min)
        }
    };
    // How far the attribute can move before it meets its bound.
    let room = positive((bound - before.base) * sign);
    let rounding = attributes::rounding_error(room, before.max);

    let mut event = pending_event(sim.defs, victim, hit);
    if !hit.tags.is_empty() || hit.contact.is_some() {
        add_tags_and_contact(sim, hit, &mut event);
    }
    let is_intercepted =
        effects::find_interceptors(sim, what, Some(hit.attribute), hit.attacker, victim);
    if !hit.parts.is_empty() {
        effects::divide_hit(sim, &mut event, hit.parts);
    }
    let is_cancelled =
        is_intercepted && effects::intercept(sim, &mut event, room - rounding).is_some();
    let amount = if is_cancelled { 0.0 } else { event.magnitude };
    let reaches_bound = amount > 0.0 && amount >= room - rounding;
    let dealt = if reaches_bound { room } else { amount };
    event.magnitude = dealt;
    event.outcome.dealt = dealt;
    if amount > room + rounding {
        event.outcome.overkill = amount - room;
    }
    event.outcome.landed = !is_cancelled;
    event.outcome.killed = before.current > 0.0
        && before.current + sign * dealt <= 0.0
        && Some(hit.attribute) == sim.defs.vital;

    let mut report = new_report(sim, hit, &event);
    if !sim.scratch.interception.parts.is_empty() {
        effects::finish_parts(sim, &event, &mut report);
    }
    let kept = keep(&report);
    let state = &mut *sim.state;
    let key = sim.out.emit(
        &mut state.headers[victim],
        state.now,
        sim.scratch.cause,
        EventKind::Hit(report),
    );
    sim.with_cause(
        Some(key),
        #[inline(always)]
        |sim| {
            // Reactions are queued first, so that they hear of the hit before the death that it causes.
            queue_reactions(sim, victim, hit, &event);
            if dealt > 0.0 {
                let base = if reaches_bound {
                    bound
                } else {
                    before.base + sign * amount
                };
                attributes::set_base(sim, victim, hit.attribute, base, hit.attacker);
            }
            if !hit.effects.is_empty() && !is_cancelled {
                apply_riding_effects(sim, victim, hit);
            }
        },
    );
    Some((event.outcome, kept))
}

/// 0 for NaN too.
#[inline(always)]
fn positive(number: f64) -> f64 {
    if number > 0.0 { number } else { 0.0 }
}

/// The hit as interceptors first see it. Its magnitude is its amount.
#[inline(always)]
fn pending_event(defs: &Defs, victim: ObjectId, hit: &HitSpec<'_>) -> Payload {
    let raw = positive(hit.amount);
    Payload {
        instigator: hit.attacker,
        target: Some(victim),
        causer: hit.causer,
        from_ability: defs.remembered(hit.origin.ability),
        magnitude: raw,
        targets: Value::Object(victim),
        outcome: Outcome {
            raw,
            ..Outcome::NONE
        },
        ..Payload::default()
    }
}

/// A hit has its own tags, and those of the surface that it struck.
#[inline(never)]
fn add_tags_and_contact(sim: &mut Sim<'_>, hit: &HitSpec<'_>, event: &mut Payload) {
    let own_tags = hit.tags.iter().copied();
    match hit.contact {
        None => event.tags = sim.scratch.tags.short(own_tags),
        Some(contact) => {
            event.tags = sim.scratch.tags.short(own_tags.chain(contact.tags()));
            event.targets = Value::List(sim.scratch.found.share([*contact]));
        }
    }
}

#[inline(always)]
fn new_report(sim: &mut Sim<'_>, hit: &HitSpec<'_>, event: &Payload) -> HitReport {
    let scratch = &mut *sim.scratch;
    HitReport {
        kind: hit.kind,
        attribute: hit.attribute,
        attacker: hit.attacker.and_then(|id| sim.state.entity_of(id)),
        ability: hit.origin.ability,
        effect: hit.origin.effect,
        raw: event.outcome.raw,
        dealt: event.outcome.dealt,
        overkill: event.outcome.overkill,
        cancelled: !event.outcome.landed,
        tags: event.tags.clone(),
        adjustments: Adjustments::new(&scratch.interception.adjustments, &mut scratch.adjustments),
    }
}

/// Queues the interceptors' `then` steps, the victim's triggers, the attacker's, and the victim's
/// sense of damage, in that order.
#[inline(always)]
fn queue_reactions(sim: &mut Sim<'_>, victim: ObjectId, hit: &HitSpec<'_>, event: &Payload) {
    effects::queue_interceptor_steps(sim, event);
    let tags = &sim.defs.builtin;
    let (taken, given) = match (hit.kind, event.outcome.landed) {
        (HitKind::Damage, true) => (tags.damaged, tags.dealt),
        (HitKind::Damage, false) => (tags.avoided, tags.missed),
        (HitKind::Heal, true) => (tags.healed, tags.gave_healing),
        (HitKind::Heal, false) => return,
    };
    sim.signal_copy(victim, Topic::Event(taken), event);
    let Some(attacker) = hit.attacker else {
        return;
    };
    sim.signal_copy(attacker, Topic::Event(given), event);
    let hurts = hit.kind == HitKind::Damage && event.outcome.landed && attacker != victim;
    if hurts && feels_damage(sim, victim) {
        sim.enqueue(Work::Ai(AiWork::Hurt {
            victim,
            attacker,
            amount: event.outcome.dealt,
        }));
    }
}

#[inline(always)]
fn feels_damage(sim: &Sim<'_>, victim: ObjectId) -> bool {
    let template = &sim.defs.templates[sim.state.objects[victim].template];
    template
        .actor()
        .is_some_and(|actor| actor.mind.feels_damage())
}

#[inline(never)]
fn apply_riding_effects(sim: &mut Sim<'_>, victim: ObjectId, hit: &HitSpec<'_>) {
    for &effect in hit.effects {
        let application = Application {
            origin: hit.origin,
            ..Application::new(effect, victim, hit.attacker, hit.level)
        };
        effects::try_apply(sim, &application);
    }
}
