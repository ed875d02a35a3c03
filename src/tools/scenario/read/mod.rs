//! Syntax to cases. Every mistake is reported, and reading goes on past it.

mod arena;
mod cast;
mod expectations;
mod inputs;
#[cfg(feature = "arena")]
mod level;
pub(crate) mod schema;
mod starts;
mod values;

use std::sync::Arc;

use super::plan::{Case, Entry, Task};
use super::{Input, Member, Variant, audit};
use crate::api::Content;
use crate::base::ids::{TeamId, TemplateId};
use crate::base::limits;
use crate::base::time::Time;
use crate::content::TemplateKind;
use crate::content::files::{Node, Origin, Report, Span, Value};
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
    origin: (Origin, &str),
    file: &Fields,
    content: &Content,
    trust: Trust,
    report: &mut Report,
) -> Vec<Variant> {
    let mut loader = Loader {
        file: origin,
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
    let entries = loader.entries(listed);
    let span = file.span;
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
        return vec![loader.case(None, span, file)];
    }
    let case = |(name, key, node): (&str, &Node, &Node)| {
        let fields = loader.fields(node, &schema::CASE).on_top_of(file);
        loader.case(Some(name), key.span, &fields)
    };
    entries.into_iter().map(case).collect()
}

struct Loader<'a> {
    /// Where the scenario came from, and its name there.
    #[cfg_attr(not(feature = "level"), allow(dead_code))]
    file: (Origin<'a>, &'a str),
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

    fn case(&mut self, name: Option<&str>, span: Span, fields: &Fields) -> Variant {
        self.latest = Time::ZERO;
        self.first_place = None;
        let rows = self.rows(fields);
        let (cast, starters) = self.cast(fields, &rows);
        self.templates = cast
            .iter()
            .map(|member| (member.name.clone(), member.actor))
            .collect();
        let timeline = self.timeline(&rows);
        let mut events = Vec::new();
        for list in fields.all("events") {
            for node in self.list(Some(list)) {
                events.extend(self.event_check(node));
            }
        }

        let timeline_length = timeline
            .iter()
            .fold(Time::ZERO, |clock, entry| match entry.task {
                Task::Do(Input::Step(length)) => clock.max(entry.time) + length,
                _ => clock.max(entry.time),
            });
        let teams = self.teams(&cast);
        let stops_at_last_team = self.stop(fields, &teams, cast.len());
        let length = self.length(fields, timeline_length.max(self.latest));
        let mut case = Case {
            name: name.map(str::to_owned),
            line: self.report.line(span),
            space: self.space(fields.get("arena")),
            has_fixed_rate: self.flag(fields, "fixed_rate"),
            checks_invariants: self.invariants(fields),
            winner: fields
                .get("winner")
                .map(|node| (self.quote(node.span), self.winner(node, &teams))),
            cast,
            starters,
            teams,
            timeline,
            timeline_length,
            events,
        };
        self.check_starts(&mut case);
        Variant {
            case: Arc::new(case),
            seed: self.read(fields, "seed", Self::seed).unwrap_or_default(),
            rate: self.plain(fields, "rate") as u32,
            length,
            stops_at_last_team,
            bases: Vec::new(),
            #[cfg(feature = "net")]
            player: None,
        }
    }

    /// Each input and map of expected values, by time and then as written.
    fn rows<'n>(&mut self, case: &Fields<'n>) -> Vec<(Time, &'n Node)> {
        let mut all = Vec::new();
        for row in case.all("timeline").flat_map(|list| items(Some(list))) {
            match &row.value {
                Value::Call { name: None, fields }
                    if fields.first().is_some_and(|first| first.name.is_none()) =>
                {
                    let time = self.literal_of(&fields[0].node, schema::MOMENT);
                    let time = Time::from_exact_secs(time.unwrap_or_default());
                    self.latest = self.latest.max(time);
                    all.extend(fields[1..].iter().map(|field| (time, &field.node)));
                }
                _ => self.report_expected(
                    row,
                    "a row that starts with its time, as in `(0.5, Tap(\"hero\", \"attack\"))`",
                ),
            }
        }
        all.sort_by_key(|row| row.0);
        all
    }

    fn timeline(&mut self, rows: &[(Time, &Node)]) -> Vec<Entry> {
        let mut timeline = Vec::new();
        let mut has_snapshot = false;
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
                timeline.push(Entry {
                    time,
                    quote: self.quote(node.span),
                    task: Task::Do(input),
                });
            }
        }
        timeline
    }

    fn length(&mut self, fields: &Fields, last_written: Time) -> Time {
        let Some((node, length)) = fields.get("length").zip(self.moment(fields, "length")) else {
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
        let mut of_each: Vec<Option<TeamId>> = Vec::new();
        let mut teams = Vec::new();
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

    fn stop(&mut self, fields: &Fields, teams: &[TeamId], members: usize) -> bool {
        let stops = self.choice(fields, "stop", &schema::STOPS_AT_LAST_TEAM);
        let Some(node) = fields.get("stop").filter(|_| stops) else {
            return false;
        };
        if fields.get("length").is_none() {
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
        let team = self.id(values::unless_none(Some(node))?)?;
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

    fn invariants(&mut self, fields: &Fields) -> bool {
        let is_asked = self.flag(fields, "invariants");
        if let Some(node) = fields
            .get("invariants")
            .filter(|_| is_asked && !audit::IS_AVAILABLE)
        {
            self.error(
                node.span,
                "`invariants` needs the `testkit` feature of hecs-gas",
            );
        }
        is_asked
    }
}
