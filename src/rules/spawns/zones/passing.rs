//! What a zone makes of a body that only passes through it, between two of its scans.

use super::{occupants, state_of, zone_def};
use crate::base::handles::ObjectId;
use crate::content::{Finds, ZoneDef};
use crate::rules::spawns::encounter::Encounter;
use crate::rules::targeting::{self, Volume};
use crate::sim::Sim;

/// The space that a zone takes up where it is now, if it has any. For a beam, it is a box around that.
pub(in crate::rules::spawns) fn volume(
    sim: &mut Sim<'_>,
    zone: ObjectId,
    def: &ZoneDef,
) -> Option<Volume> {
    super::follow_owner(sim, zone, def);
    let eval = sim.eval(zone);
    match targeting::sweep_of(&eval, &def.area) {
        Some(beam) => Some(beam.bounding_box(sim.up)),
        None => targeting::volume_of(&eval, &def.area),
    }
}

pub(in crate::rules::spawns) fn has_inside(sim: &Sim<'_>, zone: ObjectId, body: ObjectId) -> bool {
    state_of(sim, zone).has_inside(body)
}

/// Whether a zone would take in a body that it does not have, where both are at this instant.
pub(in crate::rules::spawns) fn would_admit(
    sim: &mut Sim<'_>,
    zone: ObjectId,
    body: ObjectId,
) -> bool {
    let Some(def) = zone_def(sim, zone).filter(|_| !has_inside(sim, zone, body)) else {
        return false;
    };
    let Some(volume) = volume(sim, zone, def) else {
        return false;
    };
    let Some(encounter) = Encounter::new(sim, zone, volume, body) else {
        return false;
    };
    let now = sim.now();
    let eval = sim.eval(zone);
    let reader = eval.reader;
    let area = &def.area;

    let shift = encounter.shift_at(now);
    let scene_answer = match targeting::sweep_of(&eval, area) {
        Some(beam) => Some(beam.touches_body(reader, shift, body)),
        None if area.finds == Finds::Living => {
            targeting::touches_body(reader, &volume.moved(shift), area.filter.channels, body)
        }
        None => None,
    };
    let has_room = |limit| state_of(sim, zone).inside.len() < eval.count(limit) as usize;
    let [from, to] = encounter.line_at(now);
    targeting::is_kind(reader, area.finds, body)
        && scene_answer.unwrap_or_else(|| encounter.touches_at(now))
        && area.limit.as_ref().is_none_or(has_room)
        && targeting::passes(&eval, &area.filter, body)
        && (area.filter.through_walls || reader.is_exposed(from, to, [Some(zone), Some(body)]))
}

pub(in crate::rules::spawns) fn admit(sim: &mut Sim<'_>, zone: ObjectId, body: ObjectId) {
    let def = zone_def(sim, zone).expect("it has just been asked");
    super::follow_owner(sim, zone, def);
    sim.with_cause(sim.state.objects[zone].origin.cause, |sim| {
        occupants::set_one(sim, zone, def, body, true);
    });
}
