//! Walkable ground as convex polygons, which may lie over one another, and paths across them.
//!
//! A [`NavMesh`] never changes. Barriers are cut out of it in [`Cuts`], and the two are read
//! together as a [`Walkable`].

mod carve;
mod funnel;
mod polygon;
mod reach;
mod search;
mod straighten;

use std::ops::ControlFlow;

use glam::{DVec2, DVec3};

use super::area::Area;
use super::wall_tree::WallTree;
use crate::base::terrain::LinkKind;
pub(super) use carve::Cuts;
use polygon::State;
pub(super) use polygon::{Plane, Polygon, Portal};

/// Distances under this fraction of the agent radius are rounding.
const TOLERANCE: f64 = 1e-6;

/// Where the center of an agent of one size may be, seen from above.
pub(super) struct NavMesh {
    polygons: Vec<Polygon>,
    /// In the order of the polygons that they start on.
    links: Vec<MeshLink>,
    tree: WallTree,
    /// Around every polygon.
    area: Area,
    agent_radius: f64,
}

/// A point on the floor, and the polygon that it is in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub polygon: u32,
    pub point: DVec3,
}

/// A jump or a drop between two spots of the uncut mesh.
#[derive(Clone, Copy, Debug)]
pub(super) struct MeshLink {
    pub from: Spot,
    pub to: Spot,
    pub kind: LinkKind,
}

/// A corner of a path.
#[derive(Clone, Copy, Debug)]
pub(super) struct Corner {
    pub spot: Spot,
    /// How the leg that ends here is crossed, if it is not walked.
    #[cfg_attr(not(feature = "level"), allow(dead_code))]
    pub link: Option<LinkKind>,
}

impl NavMesh {
    pub fn new(polygons: Vec<Polygon>, agent_radius: f64) -> Self {
        let areas = || polygons.iter().map(Polygon::area);
        let nowhere = Area::between(DVec2::ZERO, DVec2::ZERO);
        Self {
            tree: WallTree::new(areas()),
            area: areas().reduce(Area::union).unwrap_or(nowhere),
            polygons,
            links: Vec::new(),
            agent_radius,
        }
    }

    #[cfg(feature = "level")]
    pub fn set_links(&mut self, mut links: Vec<MeshLink>) {
        links.sort_by_key(|link| link.from.polygon);
        self.links = links;
    }

    #[cfg(feature = "level")]
    pub fn links(&self) -> &[MeshLink] {
        &self.links
    }

    #[cfg(feature = "level")]
    pub fn polygons(&self) -> &[Polygon] {
        &self.polygons
    }

    /// The mesh with no barriers.
    pub fn uncut(&self) -> Walkable<'_> {
        static NONE: Cuts = Cuts::NONE;
        self.with(&NONE)
    }

    /// `cuts` must have been made in this mesh.
    pub fn with<'a>(&'a self, cuts: &'a Cuts) -> Walkable<'a> {
        Walkable { mesh: self, cuts }
    }

    fn tolerance(&self) -> f64 {
        TOLERANCE * self.agent_radius
    }

    /// At least the polygons that come within `margin` of a place along either axis, in order.
    fn polygons_near(&self, place: DVec2, margin: f64) -> Vec<u32> {
        let mut near = Vec::new();
        let _ = self.tree.along([place; 2], margin, |polygon| {
            near.push(polygon as u32);
            ControlFlow::Continue(())
        });
        near.sort_unstable();
        near
    }
}

/// A mesh, less the barriers that stand on it now.
#[derive(Clone, Copy)]
pub(super) struct Walkable<'a> {
    mesh: &'a NavMesh,
    cuts: &'a Cuts,
}

impl<'a> Walkable<'a> {
    #[inline]
    fn polygon(self, id: u32) -> &'a Polygon {
        let changed = self.cuts.changed(id);
        changed.unwrap_or_else(|| &self.mesh.polygons[id as usize])
    }

    /// What barriers have left of a polygon: the polygon itself, if none touches it.
    fn pieces_of(self, id: u32) -> impl Iterator<Item = u32> {
        let mut pending: smallvec::SmallVec<[u32; 8]> = smallvec::smallvec![id];
        std::iter::from_fn(move || {
            loop {
                let id = pending.pop()?;
                match self.polygon(id).state {
                    State::Open => return Some(id),
                    State::Split(halves) => pending.extend(halves),
                    State::Blocked => {}
                }
            }
        })
    }

    /// A spot of the uncut mesh on this one, or `None` if a barrier covers it.
    fn relocate(self, spot: Spot) -> Option<Spot> {
        let place = spot.point.truncate();
        let holds_spot = |&piece: &u32| {
            self.polygon(piece).nearest(place).distance(place) <= self.mesh.tolerance()
        };
        let polygon = self.pieces_of(spot.polygon).find(holds_spot)?;
        Some(Spot { polygon, ..spot })
    }

    fn spot(self, polygon: u32, place: DVec2) -> Spot {
        let point = place.extend(self.polygon(polygon).plane.height_at(place));
        Spot { polygon, point }
    }

    /// The nearest spot within `reach` that `accept` allows. Each polygon offers its nearest.
    pub fn nearest(
        self,
        point: DVec3,
        reach: f64,
        mut accept: impl FnMut(DVec3) -> bool,
    ) -> Option<Spot> {
        let place = point.truncate();
        let everything = self.mesh.area.union(Area::between(place, place));
        let mut searched = -1.0;
        let mut radius = self.mesh.agent_radius;
        loop {
            // Once the circle covers the map, only height is left to search.
            if radius >= reach || radius >= everything.size().length() {
                radius = reach;
            }
            let margin = radius.min(everything.size().length());
            let near = self.mesh.polygons_near(place, margin).into_iter();
            let mut spots: Vec<(f64, Spot)> = (near.flat_map(|id| self.pieces_of(id)))
                .map(|piece| self.spot(piece, self.polygon(piece).nearest(place)))
                .map(|spot| (spot.point.distance(point), spot))
                .filter(|&(distance, _)| searched < distance && distance <= radius)
                .collect();
            spots.sort_by(|a, b| a.0.total_cmp(&b.0));
            let found = spots.iter().find(|(_, spot)| accept(spot.point));
            if found.is_some() || radius >= reach {
                return found.map(|&(_, spot)| spot);
            }
            searched = radius;
            radius *= 4.0;
        }
    }
}
