//! Walking and flying among triangles.
//!
//! A move is cut into strides shorter than the legs are wide. Each is made, and then the body is
//! pushed back out of whatever it entered, which slides it along walls and ledges alike.
//! Positions here are of the feet.

use glam::{DVec2, DVec3};

use super::size::{MOVING_LEGS, Size};
use super::surface::{Nearby, Surface};
use crate::arena::Arena;
use crate::arena::area::Area;
use crate::arena::bodies::Placed;
use crate::arena::layout::rounding_error;
use crate::arena::movement::Walker;
use crate::base::scene::Channels;
use crate::base::terrain::AirMove;

/// As a fraction of the body's radius.
const STRIDE: f64 = 0.2;
/// What is left of a move after this many strides is not travelled.
const MAX_STRIDES: f64 = 16_384.0;
/// How many surfaces one stride may be pushed out of. A body that is still not free stays put.
const MAX_PUSHES: usize = 6;
/// How far past the edge of a floor a body's center is still held up, in cells. It bridges cracks.
const FOOT: f64 = 1.75;

/// A body in the middle of one move.
pub(super) struct Mover<'a> {
    surface: &'a Surface,
    size: Size,
    radius: f64,
    height: f64,
    /// The heights above its feet between which it has its full radius.
    torso: [f64; 2],
    /// Where other bodies and barriers are, which body is its own, and which of them stop it.
    others: Option<(&'a Arena, &'a Placed, Channels)>,
}

/// What a body would be inside at some place.
enum Overlap {
    Nothing,
    /// This push takes it out of what it is deepest in.
    Beside(DVec2),
    /// Something crosses its middle, such as a low ceiling, so no push helps.
    Through,
}

impl<'a> Mover<'a> {
    /// `size` is that of the mesh which it follows.
    pub fn new(surface: &'a Surface, size: Size, radius: f64, height: f64) -> Self {
        // Between the samples that were baked, the floor may be a little lower or higher.
        let waist = size.waist + 0.75 * size.cell * size.gradient;
        let head = 0.98 * height.min(size.height);
        Self {
            surface,
            size,
            radius: radius.max(size.radius / 4.0),
            height,
            torso: [waist, head.max(waist + 0.1 * size.cell)],
            others: None,
        }
    }

    pub fn among(self, arena: &'a Arena, body: &'a Placed, blocked_by: Channels) -> Self {
        let others = Some((arena, body, blocked_by));
        Self { others, ..self }
    }

    /// Where a level move ends, or `None` if there is no floor at its start to walk on.
    pub fn walk(&self, start: DVec3, offset: DVec2) -> Option<DVec3> {
        let mut near = self.surroundings(start);
        // A body that was put with its center on the floor steps up out of it.
        let heights = [start.z - self.size.step, start.z + self.sunk()];
        let floor = self.floor_near(&near, start.truncate(), heights)?;
        if floor.truncate().distance(start.truncate()) > self.foot() + self.slack(start) {
            return None;
        }
        let mut feet = start.with_z(floor.z);
        let (strides, stride) = self.strides(offset.extend(0.0));
        for index in 0..strides {
            if index > 0 || feet.z > start.z + self.size.step {
                near = self.surroundings(feet);
            }
            match self.step(&near, feet, stride.truncate()) {
                Some(next) if next.distance(feet) > 1e-3 * stride.length() => feet = next,
                _ => break,
            }
        }
        Some(feet)
    }

    /// One stride along the floor.
    fn step(&self, near: &Nearby, from: DVec3, wish: DVec2) -> Option<DVec3> {
        let slid = self.slide_past_others(from, wish);
        let mut place = slid;
        for _ in 0..MAX_PUSHES {
            let heights = [from.z - self.size.step, from.z + self.size.step];
            let floor = self.floor_near(near, place, heights)?;
            let overhang = place - floor.truncate();
            if overhang.length() > self.foot() {
                place = floor.truncate() + overhang.clamp_length_max(self.foot());
            }
            match self.overlap(near, place.extend(floor.z), from) {
                Overlap::Nothing => {
                    let is_free = place == slid || self.is_clear_of_others(from, place);
                    return is_free.then(|| place.extend(floor.z));
                }
                Overlap::Beside(push) => place += push,
                Overlap::Through => return None,
            }
        }
        None
    }

    /// Where a move through the air ends, and what it met. `moved` is left for the caller.
    pub fn fly(&self, start: DVec3, offset: DVec3) -> (DVec3, AirMove) {
        let (mut feet, mut flight) = (start, AirMove::default());
        let (strides, stride) = self.strides(offset);
        let mut rise = stride.z;
        for index in 0..strides {
            let near = self.surroundings(feet);
            let mut height = feet.z + rise;
            if let Some(stop) = self.vertical_stop(&near, feet, rise) {
                height = stop;
                flight.landed = rise < 0.0;
                flight.hit_ceiling = rise > 0.0;
                rise = 0.0;
            }

            let wanted = feet.truncate() + stride.truncate();
            let slid = self.slide_past_others(feet.with_z(height), stride.truncate());
            let free_place = |place: DVec2| {
                let free = self.push_out(&near, place.extend(height), feet)?;
                (free == slid || self.is_clear_of_others(feet.with_z(height), free)).then_some(free)
            };
            let place = free_place(slid).or_else(|| free_place(feet.truncate()));
            let lost = (wanted - place.unwrap_or(feet.truncate())).dot(stride.truncate());
            flight.hit_wall |= lost > 0.01 * stride.truncate().length_squared();
            let Some(place) = place else {
                // It is wedged, as between two steep banks, and that holds it up.
                flight.landed |= rise < 0.0;
                flight.hit_ceiling |= rise > 0.0;
                break;
            };

            // It mounts a ledge that it reaches less than a step too low.
            let reach = if index == 0 {
                self.sunk()
            } else {
                self.size.step
            };
            let floor =
                self.floor_under_foot(&near, place, [height - self.slack(feet), feet.z + reach]);
            let next = place.extend(floor.map_or(height, |floor| floor.max(height)));
            flight.landed |= rise < 0.0 && floor.is_some();
            let has_stopped = next == feet;
            feet = next;
            if flight.landed || has_stopped {
                break;
            }
        }
        (feet, flight)
    }

    /// The height at which a ceiling, a barrier or another body stops a short rise or fall.
    fn vertical_stop(&self, near: &Nearby, feet: DVec3, rise: f64) -> Option<f64> {
        let half = self.height / 2.0;
        let by_others =
            self.others
                .filter(|_| rise != 0.0)
                .and_then(|(arena, body, blocked_by)| {
                    let center = feet.with_z(feet.z + half);
                    Walker::new(arena, body, center.z, blocked_by).climb_among(center, rise, None)
                });
        let by_others = by_others.map(|center| center - half);
        if rise <= 0.0 {
            return by_others;
        }
        let head = feet.z + self.height;
        let ceilings = (near.iter())
            .filter_map(|triangle| triangle.slice(head - self.slack(feet), head + rise))
            .filter(|slice| slice.offset_to(feet.truncate()).length() < 0.98 * self.radius)
            .map(|slice| (slice.lowest() - self.height).max(feet.z));
        ceilings.chain(by_others).reduce(f64::min)
    }

    /// The floor on which it could stand at `feet`, or just beside it, touching no wall.
    pub fn room_at(&self, feet: DVec3) -> Option<DVec3> {
        let knees = feet.with_z(feet.z + self.size.step);
        let near = self.surroundings(feet);
        let is_buried = self.surface.is_inside(knees) || self.is_crossed(&near, feet);
        (!is_buried)
            .then(|| self.step(&near, feet, DVec2::ZERO))
            .flatten()
    }

    /// The height of the floor that holds up a body at a place, between two heights.
    pub fn floor_at(&self, place: DVec2, [low, high]: [f64; 2]) -> Option<f64> {
        let near = self.surface.near(
            (place - self.foot()).extend(low),
            (place + self.foot()).extend(high),
        );
        self.floor_under_foot(&near, place, [low, high])
    }

    fn floor_under_foot(&self, near: &Nearby, place: DVec2, heights: [f64; 2]) -> Option<f64> {
        let floor = self.floor_near(near, place, heights)?;
        let reach = self.foot() + self.slack(floor);
        (floor.truncate().distance(place) <= reach).then_some(floor.z)
    }

    /// The highest floor at a place between two heights, or else the nearest point of one beside it.
    #[inline]
    fn floor_near(&self, near: &Nearby, place: DVec2, [low, high]: [f64; 2]) -> Option<DVec3> {
        let floors = || near.iter().filter(|triangle| triangle.is_floor);
        let is_in_range = |height: &f64| (low..=high).contains(height);
        let under = floors().filter_map(|floor| floor.height_at(place));
        if let Some(height) = under.filter(is_in_range).reduce(f64::max) {
            return Some(place.extend(height));
        }
        let distance = |point: &DVec3| point.truncate().distance_squared(place);
        let beside = floors().map(|floor| floor.nearest_from_above(place));
        beside
            .filter(|point| is_in_range(&point.z))
            .filter(|point| {
                distance(point) <= (self.foot() + self.radius) * (self.foot() + self.radius)
            })
            .min_by(|a, b| {
                distance(a)
                    .total_cmp(&distance(b))
                    .then(b.z.total_cmp(&a.z))
            })
    }

    fn push_out(&self, near: &Nearby, mut feet: DVec3, from: DVec3) -> Option<DVec2> {
        for _ in 0..MAX_PUSHES {
            match self.overlap(near, feet, from) {
                Overlap::Nothing => return Some(feet.truncate()),
                Overlap::Beside(push) => feet += push.extend(0.0),
                Overlap::Through => return None,
            }
        }
        None
    }

    /// What crossed its middle at `from` already is let pass, so that a buried body can walk out.
    #[inline]
    fn overlap(&self, near: &Nearby, feet: DVec3, from: DVec3) -> Overlap {
        let [waist, head] = self.torso;
        let parts = [
            (waist, self.radius),
            (self.size.step, MOVING_LEGS * self.radius),
        ];
        let mut deepest = (self.slack(feet), Overlap::Nothing);
        let reach = Area::between(feet.truncate(), feet.truncate()).grown(self.radius);
        for triangle in near {
            if !reach.meets(&Area::between(
                triangle.min().truncate(),
                triangle.max().truncate(),
            )) {
                continue;
            }
            for (bottom, radius) in parts {
                if triangle.misses_cylinder(feet.truncate(), radius, feet.z + bottom, feet.z + head)
                {
                    continue;
                }
                let Some(slice) = triangle.slice(feet.z + bottom, feet.z + head) else {
                    continue;
                };
                let offset = slice.offset_to(feet.truncate());
                let distance = offset.length();
                if distance == 0.0 && !self.is_crossed(&Nearby::from_elem(triangle, 1), from) {
                    return Overlap::Through;
                }
                let depth = radius - distance;
                if distance > 0.0 && depth > deepest.0 {
                    deepest = (depth, Overlap::Beside(offset * (depth / distance)));
                }
            }
        }
        deepest.1
    }

    /// Whether a triangle passes through the middle of the body.
    fn is_crossed(&self, near: &Nearby, feet: DVec3) -> bool {
        let (low, high) = (feet.z + self.size.step, feet.z + self.torso[1]);
        let mut slices = near.iter().filter_map(|triangle| triangle.slice(low, high));
        slices.any(|slice| slice.offset_to(feet.truncate()) == DVec2::ZERO)
    }

    #[inline]
    fn slide_past_others(&self, from: DVec3, wish: DVec2) -> DVec2 {
        let slid = self.others.and_then(|(arena, body, blocked_by)| {
            Walker::new(arena, body, from.z + self.height / 2.0, blocked_by)
                .slide(from.truncate(), wish)
        });
        slid.unwrap_or(from.truncate() + wish)
    }

    /// Whether a push out of a wall has left it outside other bodies and barriers.
    fn is_clear_of_others(&self, from: DVec3, to: DVec2) -> bool {
        let reached = self.slide_past_others(from, to - from.truncate());
        reached.distance(to) <= self.slack(from)
    }

    /// All that one stride from here could touch, with room for the pushes that follow it.
    #[inline]
    fn surroundings(&self, feet: DVec3) -> Nearby<'a> {
        let across = DVec2::splat((1.0 + 3.0 * STRIDE) * self.radius.max(self.foot()));
        let upright = self.size.step + STRIDE * self.radius;
        let top = self.height.max(self.torso[1]) + upright;
        self.surface
            .near(feet - across.extend(upright), feet + across.extend(top))
    }

    fn strides(&self, offset: DVec3) -> (u32, DVec3) {
        let count = (offset.length() / (STRIDE * self.radius)).ceil().max(1.0);
        (count.min(MAX_STRIDES) as u32, offset / count)
    }

    /// How far above its feet a floor may be, and still be the one that it stands on.
    fn sunk(&self) -> f64 {
        self.size.step.max(0.51 * self.height)
    }

    #[inline]
    fn foot(&self) -> f64 {
        FOOT * self.size.cell
    }

    #[inline]
    fn slack(&self, near: DVec3) -> f64 {
        1e-4 * self.radius + 4.0 * rounding_error(DVec2::splat(near.abs().max_element()))
    }
}
