//! The reference scenes come out the same however they are interrupted.

use hecs_gas::{Content, Event, EventKey};
use rand::RngExt;
use rand_pcg::Pcg32;

use crate::support::*;

const STEPS: u32 = 900;

fn keys(events: Vec<Event>) -> Vec<(EventKey, Option<EventKey>)> {
    events
        .into_iter()
        .map(|event| (event.key, event.cause))
        .collect()
}

/// Plays each scene twice, side by side. `interrupt` has one of the two at random steps.
fn each_scene_survives(interrupt: impl Fn(&mut Sim, &mut Pcg32)) {
    for (seed, cast) in (0..).zip(SCENES) {
        let (mut straight, mut other, mut rng) =
            (scene(cast, seed), scene(cast, seed), Pcg32::new(seed, 7));
        let walker = straight.view().entities()[0];
        let (start, mut events) = (straight.view().pose(walker), 0);
        for step in 0..STEPS {
            meddle(&mut other.world, &mut rng);
            let expected = keys(run(&mut straight, 1));
            events += expected.len();
            assert_eq!(
                keys(run(&mut other, 1)),
                expected,
                "{cast:?} at step {step}"
            );
            if rng.random_range(0..25u32) == 0 {
                interrupt(&mut other, &mut rng);
                assert_published(&other);
                assert_same(&straight, &other, cast[0].0);
            }
        }
        assert_same(&straight, &other, cast[0].0);
        assert!(
            events > 100 || straight.view().pose(walker) != start,
            "nothing happens in {cast:?}"
        );
    }
}

/// Goes some way into a future that must leave no trace.
fn stray(sim: &mut Sim, rng: &mut Pcg32) {
    for _ in 0..rng.random_range(1..20u32) {
        meddle(&mut sim.world, rng);
        sim.step();
    }
    let entities = sim.view().entities();
    sim.edit()
        .despawn(entities[rng.random_range(0..entities.len() as u32) as usize])
        .unwrap();
    sim.spawn("boss", [1.0, 1.0, 0.0]).unwrap();
    meddle(&mut sim.world, rng);
    sim.step();
}

#[test]
fn a_scene_is_the_same_after_restoring_the_whole_world() {
    each_scene_survives(|sim, rng| {
        let snapshot = sim.snapshot_with(&own_types());
        stray(sim, rng);
        sim.restore(&snapshot).unwrap();
    });
}

#[test]
fn a_scene_is_the_same_after_restoring_only_the_crates_state() {
    each_scene_survives(|sim, rng| {
        let (snapshot, arena) = (sim.combat.snapshot(), sim.scene.clone());
        stray(sim, rng);
        sim.scene = arena;
        sim.combat
            .restore(&mut sim.world, &mut sim.scene, &snapshot)
            .unwrap();
    });
}

#[test]
fn a_scene_is_the_same_after_loading_into_a_fresh_world() {
    each_scene_survives(|sim, rng| {
        let mut next = fresh(sim);
        (0..20).for_each(|_| meddle(&mut next.world, rng));
        assert_eq!(next.load(&sim.save()).unwrap().ended, []);
        *sim = next;
    });
}

#[test]
fn a_scene_is_the_same_after_loading_over_its_own_future() {
    each_scene_survives(|sim, rng| {
        let bytes = sim.save();
        stray(sim, rng);
        sim.load(&bytes).unwrap();
    });
}

#[test]
fn a_scene_is_the_same_after_reloading_its_content() {
    each_scene_survives(|sim, _| assert_eq!(sim.reload(Content::starter()).ended, []));
}
