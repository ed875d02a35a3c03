//! The online duel's server and players, as separate processes on loopback.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crate::programs::example;

/// Only a test that has failed waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

struct Process {
    child: Child,
    lines: Receiver<String>,
}

fn command(invitation: &Path, arguments: &[&str]) -> std::process::Command {
    let mut command = example("online", arguments);
    command.arg("--invitation").arg(invitation);
    command
}

impl Process {
    fn start(invitation: &Path, arguments: &[&str]) -> Self {
        let mut child = command(invitation, arguments)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let printed = BufReader::new(child.stdout.take().unwrap()).lines();
        let (send, lines) = mpsc::channel();
        std::thread::spawn(move || {
            printed
                .map_while(Result::ok)
                .try_for_each(|it| send.send(it))
        });
        Self { child, lines }
    }

    /// Reads on to a line that has `words`.
    fn awaits(&self, words: &str) {
        let deadline = Instant::now() + PATIENCE;
        let mut passed = Vec::new();
        while let Ok(line) = self
            .lines
            .recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            if line.contains(words) {
                return;
            }
            passed.push(line);
        }
        panic!("no line has {words:?}:\n{}", passed.join("\n"));
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn complaint(invitation: &Path, arguments: &[&str]) -> String {
    let output = command(invitation, arguments).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_player_who_is_killed_comes_back_to_the_same_hero() {
    let folder = tempfile::tempdir().unwrap();
    let invitation = &folder.path().join("duel.invitation");
    let server = Process::start(invitation, &["serve"]);
    server.awaits("serving on 127.0.0.1:");
    let bob = Process::start(invitation, &["join", "bob"]);
    bob.awaits("playing hero one");
    let ann = Process::start(invitation, &["join", "ann"]);
    ann.awaits("playing hero two");
    server.awaits("two hits boss");

    drop(ann);
    let ann = Process::start(invitation, &["join", "ann"]);
    server.awaits("ann is back as hero two");
    ann.awaits("playing hero two");
    ann.awaits("two hits boss");
    bob.awaits("two hits boss");

    let others = ["cat", "dan"].map(|name| Process::start(invitation, &["join", name]));
    others.iter().for_each(|other| other.awaits("playing hero"));
    assert!(complaint(invitation, &["join", "eve"]).contains("all four heroes are taken"));

    let forged = &folder.path().join("forged.invitation");
    let text = std::fs::read_to_string(invitation).unwrap();
    std::fs::write(forged, format!("{}0", text.trim_end())).unwrap();
    assert!(complaint(forged, &["join", "ann"]).contains("the password is wrong"));
}

#[test]
fn a_file_that_is_no_invitation_is_neither_used_nor_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let notes = &folder.path().join("notes.txt");
    assert!(complaint(notes, &["join", "ann"]).contains("which `serve` writes"));
    std::fs::write(notes, "mine").unwrap();
    assert!(complaint(notes, &["join", "ann"]).contains("is not an invitation"));
    assert!(complaint(notes, &["serve"]).contains("cannot write"));
    assert_eq!(std::fs::read_to_string(notes).unwrap(), "mine");
}
