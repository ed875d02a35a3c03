//! A fight that owns its world and its scene.

use std::time::Duration;

use hecs::{Entity, World};

use super::{Combat, Content, Edit, Error, View};
use crate::base::scene::{Pose, Scene};
use crate::base::time::Time;

/// A [`Combat`] with a [`World`] and a [`Scene`] of its own, for games that do not use hecs, and for tests.
///
/// Input and events go through [`combat`](Self::combat). See the [crate's front page](crate) for an example.
#[non_exhaustive]
pub struct Simulation<S = ()> {
    /// The fight.
    pub combat: Combat,
    /// Its entities.
    pub world: World,
    /// Its space.
    pub scene: S,
}

impl<S: Scene> Simulation<S> {
    /// An empty world for a fight. Give it a [`Combat`], or [`Content`] for the default settings.
    pub fn new(combat: impl Into<Combat>, scene: S) -> Self {
        Self {
            combat: combat.into(),
            world: World::new(),
            scene,
        }
    }

    /// The content that it plays by.
    pub fn content(&self) -> &Content {
        self.combat.content()
    }

    /// As [`Combat::spawn`].
    pub fn spawn(&mut self, name: &str, pose: impl Into<Pose>) -> Result<Entity, Error> {
        self.combat
            .spawn(&mut self.world, &mut self.scene, name, pose)
    }

    /// As [`Combat::step`].
    pub fn step(&mut self) {
        self.combat.step(&mut self.world, &mut self.scene);
    }

    /// As [`Combat::step_by`].
    pub fn step_by(&mut self, length: Time) {
        self.combat
            .step_by(&mut self.world, &mut self.scene, length);
    }

    /// As [`Combat::advance`].
    pub fn advance(&mut self, elapsed: Duration) -> u32 {
        self.combat
            .advance(&mut self.world, &mut self.scene, elapsed)
    }

    /// As [`Combat::edit`].
    pub fn edit(&mut self) -> Edit<'_> {
        self.combat.edit(&mut self.world, &mut self.scene)
    }

    /// As [`Combat::view`].
    pub fn view(&self) -> View<'_> {
        self.combat.view(&self.world, &self.scene)
    }
}

impl<S> std::fmt::Debug for Simulation<S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Simulation")
            .field("combat", &self.combat)
            .finish_non_exhaustive()
    }
}

impl From<Content> for Combat {
    fn from(content: Content) -> Self {
        Self::new(content)
    }
}
