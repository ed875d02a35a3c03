//! The navigation mesh: the walkable ground around the obstacles, cut into triangles for polyanya.

use glam::{DVec2, Vec2};
use polyanya::geo::{
    Area as _, BooleanOps, Coord, LineString, MapCoords, MultiPolygon, Orient, Polygon, Rect,
    orient::Direction, unary_union,
};
use polyanya::{Layer, Triangulation};

use super::ArenaError;
use super::area::Area;
use super::index::Index;
use super::solid::Solid;

const MAX_OVERLAPS: usize = 50_000;
/// About 450 pillars that stand apart.
const MAX_SMALL_TRIANGLES: usize = 8192;
const MERGED_AT_ONCE: usize = 12;
/// geo's clipper rounds to a grid of two to this power steps from the middle to the edge of its input.
const CLIPPER_BITS: i32 = 29;

pub(super) struct Mesh {
    triangles: polyanya::Mesh,
    frame: Frame,
    /// The part of the map that is meshed. Beyond it the ground is open up to the boundary.
    region: Area,
    /// The outline of the walkable ground, which lies on the left of each edge.
    edges: Vec<[DVec2; 2]>,
    index: Index,
}

/// The mesh's own coordinates. polyanya's tolerances are absolute, so the level is rescaled to suit.
#[derive(Clone, Copy)]
struct Frame {
    origin: DVec2,
    /// One of the mesh's units, on the map.
    unit: f64,
    /// The spacing of the grid that vertices lie on, in the mesh's units: a power of two.
    step: f64,
}

impl Frame {
    fn new(region: Area, extent: f64, agent_radius: f64) -> Self {
        let unit = agent_radius / 2.0;
        let power = (libm::ilogb(extent / unit) - 20).max(-9);
        Self {
            origin: region.center(),
            unit,
            step: libm::scalbn(1.0, power),
        }
    }

    fn to_mesh(self, place: DVec2) -> DVec2 {
        (place - self.origin) / self.unit
    }

    fn to_map(self, place: Vec2) -> DVec2 {
        place.as_dvec2() * self.unit + self.origin
    }

    /// More than snapping to the grid can move an edge, on the map.
    fn margin(self) -> f64 {
        1.5 * self.step * self.unit
    }
}

impl Mesh {
    /// Meshes the ground in `inside` that is `radius` clear of its edge and of the blockers.
    pub fn build(
        blockers: &[Solid],
        inside: Area,
        radius: f64,
    ) -> Result<Option<Self>, ArenaError> {
        let areas: Vec<Area> = blockers
            .iter()
            .map(|blocker| blocker.area().grown(radius))
            .collect();
        let Some(cluttered) = areas.iter().copied().reduce(Area::union) else {
            return Ok(None);
        };
        check_overlaps(blockers)?;
        let around = cluttered.grown(cluttered.size().max_element());
        let Some(region) = around.intersection(inside.grown(-radius)) else {
            return Ok(None);
        };
        let extent = region.union(cluttered).size().max_element();
        let mut frame = Frame::new(region, extent, radius);
        for _ in 0..4 {
            let ground = walkable_ground(blockers, region, radius, frame);
            if let Some(layer) = triangulate(&ground) {
                return Ok(Some(Self::new(layer, &ground, region, frame)));
            }
            // A sliver misled the triangulation. Another grid makes other slivers.
            frame.origin += DVec2::new(0.37, 0.61) * frame.unit;
        }
        Err(ArenaError::Mesh)
    }

    fn new(mut layer: Layer, ground: &MultiPolygon<f32>, region: Area, frame: Frame) -> Self {
        layer.bake();
        let rings = ground
            .iter()
            .flat_map(|island| [island.exterior()].into_iter().chain(island.interiors()));
        let edges: Vec<[DVec2; 2]> = (rings.flat_map(LineString::lines))
            .map(|line| [line.start, line.end].map(|end| frame.to_map(Vec2::new(end.x, end.y))))
            .collect();
        Self {
            // One step of no size turns off polyanya's own search for a nearby point, which is
            // coarse, crosses walls and uses the platform's trigonometry.
            triangles: polyanya::Mesh {
                layers: vec![layer],
                search_delta: 0.0,
                search_steps: 1,
            },
            frame,
            region,
            index: Index::new(edges.iter().map(|&[a, b]| Area::between(a, b))),
            edges,
        }
    }

    pub fn region(&self) -> Area {
        self.region
    }

    /// Each triangle's corners, counter-clockwise, with the numbers of their vertices.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [(u32, DVec2); 3]> {
        let layer = &self.triangles.layers[0];
        let corner = move |vertex: u32| {
            let place = layer.vertices[vertex as usize].coords;
            (vertex, self.frame.to_map(place))
        };
        let triangles = layer.polygons.iter();
        triangles.map(move |triangle| [0, 1, 2].map(|index| corner(triangle.vertices[index])))
    }

    /// Whether [`Self::path`] is quick. Its time grows much faster than the number of obstacles.
    pub fn is_small(&self) -> bool {
        self.triangles().len() <= MAX_SMALL_TRIANGLES
    }

    /// The nearest place on the outline, within `reach`, that `accept` allows.
    pub fn nearest_edge(
        &self,
        place: DVec2,
        reach: f64,
        accept: impl Fn(DVec2) -> bool,
    ) -> Option<DVec2> {
        self.search_outline(place, reach, 0.0, accept)
    }

    /// A place on the mesh from which to search, for a walkable place that may be just off it.
    pub fn entry(&self, place: DVec2, accept: impl Fn(DVec2) -> bool) -> Option<DVec2> {
        // With no search for a nearby point, this tests the point itself. `point_in_mesh` would
        // test one that is off the mesh nine times.
        let is_on_mesh = |place| {
            let point = self.frame.to_mesh(place).as_vec2();
            self.triangles.get_closest_point(point).is_some()
        };
        let place = place.clamp(self.region.min, self.region.max);
        if is_on_mesh(place) {
            return Some(place);
        }
        let inset = 2.0 * self.frame.margin();
        let reach = 4.0 * self.frame.unit + 4.0 * inset;
        self.search_outline(place, reach, inset, |near| is_on_mesh(near) && accept(near))
    }

    /// The corners of the shortest way between two entries, with both ends.
    pub fn path(&self, from: DVec2, to: DVec2) -> Option<Vec<DVec2>> {
        let [start, goal] = [from, to].map(|place| self.frame.to_mesh(place).as_vec2());
        let path = self.triangles.path(start, goal)?.path;
        let corners = path.iter().map(|&corner| self.frame.to_map(corner));
        let mut corners: Vec<DVec2> = [from].into_iter().chain(corners).collect();
        corners.dedup();
        Some(corners)
    }

    /// Searches ever wider circles for the nearest place that is `inset` inside an edge.
    fn search_outline(
        &self,
        place: DVec2,
        reach: f64,
        inset: f64,
        accept: impl Fn(DVec2) -> bool,
    ) -> Option<DVec2> {
        let everything = self
            .region
            .union(Area::between(place, place))
            .size()
            .length();
        let reach = reach.min(everything);
        let mut radius = 4.0 * self.frame.unit;
        loop {
            // The distance and then the edge's number, so that the order of visits decides nothing.
            let mut best_rank = (radius.min(reach), usize::MAX);
            let mut best = None;
            self.index.along([place; 2], radius.min(reach), |edge| {
                let [a, b] = self.edges[edge];
                let (direction, length) = (b - a).normalize_and_length();
                let end = inset.min(length / 2.0);
                let along = (place - a).dot(direction).min(length - end).max(end);
                let near = a + direction * along + direction.perp() * inset;
                let rank = (near.distance(place), edge);
                if rank < best_rank && accept(near) {
                    best_rank = rank;
                    best = Some(near);
                }
            });
            if best.is_some() || radius >= reach {
                return best;
            }
            radius *= 4.0;
        }
    }
}

/// Crossings are what clipping costs, and they can grow as the square of the obstacles.
fn check_overlaps(blockers: &[Solid]) -> Result<(), ArenaError> {
    let index = Index::new(blockers.iter().map(Solid::area));
    let mut pairs = 0;
    for (own, blocker) in blockers.iter().enumerate() {
        let area = blocker.area();
        let long = area.size().max_element() - area.size().min_element();
        let lengthwise = DVec2::AXES[usize::from(area.size().x <= area.size().y)];
        let half = lengthwise * long / 2.0;
        let spine = [area.center() - half, area.center() + half];
        let margin = area.size().min_element() / 2.0;
        index.along(spine, margin, |other| pairs += usize::from(other < own));
        if pairs > MAX_OVERLAPS {
            return Err(ArenaError::TooManyOverlaps {
                limit: MAX_OVERLAPS,
            });
        }
    }
    Ok(())
}

/// The region less the grown blockers, in the mesh's coordinates, with no edge crossing another.
fn walkable_ground(
    blockers: &[Solid],
    region: Area,
    radius: f64,
    frame: Frame,
) -> MultiPolygon<f32> {
    let coord = |place: DVec2| Coord::from(frame.to_mesh(place).to_array());
    let mut blocked: Vec<MultiPolygon<f64>> = (blockers.iter())
        .map(|blocker| {
            blocker
                .outline(radius + frame.margin())
                .map(coord)
                .collect()
        })
        .map(|ring| Polygon::new(ring, Vec::new()).into())
        .collect();
    // Merging a few at a time buries most crossings of a dense heap before they are worked out.
    while blocked.len() > MERGED_AT_ONCE {
        blocked = blocked.chunks(MERGED_AT_ONCE).map(unary_union).collect();
    }
    let merged = unary_union(&blocked).orient(Direction::Default);
    let mut blocked = merged.0;
    // The clipper fits its grid to its input. Two far specks make that grid ours, so the result
    // fits `f32` exactly: rounding it afterwards could make edges cross, on which spade can panic.
    let far = libm::scalbn(frame.step, CLIPPER_BITS);
    let speck = |at: f64| Rect::new((at, at), (at * 0.5, at * 0.5)).to_polygon();
    blocked.extend([speck(far), speck(-far)].map(|speck| speck.orient(Direction::Default)));

    let region = region.grown(-frame.margin());
    let region = Rect::new(coord(region.min), coord(region.max)).to_polygon();
    let ground = region
        .difference(&MultiPolygon(blocked))
        .orient(Direction::Default);
    ground.map_coords(|Coord { x, y }| Coord::from((x as f32, y as f32)))
}

/// Every island of ground in one layer, or `None` if the triangles do not cover what they should.
fn triangulate(ground: &MultiPolygon<f32>) -> Option<Layer> {
    let mut whole = Layer::default();
    for island in ground {
        let mut part = Triangulation::from_geo_polygon(island.clone()).as_layer();
        let exact = island.map_coords(|Coord { x, y }| Coord::from((f64::from(x), f64::from(y))));
        let expected = exact.unsigned_area();
        if (area_of(&part) - expected).abs() > 1e-2 + 1e-9 * expected {
            return None;
        }
        let vertices = whole.vertices.len() as u32;
        let polygons = whole.polygons.len() as u32;
        let corners = part
            .polygons
            .iter_mut()
            .flat_map(|polygon| &mut polygon.vertices);
        corners.for_each(|vertex| *vertex += vertices);
        // `u32::MAX` marks the outside, and stays as it is.
        let neighbours = part
            .vertices
            .iter_mut()
            .flat_map(|vertex| &mut vertex.polygons);
        neighbours.for_each(|polygon| *polygon = polygon.saturating_add(polygons));
        whole.vertices.append(&mut part.vertices);
        whole.polygons.append(&mut part.polygons);
    }
    Some(whole)
}

fn area_of(layer: &Layer) -> f64 {
    let area = |triangle: &polyanya::Polygon| {
        let [a, b, c] = [0, 1, 2].map(|corner| triangle.vertices[corner] as usize);
        let [a, b, c] = [a, b, c].map(|vertex| layer.vertices[vertex].coords.as_dvec2());
        (b - a).perp_dot(c - a) / 2.0
    };
    layer.polygons.iter().map(area).sum()
}
