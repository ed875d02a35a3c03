use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::fight::*;

#[derive(Debug, Deserialize, PartialEq)]
enum Rarity {
    Common,
    Tiered(u8),
    Set { name: String },
    Tinted(u8, u8),
}

#[derive(Debug, Deserialize, PartialEq)]
struct Gold(u32);

#[derive(Debug, Deserialize, PartialEq)]
struct Size {
    width: f32,
    #[serde(default)]
    height: f32,
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
struct Item<'a> {
    icon: &'a str,
    rarities: Vec<Rarity>,
    prices: (Gold, Gold),
    sizes: [Size; 2],
    by_level: BTreeMap<i8, bool>,
    lore: Option<String>,
    sound: Option<char>,
    absent: Option<u8>,
}

#[test]
fn any_ron_is_read_into_the_games_types() {
    let content = load(
        r#"effects: { "ring": (meta: (
            icon: "ring.png",
            rarities: [Common, "Common", Tiered(2), Set(name: "x"), Tinted(1, 2)],
            prices: (3, Gold(4)),
            sizes: [(width: 1), Size(width: 0.5, height: -2)],
            by_level: {-1: true},
            lore: None,
            sound: Some("a"),
        )) }"#,
    );
    let size = |width, height| Size { width, height };
    let set = Rarity::Set { name: "x".into() };
    let expected = Item {
        icon: "ring.png",
        rarities: vec![
            Rarity::Common,
            Rarity::Common,
            Rarity::Tiered(2),
            set,
            Rarity::Tinted(1, 2),
        ],
        prices: (Gold(3), Gold(4)),
        sizes: [size(1.0, 0.0), size(0.5, -2.0)],
        by_level: [(-1, true)].into(),
        lore: None,
        sound: Some('a'),
        absent: None,
    };
    let ring = content.effect("ring").unwrap();
    assert_eq!(content.meta(ring), Ok(expected));
    let rarities =
        json!(["Common", "Common", {"Tiered": 2}, {"Set": {"name": "x"}}, {"Tinted": [1, 2]}]);
    assert_eq!(content.meta_value(ring, "rarities"), Ok(Some(rarities)));
    assert_eq!(content.meta_value::<u8>(ring, "Icon"), Ok(None));
}

const EVERY_KIND: &str = r#"
    tags: ["T", "U"], inputs: ["i"], keys: {"k": Bool}, curves: {"c": {1: 1}}, trees: {"b": Forever},
    attributes: {"long": (default: 1, META)}, teams: {"t": (META)}, tag_rules: {"U": (META)},
    effects: {"e": (META)}, abilities: {"a": (META)}, montages: {"m": (length: 1, META)},
    actors: {"u": (META)}, projectiles: {"p": (speed: 1, META)}, zones: {"z": (META)}, queries: {"q": (META)},
    fragments: {"f": (steps: [], META)}, templates: {"r": (META)}, formulas: {"g": (gives: "1", META)},
"#;

fn every_kind() -> Content {
    let file_meta = r#"meta: (tags: {"T": {"n": 1}}, inputs: {"i": {"n": 1}}, keys: {"k": {"n": 1}},
        curves: {"c": {"n": 1}}, trees: {"b": {"n": 1}}, attributes: {"armor": {"n": 1}})"#;
    load(&(EVERY_KIND.replace("META", r#"meta: {"n": 1}"#) + file_meta))
}

#[test]
fn every_kind_of_definition_has_one() {
    fn read<I: Definition>(content: &Content, name: &str) -> Json {
        content.meta(content.find::<I>(name).unwrap()).unwrap()
    }
    let c = &every_kind();
    let all = [
        read::<TagId>(c, "T"),
        read::<TagId>(c, "U"),
        read::<InputId>(c, "i"),
        read::<KeyId>(c, "k"),
        read::<CurveId>(c, "c"),
        read::<TreeId>(c, "b"),
        read::<AttributeId>(c, "long"),
        read::<AttributeId>(c, "armor"),
        read::<TeamId>(c, "t"),
        read::<EffectId>(c, "e"),
        read::<AbilityId>(c, "a"),
        read::<MontageId>(c, "m"),
        read::<TemplateId>(c, "u"),
        read::<TemplateId>(c, "p"),
        read::<TemplateId>(c, "z"),
        read::<QueryId>(c, "q"),
    ];
    assert_eq!(all.iter().position(|meta| *meta != json!({"n": 1})), None);
    assert_eq!(read::<TeamId>(c, "red"), json!({}));
}

#[test]
fn it_is_in_no_hash_and_a_reload_brings_the_new_one() {
    let bare = load(&EVERY_KIND.replace("META", ""));
    assert_eq!(every_kind().hash(), bare.hash());
    let described =
        load(r#"abilities: {"a": (description: "x")}, effects: {"e": (description: "y")}"#);
    assert_eq!(
        described.hash(),
        load(r#"abilities: {"a": ()}, effects: {"e": ()}"#).hash()
    );

    let [mut plain, mut rich] =
        [bare, every_kind()].map(|content| Fight::of(Combat::builder(content), open_ground()));
    assert_eq!(
        plain.cast("a").sim.checksum(),
        rich.cast("a").sim.checksum()
    );
    plain.sim.reload(every_kind());
    assert_eq!(
        plain
            .sim
            .content()
            .meta_value(plain.id::<AbilityId>("a"), "n"),
        Ok(Some(1))
    );
}

#[test]
fn an_extensions_parameter_of_that_name_still_counts() {
    let registry = Registry::new().step("Mine", &[("meta", Type::Number)], |_| {});
    let hash = |number: u8| {
        try_load(&ability(&format!("Mine(meta: {number})"), ""), &registry)
            .unwrap()
            .hash()
    };
    assert_ne!(hash(1), hash(2));
}

#[test]
fn keys_are_inherited_unless_given_again() {
    let content = load(
        r#"abilities: { "a": (meta: {"x": 1, "y": 1}), "b": (extends: "a"), "c": (extends: "b", meta: {"y": 2}) },
        actors: { "a": (meta: {"x": 1, "y": 1}), "c": (extends: "a", meta: {"y": 2}) }"#,
    );
    let expected = json!({"x": 1, "y": 2});
    assert_eq!(
        content.meta::<Json>(content.ability("c").unwrap()).unwrap(),
        expected
    );
    assert_eq!(
        content
            .meta::<Json>(content.template("c").unwrap())
            .unwrap(),
        expected
    );
}

#[test]
fn an_effect_that_is_a_cost_may_have_one() {
    let mut f = Fight::new(
        r#"effects: { "price": (changes: Add("mana", -5), meta: {"x": 1}) }, abilities: { "it": (cost: "price") }"#,
    );
    assert_eq!(f.cast("it").get("mana"), 95.0);
}

#[test]
fn a_mistake_says_where_it_is() {
    let content = load(
        "effects: { \"ring\": (meta: {\n\"width\": [\"wide\"], \"big\": 300 }), \"bare\": () }",
    );
    let (ring, bare) = (
        content.effect("ring").unwrap(),
        content.effect("bare").unwrap(),
    );
    assert_eq!(
        content.meta::<Size>(ring).unwrap_err().to_string(),
        "test.ron:2: `width` in the `meta` of `ring`: invalid type: sequence, expected f32"
    );
    assert!(
        content
            .meta_value::<u8>(ring, "big")
            .unwrap_err()
            .to_string()
            .contains("`big`")
    );
    assert_eq!(
        content.meta::<Size>(bare).unwrap_err().to_string(),
        "the `meta` of `bare`: missing field `width`"
    );

    assert_rejected(r#"effects: { "e": (meta: 3) }"#, "expected a map");
    assert_rejected(
        r#"effects: { "e": (meta: {"a": 1, "a": 2}) }"#,
        "`a` is already given at test.ron:1",
    );
    assert_rejected(
        r#"effects: { "e": (meta: {"a": {"b": 1, "b": 2}}) }"#,
        "`b` is given twice",
    );
    assert_rejected(r#"meta: (tags: {"Fier": {}})"#, "unknown tag `Fier`");
}
