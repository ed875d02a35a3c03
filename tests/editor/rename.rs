//! Renaming, and the offer to write the old name down.

use std::collections::BTreeMap;

use hecs_gas::scenario::Scenario;
use hecs_gas::{Content, Registry};
use lsp_server::{Message, Response};
use serde_json::{Value, json};

use crate::support::{CORE, Editor, ability, labels, position_in, shipped};

/// Renames what the cursor is on in `piece`, which is some of a file's text.
fn rename(editor: &mut Editor, file: &str, piece: &str, new: &str) -> Result<(), String> {
    let marked = editor.marked(file, piece);
    let edit = editor.ask("rename", file, &marked, json!({ "newName": new }))?;
    editor.apply(&edit);
    Ok(())
}

fn request_from_server(editor: &mut Editor, method: &str) -> lsp_server::Request {
    editor.client.wait_for(|message| match message {
        Message::Request(request) if request.method == method => Some(request.clone()),
        _ => None,
    })
}

fn accept_offer(editor: &mut Editor) {
    let question = request_from_server(editor, "window/showMessageRequest");
    editor.client.send(Response::new_ok(
        question.id,
        &question.params["actions"][0],
    ));
    let edit = request_from_server(editor, "workspace/applyEdit");
    editor.apply(&edit.params["edit"]);
}

fn load(editor: &Editor) -> Content {
    editor.save_all();
    Content::load(editor.path(""), &Registry::new()).unwrap()
}

#[test]
fn a_name_changes_wherever_it_is_meant_and_is_spelt_for_each_place() {
    let user = ability(
        r#"/*🔥*/ when: "stacks(burn) + stacks('burn') > 0", steps: Remove("Burn") /* burn */"#,
    );
    let mut editor = Editor::new(&[("core.ron", CORE), ("a.ron", &user)]);
    rename(&mut editor, "a.ron", "Remove(\"B‸urn", "slow brûlure").unwrap();
    let expected = r#"/*🔥*/ when: "stacks('slow brûlure') + stacks('slow brûlure') > 0", steps: Remove("slow brûlure") /* burn */"#;
    assert_eq!(editor.text("a.ron"), ability(expected));
    assert_eq!(
        editor.text("core.ron"),
        CORE.replace("\"burn\"", "\"slow brûlure\"")
    );
}

#[test]
fn a_description_follows_a_rename_and_the_games_own_meta_does_not() {
    let fields = |value: &str, attribute: &str| {
        format!(
            r#"values: {{"{value}": 1}}, cost: {{"{attribute}": "{value}"}}, meta: {{"icon": "health"}},
            description: "{{{{power}}}}: {{{value}:1}} power for {{cost.{attribute}}} health""#
        )
    };
    let mut editor = Editor::new(&[
        ("core.ron", CORE),
        ("a.ron", &ability(&fields("power", "health"))),
    ]);
    rename(&mut editor, "a.ron", "\"po‸wer", "might").unwrap();
    rename(&mut editor, "a.ron", "\"hea‸lth", "life").unwrap();
    assert_eq!(editor.text("a.ron"), ability(&fields("might", "life")));
}

#[test]
fn a_rename_that_cannot_be_whole_is_refused_with_its_reason() {
    let more = r#"(tables: {"stats": "stats.csv"},
        actors: {"wolf": (speed: "own_cell(stats, Speed) - armor")},
        abilities: {"a": (vars: {"n": 1}, steps: Damage("n + armor"), on: "Combat.Dealt")})"#;
    let mut editor = Editor::new(&[
        ("core.ron", CORE),
        ("more.ron", more),
        ("stats.csv", "Name,Speed\nwolf,4\n"),
    ]);
    for (piece, new, reason) in [
        (
            "ar‸mor",
            "Health",
            "the attribute `Health` already exists, at core.ron:4",
        ),
        (
            "ar‸mor",
            "n",
            "the variable `n` already exists, at more.ron:3",
        ),
        ("ar‸mor", "body armor", "where a name must be one word"),
        ("ar‸mor", "", "a name has from 1 to"),
        ("\"wo‸lf", "hound", "the rename would break more.ron:2"),
        ("Combat.De‸alt", "Mine", "`Combat.Dealt` is built in"),
        (
            "Dam‸age",
            "Harm",
            "there is nothing here that content defines",
        ),
    ] {
        let refusal = rename(&mut editor, "more.ron", piece, new).unwrap_err();
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[test]
fn a_member_of_the_cast_and_the_actor_that_it_is_called_after_part_ways() {
    let scenario = |cast: &str, spawn: &str, member: &str| {
        format!(
            r#"(version: 1, content: "core.ron", cases: {{
            "a": (cast: {{{cast}}}, timeline: [(0, {{"{member}.health": 100}})]),
            "b": (timeline: [(0, Spawn({spawn}))])}})"#
        )
    };
    let before = scenario(r#""orc": (at: (1, 0))"#, r#""orc""#, "orc");
    let files = [("core.ron", CORE), ("a.scenario.ron", &before)];
    let mut editor = Editor::new(&files);
    rename(&mut editor, "core.ron", "\"o‸rc\"", "ogre").unwrap();
    let expected = scenario(
        r#""orc": (actor: "ogre", at: (1, 0))"#,
        r#""orc", (actor: "ogre")"#,
        "orc",
    );
    assert_eq!(editor.text("a.scenario.ron"), expected);

    let mut editor = Editor::new(&files);
    rename(&mut editor, "a.scenario.ron", "o‸rc.health", "bob").unwrap();
    let expected = scenario(
        r#""bob": (actor: "orc", at: (1, 0))"#,
        r#""bob", (actor: "orc")"#,
        "bob",
    );
    assert_eq!(editor.text("a.scenario.ron"), expected);
}

#[test]
fn accepting_the_offer_makes_the_old_name_find_each_kind_of_definition() {
    let more = r#"(projectiles: {"arrow": (20)}, trees: {"idle": Forever})"#;
    let mut editor = Editor::new(&[("core.ron", CORE), ("more.ron", more)]);
    for (file, piece, new) in [
        ("core.ron", "\"bu‸rn", "blaze"),
        ("core.ron", "\"bl‸aze", "fire"),
        ("core.ron", "\"ar‸mor", "guard"),
        ("core.ron", "\"at‸tack", "strike"),
        ("core.ron", "\"en‸emy", "foe"),
        ("core.ron", "\"he‸at", "warmth"),
        ("core.ron", "\"State.St‸unned", "State.Dazed"),
        ("more.ron", "\"ar‸row", "bolt"),
        ("more.ron", "\"id‸le", "rest"),
    ] {
        rename(&mut editor, file, piece, new).unwrap();
        accept_offer(&mut editor);
    }
    let content = load(&editor);
    assert_eq!(content.name(content.effect("burn").unwrap()), "fire");
    assert_eq!(content.name(content.effect("blaze").unwrap()), "fire");
    assert_eq!(content.name(content.attribute("armor").unwrap()), "guard");
    assert_eq!(content.name(content.input("attack").unwrap()), "strike");
    assert_eq!(content.name(content.key("enemy").unwrap()), "foe");
    assert_eq!(
        content.name(content.tag("State.Stunned").unwrap()),
        "State.Dazed"
    );
    assert_eq!(content.name(content.template("arrow").unwrap()), "bolt");
    assert_eq!(content.name(content.tree("idle").unwrap()), "rest");
    assert!(
        editor
            .text("core.ron")
            .contains(r#"vars_renamed_from: { "warmth": "heat" }"#)
    );
}

#[test]
fn a_tag_takes_its_descendants_along_and_the_offer_stays_as_a_quick_fix() {
    let user = ability(r#"blocked_by: "Damage", when: "has(Damage.Cold)""#);
    let mut editor = Editor::new(&[
        ("core.ron", CORE),
        ("a.ron", &user),
        ("tags.csv", "Tag\nDamage.Cold\n"),
    ]);
    rename(&mut editor, "a.ron", "\"Dam‸age\"", "Harm").unwrap();
    assert_eq!(editor.text("a.ron"), user.replace("Damage", "Harm"));
    assert_eq!(editor.text("tags.csv"), "Tag\nHarm.Cold\n");

    let marked = editor.marked("a.ron", "\"Ha‸rm\"");
    let actions = editor
        .ask("codeAction", "a.ron", &marked, json!({}))
        .unwrap();
    assert_eq!(labels(&actions, "title"), ["Add `Damage` to `redirects`"]);
    editor.apply(&actions[0]["edit"]);
    assert_eq!(
        editor.ask("codeAction", "a.ron", &marked, json!({})),
        Ok(json!([]))
    );
    let content = load(&editor);
    assert_eq!(content.name(content.tag("Damage").unwrap()), "Harm");
    assert_eq!(
        content.name(content.tag("Damage.Cold").unwrap()),
        "Harm.Cold"
    );
    assert_eq!(
        content.name(content.tag("Damage.Fire").unwrap()),
        "Harm.Fire"
    );
}

/// The entries of a file's outline that define a name.
fn definitions(editor: &mut Editor, file: &str) -> Vec<Value> {
    let outline = editor
        .ask_at("documentSymbol", file, position_in("", 0), json!({}))
        .unwrap();
    let sections = outline.as_array().unwrap().iter();
    let defining =
        sections.filter(|section| section["name"] != "cases" && section["name"] != "tag_rules");
    defining
        .flat_map(|section| section["children"].as_array().unwrap().clone())
        .collect()
}

/// Adds a rename's edits to those of others, except where one of them has the place already.
fn merge(changes: &mut BTreeMap<String, Vec<Value>>, rename: &Value) {
    for (uri, edits) in rename["changes"].as_object().unwrap() {
        let merged = changes.entry(uri.clone()).or_default();
        for edit in edits.as_array().unwrap() {
            if merged.iter().all(|other| other["range"] != edit["range"]) {
                merged.push(edit.clone());
            }
        }
    }
}

/// Nothing but the compiler and the scenarios can say that every mention has been found.
#[test]
fn the_starter_content_passes_its_scenarios_with_every_definition_renamed() {
    let mut files = shipped();
    files.retain(|(name, _)| !name.contains(['/', '\\']));
    let mut editor = Editor::new(&files);
    let mut count = 0;
    // Renaming an actor may edit a cast, so the scenarios' own names wait for a second round.
    for of_scenarios in [false, true] {
        let mut changes: BTreeMap<String, Vec<Value>> = BTreeMap::new();
        let is_due =
            |name: &str| name.ends_with(".ron") && name.ends_with(".scenario.ron") == of_scenarios;
        for (file, _) in files.iter().filter(|(name, _)| is_due(name)) {
            for symbol in definitions(&mut editor, file) {
                let new = format!("{}_2", symbol["name"].as_str().unwrap());
                let position = symbol["selectionRange"]["start"].clone();
                match editor.ask_at("rename", file, position, json!({ "newName": new })) {
                    Ok(edit) => merge(&mut changes, &edit),
                    Err(why) => assert!(why.ends_with("is built in"), "{file}: {new}: {why}"),
                }
                count += 1;
            }
        }
        editor.apply(&json!({ "changes": changes }));
    }
    assert!(count > 100, "{count}");
    assert_eq!(load(&editor).warnings(), []);
    for (file, _) in files
        .iter()
        .filter(|(name, _)| name.ends_with(".scenario.ron"))
    {
        for case in Scenario::load(editor.path(file), &Registry::new())
            .unwrap()
            .cases()
        {
            let outcome = case.run();
            assert!(outcome.passed(), "{outcome}");
        }
    }
}
