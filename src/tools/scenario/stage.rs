//! A fight with a cast, and what each input does to it.

mod inputs;

use glam::Vec3;
use hecs::Entity;

use super::{Facing, Given, Input, Member, Place, Space};
use crate::api::{Aim, Combat, Error, Simulation, Spawn, Value};
use crate::base::events::{EffectRefusal, Refusal};
use crate::base::handles::ObjectId;
use crate::base::scene::Pose;
use crate::persist::{RestoreError, WorldSnapshot};

pub(crate) struct Stage {
    pub sim: Simulation<Space>,
    /// By place in the cast. Unlike entities, these hold across saves.
    objects: Vec<Option<ObjectId>>,
    /// The latest snapshot, and `objects` as it was then.
    at_snapshot: Option<(WorldSnapshot<Space>, Vec<Option<ObjectId>>)>,
}

/// Why an input changed nothing.
#[derive(Debug, thiserror::Error)]
pub(crate) enum InputRefusal {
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

impl From<Error> for InputRefusal {
    /// Leaves out entity ids, which mean nothing to a scenario's reader.
    fn from(error: Error) -> Self {
        match error {
            Error::NoSuchActor(_) => Self::Absent,
            Error::Dead(_) => Self::Dead,
            other => Self::Edit(other),
        }
    }
}

fn require_found(is_found: bool) -> Result<(), InputRefusal> {
    is_found.then_some(()).ok_or(InputRefusal::Nothing)
}

impl Stage {
    /// With nobody on it: members enter by [`Input::Spawn`].
    pub fn new(combat: Combat, space: Space) -> Self {
        Self {
            sim: Simulation::new(combat, space),
            objects: Vec::new(),
            at_snapshot: None,
        }
    }

    /// A member's entity, while it is in the fight.
    pub fn entity(&self, who: usize) -> Option<Entity> {
        let object = self.sim.combat.state.present((*self.objects.get(who)?)?)?;
        Some(object.entity)
    }

    fn actor(&self, who: usize) -> Result<Entity, InputRefusal> {
        self.entity(who).ok_or(InputRefusal::Absent)
    }

    /// Somebody who is named and gone counts as nobody, as a game's stale entity does.
    fn optional_actor(&self, who: Option<usize>) -> Option<Entity> {
        self.entity(who?)
    }

    fn aim(&self, place: Option<Place>) -> Result<Aim, InputRefusal> {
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
            Given::Ability(ability) => ability.into(),
            Given::Place(Place::Point(point)) => point.into(),
            Given::Place(Place::Member(who)) => self.entity(who).into(),
        }
    }

    /// Does one input, and all that it sets off at once.
    pub fn perform(&mut self, cast: &[Member], input: &Input) -> Result<(), InputRefusal> {
        let result = self.dispatch(cast, input);
        // Opening an edit handles queued input, and notices a despawn.
        drop(self.sim.edit());
        result
    }

    fn dispatch(&mut self, cast: &[Member], input: &Input) -> Result<(), InputRefusal> {
        match *input {
            Input::Press(..)
            | Input::Release(..)
            | Input::Tap(..)
            | Input::Aim(..)
            | Input::Confirm(..)
            | Input::Cancel(..)
            | Input::AimAlong(..)
            | Input::Steer(..)
            | Input::MoveTo { .. }
            | Input::Teleport(..)
            | Input::Face(..) => self.control(input)?,
            Input::Activate { .. }
            | Input::CancelAbility(..)
            | Input::CancelTagged(..)
            | Input::Grant { .. }
            | Input::Revoke(..) => self.change_abilities(input)?,
            Input::Apply { .. } | Input::Remove { .. } | Input::Hit { .. } => {
                self.change_effects(input)?
            }
            Input::Send { .. }
            | Input::AddTag(..)
            | Input::RemoveTag(..)
            | Input::SetBase(..)
            | Input::SetKey(..)
            | Input::SetLevel(..)
            | Input::SetTeam(..) => self.change_actor(input)?,
            Input::Spawn(who) => self.spawn_member(cast, who)?,
            Input::Despawn(who) => require_found(self.sim.world.despawn(self.actor(who)?).is_ok())?,
            Input::Step(length) => self.sim.step_by(length),
            Input::Snapshot => self.at_snapshot = Some((self.sim.snapshot(), self.objects.clone())),
            Input::Restore => {
                let (snapshot, objects) = self.at_snapshot.as_ref().ok_or(InputRefusal::Nothing)?;
                self.sim.restore(snapshot)?;
                self.objects.clone_from(objects);
            }
        }
        Ok(())
    }

    fn spawn_member(&mut self, cast: &[Member], who: usize) -> Result<(), InputRefusal> {
        let member = cast.get(who).ok_or(InputRefusal::Absent)?;
        let facing = match member.facing {
            Facing::Direction(direction) => direction,
            Facing::Toward(other) => {
                let to = self
                    .position(other)
                    .or(cast.get(other).map(|toward| toward.at));
                (to.unwrap_or_default() - member.at).normalize_or_zero()
            }
        };
        let mut spawn = Spawn::new(member.actor).at(Pose::at(member.at).facing(facing));
        spawn = member.team.into_iter().fold(spawn, Spawn::team);
        spawn = member.level.into_iter().fold(spawn, Spawn::level);
        spawn = self
            .optional_actor(member.owner)
            .into_iter()
            .fold(spawn, Spawn::owner);
        for &(attribute, base) in &member.attributes {
            spawn = spawn.attribute(attribute, base);
        }
        for (name, given) in &member.values {
            spawn = spawn.set(name, self.value(*given));
        }

        let keys = member
            .keys
            .iter()
            .map(|&(key, given)| (key, self.value(given)));
        let keys: Vec<_> = keys.collect();

        let mut edit = self.sim.edit();
        let entity = edit.spawn_with_keys(&spawn, &keys)?;
        self.objects.resize(self.objects.len().max(who + 1), None);
        self.objects[who] = edit.sim.state.id_of(entity);
        for &tag in &member.tags {
            edit.add_tag(entity, tag)?;
        }
        for &ability in &member.abilities {
            edit.grant(entity, ability.grant())?;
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
    ) -> Result<(), InputRefusal> {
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
