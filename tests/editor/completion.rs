//! What is offered at the cursor.

use serde_json::json;

use crate::support::{CORE, Editor, ability, bytes_in, labels};

/// Asserts that each of `offered` is, and none of `absent`.
#[track_caller]
fn expect(editor: &mut Editor, name: &str, marked: &str, offered: &[&str], absent: &[&str]) {
    let answer = editor.ask("completion", name, marked, json!({})).unwrap();
    let found = labels(&answer["items"], "label");
    let has = |label: &&str| found.iter().any(|found| found == label);
    assert!(
        offered.iter().all(has) && !absent.iter().any(has),
        "{marked}: {found:?}"
    );
}

/// The fields of an ability, what is offered in them, and what is not.
const IN_AN_ABILITY: &[(&str, &[&str], &[&str])] = &[
    ("‸", &["steps", "cooldown"], &["Wait", "duration"]),
    ("cooldown: 1, co‸", &["cost"], &["cooldown"]),
    ("mode: ‸", &["Toggle", "WhileHeld"], &["steps", "Wait"]),
    ("survives_death: ‸", &["true", "false"], &["steps"]),
    (
        "steps: [Wait(1), ‸]",
        &["Damage", "Repeat"],
        &["Select", "cooldown"],
    ),
    ("steps: Da‸", &["Damage"], &["cooldown"]),
    ("steps: If(when: true, then: [‸])", &["Damage"], &["else"]),
    ("steps: Damage(‸)", &["amount", "tags"], &["Wait"]),
    ("steps: Damage(amount: 1, ‸)", &["tags"], &["amount"]),
    ("steps: Damage(1, ‸)", &[], &["tags"]),
    ("steps: Target(‸)", &["Radius", "with"], &["Wait"]),
    (
        "steps: Target(Radius(radius: 1, teams: [‸]))",
        &["Hostile"],
        &["radius"],
    ),
    ("steps: Apply(\"‸\")", &["burn"], &["orc", "health"]),
    ("steps: Apply(effect: ‸)", &["burn"], &["to"]),
    (
        "steps: Apply(effect: \"burn\", with: {\"‸\"})",
        &["heat"],
        &["health"],
    ),
    (
        "steps: Montage(play: \"swing\", on: {\"‸\": []})",
        &["contact"],
        &["State"],
    ),
    (
        "tags: [\"State.‸\"]",
        &["State.Stunned", "State", "Combat.Dealt"],
        &["burn"],
    ),
    ("cost: {\"‸\": 1}", &["health"], &["burn"]),
    ("input: Some(\"‸\")", &["attack"], &["burn"]),
    (
        "vars: {\"count\": 0}, steps: Damage(\"2 * ‸\")",
        &["count", "armor", "half", "level", "min"],
        &["heat", "burn"],
    ),
    (
        "when: \"target.‸\"",
        &["health", "position"],
        &["level_", "min"],
    ),
    ("when: \"hit.‸\"", &["amount", "dealt"], &["health"]),
    ("when: \"alive(key.‸)\"", &["enemy"], &["health"]),
    ("when: \"has(‸)\"", &["State.Stunned", "target"], &["burn"]),
    (
        "when: \"not has(target, State.‸)\"",
        &["State.Stunned"],
        &["target"],
    ),
    (
        "when: \"max(1, stacks(target, '‸')) > 1\"",
        &["burn"],
        &["State"],
    ),
    ("cooldown: \"curve(‸)\"", &["growth"], &["burn"]),
    ("when: \"running(‸)\"", &["target"], &["burn"]),
    ("when: \"running(event.‸)\"", &["ability"], &["health"]),
    ("meta: {\"icon\": \"‸\"}", &[], &["health"]),
    ("input: \"attack\"‸", &[], &["attack", "steps"]),
    ("/* ‸ */", &[], &["steps"]),
];

#[test]
fn the_schema_says_what_is_offered() {
    let mut editor = Editor::with_core();
    for (fields, offered, absent) in IN_AN_ABILITY {
        expect(&mut editor, "a.ron", &ability(fields), offered, absent);
    }
    expect(
        &mut editor,
        "a.ron",
        "(tags: [], ‸)",
        &["effects", "extensions"],
        &["tags"],
    );
    expect(
        &mut editor,
        "a.ron",
        r#"(trees: {"t": Select([‸])})"#,
        &["Sequence"],
        &["Damage"],
    );
    expect(
        &mut editor,
        "a.ron",
        r#"(include: "‸")"#,
        &["core.ron"],
        &[],
    );
}

#[test]
fn the_same_is_offered_when_nothing_after_the_cursor_is_typed() {
    let mut editor = Editor::with_core();
    for (fields, offered, absent) in IN_AN_ABILITY {
        let (before, _) = fields.split_once('‸').unwrap();
        let start = format!("(abilities: {{\n \"hit\": ({before}‸");
        expect(&mut editor, "a.ron", &start, offered, absent);
        let followed = format!("{start}\n \"next\": (steps: Wait(1)),\n}})");
        expect(&mut editor, "a.ron", &followed, offered, absent);
    }
}

#[test]
fn an_unclosed_bracket_or_quote_further_up_hides_nothing() {
    let mut editor = Editor::with_core();
    for broken in [
        "(steps: [Wait(1),",
        "(steps: Apply(\"bu),",
        "(steps: Wait(1))),",
        "(cost: {\"health\": 1",
    ] {
        let text = format!(
            "(abilities: {{\n \"first\": {broken}\n }},\n effects: {{\n \"e\": (duration: 1, ‸) }})"
        );
        expect(&mut editor, "a.ron", &text, &["period"], &["steps"]);
    }
}

#[test]
fn an_item_replaces_what_is_typed_and_is_spelt_for_its_place() {
    let mut editor = Editor::new(&[
        ("core.ron", CORE),
        ("more.ron", r#"(effects: {"slow burn": ()})"#),
    ]);
    for (marked, label, result) in [
        (
            "/*🔥*/ tags: \"State.St‸x\"",
            "State.Stunned",
            "/*🔥*/ tags: \"State.Stunned\"",
        ),
        ("tags: Sta‸", "State.Stunned", "tags: \"State.Stunned\""),
        ("cool‸", "cooldown", "cooldown: "),
        ("cool‸: 1", "cooldown", "cooldown: 1"),
        ("steps: Wa‸(1)", "Wait", "steps: Wait(1)"),
        (
            "when: \"self.ar‸ > 1\"",
            "armor",
            "when: \"self.armor > 1\"",
        ),
        (
            "when: \"stacks(sl‸) > 1\"",
            "slow burn",
            "when: \"stacks('slow burn') > 1\"",
        ),
    ] {
        let answer = editor
            .ask("completion", "a.ron", &ability(marked), json!({}))
            .unwrap();
        let mut items = answer["items"].as_array().unwrap().iter();
        let edit = &items.find(|item| item["label"] == label).unwrap()["textEdit"];
        let mut text = editor.text("a.ron");
        text.replace_range(
            bytes_in(&text, &edit["range"]),
            edit["newText"].as_str().unwrap(),
        );
        assert_eq!(text, ability(result));
    }
}

#[test]
fn a_scenario_sees_its_cast_and_only_the_content_that_it_names() {
    let mut editor = Editor::new(&[
        ("core.ron", CORE),
        ("other.ron", r#"(actors: {"elf": ()})"#),
    ]);
    let rows: [(&str, &[&str], &[&str]); 7] = [
        ("‸", &["timeline", "cases"], &["abilities"]),
        (
            "cases: {\"c\": (cast: {\"b\": (actor: \"‸\")})}",
            &["orc"],
            &["elf"],
        ),
        ("timeline: [(0, ‸)]", &["Tap", "Damage"], &["Wait"]),
        (
            "timeline: [(0, Tap(\"bob\", \"attack\"), Tap(\"‸\"))]",
            &["bob"],
            &["attack"],
        ),
        ("timeline: [(0, {\"bob.‸\": 1})]", &["health"], &["bob"]),
        ("events: [Never(‸)]", &["Hit", "Died"], &["Never"]),
        ("events: [Each(Hit, [(‸)])]", &["dealt", "t"], &["rows"]),
    ];
    for (fields, offered, absent) in rows {
        let text = format!(
            r#"(version: 1, content: "core.ron", cast: {{"bob": (actor: "orc")}}, {fields})"#
        );
        expect(&mut editor, "a.scenario.ron", &text, offered, absent);
    }
}

#[test]
fn extensions_tables_and_fragments_are_offered() {
    let more = r#"(
        extensions: [Step("Steal", {"gold": Number}), Function("wealth", {"of": Actor}), TreeTask("Lurk")],
        tables: {"stats": "stats.csv"},
        fragments: {"afflict": (params: ["what"], steps: Apply("$what"))},
    )"#;
    let mut editor = Editor::new(&[
        ("core.ron", CORE),
        ("more.ron", more),
        ("stats.csv", "Name,Speed\nwolf,4\n"),
        (
            "tags.ini",
            "[Tags]\n+GameplayTagList=(Tag=\"From.Unreal\")\n",
        ),
    ]);
    let rows: [(&str, &[&str], &[&str]); 8] = [
        ("steps: [‸]", &["Steal"], &["Lurk", "wealth"]),
        ("steps: Steal(‸)", &["gold"], &[]),
        ("steps: Steal(\"‸\")", &["wealth", "armor"], &["Steal"]),
        ("tags: \"‸\"", &["From.Unreal"], &[]),
        ("cooldown: \"cell(stats, ‸", &["wolf"], &["Speed"]),
        ("cooldown: \"cell(stats, wolf, ‸)\"", &["Speed"], &["wolf"]),
        ("steps: Use(\"afflict\", {\"‸\"})", &["what"], &["heat"]),
        (
            "steps: Use(\"afflict\", {\"what\": \"‸\"})",
            &["burn"],
            &["armor"],
        ),
    ];
    editor.check("a.ron", "()");
    for (fields, offered, absent) in rows {
        expect(&mut editor, "a.ron", &ability(fields), offered, absent);
    }
    let fragment = r#"(fragments: {"f": (params: ["power"], steps: Damage("1 + $‸"))})"#;
    expect(&mut editor, "a.ron", fragment, &["power"], &["what"]);
}
