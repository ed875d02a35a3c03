//! Every shipped scenario still gives the events that are pinned in `events/`. See `README.md`.
#![cfg(feature = "arena")]

mod pin;

use std::fs;
use std::path::{Path, PathBuf};

use hecs_gas::Registry;
use hecs_gas::scenario::Scenario;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The files under `folder` that end with `suffix`, as relative paths without the suffix.
fn names_in(folder: &Path, suffix: &str) -> Vec<PathBuf> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let file_name = path.file_name().unwrap().to_str().unwrap();
        if path.is_dir() {
            let inner = names_in(&path, suffix).into_iter();
            names.extend(inner.map(|name| Path::new(file_name).join(name)));
        } else if let Some(name) = file_name.strip_suffix(suffix) {
            names.push(name.into());
        }
    }
    names.sort();
    names
}

fn events_of(scenario: &Scenario) -> String {
    let mut text = String::new();
    for case in scenario.cases() {
        text += &format!("# {}\n", case.case_name().unwrap_or("the only case"));
        let mut playback = case.start();
        playback.simulation_mut().combat.set_tree_tracing(true);
        while playback.step() {
            pin::write_events(&mut text, playback.records());
        }
    }
    text
}

#[test]
fn every_shipped_scenario_gives_its_pinned_events() {
    let abilities = Path::new(ROOT).join("abilities");
    let pins = Path::new(ROOT).join("tests/pins/events");
    let names = names_in(&abilities, ".scenario.ron");
    let mut differences = Vec::new();
    for name in &names {
        let path = abilities.join(name).with_added_extension("scenario.ron");
        let scenario = Scenario::load(path, &Registry::new()).unwrap();
        let pin = pins.join(name).with_added_extension("txt");
        differences.extend(pin::compare(&pin, &events_of(&scenario)).err());
    }
    assert!(differences.is_empty(), "\n{}", differences.join("\n"));
    assert_eq!(
        names_in(&pins, ".txt"),
        names,
        "a pin has lost its scenario"
    );
}
