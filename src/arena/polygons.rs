//! An arena's ground as a [`NavMesh`], which barriers can be cut out of, and which is searched in
//! bounded time.

use std::collections::BTreeMap;

use glam::DVec2;

use super::area::Area;
use super::mesh::Mesh;
use super::navmesh::{NavMesh, Plane, Polygon, Portal};
use crate::base::scene::MAX_EXTENT;

/// The triangles of `mesh`, and rectangles for the open ground between them and the edge of `inside`.
pub(super) fn ground_polygons(mesh: Option<&Mesh>, inside: Area, agent_radius: f64) -> NavMesh {
    let far = DVec2::splat(2.0 * f64::from(MAX_EXTENT));
    let walkable = inside.grown(-agent_radius);
    let open = Area::between(walkable.min.max(-far), walkable.max.min(far));
    let Some(mesh) = mesh else {
        let ground = Polygon::rectangle(open, Plane::default());
        return NavMesh::new(vec![ground], agent_radius);
    };

    let mut polygons: Vec<Polygon> = Vec::new();
    // The edges that only one triangle has so far, by the numbers of their vertices.
    let mut unshared = BTreeMap::new();
    for (id, triangle) in (0..).zip(mesh.triangles()) {
        polygons.push(Polygon::new(triangle.map(|(_, at)| at), Plane::default()));
        for side in 0..3 {
            let [(first, right), (second, left)] = [triangle[side], triangle[(side + 1) % 3]];
            match unshared.remove(&(second, first)) {
                Some((to, _)) => join(&mut polygons, id, Portal { to, left, right }),
                None => drop(unshared.insert((first, second), (id, [right, left]))),
            }
        }
    }

    let mut edges: Vec<(u32, [DVec2; 2])> = unshared.into_values().collect();
    let meshed = polygons.iter().map(Polygon::area).reduce(Area::union);
    for area in meshed.map_or_else(Vec::new, |meshed| surroundings(meshed, mesh.region(), open)) {
        let id = polygons.len() as u32;
        let rectangle = Polygon::rectangle(area, Plane::default());
        let sides: Vec<[DVec2; 2]> = rectangle.edges().collect();
        polygons.push(rectangle);
        for &(other, [right, left]) in &edges {
            // Polygons do not overlap, so a square edge that meets this rectangle lies along its
            // side, or touches it with one end.
            let is_square = left.x == right.x || left.y == right.y;
            let is_touching = Area::between(left, right).meets(&area);
            let [left, right] = [left, right].map(|end| end.clamp(area.min, area.max));
            if is_square && is_touching && left != right {
                join(
                    &mut polygons,
                    other,
                    Portal {
                        to: id,
                        left,
                        right,
                    },
                );
            }
        }
        edges.extend(sides.into_iter().map(|side| (id, side)));
    }
    NavMesh::new(polygons, agent_radius)
}

fn join(polygons: &mut [Polygon], from: u32, portal: Portal) {
    polygons[from as usize].portals.push(portal);
    polygons[portal.to as usize]
        .portals
        .push(portal.reversed(from));
}

/// The open ground on each side of what is meshed, unless the region reaches the boundary there.
fn surroundings(meshed: Area, region: Area, open: Area) -> Vec<Area> {
    let outer = Area {
        min: DVec2::select(region.min.cmpgt(open.min), open.min, meshed.min),
        max: DVec2::select(region.max.cmplt(open.max), open.max, meshed.max),
    };
    let mut sides = [outer; 4];
    sides[0].max.x = meshed.min.x;
    sides[1].min.x = meshed.max.x;
    sides[2].max.y = meshed.min.y;
    sides[3].min.y = meshed.max.y;
    for between in &mut sides[2..] {
        (between.min.x, between.max.x) = (meshed.min.x, meshed.max.x);
    }
    let has_ground = |side: &Area| side.min.cmplt(side.max).all();
    sides.into_iter().filter(has_ground).collect()
}
