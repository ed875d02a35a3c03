//! Changes that a game makes between steps.

use glam::Vec3;
use hecs::{Entity, World};

use super::{Error, Spawn, Value, View, value};
use crate::base::events::DespawnReason;
use crate::base::handles::ObjectId;
use crate::base::ids::{AttributeId, Id};
use crate::base::limits::Limit;
use crate::base::names::same_name;
use crate::base::scene::is_sane;
use crate::content::expr;
use crate::content::{Start, Table, Variable};
use crate::drivers::{dispatch, lifecycle, step_loop};
use crate::rules::spawns;
use crate::rules::spawns::SpawnRequest;
use crate::sim::Sim;
use crate::sim::components::Combatant;
use crate::state::Origin;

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
    pub(super) is_outermost: bool,
}

impl Drop for Edit<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.is_outermost {
            if let Some(rng) = self.sim.read_scratch.rng.take() {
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
    // Not `ok_or`, which would build an error and drop it on every call that succeeds.
    match table.get(id) {
        Some(def) => Ok(def),
        None => Err(Error::ForeignId(I::KIND)),
    }
}

#[inline]
pub(super) fn finite(number: f64, what: &'static str) -> Result<f64, Error> {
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
        sim.read_scratch.rng.replace(Some(sim.state.rng.clone()));
        sim.scratch.step_end = sim.state.now;
        sim.scratch.chain.spent_by_earlier_chains = 0;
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
    #[inline(always)]
    pub(crate) fn change<T>(&mut self, change: impl FnOnce(&mut Sim<'a>) -> T) -> T {
        let result = change(&mut self.sim);
        if self.is_outermost {
            self.sim.scratch.chain.spent_by_earlier_chains = 0;
            step_loop::finish_instant(&mut self.sim);
        } else {
            dispatch::run_urgent(&mut self.sim);
        }
        result
    }

    #[inline(always)]
    pub(crate) fn actor(&self, entity: Entity) -> Result<ObjectId, Error> {
        match self.sim.state.actor_id_of(entity) {
            Some(id) => Ok(id),
            None => Err(Error::NoSuchActor(entity)),
        }
    }

    pub(crate) fn present(&self, entity: Entity) -> Result<ObjectId, Error> {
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

    /// As [`Combat::last_limit`](super::Combat::last_limit).
    pub fn last_limit(&self) -> Option<Limit> {
        self.sim.out.last_limit
    }

    /// The world, for the game's own components.
    pub fn world_mut(&mut self) -> &mut World {
        self.sim.world
    }

    /// Brings an actor, a projectile or a zone into the fight.
    pub fn spawn(&mut self, spawn: &Spawn) -> Result<Entity, Error> {
        self.spawn_with_keys(spawn, &[])
    }

    /// Writes an actor's blackboard before its tree first thinks.
    pub(crate) fn spawn_with_keys(
        &mut self,
        spawn: &Spawn,
        keys: &[(crate::base::ids::KeyId, Value)],
    ) -> Result<Entity, Error> {
        let Spawn {
            template,
            pose,
            entity,
            team,
            level,
            ..
        } = *spawn;
        let defs = self.sim.defs;
        let def = known(&defs.templates, template)?;
        let given = self.given(&def.label, &def.variables, &spawn.values)?;
        team.map(|team| known(&defs.teams, team)).transpose()?;
        level.map(|level| finite(level, "level")).transpose()?;
        let pose = crate::base::scene::Pose::at(sane(pose.position, "position")?)
            .facing(sane(pose.facing, "facing")?);
        for &(attribute, base) in &spawn.bases {
            self.changeable(attribute).and(finite(base, "base"))?;
        }
        if let Some(entity) = entity
            && (!self.sim.world.contains(entity) || self.sim.world.satisfies::<&Combatant>(entity))
        {
            return Err(Error::CannotAttach(entity));
        }
        let owner = spawn.owner.map(|owner| self.present(owner)).transpose()?;
        let target = spawn
            .target
            .map(|target| self.present(target))
            .transpose()?;
        let request = SpawnRequest {
            template,
            pose,
            entity,
            owner,
            target,
            origin: Origin::default(),
            level,
            team,
            given: &given,
            bases: &spawn.bases,
        };
        self.change(|sim| {
            let id = spawns::spawn(sim, &request)?;
            for (key, value) in keys {
                if let Some(value) = value::to_internal(sim.reader(), value, defs.keys[*key]) {
                    sim.set_key(id, *key, value);
                }
            }
            sim.state.entity_of(id)
        })
        .ok_or(Error::Limit)
    }

    #[inline]
    pub(super) fn given(
        &self,
        owner: &str,
        variables: &[Variable],
        values: &[(String, Value)],
    ) -> Result<Vec<(u16, expr::Value)>, Error> {
        let mut given = Vec::new();
        for (name, value) in values.iter().rev() {
            let name = self.sim.defs.present_name(owner, name);
            let found = (0..)
                .zip(variables)
                .find(|(_, variable)| same_name(&variable.name, name) && expr::is_word(name));
            if found.is_some() && matches!(*value, Value::Number(number) if !number.is_finite()) {
                return Err(Error::NotFinite("value"));
            }
            let imported = found.and_then(|(slot, variable)| {
                Some((
                    slot,
                    value::to_internal(self.sim.reader(), value, variable.of)?,
                ))
            });
            given.push(imported.ok_or_else(|| Error::UnknownValue(name.to_owned()))?);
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
        self.change(|sim| lifecycle::despawn(sim, id, DespawnReason::Game));
        Ok(())
    }

    #[inline]
    pub(super) fn changeable(&self, attribute: AttributeId) -> Result<AttributeId, Error> {
        if known(&self.sim.defs.attributes, attribute)?
            .derived
            .is_some()
        {
            Err(Error::Derived)
        } else {
            Ok(attribute)
        }
    }
}
