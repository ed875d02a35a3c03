//! Behavior trees, senses and environment queries.

mod queries;
mod trees;

pub(crate) use queries::*;
pub(crate) use trees::*;

use super::table::Table;
use super::targeting::Attitudes;
use crate::base::ids::{QueryId, TreeId};
use crate::content::expr::Expr;

#[derive(Debug, Default)]
pub(crate) struct AiDefs {
    pub trees: Table<TreeId, TreeDef>,
    pub queries: Table<QueryId, QueryDef>,
    /// The longest hearing range of any actor. It is infinite if one is not a constant.
    pub earshot: f32,
}

/// An actor's tree and senses.
#[derive(Debug, Default)]
pub(crate) struct MindDef {
    pub tree: Option<TreeId>,
    pub senses: Option<SensesDef>,
}

impl MindDef {
    /// Whether damage reveals its instigator to it.
    #[inline]
    pub fn feels_damage(&self) -> bool {
        self.senses.as_ref().is_some_and(|senses| senses.damage)
    }
}

#[derive(Debug)]
pub(crate) struct SensesDef {
    pub sight: Option<SightDef>,
    /// How far a noise of loudness 1 carries to it.
    pub hearing: Option<Expr>,
    pub damage: bool,
    /// Whom it sees and hears.
    pub teams: Attitudes,
    /// Seconds from last sensing someone to forgetting them. None, or 0, is never.
    pub forget: Option<Expr>,
}

#[derive(Debug)]
pub(crate) struct SightDef {
    pub radius: Expr,
    /// In place of `radius`, for those already seen.
    pub lose_radius: Option<Expr>,
    pub half_angle: Expr,
    /// Seconds between looks.
    pub every: Expr,
    /// How many it sees at once, nearest first.
    pub limit: Option<Expr>,
    /// It reads the candidate as `target`.
    pub condition: Option<Expr>,
}
