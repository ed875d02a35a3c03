//! Snapshots of a fight with its whole world and its scene.

use std::any::{Any, TypeId};
use std::fmt;

use hecs::{Component, Entity, World};

use super::entities::{departed, despawn_if_there, mismatched, refresh_components};
use super::{RestoreError, Snapshot};
use crate::api::{Combat, Simulation};
use crate::base::handles::ObjectId;
use crate::base::scene::Scene;
use crate::base::time::Time;
use crate::sim::{OwnEntities, components};

/// The game's component types that a [`WorldSnapshot`] covers. The crate's own need no naming.
#[derive(Clone, Default)]
#[must_use]
pub struct ComponentTypes {
    /// All empty.
    columns: Vec<Box<dyn Column>>,
}

impl ComponentTypes {
    /// None.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a type.
    pub fn with<T: Component + Clone>(mut self) -> Self {
        let holds_it = |column: &dyn Any| column.type_id() == TypeId::of::<Values<T>>();
        if !self.columns.iter().any(|column| holds_it(&**column)) {
            self.columns.push(Box::new(Values::<T>(Vec::new())));
        }
        self
    }
}

impl fmt::Debug for ComponentTypes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.columns.iter().map(|column| column.name()))
            .finish()
    }
}

/// Every component of one type.
trait Column: Any + Send + Sync {
    fn name(&self) -> &'static str;
    fn copy(&self) -> Box<dyn Column>;
    fn capture(&mut self, world: &World);
    /// The world must already have the right entities.
    fn restore(&self, world: &mut World);
}

impl Clone for Box<dyn Column> {
    fn clone(&self) -> Self {
        self.copy()
    }
}

#[derive(Clone)]
struct Values<T>(Vec<(Entity, T)>);

impl<T: Component + Clone> Column for Values<T> {
    fn name(&self) -> &'static str {
        std::any::type_name::<T>()
    }

    fn copy(&self) -> Box<dyn Column> {
        Box::new(self.clone())
    }

    fn capture(&mut self, world: &World) {
        self.0.clear();
        let mut query = world.query::<(Entity, &T)>();
        self.0
            .extend(query.iter().map(|(entity, value)| (entity, value.clone())));
    }

    fn restore(&self, world: &mut World) {
        for (entity, value) in &self.0 {
            match world.query_one_mut::<&mut T>(*entity) {
                Ok(slot) => slot.clone_from(value),
                Err(_) => {
                    let inserted = world.insert_one(*entity, value.clone());
                    debug_assert!(inserted.is_ok(), "the entities are restored first");
                }
            }
        }
        if world.query_mut::<&T>().into_iter().len() > self.0.len() {
            let mut owners: Vec<Entity> = self.0.iter().map(|&(entity, _)| entity).collect();
            owners.sort_unstable();
            let holders = world.query_mut::<Entity>().with::<&T>().into_iter();
            let others: Vec<Entity> = holders
                .filter(|holder| owners.binary_search(holder).is_err())
                .collect();
            for entity in others {
                let removed = world.remove_one::<T>(entity);
                debug_assert!(removed.is_ok(), "the query has just found it");
            }
        }
    }
}

/// Which entities a world has, and which it will spawn next.
#[derive(Clone, Default)]
struct Population {
    /// By entity id.
    living: Vec<Option<Entity>>,
    count: u32,
    /// The last is used next.
    free: Vec<Entity>,
}

impl Population {
    fn capture(&mut self, world: &World) {
        self.free.clear();
        self.free.extend(world.freelist());
        self.living.clear();
        self.living
            .resize(world.len() as usize + self.free.len(), None);
        self.count = 0;
        for entity in world.query::<Entity>().iter() {
            let at = entity.id() as usize;
            if self.living.len() <= at {
                self.living.resize(at + 1, None);
            }
            self.living[at] = Some(entity);
            self.count += 1;
        }
    }

    fn restore(&self, world: &mut World) {
        world.flush();
        let has = |entity: &Entity| self.living.get(entity.id() as usize) == Some(&Some(*entity));
        let newcomers: Vec<Entity> = world
            .query_mut::<Entity>()
            .into_iter()
            .filter(|entity| !has(entity))
            .collect();
        for entity in newcomers {
            despawn_if_there(world, entity);
        }
        // A world cannot forget an id, so those first used since are queued as if they were new.
        let known = self
            .free
            .iter()
            .map(|free| free.id() + 1)
            .fold(self.living.len() as u32, u32::max);
        let used = world
            .freelist()
            .map(|free| free.id() + 1)
            .fold(known, u32::max);
        if world.len() < self.count {
            // `spawn_at` would search the free list for each.
            let missing: Vec<Entity> = self
                .living
                .iter()
                .flatten()
                .copied()
                .filter(|&entity| !world.contains(entity))
                .collect();
            world.set_freelist(&missing);
            for _ in &missing {
                world.spawn(());
            }
        }
        if used == known {
            return world.set_freelist(&self.free);
        }
        let unused = (known..used)
            .rev()
            .filter_map(|id| Entity::from_bits(1 << 32 | u64::from(id)));
        world.set_freelist(&unused.chain(self.free.iter().copied()).collect::<Vec<_>>());
    }
}

/// A fight at one moment, with its scene, every entity, and the components that the game names.
///
/// Get one from [`Combat::snapshot_world`] or [`Simulation::snapshot`].
#[derive(Clone)]
pub struct WorldSnapshot<S = ()> {
    fight: Snapshot,
    scene: S,
    population: Population,
    columns: Vec<Box<dyn Column>>,
    departed: Vec<ObjectId>,
}

impl<S> WorldSnapshot<S> {
    /// The fight's time when it was taken.
    pub fn time(&self) -> Time {
        self.fight.time()
    }

    fn capture(&mut self, world: &World, own_entities: &OwnEntities) {
        self.population.capture(world);
        self.columns
            .iter_mut()
            .for_each(|column| column.capture(world));
        self.departed = departed(world, &self.fight.state, own_entities);
    }
}

impl<S> fmt::Debug for WorldSnapshot<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldSnapshot")
            .field("time", &self.time())
            .field("entities", &self.population.count)
            .finish_non_exhaustive()
    }
}

impl Combat {
    /// Copies the fight, the scene, the world's entities and their components of the named types.
    ///
    /// Entities that are only reserved are left out, so flush the world first.
    pub fn snapshot_world<S: Clone>(
        &self,
        world: &World,
        scene: &S,
        types: &ComponentTypes,
    ) -> WorldSnapshot<S> {
        let mut snapshot = WorldSnapshot {
            fight: self.snapshot(),
            scene: scene.clone(),
            population: Population::default(),
            columns: types.columns.clone(),
            departed: Vec::new(),
        };
        snapshot.capture(world, &self.out.own_entities);
        snapshot
    }

    /// As [`snapshot_world`](Self::snapshot_world), reusing an old one's memory and its component types.
    pub fn snapshot_world_into<S: Clone>(
        &self,
        world: &World,
        scene: &S,
        snapshot: &mut WorldSnapshot<S>,
    ) {
        self.snapshot_into(&mut snapshot.fight);
        snapshot.scene.clone_from(scene);
        snapshot.capture(world, &self.out.own_entities);
    }

    /// Puts the fight, the scene and the world back as they were, down to the ids of entities yet to be spawned.
    ///
    /// A component whose type was not named stays as it is now, unless its entity was despawned.
    /// Events and debug shapes that came after the snapshot are dropped.
    pub fn restore_world<S: Scene + Clone>(
        &mut self,
        world: &mut World,
        scene: &mut S,
        snapshot: &WorldSnapshot<S>,
    ) -> Result<(), RestoreError> {
        self.check_content(&snapshot.fight)?;
        let mismatched = mismatched(world, self.claim(&snapshot.fight));
        // An unrelated entity would otherwise hand its components to the one whose id it has.
        for (id, entity) in self.usurped(world, &snapshot.fight, &mismatched) {
            if !snapshot.departed.contains(&id) {
                despawn_if_there(world, entity);
            }
        }
        snapshot.population.restore(world);
        for (entity, _) in mismatched {
            components::strip(world, entity);
        }
        snapshot
            .columns
            .iter()
            .for_each(|column| column.restore(world));
        scene.clone_from(&snapshot.scene);
        self.rewind(&snapshot.fight);
        refresh_components(&mut self.open(world, scene).sim, &snapshot.departed);
        Ok(())
    }
}

impl<S: Scene + Clone> Simulation<S> {
    /// As [`Combat::snapshot_world`], with none of the game's components.
    pub fn snapshot(&self) -> WorldSnapshot<S> {
        self.snapshot_with(&ComponentTypes::new())
    }

    /// As [`Combat::snapshot_world`].
    pub fn snapshot_with(&self, types: &ComponentTypes) -> WorldSnapshot<S> {
        self.combat.snapshot_world(&self.world, &self.scene, types)
    }

    /// As [`Combat::snapshot_world_into`].
    pub fn snapshot_into(&self, snapshot: &mut WorldSnapshot<S>) {
        self.combat
            .snapshot_world_into(&self.world, &self.scene, snapshot);
    }

    /// As [`Combat::restore_world`].
    pub fn restore(&mut self, snapshot: &WorldSnapshot<S>) -> Result<(), RestoreError> {
        self.combat
            .restore_world(&mut self.world, &mut self.scene, snapshot)
    }
}
