//! `--watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::support::Folder;

/// The program, and each line that it prints. Dropping it stops the program.
struct Watching(Child, Receiver<String>);

impl Watching {
    fn start(folder: &Folder, args: &[&str]) -> Self {
        let mut command = folder.command(args);
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let (sender, received) = channel();
        std::thread::spawn(move || {
            lines
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Self(child, received)
    }

    /// The time allowed only keeps a failure from being a hang.
    fn next_with(&self, text: &str) -> String {
        let mut lines =
            std::iter::repeat_with(|| self.1.recv_timeout(Duration::from_secs(60)).unwrap());
        lines.find(|line| line.contains(text)).unwrap()
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// As an editor saves, so that the file is never seen half written.
fn save(folder: &Folder, name: &str, text: &str) {
    let draft = folder.path().join(".draft");
    fs::write(&draft, text).unwrap();
    fs::rename(draft, folder.path().join(name)).unwrap();
}

#[test]
fn check_follows_edits_and_includes_that_are_added_or_still_to_come() {
    let folder = Folder::new()
        .with("game/a.ron", "()")
        .with("shared/notes.txt", "");
    let watching = Watching::start(&folder, &["check", "--watch", "game"]);
    assert_eq!(watching.next_with("game:"), "game: 0 errors, 0 warnings");
    save(&folder, "game/a.ron", r#"(include: "../shared/b.ron")"#);
    assert_eq!(watching.next_with("game:"), "game: 1 error, 0 warnings");
    save(&folder, "shared/b.ron", "(nonsense: 1, drivel: 2)");
    assert_eq!(watching.next_with("game:"), "game: 2 errors, 0 warnings");
    save(&folder, "shared/b.ron", "()");
    assert_eq!(watching.next_with("game:"), "game: 0 errors, 0 warnings");
}

#[test]
fn run_plays_again_when_the_content_changes_and_rewrites_its_report() {
    let content =
        |health| format!(r#"(attributes: {{"health": {health}}}, actors: {{"orc": ()}})"#);
    let scenario = r#"(version: 1, content: "../rules/game.ron", cast: {"orc": ()},
        timeline: [(0, {"orc.health": 50})])"#;
    let folder = Folder::new()
        .with("rules/game.ron", content(40))
        .with("fights/a.scenario.ron", scenario);
    let args = [
        "run",
        "--watch",
        "-q",
        "fights/a.scenario.ron",
        "--report",
        "fights/a.html",
    ];
    let watching = Watching::start(&folder, &args);
    assert_eq!(watching.next_with("passed,"), "0 passed, 1 failed");
    let report = || fs::read(folder.path().join("fights/a.html")).unwrap();
    let before = report();
    save(&folder, "rules/game.ron", "(actors: {");
    assert_eq!(
        watching.next_with("passed,"),
        "0 passed, 0 failed, 1 could not be played"
    );
    save(&folder, "rules/game.ron", &content(50));
    assert_eq!(watching.next_with("passed,"), "1 passed, 0 failed");
    assert!(report() != before);
}

#[test]
fn run_plays_again_when_its_level_is_written_over() {
    let floor = |half: f32| {
        format!(
            "v -{half} 0 -{half}\nv -{half} 0 {half}\nv {half} 0 {half}\nv {half} 0 -{half}\nf 1 2 3 4\n"
        )
    };
    let scenario = r#"(version: 1, content: "game.ron", arena: (level: "hall.obj"),
        cast: {"orc": (at: (0, 0, 0.9))},
        timeline: [(0, Steer("orc", (1, 0))), (2, {"orc.position.x > 5": true})])"#;
    let content = r#"(actors: {"orc": (radius: 0.4, height: 1.8, speed: 4)})"#;
    let folder = Folder::new()
        .with("game.ron", content)
        .with("hall.obj", floor(3.0))
        .with("a.scenario.ron", scenario);
    let watching = Watching::start(&folder, &["run", "--watch", "-q", "a.scenario.ron"]);
    assert_eq!(watching.next_with("passed,"), "0 passed, 1 failed");
    // In place, as exporters write, since a draft that goes away would be noticed by itself.
    fs::write(folder.path().join("hall.obj"), floor(10.0)).unwrap();
    assert_eq!(watching.next_with("1 passed"), "1 passed, 0 failed");
}

#[test]
fn a_path_that_does_not_exist_is_refused() {
    let ran = Folder::new().run(&["check", "--watch", "nowhere"]);
    assert_eq!(
        (ran.code, ran.err.trim()),
        (1, "error: `nowhere` does not exist")
    );
}
