//! A list that is added to near its end, and mostly taken from near its front, as the oldest go first.

use std::ops::Deref;

use smallvec::SmallVec;

use super::reuse::copy_slice;

/// A `VecDeque` would do, but for this being one slice, and allocating nothing for two items.
#[derive(Debug)]
pub(crate) struct AgeList<T> {
    items: SmallVec<[T; 2]>,
    /// How many at the front have been removed.
    start: usize,
}

impl<T: Copy> AgeList<T> {
    pub fn push(&mut self, item: T) {
        self.insert(self.len(), item);
    }

    pub fn insert(&mut self, index: usize, item: T) {
        // The gap is closed in place of growing, once it is large enough to pay for that.
        if self.items.len() == self.items.capacity() && self.start >= self.len() {
            self.items.drain(..std::mem::take(&mut self.start));
        }
        self.items.insert(self.start + index, item);
    }

    /// It moves the items on whichever side are fewer.
    pub fn remove(&mut self, index: usize) {
        if index < self.len() / 2 {
            self.items[self.start..].copy_within(..index, 1);
            self.start += 1;
        } else {
            self.items.remove(self.start + index);
        }
    }

    pub fn replace(&mut self, items: &[T]) {
        self.start = 0;
        copy_slice(&mut self.items, items);
    }
}

impl<T> Default for AgeList<T> {
    fn default() -> Self {
        Self {
            items: SmallVec::new(),
            start: 0,
        }
    }
}

impl<T> Deref for AgeList<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.items[self.start..]
    }
}

impl<T: Copy> Clone for AgeList<T> {
    fn clone(&self) -> Self {
        Self {
            items: SmallVec::from_slice(self),
            start: 0,
        }
    }

    #[inline]
    fn clone_from(&mut self, other: &Self) {
        self.replace(other);
    }
}

impl<T> FromIterator<T> for AgeList<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self {
            items: items.into_iter().collect(),
            start: 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_what_a_vector_would_in_bounded_room() {
        let mut list = AgeList::default();
        let mut model = Vec::new();
        for round in 0..5_000_usize {
            let place = model.len() - round % 3 % (model.len() + 1);
            list.insert(place, round);
            model.insert(place, round);
            if model.len() > 20 {
                let place = round * round % 13;
                list.remove(place);
                model.remove(place);
            }
            assert_eq!(*list, *model);
        }
        assert_eq!(*list.clone(), *model);
        assert!(list.items.capacity() <= 64);
    }
}
