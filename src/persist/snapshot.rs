//! Snapshots of the crate's own state.

use hecs::{Entity, World};

use super::EntityMap;
use crate::api::Combat;
use crate::base::events::EventKey;
use crate::base::handles::ObjectId;
use crate::base::scene::{Channels, Pose, Scene};
use crate::sim::components::{self, Combatant};
use crate::sim::{Dirty, Sim};
use crate::state::{Life, Object, State};

/// A fight at one moment, without its world or its scene. Get one from [`Combat::snapshot`].
#[derive(Clone)]
pub struct Snapshot {
    pub(super) state: State,
    content: u64,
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
            undrained: self.last_undrained(),
        }
    }

    /// As [`snapshot`](Self::snapshot), reusing an old one's memory.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        snapshot.state.clone_from(&self.state);
        snapshot.content = self.content.hash();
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
            .find(|(_, it)| it.is_attached.0 && !world.contains(it.entity.0));
        if let Some((_, object)) = lost {
            return Err(RestoreError::MissingEntity(object.entity.0));
        }
        self.dismiss_strangers(world, scene, &snapshot.state);
        self.rewind(snapshot);
        let mut edit = self.open(world, scene);
        let moved = bring_back(&mut edit.sim);
        show_everything(&mut edit.sim, &[]);
        Ok(moved)
    }

    pub(super) fn check_content(&self, snapshot: &Snapshot) -> Result<(), RestoreError> {
        (snapshot.content == self.content.hash())
            .then_some(())
            .ok_or(RestoreError::OtherContent)
    }

    fn last_undrained(&self) -> Option<(usize, EventKey)> {
        Some((self.out.events.len(), self.out.events.last()?.key))
    }

    /// Takes the snapshot's state, and drops what was put out after it.
    pub(super) fn rewind(&mut self, snapshot: &Snapshot) {
        let buffers = std::mem::take(&mut self.state.ai.buffers);
        self.state.clone_from(&snapshot.state);
        self.state.ai.buffers = buffers;
        let (out, now) = (&mut self.out, snapshot.state.now);
        let is_waiting = |&(count, key): &(usize, EventKey)| {
            out.events.get(count - 1).is_some_and(|it| it.key == key)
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
    pub(super) fn dismiss_strangers(
        &self,
        world: &mut World,
        scene: &mut dyn Scene,
        state: &State,
    ) {
        let strangers = strangers(world, state);
        for (entity, id) in strangers {
            if state
                .id_of(entity)
                .is_some_and(|id| state.present(id).is_some())
            {
                components::strip(world, entity);
                continue;
            }
            scene.remove_body(world, entity);
            if self
                .state
                .objects
                .get(id)
                .is_some_and(|it| !it.is_attached.0)
            {
                _ = world.despawn(entity);
            } else {
                components::strip(world, entity);
            }
        }
    }
}

pub(super) fn present(state: &State) -> impl Iterator<Item = (ObjectId, &Object)> {
    state
        .objects
        .iter()
        .filter(|(_, object)| object.life != Life::Despawned)
}

/// The entities whose components disagree with `state`, oldest first.
pub(super) fn strangers(world: &mut World, state: &State) -> Vec<(Entity, ObjectId)> {
    let belongs = |entity, it: &Combatant| {
        (state.present(it.id))
            .is_some_and(|object| object.entity.0 == entity && object.template == it.template())
    };
    let mut strangers: Vec<_> = (world.query_mut::<(Entity, &Combatant)>().into_iter())
        .filter(|&(entity, it)| !belongs(entity, it))
        .map(|(entity, it)| (entity, it.id))
        .collect();
    strangers.sort_unstable_by_key(|&(_, id)| id);
    strangers
}

/// The objects whose entities the game has despawned or stripped, which the next step will notice.
pub(super) fn departed(world: &World, state: &State) -> Vec<ObjectId> {
    let holders = world.archetypes().filter(|it| it.has::<Combatant>());
    if holders.map(hecs::Archetype::len).sum::<u32>() == state.index.present {
        return Vec::new();
    }
    let has_left = |(id, object): &(ObjectId, &Object)| {
        !world
            .get::<&Combatant>(object.entity.0)
            .is_ok_and(|it| it.id == *id)
    };
    present(state).filter(has_left).map(|(id, _)| id).collect()
}

/// Spawns an entity for each object that has lost its own, under the same id if that is free.
fn bring_back(sim: &mut Sim<'_>) -> EntityMap {
    let missing: Vec<(ObjectId, Entity)> = present(sim.state)
        .map(|(id, object)| (id, object.entity.0))
        .filter(|&(_, entity)| !sim.world.contains(entity))
        .collect();
    if missing.is_empty() {
        return EntityMap::default();
    }
    sim.world.flush();
    let mut taken: Vec<u32> = sim
        .world
        .archetypes()
        .flat_map(|it| it.ids())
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
        sim.add_components(id, None);
        moved.extend(sim.state.entity_of(id).map(|now| (earlier, now)));
        give_body(sim, id, pose);
    }
    for (id, entity) in free {
        if sim.scene.pose(sim.world, entity).is_none() {
            give_body(sim, id, None);
        }
    }
    EntityMap::new(moved)
}

/// Puts an actor in the scene: without a pose, where it was spawned.
pub(super) fn give_body(sim: &mut Sim<'_>, id: ObjectId, pose: Option<Pose>) -> Option<()> {
    let object = sim.state.present(id)?;
    let (entity, body) = (
        object.entity.0,
        sim.defs.templates[object.template].actor()?.body(),
    );
    sim.scene
        .add_body(sim.world, entity, body, pose.unwrap_or(object.home));
    if object.life == Life::Dead {
        sim.scene.set_channels(sim.world, entity, Channels::empty());
    }
    Some(())
}

/// Gives every object but the `departed` its components, and has them all filled in afresh.
pub(super) fn show_everything(sim: &mut Sim<'_>, departed: &[ObjectId]) {
    let is_whole = departed.is_empty() && self::departed(sim.world, sim.state).is_empty();
    for slot in 0..sim.state.objects.slot_count() {
        let Some(id) = sim.state.objects.handle_at(slot) else {
            continue;
        };
        let Some(entity) = sim.state.present(id).map(|object| object.entity.0) else {
            continue;
        };
        if is_whole {
            sim.mark_dirty(id, Dirty(u64::MAX));
        } else if departed.contains(&id) {
            components::strip(sim.world, entity);
        } else if sim.world.satisfies::<&Combatant>(entity) {
            sim.mark_dirty(id, Dirty(u64::MAX));
        } else {
            sim.add_components(id, Some(entity));
        }
    }
}
