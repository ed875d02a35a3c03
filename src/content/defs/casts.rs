//! What an ability is cast at, and the rules that change that.

use super::targeting::{Filter, Finds};
use crate::content::expr::Expr;

/// An ability's `target`.
#[derive(Debug)]
pub(crate) struct CastTarget {
    /// Without one, there is no limit.
    pub range: Option<Expr>,
    pub kind: CastKind,
}

#[derive(Debug)]
pub(crate) enum CastKind {
    Actor {
        filter: Filter,
        finds: Finds,
        unaimed: Unaimed,
        /// Whether a `Commit` step checks the target again.
        rechecks: bool,
    },
    Point {
        clamps: bool,
        through_walls: bool,
    },
    Direction,
}

/// What an ability that is cast at an actor does when none is aimed at.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Unaimed {
    #[default]
    Refuse,
    Myself,
    Point,
}

/// `Retarget`, or with a taker, `TakeOver`.
#[derive(Debug)]
pub(crate) struct CastRule {
    pub targets: Expr,
    pub taker: Option<Expr>,
}
