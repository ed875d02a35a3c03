//! Attributes: changing them, and telling whoever depends on them. `formula` has the arithmetic.

mod changes;
mod formula;
mod modifiers;
mod rounding;

pub(crate) use changes::AttributeChanges;
pub(crate) use formula::{lower_bound, minimum};
pub(crate) use modifiers::{apply_modifiers, is_counted};
pub(crate) use rounding::{round_base, round_to, rounding_error};

use crate::base::events::EventKind;
use crate::base::handles::ObjectId;
use crate::base::ids::AttributeId;
use crate::content::Topic;
use crate::rules::death;
use crate::sim::{Change, Dirty, Sim};
use crate::state::{AttributeCell, HeaderFlags, Payload};

/// Sets an attribute's base, within its bounds. `instigator` is blamed if that kills.
#[inline]
pub(crate) fn set_base(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    attribute: AttributeId,
    base: f64,
    instigator: Option<ObjectId>,
) {
    update(sim, actor, attribute, Some(base), instigator);
}

/// Kills a living actor outside the hit path, and empties its vital attribute, so that raising that
/// revives it as after any death.
pub(crate) fn kill(sim: &mut Sim<'_>, actor: ObjectId, killer: Option<ObjectId>) {
    death::kill(sim, actor, killer, |sim| empty_vital(sim, actor, killer));
}

/// Takes the vital attribute's base down to 0, or as near as its minimum allows.
pub(crate) fn empty_vital(sim: &mut Sim<'_>, actor: ObjectId, instigator: Option<ObjectId>) {
    if let Some(vital) = sim.defs.vital
        && sim.state.attributes.get(actor, vital).base > 0.0
    {
        set_base(sim, actor, vital, 0.0, instigator);
    }
}

/// Works an attribute out again after its modifiers have changed.
#[inline]
pub(crate) fn recompute(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    attribute: AttributeId,
    instigator: Option<ObjectId>,
) {
    update(sim, actor, attribute, None, instigator);
}

fn update(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    attribute: AttributeId,
    base: Option<f64>,
    instigator: Option<ObjectId>,
) {
    // A ghost's attributes stay frozen, and a projectile or a zone has none.
    if !sim.state.is_actor(actor) {
        return;
    }
    let old = *sim.state.attributes.get(actor, attribute);
    let new = formula::compute(
        sim,
        actor,
        attribute,
        &old,
        base.unwrap_or(old.base),
        old.max,
    );
    if new != old {
        store(sim, actor, attribute, old.current, new, instigator);
        if !sim.defs.attributes[attribute].dependents.is_empty() {
            update_dependents(sim, actor, attribute, instigator);
        }
    }
}

#[inline(never)]
fn update_dependents(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    attribute: AttributeId,
    instigator: Option<ObjectId>,
) {
    let mut changes = AttributeChanges::default();
    changes.rederive_all(&sim.defs.attributes[attribute].dependents);
    apply_changes(sim, actor, &mut changes, instigator);
}

/// Makes several changes as one, so that a maximum has moved before its pool is clamped to it.
/// It leaves `changes` empty.
pub(crate) fn apply_changes(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    changes: &mut AttributeChanges,
    instigator: Option<ObjectId>,
) {
    while let Some(change) = changes.pop() {
        if !sim.state.is_actor(actor) {
            continue;
        }
        let attribute = change.attribute;
        let old = *sim.state.attributes.get(actor, attribute);
        let base = change.base.unwrap_or(old.base);
        let new = match change.has_new_inputs {
            true => formula::rederive(sim, actor, attribute, &old, base),
            false => formula::compute(sim, actor, attribute, &old, base, old.max),
        };
        if new != old {
            store(sim, actor, attribute, old.current, new, instigator);
            changes.rederive_all(&sim.defs.attributes[attribute].dependents);
        }
    }
}

/// Stores a cell that differs from the one there, whose current value was `from`, and announces it.
#[inline(always)]
fn store(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    attribute: AttributeId,
    from: f64,
    new: AttributeCell,
    instigator: Option<ObjectId>,
) {
    let to = new.current;
    let state = &mut *sim.state;
    state.attributes.set(actor, attribute, new);
    let header = &mut state.headers[actor];
    let flags = header.flags;
    if from != to {
        let changed = EventKind::AttributeChanged {
            attribute,
            from,
            to,
        };
        sim.out.emit(header, state.now, sim.scratch.cause, changed);
        sim.out
            .mark_dirty(actor, header, Dirty::attribute(attribute));
    }
    // Even if the current value stands still, since an expression can read the base or the maximum.
    if flags.contains(HeaderFlags::WATCHED) {
        sim.notify_watchers(actor, Change::attribute(attribute));
    }
    if flags.contains(HeaderFlags::HEARS_ATTRIBUTES) || (from <= 0.0) != (to <= 0.0) {
        on_changed(sim, actor, attribute, (from, to), instigator);
    }
}

/// Tells triggers of a change, and kills or revives if it took the vital attribute across zero.
#[inline(never)]
fn on_changed(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    attribute: AttributeId,
    (from, to): (f64, f64),
    instigator: Option<ObjectId>,
) {
    if from != to {
        sim.signal(actor, Topic::Attribute(attribute), |_| Payload {
            instigator,
            target: Some(actor),
            magnitude: to - from,
            ..Payload::default()
        });
    }
    let is_depleted = to <= 0.0;
    if is_depleted != (from <= 0.0) && Some(attribute) == sim.defs.vital {
        match is_depleted {
            true => death::on_depleted(sim, actor, instigator),
            false => death::on_restored(sim, actor, instigator),
        }
    }
}

/// Fills in a new actor's attributes, with no events. `given` has a base for those that have their own.
pub(crate) fn initialize(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    given: impl Fn(&Sim<'_>, AttributeId) -> Option<f64>,
) {
    for (attribute, def) in sim.defs.attributes.iter() {
        let base = given(sim, attribute).or(def.default);
        // With no maximum before, the first one does not rescale the pool.
        let unbounded = AttributeCell {
            max: f64::INFINITY,
            ..*sim.state.attributes.get(actor, attribute)
        };
        let mut cell = formula::rederive(sim, actor, attribute, &unbounded, base.unwrap_or(0.0));
        let starts_full = base.is_none() && def.is_pool && cell.max.is_finite();
        if starts_full {
            cell = formula::compute(sim, actor, attribute, &cell, cell.max, cell.max);
        }
        sim.state.attributes.set(actor, attribute, cell);
    }
}
