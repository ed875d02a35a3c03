//! The size of the cells that bodies are filed under. It follows the bodies, since no unit is assumed.

use glam::Vec2;

use crate::base::scene::Body;

/// A cell's side is about the typical body's radius, doubled this many times.
const CELL_OVER_RADIUS: i64 = 3;
/// The number of the cell that starts at the origin.
const MIDDLE: f64 = (1u32 << 31) as f64;
/// How many cells from the origin their numbers can be trusted not to saturate.
pub(super) const MAX_CELLS: f64 = 2e9;

/// A column and a row.
pub(super) type Cell = [u32; 2];

#[derive(Clone, Copy, Default)]
pub(super) struct Grid {
    /// The sum and count of the nearest binary exponents of the radii that are not zero.
    exponents: i64,
    counted: i64,
    /// A cell's side is two to this power.
    power: i64,
    pub side: f64,
    pub cells_per_unit: f64,
    /// At least the radius of every body that fits a cell.
    pub widest: f64,
}

impl Grid {
    /// Counts a body that has come (1) or gone (-1) toward the typical radius.
    pub fn count(&mut self, radius: f32, times: i64) {
        if radius > 0.0 {
            self.exponents += times * i64::from(libm::ilogbf(1.5 * radius));
            self.counted += times;
        }
    }

    fn best_power(&self) -> i64 {
        (self.exponents + self.counted / 2).div_euclid(self.counted.max(1)) + CELL_OVER_RADIUS
    }

    /// One doubling either way is let pass, so that bodies which come and go cause no rebuilds.
    pub fn needs_resizing(&self) -> bool {
        (self.best_power() - self.power).abs() > 1
    }

    /// Every body must be filed again after this.
    pub fn resize(&mut self) {
        self.power = self.best_power();
        self.side = libm::scalbn(1.0, self.power as i32);
        self.cells_per_unit = 1.0 / self.side;
        self.widest = 0.0;
    }

    /// Saturates far from the origin, which keeps the order of cells and so loses nobody.
    #[inline]
    pub fn cell(&self, coordinate: f64) -> u32 {
        (coordinate * self.cells_per_unit + MIDDLE) as u32
    }

    #[inline]
    pub fn cell_at(&self, ground: Vec2) -> Cell {
        [self.cell(ground.x.into()), self.cell(ground.y.into())]
    }

    /// The least coordinate of a column or a row.
    #[inline]
    pub fn start_of(&self, cell: u32) -> f64 {
        (f64::from(cell) - MIDDLE) * self.side
    }

    #[inline]
    pub fn fits(&self, body: &Body) -> bool {
        f64::from(body.radius) <= self.side
    }
}
