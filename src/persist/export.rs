//! Takes one actor into another fight.

use glam::Vec3;
use hecs::{Entity, World};

use super::capture::capture;
use super::derived::{self, Derived};
use super::migrate::{self, Destination};
use super::resolve::unused_attribute;
use super::transplant::transplant;
use super::{Ended, LoadError, entities, format, portable, v2};
use crate::api::{Combat, Error, View};
use crate::base::events::EventKind;
use crate::base::handles::{GrantHandle, Handle, ObjectId};
use crate::base::ids::AbilityId;
use crate::base::limits::{self, Limit};
use crate::base::scene::{Pose, Scene};
use crate::base::time::Time;
use crate::content::{AbilityDef, Defs};
use crate::drivers::{dispatch, step_loop};
use crate::rules::{abilities, spawns};
use crate::sim::{AiWork, Reader, Sim, Work};
use crate::state::{Cooldown, Host, Life, Object, Payload, Phase, State, Timer, Watcher};

/// An actor that has been [imported](Combat::import).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Imported {
    /// The actor.
    pub entity: Entity,
    /// What it had that could not go on under this content.
    pub ended: Vec<Ended>,
}

impl Combat {
    /// One actor as bytes, to [import](Self::import) into another fight, world or level.
    ///
    /// It takes its attributes, level, team, tags, variables and blackboard, its abilities with their
    /// memory and cooldowns, and its effects with their stacks and the time that they have left.
    /// The other actors that those refer to, such as an effect's source, come as if they had been
    /// despawned: with their attributes frozen. It leaves behind its running steps with what they
    /// hold, the effects of zones that it stands in, its spawns, its place in its tree, what it has
    /// sensed, its input, and the other entities on its blackboard. An ability that is left running
    /// starts its `AtEnd` cooldown.
    pub fn export(
        &self,
        world: &World,
        scene: &dyn Scene,
        actor: Entity,
    ) -> Result<Vec<u8>, Error> {
        let defs = &*self.content.defs;
        let found = self
            .state
            .id_of(actor)
            .and_then(|id| Some((id, self.state.actor(id)?)));
        let (id, object) = found
            .filter(|(id, _)| self.out.own_entities.has(world, actor, *id))
            .ok_or(Error::NoSuchActor(actor))?;
        let mut alone = State::new(0, defs);
        alone.now = self.state.now;
        let (copy, _) = transplant(defs, &self.state, id, &mut alone, object.home);
        start_final_cooldowns(
            self.view(world, scene).reader(),
            object,
            &mut alone.objects[copy],
        );
        derived::rebuild(defs, &mut alone);

        let fight = capture(
            View::new(defs, &alone, world, scene).reader(),
            &self.out.own_entities,
        );
        let running =
            running(&self.state, object).map(|ability| defs.abilities.name(ability).to_owned());
        let mut stored =
            portable::to_actor(fight, running.collect()).expect("its newest object is the actor");
        omit_unused_attributes(defs, &mut stored);
        Ok(format::write_actor(&stored))
    }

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
        let content = self.content.clone();
        let defs = &*content.defs;
        let mut stored = format::read_actor(bytes, defs)?;
        // A patch may have made it one that ends with its owner, who is gone.
        let template = defs.templates.find(&stored.template);
        stored
            .owner
            .take_if(|_| template.is_some_and(|template| defs.templates[template].ends_with_owner));
        let pose = pose.into();
        if !pose.is_sane() {
            return Err(LoadError::NotFinite);
        }
        let name = stored.template.clone();
        let mut restarted: Vec<AbilityId> = stored
            .running
            .iter()
            .filter_map(|name| defs.abilities.find(name))
            .collect();

        // It meets this content in a fight of its own, where a failure harms nothing.
        let mut lobby = Combat::new(content.clone());
        let fight = portable::to_fight(stored)?;
        let mut ended = lobby
            .install(
                &mut World::new(),
                &mut (),
                &fight,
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
        let home = Pose::new(
            pose.position,
            sim.up.level(pose.facing).normalize_or(Vec3::X),
        );
        let (copy, ghosts) = transplant(defs, &lobby.state, id, sim.state, home);
        for ghost in ghosts {
            entities::name_ghost(sim, ghost);
        }
        let entity = enter_fight(sim, copy, &restarted);
        step_loop::finish_instant(sim);
        for ended in &mut ended {
            ended.entity = Some(entity);
        }
        Ok(Imported { entity, ended })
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

fn running<'a>(state: &'a State, actor: &'a Object) -> impl Iterator<Item = AbilityId> + 'a {
    actor
        .runs
        .iter()
        .filter_map(|&run| Some(state.runs.get(run)?.activation?.ability))
}

/// The runs that are left behind end here, so `copy` gets the cooldowns that start at their ends.
fn start_final_cooldowns(reader: Reader<'_>, actor: &Object, copy: &mut Object) {
    for &run in &actor.runs {
        let Some(activation) = reader.state.runs[run]
            .activation
            .filter(|activation| activation.is_committed)
        else {
            continue;
        };
        let ability = &reader.defs.abilities[activation.ability];
        if restarts(ability, actor) {
            continue;
        }
        let eval = reader.eval(run);
        for def in ability.cooldowns.iter().filter(|def| def.starts_at_end) {
            let length = eval.seconds(&def.seconds);
            let ends = reader.state.now + length;
            match copy
                .cooldowns
                .iter_mut()
                .find(|running| running.id == def.id)
            {
                _ if length == Time::ZERO => {}
                Some(running) if running.missing < eval.count(&def.charges) => running.missing += 1,
                Some(running) => running.ends = running.ends.max(ends),
                None => copy.cooldowns.push(Cooldown {
                    id: def.id,
                    missing: 1,
                    ends,
                    length,
                }),
            }
        }
    }
}

/// Whether an ability that was running starts again by itself on arrival.
fn restarts(ability: &AbilityDef, actor: &Object) -> bool {
    ability.activates_on_grant || ability.runs_while.is_some_and(|tag| actor.tags.has(tag))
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

/// An import starts those afresh, which gives the same values.
fn omit_unused_attributes(defs: &Defs, actor: &mut v2::Actor) {
    let others = actor
        .others
        .iter_mut()
        .map(|other| (&other.template, &mut other.attributes));
    for (template, attributes) in others.chain([(&actor.template, &mut actor.attributes)]) {
        let template = defs.templates.find(template);
        attributes.retain(|name, stored| {
            let unused = || unused_attribute(defs, template?, defs.attributes.find(name)?);
            unused()
                != Some(v2::Attribute {
                    history: v2::History::Untouched,
                    ..*stored
                })
        });
    }
}

/// Gives a transplanted actor its entity, its body, its deadlines and its cues, and sets it going.
fn enter_fight(sim: &mut Sim<'_>, id: ObjectId, restarted: &[AbilityId]) -> Entity {
    Derived::fill_in(sim.defs, sim.state, id);
    sim.state.index.present += 1;
    sim.add_components(id, None);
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
