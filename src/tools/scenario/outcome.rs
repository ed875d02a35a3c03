//! What came of a scenario.

use std::fmt;

use super::expect::Mismatch;
use crate::base::time::Time;
use crate::tools::log::Record;

/// What came of a scenario. It displays as its failures, or else as `passed`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Outcome {
    pub(super) failures: Vec<Failure>,
    pub(super) expectations: usize,
    pub(super) winner: Option<String>,
    pub(super) checksum: u64,
    pub(super) time: Time,
    #[cfg(feature = "net")]
    pub(super) online: Option<super::OnlineOutcome>,
}

impl Outcome {
    /// Whether every expectation held, with no unexpected fault.
    pub fn passed(&self) -> bool {
        self.failures.is_empty()
    }

    /// What did not hold, in the order it was found.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    /// How many expectations the scenario has.
    pub fn expectations(&self) -> usize {
        self.expectations
    }

    /// The one team of the cast that is left alive, if it began with several. `None` is a draw.
    pub fn winner(&self) -> Option<&str> {
        self.winner.as_deref()
    }

    /// The [checksum](crate::View::checksum) of the fight at its end.
    pub fn checksum(&self) -> u64 {
        self.checksum
    }

    /// The fight's time at its end.
    pub fn time(&self) -> Time {
        self.time
    }

    /// How it went for its [player](super::Scenario::with_player), if it had one.
    #[cfg(feature = "net")]
    pub fn online(&self) -> Option<&super::OnlineOutcome> {
        self.online.as_ref()
    }

    /// The last line of its log.
    pub fn record(&self) -> Record {
        Record::result(self.time, self.winner(), self.checksum)
    }

    pub(super) fn followed_by(mut self, next: Self) -> Self {
        self.failures.extend(next.failures);
        Self {
            failures: self.failures,
            expectations: self.expectations + next.expectations,
            ..next
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, others)) = self.failures.split_first() else {
            return f.write_str("passed");
        };
        write!(f, "{first}")?;
        others
            .iter()
            .try_for_each(|failure| write!(f, "\n{failure}"))
    }
}

/// An expectation that did not hold, a fault that none named, or a broken invariant.
#[derive(Clone, Debug)]
pub struct Failure {
    pub(super) file: String,
    pub(super) case: Option<String>,
    pub(super) time: Option<Time>,
    pub(super) mismatch: Mismatch,
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub(super) place: Place,
}

/// Where a report goes to show a failure.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub(crate) struct Place {
    /// The timeline's time, which a `Restore` does not set back.
    pub time: Time,
    /// How many events came before the one that it is about, if it is about one.
    pub event: Option<usize>,
}

impl Failure {
    /// The scenario's file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line of the expectation, or else of the latest input or the case.
    pub fn line(&self) -> usize {
        self.mismatch.line
    }

    /// The case's name, if the file has `cases`.
    pub fn case_name(&self) -> Option<&str> {
        self.case.as_deref()
    }

    /// When, unless it is about the fight as a whole.
    pub fn time(&self) -> Option<Time> {
        self.time
    }

    #[cfg(feature = "cli")]
    pub(crate) fn place(&self) -> Place {
        self.place
    }

    /// What was looked at, such as an expression.
    pub fn subject(&self) -> &str {
        &self.mismatch.subject
    }

    /// What it should have been, as written.
    pub fn expected(&self) -> &str {
        &self.mismatch.expected
    }

    /// What it was.
    pub fn actual(&self) -> &str {
        &self.mismatch.actual
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line(), self.subject())?;
        if let Some(time) = self.time {
            write!(f, " at {time}")?;
        }
        if let Some(case) = &self.case {
            write!(f, ", in {case:?}")?;
        }
        write!(f, "\n  expected: {}", self.expected())?;
        write!(f, "\n    actual: {}", self.actual())
    }
}
