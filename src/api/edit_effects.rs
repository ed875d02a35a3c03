//! Applies and removes effects, and deals hits, between steps.

use super::edit::{Edit, finite, known};
use super::{EffectSpec, Error, Hit};
use crate::base::events::{EffectRefusal, HitReport, RemovalReason};
use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::ids::EffectId;
use crate::base::ids::TagId;
use crate::base::limits;
use crate::base::tags::TagQuery;
use crate::rules::effects::Application;
use crate::rules::hits::HitSpec;
use crate::rules::{effects, hits};
use crate::sim::Sim;
use crate::state::Origin;
use hecs::Entity;

impl Edit<'_> {
    /// Applies one stack of an effect at level 1, from nobody.
    ///
    /// Returns the handle of a lasting effect, or of the stack that it joined.
    #[inline]
    pub fn apply(
        &mut self,
        target: Entity,
        effect: EffectId,
    ) -> Result<Option<EffectHandle>, EffectRefusal> {
        self.apply_plain(target, effect, None)
    }

    /// As [`apply`](Self::apply), from `source` and at its level. An entity that is not in the fight counts as nobody.
    pub fn apply_from(
        &mut self,
        target: Entity,
        effect: EffectId,
        source: Entity,
    ) -> Result<Option<EffectHandle>, EffectRefusal> {
        self.apply_plain(target, effect, self.sim.state.id_of(source))
    }

    /// It needs no snapshot of the source, since no time passes before it lands.
    fn apply_plain(
        &mut self,
        target: Entity,
        effect: EffectId,
        source: Option<ObjectId>,
    ) -> Result<Option<EffectHandle>, EffectRefusal> {
        let target = self.sim.state.actor_id_of(target);
        let Some(target) = target.filter(|_| self.sim.defs.effects.contains(effect)) else {
            return Err(EffectRefusal::Unknown);
        };
        let level = source.map_or(1.0, |source| self.sim.state.objects[source].level);
        self.change(|sim| effects::apply(sim, &Application::new(effect, target, source, level)))
    }

    /// As [`apply`](Self::apply), with a spec's source, level and values.
    pub fn apply_spec(
        &mut self,
        target: Entity,
        spec: &EffectSpec,
    ) -> Result<Option<EffectHandle>, EffectRefusal> {
        self.with_application(target, spec, effects::apply)
    }

    /// Checks a spec, and hands it to a rule.
    pub(super) fn with_application<T>(
        &mut self,
        target: Entity,
        spec: &EffectSpec,
        rule: impl FnOnce(&mut Sim<'_>, &Application<'_>) -> Result<T, EffectRefusal>,
    ) -> Result<T, EffectRefusal> {
        let defs = self.sim.defs;
        let target = self.actor(target).map_err(|_| EffectRefusal::Unknown)?;
        let def = defs
            .effects
            .get(spec.effect)
            .ok_or(EffectRefusal::Unknown)?;
        if !spec.tags.iter().all(|&tag| defs.tags.contains(tag)) {
            return Err(EffectRefusal::Unknown);
        }
        let given = finite(spec.level, "level")
            .and(self.given(&def.label, &def.variables, &spec.values))
            .map_err(|error| match error {
                Error::MissingValue(name) => EffectRefusal::MissingValue(name.into()),
                Error::UnknownValue(name) => EffectRefusal::UnknownValue(name.into()),
                _ => EffectRefusal::NotFinite,
            })?;
        // A source that is long gone still lends its snapshot, but one from another fight does not.
        let source = spec.source.as_ref().filter(|(entity, snapshot)| {
            let known = self.sim.state.entity_of(snapshot.object);
            known.is_none_or(|known| known == *entity)
        });
        let source_snapshot = source.map(|(_, snapshot)| &**snapshot);
        let source = source_snapshot.map(|snapshot| snapshot.object);
        let application = Application {
            stacks: spec.stacks,
            duration: spec.duration,
            given: &given,
            tags: &spec.tags,
            source_snapshot,
            ..Application::new(spec.effect, target, source, spec.level)
        };
        self.change(|sim| rule(sim, &application))
    }

    /// Removes every copy of an effect from an actor. Returns how many there were.
    pub fn remove_copies(&mut self, actor: Entity, effect: EffectId) -> Result<usize, Error> {
        let id = self.actor(actor)?;
        let remove =
            |sim: &mut Sim<'_>, handle| effects::remove(sim, handle, RemovalReason::Removed);
        Ok(self.change(|sim| effects::for_each_on(sim, id, |_, copy| copy.def == effect, remove)))
    }

    /// Removes an effect. Returns false if it was already gone.
    pub fn remove_effect(&mut self, effect: EffectHandle) -> bool {
        let was_on = self.sim.state.has_effect(effect);
        self.change(|sim| effects::remove(sim, effect, RemovalReason::Removed));
        was_on
    }

    /// Takes stacks off an effect, and removes it if none are left. Returns false if it was already gone.
    pub fn remove_stacks(&mut self, effect: EffectHandle, stacks: u32) -> bool {
        let is_change = stacks > 0 && self.sim.state.has_effect(effect);
        self.change(|sim| effects::remove_stacks(sim, effect, stacks));
        is_change
    }

    /// Removes the actor's effects whose own or granted tags match. Returns how many.
    pub fn remove_tagged(&mut self, actor: Entity, query: &TagQuery) -> Result<usize, Error> {
        let id = self.actor(actor)?;
        Ok(self.change(|sim| effects::remove_tagged(sim, id, query, None)))
    }

    /// Deals damage or healing through the one hit path.
    pub fn hit(&mut self, victim: Entity, hit: &Hit) -> Result<HitReport, Error> {
        let id = self.actor(victim)?;
        let spec = self.hit_spec(hit)?;
        // A report is large, so it is put here, and not handed back through each call.
        let mut report = None;
        let keep = |made: &HitReport| report = Some(made.clone());
        self.change(|sim| hits::deal_and_report(sim, id, &spec, keep));
        match report {
            Some(report) => Ok(report),
            None => Err(Error::Dead(victim)),
        }
    }

    #[inline(never)]
    fn check_parts(&self, parts: &[(TagId, f64)]) -> Result<(), Error> {
        if parts.len() > limits::HIT_PARTS {
            return Err(Error::Limit);
        }
        for &(kind, _) in parts {
            known(&self.sim.defs.tags, kind)?;
        }
        let total = parts.iter().map(|(_, weight)| weight).sum();
        finite(total, "the weight of a part").map(drop)
    }

    #[inline(always)]
    pub(super) fn hit_spec<'h>(&self, hit: &'h Hit) -> Result<HitSpec<'h>, Error> {
        let defs = self.sim.defs;
        for &tag in &hit.tags {
            known(&defs.tags, tag)?;
        }
        for &effect in &hit.effects {
            known(&defs.effects, effect)?;
        }
        if !hit.parts.is_empty() {
            self.check_parts(&hit.parts)?;
        }
        let Some(attribute) = hit.attribute.or(defs.vital) else {
            return Err(Error::NoVitalAttribute);
        };
        Ok(HitSpec {
            kind: hit.kind,
            amount: finite(hit.amount, "amount")?,
            parts: &hit.parts,
            attribute: self.changeable(attribute)?,
            attacker: match hit.attacker {
                Some(entity) => self.sim.state.id_of(entity),
                None => None,
            },
            causer: None,
            origin: Origin::default(),
            tags: &hit.tags,
            contact: None,
            effects: &hit.effects,
            level: 1.0,
        })
    }
}
