//! Writes a file around any place that the schema describes, and loads it.

use std::collections::HashSet;

use crate::content::expr::Type;
use crate::content::schema::{self, Family, Field, Kind, Names, Omitted, Record};
use crate::scenario::Scenario;
use crate::tools::scenario::read::schema::SCENARIO;
use crate::{Content, Registry, Sources};

/// One definition of each kind, for samples to name. What a sample itself defines is called `v`.
const PRELUDE: &str = r#"(
    tags: ["T"], inputs: ["i"], tallies: ["n"], teams: {"t": ()}, curves: {"c": {1: 1}},
    attributes: {"hp": (max: 9), "mana": 1}, vital: "hp",
    keys: {"k": Actor, "p": Point},
    effects: {"e": (duration: Infinite, vars: {"v": 1})},
    abilities: {"a": (cooldown: 1, values: {"v": 1}, steps: Use("f"))},
    montages: {"m": (length: 9, windows: (name: "w"))},
    fragments: {"f": (defaults: {"v": 1}, steps: [])},
    actors: {"u": (vars: {"v": 1})},
    projectiles: {"shot": (speed: 1)}, zones: {"z": ()},
    templates: {"f": (defaults: {"v": 1})},
    trees: {"b": Forever},
    queries: {"q": ()},
)"#;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Content,
    Scenario,
}

/// The text before and after a place in a file.
#[derive(Clone, Default)]
pub(super) struct Place {
    before: String,
    after: String,
}

impl Place {
    fn inside(&self, before: &str, after: &str) -> Self {
        Self {
            before: format!("{}{before}", self.before),
            after: format!("{after}{}", self.after),
        }
    }
}

impl Format {
    pub fn root(self) -> &'static Record {
        match self {
            Self::Content => &schema::CONTENT_FILE,
            Self::Scenario => &SCENARIO,
        }
    }

    /// The messages of the errors in `value`, when it is written at `place`.
    pub fn errors(self, place: &Place, value: &str, registry: &Registry) -> Vec<String> {
        let text = format!("{}\n{value}\n{}", place.before, place.after);
        let sources = Sources::new().with("prelude.ron", PRELUDE);
        let error = match self {
            Self::Content => {
                // A fragment or a template is checked only where it is used.
                let user = r#"(abilities: {"user": (steps: Use("v"))},
                    effects: {"user": (duration: 1, uses: "v")})"#;
                let sources = sources.with("sample.ron", text).with("user.ron", user);
                Content::from_sources(&sources, registry).err()
            }
            Self::Scenario => {
                let name = "sample.scenario.ron";
                Scenario::from_sources(&sources.with(name, text), name, registry).err()
            }
        };
        let errors = error.iter().flat_map(|error| error.errors());
        let errors = errors.filter(|error| error.file().starts_with("sample") && error.line() == 2);
        errors.map(|error| error.message().to_owned()).collect()
    }
}

/// Something that may be written in a field: its whole value, or a part of a list or a map.
pub(super) struct Site<'s> {
    pub record: &'static Record,
    pub field: &'static Field,
    pub kind: Kind,
    /// The same spot in several files. Some fields are read only beside others, or only alone.
    pub places: &'s [Place],
}

/// Visits every site, once for each top-level field that leads to it.
pub(super) fn walk(format: Format, visit: &mut dyn FnMut(Site)) {
    let root = format.root();
    for field in root.fields() {
        let usual = match format {
            Format::Content => &[][..],
            Format::Scenario => &[
                ("version", "1"),
                ("content", "\"prelude.ron\""),
                ("cast", "{\"u\": ()}"),
            ],
        };
        let others = usual.iter().filter(|(name, _)| *name != field.name);
        let others: String = others
            .map(|(name, value)| format!("{name}: {value}, "))
            .collect();
        let place = Place::default().inside(&format!("({others}{}: ", field.name), ")");
        let mut walker = Walker {
            // A scenario's `define` is content, which has its own walk.
            seen: HashSet::from([&raw const schema::CONTENT_FILE]),
            visit,
        };
        walker.value(root, field, field.kind, &[place.clone(), place]);
    }
}

struct Walker<'v> {
    seen: HashSet<*const Record>,
    visit: &'v mut dyn FnMut(Site),
}

impl Walker<'_> {
    /// Around the first place only required fields are written, and around the second all are.
    fn value(
        &mut self,
        record: &'static Record,
        field: &'static Field,
        kind: Kind,
        places: &[Place; 2],
    ) {
        (self.visit)(Site {
            record,
            field,
            kind,
            places,
        });
        let mut inside = |kind: &Kind, before: &str, after: &str| {
            let places = places.each_ref().map(|place| place.inside(before, after));
            self.value(record, field, *kind, &places);
        };
        match kind {
            Kind::List(item) => inside(item, "[", "]"),
            Kind::Map(key, value) => inside(value, &format!("{{{}: ", samples(*key)[0]), "}"),
            Kind::OrNone(kind) => inside(kind, "", ""),
            Kind::Either(kinds) => kinds.iter().for_each(|kind| inside(kind, "", "")),
            Kind::Tuple([first, rest]) => inside(rest, &format!("({}, ", samples(*first)[0]), ")"),
            Kind::Fields(record) if self.seen.insert(record) => self.record("", record, places),
            _ => {
                // All are marked first, so that one step is not tried inside another that is misplaced.
                let mut variants = family_of(kind).map(Family::variants).unwrap_or_default();
                variants.retain(|&variant| self.seen.insert(variant));
                for variant in variants {
                    self.record(variant.name, variant, places);
                }
            }
        }
    }

    fn record(&mut self, name: &str, record: &'static Record, places: &[Place; 2]) {
        for field in record.fields() {
            let inside = |place: &Place, all| {
                let others = written_fields(record, field.name, all);
                place.inside(&format!("{name}({others}{}: ", field.name), ")")
            };
            let places = [inside(&places[0], false), inside(&places[1], true)];
            self.value(record, field, field.kind, &places);
        }
    }
}

pub(super) fn family_of(kind: Kind) -> Option<&'static Family> {
    match kind {
        Kind::OneOf(family) => Some(family),
        Kind::Generated(family) => Some(family()),
        Kind::Steps => Some(&schema::STEP),
        Kind::Branch => Some(&schema::TREE_NODE),
        Kind::TagQuery => Some(&schema::TAG_QUERY),
        _ => None,
    }
}

/// `name: value, ` for the required fields, or for all, but not for `except`.
fn written_fields(record: &Record, except: &str, all: bool) -> String {
    let mut written = String::new();
    for field in record.fields() {
        if field.name != except
            && (all || field.default == Omitted::Required)
            && let Some(value) = samples(field.kind).first()
        {
            written += &format!("{}: {value}, ", field.name);
        }
    }
    written
}

/// A variant or a record, with only its required fields.
pub(super) fn shortest(name: &str, record: &Record) -> String {
    format!("{name}({})", written_fields(record, "", false))
}

/// Values of a kind. Where the type depends on another field, one of them should fit.
pub(super) fn samples(kind: Kind) -> Vec<String> {
    let quoted = |texts: &[&str]| texts.iter().map(|text| format!("\"{text}\"")).collect();
    let first = |kind: &Kind| samples(*kind).remove(0);
    match kind {
        Kind::Flag => vec!["true".into()],
        Kind::Plain(_) | Kind::Whole(..) | Kind::Anything => vec!["1".into()],
        Kind::Number(_) | Kind::Probability | Kind::Expression(Type::Number) => quoted(&["1"]),
        Kind::Expression(Type::Bool) => quoted(&["level > 0"]),
        Kind::Expression(Type::Point) => quoted(&["point(1, 0, 0)"]),
        Kind::Expression(Type::Ability) => quoted(&["no_ability"]),
        Kind::Expression(_) => quoted(&["self"]),
        Kind::AnyExpression => quoted(&["1", "self"]),
        Kind::Name(names) => quoted(defined(names)),
        Kind::Text => quoted(&["v", "t", "1"]),
        Kind::Word(words) => quoted(words),
        Kind::Fields(record) => vec![shortest("", record)],
        Kind::OneOf(_) | Kind::Generated(_) => {
            let variants = family_of(kind).into_iter().flat_map(Family::variants);
            variants
                .map(|variant| shortest(variant.name, variant))
                .collect()
        }
        Kind::Tuple(kinds) => vec![format!(
            "({})",
            Vec::from_iter(kinds.iter().map(first)).join(", ")
        )],
        Kind::List(kind) | Kind::OrNone(kind) => samples(*kind),
        Kind::Map(key, value) => vec![format!("{{{}: {}}}", first(key), first(value))],
        Kind::Either(kinds) => kinds.iter().flat_map(|kind| samples(*kind)).collect(),
        Kind::Steps => vec!["Despawn".into()],
        Kind::Branch => vec!["Succeed".into()],
        Kind::TagQuery => quoted(&["T"]),
        Kind::Refused(_) => Vec::new(),
    }
}

fn defined(names: Names) -> &'static [&'static str] {
    match names {
        Names::Tag => &["T"],
        Names::Attribute => &["mana", "hp"],
        Names::Effect => &["e"],
        Names::Ability | Names::Cooldown => &["a"],
        Names::Input => &["i"],
        Names::Team => &["t"],
        Names::Montage => &["m"],
        Names::Template | Names::Actor | Names::Member => &["u"],
        Names::Projectile => &["shot"],
        Names::Zone => &["z"],
        Names::Tree => &["b"],
        Names::Node => &["Forever"],
        Names::Key => &["k", "p"],
        Names::Tally => &["n"],
        Names::Query => &["q"],
        Names::Curve => &["c"],
        Names::Fragment | Names::RuleTemplate => &["f"],
        Names::Section => &["main", "v"],
        Names::Mark => &["w"],
        Names::Variable | Names::Parameter => &["v"],
        Names::Path => &["prelude.ron"],
    }
}

/// Every record, with a variant's family, that can be reached from a format's top level.
pub(super) fn records(format: Format) -> Vec<(Option<&'static Family>, &'static Record)> {
    let mut found = vec![(None, format.root())];
    let mut add = |family, record: &'static Record| {
        if !found.iter().any(|known| std::ptr::eq(known.1, record)) {
            found.push((family, record));
        }
    };
    walk(
        format,
        &mut |site| match (site.kind, family_of(site.kind)) {
            (Kind::Fields(record), _) if !std::ptr::eq(record, &schema::CONTENT_FILE) => {
                add(None, record)
            }
            (_, Some(family)) => family
                .variants()
                .into_iter()
                .for_each(|variant| add(Some(family), variant)),
            _ => {}
        },
    );
    found
}
