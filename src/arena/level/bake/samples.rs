//! Samples one tile's floors, and decides where an agent's center may be.

use std::ops::Range;

use glam::DVec2;

use super::{BORDER, MAX_TESTS, MAX_TILE_SAMPLES, TILE};
use crate::arena::area::Area;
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

/// Which heights each column has samples at, roughly. Most triangles are far above or below most
/// of the columns that they are near, and this shows it in one test.
struct Bands {
    lowest: f64,
    per_unit: f64,
    /// For each column, a bit for each band of height in which it has a sample with any room.
    columns: Vec<u64>,
}

impl Bands {
    fn new(samples: &[Sample], step: f64) -> Self {
        let heights = || samples.iter().map(|sample| sample.height);
        let lowest = heights().fold(f64::INFINITY, f64::min);
        let range = heights().fold(lowest, f64::max) - lowest;
        let mut bands = Self {
            lowest,
            per_unit: 63.0 / range.max(step),
            columns: vec![0; (SIDE * SIDE) as usize],
        };
        for &Sample {
            height, at: [x, y], ..
        } in samples
        {
            bands.columns[(y * SIDE + x) as usize] |= bands.between(height, height);
        }
        bands
    }

    #[inline]
    fn between(&self, low: f64, high: f64) -> u64 {
        let band = |height: f64| (((height - self.lowest) * self.per_unit) as u32).min(63);
        (u64::MAX << band(low)) & (u64::MAX >> (63 - band(high)))
    }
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
            samples: Vec::with_capacity(2 * (SIDE * SIDE) as usize),
            starts: Vec::with_capacity((SIDE * SIDE + 1) as usize),
        };
        let touches = tile.touches(triangles)?;
        tile.sample(&touches);
        let mut bands = Bands::new(&tile.samples, size.step);
        let lowest = bands.lowest;
        for triangle in triangles
            .iter()
            .filter(|it| it.max().z > lowest + size.step)
        {
            *tests += tile.take_room(triangle, &mut bands);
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

    /// In the order of their columns, and within each, first those under it from the top down.
    fn touches(&self, triangles: &[&Triangle]) -> Result<Vec<Touch>, LevelError> {
        let cell = self.size.cell;
        let mut touches = Vec::with_capacity(2 * (SIDE * SIDE) as usize);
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
                let below = count_below(kept, touch.height - self.size.step);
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
    fn take_room(&mut self, triangle: &Triangle, bands: &mut Bands) -> u64 {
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
        // The triangle at the heights of the legs and of the body, for the last floor that each met.
        let mut slices: [(f64, Option<Slice>); 2] = [(f64::NAN, None); 2];
        let mut is_in_the_way = |part: usize, place: DVec2, floor: f64| {
            let (radius, bottom) = [(legs, step), (body, waist)][part];
            if triangle.misses_cylinder(place, radius, floor + bottom, floor + height) {
                return false;
            }
            if slices[part].0 != floor {
                slices[part] = (floor, triangle.slice(floor + bottom, floor + height));
            }
            let slice = slices[part].1.as_ref();
            slice.is_some_and(|it| it.offset_to(place).length_squared() < radius * radius)
        };
        let legs_reach =
            Area::between(triangle.min().truncate(), triangle.max().truncate()).grown(legs);
        let own_bands = bands.between(lowest, highest);
        let mut tests = 0;
        for (y, columns) in self.rows_near(triangle, body) {
            for x in columns {
                let index = (y * SIDE + x) as usize;
                if bands.columns[index] & own_bands == 0 {
                    continue;
                }
                let (column, place) = (self.column([x, y]), self.place([x, y]));
                let is_alone = column.len() == 1;
                let column = &mut self.samples[column];
                let first = count_below(column, lowest);
                for sample in column[first..]
                    .iter_mut()
                    .take_while(|it| it.height < highest)
                {
                    tests += 1;
                    let may_trip =
                        sample.room != Room::None && legs_reach.meets(&Area::between(place, place));
                    if may_trip && is_in_the_way(0, place, sample.height) {
                        sample.room = Room::None;
                        if is_alone {
                            bands.columns[index] = 0;
                        }
                    } else if sample.room == Room::ForBody && is_in_the_way(1, place, sample.height)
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
            // Those at the very edge stay unjoined. The border keeps that from mattering.
            if room == Room::None || at.iter().any(|&it| it == 0 || it == SIDE - 1) {
                self.samples[index].clearance = 0;
                continue;
            }
            let (mut neighbours, mut least_clearance) = ([NONE; 4], CLEARANCE_NEEDED);
            for (neighbour, [x, y]) in neighbours.iter_mut().zip(STEPS) {
                let column = self.column([at[0] + x, at[1] + y]);
                let first = column.start
                    + count_below(&self.samples[column.clone()], height - self.size.step);
                // With no floor there at all, this is a ledge.
                let mut clearance = 0;
                for (other, sample) in (first..).zip(&self.samples[first..column.end]) {
                    if sample.height > height + self.size.step {
                        break;
                    }
                    clearance = CLEARANCE_OF_LEGS;
                    if sample.room != Room::None {
                        (*neighbour, clearance) = (other as u32, CLEARANCE_NEEDED);
                        break;
                    }
                }
                least_clearance = least_clearance.min(clearance);
            }
            let sample = &mut self.samples[index];
            (sample.neighbours, sample.clearance) = (neighbours, least_clearance);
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

/// How many samples of a column are lower than `height`.
#[inline]
fn count_below(column: &[Sample], height: f64) -> usize {
    match column {
        [] => 0,
        [only] => usize::from(only.height < height),
        [low, high] => usize::from(low.height < height) + usize::from(high.height < height),
        _ => column.partition_point(|sample| sample.height < height),
    }
}
