//! Target-data handles: what a target actor found.

use glam::Vec3;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::base::handles::ObjectId;
use crate::base::ids::TagId;
use crate::base::shared::Shared;

/// One entry of a [`TargetData`]. `A` is how it names an actor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Target<A = Entity> {
    /// What a ray, a sweep or a projectile touched.
    #[non_exhaustive]
    Hit {
        /// Who was hit, or `None` for a wall.
        actor: Option<A>,
        /// Where.
        point: Vec3,
        /// The unit normal of the surface there.
        normal: Vec3,
        /// How far the trace had gone.
        distance: f32,
        /// Read it with [`Target::tags`].
        #[doc(hidden)]
        tags: [Option<TagId>; 2],
    },
    /// An actor, as an area finds them.
    Actor(A),
    /// A place, and where it was chosen from.
    #[non_exhaustive]
    Location {
        /// Where the aim began.
        start: Vec3,
        /// The place.
        end: Vec3,
    },
}

impl<A: Copy> Target<A> {
    /// A hit with no tags.
    pub fn hit(actor: Option<A>, distance: f32, point: Vec3, normal: Vec3) -> Self {
        Self::Hit {
            actor,
            point,
            normal,
            distance,
            tags: [None; 2],
        }
    }

    /// The place `end`, chosen from `start`.
    pub fn location(start: Vec3, end: Vec3) -> Self {
        Self::Location { start, end }
    }

    /// The actor that it names, if any.
    #[inline]
    pub fn actor(&self) -> Option<A> {
        match *self {
            Self::Hit { actor, .. } => actor,
            Self::Actor(actor) => Some(actor),
            Self::Location { .. } => None,
        }
    }

    /// The point of a hit, or the end of a location.
    #[inline]
    pub fn point(&self) -> Option<Vec3> {
        match *self {
            Self::Hit { point, .. } | Self::Location { end: point, .. } => Some(point),
            Self::Actor(_) => None,
        }
    }

    /// The tags that the scene gave a hit.
    pub fn tags(&self) -> impl Iterator<Item = TagId> + use<A> {
        let tags = match *self {
            Self::Hit { tags, .. } => tags,
            _ => [None; 2],
        };
        tags.into_iter().flatten()
    }

    /// Names the actor another way. A bare actor with no such name is dropped.
    pub(crate) fn renamed<B>(self, rename: impl FnOnce(A) -> Option<B>) -> Option<Target<B>> {
        Some(match self {
            Self::Hit {
                actor,
                point,
                normal,
                distance,
                tags,
            } => Target::Hit {
                actor: actor.and_then(rename),
                point,
                normal,
                distance,
                tags,
            },
            Self::Actor(actor) => Target::Actor(rename(actor)?),
            Self::Location { start, end } => Target::Location { start, end },
        })
    }
}

/// A target as running state keeps it.
pub(crate) type Found = Target<ObjectId>;

/// A target-data handle: an ordered list of hits, actors and locations. A miss is an empty one.
///
/// It is cheap to clone. Make one by collecting [`Target`]s.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TargetData(pub(crate) Shared<Target>);

impl TargetData {
    /// The entries, in order.
    pub fn as_slice(&self) -> &[Target] {
        &self.0
    }

    /// The actors that it names, in order.
    pub fn actors(&self) -> impl Iterator<Item = Entity> + '_ {
        self.0.iter().filter_map(Target::actor)
    }

    /// How many entries it has.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it is a miss.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl FromIterator<Target> for TargetData {
    fn from_iter<I: IntoIterator<Item = Target>>(targets: I) -> Self {
        Self(targets.into_iter().collect())
    }
}
