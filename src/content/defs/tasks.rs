//! The steps that wait.

use super::height::LeapDef;
use super::montages::Mark;
use super::steps::{CustomCall, NodeIndex, Topic};
use super::targeting::Selector;
use crate::base::ids::{InputId, MontageId};
use crate::content::expr::Expr;

/// A step that waits.
#[derive(Debug)]
#[repr(u8)]
pub(crate) enum Task {
    Wait(Expr),
    Forever,
    WaitFor {
        topic: Topic,
        condition: Option<Expr>,
    },
    /// Without an input, the ability's own.
    Press(Option<InputId>),
    Release(Option<InputId>),
    Until(Expr),
    Montage(Box<PlayDef>),
    Aim(Box<AimDef>),
    Dash(Box<DashDef>),
    /// A child, if it has one, runs when the goal cannot be reached. Without one the run fails.
    MoveTo {
        goal: Expr,
        within: Expr,
        speed: Option<Expr>,
    },
    Turn(Expr),
    Custom(CustomCall),
}

#[derive(Debug)]
pub(crate) struct PlayDef {
    pub montage: MontageId,
    pub section: u16,
    pub rate: Option<Expr>,
    /// The child that runs at each mark. One for an opening is stopped when its window closes.
    pub handlers: Vec<(Mark, NodeIndex)>,
    /// The child that runs when another montage takes over. Without one the run ends.
    pub on_interrupt: Option<NodeIndex>,
}

#[derive(Debug)]
pub(crate) struct AimDef {
    pub selector: Selector,
    /// Whether the player's confirm counts, as well as a `Confirm` step.
    pub by_user: bool,
    /// The child that runs at each confirmation, while aiming goes on.
    pub each: Option<NodeIndex>,
    /// The child that runs on a cancel. Without one the run ends.
    pub on_cancel: Option<NodeIndex>,
}

#[derive(Debug)]
pub(crate) struct DashDef {
    pub leap: Option<LeapDef>,
    /// Whether the vertical part of its direction is dropped.
    pub is_level: bool,
    pub who: Expr,
    /// Without one, where the actor steers or else faces.
    pub direction: Option<Expr>,
    pub distance: Expr,
    pub seconds: Expr,
    pub through_actors: bool,
    /// Whether what stops it becomes the run's targets.
    pub targets_blocker: bool,
    /// The child that runs when something stops the body. Without one it slides, and uses up its time.
    pub on_blocked: Option<NodeIndex>,
    /// The child that runs when another run's dash takes over. Without one the run ends.
    pub on_interrupt: Option<NodeIndex>,
}
