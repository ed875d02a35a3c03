//! Bakes a navigation mesh from triangles, one square tile at a time.
//!
//! The floor is sampled on a grid. A sample is kept if the agent has room there and is clear of
//! ledges, and the cells between kept samples are merged into rectangles. No outline is traced, so
//! holes need no special care, and two places are joined exactly when their cells are.

mod links;
mod rectangles;
mod samples;

use std::collections::BTreeMap;

use glam::DVec2;

use super::LevelError;
use super::size::Size;
use super::surface::Surface;
use super::triangle::Triangle;
use crate::arena::navmesh::{NavMesh, Polygon};
pub(super) use links::{drops, link_end};
use rectangles::Rectangles;
use samples::Tile;

/// The cells along a tile's side.
const TILE: i32 = 128;
/// The samples beyond each side of a tile that decide what is kept within it.
const BORDER: i32 = 8;

/// What a bake may take: tests of a sample against a triangle, the samples of one tile, and polygons.
const MAX_TESTS: Limit = Limit(200_000_000, "samples");
const MAX_TILE_SAMPLES: Limit = Limit(8_000_000, "samples in one place");
const MAX_POLYGONS: Limit = Limit(500_000, "polygons");

#[derive(Clone, Copy)]
struct Limit(u64, &'static str);

impl Limit {
    fn check(self, count: u64, size: Size) -> Result<(), LevelError> {
        let Self(limit, of) = self;
        let agent_radius = size.radius as f32;
        (count <= limit).then_some(()).ok_or(LevelError::TooLarge {
            agent_radius,
            limit,
            of,
        })
    }
}

pub(super) fn mesh(surface: &Surface, size: Size) -> Result<NavMesh, LevelError> {
    // Known before any work is done, so a level in the wrong unit is refused at once.
    let expected: f64 = surface
        .triangles
        .iter()
        .map(|it| samples_near(it, size))
        .sum();
    MAX_TESTS.check(expected as u64, size)?;

    let mut rectangles = Rectangles::default();
    let mut tests = 0;
    for ([row, column], triangles) in tiles(surface, size) {
        if triangles.iter().any(|triangle| triangle.is_floor) {
            let tile = Tile::new([column, row], &triangles, size, &mut tests)?;
            rectangles.cover(&tile);
            MAX_POLYGONS.check(rectangles.polygons.len() as u64, size)?;
        }
    }
    Ok(NavMesh::new(
        outside_solids(rectangles.polygons, surface, size),
        size.radius,
    ))
}

/// About how many columns of samples are within an agent's radius of a triangle.
fn samples_near(triangle: &Triangle, size: Size) -> f64 {
    let [a, b, c] = triangle.corners.map(|corner| corner.truncate());
    let area = (b - a).perp_dot(c - a).abs() / 2.0;
    let perimeter = a.distance(b) + b.distance(c) + c.distance(a);
    (area + (perimeter + 4.0 * size.radius) * size.radius) / (size.cell * size.cell)
}

/// The triangles that matter to each tile, by its row and column.
fn tiles(surface: &Surface, size: Size) -> BTreeMap<[i32; 2], Vec<&Triangle>> {
    let side = f64::from(TILE) * size.cell;
    let margin = f64::from(BORDER + 2) * size.cell + size.radius;
    let tile = |coordinate: f64| (coordinate / side).floor() as i32;
    let mut tiles: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for triangle in &surface.triangles {
        for row in tile(triangle.min().y - margin)..=tile(triangle.max().y + margin) {
            let start = f64::from(row) * side;
            let Some([left, right]) = triangle.span(start - margin, start + side + margin) else {
                continue;
            };
            for column in tile(left - margin)..=tile(right + margin) {
                tiles.entry([row, column]).or_default().push(triangle);
            }
        }
    }
    tiles
}

/// Leaves out the ground under a large block. Walls end an island, so one test settles all of it.
fn outside_solids(polygons: Vec<Polygon>, surface: &Surface, size: Size) -> Vec<Polygon> {
    let mut is_kept: Vec<Option<bool>> = vec![None; polygons.len()];
    for (first, polygon) in polygons.iter().enumerate() {
        if is_kept[first].is_some() {
            continue;
        }
        let center: DVec2 = polygon.center();
        let chest = center.extend(polygon.plane.height_at(center) + 0.6 * size.height);
        let verdict = Some(!surface.is_inside(chest));
        let mut island = vec![first];
        while let Some(next) = island.pop() {
            if std::mem::replace(&mut is_kept[next], verdict).is_none() {
                island.extend(
                    polygons[next]
                        .portals
                        .iter()
                        .map(|portal| portal.to as usize),
                );
            }
        }
    }
    let mut kept_before = vec![0; polygons.len()];
    for index in 1..polygons.len() {
        kept_before[index] = kept_before[index - 1] + u32::from(is_kept[index - 1] == Some(true));
    }
    let kept = polygons
        .into_iter()
        .zip(is_kept)
        .filter(|&(_, it)| it == Some(true));
    kept.map(|(mut polygon, _)| {
        for portal in &mut polygon.portals {
            portal.to = kept_before[portal.to as usize];
        }
        polygon
    })
    .collect()
}
