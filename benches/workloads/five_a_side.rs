//! `five_a_side`: five of the starter content's heroes against five of its bosses, in the duel's arena.

use hecs_gas::arena::Arena;
use hecs_gas::{Combat, Content, EventKind, Pose, Simulation};

use super::Workload;

/// Each has its own seed, so that no one fight's luck decides the figure.
const FIGHTS: usize = 8;
const A_SIDE: usize = 5;
/// 15 s.
const FIGHT_STEPS: usize = 900;
pub const ACTOR_STEPS: usize = FIGHTS * 2 * A_SIDE * FIGHT_STEPS;

pub struct FiveASide {
    fights: Vec<Simulation<Arena>>,
    hits: i64,
    activations: i64,
    deaths: i64,
}

impl Default for FiveASide {
    fn default() -> Self {
        let content = Content::starter();
        let mut arena = Arena::builder().size(20.0, 13.0).agent_radius(0.8);
        for center in [[-4.5, 3.0], [4.5, 3.0], [-4.5, -3.0], [4.5, -3.0]] {
            arena = arena.pillar(center, 0.8);
        }
        let arena = arena.build().unwrap();
        let stage = |seed: usize| {
            let combat = Combat::builder(content.clone()).seed(seed as u64).build();
            let mut sim = Simulation::new(combat, arena.clone());
            for rank in 0..A_SIDE {
                let y = (rank as f32 - 2.0) * 2.0;
                sim.spawn("hero.auto", [-8.5, y, 0.0]).unwrap();
                let facing_heroes = Pose::at([7.5, y, 0.0]).facing([-1.0, 0.0, 0.0]);
                sim.spawn("boss", facing_heroes).unwrap();
            }
            sim
        };
        Self {
            fights: (0..FIGHTS).map(stage).collect(),
            hits: 0,
            activations: 0,
            deaths: 0,
        }
    }
}

impl Workload for FiveASide {
    fn run(&mut self) {
        for sim in &mut self.fights {
            for _ in 0..FIGHT_STEPS {
                sim.step();
                for event in sim.combat.drain_events() {
                    match event.kind {
                        EventKind::Hit(_) => self.hits += 1,
                        EventKind::AbilityActivated { .. } => self.activations += 1,
                        EventKind::Died { .. } => self.deaths += 1,
                        EventKind::Fault(fault) => panic!("{fault}"),
                        _ => {}
                    }
                }
            }
        }
    }

    /// Hits, activations and deaths.
    fn outcome(&mut self) -> Vec<i64> {
        let actors = (FIGHTS * 2 * A_SIDE) as i64;
        assert!(
            self.hits > 3 * actors && self.activations > 5 * actors,
            "the sides fight"
        );
        assert!(
            self.deaths < actors / 4,
            "most fight to the end, so that the cost per actor is honest"
        );
        vec![self.hits, self.activations, self.deaths]
    }
}
