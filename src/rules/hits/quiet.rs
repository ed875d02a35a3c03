//! The short way for a hit that nothing can change or react to, as most in a crowd are.
//!
//! It must give exactly what the full path would. A test holds it to that.

use super::{HitSpec, feels_damage, is_involved};
use crate::base::events::{EventKind, HitKind, HitReport, Identity};
use crate::base::handles::ObjectId;
use crate::base::hints::usually;
use crate::base::shared::Shared;
use crate::sim::{Dirty, Sim};
use crate::state::{HeaderFlags, Life};

/// `None`, with nothing done, unless nobody intercepts, listens or watches, nothing rides on
/// the hit, and it leaves an unmodified attribute finite, within its bounds and above zero.
#[inline(always)]
pub(crate) fn deal_quietly(
    sim: &mut Sim<'_>,
    victim: ObjectId,
    strike: &HitSpec<'_>,
) -> Option<HitReport> {
    let &HitSpec {
        kind,
        amount,
        attribute,
        origin,
        ..
    } = strike;
    let min = sim.defs.shortcuts.minimum(attribute)?;
    let attacker = match strike.attacker {
        Some(attacker) if is_involved(sim, attacker) || feels_damage(sim, victim) => {
            return None;
        }
        attacker => attacker.and_then(|it| sim.state.entity_of(it)),
    };
    let (now, state) = (sim.state.now, &mut *sim.state);
    let header = state.headers.get_mut(victim)?;
    usually(header.flags == HeaderFlags::ACTOR)?;
    usually(header.life == Life::Alive)?;
    usually(!header.may_modify(attribute) & strike.effects.is_empty())?;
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

    let (tags, cause) = (strike.all_tags(&mut sim.scratch.tags), sim.scratch.cause);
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
    let (out, shown) = (&mut *sim.out, tags.clone());
    let hit = move || EventKind::Hit(report(shown));
    let key = out.tell(
        header,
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
        header,
        victim,
        now,
        Some(key),
        Identity::change(attribute),
        change,
    );
    out.mark(header, victim, Dirty::attribute(attribute));
    Some(report(tags))
}
