//! The duel's saves, replays and watched folders, from the command line.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use hecs_gas::persist::Recorder;
use hecs_gas::{Content, InputState, Vec3};
use serde_json::Value;
use tempfile::TempDir;

use crate::common::Fight;
use crate::programs::{complaint, example, printed};

const DUEL: &str = include_str!("../../abilities/duel.ron");

/// A copy of the duel's content, with room for other files.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        fs::create_dir(desk.path("content")).unwrap();
        fs::write(
            desk.path("content/core.ron"),
            include_str!("../../abilities/core.ron"),
        )
        .unwrap();
        desk.edit("", "");
        desk
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().into()
    }

    fn edit(&self, from: &str, to: &str) {
        assert!(DUEL.contains(from));
        fs::write(self.path("content/duel.ron"), DUEL.replacen(from, to, 1)).unwrap();
    }
}

fn ending(arguments: &[&str]) -> [Value; 3] {
    let log = printed("duel", &[&["--json"], arguments].concat());
    let result: Value = serde_json::from_str(log.lines().last().unwrap()).unwrap();
    ["t", "winner", "hash"].map(|field| result[field].clone())
}

/// A person walks east and swings, for three seconds. Returns the fight and its replay.
fn played_by_hand() -> (Fight, Vec<u8>) {
    let mut fight = Fight::start(&crate::duel::DUEL, Content::starter(), 5, false).unwrap();
    let sim = &mut fight.sim;
    let mut recorder = Recorder::new(
        &sim.combat,
        &sim.world,
        &sim.scene,
        5,
        "duel, played by a person",
    );
    for step in 0..180 {
        let mut input = InputState::default();
        input.steer = Vec3::X;
        input
            .held
            .set(sim.content().input("attack").unwrap(), step % 50 == 0);
        sim.combat.set_input(fight.player, input);
        recorder.step(&mut sim.combat, &mut sim.world, &mut sim.scene);
    }
    let replay = recorder
        .replay(&sim.combat, &sim.world, &sim.scene)
        .to_bytes();
    (fight, replay)
}

#[test]
fn a_replay_prints_the_log_of_the_recorded_fight() {
    let file = Desk::new();
    let recorded = printed("duel", &["--auto", "--record", &file.path("fight")]);
    assert_eq!(
        printed("duel", &["--auto", "--replay", &file.path("fight")]),
        recorded
    );
}

#[test]
fn a_persons_replay_ends_where_they_stopped() {
    let (desk, (fight, replay)) = (Desk::new(), played_by_hand());
    fs::write(desk.path("fight"), replay).unwrap();
    let hash = format!("{:016x}", fight.sim.checksum());
    assert_eq!(
        ending(&["--replay", &desk.path("fight")]),
        [3.0.into(), Value::Null, hash.into()]
    );
}

#[test]
fn a_replay_against_other_content_or_of_another_example_says_so() {
    let desk = Desk::new();
    let file = desk.path("fight");
    fs::write(&file, played_by_hand().1).unwrap();
    assert!(
        complaint(&["--replay", &file, "--content", &desk.path("content")])
            .contains("recorded with other content")
    );
    printed("sentry", &["--record", &file]);
    assert!(complaint(&["--replay", &file]).contains("it is a recording of \"sentry"));
}

#[test]
fn a_fight_saved_in_the_middle_and_loaded_by_another_process_ends_the_same() {
    let desk = Desk::new();
    let straight = ending(&["--seed", "4"]);
    for time in ["3.1", "30"] {
        assert_eq!(
            ending(&[
                "--seed",
                "4",
                "--save",
                &desk.path("save"),
                "--save-at",
                time
            ]),
            straight
        );
        assert_eq!(ending(&["--load", &desk.path("save")]), straight);
    }
    assert_eq!(
        fs::read_dir(desk.path("")).unwrap().count(),
        2,
        "a draft was left behind"
    );
}

#[test]
fn a_tree_takes_over_a_persons_save_and_a_person_a_trees() {
    let desk = Desk::new();
    let file = desk.path("save");
    fs::write(&file, played_by_hand().0.sim.save()).unwrap();
    assert!(
        printed("duel", &["--load", &file, "--save-at", "10"]).contains("hero uses hero.dodge")
    );
    let (fight, _) = Fight::resume(
        &crate::duel::DUEL,
        Content::starter(),
        &fs::read(&file).unwrap(),
        false,
    )
    .unwrap();
    assert_eq!(
        (
            fight.sim.combat.now().as_secs(),
            fight.sim.view().tree(fight.player)
        ),
        (10.0, None)
    );
}

#[test]
fn a_file_that_cannot_be_read_or_written_is_an_error_that_names_it() {
    let desk = Desk::new();
    let [cut, absent, sentry, nowhere] =
        ["cut", "absent", "sentry", "no/where"].map(|name| desk.path(name));
    fs::write(&cut, &played_by_hand().0.sim.save()[..200]).unwrap();
    printed("sentry", &["--save", &sentry, "--save-at", "1"]);
    for (flag, verb, file) in [
        ("--load", "load", &cut),
        ("--load", "load", &absent),
        ("--load", "load", &sentry),
        ("--replay", "replay", &sentry),
        ("--record", "write", &nowhere),
        ("--save", "write", &desk.path("content")),
        ("--watch", "watch", &cut),
    ] {
        let said = complaint(&[flag, file]);
        assert!(
            said.starts_with(&format!("duel: cannot {verb} {file}: ")),
            "{said}"
        );
    }
}

#[test]
fn a_save_time_that_the_fight_never_reaches_is_an_error() {
    let desk = Desk::new();
    let output = example("sentry", &["--save", &desk.path("save"), "--save-at", "99"])
        .output()
        .unwrap();
    assert!(
        !output.status.success()
            && String::from_utf8_lossy(&output.stderr).contains("nothing was saved")
    );
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_watched_folders_mistakes_are_shown_and_its_edits_take_effect() {
    let desk = Desk::new();
    let mut command = example(
        "duel",
        &["--json", "--seed", "1", "--watch", &desk.path("content")],
    );
    let mut duel = Running(command.stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(duel.0.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let mut await_line = |words: &[&str]| {
        let found = lines.find(|line| words.iter().all(|word| line.contains(word)));
        assert!(found.is_some(), "the fight ended with no {words:?}");
    };
    await_line(&["spawned"]);
    desk.edit("Target(Sweep(", "Target(Sweap(");
    await_line(&["reload_failed", "duel.ron:", "did you mean `Sweep`?"]);
    desk.edit("\"hero.auto\":", "\"hero.other\":");
    await_line(&["reload_failed", "`hero.auto`"]);
    desk.edit("attack * (1 + event.magnitude) / 2", "7");
    await_line(&["\"reloaded\""]);
    await_line(&["hero.hit_check", "\"raw\":7.0"]);
}
