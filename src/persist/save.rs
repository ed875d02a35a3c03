//! Saves a fight as bytes, and loads one.

use hecs::{Entity, World};

use super::envelope::Envelope;
use super::saved::{Note, Saved};
use super::transfer::Transfer;
use super::validate::validate;
use super::{Carried, EntityMap, LoadError, snapshot};
use crate::api::{Combat, Simulation, View};
use crate::base::handles::ObjectId;
use crate::base::scene::Scene;
use crate::drivers::ai;
use crate::sim::Sim;
use crate::sim::components::{self, Combatant};
use crate::state::{Life, State};

impl Combat {
    /// The whole fight as bytes, with actors' poses and any queued input.
    ///
    /// The game's own components, the level and the builder's settings are not in it.
    pub fn save(&self, world: &World, scene: &dyn Scene) -> Vec<u8> {
        Envelope::Save.seal(&Saved::of(self.view(world, scene).reader()))
    }

    /// Replaces the fight with a saved one, each of whose actors, projectiles and zones gets a new entity.
    ///
    /// Those of the present fight are despawned, but the game's own entities only lose the crate's
    /// components. Undrained events are dropped. With the content that it was saved under, the fight
    /// goes on bit for bit; with any other, it is carried over as by [`reload`](Self::reload).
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
        let saved = self.read(Envelope::Save, bytes)?;
        if saved.up != scene.up() {
            return Err(LoadError::OtherUp);
        }
        self.take_up(world, scene, saved, choose, true)
    }

    pub(super) fn read(&self, envelope: Envelope, bytes: &[u8]) -> Result<Saved, LoadError> {
        let saved: Saved = envelope.open(bytes)?;
        validate(&saved)?;
        if !ai::is_valid(View::new(&self.content.defs, &saved.state, &World::new(), &()).reader()) {
            return Err(LoadError::Invalid("its trees or senses are broken".into()));
        }
        Ok(saved)
    }

    pub(super) fn take_up(
        &mut self,
        world: &mut World,
        scene: &mut dyn Scene,
        Saved {
            manifest,
            mut state,
            notes,
            ..
        }: Saved,
        choose: impl FnMut(Entity) -> Option<Entity>,
        has_minds: bool,
    ) -> Result<Carried, LoadError> {
        let mut transfer = Transfer::prepare(&manifest, &self.content.defs, &mut state, notes);
        transfer.check()?;
        let homes = choose_homes(world, &state, &transfer.notes, choose)?;

        self.clear(world, scene, &homes);
        self.state = state;
        let mut edit = self.open(world, scene);
        let moved: Vec<_> = (transfer.notes.iter().zip(homes))
            .filter_map(|(note, home)| assign_entities(&mut edit.sim, note, home))
            .collect();
        let departed: Vec<ObjectId> = transfer
            .notes
            .iter()
            .filter(|note| note.has_departed)
            .map(|note| note.id)
            .collect();
        // What was not brought back has no entity here, and its old id may be somebody else's.
        transfer
            .after
            .removed
            .iter_mut()
            .for_each(|removed| (removed.entity, removed.template) = (Entity::DANGLING, None));
        let mut ended = transfer.finish(&mut edit.sim, has_minds);
        ended
            .iter_mut()
            .for_each(|ended| _ = ended.entity.take_if(|entity| *entity == Entity::DANGLING));
        for entity in departed
            .into_iter()
            .filter_map(|id| edit.sim.state.entity_of(id))
        {
            _ = edit.sim.world.despawn(entity);
        }
        Ok(Carried {
            entities: EntityMap::new(moved),
            ended,
            earlier_events: Vec::new(),
        })
    }

    /// Takes the present fight out of the world and the scene, with no events. `homes` are not despawned.
    fn clear(&mut self, world: &mut World, scene: &mut dyn Scene, homes: &[Option<Entity>]) {
        let mut spared: Vec<Entity> = homes.iter().flatten().copied().collect();
        spared.sort_unstable();
        for (id, object) in super::snapshot::present(&self.state) {
            let entity = object.entity.0;
            let is_held = world.get::<&Combatant>(entity).is_ok_and(|it| it.id == id);
            if object.is_actor() {
                scene.remove_body(world, entity);
            }
            if is_held && !object.is_attached.0 && spared.binary_search(&entity).is_err() {
                _ = world.despawn(entity);
            } else if is_held {
                components::strip(world, entity);
            }
        }
        self.out.events.clear();
        self.out.shapes.clear();
        (self.out.dropped_events, self.out.has_dropped_input) = (0, false);
    }
}

/// For each note, the game's entity to attach to, if any.
fn choose_homes(
    world: &World,
    state: &State,
    notes: &[Note],
    mut choose: impl FnMut(Entity) -> Option<Entity>,
) -> Result<Vec<Option<Entity>>, LoadError> {
    let home = |note: &Note| {
        choose(
            state
                .present(note.id)
                .filter(|_| !note.has_departed)?
                .entity
                .0,
        )
    };
    let homes: Vec<Option<Entity>> = notes.iter().map(home).collect();
    let mut chosen: Vec<Entity> = homes.iter().flatten().copied().collect();
    chosen.sort_unstable();
    let twice = chosen
        .windows(2)
        .find(|pair| pair[0] == pair[1])
        .map(|pair| pair[0]);
    match twice.or(chosen.into_iter().find(|&entity| !world.contains(entity))) {
        Some(entity) => Err(LoadError::CannotAttach(entity)),
        None => Ok(homes),
    }
}

/// Gives a loaded object an entity and a body. Returns its saved entity and its new one, if it is in the fight.
fn assign_entities(
    sim: &mut Sim<'_>,
    note: &Note,
    home: Option<Entity>,
) -> Option<(Entity, Entity)> {
    let object = sim.state.objects.get_mut(note.id)?;
    let saved = object.entity.0;
    object.is_attached.0 = home.is_some();
    if object.life == Life::Despawned {
        // Events may still name a ghost, so it needs an id that is nobody else's.
        let entity = sim.world.spawn(());
        _ = sim.world.despawn(entity);
        object.entity.0 = entity;
        sim.state.refresh_header(note.id);
        return None;
    }
    sim.add_components(note.id, home);
    if note.pose.is_some() {
        snapshot::give_body(sim, note.id, note.pose);
    }
    Some((saved, sim.state.entity_of(note.id)?)).filter(|_| !note.has_departed)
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
