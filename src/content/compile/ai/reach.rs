//! Works out how a node can end, to find the branches that cannot be reached.

use crate::content::defs::{Behavior, Guard, KeyWrite, TreeTaskDef};

#[derive(Clone, Copy)]
pub(super) struct Endings {
    pub succeeds: bool,
    pub fails: bool,
}

impl Endings {
    pub const EITHER: Self = Self {
        succeeds: true,
        fails: true,
    };
    const SUCCESS: Self = Self {
        succeeds: true,
        fails: false,
    };
    const FAILURE: Self = Self {
        succeeds: false,
        fails: true,
    };
    const NEVER: Self = Self {
        succeeds: false,
        fails: false,
    };

    pub fn never_starts(decorator: &Behavior) -> bool {
        match decorator {
            Behavior::Guard(
                Guard::If {
                    condition: expr, ..
                }
                | Guard::Chance(expr),
                _,
            )
            | Behavior::Repeat(Some(expr)) => expr.constant() == Some(0.0),
            _ => false,
        }
    }

    pub fn of(behavior: &Behavior, mut children: impl Iterator<Item = Self>) -> Self {
        let mut child = || children.next().unwrap_or(Self::SUCCESS);
        match behavior {
            Behavior::Select => children.fold(Self::FAILURE, |before, child| Self {
                succeeds: before.succeeds || before.fails && child.succeeds,
                fails: before.fails && child.fails,
            }),
            Behavior::Sequence => children.fold(Self::SUCCESS, |before, child| Self {
                succeeds: before.succeeds && child.succeeds,
                fails: before.fails || before.succeeds && child.fails,
            }),
            Behavior::Random(_) | Behavior::Repeat(Some(_)) => Self::EITHER,
            Behavior::Restart => Self::NEVER,
            Behavior::Repeat(None) => Self {
                succeeds: false,
                ..child()
            },
            Behavior::Guard(Guard::If { condition, .. }, _)
                if condition.constant() == Some(1.0) =>
            {
                child()
            }
            Behavior::Guard(..) | Behavior::TimeLimit(_) | Behavior::Steer(_) => Self {
                fails: true,
                ..child()
            },
            Behavior::Invert => {
                let Self { succeeds, fails } = child();
                Self {
                    succeeds: fails,
                    fails: succeeds,
                }
            }
            Behavior::ForceSuccess => {
                let Self { succeeds, fails } = child();
                Self {
                    succeeds: succeeds || fails,
                    fails: false,
                }
            }
            Behavior::Parallel | Behavior::Service(_) | Behavior::Subtree | Behavior::Hold(_) => {
                child()
            }
            Behavior::Task(task) => Self::of_task(task),
        }
    }

    fn of_task(task: &TreeTaskDef) -> Self {
        match task {
            TreeTaskDef::Finish(false) => Self::FAILURE,
            TreeTaskDef::Wait(None) | TreeTaskDef::Stop => Self::NEVER,
            TreeTaskDef::Finish(true)
            | TreeTaskDef::Wait(Some(_))
            | TreeTaskDef::WaitUntil(_)
            | TreeTaskDef::Press(_)
            | TreeTaskDef::Aim(None)
            | TreeTaskDef::Confirm
            | TreeTaskDef::Cancel
            | TreeTaskDef::Write(KeyWrite::Value { .. }) => Self::SUCCESS,
            _ => Self::EITHER,
        }
    }
}
