//! Stores effects, granted abilities and variables.

use super::{Capture, handles, name, unless_never};
use crate::base::handles::{EffectHandle, GrantHandle, Handle};
use crate::base::ids::{AbilityId, InputId, TemplateId};
use crate::base::target_data::{Found, Target};
use crate::base::time::Time;
use crate::content::expr::{Type, Value};
use crate::content::{Defs, EffectDef, Lifetime, Operation, Variable};
use crate::persist::v2;
use crate::state::{ActiveEffect, Grant, GrantStatus, Modifier, Status};

impl Capture<'_> {
    /// `modifiers` are all of its actor's.
    pub(super) fn effect(
        &self,
        id: EffectHandle,
        effect: &ActiveEffect,
        modifiers: &[Modifier],
    ) -> Option<v2::Effect> {
        let ActiveEffect {
            def,
            status,
            stacks,
            source,
            ref origin,
            level,
            started,
            duration,
            ends,
            period,
            next_period,
            has_parting_stack,
            ref variables,
            ref extra_tags,
            ref cues,
            // Whoever lists it.
            target: _,
        } = *effect;
        let status = match status {
            Status::Active => v2::EffectStatus::Active,
            Status::Inhibited => v2::EffectStatus::Inhibited,
            Status::Expiring => v2::EffectStatus::Expiring,
            // Only a registered step that saves in the middle of a call could meet one.
            Status::Lapsed | Status::Removed => return None,
        };
        let first = modifiers.partition_point(|modifier| modifier.effect < id);
        let own = modifiers[first..]
            .iter()
            .take_while(|modifier| modifier.effect == id);
        Some(v2::Effect {
            id: id.bits(),
            name: name(&self.defs.effects, def),
            shape: effect_shape(&self.defs.effects[def]),
            status,
            stacks,
            level,
            source: source.map(Handle::bits),
            origin: self.origin(origin),
            started: started.as_flicks(),
            duration: unless_never(duration),
            ends: unless_never(ends),
            period: unless_never(period),
            next_period: unless_never(next_period),
            has_parting_stack,
            modifiers: own.map(|modifier| self.modifier(modifier)).collect(),
            variables: self.variables(&self.defs.effects[def].variables, variables),
            extra_tags: self.tags(extra_tags),
            cues: handles(cues),
        })
    }

    fn modifier(&self, modifier: &Modifier) -> v2::Modifier {
        // Its group is its definition's.
        let Modifier {
            attribute,
            operation,
            magnitude,
            effect: _,
            group: _,
        } = *modifier;
        let operation = match operation {
            Operation::Add => v2::Operation::Add,
            Operation::Percent => v2::Operation::Percent,
            Operation::Multiply => v2::Operation::Multiply,
            Operation::FinalAdd => v2::Operation::FinalAdd,
            Operation::Override => v2::Operation::Override,
        };
        v2::Modifier(name(&self.defs.attributes, attribute), operation, magnitude)
    }

    pub(super) fn grant(&self, id: GrantHandle, grant: &Grant, template: TemplateId) -> v2::Grant {
        let Grant {
            ability,
            level,
            input,
            given_by,
            status,
            ref memory,
            last_started,
            is_waiting,
            // Whoever lists it.
            owner: _,
        } = *grant;
        let defs = self.defs;
        v2::Grant {
            id: id.bits(),
            ability: name(&defs.abilities, ability),
            level,
            input: match input {
                _ if input == binding_in_content(defs, template, ability) => {
                    v2::Binding::FromContent
                }
                Some(input) => v2::Binding::To(name(&defs.inputs, input)),
                None => v2::Binding::Unbound,
            },
            given_by: given_by.map(|(effect, index)| (effect.bits(), index)),
            is_finishing: status != GrantStatus::Active,
            memory: self.variables(&defs.abilities[ability].memory, memory),
            last_started: last_started.map(Time::as_flicks),
            is_waiting,
        }
    }

    pub(super) fn variables(&self, declared: &[Variable], values: &[Value]) -> Vec<v2::Variable> {
        let variables = declared.iter().zip(values).map(|(variable, value)| {
            v2::Variable(
                variable.name.to_string(),
                stored_type(variable.of),
                self.value(value),
            )
        });
        variables.collect()
    }

    pub(super) fn blackboard(&self, values: &[Value]) -> Vec<v2::Variable> {
        let keys = &self.defs.keys;
        let set = keys
            .iter()
            .zip(values)
            .filter(|(_, value)| **value != Value::None);
        set.map(|((key, &of), value)| {
            v2::Variable(name(keys, key), stored_type(of), self.value(value))
        })
        .collect()
    }

    pub(super) fn value(&self, value: &Value) -> v2::Value {
        match value {
            Value::None => v2::Value::None,
            Value::Number(number) => v2::Value::Number(*number),
            Value::Object(object) => v2::Value::Object(object.bits()),
            Value::Point(point) => v2::Value::Point((*point).into()),
            Value::Ability(ability) => v2::Value::Ability(name(&self.defs.abilities, *ability)),
            Value::List(list) => {
                v2::Value::List(list.iter().map(|&target| self.target(target)).collect())
            }
        }
    }

    pub(super) fn target(&self, target: Found) -> v2::Target {
        match target {
            Target::Hit {
                actor,
                point,
                normal,
                distance,
                tags,
            } => {
                // The game may have put anything in a hit of its own making.
                let tags = tags
                    .into_iter()
                    .flatten()
                    .filter(|&tag| self.defs.tags.contains(tag));
                v2::Target::Hit(v2::Hit {
                    object: actor.map(Handle::bits),
                    point: point.into(),
                    normal: normal.into(),
                    distance,
                    tags: tags.map(|tag| name(&self.defs.tags, tag)).collect(),
                })
            }
            Target::Actor(actor) => v2::Target::Object(actor.bits()),
            Target::Location { start, end } => v2::Target::Location(start.into(), end.into()),
        }
    }
}

pub(in crate::persist) fn stored_type(of: Type) -> v2::Type {
    match of {
        Type::Number => v2::Type::Number,
        Type::Bool => v2::Type::Bool,
        Type::Actor => v2::Type::Actor,
        Type::Point => v2::Type::Point,
        Type::Targets => v2::Type::Targets,
        Type::Ability => v2::Type::Ability,
    }
}

pub(in crate::persist) fn effect_shape(def: &EffectDef) -> v2::EffectShape {
    v2::EffectShape {
        is_infinite: matches!(def.lifetime, Lifetime::Infinite),
        is_periodic: def.period.is_some(),
    }
}

/// The input that an actor's definition gives an ability, or else the ability's own.
pub(in crate::persist) fn binding_in_content(
    defs: &Defs,
    template: TemplateId,
    ability: AbilityId,
) -> Option<InputId> {
    let innate = defs.templates[template]
        .actor()
        .map_or(&[][..], |actor| &actor.abilities);
    let innate = innate.iter().find(|grant| grant.ability == ability);
    innate
        .and_then(|grant| grant.input)
        .or(defs.abilities[ability].input)
}
