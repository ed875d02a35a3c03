//! Compares a playback with what its scenario expects.

use hecs::Entity;

use super::Playback;
use crate::api::Value;
use crate::base::time::Time;
use crate::tools::log::Field;
use crate::tools::scenario::expect::{Mismatch, Wanted};
use crate::tools::scenario::outcome::Place;
use crate::tools::scenario::plan::{Entry, Task};
use crate::tools::scenario::{Failure, Outcome};

impl Playback {
    pub(super) fn compare(&mut self, entry: &Entry, wanted: &Wanted) {
        if let Some(actual) = self.unexpected_value(entry) {
            self.fail_entry(entry, wanted, actual);
        }
    }

    /// What the entry's expression gives now, unless that is what it expects.
    pub(super) fn unexpected_value(&self, entry: &Entry) -> Option<String> {
        let Task::Expect(expression, wanted) = &entry.task else {
            unreachable!("only an expectation has a value");
        };
        let cast = (0..self.cast.len()).map(|who| self.stage.entity(who));
        let cast: Vec<_> = cast
            .map(|entity| entity.unwrap_or(Entity::DANGLING))
            .collect();
        let name = |entity| Field::from(self.narrator().name_of(entity));
        let actual = match self.stage.sim.view().evaluate(expression, &cast) {
            Value::None => Field::None,
            Value::Number(number) => number.into(),
            Value::Bool(flag) => flag.into(),
            Value::Point(point) => point.into(),
            Value::Actor(entity) => name(entity),
            Value::Ability(ability) => self.stage.sim.content().name(ability).into(),
            Value::Targets(targets) => targets.actors().map(name).collect(),
        };
        (!wanted.test.holds(&actual)).then(|| format!("{actual:.6}"))
    }

    pub(super) fn fail_entry(&mut self, entry: &Entry, wanted: &Wanted, actual: String) {
        let mismatch = Mismatch {
            line: entry.quote.line,
            subject: format!("`{}`", entry.quote.text),
            expected: wanted.quote.text.clone(),
            actual,
        };
        let place = Place {
            time: entry.time,
            event: None,
        };
        self.fail(Some(entry.time), place, mismatch);
    }

    pub(super) fn mismatch_here(&self, subject: &str, expected: &str, actual: &str) -> Mismatch {
        Mismatch {
            line: self.line,
            subject: subject.into(),
            expected: expected.into(),
            actual: actual.into(),
        }
    }

    pub(super) fn fail_here(&mut self, subject: &str, expected: &str, actual: &str) {
        self.fail(
            Some(self.now()),
            self.place_here(None),
            self.mismatch_here(subject, expected, actual),
        );
    }

    pub(super) fn place_here(&self, event: Option<usize>) -> Place {
        Place {
            time: self.clock,
            event,
        }
    }

    pub(super) fn fail(&mut self, time: Option<Time>, place: Place, mismatch: Mismatch) {
        let file = self.plan.file.clone();
        let case = self.case.name.clone();
        self.failures.push(Failure {
            file,
            case,
            time,
            mismatch,
            place,
        });
    }

    /// Plays whatever is left, and judges it.
    pub fn finish(mut self) -> Outcome {
        while self.step() {}
        let case = self.case.clone();
        let time = self.now();
        for entry in &case.timeline[self.next..] {
            if let Task::Expect(_, wanted) = &entry.task {
                self.fail_entry(entry, wanted, format!("the fight was over at {time}"));
            }
        }
        for (index, tally) in std::mem::take(&mut self.tallies).into_iter().enumerate() {
            #[cfg(feature = "net")]
            if self
                .online
                .as_ref()
                .is_some_and(|it| it.excuses(&case, index))
            {
                continue;
            }
            let place = self.place_here(tally.culprit());
            case.events[index]
                .verdict(tally)
                .into_iter()
                .for_each(|mismatch| self.fail(None, place, mismatch));
        }
        let team = self.survivors().flatten().filter(|_| case.teams.len() > 1);
        let winner = team.map(|team| self.stage.sim.content().name(team).to_owned());
        if let Some((quote, _)) = case.winner.as_ref().filter(|wanted| wanted.1 != team) {
            let actual = winner.as_deref().unwrap_or("a draw");
            self.line = quote.line;
            self.fail_here("the winner", &quote.text, actual);
        }
        let checksum = self.stage.sim.checksum();
        #[cfg(feature = "net")]
        let online = self.finish_online();
        let audit = self.observers.audit.as_mut();
        if let Some(Err(violation)) = audit.map(|audit| audit.wind_down(&mut self.stage.sim)) {
            self.fail_invariant(&violation);
        }
        let values = case
            .timeline
            .iter()
            .filter(|entry| matches!(entry.task, Task::Expect(..)));
        Outcome {
            failures: self.failures,
            expectations: values.count() + case.events.len() + case.winner.iter().len(),
            winner,
            checksum,
            time,
            #[cfg(feature = "net")]
            online,
        }
    }
}
