//! The geometry of a `Radius`, a `Cone` or a `Box`, for what the scene cannot be asked.

use glam::Vec3;

use crate::base::events::Figure;
use crate::base::scene::{Pose, Shape, Up};
use crate::content::SelectorShape;
use crate::sim::Eval;
use crate::state::Sphere;

/// How far past a surface a path is taken to enter, so that rounding cannot leave it outside.
const LEAST_DEPTH: f32 = 1e-3;
/// The same far from the origin, as a fraction of the coordinates.
const RELATIVE_DEPTH: f32 = 1e-6;
/// In degrees, so that what stands exactly on a cone's edge is inside.
const ANGLE_TOLERANCE: f64 = 1e-4;

#[derive(Clone, Copy)]
pub(crate) struct Volume {
    /// Where the target actor starts, which for a box is not its center.
    pub origin: Vec3,
    pub(super) shape: Shape,
    /// Of the shape's center.
    pub(super) pose: Pose,
    /// In degrees. A cone is the part of its sphere within this angle of the facing, seen from above.
    half_angle: Option<f32>,
    /// For a cone that tests bodies, how far outside its angle a center may be: all that it has been grown by.
    margin: Option<f32>,
}

impl Volume {
    /// `None` for a shape that encloses nothing.
    pub(super) fn new(eval: &Eval<'_>, shape: &SelectorShape, start: Pose) -> Option<Self> {
        let sphere = |radius| Self {
            origin: start.position,
            shape: Shape::Sphere {
                radius: eval.length(radius),
            },
            pose: start,
            half_angle: None,
            margin: None,
        };
        match shape {
            SelectorShape::Radius(radius) => Some(sphere(radius)),
            SelectorShape::Cone {
                range,
                half_angle,
                tests_bodies,
            } => {
                let mut cone = sphere(range);
                cone.half_angle = Some(eval.length(half_angle));
                cone.margin = tests_bodies.then_some(0.0);
                Some(cone)
            }
            SelectorShape::Box {
                length,
                width,
                height,
            } => {
                let size = [length, width, height].map(|side| eval.length(side));
                let facing = eval.reader.up.level(start.facing).normalize_or(Vec3::X);
                let center = Pose::new(start.position + facing * (size[0] / 2.0), facing);
                Some(Self::upright_box(start.position, center, size))
            }
            _ => None,
        }
    }

    pub fn ball(center: Vec3, radius: f32) -> Self {
        Self {
            origin: center,
            shape: Shape::Sphere { radius },
            pose: Pose::at(center),
            half_angle: None,
            margin: None,
        }
    }

    pub(super) fn upright_box(
        origin: Vec3,
        center: Pose,
        [length, width, height]: [f32; 3],
    ) -> Self {
        Self {
            origin,
            shape: Shape::Box {
                length,
                width,
                height,
            },
            pose: center,
            half_angle: None,
            margin: None,
        }
    }

    pub fn moved(mut self, by: Vec3) -> Self {
        self.origin += by;
        self.pose.position += by;
        self
    }

    pub fn figure(&self) -> Figure {
        let center = self.pose.position;
        let direction = self.pose.facing;
        match self.shape {
            Shape::Sphere { radius } => match self.half_angle {
                None => Figure::Sphere { center, radius },
                Some(half_angle) => Figure::Cone {
                    apex: center,
                    direction,
                    range: radius,
                    half_angle,
                },
            },
            Shape::Box {
                length,
                width,
                height,
            } => Figure::Box {
                center,
                direction,
                length,
                width,
                height,
            },
        }
    }

    /// Where the center of a ball of this radius is when it touches. A box keeps its corners.
    pub fn grown(mut self, by: f32) -> Self {
        self.margin = self.margin.map(|margin| margin + by);
        match &mut self.shape {
            Shape::Sphere { radius } => *radius += by,
            Shape::Box {
                length,
                width,
                height,
            } => {
                for side in [length, width, height] {
                    *side += 2.0 * by;
                }
            }
        }
        self
    }

    /// `None` if nothing is left of it.
    pub(super) fn shrunk(self, by: f32) -> Option<Self> {
        let thickness = match self.shape {
            Shape::Sphere { radius } => 2.0 * radius,
            Shape::Box {
                length,
                width,
                height,
            } => length.min(width).min(height),
        };
        (thickness >= 2.0 * by).then(|| self.grown(-by))
    }

    pub fn bounds(&self) -> Sphere {
        let radius = match self.shape {
            Shape::Sphere { radius } => radius,
            Shape::Box {
                length,
                width,
                height,
            } => Vec3::new(length, width, height).length() / 2.0,
        };
        Sphere::new(self.pose.position, radius)
    }

    /// The sphere that holds it however it is turned about its origin.
    pub fn bounds_at_any_facing(&self) -> Sphere {
        let bounds = self.bounds();
        Sphere::new(
            self.origin,
            self.origin.distance(bounds.center) + bounds.radius,
        )
    }

    /// The point of its sphere or its box that is nearest to `point`.
    pub(super) fn clamp(&self, up: Up, point: Vec3) -> Vec3 {
        let offset = point - self.pose.position;
        let clamped = match self.shape {
            Shape::Sphere { radius } => offset.clamp_length_max(radius),
            Shape::Box {
                length,
                width,
                height,
            } => {
                let axes = self.axes(up, [length, width, height]).into_iter();
                axes.map(|(axis, reach)| axis * offset.dot(axis).min(reach).max(-reach))
                    .sum()
            }
        };
        self.pose.position + clamped
    }

    /// How far past a surface a point near this one must be for rounding not to leave it outside.
    pub fn depth_at(point: Vec3) -> f32 {
        LEAST_DEPTH.max(RELATIVE_DEPTH * point.abs().max_element())
    }

    pub(super) fn is_cone(&self) -> bool {
        self.half_angle.is_some()
    }

    pub(super) fn is_within_angle(&self, up: Up, point: Vec3) -> bool {
        let Some(half_angle) = self.half_angle else {
            return true;
        };
        let offset = point - self.origin;
        let angle = up.angle_between(self.pose.facing, offset);
        if angle.abs() <= f64::from(half_angle) + ANGLE_TOLERANCE {
            return true;
        }
        let (Some(margin), Shape::Sphere { radius }) = (self.margin, self.shape) else {
            return false;
        };
        // Seen from above, a body outside the angle can only touch the nearer edge.
        let edge = self.edge(up, half_angle.copysign(angle as f32));
        let offset = up.level(offset);
        let along = offset.dot(edge).min(radius - margin).max(0.0);
        offset.distance(edge * along) <= margin
    }

    /// The level direction at so many degrees from the facing.
    fn edge(&self, up: Up, degrees: f32) -> Vec3 {
        let facing = up.level(self.pose.facing).normalize_or(Vec3::X);
        up.turn(facing, degrees)
    }

    /// Of a box: each axis, and how far the box reaches from its center along it.
    fn axes(&self, up: Up, [length, width, height]: [f32; 3]) -> [(Vec3, f32); 3] {
        [
            (self.pose.facing, length / 2.0),
            (up.axis().cross(self.pose.facing), width / 2.0),
            (up.axis(), height / 2.0),
        ]
    }

    pub fn contains(&self, up: Up, point: Vec3) -> bool {
        let offset = point - self.pose.position;
        match self.shape {
            Shape::Sphere { radius } => {
                offset.length() <= radius && self.is_within_angle(up, point)
            }
            Shape::Box {
                length,
                width,
                height,
            } => {
                let mut axes = self.axes(up, [length, width, height]).into_iter();
                axes.all(|(axis, reach)| offset.dot(axis).abs() <= reach)
            }
        }
    }

    /// The fraction of the way from `from` to `to` at which a point is first inside.
    pub fn entry(&self, up: Up, from: Vec3, to: Vec3) -> Option<f32> {
        if self.contains(up, from) {
            return Some(0.0);
        }
        // It can only come in through a surface, so the point just past each one is tried.
        let path = to - from;
        let depth = Self::depth_at(from) / path.length();
        self.surface_crossings(up, from, path)
            .into_iter()
            .filter(|&fraction| fraction + depth > 0.0 && fraction <= 1.0)
            .map(|fraction| (fraction + depth).min(1.0))
            .filter(|&fraction| self.contains(up, from + path * fraction))
            .reduce(f32::min)
    }

    /// The fractions of `path` at which its line crosses the surfaces that it could enter by. One
    /// that it misses gives no finite fraction.
    fn surface_crossings(&self, up: Up, from: Vec3, path: Vec3) -> [f32; 4] {
        let start = from - self.pose.position;
        let cross_plane =
            |normal: Vec3, offset: f32| (offset - start.dot(normal)) / path.dot(normal);
        match self.shape {
            Shape::Sphere { radius } => {
                let margin = self.margin.unwrap_or(0.0);
                let cross_edge = |side: f32| {
                    self.half_angle.map_or(f32::NAN, |half_angle| {
                        let edge = up.turn(self.pose.facing, side * half_angle);
                        cross_plane(up.axis().cross(edge), side * margin)
                    })
                };
                // The margin rounds off the apex.
                let apex = self.margin.map_or(f32::NAN, |margin| {
                    cross_sphere(up.level(start), up.level(path), margin)
                });
                [
                    cross_sphere(start, path, radius),
                    cross_edge(1.0),
                    cross_edge(-1.0),
                    apex,
                ]
            }
            Shape::Box {
                length,
                width,
                height,
            } => {
                let cross_side =
                    |(axis, reach): (Vec3, f32)| cross_plane(axis, -reach.copysign(path.dot(axis)));
                let [front, side, top] = self.axes(up, [length, width, height]).map(cross_side);
                [front, side, top, f32::NAN]
            }
        }
    }
}

/// The fraction of `path` at which its line enters a sphere around zero. It is not finite for a miss.
fn cross_sphere(start: Vec3, path: Vec3, radius: f32) -> f32 {
    let nearest = -start.dot(path) / path.length_squared();
    let miss_squared = (start + path * nearest).length_squared();
    let half_chord = ((radius * radius - miss_squared) / path.length_squared()).sqrt();
    nearest - half_chord
}
