//! The obstacles that come and go.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3};
use hecs::Entity;

use super::area::Area;
use super::layout::{Layout, MAX_AGENT_SIZES};
use super::navmesh::{Cuts, NavMesh, Walkable};
use super::solid::Solid;
use crate::base::fnv::Fnv;
use crate::base::scene::{Channels, Pose, Shape};
use crate::base::terrain::Barrier;

/// Every query goes through them all.
const MAX_BARRIERS: usize = 1024;

/// A barrier and where it is.
#[derive(Clone, Copy)]
pub(super) struct Standing {
    pub entity: Entity,
    pub barrier: Barrier,
    pub pose: Pose,
    pub solid: Solid,
    area: Area,
    /// A hash of its shape and place if it blocks walking, and otherwise 0.
    stamp: u64,
}

#[derive(Default)]
pub(super) struct Barriers {
    standing: Vec<Standing>,
    /// The sum of their stamps, which is the same in any order.
    stamp: u64,
    /// What they cut out of each agent size's mesh, worked out when a path first needs it.
    /// It is `None` while none blocks walking.
    cuts: Option<Arc<[OnceLock<Cuts>; MAX_AGENT_SIZES]>>,
}

impl Barriers {
    pub fn iter(&self) -> impl Iterator<Item = &Standing> {
        self.standing.iter()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.standing.is_empty()
    }

    pub fn stamp(&self) -> u64 {
        self.stamp
    }

    #[inline]
    pub fn any_blocks_walking(&self) -> bool {
        self.cuts.is_some()
    }

    /// Returns false, and changes nothing, if there are too many. The numbers must be in range.
    pub fn set(&mut self, layout: &Layout, entity: Entity, barrier: Barrier, pose: Pose) -> bool {
        let center = layout.to_map(pose.position);
        let facing = layout.ground(pose.facing);
        let (solid, size) = match barrier.shape {
            Shape::Sphere { radius } => (
                Solid::capsule(center, radius.into(), 0.0),
                DVec3::new(radius.into(), -1.0, -1.0),
            ),
            Shape::Box {
                length,
                width,
                height,
            } => {
                let size = DVec3::new(length.into(), width.into(), height.into());
                let column = Solid::rectangle(center.truncate(), facing, size.truncate());
                let half = size.z / 2.0;
                (column.spanning(center.z - half, center.z + half), size)
            }
        };
        let blocks_walking = barrier.channels.contains(Channels::MOVEMENT);
        let numbers = [center, size, solid.axis().extend(0.0)];
        let new = Standing {
            entity,
            barrier,
            pose,
            solid,
            area: solid.area(),
            stamp: if blocks_walking { hash(numbers) } else { 0 },
        };
        let old_stamp = match self.row(entity) {
            Some(row) => std::mem::replace(&mut self.standing[row], new).stamp,
            None if self.standing.len() == MAX_BARRIERS => return false,
            None => {
                self.standing.push(new);
                0
            }
        };
        self.restamp(old_stamp, new.stamp);
        true
    }

    pub fn remove(&mut self, entity: Entity) {
        if let Some(row) = self.row(entity) {
            let removed = self.standing.swap_remove(row);
            self.restamp(removed.stamp, 0);
        }
    }

    fn row(&self, entity: Entity) -> Option<usize> {
        self.standing.iter().position(|it| it.entity == entity)
    }

    fn restamp(&mut self, gone: u64, come: u64) {
        if gone != come {
            self.stamp = self.stamp.wrapping_sub(gone).wrapping_add(come);
            let blocks_walking = self.standing.iter().any(|it| it.stamp != 0);
            self.cuts = blocks_walking.then(Arc::default);
        }
    }

    /// At least those on `channels` that come within `margin` of a line, in no fixed order.
    #[inline(always)]
    pub fn along(
        &self,
        [from, to]: [DVec2; 2],
        margin: f64,
        channels: Channels,
    ) -> impl Iterator<Item = &Standing> {
        self.standing.iter().filter(move |it| {
            it.barrier.channels.intersects(channels)
                && it.area.meets(&Area::between(from, to).grown(margin))
        })
    }

    /// What they leave of the mesh of the agent size with this index. `body` is the heights that
    /// such an agent takes up, measured from the mesh.
    pub fn walkable<'a>(&'a self, size: usize, mesh: &'a NavMesh, body: [f64; 2]) -> Walkable<'a> {
        let Some(cuts) = &self.cuts else {
            return mesh.uncut();
        };
        mesh.with(cuts[size].get_or_init(|| {
            // In an order that neither history nor entities' ids decide.
            let mut blockers: Vec<&Standing> = self.iter().filter(|it| it.stamp != 0).collect();
            blockers.sort_unstable_by_key(|it| it.stamp);
            let solids: Vec<Solid> = blockers.iter().map(|it| it.solid).collect();
            Cuts::new(mesh, &solids, body)
        }))
    }
}

/// Never 0.
fn hash(vectors: [DVec3; 3]) -> u64 {
    let mut hash = Fnv::default();
    for number in vectors.into_iter().flat_map(|vector| vector.to_array()) {
        hash.number(number.to_bits());
    }
    hash.finish().max(1)
}

impl Clone for Barriers {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.standing.clone_from(&source.standing);
        self.stamp = source.stamp;
        self.cuts.clone_from(&source.cuts);
    }
}
