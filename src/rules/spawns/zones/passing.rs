//! What a zone makes of a body that only passes through it, between two of its scans.

use glam::Vec3;

use super::{occupants, state_of, zone_def};
use crate::base::handles::ObjectId;
use crate::base::scene::Channels;
use crate::content::{Finds, ZoneDef};
use crate::rules::targeting::{self, Capsule, Volume};
use crate::sim::Sim;

/// The space that a zone takes up where it is now, if it has any.
pub(in crate::rules::spawns) fn volume(
    sim: &mut Sim<'_>,
    zone: ObjectId,
    def: &ZoneDef,
) -> Option<Volume> {
    super::follow_owner(sim, zone, def);
    targeting::volume_of(&sim.eval(zone), &def.area)
}

pub(in crate::rules::spawns) fn has_inside(sim: &Sim<'_>, zone: ObjectId, body: ObjectId) -> bool {
    state_of(sim, zone).has_inside(body)
}

/// Whether a zone would take in a body that it does not have, if each were offset from where it is.
pub(in crate::rules::spawns) fn would_admit(
    sim: &mut Sim<'_>,
    zone: ObjectId,
    zone_offset: Vec3,
    body: ObjectId,
    body_offset: Vec3,
) -> bool {
    let Some(def) = zone_def(sim, zone).filter(|_| !has_inside(sim, zone, body)) else {
        return false;
    };
    let (Some(volume), Some(capsule)) = (volume(sim, zone, def), Capsule::of(sim.reader(), body))
    else {
        return false;
    };
    let eval = sim.eval(zone);
    let reader = eval.reader;
    let area = &def.area;

    // The scene has the body further on, so the area is tried there.
    let beside_body = volume.moved(zone_offset - body_offset);
    let touches = match area.finds {
        Finds::Living => targeting::touches_body(reader, &beside_body, area.filter.channels, body),
        _ => None,
    };
    let has_room = |limit| state_of(sim, zone).inside.len() < eval.count(limit) as usize;
    let is_exposed = || {
        let from = volume.origin + zone_offset;
        reader.is_clear(from, capsule.center + body_offset, Channels::WALLS)
    };
    targeting::is_kind(reader, area.finds, body)
        && touches.unwrap_or_else(|| beside_body.touches(reader.up, capsule))
        && area.limit.as_ref().is_none_or(has_room)
        && targeting::passes(&eval, &area.filter, body)
        && (area.filter.through_walls || is_exposed())
}

pub(in crate::rules::spawns) fn admit(sim: &mut Sim<'_>, zone: ObjectId, body: ObjectId) {
    let def = zone_def(sim, zone).expect("it has just been asked");
    super::follow_owner(sim, zone, def);
    sim.with_cause(sim.state.objects[zone].origin.cause, |sim| {
        occupants::set_one(sim, zone, def, body, true);
    });
}
