//! Snapshots of the crate's own state.

use hecs::{Entity, World};

use super::EntityMap;
use super::entities::{self, add_body, despawn_if_there, mismatched, present, refresh_components};
use crate::api::Combat;
use crate::base::events::EventKey;
use crate::base::handles::ObjectId;
use crate::base::scene::Scene;
use crate::sim::Sim;
use crate::sim::{FightId, components};
use crate::state::State;

/// A fight at one moment, without its world or its scene. Get one from [`Combat::snapshot`].
#[derive(Clone)]
pub struct Snapshot {
    pub(super) state: State,
    content: u64,
    /// The fight that it was taken from.
    origin: FightId,
    /// How many events were waiting to be drained, and the last of them.
    undrained: Option<(usize, EventKey)>,
}

impl Snapshot {
    /// The fight's time when it was taken.
    pub fn time(&self) -> crate::base::time::Time {
        self.state.now
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Snapshot")
            .field("time", &self.time())
            .finish_non_exhaustive()
    }
}

/// Why a snapshot was not restored. Nothing was changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RestoreError {
    /// The snapshot was taken with other content, perhaps before a reload. A save can cross that gap.
    #[error("the snapshot was taken with other content")]
    OtherContent,
    /// The game made this entity and attached it, so the game must bring it back first.
    #[error("entity {0:?} is the game's own, and is in the snapshot but not in the world")]
    MissingEntity(Entity),
}

impl Combat {
    /// Copies the crate's state, with any queued input.
    ///
    /// It does not see the world, so after despawning an entity of the fight, step or edit first.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            state: self.state.clone(),
            content: self.content.hash(),
            origin: self.out.own_entities.fight(),
            undrained: self.last_undrained(),
        }
    }

    /// As [`snapshot`](Self::snapshot), reusing an old one's memory.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        snapshot.state.clone_from(&self.state);
        snapshot.content = self.content.hash();
        snapshot.origin = self.out.own_entities.fight();
        snapshot.undrained = self.last_undrained();
    }

    /// Puts the fight back as it was. The game restores its own entities and its scene first.
    ///
    /// Entities that the crate has spawned since are despawned, and those that it spawned and are
    /// gone come back. One whose id the game has reused gets another, and only those are in the map.
    /// Events and debug shapes that came after the snapshot are dropped.
    pub fn restore(
        &mut self,
        world: &mut World,
        scene: &mut dyn Scene,
        snapshot: &Snapshot,
    ) -> Result<EntityMap, RestoreError> {
        self.check_content(snapshot)?;
        let lost = present(&snapshot.state)
            .find(|(_, object)| object.is_attached && !world.contains(object.entity));
        if let Some((_, object)) = lost {
            return Err(RestoreError::MissingEntity(object.entity));
        }
        let mismatched = mismatched(world, self.claim(snapshot));
        let usurped = self.usurped(world, snapshot, &mismatched);
        self.remove_mismatched(world, scene, &snapshot.state, mismatched);
        self.rewind(snapshot);
        let mut edit = self.open(world, scene);
        let moved = respawn_missing(&mut edit.sim, usurped);
        refresh_components(&mut edit.sim, &[]);
        Ok(moved)
    }

    pub(super) fn check_content(&self, snapshot: &Snapshot) -> Result<(), RestoreError> {
        (snapshot.content == self.content.hash())
            .then_some(())
            .ok_or(RestoreError::OtherContent)
    }

    pub(super) fn claim<'a>(&'a self, snapshot: &'a Snapshot) -> entities::Claim<'a> {
        entities::Claim {
            own_entities: &self.out.own_entities,
            origin: &snapshot.origin,
            state: &snapshot.state,
        }
    }

    /// As [`entities::usurped`], without a search when the world agrees with the snapshot.
    pub(super) fn usurped(
        &self,
        world: &World,
        snapshot: &Snapshot,
        mismatched: &[(Entity, ObjectId)],
    ) -> Vec<(ObjectId, Entity)> {
        if mismatched.is_empty()
            && self
                .out
                .own_entities
                .is_complete(world, snapshot.state.index.present)
        {
            return Vec::new();
        }
        entities::usurped(world, self.claim(snapshot), &self.out.detached)
    }

    fn last_undrained(&self) -> Option<(usize, EventKey)> {
        Some((self.out.events.len(), self.out.events.last()?.key))
    }

    /// Takes the snapshot's state, and drops what was put out after it.
    pub(super) fn rewind(&mut self, snapshot: &Snapshot) {
        let buffers = std::mem::take(&mut self.state.ai.buffers);
        self.state.clone_from(&snapshot.state);
        self.state.ai.buffers = buffers;
        self.state.ai.buffers.rosters.clear();
        let out = &mut self.out;
        let now = snapshot.state.now;
        let is_waiting = |&(count, key): &(usize, EventKey)| {
            out.events
                .get(count - 1)
                .is_some_and(|event| event.key == key)
        };
        let kept = snapshot
            .undrained
            .filter(is_waiting)
            .map_or(0, |(count, _)| count);
        out.events.truncate(kept);
        if kept < out.event_capacity {
            out.dropped_events = 0;
        }
        out.has_dropped_input = false;
        out.shapes.retain(|shape| shape.from < now);
    }

    /// Takes out of the fight every entity that has no part, or another part, in `state`.
    fn remove_mismatched(
        &self,
        world: &mut World,
        scene: &mut dyn Scene,
        state: &State,
        mismatched: Vec<(Entity, ObjectId)>,
    ) {
        for (entity, id) in mismatched {
            if state
                .id_of(entity)
                .is_some_and(|id| state.present(id).is_some())
            {
                components::strip(world, entity);
                continue;
            }
            entities::leave_scene(world, scene, entity);
            if self
                .state
                .objects
                .get(id)
                .is_some_and(|object| !object.is_attached)
            {
                despawn_if_there(world, entity);
            } else {
                components::strip(world, entity);
            }
        }
    }
}

/// Spawns an entity for each object that has lost its own, under the same id if that is free.
fn respawn_missing(sim: &mut Sim<'_>, usurped: Vec<(ObjectId, Entity)>) -> EntityMap {
    let mut missing: Vec<(ObjectId, Entity)> = present(sim.state)
        .map(|(id, object)| (id, object.entity))
        .filter(|&(_, entity)| !sim.world.contains(entity))
        .collect();
    missing.extend(usurped);
    if missing.is_empty() {
        return EntityMap::default();
    }
    sim.world.flush();
    let mut taken: Vec<u32> = sim
        .world
        .archetypes()
        .flat_map(|archetype| archetype.ids())
        .copied()
        .collect();
    taken.sort_unstable();
    let (displaced, free): (Vec<_>, Vec<_>) =
        (missing.into_iter()).partition(|(_, entity)| taken.binary_search(&entity.id()).is_ok());
    for &(_, entity) in &free {
        sim.world.spawn_at(entity, ());
    }
    let mut moved = Vec::new();
    for (id, earlier) in displaced {
        let pose = sim.scene.pose(sim.world, earlier);
        sim.scene.remove_body(sim.world, earlier);
        if sim.state.objects[id].zone().is_some() {
            sim.scene.remove_barrier(sim.world, earlier);
        }
        sim.add_components(id, None);
        moved.extend(sim.state.entity_of(id).map(|now| (earlier, now)));
        add_body(sim, id, pose);
    }
    for (id, entity) in free {
        if sim.scene.pose(sim.world, entity).is_none() {
            add_body(sim, id, None);
        }
    }
    EntityMap::new(moved)
}
