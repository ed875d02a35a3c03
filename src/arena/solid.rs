//! Exact distances and sweeps for the one shape that an arena is made of.
//!
//! Everything here is upright, so distance has a closed form. parry's iterative cast of a ball at a
//! capsule measured four times slower, and could stop half a metre early or miss altogether.

use glam::{DVec2, DVec3};

use super::index::Area;

/// A grazing sweep converges by halves, and is down to rounding error well before this.
const MAX_CAST_STEPS: usize = 64;
/// The cosine below which a motion counts as running along a surface, not into it.
const PARALLEL: f64 = 1e-9;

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

    /// The same footprint with no top or bottom.
    #[inline]
    pub fn column(self) -> Self {
        self.spanning(f64::NEG_INFINITY, f64::INFINITY)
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

    /// The box around a footprint that is not endless.
    pub fn area(&self) -> Area {
        let [a, b, c, d] = self.corners();
        Area::between(a, c)
            .union(Area::between(b, d))
            .grown(self.rounding())
    }

    /// The gap to the footprint, whatever the height.
    #[inline]
    pub fn level_gap(&self, place: DVec2) -> Gap {
        let offset = place - self.origin;
        let local = DVec2::new(offset.dot(self.axis), self.axis.perp_dot(offset));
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
    ///
    /// The gap along a line is convex, so Newton's method never steps past the surface: it lands
    /// on a flat face at once, and a gap that has stopped shrinking proves a miss.
    #[inline]
    pub fn cast(&self, sweep: &Sweep) -> Option<Contact> {
        let size = sweep.from.abs().max_element() + sweep.radius;
        let mut travelled = 0.0;
        for step in 0.. {
            let Gap { distance, normal } = self.gap(sweep.at(travelled));
            let left = distance - sweep.radius;
            let closing = -normal.dot(sweep.direction);
            let touching = left <= 1e-13 * (size + travelled) || step == MAX_CAST_STEPS;
            if touching && (closing > PARALLEL || step > 0) {
                let normal = if normal == DVec3::ZERO {
                    -sweep.direction
                } else {
                    normal
                };
                return Some(Contact { travelled, normal });
            }
            if closing <= PARALLEL {
                break;
            }
            travelled += left / closing;
            if travelled > sweep.length {
                break;
            }
        }
        None
    }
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
