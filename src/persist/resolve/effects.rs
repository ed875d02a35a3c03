//! Resolves effects and granted abilities.

use super::values::Matched;
use super::{Resolver, handles, or_never, slab};
use crate::base::events::{EventKind, RemovalReason};
use crate::base::handles::{EffectHandle, GrantHandle, Handle, ObjectId};
use crate::base::ids::EffectId;
use crate::base::time::Time;
use crate::content::Operation;
use crate::persist::capture::{binding_in_content, effect_shape};
use crate::persist::outline::Owner;
use crate::persist::{Change, v2};
use crate::state::{ActiveEffect, Grant, GrantStatus, Modifier, Status};

impl<'a> Resolver<'a> {
    pub(super) fn add_effects(&mut self) {
        let stored = self.records(|object| &object.effects, |effect| effect.id);
        let effects = stored.into_iter().map(|(on, effect)| {
            self.within.set(Some(&on.template));
            (EffectHandle::from_bits(effect.id), self.effect(on, effect))
        });
        self.state.effects = slab(effects.collect(), &self.fight.allocation.effects);
    }

    fn find_effect(&self, stored: &v2::Effect) -> Result<(EffectId, Matched<'a>), Change> {
        let id = self
            .defs
            .effects
            .find(&stored.name)
            .ok_or(Change::Removed)?;
        let def = &self.defs.effects[id];
        let variables = self.match_variables(&def.label, &stored.variables, &def.variables);
        let goes_on =
            def.is_lasting() && effect_shape(def) == stored.shape && !variables.lacks_a_parameter();
        if goes_on {
            Ok((id, variables))
        } else {
            Err(Change::Reshaped)
        }
    }

    fn effect(&mut self, on: &v2::Object, stored: &v2::Effect) -> Option<ActiveEffect> {
        let v2::Effect {
            id,
            status,
            stacks,
            level,
            source,
            ref origin,
            started,
            duration,
            ends,
            period,
            next_period,
            has_parting_stack,
            ref modifiers,
            ref extra_tags,
            ref cues,
            name: _,
            shape: _,
            variables: _,
        } = *stored;
        let handle = EffectHandle::from_bits(id);
        let target = ObjectId::from_bits(on.id);
        if !self.is_kept(on) {
            self.release_cues(target, cues);
            return None;
        }
        let found = self
            .find_effect(stored)
            .inspect_err(|&change| self.drop_effect(on, stored, change));
        let (def, variables) = found.ok()?;
        let label = &self.defs.effects[def].label;
        self.report_missing_parts(on, stored, label);
        let modifiers = self.modifiers(handle, def, modifiers);
        let object = &mut self.state.objects[target];
        object.effects.push(handle);
        object.modifiers.extend(modifiers);
        Some(ActiveEffect {
            def,
            status: match status {
                v2::EffectStatus::Active => Status::Active,
                v2::EffectStatus::Inhibited => Status::Inhibited,
                v2::EffectStatus::Expiring => Status::Expiring,
            },
            stacks,
            target,
            source: self.optional_id(source),
            origin: self.origin(origin),
            level: self.number(level, "an effect's level"),
            started: Time::from_flicks(started),
            duration: or_never(duration),
            ends: or_never(ends),
            period: or_never(period),
            next_period: or_never(next_period),
            has_parting_stack,
            variables: self.keep_variables(variables, handle, on, Some(label)),
            extra_tags: self.tags(extra_tags),
            cues: handles(cues),
        })
    }

    /// What an effect that goes on can no longer refer to.
    fn report_missing_parts(&mut self, on: &v2::Object, stored: &v2::Effect, label: &str) {
        let defs = self.defs;
        for tag in stored
            .extra_tags
            .iter()
            .filter(|tag| defs.tags.find(tag).is_none())
        {
            self.report(on, format!("tag `{tag}` of {label}"), Change::Removed);
        }
        // A source that was in the fight is listed itself.
        let source = stored.source.and_then(|source| self.stored_object(source));
        if let Some(source) =
            source.filter(|source| source.life == v2::Life::Despawned && !self.is_kept(source))
        {
            self.report(
                on,
                format!("source `{}` of {label}", source.template),
                Change::Removed,
            );
        }
    }

    /// Each takes its group from the definition's next modifier of the same kind. After a patch one
    /// may have none, and it stays until all of its actor's modifiers are replaced at once.
    fn modifiers(
        &self,
        effect: EffectHandle,
        def: EffectId,
        stored: &[v2::Modifier],
    ) -> Vec<Modifier> {
        let mut declared = self.defs.effects[def].modifiers.iter();
        let modifiers = stored
            .iter()
            .filter_map(|v2::Modifier(name, operation, magnitude)| {
                let attribute = self.defs.attributes.find(name)?;
                let operation = match operation {
                    v2::Operation::Add => Operation::Add,
                    v2::Operation::Percent => Operation::Percent,
                    v2::Operation::Multiply => Operation::Multiply,
                    v2::Operation::FinalAdd => Operation::FinalAdd,
                    v2::Operation::Override => Operation::Override,
                };
                let def =
                    declared.find(|def| def.attribute == attribute && def.operation == operation);
                if def.is_none() && !self.migration.is_patch {
                    self.refuse(format_args!(
                        "a modifier of `{name}` does not fit its definition"
                    ));
                }
                let magnitude = self.number(*magnitude, "a modifier");
                Some(Modifier {
                    effect,
                    magnitude,
                    attribute,
                    group: def.map_or(0, |def| def.group),
                    operation,
                })
            });
        modifiers.collect()
    }

    fn drop_effect(&mut self, on: &v2::Object, stored: &v2::Effect, change: Change) {
        let target = ObjectId::from_bits(on.id);
        self.report(on, format!("effect `{}`", stored.name), change);
        self.release_cues(target, &stored.cues);
        let gifts = on
            .grants
            .iter()
            .filter(|grant| grant.given_by.is_some_and(|(giver, _)| giver == stored.id));
        self.migration
            .revoked
            .extend(gifts.map(|grant| GrantHandle::from_bits(grant.id)));
        // No event can name an effect that no longer exists.
        if let Some(effect) = self.defs.effects.find(&stored.name) {
            let handle = EffectHandle::from_bits(stored.id);
            let removal = EventKind::EffectRemoved {
                effect,
                handle,
                reason: RemovalReason::Reloaded,
            };
            self.migration.events.push((target, removal));
            self.migration.reshaped.push((target, effect));
        }
    }

    pub(super) fn add_grants(&mut self) {
        let stored = self.records(|object| &object.grants, |grant| grant.id);
        let grants = stored.into_iter().map(|(on, grant)| {
            self.within.set(Some(&on.template));
            (GrantHandle::from_bits(grant.id), self.grant(on, grant))
        });
        self.state.grants = slab(grants.collect(), &self.fight.allocation.grants);
    }

    fn grant(&mut self, on: &v2::Object, stored: &v2::Grant) -> Option<Grant> {
        let v2::Grant {
            id,
            ability: ref name,
            level,
            ref input,
            given_by,
            is_finishing,
            ref memory,
            last_started,
            is_waiting,
        } = *stored;
        let defs = self.defs;
        let handle = GrantHandle::from_bits(id);
        let owner = ObjectId::from_bits(on.id);
        let template = self.state.objects.get(owner)?.template;
        let Some(ability) = defs.abilities.find(name) else {
            self.report(on, format!("ability `{name}`"), Change::Removed);
            return None;
        };
        self.state.objects[owner].grants.push(handle);
        let label = Owner::Ability(ability).label(defs);
        let input = match input {
            v2::Binding::FromContent => binding_in_content(defs, template, ability),
            v2::Binding::Unbound => None,
            v2::Binding::To(input) => defs.inputs.find(input).or_else(|| {
                self.report(on, format!("input `{input}` of {label}"), Change::Removed);
                None
            }),
        };
        let memory = self.match_variables(label, memory, &defs.abilities[ability].memory);
        Some(Grant {
            ability,
            owner,
            level: self.number(level, "an ability's level"),
            input,
            given_by: given_by.map(|(effect, index)| (Handle::from_bits(effect), index)),
            status: if is_finishing {
                GrantStatus::Finishing
            } else {
                GrantStatus::Active
            },
            memory: self.keep_variables(memory, handle, on, Some(label)),
            last_started: last_started.map(Time::from_flicks),
            is_waiting,
        })
    }
}
