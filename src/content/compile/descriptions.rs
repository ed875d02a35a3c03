//! Checks the descriptions of abilities and effects against the numbers that they have.

use std::sync::Arc;

use super::Compiler;
use super::declare::Declared;
use super::read::{Reader, peek};
use crate::base::ids::{AbilityId, EffectId};
use crate::content::defs::Defs;
use crate::content::description::{self, Placeholders};
use crate::content::files::{Value, span_in_text};

impl Compiler<'_> {
    /// It needs the compiled definitions. An inherited text is checked for each that inherits it.
    pub(super) fn descriptions(&mut self) {
        for (id, ability) in super::numbered::<AbilityId>(self.sections.map("abilities")) {
            let text =
                self.description(ability, |defs| description::ability_placeholders(defs, id));
            self.defs
                .shown
                .ability_descriptions
                .extend(text.map(|text| (id, text)));
        }
        for (id, effect) in super::numbered::<EffectId>(self.sections.map("effects")) {
            let text = self.description(effect, |defs| description::effect_placeholders(defs, id));
            self.defs
                .shown
                .effect_descriptions
                .extend(text.map(|text| (id, text)));
        }
    }

    fn description(
        &mut self,
        declared: &Declared,
        placeholders: impl Fn(&Defs) -> Placeholders<'_>,
    ) -> Option<Arc<str>> {
        let node = peek(declared.node, "description")?;
        let Value::Text(text) = &node.value else {
            return self.expected(node, "text in quotes");
        };
        if let Err(mistake) = description::fill(text, &placeholders(&self.defs), |_| None) {
            let span = span_in_text(self.report, node.span, mistake.at.start, mistake.at.end);
            let message = format!(
                "in the description of `{}`, {}",
                declared.name, mistake.message
            );
            self.error(span, message);
        }
        Some(text.as_str().into())
    }
}
