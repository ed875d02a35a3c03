//! Resolves attachments and tallies. One whose object the content has dropped goes with it.

use std::collections::BTreeSet;

use super::Resolver;
use crate::persist::{Change, v2};
use crate::state::{Attachment, TallyKey};

impl Resolver<'_> {
    pub(super) fn add_attachments(&mut self) {
        self.within.set(None);
        for stored in &self.fight.attachments {
            let v2::Attachment {
                rider,
                carrier,
                offset,
                turns,
                faces,
            } = *stored;
            let attachment = Attachment {
                carrier: self.id(carrier),
                offset: self.position(offset, "an attachment's offset"),
                turns,
                faces,
            };
            let is_present = |id| self.state.present(self.id(id)).is_some();
            match (is_present(rider), is_present(carrier)) {
                (true, true) => self.state.attachments.insert(self.id(rider), attachment),
                (true, false) => self.report_on(rider, "attachment".into()),
                (false, _) => {}
            }
        }
        if self.state.attachments.has_ring() {
            self.refuse(format_args!("its attachments form a ring"));
        }
    }

    pub(super) fn add_tallies(&mut self) {
        self.within.set(None);
        let mut lost = BTreeSet::new();
        for stored in &self.fight.tallies {
            let keeper = self.id(stored.keeper);
            let about = self.id(stored.about);
            let number = self.number(stored.number, "a tally");
            if self.state.objects.get(keeper).is_none() {
                continue;
            }
            match self.defs.tallies.find(&stored.tally) {
                Some(tally) => {
                    let key = TallyKey {
                        keeper,
                        tally,
                        about,
                    };
                    self.state.tallies.set(key, number);
                }
                None => _ = lost.insert((stored.keeper, &stored.tally)),
            }
        }
        for (keeper, name) in lost {
            self.report_on(keeper, format!("tally `{name}`"));
        }
    }

    fn report_on(&mut self, object: v2::Handle, what: String) {
        if let Some(stored) = self.stored_object(object) {
            self.report(stored, what, Change::Removed);
        }
    }
}
