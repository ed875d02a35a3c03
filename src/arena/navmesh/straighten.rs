//! Turns a row of portals into the few corners that a walker needs.

use glam::DVec2;

use super::funnel::{Knot, Strings};
use super::polygon::{Portal, State};
use super::{Corner, Spot, Walkable};

/// How many times a path is searched for short cuts. Few paths gain from a third.
const MAX_PASSES: usize = 4;

impl Walkable<'_> {
    /// Appends the corners of a walk from the last of `corners`, through `portals`, to `end`.
    pub(super) fn walk_through(
        self,
        mut portals: Vec<Portal>,
        end: Spot,
        corners: &mut Vec<Corner>,
    ) {
        let start = corners.last().expect("a path has its start").spot;
        let ends = [self.just_inside(start), self.just_inside(end)];
        let mut bends = pull_taut(ends, &portals);
        for _ in 0..MAX_PASSES {
            let Some(shorter) = self.short_cuts(start.polygon, &portals, &bends) else {
                break;
            };
            portals = shorter;
            bends = pull_taut(ends, &portals);
        }
        let between = bends[1..bends.len() - 1].iter();
        let spots = between.map(|bend| self.spot(portals[bend.passed - 1].to, bend.place));
        corners.extend(spots.chain([end]).map(|spot| Corner { spot, link: None }));
    }

    /// A place a hair from a spot, and off its polygon's edges: on a portal, neither side is ahead.
    pub(super) fn just_inside(self, spot: Spot) -> DVec2 {
        let center = self.polygon(spot.polygon).center();
        let hair = 100.0 * self.mesh.tolerance();
        spot.point.truncate().move_towards(center, hair)
    }

    /// Other portals that go straight past some of the bends, or `None` if every bend is needed.
    fn short_cuts(self, first: u32, portals: &[Portal], bends: &[Knot]) -> Option<Vec<Portal>> {
        let polygon_of = |bend: Knot| match bend.passed {
            0 => first,
            passed => portals[passed - 1].to,
        };
        let mut shorter = Vec::with_capacity(portals.len());
        let mut is_shorter = false;
        let mut index = 0;
        while index + 1 < bends.len() {
            let from = bends[index];
            let mut reached = index + 1;
            let mut straight = None;
            while let Some(&to) = bends.get(reached + 1) {
                let line = [from.place, to.place];
                let Some(way) = self.straight_way(line, polygon_of(from), polygon_of(to)) else {
                    break;
                };
                straight = Some(way);
                reached += 1;
            }
            is_shorter |= straight.is_some();
            let as_found = &portals[from.passed..bends[reached].passed];
            shorter.extend_from_slice(straight.as_deref().unwrap_or(as_found));
            index = reached;
        }
        is_shorter.then_some(shorter)
    }

    /// The portals along a line from one polygon to another, if it stays on the mesh.
    fn straight_way(self, [from, to]: [DVec2; 2], first: u32, last: u32) -> Option<Vec<Portal>> {
        let (direction, length) = (to - from).normalize_and_length();
        let tolerance = self.mesh.tolerance();
        let is_on_line = |portal: &Portal| {
            let ends = [portal.left - from, portal.right - from];
            let [left, right] = ends.map(|end| direction.perp_dot(end));
            // Crossed forward, or touched by an end.
            if left < -tolerance || right > tolerance {
                return false;
            }
            let [left_along, right_along] = ends.map(|end| direction.dot(end));
            let (near, far) = if left - right > 2.0 * tolerance {
                let fraction = (left / (left - right)).clamp(0.0, 1.0);
                let along = left_along + (right_along - left_along) * fraction;
                (along, along)
            } else {
                (left_along.min(right_along), left_along.max(right_along))
            };
            far >= -tolerance && near <= length + tolerance
        };
        // Depth first, since a line through a vertex touches polygons that lead nowhere.
        let mut way: Vec<Portal> = Vec::new();
        let mut seen = vec![first];
        loop {
            let here = way.last().map_or(first, |portal| portal.to);
            if here == last {
                return Some(way);
            }
            let next = self.polygon(here).portals.iter().find(|portal| {
                is_on_line(portal)
                    && !seen.iter().rev().any(|&polygon| polygon == portal.to)
                    && self.polygon(portal.to).state == State::Open
            });
            match next {
                Some(&portal) => {
                    seen.push(portal.to);
                    way.push(portal);
                }
                None => drop(way.pop()?),
            }
        }
    }
}

/// The shortest line through the portals, with both its ends.
fn pull_taut([start, end]: [DVec2; 2], portals: &[Portal]) -> Vec<Knot> {
    let mut strings = Strings::default();
    let first = strings.start(start, 0.0);
    let last = (portals.iter()).fold(first, |funnel, portal| strings.pass(funnel, portal));
    strings.string_to(last, end)
}
