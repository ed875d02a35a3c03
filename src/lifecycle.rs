//! Death, revival and despawning: everything that an entity holds is given back here.

use crate::events::{DespawnReason, EndReason, EventKind, RemovalReason};
use crate::expr::Value;
use crate::handles::{Handle, ThingId};
use crate::scene::Channels;
use crate::sim::{AiWork, Change, Sim, Urgent, Work};
use crate::state::{Host, Life, Thing};
use crate::time::Time;

impl Sim<'_> {
    pub fn die(&mut self, id: ThingId) -> Option<()> {
        let defs = self.defs;
        let thing = self
            .state
            .things
            .get(id)
            .filter(|thing| thing.life == Life::Dead)?;
        let (entity, ends, def) = (
            thing.entity.0,
            thing.ends,
            defs.templates[thing.template].actor()?,
        );
        let is_mortal = |run: &crate::state::Run| {
            matches!(run.host, Host::Grant(_))
                && run
                    .origin
                    .ability
                    .is_some_and(|it| !defs.abilities[it].survives_death)
        };
        self.end_runs(id, EndReason::Died, is_mortal);
        self.ai_stop(id);
        self.halt(id);
        // If a modifier helped to empty it, losing that must not revive it.
        if let Some(vital) = defs
            .vital
            .filter(|&it| self.state.attributes.get(id, it).base > 0.0)
        {
            self.set_base(id, vital, 0.0, None);
        }
        let remove = |sim: &mut Self, effect| _ = sim.remove_effect(effect, RemovalReason::Died);
        self.for_effects(
            id,
            |_, effect| !defs.effects[effect.def].survives_death,
            remove,
        );
        self.leave_zones(id);
        self.orphan_spawns(id);
        self.scene
            .set_channels(self.world, entity, Channels::empty());
        if let Some(corpse) = def.corpse {
            self.end_life_at(id, ends.min(self.now() + corpse));
        }
        Some(())
    }

    pub fn revive(&mut self, id: ThingId) -> Option<()> {
        let thing = self
            .state
            .things
            .get(id)
            .filter(|thing| thing.life == Life::Alive)?;
        let template = &self.defs.templates[thing.template];
        let (entity, spawned, def, grants) = (
            thing.entity.0,
            thing.spawned,
            template.actor()?,
            thing.grants.clone(),
        );
        self.scene
            .set_channels(self.world, entity, def.body().channels);
        if def.corpse.is_some() {
            let lifetime = template
                .lifetime
                .as_ref()
                .map_or(Time::MAX, |lifetime| self.at(id).seconds(lifetime));
            self.end_life_at(id, (spawned + lifetime).max(self.now()));
        }
        self.apply_innate_effects(id, def);
        grants
            .into_iter()
            .for_each(|grant| self.start_passive(grant));
        self.note_motion_changed(id);
        // To zones, it has appeared from nowhere.
        self.note_jump(id);
        self.enqueue(Work::Ai(AiWork::Wake(id)));
        Some(())
    }

    /// Despawns what ends with this owner, and tells its own owner that it has one fewer.
    fn orphan_spawns(&mut self, id: ThingId) {
        let Some(thing) = self.state.things.get(id) else {
            return;
        };
        let is_bound = |&spawn: &ThingId| {
            self.state
                .things
                .get(spawn)
                .is_some_and(|it| self.defs.templates[it.template].ends_with_owner)
        };
        let (owner, mut bound) = (thing.owner, self.cells.things.take());
        bound.extend(thing.spawns.iter().copied().filter(is_bound));
        bound
            .iter()
            .for_each(|&spawn| self.urge(Urgent::Despawn(spawn, DespawnReason::Orphaned)));
        self.cells.things.give(bound);
        owner
            .into_iter()
            .for_each(|owner| self.touch(owner, Change::LIFE));
    }

    /// The entity goes too, unless the reason is the game's: then it only loses the crate's components.
    pub fn despawn(&mut self, id: ThingId, reason: DespawnReason) -> Option<()> {
        if reason == DespawnReason::Expired {
            self.on_zone_period(id);
        }
        // The game may have taken the body already, so its scene is not asked.
        let pose = if reason == DespawnReason::Game {
            None
        } else {
            self.look().pose(id)
        };
        let thing = self
            .state
            .things
            .get_mut(id)
            .filter(|thing| thing.life != Life::Gone)?;
        let was_dead = std::mem::replace(&mut thing.life, Life::Gone) == Life::Dead;
        thing.pose = thing.pose.or(pose);
        let (entity, template, owner, is_actor) = (
            thing.entity.0,
            thing.template,
            thing.owner,
            thing.is_actor(),
        );
        self.state.refresh_glance(id);
        self.state.index.present -= 1;
        if let Some(owner) = owner.and_then(|owner| self.state.things.get_mut(owner))
            && let Ok(at) = owner.spawns.binary_search(&id)
        {
            owner.spawns.remove(at);
        }
        self.give_back(id, was_dead);
        let def = &self.defs.templates[template];
        self.hook(
            def.on_expire.filter(|_| reason == DespawnReason::Expired),
            Host::Thing(id),
            Value::None,
        );
        self.hook(
            def.on_end.filter(|_| reason != DespawnReason::Game),
            Host::Thing(id),
            Value::None,
        );
        if def.on_end.is_some() || def.on_expire.is_some() {
            self.enqueue(Work::AnnounceDespawn(id, reason));
        } else {
            self.announce_despawn(id, reason);
        }
        if is_actor {
            self.scene.remove_body(self.world, entity);
        } else {
            self.scratch.remains.push(Host::Thing(id));
        }
        if reason == DespawnReason::Game {
            crate::components::strip(self.world, entity);
        } else {
            _ = self.world.despawn(entity);
        }
        self.state.index.moving.set(id.slot(), false);
        Some(())
    }

    pub fn announce_despawn(&mut self, id: ThingId, reason: DespawnReason) {
        if let Some(&Thing { template, pose, .. }) = self.state.things.get(id) {
            let position = pose.map(|pose| pose.position);
            self.emit(
                Some(id),
                EventKind::Despawned {
                    template,
                    reason,
                    position,
                },
            );
        }
    }

    fn give_back(&mut self, id: ThingId, was_dead: bool) -> Option<()> {
        // Nothing of its own reacts to its going.
        self.stop_listening(id, |_| true);
        self.end_runs(id, EndReason::Despawned, |_| true);
        if self.state.things.get(id)?.is_actor() {
            self.ai_stop(id);
            self.halt(id);
        }
        self.for_effects(
            id,
            |_, _| true,
            |sim, effect| _ = sim.remove_effect(effect, RemovalReason::Despawned),
        );
        while let Some(&grant) = self.state.things.get(id)?.grants.first() {
            self.revoke(grant, false).then_some(())?;
        }
        self.close_zone(id);
        self.orphan_spawns(id);
        let thing = self.state.things.get_mut(id)?;
        let (cues, loose) = (
            std::mem::take(&mut thing.cues),
            std::mem::take(&mut thing.loose_tags),
        );
        let own = self.defs.templates[thing.template].tags.iter().copied();
        own.chain(loose)
            .chain(was_dead.then_some(self.defs.builtin.dead))
            .for_each(|tag| self.remove_tag(id, tag));
        cues.into_iter().for_each(|cue| self.remove_cue(cue));
        self.touch(id, Change::LIFE);
        Some(())
    }
}
