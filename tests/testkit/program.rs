use std::path::Path;
use std::process::Command;

use crate::findings::{STUCK_STUN, ogre};

/// Its exit status, and all that it printed.
fn hecs_gas(folder: &Path, arguments: &str) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hecs-gas"));
    let output = command
        .current_dir(folder)
        .args(arguments.split(' '))
        .output()
        .unwrap();
    (
        output.status.code(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

fn folder_with(content: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("game")).unwrap();
    std::fs::write(folder.path().join("game/ogre.ron"), content).unwrap();
    folder
}

#[test]
fn a_finding_is_written_as_a_scenario_that_fails_until_the_content_is_mended() {
    let folder = folder_with(&ogre(STUCK_STUN, ""));
    for (arguments, file) in [
        ("stress game", "stuck-1.scenario.ron"),
        ("stress game", "stuck-2.scenario.ron"),
        ("stress game --out game", "game/stuck-1.scenario.ron"),
        (
            "stress game/ogre.ron --out found/today",
            "found/today/stuck-1.scenario.ron",
        ),
    ] {
        let (status, said) = hecs_gas(folder.path(), arguments);
        assert!(
            status == Some(1) && said.replace('\\', "/").contains(file),
            "{said}"
        );
        let (status, said) = hecs_gas(folder.path(), &format!("run {file}"));
        assert!(
            status == Some(1) && said.contains("`Stunned` for ever"),
            "{said}"
        );
    }
    assert_eq!(
        hecs_gas(folder.path(), "stress game --flows 20 --may-last stun").0,
        Some(0)
    );

    let mended = ogre(r#"steps: Scope(effects: ["stun"], for: 1)"#, "");
    std::fs::write(folder.path().join("game/ogre.ron"), mended).unwrap();
    assert_eq!(
        hecs_gas(folder.path(), "run stuck-1.scenario.ron").0,
        Some(0)
    );
    let (status, said) = hecs_gas(folder.path(), "stress game --flows 20");
    assert!(
        status == Some(0) && said.contains("nothing found in 20 flows"),
        "{said}"
    );
}

#[test]
fn online_flows_are_held_to_the_online_rules() {
    // Offline, this content breaks a rule within these flows.
    let folder = folder_with(&ogre(STUCK_STUN, ""));
    let flows = "stress game --flows 20";
    assert_eq!(hecs_gas(folder.path(), flows).0, Some(1));
    let (status, said) = hecs_gas(folder.path(), &format!("{flows} --online"));
    assert!(
        status == Some(0) && said.contains("nothing found in 20 flows"),
        "{said}"
    );
}

#[test]
fn a_run_that_could_test_nothing_does_not_pass() {
    for (content, arguments, words) in [
        ("()", "stress game", "no actor to spawn"),
        ("(tgas: [])", "stress game", "did you mean `tags`"),
        (
            &ogre("", ""),
            "stress game --may-last bsah",
            "did you mean `bash`",
        ),
        ("()", "stress missing", "missing"),
    ] {
        let (status, said) = hecs_gas(folder_with(content).path(), arguments);
        assert!(status == Some(1) && said.contains(words), "{said}");
    }
}
