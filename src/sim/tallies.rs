//! Reads and writes tallies: the numbers that an object keeps about each other one.

use super::{Change, Reader, Sim};
use crate::base::events::EventKind;
use crate::base::handles::ObjectId;
use crate::base::ids::TallyId;
use crate::base::limits::{self, Limit};
use crate::state::TallyKey;

impl Reader<'_> {
    /// 0 about somebody who has been despawned.
    pub fn tally(&self, key: TallyKey) -> f64 {
        self.note_read(key.keeper, Change::VARIABLES);
        if self.state.present(key.about).is_none() {
            return 0.0;
        }
        self.note_read(key.about, Change::LIFE);
        self.state.tallies.get(key)
    }

    /// Those in the fight whom a tally is about, oldest first.
    fn tally_entries(
        &self,
        keeper: ObjectId,
        tally: TallyId,
    ) -> impl Iterator<Item = (ObjectId, f64)> {
        self.note_read(keeper, Change::VARIABLES);
        let entries = self.state.tallies.entries(keeper, tally);
        entries
            .inspect(|_| self.note_searched(1))
            .filter(|&(about, _)| self.state.present(about).is_some())
            .inspect(|&(about, _)| self.note_read(about, Change::LIFE))
    }

    /// Those in the fight whom a tally is about, the highest number first. Ties go to the oldest.
    pub fn tallied(&self, keeper: ObjectId, tally: TallyId) -> Vec<(ObjectId, f64)> {
        let mut entries: Vec<_> = self.tally_entries(keeper, tally).collect();
        entries.sort_by(|(_, first), (_, second)| second.total_cmp(first));
        entries
    }

    /// The first of [`Self::tallied`] who is alive, and whom the keeper can target.
    pub fn top_tallied(&self, keeper: ObjectId, tally: TallyId) -> Option<ObjectId> {
        let decides_targeting = Change::TAGS | Change::LEVEL_OR_TEAM;
        self.note_read(keeper, decides_targeting);
        let candidates = self.tally_entries(keeper, tally).filter(|&(about, _)| {
            self.note_read(about, decides_targeting);
            self.state.is_alive(about) && self.can_target(keeper, about)
        });
        // Of equals, `min_by` keeps the first.
        let top = candidates.min_by(|(_, first), (_, second)| second.total_cmp(first));
        top.map(|(about, _)| about)
    }
}

impl Sim<'_> {
    /// Does nothing unless both are in the fight. `number` must be finite.
    pub fn set_tally(&mut self, key: TallyKey, number: f64) {
        debug_assert!(number.is_finite());
        let (Some(_), Some(about)) = (
            self.state.present(key.keeper),
            self.state.present(key.about),
        ) else {
            return;
        };
        let about = about.entity;
        let old = self.state.tallies.get(key);
        let is_new_entry = old == 0.0;
        if number == old || is_new_entry && !self.make_room_in_tally(key) {
            return;
        }
        self.state.tallies.set(key, number);
        let changed = EventKind::TallyChanged {
            name: self.defs.tallies.shared_name(key.tally),
            about,
            from: old,
            // Adding zero clears the sign of a negative zero.
            to: number + 0.0,
        };
        self.emit(Some(key.keeper), changed);
        self.notify_watchers(key.keeper, Change::VARIABLES);
    }

    /// Drops the entries about those who have gone. Returns whether the limits allow one more.
    fn make_room_in_tally(&mut self, key: TallyKey) -> bool {
        let mut gone = self.read_scratch.objects.take();
        let mut kept = 0;
        for (about, _) in self.state.tallies.entries(key.keeper, key.tally) {
            match self.state.present(about) {
                Some(_) => kept += 1,
                None => gone.push(about),
            }
        }
        for &about in &gone {
            self.state.tallies.set(TallyKey { about, ..key }, 0.0);
        }
        self.read_scratch.objects.give(gone);
        self.charge_work(kept / 64);

        let limit = if kept >= limits::REMEMBERED {
            Limit::Remembered
        } else if self.state.tallies.len() >= limits::RECORDS {
            Limit::Records
        } else {
            return true;
        };
        self.limit_reached(Some(key.keeper), limit, "the entries of tallies");
        false
    }
}
