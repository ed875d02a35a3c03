//! The compiler reads every field that the schema declares, as the kind that it declares.

use std::collections::BTreeMap;

use super::samples::{Format, Site, family_of, records, samples, shortest, walk};
use crate::Registry;
use crate::content::read::Fields;
use crate::content::schema::{self, Kind, Names, Omitted};

/// The fields for which `holds` is false at every one of their sites that it has an answer for.
fn failures(holds: impl Fn(Format, &Site) -> Option<bool>) -> Vec<String> {
    let mut answers = BTreeMap::new();
    for format in [Format::Content, Format::Scenario] {
        walk(format, &mut |site| {
            let key = (&raw const *site.record, site.record.name, site.field.name);
            if answers.get(&key) != Some(&true)
                && let Some(answer) = holds(format, &site)
            {
                answers.insert(key, answer);
            }
        });
    }
    assert!(
        answers.len() > 700,
        "the walk found only {} fields",
        answers.len()
    );
    let failed = answers.into_iter().filter(|(_, holds)| !holds);
    failed
        .map(|((_, record, field), _)| format!("`{field}` of {record}"))
        .collect()
}

fn errors(format: Format, site: &Site, value: &str) -> impl Iterator<Item = Vec<String>> {
    let places = site.places.iter();
    places.map(move |place| format.errors(place, value, &Registry::new()))
}

#[test]
fn no_declared_field_goes_unread() {
    // Only code that looks at a value can quote it.
    let unread = failures(|format, site| {
        let mut messages = errors(format, site, "Nonsense").flatten();
        Some(messages.any(|message| match site.kind {
            Kind::Name(Names::Path) => {
                message.contains("takes paths") || message.contains("`Nonsense`")
            }
            Kind::Refused(why) => message.contains(why),
            _ => message.contains("`Nonsense`"),
        }))
    });
    assert_eq!(unread, [""; 0]);
}

#[test]
fn each_field_accepts_a_value_of_its_kind() {
    let refused = failures(|format, site| {
        // What holds other values is judged by those.
        let is_simple = !matches!(
            site.kind,
            Kind::Fields(_)
                | Kind::List(_)
                | Kind::Map(..)
                | Kind::Either(_)
                | Kind::OrNone(_)
                | Kind::Anything
                | Kind::Refused(_)
        );
        // Other errors are about what it is written beside.
        let is_refusal = |message: &String| {
            ["expected", "unknown", "this must"]
                .iter()
                .any(|start| message.starts_with(start))
        };
        let accepts = |value: &String| {
            errors(format, site, value).any(|errors| !errors.iter().any(is_refusal))
        };
        is_simple.then(|| samples(site.kind).iter().any(accepts))
    });
    assert_eq!(refused, [""; 0]);
}

#[test]
fn each_variant_is_compiled() {
    // A variant that no `match` handles fails a debug assertion.
    let mut unknown = BTreeMap::new();
    for format in [Format::Content, Format::Scenario] {
        walk(format, &mut |site| {
            for variant in family_of(site.kind)
                .iter()
                .flat_map(|family| family.variants())
            {
                let (_, is_unknown) = unknown
                    .entry(&raw const *variant)
                    .or_insert((variant.name, true));
                if *is_unknown {
                    let written = shortest(variant.name, variant);
                    let mut messages = errors(format, &site, &written).flatten();
                    let name = format!("`{}`", variant.name);
                    *is_unknown = messages
                        .any(|message| message.contains(&name) && message.contains("expected"));
                }
            }
        });
    }
    assert_eq!(
        Vec::from_iter(unknown.values().filter(|(_, is_unknown)| *is_unknown)),
        [&("", true); 0]
    );
}

#[test]
fn declarations_are_whole_and_unambiguous() {
    for (family, record) in [Format::Content, Format::Scenario]
        .into_iter()
        .flat_map(records)
    {
        let name = record.name;
        assert!(record.help.ends_with('.'), "the help of {name}");
        let namesakes = family.iter().flat_map(|family| family.names());
        assert!(
            namesakes.filter(|other| *other == name).count() <= 1,
            "{name} is declared twice"
        );
        for (index, field) in record.own.iter().enumerate() {
            let is_repeated = record.own[..index]
                .iter()
                .any(|other| other.name == field.name);
            assert!(!is_repeated, "`{}` of {name} is declared twice", field.name);
            assert!(
                field.help.ends_with('.'),
                "the help of `{}` of {name}",
                field.name
            );
        }
    }
    let functions = schema::FUNCTIONS.iter().map(|function| function.help);
    let words = schema::WORDS.iter().map(|word| word.help);
    let members = schema::MEMBERS.iter().map(|member| member.help);
    let fields = [schema::EVENT_FIELDS, schema::RESULT_FIELDS]
        .into_iter()
        .flatten()
        .map(|field| field.help);
    for help in functions.chain(words).chain(members).chain(fields) {
        assert!(help.ends_with('.'), "{help}");
    }
}

#[test]
fn each_default_is_a_value_of_its_field() {
    let mut refused = BTreeMap::new();
    for format in [Format::Content, Format::Scenario] {
        walk(format, &mut |site| {
            if let Omitted::Value(default) = site.field.default {
                let key = (site.record.name, site.field.name, default);
                let is_refused = refused.entry(key).or_insert(true);
                *is_refused =
                    *is_refused && errors(format, &site, default).all(|errors| !errors.is_empty());
            }
        });
    }
    refused.retain(|_, is_refused| *is_refused);
    assert_eq!(refused, BTreeMap::new());
}

#[test]
#[cfg(debug_assertions)]
#[should_panic(expected = "the schema of stacking has no `limt`")]
fn asking_for_an_undeclared_field_fails_an_assertion() {
    Fields::defaults(&schema::STACKING, Default::default()).get("limt");
}
