//! Small fights written as data, with what should come of them. The manual has the format.
//!
//! ```
//! use hecs_gas::{Registry, Sources, scenario::Scenario};
//!
//! let sources = Sources::new()
//!     .with("game.ron", r#"(attributes: { "health": (max: 100) }, vital: "health", actors: { "orc": () })"#)
//!     .with("blow.scenario.ron", r#"(
//!         version: 1,
//!         content: "game.ron",
//!         cast: { "orc": () },
//!         timeline: [(0.5, Damage("orc", 30), { "orc.health": 70 })],
//!         events: [Count(Hit(actor: "orc"), 1), Never(Died)],
//!     )"#);
//! let outcome = Scenario::from_sources(&sources, "blow.scenario.ron", &Registry::new())?.run();
//! assert!(outcome.passed(), "{outcome}");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod audit;
#[cfg(feature = "testkit")]
mod checker;
mod expect;
mod input;
mod load;
#[cfg(feature = "net")]
mod online;
mod outcome;
mod plan;
mod playback;
pub(crate) mod read;
mod space;
mod stage;
#[cfg(feature = "testkit")]
mod write;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

#[cfg(feature = "net")]
pub use online::{MAX_LAG, OnlineOutcome};
pub use outcome::{Failure, Outcome};
pub use playback::{Performed, Playback};
pub use space::Space;

pub(crate) use input::{Facing, Given, Input, Member, Place};
#[cfg(all(feature = "net", feature = "testkit"))]
pub(crate) use online::{Controls, Remote};
pub(crate) use stage::{InputRefusal, Stage};
#[cfg(feature = "testkit")]
pub(crate) use {
    checker::{InvariantChecker, MAX_MEMBERS},
    write::Script,
};

use self::plan::{Case, Plan};
use crate::api::{Content, UnknownName};
use crate::base::ids::AttributeId;
use crate::base::time::Time;
use crate::content::Registry;
use crate::content::files::{ContentError, Diagnostic, Sources, did_you_mean};

/// The steps that the cases of one scenario may take between them.
pub const MAX_STEPS: u64 = 10_000_000;

/// The time that the cases of one scenario may last between them: 24 hours.
pub const MAX_LENGTH: Time = Time::from_millis(24 * 60 * 60 * 1_000);

/// The most steps a second.
pub const MAX_RATE: u32 = 100_000;

/// A loaded scenario, with its content. It is cheap to clone, and to start any number of times.
///
/// Where it has several [cases](Self::cases), [`run`](Self::run) and the `with_` methods cover
/// them all, and every other method is about the first.
#[derive(Clone)]
pub struct Scenario {
    plan: Arc<Plan>,
    /// Never empty.
    cases: Vec<Variant>,
}

/// A case, with what the caller has changed.
#[derive(Clone)]
struct Variant {
    case: Arc<Case>,
    seed: u64,
    rate: u32,
    length: Time,
    stops_at_last_team: bool,
    /// By place in the cast.
    bases: Vec<(usize, AttributeId, f64)>,
    #[cfg(feature = "net")]
    player: Option<online::Player>,
}

/// Why a [`Scenario`] cannot be changed as asked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum OverrideError {
    /// Nobody in the cast has that name.
    #[error("nobody in the cast is called `{name}`{hint}")]
    #[non_exhaustive]
    UnknownMember {
        /// What was asked for.
        name: String,
        /// The end of the message, which may suggest a name.
        hint: String,
    },
    /// The content has no such attribute.
    #[error(transparent)]
    UnknownName(#[from] UnknownName),
    /// The attribute of this name is derived.
    #[error("`{0}` is derived, so it has no base to set")]
    Derived(String),
    /// A member would start with its vital attribute at 0. Only falling to 0 kills.
    #[error(
        "`{name}` starts with `{attribute}` at 0, so it would be alive and could not be killed; start it above 0"
    )]
    #[non_exhaustive]
    Depleted {
        /// The member.
        name: String,
        /// The vital attribute.
        attribute: String,
    },
    /// The value is NaN or infinite.
    #[error("the value is not finite")]
    NotFinite,
    /// The rate is 0, or above [`MAX_RATE`].
    #[error("the rate must be from 1 to {MAX_RATE} steps a second")]
    Rate,
    /// Nobody could win.
    #[error("the cast needs at least two teams")]
    TooFewTeams,
    /// It would pass [`MAX_LENGTH`] or [`MAX_STEPS`].
    #[error("a scenario may last at most 24 hours and {MAX_STEPS} steps")]
    TooLong,
    /// The round trip is too long, or the loss is not from 0 to 1.
    #[error("the round trip may be at most 1.5 s, and the loss must be from 0 to 1")]
    Network,
    /// It has a `Restore` on this line, so it cannot be played online.
    #[error("line {0} has a `Restore`, and a server never goes back")]
    Restores(usize),
}

impl Scenario {
    /// Loads a file, and the content that it names. Every mistake in either is in the error.
    pub fn load(path: impl AsRef<Path>, registry: &Registry) -> Result<Self, ContentError> {
        load::from_disk(path.as_ref(), registry)
    }

    /// Loads the source called `name`, and those among the others that it names as its content.
    pub fn from_sources(
        sources: &Sources,
        name: &str,
        registry: &Registry,
    ) -> Result<Self, ContentError> {
        load::from_memory(sources, name, registry)
    }

    /// The file's path, or its name among the sources.
    pub fn name(&self) -> &str {
        &self.plan.file
    }

    /// The content that it plays by.
    pub fn content(&self) -> &Content {
        &self.plan.content
    }

    /// Likely slips, in it or in its content.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.plan.warnings
    }

    /// Each case as a scenario of its own. A file without `cases` has one.
    pub fn cases(&self) -> impl ExactSizeIterator<Item = Self> + '_ {
        self.cases.iter().map(|variant| Self {
            plan: self.plan.clone(),
            cases: vec![variant.clone()],
        })
    }

    /// The case's name, if the file has `cases`.
    pub fn case_name(&self) -> Option<&str> {
        self.cases[0].case.name.as_deref()
    }

    /// The names of the cast, with those that the timeline spawns.
    pub fn cast(&self) -> impl ExactSizeIterator<Item = &str> {
        self.cases[0]
            .case
            .cast
            .iter()
            .map(|member| member.name.as_str())
    }

    /// The teams that the cast starts on, in the order they first appear.
    pub fn teams(&self) -> impl ExactSizeIterator<Item = &str> {
        let teams = self.cases[0].case.teams.iter();
        teams.map(|&team| self.content().name(team))
    }

    /// What fixes its rolls.
    pub fn seed(&self) -> u64 {
        self.cases[0].seed
    }

    /// Its steps a second.
    pub fn rate(&self) -> u32 {
        self.cases[0].rate
    }

    /// How long it runs, unless it stops early.
    pub fn length(&self) -> Time {
        self.cases[0].length
    }

    /// With another seed.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.cases
            .iter_mut()
            .for_each(|variant| variant.seed = seed);
        self
    }

    /// At another number of steps a second. A case with `fixed_rate` keeps its own.
    pub fn with_rate(mut self, rate: u32) -> Result<Self, OverrideError> {
        if !(1..=MAX_RATE).contains(&rate) {
            return Err(OverrideError::Rate);
        }
        let free = self
            .cases
            .iter_mut()
            .filter(|variant| !variant.case.has_fixed_rate);
        free.for_each(|variant| variant.rate = rate);
        check_length(&self.cases).map(|()| self)
    }

    /// Fought until one team is left, and a draw at `length`, whatever the file says. Expected
    /// values that it no longer reaches fail.
    pub fn until_last_team(mut self, length: Time) -> Result<Self, OverrideError> {
        for variant in &mut self.cases {
            if variant.case.teams.len() < 2 {
                return Err(OverrideError::TooFewTeams);
            }
            (variant.length, variant.stops_at_last_team) = (length, true);
        }
        check_length(&self.cases).map(|()| self)
    }

    /// With another starting base for an attribute of a member of the cast.
    pub fn with_attribute(
        mut self,
        member: &str,
        attribute: &str,
        base: f64,
    ) -> Result<Self, OverrideError> {
        let id = self.content().attribute(attribute)?;
        if self.content().defs.attributes[id].derived.is_some() {
            return Err(OverrideError::Derived(attribute.to_owned()));
        }
        if !base.is_finite() {
            return Err(OverrideError::NotFinite);
        }
        for Variant { case, bases, .. } in &mut self.cases {
            let place = case
                .place_of(member)
                .ok_or_else(|| OverrideError::UnknownMember {
                    name: member.to_owned(),
                    hint: did_you_mean(member, case.cast.iter().map(|known| known.name.as_str())),
                })?;
            bases.push((place, id, base));
            let own = bases.iter().filter(|&&(member, ..)| member == place);
            let own: Vec<_> = own.map(|&(_, attribute, base)| (attribute, base)).collect();
            if let Some(depleted) = case.cast[place].depletion(&self.plan.content, &own) {
                return Err(depleted);
            }
        }
        Ok(self)
    }

    /// Plays every case to its end. The outcome has the failures of all, and the ending of the last.
    pub fn run(&self) -> Outcome {
        let later = self.cases().skip(1).map(|case| case.start_quiet().finish());
        later.fold(self.start_quiet().finish(), Outcome::followed_by)
    }

    /// Makes ready to play step by step, with a [record](Playback::records) of each event.
    pub fn start(&self) -> Playback {
        Playback::new(self.plan.clone(), self.cases[0].clone(), true)
    }

    /// As [`start`](Self::start), but faster: it keeps no records, and no list of inputs.
    pub fn start_quiet(&self) -> Playback {
        Playback::new(self.plan.clone(), self.cases[0].clone(), false)
    }
}

fn check_length(cases: &[Variant]) -> Result<(), OverrideError> {
    let mut length = Time::ZERO;
    let mut steps = 0.0;
    for variant in cases {
        let played = variant.length.max(variant.case.timeline_length);
        length += played;
        steps += played.as_secs() * f64::from(variant.rate);
    }
    if length > MAX_LENGTH || steps > MAX_STEPS as f64 {
        return Err(OverrideError::TooLong);
    }
    Ok(())
}

impl fmt::Debug for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scenario")
            .field("name", &self.name())
            .field("cases", &self.cases.len())
            .finish_non_exhaustive()
    }
}
