//! A scenario in play.

mod judging;
mod observing;
#[cfg(feature = "net")]
mod online;

use std::fmt;
use std::sync::Arc;

use hecs::Entity;

use super::audit::Audit;
use super::expect::Tally;
use super::plan::{Case, Entry, Plan, Task};
use super::{Failure, Input, Member, Space, Stage, Variant};
use crate::api::{Combat, Simulation};
use crate::base::events::Event;
use crate::base::ids::TeamId;
use crate::base::time::Time;
use crate::tools::log::{Narrator, Record};

/// One case of a [`Scenario`](super::Scenario), played step by step.
pub struct Playback {
    plan: Arc<Plan>,
    case: Arc<Case>,
    cast: Vec<Member>,
    length: Time,
    stops_at_last_team: bool,
    keeps_log: bool,
    stage: Stage,
    observers: Observers,
    /// As they were at the latest `Snapshot`.
    at_snapshot: Option<Observers>,
    /// The time played so far, which `Restore` does not turn back.
    clock: Time,
    /// The first entry of the timeline that is still to come.
    next: usize,
    pending_spawns: usize,
    /// The line of the latest input.
    line: usize,
    has_begun: bool,
    is_over: bool,
    tallies: Vec<Tally>,
    failures: Vec<Failure>,
    faults: usize,
    /// How many events there have been, those that a `Restore` undid included.
    event_count: usize,
    events: Vec<Event>,
    records: Vec<Record>,
    inputs: Vec<Performed>,
    /// Absent unless a member is played through a network.
    #[cfg(feature = "net")]
    online: Option<Box<online::Online>>,
}

/// What follows the fight from outside, and so goes back with it.
#[derive(Clone)]
struct Observers {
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
            ..
        } = variant.clone();
        let mut cast = case.cast.clone();
        for (who, attribute, base) in bases {
            cast[who]
                .attributes
                .retain(|&(other, _)| other != attribute);
            cast[who].attributes.push((attribute, base));
        }
        let combat = Combat::builder(plan.content.clone()).seed(seed).rate(rate);
        let mut combat = combat.build();
        let is_expected = |event| case.events.iter().any(|check| check.concerns(event));
        combat.set_tree_tracing(is_expected("node_entered") || is_expected("node_exited"));
        let stage = Stage::new(combat, case.space.clone());
        Self {
            #[cfg(feature = "net")]
            online: online::Online::new(&variant, &stage),
            stage,
            observers: Observers {
                narrator: Narrator::new(plan.content.clone()),
                audit: case.checks_invariants.then(Audit::default),
            },
            at_snapshot: None,
            clock: Time::ZERO,
            next: 0,
            pending_spawns: cast.len() - case.starters,
            line: case.line,
            has_begun: false,
            is_over: false,
            tallies: vec![Tally::default(); case.events.len()],
            failures: Vec::new(),
            faults: 0,
            event_count: 0,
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
        let has_begun = std::mem::replace(&mut self.has_begun, true);
        if !has_begun {
            for who in 0..case.starters {
                // A refused spawn is recorded as a failure, so its reason is not needed here.
                self.perform(&Input::Spawn(who));
            }
        }
        #[cfg(feature = "net")]
        if self.online.is_some() {
            self.step_online(&case, has_begun);
            return true;
        }
        if has_begun {
            self.pass_time(&case);
        }
        while let Some(entry) = self.due(&case).filter(|_| !self.is_over) {
            match &entry.task {
                Task::Do(Input::Step(_)) => return true,
                Task::Do(input) => self.perform_entry(entry, input),
                Task::Expect(_, wanted) => self.compare(entry, wanted),
            }
            self.next += 1;
        }
        self.is_over |= self.clock >= self.length
            || self.stops_at_last_team && self.pending_spawns == 0 && self.survivors().is_some();
        true
    }

    fn due<'c>(&self, case: &'c Case) -> Option<&'c Entry> {
        case.timeline
            .get(self.next)
            .filter(|entry| entry.time <= self.clock)
    }

    fn pass_time(&mut self, case: &Case) {
        let length = match self.due(case) {
            Some(
                entry @ Entry {
                    task: Task::Do(Input::Step(length)),
                    ..
                },
            ) => {
                self.next += 1;
                self.line = entry.quote.line;
                *length
            }
            _ => {
                // Steps stay on the rate's grid, even after a row between two of them cut one short.
                let step = self.stage.sim.combat.step_length();
                let tick = step.times(self.clock.as_flicks() / step.as_flicks() + 1);
                let row = case
                    .timeline
                    .get(self.next)
                    .map_or(Time::MAX, |entry| entry.time);
                tick.min(row).min(self.length) - self.clock
            }
        };
        let end = self.now() + length;
        self.stage.sim.step_by(length);
        self.clock += length;
        self.collect_events();
        // It ran out of work, and said so in a fault. Every later step could cost as much.
        self.is_over |= self.now() < end;
    }

    fn perform_entry(&mut self, entry: &Entry, input: &Input) {
        let time = self.now();
        let events_before = self.events.len();
        self.line = entry.quote.line;
        self.pending_spawns -= usize::from(matches!(input, Input::Spawn(_)));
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
        let done = match &mut self.observers.audit {
            Some(audit) => audit.perform(&mut self.stage, &self.cast, input),
            None => self.stage.perform(&self.cast, input),
        };
        let refusal = done.err().map(|refusal| refusal.to_string());
        match (input, &self.at_snapshot) {
            (Input::Snapshot, _) => self.at_snapshot = Some(self.observers.clone()),
            (Input::Restore, Some(at_snapshot)) if refusal.is_none() => {
                // The audit follows a restore by itself, and compares the two passes.
                let audit = self.observers.audit.take();
                self.observers = Observers {
                    audit,
                    ..at_snapshot.clone()
                };
            }
            (&Input::Spawn(who), _) => self.name_member(who, refusal.as_deref()),
            _ => {}
        }
        self.collect_events();
        refusal
    }

    fn name_member(&mut self, who: usize, refusal: Option<&str>) {
        let name = &self.cast[who].name;
        if let Some(entity) = self.stage.entity(who) {
            self.observers.narrator.set_name(entity, name);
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

    /// `None` while two teams have living members, and then the one that is left, if any is.
    fn survivors(&self) -> Option<Option<TeamId>> {
        let view = self.stage.sim.view();
        let cast = (0..self.cast.len()).filter_map(|who| self.stage.entity(who));
        let living = cast.filter(|&actor| view.is_alive(actor));
        let mut teams = living.filter_map(|actor| view.team(actor));
        let first = teams.next();
        teams.all(|team| Some(team) == first).then_some(first)
    }

    fn now(&self) -> Time {
        self.stage.sim.combat.now()
    }

    /// The base that a member's attribute starts with. It is spawned alone, so that no row of the
    /// timeline has changed it yet.
    #[cfg(feature = "cli")]
    pub(crate) fn starting_base(mut self, member: &str, attribute: &str) -> Option<f64> {
        let who = self.case.place_of(member)?;
        self.stage.perform(&self.cast, &Input::Spawn(who)).ok()?;
        let attribute = self.plan.content.attribute(attribute).ok()?;
        let info = self
            .stage
            .sim
            .view()
            .attribute_info(self.stage.entity(who)?, attribute)?;
        Some(info.base)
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
        &self.observers.narrator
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
        let from = &old.combat.state;
        let to = &self.stage.sim.combat.state;
        let pairs = from
            .objects
            .iter()
            .filter_map(|(id, object)| Some((object.entity, to.entity_of(id)?)));
        let new_ids: std::collections::HashMap<_, _> = pairs.collect();
        self.observers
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
