//! Why a walk ends short of its goal.

use serde::{Deserialize, Serialize};

/// Why a walk ended without arriving. With the first five, the walker gave up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum MoveFailure {
    /// The level held it up, as a gap too narrow for it does.
    Stuck,
    /// It found no way round bodies that do not make way.
    Blocked,
    /// Somebody stands on the place that it was going to.
    Occupied,
    /// It waited too long among other walkers.
    Crowded,
    /// There is no longer a path, or its path ends too far above or below the goal.
    Unreachable,
    /// What it followed has been despawned.
    GoalGone,
    /// It was told to stop.
    Stopped,
    /// Another walk took its place.
    Replaced,
    /// The walker is `uncontrolled`, so the order was ignored.
    Uncontrolled,
    /// The walker died.
    Died,
    /// The walker was despawned, or has no place in the scene.
    Despawned,
}
