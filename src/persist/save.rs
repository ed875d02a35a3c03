//! Saves a fight as bytes, and loads one.

use hecs::{Entity, World};

use super::capture::capture;
use super::migrate::{Destination, Survivor};
use super::resolve::{Resolved, resolve};
use super::validate::{slot_count, validate};
use super::{Carried, EntityMap, LoadError, entities, format, v2};
use crate::api::{Combat, Simulation};
use crate::base::limits::{self, Limit};
use crate::base::scene::{Scene, Up};
use crate::base::tags::Tags;
use crate::sim::Sim;
use crate::sim::components;
use crate::state::{Life, State};

impl Combat {
    /// The whole fight as bytes, with actors' poses and any queued input.
    ///
    /// The game's own components, the level and the builder's settings are not in it.
    pub fn save(&self, world: &World, scene: &dyn Scene) -> Vec<u8> {
        format::write_fight(&capture(
            self.view(world, scene).reader(),
            &self.out.own_entities,
        ))
    }

    /// Replaces the fight with a saved one, each of whose actors, projectiles and zones gets a new entity.
    ///
    /// Those of the present fight are despawned, but the game's own entities only lose the crate's
    /// components. Undrained events are dropped. With the content that it was saved under, the fight
    /// goes on bit for bit; with any other, it is migrated as by [`reload`](Self::reload).
    pub fn load(
        &mut self,
        world: &mut World,
        scene: &mut dyn Scene,
        bytes: &[u8],
    ) -> Result<Carried, LoadError> {
        self.load_onto(world, scene, bytes, |_| None)
    }

    /// As [`load`](Self::load), for a game that has loaded its own entities.
    ///
    /// `choose` is given each entity as it was saved, and answers with the one to attach to, or `None` for a new one.
    pub fn load_onto(
        &mut self,
        world: &mut World,
        scene: &mut dyn Scene,
        bytes: &[u8],
        choose: impl FnMut(Entity) -> Option<Entity>,
    ) -> Result<Carried, LoadError> {
        let (fight, version) = format::read_fight(bytes, &self.content.defs)?;
        let up = match fight.up {
            v2::Up::Y => Up::Y,
            v2::Up::Z => Up::Z,
        };
        if up != scene.up() {
            return Err(LoadError::OtherUp);
        }
        self.install(world, scene, &fight, version, choose, Destination::Fight)
    }

    /// Replaces the fight with one that was read from a file of this `version`. On an error, nothing has changed.
    pub(super) fn install(
        &mut self,
        world: &mut World,
        scene: &mut dyn Scene,
        fight: &v2::Fight,
        version: u32,
        choose: impl FnMut(Entity) -> Option<Entity>,
        destination: Destination,
    ) -> Result<Carried, LoadError> {
        validate(fight)?;
        // A small file can claim many slots. A patch may add attributes to a fight at the limit.
        if slot_count(fight).saturating_mul(self.content.defs.attributes.len())
            > 2 * limits::ATTRIBUTE_CELLS
        {
            self.out.last_limit = Some(Limit::AttributeCells);
            return Err(LoadError::Limit);
        }
        let Resolved {
            state,
            mut migration,
            fault,
        } = resolve(fight, &self.content.defs);
        if let Some(fault) = fault {
            return Err(fault);
        }
        migration.has_old_charms = version == 1;
        let hosts = choose_hosts(world, &state, &migration.survivors, choose)?;

        self.clear(world, scene, &hosts);
        self.state = state;
        let mut edit = self.open(world, scene);
        let sim = &mut edit.sim;
        let survivors = migration.survivors.iter();
        let moved = survivors
            .clone()
            .zip(hosts)
            .filter_map(|(survivor, host)| assign_entity(sim, survivor, host));
        let entities = EntityMap::new(moved.collect());
        let departed = survivors.filter(|survivor| survivor.has_departed);
        let departed: Vec<Entity> = departed
            .filter_map(|survivor| sim.state.entity_of(survivor.id))
            .collect();
        // What was not brought back has no entity here, and its old id may be somebody else's.
        for removed in &mut migration.removed {
            removed.entity = None;
        }
        let ended = migration.finish(sim, destination);
        // The next step notices these, as it would have in the fight that was saved.
        for entity in departed {
            entities::despawn_if_there(sim.world, entity);
        }
        Ok(Carried {
            entities,
            ended,
            ..Carried::default()
        })
    }

    /// Takes the present fight out of the world and the scene, with no events. `hosts` are not despawned.
    fn clear(&mut self, world: &mut World, scene: &mut dyn Scene, hosts: &[Option<Entity>]) {
        let mut spared: Vec<Entity> = hosts.iter().flatten().copied().collect();
        spared.sort_unstable();
        for (id, object) in entities::present(&self.state) {
            let entity = object.entity;
            let is_held = self.out.own_entities.has(world, entity, id);
            // After `World::clear` the id may be an unrelated entity's, with a body of its own.
            let is_unrelated = world.contains(entity) && !world.satisfies::<&Tags>(entity);
            if object.is_actor() && !is_unrelated {
                scene.remove_body(world, entity);
            } else if object.zone().is_some() && !is_unrelated {
                scene.remove_barrier(world, entity);
            }
            if is_held && !object.is_attached && spared.binary_search(&entity).is_err() {
                entities::despawn_if_there(world, entity);
            } else if is_held {
                components::strip(world, entity);
            }
        }
        self.out.events.clear();
        self.out.shapes.clear();
        self.out.dropped_events = 0;
        self.out.has_dropped_input = false;
    }
}

/// For each survivor, the game's entity to attach to, if any.
fn choose_hosts(
    world: &World,
    state: &State,
    survivors: &[Survivor],
    mut choose: impl FnMut(Entity) -> Option<Entity>,
) -> Result<Vec<Option<Entity>>, LoadError> {
    let host = |survivor: &Survivor| {
        choose(
            state
                .present(survivor.id)
                .filter(|_| !survivor.has_departed)?
                .entity,
        )
    };
    let hosts: Vec<Option<Entity>> = survivors.iter().map(host).collect();
    let mut chosen: Vec<Entity> = hosts.iter().flatten().copied().collect();
    chosen.sort_unstable();
    let twice = chosen
        .windows(2)
        .find(|pair| pair[0] == pair[1])
        .map(|pair| pair[0]);
    match twice.or(chosen.into_iter().find(|&entity| !world.contains(entity))) {
        Some(entity) => Err(LoadError::CannotAttach(entity)),
        None => Ok(hosts),
    }
}

/// Gives a loaded object an entity and a body. Returns its saved entity and its new one, if it is in the fight.
fn assign_entity(
    sim: &mut Sim<'_>,
    survivor: &Survivor,
    host: Option<Entity>,
) -> Option<(Entity, Entity)> {
    let id = survivor.id;
    let object = sim.state.objects.get_mut(id)?;
    let saved = object.entity;
    object.is_attached = host.is_some();
    if object.life == Life::Despawned {
        entities::name_ghost(sim, id);
        return None;
    }
    // Without its barrier, the first step would walk and shoot through a zone's wall.
    let is_zone = object.zone().is_some();
    sim.add_components(id, host);
    if survivor.pose.is_some() || is_zone {
        entities::add_body(sim, id, survivor.pose);
    }
    Some((saved, sim.state.entity_of(id)?)).filter(|_| !survivor.has_departed)
}

impl<S: Scene> Simulation<S> {
    /// As [`Combat::save`].
    pub fn save(&self) -> Vec<u8> {
        self.combat.save(&self.world, &self.scene)
    }

    /// As [`Combat::load`].
    pub fn load(&mut self, bytes: &[u8]) -> Result<Carried, LoadError> {
        self.combat.load(&mut self.world, &mut self.scene, bytes)
    }
}
