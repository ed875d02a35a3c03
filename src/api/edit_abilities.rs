//! Activates, cancels, grants and revokes abilities between steps.

use super::edit::{Edit, finite, known};
use super::{Error, Grant, Value, value};
use crate::base::events::{EndReason, GameplayEvent, Refusal};
use crate::base::handles::{GrantHandle, RunHandle};
use crate::base::ids::{AbilityId, TagId};
use crate::content::expr;
use crate::drivers::{activation, steps};
use crate::rules::abilities;
use crate::sim::Interrupter;
use crate::state::{NO_EVENT, Payload};
use hecs::Entity;

impl Edit<'_> {
    /// Takes an ability through the gate, and runs its steps up to their first wait.
    pub fn activate(&mut self, actor: Entity, ability: AbilityId) -> Result<RunHandle, Refusal> {
        self.activate_by(actor, ability, &NO_EVENT)
    }

    /// As [`activate`](Self::activate), with `target` as the ability's `targets` and its event's target.
    pub fn activate_on(
        &mut self,
        actor: Entity,
        ability: AbilityId,
        target: Entity,
    ) -> Result<RunHandle, Refusal> {
        let state = &self.sim.state;
        let event = abilities::event_on(state.id_of(actor), state.id_of(target));
        self.activate_by(actor, ability, &event)
    }

    fn activate_by(
        &mut self,
        actor: Entity,
        ability: AbilityId,
        event: &Payload,
    ) -> Result<RunHandle, Refusal> {
        let id = self
            .actor(actor)
            .ok()
            .filter(|_| self.sim.defs.abilities.contains(ability))
            .ok_or(Refusal::NotGranted)?;
        self.change(|sim| activation::activate_ability(sim, id, ability, event, false))
    }

    /// Activates the oldest of the actor's abilities that has `tag`, or a tag beneath it, and passes
    /// the gate. If none does, the refusal is the oldest one's.
    pub fn activate_tagged(&mut self, actor: Entity, tag: TagId) -> Result<RunHandle, Refusal> {
        let id = self.actor(actor).map_err(|_| Refusal::NotGranted)?;
        let reader = self.sim.reader();
        let defs = reader.defs;
        let tagged = abilities::active_grants(reader, id).filter(|(_, grant)| {
            defs.tag_tree
                .any_is_a(&defs.abilities[grant.ability].tags, tag)
        });
        let chosen = tagged
            .map(|(grant, _)| grant)
            .min_by_key(|&grant| abilities::check_grant(reader, grant, &NO_EVENT).is_err());
        let grant = chosen.ok_or(Refusal::NotGranted)?;
        self.change(|sim| activation::activate_grant(sim, grant, &NO_EVENT, false))
    }

    /// Cancels an activation. Returns false if it had already ended.
    pub fn cancel(&mut self, run: RunHandle) -> bool {
        self.change(|sim| steps::end_run(sim, run, EndReason::Cancelled))
    }

    /// Cancels the actor's running abilities that have `tag`, or a tag beneath it. Returns how many.
    pub fn cancel_tagged(&mut self, actor: Entity, tag: TagId) -> Result<usize, Error> {
        let id = self.actor(actor)?;
        Ok(self.change(|sim| activation::cancel_tagged(sim, id, &[tag], Interrupter::Nobody)))
    }

    /// Gives an actor an ability.
    pub fn grant(&mut self, actor: Entity, grant: impl Into<Grant>) -> Result<GrantHandle, Error> {
        let id = self.actor(actor)?;
        let Grant {
            ability,
            level,
            input,
        } = grant.into();
        known(&self.sim.defs.abilities, ability)?;
        input
            .map(|input| known(&self.sim.defs.inputs, input))
            .transpose()?;
        let level = finite(level.unwrap_or(self.sim.eval(id).level), "level")?;
        self.change(|sim| abilities::grant_ability(sim, id, ability, level, input))
            .ok_or(Error::Limit)
    }

    /// Takes an ability away, and cancels it if it is running. Returns false if it was already gone.
    pub fn revoke(&mut self, grant: GrantHandle) -> bool {
        let was_granted = self.sim.state.has_grant(grant);
        self.change(|sim| abilities::revoke(sim, grant, false));
        was_granted
    }

    /// Sets the level of a granted ability. It keeps its memory and its cooldowns, and if it is
    /// running, goes on at the new level. Returns false if the grant is gone.
    pub fn set_ability_level(&mut self, grant: GrantHandle, level: f64) -> Result<bool, Error> {
        let level = finite(level, "level")?;
        let is_granted = self.sim.state.has_grant(grant);
        if is_granted {
            self.change(|sim| abilities::set_ability_level(sim, grant, level));
        }
        Ok(is_granted)
    }

    /// Moves the running cooldowns of an ability by `seconds`, which is negative to shorten them.
    /// `f64::MIN` gives every charge back.
    pub fn adjust_cooldown(
        &mut self,
        actor: Entity,
        ability: AbilityId,
        seconds: f64,
    ) -> Result<(), Error> {
        let id = self.actor(actor)?;
        let def = known(&self.sim.defs.abilities, ability)?;
        finite(seconds, "time")?;
        self.change(|sim| {
            def.cooldowns
                .iter()
                .for_each(|cooldown| abilities::shift_cooldown(sim, id, cooldown.id, seconds))
        });
        Ok(())
    }

    /// Sends a gameplay event, which triggers abilities and wakes tasks. A [`TagId`] converts to one.
    pub fn send(&mut self, to: Entity, event: impl Into<GameplayEvent>) -> Result<(), Error> {
        let id = self.present(to)?;
        let event = event.into();
        let reader = self.sim.reader();
        known(&reader.defs.tags, event.tag)?;
        let payload = Payload {
            instigator: event
                .instigator
                .and_then(|entity| reader.state.id_of(entity)),
            target: event.target.and_then(|entity| reader.state.id_of(entity)),
            magnitude: finite(event.magnitude, "magnitude")?,
            targets: value::to_internal(
                reader,
                &Value::Targets(event.targets),
                expr::Type::Targets,
            )
            .unwrap_or_default(),
            ..Payload::default()
        };
        self.change(|sim| sim.send(id, event.tag, payload));
        Ok(())
    }
}
