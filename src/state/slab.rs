//! Storage addressed by generational handles.

use std::ops::{Index, IndexMut};

use super::reuse::copy_each;
use crate::base::handles::Handle;
use crate::base::hints::rare;

#[derive(Debug)]
pub(crate) struct Slab<H, T> {
    slots: Vec<Slot<H, T>>,
    /// The last is used next.
    free: Vec<u32>,
    inserted: u64,
}

/// Not an `Option`, which would keep its tag deep in the value, a cache line away from the handle.
#[derive(Clone, Debug)]
#[repr(u8)]
enum Slot<H, T> {
    Vacant,
    Taken(H, T),
}

impl<H: Copy, T> Slot<H, T> {
    #[inline(always)]
    fn entry(&self) -> Option<(H, &T)> {
        match self {
            Self::Taken(handle, value) => Some((*handle, value)),
            Self::Vacant => None,
        }
    }

    #[inline(always)]
    fn entry_mut(&mut self) -> Option<(H, &mut T)> {
        match self {
            Self::Taken(handle, value) => Some((*handle, value)),
            Self::Vacant => None,
        }
    }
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
            (Slot::Taken(handle, to), Slot::Taken(new, from)) => {
                *handle = *new;
                to.clone_from(from);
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
    /// What the next insertion will return.
    #[inline]
    pub fn next_handle(&self) -> H {
        let slot = self
            .free
            .last()
            .map_or(self.slots.len(), |&free| free as usize);
        H::new(slot, self.inserted + 1)
    }

    #[inline(always)]
    pub fn insert(&mut self, value: T) -> H {
        self.insert_with(|| value)
    }

    /// For a client, whose stand-ins must have the order of age that they have on the server.
    #[cfg(feature = "net")]
    pub fn insert_with_serial(&mut self, serial: u64, value: T) -> H {
        let inserted = std::mem::replace(&mut self.inserted, serial - 1);
        let handle = self.insert(value);
        self.inserted = inserted;
        handle
    }

    /// Builds the value in its slot, which saves copying a large one.
    #[inline(always)]
    pub fn insert_with(&mut self, make: impl FnOnce() -> T) -> H {
        let handle = self.next_handle();
        self.inserted += 1;
        if self.free.pop().is_none() {
            self.slots.push(Slot::Vacant);
        }
        if let vacant @ Slot::Vacant = &mut self.slots[handle.slot()] {
            *vacant = Slot::Taken(handle, make());
        }
        handle
    }

    /// Drops a value where it is, once `salvage` has taken what it wants.
    #[inline]
    pub fn discard<S>(&mut self, handle: H, salvage: impl FnOnce(&mut T) -> S) -> Option<S> {
        let salvaged = salvage(self.get_mut(handle)?);
        self.slots[handle.slot()] = Slot::Vacant;
        self.free.push(handle.slot() as u32);
        Some(salvaged)
    }

    #[inline]
    pub fn remove(&mut self, handle: H) -> Option<T> {
        self.get(handle)?;
        self.free.push(handle.slot() as u32);
        match std::mem::replace(&mut self.slots[handle.slot()], Slot::Vacant) {
            Slot::Taken(_, value) => Some(value),
            Slot::Vacant => None,
        }
    }

    #[inline(always)]
    pub fn get(&self, handle: H) -> Option<&T> {
        match self.slots.get(handle.slot()) {
            Some(Slot::Taken(owner, value)) if *owner == handle => Some(value),
            _ => {
                rare();
                None
            }
        }
    }

    #[inline(always)]
    pub fn get_mut(&mut self, handle: H) -> Option<&mut T> {
        match self.slots.get_mut(handle.slot()) {
            Some(Slot::Taken(owner, value)) if *owner == handle => Some(value),
            _ => {
                rare();
                None
            }
        }
    }

    #[inline]
    pub fn handle_at(&self, slot: usize) -> Option<H> {
        Some(self.slots.get(slot)?.entry()?.0)
    }

    /// The first of `set` from the slot `next` on, which it moves past. The set may change between calls.
    #[inline]
    pub fn next_in(&self, set: &SlotSet, next: &mut usize) -> Option<H> {
        let slot = set.next_from(*next)?;
        *next = slot + 1;
        self.handle_at(slot)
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
        self.slots.iter().filter_map(Slot::entry)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (H, &mut T)> {
        self.slots.iter_mut().filter_map(Slot::entry_mut)
    }

    /// How many values it has ever held, which is the newest handle's sequence number.
    pub fn inserted(&self) -> u64 {
        self.inserted
    }

    /// The last is used next.
    pub fn free_slots(&self) -> &[u32] {
        &self.free
    }

    /// Empties an [excerpt](super::Excerpt)'s table: the slots of `handles`, and all from `end` on.
    pub fn vacate(&mut self, handles: impl Iterator<Item = H>, end: usize) {
        for handle in handles {
            self.slots[handle.slot()] = Slot::Vacant;
        }
        self.slots.truncate(end);
    }

    /// Gives an empty table as many slots as `other`, and has what is inserted come after them.
    /// Its [`len`](Self::len) then counts them all.
    pub fn take_shape_of(&mut self, other: &Self) {
        self.slots.resize_with(other.slots.len(), || Slot::Vacant);
        self.free.clear();
        self.inserted = other.inserted;
    }

    /// Puts a value under the handle that it has in the table whose shape this one has taken.
    pub fn put(&mut self, handle: H, value: T) {
        debug_assert!(self.slots[handle.slot()].entry().is_none());
        self.slots[handle.slot()] = Slot::Taken(handle, value);
    }

    /// Between them, `entries` and `free` must name every slot from 0 up, once each.
    pub fn from_parts(entries: Vec<(H, T)>, free: Vec<u32>, inserted: u64) -> Self {
        let mut slots = Vec::new();
        slots.resize_with(entries.len() + free.len(), || Slot::Vacant);
        for (handle, value) in entries {
            debug_assert!(
                slots[handle.slot()].entry().is_none(),
                "a slot is taken twice"
            );
            slots[handle.slot()] = Slot::Taken(handle, value);
        }
        Self {
            slots,
            free,
            inserted,
        }
    }
}

/// For a handle that must be live, because whoever passed it has just checked or holds it. Use
/// [`Slab::get`] for one that may have gone stale, such as a timer's or a queued signal's.
impl<H: Handle, T> Index<H> for Slab<H, T> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, handle: H) -> &T {
        self.get(handle).expect("the handle is live")
    }
}

impl<H: Handle, T> IndexMut<H> for Slab<H, T> {
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, handle: H) -> &mut T {
        self.get_mut(handle).expect("the handle is live")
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
