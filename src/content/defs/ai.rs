//! Behavior trees, senses and environment queries.

use crate::ids::{QueryId, TreeId};

use super::table::Table;

#[derive(Debug, Default)]
pub(crate) struct AiDefs {
    pub trees: Table<TreeId, ()>,
    pub queries: Table<QueryId, ()>,
}

/// An actor's tree and senses.
#[derive(Debug, Default)]
pub(crate) struct MindDef {
    pub tree: Option<TreeId>,
}

impl MindDef {
    /// Whether damage reveals its instigator to it.
    pub fn feels_damage(&self) -> bool {
        false
    }
}
