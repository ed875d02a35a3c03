//! Definitions of one kind, by id and by name.

use std::collections::HashMap;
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
    id: PhantomData<I>,
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self {
            rows: Vec::new(),
            names: Vec::new(),
            by_name: HashMap::new(),
            unusable: HashMap::new(),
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
