//! How near an agent can get to a place that it may have no way to.

use glam::DVec3;

use super::polygon::State;
use super::{Spot, Walkable};
use crate::base::terrain::LinkKind;

/// How many times over height counts toward a distance. One who is shut out of a room upstairs
/// waits at its door, and not on the floor beneath it.
const HEIGHT_WEIGHT: f64 = 4.0;

impl Walkable<'_> {
    /// The place nearest to `goal` of all that there is a way to, by the links that `takes` allows.
    pub fn nearest_reachable(
        self,
        start: Spot,
        goal: DVec3,
        takes: impl Fn(LinkKind) -> bool,
    ) -> DVec3 {
        let distance =
            |spot: Spot| ((spot.point - goal) * DVec3::new(1.0, 1.0, HEIGHT_WEIGHT)).length();
        let mut is_reached = vec![false; self.cuts.polygon_count(self.mesh)];
        is_reached[start.polygon as usize] = true;
        let mut pending = vec![start.polygon];
        let mut nearest = start;
        while let Some(id) = pending.pop() {
            let polygon = self.polygon(id);
            let spot = self.spot(id, polygon.nearest(goal.truncate()));
            if distance(spot) < distance(nearest) {
                nearest = spot;
            }
            let walked = polygon.portals.iter().map(|portal| portal.to);
            let leapt = self.links_from(id, &takes).map(|(_, link)| link.to.polygon);
            for next in walked.chain(leapt) {
                if self.polygon(next).state == State::Open && !is_reached[next as usize] {
                    is_reached[next as usize] = true;
                    pending.push(next);
                }
            }
        }
        // On the very edge, rounding could put it outside.
        self.just_inside(nearest).extend(nearest.point.z)
    }
}
