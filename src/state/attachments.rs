//! What is attached to what. A *rider* goes wherever its *carrier* does.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use crate::base::handles::ObjectId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Attachment {
    pub carrier: ObjectId,
    /// From the carrier's center, in the scene's axes. If it `turns`, as when the carrier faces +X.
    pub offset: Vec3,
    /// Whether the offset turns with the carrier.
    pub turns: bool,
    /// Whether the rider faces as the carrier does.
    pub faces: bool,
}

/// Both ends of each are in the fight, and no line of carriers leads back to where it began.
#[derive(Clone, Debug, Default)]
pub(crate) struct Attachments {
    by_rider: BTreeMap<ObjectId, Attachment>,
    /// Each carrier with each of its riders. It follows from `by_rider`.
    by_carrier: BTreeSet<(ObjectId, ObjectId)>,
}

impl Attachments {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_rider.is_empty()
    }

    #[inline]
    pub fn is_rider(&self, id: ObjectId) -> bool {
        !self.is_empty() && self.of(id).is_some()
    }

    #[inline(never)]
    pub fn of(&self, rider: ObjectId) -> Option<Attachment> {
        self.by_rider.get(&rider).copied()
    }

    /// Oldest rider first.
    pub fn iter(&self) -> impl Iterator<Item = (ObjectId, Attachment)> {
        self.by_rider.iter().map(|(&rider, &tie)| (rider, tie))
    }

    /// Oldest first.
    pub fn riders_of(&self, carrier: ObjectId) -> impl Iterator<Item = ObjectId> {
        let from_first = self.by_carrier.range((carrier, ObjectId::FIRST)..);
        from_first.map_while(move |&(of, rider)| (of == carrier).then_some(rider))
    }

    /// The riders whose carriers ride on nothing.
    pub fn first_riders(&self) -> impl Iterator<Item = ObjectId> {
        let first = self.iter().filter(|(_, tie)| !self.is_rider(tie.carrier));
        first.map(|(rider, _)| rider)
    }

    /// Whether some riders carry one another in a ring, which only a damaged save can ask for.
    pub fn has_ring(&self) -> bool {
        let mut reached: Vec<ObjectId> = self.first_riders().collect();
        let mut next = 0;
        while let Some(&rider) = reached.get(next) {
            reached.extend(self.riders_of(rider));
            next += 1;
        }
        reached.len() != self.by_rider.len()
    }

    /// In place of any that the rider has.
    pub fn insert(&mut self, rider: ObjectId, attachment: Attachment) {
        self.remove(rider);
        self.by_rider.insert(rider, attachment);
        self.by_carrier.insert((attachment.carrier, rider));
    }

    pub fn remove(&mut self, rider: ObjectId) -> Option<Attachment> {
        let attachment = self.by_rider.remove(&rider)?;
        self.by_carrier.remove(&(attachment.carrier, rider));
        Some(attachment)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::handles::Handle;

    #[test]
    fn a_line_of_riders_is_no_ring_until_it_is_closed() {
        let id = |index: usize| ObjectId::new(index, index as u64 + 1);
        let on = |carrier| Attachment {
            carrier: id(carrier),
            offset: Vec3::ZERO,
            turns: true,
            faces: true,
        };
        let mut attachments = Attachments::default();
        for (rider, carrier) in [(1, 0), (2, 1), (3, 1)] {
            attachments.insert(id(rider), on(carrier));
        }
        assert!(!attachments.has_ring());
        assert!(attachments.riders_of(id(1)).eq([id(2), id(3)]));
        attachments.insert(id(0), on(3));
        assert!(attachments.has_ring());
    }
}
