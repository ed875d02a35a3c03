//! What must hold of any fight, whatever its content and whatever is done to it.

mod attributes;
mod clocks;
mod costs;
mod disabling;
mod gate;
mod indexes;
mod ledger;
mod owners;
mod replay;
mod stuck;
mod tags;
mod ties;
mod waits;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use crate::api::{Simulation, View};
use crate::base::events::{Event, EventKind, Fault};
use crate::base::handles::{EffectHandle, ObjectId, RunHandle};
use crate::base::ids::TagId;
use crate::base::names::lookup_key;
use crate::base::scene::Scene;
use crate::base::time::Time;
use crate::content::{BuiltinTags, Defs};
use crate::sim::Reader;
use ledger::Ledger;
pub(crate) use replay::ReplayCheck;

/// A flow's few actors never make more spawns, effects and runs than this, unless something breeds.
pub(crate) const MAX_RECORDS: usize = 1_000;

/// What is wrong, if anything.
type CheckResult = Result<(), String>;

type Custom = Arc<dyn Fn(&View<'_>, &[Event]) -> CheckResult + Send + Sync>;

/// Returns the message as an error unless the condition holds.
macro_rules! require {
    ($holds:expr, $($message:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}
use require;

/// Watches one fight, and says when it breaks a rule.
///
/// [`Stress`](crate::testkit::Stress) uses one for each flow. A game can also put one beside its own loop.
///
/// ```
/// use hecs_gas::testkit::Invariants;
/// use hecs_gas::{Content, Pose, Simulation};
///
/// let mut sim = Simulation::new(Content::starter(), ());
/// let mut invariants = Invariants::new();
/// sim.spawn("character", Pose::default())?;
/// for _ in 0..60 {
///     sim.step();
///     let events: Vec<_> = sim.combat.drain_events().collect();
///     invariants.check(&sim.view(), &events)?;
/// }
/// invariants.wind_down(&mut sim)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct Invariants {
    custom: Vec<(String, Custom)>,
    /// As lookup keys.
    may_last: BTreeSet<String>,
    trusts_content: bool,
    excuses_faults: bool,
    has_had_faults: bool,
    /// As of the last check.
    ledger: Option<Ledger>,
    /// The lasting effects that the game applied, which are the game's to remove.
    from_game: BTreeSet<EffectHandle>,
    committed: BTreeSet<RunHandle>,
    /// Whether a chain was stopped part of the way, so that something due may not have happened.
    was_cut_short: bool,
}

impl Invariants {
    /// The built-in rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a rule of the game's. It gets the events since the last check, and says what is wrong.
    #[must_use]
    pub fn with(
        mut self,
        name: &str,
        rule: impl Fn(&View<'_>, &[Event]) -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        self.custom.push((name.to_owned(), Arc::new(rule)));
        self
    }

    /// Says that the ability or the effect of this name is meant to go on for ever.
    #[must_use]
    pub fn may_last(mut self, name: &str) -> Self {
        self.may_last.insert(lookup_key(name));
        self
    }

    /// Leaves out the rules `faults`, `stuck` and `runaway`, which judge the content and not the crate.
    #[must_use]
    pub fn ignoring_content_faults(mut self) -> Self {
        self.trusts_content = true;
        self
    }

    /// Checks a fight between steps. `events` must be all that was drained since the last check.
    pub fn check(&mut self, view: &View<'_>, events: &[Event]) -> Result<(), Violation> {
        let reader = view.reader();
        let under = |rule: &'static str| move |message| Violation::new(rule, view.now(), message);
        self.observe(events).map_err(under("faults"))?;

        tags::check(reader).map_err(under("tags"))?;
        attributes::check(reader, self.was_cut_short).map_err(under("attributes"))?;
        owners::check(reader).map_err(under("owners"))?;
        ties::check(reader).map_err(under("owners"))?;
        indexes::check(reader).map_err(under("indexes"))?;
        if !self.was_cut_short {
            clocks::check(reader).map_err(under("waits"))?;
            waits::check(reader).map_err(under("waits"))?;
        }
        costs::check(reader, events).map_err(under("costs"))?;
        gate::check(reader, events, &mut self.committed).map_err(under("gate"))?;
        let now = Ledger::of(reader);
        if let Some(before) = self.ledger.take() {
            before
                .check_released(reader, &now)
                .map_err(under("owners"))?;
            before
                .check_events_lead_to(reader, events, &now)
                .map_err(under("events"))?;
        }
        self.ledger = Some(now);

        self.custom.iter().try_for_each(|(name, rule)| {
            rule(view, events).map_err(|message| Violation::new(name, view.now(), message))
        })
    }

    /// Forgets what it has seen. Call it after a restore, a load or a reload.
    pub fn restart(&mut self) {
        self.ledger = None;
    }

    fn observe(&mut self, events: &[Event]) -> CheckResult {
        for event in events {
            match &event.kind {
                // After a restore, a handle may be given out again.
                &EventKind::EffectApplied {
                    handle: Some(handle),
                    ..
                } => {
                    if event.cause.is_none() {
                        self.from_game.insert(handle);
                    } else {
                        self.from_game.remove(&handle);
                    }
                }
                EventKind::Fault(fault) => {
                    require!(self.trusts_content || self.excuses_faults, "{fault}");
                    self.has_had_faults = true;
                    self.was_cut_short |= matches!(fault, Fault::Loop { .. } | Fault::Limit { .. });
                    if let Fault::EventsDropped { .. } = fault {
                        self.restart();
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Leaves `faults` out until the wind-down, and then too if there have been any.
    pub(crate) fn leaving_faults_to_caller(mut self) -> Self {
        self.excuses_faults = true;
        self
    }

    pub(crate) fn judges_content(&self) -> bool {
        !self.trusts_content
    }

    /// `before` is how many [`records`] the fight had to begin with.
    pub(crate) fn check_growth(&self, view: &View<'_>, before: usize) -> Result<(), Violation> {
        if self.trusts_content || records(view) <= before + MAX_RECORDS {
            return Ok(());
        }
        let reader = view.reader();
        let mut counts = BTreeMap::<&str, usize>::new();
        let objects = reader.state.objects.iter().map(|(id, _)| who(reader, id));
        let effects = reader
            .state
            .effects
            .iter()
            .map(|(_, effect)| &*reader.defs.effects[effect.def].label);
        let runs = reader
            .state
            .runs
            .iter()
            .map(|(_, run)| &*reader.defs.program(run.program).label);
        objects
            .chain(effects)
            .chain(runs)
            .for_each(|label| *counts.entry(label).or_default() += 1);
        let most = counts
            .into_iter()
            .max_by_key(|&(_, count)| count)
            .unwrap_or_default()
            .0;
        let message = format!(
            "over {MAX_RECORDS} spawns, effects and running steps have piled up, mostly of {most}"
        );
        Err(Violation::new("runaway", view.now(), message))
    }

    fn drain_and_check<S: Scene>(&mut self, sim: &mut Simulation<S>) -> Result<(), Violation> {
        let events: Vec<Event> = sim.combat.drain_events().collect();
        self.check(&sim.view(), &events)
    }
}

impl fmt::Debug for Invariants {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let custom: Vec<&String> = self.custom.iter().map(|rule| &rule.0).collect();
        (f.debug_struct("Invariants").field("custom", &custom)).finish_non_exhaustive()
    }
}

/// A rule that a fight broke.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{rule}, at {time}: {message}")]
pub struct Violation {
    rule: String,
    time: Time,
    message: String,
}

impl Violation {
    pub(crate) fn new(rule: &str, time: Time, message: String) -> Self {
        Self {
            rule: rule.to_owned(),
            time,
            message,
        }
    }

    /// The rule's name: a built-in one such as `stuck`, or one given to [`Invariants::with`].
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// When it was noticed.
    pub fn time(&self) -> Time {
        self.time
    }

    /// What was wrong.
    pub fn message(&self) -> &str {
        &self.message
    }
}

/// How many spawns, effects and runs there are.
pub(crate) fn records(view: &View<'_>) -> usize {
    let state = view.reader().state;
    state.index.present as usize + state.effects.len() + state.runs.len()
}

/// How messages name an actor, a projectile or a zone.
fn who<'a>(reader: Reader<'a>, id: ObjectId) -> &'a str {
    let object = reader.state.objects.get(id);
    object.map_or("something long gone", |object| {
        &reader.defs.templates[object.template].label
    })
}

/// Equal but for the order in which sums were rounded.
fn is_close(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= 1e-7 * a.abs().max(b.abs()).max(1.0)
}

/// Whether listening for `tag` hears an event that the fight itself sends, such as a hit or a sighting.
pub(crate) fn is_built_in(defs: &Defs, tag: TagId) -> bool {
    let mut built_in = BuiltinTags::NAMES
        .iter()
        .filter_map(|name| defs.tags.find(name));
    built_in.any(|event| defs.tag_tree.is_a(event, tag))
}
