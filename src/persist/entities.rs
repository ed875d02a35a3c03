//! Which entity an earlier one has become.

use hecs::Entity;

/// The entities of a snapshot or a save that now go by another id.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EntityMap {
    /// Sorted by the earlier entity.
    pairs: Vec<(Entity, Entity)>,
}

impl EntityMap {
    pub(super) fn new(mut pairs: Vec<(Entity, Entity)>) -> Self {
        pairs.sort_unstable();
        Self { pairs }
    }

    /// What `earlier` has become, if it is listed.
    pub fn get(&self, earlier: Entity) -> Option<Entity> {
        let at = self.pairs.binary_search_by_key(&earlier, |pair| pair.0);
        Some(self.pairs[at.ok()?].1)
    }

    /// Each earlier entity, with what it has become.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Entity, Entity)> + '_ {
        self.pairs.iter().copied()
    }

    /// Whether nothing is listed.
    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }
}
