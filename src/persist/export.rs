//! Carries one actor into another fight.

use hecs::{Entity, World};

use super::derived::Derived;
use super::envelope::Envelope;
use super::manifest::Manifest;
use super::saved::{Note, Saved};
use super::{Ended, LoadError};
use crate::combat::{Combat, Error};
use crate::content::{Defs, InternalCooldown, TriggerDef};
use crate::events::EventKind;
use crate::expr::Value;
use crate::handles::{EffectHandle, ThingId};
use crate::ids::{AbilityId, Id};
use crate::limits;
use crate::scene::{Pose, Scene};
use crate::sim::{AiWork, Sim, Work};
use crate::state::{
    ActiveEffect, Cooldown, Form, Grant, GrantStatus, Held, Motion, Origin, Phase, State, Thing,
    Timer, Watcher,
};
use crate::time::Time;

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
        let look = view.look();
        let found = self
            .state
            .id_of(actor)
            .and_then(|id| Some((id, self.state.actor(id)?)));
        let (id, thing) = found
            .filter(|_| world.contains(actor))
            .ok_or(Error::NoSuchActor(actor))?;
        let mut state = State::new(0, look.defs.attributes.len());
        state.now = self.state.now;
        let copy = Transplant {
            defs: look.defs,
            from: &self.state,
            id,
        }
        .copy_to(&mut state, thing, thing.home);
        let tags = state
            .things
            .get(copy)
            .map(|it| Derived::of(look.defs, &state, it).tags)
            .unwrap_or_default();
        let note = Note {
            id: copy,
            pose: None,
            tags: tags
                .iter()
                .flat_map(|(tag, count)| std::iter::repeat_n(tag, count as usize))
                .collect(),
            running: running(&self.state, thing).collect(),
            ..look.note(id, thing)
        };
        Ok(Envelope::Actor.seal(&Saved {
            manifest: Manifest::of(look.defs),
            up: look.up,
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
                    .things
                    .get(note.id)
                    .map_or(0, |thing| thing.template.index());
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
        let thing = lobby.state.actor(id).ok_or(LoadError::UnknownActor(name))?;
        let (defs, state) = (&*lobby.content.defs, &self.state);
        if state.things.len()
            >= limits::SPAWNS.min(limits::ATTRIBUTE_CELLS / defs.attributes.len().max(1))
            || state.effects.len() + thing.effects.len() > limits::RECORDS
            || state.grants.len() + thing.grants.len() > limits::RECORDS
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
        .copy_to(edit.sim.state, thing, home);
        let restarted: Vec<AbilityId> = running(&lobby.state, thing).chain(was_running).collect();
        let entity = edit
            .sim
            .enliven(copy, &restarted)
            .unwrap_or(Entity::DANGLING);
        edit.sim.settle_instant();
        ended
            .iter_mut()
            .for_each(|ended| ended.entity = Some(entity));
        Ok(Imported { entity, ended })
    }
}

fn let_in(state: &State, note: &Note) -> bool {
    state.actor(note.id).is_some() && !note.has_departed
}

fn running<'a>(state: &'a State, thing: &'a Thing) -> impl Iterator<Item = AbilityId> + 'a {
    thing
        .runs
        .iter()
        .filter_map(|&run| Some(state.runs.get(run)?.activation?.ability))
}

/// Copies an actor from one state to another with the same content and a clock of its own.
struct Transplant<'a> {
    defs: &'a Defs,
    from: &'a State,
    id: ThingId,
}

impl Transplant<'_> {
    /// The copy has no entity, cues, modifiers, deadlines or derived fields.
    fn copy_to(&self, to: &mut State, thing: &Thing, home: Pose) -> ThingId {
        let form = Form::Actor(Motion::default());
        let copy = to.things.insert(Thing::new(
            thing.template,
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
        let effects: Vec<(EffectHandle, EffectHandle)> = (thing.effects.iter())
            .filter_map(|&old| Some((old, to.effects.insert(self.effect(old, &change)?))))
            .collect();
        let grants = thing
            .grants
            .iter()
            .filter_map(|&old| self.from.grants.get(old));
        let grants = grants
            .filter_map(|old| Some(to.grants.insert(self.grant(old, &effects, &change)?)))
            .collect();
        let mut modifiers = thing.modifiers.clone();
        modifiers.retain_mut(|it| {
            effects
                .iter()
                .find(|pair| pair.0 == it.effect)
                .map(|pair| it.effect = pair.1)
                .is_some()
        });
        if let Some(new) = to.things.get_mut(copy) {
            (new.life, new.level, new.team, new.own_team) =
                (thing.life, thing.level, thing.own_team, thing.own_team);
            (new.effects, new.grants, new.modifiers) = (
                effects.iter().map(|pair| pair.1).collect(),
                grants,
                modifiers,
            );
            (new.spawned, new.ends) = (change.time(thing.spawned), change.time(thing.ends));
            new.loose_tags.clone_from(&thing.loose_tags);
            new.cooldowns = thing
                .cooldowns
                .iter()
                .map(|it| Cooldown {
                    ends: change.time(it.ends),
                    ..*it
                })
                .collect();
            new.blackboard = change.values(&thing.blackboard, std::iter::empty());
            new.variables = change.values(
                &thing.variables,
                cooldowns_of(&self.defs.templates[thing.template].triggers),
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
        let by_zone = |thing: &Thing| matches!(&thing.form, Form::Zone(area) if area.effects.contains(&(self.id, effect)));
        self.from.runs.iter().any(|(_, run)| by_steps(run))
            || self.from.things.iter().any(|(_, thing)| by_zone(thing))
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
            source: effect.source.and_then(|source| change.thing(source)),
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
    old: (ThingId, Time),
    new: (ThingId, Time),
}

impl Rebase {
    fn time(&self, time: Time) -> Time {
        match time {
            Time::MAX => time,
            _ if time >= self.old.1 => self.new.1 + (time - self.old.1),
            _ => self.new.1 - (self.old.1 - time),
        }
    }

    fn thing(&self, thing: ThingId) -> Option<ThingId> {
        (thing == self.old.0).then_some(self.new.0)
    }

    /// The variables that `cooldowns` use hold moments.
    fn values<'a>(
        &self,
        values: &[Value],
        cooldowns: impl Iterator<Item = &'a InternalCooldown>,
    ) -> Vec<Value> {
        let copy = |value: &Value| match value {
            Value::Thing(thing) => self.thing(*thing).into(),
            Value::List(list) => Value::List(
                list.iter()
                    .filter_map(|it| it.renamed(|thing| self.thing(thing)))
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

impl Sim<'_> {
    /// Gives a copied actor all that a [`Transplant`] leaves out, and returns its entity.
    fn enliven(&mut self, id: ThingId, restarted: &[AbilityId]) -> Option<Entity> {
        let derived = Derived::of(self.defs, self.state, self.state.things.get(id)?);
        let thing = self.state.things.get_mut(id)?;
        (thing.tags, thing.listeners, thing.guards) =
            (derived.tags, derived.listeners, derived.guards);
        let thing = thing.clone();
        self.state.index.present += 1;
        self.embody(id, None);
        self.give_body(id, None);
        self.scratch.has_jumped = true;
        let (entity, template, position) = (
            self.state.entity_of(id)?,
            thing.template,
            thing.home.position,
        );
        self.emit(
            Some(id),
            EventKind::Spawned {
                template,
                owner: None,
                position,
            },
        );
        self.end_life_at(id, thing.ends);
        for cooldown in &thing.cooldowns {
            self.state
                .timers
                .schedule(cooldown.ends, Phase::End, Timer::Cooldown(id, cooldown.id));
        }
        for &handle in &thing.effects {
            let &ActiveEffect {
                ends, next_period, ..
            } = self.state.effects.get(handle)?;
            self.state
                .timers
                .schedule(ends, Phase::End, Timer::EffectEnd(handle));
            self.state
                .timers
                .schedule(next_period, Phase::Period, Timer::EffectPeriod(handle));
            self.retune_effect(handle);
            self.recheck(Watcher::Effect(handle));
        }
        self.retune_thing(id);
        // What it left behind may have modified it.
        self.rework_attributes(id, Vec::new());
        for &grant in &thing.grants {
            if self
                .state
                .grants
                .get(grant)
                .is_some_and(|it| restarted.contains(&it.ability))
            {
                self.start_passive(grant);
            }
        }
        self.enqueue(Work::Ai(AiWork::Wake(id)));
        Some(entity)
    }
}
