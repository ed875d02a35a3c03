//! Definitions, references and the outline.

use serde_json::json;

use crate::support::{CORE, Editor, ability, labels};

#[test]
fn a_name_leads_to_its_definition() {
    let base = r#"(abilities: {"base": (vars: {"combo": 0}), "other": (vars: {"armor": 0})},
        extensions: [Step("Steal")])"#;
    let table = "Tag\r\nFirst\r\nFrom.Table\r\n";
    let mut editor = Editor::new(&[("core.ron", CORE), ("base.ron", base), ("tags.csv", table)]);
    for (fields, place) in [
        ("steps: Apply(\"BU‸RN\")", "core.ron:11: burn"),
        (
            "steps: Apply(effect: \"burn\", with: {\"he‸at\": 1})",
            "core.ron:11: heat",
        ),
        (
            "when: \"has(target, State.Stu‸nned)\"",
            "core.ron:2: State.Stunned",
        ),
        ("tags: \"Dam‸age\"", "core.ron:2: Damage.Fire"),
        ("tags: \"From.Ta‸ble\"", "tags.csv:3: From.Table"),
        ("cooldown: \"ar‸mor\"", "core.ron:4: armor"),
        ("when: \"alive(self.key.ene‸my)\"", "core.ron:6: enemy"),
        (
            "extends: \"base\", steps: Damage(\"com‸bo\")",
            "base.ron:1: combo",
        ),
        (
            "steps: [Set(\"n\", 1),\nSet(\"n\", 2), Damage(\"‸n\")]",
            "a.ron:1: n",
        ),
        (
            "steps: Montage(play: \"swing\", on: {\"con‸tact\": []})",
            "core.ron:13: contact",
        ),
        ("steps: Ste‸al", "base.ron:2: Steal"),
    ] {
        let found = editor
            .ask("definition", "a.ron", &ability(fields), json!({}))
            .unwrap();
        assert_eq!(editor.places(&found), [place], "{fields}");
    }
    let found = editor
        .ask(
            "definition",
            "a.ron",
            r#"(include: "co‸re.ron")"#,
            json!({}),
        )
        .unwrap();
    assert_eq!(editor.places(&found), ["core.ron:1: "]);
}

#[test]
fn references_cross_files_and_leave_namesakes_alone() {
    let user = r#"(abilities: {
        "burn": (when: "stacks(burn) == 0 and not running(burn)"),
        "a": (steps: Use("afflict", {"what": "Burn"})),
    }, fragments: {"afflict": (params: ["what"], steps: Apply("$what"))})"#;
    let fight =
        r#"(version: 1, content: "core.ron", events: [Never(EffectApplied(effect: "burn"))])"#;
    let apart = r#"(version: 1, define: (effects: {"burn": ()}))"#;
    let files = [
        ("core.ron", CORE),
        ("user.ron", user),
        ("a.scenario.ron", fight),
        ("b.scenario.ron", apart),
    ];
    let mut editor = Editor::new(&files);
    let marked = editor.marked("core.ron", "\"bu‸rn\"");
    let mut places = |with_declaration: bool| {
        let context = json!({ "context": { "includeDeclaration": with_declaration } });
        let found = editor
            .ask("references", "core.ron", &marked, context)
            .unwrap();
        editor.places(&found)
    };
    assert_eq!(
        places(false),
        [
            "a.scenario.ron:1: burn",
            "user.ron:2: burn",
            "user.ron:3: Burn"
        ]
    );
    assert_eq!(places(true).len(), 4);
}

#[test]
fn the_outline_lists_sections_and_their_definitions_even_in_a_broken_file() {
    let mut editor = Editor::with_core();
    let text = "‸(version: 1, tags: [\"A\", \"\"], abilities: {\n\"x\": (steps: [Wait(\n\"y\": (),";
    let outline = editor
        .ask("documentSymbol", "a.ron", text, json!({}))
        .unwrap();
    assert_eq!(labels(&outline, "name"), ["tags", "abilities"]);
    assert_eq!(labels(&outline[0]["children"], "name"), ["A"]);
    assert_eq!(labels(&outline[1]["children"], "name"), ["x", "y"]);

    let found = editor
        .client
        .request("workspace/symbol", json!({ "query": "BURN" }))
        .unwrap();
    assert_eq!(labels(&found, "name"), ["State.Burning", "burn"]);
}

#[test]
fn an_ability_that_a_scenario_expects_leads_to_its_definition() {
    let mut editor = Editor::new(&[("a.ron", ability(""))]);
    let scenario = r#"(version: 1, content: "a.ron", timeline: [(0, {"ability(hit)": "h‸it"})])"#;
    let found = editor
        .ask("definition", "a.scenario.ron", scenario, json!({}))
        .unwrap();
    assert_eq!(editor.places(&found), ["a.ron:1: hit"]);
}
