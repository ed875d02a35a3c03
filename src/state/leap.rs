//! An actor's way through the air.

use glam::Vec3;

use super::Mover;
use crate::base::ids::CurveId;
use crate::base::time::Time;

/// A leap, a knock-up or a fall. It lasts until the actor lands, whatever becomes of its mover.
///
/// It follows its [`Arc`] for as long as that lasts, and then falls. Speeds are in the actor's own seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Leap {
    /// Who waits for the landing.
    pub mover: Option<Mover>,
    pub arc: Option<Arc>,
    /// Upward.
    pub speed: f32,
    pub began: Time,
    /// How far it has been worked out, which may be ahead of the clock.
    pub since: Time,
    /// When it is down, once that is known.
    pub lands: Option<Time>,
    /// Where it left the ground.
    pub took_off: Vec3,
    /// Whether the scene has nothing for it to land on, so that it lands at the height of `took_off`.
    pub is_over_flat: bool,
    /// For how many seconds it has fallen freely.
    pub fallen_for: f32,
    pub through_actors: bool,
    /// The share of its walking speed that steering gives it.
    pub steering: f32,
}

/// The planned part of a leap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Arc {
    pub seconds: f32,
    pub elapsed: f32,
    /// Where on the map it makes for, and how fast it would go there if nothing were in the way.
    pub goal: Option<(Vec3, f32)>,
    pub gravity: f32,
    /// A height to add, by the share of `seconds` that has passed, and what it is multiplied by.
    pub curve: Option<(CurveId, f32)>,
}
