//! Shows each interceptor the parts of a hit that it is about.
//!
//! An interceptor sees a hit that is made of those parts alone, and runs once. What it does to that
//! hit's amount is shared among them in proportion.
//!
//! A plain hit has no list of parts. It gets one only if an interceptor needs it.

use smallvec::SmallVec;

use super::intercept::{self, Flow};
use super::part_rules::{apply_rule, spread};
use crate::base::events::{Adjustment, Adjustments, HitPart, HitReport, Stage};
use crate::base::ids::{EffectId, TagId};
use crate::base::tags::TagList;
use crate::content::{Defs, InterceptorDef};
use crate::sim::{PendingPart, Sim};
use crate::state::{Guard, Outcome, Payload};

/// Divides a pending hit among kinds, in proportion to their numbers. Each part has the hit's tags
/// and its own kind. One that would be empty is left out.
#[inline(never)]
pub(crate) fn divide_hit(sim: &mut Sim<'_>, event: &mut Payload, kinds: &[(TagId, f64)]) {
    let total: f64 = kinds.iter().map(|(_, amount)| amount).sum();
    for &(kind, amount) in kinds.iter().filter(|(_, amount)| *amount > 0.0) {
        let raw = rescale(amount, total, event.magnitude);
        let tags = distinct(sim, event.tags.iter().copied().chain([kind]));
        let part = PendingPart::new(tags, raw);
        sim.scratch.interception.parts.push(part);
    }
    if !sim.scratch.interception.parts.is_empty() {
        event.tags = tags_of(sim, |part| !part.is_gone);
        sim.scratch.interception.needs_care = true;
    }
}

/// Runs the interceptors that were found on a hit's parts. Returns the effect that cancelled the
/// last of them, if one did.
pub(super) fn intercept_parts(
    sim: &mut Sim<'_>,
    event: &mut Payload,
    lethal: f64,
) -> Option<EffectId> {
    if sim.scratch.interception.parts.is_empty() {
        let whole = PendingPart::new(event.tags.clone(), event.magnitude);
        sim.scratch.interception.parts.push(whole);
    }
    for index in 0..sim.scratch.interception.interceptors.len() {
        let guard = sim.scratch.interception.interceptors[index].guard;
        let def = intercept::definition(sim.defs, guard);
        // It is the whole hit that kills, whichever parts the interceptor sees.
        let is_too_small = def.stage == Stage::Lethal && event.magnitude < lethal;
        if is_too_small || !choose_parts(sim, def) {
            continue;
        }
        let seen = as_seen(sim, event);
        if intercept::is_willing(sim, guard, def, &seen)
            && fire(sim, guard, def, seen, event) == Flow::Cancel
        {
            return Some(guard.def);
        }
    }
    None
}

/// Marks the parts that an interceptor sees, and returns whether there are any.
fn choose_parts(sim: &mut Sim<'_>, def: &InterceptorDef) -> bool {
    let parts = &mut sim.scratch.interception.parts;
    for part in parts.iter_mut() {
        part.is_seen = !part.is_gone && is_about(sim.defs, def, &part.tags);
        part.before = part.amount;
    }
    parts.iter().any(|part| part.is_seen)
}

fn is_about(defs: &Defs, def: &InterceptorDef, tags: &[TagId]) -> bool {
    let tree = &defs.tag_tree;
    let is_wanted = (def.parts.as_ref()).is_none_or(|query| query.matches_lists(tree, &[tags]));
    is_wanted && tree.first_match(tags, &def.bypassed_by).is_none()
}

/// The hit as if it had only the parts that are marked as seen.
fn as_seen(sim: &mut Sim<'_>, event: &Payload) -> Payload {
    let parts = &sim.scratch.interception.parts;
    if parts.iter().all(|part| part.is_seen) {
        return event.clone();
    }
    let seen_sum = |number: fn(&PendingPart) -> f64| sum(parts, |part| part.is_seen, number);
    let amount = seen_sum(|part| part.amount);
    let whole = sum(parts, |_| true, |part| part.amount);
    let share_of = |number: f64| rescale(amount, whole, number);
    let outcome = Outcome {
        raw: seen_sum(|part| part.converted_raw),
        mitigated: seen_sum(|part| part.mitigated),
        absorbed: seen_sum(|part| part.absorbed),
        dealt: share_of(event.outcome.dealt),
        overkill: share_of(event.outcome.overkill),
        ..event.outcome
    };
    Payload {
        magnitude: amount,
        tags: tags_of(sim, |part| part.is_seen),
        outcome,
        ..event.clone()
    }
}

/// Runs one interceptor's rules on the hit that it has `seen`, and brings the whole up to date.
fn fire(
    sim: &mut Sim<'_>,
    guard: Guard,
    def: &InterceptorDef,
    mut seen: Payload,
    event: &mut Payload,
) -> Flow {
    let seen_before = seen.magnitude;
    let (flow, seen_after) = intercept::run_rules(sim, guard, def, &mut seen, |sim, rule, seen| {
        apply_rule(sim, guard.effect, def.stage, rule, seen)
    });

    let interception = &mut sim.scratch.interception;
    if def.then.is_some() {
        interception.followed_up.push(guard);
    }
    if flow == Flow::Cancel {
        spread(&mut interception.parts, def.stage, 0.0);
        for part in &mut interception.parts {
            part.is_gone |= part.is_seen;
        }
    }
    for (index, part) in interception.parts.iter().enumerate() {
        if part.amount != part.before {
            let adjustment = Adjustment {
                stage: def.stage,
                effect: guard.def,
                before: part.before,
                after: part.amount,
            };
            interception.part_adjustments.push((index, adjustment));
        }
    }

    let is_all_gone = interception.parts.iter().all(|part| part.is_gone);
    let before = event.magnitude;
    // A conversion leaves the amount as it was, whatever adding the parts again would round it to.
    if seen_after != seen_before {
        let unseen = sum(
            &interception.parts,
            |part| !part.is_seen,
            |part| part.amount,
        );
        event.magnitude = (unseen + seen_after).min(f64::MAX);
    }
    if event.magnitude != before || is_all_gone {
        intercept::note_adjustment(sim, guard, def, event, before, event.magnitude);
    }
    if is_all_gone {
        event.tags = seen.tags;
        return Flow::Cancel;
    }
    event.tags = tags_of(sim, |part| !part.is_gone);
    Flow::Continue
}

/// Ends a hit that has parts: tells its report of them, and notes how the `then` steps of each
/// interceptor that fired will see it.
#[inline(never)]
pub(crate) fn finish_parts(sim: &mut Sim<'_>, event: &Payload, report: &mut HitReport) {
    for index in 0..sim.scratch.interception.followed_up.len() {
        let def = intercept::definition(sim.defs, sim.scratch.interception.followed_up[index]);
        let parts = &mut sim.scratch.interception.parts;
        for part in parts.iter_mut() {
            part.is_seen = is_about(sim.defs, def, &part.tags);
        }
        let is_whole = parts.iter().all(|part| part.is_seen);
        let has_landed = parts.iter().any(|part| part.is_seen && !part.is_gone);
        let mut seen = as_seen(sim, event);
        if !is_whole {
            seen.magnitude = seen.outcome.dealt;
            seen.outcome.landed = has_landed;
        }
        sim.scratch.interception.seen_by_follow_ups.push(seen);
    }

    let scratch = &mut *sim.scratch;
    let interception = &mut scratch.interception;
    if interception.parts.len() > 1 {
        let accounts = interception.parts.iter().enumerate().map(|(index, part)| {
            let all = interception.part_adjustments.iter();
            let own = all.filter(|(of, _)| *of == index);
            HitPart {
                raw: part.raw,
                amount: part.amount,
                tags: part.tags.clone(),
                adjustments: scratch.adjustments.share(own.map(|(_, change)| *change)),
            }
        });
        let parts = scratch.hit_parts.share(accounts);
        let whole = scratch.adjustments.share_copy(&interception.adjustments);
        report.adjustments = Adjustments::InParts(whole, parts);
    }
    interception.parts.clear();
    interception.part_adjustments.clear();
    interception.followed_up.clear();
}

/// What `part` of `old_total` comes to when the total is `new_total`.
pub(super) fn rescale(part: f64, old_total: f64, new_total: f64) -> f64 {
    if part == 0.0 || old_total == new_total {
        return part;
    }
    if part == old_total {
        return new_total;
    }
    // Multiplying first keeps round figures round, but can overflow.
    let product = part * new_total;
    match product.is_finite() {
        true => product / old_total,
        false => part / old_total * new_total,
    }
}

pub(super) fn sum(
    parts: &[PendingPart],
    counts: impl Fn(&PendingPart) -> bool,
    number: impl Fn(&PendingPart) -> f64,
) -> f64 {
    let counted = parts.iter().filter(|part| counts(part));
    counted.fold(0.0, |sum, part| (sum + number(part)).min(f64::MAX))
}

pub(super) fn tags_of(sim: &mut Sim<'_>, counts: impl Fn(&PendingPart) -> bool) -> TagList {
    let counted = sim
        .scratch
        .interception
        .parts
        .iter()
        .filter(|part| counts(part));
    let tags: SmallVec<[TagId; 32]> = counted.flat_map(|part| part.tags.iter().copied()).collect();
    distinct(sim, tags)
}

/// Each tag once, in the order that they first come.
pub(super) fn distinct(sim: &mut Sim<'_>, tags: impl IntoIterator<Item = TagId>) -> TagList {
    let mut kept = SmallVec::<[TagId; 16]>::new();
    for tag in tags {
        if !kept.contains(&tag) {
            kept.push(tag);
        }
    }
    sim.scratch.tags.short(kept)
}
