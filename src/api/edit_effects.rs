//! Applies and removes effects, and deals hits, between steps.

use super::edit::{Edit, finite, known};
use super::{EffectSpec, Error, Hit};
use crate::base::events::{EffectRefusal, HitReport, RemovalReason};
use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::hints::otherwise;
use crate::base::ids::EffectId;
use crate::base::tags::TagQuery;
use crate::rules::effects::Application;
use crate::rules::hits::HitSpec;
use crate::rules::{effects, hits};
use crate::sim::Sim;
use crate::state::Origin;
use hecs::Entity;

impl<'a> Edit<'a> {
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
        self.change(|sim| effects::apply(sim, &Application::new(effect, id, None, 1.0)))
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
                .entity_of(it.object)
                .is_none_or(|known| known == *entity)
        });
        let frozen = source.map(|(_, frozen)| &**frozen);
        let plain = Application::new(
            spec.effect,
            id,
            frozen.map(|frozen| frozen.object),
            spec.level,
        );
        let (stacks, duration, given, tags) = (spec.stacks, spec.duration, &*given, &*spec.tags);
        self.change(|sim| {
            effects::apply(
                sim,
                &Application {
                    stacks,
                    duration,
                    given,
                    tags,
                    frozen,
                    ..plain
                },
            )
        })
    }

    /// Removes every copy of an effect from an actor. Returns how many there were.
    pub fn remove_copies(&mut self, actor: Entity, effect: EffectId) -> Result<usize, Error> {
        let id = self.actor(actor)?;
        let remove =
            |sim: &mut Sim<'_>, handle| _ = effects::remove(sim, handle, RemovalReason::Removed);
        Ok(self.change(|sim| effects::for_each_on(sim, id, |_, copy| copy.def == effect, remove)))
    }

    /// Removes an effect. Returns false if it was already gone.
    pub fn remove_effect(&mut self, effect: EffectHandle) -> bool {
        self.change(|sim| effects::remove(sim, effect, RemovalReason::Removed))
    }

    /// Takes stacks off an effect, and removes it if none are left. Returns false if it was already gone.
    pub fn remove_stacks(&mut self, effect: EffectHandle, stacks: u32) -> bool {
        self.change(|sim| effects::remove_stacks(sim, effect, stacks))
    }

    /// Removes the actor's effects whose own or granted tags match. Returns how many.
    pub fn remove_tagged(&mut self, actor: Entity, query: &TagQuery) -> Result<usize, Error> {
        let id = self.actor(actor)?;
        Ok(self.change(|sim| effects::remove_tagged(sim, id, query, None)))
    }

    /// Deals damage or healing through the one hit path.
    #[inline]
    pub fn hit(&mut self, victim: Entity, hit: &Hit) -> Result<HitReport, Error> {
        // A quiet hit sets nothing off, so there is nothing to finish.
        if self.is_outermost
            && let Ok((id, strike)) = self.strike_of(victim, hit)
            && let Some(report) = hits::deal_quietly(&mut self.sim, id, &strike)
        {
            return Ok(report);
        }
        otherwise(move || self.hit_in_full(victim, hit))
    }

    #[inline(never)]
    fn hit_in_full(&mut self, victim: Entity, hit: &Hit) -> Result<HitReport, Error> {
        let (id, strike) = self.strike_of(victim, hit)?;
        let deal = |sim: &mut Sim<'a>| {
            sim.charge_work(1)
                .then(|| hits::deal_in_full(sim, id, &strike, HitReport::clone))?
        };
        let (report, _) = self.change(deal).ok_or(Error::Dead(victim))?;
        Ok(report)
    }

    #[inline(always)]
    fn strike_of<'h>(
        &self,
        victim: Entity,
        hit: &'h Hit,
    ) -> Result<(ObjectId, HitSpec<'h>), Error> {
        let (defs, id) = (self.sim.defs, self.actor(victim)?);
        for &tag in &hit.tags {
            known(&defs.tags, tag)?;
        }
        for &effect in &hit.effects {
            known(&defs.effects, effect)?;
        }
        let Some(attribute) = hit.attribute.or(defs.vital) else {
            return Err(Error::NoVitalAttribute);
        };
        let strike = HitSpec {
            kind: hit.kind,
            amount: finite(hit.amount, "amount")?,
            attribute: self.changeable(attribute)?,
            attacker: hit.attacker.and_then(|it| self.sim.state.id_of(it)),
            causer: None,
            origin: Origin::default(),
            tags: &hit.tags,
            contact: None,
            effects: &hit.effects,
            level: 1.0,
        };
        Ok((id, strike))
    }
}
