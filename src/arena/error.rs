//! Why an arena could not be built.

use glam::Vec2;

/// Why an arena could not be built. Obstacles count from 0, in the order they were added.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ArenaError {
    /// One of the arena's own numbers is out of range.
    #[error("the arena's {name} is {value}, but must be {expected}")]
    #[non_exhaustive]
    Setting {
        /// Which number.
        name: &'static str,
        /// What was given.
        value: f32,
        /// Its range, in words.
        expected: &'static str,
    },
    /// One of an obstacle's numbers is out of range.
    #[error("the {name} of obstacle {index} is {value}, but must be {expected}")]
    #[non_exhaustive]
    Obstacle {
        /// Which obstacle.
        index: usize,
        /// Which number.
        name: &'static str,
        /// What was given.
        value: f32,
        /// Its range, in words.
        expected: &'static str,
    },
    /// The bounds are inverted, or too narrow to stand in.
    #[error(
        "the bounds run from {min} to {max}, but on each axis the second must exceed the first \
         by more than twice the agent radius of {agent_radius}"
    )]
    #[non_exhaustive]
    Bounds {
        /// The corner given as the least.
        min: Vec2,
        /// The corner given as the greatest.
        max: Vec2,
        /// The clearance that must fit on both sides.
        agent_radius: f32,
    },
    /// An obstacle is so far out that an agent is too small to navigate around it.
    #[error(
        "obstacle {index} reaches {extent} from the origin, but this agent radius allows {limit}: \
         move it nearer, or set the agent radius in the level's own unit"
    )]
    #[non_exhaustive]
    TooFar {
        /// Which obstacle.
        index: usize,
        /// Its greatest coordinate.
        extent: f32,
        /// The greatest allowed.
        limit: f32,
    },
    /// There are more obstacles than an arena holds.
    #[error("there are {count} obstacles, but an arena holds at most {limit}")]
    #[non_exhaustive]
    TooManyObstacles {
        /// How many were added.
        count: usize,
        /// How many are allowed.
        limit: usize,
    },
    /// So many obstacles overlap that the navigation mesh would take too long to build.
    #[error("more than {limit} pairs of obstacles overlap: merge some of them")]
    #[non_exhaustive]
    TooManyOverlaps {
        /// How many pairs of bounding boxes may overlap.
        limit: usize,
    },
    /// The walkable ground could not be cut into triangles.
    #[error("the navigation mesh could not be built: move obstacles that barely touch")]
    Mesh,
}
