//! Help under the cursor.

use serde_json::json;

use crate::support::{CORE, Editor, ability};

fn page(editor: &mut Editor, marked: &str) -> String {
    let answer = editor.ask("hover", "a.ron", marked, json!({})).unwrap();
    answer["contents"]["value"]
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

#[test]
fn it_gives_help_defaults_and_values_by_level() {
    let declared = r#"(extensions: [Step("Steal", {"gold": Number}, "Takes <gold>.")])"#;
    let table = "Name,1,3\nSharp,5,6\n";
    let mut editor = Editor::new(&[
        ("core.ron", CORE),
        ("declared.ron", declared),
        ("blades.csv", table),
    ]);
    let rows: &[(&str, &[&str])] = &[
        (
            "inst‸ancing: Restart",
            &["One | Restart | PerExecution", "Default: `One`."],
        ),
        (
            "steps: Wa‸it(1)",
            &["Wait(seconds)", "`seconds`: ", "Required."],
        ),
        ("steps: Damage(1, \"se‸lf\")", &["self: Actor"]),
        ("steps: Dash(3, 0.‸5)", &["seconds: number from 0"]),
        (
            "steps: Ste‸al(1)",
            &["Steal(gold: Number)", "Takes \\<gold\\>."],
        ),
        (
            "when: \"h‸as(State)\"",
            &["has(actor?, tag) -> Bool", "Whether it owns a tag"],
        ),
        (
            "when: \"hit.dea‸lt > 0\"",
            &["How far the attribute moved."],
        ),
        (
            "steps: Apply(\"bu‸rn\")",
            &[
                "effect **burn**, in core.ron:11",
                "Sets its bearer alight.",
                "| duration | 2 | 3 | 5 |",
            ],
        ),
        (
            "cooldown: \"by_le‸vel(12, 10, 8)\"",
            &["| Level | 1 | 2 | 3 |\n", "| 12 | 10 | 8 |"],
        ),
        (
            "cool‸down: \"half * curve(growth)\"",
            &["| cooldown | 5 | 7.5 | 10 | 12.5 | 15 |"],
        ),
        (
            "cooldown: \"armor + curve(gro‸wth)\"",
            &["| growth | 10 | 15 | 20 | 25 | 30 |"],
        ),
        ("cooldown: \"armor * cur‸ve(Sharp)\"", &["| 5 | 5.5 | 6 |"]),
        (
            "cooldown: \"2 *‸ level\"",
            &["| 2 | 4 | 6 | 8 | 10 | 20 | 40 |"],
        ),
        (
            "cooldown: \"armor * ha‸lf\"",
            &["constant **half**", "half = 0.5"],
        ),
    ];
    for (fields, pieces) in rows {
        let page = page(&mut editor, &ability(fields));
        assert!(
            pieces.iter().all(|piece| page.contains(piece)),
            "{fields}:\n{page}"
        );
    }
}

#[test]
fn what_depends_on_the_fight_is_given_no_values() {
    let mut editor = Editor::with_core();
    for expression in [
        "level *‸ armor",
        "if(level > 2,‸ time, 1)",
        "level +‸ random(1, 2)",
    ] {
        let page = page(
            &mut editor,
            &ability(&format!("cooldown: \"{expression}\"")),
        );
        assert!(
            page.contains("cooldown:") && !page.contains("Level"),
            "{page}"
        );
    }
}

#[test]
fn values_follow_an_unsaved_edit_at_once() {
    let mut editor = Editor::with_core();
    let marked = ability("cooldown: \"curve(gro‸wth)\"");
    assert!(page(&mut editor, &marked).contains("| 30 |"));
    editor.set("core.ron", &CORE.replace("5: 30", "5: 50"));
    assert!(page(&mut editor, &marked).contains("| 50 |"));
}
