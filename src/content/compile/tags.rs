//! Declares tags, and compiles the table of what tags do.

use std::collections::BTreeMap;

use super::Compiler;
use super::declare::is_usable_name;
use super::read::{Fields, Reader};
use crate::base::ids::{Id, TagId};
use crate::base::limits;
use crate::base::names::lookup_key;
use crate::base::tags::TagTree;
use crate::content::defs::{Attitudes, BuiltinTags, TagDef, TagRule};
use crate::content::files::{Files, Span};
use crate::content::schema;

/// A tag that a file names, or that is the parent of one.
struct Listed<'a> {
    /// As first spelled.
    name: &'a str,
    /// Puts a tag straight before its descendants, however each of them spells it.
    sort_key: String,
    is_declared: bool,
}

/// Adds a tag and its parents, by their lookup keys.
fn list_with_parents<'a>(
    tags: &mut BTreeMap<String, Listed<'a>>,
    name: &'a str,
    is_declared: bool,
) {
    let mut parent_sort_key = String::new();
    let mut start = 0;
    for part in name.split('.') {
        let end = start + part.len();
        let tag = tags
            .entry(lookup_key(&name[..end]))
            .or_insert_with(|| Listed {
                name: &name[..end],
                // No other character comes before the NUL.
                sort_key: format!("{parent_sort_key}\0{}", part.to_lowercase()),
                is_declared: false,
            });
        tag.is_declared |= is_declared && end == name.len();
        parent_sort_key.clone_from(&tag.sort_key);
        start = end + 1;
    }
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

        let mut spelled = BTreeMap::new();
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
            list_with_parents(&mut spelled, name, span.is_some());
        }
        let mut sorted: Vec<Listed> = spelled.into_values().collect();
        sorted.sort_by(|a, b| a.sort_key.cmp(&b.sort_key));
        let mut parents = Vec::new();
        for Listed {
            name, is_declared, ..
        } in sorted
        {
            parents.push(
                name.rsplit_once('.')
                    .and_then(|(parent, _)| self.defs.tags.find(parent)),
            );
            self.defs.tags.push(
                name,
                TagDef {
                    is_declared,
                    ..TagDef::default()
                },
            );
        }
        self.defs.tag_tree = TagTree::new(parents);
        self.redirects(files);
        self.defs.builtin =
            BuiltinTags::new(|name| self.defs.tags.find(name).unwrap_or(TagId::from_index(0)));
    }

    pub(super) fn is_tag_name(&mut self, name: &str, span: Span) -> bool {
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

    pub(super) fn tag_rules(&mut self) {
        for rule in self.sections.map("tag_rules") {
            let fields = self.fields(rule.node, &schema::TAG_RULE);
            let blocks = self.ids(fields.get("blocks"));
            let cancels = self.ids(fields.get("cancels"));
            let immobile = self.flag(&fields, "immobile");
            let uncontrolled = self.flag(&fields, "uncontrolled");
            let tag = self.id_named(rule.name, rule.span);
            self.body_rules(tag, &fields);
            let seen_by = self.seen_by(&fields);
            self.secrets.tags.extend(tag.zip(seen_by));
            if let Some(tag) = tag {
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

    /// With no `tag`, the fields are only checked.
    fn body_rules(&mut self, tag: Option<TagId>, fields: &Fields) {
        let exceptions = fields.get("targetable_by");
        let targetable_by: Attitudes = (self.list(exceptions).iter())
            .filter_map(|node| self.chosen(node, &schema::ATTITUDE))
            .collect();
        if self.flag(fields, "untargetable") {
            let rule = tag.map(|tag| (tag, targetable_by));
            self.defs.bodies.untargetable.extend(rule);
        } else if let Some(exceptions) = exceptions.filter(|_| !targetable_by.is_empty()) {
            self.error(
                exceptions.span,
                "`targetable_by` needs `untargetable: true`",
            );
        }

        let mut tag_if = |field| self.flag(fields, field).then_some(tag).flatten();
        let unseen = tag_if("unseen");
        let revealed = tag_if("revealed");
        let detects = tag_if("detects");
        let through_actors = tag_if("through_actors");
        let through_walls = tag_if("through_walls");
        let no_avoidance = tag_if("no_avoidance");
        let rules = &mut self.defs.bodies;
        rules.unseen.extend(unseen);
        rules.revealed.extend(revealed);
        rules.detects.extend(detects);
        rules.through_actors.extend(through_actors);
        rules.through_walls.extend(through_walls);
        rules.no_avoidance.extend(no_avoidance);
    }
}
