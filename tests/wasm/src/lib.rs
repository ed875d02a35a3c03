//! Fights whose results must be the same on every platform. `check.sh` compares them.

mod online;

use hecs_gas::arena::Arena;
use hecs_gas::level::Level;
use hecs_gas::{Combat, Content, Scene, Simulation};

const STEPS: u32 = 1_200;

const CASTS: [&[(&str, [f32; 2])]; 4] = [
    &[("hero.auto", [-3.0, 0.0]), ("boss", [3.0, 0.0])],
    &[
        ("sentry_player_auto", [-8.0, 0.0]),
        ("sentry", [2.0, 4.0]),
        ("sentry_hound", [-12.0, 2.0]),
    ],
    &[
        ("patrol_player_auto", [-4.0, 0.0]),
        ("patrol_guard", [2.0, 4.0]),
    ],
    &[
        ("spawner_player_auto", [0.0, 0.0]),
        ("spawner_director", [0.0, 0.0]),
    ],
];

/// How many fights there are: the reference scenes, a duel on two floors, leaps, and one online.
#[unsafe(no_mangle)]
pub extern "C" fn fights() -> u32 {
    CASTS.len() as u32 + 3
}

/// Plays a fight, and folds the checksums of all its steps into one.
#[unsafe(no_mangle)]
pub extern "C" fn checksum(fight: u32) -> u64 {
    match (fight as usize).checked_sub(CASTS.len()) {
        None => {
            let cast = CASTS[fight as usize].iter();
            let cast = cast.map(|&(name, [x, y])| (name, [x, y, 0.0]));
            play(fight, Content::starter(), arena(), cast)
        }
        Some(0) => {
            let cast = [("hero.auto", [4.0, -2.0, 0.0]), ("boss", [5.0, 1.0, 4.4])];
            play(fight, Content::starter(), two_floors(), cast)
        }
        Some(1) => {
            let content = Content::from_ron(include_str!("leaps.ron")).expect("it is valid");
            let cast = [("hopper", [-4.0, -4.0, 0.0]), ("hopper", [5.0, -2.0, 4.0])];
            play(fight, content, two_floors(), cast)
        }
        Some(_) => online::play(arena()),
    }
}

fn arena() -> Arena {
    let arena = Arena::builder()
        .size(36.0, 30.0)
        .pillar([4.5, 3.0], 0.8)
        .wall([-6.0, -6.0], [-5.0, -2.0], 0.5);
    arena.build().expect("the arena is valid")
}

fn two_floors() -> Level {
    let level = Level::builder()
        .block([0.0, 0.0, -1.4], [30.0, 20.0, 1.0])
        .block([6.0, 0.0, 3.0], [10.0, 12.0, 0.2])
        .ramp([-8.0, 3.0, -0.9], [1.2, 1.0, 3.1], 4.0)
        .agent(1.0, 3.0);
    level.build().expect("the level is valid")
}

/// With a save and a rollback on the way.
fn play(
    fight: u32,
    content: Content,
    scene: impl Scene + Clone,
    cast: impl IntoIterator<Item = (&'static str, [f32; 3])>,
) -> u64 {
    let combat = Combat::builder(content).seed(fight.into()).build();
    let mut sim = Simulation::new(combat, scene);
    for (name, at) in cast {
        sim.spawn(name, at).expect("the content has the cast");
    }
    let mut sum = sim.content().hash();
    for step in 0..STEPS {
        if step == STEPS / 3 {
            sim.load(&sim.save()).expect("its own save loads");
        }
        if step == STEPS / 2 {
            let snapshot = sim.snapshot();
            (0..7).for_each(|_| sim.step());
            sim.restore(&snapshot).expect("its own snapshot fits");
        }
        sim.step();
        sum = sum.rotate_left(7) ^ sim.checksum();
        sum = sim
            .combat
            .drain_events()
            .fold(sum, |sum, event| sum.rotate_left(1) ^ event.key.to_bits());
    }
    sum
}
