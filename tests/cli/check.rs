//! `hecs-gas check`.

use serde_json::json;

use crate::support::{Folder, GAME};

#[test]
fn a_mistake_is_shown_as_a_compiler_would() {
    let text = "(\n  abilities: {\"nap\": (steps: [Wiat(1)])},\n)";
    let ran = Folder::new().with("a.ron", text).run(&["check", "a.ron"]);
    let shown = r#"error: unknown step `Wiat`; did you mean `Wait`?
 --> a.ron:2:31
  |
2 |   abilities: {"nap": (steps: [Wiat(1)])},
  |                               ^^^^"#;
    assert!(ran.err.starts_with(shown), "{}", ran.err);
    assert_eq!((ran.code, &*ran.out), (1, "a.ron: 1 error, 0 warnings\n"));
}

#[test]
fn a_place_in_a_very_long_line_keeps_its_column() {
    let text = format!("(tags: [\"火\"], {}oops: 1)", " ".repeat(900));
    let ran = Folder::new().with("a.ron", text).run(&["check", "a.ron"]);
    assert!(ran.err.contains("a.ron:1:915"), "{}", ran.err);
}

#[test]
fn json_lists_the_contents_tags_redirects_and_curves_and_not_a_scenarios() {
    let ini = "+GameplayTagList=(Tag=\"State.Wet\")\n+GameplayTagRedirects=(OldTagName=\"Damp\",NewTagName=\"State.Wet\")";
    let folder = Folder::new()
        .with("tags.ini", ini)
        .with("curves.csv", "Name;1;5\r\nFireball;10,5;30\r\n")
        .with("a.scenario.ron", "(version: 1, define: (tags: [\"Own\"]))");
    let (ran, curves) = (
        folder.run(&["check", ".", "--json"]),
        json!({"Fireball": [[1.0, 10.5], [5.0, 30.0]]}),
    );
    let all = json!({"tags": ["State.Wet"], "redirects": {"Damp": "State.Wet"}, "curves": curves, "errors": [], "warnings": []});
    assert_eq!((ran.code, ran.json()), (0, all));
    assert_eq!(
        folder.run(&["check", "curves.csv", "--json"]).json()["curves"],
        curves
    );
}

#[test]
fn json_is_printed_whatever_is_wrong() {
    let folder = Folder::new()
        .with("notes.txt", "")
        .with("junk.ron", [0xFF, 0, 0x9F])
        .with("empty/.keep", "");
    for path in [
        "gone",
        "gone.scenario.ron",
        "notes.txt",
        "junk.ron",
        "empty",
    ] {
        let ran = folder.run(&["check", "--json", path]);
        assert_eq!((ran.code, &*ran.err), (1, ""));
        assert_eq!(
            (&ran.json()["errors"][0]["file"], &ran.json()["tags"]),
            (&json!(path), &json!([]))
        );
        assert!(folder.run(&["check", path]).err.contains(path));
    }
}

#[test]
fn scenarios_are_checked_too_and_a_mistake_that_they_share_is_listed_once() {
    let scenario = r#"(version: 1, content: "../game.ron", cast: {"knigt": ()})"#;
    let folder = Folder::new()
        .with("game.ron", GAME)
        .with("tests/a.scenario.ron", scenario);
    let files = |folder: &Folder, path| {
        let errors = folder.run(&["check", "--json", path]).json()["errors"].take();
        let errors = errors.as_array().unwrap().iter();
        errors
            .map(|it| it["file"].as_str().unwrap().replace('\\', "/"))
            .collect::<Vec<_>>()
    };
    for path in [".", "tests", "tests/a.scenario.ron"] {
        assert_eq!(files(&folder, path), ["tests/a.scenario.ron"]);
    }
    let folder = folder
        .with("game.ron", "(oops: 1)")
        .with("tests/b.scenario.ron", scenario);
    assert_eq!(files(&folder, "."), ["game.ron"]);
}

#[test]
fn the_shipped_content_has_no_mistakes_and_no_warnings() {
    let ran = Folder::new().run(&["check", concat!(env!("CARGO_MANIFEST_DIR"), "/abilities")]);
    assert_eq!((ran.code, &*ran.err), (0, ""));
}

#[test]
fn a_scenario_named_without_a_folder_may_play_by_its_own_folder() {
    for content in [".", "./", "sub/.."] {
        let folder = Folder::new().with("game.ron", GAME).with(
            "a.scenario.ron",
            format!(r#"(version: 1, content: "{content}", cast: {{"knight": ()}})"#),
        );
        for args in [["check", "a.scenario.ron"], ["check", "."], ["run", "."]] {
            let ran = folder.run(&args);
            assert_eq!((ran.code, &*ran.err), (0, ""), "{content} {args:?}");
        }
    }
}

#[test]
fn json_lists_what_was_read_in_spite_of_errors() {
    let folder = Folder::new()
        .with("a.ron", r#"(tags: ["A"], redirects: {"B": "A"}, oops: 1)"#)
        .with("b.csv", "Name,1\nFire,10\nIce,ten")
        .with("c.scenario.ron", r#"(version: 1, content: ".")"#);
    for path in [".", "c.scenario.ron"] {
        let ran = folder.run(&["check", "--json", path]);
        let read = ["tags", "redirects", "curves"].map(|it| ran.json()[it].take());
        let expected = [
            json!(["A"]),
            json!({"B": "A"}),
            json!({"Fire": [[1.0, 10.0]]}),
        ];
        assert_eq!((ran.code, read), (1, expected));
    }
}
