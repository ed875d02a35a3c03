//! One triangle of a level, and what it is asked.

use glam::{DVec2, DVec3};

use crate::arena::solid::{Gap, nearest_fraction};

#[derive(Clone, Copy, Debug)]
pub(super) struct Triangle {
    pub corners: [DVec3; 3],
    /// A unit vector out of its front.
    pub normal: DVec3,
    /// Whether it can be stood on.
    pub is_floor: bool,
    /// The closed shape that it is a face of, if it is.
    pub solid: Option<u32>,
}

/// The part of a triangle between two heights, seen from above. It is convex, and may be a line.
#[derive(Clone, Copy, Default)]
pub(super) struct Slice {
    corners: [DVec3; 6],
    len: usize,
}

impl Triangle {
    /// `None` if it has no area.
    pub fn new(corners: [DVec3; 3]) -> Option<Self> {
        let [a, b, c] = corners;
        let across = (b - a).cross(c - a);
        let longest_squared = (b - a).length_squared().max((c - a).length_squared());
        (across.length() > 1e-10 * longest_squared).then(|| Self {
            corners,
            normal: across.normalize(),
            is_floor: false,
            solid: None,
        })
    }

    #[inline]
    pub fn min(&self) -> DVec3 {
        self.corners[0].min(self.corners[1]).min(self.corners[2])
    }

    #[inline]
    pub fn max(&self) -> DVec3 {
        self.corners[0].max(self.corners[1]).max(self.corners[2])
    }

    #[inline]
    pub fn edges(&self) -> [[DVec3; 2]; 3] {
        let [a, b, c] = self.corners;
        [[a, b], [b, c], [c, a]]
    }

    /// Its height straight over or under a place, if it is there.
    #[inline]
    pub fn height_at(&self, place: DVec2) -> Option<f64> {
        let sides = (self.edges()).map(|[a, b]| (b - a).truncate().perp_dot(place - a.truncate()));
        let is_inside = sides.iter().all(|&it| it >= 0.0) || sides.iter().all(|&it| it <= 0.0);
        let corner = self.corners[0];
        let fall = || self.normal.truncate().dot(place - corner.truncate()) / self.normal.z;
        (is_inside && self.normal.z.abs() > 1e-9).then(|| corner.z - fall())
    }

    /// Its point that is nearest to a place, seen from above.
    #[inline]
    pub fn nearest_from_above(&self, place: DVec2) -> DVec3 {
        match self.height_at(place) {
            Some(height) => place.extend(height),
            None => nearest_on_edges(self.edges().into_iter(), place),
        }
    }

    /// Whether a point of its plane is in it, or less than `margin` outside an edge.
    #[inline]
    pub fn holds(&self, point: DVec3, margin: f64) -> bool {
        let [a, b, c] = self.corners;
        // Not `normal`, which may have been turned over.
        let front = (b - a).cross(c - a);
        self.edges().into_iter().all(|[from, to]| {
            let inward = front.cross(to - from);
            inward.dot(point - from) >= -margin * inward.length()
        })
    }

    /// From either face, so it is never negative.
    pub fn gap(&self, point: DVec3) -> Gap {
        let above = self.normal.dot(point - self.corners[0]);
        if self.holds(point, 0.0) {
            let side = if above < 0.0 { -1.0 } else { 1.0 };
            return Gap {
                distance: above.abs(),
                normal: self.normal * side,
            };
        }
        let offsets = self.edges().map(|[a, b]| {
            let fraction = (point - a).dot(b - a) / (b - a).length_squared();
            point - a.lerp(b, fraction.clamp(0.0, 1.0))
        });
        let shorter = |a: DVec3, b: DVec3| {
            if b.length_squared() < a.length_squared() {
                b
            } else {
                a
            }
        };
        let offset = shorter(shorter(offsets[0], offsets[1]), offsets[2]);
        Gap {
            distance: offset.length(),
            normal: offset.normalize_or_zero(),
        }
    }

    /// Whether its plane stays out of an upright cylinder between two heights. It is far cheaper
    /// than a slice.
    #[inline]
    pub fn misses_cylinder(&self, place: DVec2, radius: f64, low: f64, high: f64) -> bool {
        let center = place.extend((low + high) / 2.0);
        let clear = self.normal.dot(center - self.corners[0]).abs()
            - self.normal.z.abs() * (high - low) / 2.0;
        clear > 0.0 && clear * clear > radius * radius * self.normal.truncate().length_squared()
    }

    /// `None` if none of it lies strictly between the heights.
    #[inline]
    pub fn slice(&self, low: f64, high: f64) -> Option<Slice> {
        if self.max().z <= low || self.min().z >= high {
            return None;
        }
        let mut slice = Slice::default();
        for [a, b] in self.edges() {
            if (low..=high).contains(&a.z) {
                slice.push(a);
            }
            for height in if a.z < b.z { [low, high] } else { [high, low] } {
                if (a.z - height) * (b.z - height) < 0.0 {
                    slice.push(a + (b - a) * ((height - a.z) / (b.z - a.z)));
                }
            }
        }
        Some(slice)
    }

    /// The least and greatest x of the part that lies between two values of y.
    #[inline]
    pub fn span(&self, low: f64, high: f64) -> Option<[f64; 2]> {
        let mut span = [f64::INFINITY, f64::NEG_INFINITY];
        for [a, b] in self.edges() {
            if a.y.max(b.y) < low || a.y.min(b.y) > high {
                continue;
            }
            for end in [a, b] {
                let y = end.y.clamp(low, high);
                let x = if y == end.y {
                    end.x
                } else {
                    a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y)
                };
                span = [span[0].min(x), span[1].max(x)];
            }
        }
        (span[0] <= span[1]).then_some(span)
    }
}

impl Slice {
    #[inline]
    fn push(&mut self, corner: DVec3) {
        self.corners[self.len] = corner;
        self.len += 1;
    }

    pub fn lowest(&self) -> f64 {
        let heights = self.corners[..self.len].iter().map(|corner| corner.z);
        heights.fold(f64::INFINITY, f64::min)
    }

    /// From its nearest point to a place, which is zero if the place is in it.
    #[inline]
    pub fn offset_to(&self, place: DVec2) -> DVec2 {
        let (mut offset, mut least) = (DVec2::ZERO, f64::INFINITY);
        let (mut is_left_of_one, mut is_right_of_one, mut area) = (false, false, 0.0);
        let mut from = self.corners[self.len - 1].truncate();
        for to in self.corners[..self.len]
            .iter()
            .map(|corner| corner.truncate())
        {
            let (edge, relative) = (to - from, place - from);
            let side = edge.perp_dot(relative);
            is_left_of_one |= side > 0.0;
            is_right_of_one |= side < 0.0;
            area += side;
            let from_edge = relative - edge * nearest_fraction(relative, edge);
            if from_edge.length_squared() < least {
                (offset, least) = (from_edge, from_edge.length_squared());
            }
            from = to;
        }
        // A place in line with a wall is on no side of it either, but a wall has no room to hold it.
        let has_room = f64::abs(area) > least;
        if has_room && !(is_left_of_one && is_right_of_one) {
            DVec2::ZERO
        } else {
            offset
        }
    }
}

#[inline]
fn nearest_on_edges(edges: impl Iterator<Item = [DVec3; 2]>, place: DVec2) -> DVec3 {
    let mut nearest = (f64::INFINITY, DVec3::INFINITY);
    for [a, b] in edges {
        let point = a + (b - a) * nearest_fraction(place - a.truncate(), (b - a).truncate());
        let distance_squared = point.truncate().distance_squared(place);
        if distance_squared < nearest.0 {
            nearest = (distance_squared, point);
        }
    }
    nearest.1
}
