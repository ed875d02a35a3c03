//! The scenarios under `abilities/`, and those in the manual.

use std::fs;
use std::path::{Path, PathBuf};

use hecs_gas::scenario::Scenario;
use hecs_gas::{Content, Registry};

const MANUAL: &str = include_str!("../../docs/scenarios.md");

fn scenarios_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let found = paths.flat_map(|path| {
        if path.is_dir() {
            scenarios_in(&path)
        } else {
            vec![path]
        }
    });
    found
        .filter(|path| path.to_string_lossy().ends_with(".scenario.ron"))
        .collect()
}

fn shipped() -> impl Iterator<Item = Scenario> {
    let paths = scenarios_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("abilities"));
    assert!(!paths.is_empty());
    paths
        .into_iter()
        .map(|path| Scenario::load(path, &Registry::new()).unwrap())
}

#[test]
fn every_shipped_scenario_passes_at_20_60_and_120_steps_a_second() {
    for scenario in shipped() {
        assert_eq!(scenario.warnings(), []);
        for rate in [20, 60, 120] {
            for case in scenario.clone().with_rate(rate).unwrap().cases() {
                let outcome = case.run();
                assert!(outcome.passed(), "at {rate} steps a second: {outcome}");
                assert!(
                    outcome.expectations() > 0,
                    "{} expects nothing",
                    case.name()
                );
            }
        }
    }
}

#[test]
fn the_manuals_scenarios_pass() {
    let blocks: Vec<_> = MANUAL.split("```ron,scenario").skip(1).collect();
    assert_eq!(blocks.len(), 2);
    for block in blocks {
        let sources =
            Content::starter_sources().with("a.scenario.ron", block.split("```").next().unwrap());
        let scenario = Scenario::from_sources(&sources, "a.scenario.ron", &Registry::new());
        let outcome = scenario.unwrap().run();
        assert!(outcome.passed(), "{outcome}");
    }
}

#[test]
fn every_event_has_the_fields_that_the_manual_lists() {
    let quoted = |cell: &'static str| cell.split('`').skip(1).step_by(2).collect::<Vec<_>>();
    let table = MANUAL.split("| `event` | Fields |").nth(1).unwrap();
    let rows = table
        .lines()
        .filter_map(|line| line.strip_prefix("| ")?.split_once('|'));
    let rows: Vec<_> = rows
        .map(|(events, fields)| {
            let always = fields.split(", and ").next().unwrap();
            (quoted(events), [quoted(always), quoted(fields)])
        })
        .collect();
    let mut seen = std::collections::BTreeSet::new();
    for scenario in shipped() {
        for mut playback in scenario.cases().map(|case| case.start()) {
            playback.simulation_mut().combat.set_tree_tracing(true);
            while playback.step() {
                for record in playback
                    .records()
                    .iter()
                    .filter(|it| seen.insert(it.event()))
                {
                    let (_, own) = rows
                        .iter()
                        .find(|row| row.0.contains(&record.event()))
                        .unwrap();
                    let names: Vec<_> = record.fields().map(|field| field.0).collect();
                    let listed = own
                        .clone()
                        .map(|own| [&["actor"], &own[..], &["key", "cause"]].concat());
                    assert!(
                        listed.contains(&names),
                        "{names:?} is not one of {listed:?}"
                    );
                    assert!(format!("{record:#}").contains(record.actor().unwrap_or_default()));
                }
            }
        }
    }
    assert!(seen.len() >= 25, "{seen:?}");
}

#[test]
fn the_manuals_watchman_visits_a_noise_and_goes_home() {
    let mut blocks = include_str!("../../docs/ai.md").split("```");
    let watchman = blocks.find(|it| it.contains("\"watchman\"")).unwrap();
    let scenario = r#"(
        version: 1,
        content: "watchman.ron",
        define: (teams: {"a": (), "b": ()}, abilities: {"shout": (steps: Noise(1))}, actors: {"thief": (abilities: "shout")}),
        cast: {"watchman": (team: "a"), "thief": (team: "b", at: (6, 0))},
        timeline: [
            (1, Activate("thief", "shout"), Teleport("thief", (40, 0))),
            (3.5, {"watchman.x": AtLeast(5)}),
            (9, {"watchman.position": About((0, 0), 0.1)}),
        ],
        events: [Count(NodeEntered(node: "ClearKey(noise)"), 1)],
    )"#;
    let sources = hecs_gas::Sources::new()
        .with("watchman.ron", watchman.trim_start_matches("ron"))
        .with("a.scenario.ron", scenario);
    let scenario = Scenario::from_sources(&sources, "a.scenario.ron", &Registry::new());
    let outcome = scenario.unwrap().run();
    assert!(outcome.passed(), "{outcome}");
}
