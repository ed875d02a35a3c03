use hecs_gas::scenario::Scenario;
use hecs_gas::{Content, EffectId, EffectSpec, Pose, Registry, Simulation, Sources, Time, Type};

use crate::{clean, only_error};

const COMPOSED: &str = "\u{E9}";
const DECOMPOSED: &str = "e\u{301}";

/// Content in which `1` and `2` after a `~` stand for the two forms, and then the other way round.
fn both_ways(text: &str) -> [String; 2] {
    [[COMPOSED, DECOMPOSED], [DECOMPOSED, COMPOSED]]
        .map(|[first, second]| text.replace("~1", first).replace("~2", second))
}

#[test]
fn a_tag_is_one_tag_and_one_parent_in_either_form() {
    for text in both_ways(r#"(tags: ["~1tat.Gel~1", "~2tat.Gel~2", "~2tat.Feu", "~1tat.Z", "f"])"#)
    {
        let content = clean(&[("a.ron", &text)]);
        assert_eq!(content.declared_tags().count(), 4);
        let tag = |name: &str| content.tag(name).unwrap();
        let parent = tag("\u{C9}TAT");
        assert_eq!(parent, tag("E\u{301}tat"));
        let children = content
            .declared_tags()
            .filter(|&child| content.tag_is_a(child, parent));
        assert_eq!(children.count(), 3);
    }
}

#[test]
fn defining_a_name_in_both_forms_is_defining_it_twice() {
    for text in [
        r#"(effects: { "gel~1": (), "gelz": (), "gel~2": () })"#,
        r#"(actors: { "~1": (), "f": () }, zones: { "~2": (area: Radius(1)) })"#,
    ] {
        for text in both_ways(text) {
            assert!(only_error(&[("a.ron", &text)]).contains("already"));
        }
    }
}

#[test]
fn names_ids_and_the_hash_stay_as_the_release_gave_them() {
    let content =
        Content::from_ron("(effects: { \"e\u{301}clat\": (), \"feu\": (), \"\u{E2}me\": () })")
            .unwrap();
    let names: Vec<_> = content
        .ids::<EffectId>()
        .map(|id| content.name(id))
        .collect();
    assert_eq!(names, ["e\u{301}clat", "feu", "\u{E2}me"]);
    assert_eq!(content.hash(), 12_509_619_762_451_202_069);
}

/// Every kind of name is declared in one form and used in the other.
const GAME: &str = r#"(
    tags: ["Gel~1"],
    inputs: ["~1lan", "~2lan"],
    teams: { "f~1es": (friendly: ["f~2es"]) },
    keys: { "cl~1": Number },
    attributes: { "sant~1": (max: 1000), "c~1l~1rit~1": 100 },
    vital: "sant~2",
    curves: { "mont~1e": { 1: 1 } },
    montages: { "vol~1e": (sections: [
        (name: "d~1but", length: 0.1, next: "arriv~2e"),
        (name: "arriv~1e", length: 0.2, notifies: [(at: 0.1, name: "touch~1")]),
    ]) },
    fragments: { "bless~1": (params: ["d~1g", "id~1e"], steps: [Damage("$d~2g", "self"), Damage("$id~2e * 2", "self")]) },
    effects: {
        "gel~1": (
            params: ["degr~1"],
            duration: 9,
            grants: ["Gel~2"],
            modifiers: [Add("c~2l~1rit~2", "-degr~2", "l~1ger"), Add("c~1l~1rit~1", -1, "l~2ger")],
        ),
    },
    abilities: {
        "~1p~1e": (
            input: "~2lan",
            cooldown: (seconds: 5, group: "m~1l~1e"),
            vars: { "dur~1e": 0 },
            steps: [
                Set("dur~2e", "10 * curve(mont~2e) + key.cl~2"),
                Apply("gel~2", "self", { "degr~2": "dur~1e" }),
                Montage(play: "vol~2e", section: "d~2but", on: {
                    "touch~2": Use("bless~2", { "d~2g": 1, "id~2e": "if(has(Gel~2), moiti~2(4), 0)" }),
                }),
                R~2veil(dur~2e: 7),
                ResetCooldown("m~2l~2e"),
            ],
        ),
    },
    actors: { "a~1rien": (team: "f~2es", abilities: ["~2p~2e"]), "f~1e": (extends: "a~2rien") },
)"#;

const SCENARIO: &str = r#"(
    version: 1,
    content: "game.ron",
    cast: { "zo~1": (actor: "f~2e", keys: { "cl~2": 10 }) },
    timeline: [(0, Tap("zo~2", "~1lan")), (1, { "zo~2.sant~2": 995, "zo~1.c~2l~2rit~2": 80 })],
    events: [Count(TagAdded(actor: "zo~2", tag: "Gel~2"), 1), Count(AbilityActivated(ability: "~2p~1e"), 1)],
)"#;

#[test]
fn every_kind_of_name_is_found_by_its_other_form() {
    let steps = both_ways("R~1veil dur~1e moiti~1");
    for ((game, scenario), names) in both_ways(GAME)
        .into_iter()
        .zip(both_ways(SCENARIO))
        .zip(steps)
    {
        let names: Vec<&str> = names.split(' ').collect();
        let registry = Registry::new()
            .step(names[0], &[(names[1], Type::Number)], |_| {})
            .function(names[2], &[("of", Type::Number)], Type::Number, |call| {
                call.number(0) / 2.0
            });
        let sources = Sources::new()
            .with("game.ron", game)
            .with("s.scenario.ron", scenario);
        let outcome = Scenario::from_sources(&sources, "s.scenario.ron", &registry)
            .unwrap()
            .run();
        assert!(outcome.passed(), "{outcome}");
    }
}

#[test]
fn a_game_may_use_either_form_and_a_save_loads_into_the_other() {
    let text = r#"(
        attributes: { "sant~1": (max: 100) },
        vital: "sant~1",
        effects: { "gel~1": (params: ["degr~1"], duration: 9, period: 1, damage: "degr~1") },
        abilities: { "~1p~1e": (vars: { "dur~1e": 7 }, steps: [Wait(1), Damage("dur~1e", "self")]) },
        actors: { "f~1e": (abilities: ["~1p~1e"]) },
    )"#;
    let [composed, decomposed] = both_ways(text).map(|text| Content::from_ron(&text).unwrap());
    let mut sim = Simulation::new(composed.clone(), ());
    let fairy = sim.spawn("fe\u{301}e", Pose::default()).unwrap();
    let frost = EffectSpec::new(composed.effect("gele\u{301}").unwrap()).set("degre\u{301}", 10.0);
    sim.edit().apply_spec(fairy, &frost).unwrap();
    sim.edit()
        .activate(fairy, composed.ability("e\u{301}p\u{E9}e").unwrap())
        .unwrap();

    let mut loaded = Simulation::new(decomposed.clone(), ());
    loaded.load(&sim.save()).unwrap();
    loaded.step_by(Time::from_secs(2.0));
    let fairy = loaded.view().entities()[0];
    let health = decomposed.attribute("sant\u{E9}").unwrap();
    assert_eq!(loaded.view().attribute(fairy, health), Some(73.0));
}
