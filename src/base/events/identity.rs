//! What an event's key is made from, beside its time and its actor.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Identity {
    /// An actor's events of one instant are counted within this, so that one more or fewer in
    /// another family changes no key here.
    pub family: usize,
    /// Tells the event's kind and subject from others.
    pub what: u64,
}

impl Identity {
    pub(super) const ABILITIES: usize = 0;
    pub(super) const EFFECTS: usize = 1;
    /// Tags and attributes.
    pub(super) const VALUES: usize = 2;
    pub(super) const HITS: usize = 3;
    pub(super) const CUES: usize = 4;
    pub(super) const MONTAGES: usize = 5;
    pub(super) const OTHER: usize = 6;
    /// Events that change nothing, and so must not shift the keys of those that do.
    pub(super) const NOTICES: usize = 7;
    pub const FAMILIES: usize = 8;

    /// `variant` fits 8 bits, and `subject`, which is an id's index, 16.
    #[inline(always)]
    pub(super) fn new(family: usize, variant: u64, subject: usize) -> Self {
        debug_assert!(variant <= 0xFF && subject <= 0xFFFF);
        let what = (family as u64) << 24 | variant << 16 | subject as u64;
        Self { family, what }
    }
}
