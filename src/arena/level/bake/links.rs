//! Puts links on a mesh: those that the game gave, and drops from its ledges.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3};

use crate::arena::area::Area;
use crate::arena::level::movement::Mover;
use crate::arena::level::navigation::{Navigator, PATH_END_REACH};
use crate::arena::level::size::Size;
use crate::arena::level::surface::Surface;
use crate::arena::navmesh::{MeshLink, NavMesh, Spot};
use crate::base::terrain::LinkKind;

/// In agent radii: the distance between drops along a ledge, and how far out from the mesh each falls.
const SPACING: f64 = 3.0;
const LEAP: f64 = 3.0;

/// The spot nearest to a point on the floor, or to an actor's center over it.
pub(in crate::arena::level) fn link_end(
    surface: &Surface,
    size: Size,
    mesh: &NavMesh,
    point: DVec3,
) -> Option<Spot> {
    let walkable = mesh.uncut();
    let navigator = Navigator {
        surface,
        size,
        walkable,
    };
    let reach = PATH_END_REACH * size.radius;
    let is_in_reach = |spot: &Spot| (spot.point.z - point.z).abs() <= size.height;
    let spot = navigator
        .path_end(point, size.height, reach)
        .filter(is_in_reach);
    let spot = spot.or_else(|| walkable.nearest(point, reach, |_| true))?;
    let point = navigator.on_floor(spot.point);
    Some(Spot { point, ..spot })
}

/// Tries a drop from every stretch of the mesh's outline, by moving a body as an agent would.
pub(in crate::arena::level) fn drops(
    surface: &Surface,
    size: Size,
    mesh: &NavMesh,
    max_drop: f64,
) -> Vec<MeshLink> {
    if max_drop <= size.step {
        return Vec::new();
    }
    let walkable = mesh.uncut();
    let navigator = Navigator {
        surface,
        size,
        walkable,
    };
    let body = Mover::new(surface, size, size.radius, size.height);
    let landing = |ledge: DVec3, outward: DVec2| {
        let out = outward.extend(0.0) * LEAP * size.radius;
        let depths = [ledge.z - max_drop - 0.01 * size.cell, ledge.z + size.step];
        let floor = body
            .floor_at((ledge + out).truncate(), depths)
            .filter(|floor| ledge.z - floor > size.step)?;
        // Down a slope or a stair, it can walk.
        let walked = body.walk(ledge, out.truncate())?;
        let (over, leap) = body.fly(ledge, out);
        if (walked.z - floor).abs() <= size.step || leap.hit_wall {
            return None;
        }
        let (feet, fall) = body.fly(over, DVec3::Z * (floor - over.z - size.step));
        let is_level_with_it =
            |near: DVec3| (navigator.on_floor(near).z - floor).abs() <= size.step;
        let spot = walkable
            .nearest(feet, size.radius + size.step, is_level_with_it)
            .filter(|_| fall.landed)?;
        let point = navigator.on_floor(spot.point);
        Some(Spot { point, ..spot })
    };

    let spacing = SPACING * size.radius;
    let mut links = Vec::new();
    // A slanting ledge is many short edges, which need only one drop between them.
    let mut served = BTreeSet::new();
    for (id, polygon) in (0..).zip(mesh.polygons()) {
        for [start, end] in polygon.edges() {
            let outward = -(end - start).normalize().perp();
            let count = (start.distance(end) / spacing).ceil();
            for index in 0..count as u32 {
                let place = start + (end - start) * ((f64::from(index) + 0.5) / count);
                let here = Area::between(place, place).grown(0.01 * size.cell);
                let is_portal = polygon
                    .portals
                    .iter()
                    .any(|it| Area::between(it.left, it.right).meets(&here));
                let rough = place.extend(polygon.plane.height_at(place));
                let stretch = [(rough / spacing).floor(), outward.extend(0.0).round()]
                    .map(|it| it.to_array().map(|it| it as i64));
                if is_portal || served.contains(&stretch) {
                    continue;
                }
                let point = navigator.on_floor(rough);
                if let Some(to) = landing(point, outward) {
                    served.insert(stretch);
                    let from = Spot { polygon: id, point };
                    links.push(MeshLink {
                        from,
                        to,
                        kind: LinkKind::Drop,
                    });
                }
            }
        }
    }
    links
}
