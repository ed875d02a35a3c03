//! Storage addressed by generational handles.

use serde::{Deserialize, Serialize};

use super::reuse::copy_each;
use crate::handles::Handle;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Slab<H, T> {
    slots: Vec<Option<(H, T)>>,
    /// The last is used next.
    free: Vec<u32>,
    inserted: u64,
}

impl<H: Copy, T: Clone> Clone for Slab<H, T> {
    fn clone(&self) -> Self {
        Self {
            slots: self.slots.clone(),
            free: self.free.clone(),
            inserted: self.inserted,
        }
    }

    fn clone_from(&mut self, other: &Self) {
        copy_each(&mut self.slots, &other.slots, |to, from| match (to, from) {
            (Some(to), Some(from)) => {
                to.0 = from.0;
                to.1.clone_from(&from.1);
            }
            (to, from) => to.clone_from(from),
        });
        self.free.clone_from(&other.free);
        self.inserted = other.inserted;
    }
}

impl<H, T> Default for Slab<H, T> {
    fn default() -> Self {
        Self {
            slots: Vec::new(),
            free: Vec::new(),
            inserted: 0,
        }
    }
}

impl<H: Handle, T> Slab<H, T> {
    #[inline]
    pub fn insert(&mut self, value: T) -> H {
        let slot = self
            .free
            .pop()
            .map_or(self.slots.len(), |slot| slot as usize);
        self.inserted += 1;
        let handle = H::new(slot, self.inserted);
        match self.slots.get_mut(slot) {
            Some(vacant) => *vacant = Some((handle, value)),
            None => self.slots.push(Some((handle, value))),
        }
        handle
    }

    #[inline]
    pub fn remove(&mut self, handle: H) -> Option<T> {
        self.get(handle)?;
        self.free.push(handle.slot() as u32);
        self.slots[handle.slot()].take().map(|(_, value)| value)
    }

    #[inline]
    pub fn get(&self, handle: H) -> Option<&T> {
        match self.slots.get(handle.slot())? {
            Some((owner, value)) if *owner == handle => Some(value),
            _ => None,
        }
    }

    #[inline]
    pub fn get_mut(&mut self, handle: H) -> Option<&mut T> {
        match self.slots.get_mut(handle.slot())? {
            Some((owner, value)) if *owner == handle => Some(value),
            _ => None,
        }
    }

    #[inline]
    pub fn handle_at(&self, slot: usize) -> Option<H> {
        Some(self.slots.get(slot)?.as_ref()?.0)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    /// One past the highest slot ever used.
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// In slot order, which depends only on the fight's history.
    pub fn iter(&self) -> impl Iterator<Item = (H, &T)> {
        self.slots
            .iter()
            .flatten()
            .map(|(handle, value)| (*handle, value))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (H, &mut T)> {
        self.slots
            .iter_mut()
            .flatten()
            .map(|(handle, value)| (*handle, value))
    }

    /// Whether a slab that was read from a file can be used.
    pub fn is_sound(&self) -> bool {
        let mut free = self.free.clone();
        free.sort_unstable();
        let vacant = (0..)
            .zip(&self.slots)
            .filter(|(_, slot)| slot.is_none())
            .map(|(at, _)| at);
        let is_home = |(at, slot): (usize, &Option<(H, T)>)| {
            (slot.as_ref())
                .is_none_or(|(handle, _)| handle.slot() == at && handle.sequence() <= self.inserted)
        };
        self.inserted < 1 << 39 && vacant.eq(free) && self.slots.iter().enumerate().all(is_home)
    }
}

/// A set of slots that can change while it is walked in order.
#[derive(Clone, Debug, Default)]
pub(crate) struct SlotSet {
    words: Vec<u64>,
    len: usize,
}

impl SlotSet {
    #[inline]
    pub fn set(&mut self, slot: usize, is_member: bool) {
        if self.contains(slot) == is_member {
            return;
        }
        if self.words.len() <= slot / 64 {
            self.words.resize(slot / 64 + 1, 0);
        }
        self.words[slot / 64] ^= 1 << (slot % 64);
        self.len = if is_member {
            self.len + 1
        } else {
            self.len - 1
        };
    }

    #[inline]
    pub fn contains(&self, slot: usize) -> bool {
        self.words
            .get(slot / 64)
            .is_some_and(|word| word >> (slot % 64) & 1 != 0)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The first member from `slot` on.
    #[inline]
    pub fn next_from(&self, slot: usize) -> Option<usize> {
        if self.is_empty() {
            return None;
        }
        let mut at = slot / 64;
        let mut word = self.words.get(at)? & !0 << (slot % 64);
        while word == 0 {
            at += 1;
            word = *self.words.get(at)?;
        }
        Some(at * 64 + word.trailing_zeros() as usize)
    }
}
