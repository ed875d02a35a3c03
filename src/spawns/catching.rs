//! Zones that find projectiles. A projectile's sweep stops where it enters one, and that becomes a
//! deadline, so that none is too fast to be caught.

use glam::Vec3;

use crate::content::ZoneDef;
use crate::handles::ThingId;
use crate::scene::Channels;
use crate::sim::Sim;
use crate::targeting::Volume;

impl<'a> Sim<'a> {
    /// The next such zone from the slot `next` on, with the space in which it now has this projectile's center.
    fn next_catcher(
        &mut self,
        id: ThingId,
        next: &mut usize,
    ) -> Option<(ThingId, &'a ZoneDef, Volume)> {
        loop {
            let zone = self
                .state
                .things
                .next_in(&self.state.index.catchers, next)?;
            let def = self.zone_def(zone)?;
            self.follow_owner(zone, def);
            self.look().note_searched(1);
            if let Some(volume) = self.at(zone).volume(&def.area) {
                return Some((zone, def, volume.grown(self.look().radius(id))));
            }
        }
    }

    /// The share of the way at which a projectile first enters a zone that wants it.
    ///
    /// With `has_looked`, the zones that it starts in have had their turn.
    #[inline]
    pub(super) fn first_zone(
        &mut self,
        id: ThingId,
        from: Vec3,
        to: Vec3,
        has_looked: bool,
    ) -> Option<f32> {
        let (mut next, mut first) = (0, None::<f32>);
        while let Some((zone, def, volume)) = self.next_catcher(id, &mut next) {
            let entry = volume.entry(self.up, from, to).filter(|&share| {
                (share > 0.0 || !has_looked)
                    && first.is_none_or(|first| share < first)
                    && self.wants(zone, def, &volume, id, from + (to - from) * share)
            });
            first = entry.or(first);
        }
        first
    }

    /// Whether a zone would take in a projectile that it does not have, at a point inside it.
    fn wants(
        &mut self,
        zone: ThingId,
        def: &ZoneDef,
        volume: &Volume,
        id: ThingId,
        at: Vec3,
    ) -> bool {
        let Some(area) = self.area(zone) else {
            return false;
        };
        let (is_new, count) = (area.inside.binary_search(&id).is_err(), area.inside.len());
        let (eval, filter) = (self.at(zone), &def.area.filter);
        is_new
            && (def.area.limit.as_ref()).is_none_or(|limit| count < eval.count(limit) as usize)
            && eval.passes(filter, id)
            && (filter.through_walls || self.look().is_clear(volume.origin, at, Channels::WALLS))
    }

    /// Has one projectile enter and leave zones. The others may be ahead of the clock, so no zone
    /// looks for them.
    #[inline]
    pub(super) fn cross_zones(&mut self, id: ThingId) -> Option<()> {
        let mut next = 0;
        while let Some((zone, def, volume)) = self.next_catcher(id, &mut next) {
            let at = self.look().position(id)?;
            let is_within = volume.contains(self.up, at);
            let enters = is_within && self.wants(zone, def, &volume, id, at);
            let mut inside = self.cells.things.take();
            inside.extend(self.area(zone).iter().flat_map(|area| &area.inside));
            match inside.binary_search(&id) {
                Err(place) if enters => inside.insert(place, id),
                Ok(place) if !is_within => _ = inside.remove(place),
                _ => {}
            }
            let cause = self.state.things.get(zone).and_then(|it| it.origin.cause);
            self.because(cause, |sim| sim.set_inside(zone, def, &inside));
            self.cells.things.give(inside);
        }
        Some(())
    }
}
