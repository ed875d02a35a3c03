//! `dense_crowd`: walkers pressed together on both sides of a door, each bound for the other side.

use hecs_gas::arena::Arena;
use hecs_gas::{EventKind, Simulation};

use super::{Workload, content};

const WALKERS: usize = 400;
/// They have closed up around the door when timing begins, and none has arrived when it ends.
const WARM_STEPS: usize = 300;
const CROWD_STEPS: usize = 300;
pub const WALKER_STEPS: usize = WALKERS * CROWD_STEPS;

pub struct DenseCrowd {
    sim: Simulation<Arena>,
}

impl Default for DenseCrowd {
    fn default() -> Self {
        let content = content(r#"(actors: { "man": (radius: 0.4, height: 1.8, speed: 4) })"#);
        let arena = Arena::builder()
            .size(200.0, 60.0)
            .agent_radius(0.4)
            .wall([0.0, 1.0], [0.0, 30.0], 0.5)
            .wall([0.0, -1.0], [0.0, -30.0], 0.5);
        let mut sim = Simulation::new(content, arena.build().unwrap());
        for number in 0..WALKERS {
            let side = if number % 2 == 0 { -1.0 } else { 1.0 };
            let (rank, file) = ((number / 40) as f32, (number / 2 % 20) as f32);
            let place = [side * (2.0 + rank), file - 9.5, 0.0];
            let walker = sim.spawn("man", place).unwrap();
            let goal = [-90.0 * side, 0.0, 0.0];
            sim.edit().move_to(walker, goal, 1.0).unwrap();
        }
        let mut crowd = Self { sim };
        (0..WARM_STEPS).for_each(|_| crowd.step());
        crowd
    }
}

impl DenseCrowd {
    fn step(&mut self) {
        self.sim.step();
        for event in self.sim.combat.drain_events() {
            let has_stopped = matches!(
                event.kind,
                EventKind::MoveEnded { .. } | EventKind::Fault(_)
            );
            assert!(!has_stopped, "all walk to the end: {event:?}");
        }
    }
}

impl Workload for DenseCrowd {
    fn run(&mut self) {
        (0..CROWD_STEPS).for_each(|_| self.step());
    }

    /// How many are still within 12 m of the door.
    fn outcome(&mut self) -> Vec<i64> {
        let view = self.sim.view();
        let poses = view.entities().into_iter().filter_map(|it| view.pose(it));
        let packed = poses.filter(|pose| pose.position.length() < 12.0).count();
        assert!(
            packed > WALKERS * 3 / 4,
            "most are in the press, so that the cost per walker is honest"
        );
        vec![packed as i64]
    }
}
