//! The room that an agent needs. Baking and moving both measure by it, and baking asks for a little
//! more, so that a body can always follow its path.
//!
//! A body is two upright cylinders. A thin one, its legs, starts a step above the floor. One of its
//! full radius starts higher, where it clears the steepest slope or stairs that it may stand on.

/// Baking samples the floor this many times to an agent radius.
pub(super) const CELLS_PER_RADIUS: f64 = 5.0;
/// The radius of the legs, as a fraction of the body's: when baking, and when moving.
pub(super) const BAKED_LEGS: f64 = 0.4;
pub(super) const MOVING_LEGS: f64 = 0.25;

#[derive(Clone, Copy, Debug)]
pub(super) struct Size {
    pub radius: f64,
    pub height: f64,
    /// The most that it steps up or down.
    pub step: f64,
    /// The rise of the steepest floor, for a unit across.
    pub gradient: f64,
    /// How far above the floor the body has its full radius.
    pub waist: f64,
    /// The spacing of the samples that its mesh is baked from.
    pub cell: f64,
}

impl Size {
    pub fn new(radius: f64, height: f64, step_height: f64, gradient: f64) -> Self {
        // The legs must clear the steepest slope too, so a large agent takes large steps.
        let least_step = 1.1 * BAKED_LEGS * radius * gradient;
        // A hair more, so that a stair of exactly the step height is climbed.
        let step = step_height.max(least_step).min(height / 2.0) + 1e-3 * radius;
        Self {
            radius,
            height,
            step,
            gradient,
            waist: (step + radius * gradient).min(0.8 * height),
            cell: radius / CELLS_PER_RADIUS,
        }
    }
}
