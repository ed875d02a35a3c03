//! Errors and warnings, and their quick fixes.

use std::fs;

use serde_json::{Value, json};

use crate::support::{CORE, Editor, ability, bytes_in, labels, position_in};

#[test]
fn files_that_are_not_open_are_reported_and_follow_an_unsaved_edit() {
    let user = ability(r#"steps: Apply("freeze", "self")"#);
    let scenario =
        r#"(version: 1, content: "core.ron", cast: {"a": (actor: "orc", effects: "freeze")})"#;
    let mut editor = Editor::new(&[
        ("core.ron", CORE),
        ("sub/user.ron", &user),
        ("a.scenario.ron", scenario),
    ]);
    for name in ["sub/user.ron", "a.scenario.ron"] {
        assert_eq!(editor.next_messages(name), ["unknown effect `freeze`"]);
    }
    editor.set(
        "core.ron",
        &CORE.replace("effects: {", r#"effects: { "freeze": (duration: 1),"#),
    );
    for name in ["sub/user.ron", "a.scenario.ron"] {
        assert_eq!(editor.next_messages(name), [""; 0]);
    }
    let closed = json!({ "textDocument": { "uri": editor.uri("core.ron") } });
    editor.client.notify("textDocument/didClose", closed);
    assert_eq!(
        editor.next_messages("sub/user.ron"),
        ["unknown effect `freeze`"]
    );
}

#[test]
fn a_file_that_is_written_or_removed_behind_the_editors_back_is_noticed() {
    let mut editor = Editor::new(&[
        ("core.ron", CORE),
        ("user.ron", &ability(r#"tags: "Late""#)),
    ]);
    assert_eq!(editor.next_messages("user.ron"), ["unknown tag `Late`"]);
    fs::write(editor.path("tags.csv"), "Tag\nLate\n").unwrap();
    assert_eq!(editor.next_messages("user.ron"), [""; 0]);
    fs::remove_file(editor.path("tags.csv")).unwrap();
    assert_eq!(editor.next_messages("user.ron"), ["unknown tag `Late`"]);
}

#[test]
fn a_warning_is_a_warning_and_is_not_repeated_for_each_scenario() {
    let scenario = r#"(version: 1, content: ".")"#;
    let mut editor = Editor::new(&[("core.ron", CORE), ("a.scenario.ron", scenario)]);
    let found = editor.check("new.ron", &ability(r#"steps: Set("unread", 1)"#));
    assert_eq!(
        Vec::from_iter(found.iter().map(|found| &found["severity"])),
        [2]
    );
}

#[test]
fn places_are_right_after_accents_emoji_a_byte_order_mark_and_any_line_end() {
    let mut editor = Editor::with_core();
    for text in [
        "(abilities: { \"épée🔥e\u{301}\": (steps: Wait(\"1 + armr\")) })",
        "\u{FEFF}(abilities: { \"🔥\": (steps: Wait(\"armr\")) })",
        "(\r\n// 🔥\r\nabilities: { \"🔥🔥\": (steps: Wait(\"\\t1 +\\u{20}armr\")) })",
    ] {
        let found = editor.check("a.ron", text);
        assert_eq!(&text[bytes_in(text, &found[0]["range"])], "armr", "{text}");
    }
}

#[test]
fn a_change_to_part_of_a_file_counts_in_utf16() {
    let mut editor = Editor::with_core();
    let text = "(abilities: { \"🔥é\": (steps: Wiat(1)) })";
    assert_eq!(editor.check("a.ron", text).len(), 1);
    let start = text.find("Wiat").unwrap();
    let range = json!({ "start": position_in(text, start), "end": position_in(text, start + 4) });
    let uri = editor.uri("a.ron");
    let changes = json!([{ "range": range, "text": "Wait" }]);
    let params =
        json!({ "textDocument": { "uri": uri, "version": 99 }, "contentChanges": changes });
    editor.client.notify("textDocument/didChange", params);
    assert_eq!(editor.client.findings(&uri, Some(99)), [Value::Null; 0]);
}

#[test]
fn each_did_you_mean_is_a_fix_that_mends_the_file() {
    let mut editor = Editor::with_core();
    for (wrong, right) in [
        ("steps: Wiat(1)", "steps: Wait(1)"),
        ("cooldwn: 1", "cooldown: 1"),
        (
            "mode: Togle, input: \"attack\"",
            "mode: Toggle, input: \"attack\"",
        ),
        ("tags: \"Stunned\"", "tags: \"State.Stunned\""),
        (
            "steps: Damage(amount: 1, tgs: [])",
            "steps: Damage(amount: 1, tags: [])",
        ),
        ("when: \"target.helth > 1\"", "when: \"target.health > 1\""),
        (
            "when: \"has(State.Burnin)\"",
            "when: \"has(State.Burning)\"",
        ),
        (
            "when: \"has('State.Burnin')\"",
            "when: \"has('State.Burning')\"",
        ),
        ("when: \"alive(enemy)\"", "when: \"alive(key.enemy)\""),
        ("cooldown: \"flor(2)\"", "cooldown: \"floor(2)\""),
        (
            "values: {\"valu2\": 1}, cooldown: \"value(valu)\"",
            "values: {\"valu2\": 1}, cooldown: \"value(valu2)\"",
        ),
    ] {
        let found = editor.check("a.ron", &ability(wrong));
        let start = found[0]["range"]["start"].clone();
        let actions = editor
            .ask_at("codeAction", "a.ron", start, json!({}))
            .unwrap();
        assert!(actions[0].is_object(), "{wrong}: {found:?}");
        editor.apply(&actions[0]["edit"]);
        assert_eq!(editor.text("a.ron"), ability(right));
    }
}

#[test]
fn declared_extensions_are_checked_without_the_games_code() {
    let declared = r#"(extensions: [Step("Steal", {"gold": Number})])"#;
    let mut editor = Editor::new(&[("declared.ron", declared)]);
    assert_eq!(
        editor.check("a.ron", &ability("steps: Steal(1)")),
        [Value::Null; 0]
    );
    let found = editor.check("a.ron", &ability("steps: Steal"));
    assert_eq!(labels(&found.into(), "message"), ["`Steal` needs `gold`"]);
}

#[test]
fn in_a_games_repository_only_its_content_is_loaded() {
    let mut editor = Editor::new(&[
        ("Cargo.toml", ""),
        ("assets/sprites.json", "{}"),
        ("assets/town.ron", "(entities: [], resources: [])"),
        ("assets/combat/rules/core.ron", CORE),
        ("assets/combat/tags.csv", "Tag\nFromTable\n"),
        ("assets/combat/skills/a.ron", "(effects: {})"),
        ("target/copy.ron", CORE),
    ]);
    let skill = ability(r#"tags: ["FromTable", "State.Stunned", "Nowhere"]"#);
    let found = editor.check("assets/combat/skills/a.ron", &skill);
    assert_eq!(labels(&found.into(), "message"), ["unknown tag `Nowhere`"]);
    assert_eq!(
        editor.check("assets/town.ron", &editor.text("assets/town.ron")),
        [Value::Null; 0]
    );
}

#[test]
fn a_setting_keeps_two_games_in_one_folder_apart() {
    let files = [("one/core.ron", CORE), ("two/core.ron", CORE)];
    assert!(!Editor::new(&files).check("two/core.ron", CORE).is_empty());
    let mut editor = Editor::with_options(&files, json!({ "content": ["one", "two", "three"] }));
    assert!(editor.next_messages("three")[0].ends_with("three` does not exist"));
    assert_eq!(editor.check("two/core.ron", CORE), [Value::Null; 0]);
}
