//! The steps that act on a body as a whole, and those that write tallies.

use crate::base::ids::TallyId;
use crate::content::expr::Expr;

#[derive(Debug)]
pub(crate) enum BodyAction {
    /// Without a `killer`, the run's source is.
    Kill {
        who: Expr,
        killer: Option<Expr>,
    },
    Attach(AttachDef),
    Detach {
        who: Expr,
    },
    /// Adds `seconds` to what is left, or else replaces that.
    Lifetime {
        who: Expr,
        seconds: Expr,
        adds: bool,
    },
    Tally(TallyDef),
}

#[derive(Debug)]
pub(crate) struct AttachDef {
    pub who: Expr,
    pub to: Expr,
    /// Ahead, to the left and up, whichever of the scene's axes is up.
    pub offset: Option<Expr>,
    /// Whether the offset is the one that leaves the rider where it is.
    pub is_in_place: bool,
    pub turns: bool,
    pub faces: bool,
}

#[derive(Debug)]
pub(crate) struct TallyDef {
    pub tally: TallyId,
    pub number: Expr,
    /// Whether `number` is added to the old one, or else replaces it.
    pub adds: bool,
    pub about: Expr,
    pub on: Expr,
}
