//! Reads `meta`, which is kept as it was written for the game to make sense of.

use std::collections::HashSet;

use super::Compiler;
use super::declare::Sections;
use super::names::Named;
use super::read::{Reader, peek, peek_text};
use crate::base::ids::{
    AbilityId, AttributeId, CurveId, EffectId, InputId, KeyId, MontageId, QueryId, TagId, TeamId,
    TemplateId, TreeId,
};
use crate::base::limits;
use crate::content::defs::{MetaEntry, MetaValue};
use crate::content::files::{Field, Node, Span, Value};
use crate::content::schema;

impl Compiler<'_> {
    /// `written` has the definitions without what they inherit, which is looked up when it is read.
    pub(super) fn metas(&mut self, written: &Sections) {
        self.metas_in::<AttributeId>(written, "attributes");
        self.metas_in::<TagId>(written, "tag_rules");
        self.metas_in::<TeamId>(written, "teams");
        self.metas_in::<EffectId>(written, "effects");
        self.metas_in::<AbilityId>(written, "abilities");
        self.metas_in::<MontageId>(written, "montages");
        self.metas_in::<QueryId>(written, "queries");
        for section in ["actors", "projectiles", "zones"] {
            self.metas_in::<TemplateId>(written, section);
        }
        // These have no ids, so their `meta` is only for tools that read the files.
        for section in ["fragments", "templates", "formulas"] {
            for declared in written.map(section) {
                self.meta_entries(peek(declared.node, "meta"));
            }
        }
        for node in written.list("meta") {
            let fields = self.fields(node, &schema::FILE_META);
            self.metas_by_name::<TagId>(fields.get("tags"));
            self.metas_by_name::<AttributeId>(fields.get("attributes"));
            self.metas_by_name::<InputId>(fields.get("inputs"));
            self.metas_by_name::<KeyId>(fields.get("keys"));
            self.metas_by_name::<CurveId>(fields.get("curves"));
            self.metas_by_name::<TreeId>(fields.get("trees"));
        }
    }

    fn metas_in<I: Named>(&mut self, written: &Sections, section: &str) {
        for declared in written.map(section) {
            let id = I::find(&self.defs, declared.name);
            let base =
                peek_text(declared.node, "extends").and_then(|name| I::find(&self.defs, name));
            if let Some((id, base)) = id.zip(base) {
                self.defs.shown.meta_mut(id).base = Some(base.index());
            }
            self.add_meta(id, peek(declared.node, "meta"));
        }
    }

    /// Reads `{"name": meta, ..}`.
    fn metas_by_name<I: Named>(&mut self, map: Option<&Node>) {
        for (_, name, meta) in self.entries(map) {
            let id = self.id::<I>(name);
            self.add_meta(id, Some(meta));
        }
    }

    /// Several files may add to one definition's `meta`, but no key may be given twice.
    fn add_meta<I: Named>(&mut self, id: Option<I>, meta: Option<&Node>) {
        let entries = self.meta_entries(meta);
        let Some(id) = id else { return };
        for (span, entry) in entries {
            let known = &mut self.defs.shown.meta_mut(id).entries;
            let mistake = match known.iter().find(|earlier| earlier.key == entry.key) {
                Some(earlier) => format!("`{}` is already given at {}", entry.key, earlier.place),
                None if known.len() == limits::LIST_ENTRIES => {
                    let most = limits::LIST_ENTRIES;
                    return self.error(span, format!("a `meta` may have at most {most} keys"));
                }
                None => {
                    known.push(entry);
                    continue;
                }
            };
            self.error(span, mistake);
        }
    }

    /// Reads `{"key": value, ..}` or `(key: value, ..)`. Unlike names, keys keep their letter case.
    fn meta_entries(&mut self, meta: Option<&Node>) -> Vec<(Span, MetaEntry)> {
        let Some(meta) = meta else {
            return Vec::new();
        };
        let mut written = Vec::new();
        match &meta.value {
            Value::Map(pairs) => {
                for (key, value) in pairs {
                    written.extend(self.text(key).map(|text| (text, key.span, value)));
                }
            }
            Value::Call { name: None, fields } if fields.is_empty() => {}
            Value::Call { fields, .. } if are_named(fields) => written.extend(named(fields)),
            _ => self.report_expected(meta, "a map, written `{\"key\": value, ..}`"),
        }
        let entries = written.into_iter().map(|(key, span, node)| {
            let entry = MetaEntry {
                key: key.to_owned(),
                value: self.meta_value(node),
                place: self.report.place(span),
            };
            (span, entry)
        });
        entries.collect()
    }

    fn meta_value(&mut self, node: &Node) -> MetaValue {
        match &node.value {
            _ if node.is_none() => MetaValue::None,
            Value::Broken => MetaValue::None,
            Value::Number(number) => MetaValue::Number(*number),
            Value::Bool(flag) => MetaValue::Bool(*flag),
            Value::Text(text) => MetaValue::Text(text.clone()),
            Value::List(items) => {
                MetaValue::List(items.iter().map(|item| self.meta_value(item)).collect())
            }
            Value::Map(pairs) => self.meta_map(pairs),
            Value::Call { name, fields } => {
                let inside = self.meta_fields(fields);
                match name {
                    Some(name) => MetaValue::Named(name.clone(), Box::new(inside)),
                    None => inside,
                }
            }
        }
    }

    fn meta_map(&mut self, pairs: &[(Node, Node)]) -> MetaValue {
        let mut seen = HashSet::new();
        let mut entries = Vec::new();
        for (key, value) in pairs {
            // A game's map would silently keep the last.
            if let Value::Text(text) = &key.value
                && !seen.insert(text)
            {
                self.error(key.span, format!("`{text}` is given twice"));
            }
            entries.push((self.meta_value(key), self.meta_value(value)));
        }
        MetaValue::Map(entries)
    }

    fn meta_fields(&mut self, fields: &[Field]) -> MetaValue {
        if !are_named(fields) {
            let items = fields.iter().map(|field| self.meta_value(&field.node));
            return MetaValue::List(items.collect());
        }
        let entries = named(fields)
            .map(|(name, _, node)| (MetaValue::Text(name.to_owned()), self.meta_value(node)));
        MetaValue::Map(entries.collect())
    }
}

/// The parser has reported a mixture, so the first tells.
fn are_named(fields: &[Field]) -> bool {
    fields.first().is_some_and(|field| field.name.is_some())
}

fn named(fields: &[Field]) -> impl Iterator<Item = (&str, Span, &Node)> {
    fields.iter().filter_map(|field| {
        let (name, span) = field.name.as_ref()?;
        Some((name.as_str(), *span, &field.node))
    })
}
