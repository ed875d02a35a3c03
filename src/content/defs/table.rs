//! Definitions of one kind, by id and by name.

use std::collections::{BTreeMap, HashMap};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use crate::base::ids::Id;
use crate::base::names::lookup_key;

/// Names match in any letter case, and with either form of accent.
#[derive(Debug)]
pub(crate) struct Table<I, T> {
    rows: Vec<T>,
    names: Vec<Arc<str>>,
    by_name: HashMap<String, usize>,
    /// Names that files mention but that find nothing, each with the reason.
    unusable: HashMap<String, String>,
    /// By row, the names that it had in earlier content.
    old_names: BTreeMap<usize, Vec<String>>,
    by_old_name: BTreeMap<String, usize>,
    id: PhantomData<I>,
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self {
            rows: Vec::new(),
            names: Vec::new(),
            by_name: HashMap::new(),
            unusable: HashMap::new(),
            old_names: BTreeMap::new(),
            by_old_name: BTreeMap::new(),
            id: PhantomData,
        }
    }
}

impl<I: Id, T> Table<I, T> {
    pub fn push(&mut self, name: &str, row: T) -> I {
        let id = I::from_index(self.rows.len());
        self.alias(name, id);
        self.names.push(name.into());
        self.rows.push(row);
        id
    }

    /// Makes another name find `id`.
    pub fn alias(&mut self, name: &str, id: I) {
        self.by_name.insert(lookup_key(name), id.index());
    }

    /// Records that `id` was once called `name`. That finds nothing until [`Self::follow_old_names`].
    pub fn add_old_name(&mut self, name: &str, id: I) {
        self.mark_unusable(name, format!("it was renamed to `{}`", self.name(id)));
        self.by_old_name.insert(lookup_key(name), id.index());
        self.old_names
            .entry(id.index())
            .or_default()
            .push(name.into());
    }

    /// Makes each old name find its definition.
    pub fn follow_old_names(&mut self) {
        self.by_name.extend(self.by_old_name.clone());
    }

    /// The definition that was once called `name`.
    pub fn renamed_to(&self, name: &str) -> Option<I> {
        // Most content has renamed nothing, and a key costs an allocation.
        if self.by_old_name.is_empty() {
            return None;
        }
        let index = self.by_old_name.get(&lookup_key(name))?;
        Some(I::from_index(*index))
    }

    /// In the order that they are written.
    pub fn old_names(&self, id: I) -> &[String] {
        self.old_names.get(&id.index()).map_or(&[], Vec::as_slice)
    }

    /// Records why `name` finds nothing, as for a retired tag.
    pub fn mark_unusable(&mut self, name: &str, reason: String) {
        self.unusable.insert(lookup_key(name), reason);
    }

    /// The reason given to [`mark_unusable`](Self::mark_unusable), for the message about an unknown name.
    pub fn why_unusable(&self, name: &str) -> Option<&str> {
        self.unusable.get(&lookup_key(name)).map(String::as_str)
    }

    pub fn find(&self, name: &str) -> Option<I> {
        self.by_name
            .get(&lookup_key(name))
            .map(|&index| I::from_index(index))
    }

    /// `None` for an id from other content.
    #[inline]
    pub fn get(&self, id: I) -> Option<&T> {
        self.rows.get(id.index())
    }

    #[inline]
    pub fn contains(&self, id: I) -> bool {
        id.index() < self.rows.len()
    }

    pub fn name(&self, id: I) -> &str {
        self.names.get(id.index()).map_or("?", |name| name)
    }

    pub fn shared_name(&self, id: I) -> Arc<str> {
        Arc::clone(&self.names[id.index()])
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|name| &**name)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = I> + use<I, T> {
        (0..self.rows.len()).map(I::from_index)
    }

    pub fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        self.ids().zip(&self.rows)
    }
}

impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.rows[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for Table<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.rows[id.index()]
    }
}
