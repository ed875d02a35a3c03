//! Why a level could not be read or built.

use glam::Vec3;

use super::{MAX_FILE_BYTES, MAX_TRIANGLES};
use crate::base::scene::Up;

/// Why a level could not be read or built. Triangles and links count from 0, in the order they were added.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LevelError {
    /// A file could not be opened.
    #[error("`{file}` cannot be read: {reason}")]
    #[non_exhaustive]
    Unreadable {
        /// The level's file, or a buffer that it names.
        file: String,
        /// What the system said.
        reason: String,
    },
    /// A file's name says that it is of a kind that is not read.
    #[error("a level's file must end in .obj, .gltf or .glb")]
    Format,
    /// A file is past [`MAX_FILE_BYTES`].
    #[error("a level's file, with its buffers, may be at most {} MiB", MAX_FILE_BYTES >> 20)]
    FileTooLarge,
    /// A file breaks the rules of its format, or needs a part of it that is not read.
    #[error("{place}: {problem}")]
    #[non_exhaustive]
    Damaged {
        /// A line of an OBJ file, or a part of a glTF file.
        place: String,
        /// What is wrong there.
        problem: String,
    },
    /// There is nothing to build from.
    #[error("the level is empty: it has no triangle with any area")]
    Empty,
    /// There are more than [`MAX_TRIANGLES`].
    #[error(
        "the level has more than {MAX_TRIANGLES} triangles: export a simpler mesh for collision"
    )]
    TooManyTriangles,
    /// One of the level's own numbers is out of range.
    #[error("the level's {name} is {value}, but must be {expected}")]
    #[non_exhaustive]
    Setting {
        /// Which number.
        name: &'static str,
        /// What was given.
        value: f32,
        /// Its range, in words.
        expected: &'static str,
    },
    /// A corner of a triangle is infinite or not a number.
    #[error("triangle {index} has a corner that is not finite")]
    #[non_exhaustive]
    NotFinite {
        /// Which triangle.
        index: usize,
    },
    /// A triangle is so far out that an agent is too small to navigate there.
    #[error(
        "triangle {index} reaches {extent} from the origin, but this agent radius allows {limit}: \
         move the level nearer, or check its scale"
    )]
    #[non_exhaustive]
    TooFar {
        /// Which triangle.
        index: usize,
        /// Its greatest coordinate.
        extent: f32,
        /// The greatest allowed.
        limit: f32,
    },
    /// Baking would take too long, or too much memory.
    #[error(
        "the level is too large or too intricate for an agent radius of {agent_radius}, since \
         baking it would take more than {limit} {of}: check its scale, or simplify it"
    )]
    #[non_exhaustive]
    TooLarge {
        /// Of the mesh that was being baked.
        agent_radius: f32,
        /// How many are allowed.
        limit: u64,
        /// What there would be too many of, in words.
        of: &'static str,
    },
    /// Not even the smallest agent can stand anywhere.
    #[error(
        "the level has no floor with room for an agent of radius {agent_radius} and height \
         {agent_height}: check its scale and its up axis"
    )]
    #[non_exhaustive]
    NoFloor {
        /// Of the smallest agent.
        agent_radius: f32,
        /// Of the smallest agent.
        agent_height: f32,
    },
    /// Its files seem to have the other axis up. Stating the axis with [`Model::up`](super::Model::up)
    /// builds it all the same, unless a link then has no floor.
    #[error(
        "the level seems to lie on its side, since it has far more wall than floor: if its up axis \
         is {likelier:?} in the file, set `up` to that"
    )]
    #[non_exhaustive]
    UpAxis {
        /// The file's axis that would give it more floor.
        likelier: Up,
    },
    /// A link starts or ends where nobody can stand.
    #[error("link {index} has an end at {end}, with no walkable floor near it")]
    #[non_exhaustive]
    Link {
        /// Which link.
        index: usize,
        /// The end, as it was given.
        end: Vec3,
    },
}

impl LevelError {
    pub(super) fn damaged(place: impl Into<String>, problem: impl Into<String>) -> Self {
        Self::Damaged {
            place: place.into(),
            problem: problem.into(),
        }
    }
}
