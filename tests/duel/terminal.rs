//! The duel in a real pseudo-terminal, which util-linux's `script` holds the other end of.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use hecs_gas::persist::Replay;

use crate::programs::{example, printed};

/// Runs a shell command that starts the duel, and closes the terminal once the fight is on the screen.
fn close_the_terminal_during(command: &str, folder: &Path) {
    let mut terminal = Command::new("script")
        .args([
            "-qc",
            &format!("stty cols 100 rows 32; {command}"),
            "/dev/null",
        ])
        .env("SHELL", "/bin/sh")
        .env("DUEL", example("duel", &[]).get_program())
        .current_dir(folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("this test needs the `script` program");
    let mut keyboard = terminal.stdin.take().unwrap();
    let mut screen = BufReader::new(terminal.stdout.take().unwrap());
    let mut wait_for = |text: &[u8]| {
        let mut shown = Vec::new();
        while !shown.ends_with(text) {
            let length = screen.read_until(text[text.len() - 1], &mut shown).unwrap();
            assert!(
                length > 0,
                "the duel ended early: {}",
                String::from_utf8_lossy(&shown)
            );
        }
    };
    // It asks what kind of terminal this is, and a plain one answers so.
    wait_for(b"\x1B[c");
    keyboard.write_all(b"\x1B[?1;2c").unwrap();
    wait_for(b"BOSS");
    terminal.kill().unwrap();
    terminal.wait().unwrap();
}

fn comes_true(condition: impl Fn() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !condition() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(20));
    }
    condition()
}

fn assert_ends_with_a_recording(folder: &Path) {
    let id = fs::read_to_string(folder.join("id")).unwrap();
    // A process that has ended keeps its entry, without a program, until somebody collects it.
    let has_ended = comes_true(|| fs::read_link(format!("/proc/{}/exe", id.trim())).is_err());
    if !has_ended {
        Command::new("sh")
            .args(["-c", &format!("kill -KILL {id}")])
            .status()
            .unwrap();
    }
    assert!(has_ended, "the duel outlived its terminal");
    let path = folder.join("fight");
    assert!(
        Replay::from_bytes(&fs::read(&path).unwrap())
            .unwrap()
            .steps()
            > 0
    );
    printed("duel", &["--replay", path.to_str().unwrap()]);
}

const PLAY: &str = r#"echo $$ > id; exec "$DUEL" --record fight"#;

#[test]
fn closing_the_terminal_ends_the_duel_and_writes_its_recording() {
    let folder = tempfile::tempdir().unwrap();
    close_the_terminal_during(PLAY, folder.path());
    assert_ends_with_a_recording(folder.path());
}

#[test]
fn it_ends_as_well_when_a_shell_keeps_the_hangup_signal_from_it() {
    let folder = tempfile::tempdir().unwrap();
    let command = format!("trap : HUP; sh -c '{PLAY}'; echo $? > status");
    close_the_terminal_during(&command, folder.path());
    assert_ends_with_a_recording(folder.path());
    let status = || fs::read_to_string(folder.path().join("status")).unwrap_or_default();
    assert!(comes_true(|| !status().is_empty()));
    assert_eq!(status(), "0\n");
}
