//! Finds which definitions have errors, so that what is sound can still be warned of.

use std::collections::BTreeSet;

use super::Compiler;
use crate::base::ids::TagId;
use crate::content::files::{Files, Span, closest};

/// The definitions that have errors. What failed to compile in one may be just what sends an
/// event or grants a tag.
#[derive(Default)]
pub(super) struct Damage {
    /// The places of their names.
    names: BTreeSet<Span>,
    sections: BTreeSet<&'static str>,
    /// Each tag that they mention or misspell, with its ancestors.
    pub tags: BTreeSet<TagId>,
    pub may_use_fragments: bool,
}

impl Damage {
    pub fn has(&self, name: Span) -> bool {
        self.names.contains(&name)
    }

    pub fn touches(&self, section: &str) -> bool {
        self.sections.contains(section)
    }
}

impl Compiler<'_> {
    /// `None` if an error lies outside every definition, so that anything may be missing.
    pub(super) fn damage(&self, files: &Files) -> Option<Damage> {
        let mut damage = Damage::default();
        if !self.report.has_errors() {
            return Some(damage);
        }
        // An unknown name is not reported once a file is lost, and so has no place.
        let has_unplaced = self.may_lack_names && !self.facts.unknown_tags.is_empty();
        if self.report.is_full() || self.expansion_left == 0 || has_unplaced {
            return None;
        }
        let errors = self.report.error_spans();
        let errors: BTreeSet<Span> = errors
            .filter(|it| !files.tables.contains(&it.file))
            .collect();
        let mut unplaced = errors.clone();
        for (&section, declared) in &self.sections.maps {
            for it in declared {
                let whole = Span {
                    start: it.span.start,
                    ..it.node.span
                };
                let from = Span { end: 0, ..whole };
                for error in errors.range(from..).take_while(|&&it| whole.holds(it)) {
                    unplaced.remove(error);
                    damage.sections.insert(section);
                    if damage.names.insert(it.span) {
                        self.note_mentions(whole, &mut damage);
                    }
                }
            }
        }
        // A fragment's arguments are in the definitions that use it, which have no error themselves.
        if damage.touches("fragments") {
            damage.tags.extend(self.defs.tags.ids());
        } else if damage.may_use_fragments {
            for fragment in self.sections.map("fragments") {
                self.note_mentions(fragment.node.span, &mut damage);
            }
        }
        for misspelt in &self.facts.unknown_tags {
            let meant = closest(misspelt, self.defs.tags.names());
            self.note_mention(meant.unwrap_or_default(), &mut damage);
        }
        unplaced.is_empty().then_some(damage)
    }

    /// Reads the text and not the tree, which lacks what a syntax error skipped.
    fn note_mentions(&self, span: Span, damage: &mut Damage) {
        let text = self.report.text(span.file);
        let text = text.get(span.bytes()).unwrap_or_default();
        let words = text.split(|c: char| c.is_whitespace() || "()[]{},:\"'".contains(c));
        for word in words.chain(text.split('"')) {
            damage.may_use_fragments |= word == "Use";
            self.note_mention(word, damage);
        }
    }

    fn note_mention(&self, word: &str, damage: &mut Damage) {
        if let Some(tag) = self.defs.tags.find(word) {
            damage.tags.extend(self.defs.tag_tree.lineage(tag));
        }
    }
}
