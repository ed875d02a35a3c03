//! Zones that find projectiles. A projectile's sweep stops where it enters one, and that becomes a
//! deadline, so that none is too fast to be caught.

use glam::Vec3;

use super::{occupants, scan, state_of, zone_def};
use crate::base::handles::ObjectId;
use crate::content::ZoneDef;
use crate::rules::targeting::{self, Volume};
use crate::sim::Sim;
use crate::state::Sphere;

/// A zone that finds projectiles, as one projectile meets it.
struct Catcher<'a> {
    zone: ObjectId,
    def: &'a ZoneDef,
    /// Where the projectile's center must be to touch it.
    volume: Volume,
}

impl<'a> Catcher<'a> {
    /// `None` if its area encloses nothing.
    fn new(sim: &mut Sim<'a>, zone: ObjectId, projectile: ObjectId) -> Option<Self> {
        let def = zone_def(sim, zone).filter(|def| def.catches_projectiles())?;
        super::follow_owner(sim, zone, def);
        sim.reader().note_searched(1);
        let volume = targeting::volume_of(&sim.eval(zone), &def.area)?;
        let volume = volume.grown(sim.reader().radius(projectile));
        Some(Self { zone, def, volume })
    }

    /// Whether it would take in a projectile that it does not have, at a point inside it.
    fn accepts(&self, sim: &Sim<'_>, projectile: ObjectId, point: Vec3) -> bool {
        let state = state_of(sim, self.zone);
        let eval = sim.eval(self.zone);
        let area = &self.def.area;
        let has_room = |limit| state.inside.len() < eval.count(limit) as usize;
        let is_exposed = || {
            eval.reader
                .is_exposed(self.volume.origin, point, [Some(self.zone), None])
        };
        !state.has_inside(projectile)
            && area.limit.as_ref().is_none_or(has_room)
            && targeting::passes(&eval, &area.filter, projectile)
            && (area.filter.through_walls || is_exposed())
    }
}

/// Indexes each one where it is now, and as large as it is now, before projectiles fly.
pub(crate) fn refresh_catchers(sim: &mut Sim<'_>) {
    let mut next = 0;
    while let Some(zone) = sim
        .state
        .objects
        .next_in(&sim.state.index.catchers, &mut next)
    {
        if let Some(def) = zone_def(sim, zone).filter(|def| !def.is_fixed()) {
            super::follow_owner(sim, zone, def);
            let volume = targeting::volume_of(&sim.eval(zone), &def.area);
            scan::set_reach(sim, zone, def, volume.map(|volume| volume.figure()));
        }
    }
}

/// Indexes those that follow an owner where it is now, since projectiles may fly before they next look.
pub(crate) fn bring_catchers_along(sim: &mut Sim<'_>, owner: ObjectId) {
    if sim.state.index.catchers.is_empty() {
        return;
    }
    let mut auras = sim.read_scratch.objects.take();
    super::find_auras(sim, owner, &mut auras);
    for &zone in &auras {
        if let Some(def) = zone_def(sim, zone).filter(|def| def.catches_projectiles()) {
            super::follow_owner(sim, zone, def);
        }
    }
    sim.read_scratch.objects.give(auras);
}

/// Adds to `zones` those that a projectile may touch on a line, and sorts them into their turns.
fn find_along(sim: &Sim<'_>, projectile: ObjectId, line: [Vec3; 2], zones: &mut Vec<ObjectId>) {
    // A box is grown by the radius along each axis, so its corners reach further than that.
    let radius = 2.0 * sim.reader().radius(projectile);
    let bounds = Sphere::around_line(line[0], line[1], radius);
    sim.state.index.space.catchers.find(bounds, zones);
    super::sort_into_turns(zones);
}

/// The fraction of the way at which a projectile first enters a zone that wants it.
///
/// If it `has_just_met_zone`, the zones that it starts in have had their turn.
#[inline]
pub(in crate::rules::spawns) fn first_zone(
    sim: &mut Sim<'_>,
    projectile: ObjectId,
    from: Vec3,
    to: Vec3,
    has_just_met_zone: bool,
) -> Option<f32> {
    if sim.state.index.catchers.is_empty() {
        return None;
    }
    let mut zones = sim.read_scratch.objects.take();
    find_along(sim, projectile, [from, to], &mut zones);
    let mut first = None;
    for &zone in &zones {
        if let Some(catcher) = Catcher::new(sim, zone, projectile)
            && let Some(fraction) = catcher.volume.entry(sim.up, from, to)
            && (fraction > 0.0 || !has_just_met_zone)
            && first.is_none_or(|first| fraction < first)
            && catcher.accepts(sim, projectile, from + (to - from) * fraction)
        {
            first = Some(fraction);
        }
    }
    sim.read_scratch.objects.give(zones);
    first
}

/// Has one projectile enter and leave zones. The others may be ahead of the clock, so no zone
/// looks for them.
#[inline]
pub(in crate::rules::spawns) fn cross_zones(sim: &mut Sim<'_>, projectile: ObjectId) {
    if sim.state.index.catchers.is_empty() {
        return;
    }
    let Some(position) = sim.reader().position(projectile) else {
        return;
    };
    let mut zones = sim.read_scratch.objects.take();
    super::find_visited(sim, projectile, &mut zones);
    find_along(sim, projectile, [position; 2], &mut zones);
    for &zone in &zones {
        let Some(catcher) = Catcher::new(sim, zone, projectile) else {
            continue;
        };
        let is_within = catcher.volume.contains(sim.up, position);
        if !is_within || catcher.accepts(sim, projectile, position) {
            sim.with_cause(sim.state.objects[zone].origin.cause, |sim| {
                occupants::set_one(sim, zone, catcher.def, projectile, is_within);
            });
        }
    }
    sim.read_scratch.objects.give(zones);
}
