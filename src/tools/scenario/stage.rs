//! A fight with a cast, and what each input does to it.

use glam::Vec3;
use hecs::Entity;

use super::{Facing, Given, Input, Member, Place, Space};
use crate::api::{Aim, Combat, EffectSpec, Error, Grant, Hit, Simulation, Spawn, Value};
use crate::base::events::{EffectRefusal, GameplayEvent, HitKind, Refusal};
use crate::base::handles::ObjectId;
use crate::base::scene::Pose;
use crate::persist::{RestoreError, WorldSnapshot};

pub(crate) struct Stage {
    pub sim: Simulation<Space>,
    /// By place in the cast. Unlike entities, these hold across saves.
    objects: Vec<Option<ObjectId>>,
    kept: Option<(WorldSnapshot<Space>, Vec<Option<ObjectId>>)>,
}

/// Why an input changed nothing.
#[derive(Debug, thiserror::Error)]
pub(crate) enum TurnedDown {
    #[error("somebody it names is not in the fight")]
    Absent,
    #[error("there is nothing for it to act on")]
    Nothing,
    #[error("the victim is dead")]
    Dead,
    #[error(transparent)]
    Edit(Error),
    #[error(transparent)]
    Gate(#[from] Refusal),
    #[error(transparent)]
    Effect(#[from] EffectRefusal),
    #[error(transparent)]
    Restore(#[from] RestoreError),
}

impl From<Error> for TurnedDown {
    /// Leaves out entity ids, which mean nothing to a scenario's reader.
    fn from(error: Error) -> Self {
        match error {
            Error::NoSuchActor(_) => Self::Absent,
            Error::Dead(_) => Self::Dead,
            other => Self::Edit(other),
        }
    }
}

fn found(is_found: bool) -> Result<(), TurnedDown> {
    is_found.then_some(()).ok_or(TurnedDown::Nothing)
}

impl Stage {
    /// With nobody on it: members enter by [`Input::Spawn`].
    pub fn new(combat: Combat, space: Space) -> Self {
        Self {
            sim: Simulation::new(combat, space),
            objects: Vec::new(),
            kept: None,
        }
    }

    /// A member's entity, while it is in the fight.
    pub fn entity(&self, who: usize) -> Option<Entity> {
        let thing = self.sim.combat.state.present((*self.objects.get(who)?)?)?;
        Some(thing.entity.0)
    }

    fn actor(&self, who: usize) -> Result<Entity, TurnedDown> {
        self.entity(who).ok_or(TurnedDown::Absent)
    }

    /// Somebody who is named and gone counts as nobody, as a game's stale entity does.
    fn party(&self, who: Option<usize>) -> Option<Entity> {
        self.entity(who?)
    }

    fn aim(&self, place: Option<Place>) -> Result<Aim, TurnedDown> {
        Ok(match place {
            None => Aim::Ahead,
            Some(Place::Point(point)) => point.into(),
            Some(Place::Member(other)) => self.actor(other)?.into(),
        })
    }

    fn position(&self, who: usize) -> Option<Vec3> {
        Some(self.sim.view().pose(self.entity(who)?)?.position)
    }

    fn value(&self, given: Given) -> Value {
        match given {
            Given::None => Value::None,
            Given::Number(number) => number.into(),
            Given::Bool(flag) => flag.into(),
            Given::Place(Place::Point(point)) => point.into(),
            Given::Place(Place::Member(who)) => self.entity(who).into(),
        }
    }

    /// Does one input, and all that it sets off at once.
    pub fn perform(&mut self, cast: &[Member], input: &Input) -> Result<(), TurnedDown> {
        let result = self.begin(cast, input);
        // Opening an edit handles queued input, and notices a despawn.
        drop(self.sim.edit());
        result
    }

    fn begin(&mut self, cast: &[Member], input: &Input) -> Result<(), TurnedDown> {
        match *input {
            Input::Press(who, input) => self.sim.combat.press(self.actor(who)?, input),
            Input::Release(who, input) => self.sim.combat.release(self.actor(who)?, input),
            Input::Tap(who, input) => {
                self.sim.combat.press(self.actor(who)?, input);
                self.sim.combat.release(self.actor(who)?, input);
            }
            Input::Aim(who, at) => self.sim.combat.aim(self.actor(who)?, self.aim(at)?),
            Input::Confirm(who) => self.sim.combat.confirm_aim(self.actor(who)?),
            Input::Cancel(who) => self.sim.combat.cancel_aim(self.actor(who)?),
            Input::Steer(who, direction) => self.sim.combat.steer(self.actor(who)?, direction),
            Input::MoveTo { who, to: None, .. } => {
                let actor = self.actor(who)?;
                self.sim.edit().stop_moving(actor)?;
            }
            Input::MoveTo { who, to, within } => {
                let (actor, goal) = (self.actor(who)?, self.aim(to)?);
                self.sim.edit().move_to(actor, goal, within)?;
            }
            Input::Teleport(who, to) => {
                let (actor, to) = match to {
                    Place::Point(point) => (self.actor(who)?, Some(point)),
                    Place::Member(other) => (self.actor(who)?, self.position(other)),
                };
                self.sim
                    .edit()
                    .teleport(actor, to.ok_or(TurnedDown::Absent)?)?;
            }
            Input::Face(who, facing) => {
                let (actor, direction) = (
                    self.actor(who)?,
                    match facing {
                        Facing::Direction(direction) => Some(direction),
                        Facing::Toward(other) => self
                            .position(other)
                            .zip(self.position(who))
                            .map(|(to, from)| to - from),
                    },
                );
                self.sim
                    .edit()
                    .face(actor, direction.ok_or(TurnedDown::Absent)?)?;
            }
            Input::Activate {
                who,
                ability,
                target,
            } => {
                let (actor, target) = (self.actor(who)?, self.party(target));
                match target {
                    Some(target) => self.sim.edit().activate_on(actor, ability, target)?,
                    None => self.sim.edit().activate(actor, ability)?,
                };
            }
            Input::CancelAbility(who, ability) => {
                let (actor, view) = (self.actor(who)?, self.sim.view());
                let runs = view.activations(actor).filter(|it| it.ability == ability);
                let runs: Vec<_> = runs.map(|it| it.handle).collect();
                drop(view);
                runs.iter().for_each(|&run| _ = self.sim.edit().cancel(run));
                found(!runs.is_empty())?;
            }
            Input::CancelTagged(who, tag) => {
                let actor = self.actor(who)?;
                found(self.sim.edit().cancel_tagged(actor, tag)? > 0)?;
            }
            Input::Apply {
                who,
                effect,
                source,
                level,
                stacks,
                duration,
                ref values,
                ref tags,
            } => {
                let mut spec = match self.party(source) {
                    Some(source) => self.sim.view().spec(effect, source),
                    None => EffectSpec::new(effect),
                };
                spec = level
                    .into_iter()
                    .fold(spec.stacks(stacks), EffectSpec::level);
                spec = duration.into_iter().fold(spec, EffectSpec::duration);
                spec = tags.iter().copied().fold(spec, EffectSpec::tag);
                for (name, given) in values {
                    spec = spec.set(name, self.value(*given));
                }
                let actor = self.actor(who)?;
                self.sim.edit().apply_spec(actor, &spec)?;
            }
            Input::Remove {
                who,
                effect,
                stacks,
            } => {
                let (actor, view) = (self.actor(who)?, self.sim.view());
                let copies = view.effects(actor).filter(|it| it.effect == effect);
                let copies: Vec<_> = copies.map(|it| it.handle).collect();
                drop(view);
                for &copy in &copies {
                    match stacks {
                        Some(stacks) => self.sim.edit().remove_stacks(copy, stacks),
                        None => self.sim.edit().remove_effect(copy),
                    };
                }
                found(!copies.is_empty())?;
            }
            Input::Hit {
                who,
                kind,
                amount,
                attacker,
                ref tags,
                ref effects,
                attribute,
            } => {
                let mut hit = match kind {
                    HitKind::Damage => Hit::damage(amount),
                    HitKind::Heal => Hit::heal(amount),
                };
                hit = self.party(attacker).into_iter().fold(hit, Hit::attacker);
                hit = attribute.into_iter().fold(hit, Hit::attribute);
                hit = tags.iter().copied().fold(hit, Hit::tag);
                hit = effects.iter().copied().fold(hit, Hit::effect);
                let victim = self.actor(who)?;
                self.sim.edit().hit(victim, &hit)?;
            }
            Input::Send {
                who,
                event,
                magnitude,
                instigator,
                target,
            } => {
                let mut event = GameplayEvent::new(event).magnitude(magnitude);
                (event.instigator, event.target) = (self.party(instigator), self.party(target));
                let actor = self.actor(who)?;
                self.sim.edit().send(actor, event)?;
            }
            Input::AddTag(who, tag) => {
                let actor = self.actor(who)?;
                self.sim.edit().add_tag(actor, tag)?;
            }
            Input::RemoveTag(who, tag) => {
                let actor = self.actor(who)?;
                found(self.sim.edit().remove_tag(actor, tag)?)?;
            }
            Input::SetBase(who, attribute, base) => {
                let actor = self.actor(who)?;
                self.sim.edit().set_base(actor, attribute, base)?;
            }
            Input::SetKey(who, key, given) => {
                let (actor, value) = (self.actor(who)?, self.value(given));
                self.sim.edit().set_key(actor, key, value)?;
            }
            Input::SetLevel(who, level) => {
                let actor = self.actor(who)?;
                self.sim.edit().set_level(actor, level)?;
            }
            Input::SetTeam(who, team) => {
                let actor = self.actor(who)?;
                self.sim.edit().set_team(actor, team)?;
            }
            Input::Grant {
                who,
                ability,
                level,
                input,
            } => {
                let grant = level.into_iter().fold(Grant::new(ability), Grant::level);
                let (actor, grant) = (
                    self.actor(who)?,
                    input.into_iter().fold(grant, Grant::input),
                );
                self.sim.edit().grant(actor, grant)?;
            }
            Input::Revoke(who, ability) => {
                let actor = self.actor(who)?;
                let oldest = self
                    .sim
                    .view()
                    .grants(actor)
                    .find(|it| it.ability == ability);
                found(oldest.is_some_and(|it| self.sim.edit().revoke(it.handle)))?;
            }
            Input::Spawn(who) => self.enter(cast, who)?,
            Input::Despawn(who) => found(self.sim.world.despawn(self.actor(who)?).is_ok())?,
            Input::Step(length) => self.sim.step_by(length),
            Input::Snapshot => self.kept = Some((self.sim.snapshot(), self.objects.clone())),
            Input::Restore => {
                let (snapshot, objects) = self.kept.as_ref().ok_or(TurnedDown::Nothing)?;
                self.sim.restore(snapshot)?;
                self.objects.clone_from(objects);
            }
        }
        Ok(())
    }

    fn enter(&mut self, cast: &[Member], who: usize) -> Result<(), TurnedDown> {
        let member = cast.get(who).ok_or(TurnedDown::Absent)?;
        let facing = match member.facing {
            Facing::Direction(direction) => direction,
            Facing::Toward(other) => {
                let to = self.position(other).or(cast.get(other).map(|it| it.at));
                (to.unwrap_or_default() - member.at).normalize_or_zero()
            }
        };
        let mut spawn = Spawn::new(member.actor).at(Pose::at(member.at).facing(facing));
        spawn = member.team.into_iter().fold(spawn, Spawn::team);
        spawn = member.level.into_iter().fold(spawn, Spawn::level);
        spawn = self
            .party(member.owner)
            .into_iter()
            .fold(spawn, Spawn::owner);
        for &(attribute, base) in &member.attributes {
            spawn = spawn.attribute(attribute, base);
        }
        for (name, given) in &member.values {
            spawn = spawn.set(name, self.value(*given));
        }

        let keys = member.keys.iter().map(|it| (it.0, self.value(it.1)));
        let keys: Vec<_> = keys.collect();

        let mut edit = self.sim.edit();
        let entity = edit.spawn_with_keys(&spawn, &keys)?;
        self.objects.resize(self.objects.len().max(who + 1), None);
        self.objects[who] = edit.sim.state.id_of(entity);
        for &tag in &member.tags {
            edit.add_tag(entity, tag)?;
        }
        for &ability in &member.abilities {
            edit.grant(entity, ability)?;
        }
        for &effect in &member.effects {
            let spec = edit.view().spec(effect, entity);
            edit.apply_spec(entity, &spec)?;
        }
        drop(edit);
        self.fill_keys_that_name(cast, who, entity)
    }

    /// Those who came first could not be given a member who was not there yet.
    fn fill_keys_that_name(
        &mut self,
        cast: &[Member],
        who: usize,
        entity: Entity,
    ) -> Result<(), TurnedDown> {
        for (holder, member) in cast.iter().enumerate() {
            for &(key, given) in &member.keys {
                if given == Given::Place(Place::Member(who))
                    && let Some(holder) = self.entity(holder)
                {
                    self.sim.edit().set_key(holder, key, entity)?;
                }
            }
        }
        Ok(())
    }
}
