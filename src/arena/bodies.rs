//! The table of bodies, and the hash grid that finds them by place.
//!
//! The grid only narrows a search. Its cell size and the order of its chains depend on history,
//! so no caller may let the order of a visit, or a visit to a body out of reach, decide anything.

use glam::{DVec2, Vec2, Vec3};
use hecs::Entity;

use super::index::Area;
use crate::base::scene::{Body, Channels, Pose};

const NONE: u32 = u32::MAX;
/// A cell's side is about the typical body's radius, doubled this many times.
const CELL_OVER_RADIUS: i64 = 3;

type Cell = [u32; 2];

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
    /// From the capsule's center to the center of either cap.
    #[inline]
    pub fn stem(&self) -> f64 {
        (f64::from(self.body.height) / 2.0 - f64::from(self.body.radius)).max(0.0)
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
    scale: Scale,
    /// Every channel that a body has had, so that rays for sight or walls skip the grid.
    channel_bits: u32,
}

/// Fits the cells to the bodies, since no unit is assumed.
#[derive(Clone, Copy, Default)]
struct Scale {
    /// The sum and count of the nearest binary exponents of the radii that are not zero.
    exponents: i64,
    counted: i64,
    /// A cell's side is two to this power.
    power: i64,
    side: f64,
    cells_per_unit: f64,
    /// At least the radius of every body in a bucket.
    widest: f64,
}

impl Scale {
    fn count(&mut self, radius: f32, times: i64) {
        if radius > 0.0 {
            self.exponents += times * i64::from(libm::ilogbf(1.5 * radius));
            self.counted += times;
        }
    }

    fn best_power(&self) -> i64 {
        (self.exponents + self.counted / 2).div_euclid(self.counted.max(1)) + CELL_OVER_RADIUS
    }

    fn refit(&mut self) {
        self.power = self.best_power();
        self.side = libm::scalbn(1.0, self.power as i32);
        self.cells_per_unit = 1.0 / self.side;
        self.widest = 0.0;
    }

    /// Saturates far from the origin, which keeps the order of cells and so loses nobody.
    #[inline]
    fn cell(&self, coordinate: f64) -> u32 {
        (coordinate * self.cells_per_unit + f64::from(1u32 << 31)) as u32
    }

    #[inline]
    fn cell_at(&self, ground: Vec2) -> Cell {
        [self.cell(ground.x.into()), self.cell(ground.y.into())]
    }

    #[inline]
    fn fits(&self, body: &Body) -> bool {
        f64::from(body.radius) <= self.side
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
        self.scale.count(body.radius, 1);
        let crowded = 2 * self.placed.len() > self.chains.len();
        if crowded || (self.scale.best_power() - self.scale.power).abs() > 1 {
            self.rebuild();
        } else {
            self.link(row);
        }
    }

    pub fn remove(&mut self, entity: Entity) {
        let Some(row) = self.row(entity) else { return };
        let last = self.placed.len() - 1;
        self.unlink(row);
        if row != last {
            self.unlink(last);
        }
        let removed = self.placed.swap_remove(row);
        self.scale.count(removed.body.radius, -1);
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
        if placed.cell != self.scale.cell_at(ground) {
            self.unlink(row);
            self.link(row);
        }
    }

    /// Visits, once each, at least the bodies on `channels` that come within `margin` of a line.
    #[inline]
    pub fn along(
        &self,
        [from, to]: [DVec2; 2],
        margin: f64,
        channels: Channels,
        mut visit: impl FnMut(&Placed),
    ) {
        if self.channel_bits & channels.bits() == 0 {
            return;
        }
        let span = Area::between(from, to);
        // A hair wider than asked, so that rounding here never decides a body on the very edge.
        let hair = 1e-6 * (margin + self.scale.side) + 1e-12 * span.extent();
        let (margin, line) = (margin + hair, to - from);
        let per_length_squared = 1.0 / line.length_squared().max(f64::MIN_POSITIVE);
        let mut offer = |placed: &Placed| {
            let offset = placed.ground.as_dvec2() - from;
            let along = (offset.dot(line) * per_length_squared).clamp(0.0, 1.0);
            let reach = margin + f64::from(placed.body.radius) * (1.0 + 1e-6);
            if offset.distance_squared(line * along) <= reach * reach
                && placed.body.channels.intersects(channels)
            {
                visit(placed);
            }
        };

        let scale = &self.scale;
        let margin = margin + scale.widest;
        let breadth = 2.0 * margin * scale.cells_per_unit + 1.0;
        let cells = breadth * (breadth + span.size().element_sum() * scale.cells_per_unit);
        let is_beyond_the_grid = (span.extent() + margin) * scale.cells_per_unit > 2e9;
        if cells > self.placed.len() as f64 || is_beyond_the_grid {
            return self.placed.iter().for_each(offer);
        }
        let too_wide = self.chains[self.chains.len() - 1];
        self.chain(too_wide).for_each(&mut offer);
        for y in scale.cell(span.min.y - margin)..=scale.cell(span.max.y + margin) {
            let (mut left, mut right) = (span.min.x, span.max.x);
            if line.y.abs() > scale.side {
                // Only the part of the line that passes this row.
                let bottom = (f64::from(y) - f64::from(1u32 << 31)) * scale.side;
                let x_at = |y: f64| from.x + line.x * ((y - from.y) / line.y).clamp(0.0, 1.0);
                let (a, b) = (x_at(bottom - margin), x_at(bottom + scale.side + margin));
                (left, right) = (a.min(b), a.max(b));
            }
            for x in scale.cell(left - margin)..=scale.cell(right + margin) {
                for placed in self.chain(self.chains[self.bucket([x, y])]) {
                    if placed.cell == [x, y] {
                        offer(placed);
                    }
                }
            }
        }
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
        if self.scale.fits(&placed.body) {
            self.bucket(placed.cell)
        } else {
            self.chains.len() - 1
        }
    }

    fn link(&mut self, row: usize) {
        let placed = &mut self.placed[row];
        placed.cell = self.scale.cell_at(placed.ground);
        if self.scale.fits(&placed.body) {
            self.scale.widest = self.scale.widest.max(placed.body.radius.into());
        }
        let chain = self.chain_of(&self.placed[row]);
        self.placed[row].next = std::mem::replace(&mut self.chains[chain], row as u32);
    }

    fn unlink(&mut self, row: usize) {
        let (chain, next) = (self.chain_of(&self.placed[row]), self.placed[row].next);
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
        self.scale.refit();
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
        self.scale = source.scale;
        self.channel_bits = source.channel_bits;
    }
}
