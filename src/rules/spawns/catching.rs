//! Zones that find projectiles. A projectile's sweep stops where it enters one, and that becomes a
//! deadline, so that none is too fast to be caught.

use glam::Vec3;

use super::zone;
use crate::base::handles::ObjectId;
use crate::base::scene::Channels;
use crate::content::ZoneDef;
use crate::rules::targeting::{self, Volume};
use crate::sim::Sim;

/// A zone that finds projectiles, as one projectile meets it.
struct Catcher<'a> {
    zone: ObjectId,
    def: &'a ZoneDef,
    /// Where the projectile's center must be to touch it.
    volume: Volume,
}

/// The next one from the slot `next` on.
fn next_catcher<'a>(
    sim: &mut Sim<'a>,
    projectile: ObjectId,
    next: &mut usize,
) -> Option<Catcher<'a>> {
    loop {
        let zone = sim.state.objects.next_in(&sim.state.index.catchers, next)?;
        let def = zone::zone_def(sim, zone)?;
        zone::follow_owner(sim, zone, def);
        sim.reader().note_searched(1);
        if let Some(volume) = targeting::volume_of(&sim.eval(zone), &def.area) {
            let volume = volume.grown(sim.reader().radius(projectile));
            return Some(Catcher { zone, def, volume });
        }
    }
}

impl Catcher<'_> {
    /// Whether it would take in a projectile that it does not have, at a point inside it.
    fn accepts(&self, sim: &Sim<'_>, projectile: ObjectId, point: Vec3) -> bool {
        let inside = &zone::state_of(sim, self.zone).inside;
        let eval = sim.eval(self.zone);
        let area = &self.def.area;
        let has_room = |limit| inside.len() < eval.count(limit) as usize;
        let is_exposed = || {
            eval.reader
                .is_clear(self.volume.origin, point, Channels::WALLS)
        };
        inside.binary_search(&projectile).is_err()
            && area.limit.as_ref().is_none_or(has_room)
            && targeting::passes(&eval, &area.filter, projectile)
            && (area.filter.through_walls || is_exposed())
    }
}

/// The fraction of the way at which a projectile first enters a zone that wants it.
///
/// If it `has_just_met_zone`, the zones that it starts in have had their turn.
#[inline]
pub(super) fn first_zone(
    sim: &mut Sim<'_>,
    projectile: ObjectId,
    from: Vec3,
    to: Vec3,
    has_just_met_zone: bool,
) -> Option<f32> {
    let mut first = None;
    let mut next = 0;
    while let Some(catcher) = next_catcher(sim, projectile, &mut next) {
        if let Some(fraction) = catcher.volume.entry(sim.up, from, to)
            && (fraction > 0.0 || !has_just_met_zone)
            && first.is_none_or(|first| fraction < first)
            && catcher.accepts(sim, projectile, from + (to - from) * fraction)
        {
            first = Some(fraction);
        }
    }
    first
}

/// Has one projectile enter and leave zones. The others may be ahead of the clock, so no zone
/// looks for them.
#[inline]
pub(super) fn cross_zones(sim: &mut Sim<'_>, projectile: ObjectId) {
    let Some(position) = sim.reader().position(projectile) else {
        return;
    };
    let mut next = 0;
    while let Some(catcher) = next_catcher(sim, projectile, &mut next) {
        let is_within = catcher.volume.contains(sim.up, position);
        if !is_within || catcher.accepts(sim, projectile, position) {
            let cause = sim.state.objects[catcher.zone].origin.cause;
            sim.with_cause(cause, |sim| {
                zone::set_occupant(sim, catcher.zone, catcher.def, projectile, is_within);
            });
        }
    }
}
