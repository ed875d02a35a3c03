//! Exact distances and sweeps for the one shape that an arena is made of.
//!
//! Everything here is upright, so distance has a closed form. parry's iterative cast of a ball at a
//! capsule measured four times slower, and could stop half a metre early or miss altogether.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use super::area::Area;

/// A grazing sweep converges by halves, and is down to rounding error well before this.
const MAX_CAST_STEPS: usize = 64;
/// The cosine below which a motion counts as running along a surface, not into it.
const PARALLEL: f64 = 1e-9;
/// The gap that counts as none, as a fraction of the coordinates.
const TOUCHING: f64 = 1e-13;
/// The sides of the polygon that stands in for a circle no wider than an agent.
const SIDES: usize = 16;
const MAX_SIDES: usize = 128;

/// An upright convex shape: a box, a cylinder, a capsule or a half-space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Solid {
    origin: DVec2,
    /// The unit direction of the rectangle's own x axis.
    axis: DVec2,
    /// The rectangle, in its own axes. It may be a point, or endless.
    rectangle: Area,
    /// Added all round the rectangle on the map: a cylinder's radius.
    rim: f64,
    bottom: f64,
    top: f64,
    /// Added in every direction: a capsule's radius.
    coat: f64,
}

/// A round footprint. Bodies and pillars, which most moves meet, need none of a solid's other parts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Circle {
    pub center: DVec2,
    pub radius: f64,
}

/// How far a point is from a surface, negative inside, and the way out.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gap {
    pub distance: f64,
    /// A unit vector, or zero on the axis of a round shape, where every way is as good.
    pub normal: DVec3,
}

/// A sphere moving in a straight line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sweep {
    pub from: DVec3,
    /// A unit vector, or zero if the length is.
    pub direction: DVec3,
    pub length: f64,
    pub radius: f64,
}

/// Where a sweep is stopped.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub travelled: f64,
    pub normal: DVec3,
}

impl Sweep {
    #[inline]
    pub fn new(from: DVec3, offset: DVec3, radius: f64) -> Self {
        let length = offset.length();
        Self {
            from,
            direction: if length > 0.0 {
                offset / length
            } else {
                DVec3::ZERO
            },
            length,
            radius,
        }
    }

    #[inline]
    pub fn at(&self, travelled: f64) -> DVec3 {
        self.from + self.direction * travelled
    }

    /// Where it starts and ends on the map.
    #[inline]
    pub fn track(&self) -> [DVec2; 2] {
        [self.from.truncate(), self.at(self.length).truncate()]
    }

    /// The first place where it touches a convex shape while heading into it.
    ///
    /// The gap along a line is convex, so Newton's method never steps past the surface: it lands
    /// on a flat face at once, and a gap that has stopped shrinking proves a miss.
    #[inline(always)]
    pub fn first_touch(&self, gap_at: impl Fn(DVec3) -> Gap) -> Option<Contact> {
        let magnitude = self.from.abs().max_element() + self.radius;
        let mut travelled = 0.0;
        let mut step = 0;
        loop {
            let Gap { distance, normal } = gap_at(self.at(travelled));
            let left = distance - self.radius;
            let closing = -normal.dot(self.direction);
            let is_touching = left <= TOUCHING * (magnitude + travelled) || step == MAX_CAST_STEPS;
            // One that starts in touch is free to leave, or to run along the surface.
            if is_touching && (closing > PARALLEL || step > 0) {
                let normal = if normal == DVec3::ZERO {
                    -self.direction
                } else {
                    normal
                };
                return Some(Contact { travelled, normal });
            }
            if closing <= PARALLEL {
                return None;
            }
            travelled += left / closing;
            if travelled > self.length {
                return None;
            }
            step += 1;
        }
    }
}

impl Solid {
    /// An endless column over an area of the map.
    #[inline]
    pub fn over(rectangle: Area) -> Self {
        Self {
            origin: DVec2::ZERO,
            axis: DVec2::X,
            rectangle,
            rim: 0.0,
            bottom: f64::NEG_INFINITY,
            top: f64::INFINITY,
            coat: 0.0,
        }
    }

    /// An endless column whose `size.x` runs along `direction`.
    pub fn rectangle(center: DVec2, direction: DVec2, size: DVec2) -> Self {
        Self {
            origin: center,
            axis: direction.normalize_or(DVec2::X),
            ..Self::over(Area::between(size / -2.0, size / 2.0))
        }
    }

    /// An endless round column.
    #[inline]
    pub fn circle(center: DVec2, radius: f64) -> Self {
        Self {
            origin: center,
            rim: radius,
            ..Self::over(Area::between(DVec2::ZERO, DVec2::ZERO))
        }
    }

    /// `stem` is the distance from the center to the center of either cap.
    #[inline]
    pub fn capsule(center: DVec3, radius: f64, stem: f64) -> Self {
        Self {
            coat: radius,
            ..Self::circle(center.truncate(), 0.0).spanning(center.z - stem, center.z + stem)
        }
    }

    #[inline]
    pub fn spanning(self, bottom: f64, top: f64) -> Self {
        Self {
            bottom,
            top,
            ..self
        }
    }

    pub fn below(self, top: Option<f32>) -> Self {
        self.spanning(self.bottom, top.map_or(self.top, f64::from))
    }

    /// Longer at both ends, so that a sphere meets it where a capsule with this stem meets `self`.
    #[inline]
    pub fn stretched(self, stem: f64) -> Self {
        self.spanning(self.bottom - stem, self.top + stem)
    }

    /// Whether any of it lies between two heights.
    #[inline]
    pub fn reaches(&self, low: f64, high: f64) -> bool {
        self.bottom - self.coat < high && low < self.top + self.coat
    }

    /// The corners of the rectangle, counter-clockwise. The first is farthest along both its axes.
    pub fn corners(&self) -> [DVec2; 4] {
        let Area { min, max } = self.rectangle;
        [max, DVec2::new(min.x, max.y), min, DVec2::new(max.x, min.y)]
            .map(|corner| self.origin + self.axis.rotate(corner))
    }

    pub fn axis(&self) -> DVec2 {
        self.axis
    }

    /// How far the footprint extends beyond the rectangle.
    #[inline]
    pub fn rounding(&self) -> f64 {
        self.rim + self.coat
    }

    /// The middle of a footprint that is not endless.
    #[inline]
    pub fn center(&self) -> DVec2 {
        self.origin
    }

    /// The footprint, if it is a circle.
    #[inline(always)]
    fn as_circle(&self) -> Option<Circle> {
        (self.rectangle.min == self.rectangle.max).then(|| Circle {
            center: self.origin,
            radius: self.rounding(),
        })
    }

    /// A vector on the map, in the rectangle's own axes.
    #[inline(always)]
    fn in_own_axes(&self, vector: DVec2) -> DVec2 {
        DVec2::new(vector.dot(self.axis), self.axis.perp_dot(vector))
    }

    /// Whether a line surely stays more than `margin` from the footprint. It is far cheaper than a cast.
    #[inline(always)]
    pub fn is_far_from(&self, [from, to]: [DVec2; 2], margin: f64) -> bool {
        if let Some(circle) = self.as_circle() {
            return circle.is_far_from([from, to], margin);
        }
        let rectangle = self.rectangle.grown(self.rounding() + margin);
        let start = self.in_own_axes(from - self.origin);
        let line = self.in_own_axes(to - from);
        if !rectangle.meets(&Area::between(start, start + line)) {
            return true;
        }
        // An endless rectangle gives NaN here, and so is never ruled out.
        let across = (rectangle.center() - start).perp_dot(line).abs();
        across > (rectangle.size() / 2.0).dot(line.perp().abs())
    }

    /// The box around a footprint that is not endless.
    pub fn area(&self) -> Area {
        let [a, b, c, d] = self.corners();
        Area::between(a, c)
            .union(Area::between(b, d))
            .grown(self.rounding())
    }

    /// A counter-clockwise polygon whose sides touch the footprint grown by `radius`, and never cut it.
    ///
    /// polyanya can grow obstacles itself, but with the platform's trigonometry.
    pub fn outline(&self, radius: f64) -> impl Iterator<Item = DVec2> {
        let grown = radius + self.rounding();
        // A wider circle needs more sides to stay as close to it.
        let sides = (SIDES as f64 * (grown / radius).sqrt()) as usize;
        let sides = sides.min(MAX_SIDES).next_multiple_of(4);
        let turn = TAU / sides as f64;
        let spoke = self.axis() * grown / libm::cos(turn / 2.0);
        let corners = self.corners();
        (0..sides).map(move |side| {
            let (sin, cos) = libm::sincos((side as f64 + 0.5) * turn);
            corners[side * 4 / sides] + DVec2::new(cos, sin).rotate(spoke)
        })
    }

    /// The gap to the footprint, whatever the height.
    #[inline]
    pub fn level_gap(&self, place: DVec2) -> Gap {
        let local = self.in_own_axes(place - self.origin);
        let Area { min, max } = self.rectangle;
        let outside = local - local.clamp(min, max);
        let length = outside.length();
        let (distance, normal) = if length > 0.0 {
            (length, outside / length)
        } else if min == max {
            (0.0, DVec2::ZERO)
        } else {
            let (x, x_side) = beyond(local.x, min.x, max.x);
            let (y, y_side) = beyond(local.y, min.y, max.y);
            if x >= y {
                (x, DVec2::new(x_side, 0.0))
            } else {
                (y, DVec2::new(0.0, y_side))
            }
        };
        Gap {
            distance: distance - self.rounding(),
            normal: self.axis.rotate(normal).extend(0.0),
        }
    }

    #[inline]
    pub fn gap(&self, point: DVec3) -> Gap {
        let level = self.level_gap(point.truncate());
        // Both are measured to the core, under the coat.
        let across = level.distance + self.coat;
        let (above, side) = beyond(point.z, self.bottom, self.top);
        if across > 0.0 && above > 0.0 {
            let length = (across * across + above * above).sqrt();
            Gap {
                distance: length - self.coat,
                normal: (level.normal * across).with_z(above * side) / length,
            }
        } else if above > across {
            Gap {
                distance: above - self.coat,
                normal: DVec3::new(0.0, 0.0, side),
            }
        } else {
            level
        }
    }

    /// The first place where a sweep touches this solid while heading into it.
    pub fn cast(&self, sweep: &Sweep) -> Option<Contact> {
        sweep.first_touch(|point| self.gap(point))
    }

    /// As [`Self::cast`], for a level sweep at the footprint, whatever the height.
    #[inline]
    pub fn cast_level(&self, sweep: &Sweep) -> Option<Contact> {
        match self.as_circle() {
            Some(circle) => circle.cast(sweep),
            None => sweep.first_touch(|point| self.level_gap(point.truncate())),
        }
    }
}

impl Circle {
    /// The first place where a level sweep touches it while heading into it.
    #[inline]
    pub fn cast(self, sweep: &Sweep) -> Option<Contact> {
        sweep.first_touch(|point| {
            let offset = point.truncate() - self.center;
            let length = offset.length();
            let normal = if length > 0.0 {
                offset / length
            } else {
                DVec2::ZERO
            };
            Gap {
                distance: length - self.radius,
                normal: normal.extend(0.0),
            }
        })
    }

    /// Whether a point is more than `margin` from it.
    #[inline(always)]
    pub fn is_far_from_point(self, point: DVec2, margin: f64) -> bool {
        let reach = self.radius + margin;
        self.center.distance_squared(point) > reach * reach
    }

    /// Whether a line stays more than `margin` from it.
    #[inline(always)]
    pub fn is_far_from(self, [from, to]: [DVec2; 2], margin: f64) -> bool {
        let line = to - from;
        let offset = self.center - from;
        let reach = self.radius + margin;
        // Most lines would miss even if they had no ends, which takes no division to tell.
        let across = offset.perp_dot(line);
        if across * across > reach * reach * line.length_squared() + f64::MIN_POSITIVE {
            return true;
        }
        let along = nearest_fraction(offset, line);
        offset.distance_squared(line * along) > reach * reach
    }
}

/// How far along `line`, from 0 to 1, it comes nearest to `offset`. Both are from its start.
#[inline(always)]
pub(super) fn nearest_fraction(offset: DVec2, line: DVec2) -> f64 {
    let fraction = offset.dot(line) / line.length_squared();
    // A line of no length gives NaN, which this turns into 0.
    let fraction = if fraction > 0.0 { fraction } else { 0.0 };
    if fraction < 1.0 { fraction } else { 1.0 }
}

/// How far a value is past the nearer end of a range, negative within it, and which end that is.
#[inline]
fn beyond(value: f64, min: f64, max: f64) -> (f64, f64) {
    if value - max >= min - value {
        (value - max, 1.0)
    } else {
        (min - value, -1.0)
    }
}
