//! A scenario's mistakes are located, and all found at once.

use hecs_gas::scenario::Scenario;
use hecs_gas::{Registry, Sources};

use crate::support::{GAME, from_text, try_load};

/// The fields, with `§` at the mistake, and part of the message.
#[rustfmt::skip]
const MISTAKES: &[(&str, &str)] = &[
    ("§timelin: []", "did you mean `timeline`?"),
    ("rate: §0", "from 1 to 100000"),
    ("seed: §1.5", "a whole number"),
    ("length: §1e9", "from 0 to 86400"),
    ("length: §1, timeline: [(2,)]", "ends at 1.000 s, but speaks of 2.000 s"),
    ("stop: §LastTeam", "needs a `length`"),
    ("winner: §\"rde\"", "did you mean `red`?"),
    ("arena: (pillars: [§((0, 0), 0)])", "the radius is 0"),
    ("arena: (size: §20)", "two numbers"),
    ("arena: (walls: [§(from: (0, 0))])", "needs `to`"),
    ("define: (include: §\"game.ron\")", "under the scenario's `content`"),
    ("define: (abilities: {\"x\": (steps: [§Wiat(1)])})", "did you mean `Wait`?"),
    (r#"cases: {"a": (cast: {§"target": (actor: "knight")})}"#, "means something else"),
    (r#"cases: {"a": (cast: {§"big orc": (actor: "knight")})}"#, "must be one word"),
    (r#"cases: {"a": (cast: {§"knigt": ()})}"#, "did you mean `knight`?"),
    (r#"cases: {"a": (cast: {"ann": (owner: §"bob")})}"#, "spawned earlier"),
    (r#"cases: {"a": (cast: {"ann": (§tem: "red")}), "b": ()}"#, "did you mean `team`?"),
    (r#"cases: {"a": (cast: {"ann": (effects: §"ward")})}"#, "needs a value for `power`"),
    (r#"cases: {"a": (cast: {"mark": (effects: §"stun")})}"#, "only an actor"),
    (r#"cases: {"a": (cast: {"ann": (attributes: §{"health": 0})})}"#, "could not be killed"),
    (r#"arena: (size: (9, 9)), cases: {"a": (cast: {"ann": (at: §(50, 0))})}"#, "outside the arena"),
    (r#"arena: (pillars: [((5, 5), 1)]), cases: {"a": (cast: {"ann": (at: §(5, 5))})}"#, "inside a pillar"),
    (r#"cases: {"a": (cast: {"ann": (keys: {§"foe": "bob"})})}"#, "unknown key `foe`"),
    (r#"timeline: [(0, Apply("ann", §"jab"))]"#, "`jab` is an ability"),
    (r#"events: [Never(NodeEntered(node: §"hunt"))]"#, "unknown node of a tree"),
    (r#"timeline: [§Tap("ann", "attack")]"#, "starts with its time"),
    (r#"timeline: [(§-1, Confirm("ann"))]"#, "from 0 to"),
    (r#"timeline: [(0, §Pres("ann", "attack"))]"#, "did you mean `Press`?"),
    (r#"timeline: [(0, Press(§"anne", "attack"))]"#, "did you mean `ann`?"),
    (r#"timeline: [(0, Press("ann", §"atack"))]"#, "did you mean `attack`?"),
    (r#"timeline: [(0, §Press("ann"))]"#, "needs `input`"),
    (r#"timeline: [(0, Damage("ann", §-5))]"#, "0 or more"),
    (r#"timeline: [(0, Apply("ann", §"ward"))]"#, "needs a value for `power`"),
    (r#"timeline: [(0, Apply(who: "ann", effect: "stun", values: {§"power": 1}))]"#, "unknown parameter"),
    (r#"timeline: [(0, Teleport("ann", §None))]"#, "a point or a member"),
    (r#"timeline: [(0, Face("ann", §(0, 0)))]"#, "not zero"),
    (r#"timeline: [(0, Spawn(§"ann", (actor: "knight")))]"#, "already called"),
    (r#"timeline: [(1, Snapshot), (0, §Restore)]"#, "needs a `Snapshot`"),
    (r#"timeline: [(0, {"1 + ann.§helth": 1})]"#, "did you mean `health`?"),
    (r#"timeline: [(0, {"§anne.health": 1})]"#, "did you mean `ann`?"),
    (r#"timeline: [(0, {"ann.health": §true})]"#, "expected a number"),
    (r#"timeline: [(0, {"alive(ann)": §1})]"#, "`true` or `false`"),
    (r#"timeline: [(0, {"ann.health": §Between(3, 1)})]"#, "no number is in this range"),
    (r#"events: [§Hit(actor: "ann")]"#, "expected one of Count, Never"),
    (r#"events: [Never(§AbilityActivate)]"#, "did you mean `AbilityActivated`?"),
    (r#"events: [Never(Hit(§delt: 1))]"#, "did you mean `dealt`?"),
    (r#"events: [Never(Hit(actor: §"bbo"))]"#, "did you mean `bob`?"),
    (r#"events: [Never(Hit(ability: §"jap"))]"#, "did you mean `jab`?"),
    (r#"events: [Never(Hit(kind: §"healing"))]"#, "one of \"damage\", \"heal\""),
    (r#"events: [Never(Notify(name: §"swing"))]"#, "unknown section, notify or window"),
    (r#"events: [Never(§Hit(since: 2, until: 1))]"#, "no event can match"),
    (r#"events: [Sum(Hit, §"delt", 1)]"#, "did you mean `dealt`?"),
    (r#"events: [Each(Died, [(§dealt: 1)])]"#, "a row of `Died` has no field"),
    (r#"events: [InOrder(§[])]"#, "at least one pattern"),
];

#[test]
fn each_mistake_is_one_error_at_its_place() {
    let wrong = MISTAKES.iter().filter_map(|&(marked, message)| {
        let column = marked.find('§').unwrap() + 1;
        let error = try_load(&marked.replace('§', "")).err();
        let found: Vec<_> = error.iter().flat_map(|it| it.errors()).collect();
        let is_right = matches!(found[..], [only] if (only.line(), only.column()) == (2, column) && only.message().contains(message));
        (!is_right).then(|| format!("{marked} gave {error:?}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), Vec::<String>::new());
}

#[test]
fn mistakes_are_reported_together() {
    let fields =
        r#"sed: 1, timeline: [(0, Apply("anne", "stnu", "bbo"), {"x": 1})], events: [Never(Dead)]"#;
    assert_eq!(try_load(fields).unwrap_err().errors().count(), 6);
}

#[test]
fn the_version_and_the_content_must_be_given() {
    for (text, message) in [
        (
            "(content: \"game.ron\")",
            "1:1: error: a scenario needs `version: 1`",
        ),
        (
            "(version: 2, novelty: 1)",
            "1:11: error: this file is version 2",
        ),
        ("(version: 1)", "1:1: error: a scenario needs `content`"),
        (
            "(version: 1, content: \"gone.ron\")",
            "1:23: error: `gone.ron` does not exist",
        ),
    ] {
        let error = from_text(text).unwrap_err();
        assert_eq!(error.errors().count(), 1, "{error}");
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn nothing_may_run_for_too_long() {
    for fields in [
        "length: 86400, rate: 1000",
        "timeline: [(0, Step(86400), Step(86400))]",
        "length: 50000, cases: {\"a\": (), \"b\": ()}",
    ] {
        let error = try_load(fields).unwrap_err().to_string();
        assert!(
            error.contains("at most 24 hours and 10000000 steps"),
            "{error}"
        );
    }
}

#[test]
fn only_the_content_that_is_named_is_loaded() {
    let sources = Sources::new()
        .with("game.ron", GAME)
        .with("broken.ron", "(((")
        .with(
            "tests/a.scenario.ron",
            "(version: 1, content: \"../game.ron\")",
        );
    let scenario = Scenario::from_sources(&sources, "tests/a.scenario.ron", &Registry::new());
    assert!(scenario.unwrap().content().ability("jab").is_ok());
}

#[test]
fn no_file_that_is_cut_short_or_has_lost_a_character_panics() {
    let text = r#"(version: 1, define: (attributes: {"hp": 9}, vital: "hp", actors: {"é": ()}), arena: None, cast: {"é": ()},
        timeline: [(0.1, Damage("é", 1), Spawn("b", (actor: "é")), {"é.hp": About(8, 1)})], events: [Each(Hit, [(t: 0.1)])])"#;
    assert!(from_text(text).unwrap().run().passed());
    for (at, letter) in text.char_indices() {
        assert!(from_text(&text[..at]).is_err());
        _ = from_text(&format!(
            "{}{}",
            &text[..at],
            &text[at + letter.len_utf8()..]
        ))
        .map(|it| it.run());
    }
}

#[test]
fn its_own_mistakes_are_found_beside_its_contents() {
    let own = r#"sed: 1, timeline: [(0, Apply("anne", "stnu"), {"ann.helth + bbo.health": 1}, Apply(who: "ann", effect: "e", duration: 1))]"#;
    let count = |define| {
        let error = try_load(&format!("define: ({define}), {own}")).unwrap_err();
        error.errors().count()
    };
    assert_eq!(count(r#"effects: {"e": (duraton: 1)}"#), 6);
    // Any name may have been defined in what was lost.
    assert_eq!(count(r#"efects: {"e": (duration: 1)}"#), 3);
}
