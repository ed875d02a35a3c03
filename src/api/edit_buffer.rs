//! Changes that are asked for while the world is borrowed, and made afterwards.

use glam::Vec3;
use hecs::Entity;

use super::{Edit, EffectSpec, Error, Hit, Spawn};
use crate::base::events::{EffectRefusal, GameplayEvent, Refusal};
use crate::base::handles::EffectHandle;
use crate::base::ids::{AbilityId, EffectId, TagId};

/// A command buffer: it takes changes from inside a query, where the world cannot be lent to an [`Edit`].
///
/// Each method stands for [`Edit`]'s of that name. Nothing is checked until [`run_on`](Self::run_on).
///
/// ```
/// use hecs_gas::{Content, EditBuffer, Hit, Pose, Simulation, hecs::Entity};
///
/// struct InLava;
///
/// let mut sim = Simulation::new(Content::starter(), ());
/// let hero = sim.spawn("hero", Pose::default())?;
/// sim.world.insert_one(hero, InLava)?;
///
/// let mut buffer = EditBuffer::new();
/// for (entity, _) in sim.world.query_mut::<(Entity, &InLava)>() {
///     buffer.hit(entity, Hit::damage(1000.0));
/// }
/// let failures = buffer.run_on(&mut sim.edit());
/// assert!(failures.is_empty() && !sim.view().is_alive(hero));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct EditBuffer {
    commands: Vec<Command>,
}

type Custom = Box<dyn FnOnce(&mut Edit<'_>) -> Result<(), EditError> + Send + Sync>;

/// The usual commands need no allocation of their own.
enum Command {
    Hit(Entity, Hit),
    Apply(Entity, EffectId, Option<Entity>),
    ApplySpec(Entity, EffectSpec),
    RemoveEffect(EffectHandle),
    Activate(Entity, AbilityId, Option<Entity>),
    AddTag(Entity, TagId),
    RemoveTag(Entity, TagId),
    MoveBy(Entity, Vec3),
    Despawn(Entity),
    Custom(Custom),
}

/// Why a command of an [`EditBuffer`] did nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// The call gave an error, as a hit does whose victim an earlier one has killed.
    #[error(transparent)]
    Call(#[from] Error),
    /// The effect did not take hold.
    #[error(transparent)]
    Effect(#[from] EffectRefusal),
    /// The ability did not start.
    #[error(transparent)]
    Ability(#[from] Refusal),
}

impl EditBuffer {
    /// An empty one. Keep it from frame to frame, and its memory is reused.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many commands wait, which is the number that the next one gets.
    pub fn len(&self) -> usize {
        self.commands.len()
    }

    /// Whether none waits.
    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    /// Drops the commands that wait.
    pub fn clear(&mut self) {
        self.commands.clear();
    }

    /// Takes another's commands, to follow its own, as from systems that ran side by side.
    pub fn append(&mut self, other: &mut Self) {
        self.commands.append(&mut other.commands);
    }

    /// As [`Edit::hit`]. What it came to is in its event.
    pub fn hit(&mut self, victim: Entity, hit: Hit) {
        self.commands.push(Command::Hit(victim, hit));
    }

    /// As [`Edit::apply`].
    pub fn apply(&mut self, target: Entity, effect: EffectId) {
        self.commands.push(Command::Apply(target, effect, None));
    }

    /// As [`Edit::apply_from`].
    pub fn apply_from(&mut self, target: Entity, effect: EffectId, source: Entity) {
        self.commands
            .push(Command::Apply(target, effect, Some(source)));
    }

    /// As [`Edit::apply_spec`].
    pub fn apply_spec(&mut self, target: Entity, spec: EffectSpec) {
        self.commands.push(Command::ApplySpec(target, spec));
    }

    /// As [`Edit::remove_effect`]. One that is already gone is no failure.
    pub fn remove_effect(&mut self, effect: EffectHandle) {
        self.commands.push(Command::RemoveEffect(effect));
    }

    /// As [`Edit::activate`].
    pub fn activate(&mut self, actor: Entity, ability: AbilityId) {
        self.commands.push(Command::Activate(actor, ability, None));
    }

    /// As [`Edit::activate_on`].
    pub fn activate_on(&mut self, actor: Entity, ability: AbilityId, target: Entity) {
        self.commands
            .push(Command::Activate(actor, ability, Some(target)));
    }

    /// As [`Edit::send`].
    pub fn send(&mut self, to: Entity, event: impl Into<GameplayEvent>) {
        let event = event.into();
        self.push(move |edit| Ok(edit.send(to, event)?));
    }

    /// As [`Edit::add_tag`].
    pub fn add_tag(&mut self, entity: Entity, tag: TagId) {
        self.commands.push(Command::AddTag(entity, tag));
    }

    /// As [`Edit::remove_tag`]. Having no count to take is no failure.
    pub fn remove_tag(&mut self, entity: Entity, tag: TagId) {
        self.commands.push(Command::RemoveTag(entity, tag));
    }

    /// As [`Edit::move_by`].
    pub fn move_by(&mut self, actor: Entity, offset: impl Into<Vec3>) {
        self.commands.push(Command::MoveBy(actor, offset.into()));
    }

    /// As [`Edit::spawn`]. To know the entity beforehand, reserve one in the world and [attach to it](Spawn::attach_to).
    pub fn spawn(&mut self, spawn: Spawn) {
        self.push(move |edit| Ok(edit.spawn(&spawn).map(drop)?));
    }

    /// As [`Edit::despawn`].
    pub fn despawn(&mut self, entity: Entity) {
        self.commands.push(Command::Despawn(entity));
    }

    /// Any other change, or one whose result is needed.
    pub fn push(
        &mut self,
        change: impl FnOnce(&mut Edit<'_>) -> Result<(), EditError> + Send + Sync + 'static,
    ) {
        self.commands.push(Command::Custom(Box::new(change)));
    }

    /// Runs the commands in their order, as if each had been called on `edit`, and empties the buffer.
    ///
    /// One that fails does not stop the rest. Returns each failure with its command's number, from 0.
    ///
    /// The order of a query follows the world's history. Where peers must agree, sort by something
    /// that they share before filling the buffer.
    pub fn run_on(&mut self, edit: &mut Edit<'_>) -> Vec<(usize, EditError)> {
        let commands = self.commands.drain(..).enumerate();
        let failures =
            commands.filter_map(|(number, command)| Some((number, command.run(edit).err()?)));
        failures.collect()
    }
}

impl Command {
    fn run(self, edit: &mut Edit<'_>) -> Result<(), EditError> {
        match self {
            Self::Hit(victim, hit) => _ = edit.hit(victim, &hit)?,
            Self::Apply(target, effect, None) => _ = edit.apply(target, effect)?,
            Self::Apply(target, effect, Some(source)) => {
                _ = edit.apply_from(target, effect, source)?
            }
            Self::ApplySpec(target, spec) => _ = edit.apply_spec(target, &spec)?,
            Self::RemoveEffect(effect) => _ = edit.remove_effect(effect),
            Self::Activate(actor, ability, None) => _ = edit.activate(actor, ability)?,
            Self::Activate(actor, ability, Some(target)) => {
                _ = edit.activate_on(actor, ability, target)?
            }
            Self::AddTag(entity, tag) => edit.add_tag(entity, tag)?,
            Self::RemoveTag(entity, tag) => _ = edit.remove_tag(entity, tag)?,
            Self::MoveBy(actor, offset) => _ = edit.move_by(actor, offset)?,
            Self::Despawn(entity) => edit.despawn(entity)?,
            Self::Custom(change) => change(edit)?,
        }
        Ok(())
    }
}

impl std::fmt::Debug for EditBuffer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("EditBuffer")
            .field("len", &self.len())
            .finish_non_exhaustive()
    }
}
