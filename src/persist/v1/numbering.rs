//! How version 1 numbered steps and tree nodes, and hashed their shapes. **Never change this.**
//!
//! It is worked out from an outline, so it holds whatever order the compiler comes to use.

use super::layout::Node;
use crate::base::fnv::Fnv;
use crate::persist::outline::{Entry, Outline, Within};

/// A step's fields were numbered in this order, after a montage's handlers.
const FIELDS: [&str; 7] = [
    "then",
    "else",
    "steps",
    "on_cancel",
    "each",
    "on_blocked",
    "on_interrupt",
];

pub(super) struct Numbering<'a> {
    outline: &'a Outline,
    /// The outline's entries in the order of their numbers: depth first, from the root.
    order: Vec<usize>,
    /// The rest are by entry.
    children: Vec<Vec<usize>>,
    numbers: Vec<u64>,
    /// One past the number of its last descendant.
    ends: Vec<u64>,
}

impl<'a> Numbering<'a> {
    pub fn new(outline: &'a Outline) -> Self {
        let entries = &outline.entries;
        let mut children = vec![Vec::new(); entries.len()];
        for (index, entry) in entries.iter().enumerate().skip(1) {
            children[usize::from(entry.parent)].push(index);
        }
        for siblings in &mut children {
            siblings.sort_by_key(|&index| match entries[index].within {
                Within::Item(item) | Within::Handler(item) => (0, item),
                Within::Field(field) => (
                    1,
                    FIELDS.iter().take_while(|&&known| known != field).count(),
                ),
            });
        }
        let mut order = Vec::with_capacity(entries.len());
        let mut numbers = vec![0; entries.len()];
        let mut pending = vec![0];
        while let Some(index) = pending.pop() {
            numbers[index] = order.len() as u64;
            order.push(index);
            pending.extend(children[index].iter().rev());
        }
        let mut ends = vec![0; entries.len()];
        for &index in order.iter().rev() {
            ends[index] = children[index]
                .last()
                .map_or(numbers[index] + 1, |&last| ends[last]);
        }
        Self {
            outline,
            order,
            children,
            numbers,
            ends,
        }
    }

    /// By number.
    pub fn places(&self) -> Vec<String> {
        debug_assert!(self.order.len() <= usize::from(Node::MAX));
        self.entries()
            .map(|(_, entry)| entry.place.clone())
            .collect()
    }

    fn entries(&self) -> impl Iterator<Item = (usize, &Entry)> {
        self.order
            .iter()
            .map(|&index| (index, &self.outline.entries[index]))
    }

    pub fn program_shape(&self) -> u64 {
        let mut hash = Fnv::default();
        for (index, entry) in self.entries() {
            hash.number(self.ends[index]);
            let children = self.children[index].iter();
            let children =
                children.map(|&child| (self.numbers[child], &self.outline.entries[child]));
            let field = |name| {
                let found = children
                    .clone()
                    .find(|(_, child)| child.within == Within::Field(name));
                found.map_or(0, |(number, _)| number)
            };
            match entry.kind {
                "dash" => hash.number(field("on_blocked") << 16 | field("on_interrupt")),
                "aim" => hash.number(field("each") << 16 | field("on_cancel")),
                "registered" => hash.text(&entry.subject),
                "montage" => {
                    hash.text(&entry.subject);
                    hash.number(field("on_interrupt"));
                    for (number, handler) in children.clone() {
                        for &mark in &handler.details {
                            hash.number(mark);
                            hash.number(number);
                        }
                    }
                }
                _ => {}
            }
            hash.text(entry.kind);
        }
        hash.finish()
    }

    pub fn tree_shape(&self) -> u64 {
        let mut hash = Fnv::default();
        for (index, entry) in self.entries() {
            hash.number(self.ends[index]);
            entry
                .details
                .iter()
                .for_each(|&aborts| hash.bytes(&[aborts as u8]));
            hash.text(entry.kind);
            hash.text(&entry.subject);
        }
        hash.finish()
    }
}
