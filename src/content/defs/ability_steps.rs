//! The steps that take an ability as a value.

use crate::base::ids::InputId;
use crate::content::expr::Expr;

/// Something that is done with an ability of each actor that `on` names.
#[derive(Debug)]
pub(crate) struct AbilityStep {
    /// It reads each actor as `target`. Where it gives no ability, nothing is done.
    pub ability: Expr,
    pub on: Expr,
    pub what: AbilityChange,
}

#[derive(Debug)]
pub(crate) enum AbilityChange {
    Grant {
        level: Expr,
        input: Option<InputId>,
    },
    Revoke {
        lets_finish: bool,
    },
    Activate {
        targets: Expr,
    },
    CastCopy {
        targets: Expr,
        level: Expr,
    },
    SetLevel(Expr),
    /// Without seconds, every charge comes back.
    AdjustCooldown(Option<Expr>),
}
