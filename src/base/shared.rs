//! Immutable lists that are cheap to copy, and a pool that makes them without allocating.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A list that events, variables and snapshots all point at.
pub(crate) struct Shared<T>(Option<Arc<Vec<T>>>);

impl<T> Shared<T> {
    pub const EMPTY: Self = Self(None);
}

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<T> Clone for Shared<T> {
    #[inline]
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Deref for Shared<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.0.as_ref().map_or(&[], |items| items)
    }
}

impl<T> FromIterator<T> for Shared<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items: Vec<T> = items.into_iter().collect();
        Self((!items.is_empty()).then(|| Arc::new(items)))
    }
}

impl<T: PartialEq> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: fmt::Debug> fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T: Serialize> Serialize for Shared<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Shared<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Vec::deserialize(deserializer)?.into_iter().collect())
    }
}

/// A list that holds up to `N` items itself, and shares a longer one.
///
/// A hit's tags are nearly always few, and then copying one touches no other memory.
#[derive(Default)]
#[repr(u8)]
pub(crate) enum ShortList<T, const N: usize> {
    #[default]
    Empty,
    /// Only the first so many count.
    Inline(u8, [T; N]),
    Long(Shared<T>),
}

impl<T: Copy, const N: usize> Clone for ShortList<T, N> {
    #[inline]
    fn clone(&self) -> Self {
        match self {
            Self::Empty => Self::Empty,
            Self::Inline(len, items) => Self::Inline(*len, *items),
            Self::Long(items) => Self::Long(items.clone()),
        }
    }

    #[inline(always)]
    fn clone_from(&mut self, other: &Self) {
        if !matches!((&*self, other), (Self::Empty, Self::Empty)) {
            *self = other.clone();
        }
    }
}

impl<T: Copy, const N: usize> ShortList<T, N> {
    /// `share` is called only for more than `N` items.
    #[inline(always)]
    fn collect(
        items: impl IntoIterator<Item = T>,
        share: impl FnOnce(&mut dyn Iterator<Item = T>) -> Shared<T>,
    ) -> Self {
        let mut items = items.into_iter();
        let Some(first) = items.next() else {
            return Self::Empty;
        };
        let mut inline = [first; N];
        let mut len = 1;
        while let Some(item) = items.next() {
            if len == N {
                return Self::Long(share(&mut inline.into_iter().chain([item]).chain(items)));
            }
            inline[len] = item;
            len += 1;
        }
        Self::Inline(len as u8, inline)
    }
}

impl<T, const N: usize> Deref for ShortList<T, N> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Empty => &[],
            Self::Inline(len, items) => &items[..usize::from(*len)],
            Self::Long(items) => items,
        }
    }
}

impl<T: Copy, const N: usize> FromIterator<T> for ShortList<T, N> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::collect(items, |items| items.collect())
    }
}

impl<T: PartialEq, const N: usize> PartialEq for ShortList<T, N> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: fmt::Debug, const N: usize> fmt::Debug for ShortList<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T: Serialize, const N: usize> Serialize for ShortList<T, N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(serializer)
    }
}

impl<'de, T: Copy + Deserialize<'de>, const N: usize> Deserialize<'de> for ShortList<T, N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Vec::deserialize(deserializer)?.into_iter().collect())
    }
}

/// Remembers the lists it has made, and refills those that nobody holds any longer.
pub(crate) struct Pool<T> {
    /// Nobody else holds these.
    free: Vec<Arc<Vec<T>>>,
    /// Those that have been given out, and were still held at the last look.
    lent: Vec<Arc<Vec<T>>>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self {
            free: Vec::new(),
            lent: Vec::new(),
        }
    }
}

impl<T> Pool<T> {
    const MOST_LISTS: usize = 1 << 14;
    /// The pool grows when fewer than one list in so many is free. That bounds what a list costs
    /// to find, however the held ones lie.
    const SCARCE: usize = 16;
    const LEAST_CAPACITY: usize = 8;

    #[inline]
    pub fn share(&mut self, items: impl IntoIterator<Item = T>) -> Shared<T> {
        let mut items = items.into_iter().peekable();
        if items.peek().is_none() {
            return Shared::EMPTY;
        }
        if self.free.is_empty() {
            self.restock();
        }
        let mut list = self.free.pop().expect("it has been restocked");
        let contents = Arc::get_mut(&mut list).expect("nobody else holds a free list");
        contents.clear();
        contents.extend(items);
        self.lent.push(Arc::clone(&list));
        Shared(Some(list))
    }

    /// As [`Self::share`], for a list that is usually short enough to need no pool.
    #[inline(always)]
    pub fn short<const N: usize>(&mut self, items: impl IntoIterator<Item = T>) -> ShortList<T, N>
    where
        T: Copy,
    {
        ShortList::collect(items, |items| self.share(items))
    }

    #[inline(never)]
    pub fn share_copy(&mut self, items: &[T]) -> Shared<T>
    where
        T: Copy,
    {
        self.share(items.iter().copied())
    }

    /// Takes back every list that has been let go, and makes more if nearly all are held.
    #[inline(never)]
    fn restock(&mut self) {
        let total = self.lent.len();
        let is_let_go = |list: &mut Arc<Vec<T>>| Arc::strong_count(list) == 1;
        self.free.extend(self.lent.extract_if(.., is_let_go));
        if self.free.len() > total / Self::SCARCE {
            return;
        }
        if total >= Self::MOST_LISTS {
            // Their holders will free them.
            self.lent.clear();
        }
        let new_list = || Arc::new(Vec::with_capacity(Self::LEAST_CAPACITY));
        let more = self.lent.len() / 2 + 1;
        self.free
            .extend(std::iter::repeat_with(new_list).take(more));
        // Either may come to hold them all.
        self.free.reserve(self.lent.len());
        self.lent.reserve(self.free.len());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warm_pool_finds_its_free_lists_past_any_run_of_held_ones() {
        for held_count in [1, 33, 1000] {
            let mut pool = Pool::default();
            let held: Vec<_> = (0..held_count).map(|item| pool.share([item])).collect();
            let mut churn = || (0..5000).for_each(|item| assert_eq!(*pool.share([item]), [item]));
            churn();
            assert_eq!(allocation_counter::measure(churn).count_total, 0);
            assert!(held.iter().zip(0..).all(|(list, item)| **list == [item]));
        }
    }

    #[test]
    fn a_pool_forgets_lists_that_are_hoarded() {
        let mut pool = Pool::default();
        let hoard: Vec<_> = (0..100_000).map(|item| pool.share([item])).collect();
        assert!(pool.free.len() + pool.lent.len() < 2 * Pool::<i32>::MOST_LISTS);
        assert!(hoard.iter().zip(0..).all(|(list, item)| **list == [item]));
    }
}
