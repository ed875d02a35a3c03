//! `trees` on bonsai-bt: the same 15 nodes, with actions that count steps.

use bonsai_bt::Behavior::{Action, Select, Sequence};
use bonsai_bt::{ActionArgs, BT, Event, RUNNING, Status, UpdateArgs};

use crate::workloads::trees::is_senior;
use crate::workloads::{ACTORS, STAGGER, STEPS, Workload};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Leaf {
    IsSenior,
    Count,
    Wait(u32),
}

struct Blackboard {
    is_senior: bool,
    actions: i64,
    /// Of the running wait.
    steps_left: Option<u32>,
}

pub struct Trees(Vec<BT<Leaf, Blackboard>>);

fn run_leaf(leaf: ActionArgs<Event, Leaf>, board: &mut Blackboard) -> (Status, f64) {
    match *leaf.action {
        Leaf::IsSenior if !board.is_senior => return (Status::Failure, leaf.dt),
        Leaf::IsSenior => {}
        Leaf::Count => board.actions += 1,
        Leaf::Wait(steps) => {
            board.steps_left = board
                .steps_left
                .map_or(Some(steps), |left| Some(left - 1).filter(|&left| left > 0));
            if board.steps_left.is_some() {
                return RUNNING;
            }
        }
    }
    (Status::Success, leaf.dt)
}

fn tick(tree: &mut BT<Leaf, Blackboard>) {
    let event: Event = UpdateArgs { dt: 1.0 / 60.0 }.into();
    // A finished tree does nothing until it is reset.
    while tree
        .tick(&event, &mut run_leaf)
        .is_none_or(|(status, _)| status != Status::Running)
    {
        tree.reset_bt();
    }
}

impl Default for Trees {
    fn default() -> Self {
        let (is_senior_leaf, count, wait) = (
            || Action(Leaf::IsSenior),
            || Action(Leaf::Count),
            |steps| Action(Leaf::Wait(steps)),
        );
        let inner = Select(vec![is_senior_leaf(), Sequence(vec![count(), wait(60)])]);
        let chores = Select(vec![
            Sequence(vec![is_senior_leaf(), count(), wait(45)]),
            Sequence(vec![count(), wait(21), inner, count(), wait(30)]),
        ]);
        let mut trees = Vec::new();
        for phase in 0..STAGGER {
            for number in (phase..ACTORS).step_by(STAGGER) {
                let mut tree = BT::new(
                    chores.clone(),
                    Blackboard {
                        is_senior: is_senior(number),
                        actions: 0,
                        steps_left: None,
                    },
                );
                tick(&mut tree);
                trees.push(tree);
            }
            trees.iter_mut().for_each(tick);
        }
        Self(trees)
    }
}

impl Workload for Trees {
    fn run(&mut self) {
        (0..STEPS).for_each(|_| self.0.iter_mut().for_each(tick));
    }

    fn outcome(&mut self) -> Vec<i64> {
        vec![self.0.iter().map(|tree| tree.blackboard().actions).sum()]
    }
}
