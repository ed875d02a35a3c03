//! Checks that need all the content, and warnings of likely slips.

use std::collections::BTreeSet;

use super::Compiler;
use super::faulty::Faulty;
use super::read::{Fields, Reader};
use super::variables::Scope;
use crate::base::ids::{AbilityId, EffectId, TagId};
use crate::content::defs::{AbilityDef, BuiltinTags, Operation, Topic};
use crate::content::expr::{Expr, Operator, Property, Word};
use crate::content::files::{Files, Node, Span};

/// What compiling has seen. Sets of tags have the ancestors too.
#[derive(Default)]
pub(super) struct Facts {
    pub sent: BTreeSet<TagId>,
    pub granted: BTreeSet<TagId>,
    pub awaited: Vec<(TagId, Span)>,
    /// Where something waits for, or asks for, any one of some tags.
    pub wanted: Vec<(Vec<TagId>, Span)>,
    pub unknown_tags: BTreeSet<String>,
    /// For each tree, where it first names each ability.
    pub activated_by_trees: Vec<Vec<(AbilityId, Span)>>,
    pub held: Vec<(EffectId, Span)>,
    pub given_durations: Vec<(EffectId, Span)>,
    pub fragments: BTreeSet<Span>,
    pub templates: BTreeSet<Span>,
}

impl Compiler<'_> {
    /// Tags that something will own.
    pub(super) fn granted_tags(&mut self, node: Option<&Node>) -> Vec<TagId> {
        let mut tags = Vec::new();
        for node in self.list(node) {
            let Some(tag) = self.id(node) else { continue };
            if tag == self.defs.builtin.dead {
                let message = "granting `State.Dead` kills nobody: death comes when the vital attribute runs out, and grants this tag itself";
                self.report.warn(node.span, message);
            }
            self.facts.granted.extend(self.defs.tag_tree.lineage(tag));
            tags.push(tag);
        }
        tags
    }

    /// Warns if a field that is worked out before its effect or spawn has started asks its age.
    /// It is no error, since `min(remaining, 1)` has a value.
    pub(super) fn warn_if_it_reads_age(
        &mut self,
        fields: &Fields,
        name: &str,
        expr: Option<&Expr>,
    ) {
        let Some((node, expr)) = fields.get(name).zip(expr) else {
            return;
        };
        expr.walk(&mut |part| {
            let (word, value) = match part {
                Expr::Word(Word::Remaining) => ("remaining", "is infinite"),
                Expr::Word(Word::Elapsed) => ("elapsed", "is 0"),
                _ => return,
            };
            let message = format!(
                "`{name}` cannot read `{word}`: it is worked out once, before the time has begun to run, when `{word}` {value}"
            );
            self.report.warn(node.span, message);
        });
    }

    pub(super) fn note_topic(&mut self, topic: Topic, span: Span) {
        match topic {
            Topic::Event(tag) => self.facts.awaited.push((tag, span)),
            Topic::TagAdded(tag) | Topic::TagRemoved(tag) => {
                self.facts.wanted.push((vec![tag], span))
            }
            _ => {}
        }
    }

    /// Notes the tags without which a condition is never true.
    pub(super) fn note_condition(&mut self, expr: &Expr, span: Span) {
        match expr {
            Expr::Binary(Operator::And, sides) => sides
                .iter()
                .for_each(|side| self.note_condition(side, span)),
            _ => self
                .facts
                .wanted
                .extend(any_of(expr).map(|tags| (tags, span))),
        }
    }

    /// A condition that may well never hold: shared content guards against tags that only some games use.
    pub(super) fn condition_that_may_never_hold(
        &mut self,
        fields: &Fields,
        name: &str,
        scope: &mut Scope,
    ) -> Option<Expr> {
        let noted = self.facts.wanted.len();
        let condition = self.optional_expr(fields, name, scope);
        self.facts.wanted.truncate(noted);
        condition
    }

    /// Returns what errors have spoiled, if that can be told.
    pub(super) fn lint(&mut self, files: &Files) -> Option<Faulty> {
        self.check_effect_uses();
        for node in self.sections.list("from_game") {
            self.id(node)
                .into_iter()
                .for_each(|tag| self.note_provided(tag));
        }
        let faulty = self.faulty_definitions(files)?;
        self.facts.sent.extend(&faulty.tags);
        self.facts.granted.extend(&faulty.tags);
        if !["actors", "effects", "attributes"]
            .iter()
            .any(|section| faulty.touches(section))
        {
            self.warn_of_missing_abilities();
            // Before the built-in events count as sent.
            self.warn_of_missing_senses();
            if !faulty.touches("abilities") {
                self.warn_of_depleted_actors();
            }
        }
        for name in BuiltinTags::NAMES {
            let tag = self.defs.tags.find(name);
            tag.into_iter().for_each(|tag| self.note_provided(tag));
        }
        self.warn_of_missing_tags();
        self.warn_of_missing_values();
        self.warn_of_ability_tags_on_hits();
        self.warn_of_whole_hits_changed_for_one_part();
        self.warn_of_idle_definitions(&faulty);
        Some(faulty)
    }

    fn note_provided(&mut self, tag: TagId) {
        self.note_sent(tag);
        self.facts.granted.extend(self.defs.tag_tree.lineage(tag));
    }

    fn warn_of_missing_tags(&mut self) {
        for (tags, span) in &self.facts.wanted {
            if !tags.iter().any(|tag| self.facts.granted.contains(tag)) {
                let names: Vec<&str> = tags.iter().map(|&tag| self.defs.tags.name(tag)).collect();
                let names = names.join("` or `");
                let message = format!(
                    "no content grants `{names}`; if the game does, list it in `from_game`"
                );
                self.report.warn(*span, message);
            }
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
    }

    fn warn_of_idle_definitions(&mut self, faulty: &Faulty) {
        for (id, ability) in super::numbered::<AbilityId>(self.sections.map("abilities")) {
            let why = self.why_never(&self.defs.abilities[id], faulty);
            if let Some(why) = why.filter(|_| !faulty.has(ability.span)) {
                self.report.warn(
                    ability.span,
                    format!("`{}` can never activate: {why}", ability.name),
                );
            }
        }
        // A mistake may have hidden a use.
        let is_sound = !self.report.has_errors();
        for template in self.sections.map("templates") {
            if is_sound && !self.facts.templates.contains(&template.span) {
                let name = template.name;
                let message = format!("nothing uses the template `{name}`, so it was not checked");
                self.report.warn(template.span, message);
            }
        }
        for fragment in self.sections.map("fragments").iter().filter(|fragment| {
            !faulty.may_use_fragments && !self.facts.fragments.contains(&fragment.span)
        }) {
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

    fn why_never(&self, def: &AbilityDef, faulty: &Faulty) -> Option<String> {
        let tags = &self.defs.tags;
        let tree = &self.defs.tag_tree;
        if def
            .conditions()
            .map(Expr::constant)
            .any(|value| value == Some(0.0))
        {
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
            .filter(|_| !def.has_modifiable_cost)
            .filter(|cost| cost.operation == Operation::Add && !faulty.touches("attributes"))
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

/// The tags of a condition that asks only whether one of them is there.
fn any_of(expr: &Expr) -> Option<Vec<TagId>> {
    match expr {
        Expr::Of(_, Property::Has(tag) | Property::HasExact(tag)) => Some(vec![*tag]),
        Expr::Binary(Operator::Or, sides) => {
            Some([any_of(&sides[0])?, any_of(&sides[1])?].concat())
        }
        _ => None,
    }
}
