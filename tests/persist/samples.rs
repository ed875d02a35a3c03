//! Files that version 1 of the formats wrote.

use std::fs;
use std::path::{Path, PathBuf};

use hecs_gas::arena::Arena;
use hecs_gas::persist::Replay;
use hecs_gas::scenario::Scenario;
use hecs_gas::*;

use crate::support::*;

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/samples/v1")
        .join(name)
}

fn content() -> Content {
    Content::load(path("content.ron"), &Registry::new()).unwrap()
}

fn set_up<S: Scene>(sim: &mut Simulation<S>) {
    let knight = sim.spawn("knight", Pose::default()).unwrap();
    let shaman = sim
        .spawn("shaman", Pose::at([3.0, 0.0, 0.0]).facing([-1.0, 0.0, 0.0]))
        .unwrap();
    let foe = sim.content().key("foe").unwrap();
    sim.edit().set_key(knight, foe, shaman).unwrap();
    sim.edit().set_key(shaman, foe, knight).unwrap();
}

fn healths<S: Scene>(sim: &Simulation<S>) -> Vec<f64> {
    let (view, health) = (sim.view(), sim.content().attribute("health").unwrap());
    view.entities()
        .into_iter()
        .filter_map(|entity| view.attribute(entity, health))
        .collect()
}

#[test]
fn the_scenario_of_version_1_passes() {
    let outcome = Scenario::load(path("fight.scenario.ron"), &Registry::new())
        .unwrap()
        .run();
    assert!(
        outcome.passed() && outcome.expectations() > 0,
        "{:?}",
        outcome.failures()
    );
}

#[test]
fn the_save_of_version_1_goes_on_from_the_middle_of_a_swing() {
    let mut sim = Simulation::new(content(), Arena::default());
    assert_eq!(
        sim.load(&fs::read(path("fight.save")).unwrap())
            .unwrap()
            .ended,
        []
    );
    let census = sim.view().census();
    assert_eq!(
        (
            census.runs,
            census.effects,
            census.projectiles,
            census.zones,
            census.cues
        ),
        (1, 2, 1, 1, 1)
    );
    run(&mut sim, 210);
    assert_eq!(healths(&sim), [92.0, 85.0]);
}

#[test]
fn the_actor_of_version_1_is_imported_with_its_venom() {
    let (mut sim, bytes) = (
        Simulation::new(content(), ()),
        fs::read(path("knight.actor")).unwrap(),
    );
    sim.combat
        .import(&mut sim.world, &mut sim.scene, &bytes, Pose::default())
        .unwrap();
    run(&mut sim, 210);
    assert_eq!(healths(&sim), [97.0]);
}

#[test]
fn the_replay_of_version_1_plays_to_its_end_and_says_that_it_cannot_be_verified() {
    let replay = Replay::from_bytes(&fs::read(path("fight.replay")).unwrap()).unwrap();
    let mut sim = Simulation::new(replay.builder(content()).unwrap().build(), ());
    set_up(&mut sim);
    let mut playback = replay.play(&sim.combat, &sim.world, &sim.scene).unwrap();
    while playback
        .step(&mut sim.combat, &mut sim.world, &mut sim.scene)
        .unwrap()
    {}
    assert_eq!(playback.position(), 240);
    assert!(!replay.is_verifiable());
    assert_eq!(healths(&sim)[1], 45.0);
}
