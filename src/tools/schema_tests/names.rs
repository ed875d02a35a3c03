//! A game's own names win over built-in ones, including those that are still to be added.

use std::collections::HashSet;

use super::samples::{Format, Place, family_of, records, walk};
use crate::content::expr::{Expr, Property, Question, Type, Word};
use crate::content::schema::{self, Family, Omitted, reserved};
use crate::content::{BuiltinTags, Role, compile_expression};
use crate::{Content, Registry, Sources};

/// Each family that a game can add to, and a place for one of its variants.
fn extensible_families() -> Vec<(&'static Family, Place)> {
    let mut seen = HashSet::new();
    let mut found = Vec::new();
    walk(Format::Content, &mut |site| {
        if let Some(family) = family_of(site.kind)
            && !family.extensions.is_empty()
            // A step in any other place may not be allowed to wait.
            && (family.name != "step" || site.record.name == "an ability")
            && seen.insert(family.name)
        {
            found.push((family, site.places[0].clone()));
        }
    });
    assert!(found.len() >= 6);
    found
}

fn load(text: &str, registry: &Registry) -> Content {
    let sources = Sources::new().with("game.ron", text);
    Content::from_sources(&sources, registry).unwrap_or_else(|error| panic!("{text}\n{error}"))
}

/// Every built-in name that an expression can hold.
fn expression_names() -> impl Iterator<Item = &'static str> {
    let words = schema::WORDS.iter().map(|word| word.name);
    let members = schema::MEMBERS.iter().map(|member| member.name);
    let fields = [schema::EVENT_FIELDS, schema::RESULT_FIELDS]
        .into_iter()
        .flatten();
    let functions = schema::FUNCTIONS.iter().map(|function| function.name);
    words
        .chain(members)
        .chain(fields.map(|field| field.name))
        .chain(functions)
}

/// Adding to these would refuse, or change, content that loads today. Add a word to the schema
/// without reserving it, and a happening in place of a tag.
#[test]
fn the_names_that_a_game_cannot_have_are_those_of_the_first_release() {
    assert_eq!(
        reserved::WORDS.join(" "),
        "self source target targets item level stacks remaining elapsed held time true false none \
         empty event hit result key position and or not"
    );
    assert_eq!(
        BuiltinTags::NAMES.join(" "),
        "State.Dead Combat.Damaged Combat.Dealt Combat.Healed Combat.GaveHealing Combat.Avoided \
         Combat.Missed Combat.Depleted Combat.Died Combat.Killed Combat.Revived Sense.Seen \
         Sense.Lost Sense.Forgotten Sense.Heard Sense.Hurt"
    );
}

#[test]
fn an_extension_wins_over_each_built_in_variant() {
    for (family, place) in extensible_families() {
        for name in family.names() {
            let written = format!("{name}(of_the_game: 1)");
            assert_ne!(
                Format::Content.errors(&place, &written, &Registry::new()),
                [""; 0]
            );
            for &(role, _) in family.extensions {
                let registry =
                    Registry::new().add(role, name, &[("of_the_game", Type::Number)], ());
                let errors = Format::Content.errors(&place, &written, &registry);
                assert_eq!(errors, [""; 0], "{role:?} {name}");
            }
        }
    }
}

#[test]
fn an_extensions_parameter_wins_over_each_field_added_beside_it() {
    for (family, place) in extensible_families() {
        for &(role, beside) in family.extensions {
            for field in beside.fields() {
                let name = field.name;
                assert!(
                    !field.is_positional && field.default != Omitted::Required,
                    "{role:?} {name}"
                );
                if reserved::is_shared_with_parameters(role, name) {
                    continue;
                }
                // No built-in field takes both of these.
                for (of, value) in [(Type::Bool, "level > 1"), (Type::Point, "point(1, 2, 3)")] {
                    let registry = Registry::new().add(role, "Mine", &[(name, of)], ());
                    let errors = Format::Content.errors(
                        &place,
                        &format!("Mine({name}: \"{value}\")"),
                        &registry,
                    );
                    assert_eq!(errors, [""; 0], "{role:?} {name}");
                }
            }
        }
    }
}

#[test]
fn a_registered_function_wins_over_each_built_in_one() {
    for name in schema::FUNCTIONS.iter().map(|function| function.name) {
        let registry = Registry::new().add(Role::Function(Type::Number), name, &[], ());
        let content = load("()", &registry);
        let (expr, _) = compile_expression(&content.defs, &format!("{name}()"), true, &[]).unwrap();
        assert!(matches!(expr, Expr::Ask(Question::Custom(0), _)), "{name}");
    }
}

#[test]
fn an_attribute_or_a_variable_wins_over_each_word_that_is_not_reserved() {
    for name in expression_names().filter(|name| !reserved::is_reserved(name)) {
        let content = load(
            &format!("(attributes: {{\"{name}\": 1}})"),
            &Registry::new(),
        );
        let attribute = Expr::ME.of(Property::Attribute(content.attribute(name).unwrap()));
        for text in [name.to_owned(), format!("self.{name}")] {
            let (expr, _) = compile_expression(&content.defs, &text, true, &[]).unwrap();
            assert_eq!(expr, attribute, "{text}");
        }

        let effect = format!("(vars: {{\"{name}\": 1}}, chance: \"{name}\")");
        let content = load(&format!("(effects: {{\"e\": {effect}}})"), &Registry::new());
        let chance = &content.defs.effects[content.effect("e").unwrap()].chance;
        assert_eq!(*chance, Some(Expr::Word(Word::Owned(0))), "{name}");
    }
}

#[test]
fn a_key_a_tag_or_a_fragment_may_have_any_built_in_name() {
    let variants = records(Format::Content)
        .into_iter()
        .filter(|(family, _)| family.is_some());
    for name in expression_names().chain(variants.map(|(_, variant)| variant.name)) {
        let text = r#"(
            tags: ["NAME"], keys: {"NAME": Bool}, fragments: {"NAME": (steps: Send("NAME"))},
            abilities: {"a": (on: "NAME", when: "key.NAME or has(NAME)", steps: Use("NAME"))},
        )"#;
        let content = load(&text.replace("NAME", name), &Registry::new());
        let ability = &content.defs.abilities[content.ability("a").unwrap()];
        let sent = crate::content::Topic::Event(content.tag(name).unwrap());
        assert_eq!(ability.activated_by, [sent], "{name}");
    }
}
