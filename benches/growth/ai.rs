//! Cases about sight, hearing, queries and bodies, in crowds that stand shoulder to shoulder.

use hecs_gas::arena::Arena;
use hecs_gas::hecs::Entity;
use hecs_gas::{Content, Pose, Simulation, Spawn, Vec3};

use super::{Timing, fight, timed};

const CONTENT: &str = r#"(
    teams: { "red": (), "blue": () },
    keys: { "enemy": Actor },
    queries: { "prey": (items: Actors(radius: 100, teams: Hostile), tests: [Distance(shape: Inverse)]) },
    trees: {
        "watch": Forever(services: [Perceive(key: "enemy")]),
        "hunt": Forever(services: [Query(query: "prey", key: "enemy", every: 0.25)]),
    },
    actors: {
        "body": (radius: 0.4, height: 1.8, speed: 3),
        "watcher": (extends: "body", tree: "watch", senses: (sight: (radius: 10, half_angle: 100, every: 0.25))),
        "lookout": (extends: "body", tree: "watch", senses: (sight: (radius: 100, limit: 8, every: 0.25))),
        "listener": (extends: "body", senses: (hearing: 3)),
        "hunter": (extends: "body", tree: "hunt"),
    },
)"#;

const STEPS: usize = 30;

type Sim = Simulation<Arena>;

/// A spiral from `inner` outward, with about a metre between neighbours.
fn packed(index: usize, inner: f32) -> Vec3 {
    let radius = (inner * inner + 0.35 * index as f32).sqrt();
    let (sin, cos) = (2.399_963 * index as f32).sin_cos();
    Vec3::new(cos, sin, 0.0) * radius
}

/// `is_red` says who is on which team. The crowd has had its first look when this returns.
fn crowd(kind: &str, size: usize, is_red: fn(usize) -> bool) -> (Sim, Vec<Entity>) {
    let mut sim = fight(CONTENT);
    let content = sim.content().clone();
    let spawn = |index| {
        let team = content.team(if is_red(index) { "red" } else { "blue" });
        let spawn = Spawn::new(content.template(kind).unwrap()).team(team.unwrap());
        sim.edit()
            .spawn(&spawn.at(Pose::at(packed(index, 1.0))))
            .unwrap()
    };
    let actors = (0..size).map(spawn).collect();
    for _ in 0..STEPS {
        sim.step();
        sim.combat.clear_events();
    }
    (sim, actors)
}

fn run(sim: &mut Sim) {
    (0..STEPS).for_each(|_| sim.step());
}

/// Times a crowd of which most must have an enemy in mind.
fn seeking(kind: &str, size: usize, is_red: fn(usize) -> bool) -> Timing {
    let (mut sim, actors) = crowd(kind, size, is_red);
    let timing = timed(&mut sim, run);
    let enemy = sim.content().key("enemy").unwrap();
    let has_enemy = |&&actor: &&Entity| sim.view().key(actor, enemy).as_actor().is_some();
    assert!(actors.iter().filter(has_enemy).count() > size * 3 / 4);
    timing
}

/// Until the crowd is wider than anyone can see, each sees more as it grows, and every pair is
/// remembered. So a small crowd misses the bound, unless its sight has a `limit`.
pub fn mixed_sight(size: usize) -> Timing {
    seeking("watcher", size, |index| index % 2 == 0)
}

pub fn limited_sight(size: usize) -> Timing {
    seeking("lookout", size, |index| index % 2 == 0)
}

pub fn horde_watching_one(size: usize) -> Timing {
    seeking("lookout", size, |index| index == 0)
}

pub fn horde_querying_for_one(size: usize) -> Timing {
    seeking("hunter", size, |index| index == 0)
}

pub fn noises(size: usize) -> Timing {
    let (mut sim, actors) = crowd("listener", size, |index| index % 2 == 0);
    let timing = timed(&mut sim, |sim| {
        for (index, &actor) in actors.iter().enumerate() {
            sim.edit()
                .make_noise(Some(actor), packed(index, 1.0), 1.0)
                .unwrap();
        }
    });
    assert!(sim.combat.events().len() > 5 * size);
    timing
}

/// The starter content's runners, closing on a player from all sides and pressing on each other.
pub fn spawner_runners(size: usize) -> Timing {
    let arena = Arena::builder()
        .size(140.0, 140.0)
        .block([-4.0, 2.0], [2.0, 2.0]);
    let mut sim = Simulation::new(Content::starter(), arena.build().unwrap());
    sim.spawn("spawner_player", Vec3::ZERO).unwrap();
    let spawn = |index| sim.spawn("spawner_runner", packed(index, 7.0)).unwrap();
    let runners: Vec<Entity> = (0..size).map(spawn).collect();
    // The second round of queries comes a second in.
    let timing = timed(&mut sim, |sim| (0..70).for_each(|_| sim.step()));
    assert!(sim.view().pose(runners[0]).unwrap().position.length() < 4.0);
    timing
}
