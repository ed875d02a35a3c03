//! One convex piece of walkable ground.

use glam::DVec2;
use smallvec::SmallVec;

use crate::arena::area::Area;

/// The corners of a convex shape, counter-clockwise.
pub(super) type Outline = SmallVec<[DVec2; 4]>;

#[derive(Clone, Debug)]
pub(in crate::arena) struct Polygon {
    pub corners: Outline,
    pub plane: Plane,
    pub portals: SmallVec<[Portal; 3]>,
    pub(super) state: State,
    /// The longer side of the box around it.
    pub(super) span: f32,
    /// The polygon of the uncut mesh that it is a piece of.
    pub(super) cut_from: Option<u32>,
}

/// What barriers have made of a polygon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    Open,
    /// These two have taken its place, and no portal leads to it any more.
    Split([u32; 2]),
    Blocked,
}

/// A stretch of a polygon's edge that leads into another. Left and right are as one who leaves sees them.
#[derive(Clone, Copy, Debug)]
pub(in crate::arena) struct Portal {
    pub to: u32,
    pub left: DVec2,
    pub right: DVec2,
}

/// The height of a polygon's floor. On stairs and rough ground it is right to within a step.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::arena) struct Plane {
    /// Over the map's origin.
    pub height: f64,
    /// The rise for a unit along each axis.
    pub slope: DVec2,
}

impl Plane {
    #[inline]
    pub fn height_at(&self, place: DVec2) -> f64 {
        self.height + self.slope.dot(place)
    }
}

impl Portal {
    /// The same stretch from its other side, where it leads to `back`.
    pub fn reversed(self, back: u32) -> Self {
        Self {
            to: back,
            left: self.right,
            right: self.left,
        }
    }
}

impl Polygon {
    /// `corners` run counter-clockwise.
    pub fn new(corners: impl IntoIterator<Item = DVec2>, plane: Plane) -> Self {
        let corners: Outline = corners.into_iter().collect();
        Self {
            span: area_of(&corners).size().max_element() as f32,
            corners,
            plane,
            portals: SmallVec::new(),
            state: State::Open,
            cut_from: None,
        }
    }

    pub fn rectangle(Area { min, max }: Area, plane: Plane) -> Self {
        let corners = [min, min.with_x(max.x), max, max.with_x(min.x)];
        Self::new(corners, plane)
    }

    pub fn edges(&self) -> impl Iterator<Item = [DVec2; 2]> {
        edges_of(&self.corners)
    }

    pub fn area(&self) -> Area {
        area_of(&self.corners)
    }

    pub fn center(&self) -> DVec2 {
        self.corners.iter().sum::<DVec2>() / self.corners.len() as f64
    }

    /// The place in it that is nearest to `place`.
    pub fn nearest(&self, place: DVec2) -> DVec2 {
        let is_outside = |&[a, b]: &[DVec2; 2]| (b - a).perp_dot(place - a) < 0.0;
        let on_edges = self.edges().filter(is_outside).map(|[a, b]| {
            // Measured from the place, since the corners of open ground are too far off to be exact.
            let (direction, length) = (b - a).normalize_and_length();
            let along = (place - a).dot(direction);
            match along {
                _ if along <= 0.0 => a,
                _ if along >= length => b,
                _ => place - direction.perp() * direction.perp_dot(place - a),
            }
        });
        let distance = |near: &DVec2| near.distance_squared(place);
        let nearest = on_edges.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.unwrap_or(place)
    }
}

pub(super) fn edges_of(corners: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> {
    let next = corners.iter().cycle().skip(1);
    corners.iter().zip(next).map(|(&a, &b)| [a, b])
}

fn area_of(corners: &[DVec2]) -> Area {
    let points = corners.iter().map(|&at| Area::between(at, at));
    points.reduce(Area::union).expect("a polygon has corners")
}
