//! `hecs-gas run`.

use std::process::Stdio;

use crate::support::{Folder, GAME};

fn scenario(health: u32) -> String {
    format!(
        r#"(version: 1, content: "game.ron", cast: {{"ann": (actor: "knight"), "bob": (actor: "knight", at: (2, 0))}},
        timeline: [(0.1, Tap("ann", "attack"), Remove("bob", "stun")),
                   (1, {{"bob.health": {health}}})])"#
    )
}

fn folder() -> Folder {
    let folder = Folder::new().with("game.ron", GAME);
    folder
        .with("good.scenario.ron", scenario(90))
        .with("bad.scenario.ron", scenario(80))
}

#[test]
fn it_prints_a_timeline_of_inputs_and_what_came_of_them() {
    let ran = folder().run(&["run", "good.scenario.ron", "--rate", "20", "--seed", "4"]);
    let timeline = r#"good.scenario.ron (seed 4, 20 steps a second)
  0.100  > Tap("ann", "attack")
  0.100  ann uses jab
  0.100  > Remove("bob", "stun") is turned down: there is nothing for it to act on
  0.310  ann hits bob for 10 with jab
passed at 1.000 s, with 1 expectation

1 passed, 0 failed
"#;
    assert_eq!((ran.code, &*ran.out, &*ran.err), (0, timeline, ""));
    assert!(
        folder()
            .run(&["run", "good.scenario.ron", "-v"])
            .out
            .contains("ann commits to jab")
    );
}

#[test]
fn a_failure_shows_what_was_expected_and_found_and_exits_1() {
    let ran = folder().run(&["run", "--quiet", "bad.scenario.ron", "good.scenario.ron"]);
    let summary = "FAILED  bad.scenario.ron\npassed  good.scenario.ron\n\
        bad.scenario.ron:3: `bob.health` at 1.000 s\n  expected: 80\n    actual: 90\n\n1 passed, 1 failed\n";
    assert_eq!((ran.code, &*ran.out), (1, summary));
}

#[test]
fn a_folder_is_searched_and_a_broken_file_does_not_stop_the_rest() {
    let folder = folder()
        .with("deep/a.scenario.ron", "(")
        .with(".hidden/b.scenario.ron", "(");
    let ran = folder.run(&["run", "-q", "."]);
    assert_eq!(ran.code, 1);
    assert!(
        ran.out
            .ends_with("1 passed, 1 failed, 1 could not be played\n"),
        "{ran:?}"
    );
    assert!(ran.err.contains("a.scenario.ron:1:"), "{ran:?}");
}

#[test]
fn json_is_one_object_a_line_and_ends_with_the_result() {
    let (ran, again) = (
        folder().run(&["run", "--json", "bad.scenario.ron"]),
        folder(),
    );
    let lines = ran.json_lines();
    assert!(
        lines
            .iter()
            .all(|line| line["t"].is_number() && line["event"].is_string())
    );
    assert!(
        lines
            .iter()
            .any(|line| line["event"] == "ability_activated" && line["actor"] == "ann")
    );
    let result = lines.last().unwrap();
    assert!(result["event"] == "result" && result["passed"] == false && result["hash"].is_string());
    assert!(ran.code == 1 && ran.err.contains("expected: 80"));
    assert_eq!(
        ran.out,
        again.run(&["run", "--json", "bad.scenario.ron"]).out
    );
}

#[test]
fn one_case_can_be_chosen() {
    let text =
        r#"(version: 1, define: (), cases: {"one": (), "two": (timeline: [(0, {"1": 2})])})"#;
    let folder = Folder::new().with("a.scenario.ron", text);
    let code = |name| folder.run(&["run", ".", "--case", name]).code;
    assert_eq!(["one", "two", "three"].map(code), [0, 1, 1]);
}

#[test]
fn running_nothing_is_an_error() {
    let folder = Folder::new().with("empty/game.ron", GAME);
    for (path, message) in [
        ("empty", "holds no .scenario.ron file"),
        ("empty/game.ron", "is not a scenario"),
        ("gone.scenario.ron", "does not exist"),
    ] {
        let ran = folder.run(&["run", path]);
        assert!(ran.code == 1 && ran.err.contains(message), "{ran:?}");
    }
}

#[test]
fn a_closed_pipe_changes_no_status() {
    let folder = folder();
    for (args, code) in [
        (&["run", "good.scenario.ron"][..], 0),
        (&["run", "--json", "bad.scenario.ron"], 1),
        (&["check", "--json", "."], 0),
        (&["check", "gone"], 1),
        (&["new", "fresh"], 0),
    ] {
        let closed = || Stdio::from(std::io::pipe().unwrap().1);
        let status = folder
            .command(args)
            .stdout(closed())
            .stderr(closed())
            .status();
        assert_eq!(status.unwrap().code(), Some(code), "{args:?}");
    }
}

#[test]
fn verbose_shows_a_trees_nodes_by_name() {
    let text = r#"(version: 1, length: 1, cast: {"a": ()},
        define: (trees: {"t": Sequence(name: "idle", steps: Wait(0.6))}, actors: {"a": (tree: "t")}),
        cases: {"guard": ()})"#;
    let folder = Folder::new().with("a.scenario.ron", text);
    let ran = folder.run(&["run", "-v", "."]);
    for line in [
        "a enters idle (node 1 of t)",
        "a succeeds at Wait (node 2 of t)",
    ] {
        assert!(ran.out.contains(line), "{ran:?}");
    }
    let ran = folder.run(&["run", "--case", "gaurd", "."]);
    assert!(ran.err.contains("there are \"guard\""), "{ran:?}");
}

#[test]
fn sim_refuses_a_seed_and_a_sweep_through_no_health() {
    let folder = Folder::new();
    folder.run(&["new", "."]);
    for (flag, value, words) in [
        ("--seed", "3", "--first-seed"),
        (
            "--sweep",
            "boss.health=0..200:100",
            "at 0, `boss` starts with `health` at 0",
        ),
        (
            "--sweep",
            "boss.max_health=0..200:100",
            "could not be killed",
        ),
    ] {
        let ran = folder.run(&["sim", "duel.scenario.ron", "--runs", "1", flag, value]);
        assert!(ran.code != 0 && ran.err.contains(words), "{ran:?}");
    }
}
