//! Which way is up, where a body is, and how far out that may be.

use glam::{Vec2, Vec3, Vec3A};
use serde::{Deserialize, Serialize};

/// The axis that points up. Angles start at +X and run counter-clockwise seen from above.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Up {
    /// As in Bevy and Godot.
    Y,
    /// As in Unreal, and in a 2D game on the XY plane.
    #[default]
    Z,
}

impl Up {
    /// The unit vector that points up.
    #[inline]
    pub fn axis(self) -> Vec3 {
        self.point(Vec2::ZERO, 1.0)
    }

    /// The point at `height` over a place on the map.
    #[inline]
    pub fn point(self, ground: impl Into<Vec2>, height: f32) -> Vec3 {
        let ground = ground.into();
        match self {
            Self::Y => Vec3::new(ground.x, height, -ground.y),
            Self::Z => ground.extend(height),
        }
    }

    /// Where a point lies on the map, seen from above.
    #[inline]
    pub fn ground(self, point: Vec3) -> Vec2 {
        match self {
            Self::Y => Vec2::new(point.x, -point.z),
            Self::Z => point.truncate(),
        }
    }

    /// How high a point is.
    #[inline]
    pub fn height(self, point: Vec3) -> f32 {
        match self {
            Self::Y => point.y,
            Self::Z => point.z,
        }
    }

    /// The horizontal unit direction at an angle.
    pub fn direction(self, degrees: f32) -> Vec3 {
        self.turn(Vec3::X, degrees)
    }

    /// The angle of a direction, in degrees from -180 to 180.
    pub fn angle(self, direction: Vec3) -> f32 {
        let ground = self.ground(direction);
        libm::atan2(f64::from(ground.y), f64::from(ground.x)).to_degrees() as f32
    }

    /// A vector turned about this axis.
    ///
    /// Right angles are exact, so that what is straight behind is not a hair to one side.
    pub fn turn(self, vector: Vec3, degrees: f32) -> Vec3 {
        let (sin, cos) = libm::sincos(f64::from(degrees).to_radians());
        let mut rotation = Vec2::new(cos as f32, sin as f32);
        if degrees % 90.0 == 0.0 {
            // Adding zero clears the sign of a negative zero.
            rotation = rotation.round() + Vec2::ZERO;
        }
        self.point(rotation.rotate(self.ground(vector)), self.height(vector))
    }

    /// A vector with its height taken out.
    #[inline]
    pub(crate) fn level(self, vector: Vec3) -> Vec3 {
        self.point(self.ground(vector), 0.0)
    }

    /// The signed angle that turns `from` to `to`, in degrees.
    pub(crate) fn angle_between(self, from: Vec3, to: Vec3) -> f64 {
        let (from, to) = (self.ground(from), self.ground(to));
        libm::atan2(f64::from(from.perp_dot(to)), f64::from(from.dot(to))).to_degrees()
    }
}

/// A position and a facing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pose {
    /// The center of the body.
    pub position: Vec3,
    /// A horizontal unit direction.
    pub facing: Vec3,
}

impl Pose {
    /// At `position`, facing +X.
    #[inline]
    pub fn at(position: impl Into<Vec3>) -> Self {
        Self {
            position: position.into(),
            facing: Vec3::X,
        }
    }

    /// The same position, facing along `direction`. A direction with no length changes nothing.
    #[inline]
    #[must_use]
    pub fn facing(self, direction: impl Into<Vec3>) -> Self {
        let facing = direction.into().try_normalize().unwrap_or(self.facing);
        Self { facing, ..self }
    }

    /// A pose as it was stored, with `facing` kept bit for bit.
    #[inline]
    pub const fn new(position: Vec3, facing: Vec3) -> Self {
        Self { position, facing }
    }

    #[inline]
    pub(crate) fn is_sane(&self) -> bool {
        // Both are tested, since that costs less than a branch between them.
        is_sane(self.position) & is_sane(self.facing)
    }
}

impl Default for Pose {
    fn default() -> Self {
        Self::at(Vec3::ZERO)
    }
}

impl From<Vec3> for Pose {
    fn from(position: Vec3) -> Self {
        Self::at(position)
    }
}

impl From<[f32; 3]> for Pose {
    fn from(position: [f32; 3]) -> Self {
        Self::at(position)
    }
}

/// The largest coordinate or length that the crate accepts. Its square still fits an `f32`.
pub(crate) const MAX_EXTENT: f32 = 1e9;

/// Whether every coordinate is a number within [`MAX_EXTENT`].
#[inline]
pub(crate) fn is_sane(point: Vec3) -> bool {
    let point = Vec3A::from(point);
    point.abs().cmple(Vec3A::splat(MAX_EXTENT)).all()
}
