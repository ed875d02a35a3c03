//! Immutable lists that are cheap to copy, and a pool that makes them without allocating.

use std::collections::VecDeque;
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
#[derive(Clone, Default)]
#[repr(u8)]
pub(crate) enum ShortList<T, const N: usize> {
    #[default]
    Empty,
    /// Only the first so many count.
    Inline(u8, [T; N]),
    Long(Shared<T>),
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
    /// Oldest first, as the oldest is the likeliest to be free.
    lists: VecDeque<Arc<Vec<T>>>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self {
            lists: VecDeque::new(),
        }
    }
}

impl<T> Pool<T> {
    const MOST_LISTS: usize = 1 << 14;
    /// Actors who act together hold lists that lie together, and a search must get past such a run.
    const TRIES: usize = 32;
    const LEAST_CAPACITY: usize = 8;

    #[inline]
    pub fn share(&mut self, items: impl IntoIterator<Item = T>) -> Shared<T> {
        let mut items = items.into_iter().peekable();
        if items.peek().is_none() {
            return Shared::EMPTY;
        }
        let mut list = self.free_list();
        let contents = Arc::get_mut(&mut list).expect("nobody else holds a free list");
        contents.clear();
        contents.extend(items);
        if self.lists.len() < Self::MOST_LISTS {
            self.lists.push_back(Arc::clone(&list));
        }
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

    fn free_list(&mut self) -> Arc<Vec<T>> {
        for _ in 0..Self::TRIES.min(self.lists.len()) {
            let Some(mut list) = self.lists.pop_front() else {
                break;
            };
            if Arc::get_mut(&mut list).is_some() {
                return list;
            }
            self.lists.push_back(list);
        }
        Arc::new(Vec::with_capacity(Self::LEAST_CAPACITY))
    }
}
