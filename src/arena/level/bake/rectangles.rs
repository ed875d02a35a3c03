//! Merges a tile's walkable cells into rectangles, and joins those that touch.
//!
//! A cell is the square between four walkable samples, and goes by the index of its south-west one.

use std::collections::HashMap;

use glam::DVec2;

use super::samples::{EAST, NORTH, SOUTH, Tile, WEST};
use super::{BORDER, TILE};
use crate::arena::area::Area;
use crate::arena::navmesh::{Plane, Polygon, Portal};

/// Wide rectangles are taken first, so that the ragged cells along a slanting wall do not cut a room into strips.
const LEAST_WIDTHS: [i32; 6] = [32, 16, 8, 4, 2, 1];
/// How far the middle of a cell may be from its rectangle's plane, in steps.
const FLATNESS: f64 = 0.6;

#[derive(Default)]
pub(super) struct Rectangles {
    pub polygons: Vec<Polygon>,
    /// The polygon on one side of each edge between cells whose other side is yet to be covered.
    /// It is only looked up, so its order decides nothing.
    waiting: HashMap<Edge, u32>,
}

/// A side of a cell, named alike from both its cells and from any tile.
#[derive(PartialEq, Eq, Hash)]
struct Edge {
    /// The grid coordinates and the height of its south or west end.
    start: ([i32; 2], u64),
    runs_east: bool,
}

struct Cells<'a> {
    tile: &'a Tile,
    /// For each sample, the height of the middle of its cell, if it has one.
    heights: Vec<Option<f64>>,
    /// Whether it is a cell of this tile that no rectangle has yet.
    is_free: Vec<bool>,
}

/// A rectangle of cells, while it grows.
struct Patch {
    /// Counter-clockwise from the south-east, so that each side runs from the corner with the index
    /// of its direction to the next.
    corners: [usize; 4],
    /// In cells, to the east and to the north.
    size: [i32; 2],
    plane: Plane,
}

impl Rectangles {
    pub fn cover(&mut self, tile: &Tile) {
        let mut cells = Cells::new(tile);
        let mut left: Vec<usize> = (0..tile.samples.len()).collect();
        for least in LEAST_WIDTHS {
            left.retain(|&cell| cells.is_free[cell]);
            for &seed in &left {
                // Every rectangle of this width has a cell on this coarser grid.
                let is_on_grid = tile.samples[seed].at.iter().all(|it| it & (least - 1) == 0);
                if is_on_grid && cells.is_free[seed] {
                    let patch = cells.grow(seed);
                    if patch.size.iter().all(|&side| side >= least) {
                        cells.take(&patch);
                        self.add(&cells, &patch);
                    }
                }
            }
        }
    }

    fn add(&mut self, cells: &Cells, patch: &Patch) {
        let tile = cells.tile;
        let id = self.polygons.len() as u32;
        let [x, y] = tile.samples[patch.corners[SOUTH]].at;
        let area = Area::between(
            tile.place([x, y]),
            tile.place([x + patch.size[0], y + patch.size[1]]),
        );
        self.polygons.push(Polygon::rectangle(area, patch.plane));

        for side in [EAST, NORTH, WEST, SOUTH] {
            let mut portals: Vec<Portal> = Vec::new();
            for cell in cells.along(patch, side) {
                let Some(beyond) = tile
                    .neighbour(cell, side)
                    .filter(|&it| cells.heights[it].is_some())
                else {
                    continue;
                };
                let start = &tile.samples[if side < WEST { beyond } else { cell }];
                let runs_east = side == NORTH || side == SOUTH;
                let [x, y] = start.at;
                let edge = Edge {
                    start: (
                        [tile.origin[0] + x, tile.origin[1] + y],
                        start.height.to_bits(),
                    ),
                    runs_east,
                };
                let Some(to) = self.waiting.remove(&edge) else {
                    self.waiting.insert(edge, id);
                    continue;
                };
                let ends = [[x, y], if runs_east { [x + 1, y] } else { [x, y + 1] }]
                    .map(|at| tile.place(at));
                // A side is gone along from right to left, as one who leaves by it sees it.
                let [right, left] = if side == EAST || side == SOUTH {
                    ends
                } else {
                    [ends[1], ends[0]]
                };
                match portals.last_mut() {
                    Some(last) if last.to == to && last.left == right => last.left = left,
                    _ => portals.push(Portal { to, left, right }),
                }
            }
            for portal in portals {
                self.polygons[id as usize].portals.push(portal);
                self.polygons[portal.to as usize]
                    .portals
                    .push(portal.reversed(id));
            }
        }
    }
}

impl<'a> Cells<'a> {
    fn new(tile: &'a Tile) -> Self {
        let middle = |sample: usize| {
            let corners = corners_of(tile, sample)?;
            let is_walkable = corners.iter().all(|&corner| tile.is_walkable(corner));
            is_walkable.then(|| {
                corners
                    .iter()
                    .map(|&it| tile.samples[it].height)
                    .sum::<f64>()
                    / 4.0
            })
        };
        let heights: Vec<Option<f64>> = (0..tile.samples.len()).map(middle).collect();
        let is_own = |at: [i32; 2]| at.iter().all(|it| (BORDER..BORDER + TILE).contains(it));
        let is_free = (heights.iter().zip(&tile.samples))
            .map(|(height, it)| height.is_some() && is_own(it.at));
        Self {
            tile,
            is_free: is_free.collect(),
            heights,
        }
    }

    /// The cells of a patch along one side, counter-clockwise.
    fn along(&self, patch: &Patch, side: usize) -> impl Iterator<Item = usize> + use<'a> {
        let (tile, onward) = (self.tile, (side + 1) % 4);
        let cells = std::iter::successors(Some(patch.corners[side]), move |&it| {
            tile.neighbour(it, onward)
        });
        cells.take(patch.size[onward % 2] as usize)
    }

    /// Pushes each side out in turn, until none can go farther.
    fn grow(&self, seed: usize) -> Patch {
        let mut patch = Patch {
            corners: [seed; 4],
            size: [1, 1],
            plane: self.plane_at(seed),
        };
        let mut is_stopped = [false; 4];
        while is_stopped.contains(&false) {
            for side in [EAST, NORTH, WEST, SOUTH] {
                is_stopped[side] = is_stopped[side] || !self.push_side(&mut patch, side);
            }
        }
        patch
    }

    fn push_side(&self, patch: &mut Patch, side: usize) -> bool {
        let onward = (side + 1) % 4;
        let mut row: Option<[usize; 2]> = None;
        for cell in self.along(patch, side) {
            let follows =
                |next| row.is_none_or(|[_, last]| self.tile.neighbour(last, onward) == Some(next));
            let next = self.tile.neighbour(cell, side);
            let Some(next) = next.filter(|&next| self.fits(next, patch.plane) && follows(next))
            else {
                return false;
            };
            row = Some([row.map_or(next, |[first, _]| first), next]);
        }
        [patch.corners[side], patch.corners[onward]] = row.expect("a side has a cell");
        patch.size[side % 2] += 1;
        true
    }

    #[inline]
    fn fits(&self, cell: usize, plane: Plane) -> bool {
        let is_flat = |height: f64| {
            (height - plane.height_at(self.middle(cell))).abs() <= FLATNESS * self.tile.size.step
        };
        self.is_free[cell] && self.heights[cell].is_some_and(is_flat)
    }

    #[inline]
    fn middle(&self, cell: usize) -> DVec2 {
        self.tile.place(self.tile.samples[cell].at) + self.tile.size.cell / 2.0
    }

    /// The slope of a cell, or a level plane if it lies across the edge of a stair.
    fn plane_at(&self, cell: usize) -> Plane {
        let corners = corners_of(self.tile, cell).expect("it is a cell");
        let [own, east, north, diagonal] = corners.map(|it| self.tile.samples[it].height);
        let slope = DVec2::new(east - own, north - own) / self.tile.size.cell;
        let slope = if slope.length() <= self.tile.size.gradient {
            slope
        } else {
            DVec2::ZERO
        };
        let height = (own + east + north + diagonal) / 4.0 - slope.dot(self.middle(cell));
        Plane { height, slope }
    }

    fn take(&mut self, patch: &Patch) {
        let tile = self.tile;
        for first in self.along(patch, WEST) {
            let row = std::iter::successors(Some(first), |&it| tile.neighbour(it, EAST));
            row.take(patch.size[0] as usize)
                .for_each(|cell| self.is_free[cell] = false);
        }
    }
}

/// A sample, and those to its east, north and north-east, if each leads to the others and back.
#[inline]
fn corners_of(tile: &Tile, sample: usize) -> Option<[usize; 4]> {
    let mutual = |from: usize, direction: usize| {
        let to = tile.neighbour(from, direction)?;
        (tile.neighbour(to, (direction + 2) % 4) == Some(from)).then_some(to)
    };
    let (east, north) = (mutual(sample, EAST)?, mutual(sample, NORTH)?);
    let diagonal = mutual(east, NORTH)?;
    (mutual(north, EAST)? == diagonal).then_some([sample, east, north, diagonal])
}
