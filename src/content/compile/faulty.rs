//! Finds which definitions have errors, so that what is sound can still be warned of.

use std::collections::BTreeSet;

use super::Compiler;
use crate::base::ids::TagId;
use crate::content::files::{Files, Span, closest};

/// The definitions that have errors. What failed to compile in one may be just what sends an
/// event or grants a tag.
#[derive(Default)]
pub(super) struct Faulty {
    /// The places of their names.
    names: BTreeSet<Span>,
    sections: BTreeSet<&'static str>,
    /// Each tag that they mention or misspell, with its ancestors.
    pub tags: BTreeSet<TagId>,
    pub may_use_fragments: bool,
}

impl Faulty {
    pub fn has(&self, name: Span) -> bool {
        self.names.contains(&name)
    }

    pub fn touches(&self, section: &str) -> bool {
        self.sections.contains(section)
    }
}

impl Compiler<'_> {
    /// `None` if an error lies outside every definition, so that anything may be missing.
    pub(super) fn faulty_definitions(&self, files: &Files) -> Option<Faulty> {
        let mut faulty = Faulty::default();
        if !self.report.has_errors() {
            return Some(faulty);
        }
        // An unknown name is not reported once a file is lost, and so has no place.
        let has_unplaced = self.may_lack_names && !self.facts.unknown_tags.is_empty();
        if self.report.is_full() || self.expansion_left == 0 || has_unplaced {
            return None;
        }
        let errors = self.report.error_spans();
        let errors: BTreeSet<Span> = errors
            .filter(|span| !files.tables.contains(&span.file))
            .collect();
        let mut unplaced = errors.clone();
        for (&section, declared) in &self.sections.maps {
            for definition in declared {
                let whole = Span {
                    start: definition.span.start,
                    ..definition.node.span
                };
                let from = Span { end: 0, ..whole };
                for error in errors
                    .range(from..)
                    .take_while(|&&error| whole.holds(error))
                {
                    unplaced.remove(error);
                    faulty.sections.insert(section);
                    if faulty.names.insert(definition.span) {
                        self.note_mentions(whole, &mut faulty);
                    }
                }
            }
        }
        // A fragment's arguments are in the definitions that use it, which have no error themselves.
        if faulty.touches("fragments") || faulty.touches("templates") {
            faulty.tags.extend(self.defs.tags.ids());
        } else if faulty.may_use_fragments {
            for fragment in self.sections.map("fragments") {
                self.note_mentions(fragment.node.span, &mut faulty);
            }
        }
        for template in self.sections.map("templates") {
            self.note_mentions(template.node.span, &mut faulty);
        }
        for misspelt in &self.facts.unknown_tags {
            let meant = closest(misspelt, self.defs.tags.names());
            self.note_mention(meant.unwrap_or_default(), &mut faulty);
        }
        unplaced.is_empty().then_some(faulty)
    }

    /// Reads the text and not the tree, which lacks what a syntax error skipped.
    fn note_mentions(&self, span: Span, faulty: &mut Faulty) {
        let text = self.report.text(span.file);
        let text = text.get(span.bytes()).unwrap_or_default();
        let words = text.split(|c: char| c.is_whitespace() || "()[]{},:\"'".contains(c));
        for word in words.chain(text.split('"')) {
            faulty.may_use_fragments |= word == "Use";
            self.note_mention(word, faulty);
        }
    }

    fn note_mention(&self, word: &str, faulty: &mut Faulty) {
        if let Some(tag) = self.defs.tags.find(word) {
            faulty.tags.extend(self.defs.tag_tree.lineage(tag));
        }
    }
}
