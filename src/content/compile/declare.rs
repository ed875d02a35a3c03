//! Collects every file's definitions by kind, and gives each name its id.

use std::collections::BTreeMap;

use super::Compiler;
use super::inheritance::Rewritten;
use super::read::{Reader, is_newer, items, peek, peek_text};
use crate::base::ids::{Id, TeamId};
use crate::base::limits;
use crate::base::names::{lookup_key, sort_and_dedup};
use crate::content::FORMAT_VERSION;
use crate::content::defs::{Attitude, Curve, Table, TeamDef};
use crate::content::expr::is_word;
use crate::content::files::{Files, Node, Report, Span, Value};
use crate::content::schema::{self, Bounds, CONTENT_FILE, Kind};

#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    pub name: &'a str,
    pub span: Span,
    pub node: &'a Node,
}

/// The top-level fields of every file, by their names.
#[derive(Clone, Default)]
pub(super) struct Sections<'a> {
    /// Each sorted by name, in any letter case.
    pub maps: BTreeMap<&'static str, Vec<Declared<'a>>>,
    pub lists: BTreeMap<&'static str, Vec<&'a Node>>,
}

impl<'a> Sections<'a> {
    pub fn read(files: &'a Files, report: &mut Report) -> Self {
        let mut sections = Self::default();
        for document in &files.documents {
            // A newer file's other mistakes may not be mistakes.
            if is_newer(document, FORMAT_VERSION, report) {
                continue;
            }
            let fields = report.fields(document, &CONTENT_FILE);
            for field in CONTENT_FILE.own {
                let node = fields.get(field.name);
                match (field.name, field.kind) {
                    // The includes were followed when the files were gathered.
                    ("version" | "include", _) => {}
                    (name, Kind::Map(..)) => {
                        let entries = report.entries(node).into_iter();
                        let declared = entries.map(|(name, key, node)| Declared {
                            name,
                            span: key.span,
                            node,
                        });
                        sections.maps.entry(name).or_default().extend(declared);
                    }
                    (name, _) => sections.lists.entry(name).or_default().extend(items(node)),
                }
            }
        }
        sections
            .maps
            .values_mut()
            .for_each(|declared| sort_names(declared, report));
        sections
    }

    /// The same, with some definitions replaced.
    pub fn with(&self, rewritten: &'a [Rewritten]) -> Self {
        let mut sections = self.clone();
        for (section, index, node) in rewritten {
            sections.maps.entry(section).or_default()[*index].node = node;
        }
        sections
    }

    pub fn map(&self, name: &str) -> &[Declared<'a>] {
        debug_assert!(is_top_level(name), "the schema has no `{name}`");
        self.maps.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn list(&self, name: &str) -> &[&'a Node] {
        debug_assert!(is_top_level(name), "the schema has no `{name}`");
        self.lists.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn find(&self, map: &str, name: &str) -> Option<&Declared<'a>> {
        let declared = self.map(map);
        let lower = name.to_lowercase();
        if let Ok(index) = declared.binary_search_by(|entry| entry.name.to_lowercase().cmp(&lower))
        {
            return Some(&declared[index]);
        }
        // The other form of an accent sorts elsewhere.
        let key = Some(lookup_key(name)).filter(|key| !key.is_ascii())?;
        declared.iter().find(|entry| lookup_key(entry.name) == key)
    }
}

fn is_top_level(name: &str) -> bool {
    CONTENT_FILE.own.iter().any(|field| field.name == name)
}

fn sort_names(declared: &mut Vec<Declared>, report: &mut Report) {
    declared.retain(|entry| is_usable_name(entry.name, entry.span, report));
    sort_and_dedup(
        declared,
        |entry| entry.name,
        |first, repeat| {
            let first = report.place(first.span);
            report.error(
                repeat.span,
                format!("`{}` is already defined at {first}", repeat.name),
            );
        },
    );
    if let Some(extra) = declared.get(limits::DEFINITIONS) {
        report.error(
            extra.span,
            format!(
                "there may be at most {} definitions of one kind",
                limits::DEFINITIONS
            ),
        );
        declared.clear();
    }
}

pub(super) fn is_usable_name(name: &str, span: Span, report: &mut Report) -> bool {
    let mistake = match name {
        "" => "a name cannot be empty".into(),
        _ if name.len() > limits::NAME_BYTES => {
            format!("a name may be at most {} bytes long", limits::NAME_BYTES)
        }
        _ if name.contains(char::is_control) => {
            "a name cannot hold a line break or a control character".into()
        }
        _ if name.trim() != name => format!("the name `{name}` starts or ends with a space"),
        _ => return true,
    };
    report.error(span, mistake);
    false
}

fn table_of<I: Id, T: Default>(declared: &[Declared]) -> Table<I, T> {
    let mut table = Table::default();
    for entry in declared {
        table.push(entry.name, T::default());
    }
    table
}

impl Compiler<'_> {
    pub(super) fn declare_names(&mut self, files: &Files) {
        let sections = self.sections;
        self.defs.effects = table_of(sections.map("effects"));
        self.defs.abilities = table_of(sections.map("abilities"));
        self.defs.montages = table_of(sections.map("montages"));
        let mut templates = ["actors", "projectiles", "zones"]
            .map(|kind| sections.map(kind))
            .concat();
        sort_names(&mut templates, self.report);
        self.defs.templates = table_of(&templates);
        self.declare_cooldowns();
        self.declare_inputs();
        self.declare_tallies();
        self.declare_ai();
        self.teams();
        self.curves(files);
        for key in sections.map("keys") {
            if !is_word(key.name) {
                self.error(
                    key.span,
                    format!(
                        "the key `{}` must be one word, for expressions to read it",
                        key.name
                    ),
                );
            }
            let of = self.value_type(key.node);
            self.defs.keys.push(key.name, of);
        }
    }

    /// An ability's own cooldown has the ability's name, so a group of that name is the same one.
    fn declare_cooldowns(&mut self) {
        let mut names = Vec::new();
        for ability in self.sections.map("abilities") {
            for cooldown in items(peek(ability.node, "cooldown")) {
                let name = peek_text(cooldown, "group").unwrap_or(ability.name);
                names.push((name, cooldown.span));
            }
        }
        for section in ["effects", "abilities", "actors", "projectiles", "zones"] {
            for owner in self.sections.map(section) {
                let rules = ["triggers", "interceptors"].map(|list| items(peek(owner.node, list)));
                for rule in rules.into_iter().flatten() {
                    names.extend(peek_text(rule, "cooldown_group").map(|name| (name, rule.span)));
                }
            }
        }
        sort_and_dedup(&mut names, |(name, _)| name, |_, _| {});
        for (name, span) in names {
            if self.defs.cooldowns.len() == limits::DEFINITIONS {
                return self.error(
                    span,
                    format!("there may be at most {} cooldowns", limits::DEFINITIONS),
                );
            }
            self.defs.cooldowns.push(name, ());
        }
    }

    fn declare_inputs(&mut self) {
        let mut names = Vec::new();
        for &node in self.sections.list("inputs") {
            if let Some(name) = self
                .text(node)
                .filter(|name| is_usable_name(name, node.span, self.report))
            {
                names.push((name, node.span));
            }
        }
        sort_and_dedup(&mut names, |(name, _)| name, |_, _| {});
        for (name, span) in names {
            if self.defs.inputs.len() == limits::INPUTS {
                return self.error(
                    span,
                    format!("there may be at most {} inputs", limits::INPUTS),
                );
            }
            self.defs.inputs.push(name, ());
        }
    }

    fn teams(&mut self) {
        let declared = self.sections.map("teams");
        self.defs.teams = table_of(declared);
        for (id, team) in super::numbered::<TeamId>(declared) {
            let fields = self.fields(team.node, &schema::TEAM);
            let mut def = TeamDef::default();
            let kinds = [
                ("friendly", Attitude::Friendly),
                ("neutral", Attitude::Neutral),
                ("hostile", Attitude::Hostile),
            ];
            for (field, attitude) in kinds {
                for node in self.list(fields.get(field)) {
                    match self.id::<TeamId>(node) {
                        Some(other) if def.exceptions.iter().any(|entry| entry.0 == other) => {
                            self.error(node.span, "this team is listed twice");
                        }
                        Some(other) => def.exceptions.push((other, attitude)),
                        None => {}
                    }
                }
            }
            self.defs.teams[id] = def;
        }
    }

    fn curves(&mut self, files: &Files) {
        let rows = files
            .curves
            .iter()
            .map(|row| (row.name.as_str(), row.span, row.keys.clone()));
        let mut curves: Vec<_> = rows.collect();
        for curve in self.sections.map("curves") {
            curves.push((curve.name, curve.span, self.curve_keys(curve.node)));
        }
        curves.retain(|curve| is_usable_name(curve.0, curve.1, self.report));
        sort_and_dedup(
            &mut curves,
            |curve| curve.0,
            |first, &(name, span, _)| {
                let first = self.report.place(first.1);
                self.report.error(
                    span,
                    format!("the curve `{name}` is already defined at {first}"),
                );
            },
        );
        for (name, span, keys) in curves {
            if self.defs.curves.len() == limits::DEFINITIONS {
                return self.error(
                    span,
                    format!("there may be at most {} curves", limits::DEFINITIONS),
                );
            } else {
                self.defs.curves.push(
                    name,
                    Curve {
                        keys,
                        is_stepped: false,
                    },
                );
            }
        }
        self.name_curves_by_table(files);
        for &node in self.sections.list("stepped_curves") {
            if let Some(curve) = self.id(node) {
                self.defs.curves[curve].is_stepped = true;
            }
        }
    }

    /// A name that a curve has in its own right comes before one that is made from a table's.
    fn name_curves_by_table(&mut self, files: &Files) {
        let curves = &mut self.defs.curves;
        for row in &files.curves {
            if let Some((alias, curve)) = row.alias.as_ref().zip(curves.find(&row.name))
                && curves.find(alias).is_none()
            {
                curves.alias(alias, curve);
            }
        }
        for (shared, names) in &files.shared_rows {
            let reason = format!(
                "several tables have that row, so write one of `{}`",
                names.join("`, `")
            );
            curves.mark_unusable(shared, reason);
        }
    }

    fn curve_keys(&mut self, node: &Node) -> Vec<(f64, f64)> {
        let pairs = match &node.value {
            Value::Map(pairs) if !pairs.is_empty() => Some(pairs),
            _ => self.expected(node, "a curve, written `{level: value, ..}`"),
        };
        let mut keys = Vec::new();
        for (level, value) in pairs.into_iter().flatten() {
            let level = self.literal(level, Bounds::ANY);
            keys.extend(level.zip(self.literal(value, Bounds::ANY)));
        }
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        if let Some(pair) = keys.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            self.error(
                node.span,
                format!("this curve has level {} twice", pair[0].0),
            );
        }
        keys
    }
}
