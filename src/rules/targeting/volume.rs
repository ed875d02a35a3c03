//! The space that a `Radius`, a `Cone` or a `Box` takes up, for what has no body in the scene.

use glam::Vec3;

use crate::base::events::Figure;
use crate::base::scene::{Pose, Shape, Up};
use crate::content::SelectorShape;
use crate::sim::Eval;

/// How far past a surface a path is taken to enter, so that rounding cannot leave it outside:
/// at the least, and as a share of the coordinates.
const DEPTH: f32 = 1e-3;
const ROUNDING: f32 = 1e-6;

#[derive(Clone, Copy)]
pub(crate) struct Volume {
    /// Where the target actor starts, which for a box is not its center.
    pub origin: Vec3,
    pub(super) shape: Shape,
    pub(super) pose: Pose,
    /// Of a cone, which is the part of its sphere within this angle of the facing.
    half_angle: Option<f32>,
}

/// `None` for a shape that encloses nothing.
pub(super) fn volume_at(eval: &Eval<'_>, shape: &SelectorShape, mut pose: Pose) -> Option<Volume> {
    let origin = pose.position;
    let sphere = |radius| Shape::Sphere {
        radius: eval.length(radius),
    };
    let (shape, half_angle) = match shape {
        SelectorShape::Radius(radius) => (sphere(radius), None),
        SelectorShape::Cone { range, half_angle } => (sphere(range), Some(eval.length(half_angle))),
        SelectorShape::Box {
            length,
            width,
            height,
        } => {
            let [length, width, height] = [length, width, height].map(|side| eval.length(side));
            let direction = eval.reader.up.level(pose.facing).normalize_or(Vec3::X);
            pose = Pose::new(origin + direction * (length / 2.0), direction);
            let shape = Shape::Box {
                length,
                width,
                height,
            };
            (shape, None)
        }
        _ => return None,
    };
    Some(Volume {
        origin,
        shape,
        pose,
        half_angle,
    })
}

impl Volume {
    pub(super) fn figure(&self) -> Figure {
        let (center, direction) = (self.pose.position, self.pose.facing);
        match (self.shape, self.half_angle) {
            (Shape::Sphere { radius }, None) => Figure::Sphere { center, radius },
            (Shape::Sphere { radius }, Some(half_angle)) => Figure::Cone {
                apex: center,
                direction,
                range: radius,
                half_angle,
            },
            (
                Shape::Box {
                    length,
                    width,
                    height,
                },
                _,
            ) => Figure::Box {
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
        match &mut self.shape {
            Shape::Sphere { radius } => *radius += by,
            Shape::Box {
                length,
                width,
                height,
            } => [length, width, height]
                .into_iter()
                .for_each(|side| *side += 2.0 * by),
        }
        self
    }

    pub(super) fn is_cone(&self) -> bool {
        self.half_angle.is_some()
    }

    pub(super) fn is_within_angle(&self, up: Up, point: Vec3) -> bool {
        self.half_angle.is_none_or(|half_angle| {
            let angle = up.angle_between(self.pose.facing, point - self.origin);
            angle.abs() <= f64::from(half_angle) + 1e-4
        })
    }

    /// Of a box: each axis, and how far it reaches along it.
    fn sides(&self, up: Up, [length, width, height]: [f32; 3]) -> [(Vec3, f32); 3] {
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
            } => (self.sides(up, [length, width, height]).iter())
                .all(|&(axis, reach)| offset.dot(axis).abs() <= reach),
        }
    }

    /// The share of the way from `from` to `to` at which it is first inside.
    pub fn entry(&self, up: Up, from: Vec3, to: Vec3) -> Option<f32> {
        if self.contains(up, from) {
            return Some(0.0);
        }
        let (start, way) = (from - self.pose.position, to - from);
        let plane = |normal: Vec3, offset: f32| (offset - start.dot(normal)) / way.dot(normal);
        // It can only come in through one of its surfaces. One that it misses gives no finite share.
        let surfaces = match self.shape {
            Shape::Sphere { radius } => {
                let nearest = plane(way, 0.0);
                let miss = (start + way * nearest).length_squared();
                let half_chord = ((radius * radius - miss) / way.length_squared()).sqrt();
                let edge = |side: f32| {
                    self.half_angle.map_or(f32::NAN, |half_angle| {
                        let along = up.turn(self.pose.facing, side * half_angle);
                        plane(up.axis().cross(along), 0.0)
                    })
                };
                [nearest - half_chord, edge(1.0), edge(-1.0)]
            }
            Shape::Box {
                length,
                width,
                height,
            } => (self.sides(up, [length, width, height]))
                .map(|(axis, reach)| plane(axis, -reach.copysign(way.dot(axis)))),
        };
        let depth = DEPTH.max(ROUNDING * from.abs().max_element()) / way.length();
        (surfaces.into_iter())
            .filter(|&share| share + depth > 0.0 && share <= 1.0)
            .map(|share| (share + depth).min(1.0))
            .filter(|&share| self.contains(up, from + way * share))
            .reduce(f32::min)
    }
}
