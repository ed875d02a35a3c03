//! How many bytes a collection has allocated, apart from what its items point to.

use std::collections::HashMap;

pub fn of_vec<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}

/// A table has a control byte for each place, and keeps an eighth of its places free.
pub fn of_map<K, V>(map: &HashMap<K, V>) -> usize {
    map.capacity() * (size_of::<(K, V)>() + 1) * 8 / 7
}

/// For a B-tree, whose nodes have eleven places and are at least about half full.
pub fn of_tree<T>(length: usize) -> usize {
    length.div_ceil(5) * (11 * size_of::<T>() + 16)
}
