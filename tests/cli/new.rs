//! `hecs-gas new`.

use std::fs;

use crate::support::Folder;

#[test]
fn the_starter_content_checks_cleanly_and_its_duel_is_fought() {
    let folder = Folder::new();
    assert_eq!(folder.run(&["new", "my game/content"]).code, 0);
    let checked = folder.run(&["check", "my game/content"]);
    assert!(checked.out.contains("0 errors, 0 warnings"), "{checked:?}");
    let fought = folder.run(&["run", "--json", "my game/content/duel.scenario.ron"]);
    assert_eq!(fought.code, 0, "{}", fought.err);
    assert!(fought.json_lines().last().unwrap()["winner"].is_string());
}

#[test]
fn nothing_is_written_if_anything_would_be_overwritten() {
    let folder = Folder::new().with("duel.ron", "mine");
    let ran = folder.run(&["new", "."]);
    assert!(
        ran.code == 1 && ran.err.contains("duel.ron` already exists"),
        "{ran:?}"
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_eq!(
        fs::read_to_string(folder.path().join("duel.ron")).unwrap(),
        "mine"
    );
    assert_eq!(folder.run(&["new", "duel.ron"]).code, 1);
}

#[test]
#[cfg(unix)]
fn the_suggested_commands_can_be_pasted() {
    for (dir, pasted) in [
        ("Ann's game", r"check 'Ann'\''s game'"),
        ("-x", "check ./-x"),
    ] {
        let ran = Folder::new().run(&["new", "--", dir]);
        assert!(ran.out.contains(pasted), "{ran:?}");
    }
}

#[test]
fn a_file_is_not_a_folder_to_write_into() {
    for dir in ["a.ron", "a.ron/game"] {
        let ran = Folder::new().with("a.ron", "()").run(&["new", dir]);
        assert!(ran.err.contains("`a.ron` is a file"), "{ran:?}");
    }
}
