//! `battle`: two armies in an `Arena`, at the same density whatever their size.

use hecs_gas::arena::Arena;
use hecs_gas::{EventKind, Pose, Simulation, Spawn};

use super::{Workload, content};

/// Each field has ten of each side, and a pillar between them.
const FIELD: f32 = 16.0;
const A_SIDE: usize = 10;
/// The armies have met when timing begins, and are still fighting when it ends.
pub const WARM_STEPS: usize = 120;
pub const BATTLE_STEPS: usize = 300;

pub struct Battle {
    pub sim: Simulation<Arena>,
    hits: i64,
    impacts: i64,
    blasts: i64,
}

impl Battle {
    /// `actors` is a multiple of 20.
    pub fn new(actors: usize) -> Self {
        let fields = actors / (2 * A_SIDE);
        let columns = (fields as f32).sqrt().ceil() as usize;
        let center =
            |field: usize| [field % columns, field / columns].map(|at| (at as f32 + 0.5) * FIELD);
        let bounded = Arena::builder().bounds([0.0; 2], [columns as f32 * FIELD; 2]);
        let arena = (0..fields)
            .fold(bounded, |arena, field| arena.pillar(center(field), 0.6))
            .build()
            .unwrap();
        let content = content(include_str!("content/battle.ron"));
        let mut sim = Simulation::new(content.clone(), arena);
        for number in 0..actors {
            let ([x, y], rank) = (center(number / (2 * A_SIDE)), number % A_SIDE);
            let (team, side) = if number % (2 * A_SIDE) < A_SIDE {
                ("red", -1.0)
            } else {
                ("blue", 1.0)
            };
            let (kind, back) = match rank {
                1 | 5 | 8 => ("archer", 5.0),
                4 => ("mage", 5.0),
                _ => ("soldier", 3.5),
            };
            let pose = Pose::at([x + side * back, y + (rank as f32 - 4.5) * 1.3, 0.0])
                .facing([-side, 0.0, 0.0]);
            let spawn = Spawn::new(content.template(kind).unwrap())
                .team(content.team(team).unwrap())
                .at(pose);
            sim.edit().spawn(&spawn).unwrap();
        }
        let mut battle = Self {
            sim,
            hits: 0,
            impacts: 0,
            blasts: 0,
        };
        (0..WARM_STEPS).for_each(|_| battle.step());
        battle
    }

    pub fn step(&mut self) {
        self.sim.step();
        for event in self.sim.combat.drain_events() {
            match event.kind {
                EventKind::Hit(_) => self.hits += 1,
                EventKind::Impact { .. } => self.impacts += 1,
                EventKind::Cue { .. } => self.blasts += 1,
                EventKind::Fault(fault) => panic!("{fault}"),
                _ => {}
            }
        }
    }
}

impl Workload for Battle {
    fn run(&mut self) {
        (0..BATTLE_STEPS).for_each(|_| self.step());
    }

    /// Hits, impacts, blasts, and actors alive.
    fn outcome(&mut self) -> Vec<i64> {
        let view = self.sim.view();
        let actors = view.census().actors as i64;
        let is_actor = |&entity: &_| {
            view.template(entity)
                .is_some_and(|it| self.sim.content().is_actor(it))
        };
        let alive = view
            .entities()
            .into_iter()
            .filter(is_actor)
            .filter(|&actor| view.is_alive(actor))
            .count() as i64;
        assert!(
            self.hits > 3 * actors && self.impacts > actors / 2 && self.blasts > actors / 20,
            "the armies fight"
        );
        assert!(
            alive > actors * 3 / 4,
            "most fight to the end, so that the cost per actor is honest"
        );
        vec![self.hits, self.impacts, self.blasts, alive]
    }
}
