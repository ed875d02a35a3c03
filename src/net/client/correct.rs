//! Compares a prediction with the server's own set. If they differ, the client takes the server's
//! and plays its inputs since then again.

use hecs::Entity;

use super::predict::{OwnEvent, check_time};
use super::stand_ins::unshown;
use super::{Client, Correction, dressing};
use crate::base::handles::{Handle, ObjectId};
use crate::base::scene::{Channels, Pose};
use crate::net::input::Stage;
use crate::net::own_set::{self, Loaded, Sections, Verdict};
use crate::net::subjects::SpawnName;
use crate::net::wire::Decoded;
use crate::rules::spawns;
use crate::sim::{Sim, components};
use crate::state::{Life, State};

const CORRECTIONS_KEPT: usize = 256;

impl Client {
    /// Goes by the newest own set that has come, if it has not already.
    pub(super) fn check_prediction(&mut self, stage: &mut dyn Stage) -> Decoded<()> {
        let (step, bytes) = self.connection.own_sets.back().expect("one has come");
        let combat = &self.combat;
        let present = combat.state.index.present;
        let is_whole = combat
            .out
            .own_entities
            .is_complete(stage.parts().0, present);
        if *step == self.verified.0 && is_whole {
            return Ok(());
        }
        let (step, bytes) = (*step, bytes.clone());
        let content = combat.content.clone();
        let sections = Sections::of(&bytes, &content.defs)?;
        check_time(sections.now)?;
        self.verified = (step, sections.now);

        while self.history.front().is_some_and(|taken| taken.step < step) {
            self.history.pop_front();
        }
        let predicted = self.history.front().filter(|taken| taken.step == step);
        let predicted =
            predicted.and_then(|taken| Sections::of(&taken.own_set, &content.defs).ok());
        let verdict = match predicted {
            // The game has despawned something that only the server may.
            _ if !is_whole => Verdict::News,
            Some(predicted) => sections.judge(&predicted, self.settings.pose_tolerance),
            None => Verdict::News,
        };
        match verdict {
            Verdict::Right => Ok(()),
            _ => self.start_again_from(stage, &sections, verdict),
        }
    }

    fn start_again_from(
        &mut self,
        stage: &mut dyn Stage,
        sections: &Sections<'_>,
        verdict: Verdict,
    ) -> Decoded<()> {
        let loaded = self.load(sections, verdict)?;
        let cause = match verdict {
            Verdict::Right | Verdict::News => None,
            Verdict::WrongPose => Some("the pose".into()),
            Verdict::WrongRecord(_) => loaded.difference.clone().or(Some("a live value".into())),
        };
        let (world, scene) = stage.parts();
        let pose_before = self.actor.and_then(|actor| scene.pose(world, actor));
        let keeps_actor = sections.seat.actor_number == self.seat.actor_number;
        let set_aside = self.set_spawns_aside(stage);
        self.install(stage, loaded, sections);

        if std::mem::replace(&mut self.step, self.verified.0) < self.verified.0 {
            // It has skipped steps, so these are no longer of the ones just before.
            self.recent_inputs.clear();
        }
        self.ledger.doubt(self.step + 1..);
        let mut events = Vec::new();
        let mut history = std::mem::take(&mut self.history);
        for taken in history
            .iter_mut()
            .filter(|it| it.step > self.verified.0)
            .collect::<Vec<_>>()
        {
            self.take_step(stage, taken, &mut events);
        }
        self.history = history;
        self.give_entities_back(stage, set_aside, &mut events);
        // What the server did not do when it was predicted may have only been put off, by late input.
        self.settle_events()?;
        self.ledger
            .doubt(..=self.connection.has_events_until.min(self.verified.0));
        self.show_predicted(events);

        self.smooth_correction(stage, pose_before.filter(|_| keeps_actor));
        if let Some(cause) = cause {
            self.note_correction(cause);
        }
        Ok(())
    }

    fn note_correction(&mut self, cause: String) {
        self.correction_count += 1;
        if self.corrections.len() == CORRECTIONS_KEPT {
            self.corrections.pop_front();
        }
        self.corrections.push_back(Correction {
            time: self.verified.1,
            cause,
            steps: (self.step - self.verified.0) as u32,
        });
    }

    /// Nothing has changed if it fails. Stand-ins will take the first slots, in the order of their numbers.
    fn load(&self, sections: &Sections<'_>, verdict: Verdict) -> Decoded<Loaded> {
        let defs = &self.combat.content.defs;
        let shown = self
            .stand_ins
            .all
            .iter()
            .filter(|(_, it)| it.shown.is_some());
        let planned = shown.enumerate().map(|(slot, (&number, stand_in))| {
            let is_actor = defs.templates[stand_in.introduction.template]
                .actor()
                .is_some();
            (
                number,
                ObjectId::new(slot, stand_in.serial(number, is_actor)),
            )
        });
        let planned: Vec<_> = planned.collect();
        let find = |number| match planned.binary_search_by_key(&number, |it| it.0) {
            Ok(place) => planned[place].1,
            Err(_) => unshown(number),
        };
        let watched = match verdict {
            Verdict::WrongRecord(offset) => Some(offset),
            _ => None,
        };
        own_set::load(sections, defs, planned.len(), &find, watched)
    }

    /// Takes the own projectiles and zones out of the fight, but keeps their entities, which have
    /// the game's components. Oldest first.
    fn set_spawns_aside(&mut self, stage: &mut dyn Stage) -> Vec<(SpawnName, Entity)> {
        let state = &self.combat.state;
        let spawns = own_spawns(state).into_iter().map(|id| &state.objects[id]);
        let spawns: Vec<_> = spawns.map(|it| (SpawnName::of(it), it.entity)).collect();
        let (world, scene) = stage.parts();
        for &(_, entity) in &spawns {
            components::strip(world, entity);
            scene.remove_barrier(world, entity);
        }
        spawns
    }

    fn install(&mut self, stage: &mut dyn Stage, loaded: Loaded, sections: &Sections<'_>) {
        let (world, scene) = stage.parts();
        if let Some(old) = self.actor
            && (sections.seat.actor_number != self.seat.actor_number || !world.contains(old))
        {
            scene.remove_body(world, old);
            _ = world.despawn(old);
            self.actor = None;
        }
        self.seat = sections.seat;
        self.combat.state = loaded.state;
        self.combat.out.events.clear();
        self.combat.predict(loaded.objects.first().copied());

        let lag = self.lag();
        let mut edit = self.combat.open_without_rolls(world, scene);
        let sim = &mut edit.sim;
        self.stand_ins.by_slot.clear();
        let shown = self
            .stand_ins
            .all
            .iter_mut()
            .filter(|(_, it)| it.shown.is_some());
        let ids: Vec<_> = shown
            .map(|(&number, it)| (dressing::put(sim, it, number, lag), number))
            .collect();
        for &(id, number) in &ids {
            self.stand_ins.note_slot(id, number);
        }
        if let [actor, spawns @ ..] = &loaded.objects[..] {
            let entity = add_actor(sim, *actor, self.actor, sections.pose);
            self.settings
                .read_components(sim.world, entity, sections.components);
            self.actor = Some(entity);
            spawns.iter().for_each(|&spawn| add_spawn(sim, spawn));
        }
        for (_, number) in ids {
            super::show::set_owner(
                sim,
                &self.stand_ins,
                number,
                loaded.objects.first().copied(),
            );
        }
        loaded.ties.add_to(sim.state);
        let present = sim.state.index.present;
        sim.out.own_entities.note_search(sim.world, present);
        self.subjects.note_state(sim.state);
    }

    /// Moves each own projectile or zone back onto the entity that it had before the correction.
    fn give_entities_back(
        &mut self,
        stage: &mut dyn Stage,
        mut set_aside: Vec<(SpawnName, Entity)>,
        events: &mut [OwnEvent],
    ) {
        let (world, scene) = stage.parts();
        let mut spawns = own_spawns(&self.combat.state);
        let mut edit = self.combat.open_without_rolls(world, scene);
        let sim = &mut edit.sim;
        // One that was spawned at another time, because input was late, is still the same to the player.
        for must_be_as_old in [true, false] {
            spawns.retain(|&id| {
                let name = SpawnName::of(&sim.state.objects[id]);
                let is_same = |(old, _): &(SpawnName, _)| {
                    old.template == name.template && (!must_be_as_old || *old == name)
                };
                let place = set_aside.iter().position(is_same);
                if let Some(place) = place {
                    move_to_entity(sim, id, set_aside.remove(place).1, events);
                }
                place.is_none()
            });
        }
        for (_, entity) in set_aside {
            _ = sim.world.despawn(entity);
        }
        self.subjects.note_state(sim.state);
    }

    fn smooth_correction(&mut self, stage: &mut dyn Stage, before: Option<Pose>) {
        let (world, scene) = stage.parts();
        let after = self.actor.and_then(|actor| scene.pose(world, actor));
        let offset = before
            .zip(after)
            .map(|(before, after)| self.drawing_offset + before.position - after.position);
        // A longer one is a teleport.
        let offset = offset.filter(|offset| offset.length() <= self.settings.near());
        self.drawing_offset = offset.unwrap_or_default();
    }

    pub(super) fn clear(&mut self, stage: &mut dyn Stage) {
        let (world, scene) = stage.parts();
        let state = &self.combat.state;
        let present = state
            .objects
            .iter()
            .filter(|(_, it)| it.life != Life::Despawned);
        for entity in present.map(|(_, object)| object.entity) {
            scene.remove_body(world, entity);
            scene.remove_barrier(world, entity);
            _ = world.despawn(entity);
        }
        let now = state.now;
        self.combat.state = State::new(0, &self.combat.content.defs);
        self.combat.state.now = now;
        self.actor = None;
        self.stand_ins = Default::default();
        self.ledger.follow_cues(&self.combat.state);
    }
}

/// Oldest first.
fn own_spawns(state: &State) -> Vec<ObjectId> {
    let ids = state.objects.iter().map(|(id, _)| id);
    let is_own = |id: &ObjectId| id.sequence() >= crate::sim::Prediction::FIRST_OWN_SERIAL;
    let mut spawns: Vec<_> = ids.filter(is_own).collect();
    spawns.sort_unstable();
    spawns
}

fn add_actor(
    sim: &mut Sim<'_>,
    id: ObjectId,
    entity: Option<Entity>,
    pose: Option<Pose>,
) -> Entity {
    sim.add_components(id, entity);
    let object = &sim.state.objects[id];
    let entity = object.entity;
    let def = sim.defs.templates[object.template].actor();
    if let Some(pose) = pose {
        let body = def.expect("the own set starts with an actor").body();
        sim.scene.add_body(sim.world, entity, body, pose);
        if object.life == Life::Dead {
            sim.scene.set_channels(sim.world, entity, Channels::empty());
        }
    }
    if let Some(walk) = sim.state.objects[id]
        .motion_mut()
        .and_then(|it| it.walk.as_mut())
    {
        walk.path_stamp = sim.scene.path_stamp();
    }
    sim.note_body_added(id);
    entity
}

fn add_spawn(sim: &mut Sim<'_>, id: ObjectId) {
    sim.add_components(id, None);
    spawns::place_barrier(sim, id);
    // The index was built before there were any stand-ins to be inside.
    let state = &mut *sim.state;
    for &visitor in state.objects[id]
        .zone()
        .map_or(&[][..], |zone| &zone.inside)
    {
        if state.objects.get(visitor).is_some() {
            state.index.space.zones_of.set(visitor, id, true);
        }
    }
}

fn move_to_entity(sim: &mut Sim<'_>, id: ObjectId, entity: Entity, events: &mut [OwnEvent]) {
    let temporary = sim.state.objects[id].entity;
    sim.scene.remove_barrier(sim.world, temporary);
    _ = sim.world.despawn(temporary);
    sim.add_components(id, Some(entity));
    spawns::place_barrier(sim, id);
    let entity = sim.state.objects[id].entity;
    for (event, ..) in events.iter_mut().filter(|it| it.0.actor == Some(temporary)) {
        event.actor = Some(entity);
    }
}
