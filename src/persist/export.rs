//! Carries one actor into another fight.

use hecs::{Entity, World};

use super::derived::Derived;
use super::envelope::Envelope;
use super::manifest::Manifest;
use super::saved::{Note, Saved};
use super::{Ended, LoadError, refit, saved, snapshot};
use crate::api::{Combat, Error};
use crate::base::events::EventKind;
use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::ids::{AbilityId, Id};
use crate::base::limits;
use crate::base::scene::{Pose, Scene};
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::content::{Defs, InternalCooldown, TriggerDef};
use crate::drivers::step_loop;
use crate::rules::{abilities, spawns};
use crate::sim::{AiWork, Sim, Work};
use crate::state::{
    ActiveEffect, Cooldown, Grant, GrantStatus, Held, Motion, Object, ObjectKind, Origin, Phase,
    State, Timer, Watcher,
};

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
    /// It leaves behind its running steps with what they hold, the effects of zones that it stands
    /// in, its spawns, its place in its tree, what it has sensed, its input, and every reference
    /// to another entity, such as an effect's source.
    pub fn export(
        &self,
        world: &World,
        scene: &dyn Scene,
        actor: Entity,
    ) -> Result<Vec<u8>, Error> {
        let view = self.view(world, scene);
        let reader = view.reader();
        let found = self
            .state
            .id_of(actor)
            .and_then(|id| Some((id, self.state.actor(id)?)));
        let (id, object) = found
            .filter(|_| world.contains(actor))
            .ok_or(Error::NoSuchActor(actor))?;
        let mut state = State::new(0, reader.defs.attributes.len());
        state.now = self.state.now;
        let copy = Transplant {
            defs: reader.defs,
            from: &self.state,
            id,
        }
        .copy_to(&mut state, object, object.home);
        let tags = state
            .objects
            .get(copy)
            .map(|it| Derived::of(reader.defs, &state, it).tags)
            .unwrap_or_default();
        let note = Note {
            id: copy,
            pose: None,
            tags: tags
                .iter()
                .flat_map(|(tag, count)| std::iter::repeat_n(tag, count as usize))
                .collect(),
            running: running(&self.state, object).collect(),
            ..saved::note_stored(reader, id, object)
        };
        Ok(Envelope::Actor.seal(&Saved {
            manifest: Manifest::of(reader.defs),
            up: reader.up,
            state,
            notes: vec![note],
        }))
    }

    /// Brings an [exported](Self::export) actor into this fight, under this content, as a new entity.
    ///
    /// No `on_spawn` or `on_apply` runs. Its tree starts from the top, and so do those of its
    /// abilities that start by themselves and were running.
    pub fn import(
        &mut self,
        world: &mut World,
        scene: &mut dyn Scene,
        bytes: &[u8],
        pose: impl Into<Pose>,
    ) -> Result<Imported, LoadError> {
        let (saved, pose) = (self.read(Envelope::Actor, bytes)?, pose.into());
        if !pose.is_sane() {
            return Err(LoadError::NotFinite);
        }
        let (id, name, was_running) = match &saved.notes[..] {
            [note] if let_in(&saved.state, note) => {
                let template = saved
                    .state
                    .objects
                    .get(note.id)
                    .map_or(0, |object| object.template.index());
                let find = |old: &AbilityId| {
                    self.content
                        .defs
                        .abilities
                        .find(&saved.manifest.abilities[old.index()].name)
                };
                let running: Vec<AbilityId> = note.running.iter().filter_map(find).collect();
                (
                    note.id,
                    saved.manifest.templates[template].name.clone(),
                    running,
                )
            }
            _ => {
                return Err(LoadError::Invalid(
                    "it holds something else than one actor".into(),
                ));
            }
        };
        // It meets this content in a fight of its own, where a failure harms nothing.
        let mut lobby = Combat::new(self.content.clone());
        let mut ended = lobby
            .take_up(&mut World::new(), &mut (), saved, |_| None, false)?
            .ended;
        let object = lobby.state.actor(id).ok_or(LoadError::UnknownActor(name))?;
        let (defs, state) = (&*lobby.content.defs, &self.state);
        if state.objects.len()
            >= limits::SPAWNS.min(limits::ATTRIBUTE_CELLS / defs.attributes.len().max(1))
            || state.effects.len() + object.effects.len() > limits::RECORDS
            || state.grants.len() + object.grants.len() > limits::RECORDS
        {
            return Err(LoadError::Limit);
        }
        let mut edit = self.edit(world, scene);
        let home = Pose::new(
            pose.position,
            edit.sim.up.level(pose.facing).normalize_or(glam::Vec3::X),
        );
        let copy = Transplant {
            defs,
            from: &lobby.state,
            id,
        }
        .copy_to(edit.sim.state, object, home);
        let restarted: Vec<AbilityId> = running(&lobby.state, object).chain(was_running).collect();
        let entity = enliven(&mut edit.sim, copy, &restarted).unwrap_or(Entity::DANGLING);
        step_loop::finish_instant(&mut edit.sim);
        ended
            .iter_mut()
            .for_each(|ended| ended.entity = Some(entity));
        Ok(Imported { entity, ended })
    }
}

fn let_in(state: &State, note: &Note) -> bool {
    state.actor(note.id).is_some() && !note.has_departed
}

fn running<'a>(state: &'a State, object: &'a Object) -> impl Iterator<Item = AbilityId> + 'a {
    object
        .runs
        .iter()
        .filter_map(|&run| Some(state.runs.get(run)?.activation?.ability))
}

/// Copies an actor from one state to another with the same content and a clock of its own.
struct Transplant<'a> {
    defs: &'a Defs,
    from: &'a State,
    id: ObjectId,
}

impl Transplant<'_> {
    /// The copy has no entity, cues, modifiers, deadlines or derived fields.
    fn copy_to(&self, to: &mut State, object: &Object, home: Pose) -> ObjectId {
        let form = ObjectKind::Actor(Motion::default());
        let copy = to.objects.insert(Object::new(
            object.template,
            Entity::DANGLING,
            form,
            home,
            to.now,
        ));
        let change = Rebase {
            old: (self.id, self.from.now),
            new: (copy, to.now),
        };
        to.attributes.reset(copy);
        for attribute in self.defs.attributes.ids() {
            *to.attributes.get_mut(copy, attribute) = *self.from.attributes.get(self.id, attribute);
        }
        let effects: Vec<(EffectHandle, EffectHandle)> = (object.effects.iter())
            .filter_map(|&old| Some((old, to.effects.insert(self.effect(old, &change)?))))
            .collect();
        let grants = object
            .grants
            .iter()
            .filter_map(|&old| self.from.grants.get(old));
        let grants = grants
            .filter_map(|old| Some(to.grants.insert(self.grant(old, &effects, &change)?)))
            .collect();
        let mut modifiers = object.modifiers.clone();
        modifiers.retain_mut(|it| {
            effects
                .iter()
                .find(|pair| pair.0 == it.effect)
                .map(|pair| it.effect = pair.1)
                .is_some()
        });
        if let Some(new) = to.objects.get_mut(copy) {
            (new.life, new.level, new.team, new.own_team) =
                (object.life, object.level, object.own_team, object.own_team);
            (new.effects, new.grants, new.modifiers) = (
                effects.iter().map(|pair| pair.1).collect(),
                grants,
                modifiers,
            );
            (new.spawned, new.ends) = (change.time(object.spawned), change.time(object.ends));
            new.loose_tags.clone_from(&object.loose_tags);
            new.cooldowns = object
                .cooldowns
                .iter()
                .map(|it| Cooldown {
                    ends: change.time(it.ends),
                    ..*it
                })
                .collect();
            new.blackboard = change.values(&object.blackboard, std::iter::empty());
            new.variables = change.values(
                &object.variables,
                cooldowns_of(&self.defs.templates[object.template].triggers),
            );
        }
        copy
    }

    /// Whether steps or a zone would take the effect back.
    fn is_lent(&self, effect: EffectHandle) -> bool {
        let by_steps = |run: &crate::state::Run| {
            run.held
                .iter()
                .any(|held| held.what == Held::Effect(effect))
        };
        let by_zone = |object: &Object| matches!(&object.form, ObjectKind::Zone(area) if area.effects.contains(&(self.id, effect)));
        self.from.runs.iter().any(|(_, run)| by_steps(run))
            || self.from.objects.iter().any(|(_, object)| by_zone(object))
    }

    fn effect(&self, handle: EffectHandle, change: &Rebase) -> Option<ActiveEffect> {
        let effect = self
            .from
            .effects
            .get(handle)
            .filter(|it| it.status.is_on() && !self.is_lent(handle))?;
        let def = &self.defs.effects[effect.def];
        let cooldowns = cooldowns_of(&def.triggers).chain(
            def.interceptors
                .iter()
                .filter_map(|it| it.cooldown.as_ref()),
        );
        Some(ActiveEffect {
            target: change.new.0,
            source: effect.source.and_then(|source| change.object(source)),
            origin: Origin {
                cause: None,
                ..effect.origin
            },
            started: change.time(effect.started),
            ends: change.time(effect.ends),
            next_period: change.time(effect.next_period),
            variables: change.values(&effect.variables, cooldowns),
            cues: Default::default(),
            ..effect.clone()
        })
    }

    fn grant(
        &self,
        grant: &Grant,
        effects: &[(EffectHandle, EffectHandle)],
        change: &Rebase,
    ) -> Option<Grant> {
        let given_by = match grant.given_by {
            Some((effect, index)) => Some((effects.iter().find(|pair| pair.0 == effect)?.1, index)),
            None => None,
        };
        (grant.status == GrantStatus::Active).then(|| Grant {
            owner: change.new.0,
            given_by,
            memory: change.values(
                &grant.memory,
                cooldowns_of(&self.defs.abilities[grant.ability].triggers),
            ),
            last_started: None,
            ..grant.clone()
        })
    }
}

fn cooldowns_of(triggers: &[TriggerDef]) -> impl Iterator<Item = &InternalCooldown> {
    triggers
        .iter()
        .filter_map(|trigger| trigger.cooldown.as_ref())
}

/// An actor's id and the time, before and after.
struct Rebase {
    old: (ObjectId, Time),
    new: (ObjectId, Time),
}

impl Rebase {
    fn time(&self, time: Time) -> Time {
        match time {
            Time::MAX => time,
            _ if time >= self.old.1 => self.new.1 + (time - self.old.1),
            _ => self.new.1 - (self.old.1 - time),
        }
    }

    fn object(&self, object: ObjectId) -> Option<ObjectId> {
        (object == self.old.0).then_some(self.new.0)
    }

    /// The variables that `cooldowns` use hold moments.
    fn values<'a>(
        &self,
        values: &[Value],
        cooldowns: impl Iterator<Item = &'a InternalCooldown>,
    ) -> Vec<Value> {
        let copy = |value: &Value| match value {
            Value::Object(object) => self.object(*object).into(),
            Value::List(list) => Value::List(
                list.iter()
                    .filter_map(|it| it.renamed(|object| self.object(object)))
                    .collect(),
            ),
            other => other.clone(),
        };
        let mut values: Vec<Value> = values.iter().map(copy).collect();
        for cooldown in cooldowns {
            if let Some(Value::Number(flicks)) = values.get_mut(usize::from(cooldown.slot)) {
                *flicks = self.time(Time::from_flicks(*flicks as u64)).as_flicks() as f64;
            }
        }
        values
    }
}

/// Gives a copied actor all that a [`Transplant`] leaves out, and returns its entity.
fn enliven(sim: &mut Sim<'_>, id: ObjectId, restarted: &[AbilityId]) -> Option<Entity> {
    let derived = Derived::of(sim.defs, sim.state, sim.state.objects.get(id)?);
    let object = sim.state.objects.get_mut(id)?;
    (object.tags, object.listeners, object.guards) =
        (derived.tags, derived.listeners, derived.guards);
    let object = object.clone();
    sim.state.index.present += 1;
    sim.add_components(id, None);
    snapshot::give_body(sim, id, None);
    sim.scratch.has_teleported = true;
    let (entity, template, position) = (
        sim.state.entity_of(id)?,
        object.template,
        object.home.position,
    );
    sim.emit(
        Some(id),
        EventKind::Spawned {
            template,
            owner: None,
            position,
        },
    );
    spawns::end_life_at(sim, id, object.ends);
    for cooldown in &object.cooldowns {
        sim.state
            .timers
            .schedule(cooldown.ends, Phase::End, Timer::Cooldown(id, cooldown.id));
    }
    for &handle in &object.effects {
        let &ActiveEffect {
            ends, next_period, ..
        } = sim.state.effects.get(handle)?;
        sim.state
            .timers
            .schedule(ends, Phase::End, Timer::EffectEnd(handle));
        sim.state
            .timers
            .schedule(next_period, Phase::Period, Timer::EffectPeriod(handle));
        refit::retune_effect(sim, handle);
        sim.recheck(Watcher::Effect(handle));
    }
    refit::retune_object(sim, id);
    // What it left behind may have modified it.
    refit::rework_attributes(sim, id, Vec::new());
    for &grant in &object.grants {
        if sim
            .state
            .grants
            .get(grant)
            .is_some_and(|it| restarted.contains(&it.ability))
        {
            abilities::start_passive(sim, grant);
        }
    }
    sim.enqueue(Work::Ai(AiWork::Wake(id)));
    Some(entity)
}
