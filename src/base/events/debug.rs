//! Shapes that show what traces, blasts, senses and queries did.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::time::Time;

/// Something to draw while debugging. They are kept only when
/// [`Combat::set_debug`](crate::Combat::set_debug) is on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DebugShape {
    /// What to draw.
    pub figure: Figure,
    /// In what colour.
    pub color: DebugColor,
    /// When it appeared.
    pub from: Time,
    /// When it goes.
    pub until: Time,
}

/// An area or a line to draw: of a reticle, a zone or a [`DebugShape`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's own line explains its fields")]
pub enum Figure {
    /// A dot.
    Point { at: Vec3 },
    /// A straight line.
    Line { from: Vec3, to: Vec3 },
    /// A ball, or a circle from above.
    Sphere { center: Vec3, radius: f32 },
    /// The volume that a sphere swept.
    Capsule { from: Vec3, to: Vec3, radius: f32 },
    /// A slice of a circle, `half_angle` degrees to each side of `direction`.
    Cone {
        apex: Vec3,
        direction: Vec3,
        range: f32,
        half_angle: f32,
    },
    /// An upright box whose `length` lies along `direction`.
    Box {
        center: Vec3,
        direction: Vec3,
        length: f32,
        width: f32,
        height: f32,
    },
}

/// The colour of a [`DebugShape`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum DebugColor {
    /// A hit, or something found.
    Green,
    /// A miss, or nothing found.
    Red,
    /// A guide, such as a query's bounds.
    Blue,
}
