//! Cuts barriers out of a mesh. Only the polygons that they touch are copied.

use glam::DVec2;

use super::polygon::{Outline, Polygon, Portal, State, edges_of};
use super::{MeshLink, NavMesh};
use crate::arena::area::Area;
use crate::arena::layout::rounding_error;
use crate::arena::solid::Solid;

/// The slot of a polygon that is as the mesh has it.
const UNCHANGED: u32 = u32::MAX;
/// Extra clearance, as a fraction of the agent radius, so that a corner is never a hair too near.
const MARGIN: f64 = 1e-3;

/// What a set of barriers changes in a mesh.
pub(in crate::arena) struct Cuts {
    /// For each polygon, an index into `polygons`. Those that cutting made follow the mesh's own.
    slots: Vec<u32>,
    polygons: Vec<Polygon>,
    /// The links that a barrier stands across, in order.
    blocked_links: Vec<usize>,
}

/// One side of a barrier's outline.
#[derive(Clone, Copy)]
struct Side {
    point: DVec2,
    /// A unit vector.
    outward: DVec2,
}

impl Cuts {
    pub(super) const NONE: Self = Self {
        slots: Vec::new(),
        polygons: Vec::new(),
        blocked_links: Vec::new(),
    };

    /// `body` is the heights that an agent takes up, measured from the mesh. The order of the
    /// barriers decides how polygons are split, and so may decide between paths of one length.
    pub fn new(mesh: &NavMesh, barriers: &[Solid], body: [f64; 2]) -> Self {
        let mut cuts = Self {
            slots: vec![UNCHANGED; mesh.polygons.len()],
            ..Self::NONE
        };
        for barrier in barriers {
            cuts.carve(mesh, barrier, body);
        }
        cuts.blocked_links.sort_unstable();
        cuts
    }

    #[inline]
    pub(super) fn changed(&self, id: u32) -> Option<&Polygon> {
        self.polygons.get(*self.slots.get(id as usize)? as usize)
    }

    pub(super) fn polygon_count(&self, mesh: &NavMesh) -> usize {
        self.slots.len().max(mesh.polygons.len())
    }

    pub(super) fn blocks_link(&self, link: usize) -> bool {
        self.blocked_links.binary_search(&link).is_ok()
    }

    fn carve(&mut self, mesh: &NavMesh, barrier: &Solid, [feet, head]: [f64; 2]) {
        let rounding = 4.0 * rounding_error(DVec2::splat(barrier.area().extent()));
        let clearance = mesh.agent_radius * (1.0 + MARGIN) + rounding;
        let outline: Vec<DVec2> = barrier.outline(clearance).collect();
        let sides: Vec<Side> = (edges_of(&outline))
            .filter_map(|[point, next]| {
                let outward = -(next - point).try_normalize()?.perp();
                Some(Side { point, outward })
            })
            .collect();
        let area = barrier.area().grown(2.0 * clearance);

        let is_in_the_way = |polygon: &Polygon| {
            let covered = covered_part(&polygon.corners, &sides, mesh.tolerance());
            let heights = covered.iter().map(|&at| polygon.plane.height_at(at));
            let lowest = heights.clone().fold(f64::INFINITY, f64::min);
            let highest = heights.fold(f64::NEG_INFINITY, f64::max);
            !covered.is_empty() && barrier.reaches(lowest + feet, highest + head)
        };
        for whole in mesh.polygons_near(area.center(), area.size().max_element() / 2.0) {
            let walkable = mesh.with(self);
            let touched: Vec<u32> = (walkable.pieces_of(whole))
                .filter(|&piece| {
                    let polygon = walkable.polygon(piece);
                    polygon.area().meets(&area) && is_in_the_way(polygon)
                })
                .collect();
            for piece in touched {
                self.cut_out(mesh, piece, &sides);
            }
        }

        let is_across = |link: &MeshLink| {
            let [from, to] = [link.from.point, link.to.point];
            let track = [from.truncate(), to.truncate()];
            Area::between(track[0], track[1]).meets(&area)
                && barrier.reaches(from.z.min(to.z) + feet, from.z.max(to.z) + head)
                && !covered_part(&track, &sides, mesh.tolerance()).is_empty()
        };
        let links = mesh.links.iter().enumerate();
        let blocked = links.filter(|(_, link)| is_across(link));
        self.blocked_links.extend(blocked.map(|(index, _)| index));
    }

    /// Splits off what lies outside each side in turn. What is left is under the barrier.
    fn cut_out(&mut self, mesh: &NavMesh, mut id: u32, sides: &[Side]) {
        for &side in sides {
            let corners = &mesh.with(self).polygon(id).corners;
            let has_corner = |sign: f64| {
                let mut beyond = corners.iter().map(|&at| sign * side.distance(at));
                beyond.any(|distance| distance > mesh.tolerance())
            };
            match (has_corner(1.0), has_corner(-1.0)) {
                (false, _) => {}
                (true, false) => return,
                (true, true) => id = self.split(mesh, id, side),
            }
        }
        self.edit(mesh, id).state = State::Blocked;
    }

    /// Puts two halves in the place of a polygon that `side` crosses, and returns the inner one.
    fn split(&mut self, mesh: &NavMesh, id: u32, side: Side) -> u32 {
        let ids = [0, 1].map(|half| self.slots.len() as u32 + half);
        let whole = self.edit(mesh, id);
        whole.state = State::Split(ids);
        let portals = std::mem::take(&mut whole.portals);
        let sides = [side, side.flipped()];
        let mut halves = sides.map(|side| Polygon {
            cut_from: whole.cut_from.or(Some(id)),
            ..Polygon::new(side.clip(&whole.corners), whole.plane)
        });

        // Counter-clockwise, the outline leaves the inner half at one end of the cut and returns at the other.
        let crossing = |side: Side| {
            let leaves = |&[a, b]: &[DVec2; 2]| side.distance(a) <= 0.0 && side.distance(b) > 0.0;
            let edge = whole
                .edges()
                .find(leaves)
                .expect("corners lie on both sides");
            side.crossing(edge)
        };
        let cut = Portal {
            to: ids[1],
            right: crossing(sides[0]),
            left: crossing(sides[1]),
        };
        halves[0].portals.push(cut);
        halves[1].portals.push(cut.reversed(ids[0]));

        for portal in &portals {
            self.edit(mesh, portal.to)
                .portals
                .retain(|back| back.to != id);
        }
        for portal in portals {
            for half in 0..2 {
                if let Some(part) = sides[half].clip_portal(portal, mesh.tolerance()) {
                    halves[half].portals.push(part);
                    let neighbour = self.edit(mesh, portal.to);
                    neighbour.portals.push(part.reversed(ids[half]));
                }
            }
        }
        for half in halves {
            self.slots.push(self.polygons.len() as u32);
            self.polygons.push(half);
        }
        ids[0]
    }

    fn edit(&mut self, mesh: &NavMesh, id: u32) -> &mut Polygon {
        let slot = &mut self.slots[id as usize];
        if *slot == UNCHANGED {
            *slot = self.polygons.len() as u32;
            self.polygons.push(mesh.polygons[id as usize].clone());
        }
        &mut self.polygons[*slot as usize]
    }
}

/// The part of a convex shape that is more than `depth` inside every side.
fn covered_part(corners: &[DVec2], sides: &[Side], depth: f64) -> Outline {
    sides.iter().fold(corners.into(), |part: Outline, side| {
        let point = side.point - side.outward * depth;
        Side { point, ..*side }.clip(&part)
    })
}

impl Side {
    /// Negative on the barrier's side.
    fn distance(self, place: DVec2) -> f64 {
        (place - self.point).dot(self.outward)
    }

    fn flipped(self) -> Self {
        let outward = -self.outward;
        Self { outward, ..self }
    }

    /// Where it meets an edge whose ends are on its two sides.
    fn crossing(self, [a, b]: [DVec2; 2]) -> DVec2 {
        // From the nearer end, since the corners of open ground are too far off to be exact.
        let is_nearer = self.distance(a).abs() <= self.distance(b).abs();
        let [near, far] = if is_nearer { [a, b] } else { [b, a] };
        let fraction = self.distance(near) / (self.distance(near) - self.distance(far));
        near + (far - near) * fraction
    }

    /// The part of a convex shape that is on the barrier's side.
    fn clip(self, corners: &[DVec2]) -> Outline {
        let mut inside = Outline::new();
        for [a, b] in edges_of(corners) {
            let [from, to] = [a, b].map(|end| self.distance(end));
            if from <= 0.0 {
                inside.push(a);
            }
            if from * to < 0.0 {
                inside.push(self.crossing([a, b]));
            }
        }
        inside
    }

    /// The part of a portal that is on the barrier's side, unless only its tip is.
    fn clip_portal(self, mut portal: Portal, tolerance: f64) -> Option<Portal> {
        let ends = [portal.left, portal.right];
        let [left, right] = ends.map(|end| self.distance(end));
        if left.min(right) >= -tolerance {
            return None;
        }
        if left > 0.0 {
            portal.left = self.crossing(ends);
        } else if right > 0.0 {
            portal.right = self.crossing(ends);
        }
        Some(portal)
    }
}
