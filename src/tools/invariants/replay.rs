//! A restore, then the same actions, gives the same checksums.

use std::fmt::Debug;

use super::Violation;
use crate::api::View;

#[derive(Clone, Debug, Default)]
pub(crate) struct ReplayCheck {
    at_snapshot: Option<u64>,
    /// Each action since the snapshot, with the checksum after it.
    since: Vec<(String, u64)>,
    /// How many of those have been done since the last restore.
    done: usize,
}

impl ReplayCheck {
    pub fn snapshot(&mut self, view: &View<'_>) {
        *self = Self {
            at_snapshot: Some(view.checksum()),
            ..Self::default()
        };
    }

    pub fn restored(&mut self, view: &View<'_>) -> Result<(), Violation> {
        self.done = 0;
        if self
            .at_snapshot
            .is_none_or(|checksum| checksum == view.checksum())
        {
            return Ok(());
        }
        Err(Violation::new(
            "replay",
            view.now(),
            "a restore did not bring back the snapshot's checksum".into(),
        ))
    }

    pub fn after(&mut self, action: &impl Debug, view: &View<'_>) -> Result<(), Violation> {
        if self.at_snapshot.is_none() {
            return Ok(());
        }
        let action = format!("{action:?}");
        let checksum = view.checksum();
        match self.since.get(self.done) {
            Some((first, expected)) if *first == action && *expected != checksum => {
                let message = "after a restore, the same actions gave another checksum".into();
                return Err(Violation::new("replay", view.now(), message));
            }
            Some((first, _)) if *first == action => {}
            // The second pass has gone its own way, so it is the one to compare with from here on.
            _ => {
                self.since.truncate(self.done);
                self.since.push((action, checksum));
            }
        }
        self.done += 1;
        Ok(())
    }
}
