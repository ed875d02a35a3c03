//! Every frozen save, exported actor and replay opens, and plays on as it did when it was written.
//! See `tests/samples/README.md`.
#![cfg(feature = "arena")]

mod coverage;
mod fights;
mod forgeries;
mod make;
#[path = "../pins/pin.rs"]
mod pin;
mod story;

use std::fs;
use std::path::{Path, PathBuf};

use hecs_gas::persist::Replay;
use hecs_gas::*;

use crate::fights::Script;
use crate::story::Story;

/// The version that this release writes.
const CURRENT: u32 = 2;

fn folder(version: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/samples/v{version}/corpus"))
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

fn content_of(sample: &str) -> Content {
    match sample.starts_with("starter") {
        true => Content::starter(),
        false => fights::content(),
    }
}

/// Plays every sample of a kind, and compares what happens with the text beside it.
fn assert_pinned(extension: &str, play: impl Fn(&str, &[u8]) -> String) {
    let mut differences = Vec::new();
    for version in 1..=CURRENT {
        for (name, bytes) in samples(version, extension) {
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

fn import(name: &str, bytes: &[u8]) -> (fights::Sim, hecs::Entity) {
    let mut sim = fights::empty(content_of(name));
    sim.wait(120);
    let imported = sim
        .combat
        .import(&mut sim.world, &mut sim.scene, bytes, [1.0, 2.0, 0.0]);
    let imported = imported.unwrap_or_else(|error| panic!("{name}: {error}"));
    assert_eq!(imported.ended, [], "{name}");
    (sim, imported.entity)
}

#[test]
fn every_save_plays_on_as_it_did() {
    assert_pinned("save", |name, bytes| match name {
        "no_space.save" => story::play_on(&mut load(name, bytes, ())),
        "y_up.save" => story::play_on(&mut load(name, bytes, fights::arena(Up::Y))),
        _ => story::play_on(&mut load(name, bytes, fights::arena(Up::Z))),
    });
}

/// Since the samples hold every variant, this takes each through the present format.
#[test]
fn a_fight_that_is_saved_again_goes_on_bit_for_bit() {
    for (name, bytes) in samples(1, "save") {
        let up = if name == "y_up.save" { Up::Y } else { Up::Z };
        let mut original = load(&name, &bytes, fights::arena(up));
        for _ in 0..8 {
            let saved = original.save();
            assert_eq!(version_of(&saved), CURRENT);
            let mut copy = load(&name, &saved, fights::arena(up));
            assert_eq!(
                original.view().first_difference(&copy.view()),
                None,
                "{name}"
            );
            let [events, copied] = [&mut original, &mut copy].map(|sim| {
                sim.wait(20);
                let events = sim.combat.drain_events();
                events
                    .map(|event| (event.key, event.cause))
                    .collect::<Vec<_>>()
            });
            assert_eq!(events, copied, "{name}");
            assert_eq!(original.checksum(), copy.checksum(), "{name}");
        }
    }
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
    assert_pinned("actor", |name, bytes| {
        story::play_on(&mut import(name, bytes).0)
    });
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
        assert_eq!(sim.view().attribute(knight, experience), Some(9000.0));
        assert_eq!(sim.view().level(knight), Some(4.0));
        assert_eq!(sim.view().stacks(knight, sim.id("poison")), 2);
    }
}
