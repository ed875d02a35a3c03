//! Sets an actor's tags, attributes, team, keys and place between steps.

use super::edit::{Edit, finite, known, sane};
use super::{Aim, Error, Value, value};
use crate::base::ids::{AttributeId, KeyId, TagId, TeamId};
use crate::base::limits::{self, Limit};
use crate::rules::{abilities, attributes, movement, teams};
use crate::state::Goal;
use glam::Vec3;
use hecs::Entity;

impl Edit<'_> {
    /// Adds one count of a tag, which stays until [`remove_tag`](Self::remove_tag) takes it.
    pub fn add_tag(&mut self, entity: Entity, tag: TagId) -> Result<(), Error> {
        known(&self.sim.defs.tags, tag)?;
        let id = self.present(entity)?;
        let loose_tags = &mut self.sim.state.objects[id].loose_tags;
        if loose_tags.len() >= limits::PER_ACTOR {
            self.sim
                .limit_reached(Some(id), Limit::PerActor, "the tags that the game adds");
            return Err(Error::Limit);
        }
        loose_tags.push(tag);
        self.change(|sim| sim.add_tag(id, tag));
        Ok(())
    }

    /// Takes one count that [`add_tag`](Self::add_tag) gave. Returns false if there is none: counts
    /// that effects and abilities hold are theirs to give back.
    pub fn remove_tag(&mut self, entity: Entity, tag: TagId) -> Result<bool, Error> {
        let id = self.present(entity)?;
        let loose_tags = &mut self.sim.state.objects[id].loose_tags;
        let Some(place) = loose_tags.iter().rposition(|&loose| loose == tag) else {
            return Ok(false);
        };
        loose_tags.remove(place);
        self.change(|sim| sim.remove_tag(id, tag));
        Ok(true)
    }

    /// Sets an attribute's base, outside the hit path. Raising a dead actor's vital attribute revives it.
    pub fn set_base(
        &mut self,
        actor: Entity,
        attribute: AttributeId,
        base: f64,
    ) -> Result<(), Error> {
        let id = self.actor(actor)?;
        let attribute = self.changeable(attribute)?;
        let base = finite(base, "base")?;
        self.change(|sim| attributes::set_base(sim, id, attribute, base, None));
        Ok(())
    }

    /// Sets an actor's level. Its attributes follow; its abilities and effects keep their own levels.
    pub fn set_level(&mut self, actor: Entity, level: f64) -> Result<(), Error> {
        let id = self.actor(actor)?;
        let level = finite(level, "level")?;
        self.change(|sim| abilities::set_actor_level(sim, id, level));
        Ok(())
    }

    /// Moves an entity to a team, or to none. Its auras and summons go with it, and so do those
    /// that it has charmed. If it is a summon itself, it stops following its owner's team.
    pub fn set_team(&mut self, entity: Entity, team: Option<TeamId>) -> Result<(), Error> {
        if let Some(team) = team {
            known(&self.sim.defs.teams, team)?;
        }
        let id = self.present(entity)?;
        self.change(|sim| teams::set_team(sim, id, team));
        Ok(())
    }

    /// Writes a key of an actor's blackboard. [`Value::None`] clears it.
    pub fn set_key(
        &mut self,
        actor: Entity,
        key: KeyId,
        value: impl Into<Value>,
    ) -> Result<(), Error> {
        let id = self.actor(actor)?;
        let keys = &self.sim.defs.keys;
        let value = value::to_internal(self.sim.reader(), &value.into(), *known(keys, key)?);
        let value = value.ok_or_else(|| Error::UnknownValue(keys.name(key).into()))?;
        self.change(|sim| sim.set_key(id, key, value));
        Ok(())
    }

    /// Puts an entity somewhere, and returns where the scene let it be.
    pub fn teleport(&mut self, entity: Entity, to: impl Into<Vec3>) -> Result<Vec3, Error> {
        let id = self.present(entity)?;
        let to = sane(to.into(), "position")?;
        self.change(|sim| movement::teleport(sim, id, to))
            .ok_or(Error::Unreachable)
    }

    /// Turns an entity to a direction, at once.
    pub fn face(&mut self, entity: Entity, direction: impl Into<Vec3>) -> Result<(), Error> {
        let id = self.present(entity)?;
        let direction = sane(direction.into(), "direction")?;
        self.change(|sim| movement::face(sim, id, direction));
        Ok(())
    }

    /// Walks an actor along a path to a point or another actor, as a click does, until it is
    /// `within` that far. [`Aim::Ahead`] and a direction are no place, and are unreachable.
    ///
    /// Each call that returns `Ok` is answered by exactly one [`MoveEnded`](crate::EventKind::MoveEnded)
    /// event, however the walk ends. For an actor that is already there, it comes at once.
    ///
    /// A point off the walkable ground stands for the nearest one on it. While a tag rule makes the
    /// actor `uncontrolled`, the order is ignored, and the event says at once that it did not arrive.
    pub fn move_to(
        &mut self,
        actor: Entity,
        goal: impl Into<Aim>,
        within: f32,
    ) -> Result<(), Error> {
        let id = self.actor(actor)?;
        let within = sane(Vec3::splat(within), "distance")?.x.max(0.0);
        let goal = match goal.into() {
            Aim::Ahead | Aim::Direction(_) => return Err(Error::Unreachable),
            Aim::Point(point) => Goal::Point(sane(point, "position")?),
            Aim::Actor(other) => Goal::Object(self.present(other)?),
        };
        let has_way = self.change(|sim| movement::order_walk(sim, id, goal, within));
        has_way.then_some(()).ok_or(Error::Unreachable)
    }

    /// Stops a walk that [`move_to`](Self::move_to) began, which then ends without arriving.
    pub fn stop_moving(&mut self, actor: Entity) -> Result<(), Error> {
        let id = self.actor(actor)?;
        self.change(|sim| movement::cancel_order(sim, id));
        Ok(())
    }
}
