//! Snapshots of the crate's own state.

use hecs::{Entity, World};

use super::EntityMap;
use crate::combat::Combat;
use crate::components::{self, Combatant};
use crate::events::EventKey;
use crate::handles::ThingId;
use crate::scene::{Channels, Pose, Scene};
use crate::sim::{Sim, Stale};
use crate::state::{Life, State, Thing};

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
    pub fn time(&self) -> crate::Time {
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
        if let Some((_, thing)) = lost {
            return Err(RestoreError::MissingEntity(thing.entity.0));
        }
        self.dismiss_strangers(world, scene, &snapshot.state);
        self.rewind(snapshot);
        let mut edit = self.open(world, scene);
        let moved = edit.sim.bring_back();
        edit.sim.show_everything(&[]);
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
                .things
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

pub(super) fn present(state: &State) -> impl Iterator<Item = (ThingId, &Thing)> {
    state
        .things
        .iter()
        .filter(|(_, thing)| thing.life != Life::Gone)
}

/// The entities whose components disagree with `state`, oldest first.
pub(super) fn strangers(world: &mut World, state: &State) -> Vec<(Entity, ThingId)> {
    let belongs = |entity, it: &Combatant| {
        (state.present(it.id))
            .is_some_and(|thing| thing.entity.0 == entity && thing.template == it.template())
    };
    let mut strangers: Vec<_> = (world.query_mut::<(Entity, &Combatant)>().into_iter())
        .filter(|&(entity, it)| !belongs(entity, it))
        .map(|(entity, it)| (entity, it.id))
        .collect();
    strangers.sort_unstable_by_key(|&(_, id)| id);
    strangers
}

/// The things whose entities the game has despawned or stripped, which the next step will notice.
pub(super) fn departed(world: &World, state: &State) -> Vec<ThingId> {
    let holders = world.archetypes().filter(|it| it.has::<Combatant>());
    if holders.map(hecs::Archetype::len).sum::<u32>() == state.index.present {
        return Vec::new();
    }
    let has_left = |(id, thing): &(ThingId, &Thing)| {
        !world
            .get::<&Combatant>(thing.entity.0)
            .is_ok_and(|it| it.id == *id)
    };
    present(state).filter(has_left).map(|(id, _)| id).collect()
}

impl Sim<'_> {
    /// Spawns an entity for each thing that has lost its own, under the same id if that is free.
    fn bring_back(&mut self) -> EntityMap {
        let missing: Vec<(ThingId, Entity)> = present(self.state)
            .map(|(id, thing)| (id, thing.entity.0))
            .filter(|&(_, entity)| !self.world.contains(entity))
            .collect();
        if missing.is_empty() {
            return EntityMap::default();
        }
        self.world.flush();
        let mut taken: Vec<u32> = self
            .world
            .archetypes()
            .flat_map(|it| it.ids())
            .copied()
            .collect();
        taken.sort_unstable();
        let (displaced, free): (Vec<_>, Vec<_>) = (missing.into_iter())
            .partition(|(_, entity)| taken.binary_search(&entity.id()).is_ok());
        for &(_, entity) in &free {
            self.world.spawn_at(entity, ());
        }
        let mut moved = Vec::new();
        for (id, earlier) in displaced {
            let pose = self.scene.pose(self.world, earlier);
            self.scene.remove_body(self.world, earlier);
            self.embody(id, None);
            moved.extend(self.state.entity_of(id).map(|now| (earlier, now)));
            self.give_body(id, pose);
        }
        for (id, entity) in free {
            if self.scene.pose(self.world, entity).is_none() {
                self.give_body(id, None);
            }
        }
        EntityMap::new(moved)
    }

    /// Puts an actor in the scene: without a pose, where it was spawned.
    pub(super) fn give_body(&mut self, id: ThingId, pose: Option<Pose>) -> Option<()> {
        let thing = self.state.present(id)?;
        let (entity, body) = (
            thing.entity.0,
            self.defs.templates[thing.template].actor()?.body(),
        );
        self.scene
            .add_body(self.world, entity, body, pose.unwrap_or(thing.home));
        if thing.life == Life::Dead {
            self.scene
                .set_channels(self.world, entity, Channels::empty());
        }
        Some(())
    }

    /// Gives every thing but the `departed` its components, and has them all filled in afresh.
    pub(super) fn show_everything(&mut self, departed: &[ThingId]) {
        let is_whole = departed.is_empty() && self::departed(self.world, self.state).is_empty();
        for slot in 0..self.state.things.slot_count() {
            let Some(id) = self.state.things.handle_at(slot) else {
                continue;
            };
            let Some(entity) = self.state.present(id).map(|thing| thing.entity.0) else {
                continue;
            };
            if is_whole {
                self.mark_stale(id, Stale(u64::MAX));
            } else if departed.contains(&id) {
                components::strip(self.world, entity);
            } else if self.world.satisfies::<&Combatant>(entity) {
                self.mark_stale(id, Stale(u64::MAX));
            } else {
                self.embody(id, Some(entity));
            }
        }
    }
}
