//! Writes out `extends` and `uses`, so that the rest of the compiler sees whole definitions.
//!
//! An actor's `extends` is the exception: it is read layer by layer, as saves number its parts.

use super::Compiler;
use super::declare::Declared;
use super::fragments::size;
use super::read::{Fields, Reader, items, peek};
use crate::base::limits;
use crate::base::names::same_name;
use crate::content::files::{Field, Node, Value};
use crate::content::schema::{self, Kind, Names, Record};

/// A definition to compile in place of the one at an index of a section.
pub(super) type Rewritten = (&'static str, usize, Node);

/// Each section that takes `extends` and `uses`, what one entry is called, and its fields.
static KINDS: [(&str, &str, &Record); 5] = [
    ("abilities", "ability", &schema::ABILITY),
    ("effects", "effect", &schema::EFFECT),
    ("projectiles", "projectile", &schema::PROJECTILE),
    ("zones", "zone", &schema::ZONE),
    ("actors", "actor", &schema::ACTOR),
];

/// The sections whose definitions may extend one another. They are also those that have variables.
pub(super) fn extensible_sections() -> impl Iterator<Item = &'static str> {
    KINDS.iter().map(|&(section, ..)| section)
}

impl<'a> Compiler<'a> {
    /// A definition and those that it extends, the furthest first. Messages call one a `noun`.
    pub(super) fn ancestry(
        &mut self,
        section: &str,
        noun: &str,
        declared: &Declared<'a>,
    ) -> Vec<&'a Node> {
        let mut line = vec![declared.node];
        while let Some(node) = peek(line[0], "extends") {
            let Some(name) = self.text(node) else { break };
            let Some(parent) = self.sections.find(section, name) else {
                let hint = self.hint(
                    name,
                    self.sections.map(section).iter().map(|other| other.name),
                );
                self.error(node.span, format!("unknown {noun} `{name}`{hint}"));
                break;
            };
            if line.iter().any(|known| known.span == parent.node.span) {
                self.error(node.span, format!("`{name}` extends itself"));
                break;
            }
            if line.len() == limits::STEP_DEPTH {
                self.error(
                    node.span,
                    format!(
                        "a line of `extends` may be at most {} {section} long",
                        limits::STEP_DEPTH
                    ),
                );
                break;
            }
            if !self.expand(node.span, size(parent.node)) {
                break;
            }
            line.insert(0, parent.node);
        }
        line
    }

    /// The definitions that have `uses`, each with its templates' rules after its own.
    pub(super) fn write_out_templates(&mut self) -> Vec<Rewritten> {
        let mut rewritten = Vec::new();
        for &(section, _, record) in &KINDS {
            for (index, declared) in self.sections.map(section).iter().enumerate() {
                let Some(uses) = peek(declared.node, "uses") else {
                    continue;
                };
                let mut merged = Merged::new(record);
                merged.add_layer(declared.node, "uses");
                for used in self.list(Some(uses)) {
                    self.write_out_template(used, &mut merged);
                }
                rewritten.push((section, index, merged.in_place_of(declared.node)));
            }
        }
        rewritten
    }

    fn write_out_template(&mut self, used: &Node, merged: &mut Merged) -> Option<()> {
        let (given, named) = if let Value::Text(_) = used.value {
            (Fields::defaults(&schema::TEMPLATE_USE, used.span), used)
        } else {
            let given = self.fields(used, &schema::TEMPLATE_USE);
            let named = given.get("template")?;
            (given, named)
        };
        let name = self.text(named)?;
        let Some(template) = self.sections.find("templates", name) else {
            let known = self.sections.map("templates").iter();
            let hint = self.hint(name, known.map(|template| template.name));
            self.error(named.span, format!("unknown template `{name}`{hint}"));
            return None;
        };
        self.facts.templates.insert(template.span);
        if !self.expand(used.span, size(template.node)) {
            return None;
        }
        let parts = self.fields(template.node, &schema::TEMPLATE);
        let arguments = self.given_arguments(name, &parts, &given)?;
        for list in ["triggers", "interceptors", "modifiers"] {
            let Some(rules) = parts.stated(list) else {
                continue;
            };
            if merged.declared.declares(list) {
                let node = self.write_out(rules, &arguments, used.span)?;
                merged.add(Field {
                    name: Some((list.into(), used.span)),
                    node,
                });
            } else {
                self.error(
                    used.span,
                    format!("`{name}` has `{list}`, which only an effect can have"),
                );
            }
        }
        Some(())
    }

    /// The definitions that have `extends`, each with what it inherits.
    pub(super) fn write_out_bases(&mut self) -> Vec<Rewritten> {
        let mut rewritten = Vec::new();
        for &(section, noun, record) in KINDS.iter().filter(|kind| kind.0 != "actors") {
            for (index, declared) in self.sections.map(section).iter().enumerate() {
                if peek(declared.node, "extends").is_none() {
                    continue;
                }
                let mut merged = Merged::new(record);
                for layer in self.ancestry(section, noun, declared) {
                    merged.add_layer(layer, "extends");
                }
                rewritten.push((section, index, merged.in_place_of(declared.node)));
            }
        }
        rewritten
    }
}

/// The fields of several `(..)` as one. Each value keeps its place, so a mistake is shown where it is.
struct Merged {
    declared: Fields<'static>,
    fields: Vec<Field>,
}

impl Merged {
    fn new(record: &Record) -> Self {
        Self {
            declared: Fields::defaults(record, Default::default()),
            fields: Vec::new(),
        }
    }

    /// Adds every field but `done`, which is the one that is being written out.
    fn add_layer(&mut self, layer: &Node, done: &str) {
        let Value::Call { fields, .. } = &layer.value else {
            return;
        };
        for (index, field) in fields.iter().enumerate() {
            let by_position = self
                .declared
                .declared
                .get(index)
                .filter(|known| known.is_positional);
            let implied = by_position.map(|known| (known.name.to_owned(), field.node.span));
            let name = field.name.clone().or(implied);
            // A value that has no name is reported where its own definition is compiled.
            if name.as_ref().is_some_and(|(name, _)| name != done) && !field.node.is_none() {
                self.add(Field {
                    name,
                    node: field.node.clone(),
                });
            }
        }
    }

    fn add(&mut self, field: Field) {
        let name = name_of(&field);
        let earlier = self
            .fields
            .iter_mut()
            .find(|earlier| name_of(earlier) == name);
        let Some(earlier) = earlier.filter(|_| self.declared.declares(name)) else {
            // What is not declared is reported in its turn. Keeping a few is enough for that.
            if self.declared.declares(name) || self.fields.len() < self.declared.declared.len() {
                self.fields.push(field);
            }
            return;
        };
        let is_rules = [
            "triggers",
            "interceptors",
            "modifiers",
            "ability_modifiers",
            "abilities",
            "effects",
        ]
        .contains(&name);
        let is_tags = matches!(self.declared.kind(name), Kind::List(Kind::Name(Names::Tag)));
        match name {
            _ if is_rules || is_tags => append(&mut earlier.node, &field.node, !is_rules),
            "params" => {
                let parameters = |node| Node {
                    value: Value::Map(typed_names(node)),
                    ..field.node
                };
                let added = parameters(&field.node);
                earlier.node = parameters(&earlier.node);
                overlay(&mut earlier.node, added);
            }
            "vars" | "memory" | "values" => overlay(&mut earlier.node, field.node),
            _ => *earlier = field,
        }
    }

    fn in_place_of(self, original: &Node) -> Node {
        let name = match &original.value {
            Value::Call { name, .. } => name.clone(),
            _ => None,
        };
        Node {
            span: original.span,
            value: Value::Call {
                name,
                fields: self.fields,
            },
        }
    }
}

fn name_of(field: &Field) -> &str {
    field.name.as_ref().map_or("", |(name, _)| name)
}

fn is_same_text(first: &Node, second: &Node) -> bool {
    matches!((&first.value, &second.value), (Value::Text(first), Value::Text(second)) if same_name(first, second))
}

/// Tags are counted, so with `skips_repeats` one that is listed again is not owned twice.
fn append(list: &mut Node, more: &Node, skips_repeats: bool) {
    if !matches!(list.value, Value::List(_)) {
        list.value = Value::List(vec![list.clone()]);
    }
    let Value::List(entries) = &mut list.value else {
        return;
    };
    // One past the limit is kept, so that it is reported.
    for entry in items(Some(more)).iter().take(limits::LIST_ENTRIES + 1) {
        let is_repeat = || entries.iter().any(|known| is_same_text(known, entry));
        if entries.len() <= limits::LIST_ENTRIES && !(skips_repeats && is_repeat()) {
            entries.push(entry.clone());
        }
    }
}

/// An entry with an inherited name takes that one's place, so later variables read the new value.
fn overlay(map: &mut Node, more: Node) {
    let (Value::Map(entries), Value::Map(added)) = (&mut map.value, &more.value) else {
        *map = more;
        return;
    };
    let inherited = entries.len().min(limits::LIST_ENTRIES);
    let mut is_replaced = vec![false; inherited];
    for entry in added {
        match (0..inherited).find(|&at| !is_replaced[at] && is_same_text(&entries[at].0, &entry.0))
        {
            Some(at) => {
                entries[at] = entry.clone();
                is_replaced[at] = true;
            }
            None => entries.push(entry.clone()),
        }
    }
}

/// `params` in either of its forms, as the entries of a map from name to type.
fn typed_names(params: &Node) -> Vec<(Node, Node)> {
    if let Value::Map(entries) = &params.value {
        return entries.clone();
    }
    let number = Node {
        span: params.span,
        value: Value::Call {
            name: Some("Number".into()),
            fields: Vec::new(),
        },
    };
    let names = items(Some(params)).iter();
    names.map(|name| (name.clone(), number.clone())).collect()
}
