//! Brings an actor's attributes up to date with its content.

use super::Survivor;
use crate::base::handles::{Handle, ObjectId};
use crate::base::ids::{AttributeId, Id};
use crate::content::{Defs, Operation};
use crate::persist::capture::starting_base;
use crate::rules::attributes::{self, AttributeChanges};
use crate::rules::effects;
use crate::sim::Sim;
use crate::state::{Modifier, Object, Status};

#[derive(Clone, Copy)]
pub(in crate::persist) enum NewBase {
    Value(f64),
    /// At its maximum, once modifiers have been counted.
    Full,
}

/// Starts an actor's new attributes, silently. Returns the bases that are to change out loud.
pub(super) fn start_attributes(
    sim: &mut Sim<'_>,
    survivor: &Survivor,
) -> Vec<(AttributeId, NewBase)> {
    let id = survivor.id;
    if !sim.state.objects.get(id).is_some_and(Object::is_actor) {
        return Vec::new();
    }
    // Starting values may read one another, so all are started, and then the old ones are put back.
    let old: Vec<_> = sim.state.attributes.all(id).collect();
    attributes::initialize(sim, id, |sim, attribute| {
        starting_base(sim.reader(), id, attribute)
    });
    let mut bases = Vec::new();
    for (attribute, def) in sim.defs.attributes.iter() {
        if survivor.new_attributes.binary_search(&attribute).is_ok() {
            let has_start = def
                .default
                .or(starting_base(sim.reader(), id, attribute))
                .is_some();
            bases.extend((def.is_pool && !has_start).then_some((attribute, NewBase::Full)));
            continue;
        }
        let start = *sim.state.attributes.get(id, attribute);
        sim.state
            .attributes
            .set(id, attribute, old[attribute.index()]);
        if !def.is_pool
            && survivor
                .untouched_attributes
                .binary_search(&attribute)
                .is_ok()
        {
            bases.push((attribute, NewBase::Value(start.base)));
        }
    }
    bases
}

/// The attributes that others are bounded by or derived from, except those in `except`.
pub(in crate::persist) fn bounding_attributes(
    defs: &Defs,
    except: &[AttributeId],
) -> Vec<AttributeId> {
    let bounding = defs.attributes.iter().filter(|(attribute, def)| {
        !def.is_pool && !def.dependents.is_empty() && !except.contains(attribute)
    });
    bounding.map(|(attribute, _)| attribute).collect()
}

/// Replaces all of an actor's modifiers at once, so that no maximum dips on the way.
///
/// The `held` attributes keep the values that they have until it is called again without them. That
/// is for an imported actor whose passives have yet to give back what they gave.
pub(in crate::persist) fn recompute_attributes(
    sim: &mut Sim<'_>,
    id: ObjectId,
    bases: &[(AttributeId, NewBase)],
    held: &[AttributeId],
) {
    let reader = sim.reader();
    let Some(actor) = reader.state.actor(id) else {
        return;
    };
    let effects = actor
        .effects
        .iter()
        .filter_map(|&handle| Some((handle, reader.state.effects.get(handle)?)));
    let active = effects.filter(|(_, effect)| effect.status == Status::Active);
    let modifiers =
        active.flat_map(|(handle, effect)| effects::modifiers_of(reader, handle, effect));
    // The newest override wins, and no effect has a later handle than this.
    let holds = held.iter().map(|&attribute| Modifier {
        effect: Handle::from_bits(u64::MAX),
        magnitude: reader.state.attributes.get(id, attribute).current,
        attribute,
        group: 0,
        operation: Operation::Override,
    });
    sim.state.objects[id].modifiers = modifiers.chain(holds).collect();
    sim.state.objects[id].modifier_sums = Default::default();
    sim.state.refresh_header(id);

    let mut changes = AttributeChanges::default();
    for attribute in sim.defs.attributes.ids() {
        changes.rederive(attribute);
    }
    for &(attribute, base) in bases {
        if let NewBase::Value(base) = base {
            changes.set_base(attribute, base);
        }
    }
    attributes::apply_changes(sim, id, &mut changes, None);
    for &(pool, base) in bases {
        let max = sim.state.attributes.get(id, pool).max;
        if matches!(base, NewBase::Full) && max.is_finite() {
            attributes::set_base(sim, id, pool, max, None);
        }
    }
}
