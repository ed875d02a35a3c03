//! Checks that need all the content, and warnings of likely slips.

use std::collections::BTreeSet;

use super::Compiler;
use super::read::Reader;
use crate::content::defs::{AbilityDef, BuiltinTags, Operation};
use crate::content::files::{Node, Span};
use crate::expr::Expr;
use crate::ids::{AbilityId, EffectId, TagId};

/// What compiling has seen. Sets of tags have the ancestors too.
#[derive(Default)]
pub(super) struct Facts {
    pub sent: BTreeSet<TagId>,
    pub granted: BTreeSet<TagId>,
    pub awaited: Vec<(TagId, Span)>,
    /// By a step or a tree.
    pub activated: BTreeSet<AbilityId>,
    pub held: Vec<(EffectId, Span)>,
    pub given_durations: Vec<(EffectId, Span)>,
    pub fragments: BTreeSet<Span>,
}

impl Compiler<'_> {
    /// Tags that something will own.
    pub(super) fn granted_tags(&mut self, node: Option<&Node>) -> Vec<TagId> {
        let tags = self.ids(node);
        self.facts
            .granted
            .extend(tags.iter().flat_map(|&tag| self.defs.tag_tree.lineage(tag)));
        tags
    }

    pub(super) fn lint(&mut self) {
        self.check_effect_uses();
        let mut outside: Vec<TagId> = BuiltinTags::NAMES
            .iter()
            .filter_map(|name| self.defs.tags.find(name))
            .collect();
        outside.extend(
            self.sections
                .list("from_game")
                .iter()
                .filter_map(|node| self.id::<TagId>(node))
                .collect::<Vec<_>>(),
        );
        for tag in outside {
            self.note_sent(tag);
            self.facts.granted.extend(self.defs.tag_tree.lineage(tag));
        }
        // What failed to compile may be just what sends the event or grants the tag.
        if self.report.has_errors() {
            return;
        }
        for &(tag, span) in self
            .facts
            .awaited
            .iter()
            .filter(|awaited| !self.facts.sent.contains(&awaited.0))
        {
            let name = self.defs.tags.name(tag);
            self.report.warn(
                span,
                format!(
                    "no content sends the event `{name}`; if the game does, list it in `from_game`"
                ),
            );
        }
        for (id, ability) in super::numbered::<AbilityId>(self.sections.map("abilities")) {
            if let Some(why) = self.why_never(&self.defs.abilities[id]) {
                self.report.warn(
                    ability.span,
                    format!("`{}` can never activate: {why}", ability.name),
                );
            }
        }
        for fragment in self
            .sections
            .map("fragments")
            .iter()
            .filter(|it| !self.facts.fragments.contains(&it.span))
        {
            self.report.warn(
                fragment.span,
                format!(
                    "nothing uses the fragment `{}`, so it was not checked",
                    fragment.name
                ),
            );
        }
    }

    fn check_effect_uses(&mut self) {
        for (effect, span) in std::mem::take(&mut self.facts.held) {
            let def = &self.defs.effects[effect];
            if !def.is_lasting() || def.stacking.is_some() {
                let label = def.label.clone();
                self.error(span, format!("to be held, {label} needs a `duration`, such as `Infinite`, and no `stacking`; for copies that count once, give its modifiers a `group`"));
            }
        }
        for (effect, span) in std::mem::take(&mut self.facts.given_durations) {
            if !self.defs.effects[effect].is_lasting() {
                self.error(
                    span,
                    "this effect is instant, so it cannot be given a duration",
                );
            }
        }
    }

    fn why_never(&self, def: &AbilityDef) -> Option<String> {
        let (tags, tree) = (&self.defs.tags, &self.defs.tag_tree);
        if def.condition.as_ref().and_then(Expr::constant) == Some(0.0) {
            return Some("its condition is always false".into());
        }
        for needs in [&def.own, &def.instigator, &def.target] {
            if let Some(tag) = tree.first_match(&needs.required, &needs.blocked) {
                return Some(format!(
                    "it both requires and is blocked by `{}`",
                    tags.name(tag)
                ));
            }
            if let Some(&tag) = needs
                .required
                .iter()
                .find(|tag| !self.facts.granted.contains(tag))
            {
                let name = tags.name(tag);
                return Some(format!(
                    "no content grants `{name}`; if the game does, list it in `from_game`"
                ));
            }
        }
        let mut rules = self
            .defs
            .tag_rules
            .iter()
            .filter(|rule| tree.any_is_a(&def.own.required, rule.tag));
        if let Some(rule) = rules.find(|rule| tree.first_match(&def.tags, &rule.blocks).is_some()) {
            return Some(format!(
                "it requires `{}`, whose rule blocks it",
                tags.name(rule.tag)
            ));
        }
        def.costs
            .iter()
            .filter(|cost| cost.operation == Operation::Add)
            .find_map(|cost| {
                let attribute = &self.defs.attributes[cost.attribute];
                let least = attribute.min.as_ref().map_or(Some(0.0), Expr::constant)?;
                let is_too_dear =
                    attribute.max.as_ref()?.constant()? + cost.magnitude.constant()? < least;
                is_too_dear.then(|| {
                    format!(
                        "it costs more `{}` than anyone can have",
                        self.defs.attributes.name(cost.attribute)
                    )
                })
            })
    }
}
