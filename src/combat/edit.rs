//! Changes that a game makes between steps.

use glam::Vec3;
use hecs::{Entity, World};

use super::{Aim, EffectSpec, Error, Grant, Hit, Spawn, Value, View};
use crate::attributes::Batch;
use crate::components::Combatant;
use crate::content::{Start, Table, Variable};
use crate::effects::Application;
use crate::events::{
    DespawnReason, EffectRefusal, EndReason, GameplayEvent, HitReport, Refusal, RemovalReason,
};
use crate::expr;
use crate::handles::{EffectHandle, GrantHandle, RunHandle, ThingId};
use crate::hits::Strike;
use crate::ids::{AbilityId, AttributeId, EffectId, Id, KeyId, TagId, TeamId};
use crate::movement::Started;
use crate::scene::is_sane;
use crate::sim::{Change, Sim};
use crate::spawns::Birth;
use crate::state::{Goal, Mover, Origin, Payload};
use crate::tags::TagQuery;

/// Changes a fight at its present time. Get one from [`Combat::edit`](super::Combat::edit).
///
/// Each call finishes all that it sets off before it returns, and one that fails changes nothing.
/// The world's components catch up when the `Edit` is dropped, so one `Edit` for many calls is
/// fastest.
///
/// ```
/// # use hecs_gas::{Content, Hit, Pose, Simulation};
/// let content = Content::from_ron(r#"(
///     attributes: { "health": (max: 100) },
///     vital: "health",
///     actors: { "dummy": () },
/// )"#)?;
/// let mut sim = Simulation::new(content, ());
/// let dummy = sim.spawn("dummy", Pose::default())?;
///
/// let report = sim.edit().hit(dummy, &Hit::damage(130.0))?;
/// assert_eq!((report.dealt, report.overkill), (100.0, 30.0));
/// assert!(!sim.view().is_alive(dummy));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Edit<'a> {
    pub(crate) sim: Sim<'a>,
    /// False inside a registered step, whose caller finishes what it sets off.
    is_outermost: bool,
}

impl Drop for Edit<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.is_outermost {
            if let Some(rng) = self.sim.cells.rng.take() {
                self.sim.state.rng = rng;
            }
            self.sim.publish();
        }
    }
}

impl std::fmt::Debug for Edit<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Edit")
            .field("now", &self.sim.now())
            .finish_non_exhaustive()
    }
}

#[inline]
pub(crate) fn known<I: Id, T>(table: &Table<I, T>, id: I) -> Result<&T, Error> {
    table.get(id).ok_or(Error::ForeignId(I::KIND))
}

#[inline]
fn finite(number: f64, what: &'static str) -> Result<f64, Error> {
    if number.is_finite() {
        Ok(number)
    } else {
        Err(Error::NotFinite(what))
    }
}

pub(crate) fn sane(point: Vec3, what: &'static str) -> Result<Vec3, Error> {
    if is_sane(point) {
        Ok(point)
    } else {
        Err(Error::NotFinite(what))
    }
}

impl<'a> Edit<'a> {
    #[inline]
    pub(super) fn outermost(sim: Sim<'a>) -> Self {
        sim.cells.rng.replace(Some(sim.state.rng.clone()));
        (sim.scratch.step_end, sim.scratch.chain.spent_earlier) = (sim.state.now, 0);
        Self {
            sim,
            is_outermost: true,
        }
    }

    pub(crate) fn nested(sim: Sim<'a>) -> Self {
        Self {
            sim,
            is_outermost: false,
        }
    }

    /// Makes a change, and finishes what it sets off.
    #[inline]
    pub(crate) fn change<T>(&mut self, change: impl FnOnce(&mut Sim<'a>) -> T) -> T {
        let result = change(&mut self.sim);
        if self.is_outermost {
            self.sim.scratch.chain.spent_earlier = 0;
            self.sim.settle_instant();
        } else {
            self.sim.flush();
        }
        result
    }

    #[inline]
    pub(crate) fn actor(&self, entity: Entity) -> Result<ThingId, Error> {
        self.sim
            .state
            .id_of(entity)
            .filter(|&id| self.sim.state.is_actor(id))
            .ok_or(Error::NoSuchActor(entity))
    }

    pub(crate) fn present(&self, entity: Entity) -> Result<ThingId, Error> {
        self.sim
            .state
            .id_of(entity)
            .filter(|&id| self.sim.state.present(id).is_some())
            .ok_or(Error::NoSuchActor(entity))
    }

    /// Reads the fight, with the changes so far.
    pub fn view(&self) -> View<'_> {
        View::new(
            self.sim.defs,
            self.sim.state,
            self.sim.world,
            self.sim.scene,
        )
    }

    /// The world, for the game's own components.
    pub fn world_mut(&mut self) -> &mut World {
        self.sim.world
    }

    /// Brings an actor, a projectile or a zone into the fight.
    pub fn spawn(&mut self, spawn: &Spawn) -> Result<Entity, Error> {
        let Spawn {
            template,
            pose,
            entity,
            team,
            level,
            ..
        } = *spawn;
        let defs = self.sim.defs;
        let given = self.given(&known(&defs.templates, template)?.variables, &spawn.values)?;
        team.map(|team| known(&defs.teams, team)).transpose()?;
        level.map(|level| finite(level, "level")).transpose()?;
        let pose = crate::scene::Pose::at(sane(pose.position, "position")?)
            .facing(sane(pose.facing, "facing")?);
        for &(attribute, base) in &spawn.bases {
            self.changeable(attribute).and(finite(base, "base"))?;
        }
        if let Some(taken) = entity.filter(|&it| {
            !self.sim.world.contains(it) || self.sim.world.satisfies::<&Combatant>(it)
        }) {
            return Err(Error::CannotAttach(taken));
        }
        let owner = spawn.owner.map(|owner| self.present(owner)).transpose()?;
        let target = spawn
            .target
            .map(|target| self.present(target))
            .transpose()?;
        let (origin, given, bases) = (Origin::default(), &*given, &*spawn.bases);
        let birth = Birth {
            template,
            pose,
            entity,
            owner,
            target,
            origin,
            level,
            team,
            given,
            bases,
        };
        self.change(|sim| sim.spawn(&birth).and_then(|id| sim.state.entity_of(id)))
            .ok_or(Error::Limit)
    }

    #[inline]
    fn given(
        &self,
        variables: &[Variable],
        values: &[(String, Value)],
    ) -> Result<Vec<(u16, expr::Value)>, Error> {
        let mut given = Vec::new();
        for (name, value) in values.iter().rev() {
            let found = (0..)
                .zip(variables)
                .find(|(_, variable)| *variable.name == **name && expr::is_word(name));
            if found.is_some() && matches!(*value, Value::Number(number) if !number.is_finite()) {
                return Err(Error::NotFinite("value"));
            }
            let imported = found.and_then(|(slot, variable)| {
                Some((slot, self.sim.look().import(value, variable.of)?))
            });
            given.push(imported.ok_or_else(|| Error::UnknownValue(name.clone()))?);
        }
        let mut required = (0..)
            .zip(variables)
            .filter(|(_, variable)| matches!(variable.start, Start::Required));
        match required.find(|(slot, _)| given.iter().all(|given| given.0 != *slot)) {
            Some((_, missing)) => Err(Error::MissingValue(missing.name.to_string())),
            None => Ok(given),
        }
    }

    /// Takes an entity out of the fight and the world, as `World::despawn` would by the next step.
    pub fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        self.detach(entity)?;
        _ = self.sim.world.despawn(entity);
        Ok(())
    }

    /// Takes an entity out of the fight, and leaves it in the world with the game's own components.
    pub fn detach(&mut self, entity: Entity) -> Result<(), Error> {
        let id = self.present(entity)?;
        self.change(|sim| sim.despawn(id, DespawnReason::Game));
        Ok(())
    }

    /// Takes an ability through the gate, and runs its steps up to their first wait.
    pub fn activate(&mut self, actor: Entity, ability: AbilityId) -> Result<RunHandle, Refusal> {
        self.activate_by(actor, ability, Payload::default())
    }

    /// As [`activate`](Self::activate), with `target` as the ability's `targets` and its event's target.
    pub fn activate_on(
        &mut self,
        actor: Entity,
        ability: AbilityId,
        target: Entity,
    ) -> Result<RunHandle, Refusal> {
        let (instigator, target) = (self.sim.state.id_of(actor), self.sim.state.id_of(target));
        self.activate_by(
            actor,
            ability,
            Payload {
                instigator,
                target,
                ..Payload::default()
            },
        )
    }

    fn activate_by(
        &mut self,
        actor: Entity,
        ability: AbilityId,
        event: Payload,
    ) -> Result<RunHandle, Refusal> {
        let id = self
            .actor(actor)
            .ok()
            .filter(|_| self.sim.defs.abilities.contains(ability))
            .ok_or(Refusal::NotGranted)?;
        self.change(|sim| sim.activate_ability(id, ability, event, false))
    }

    /// Activates the oldest of the actor's abilities that has `tag`, or a tag beneath it, and passes
    /// the gate. If none does, the refusal is the oldest one's.
    pub fn activate_tagged(&mut self, actor: Entity, tag: TagId) -> Result<RunHandle, Refusal> {
        let (look, id) = (
            self.sim.look(),
            self.actor(actor).map_err(|_| Refusal::NotGranted)?,
        );
        let tagged = look.grants(id).filter(|(_, it)| {
            look.defs
                .tag_tree
                .any_is_a(&look.defs.abilities[it.ability].tags, tag)
        });
        let chosen = tagged
            .map(|(grant, _)| grant)
            .min_by_key(|&grant| look.check_grant(grant, &Payload::default()).is_err());
        let grant = chosen.ok_or(Refusal::NotGranted)?;
        self.change(|sim| sim.activate_grant(grant, Payload::default(), false))
    }

    /// Cancels an activation. Returns false if it had already ended.
    pub fn cancel(&mut self, run: RunHandle) -> bool {
        self.change(|sim| sim.end_run(run, EndReason::Cancelled))
    }

    /// Cancels the actor's running abilities that have `tag`, or a tag beneath it. Returns how many.
    pub fn cancel_tagged(&mut self, actor: Entity, tag: TagId) -> Result<usize, Error> {
        let id = self.actor(actor)?;
        Ok(self.change(|sim| sim.cancel_tagged(id, &[tag])))
    }

    /// Gives an actor an ability.
    pub fn grant(&mut self, actor: Entity, grant: impl Into<Grant>) -> Result<GrantHandle, Error> {
        let (
            id,
            Grant {
                ability,
                level,
                input,
            },
        ) = (self.actor(actor)?, grant.into());
        known(&self.sim.defs.abilities, ability)?;
        input
            .map(|input| known(&self.sim.defs.inputs, input))
            .transpose()?;
        let level = finite(level.unwrap_or(self.sim.at(id).level), "level")?;
        self.change(|sim| sim.grant(id, ability, level, input))
            .ok_or(Error::Limit)
    }

    /// Takes an ability away, and cancels it if it is running. Returns false if it was already gone.
    pub fn revoke(&mut self, grant: GrantHandle) -> bool {
        self.change(|sim| sim.revoke(grant, false))
    }

    /// Moves the running cooldowns of an ability by `seconds`, which is negative to shorten them.
    /// `f64::MIN` gives every charge back.
    pub fn adjust_cooldown(
        &mut self,
        actor: Entity,
        ability: AbilityId,
        seconds: f64,
    ) -> Result<(), Error> {
        let (id, def) = (
            self.actor(actor)?,
            known(&self.sim.defs.abilities, ability)?,
        );
        finite(seconds, "time")?;
        self.change(|sim| {
            def.cooldowns
                .iter()
                .for_each(|cooldown| sim.shift_cooldown(id, cooldown.id, seconds))
        });
        Ok(())
    }

    /// Applies one stack of an effect at level 1, from nobody.
    ///
    /// Returns the handle of a lasting effect, or of the stack that it joined.
    #[inline]
    pub fn apply(
        &mut self,
        target: Entity,
        effect: EffectId,
    ) -> Result<Option<EffectHandle>, EffectRefusal> {
        let id = self
            .actor(target)
            .ok()
            .filter(|_| self.sim.defs.effects.contains(effect))
            .ok_or(EffectRefusal::Unknown)?;
        self.change(|sim| sim.apply_effect(&Application::new(effect, id, None, 1.0)))
    }

    /// As [`apply`](Self::apply), from `source` and at its level. An entity that is not in the fight counts as nobody.
    pub fn apply_from(
        &mut self,
        target: Entity,
        effect: EffectId,
        source: Entity,
    ) -> Result<Option<EffectHandle>, EffectRefusal> {
        let spec = self.view().spec(effect, source);
        self.apply_spec(target, &spec)
    }

    /// As [`apply`](Self::apply), with a spec's source, level and values.
    pub fn apply_spec(
        &mut self,
        target: Entity,
        spec: &EffectSpec,
    ) -> Result<Option<EffectHandle>, EffectRefusal> {
        let (defs, state) = (self.sim.defs, &*self.sim.state);
        let def = defs
            .effects
            .get(spec.effect)
            .filter(|_| spec.tags.iter().all(|&tag| defs.tags.contains(tag)));
        let (id, def) = self
            .actor(target)
            .ok()
            .zip(def)
            .ok_or(EffectRefusal::Unknown)?;
        let given = finite(spec.level, "level")
            .and(self.given(&def.variables, &spec.values))
            .map_err(|error| match error {
                Error::MissingValue(name) => EffectRefusal::MissingValue(name.into()),
                Error::UnknownValue(name) => EffectRefusal::UnknownValue(name.into()),
                _ => EffectRefusal::NotFinite,
            })?;
        // A source that is long gone still lends its snapshot, but one from another fight does not.
        let source = spec.source.as_ref().filter(|(entity, it)| {
            state
                .entity_of(it.thing)
                .is_none_or(|known| known == *entity)
        });
        let frozen = source.map(|(_, frozen)| &**frozen);
        let plain = Application::new(
            spec.effect,
            id,
            frozen.map(|frozen| frozen.thing),
            spec.level,
        );
        let (stacks, duration, given, tags) = (spec.stacks, spec.duration, &*given, &*spec.tags);
        self.change(|sim| {
            sim.apply_effect(&Application {
                stacks,
                duration,
                given,
                tags,
                frozen,
                ..plain
            })
        })
    }

    /// Removes every copy of an effect from an actor. Returns how many there were.
    pub fn remove_all(&mut self, actor: Entity, effect: EffectId) -> Result<usize, Error> {
        let id = self.actor(actor)?;
        let remove =
            |sim: &mut Sim<'a>, handle| _ = sim.remove_effect(handle, RemovalReason::Removed);
        Ok(self.change(|sim| sim.for_effects(id, |_, copy| copy.def == effect, remove)))
    }

    /// Removes an effect. Returns false if it was already gone.
    pub fn remove_effect(&mut self, effect: EffectHandle) -> bool {
        self.change(|sim| sim.remove_effect(effect, RemovalReason::Removed))
    }

    /// Takes stacks off an effect, and removes it if none are left. Returns false if it was already gone.
    pub fn remove_stacks(&mut self, effect: EffectHandle, stacks: u32) -> bool {
        self.change(|sim| sim.remove_stacks(effect, stacks))
    }

    /// Removes the actor's effects whose own or granted tags match. Returns how many.
    pub fn remove_tagged(&mut self, actor: Entity, query: &TagQuery) -> Result<usize, Error> {
        let id = self.actor(actor)?;
        Ok(self.change(|sim| sim.remove_tagged(id, query, None)))
    }

    /// Deals damage or healing through the one hit path.
    #[inline]
    pub fn hit(&mut self, victim: Entity, hit: &Hit) -> Result<HitReport, Error> {
        let (defs, id) = (self.sim.defs, self.actor(victim)?);
        hit.tags
            .iter()
            .try_for_each(|&tag| known(&defs.tags, tag).map(|_| ()))?;
        hit.effects
            .iter()
            .try_for_each(|&effect| known(&defs.effects, effect).map(|_| ()))?;
        let strike = Strike {
            kind: hit.kind,
            amount: finite(hit.amount, "amount")?,
            attribute: self.changeable(
                hit.attribute
                    .or(defs.vital)
                    .ok_or(Error::NoVitalAttribute)?,
            )?,
            attacker: hit
                .attacker
                .and_then(|attacker| self.sim.state.id_of(attacker)),
            causer: None,
            origin: Origin::default(),
            tags: &hit.tags,
            contact: None,
            effects: &hit.effects,
            level: 1.0,
        };
        self.change(|sim| sim.strike(id, &strike, HitReport::clone))
            .map(|(report, _)| report)
            .ok_or(Error::Dead(victim))
    }

    #[inline]
    fn changeable(&self, attribute: AttributeId) -> Result<AttributeId, Error> {
        if known(&self.sim.defs.attributes, attribute)?
            .derived
            .is_some()
        {
            Err(Error::Derived)
        } else {
            Ok(attribute)
        }
    }

    /// Sends a gameplay event, which triggers abilities and wakes tasks. A [`TagId`] converts to one.
    pub fn send(&mut self, to: Entity, event: impl Into<GameplayEvent>) -> Result<(), Error> {
        let (id, event, look) = (self.present(to)?, event.into(), self.sim.look());
        known(&look.defs.tags, event.tag)?;
        let payload = Payload {
            instigator: event.instigator.and_then(|it| look.state.id_of(it)),
            target: event.target.and_then(|it| look.state.id_of(it)),
            magnitude: finite(event.magnitude, "magnitude")?,
            targets: look
                .import(&Value::Targets(event.targets), expr::Type::Targets)
                .unwrap_or_default(),
            ..Payload::default()
        };
        self.change(|sim| sim.send(id, event.tag, payload));
        Ok(())
    }

    /// Adds one count of a tag, which stays until [`remove_tag`](Self::remove_tag) takes it.
    pub fn add_tag(&mut self, entity: Entity, tag: TagId) -> Result<(), Error> {
        let id = known(&self.sim.defs.tags, tag).and(self.present(entity))?;
        let thing = self
            .sim
            .state
            .things
            .get_mut(id)
            .filter(|it| it.loose_tags.len() < crate::limits::PER_ACTOR);
        thing.ok_or(Error::Limit)?.loose_tags.push(tag);
        self.change(|sim| sim.add_tag(id, tag));
        Ok(())
    }

    /// Takes one count that [`add_tag`](Self::add_tag) gave. Returns false if there is none: counts
    /// that effects and abilities hold are theirs to give back.
    pub fn remove_tag(&mut self, entity: Entity, tag: TagId) -> Result<bool, Error> {
        let id = self.present(entity)?;
        let loose = self
            .sim
            .state
            .things
            .get_mut(id)
            .map(|thing| &mut thing.loose_tags);
        let taken =
            loose.and_then(|loose| Some(loose.remove(loose.iter().rposition(|&it| it == tag)?)));
        Ok(taken
            .map(|tag| self.change(|sim| sim.remove_tag(id, tag)))
            .is_some())
    }

    /// Sets an attribute's base, outside the hit path. Raising a dead actor's vital attribute revives it.
    pub fn set_base(
        &mut self,
        actor: Entity,
        attribute: AttributeId,
        base: f64,
    ) -> Result<(), Error> {
        let (id, attribute, base) = (
            self.actor(actor)?,
            self.changeable(attribute)?,
            finite(base, "base")?,
        );
        self.change(|sim| sim.set_base(id, attribute, base, None));
        Ok(())
    }

    /// Sets an actor's level. Its attributes follow; its abilities and effects keep their own levels.
    pub fn set_level(&mut self, actor: Entity, level: f64) -> Result<(), Error> {
        let (id, level) = (self.actor(actor)?, finite(level, "level")?);
        self.change(|sim| {
            sim.state
                .things
                .get_mut(id)
                .into_iter()
                .for_each(|thing| thing.level = level);
            let mut batch = Batch::default();
            sim.defs
                .attributes
                .ids()
                .for_each(|attribute| batch.rederive(attribute));
            sim.commit(id, batch, None);
            sim.touch(id, Change::STANDING);
        });
        Ok(())
    }

    /// Moves an entity to a team, or to none.
    pub fn set_team(&mut self, entity: Entity, team: Option<TeamId>) -> Result<(), Error> {
        let id = team
            .map(|team| known(&self.sim.defs.teams, team))
            .transpose()
            .and(self.present(entity))?;
        self.change(|sim| {
            sim.state
                .things
                .get_mut(id)
                .into_iter()
                .for_each(|thing| thing.own_team = team);
            sim.update_team(id);
        });
        Ok(())
    }

    /// Writes a key of an actor's blackboard. [`Value::None`] clears it.
    pub fn set_key(
        &mut self,
        actor: Entity,
        key: KeyId,
        value: impl Into<Value>,
    ) -> Result<(), Error> {
        let (id, keys) = (self.actor(actor)?, &self.sim.defs.keys);
        let value = self.sim.look().import(&value.into(), *known(keys, key)?);
        let value = value.ok_or_else(|| Error::UnknownValue(keys.name(key).into()))?;
        self.change(|sim| sim.set_key(id, key, value));
        Ok(())
    }

    /// Puts an entity somewhere, and returns where the scene let it be.
    pub fn teleport(&mut self, entity: Entity, to: impl Into<Vec3>) -> Result<Vec3, Error> {
        let (id, to) = (self.present(entity)?, sane(to.into(), "position")?);
        self.change(|sim| sim.teleport(id, to))
            .ok_or(Error::Unreachable)
    }

    /// Turns an entity to a direction, at once.
    pub fn face(&mut self, entity: Entity, direction: impl Into<Vec3>) -> Result<(), Error> {
        let (id, direction) = (self.present(entity)?, sane(direction.into(), "direction")?);
        self.change(|sim| sim.face(id, direction));
        Ok(())
    }

    /// Walks an actor along a path to a point or another actor, as a click does, until it is
    /// `within` that far. [`Aim::Ahead`] stops such a walk.
    pub fn move_to(
        &mut self,
        actor: Entity,
        goal: impl Into<Aim>,
        within: f32,
    ) -> Result<(), Error> {
        let (id, within) = (
            self.actor(actor)?,
            sane(Vec3::splat(within), "distance")?.x.max(0.0),
        );
        let goal = match goal.into() {
            Aim::Ahead => return Ok(self.change(|sim| sim.stop_move(id, Mover::Game))),
            Aim::Point(point) => Goal::Point(sane(point, "position")?),
            Aim::Actor(other) => Goal::Thing(self.present(other)?),
        };
        let started = self.change(|sim| sim.walk(id, Mover::Game, goal, within, None));
        if started == Started::Failed {
            Err(Error::Unreachable)
        } else {
            Ok(())
        }
    }
}
