//! Meetings that the poses at a step's end would miss: a fast body that passes through a zone or a
//! projectile, and an aura that its owner carries or swings over something.
//!
//! Whenever something leaves a trail, its path is compared with those around it. A meeting is only
//! *predicted* then, and becomes a deadline, since much may happen first. When the clock gets there
//! it is *confirmed* against the scene, and only then does it change anything.

use super::encounter::{Approach, Encounter, carrier_of};
use super::flight::{self, flight_of, projectile_def};
use super::{impact, zones};
use crate::base::handles::ObjectId;
use crate::base::scene::{Pose, Shape};
use crate::base::time::Time;
use crate::content::Finds;
use crate::rules::targeting::Volume;
use crate::sim::{Contact, Crossing, Sim};
use crate::state::{Phase, Sphere, Timer};

/// Predicts the meetings on the trail that an actor has just left.
pub(crate) fn predict_for_actor(sim: &mut Sim<'_>, actor: ObjectId) {
    let Some(bounds) = sim.reader().bounds_along(actor, sim.trail(actor)) else {
        return;
    };
    sim.scratch.space.trails.actors.place(actor, bounds);
    let index = &sim.state.index.space;
    let mut hazards = sim.read_scratch.objects.take();
    index.zones.find(bounds, &mut hazards);
    index.projectiles.find(bounds, &mut hazards);
    hazards.sort_unstable();
    for &hazard in &hazards {
        predict(sim, hazard, actor);
    }
    sim.read_scratch.objects.give(hazards);
    predict_for_auras(sim, actor);
}

/// Predicts the meetings on the trail that a projectile has just left.
#[inline]
pub(super) fn predict_for_projectile(sim: &mut Sim<'_>, projectile: ObjectId) {
    let trail = sim.trail(projectile);
    let Some(bounds) = sim.reader().bounds_along(projectile, trail) else {
        return;
    };
    sim.state.index.space.projectiles.place(projectile, bounds);
    if !sim.scratch.space.trails.actors.is_empty() {
        let mut others = sim.read_scratch.objects.take();
        sim.scratch.space.trails.actors.find(bounds, &mut others);
        others.sort_unstable();
        for &actor in &others {
            predict(sim, projectile, actor);
        }
        others.clear();
        sim.state.index.space.catchers.find(bounds, &mut others);
        others.sort_unstable();
        for &zone in &others {
            predict(sim, zone, projectile);
        }
        sim.read_scratch.objects.give(others);
    }
    predict_for_auras(sim, projectile);
}

/// Predicts the meetings of the zones that an owner has just carried along, or swung round.
#[inline]
pub(crate) fn predict_for_auras(sim: &mut Sim<'_>, owner: ObjectId) {
    if sim.state.index.zones.is_empty() {
        return;
    }
    let mut auras = sim.read_scratch.objects.take();
    zones::find_auras(sim, owner, &mut auras);
    for &aura in &auras {
        predict_for_zone(sim, aura);
    }
    sim.read_scratch.objects.give(auras);
}

/// Predicts what a zone meets in the rest of the step, once it has appeared or is being carried.
pub(crate) fn predict_for_zone(sim: &mut Sim<'_>, zone: ObjectId) {
    let Some(def) = zones::zone_def(sim, zone).filter(|def| def.notices_entry()) else {
        return;
    };
    let approach = Approach::of(sim, zone);
    let extent = approach.trail.extent();
    if approach.is_still() && sim.scratch.space.trails.actors.is_empty() {
        return;
    }
    let Some(volume) = zones::volume(sim, zone, def) else {
        return;
    };
    let bounds = volume.bounds_at_any_facing().grown(extent);

    let mut others = sim.read_scratch.objects.take();
    match def.area.finds {
        Finds::Living => {
            let Sphere { center, radius } = bounds;
            let channels = def.area.filter.channels;
            let sphere = Shape::Sphere { radius };
            sim.reader()
                .overlap(sphere, Pose::at(center), channels, &mut others);
            sim.scratch.space.trails.actors.find(bounds, &mut others);
        }
        Finds::Projectiles => sim.state.index.space.projectiles.find(bounds, &mut others),
        Finds::Corpses => sim.state.index.space.corpses.find(bounds, &mut others),
        Finds::Zones => {
            sim.state.index.space.zones.find(bounds, &mut others);
            sim.state.index.space.catchers.find(bounds, &mut others);
        }
    }
    others.sort_unstable();
    others.dedup();
    for &other in &others {
        predict(sim, zone, other);
    }
    sim.read_scratch.objects.give(others);
}

/// Schedules the meeting of a zone or a projectile with a body, if nothing else would notice it.
fn predict(sim: &mut Sim<'_>, hazard: ObjectId, body: ObjectId) {
    sim.reader().note_searched(1);
    let times = match projectile_def(sim, hazard) {
        Some(_) => projectile_meeting(sim, hazard, sim.reader().radius(hazard), body),
        None => zone_meeting(sim, hazard, body),
    };
    // The second try is for a game whose colliders are smaller than the template's capsule.
    for time in times.into_iter().flatten() {
        let carrier = carrier_of(sim, hazard);
        let crossings = &mut sim.scratch.space.crossings;
        let timer = Timer::Crossing(crossings.len() as u32);
        crossings.push(Crossing {
            hazard,
            carrier,
            body,
        });
        sim.state.timers.schedule(time, Phase::Wake, timer);
    }
}

fn projectile_meeting(
    sim: &Sim<'_>,
    projectile: ObjectId,
    radius: f32,
    actor: ObjectId,
) -> Option<[Time; 2]> {
    let flight = flight_of(sim, projectile);
    let is_found_by_sweep = flight.impact.is_some_and(|hit| hit.actor() == Some(actor));
    if flight.is_resting || is_found_by_sweep || flight.already_hit.contains(&actor) {
        return None;
    }
    let ball = Volume::ball(sim.reader().position(projectile)?, radius);
    // Its path is known only as far as it has flown.
    let until = flight.since.min(sim.scratch.step_end);
    Encounter::new(sim, projectile, ball, actor)?.first_touch(sim.now(), until)
}

fn zone_meeting(sim: &mut Sim<'_>, zone: ObjectId, body: ObjectId) -> Option<[Time; 2]> {
    let def = zones::zone_def(sim, zone).filter(|def| def.notices_entry())?;
    // A projectile's own sweep finds a zone that stands still.
    let is_swept = def.catches_projectiles() && Approach::of(sim, zone).is_still();
    if is_swept || zones::has_inside(sim, zone, body) {
        return None;
    }
    let volume = zones::volume(sim, zone, def)?;
    let encounter = Encounter::new(sim, zone, volume, body)?;

    let step_end = sim.scratch.step_end;
    let mut until = step_end.min(sim.state.objects[zone].ends);
    if let Some(flight) = sim.state.objects[body]
        .flight()
        .filter(|flight| !flight.is_resting)
    {
        until = until.min(flight.since);
    }
    let is_found_by_scan =
        sim.state.objects[zone].ends > step_end && encounter.touches_at(step_end);
    if is_found_by_scan && until == step_end {
        return None;
    }
    encounter.first_touch(sim.now(), until)
}

/// A crossing that has come true.
pub(crate) struct Meeting {
    hazard: ObjectId,
    body: ObjectId,
    /// For a projectile.
    contact: Option<Contact>,
}

/// Checks a predicted crossing now that its time has come. It changes nothing.
pub(crate) fn confirm_crossing(
    sim: &mut Sim<'_>,
    Crossing { hazard, body, .. }: Crossing,
) -> Option<Meeting> {
    sim.state.present(hazard)?;
    sim.state.present(body)?;
    let mut contact = None;
    if let Some(def) = projectile_def(sim, hazard) {
        let hazard_offset = sim.trail(hazard).offset_at(sim.now());
        let body_offset = sim.trail(body).offset_at(sim.now());
        // The scene has the body further on, so the projectile is tried there.
        let position = sim.reader().position(hazard)? + hazard_offset - body_offset;
        let mut found = flight::contact_at(sim, hazard, def, position, body)?;
        found.point += body_offset;
        contact = Some(found);
    } else if !zones::would_admit(sim, hazard, body) {
        return None;
    }
    Some(Meeting {
        hazard,
        body,
        contact,
    })
}

/// The projectile strikes, or the body enters. It leaves again when the zone next looks.
pub(crate) fn meet(sim: &mut Sim<'_>, meeting: Meeting) {
    match meeting.contact {
        Some(contact) => impact::strike_now(sim, meeting.hazard, contact),
        None => zones::admit(sim, meeting.hazard, meeting.body),
    }
}
