//! Content that a tool writes from Rust types, with the `ron` crate.

use std::collections::BTreeMap;

use hecs_gas::scenario::Scenario;
use hecs_gas::{Content, Registry, Sources, Vec3};
use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use serde::Serialize;

use crate::{clean, only_error};

type Map<T> = BTreeMap<&'static str, T>;

#[derive(Serialize)]
struct Seconds(f32);

#[derive(Serialize)]
struct TagName(&'static str);

#[derive(Serialize)]
struct Program(Vec<Step>);

#[derive(Serialize)]
struct Export(Pack);

#[derive(Serialize)]
struct Pack {
    version: u8,
    include: Option<[&'static str; 1]>,
    tags: [TagName; 2],
    inputs: Vec<char>,
    vital: Option<Option<&'static str>>,
    teams: Map<Team>,
    attributes: Map<Stat>,
    curves: Map<BTreeMap<i32, f64>>,
    effects: Map<Buff>,
    abilities: Map<Skill>,
    montages: Map<Clip>,
    actors: Map<Unit>,
    trees: Map<Node>,
    zones: Option<Map<()>>,
}

#[derive(Serialize)]
struct Team;

#[derive(Serialize)]
struct Stat {
    max: Option<u64>,
    min: Option<i8>,
}

#[derive(Default, Serialize)]
struct Buff {
    duration: Option<Seconds>,
    period: Option<f64>,
    damage: Option<&'static str>,
    grants: Vec<TagName>,
    modifiers: Vec<Modifier>,
    stacking: Option<Stacks>,
    charms: bool,
    tick_at_once: bool,
    on_period: Vec<Step>,
}

#[derive(Serialize)]
struct Stacks {
    limit: Option<u16>,
}

#[derive(Serialize)]
enum Modifier {
    Add(&'static str, f32, Option<&'static str>),
    Percent((&'static str, i32)),
}

#[derive(Serialize)]
struct Recharge(f64);

#[derive(Serialize)]
struct Skill {
    input: Option<char>,
    cooldown: Recharge,
    when: Option<Query>,
    steps: Program,
    triggers: [Reaction; 2],
    on_end: Option<Step>,
}

#[derive(Serialize)]
struct Reaction {
    on: TagName,
    steps: [Step; 2],
}

#[derive(Serialize)]
enum Query {
    NoneOf(Vec<TagName>),
}

#[derive(Serialize)]
struct Strike {
    amount: &'static str,
    to: Option<&'static str>,
    tags: Option<Vec<TagName>>,
}

#[derive(Serialize)]
enum Step {
    Wait(Seconds),
    Damage(Strike),
    Apply(&'static str, &'static str, Option<Map<f64>>),
    Send {
        event: TagName,
        to: Option<&'static str>,
    },
    Montage {
        play: &'static str,
        section: Option<&'static str>,
    },
    Repeat(u32, Program),
    End,
}

#[derive(Serialize)]
struct Clip {
    length: Seconds,
    sections: Vec<()>,
}

#[derive(Serialize)]
struct Body {
    radius: f32,
    height: f32,
}

#[derive(Serialize)]
struct Unit {
    team: &'static str,
    abilities: Vec<&'static str>,
    tree: Option<&'static str>,
    #[serde(flatten)]
    body: Body,
}

#[derive(Serialize)]
enum Abort {
    None,
}

#[derive(Serialize)]
enum Node {
    If {
        when: &'static str,
        abort: Abort,
        then: Box<Node>,
        services: Option<Vec<()>>,
    },
    Forever,
}

fn hit(amount: &'static str) -> Step {
    Step::Damage(Strike {
        amount,
        to: Some("self"),
        tags: None,
    })
}

fn pack() -> Export {
    let reaction = |amount| Reaction {
        on: TagName("Event.Cry"),
        steps: [hit(amount), Step::End],
    };
    let burn = Buff {
        duration: Some(Seconds(2.5)),
        period: Some(1.0),
        damage: Some("curve('a \"quoted\" \\ name')\n + 1e0"),
        grants: vec![TagName("State.Br\u{FB}le\u{301}")],
        modifiers: vec![
            Modifier::Add("armor", -0.5, None),
            Modifier::Percent(("armor", 100)),
        ],
        stacking: Some(Stacks { limit: None }),
        ..Buff::default()
    };
    let sting = Buff {
        damage: Some("100"),
        ..Buff::default()
    };
    let skill = Skill {
        input: Some('\''),
        cooldown: Recharge(1e-2),
        when: Some(Query::NoneOf(vec![TagName("State")])),
        steps: Program(vec![
            Step::Wait(Seconds(0.25)),
            Step::Repeat(2, Program(vec![hit("10")])),
            Step::Apply("burn", "self", None),
            Step::Apply("sting", "self", Some(Map::new())),
            Step::Send {
                event: TagName("Event.Cry"),
                to: None,
            },
            Step::Montage {
                play: "swing",
                section: None,
            },
        ]),
        triggers: [reaction("1"), reaction("2")],
        on_end: Some(hit("200")),
    };
    let unit = Unit {
        team: "reds",
        abilities: vec!["skill"],
        tree: Some("idle"),
        body: Body {
            radius: 0.4,
            height: 1.8,
        },
    };
    let idle = Node::If {
        when: "true",
        abort: Abort::None,
        then: Box::new(Node::Forever),
        services: None,
    };
    Export(Pack {
        version: 1,
        include: Some(["armor.ron"]),
        tags: [TagName("Event.Cry"), TagName("State.Br\u{FB}le\u{301}")],
        inputs: vec!['\'', '"', '\\'],
        vital: Some(Some("health")),
        teams: [("reds", Team)].into(),
        attributes: [(
            "health",
            Stat {
                max: Some(1000),
                min: None,
            },
        )]
        .into(),
        curves: [("a \"quoted\" \\ name", [(-1, 0.0), (3, 8.0)].into())].into(),
        effects: [("burn", burn), ("sting", sting)].into(),
        abilities: [("skill", skill)].into(),
        montages: [(
            "swing",
            Clip {
                length: Seconds(0.5),
                sections: Vec::new(),
            },
        )]
        .into(),
        actors: [("imp", unit)].into(),
        trees: [("idle", idle)].into(),
        zones: None,
    })
}

#[derive(Serialize)]
struct Test {
    version: u32,
    content: &'static str,
    seed: u64,
    rate: Option<u32>,
    cast: Map<Member>,
    timeline: (Row<Input>, Row<Map<f64>>),
}

#[derive(Serialize)]
struct Member {
    at: Vec3,
    level: Option<f64>,
}

#[derive(Serialize)]
struct Row<T>(f64, T);

#[derive(Serialize)]
enum Input {
    Tap(&'static str, char),
}

fn test() -> Test {
    // 20 from the loop, 100 from the sting, 3 from the triggers, 200 at the end, and one tick of 5.
    let expected = [("imp.health", 672.0), ("imp.armor", 9.0)];
    Test {
        version: 1,
        content: "pack.ron",
        seed: u64::MAX - 1,
        rate: None,
        cast: [(
            "imp",
            Member {
                at: Vec3::new(1.0, -2.0, 0.0),
                level: None,
            },
        )]
        .into(),
        timeline: (Row(0.0, Input::Tap("imp", '\'')), Row(2.0, expected.into())),
    }
}

/// Every set of extensions, with and without struct names, in each of several layouts.
fn configs() -> Vec<PrettyConfig> {
    let plain = PrettyConfig::new;
    let layouts = [
        plain(),
        plain()
            .new_line("\r\n")
            .indentor("\t")
            .enumerate_arrays(true)
            .separate_tuple_members(true),
        plain()
            .compact_arrays(true)
            .compact_structs(true)
            .compact_maps(true)
            .separator(""),
        plain()
            .depth_limit(2)
            .number_suffixes(true)
            .escape_strings(false),
        plain()
            .new_line("\u{2028}")
            .indentor("\u{200E}")
            .separator("\u{85}"),
    ];
    let mut configs = Vec::new();
    for layout in layouts {
        for bits in 0..=Extensions::all().bits() {
            let config = layout
                .clone()
                .extensions(Extensions::from_bits(bits).unwrap());
            configs.extend([false, true].map(|names| config.clone().struct_names(names)));
        }
    }
    configs
}

#[test]
fn content_and_scenarios_play_the_same_however_they_are_printed() {
    let compact = [
        ron::to_string(&pack()).unwrap(),
        ron::to_string(&test()).unwrap(),
    ];
    let pretty = configs().into_iter().map(|config| {
        [
            ron::ser::to_string_pretty(&pack(), config.clone()).unwrap(),
            ron::ser::to_string_pretty(&test(), config).unwrap(),
        ]
    });
    let mut checksums = Vec::new();
    for [pack, test] in pretty.chain([compact]) {
        let sources = Sources::new()
            .with("armor.ron", r#"(attributes: { "armor": 5 })"#)
            .with("pack.ron", pack.clone())
            .with("t.scenario.ron", test.clone());
        let scenario = Scenario::from_sources(&sources, "t.scenario.ron", &Registry::new())
            .unwrap_or_else(|error| panic!("{pack}\n{test}\n{error}"));
        let outcome = scenario.run();
        assert!(outcome.passed(), "{pack}\n{outcome}");
        assert_eq!(scenario.seed(), u64::MAX - 1);
        checksums.push(outcome.checksum());
    }
    checksums.dedup();
    assert_eq!(checksums.len(), 1);
}

#[test]
fn struct_names_and_joined_lines_may_be_written_by_hand() {
    let plain =
        r#"(teams: { "a": () }, effects: { "e": (duration: "1 + 2", stacking: (limit: 2)) })"#;
    let named = "(teams: { \"a\": Team }, effects: { \"e\": Buff(duration: \"1 + \\\r\n   2\", stacking: Rule(limit: 2)) })";
    assert_eq!(
        clean(&[("a.ron", named)]).hash(),
        Content::from_ron(plain).unwrap().hash()
    );
}

#[test]
fn a_guess_or_a_misspelling_is_not_taken_for_a_types_name() {
    for (root, definition, words) in [
        (
            "",
            r#"abilities: { "a": (steps: Wait(Millis(200))) }"#,
            "found `Millis`",
        ),
        (
            "",
            r#"effects: { "e": (damage: Percent(10)) }"#,
            "found `Percent`",
        ),
        (
            "",
            r#"abilities: { "a": (steps: Forever2([Wait(1)])) }"#,
            "unknown step",
        ),
        (
            "Pack",
            r#"effects: { "e": (duration: 1, stacking: Refresh) }"#,
            "found `Refresh`",
        ),
        (
            "Pack",
            r#"abilities: { "a": (steps: Lop([Wait(1)])) }"#,
            "did you mean `Loop`",
        ),
        (
            "Pack",
            r#"abilities: { "a": (steps: Loop(Scop(steps: Wait(1)))) }"#,
            "did you mean `Scope`",
        ),
    ] {
        let text = format!(r#"{root}(attributes: {{ "hp": 1 }}, vital: "hp", {definition})"#);
        let error = only_error(&[("a.ron", &text)]);
        assert!(error.contains(words), "{error}");
    }
}
