//! Lets the events that a scenario expects come as late as its input has.

use crate::base::time::Time;
use crate::tools::log::Record;
use crate::tools::scenario::expect::{EventCheck, Pattern, Tally, Test};
use crate::tools::scenario::plan::Case;

/// Counts each check twice, as written and with its times put off. Either may pass.
pub(in crate::tools::scenario) struct Allowance {
    /// How late things may be.
    pub delay: Time,
    /// The scenario's, beyond which it is played only for what is late.
    length: Time,
    late_checks: Vec<EventCheck>,
    /// As written, and put off.
    tallies: Vec<[Tally; 2]>,
}

impl Allowance {
    pub fn new(case: &Case, length: Time) -> Self {
        let mut allowance = Self {
            delay: Time::ZERO,
            length,
            late_checks: Vec::new(),
            tallies: vec![Default::default(); case.events.len()],
        };
        allowance.set_delay(case, Time::ZERO);
        allowance
    }

    pub fn set_delay(&mut self, case: &Case, delay: Time) {
        self.delay = delay;
        let checks = case.events.iter();
        self.late_checks = checks.map(|check| put_off(check, delay)).collect();
    }

    pub fn observe(&mut self, case: &Case, record: &Record, serial: usize) {
        for (index, [timely, late]) in self.tallies.iter_mut().enumerate() {
            if record.time() <= self.length {
                case.events[index].observe(timely, record, serial);
            }
            self.late_checks[index].observe(late, record, serial);
        }
    }

    /// Whether the check with this index would pass if the fight ended now.
    pub fn is_met(&self, case: &Case, index: usize) -> bool {
        let [timely, late] = self.tallies[index].clone();
        case.events[index].verdict(timely).is_none()
            || self.late_checks[index].verdict(late).is_none()
    }
}

fn put_off(check: &EventCheck, delay: Time) -> EventCheck {
    let one = |pattern: &Pattern| {
        let mut pattern = pattern.clone();
        if pattern.since > Time::ZERO {
            pattern.since += delay;
        }
        pattern.until += delay;
        for field in &mut pattern.fields {
            if let ("t", Test::Range(_, latest)) = field {
                *latest += delay.as_secs();
            }
        }
        pattern
    };
    let all = |patterns: &[Pattern]| patterns.iter().map(one).collect();
    match check {
        EventCheck::Count(of, wanted) => EventCheck::Count(one(of), wanted.clone()),
        EventCheck::Sum(of, field, wanted) => EventCheck::Sum(one(of), field, wanted.clone()),
        EventCheck::Each(of, rows) => EventCheck::Each(one(of), all(rows)),
        EventCheck::InOrder(patterns) => EventCheck::InOrder(all(patterns)),
    }
}
