//! Zones that find projectiles. A projectile's sweep stops where it enters one, and that becomes a
//! deadline, so that none is too fast to be caught.

use glam::Vec3;

use super::zone;
use crate::base::handles::ObjectId;
use crate::base::scene::Channels;
use crate::content::ZoneDef;
use crate::rules::targeting;
use crate::rules::targeting::Volume;
use crate::sim::Sim;

/// The next such zone from the slot `next` on, with the space in which it now has this projectile's center.
fn next_catcher<'a>(
    sim: &mut Sim<'a>,
    id: ObjectId,
    next: &mut usize,
) -> Option<(ObjectId, &'a ZoneDef, Volume)> {
    loop {
        let zone = sim.state.objects.next_in(&sim.state.index.catchers, next)?;
        let def = zone::zone_def(sim, zone)?;
        zone::follow_owner(sim, zone, def);
        sim.reader().note_searched(1);
        if let Some(volume) = targeting::volume_of(&sim.eval(zone), &def.area) {
            return Some((zone, def, volume.grown(sim.reader().radius(id))));
        }
    }
}

/// The share of the way at which a projectile first enters a zone that wants it.
///
/// With `has_looked`, the zones that it starts in have had their turn.
#[inline]
pub(super) fn first_zone(
    sim: &mut Sim<'_>,
    id: ObjectId,
    from: Vec3,
    to: Vec3,
    has_looked: bool,
) -> Option<f32> {
    let (mut next, mut first) = (0, None::<f32>);
    while let Some((zone, def, volume)) = next_catcher(sim, id, &mut next) {
        let entry = volume.entry(sim.up, from, to).filter(|&share| {
            (share > 0.0 || !has_looked)
                && first.is_none_or(|first| share < first)
                && accepts(sim, zone, def, &volume, id, from + (to - from) * share)
        });
        first = entry.or(first);
    }
    first
}

/// Whether a zone would take in a projectile that it does not have, at a point inside it.
fn accepts(
    sim: &mut Sim<'_>,
    zone: ObjectId,
    def: &ZoneDef,
    volume: &Volume,
    id: ObjectId,
    at: Vec3,
) -> bool {
    let Some(area) = zone::zone_mut(sim, zone) else {
        return false;
    };
    let (is_new, count) = (area.inside.binary_search(&id).is_err(), area.inside.len());
    let (eval, filter) = (sim.eval(zone), &def.area.filter);
    is_new
        && (def.area.limit.as_ref()).is_none_or(|limit| count < eval.count(limit) as usize)
        && targeting::passes(&eval, filter, id)
        && (filter.through_walls || sim.reader().is_clear(volume.origin, at, Channels::WALLS))
}

/// Has one projectile enter and leave zones. The others may be ahead of the clock, so no zone
/// looks for them.
#[inline]
pub(super) fn cross_zones(sim: &mut Sim<'_>, id: ObjectId) -> Option<()> {
    let mut next = 0;
    while let Some((zone, def, volume)) = next_catcher(sim, id, &mut next) {
        let at = sim.reader().position(id)?;
        let is_within = volume.contains(sim.up, at);
        let enters = is_within && accepts(sim, zone, def, &volume, id, at);
        let mut inside = sim.cells.objects.take();
        inside.extend(
            zone::zone_mut(sim, zone)
                .iter()
                .flat_map(|area| &area.inside),
        );
        match inside.binary_search(&id) {
            Err(place) if enters => inside.insert(place, id),
            Ok(place) if !is_within => _ = inside.remove(place),
            _ => {}
        }
        let cause = sim.state.objects.get(zone).and_then(|it| it.origin.cause);
        sim.with_cause(cause, |sim| zone::set_inside(sim, zone, def, &inside));
        sim.cells.objects.give(inside);
    }
    Some(())
}
