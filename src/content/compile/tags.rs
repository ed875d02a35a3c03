//! Declares tags and their redirects, and compiles the table of what tags do.

use std::collections::{BTreeMap, BTreeSet};

use super::Compiler;
use super::declare::is_usable_name;
use super::read::Reader;
use crate::base::ids::{Id, TagId};
use crate::base::limits;
use crate::base::tags::TagTree;
use crate::content::defs::{BuiltinTags, TagDef, TagRule};
use crate::content::files::{Files, Span};

/// Sorts a tag straight before its descendants, since no other character comes before the NUL.
fn sort_key(name: &str) -> String {
    name.to_lowercase().replace('.', "\0")
}

impl Compiler<'_> {
    pub(super) fn declare_tags(&mut self, files: &Files) {
        let mut declared: Vec<(&str, Span)> = files
            .tags
            .iter()
            .map(|(name, span)| (name.as_str(), *span))
            .collect();
        for &node in self.sections.list("tags") {
            declared.extend(self.text(node).map(|name| (name, node.span)));
        }
        declared.sort_by_key(|entry| entry.1);
        declared.retain(|&(name, span)| self.is_tag_name(name, span));

        let mut spelled: BTreeMap<String, (&str, bool)> = BTreeMap::new();
        let listed = declared.iter().map(|&(name, span)| (name, Some(span)));
        for (name, span) in listed.chain(BuiltinTags::NAMES.iter().map(|&name| (name, None))) {
            if let Some(span) = span.filter(|_| spelled.len() >= limits::DEFINITIONS) {
                self.error(
                    span,
                    format!(
                        "there may be at most {} tags, parents included",
                        limits::DEFINITIONS
                    ),
                );
                continue;
            }
            for (end, _) in name.match_indices('.') {
                spelled
                    .entry(sort_key(&name[..end]))
                    .or_insert((&name[..end], false));
            }
            spelled.entry(sort_key(name)).or_insert((name, false)).1 |= span.is_some();
        }
        let mut parents = Vec::new();
        for (name, is_declared) in spelled.into_values() {
            parents.push(
                name.rsplit_once('.')
                    .and_then(|(parent, _)| self.defs.tags.find(parent)),
            );
            self.defs.tags.push(
                name,
                TagDef {
                    is_declared,
                    has_rule: false,
                },
            );
        }
        self.defs.tag_tree = TagTree::new(parents);
        self.redirects(files);
        self.defs.builtin =
            BuiltinTags::new(|name| self.defs.tags.find(name).unwrap_or(TagId::from_index(0)));
    }

    fn is_tag_name(&mut self, name: &str, span: Span) -> bool {
        let why = match name {
            _ if !is_usable_name(name, span, self.report) => return false,
            _ if name
                .split('.')
                .any(|part| part.is_empty() || part.trim() != part) =>
            {
                "there must be a word on each side of every dot, with no space beside it"
            }
            _ if name.contains([',', '"', '\'']) => "it holds a comma or a quote",
            _ => return true,
        };
        self.error(span, format!("`{name}` cannot be a tag: {why}"));
        false
    }

    fn redirects(&mut self, files: &Files) {
        let mut listed: Vec<(&str, &str, Span)> = files
            .redirects
            .iter()
            .map(|(old, new, span)| (old.as_str(), new.as_str(), *span))
            .collect();
        for redirect in self.sections.map("redirects") {
            listed.extend(
                self.text(redirect.node)
                    .map(|new| (redirect.name, new, redirect.span)),
            );
        }
        let mut next: BTreeMap<String, (&str, &str, Span)> = BTreeMap::new();
        for (old, new, span) in listed {
            if self.is_tag_name(old, span) && self.is_tag_name(new, span) {
                let first = *next.entry(old.to_lowercase()).or_insert((old, new, span));
                if first.1.to_lowercase() != new.to_lowercase() {
                    let place = self.report.place(first.2);
                    self.error(
                        span,
                        format!("`{old}` is already redirected to `{}` at {place}", first.1),
                    );
                }
            }
        }
        // Where each chain ends, or `None` for a cycle. Remembering them keeps a long chain linear.
        let mut ends: BTreeMap<String, Option<&str>> = BTreeMap::new();
        let mut aliases = Vec::new();
        for &(old, _, span) in next.values() {
            let (mut name, mut passed) = (old, BTreeSet::new());
            let end = loop {
                let key = name.to_lowercase();
                match (ends.get(&key), next.get(&key)) {
                    (Some(&end), _) => break end,
                    (_, None) => break Some(name),
                    (_, Some(redirect)) if passed.insert(key) => name = redirect.1,
                    _ => {
                        self.error(
                            span,
                            format!(
                                "the redirects from `{old}` go round in a cycle through `{name}`"
                            ),
                        );
                        break None;
                    }
                }
            };
            ends.extend(passed.into_iter().map(|key| (key, end)));
            let Some(end) = end else { continue };
            self.defs.redirects.insert(old.to_owned(), end.to_owned());
            match self.defs.tags.find(end) {
                Some(tag) => aliases.push((old, tag)),
                None => self.report.warn(
                    span,
                    format!("`{old}` is redirected to `{end}`, which no file declares"),
                ),
            }
        }
        aliases
            .into_iter()
            .for_each(|(old, tag)| self.defs.tags.alias(old, tag));
    }

    pub(super) fn tag_rules(&mut self) {
        for rule in self.sections.map("tag_rules") {
            let mut fields = self.fields(rule.node, "a tag's rule");
            let (blocks, cancels) = (
                self.ids(fields.get("blocks")),
                self.ids(fields.get("cancels")),
            );
            let immobile = self.flag(fields.get("immobile"));
            let uncontrolled = self.flag(fields.get("uncontrolled"));
            self.done(fields);
            if let Some(tag) = self.id_named(rule.name, rule.span) {
                self.defs.tags[tag].has_rule = true;
                self.defs.tag_rules.push(TagRule {
                    tag,
                    blocks,
                    cancels,
                    immobile,
                    uncontrolled,
                });
            }
        }
    }
}
