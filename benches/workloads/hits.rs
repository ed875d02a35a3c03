//! `instant_hits`: hits of 1, in scattered order.

use hecs_gas::hecs::Entity;
use hecs_gas::{Attributes, EventKind, Hit, Pose, Simulation};

use super::{ACTORS, Workload, content, effects, scattered};

pub const HITS: usize = 100_000;
/// The hits of one frame, after which components are brought up to date and events are drained.
pub const HITS_A_FRAME: usize = 1_000;

pub struct Hits {
    sim: Simulation,
    units: Vec<Entity>,
    order: Vec<usize>,
}

/// A sum that depends on who has what health, and not only on the total.
pub fn weighted(healths: impl Iterator<Item = f64>) -> i64 {
    healths
        .zip(1..)
        .map(|(health, weight)| health as i64 * weight)
        .sum()
}

impl Default for Hits {
    fn default() -> Self {
        let mut sim = Simulation::new(content(effects::CONTENT), ());
        let units = (0..ACTORS)
            .map(|_| sim.spawn("unit", Pose::default()).unwrap())
            .collect();
        sim.combat.drain_events().count();
        Self {
            sim,
            units,
            order: scattered(HITS, ACTORS),
        }
    }
}

impl Workload for Hits {
    fn run(&mut self) {
        let hit = Hit::damage(1.0);
        for frame in self.order.chunks(HITS_A_FRAME) {
            let mut edit = self.sim.edit();
            frame
                .iter()
                .for_each(|&victim| _ = edit.hit(self.units[victim], &hit).unwrap());
            drop(edit);
            let reported = self
                .sim
                .combat
                .drain_events()
                .filter(|event| matches!(event.kind, EventKind::Hit(_)));
            assert_eq!(reported.count(), frame.len());
        }
    }

    fn outcome(&mut self) -> Vec<i64> {
        let health = self.sim.content().attribute("health").unwrap();
        vec![weighted(self.units.iter().map(|&unit| {
            self.sim.world.get::<&Attributes>(unit).unwrap().get(health)
        }))]
    }
}
