//! The numbers of an ability or an effect as a tooltip shows them, and text filled from them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Content, Contribution, Value};
use crate::base::ids::{AbilityId, AttributeId, EffectId, TagId};
use crate::base::names::same_name;
use crate::base::time::Time;
use crate::content::Defs;
use crate::content::description::{self, Placeholder, TextMistake};

/// A number of an ability, and how the actor's effects have changed it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Explained {
    /// What the ability's own expression gives. The attributes and values that it reads are as modified.
    pub base: f64,
    /// What the ability uses.
    pub value: f64,
    /// What lies between the two, oldest effect first.
    pub modifiers: Vec<Contribution>,
}

/// One of an ability's cooldowns, when it is not running.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CooldownSheet {
    /// Its group, or else the ability's name.
    pub name: String,
    /// How long a charge takes to come back.
    pub seconds: Explained,
    /// How many uses can be stored.
    pub max_charges: u32,
}

/// An ability's numbers for one actor at one level, from [`View::ability_sheet`](super::View::ability_sheet).
///
/// Lists are in the order of the content. A number that is not finite is left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AbilitySheet {
    /// Its definition.
    pub ability: AbilityId,
    /// The level that the numbers are for.
    pub level: f64,
    /// Whether the actor has the ability, at any level.
    pub is_granted: bool,
    /// What a commit takes of each attribute. It is negative for one that it raises.
    pub costs: Vec<(AttributeId, Explained)>,
    /// Its cooldowns.
    pub cooldowns: Vec<CooldownSheet>,
    /// The `range` of its `target`. If that is just a named value, it has that value's modifiers.
    pub range: Option<Explained>,
    /// Its named values.
    pub values: Vec<(String, Explained)>,
    /// Its `description`, with the placeholders filled.
    pub description: Option<String>,
}

impl AbilitySheet {
    /// What it costs in one attribute.
    pub fn cost(&self, attribute: AttributeId) -> Option<&Explained> {
        let found = self.costs.iter().find(|(paid_in, _)| *paid_in == attribute);
        found.map(|(_, cost)| cost)
    }

    /// A named value, by the name that it has now.
    pub fn value(&self, name: &str) -> Option<&Explained> {
        let found = self.values.iter().find(|(known, _)| same_name(known, name));
        found.map(|(_, value)| value)
    }

    pub(super) fn fill(&self, defs: &Defs, text: &str) -> Result<String, TextMistake> {
        let cooldown = |name| self.cooldowns.iter().find(|cooldown| cooldown.name == name);
        let mut names = description::ability_placeholders(defs, self.ability);
        if defs.abilities.get(self.ability).is_some() {
            description::add_old_names(defs, defs.ability_label(self.ability), &mut names);
        }
        description::fill(text, &names, |placeholder| match placeholder {
            Placeholder::Named(name) => Some(self.value(name)?.value),
            Placeholder::Level => Some(self.level),
            Placeholder::Cost(attribute) => Some(self.cost(attribute)?.value),
            Placeholder::Cooldown(name) => Some(cooldown(name)?.seconds.value),
            Placeholder::Charges(name) => Some(cooldown(name)?.max_charges.into()),
            Placeholder::Range => Some(self.range.as_ref()?.value),
            Placeholder::Stacks
            | Placeholder::Duration
            | Placeholder::Remaining
            | Placeholder::Period => None,
        })
    }
}

/// What one copy of a lasting effect holds, from [`View::effect_sheet`](super::View::effect_sheet).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EffectSheet {
    /// Its definition.
    pub effect: EffectId,
    /// Its level.
    pub level: f64,
    /// Its stacks.
    pub stacks: u32,
    /// Until it ends, or `None` if it never does.
    pub left: Option<Time>,
    /// How long its last application was for, or `None` if for ever.
    pub duration: Option<Time>,
    /// The time between its ticks, if it has any.
    pub period: Option<Time>,
    /// Its parameters and variables, such as what is left of a shield.
    pub variables: Vec<(String, Value)>,
    /// What it is: its definition's `tags`, and those that a spec, a step or an interceptor added.
    pub tags: Vec<TagId>,
    /// The tags that it gives its actor, unless it is inhibited.
    pub grants: Vec<TagId>,
    /// Its `description`, with the placeholders filled.
    pub description: Option<String>,
}

impl EffectSheet {
    /// A parameter or a variable, by the name that it has now.
    pub fn variable(&self, name: &str) -> Option<&Value> {
        let found = self
            .variables
            .iter()
            .find(|(known, _)| same_name(known, name));
        found.map(|(_, value)| value)
    }

    pub(super) fn fill(&self, defs: &Defs, text: &str) -> Result<String, TextMistake> {
        let mut names = description::effect_placeholders(defs, self.effect);
        if let Some(def) = defs.effects.get(self.effect) {
            description::add_old_names(defs, &def.label, &mut names);
        }
        description::fill(text, &names, |placeholder| match placeholder {
            Placeholder::Named(name) => self.variable(name)?.as_number(),
            Placeholder::Level => Some(self.level),
            Placeholder::Stacks => Some(self.stacks.into()),
            Placeholder::Duration => self.duration.map(Time::as_secs),
            Placeholder::Remaining => self.left.map(Time::as_secs),
            Placeholder::Period => self.period.map(Time::as_secs),
            Placeholder::Cost(_)
            | Placeholder::Cooldown(_)
            | Placeholder::Charges(_)
            | Placeholder::Range => None,
        })
    }
}

/// What is wrong with a text that has placeholders.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct PlaceholderError {
    message: String,
    at: Range<usize>,
}

impl PlaceholderError {
    fn new(TextMistake { message, at }: TextMistake) -> Self {
        Self { message, at }
    }

    /// The bytes of the text that are at fault.
    pub fn at(&self) -> Range<usize> {
        self.at.clone()
    }
}

impl Content {
    /// Fills the placeholders of the game's own text, such as a translation, as those of the
    /// ability's `description` are filled.
    pub fn describe_ability(
        &self,
        sheet: &AbilitySheet,
        text: &str,
    ) -> Result<String, PlaceholderError> {
        sheet.fill(&self.defs, text).map_err(PlaceholderError::new)
    }

    /// As [`describe_ability`](Self::describe_ability), for an effect.
    pub fn describe_effect(
        &self,
        sheet: &EffectSheet,
        text: &str,
    ) -> Result<String, PlaceholderError> {
        sheet.fill(&self.defs, text).map_err(PlaceholderError::new)
    }
}
