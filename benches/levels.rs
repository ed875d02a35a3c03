//! How long levels take to bake, and paths to find. It fails if a connected pair has no path.
//!
//! `cargo bench --features level --bench levels`. `HECS_GAS_LEVEL_DATA` may name a folder that has
//! Recast's `dungeon.obj` and `nav_test.obj`. Times are the thread's CPU time, and the least of three.

#[path = "../tests/level/shapes.rs"]
mod shapes;

use std::path::PathBuf;

use cpu_time::ThreadTime;
use hecs_gas::arena::Arena;
use hecs_gas::hecs::World;
use hecs_gas::level::{Level, LevelBuilder, Model};
use hecs_gas::{Agent, Scene, Vec3};
use shapes::{Dice, islands, tower, wood, wood_level};

const PAIRS: usize = 1000;
const TREES: usize = 4000;
/// Of the agent.
const USUAL_RADIUS: f32 = 0.5;
const HEIGHT: f32 = 1.8;

fn main() {
    println!(
        "{:<16}{:>10}{:>14}{:>15}",
        "level", "bake, ms", "mean path, ms", "worst path, ms"
    );
    for (name, radius) in [("dungeon.obj", 0.4), ("nav_test.obj", USUAL_RADIUS)] {
        let Some(folder) = std::env::var_os("HECS_GAS_LEVEL_DATA") else {
            println!("{name:<16}skipped: HECS_GAS_LEVEL_DATA is not set");
            continue;
        };
        let model =
            Model::open(PathBuf::from(folder).join(name)).expect("the folder has the level");
        measure_level(name, Level::builder().model(model), radius);
    }
    measure_level("tower", tower(5), USUAL_RADIUS);
    measure_level("wood", wood_level(TREES), USUAL_RADIUS);
    measure_flat_wood();
}

/// The least time that `work` takes, in milliseconds, and its answer.
fn timed<T>(mut work: impl FnMut() -> T) -> (f64, T) {
    let run = |_| {
        let start = ThreadTime::now();
        let answer = work();
        (start.elapsed().as_secs_f64() * 1e3, answer)
    };
    (0..3)
        .map(run)
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .expect("it ran")
}

fn measure_level(name: &str, builder: LevelBuilder, radius: f32) {
    let builder = builder.agent(radius, HEIGHT);
    let (bake, level) = timed(|| builder.clone().build().expect("the level is valid"));
    let islands = islands(&level, Agent::new(radius, HEIGHT));
    let mut dice = Dice::new(1);
    // Most pairs are on the largest island, which has the longest paths. Every island has one.
    let on_largest = std::iter::repeat_n(&islands[0], PAIRS);
    let pairs = on_largest
        .chain(&islands)
        .map(|island| [(); 2].map(|()| island[dice.below(island.len())]));
    measure_paths(name, bake, &level, pairs);
}

fn measure_flat_wood() {
    let (trees, side) = wood(TREES);
    let ground = Arena::builder().size(side, side);
    let builder = trees
        .iter()
        .fold(ground, |arena, &(at, radius)| arena.pillar(at, radius));
    let (bake, arena) = timed(|| builder.clone().build().expect("the arena is valid"));
    let mut dice = Dice::new(1);
    let mut place = || dice.place(side / 2.0 - 1.0).extend(0.0);
    let pairs = (0..PAIRS).map(|_| [place(), place()]);
    measure_paths("wood, flat", bake, &arena, pairs);
}

fn measure_paths(
    name: &str,
    bake: f64,
    scene: &impl Scene,
    pairs: impl Iterator<Item = [Vec3; 2]>,
) {
    let world = World::new();
    let time = |[from, to]: [Vec3; 2]| {
        let (time, is_found) = timed(|| scene.find_path(&world, from, to, &mut Vec::new()));
        assert!(is_found, "{name} has no path from {from} to {to}");
        time
    };
    let times: Vec<f64> = pairs.map(time).collect();
    let mean = times.iter().sum::<f64>() / times.len() as f64;
    let worst = times.into_iter().fold(0.0, f64::max);
    println!("{name:<16}{bake:>10.0}{mean:>14.2}{worst:>15.2}");
}
