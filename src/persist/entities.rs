//! Keeps a world's entities and a scene's bodies in line with state that has been replaced.

use hecs::{Entity, World};

use crate::base::handles::ObjectId;
use crate::base::scene::{Channels, Pose, Scene};
use crate::base::tags::Tags;
use crate::sim::components::{self, Combatant};
use crate::sim::{Dirty, FightId, OwnEntities, Sim};
use crate::state::{Life, Object, State};

/// The entities of a snapshot or a save that now go by another id.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EntityMap {
    /// Sorted by the earlier entity.
    pairs: Vec<(Entity, Entity)>,
}

impl EntityMap {
    pub(super) fn new(mut pairs: Vec<(Entity, Entity)>) -> Self {
        pairs.sort_unstable();
        Self { pairs }
    }

    /// What `earlier` has become, if it is listed.
    pub fn get(&self, earlier: Entity) -> Option<Entity> {
        let at = self.pairs.binary_search_by_key(&earlier, |pair| pair.0);
        Some(self.pairs[at.ok()?].1)
    }

    /// Each earlier entity, with what it has become.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Entity, Entity)> + '_ {
        self.pairs.iter().copied()
    }

    /// Whether nothing is listed.
    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }
}

/// The objects that have not been despawned.
pub(super) fn present(state: &State) -> impl Iterator<Item = (ObjectId, &Object)> {
    state
        .objects
        .iter()
        .filter(|(_, object)| object.life != Life::Despawned)
}

/// Whose entities a restore may take over, or take out of the fight.
#[derive(Clone, Copy)]
pub(super) struct Claim<'a> {
    pub own_entities: &'a OwnEntities,
    /// The fight that the snapshot was taken from, which may be another.
    pub origin: &'a FightId,
    pub state: &'a State,
}

impl Claim<'_> {
    /// The entities of other fights are left alone, unless that fight is gone and the snapshot has them.
    fn covers(&self, entity: Entity, combatant: &Combatant) -> bool {
        self.own_entities.owns(combatant)
            || combatant.membership.is_of(self.origin)
            || combatant.membership.is_abandoned() && self.state.id_of(entity).is_some()
    }
}

/// The entities whose components disagree with the snapshot, oldest first.
pub(super) fn mismatched(world: &mut World, claim: Claim<'_>) -> Vec<(Entity, ObjectId)> {
    let belongs = |entity, combatant: &Combatant| {
        let object = claim.state.present(combatant.id());
        claim.own_entities.owns(combatant)
            && object.is_some_and(|object| {
                object.entity == entity && object.template == combatant.template()
            })
    };
    let combatants = world.query_mut::<(Entity, &Combatant)>().into_iter();
    let mut mismatched: Vec<_> = combatants
        .filter(|&(entity, combatant)| {
            !belongs(entity, combatant) && claim.covers(entity, combatant)
        })
        .map(|(entity, combatant)| (entity, combatant.id()))
        .collect();
    mismatched.sort_unstable_by_key(|&(_, id)| id);
    mismatched
}

/// The objects whose entities the game has despawned or stripped, which the next step will notice.
pub(super) fn departed(world: &World, state: &State, own_entities: &OwnEntities) -> Vec<ObjectId> {
    if own_entities.is_complete(world, state.index.present) {
        return Vec::new();
    }
    let has_left =
        |(id, object): &(ObjectId, &Object)| !own_entities.has(world, object.entity, *id);
    present(state).filter(has_left).map(|(id, _)| id).collect()
}

/// The objects that the crate spawned, and whose entity's id is now that of an unrelated entity.
///
/// `World::clear` starts generations again, so an id does not prove that an entity is the same one.
/// It is if it has this fight's components, or was `detached` with them.
pub(super) fn usurped(
    world: &World,
    claim: Claim<'_>,
    detached: &[Entity],
) -> Vec<(ObjectId, Entity)> {
    let spawned = present(claim.state).filter(|(_, object)| !object.is_attached);
    let is_unrelated = |&(_, entity): &(ObjectId, Entity)| {
        world
            .entity(entity)
            .is_ok_and(|found| match found.get::<&Combatant>() {
                Some(combatant) => !claim.covers(entity, &combatant),
                None => !found.has::<Tags>() && !detached.contains(&entity),
            })
    };
    spawned
        .map(|(id, object)| (id, object.entity))
        .filter(is_unrelated)
        .collect()
}

/// The game, or a rule that a migration ran, may have despawned it already.
pub(super) fn despawn_if_there(world: &mut World, entity: Entity) {
    _ = world.despawn(entity);
}

/// Takes out of the scene whatever the fight put there for an entity. An actor's barrier is the game's.
pub(super) fn leave_scene(world: &mut World, scene: &mut dyn Scene, entity: Entity) {
    scene.remove_body(world, entity);
    if world.satisfies::<&components::Zone>(entity) {
        scene.remove_barrier(world, entity);
    }
}

/// Events may still name a despawned actor, so it needs an entity that is nobody else's.
pub(super) fn name_ghost(sim: &mut Sim<'_>, id: ObjectId) {
    let entity = sim.world.spawn(());
    despawn_if_there(sim.world, entity);
    if let Some(ghost) = sim.state.objects.get_mut(id) {
        ghost.entity = entity;
    }
    sim.state.refresh_header(id);
}

/// Puts an actor in the scene: without a pose, where it was spawned. A zone has at most a barrier.
pub(super) fn add_body(sim: &mut Sim<'_>, id: ObjectId, pose: Option<Pose>) {
    let Some(object) = sim.state.present(id) else {
        debug_assert!(false, "a despawned object was given a body");
        return;
    };
    let Some(actor) = sim.defs.templates[object.template].actor() else {
        return crate::rules::spawns::place_barrier(sim, id);
    };
    sim.scene.add_body(
        sim.world,
        object.entity,
        actor.body(),
        pose.unwrap_or(object.home),
    );
    if object.life == Life::Dead {
        sim.scene
            .set_channels(sim.world, object.entity, Channels::empty());
    }
    sim.note_body_added(id);
}

/// Gives every object but the `departed` its components, and has them all filled in afresh.
pub(super) fn refresh_components(sim: &mut Sim<'_>, departed: &[ObjectId]) {
    let is_whole = departed.is_empty()
        && sim
            .out
            .own_entities
            .is_complete(sim.world, sim.state.index.present);
    for slot in 0..sim.state.objects.slot_count() {
        let Some(id) = sim.state.objects.handle_at(slot) else {
            continue;
        };
        let Some(entity) = sim.state.present(id).map(|object| object.entity) else {
            continue;
        };
        if departed.contains(&id) {
            components::strip(sim.world, entity);
        } else if is_whole || sim.out.own_entities.has(sim.world, entity, id) {
            sim.mark_dirty(id, Dirty(u64::MAX));
        } else {
            sim.add_components(id, Some(entity));
        }
    }
}
