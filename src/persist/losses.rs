//! Foretells what actors that were exported under one content would lose under another.
//!
//! It reads definitions alone, and so lists whatever any actor could hold. It must agree with `resolve`.

use std::collections::BTreeSet;

use super::capture::{effect_shape, stored_type};
use super::outline::Owner;
use super::resolve::follow_variables;
use super::v2;
use crate::base::ids::{EffectId, Id, TemplateId};
use crate::base::names::same_name;
use crate::content::{Defs, EffectDef, Start, Table, Variable};

/// One thing that a stored character could have, and that would not arrive.
#[derive(Debug, serde::Serialize)]
pub(crate) struct Loss {
    /// As the old content calls it, such as ``effect `poison` ``.
    pub what: String,
    /// It follows `what` in a sentence.
    pub why: String,
}

const REMOVED: &str = "was removed";

pub(crate) fn losses(old: &Defs, new: &Defs) -> Vec<Loss> {
    let mut comparison = Comparison {
        old,
        new,
        losses: Vec::new(),
    };
    for template in old.templates.ids() {
        comparison.actor(template);
    }
    comparison.attributes();
    for effect in old.effects.ids() {
        comparison.effect(effect);
    }
    comparison.abilities();
    comparison.small_definitions();
    comparison.losses
}

struct Comparison<'a> {
    old: &'a Defs,
    new: &'a Defs,
    losses: Vec<Loss>,
}

/// The names in `old` that find nothing in `new`.
fn removed<'a, I: Id, T>(
    old: &'a Table<I, T>,
    new: &'a Table<I, T>,
) -> impl Iterator<Item = &'a str> {
    old.names().filter(|name| new.find(name).is_none())
}

fn stack_limit(effect: &EffectDef) -> u32 {
    effect
        .stacking
        .as_ref()
        .map_or(u32::MAX, |stacking| stacking.limit.max(1))
}

impl Comparison<'_> {
    fn lose(&mut self, what: impl Into<String>, why: impl Into<String>) {
        self.losses.push(Loss {
            what: what.into(),
            why: why.into(),
        });
    }

    fn actor(&mut self, id: TemplateId) {
        let Self { old, new, .. } = *self;
        let before = &old.templates[id];
        let Some(kit_before) = before.actor() else {
            return;
        };
        let label = &*before.label;
        let Some(after) = new.templates.find(old.templates.name(id)) else {
            return self.lose(label, "was removed, so it cannot be imported");
        };
        let after = &new.templates[after];
        let Some(kit_after) = after.actor() else {
            return self.lose(label, "is no longer an actor, so it cannot be imported");
        };
        self.variables((label, &before.variables), (&after.label, &after.variables));

        // What is gone from the content altogether is listed once, by itself.
        let taken = "is no longer in its definition, so it is taken away";
        for grant in &kit_before.abilities {
            let name = old.abilities.name(grant.ability);
            let is_given = |ability| {
                kit_after
                    .abilities
                    .iter()
                    .any(|grant| grant.ability == ability)
            };
            if new
                .abilities
                .find(name)
                .is_some_and(|ability| !is_given(ability))
            {
                self.lose(format!("ability `{name}` of {label}"), taken);
            }
        }
        for &effect in &kit_before.effects {
            let name = old.effects.name(effect);
            let is_dropped = |effect| !kit_after.effects.contains(&effect);
            if old.effects[effect].is_lasting() && new.effects.find(name).is_some_and(is_dropped) {
                self.lose(format!("effect `{name}` of {label}"), taken);
            }
        }
    }

    fn attributes(&mut self) {
        let (old, new) = (&self.old.attributes, &self.new.attributes);
        // Of two that become one, that which kept its name wins, and else the first by name.
        let mut ids = Vec::from_iter(old.ids());
        ids.sort_by_key(|&id| (new.renamed_to(old.name(id)).is_some(), old.name(id)));
        let mut claimed = BTreeSet::new();
        for id in ids {
            let name = old.name(id);
            let why = match new.find(name) {
                None => REMOVED.to_owned(),
                Some(now) if !claimed.insert(now) => format!("was merged into `{}`", new.name(now)),
                Some(now) if new[now].derived.is_some() => "is now derived".to_owned(),
                Some(_) => continue,
            };
            // A derived one holds nothing of the actor's own.
            if old[id].derived.is_none() {
                self.lose(format!("attribute `{name}`"), why);
            }
        }
    }

    fn effect(&mut self, id: EffectId) {
        let Self { old, new, .. } = *self;
        let before = &old.effects[id];
        if !before.is_lasting() {
            return;
        }
        let label = &*before.label;
        let Some(after) = new.effects.find(old.effects.name(id)) else {
            return self.lose(label, REMOVED);
        };
        let after = &new.effects[after];
        let (shape_before, shape) = (effect_shape(before), effect_shape(after));
        let reshaped = match shape {
            _ if !after.is_lasting() => Some("is now instant"),
            _ if shape == shape_before => None,
            _ if shape.is_infinite && !shape_before.is_infinite => Some("is now infinite"),
            _ if shape_before.is_infinite && !shape.is_infinite => Some("now has a duration"),
            _ if shape.is_periodic => Some("now has a period"),
            _ => Some("no longer has a period"),
        };
        if let Some(change) = reshaped {
            return self.lose(label, format!("{change}, so it is ended"));
        }
        let kept = self.follow(&before.variables, &after.label, &after.variables);
        let lacks_a_value = |variable: &&Variable| {
            matches!(variable.start, Start::Required)
                && !kept.iter().any(|kept| fits(kept, variable))
        };
        if let Some(parameter) = after.variables.iter().find(lacks_a_value) {
            let name = &parameter.name;
            return self.lose(
                label,
                format!("has no value for its parameter `{name}`, so it is ended"),
            );
        }
        self.variables((label, &before.variables), (&after.label, &after.variables));
        let limit = stack_limit(after);
        if before.stacking.is_some() && limit < stack_limit(before) {
            self.lose(label, format!("loses its stacks above {limit}"));
        }
    }

    fn abilities(&mut self) {
        let Self { old, new, .. } = *self;
        for (id, before) in old.abilities.iter() {
            let label = Owner::Ability(id).label(old);
            match new.abilities.find(old.abilities.name(id)) {
                None => self.lose(label, REMOVED),
                Some(now) => {
                    let after = (
                        Owner::Ability(now).label(new),
                        &new.abilities[now].memory[..],
                    );
                    self.variables((label, &before.memory), after);
                }
            }
        }
        for name in removed(&old.cooldowns, &new.cooldowns) {
            let goes_with_ability =
                old.abilities.find(name).is_some() && new.abilities.find(name).is_none();
            if !goes_with_ability {
                self.lose(format!("cooldown `{name}`"), REMOVED);
            }
        }
    }

    fn small_definitions(&mut self) {
        let Self { old, new, .. } = *self;
        for name in removed(&old.teams, &new.teams) {
            self.lose(format!("team `{name}`"), REMOVED);
        }
        for name in removed(&old.tallies, &new.tallies) {
            self.lose(format!("tally `{name}`"), REMOVED);
        }
        for (id, of) in old.keys.iter() {
            let name = old.keys.name(id);
            match new.keys.find(name) {
                None => self.lose(format!("key `{name}`"), REMOVED),
                Some(now) if new.keys[now] != *of => {
                    self.lose(format!("key `{name}`"), "has another type")
                }
                Some(_) => {}
            }
        }
        for name in removed(&old.inputs, &new.inputs) {
            self.lose(
                format!("input `{name}`"),
                "was removed, so an ability that the game bound to it is unbound",
            );
        }
        for (id, tag) in old.tags.iter() {
            let name = old.tags.name(id);
            if tag.is_declared && new.tags.find(name).is_none() {
                self.lose(
                    format!("tag `{name}`"),
                    "was removed, so it is lost wherever the game added it",
                );
            }
        }
    }

    /// Each side is a definition's label, with its variables.
    fn variables(
        &mut self,
        (label, before): (&str, &[Variable]),
        (new_label, after): (&str, &[Variable]),
    ) {
        for (variable, stored) in before.iter().zip(self.follow(before, new_label, after)) {
            // Those that content does not name are the crate's own bookkeeping.
            if variable.name.starts_with('(') || after.iter().any(|now| fits(&stored, now)) {
                continue;
            }
            let has_namesake = after.iter().any(|now| same_name(&now.name, &stored.0));
            let why = if has_namesake {
                "has another type"
            } else {
                REMOVED
            };
            self.lose(format!("variable `{}` of {label}", variable.name), why);
        }
    }

    /// The variables as they would be stored, under the names that they have now.
    fn follow(
        &self,
        before: &[Variable],
        new_label: &str,
        after: &[Variable],
    ) -> Vec<v2::Variable> {
        let store = |variable: &Variable| {
            v2::Variable(
                variable.name.to_string(),
                stored_type(variable.of),
                v2::Value::None,
            )
        };
        let stored: Vec<_> = before.iter().map(store).collect();
        follow_variables(self.new, new_label, &stored, after).into_owned()
    }
}

fn fits(v2::Variable(name, of, _): &v2::Variable, declared: &Variable) -> bool {
    same_name(name, &declared.name) && *of == stored_type(declared.of)
}
