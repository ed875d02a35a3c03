//! Samples one tile's floors, and decides where an agent's center may be.

use std::ops::Range;

use glam::DVec2;

use super::{BORDER, MAX_TESTS, MAX_TILE_SAMPLES, TILE};
use crate::arena::level::LevelError;
use crate::arena::level::size::{BAKED_LEGS, CELLS_PER_RADIUS, Size};
use crate::arena::level::triangle::{Slice, Triangle};

/// The columns of samples along a tile's side, with its borders.
pub(super) const SIDE: i32 = TILE + 2 * BORDER + 1;
/// The directions of a sample's neighbours. Adding 2 gives the opposite, modulo 4.
pub(super) const EAST: usize = 0;
pub(super) const NORTH: usize = 1;
pub(super) const WEST: usize = 2;
pub(super) const SOUTH: usize = 3;
const STEPS: [[i32; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];
const NONE: u32 = u32::MAX;

/// Clearance is counted in half cells, so that a diagonal step can be 3.
const CLEARANCE_NEEDED: u8 = (2.0 * CELLS_PER_RADIUS) as u8;
/// That of a sample beside one where the legs do not fit, which is clear by their radius already.
const CLEARANCE_OF_LEGS: u8 = (2.0 * BAKED_LEGS * CELLS_PER_RADIUS) as u8 + 2;

/// A point of a floor, on the grid.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub height: f64,
    /// Its column and row in the tile.
    pub at: [i32; 2],
    /// The samples that are one step away, where the legs fit.
    neighbours: [u32; 4],
    room: Room,
    /// From the nearest ledge or low obstacle.
    clearance: u8,
}

#[derive(Clone, Copy, PartialEq)]
enum Room {
    None,
    ForLegs,
    ForBody,
}

/// Where one floor triangle is over a column, or less than a cell beside it.
#[derive(Clone, Copy, Default)]
struct Touch {
    height: f64,
    column: u32,
    is_beside: bool,
}

pub(super) struct Tile {
    pub size: Size,
    /// The grid coordinates of its first column, which is in the border.
    pub origin: [i32; 2],
    /// Row by row, and from the bottom up within a column.
    pub samples: Vec<Sample>,
    /// For each column, and one more, the index of its first sample.
    starts: Vec<u32>,
}

impl Tile {
    /// `tests` counts the work of the whole bake.
    pub fn new(
        index: [i32; 2],
        triangles: &[&Triangle],
        size: Size,
        tests: &mut u64,
    ) -> Result<Self, LevelError> {
        let mut tile = Self {
            size,
            origin: index.map(|index| index * TILE - BORDER),
            samples: Vec::new(),
            starts: Vec::new(),
        };
        let touches = tile.touches(triangles)?;
        tile.sample(&touches);
        let lowest = tile
            .samples
            .iter()
            .map(|it| it.height)
            .fold(f64::INFINITY, f64::min);
        for triangle in triangles
            .iter()
            .filter(|it| it.max().z > lowest + size.step)
        {
            *tests += tile.take_room(triangle);
            MAX_TESTS.check(*tests, size)?;
        }
        tile.join_neighbours();
        tile.spread_clearance();
        Ok(tile)
    }

    #[inline]
    pub fn place(&self, [x, y]: [i32; 2]) -> DVec2 {
        DVec2::new((self.origin[0] + x).into(), (self.origin[1] + y).into()) * self.size.cell
    }

    #[inline]
    pub fn neighbour(&self, sample: usize, direction: usize) -> Option<usize> {
        let neighbour = self.samples[sample].neighbours[direction];
        (neighbour != NONE).then_some(neighbour as usize)
    }

    #[inline]
    pub fn is_walkable(&self, sample: usize) -> bool {
        let sample = &self.samples[sample];
        sample.room == Room::ForBody && sample.clearance >= CLEARANCE_NEEDED
    }

    #[inline]
    fn column(&self, [x, y]: [i32; 2]) -> Range<usize> {
        let column = (y * SIDE + x) as usize;
        self.starts[column] as usize..self.starts[column + 1] as usize
    }

    /// Each row, with the columns of it that may be within `margin` of a triangle.
    #[inline]
    fn rows_near<'a>(
        &self,
        triangle: &'a Triangle,
        margin: f64,
    ) -> impl Iterator<Item = (i32, Range<i32>)> + use<'a> {
        let (cell, origin) = (self.size.cell, self.origin);
        let between = move |low: f64, high: f64, origin: i32| {
            let first = ((low - margin) / cell).ceil() as i32 - origin;
            let last = ((high + margin) / cell).floor() as i32 - origin;
            first.max(0)..(last + 1).min(SIDE)
        };
        between(triangle.min().y, triangle.max().y, origin[1]).filter_map(move |row| {
            let y = f64::from(origin[1] + row) * cell;
            let [left, right] = triangle.span(y - margin, y + margin)?;
            Some((row, between(left, right, origin[0])))
        })
    }

    /// In the order of their columns.
    fn touches(&self, triangles: &[&Triangle]) -> Result<Vec<Touch>, LevelError> {
        let cell = self.size.cell;
        let mut touches = Vec::new();
        for floor in triangles.iter().filter(|triangle| triangle.is_floor) {
            for (y, columns) in self.rows_near(floor, cell) {
                for x in columns {
                    let place = self.place([x, y]);
                    let nearest = floor.nearest_from_above(place);
                    let distance_squared = nearest.truncate().distance_squared(place);
                    if distance_squared <= cell * cell {
                        touches.push(Touch {
                            height: nearest.z,
                            column: (y * SIDE + x) as u32,
                            is_beside: distance_squared > 1e-12 * cell * cell,
                        });
                    }
                }
            }
            MAX_TILE_SAMPLES.check(touches.len() as u64, self.size)?;
        }

        // A counting sort, which is several times as quick here as any other.
        let mut ends = vec![0; (SIDE * SIDE) as usize];
        touches
            .iter()
            .for_each(|touch| ends[touch.column as usize] += 1);
        (1..ends.len()).for_each(|column| ends[column] += ends[column - 1]);
        let mut sorted = vec![Touch::default(); touches.len()];
        for touch in touches {
            ends[touch.column as usize] -= 1;
            sorted[ends[touch.column as usize]] = touch;
        }
        for column in sorted.chunk_by_mut(|a, b| a.column == b.column) {
            column.sort_unstable_by(|a, b| {
                a.is_beside
                    .cmp(&b.is_beside)
                    .then(b.height.total_cmp(&a.height))
            });
        }
        Ok(sorted)
    }

    /// Of floors within a step of each other, keeps the one that a body would stand on: the highest
    /// under it, or else the highest beside it. A column's touches come in that order.
    fn sample(&mut self, touches: &[Touch]) {
        for column in touches.chunk_by(|a, b| a.column == b.column) {
            let (index, first) = (column[0].column as i32, self.samples.len());
            self.starts.resize(index as usize + 1, first as u32);
            for touch in column {
                let kept = &self.samples[first..];
                let below = kept.partition_point(|it| it.height < touch.height - self.size.step);
                if kept
                    .get(below)
                    .is_none_or(|it| it.height > touch.height + self.size.step)
                {
                    let sample = Sample {
                        height: touch.height,
                        at: [index % SIDE, index / SIDE],
                        neighbours: [NONE; 4],
                        room: Room::ForBody,
                        clearance: CLEARANCE_NEEDED,
                    };
                    self.samples.insert(first + below, sample);
                }
            }
        }
        self.starts
            .resize((SIDE * SIDE + 1) as usize, self.samples.len() as u32);
    }

    /// Marks the samples at which a triangle is in the agent's way. Returns how many it tested.
    fn take_room(&mut self, triangle: &Triangle) -> u64 {
        let Size {
            radius,
            height,
            step,
            waist,
            cell,
            ..
        } = self.size;
        // A corner may poke between two samples, so they keep a little farther off than the agent must.
        let body = (radius * radius + cell * cell / 2.0).sqrt() + 0.005 * radius;
        let legs = BAKED_LEGS * radius;
        let (lowest, highest) = (triangle.min().z - height, triangle.max().z - step);
        // The triangle at the heights of the legs and of the body, for the last floor that was met.
        let mut slices: (f64, [Option<Slice>; 2]) = (f64::NAN, [None; 2]);
        let mut tests = 0;
        for (y, columns) in self.rows_near(triangle, body) {
            for x in columns {
                let (column, place) = (self.column([x, y]), self.place([x, y]));
                let column = &mut self.samples[column];
                let first = column.partition_point(|it| it.height <= lowest);
                for sample in column[first..]
                    .iter_mut()
                    .take_while(|it| it.height < highest)
                {
                    tests += 1;
                    if sample.room == Room::None {
                        continue;
                    }
                    let floor = sample.height;
                    if slices.0 != floor {
                        slices = (
                            floor,
                            [step, waist].map(|low| triangle.slice(floor + low, floor + height)),
                        );
                    }
                    let distance_squared = |slice: &Option<Slice>| {
                        slice
                            .as_ref()
                            .map_or(f64::INFINITY, |it| it.offset_to(place).length_squared())
                    };
                    // The slice for the legs holds that for the body.
                    let least = distance_squared(&slices.1[0]);
                    if least < legs * legs {
                        sample.room = Room::None;
                    } else if sample.room == Room::ForBody
                        && least < body * body
                        && distance_squared(&slices.1[1]) < body * body
                    {
                        sample.room = Room::ForLegs;
                    }
                }
            }
        }
        tests
    }

    fn join_neighbours(&mut self) {
        for index in 0..self.samples.len() {
            let Sample {
                height, at, room, ..
            } = self.samples[index];
            if room == Room::None {
                continue;
            }
            for (direction, [x, y]) in STEPS.into_iter().enumerate() {
                let next = [at[0] + x, at[1] + y];
                let is_in_tile = next.iter().all(|it| (0..SIDE).contains(it));
                let column = if is_in_tile { self.column(next) } else { 0..0 };
                let lowest = height - self.size.step;
                let first = column.start
                    + self.samples[column.clone()].partition_point(|it| it.height < lowest);
                let mut clearance = 0;
                for other in first..column.end {
                    if self.samples[other].height > height + self.size.step {
                        break;
                    }
                    clearance = CLEARANCE_OF_LEGS;
                    if self.samples[other].room != Room::None {
                        self.samples[index].neighbours[direction] = other as u32;
                        clearance = CLEARANCE_NEEDED;
                        break;
                    }
                }
                let own = &mut self.samples[index].clearance;
                *own = clearance.min(*own);
            }
        }
    }

    /// A distance transform: one pass from the south-west, and one back.
    fn spread_clearance(&mut self) {
        let count = self.samples.len();
        let forward = (0..count).map(|index| (index, [WEST, SOUTH]));
        let backward = (0..count).rev().map(|index| (index, [EAST, NORTH]));
        for (index, behind) in forward.chain(backward) {
            let mut clearance = self.samples[index].clearance;
            for direction in behind {
                let Some(next) = self.neighbour(index, direction) else {
                    continue;
                };
                clearance = clearance.min(self.samples[next].clearance + 2);
                if let Some(diagonal) = self.neighbour(next, (direction + 1) % 4) {
                    clearance = clearance.min(self.samples[diagonal].clearance + 3);
                }
            }
            self.samples[index].clearance = clearance;
        }
    }
}
