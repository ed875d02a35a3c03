//! Warns of `tagged` where it asks a hit for a tag that only abilities have.

use std::collections::BTreeSet;

use super::Compiler;
use crate::base::ids::TagId;
use crate::content::defs::Topic;
use crate::content::expr::{Expr, Field, Word};
use crate::content::files::Span;

#[derive(Default)]
pub(super) struct Facts {
    /// Whether the event is known to be a hit in what is being compiled.
    pub is_about_hit: bool,
    /// Those that content puts on hits, with their ancestors.
    given: BTreeSet<TagId>,
    asked: Vec<(TagId, Span)>,
}

impl Compiler<'_> {
    pub(super) fn is_hit(&self, topic: Topic) -> bool {
        let tags = &self.defs.builtin;
        let hits = [
            tags.damaged,
            tags.dealt,
            tags.avoided,
            tags.missed,
            tags.healed,
            tags.gave_healing,
        ];
        matches!(topic, Topic::Event(tag) if hits.contains(&tag))
    }

    pub(super) fn note_hit_tag(&mut self, tag: TagId) {
        self.hit_tags.given.extend(self.defs.tag_tree.lineage(tag));
    }

    /// Notes what an expression asks of its event's tags.
    pub(super) fn note_tag_tests(&mut self, expr: &Expr, span: Span) {
        expr.walk(&mut |part| match *part {
            Expr::Word(Word::AbilityTagged(_) | Word::Event(Field::Ability | Field::By)) => {
                self.defs.asks_ability_tags = true
            }
            Expr::Word(Word::Tagged(tag)) if self.hit_tags.is_about_hit => {
                self.hit_tags.asked.push((tag, span))
            }
            _ => {}
        });
    }

    pub(super) fn warn_of_ability_tags_on_hits(&mut self) {
        // A mistake may have hidden a hit's tags.
        if self.report.has_errors() {
            return;
        }
        let defs = &self.defs;
        let own = defs.abilities.iter().flat_map(|(_, ability)| &ability.tags);
        let of_abilities: BTreeSet<TagId> =
            own.flat_map(|&tag| defs.tag_tree.lineage(tag)).collect();
        for &(tag, span) in &self.hit_tags.asked {
            // What is sent includes `from_game`, and the game may put any of that on a hit.
            let may_hold = self.hit_tags.given.contains(&tag) || self.facts.sent.contains(&tag);
            if !may_hold && of_abilities.contains(&tag) {
                let name = defs.tags.name(tag);
                let message = format!(
                    "no hit has the tag `{name}`, since a hit does not take its ability's tags: write `ability_tagged({name})`; if the game puts it on hits, list it in `from_game`"
                );
                self.report.warn(span, message);
            }
        }
    }
}
