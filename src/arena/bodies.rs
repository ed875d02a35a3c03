//! The table of bodies, and the hash grid that finds them by place.
//!
//! The grid only narrows a search. Its cell size and the order of its chains depend on history,
//! so no caller may let the order of a visit, or a visit to a body out of reach, decide anything.

use glam::{DVec2, Vec2, Vec3};
use hecs::Entity;

use super::area::Area;
use super::grid::{Cell, Grid, MAX_CELLS};
use super::solid::Circle;
use crate::base::scene::{Body, Channels, Pose};

const NONE: u32 = u32::MAX;
/// Up to this many bodies, testing them all is cheaper than working out which cells to visit.
const FEW: usize = 16;
/// Room for the rounding of a test that narrows a search, as a fraction of the numbers in it.
const ROUNDING: f64 = 1e-6;

/// A body and where it is.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub entity: Entity,
    pub body: Body,
    pub pose: Pose,
    ground: Vec2,
    cell: Cell,
    /// The next body in the same chain.
    next: u32,
}

impl Placed {
    #[inline]
    pub fn radius(&self) -> f64 {
        self.body.radius.into()
    }

    /// From the capsule's center to the center of either cap.
    #[inline]
    pub fn stem(&self) -> f64 {
        (f64::from(self.body.height) / 2.0 - self.radius()).max(0.0)
    }
}

#[derive(Default)]
pub(super) struct Bodies {
    placed: Vec<Placed>,
    /// By entity id, an index into `placed`.
    rows: Vec<u32>,
    /// The first body of each chain: a power of two of buckets, then one chain of the bodies that
    /// are too wide for a cell. Those would otherwise widen every search.
    chains: Vec<u32>,
    grid: Grid,
    /// Every channel that a body has had, so that rays for sight or walls skip the grid.
    channel_bits: u32,
}

/// The cells that hold every body which may be near a line. Ranges include both ends.
struct CellSearch {
    line: [DVec2; 2],
    /// How far from the line such a body's center may be.
    margin: f64,
    rows: [u32; 2],
    all_columns: [u32; 2],
}

impl CellSearch {
    /// The first and last column to visit in a row. A long line crosses only a part of each.
    #[inline(always)]
    fn columns(&self, grid: &Grid, row: u32) -> [u32; 2] {
        let [from, to] = self.line;
        let line = to - from;
        if line.y.abs() <= grid.side {
            return self.all_columns;
        }
        let x_at = |y: f64| from.x + line.x * ((y - from.y) / line.y).clamp(0.0, 1.0);
        let enters = x_at(grid.start_of(row) - self.margin);
        let leaves = x_at(grid.start_of(row) + grid.side + self.margin);
        let left = enters.min(leaves) - self.margin;
        let right = enters.max(leaves) + self.margin;
        [grid.cell(left), grid.cell(right)]
    }
}

impl Bodies {
    pub fn len(&self) -> usize {
        self.placed.len()
    }

    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&Placed> {
        self.row(entity).map(|row| &self.placed[row])
    }

    /// Replaces the body of any entity with the same id, which is this one or a despawned one.
    pub fn insert(&mut self, entity: Entity, body: Body, pose: Pose, ground: Vec2) {
        let id = entity.id() as usize;
        if id >= self.rows.len() {
            self.rows.resize(id + 1, NONE);
        }
        if let Some(earlier) = self.placed.get(self.rows[id] as usize) {
            self.remove(earlier.entity);
        }
        let row = self.placed.len();
        self.rows[id] = row as u32;
        self.placed.push(Placed {
            entity,
            body,
            pose,
            ground,
            cell: [0; 2],
            next: NONE,
        });
        self.channel_bits |= body.channels.bits();
        self.grid.count(body.radius, 1);
        let is_crowded = 2 * self.placed.len() > self.chains.len();
        if is_crowded || self.grid.needs_resizing() {
            self.rebuild();
        } else {
            self.link(row);
        }
    }

    pub fn remove(&mut self, entity: Entity) {
        let Some(row) = self.row(entity) else { return };
        // The last body moves into the gap, so it leaves its chain and joins it again.
        let last = self.placed.len() - 1;
        self.unlink(row);
        if row != last {
            self.unlink(last);
        }
        let removed = self.placed.swap_remove(row);
        self.grid.count(removed.body.radius, -1);
        self.rows[entity.id() as usize] = NONE;
        if row != last {
            self.rows[self.placed[row].entity.id() as usize] = row as u32;
            self.link(row);
        }
    }

    pub fn set_channels(&mut self, entity: Entity, channels: Channels) {
        if let Some(row) = self.row(entity) {
            self.placed[row].body.channels = channels;
            self.channel_bits |= channels.bits();
        }
    }

    #[inline]
    pub fn set_facing(&mut self, entity: Entity, facing: Vec3) {
        if let Some(row) = self.row(entity) {
            self.placed[row].pose.facing = facing;
        }
    }

    #[inline]
    pub fn set_position(&mut self, entity: Entity, position: Vec3, ground: Vec2) {
        let Some(row) = self.row(entity) else { return };
        let placed = &mut self.placed[row];
        placed.pose.position = position;
        placed.ground = ground;
        if placed.cell != self.grid.cell_at(ground) {
            self.unlink(row);
            self.link(row);
        }
    }

    /// False if no body is on any of `channels`.
    #[inline]
    pub fn may_be_on(&self, channels: Channels) -> bool {
        self.channel_bits & channels.bits() != 0
    }

    /// Visits, once each, at least the bodies on `channels` that come within `margin` of a line.
    #[inline(always)]
    pub fn along(
        &self,
        [from, to]: [DVec2; 2],
        margin: f64,
        channels: Channels,
        mut visit: impl FnMut(&Placed),
    ) {
        if !self.may_be_on(channels) {
            return;
        }
        let half_line = (to - from).abs() * 0.5;
        // A hair wider than asked, so that rounding here never decides a body on the very edge.
        let magnitude = (from.abs() + to.abs()).element_sum() + margin;
        let margin = margin + magnitude * ROUNDING;
        let center = from.midpoint(to).as_vec2();
        let half_size = (half_line + margin).as_vec2();
        // The box around a short line is nearly as good a test as the line itself.
        let is_long = half_line.element_sum() > margin;
        let is_in_box = |placed: &Placed| {
            let radius = placed.body.radius * (1.0 + ROUNDING as f32);
            (placed.ground.x - center.x).abs() <= half_size.x + radius
                && (placed.ground.y - center.y).abs() <= half_size.y + radius
        };
        let mut offer = |placed: &Placed| {
            let footprint = Circle {
                center: placed.ground.as_dvec2(),
                radius: placed.radius() * (1.0 + ROUNDING),
            };
            if placed.body.channels.intersects(channels)
                && !(is_long && footprint.is_far_from([from, to], margin))
            {
                visit(placed);
            }
        };
        self.in_cells_along(
            [from, to],
            margin,
            #[inline(always)]
            |placed| {
                if is_in_box(placed) {
                    offer(placed);
                }
            },
        );
    }

    /// As [`Self::along`], with no test of each body: for a caller that has a better one.
    #[inline(always)]
    pub fn in_cells_along(&self, line: [DVec2; 2], margin: f64, mut visit: impl FnMut(&Placed)) {
        let Some(search) = self.plan_search(line, margin) else {
            for placed in &self.placed {
                visit(placed);
            }
            return;
        };
        let Some((&too_wide, buckets @ [_, ..])) = self.chains.split_last() else {
            unreachable!("the first body makes the buckets");
        };
        for placed in self.chain(too_wide) {
            visit(placed);
        }
        let [bottom, top] = search.rows;
        for y in bottom..top + 1 {
            let [left, right] = search.columns(&self.grid, y);
            let row_start = self.bucket([0, y]);
            for x in left..right + 1 {
                let bucket = row_start.wrapping_add(x as usize) & (buckets.len() - 1);
                for placed in self.chain(buckets[bucket]) {
                    // Another cell of this search may have the same bucket.
                    if placed.cell == [x, y] {
                        visit(placed);
                    }
                }
            }
        }
    }

    /// `None` when visiting every body is cheaper, or the search is too far out for the grid.
    #[inline(always)]
    fn plan_search(&self, [from, to]: [DVec2; 2], margin: f64) -> Option<CellSearch> {
        if self.placed.len() <= FEW {
            return None;
        }
        let grid = &self.grid;
        let span = Area::between(from, to);
        let margin = (margin + grid.widest) * (1.0 + ROUNDING) + grid.side * ROUNDING;
        let breadth = 2.0 * margin * grid.cells_per_unit + 1.0;
        let cells = breadth * (breadth + span.size().element_sum() * grid.cells_per_unit);
        let is_on_grid = (span.extent() + margin) * grid.cells_per_unit <= MAX_CELLS;
        (is_on_grid && cells <= self.placed.len() as f64).then(|| CellSearch {
            line: [from, to],
            margin,
            rows: [span.min.y - margin, span.max.y + margin].map(|y| grid.cell(y)),
            all_columns: [span.min.x - margin, span.max.x + margin].map(|x| grid.cell(x)),
        })
    }

    #[inline]
    fn row(&self, entity: Entity) -> Option<usize> {
        let row = *self.rows.get(entity.id() as usize)? as usize;
        (self.placed.get(row)?.entity == entity).then_some(row)
    }

    #[inline]
    fn chain(&self, first: u32) -> impl Iterator<Item = &Placed> {
        let at = |row: u32| self.placed.get(row as usize);
        std::iter::successors(at(first), move |placed| at(placed.next))
    }

    /// Each row of cells starts at a scattered bucket and runs on from there, which suits the cache.
    #[inline]
    fn bucket(&self, [x, y]: Cell) -> usize {
        let buckets = self.chains.len() as u32 - 1;
        let start = y.wrapping_mul(0x9E37_79B9) >> (32 - buckets.trailing_zeros());
        (start.wrapping_add(x) & (buckets - 1)) as usize
    }

    fn chain_of(&self, placed: &Placed) -> usize {
        if self.grid.fits(&placed.body) {
            self.bucket(placed.cell)
        } else {
            self.chains.len() - 1
        }
    }

    fn link(&mut self, row: usize) {
        let placed = &mut self.placed[row];
        placed.cell = self.grid.cell_at(placed.ground);
        if self.grid.fits(&placed.body) {
            self.grid.widest = self.grid.widest.max(placed.body.radius.into());
        }
        let chain = self.chain_of(&self.placed[row]);
        self.placed[row].next = std::mem::replace(&mut self.chains[chain], row as u32);
    }

    fn unlink(&mut self, row: usize) {
        let chain = self.chain_of(&self.placed[row]);
        let next = self.placed[row].next;
        let mut before = self.chains[chain] as usize;
        if before == row {
            self.chains[chain] = next;
            return;
        }
        while self.placed[before].next as usize != row {
            before = self.placed[before].next as usize;
        }
        self.placed[before].next = next;
    }

    fn rebuild(&mut self) {
        let buckets = (2 * self.placed.len()).next_power_of_two().max(16);
        self.chains.clear();
        self.chains.resize(buckets + 1, NONE);
        self.grid.resize();
        (0..self.placed.len()).for_each(|row| self.link(row));
    }
}

impl Clone for Bodies {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.placed.clone_from(&source.placed);
        self.rows.clone_from(&source.rows);
        self.chains.clone_from(&source.chains);
        self.grid = source.grid;
        self.channel_bits = source.channel_bits;
    }
}
