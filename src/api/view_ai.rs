//! What a game reads of trees and senses, and how it directs them.

use glam::Vec3;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use super::edit::{known, sane};
use super::{Content, Edit, Error, View};
use crate::base::handles::ObjectId;
use crate::base::ids::TreeId;
use crate::base::limits::{self, Limit};
use crate::base::time::Time;
use crate::content::TreeNode;
use crate::drivers::ai;

/// Someone whom an actor sees or remembers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Perceived {
    /// Who.
    pub actor: Entity,
    /// Whether the last look found them.
    pub is_seen: bool,
    /// Where they were last seen, heard or felt, if they had a place in the scene.
    pub position: Option<Vec3>,
    /// When that was.
    pub sensed: Time,
}

impl Content {
    /// The `name` of a node that a [trace](super::Combat::set_tree_tracing) mentions, or else its
    /// kind, such as `Select` or `Activate(slash)`.
    pub fn node_name(&self, tree: TreeId, node: u16) -> Option<&str> {
        self.tree_node(tree, node)?.name.as_deref()
    }

    /// The node directly above a traced one. The root has none.
    pub fn node_parent(&self, tree: TreeId, node: u16) -> Option<u16> {
        let parent = |&node: &u16| {
            self.tree_node(tree, node)
                .map(|def| def.parent)
                .filter(|&parent| parent > 0)
        };
        std::iter::successors(parent(&node), parent)
            .find(|&above| self.node_name(tree, above).is_some())
    }

    fn tree_node(&self, tree: TreeId, node: u16) -> Option<&TreeNode> {
        self.defs.ai.trees.get(tree)?.nodes.get(usize::from(node))
    }
}

impl View<'_> {
    /// The tree that an actor is running.
    pub fn tree(&self, actor: Entity) -> Option<TreeId> {
        let reader = self.reader();
        ai::agent_of(reader, reader.state.id_of(actor)?)?.tree
    }

    /// The [names](Content::node_name) of the running nodes, from the root down. A parallel's
    /// background follows its main branch. An agent's own task or service sees nothing here.
    pub fn tree_path(&self, actor: Entity) -> impl Iterator<Item = &str> {
        let reader = self.reader();
        let agent = reader
            .state
            .id_of(actor)
            .and_then(|object| ai::agent_of(reader, object));
        let running =
            agent.and_then(|agent| Some((&agent.frames, reader.defs.ai.trees.get(agent.tree?)?)));
        running.into_iter().flat_map(|(frames, tree)| {
            frames
                .iter()
                .filter_map(|frame| tree.node(frame.node).name.as_deref())
        })
    }

    /// The living actors that an actor sees or remembers, in the order they were spawned.
    pub fn perceived(&self, actor: Entity) -> impl Iterator<Item = Perceived> {
        let reader = self.reader();
        reader
            .state
            .id_of(actor)
            .into_iter()
            .flat_map(move |object| ai::known_to(reader, object))
            .filter_map(move |known| {
                let actor = reader.state.entity_of(known.object)?;
                Some(Perceived {
                    actor,
                    is_seen: known.is_seen,
                    position: known.position,
                    sensed: known.sensed,
                })
            })
    }
}

impl Edit<'_> {
    fn too_deep(&mut self, object: ObjectId) -> Error {
        self.sim.limit_reached(
            Some(object),
            Limit::ExtensionDepth,
            "extensions inside one another",
        );
        Error::Limit
    }

    /// Aborts whatever tree a living actor runs, and starts this one from its root. Its keys stay.
    ///
    /// After a revival the actor runs its template's tree again.
    pub fn start_tree(&mut self, actor: Entity, tree: TreeId) -> Result<(), Error> {
        known(&self.sim.defs.ai.trees, tree)?;
        let object = self.actor(actor)?;
        if !self.sim.state.is_alive(object) {
            return Err(Error::Dead(actor));
        }
        if self.sim.scratch.extension_depth >= limits::EXTENSION_DEPTH {
            return Err(self.too_deep(object));
        }
        self.change(|sim| ai::switch_tree(sim, object, Some(tree)));
        Ok(())
    }

    /// Aborts an actor's tree, if it runs one, as when a player takes it over. Its senses go on.
    ///
    /// Called from the tree's own task, it lands when that task returns.
    pub fn stop_tree(&mut self, actor: Entity) -> Result<(), Error> {
        let object = self.actor(actor)?;
        if self.sim.scratch.extension_depth > limits::EXTENSION_DEPTH {
            return Err(self.too_deep(object));
        }
        self.change(|sim| ai::switch_tree(sim, object, None));
        Ok(())
    }

    /// Makes a noise, which an actor hears within its hearing range times `loudness`.
    ///
    /// One with no maker is heard by every team, and reveals nobody.
    pub fn make_noise(
        &mut self,
        maker: Option<Entity>,
        at: impl Into<Vec3>,
        loudness: f32,
    ) -> Result<(), Error> {
        let maker = maker.map(|maker| self.present(maker)).transpose()?;
        let at = sane(at.into(), "position")?;
        if !loudness.is_finite() {
            return Err(Error::NotFinite("loudness"));
        }
        self.change(|sim| ai::make_noise(sim, maker, at, loudness));
        Ok(())
    }
}
