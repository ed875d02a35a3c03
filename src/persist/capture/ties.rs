//! Stores attachments and tallies.

use super::{Capture, name};
use crate::base::handles::{Handle, ObjectId};
use crate::persist::v2;
use crate::state::{Attachment, TallyKey};

impl Capture<'_> {
    pub(super) fn tally_entry(&self, (key, number): (TallyKey, f64)) -> v2::TallyEntry {
        let TallyKey {
            keeper,
            tally,
            about,
        } = key;
        v2::TallyEntry {
            keeper: keeper.bits(),
            tally: name(&self.defs.tallies, tally),
            about: about.bits(),
            number,
        }
    }
}

pub(super) fn attachment((rider, attachment): (ObjectId, Attachment)) -> v2::Attachment {
    let Attachment {
        carrier,
        offset,
        turns,
        faces,
    } = attachment;
    v2::Attachment {
        rider: rider.bits(),
        carrier: carrier.bits(),
        offset: offset.into(),
        turns,
        faces,
    }
}
