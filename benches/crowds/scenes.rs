//! Crowds of walkers in tight places, and how they fare. `tests/walking` uses these too.

use std::sync::LazyLock;

use hecs_gas::arena::{Arena, ArenaBuilder};
use hecs_gas::glam::Vec2;
use hecs_gas::hecs::Entity;
use hecs_gas::{Aim, Combat, Content, EventKind, MoveFailure, Scene, Simulation, Vec3};
use rand::RngExt;
use rand_pcg::Pcg32;

pub const RADIUS: f32 = 0.4;

static CONTENT: LazyLock<Content> = LazyLock::new(|| {
    let text = r#"(
        tags: ["Ghostly", "Stubborn", "Spectral", "Rooted"],
        tag_rules: {
            "Ghostly": (through_actors: true),
            "Stubborn": (no_avoidance: true),
            "Spectral": (through_walls: true),
            "Rooted": (immobile: true),
        },
        effects: {
            "ghostly": (duration: Infinite, grants: ["Ghostly"]),
            "stubborn": (duration: Infinite, grants: ["Stubborn"]),
            "spectral": (duration: Infinite, grants: ["Spectral"]),
            "rooted": (duration: Infinite, grants: ["Rooted"]),
        },
        actors: {
            "man": (radius: 0.4, height: 1.8, speed: 4),
            "ogre": (radius: 1, height: 4, speed: 2),
            "snail": (extends: "man", speed: 0.5),
            "ghost": (extends: "man", effects: ["ghostly"]),
            "mule": (extends: "man", effects: ["stubborn"]),
            "spectre": (extends: "man", effects: ["spectral"]),
            "captive": (extends: "man", effects: ["rooted"]),
        },
    )"#;
    Content::from_ron(text).expect("the crowd's content loads")
});

/// A scene's name, the seconds in which everybody must be through, and how to stage it from a seed
/// and a step rate.
pub type Trial = (&'static str, f32, fn(u64, u32) -> Crowd);

#[rustfmt::skip]
pub const TRIALS: &[Trial] = &[
    ("15 through a 1.5 m door", 10.0, |seed, rate| door(1.5, [15, 0], seed, rate)),
    ("60 through a 1.5 m door", 25.0, |seed, rate| door(1.5, [60, 0], seed, rate)),
    ("100 through a 1.5 m door", 40.0, |seed, rate| door(1.5, [100, 0], seed, rate)),
    ("100 through a 2 m door", 30.0, |seed, rate| door(2.0, [100, 0], seed, rate)),
    ("50 against 50 in a 4 m corridor", 35.0, corridor),
    ("30 each way through a 1.5 m door", 60.0, |seed, rate| door(1.5, [30, 30], seed, rate)),
    ("Round two standing bodies", 5.0, |seed, rate| standing_row(2, seed, rate)),
    ("Round five standing bodies", 5.0, |seed, rate| standing_row(5, seed, rate)),
];

pub struct Crowd<S = Arena> {
    pub sim: Simulation<S>,
    /// Whether a walker is despawned as its walk ends.
    pub leaves: bool,
    walking: Vec<Walker>,
    pub report: Report,
}

struct Walker {
    entity: Entity,
    position: Vec3,
    last_move: Vec3,
}

#[derive(Debug, Default)]
pub struct Report {
    pub seconds: f32,
    pub arrivals: usize,
    pub failures: Vec<MoveFailure>,
    /// The fastest that anybody went in any step.
    pub top_speed: f32,
    /// Moves of over a millimetre that went against the walker's last such move.
    reversals: usize,
    walker_seconds: f32,
}

impl Report {
    /// The measure of jitter: how often a walker turns back on itself, on average.
    pub fn reversals_a_second(&self) -> f32 {
        self.reversals as f32 / self.walker_seconds
    }
}

impl<S: Scene> Crowd<S> {
    pub fn new(scene: S, rate: u32) -> Self {
        let combat = Combat::builder(CONTENT.clone()).rate(rate).build();
        Self {
            sim: Simulation::new(combat, scene),
            leaves: false,
            walking: Vec::new(),
            report: Report::default(),
        }
    }

    /// The point at a place on the map, whichever axis is up.
    pub fn point(&self, place: impl Into<Vec2>) -> Vec3 {
        self.sim.scene.up().point(place, 0.0)
    }

    pub fn spawn(&mut self, name: &str, place: impl Into<Vec2>) -> Entity {
        self.sim.spawn(name, self.point(place)).unwrap()
    }

    pub fn position(&self, entity: Entity) -> Vec3 {
        self.sim.view().pose(entity).unwrap().position
    }

    pub fn send(&mut self, entity: Entity, goal: impl Into<Aim>, within: f32) {
        self.sim.edit().move_to(entity, goal, within).unwrap();
        self.walking.push(Walker {
            entity,
            position: self.position(entity),
            last_move: Vec3::ZERO,
        });
    }

    /// Spawns a man, and sends him to a place.
    pub fn walker(&mut self, from: impl Into<Vec2>, to: impl Into<Vec2>, within: f32) -> Entity {
        let entity = self.spawn("man", from);
        self.send(entity, self.point(to), within);
        entity
    }

    pub fn is_over(&self) -> bool {
        self.walking.is_empty()
    }

    pub fn step(&mut self) {
        self.sim.step();
        let seconds = self.sim.combat.step_length().as_secs() as f32;
        let (view, report) = (self.sim.view(), &mut self.report);
        report.seconds = view.now().as_secs() as f32;
        for walker in &mut self.walking {
            let position = view.pose(walker.entity).unwrap().position;
            let moved = position - std::mem::replace(&mut walker.position, position);
            report.walker_seconds += seconds;
            report.top_speed = report.top_speed.max(moved.length() / seconds);
            if moved.length() > 0.001 {
                report.reversals += usize::from(moved.dot(walker.last_move) < 0.0);
                walker.last_move = moved;
            }
        }
        let events: Vec<_> = self.sim.combat.drain_events().collect();
        for event in events {
            match event.kind {
                EventKind::MoveEnded { reason, .. } => self.end_walk(event.actor.unwrap(), reason),
                EventKind::Fault(fault) => panic!("{fault}"),
                _ => {}
            }
        }
    }

    fn end_walk(&mut self, entity: Entity, failure: Option<MoveFailure>) {
        self.walking.retain(|walker| walker.entity != entity);
        self.report.arrivals += usize::from(failure.is_none());
        self.report.failures.extend(failure);
        if self.leaves {
            self.sim.edit().despawn(entity).unwrap();
        }
    }

    /// Steps until every walk has ended, or it is this late.
    pub fn run(&mut self, seconds: f32) -> &Report {
        while !self.is_over() && self.report.seconds < seconds {
            self.step();
        }
        &self.report
    }
}

/// Open ground, 80 by 40.
pub fn field() -> ArenaBuilder {
    Arena::builder().size(80.0, 40.0).agent_radius(RADIUS)
}

/// The field, with a wall across it at x = 0 that has a door in the middle.
pub fn field_with_door(width: f32) -> ArenaBuilder {
    let wall = |field: ArenaBuilder, side: f32| {
        field.wall([0.0, side * width / 2.0], [0.0, side * 20.0], 0.5)
    };
    [-1.0, 1.0].into_iter().fold(field(), wall)
}

/// Places in untidy ranks, `abreast` to each and `pitch` apart, from x = 4 onward.
fn ranks(rng: &mut Pcg32, count: usize, abreast: usize, pitch: f32) -> Vec<Vec2> {
    let play = pitch / 2.0 - RADIUS - 0.01;
    let place = |index: usize| {
        let x = 4.0 + (index / abreast) as f32 * 1.2;
        let y = ((index % abreast) as f32 - (abreast - 1) as f32 / 2.0) * pitch;
        Vec2::new(
            x + rng.random_range(-0.15..0.15),
            y + rng.random_range(-play..play),
        )
    };
    (0..count).map(place).collect()
}

/// So many come from each side, and leave when they are 10 m past the door.
pub fn door(width: f32, counts: [usize; 2], seed: u64, rate: u32) -> Crowd {
    let mut rng = Pcg32::new(seed, 1);
    let mut crowd = Crowd::new(field_with_door(width).build().unwrap(), rate);
    crowd.leaves = true;
    for (count, side) in counts.into_iter().zip([-1.0, 1.0]) {
        let abreast = (count as f32).sqrt().ceil() as usize;
        for place in ranks(&mut rng, count, abreast, 1.3) {
            crowd.walker(place * side, [-25.0 * side, 0.0], 15.0);
        }
    }
    crowd
}

/// They leave beyond the back of the other column.
fn corridor(seed: u64, rate: u32) -> Crowd {
    let mut rng = Pcg32::new(seed, 1);
    let mut crowd = Crowd::new(field().size(80.0, 4.0).build().unwrap(), rate);
    crowd.leaves = true;
    for side in [-1.0, 1.0] {
        for place in ranks(&mut rng, 50, 4, 0.98) {
            crowd.walker(place * side, [-25.0 * side, 0.0], 2.0);
        }
    }
    crowd
}

/// They stand shoulder to shoulder, across the middle of a walk of 10 m.
fn standing_row(count: usize, seed: u64, rate: u32) -> Crowd {
    let mut rng = Pcg32::new(seed, 1);
    let mut crowd = Crowd::new(field().build().unwrap(), rate);
    for index in 0..count {
        let y = (index as f32 - (count - 1) as f32 / 2.0) * 0.85;
        crowd.spawn("man", [0.0, y]);
    }
    crowd.walker([-5.0, rng.random_range(-0.5..0.5)], [5.0, 0.0], 0.0);
    crowd
}
