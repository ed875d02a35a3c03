//! Syntax to cases. Every mistake is reported, and reading goes on past it.

mod arena;
mod cast;
mod expectations;
mod inputs;
mod starts;
mod values;

use std::sync::Arc;

use super::plan::{Case, Entry, Task};
use super::{Input, MAX_RATE, Member, Variant, audit};
use crate::api::Content;
use crate::base::ids::{TeamId, TemplateId};
use crate::base::limits;
use crate::base::time::Time;
use crate::content::TemplateKind;
use crate::content::files::{Node, Report, Span, Value};
use crate::content::read::{Fields, Reader, items};

/// How much of the content can be relied on to say that the scenario is wrong.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trust {
    Nothing,
    /// Its errors are all inside definitions.
    Names,
    Everything,
}

/// The cases are of use only if the report has no errors.
pub(super) fn cases(
    mut file: Fields,
    content: &Content,
    trust: Trust,
    report: &mut Report,
) -> Vec<Variant> {
    let mut loader = Loader {
        report,
        content,
        trust,
        names: Vec::new(),
        places: Vec::new(),
        templates: Vec::new(),
        latest: Time::ZERO,
        first_place: None,
        #[cfg(feature = "arena")]
        shared_space: None,
    };
    let listed = file.get("cases");
    let (shared, entries) = (Settings::read(&mut file), loader.entries(listed));
    let span = file.span;
    loader.done(file);
    // What the cases share is read once for each.
    if let Some(listed) = listed
        && (entries.len() > limits::LIST_ENTRIES
            || entries.len() * (span.bytes().len() - listed.span.bytes().len())
                > limits::FILE_BYTES)
    {
        loader.error(
            listed.span,
            "there are too many cases for one file; split it into several",
        );
        return Vec::new();
    }
    if entries.is_empty() {
        return vec![loader.case(None, span, &shared, &Settings::default())];
    }
    let case = |(name, key, node): (&str, &Node, &Node)| {
        let mut fields = loader.fields(node, "a case");
        let own = Settings::read(&mut fields);
        loader.done(fields);
        loader.case(Some(name), key.span, &shared, &own)
    };
    entries.into_iter().map(case).collect()
}

macro_rules! settings {
    ($($name:ident),*) => {
        /// The fields that both a file and a case may have.
        #[derive(Default)]
        struct Settings<'n> {
            $($name: Option<&'n Node>,)*
        }

        impl<'n> Settings<'n> {
            fn read(fields: &mut Fields<'n>) -> Self {
                Self { $($name: fields.get(stringify!($name)),)* }
            }

            fn over(&self, other: &Self) -> Self {
                Self { $($name: self.$name.or(other.$name),)* }
            }
        }
    };
}

settings!(
    arena, cast, seed, rate, fixed_rate, length, stop, winner, timeline, events, invariants
);

struct Loader<'a> {
    report: &'a mut Report,
    content: &'a Content,
    trust: Trust,
    /// The cast of the case being read.
    names: Vec<String>,
    /// Where each of them is described, unless that was a mistake.
    places: Vec<starts::Places>,
    /// What each of them is spawned from, unless that was a mistake.
    templates: Vec<(String, TemplateId)>,
    /// The last time that its expected events speak of.
    latest: Time,
    /// Where it first gives somebody a position.
    first_place: Option<Span>,
    /// The latest arena, and where it is written, so that cases need not build it again.
    #[cfg(feature = "arena")]
    shared_space: Option<(Span, super::Space)>,
}

impl Reader for Loader<'_> {
    fn report(&mut self) -> &mut Report {
        self.report
    }
}

impl Loader<'_> {
    /// Reports a disagreement with a definition, unless an error in that may be the cause.
    fn disagree(&mut self, span: Span, message: impl Into<String>) {
        if self.trust == Trust::Everything {
            self.error(span, message);
        }
    }

    fn case(
        &mut self,
        name: Option<&str>,
        span: Span,
        shared: &Settings,
        own: &Settings,
    ) -> Variant {
        let set = own.over(shared);
        (self.latest, self.first_place) = (Time::ZERO, None);
        let rows = self.rows([shared.timeline, own.timeline]);
        let (cast, starters) = self.cast([shared.cast, own.cast], &rows);
        self.templates = cast.iter().map(|it| (it.name.clone(), it.actor)).collect();
        let timeline = self.timeline(&rows);
        let events = [shared.events, own.events].map(|node| self.list(node));
        let events = events
            .into_iter()
            .flatten()
            .filter_map(|node| self.event_check(node));
        let events = events.collect();

        let timeline_length = timeline
            .iter()
            .fold(Time::ZERO, |clock, entry| match entry.task {
                Task::Do(Input::Step(length)) => clock.max(entry.time) + length,
                _ => clock.max(entry.time),
            });
        let teams = self.teams(&cast);
        let stops_at_last_team = self.stop(&set, &teams, cast.len());
        let length = self.length(set.length, timeline_length.max(self.latest));
        let case = Case {
            name: name.map(str::to_owned),
            line: self.report.line(span),
            space: self.space(set.arena),
            has_fixed_rate: self.flag(set.fixed_rate),
            checks_invariants: self.invariants(set.invariants),
            winner: set
                .winner
                .map(|node| (self.quote(node.span), self.winner(node, &teams))),
            cast,
            starters,
            teams,
            timeline,
            timeline_length,
            events,
        };
        self.check_starts(&case);
        Variant {
            case: Arc::new(case),
            seed: set.seed.and_then(|node| self.seed(node)).unwrap_or(0),
            rate: self.whole(set.rate, 1, MAX_RATE).unwrap_or(60),
            length,
            stops_at_last_team,
            bases: Vec::new(),
        }
    }

    /// Each input and map of expected values, by time and then as written.
    fn rows<'n>(&mut self, timelines: [Option<&'n Node>; 2]) -> Vec<(Time, &'n Node)> {
        let mut all = Vec::new();
        for row in timelines.into_iter().flat_map(items) {
            match &row.value {
                Value::Call { name: None, fields }
                    if fields.first().is_some_and(|it| it.name.is_none()) =>
                {
                    let time = self.moment(Some(&fields[0].node)).unwrap_or_default();
                    self.latest = self.latest.max(time);
                    all.extend(fields[1..].iter().map(|field| (time, &field.node)));
                }
                _ => {
                    _ = self.expected::<()>(
                        row,
                        "a row that starts with its time, as in `(0.5, Tap(\"hero\", \"attack\"))`",
                    )
                }
            }
        }
        all.sort_by_key(|row| row.0);
        all
    }

    fn timeline(&mut self, rows: &[(Time, &Node)]) -> Vec<Entry> {
        let (mut timeline, mut has_snapshot) = (Vec::new(), false);
        for &(time, node) in rows {
            if let Value::Map(pairs) = &node.value {
                let pairs = pairs.iter();
                timeline
                    .extend(pairs.filter_map(|(key, value)| self.expected_value(time, key, value)));
            } else if let Some(input) = self.input(node) {
                has_snapshot |= input == Input::Snapshot;
                if input == Input::Restore && !has_snapshot {
                    self.error(node.span, "`Restore` needs a `Snapshot` before it");
                }
                let (quote, task) = (self.quote(node.span), Task::Do(input));
                timeline.push(Entry { time, quote, task });
            }
        }
        timeline
    }

    fn length(&mut self, node: Option<&Node>, last_written: Time) -> Time {
        let Some((node, length)) = node.zip(self.moment(node)) else {
            return last_written;
        };
        if length < last_written {
            self.error(
                node.span,
                format!("the scenario ends at {length}, but speaks of {last_written}"),
            );
        }
        length
    }

    fn teams(&self, cast: &[Member]) -> Vec<TeamId> {
        let (mut of_each, mut teams) = (Vec::<Option<TeamId>>::new(), Vec::new());
        for member in cast {
            let inherited = member.owner.and_then(|owner| *of_each.get(owner)?);
            let own = match &self.content.defs.templates[member.actor].kind {
                TemplateKind::Actor(actor) => actor.team,
                _ => None,
            };
            let team = member.team.or(own).or(inherited);
            of_each.push(team);
            if team.is_some_and(|team| !teams.contains(&team)) {
                teams.extend(team);
            }
        }
        teams
    }

    fn stop(&mut self, set: &Settings, teams: &[TeamId], members: usize) -> bool {
        let stops = self.choice(set.stop, &[("AtLength", false), ("LastTeam", true)]);
        let Some(node) = set.stop.filter(|_| stops == Some(true)) else {
            return false;
        };
        if set.length.is_none() {
            self.error(
                node.span,
                "`LastTeam` needs a `length`, at which the fight is a draw",
            );
        }
        if teams.len() < 2 && members == self.names.len() {
            self.disagree(node.span, "`LastTeam` needs a cast of at least two teams");
        }
        true
    }

    fn winner(&mut self, node: &Node, teams: &[TeamId]) -> Option<TeamId> {
        let team = self.optional_id(Some(node))?;
        if teams.len() < 2 && !self.report.has_errors() {
            self.error(node.span, "a winner needs a cast of at least two teams");
        }
        Some(team)
    }

    /// A plain number holds 53 bits, so a larger seed is written in quotes.
    fn seed(&mut self, node: &Node) -> Option<u64> {
        let seed = match &node.value {
            // The shortest form would round the last digits of a large one.
            Value::Number(number) if number.fract() == 0.0 => format!("{number:.0}").parse().ok(),
            Value::Text(digits) => digits.parse().ok(),
            _ => None,
        };
        seed.or_else(|| self.expected(node, &format!("a whole number from 0 to {}", u64::MAX)))
    }

    fn invariants(&mut self, node: Option<&Node>) -> bool {
        let is_asked = self.flag(node);
        if let Some(node) = node.filter(|_| is_asked && !audit::IS_AVAILABLE) {
            self.error(
                node.span,
                "`invariants` needs the `testkit` feature of hecs-gas",
            );
        }
        is_asked
    }
}
