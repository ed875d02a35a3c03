//! Shows the fight's events to the log, the expectations and the invariants.

use super::Playback;
use crate::base::events::{Event, EventKind};
use crate::tools::log::schema;

/// How many unexpected faults are listed. The same one may come at every step.
const FAULTS_LISTED: usize = 10;

impl Playback {
    /// Drains the fight's events, and shows them to all that follows it.
    pub(super) fn collect_events(&mut self) {
        let mut events = std::mem::take(&mut self.events);
        let seen = events.len();
        events.extend(self.stage.sim.combat.drain_events());
        events[seen..].iter().for_each(|event| self.observe(event));
        let audit = self.observers.audit.as_mut();
        if let Some(Err(violation)) =
            audit.map(|audit| audit.check(&self.stage.sim, &events[seen..]))
        {
            self.fail_invariant(&violation);
        }
        self.events = events;
    }

    pub(super) fn fail_invariant(&mut self, violation: &str) {
        self.fail_here("the invariants", "that they hold", violation);
        // What is broken once would be found again after every step.
        self.observers.audit = None;
        if let Some(observers) = &mut self.at_snapshot {
            observers.audit = None;
        }
    }

    pub(super) fn observe(&mut self, event: &Event) {
        let serial = self.event_count;
        self.event_count += 1;
        let is_fault = matches!(event.kind, EventKind::Fault(_));
        let name = schema::name_of(&event.kind);
        if !self.keeps_log
            && !is_fault
            && !self.case.events.iter().any(|check| check.concerns(name))
        {
            return self.observers.narrator.observe(event);
        }
        let record = self.observers.narrator.narrate(event);
        let checks = &self.case.events;
        for (check, tally) in checks.iter().zip(&mut self.tallies) {
            check.observe(tally, &record, serial);
        }
        #[cfg(feature = "net")]
        if let Some(online) = &mut self.online {
            online.observe(&self.case, &record, serial, self.keeps_log);
        }
        if is_fault
            && self.faults < FAULTS_LISTED
            && !checks.iter().any(|check| check.names(&record))
        {
            self.faults += 1;
            let mismatch = self.mismatch_here("the fight", "no fault", &format!("{record:#}"));
            self.fail(Some(event.time), self.place_here(Some(serial)), mismatch);
        }
        if self.keeps_log {
            self.records.push(record);
        }
    }
}
