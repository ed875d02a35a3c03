//! Changes to one actor's attributes that are clamped and announced together.

use smallvec::SmallVec;

use crate::base::ids::AttributeId;

/// What [`super::apply_changes`] is to do.
#[derive(Default)]
pub(crate) struct AttributeChanges {
    /// Highest id first. An attribute's id is above those of all that it reads, so popping gives
    /// bounds before what they bound.
    entries: SmallVec<[AttributeChange; 4]>,
}

#[derive(Clone, Copy)]
pub(super) struct AttributeChange {
    pub attribute: AttributeId,
    pub base: Option<f64>,
    /// Whether something that its bounds or its derivation read has changed.
    pub has_new_inputs: bool,
}

impl AttributeChanges {
    #[inline]
    fn entry(&mut self, attribute: AttributeId) -> &mut AttributeChange {
        let at = (self.entries.iter())
            .take_while(|entry| entry.attribute > attribute)
            .count();
        let blank = AttributeChange {
            attribute,
            base: None,
            has_new_inputs: false,
        };
        match self.entries.get(at) {
            Some(entry) if entry.attribute == attribute => {}
            Some(_) => self.entries.insert(at, blank),
            None => self.entries.push(blank),
        }
        &mut self.entries[at]
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<AttributeChange> {
        self.entries.pop()
    }

    /// Notes that its modifiers have changed.
    #[inline]
    pub fn recompute(&mut self, attribute: AttributeId) {
        self.entry(attribute);
    }

    /// Notes that something which its bounds or its derivation read has changed.
    pub fn rederive(&mut self, attribute: AttributeId) {
        self.entry(attribute).has_new_inputs = true;
    }

    #[inline]
    pub(super) fn rederive_all(&mut self, attributes: &[AttributeId]) {
        for &attribute in attributes {
            self.rederive(attribute);
        }
    }

    #[inline]
    pub fn set_base(&mut self, attribute: AttributeId, base: f64) {
        self.entry(attribute).base = Some(base);
    }

    /// The base that has been set, not yet clamped.
    #[inline]
    pub fn base(&self, attribute: AttributeId) -> Option<f64> {
        self.entries
            .iter()
            .find(|entry| entry.attribute == attribute)?
            .base
    }
}
