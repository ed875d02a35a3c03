//! What an interceptor's rules do to the parts of a hit that it sees.

use smallvec::SmallVec;

use super::intercept;
use super::parts::{distinct, rescale, sum, tags_of};
use crate::base::events::Stage;
use crate::base::handles::EffectHandle;
use crate::base::ids::TagId;
use crate::base::limits::{self, Limit};
use crate::base::tags::TagList;
use crate::content::{PartRule, Rule};
use crate::sim::{PendingPart, Sim};
use crate::state::Payload;

/// Runs one rule on the seen parts, and keeps the hit that they make up in step.
pub(super) fn apply_rule(
    sim: &mut Sim<'_>,
    handle: EffectHandle,
    stage: Stage,
    rule: &Rule,
    seen: &mut Payload,
) {
    match rule {
        Rule::Tag(tag) => retag(sim, |_| true, Some(*tag)),
        Rule::Parts(rule) => apply_part_rule(sim, handle, rule, seen),
        _ => {
            let before = seen.magnitude;
            intercept::apply_rule(sim, handle, rule, seen);
            if seen.magnitude != before {
                spread(&mut sim.scratch.interception.parts, stage, seen.magnitude);
            }
            return;
        }
    }
    seen.tags = tags_of(sim, |part| part.is_seen);
}

fn apply_part_rule(sim: &mut Sim<'_>, handle: EffectHandle, rule: &PartRule, seen: &mut Payload) {
    let tree = &sim.defs.tag_tree;
    let eval = sim.eval(handle).with_event(seen);
    let added = match *rule {
        PartRule::Untag(unwanted) => return retag(sim, |tag| !tree.is_a(tag, unwanted), None),
        PartRule::Add {
            ref amount,
            ref tags,
        } => match eval.number(amount) {
            Some(amount) if amount > 0.0 => {
                let tags = distinct(sim, tags.iter().copied());
                add_to_part(sim, tags, amount, seen).map_or(0.0, |_| amount)
            }
            _ => 0.0,
        },
        PartRule::Convert {
            from,
            to,
            ref share,
            keeps,
        } => match eval.number(share) {
            Some(share) if share > 0.0 => convert(sim, (from, to), share, keeps, seen),
            _ => 0.0,
        },
    };
    seen.magnitude = (seen.magnitude + added).min(f64::MAX);
}

/// Gives a share of each seen part of one kind to a part of another, whose other tags are the same.
/// Returns how much the hit grew, as it does if the first part `keeps` its amount.
fn convert(
    sim: &mut Sim<'_>,
    (from, to): (TagId, TagId),
    share: f64,
    keeps: bool,
    seen: &Payload,
) -> f64 {
    let tree = &sim.defs.tag_tree;
    let share = if keeps { share } else { share.min(1.0) };
    // Measured first, so that what one part gives to another is not converted again.
    let givers: SmallVec<[(usize, f64); 4]> = (sim.scratch.interception.parts.iter().enumerate())
        .filter(|(_, part)| part.is_seen && tree.any_is_a(&part.tags, from))
        .map(|(index, part)| (index, (part.amount * share).min(f64::MAX)))
        .collect();
    let mut growth = 0.0;
    for (index, moved) in givers {
        let old_tags = sim.scratch.interception.parts[index].tags.clone();
        let others = old_tags
            .iter()
            .copied()
            .filter(|&tag| !tree.is_a(tag, from));
        let new_tags = distinct(sim, others.chain([to]));
        if !keeps && are_same(&old_tags, &new_tags) {
            continue;
        }
        let Some(taker) = add_to_part(sim, new_tags, moved, seen) else {
            continue;
        };
        if keeps {
            growth += moved;
            continue;
        }
        let parts = &mut sim.scratch.interception.parts;
        let moved_raw = parts[index].converted_raw * share;
        parts[taker].converted_raw += moved_raw;
        let giver = &mut parts[index];
        giver.converted_raw -= moved_raw;
        giver.amount = (giver.amount - moved).max(0.0);
        if share == 1.0 {
            giver.is_gone = true;
            giver.is_seen = false;
        }
    }
    growth
}

/// Adds to the seen part that has exactly these tags, or makes one that is seen. Returns its place,
/// or `None` if there is no room.
fn add_to_part(sim: &mut Sim<'_>, tags: TagList, amount: f64, seen: &Payload) -> Option<usize> {
    let parts = &mut sim.scratch.interception.parts;
    let existing = parts
        .iter()
        .position(|part| part.is_seen && are_same(&part.tags, &tags));
    if existing.is_none() && parts.len() >= limits::HIT_PARTS {
        sim.limit_reached(seen.target, Limit::HitParts, "the parts of one hit");
        return None;
    }
    let index = existing.unwrap_or_else(|| {
        parts.push(PendingPart::new(tags, 0.0));
        parts.len() - 1
    });
    let part = &mut parts[index];
    part.amount = (part.amount + amount).min(f64::MAX);
    part.is_seen = true;
    Some(index)
}

/// Gives each seen part the tags that it `keeps`, and one more.
fn retag(sim: &mut Sim<'_>, keeps: impl Fn(TagId) -> bool, added: Option<TagId>) {
    for index in 0..sim.scratch.interception.parts.len() {
        let part = &sim.scratch.interception.parts[index];
        if part.is_seen {
            let old_tags = part.tags.clone();
            let kept = old_tags.iter().copied().filter(|&tag| keeps(tag));
            sim.scratch.interception.parts[index].tags = distinct(sim, kept.chain(added));
        }
    }
}

/// Makes the seen parts add up to `amount`, in proportion, or evenly if they are all empty.
pub(super) fn spread(parts: &mut [PendingPart], stage: Stage, amount: f64) {
    let total = sum(parts, |part| part.is_seen, |part| part.amount);
    let count = parts.iter().filter(|part| part.is_seen).count();
    for part in parts.iter_mut().filter(|part| part.is_seen) {
        let new = match total > 0.0 {
            true => rescale(part.amount, total, amount),
            false => amount / count as f64,
        };
        match stage {
            Stage::Mitigate => part.mitigated += part.amount - new,
            Stage::Absorb => part.absorbed += part.amount - new,
            Stage::Avoid | Stage::Amplify | Stage::Lethal => {}
        }
        part.amount = new;
    }
}

fn are_same(first: &[TagId], second: &[TagId]) -> bool {
    first.len() == second.len() && first.iter().all(|tag| second.contains(tag))
}
