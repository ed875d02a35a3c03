//! What content carries for the game to show: `meta` and descriptions. No rule reads any of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::ids::{AbilityId, EffectId, Id};
use crate::base::limits;

#[derive(Debug, Default)]
pub(crate) struct Shown {
    /// By the kind of id, and its index.
    metas: BTreeMap<(&'static str, usize), MetaDef>,
    /// As written, with their placeholders.
    pub ability_descriptions: BTreeMap<AbilityId, Arc<str>>,
    pub effect_descriptions: BTreeMap<EffectId, Arc<str>>,
}

#[derive(Debug, Default)]
pub(crate) struct MetaDef {
    /// The index of the definition that it extends, whose keys show where it has none of its own.
    pub base: Option<usize>,
    pub entries: Vec<MetaEntry>,
}

#[derive(Debug)]
pub(crate) struct MetaEntry {
    pub key: String,
    pub value: MetaValue,
    /// `file:line`, for the error if the game cannot read it.
    pub place: String,
}

/// Any RON. What it means is for the game's type to say.
#[derive(Debug)]
pub(crate) enum MetaValue {
    None,
    Bool(bool),
    Number(f64),
    Text(String),
    /// `[a, b]`, `(a, b)` or `()`.
    List(Vec<MetaValue>),
    /// `{a: b}`, or `(a: b)` with the names as text.
    Map(Vec<(MetaValue, MetaValue)>),
    /// `Name` or `Name(..)`, with what is in the brackets as a list or a map.
    Named(String, Box<MetaValue>),
}

impl Shown {
    pub fn meta_mut<I: Id>(&mut self, id: I) -> &mut MetaDef {
        self.metas.entry((I::KIND, id.index())).or_default()
    }

    /// A definition's entries and those that it inherits, by key.
    pub fn meta<I: Id>(&self, id: I) -> BTreeMap<&str, &MetaEntry> {
        let find = |index| self.metas.get(&(I::KIND, index));
        let line = std::iter::successors(find(id.index()), |meta| find(meta.base?));
        let mut entries = BTreeMap::new();
        for entry in line.take(limits::STEP_DEPTH).flat_map(|meta| &meta.entries) {
            entries.entry(entry.key.as_str()).or_insert(entry);
        }
        entries
    }
}
