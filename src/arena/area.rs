//! Bounding boxes on the map.

use glam::DVec2;

/// A rectangle along the map's axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Area {
    pub min: DVec2,
    pub max: DVec2,
}

impl Area {
    pub const EVERYWHERE: Self = Self {
        min: DVec2::NEG_INFINITY,
        max: DVec2::INFINITY,
    };

    #[inline]
    pub fn between(a: DVec2, b: DVec2) -> Self {
        Self {
            min: a.min(b),
            max: a.max(b),
        }
    }

    #[inline]
    pub fn grown(self, margin: f64) -> Self {
        Self {
            min: self.min - margin,
            max: self.max + margin,
        }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    /// `None` if they have no ground in common.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        min.cmplt(max).all().then_some(Self { min, max })
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        self.min.x <= other.max.x
            && other.min.x <= self.max.x
            && self.min.y <= other.max.y
            && other.min.y <= self.max.y
    }

    /// Whether `other` is inside it, and clear of its edges.
    #[inline]
    pub fn surrounds(&self, other: &Self) -> bool {
        self.min.x < other.min.x
            && other.max.x < self.max.x
            && self.min.y < other.min.y
            && other.max.y < self.max.y
    }

    #[inline]
    pub fn center(&self) -> DVec2 {
        self.min.midpoint(self.max)
    }

    #[inline]
    pub fn size(&self) -> DVec2 {
        self.max - self.min
    }

    /// Its greatest coordinate, of either sign.
    #[inline]
    pub fn extent(&self) -> f64 {
        self.min.abs().max(self.max.abs()).max_element()
    }
}
