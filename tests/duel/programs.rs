//! The examples, run as a user runs them with no terminal.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::process::{Command, Output, Stdio};

use serde_json::Value;

pub fn example(name: &str, arguments: &[&str]) -> Command {
    let mut path = std::env::current_exe().unwrap();
    path.pop();
    path.set_file_name(format!("examples/{name}{}", std::env::consts::EXE_SUFFIX));
    assert!(
        path.exists(),
        "{} is missing: `cargo test` builds it, as does `cargo build --examples`",
        path.display()
    );
    let mut command = Command::new(path);
    command.args(arguments).stdin(Stdio::null());
    command
}

pub fn printed(name: &str, arguments: &[&str]) -> String {
    let Output {
        status,
        stdout,
        stderr,
    } = example(name, arguments).output().unwrap();
    assert!(
        status.success(),
        "{name} {arguments:?}: {}",
        String::from_utf8_lossy(&stderr)
    );
    String::from_utf8(stdout).unwrap()
}

/// What the duel says as it gives up.
pub fn complaint(arguments: &[&str]) -> String {
    let Output {
        status,
        stdout,
        stderr,
    } = example("duel", arguments).output().unwrap();
    assert!(
        matches!(status.code(), Some(1 | 2)) && stdout.is_empty(),
        "{arguments:?} gave {status}"
    );
    String::from_utf8(stderr).unwrap()
}

fn objects(name: &str, seed: &str) -> Vec<Value> {
    let log = printed(name, &["--auto", "--json", "--seed", seed]);
    let lines: Vec<Value> = log
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(
        lines
            .iter()
            .all(|line| line["event"].is_string() && line["event"] != "fault")
    );
    assert!(
        lines
            .iter()
            .map(|line| line["t"].as_f64().unwrap())
            .is_sorted()
    );
    assert_eq!(lines.last().unwrap()["event"], "result");
    lines
}

fn texts<'a>(lines: &'a [Value], event: &str, actor: &str, field: &str) -> Vec<&'a str> {
    let matching = lines
        .iter()
        .filter(|line| line["event"] == event && line["actor"] == actor);
    matching.map(|line| line[field].as_str().unwrap()).collect()
}

#[test]
fn the_same_seed_gives_the_same_log_and_hash_in_two_processes() {
    let [first, again, other] = ["7", "7", "8"].map(|seed| objects("duel", seed));
    assert!(first == again);
    assert_ne!(first.last().unwrap()["hash"], other.last().unwrap()["hash"]);
}

#[test]
fn the_json_names_the_boss_its_abilities_the_winner_and_the_hash() {
    let lines = objects("duel", "1");
    let used = texts(&lines, "ability_activated", "boss", "ability");
    for ability in [
        "boss.weak",
        "boss.strong",
        "boss.special",
        "boss.throw",
        "boss.rage",
    ] {
        assert!(used.contains(&ability), "{ability} was never used");
    }
    assert!(texts(&lines, "ability_activated", "hero", "ability").contains(&"hero.combo"));
    let result = lines.last().unwrap();
    let loser = if result["winner"] == "hero" {
        "boss"
    } else {
        "hero"
    };
    assert_eq!(texts(&lines, "died", loser, "killer"), [&result["winner"]]);
    assert!(
        result["hash"]
            .as_str()
            .is_some_and(|hash| hash.len() == 16 && u64::from_str_radix(hash, 16).is_ok())
    );
}

#[test]
fn every_fight_of_seeds_1_to_40_has_a_winner_and_each_side_wins_a_fair_share() {
    let logs: Vec<_> = (1..=40)
        .map(|seed| printed("duel", &["--auto", "--seed", &seed.to_string()]))
        .collect();
    let wins = |side| {
        logs.iter()
            .filter(|log| log.contains(&format!("the winner is {side} ")))
            .count()
    };
    let (hero, boss) = (wins("hero"), wins("boss"));
    assert!(
        hero + boss == 40 && hero.min(boss) >= 10,
        "the hero won {hero}, and the boss {boss}"
    );
}

#[test]
fn with_no_terminal_the_duel_is_a_readable_log() {
    let log = printed("duel", &["--seed", "3"]);
    assert_eq!(log, printed("duel", &["--auto", "--seed", "3"]));
    assert!(
        log.starts_with("duel, seed 3\n") && log.contains("hero hits boss for 10"),
        "{log}"
    );
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let mut child = example("duel", &["--json"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(child.stdout.take().unwrap())
        .read_line(&mut String::new())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
}

#[test]
fn content_that_cannot_be_played_is_an_error_that_names_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let complaint_at = |text| {
        std::fs::write(folder.path().join("mine.ron"), text).unwrap();
        complaint(&["--content", folder.path().to_str().unwrap()])
    };
    assert!(
        complaint_at("(abilities: { \"nap\": (steps: Wiat(1)) })")
            .contains("mine.ron:1:30: error: unknown step `Wiat`")
    );
    assert!(complaint_at("(actors: { \"boss\": () })").contains("`hero.auto`"));
}

#[test]
fn the_sentry_charges_goes_home_and_charges_again() {
    let lines = objects("sentry", "1");
    let used = texts(&lines, "ability_activated", "sentry", "ability");
    assert_eq!(
        used[..3],
        ["sentry_charge", "sentry_go_home", "sentry_charge"]
    );
}

#[test]
fn the_guard_patrols_chases_and_patrols_again() {
    let lines = objects("patrol", "1");
    assert_eq!(
        texts(&lines, "branch_entered", "guard", "branch")[..3],
        ["patrol", "chase", "patrol"]
    );
}

#[test]
fn the_spawner_brings_at_least_50_enemies_of_three_kinds_between_7_and_13_metres_away() {
    let lines = objects("spawner", "1");
    let enemies: Vec<_> = lines
        .iter()
        .filter(|line| line["event"] == "enemy_spawned")
        .collect();
    assert_eq!(enemies.len(), 60);
    assert!(
        enemies
            .iter()
            .all(|enemy| (7.0..=13.0).contains(&enemy["distance"].as_f64().unwrap()))
    );
    assert_eq!(
        enemies
            .iter()
            .map(|enemy| enemy["kind"].as_str())
            .collect::<BTreeSet<_>>()
            .len(),
        3
    );
    assert_eq!(lines.last().unwrap()["winner"], "player");
}

#[test]
fn the_minimal_example_is_short_and_lands_a_combo() {
    assert!(include_str!("../../examples/minimal.rs").lines().count() < 60);
    assert!(
        printed("minimal", &[])
            .starts_with("0.150 s: the boss takes 10\n0.500 s: the boss takes 15\n")
    );
}
