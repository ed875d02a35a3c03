//! Gameplay tags: their hierarchy, counted sets of them, and queries.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::base::ids::{Id, TagId};
use crate::base::shared::ShortList;

/// A few tags, as an effect or a hit carries them.
pub(crate) type TagList = ShortList<TagId, 7>;

/// The hierarchy of one content's tags. A tag's descendants have the ids that follow its own.
#[derive(Debug, Default)]
pub(crate) struct TagTree {
    parents: Vec<Option<TagId>>,
    /// One past each tag's last descendant.
    ends: Vec<usize>,
}

impl TagTree {
    /// `parents` must be in depth-first order.
    pub fn new(parents: Vec<Option<TagId>>) -> Self {
        let mut ends: Vec<usize> = (1..=parents.len()).collect();
        for (index, parent) in parents.iter().enumerate().rev() {
            if let Some(parent) = parent {
                ends[parent.index()] = ends[parent.index()].max(ends[index]);
            }
        }
        Self { parents, ends }
    }

    /// Whether `tag` is `ancestor` or lies beneath it.
    #[inline]
    pub fn is_a(&self, tag: TagId, ancestor: TagId) -> bool {
        ancestor <= tag && (self.ends.get(ancestor.index())).is_some_and(|&end| tag.index() < end)
    }

    #[inline]
    pub fn any_is_a(&self, tags: &[TagId], ancestor: TagId) -> bool {
        tags.iter().any(|&tag| self.is_a(tag, ancestor))
    }

    /// The first of `ancestors` that one of `tags` lies beneath.
    #[inline]
    pub fn first_match(&self, tags: &[TagId], ancestors: &[TagId]) -> Option<TagId> {
        (ancestors.iter().copied()).find(|&ancestor| self.any_is_a(tags, ancestor))
    }

    /// `tag`, then its ancestors.
    pub fn lineage(&self, tag: TagId) -> impl Iterator<Item = TagId> + '_ {
        std::iter::successors(Some(tag), |tag| *self.parents.get(tag.index())?)
    }
}

/// The component that holds an entity's tags, as of the last step or edit.
///
/// Owning `A.B` satisfies `A` and `A.B`, never `A.B.X`.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Tags {
    /// A bit for each owned tag and each of its ancestors.
    present: Bits,
    /// How many owners hold each tag by its own name, in id order.
    owned: SmallVec<[(TagId, u32); 4]>,
}

impl Clone for Tags {
    fn clone(&self) -> Self {
        Self {
            present: self.present.clone(),
            owned: SmallVec::from_slice(&self.owned),
        }
    }

    #[inline]
    fn clone_from(&mut self, other: &Self) {
        self.present.near = other.present.near;
        if !(self.present.far.is_empty() && other.present.far.is_empty()) {
            self.present.far.clone_from(&other.present.far);
        }
        self.owned.clear();
        for &owned in &other.owned {
            self.owned.push(owned);
        }
    }
}

impl Tags {
    /// Whether the entity owns `tag` or a tag beneath it.
    #[inline]
    pub fn has(&self, tag: TagId) -> bool {
        self.present.has(tag)
    }

    /// Whether the entity owns `tag` itself.
    pub fn has_exact(&self, tag: TagId) -> bool {
        self.owned.iter().any(|&(owned, _)| owned == tag)
    }

    /// Whether it has any of `tags`. With none it is false.
    #[inline]
    pub fn has_any(&self, tags: &[TagId]) -> bool {
        // No early exit: for a few tags a branch costs more than the tests that it saves.
        (tags.iter()).fold(false, |found, &tag| found | self.has(tag))
    }

    /// Whether it has all of `tags`. With none it is true.
    #[inline]
    pub fn has_all(&self, tags: &[TagId]) -> bool {
        (tags.iter()).fold(true, |found, &tag| found & self.has(tag))
    }

    /// As [`has_any`](Self::has_any), and faster when the same tags are asked about many times.
    #[inline]
    pub fn intersects(&self, set: &TagSet) -> bool {
        let shared = |own: &[u64], asked: &[u64]| {
            own.iter()
                .zip(asked)
                .fold(0, |bits, (own, asked)| bits | own & asked)
                != 0
        };
        shared(&self.present.near, &set.0.near)
            | (!set.0.far.is_empty() && shared(&self.present.far, &set.0.far))
    }

    /// Whether the tags satisfy `query`.
    pub fn matches(&self, query: &TagQuery) -> bool {
        query.test(&|tag, exact| {
            if exact {
                self.has_exact(tag)
            } else {
                self.has(tag)
            }
        })
    }

    /// The tags owned by their own names, each with how many owners hold it.
    pub fn iter(&self) -> impl Iterator<Item = (TagId, u32)> + '_ {
        self.owned.iter().copied()
    }

    pub(crate) fn count(&self, tree: &TagTree, tag: TagId) -> u32 {
        let beneath = self.iter().filter(|&(owned, _)| tree.is_a(owned, tag));
        beneath.map(|(_, count)| count).sum()
    }

    /// Counts one more owner. Returns how many tags of its [lineage](TagTree::lineage) are new.
    pub(crate) fn add(&mut self, tree: &TagTree, tag: TagId) -> usize {
        match self.owned.binary_search_by_key(&tag, |&(owned, _)| owned) {
            Ok(at) => self.owned[at].1 += 1,
            Err(at) => self.owned.insert(at, (tag, 1)),
        }
        self.flip_lineage(tree, tag, |tags, tag| !tags.has(tag))
    }

    /// Counts one owner fewer. Returns how many tags of its [lineage](TagTree::lineage) are lost.
    pub(crate) fn remove(&mut self, tree: &TagTree, tag: TagId) -> usize {
        let Ok(at) = self.owned.binary_search_by_key(&tag, |&(owned, _)| owned) else {
            return 0;
        };
        self.owned[at].1 -= 1;
        if self.owned[at].1 > 0 {
            return 0;
        }
        self.owned.remove(at);
        self.flip_lineage(tree, tag, |tags, tag| tags.count(tree, tag) == 0)
    }

    /// Flips `tag` and then its ancestors, for as long as they are wrong. Returns how many were.
    #[inline]
    fn flip_lineage(
        &mut self,
        tree: &TagTree,
        tag: TagId,
        is_wrong: impl Fn(&Self, TagId) -> bool,
    ) -> usize {
        let mut flipped = 0;
        for tag in tree.lineage(tag) {
            if !is_wrong(self, tag) {
                break;
            }
            self.present.flip(tag);
            flipped += 1;
        }
        flipped
    }
}

/// Some tags, made ready for [`Tags::intersects`]. Make one by collecting [`TagId`]s.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TagSet(Bits);

impl FromIterator<TagId> for TagSet {
    fn from_iter<I: IntoIterator<Item = TagId>>(tags: I) -> Self {
        let mut bits = Bits::default();
        for tag in tags {
            if !bits.has(tag) {
                bits.flip(tag);
            }
        }
        Self(bits)
    }
}

/// The first 512 tags have a fixed place, which makes a test a load and a shift.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Bits {
    near: [u64; 8],
    /// It never ends in 0, so that equal sets compare equal.
    far: Vec<u64>,
}

impl Bits {
    #[inline]
    fn has(&self, tag: TagId) -> bool {
        let at = tag.index() / 64;
        let word = match self.near.get(at) {
            Some(&word) => word,
            None => self.far_word(at),
        };
        word >> (tag.index() % 64) & 1 != 0
    }

    #[cold]
    fn far_word(&self, at: usize) -> u64 {
        self.far.get(at - self.near.len()).copied().unwrap_or(0)
    }

    fn flip(&mut self, tag: TagId) {
        let at = tag.index() / 64;
        let bit = 1 << (tag.index() % 64);
        let Some(at) = at.checked_sub(self.near.len()) else {
            return self.near[at] ^= bit;
        };
        self.far.resize(self.far.len().max(at + 1), 0);
        self.far[at] ^= bit;
        while self.far.pop_if(|word| *word == 0).is_some() {}
    }
}

/// A nested test of a set of tags.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum TagQuery {
    /// The set has this tag, or one beneath it.
    Has(TagId),
    /// The set has this very tag.
    Exact(TagId),
    /// One of these holds. With none it is false.
    Any(Vec<TagQuery>),
    /// All of these hold. With none it is true.
    All(Vec<TagQuery>),
    /// None of these holds. With none it is true.
    None(Vec<TagQuery>),
}

impl TagQuery {
    /// Holds when one of `parts` does. A part is a tag or another query.
    pub fn any(parts: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::Any(parts.into_iter().map(Into::into).collect())
    }

    /// Holds when all of `parts` do.
    pub fn all(parts: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::All(parts.into_iter().map(Into::into).collect())
    }

    /// Holds when none of `parts` does.
    pub fn none(parts: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::None(parts.into_iter().map(Into::into).collect())
    }

    /// Tests the tags of several lists taken together.
    pub(crate) fn matches_lists(&self, tree: &TagTree, lists: &[&[TagId]]) -> bool {
        self.test(&|tag, exact| {
            let holds = |list: &&[TagId]| list.contains(&tag) || !exact && tree.any_is_a(list, tag);
            lists.iter().any(holds)
        })
    }

    /// `has` takes a tag and whether it must match exactly.
    fn test(&self, has: &impl Fn(TagId, bool) -> bool) -> bool {
        match self {
            Self::Has(tag) => has(*tag, false),
            Self::Exact(tag) => has(*tag, true),
            Self::Any(parts) => parts.iter().any(|part| part.test(has)),
            Self::All(parts) => parts.iter().all(|part| part.test(has)),
            Self::None(parts) => !parts.iter().any(|part| part.test(has)),
        }
    }
}

impl From<TagId> for TagQuery {
    fn from(tag: TagId) -> Self {
        Self::Has(tag)
    }
}
