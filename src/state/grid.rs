//! A hash grid of spheres, for finding what the scene knows nothing about.
//!
//! No unit is assumed, so the grid has levels: each sphere is listed once, in the cell that holds
//! its center, on the finest level whose cells are as wide as it is. The order in which a search
//! finds things depends on history, so callers sort them.

use glam::{DVec2, Vec3};

use super::reuse::clone_in_place;
use crate::base::handles::{Handle, ObjectId};

const NONE: u32 = u32::MAX;
/// A level's cells are this many times as wide as the last level's. The first level's are this wide.
const SPREAD: f64 = 4.0;
/// The last level has one cell, for what is too large for any other.
const LEVELS: usize = 16;

/// Its radius may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sphere {
    pub center: Vec3,
    pub radius: f32,
}

impl Sphere {
    pub fn new(center: Vec3, radius: f32) -> Self {
        Self { center, radius }
    }

    /// The one that holds a ball all the way along a line.
    pub fn around_line(from: Vec3, to: Vec3, radius: f32) -> Self {
        Self::new(from.midpoint(to), from.distance(to) / 2.0 + radius)
    }

    #[must_use]
    pub fn grown(self, by: f32) -> Self {
        Self::new(self.center, self.radius + by)
    }

    /// A hair wider, so that rounding never loses what is on the very edge.
    fn padded(self) -> Self {
        self.grown(1e-3 * self.radius + 1e-5 * (1.0 + self.center.abs().max_element()))
    }

    fn touches(self, other: Self) -> bool {
        let reach = self.radius + other.radius;
        self.center.distance_squared(other.center) <= reach * reach
    }

    /// Its center on a plane that spreads things out whether Y or Z is up.
    fn flat_center(self) -> DVec2 {
        let center = self.center.as_dvec3();
        DVec2::new(center.x, center.y - center.z)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Cell {
    level: u8,
    x: i32,
    y: i32,
}

impl Cell {
    fn width(level: u8) -> f64 {
        (4_u64 << (2 * level)) as f64
    }

    fn at(level: u8, point: DVec2) -> Self {
        if usize::from(level) == LEVELS - 1 {
            return Self { level, x: 0, y: 0 };
        }
        // The casts saturate, which keeps the order of cells and so loses nothing.
        let scaled = (point / Self::width(level)).floor();
        Self {
            level,
            x: scaled.x as i32,
            y: scaled.y as i32,
        }
    }

    fn of(sphere: Sphere) -> Self {
        let mut level = 0;
        let mut width = SPREAD;
        while width < 2.0 * f64::from(sphere.radius) && usize::from(level) < LEVELS - 1 {
            level += 1;
            width *= SPREAD;
        }
        Self::at(level, sphere.flat_center())
    }
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    id: ObjectId,
    sphere: Sphere,
    cell: Cell,
    /// Its neighbours in its bucket.
    previous: u32,
    next: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Grid {
    entries: Vec<Entry>,
    /// By object slot, an index into `entries`.
    rows: Vec<u32>,
    /// The first entry of each bucket. Their number is a power of two.
    buckets: Vec<u32>,
    /// How many entries each level has.
    counts: [u32; LEVELS],
}

clone_in_place! {
    Grid {
        entries, rows, buckets, counts
    }
}

impl Grid {
    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn get(&self, id: ObjectId) -> Option<Sphere> {
        Some(self.entries[self.row(id)?].sphere)
    }

    /// Adds an object, or moves it.
    pub fn place(&mut self, id: ObjectId, sphere: Sphere) {
        let cell = Cell::of(sphere);
        let Some(row) = self.row(id) else {
            return self.insert(id, sphere, cell);
        };
        self.entries[row].sphere = sphere;
        if self.entries[row].cell != cell {
            self.unlink(row);
            self.entries[row].cell = cell;
            self.link(row);
        }
    }

    /// It does nothing for an object that is not there.
    pub fn remove(&mut self, id: ObjectId) {
        let Some(row) = self.row(id) else {
            return;
        };
        self.unlink(row);
        self.rows[id.slot()] = NONE;
        let last = self.entries.len() - 1;
        if row != last {
            self.unlink(last);
            self.entries[row] = self.entries[last];
            self.rows[self.entries[row].id.slot()] = row as u32;
            self.link(row);
        }
        self.entries.pop();
    }

    /// Appends the objects whose spheres touch `sphere`, each once.
    pub fn find(&self, sphere: Sphere, out: &mut Vec<ObjectId>) {
        let sphere = sphere.padded();
        let mut offer = |entry: &Entry| {
            if entry.sphere.touches(sphere) {
                out.push(entry.id);
            }
        };
        let levels = (0..LEVELS as u8).filter(|&level| self.counts[usize::from(level)] > 0);
        let ranges = levels.map(|level| Self::cells_near(sphere, level));
        let span = |low: i32, high: i32| f64::from(high) - f64::from(low) + 1.0;
        let area = |[low, high]: [Cell; 2]| span(low.x, high.x) * span(low.y, high.y);
        // A look into a cell costs about as much as testing a few entries.
        if self.len() < 16 || 4.0 * ranges.clone().map(area).sum::<f64>() > self.len() as f64 {
            return self.entries.iter().for_each(offer);
        }
        for [low, high] in ranges {
            for y in low.y..=high.y {
                for x in low.x..=high.x {
                    let cell = Cell { x, y, ..low };
                    let bucket = self.chain(self.buckets[self.bucket(cell)]);
                    bucket
                        .filter(|entry| entry.cell == cell)
                        .for_each(&mut offer);
                }
            }
        }
    }

    /// The corners of the block of cells that may list something which touches `sphere`.
    fn cells_near(sphere: Sphere, level: u8) -> [Cell; 2] {
        let reach = f64::from(sphere.radius) + Cell::width(level) / 2.0;
        // The plane's second axis is the difference of two, so it stretches distances.
        let reach = DVec2::new(reach, reach * std::f64::consts::SQRT_2);
        let center = sphere.flat_center();
        [center - reach, center + reach].map(|corner| Cell::at(level, corner))
    }

    fn row(&self, id: ObjectId) -> Option<usize> {
        let row = *self.rows.get(id.slot())? as usize;
        (self.entries.get(row)?.id == id).then_some(row)
    }

    fn chain(&self, first: u32) -> impl Iterator<Item = &Entry> {
        let entry = |row: u32| self.entries.get(row as usize);
        std::iter::successors(entry(first), move |before| entry(before.next))
    }

    fn bucket(&self, cell: Cell) -> usize {
        let key = (cell.x as u32 as u64) << 32 | cell.y as u32 as u64;
        let mixed = (key ^ u64::from(cell.level) << 28).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (mixed >> (64 - self.buckets.len().trailing_zeros())) as usize
    }

    fn insert(&mut self, id: ObjectId, sphere: Sphere, cell: Cell) {
        if self.rows.len() <= id.slot() {
            self.rows.resize(id.slot() + 1, NONE);
        }
        debug_assert_eq!(self.rows[id.slot()], NONE, "the slot's last object left");
        if self.buckets.len() < 2 * (self.len() + 1) {
            self.add_buckets();
        }
        let row = self.len();
        self.rows[id.slot()] = row as u32;
        self.entries.push(Entry {
            id,
            sphere,
            cell,
            previous: NONE,
            next: NONE,
        });
        self.link(row);
    }

    fn add_buckets(&mut self) {
        let count = (2 * self.buckets.len()).max(16);
        self.buckets.clear();
        self.buckets.resize(count, NONE);
        self.counts = [0; LEVELS];
        (0..self.len()).for_each(|row| self.link(row));
    }

    fn link(&mut self, row: usize) {
        let cell = self.entries[row].cell;
        let bucket = self.bucket(cell);
        let next = std::mem::replace(&mut self.buckets[bucket], row as u32);
        self.entries[row].previous = NONE;
        self.entries[row].next = next;
        if let Some(next) = self.entries.get_mut(next as usize) {
            next.previous = row as u32;
        }
        self.counts[usize::from(cell.level)] += 1;
    }

    fn unlink(&mut self, row: usize) {
        let entry = self.entries[row];
        let bucket = self.bucket(entry.cell);
        match self.entries.get_mut(entry.previous as usize) {
            Some(previous) => previous.next = entry.next,
            None => self.buckets[bucket] = entry.next,
        }
        if let Some(next) = self.entries.get_mut(entry.next as usize) {
            next.previous = entry.previous;
        }
        self.counts[usize::from(entry.cell.level)] -= 1;
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;
    use rand_pcg::Pcg32;

    use super::*;

    #[test]
    fn it_finds_what_a_visit_to_everything_finds() {
        let mut rng = Pcg32::new(1, 1);
        let mut unit = || rng.next_u32() as f32 / u32::MAX as f32;
        let mut grid = Grid::default();
        let mut spheres = vec![None; 2_000];
        let id = |slot| ObjectId::new(slot, 1);
        let mut found_in_all = 0;
        for round in 0..12_000 {
            let slot = (unit() * 1_999.0) as usize;
            let center = Vec3::new(unit() - 0.5, unit() - 0.5, (unit() - 0.5) / 9.0) * 300.0;
            let radius = match round % 500 {
                0 => f32::INFINITY,
                _ => 40.0 * unit() * unit() * unit() * unit(),
            };
            let sphere = Sphere::new(center, radius);
            spheres[slot] = (round % 5 != 1).then_some(sphere);
            match spheres[slot] {
                Some(sphere) => grid.place(id(slot), sphere),
                None => grid.remove(id(slot)),
            }
            if round % 12 == 0 {
                let mut found = Vec::new();
                grid.find(sphere, &mut found);
                found.sort_unstable();
                let touches = |other: Sphere| other.touches(sphere.padded());
                let slots = (0..spheres.len()).filter(|&slot| spheres[slot].is_some_and(touches));
                assert_eq!(found, slots.map(id).collect::<Vec<_>>());
                found_in_all += found.len();
            }
        }
        assert!(found_in_all > 5_000);
    }
}
