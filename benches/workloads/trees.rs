//! `trees`: agents on one tree of 15 nodes.

use hecs_gas::{Simulation, Spawn};

use super::{STAGGER, STEPS, Workload, content};

/// Every fourth agent takes the tree's first branch.
pub fn is_senior(agent: usize) -> bool {
    agent % 4 == 3
}

pub struct Trees(pub Simulation);

impl Trees {
    pub fn new(agents: usize) -> Self {
        let content = content(include_str!("content/trees.ron"));
        let agent = Spawn::new(content.template("agent").unwrap());
        let mut trees = Self(Simulation::new(content, ()));
        for phase in 0..STAGGER {
            for number in (phase..agents).step_by(STAGGER) {
                trees
                    .0
                    .edit()
                    .spawn(
                        &agent
                            .clone()
                            .level(if is_senior(number) { 2.0 } else { 1.0 }),
                    )
                    .unwrap();
            }
            trees.step();
        }
        trees
    }

    pub fn step(&mut self) {
        self.0.step();
        self.0.combat.drain_events().for_each(drop);
    }
}

impl Workload for Trees {
    fn run(&mut self) {
        (0..STEPS).for_each(|_| self.step());
    }

    /// How many actions were begun.
    fn outcome(&mut self) -> Vec<i64> {
        let (view, actions) = (self.0.view(), self.0.content().key("actions").unwrap());
        vec![
            view.entities()
                .into_iter()
                .map(|agent| view.key(agent, actions).as_number().unwrap() as i64)
                .sum(),
        ]
    }
}
