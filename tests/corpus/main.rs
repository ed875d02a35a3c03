//! Every frozen save, exported actor and replay opens, and plays on as it did when it was written.
//! See `tests/samples/README.md`.
#![cfg(feature = "arena")]
#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, reason = "only `make` calls some fights")
)]

mod choices;
mod coverage;
mod fights;
mod files;
mod forgeries;
#[cfg(feature = "net")]
mod handshake;
#[cfg(feature = "cli")]
mod make;
mod persist;
#[path = "../pins/pin.rs"]
mod pin;
mod readable;
mod siege;
mod story;
mod upgrades;

use std::fs;
use std::path::{Path, PathBuf};

use hecs_gas::persist::{Change, Ended, Imported, Replay};
use hecs_gas::*;

use crate::fights::Script;
use crate::story::Story;

/// The version that this release writes.
const CURRENT: u32 = 2;

fn sample_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/samples")
        .join(name)
}

fn folder(version: u32) -> PathBuf {
    sample_path(&format!("v{version}/corpus"))
}

/// The names and bytes of one version's samples of one kind.
fn samples(version: u32, extension: &str) -> Vec<(String, Vec<u8>)> {
    let paths = fs::read_dir(folder(version))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut samples: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .map(|path| {
            (
                path.file_name().unwrap().to_str().unwrap().to_owned(),
                fs::read(&path).unwrap(),
            )
        })
        .collect();
    samples.sort();
    assert!(!samples.is_empty());
    samples
}

fn version_of(file: &[u8]) -> u32 {
    u32::from_le_bytes(*file[8..].first_chunk().unwrap())
}

/// The frame has 20 bytes before the payload, and a hash after it.
fn payload(file: &[u8]) -> &[u8] {
    &file[20..file.len() - 8]
}

/// The first word of a sample's name says which content it needs.
fn content_of(sample: &str) -> Content {
    match sample.split(['_', '.']).next() {
        Some("starter") => Content::starter(),
        Some("siege") => siege::content(),
        _ => fights::content(),
    }
}

fn arena_of(sample: &str) -> arena::Arena {
    match sample {
        "y_up.save" => fights::arena(Up::Y),
        _ if sample.starts_with("siege") => siege::field(),
        _ => fights::arena(Up::Z),
    }
}

/// The one sample that is in a `Level`.
const IN_A_LEVEL: &str = "siege_heights.save";

/// Plays every sample of a kind, and compares what happens with the text beside it.
fn assert_pinned(extension: &str, play: impl Fn(&str, &[u8]) -> String) {
    let mut differences = Vec::new();
    for version in 1..=CURRENT {
        for (name, bytes) in samples(version, extension) {
            if name == IN_A_LEVEL && cfg!(not(feature = "level")) {
                continue;
            }
            let path = folder(version).join(format!("{name}.txt"));
            differences.extend(pin::compare(&path, &play(&name, &bytes)).err());
        }
    }
    assert!(differences.is_empty(), "\n{}", differences.join("\n"));
}

fn load<S: Scene>(name: &str, bytes: &[u8], scene: S) -> Simulation<S> {
    let mut sim = Simulation::new(content_of(name), scene);
    let loaded = sim
        .load(bytes)
        .unwrap_or_else(|error| panic!("{name}: {error}"));
    assert_eq!(loaded.ended, [], "{name}");
    sim
}

/// Imports an actor from its bytes, or from its readable form if `name` is that of a JSON file.
fn import(name: &str, bytes: &[u8]) -> (fights::Sim, Imported) {
    let mut sim = fights::empty(content_of(name));
    sim.wait(120);
    let Simulation {
        combat,
        world,
        scene,
        ..
    } = &mut sim;
    let at = [1.0, 2.0, 0.0];
    let imported = match name.ends_with(".json") {
        true => combat.import_readable(world, scene, &serde_json::from_slice(bytes).unwrap(), at),
        false => combat.import(world, scene, bytes, at),
    };
    let imported = imported.unwrap_or_else(|error| panic!("{name}: {error}"));
    let is_left_behind = |ended: &Ended| ended.change == Change::LeftBehind;
    assert!(
        imported.ended.iter().all(is_left_behind),
        "{name}: {:?}",
        imported.ended
    );
    (sim, imported)
}

/// What an imported actor left behind, and what it then does.
fn arrive_and_play_on(name: &str, bytes: &[u8]) -> String {
    let (mut sim, imported) = import(name, bytes);
    let losses = imported.ended.iter().map(|ended| format!("# {ended}\n"));
    losses.collect::<String>() + &story::play_on(&mut sim)
}

#[test]
fn every_save_plays_on_as_it_did() {
    assert_pinned("save", |name, bytes| match name {
        "no_space.save" => story::play_on(&mut load(name, bytes, ())),
        #[cfg(feature = "level")]
        IN_A_LEVEL => story::play_on(&mut load(name, bytes, siege::keep())),
        _ => story::play_on(&mut load(name, bytes, arena_of(name))),
    });
}

/// Eight times over, saves a fight and checks that a copy which loads that goes the same way.
fn assert_round_trips<S: Scene + Clone>(name: &str, mut original: Simulation<S>, scene: S) {
    for _ in 0..8 {
        let saved = original.save();
        assert_eq!(version_of(&saved), CURRENT);
        let mut copy = Simulation::new(original.content().clone(), scene.clone());
        assert_eq!(copy.load(&saved).unwrap().ended, [], "{name}");
        let difference = original.view().first_difference(&copy.view());
        assert_eq!(difference, None, "{name}");
        original.combat.clear_events();
        let [events, copied] = [&mut original, &mut copy].map(|sim| {
            sim.wait(20);
            let events = sim.combat.drain_events();
            events
                .map(|event| (event.key, event.cause))
                .collect::<Vec<_>>()
        });
        assert_eq!(events, copied, "{name}");
        let difference = original.view().first_difference(&copy.view());
        assert_eq!(difference, None, "{name} at {:?}", original.combat.now());
        assert_eq!(original.checksum(), copy.checksum(), "{name}");
    }
}

/// Since the samples hold every variant, this takes each through the present format.
#[test]
fn a_fight_that_is_saved_again_goes_on_bit_for_bit() {
    for (name, bytes) in samples(1, "save") {
        assert_round_trips(&name, load(&name, &bytes, arena_of(&name)), arena_of(&name));
    }
}

/// These have never been through a save, so what one leaves out shows.
#[test]
fn the_fights_of_the_siege_go_on_bit_for_bit_from_a_save() {
    for (name, fight) in siege::IN_THE_FIELD {
        assert_round_trips(name, fight(), siege::field());
    }
    #[cfg(feature = "level")]
    assert_round_trips(IN_A_LEVEL, siege::heights(), siege::keep());
}

#[test]
fn saves_are_migrated_to_patched_content_as_they_were() {
    let mut differences = Vec::new();
    for version in 1..=CURRENT {
        for name in ["steps", "effects", "motion", "trees"] {
            let bytes = fs::read(folder(version).join(format!("{name}.save"))).unwrap();
            let mut sim = fights::empty(fights::patched_content());
            let ended = sim.load(&bytes).unwrap().ended;
            let mut lines: Vec<_> = ended.iter().map(|ended| format!("# {ended}\n")).collect();
            lines.sort();
            let text = lines.concat() + &story::play_on(&mut sim);
            let path = folder(version).join(format!("{name}.save.patched.txt"));
            differences.extend(pin::compare(&path, &text).err());
        }
    }
    assert!(differences.is_empty(), "\n{}", differences.join("\n"));
}

#[test]
fn every_exported_actor_plays_on_as_it_did() {
    assert_pinned("actor", arrive_and_play_on);
}

#[test]
fn every_replay_plays_to_its_end_as_it_did() {
    assert_pinned("replay", |name, bytes| {
        let replay = Replay::from_bytes(bytes).unwrap();
        assert_eq!(replay.is_verifiable(), version_of(bytes) > 1);
        assert_eq!(Replay::from_bytes(&replay.to_bytes()).as_ref(), Ok(&replay));
        let combat = replay.builder(content_of(name)).unwrap().build();
        let (mut sim, _) = fights::set_up(replay.label(), combat);
        let mut playback = replay.play(&sim.combat, &sim.world, &sim.scene).unwrap();
        let mut story = Story::begin(&mut sim);
        while playback
            .step(&mut sim.combat, &mut sim.world, &mut sim.scene)
            .unwrap()
        {
            story.add_events(&mut sim);
        }
        assert_eq!(playback.position(), replay.steps());
        story.describe(&mut sim);
        story.text
    });
}

/// These follow from the content by arithmetic, so no rewriting of a pin can change them.
#[test]
fn the_stated_facts_hold() {
    for version in 1..=CURRENT {
        let read = |name| fs::read(folder(version).join(name)).unwrap();
        let mut sim = load("steps.save", &read("steps.save"), fights::arena(Up::Z));
        let experience = sim.id("experience");
        story::play_on(&mut sim);
        let [listener, _, fencer, archer, ..] = sim.view().entities()[..] else {
            panic!("the mages are missing");
        };
        // Each of the listener's 18 waits adds a bit of its own.
        assert_eq!(sim.view().attribute(listener, experience), Some(262_143.0));
        // One let go of its charge before the save, and the other's release was in the queue.
        assert_eq!(sim.view().attribute(archer, experience), Some(0.25));
        assert_eq!(sim.view().attribute(fencer, experience), Some(0.5));

        let (sim, knight) = import("knight.actor", &read("knight.actor"));
        let knight = knight.entity;
        assert_eq!(sim.view().attribute(knight, experience), Some(9000.0));
        assert_eq!(sim.view().level(knight), Some(4.0));
        assert_eq!(sim.view().stacks(knight, sim.id("poison")), 2);
    }
}
