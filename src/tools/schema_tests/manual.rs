//! The manual's reference tables say what the schema declares: no more and no less.
//!
//! A comment above a table, such as `<!-- fields of: an effect -->` or `<!-- each: step -->`, says
//! what it lists.

use std::collections::BTreeSet;

use super::samples::{Format, family_of, records};
use crate::content::expr::Word;
use crate::content::schema::{self, Field, Kind, Omitted, Record};
use crate::tools::log::schema::EVENTS;

const CONTENT: &str = concat!(
    include_str!("../../../docs/content.md"),
    include_str!("../../../docs/ai.md"),
    include_str!("../../../docs/casts.md"),
    include_str!("../../../docs/expressions.md"),
    include_str!("../../../docs/height.md"),
    include_str!("../../../docs/interface.md"),
);
const SCENARIOS: &str = include_str!("../../../docs/scenarios.md");
const FORMATS: [(Format, &str); 2] = [(Format::Content, CONTENT), (Format::Scenario, SCENARIOS)];

/// The cells of each row of every table with this comment above it.
fn rows(page: &'static str, comment: &str) -> Vec<Vec<&'static str>> {
    let marker = format!("<!-- {comment} -->");
    let tables = page.split(&marker).skip(1);
    let lines = tables.flat_map(|rest| {
        rest.trim_start()
            .lines()
            .take_while(|line| line.starts_with('|'))
            .skip(2)
    });
    lines
        .map(|line| line[1..].split('|').map(str::trim).collect())
        .collect()
}

/// What is written between backticks.
fn code(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

/// The code in the first column.
fn listed(page: &'static str, comment: &str) -> BTreeSet<&'static str> {
    rows(page, comment)
        .iter()
        .flat_map(|row| code(row[0]))
        .collect()
}

fn name_in(signature: &str) -> &str {
    signature.split('(').next().unwrap()
}

/// The record, and those whose fields it shares.
fn with_shared(record: &'static Record) -> Vec<&'static Record> {
    let shared = record.shared.iter().flat_map(|shared| with_shared(shared));
    shared.chain([record]).collect()
}

/// The fields that neither the record's tables nor those of its shared records have.
fn untabled(page: &'static str, record: &'static Record) -> Vec<&'static Field> {
    let tables = with_shared(record).into_iter();
    let tabled: Vec<&str> = tables
        .flat_map(|part| listed(page, &format!("fields of: {}", part.name)))
        .collect();
    let mut fields = record.fields();
    fields.retain(|field| !tabled.contains(&field.name) && !matches!(field.kind, Kind::Refused(_)));
    fields
}

/// `Name(required, optional?; named)`, without the named fields that have a table of their own.
fn signature(page: &'static str, variant: &'static Record, shows_defaults: bool) -> String {
    let show = |field: &Field| match field.default {
        Omitted::Value(value) if shows_defaults && field.is_positional => {
            format!("{}: {value}", field.name)
        }
        Omitted::Required => field.name.into(),
        _ if field.is_positional => format!("{}?", field.name),
        _ => field.name.into(),
    };
    let positional = variant
        .fields()
        .into_iter()
        .filter(|field| field.is_positional);
    let positional = Vec::from_iter(positional.map(show)).join(", ");
    let named = untabled(page, variant)
        .into_iter()
        .filter(|field| !field.is_positional);
    match Vec::from_iter(named.map(show)).join(", ") {
        named if !named.is_empty() => format!("{}({positional}; {named})", variant.name),
        _ if !positional.is_empty() => format!("{}({positional})", variant.name),
        _ => variant.name.into(),
    }
}

fn differences<T: AsRef<str>>(
    what: &str,
    manual: BTreeSet<&str>,
    declared: impl Iterator<Item = T>,
) -> Vec<String> {
    let declared: Vec<T> = declared.collect();
    let declared: BTreeSet<&str> = declared.iter().map(T::as_ref).collect();
    let missing = declared
        .difference(&manual)
        .map(|name| format!("{what}: the manual lacks `{name}`"));
    let extra = manual
        .difference(&declared)
        .map(|name| format!("{what}: the schema lacks `{name}`"));
    missing.chain(extra).collect()
}

#[track_caller]
fn assert_none(problems: Vec<String>) {
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}

#[test]
fn each_field_has_a_row() {
    let mut problems = Vec::new();
    for (format, page) in FORMATS {
        for (_, record) in records(format)
            .into_iter()
            .filter(|(family, _)| family.is_none())
        {
            // A case's fields are in the scenario's table, which says which they are.
            if record.name == "a case" {
                continue;
            }
            let missing = untabled(page, record).into_iter();
            problems.extend(
                missing.map(|field| format!("{}: the manual lacks `{}`", record.name, field.name)),
            );
        }
    }
    assert_none(problems);
}

#[test]
fn each_row_is_a_field_with_its_default_and_its_choices() {
    let mut problems = Vec::new();
    for (format, page) in FORMATS {
        let records: Vec<_> = records(format)
            .into_iter()
            .flat_map(|(_, record)| with_shared(record))
            .collect();
        let comments = page.split("<!-- fields of: ").skip(1);
        for name in BTreeSet::from_iter(comments.map(|rest| rest.split(" -->").next().unwrap())) {
            let record = records
                .iter()
                .find(|record| record.name == name)
                .expect(name);
            let fields = record.fields();
            for row in rows(page, &format!("fields of: {name}")) {
                for listed in code(row[0]) {
                    let problem = match fields.iter().find(|field| field.name == listed) {
                        Some(field) => row_problem(page, field, &row),
                        None => Some("is not in the schema".into()),
                    };
                    problems.extend(problem.map(|problem| format!("{name}: `{listed}` {problem}")));
                }
            }
        }
    }
    assert_none(problems);
}

fn row_problem(page: &'static str, field: &Field, row: &[&str]) -> Option<String> {
    let default = match field.default {
        Omitted::Required => "required",
        Omitted::Nothing => "none",
        Omitted::Value(default) | Omitted::Described(default) => default,
    };
    // After a semicolon come the exceptions.
    let bare = |text: &str| text.split(';').next().unwrap().replace(['`', '"'], "");
    if bare(row[1]) != bare(default) {
        return Some(format!("has the default {default}, and not {}", row[1]));
    }
    let family = match field.kind {
        Kind::List(&kind) | kind => family_of(kind)?,
    };
    let mentioned: Vec<&str> = row[1..]
        .iter()
        .flat_map(|cell| code(cell))
        .map(name_in)
        .collect();
    // A family with a table of its own, or a field that names none of its choices, is described elsewhere.
    let is_elsewhere = !rows(page, &format!("each: {}", family.name)).is_empty()
        || !mentioned.iter().any(|name| family.has(name));
    let missing = family
        .names()
        .into_iter()
        .find(|name| !mentioned.contains(name));
    missing
        .filter(|_| !is_elsewhere)
        .map(|name| format!("lacks the choice `{name}`"))
}

#[test]
fn each_variant_has_its_signature() {
    let mut problems = Vec::new();
    for (format, page) in FORMATS {
        let variants = records(format).into_iter();
        let variants: Vec<_> = variants
            .filter_map(|(family, variant)| Some((family?.name, variant)))
            .collect();
        for family in BTreeSet::from_iter(variants.iter().map(|(family, _)| *family)) {
            let members = variants
                .iter()
                .filter(|variant| variant.0 == family)
                .map(|variant| variant.1);
            let mut manual = listed(page, &format!("each: {family}"));
            manual.retain(|signature| signature.starts_with(char::is_uppercase));
            if !manual.is_empty() {
                let declared =
                    members.map(|variant| signature(page, variant, family == "generator"));
                problems.extend(differences(family, manual, declared));
            } else if family != "event" {
                // Choices are named in the rows of their fields, and small families in the text.
                let is_named = |name| {
                    page.contains(&format!("`{name}`")) || page.contains(&format!("`{name}("))
                };
                let missing = members.filter(|variant| !is_named(variant.name));
                problems.extend(
                    missing.map(|variant| format!("{family}: the manual lacks `{}`", variant.name)),
                );
            }
        }
    }
    assert_none(problems);
}

#[test]
fn each_function_word_and_member_is_listed() {
    let signature = |function: &schema::Function| {
        // The text above their table says that these take an actor first.
        let parameters = function
            .parameters
            .iter()
            .filter(|parameter| parameter.default != Some(Word::Me));
        let mut names: Vec<String> = parameters
            .map(|parameter| {
                format!(
                    "{}{}",
                    parameter.name,
                    parameter.default.map_or("", |_| "?")
                )
            })
            .collect();
        if let schema::Callee::Fold(_) | schema::Callee::ByLevel = function.callee {
            names.push("..".into());
        }
        format!("{}({})", function.name, names.join(", "))
    };
    let functions = schema::FUNCTIONS.iter().map(signature);
    // A loop declares `index` as a variable, and a key's name is the game's.
    let words =
        schema::WORDS
            .iter()
            .map(|word| word.name)
            .chain(["index", "key.name", "actor.key.name"]);
    let members = schema::MEMBERS.iter().map(|member| member.name);
    let fields = [schema::EVENT_FIELDS, schema::RESULT_FIELDS]
        .into_iter()
        .flatten()
        .map(|field| field.name);
    assert_none(
        [
            differences("function", listed(CONTENT, "each: function"), functions),
            differences("word", listed(CONTENT, "each: word"), words),
            differences("member", listed(CONTENT, "each: member"), members),
            differences("event field", listed(CONTENT, "each: event field"), fields),
        ]
        .concat(),
    );
}

#[test]
fn each_logged_event_is_listed_with_its_fields() {
    let mut manual = Vec::new();
    for row in rows(SCENARIOS, "each: logged event") {
        let fields = Vec::from_iter(code(row[1])).join(", ");
        manual.extend(code(row[0]).map(|name| format!("{name}({fields})")));
    }
    let declared = EVENTS.iter().map(|(name, fields)| {
        format!(
            "{name}({})",
            Vec::from_iter(fields.iter().map(|field| field.0)).join(", ")
        )
    });
    assert_none(differences(
        "event",
        manual.iter().map(String::as_str).collect(),
        declared,
    ));
}
