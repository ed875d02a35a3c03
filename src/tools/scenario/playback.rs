//! A scenario in play.

use std::fmt;
use std::sync::Arc;

use hecs::Entity;

use super::audit::Audit;
use super::expect::{Miss, Tally, Wanted};
use super::plan::{Case, Entry, Plan, Task};
use super::{Failure, Input, Member, Outcome, Space, Stage, Variant};
use crate::api::{Combat, Expression, Simulation, Value};
use crate::base::events::{Event, EventKind};
use crate::base::ids::TeamId;
use crate::base::time::Time;
use crate::tools::log::{Field, Narrator, Record, schema};

/// How many unexpected faults are listed. The same one may come at every step.
const FAULTS_LISTED: usize = 10;

/// One case of a [`Scenario`](super::Scenario), played step by step.
pub struct Playback {
    plan: Arc<Plan>,
    case: Arc<Case>,
    cast: Vec<Member>,
    length: Time,
    stops_at_last_team: bool,
    keeps_log: bool,
    stage: Stage,
    witnesses: Witnesses,
    /// As they were at the latest `Snapshot`.
    kept: Option<Witnesses>,
    /// The time played so far, which `Restore` does not turn back.
    clock: Time,
    /// The first entry of the timeline that is still to come.
    next: usize,
    newcomers_to_come: usize,
    /// The line of the latest input.
    line: usize,
    has_begun: bool,
    is_over: bool,
    tallies: Vec<Tally>,
    failures: Vec<Failure>,
    faults: usize,
    events: Vec<Event>,
    records: Vec<Record>,
    inputs: Vec<Performed>,
}

/// What follows the fight from outside, and so goes back with it.
#[derive(Clone)]
struct Witnesses {
    narrator: Narrator,
    audit: Option<Audit>,
}

/// An input of the timeline that has been given.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Performed {
    /// The fight's time.
    pub time: Time,
    /// The input, as written.
    pub text: String,
    /// Why it changed nothing, if so.
    pub refusal: Option<String>,
    /// How many of this step's events came before it.
    pub events_before: usize,
}

impl Playback {
    pub(super) fn new(plan: Arc<Plan>, variant: Variant, keeps_log: bool) -> Self {
        let Variant {
            case,
            seed,
            rate,
            length,
            stops_at_last_team,
            bases,
        } = variant;
        let mut cast = case.cast.clone();
        for (who, attribute, base) in bases {
            cast[who].attributes.retain(|it| it.0 != attribute);
            cast[who].attributes.push((attribute, base));
        }
        let combat = Combat::builder(plan.content.clone()).seed(seed).rate(rate);
        let mut combat = combat.build();
        let is_expected = |event| case.events.iter().any(|it| it.concerns(event));
        combat.set_tree_tracing(is_expected("node_entered") || is_expected("node_exited"));
        Self {
            stage: Stage::new(combat, case.space.clone()),
            witnesses: Witnesses {
                narrator: Narrator::new(plan.content.clone()),
                audit: case.checks_invariants.then(Audit::default),
            },
            kept: None,
            clock: Time::ZERO,
            next: 0,
            newcomers_to_come: cast.len() - case.starters,
            line: case.line,
            has_begun: false,
            is_over: false,
            tallies: vec![Tally::default(); case.events.len()],
            failures: Vec::new(),
            faults: 0,
            events: Vec::new(),
            records: Vec::new(),
            inputs: Vec::new(),
            plan,
            case,
            cast,
            length,
            stops_at_last_team,
            keeps_log,
        }
    }

    /// Takes one step, cut short at the timeline's next row, and then does the rows that are due.
    ///
    /// The first call spawns the cast and does the rows of time 0, and no time passes. Once the
    /// scenario is over it returns false, and does nothing.
    pub fn step(&mut self) -> bool {
        self.events.clear();
        self.records.clear();
        self.inputs.clear();
        if self.is_over {
            return false;
        }
        let case = self.case.clone();
        if std::mem::replace(&mut self.has_begun, true) {
            self.pass_time(&case);
        } else {
            (0..case.starters).for_each(|who| _ = self.perform(&Input::Spawn(who)));
        }
        while let Some(entry) = self.due(&case).filter(|_| !self.is_over) {
            match &entry.task {
                Task::Do(Input::Step(_)) => return true,
                Task::Do(input) => self.give(entry, input),
                Task::Expect(expression, wanted) => self.compare(entry, expression, wanted),
            }
            self.next += 1;
        }
        self.is_over |= self.clock >= self.length
            || self.stops_at_last_team && self.newcomers_to_come == 0 && self.survivors().is_some();
        true
    }

    fn due<'c>(&self, case: &'c Case) -> Option<&'c Entry> {
        case.timeline
            .get(self.next)
            .filter(|it| it.time <= self.clock)
    }

    fn pass_time(&mut self, case: &Case) {
        let length = match self.due(case) {
            Some(
                entry @ Entry {
                    task: Task::Do(Input::Step(length)),
                    ..
                },
            ) => {
                (self.next, self.line) = (self.next + 1, entry.quote.line);
                *length
            }
            _ => {
                let step = self.stage.sim.combat.step_length();
                let tick = step.times(self.clock.as_flicks() / step.as_flicks() + 1);
                let row = case.timeline.get(self.next).map_or(Time::MAX, |it| it.time);
                tick.min(row).min(self.length) - self.clock
            }
        };
        let end = self.now() + length;
        self.stage.sim.step_by(length);
        self.clock += length;
        self.collect();
        // It ran out of work, and said so in a fault. Every later step could cost as much.
        self.is_over |= self.now() < end;
    }

    fn give(&mut self, entry: &Entry, input: &Input) {
        let (time, events_before) = (self.now(), self.events.len());
        self.line = entry.quote.line;
        self.newcomers_to_come -= usize::from(matches!(input, Input::Spawn(_)));
        let refusal = self.perform(input);
        if self.keeps_log {
            let text = entry.quote.text.clone();
            self.inputs.push(Performed {
                time,
                text,
                refusal,
                events_before,
            });
        }
    }

    /// Returns why it was turned down, if it was.
    fn perform(&mut self, input: &Input) -> Option<String> {
        let done = match &mut self.witnesses.audit {
            Some(audit) => audit.perform(&mut self.stage, &self.cast, input),
            None => self.stage.perform(&self.cast, input),
        };
        let refusal = done.err().map(|it| it.to_string());
        match (input, &self.kept) {
            (Input::Snapshot, _) => self.kept = Some(self.witnesses.clone()),
            (Input::Restore, Some(kept)) if refusal.is_none() => {
                let audit = self.witnesses.audit.take();
                self.witnesses = Witnesses {
                    audit,
                    ..kept.clone()
                };
            }
            (&Input::Spawn(who), _) => self.introduce(who, refusal.as_deref()),
            _ => {}
        }
        self.collect();
        refusal
    }

    fn introduce(&mut self, who: usize, refusal: Option<&str>) {
        let name = &self.cast[who].name;
        if let Some(entity) = self.stage.entity(who) {
            self.witnesses.narrator.set_name(entity, name);
        }
        // Expectations about a member who is not as the cast says would mislead.
        if let Some(refusal) = refusal {
            self.fail_here(
                &format!("spawning `{name}`"),
                "all that the cast gives it",
                refusal,
            );
        }
    }

    /// Drains the fight's events, and shows them to all that follows it.
    fn collect(&mut self) {
        let mut events = std::mem::take(&mut self.events);
        let seen = events.len();
        events.extend(self.stage.sim.combat.drain_events());
        events[seen..].iter().for_each(|event| self.see(event));
        let audit = self.witnesses.audit.as_mut();
        if let Some(Err(violation)) = audit.map(|it| it.check(&self.stage.sim, &events[seen..])) {
            self.break_invariant(&violation);
        }
        self.events = events;
    }

    fn break_invariant(&mut self, violation: &str) {
        self.fail_here("the invariants", "that they hold", violation);
        // What is broken once would be found again after every step.
        (self.witnesses.audit, self.kept) = (
            None,
            self.kept.take().map(|it| Witnesses { audit: None, ..it }),
        );
    }

    fn see(&mut self, event: &Event) {
        let is_fault = matches!(event.kind, EventKind::Fault(_));
        let name = schema::name_of(&event.kind);
        if !self.keeps_log && !is_fault && !self.case.events.iter().any(|it| it.concerns(name)) {
            return self.witnesses.narrator.observe(event);
        }
        let record = self.witnesses.narrator.narrate(event);
        let checks = &self.case.events;
        (checks.iter().zip(&mut self.tallies)).for_each(|(check, tally)| check.see(tally, &record));
        if is_fault && self.faults < FAULTS_LISTED && !checks.iter().any(|it| it.names(&record)) {
            self.faults += 1;
            let miss = self.miss_here("the fight", "no fault", &format!("{record:#}"));
            self.fail(Some(event.time), miss);
        }
        if self.keeps_log {
            self.records.push(record);
        }
    }

    fn compare(&mut self, entry: &Entry, expression: &Expression, wanted: &Wanted) {
        let cast = (0..self.cast.len()).map(|who| self.stage.entity(who));
        let cast: Vec<_> = cast.map(|it| it.unwrap_or(Entity::DANGLING)).collect();
        let name = |entity| Field::from(self.narrator().name_of(entity));
        let actual = match self.stage.sim.view().evaluate(expression, &cast) {
            Value::None => Field::None,
            Value::Number(number) => number.into(),
            Value::Bool(flag) => flag.into(),
            Value::Point(point) => point.into(),
            Value::Actor(entity) => name(entity),
            Value::Targets(targets) => targets.actors().map(name).collect(),
        };
        if !wanted.test.holds(&actual) {
            self.fail_entry(entry, wanted, format!("{actual:.6}"));
        }
    }

    fn fail_entry(&mut self, entry: &Entry, wanted: &Wanted, actual: String) {
        let miss = Miss {
            line: entry.quote.line,
            subject: format!("`{}`", entry.quote.text),
            expected: wanted.quote.text.clone(),
            actual,
        };
        self.fail(Some(entry.time), miss);
    }

    fn miss_here(&self, subject: &str, expected: &str, actual: &str) -> Miss {
        Miss {
            line: self.line,
            subject: subject.into(),
            expected: expected.into(),
            actual: actual.into(),
        }
    }

    fn fail_here(&mut self, subject: &str, expected: &str, actual: &str) {
        self.fail(Some(self.now()), self.miss_here(subject, expected, actual));
    }

    fn fail(&mut self, time: Option<Time>, miss: Miss) {
        let (file, case) = (self.plan.file.clone(), self.case.name.clone());
        self.failures.push(Failure {
            file,
            case,
            time,
            miss,
        });
    }

    /// `None` while two teams have living members, and then the one that is left, if any is.
    fn survivors(&self) -> Option<Option<TeamId>> {
        let view = self.stage.sim.view();
        let cast = (0..self.cast.len()).filter_map(|who| self.stage.entity(who));
        let living = cast.filter(|&it| view.is_alive(it));
        let mut teams = living.filter_map(|it| view.team(it));
        let first = teams.next();
        teams.all(|team| Some(team) == first).then_some(first)
    }

    fn now(&self) -> Time {
        self.stage.sim.combat.now()
    }

    /// Plays whatever is left, and judges it.
    pub fn finish(mut self) -> Outcome {
        while self.step() {}
        let (case, time) = (self.case.clone(), self.now());
        for entry in &case.timeline[self.next..] {
            if let Task::Expect(_, wanted) = &entry.task {
                self.fail_entry(entry, wanted, format!("the fight was over at {time}"));
            }
        }
        for (check, tally) in case.events.iter().zip(std::mem::take(&mut self.tallies)) {
            check
                .verdict(tally)
                .into_iter()
                .for_each(|miss| self.fail(None, miss));
        }
        let team = self.survivors().flatten().filter(|_| case.teams.len() > 1);
        let winner = team.map(|team| self.stage.sim.content().name(team).to_owned());
        if let Some((quote, _)) = case.winner.as_ref().filter(|wanted| wanted.1 != team) {
            let actual = winner.as_deref().unwrap_or("a draw");
            self.line = quote.line;
            self.fail_here("the winner", &quote.text, actual);
        }
        let checksum = self.stage.sim.checksum();
        let audit = self.witnesses.audit.as_mut();
        if let Some(Err(violation)) = audit.map(|it| it.wind_down(&mut self.stage.sim)) {
            self.break_invariant(&violation);
        }
        let values = case
            .timeline
            .iter()
            .filter(|it| matches!(it.task, Task::Expect(..)));
        Outcome {
            failures: self.failures,
            expectations: values.count() + case.events.len() + case.winner.iter().len(),
            winner,
            checksum,
            time,
        }
    }

    /// Whether the last step has been taken.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// The events of the latest step.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// A record for each of the [events](Self::events), unless it was started quiet.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// The inputs that the latest step gave, unless it was started quiet.
    pub fn inputs(&self) -> &[Performed] {
        &self.inputs
    }

    /// What entities are called.
    pub fn narrator(&self) -> &Narrator {
        &self.witnesses.narrator
    }

    /// The entity of a member of the cast, while it is in the fight.
    pub fn entity(&self, name: &str) -> Option<Entity> {
        self.stage.entity(self.case.place_of(name)?)
    }

    /// The fight.
    pub fn simulation(&self) -> &Simulation<Space> {
        &self.stage.sim
    }

    /// The fight, to change between steps. Leave its events for the next step to drain.
    pub fn simulation_mut(&mut self) -> &mut Simulation<Space> {
        &mut self.stage.sim
    }

    /// Carries on in a copy of the fight, such as a loaded save, whose entities may have other ids.
    /// Returns the old one.
    pub fn swap_simulation(&mut self, simulation: Simulation<Space>) -> Simulation<Space> {
        let old = std::mem::replace(&mut self.stage.sim, simulation);
        let (from, to) = (&old.combat.state, &self.stage.sim.combat.state);
        let pairs = from
            .objects
            .iter()
            .filter_map(|(id, it)| Some((it.entity.0, to.entity_of(id)?)));
        let new_ids: std::collections::HashMap<_, _> = pairs.collect();
        self.witnesses
            .narrator
            .remap(|entity| new_ids.get(&entity).copied());
        old
    }
}

impl fmt::Debug for Playback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Playback")
            .field("scenario", &self.plan.file)
            .field("now", &self.now())
            .finish_non_exhaustive()
    }
}
