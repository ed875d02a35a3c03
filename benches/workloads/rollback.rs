//! `rollback` and `checksum`: what a networked game does to a whole battle in every frame, to be
//! read beside one step of that battle.

use std::hint::black_box;

use super::Workload;
use super::battle::Battle;

/// With five effects each, and bleeding besides.
pub const ROLLBACK_ACTORS: usize = 200;
pub const ROLLBACKS: usize = 100;

pub struct Rollback {
    battle: Battle,
    checksum: u64,
}

impl Default for Rollback {
    fn default() -> Self {
        let battle = Battle::new(ROLLBACK_ACTORS);
        assert!(battle.sim.view().census().effects >= 1_000);
        Self {
            checksum: battle.sim.checksum(),
            battle,
        }
    }
}

impl Workload for Rollback {
    fn run(&mut self) {
        let sim = &mut self.battle.sim;
        let mut snapshot = sim.snapshot();
        for _ in 0..ROLLBACKS {
            sim.snapshot_into(&mut snapshot);
            sim.restore(&snapshot).unwrap();
        }
    }

    fn outcome(&mut self) -> Vec<i64> {
        assert_eq!(self.battle.sim.checksum(), self.checksum);
        vec![self.battle.sim.view().census().effects as i64]
    }
}

/// As many checksums of the same battle.
#[derive(Default)]
pub struct Checksums(Rollback);

impl Workload for Checksums {
    fn run(&mut self) {
        for _ in 0..ROLLBACKS {
            assert_eq!(black_box(&self.0.battle.sim).checksum(), self.0.checksum);
        }
    }

    fn outcome(&mut self) -> Vec<i64> {
        self.0.outcome()
    }
}
