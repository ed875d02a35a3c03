//! Brings an exported actor into a fight.

use glam::Vec3;
use hecs::{Entity, World};

use super::derived::Derived;
use super::export::{restarts, running};
use super::migrate::{self, Destination};
use super::transplant::transplant;
use super::{Change, Ended, ExportedActor, HandleMap, LoadError, entities, format, portable, v2};
use crate::api::Combat;
use crate::base::events::EventKind;
use crate::base::handles::{GrantHandle, Handle, ObjectId};
use crate::base::ids::AbilityId;
use crate::base::limits::{self, Limit};
use crate::base::scene::{Pose, Scene};
use crate::drivers::{dispatch, step_loop};
use crate::rules::{abilities, spawns};
use crate::sim::components::Combatant;
use crate::sim::{AiWork, Sim, Work};
use crate::state::{Host, Life, Payload, Phase, State, Timer, Watcher};

/// An actor that has been [imported](Combat::import).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Imported {
    /// The actor.
    pub entity: Entity,
    /// What it had that could not go on under this content, and its ties to those who stayed in its old fight.
    pub ended: Vec<Ended>,
    /// What the handles of its effects and abilities are in this fight.
    pub handles: HandleMap,
}

impl Combat {
    /// Brings an [exported](Self::export) actor into this fight, under this content, as a new entity.
    ///
    /// No `on_spawn` or `on_apply` runs. Its tree starts from the top, and so do those of its
    /// abilities that start by themselves and were running, without paying again.
    pub fn import(
        &mut self,
        world: &mut World,
        scene: &mut dyn Scene,
        bytes: &[u8],
        pose: impl Into<Pose>,
    ) -> Result<Imported, LoadError> {
        let stored = format::read_actor(bytes, &self.content.defs)?;
        self.bring_in(world, scene, stored, pose.into(), None)
    }

    /// As [`import`](Self::import), onto an entity of the game's that is in no fight.
    ///
    /// It keeps the game's components, and stays in the world if the actor is despawned by the rules.
    pub fn import_onto(
        &mut self,
        world: &mut World,
        scene: &mut dyn Scene,
        bytes: &[u8],
        pose: impl Into<Pose>,
        entity: Entity,
    ) -> Result<Imported, LoadError> {
        let stored = format::read_actor(bytes, &self.content.defs)?;
        self.bring_in(world, scene, stored, pose.into(), Some(entity))
    }

    /// As [`import`](Self::import), for the [readable form](Self::export_readable).
    ///
    /// A mistake in it gives [`LoadError::At`], and changes nothing.
    pub fn import_readable(
        &mut self,
        world: &mut World,
        scene: &mut dyn Scene,
        actor: &ExportedActor,
        pose: impl Into<Pose>,
    ) -> Result<Imported, LoadError> {
        let stored = actor.to_stored(&self.content.defs)?;
        self.bring_in(world, scene, stored, pose.into(), None)
    }

    /// As [`import_onto`](Self::import_onto), for the [readable form](Self::export_readable).
    pub fn import_readable_onto(
        &mut self,
        world: &mut World,
        scene: &mut dyn Scene,
        actor: &ExportedActor,
        pose: impl Into<Pose>,
        entity: Entity,
    ) -> Result<Imported, LoadError> {
        let stored = actor.to_stored(&self.content.defs)?;
        self.bring_in(world, scene, stored, pose.into(), Some(entity))
    }

    /// `host` is the game's entity, if it has given one.
    fn bring_in(
        &mut self,
        world: &mut World,
        scene: &mut dyn Scene,
        mut stored: v2::Actor,
        pose: Pose,
        host: Option<Entity>,
    ) -> Result<Imported, LoadError> {
        let content = self.content.clone();
        let defs = &*content.defs;
        check_host(world, host)?;
        // A patch may have made it one that ends with its owner, who is gone.
        let template = defs.templates.find(&stored.template);
        stored
            .owner
            .take_if(|_| template.is_some_and(|template| defs.templates[template].ends_with_owner));
        if !pose.is_sane() {
            return Err(LoadError::NotFinite);
        }
        let name = stored.template.clone();
        let mut restarted: Vec<AbilityId> = stored
            .running
            .iter()
            .filter_map(|name| defs.abilities.find(name))
            .collect();

        let left_behind = list_left_behind(&stored);

        // It meets this content in a fight of its own, where a failure harms nothing.
        let mut lobby = Combat::new(content.clone());
        let lobby_handles = portable::handles_in_fight(&stored);
        let fight = portable::to_fight(stored)?;
        let mut ended = lobby
            .install(
                &mut World::new(),
                &mut (),
                &fight,
                format::VERSION,
                |_| None,
                Destination::Lobby,
            )?
            .ended;
        let found = entities::present(&lobby.state)
            .find(|&(id, _)| Some(id.bits()) == fight.objects.last().map(|actor| actor.id));
        let (id, actor) = found.ok_or(LoadError::UnknownActor(name))?;
        self.check_room_for(&lobby.state)?;
        restarted.extend(running(&lobby.state, actor));

        let mut edit = self.edit(world, scene);
        let sim = &mut edit.sim;
        // Queued input has only now been handled, and a registered step may have taken the entity.
        check_host(sim.world, host)?;
        let home = Pose::new(
            pose.position,
            sim.up.level(pose.facing).normalize_or(Vec3::X),
        );
        let arrived = transplant(defs, &lobby.state, id, sim.state, home);
        for ghost in arrived.ghosts {
            entities::name_ghost(sim, ghost);
        }
        let entity = enter_fight(sim, arrived.copy, host, &restarted);
        step_loop::finish_instant(sim);
        ended.extend(left_behind);
        for ended in &mut ended {
            ended.entity = Some(entity);
        }
        let mut handles = lobby_handles.then(&arrived.handles);
        // Arriving may have ended some, as it does an effect whose `remove_when` now holds.
        handles.effects.retain(|_, new| sim.state.has_effect(*new));
        handles
            .grants
            .retain(|_, new| sim.state.grants.get(*new).is_some());
        Ok(Imported {
            entity,
            ended,
            handles,
        })
    }

    fn check_room_for(&mut self, newcomer: &State) -> Result<(), LoadError> {
        let state = &self.state;
        let spawns = state.objects.len() + newcomer.objects.len();
        let has_too_many_records = state.effects.len() + newcomer.effects.len() > limits::RECORDS
            || state.grants.len() + newcomer.grants.len() > limits::RECORDS;
        let passed = Limit::passed_by_spawns(spawns, self.content.defs.attributes.len())
            .or(has_too_many_records.then_some(Limit::Records));
        if passed.is_none() {
            Ok(())
        } else {
            self.out.last_limit = passed;
            Err(LoadError::Limit)
        }
    }
}

fn list_left_behind(actor: &v2::Actor) -> Vec<Ended> {
    let v2::LeftBehind {
        attachment,
        tallies,
    } = &actor.left_behind;
    let attachment = attachment.then(|| "attachment".to_owned());
    let tallies = tallies
        .iter()
        .map(|name| format!("tally `{name}` about others"));
    let ended = |what| Ended {
        what,
        on: Some(actor.template.clone()),
        entity: None,
        change: Change::LeftBehind,
    };
    attachment.into_iter().chain(tallies).map(ended).collect()
}

fn check_host(world: &World, host: Option<Entity>) -> Result<(), LoadError> {
    match host {
        Some(entity) if !world.contains(entity) || world.satisfies::<&Combatant>(entity) => {
            Err(LoadError::CannotAttach(entity))
        }
        _ => Ok(()),
    }
}

/// Starts a passive that was running. It has paid already, so its cost and cooldown do not stop it.
fn restart_passive(sim: &mut Sim<'_>, id: ObjectId, grant: GrantHandle) {
    let def = &sim.defs.abilities[sim.state.grants[grant].ability];
    let has_paid = def.commits_at_once && !(def.costs.is_empty() && def.cooldowns.is_empty());
    if !has_paid || !restarts(def, &sim.state.objects[id]) {
        return abilities::start_passive(sim, grant);
    }
    // An echo is the gate's way to skip both. Once it has started, it is an activation like any other.
    let event = Payload {
        is_echo: true,
        ..Payload::default()
    };
    sim.enqueue(Work::Activate {
        grant,
        event: Some(Box::new(event)),
    });
    dispatch::finish_chain(sim);
    for handle in sim.state.objects[id].runs.clone() {
        let run = &mut sim.state.runs[handle];
        if let Some(activation) = run
            .activation
            .as_mut()
            .filter(|_| run.host == Host::Grant(grant))
        {
            activation.is_echo = false;
            activation.is_committed = true;
        }
    }
}

/// Gives a transplanted actor its entity, its body, its deadlines and its cues, and sets it going.
fn enter_fight(
    sim: &mut Sim<'_>,
    id: ObjectId,
    host: Option<Entity>,
    restarted: &[AbilityId],
) -> Entity {
    Derived::fill_in(sim.defs, sim.state, id);
    sim.state.index.present += 1;
    sim.state.objects[id].is_attached = host.is_some();
    sim.add_components(id, host);
    entities::add_body(sim, id, None);
    sim.note_appeared(id);
    let actor = sim.state.objects[id].clone();
    if let Some(owner) = actor.owner {
        sim.state.objects[owner].spawns.push(id);
        sim.state.index_spawn(id, actor.life == Life::Alive);
    }
    let spawned = EventKind::Spawned {
        template: actor.template,
        owner: None,
        position: actor.home.position,
    };
    sim.emit(Some(id), spawned);

    spawns::end_life_at(sim, id, actor.ends);
    for cooldown in &actor.cooldowns {
        sim.state
            .timers
            .schedule(cooldown.ends, Phase::End, Timer::Cooldown(id, cooldown.id));
    }
    for &handle in &actor.effects {
        if let Some(effect) = sim.state.effects.get(handle) {
            sim.state
                .timers
                .schedule(effect.ends, Phase::End, Timer::EffectEnd(handle));
            sim.state.timers.schedule(
                effect.next_period,
                Phase::Period,
                Timer::EffectPeriod(handle),
            );
        }
        migrate::retune_effect(sim, handle);
        sim.recheck(Watcher::Effect(handle));
    }
    migrate::retune_object(sim, id);
    // What it left behind may have modified it.
    // But its pools must not feel the gap before its passives are back.
    migrate::recompute_attributes(sim, id, &[], &migrate::bounding_attributes(sim.defs, &[]));
    for &handle in &actor.grants {
        if sim
            .state
            .grants
            .get(handle)
            .is_some_and(|grant| restarted.contains(&grant.ability))
        {
            restart_passive(sim, id, handle);
        }
    }
    step_loop::finish_instant(sim);
    migrate::recompute_attributes(sim, id, &[], &[]);
    sim.enqueue(Work::Ai(AiWork::Wake(id)));
    actor.entity
}
