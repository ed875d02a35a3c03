//! Our side of every workload. Each is counted in the units that the docs give it.

#![allow(missing_docs)]

mod workloads;

use divan::Bencher;
use workloads::battle::{BATTLE_STEPS, Battle};
use workloads::combat::{ArmoredHits, Casts, Previews, ROUNDS, Slows};
use workloads::crowd::{DenseCrowd, WALKER_STEPS};
use workloads::effects::Effects;
use workloads::five_a_side::{ACTOR_STEPS, FiveASide};
use workloads::hits::{HITS, Hits};
use workloads::rollback::{Checksums, ROLLBACK_ACTORS, ROLLBACKS, Rollback};
use workloads::tags::{OWNERS, QUERIES, TagQueries};
use workloads::trees::Trees;
use workloads::{ACTORS, STEPS, Workload};

fn main() {
    divan::Divan::default()
        .sample_count(5)
        .sample_size(1)
        .config_with_args()
        .main();
}

/// Times a workload, and checks outside the timing that every sample ends as the first did.
fn measure<W: Workload>(bencher: Bencher, units: usize, make: impl Fn() -> W) {
    let mut finished = Vec::new();
    bencher
        .counter(units)
        .with_inputs(make)
        .bench_local_values(|mut workload| {
            workload.run();
            finished.push(workload);
        });
    let outcomes: Vec<Vec<i64>> = finished.iter_mut().map(W::outcome).collect();
    assert!(
        outcomes
            .iter()
            .all(|outcome| *outcome == outcomes[0] && outcome[0] > 0)
    );
}

#[divan::bench]
fn armored_hit(bencher: Bencher) {
    measure(bencher, ACTORS * ROUNDS, || ArmoredHits::armored(ACTORS));
}

#[divan::bench]
fn full_hit(bencher: Bencher) {
    measure(bencher, ACTORS * ROUNDS, || ArmoredHits::full(ACTORS));
}

#[divan::bench]
fn preview(bencher: Bencher) {
    measure(bencher, ACTORS, || Previews::new(ACTORS));
}

#[divan::bench]
fn stacking_slow(bencher: Bencher) {
    measure(bencher, ACTORS * ROUNDS, || Slows::new(ACTORS));
}

#[divan::bench]
fn cast(bencher: Bencher) {
    measure(bencher, ACTORS * ROUNDS, || Casts::new(ACTORS));
}

#[divan::bench]
fn five_a_side(bencher: Bencher) {
    measure(bencher, ACTOR_STEPS, FiveASide::default);
}

#[divan::bench]
fn dense_crowd(bencher: Bencher) {
    measure(bencher, WALKER_STEPS, DenseCrowd::default);
}

#[divan::bench]
fn effects_steady(bencher: Bencher) {
    measure(bencher, ACTORS * STEPS, || Effects::new(ACTORS, false));
}

#[divan::bench]
fn effects_churn(bencher: Bencher) {
    measure(bencher, ACTORS * STEPS, || Effects::new(ACTORS, true));
}

#[divan::bench]
fn instant_hits(bencher: Bencher) {
    measure(bencher, HITS, Hits::default);
}

#[divan::bench]
fn tag_query(bencher: Bencher) {
    measure(bencher, OWNERS * QUERIES, TagQueries::default);
}

#[divan::bench]
fn trees(bencher: Bencher) {
    measure(bencher, ACTORS * STEPS, || Trees::new(ACTORS));
}

#[divan::bench(args = [1_000, 10_000])]
fn battle(bencher: Bencher, actors: usize) {
    measure(bencher, actors * BATTLE_STEPS, || Battle::new(actors));
}

#[divan::bench]
fn rollback(bencher: Bencher) {
    measure(bencher, ROLLBACKS, Rollback::default);
}

#[divan::bench]
fn checksum(bencher: Bencher) {
    measure(bencher, ROLLBACKS, Checksums::default);
}

#[divan::bench]
fn rollback_step(bencher: Bencher) {
    measure(bencher, BATTLE_STEPS, || Battle::new(ROLLBACK_ACTORS));
}

/// Steps of actors that wear effects and wait in trees, with nothing due.
#[divan::bench(args = [0, 100_000])]
fn idle_step(bencher: Bencher, actors: usize) {
    let text = r#"(
        attributes: { "armor": 0 },
        effects: { "ward": (duration: 100000, modifiers: [Add("armor", 1)]) },
        trees: { "sleep": Wait(100000) },
        actors: { "sleeper": (effects: ["ward"], tree: "sleep") },
    )"#;
    let mut sim = hecs_gas::Simulation::new(hecs_gas::Content::from_ron(text).unwrap(), ());
    (0..actors).for_each(|_| _ = sim.spawn("sleeper", [0.0; 3]).unwrap());
    sim.step();
    sim.combat.drain_events().for_each(drop);
    bencher
        .counter(STEPS)
        .bench_local(|| (0..STEPS).for_each(|_| sim.step()));
    assert_eq!(sim.view().census().effects, actors);
}
