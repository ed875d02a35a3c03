//! The game's scene as a preview has it: it answers as the real one does, and nothing in it moves.

use std::cell::Cell;

use glam::Vec3;
use hecs::{Entity, World};

use crate::base::scene::{Channels, Pose, Scene, SceneHit, Shape, Up};
use crate::base::terrain::Agent;
use crate::sim::Reader;

/// The calls that would change a scene keep their defaults, which do nothing.
pub(super) struct FrozenScene<'a> {
    scene: &'a dyn Scene,
    /// Each question goes to this world, and not to the preview's empty one.
    world: &'a World,
    /// Set by a search for bodies, which may find one that has not been copied.
    has_searched: &'a Cell<bool>,
}

impl<'a> FrozenScene<'a> {
    pub fn new(fight: Reader<'a>, has_searched: &'a Cell<bool>) -> Self {
        Self {
            scene: fight.scene,
            world: fight.scene.real_world().unwrap_or(fight.world),
            has_searched,
        }
    }

    fn note_search(&self, channels: Channels) {
        if channels != Channels::WALLS {
            self.has_searched.set(true);
        }
    }
}

impl Scene for FrozenScene<'_> {
    fn real_world(&self) -> Option<&World> {
        Some(self.world)
    }

    fn up(&self) -> Up {
        self.scene.up()
    }

    fn pose(&self, _: &World, entity: Entity) -> Option<Pose> {
        self.scene.pose(self.world, entity)
    }

    fn overlap(
        &self,
        _: &World,
        shape: Shape,
        pose: Pose,
        channels: Channels,
        out: &mut Vec<Entity>,
    ) {
        self.note_search(channels);
        self.scene.overlap(self.world, shape, pose, channels, out);
    }

    fn sweep(
        &self,
        _: &World,
        from: Vec3,
        to: Vec3,
        radius: f32,
        channels: Channels,
        out: &mut Vec<SceneHit>,
    ) {
        self.note_search(channels);
        self.scene
            .sweep(self.world, from, to, radius, channels, out);
    }

    fn ray(&self, _: &World, from: Vec3, to: Vec3, channels: Channels, out: &mut Vec<SceneHit>) {
        self.note_search(channels);
        self.scene.ray(self.world, from, to, channels, out);
    }

    fn nearest_point(&self, _: &World, entity: Entity, point: Vec3) -> Option<Vec3> {
        self.scene.nearest_point(self.world, entity, point)
    }

    fn project(&self, _: &World, point: Vec3, reach: f32) -> Option<Vec3> {
        self.scene.project(self.world, point, reach)
    }

    fn find_path(&self, _: &World, from: Vec3, to: Vec3, out: &mut Vec<Vec3>) -> bool {
        self.scene.find_path(self.world, from, to, out)
    }

    fn nearest_reachable(&self, _: &World, agent: Agent, from: Vec3, to: Vec3) -> Option<Vec3> {
        self.scene.nearest_reachable(self.world, agent, from, to)
    }

    fn has_floors(&self) -> bool {
        self.scene.has_floors()
    }

    fn floor_under(&self, _: &World, point: Vec3, reach: f32) -> Option<Vec3> {
        self.scene.floor_under(self.world, point, reach)
    }

    fn is_grounded(&self, _: &World, entity: Entity) -> bool {
        self.scene.is_grounded(self.world, entity)
    }
}
