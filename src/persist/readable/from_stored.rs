//! Makes the readable form of a stored actor.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Baseline, ExportedAbility, ExportedActor, ExportedAttribute, ExportedCooldown, ExportedEffect,
    ExportedOther, ExportedTarget, ExportedValue, LeftBehind, SELF, VERSION,
};
use crate::api::Content;
use crate::base::handles::EffectHandle;
use crate::base::handles::GrantHandle;
use crate::persist::{LoadError, format, portable, v2};

impl ExportedActor {
    /// The readable form of the bytes that [`Combat::export`](crate::Combat::export) gave.
    ///
    /// `content` is needed only by bytes of the first release. Give the content that they will be imported under.
    pub fn from_bytes(bytes: &[u8], content: &Content) -> Result<Self, LoadError> {
        let stored = format::read_actor(bytes, &content.defs)?;
        portable::check_times(&stored)?;
        Ok(Self::from_stored(stored))
    }

    pub(in crate::persist) fn from_stored(actor: v2::Actor) -> Self {
        let v2::Actor {
            content,
            template,
            kit,
            is_dead,
            level,
            team,
            owner,
            age,
            left,
            attributes,
            added_tags,
            owned_tags,
            variables,
            blackboard,
            cooldowns,
            effects,
            abilities,
            running,
            others,
            tallies,
            left_behind,
        } = actor;
        let names = Names::new(&others, &effects, &abilities);
        let effects = effects.into_iter().zip(&names.effects);
        let abilities = abilities.into_iter().map(|ability| names.ability(ability));
        let others = others.into_iter().zip(&names.actors[1..]);
        Self {
            version: VERSION,
            content: Some(format!("{content:016x}")),
            template,
            level,
            team,
            is_dead,
            owner: owner.map(|owner| names.actor(owner)),
            age,
            left,
            attributes: readable_attributes(attributes),
            tags: added_tags,
            variables: names.variables(variables),
            blackboard: names.variables(blackboard),
            tallies,
            effects: effects
                .map(|(effect, &handle)| names.effect(effect, handle))
                .collect(),
            abilities: abilities.collect(),
            cooldowns: cooldowns.into_iter().map(readable_cooldown).collect(),
            running,
            others: others.map(|(other, id)| names.other(other, id)).collect(),
            // An import makes the body anew, so its old size is of no use.
            baseline: Some(Baseline {
                abilities: kit.abilities,
                effects: kit.effects,
                tags: owned_tags,
            }),
            left_behind: LeftBehind {
                attachment: left_behind.attachment,
                tallies: left_behind.tallies,
            },
        }
    }
}

/// What the readable form calls the things that the stored one counts.
struct Names {
    /// By reference.
    actors: Vec<String>,
    /// By place among the effects.
    effects: Vec<Option<EffectHandle>>,
}

impl Names {
    fn new(
        others: &[v2::Other],
        effects: &[v2::ActorEffect],
        abilities: &[v2::ActorAbility],
    ) -> Self {
        let others = (1..).zip(others);
        let others = others.map(|(number, other)| format!("{} {number}", other.template));
        // Bytes of the first release hold no handles, and an ability needs one to name its giver by.
        // These have no serial number, so no game holds one like them.
        let givers = abilities.iter().filter_map(|ability| ability.given_by);
        let givers: BTreeSet<u32> = givers.map(|(place, _)| place).collect();
        let handles = (0..).zip(effects).map(|(place, effect)| {
            let stand_in = givers.contains(&place).then_some(u64::from(place) + 1);
            effect.handle.or(stand_in).map(EffectHandle::from_bits)
        });
        Self {
            actors: [SELF.to_owned()].into_iter().chain(others).collect(),
            effects: handles.collect(),
        }
    }

    /// One that is out of range gets an id that an import refuses.
    fn actor(&self, reference: v2::Reference) -> String {
        let known = usize::try_from(reference)
            .ok()
            .and_then(|at| self.actors.get(at));
        known.cloned().unwrap_or_else(|| reference.to_string())
    }

    fn other(&self, other: v2::Other, id: &str) -> ExportedOther {
        let v2::Other {
            template,
            level,
            team,
            attributes,
            blackboard,
        } = other;
        ExportedOther {
            id: id.to_owned(),
            template,
            level,
            team,
            attributes: readable_attributes(attributes),
            blackboard: self.variables(blackboard),
        }
    }

    fn effect(&self, effect: v2::ActorEffect, handle: Option<EffectHandle>) -> ExportedEffect {
        let v2::ActorEffect {
            name,
            shape,
            is_inhibited,
            stacks,
            level,
            source,
            from_ability,
            age,
            duration,
            left,
            period,
            until_period,
            has_parting_stack,
            variables,
            extra_tags,
            handle: _,
            // It is always the effect itself.
            from_effect: _,
            // An import works them out again, so that an edit to a variable moves them.
            modifiers: _,
        } = effect;
        ExportedEffect {
            name,
            handle,
            stacks,
            level,
            variables: self.variables(variables),
            tags: extra_tags,
            source: source.map(|source| self.actor(source)),
            from_ability,
            age,
            left,
            duration,
            period,
            until_period,
            is_inhibited,
            has_parting_stack,
            is_infinite: (shape.is_infinite != left.is_none()).then_some(shape.is_infinite),
            is_periodic: (shape.is_periodic != period.is_some()).then_some(shape.is_periodic),
        }
    }

    fn ability(&self, ability: v2::ActorAbility) -> ExportedAbility {
        let v2::ActorAbility {
            name,
            handle,
            level,
            input,
            given_by,
            memory,
        } = ability;
        ExportedAbility {
            name,
            handle: handle.map(GrantHandle::from_bits),
            level,
            input: match input {
                v2::Binding::FromContent => None,
                v2::Binding::Unbound => Some(String::new()),
                v2::Binding::To(input) => Some(input),
            },
            memory: self.variables(memory),
            given_by: given_by.and_then(|(place, _)| *self.effects.get(place as usize)?),
            gift: given_by.map_or(0, |(_, gift)| gift),
        }
    }

    /// The crate's own variables may share a name. The second `(snapshot)` is `(snapshot) 2`.
    fn variables(&self, stored: Vec<v2::Variable>) -> BTreeMap<String, ExportedValue> {
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        let named = stored.into_iter().map(|v2::Variable(name, of, value)| {
            let count = counts.entry(name.clone()).or_default();
            *count += 1;
            let name = match *count {
                1 => name,
                count => format!("{name} {count}"),
            };
            (name, self.value(value, of))
        });
        named.collect()
    }

    fn value(&self, value: v2::Value, of: v2::Type) -> ExportedValue {
        match value {
            v2::Value::None => ExportedValue::None,
            v2::Value::Number(number) if of == v2::Type::Bool => ExportedValue::Bool(number != 0.0),
            v2::Value::Number(number) => ExportedValue::Number(number),
            v2::Value::Object(reference) => ExportedValue::Actor(self.actor(reference)),
            v2::Value::Point(point) => ExportedValue::Point(point),
            v2::Value::Ability(name) => ExportedValue::Ability(name),
            v2::Value::List(targets) => {
                let targets = targets.into_iter().map(|target| self.target(target));
                ExportedValue::Targets(targets.collect())
            }
        }
    }

    fn target(&self, target: v2::Target) -> ExportedTarget {
        match target {
            v2::Target::Object(reference) => ExportedTarget {
                actor: Some(self.actor(reference)),
                ..ExportedTarget::default()
            },
            v2::Target::Location(start, point) => ExportedTarget {
                start: Some(start),
                point: Some(point),
                ..ExportedTarget::default()
            },
            v2::Target::Hit(hit) => ExportedTarget {
                actor: hit.object.map(|reference| self.actor(reference)),
                start: None,
                point: Some(hit.point),
                normal: Some(hit.normal),
                distance: hit.distance,
                tags: hit.tags,
            },
        }
    }
}

fn readable_attributes(
    stored: BTreeMap<v2::Name, v2::Attribute>,
) -> BTreeMap<String, ExportedAttribute> {
    let readable = |stored: v2::Attribute| ExportedAttribute {
        base: stored.base,
        // With the old value at hand, an edited base is a change like any other, and can kill or revive.
        value: Some(stored.value.unwrap_or(stored.base)),
        max: stored.max,
        start: (stored.history == v2::History::Untouched).then_some(stored.base),
        is_derived: stored.history == v2::History::MaybeDerived,
    };
    let attributes = stored.into_iter();
    attributes
        .map(|(name, stored)| (name, readable(stored)))
        .collect()
}

fn readable_cooldown(stored: v2::ActorCooldown) -> ExportedCooldown {
    let v2::ActorCooldown {
        name,
        missing,
        left,
        length,
    } = stored;
    ExportedCooldown {
        name,
        left,
        length,
        missing,
    }
}
