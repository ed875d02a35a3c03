//! Entering and leaving a zone.

use super::{held_effects, state_mut, state_of, zone_def};
use crate::base::handles::ObjectId;
use crate::content::ZoneDef;
use crate::content::expr::Value;
use crate::sim::Sim;
use crate::state::Host;

/// The dead leave at once, so that one who is revived within the step enters afresh.
pub(crate) fn leave_zones(sim: &mut Sim<'_>, actor: ObjectId) {
    let mut zones = sim.read_scratch.objects.take();
    super::find_visited(sim, actor, &mut zones);
    super::sort_into_turns(&mut zones);
    sim.reader().note_searched(zones.len());
    for &zone in &zones {
        if let Some(def) = zone_def(sim, zone) {
            set_one(sim, zone, def, actor, false);
        }
    }
    sim.read_scratch.objects.give(zones);
}

/// Has one occupant enter or leave, unless it already has.
pub(super) fn set_one(
    sim: &mut Sim<'_>,
    zone: ObjectId,
    def: &ZoneDef,
    occupant: ObjectId,
    is_inside: bool,
) {
    let inside = &mut state_mut(sim, zone).inside;
    match inside.binary_search(&occupant) {
        Err(place) if is_inside => {
            inside.insert(place, occupant);
            enter(sim, zone, def, occupant);
        }
        Ok(place) if !is_inside => {
            inside.remove(place);
            leave(sim, zone, def, occupant);
        }
        _ => {}
    }
}

/// `occupants` is sorted. All who leave go before any enters, each oldest first.
pub(super) fn set_all(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef, occupants: &[ObjectId]) {
    if *state_of(sim, zone).inside == *occupants {
        return;
    }
    let mut before = sim.read_scratch.objects.take();
    let inside = &mut state_mut(sim, zone).inside;
    before.extend_from_slice(inside);
    inside.replace(occupants);
    for &occupant in &before {
        if occupants.binary_search(&occupant).is_err() {
            leave(sim, zone, def, occupant);
        }
    }
    for &occupant in occupants {
        if before.binary_search(&occupant).is_err() {
            enter(sim, zone, def, occupant);
        }
    }
    sim.read_scratch.objects.give(before);
}

fn enter(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef, occupant: ObjectId) {
    sim.state.index.space.zones_of.set(occupant, zone, true);
    held_effects::give(sim, zone, def, occupant);
    sim.queue_hook(def.on_enter, Host::Object(zone), Value::Object(occupant));
}

fn leave(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef, occupant: ObjectId) {
    held_effects::release(sim, zone, def, occupant);
    sim.queue_hook(def.on_leave, Host::Object(zone), Value::Object(occupant));
}
