//! Plays a flow, with invariants watching.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Flow;
use crate::api::Combat;
use crate::base::events::{Event, EventKind};
use crate::base::ids::AbilityId;
use crate::tools::invariants::{Invariants, MAX_RECORDS, Violation, records};
use crate::tools::scenario::{InvariantChecker, Space, Stage};

/// Content that is not being judged may loop, and a flow in which one action gives this many events is given up.
pub(super) const MAX_EVENTS: usize = 20_000;

/// The level of [`space`], as a scenario spells it.
pub(super) const ARENA: &str = if cfg!(feature = "arena") {
    "(size: (40, 40), pillars: [(at: (4, 3), radius: 1)], floor: -1)"
} else {
    "None"
};

#[cfg(feature = "arena")]
pub(super) fn space() -> Space {
    static LEVEL: std::sync::LazyLock<Space> = std::sync::LazyLock::new(|| {
        let level = crate::arena::Arena::builder()
            .size(40.0, 40.0)
            .pillar([4.0, 3.0], 1.0)
            .floor(-1.0);
        level.build().expect("the level is sound").into()
    });
    LEVEL.clone()
}

#[cfg(not(feature = "arena"))]
pub(super) fn space() -> Space {
    Space::default()
}

impl Flow {
    /// Plays it in a small walled arena, checking after every action, and then [winds the fight down](Invariants::wind_down).
    ///
    /// A panic breaks the rule `panic`.
    pub fn check(&self, invariants: &Invariants) -> Result<(), Violation> {
        self.check_recording_activations(invariants, &mut BTreeSet::new())
    }

    /// Adds the abilities that it sees start to `activated`.
    pub(super) fn check_recording_activations(
        &self,
        invariants: &Invariants,
        activated: &mut BTreeSet<AbilityId>,
    ) -> Result<(), Violation> {
        let combat = Combat::builder(self.content.clone()).seed(self.seed.into());
        let mut stage = Stage::new(combat.build(), space());
        let mut checker = InvariantChecker::new(invariants.clone());
        checker.invariants.restart();
        catching_panics(&mut stage, |stage| {
            self.play(stage, &mut checker, activated)
        })
    }

    fn play(
        &self,
        stage: &mut Stage,
        checker: &mut InvariantChecker,
        activated: &mut BTreeSet<AbilityId>,
    ) -> Result<(), Violation> {
        for action in &self.actions {
            // What the fight turns down is no failure.
            _ = checker.perform(stage, &self.cast, action);
            let events: Vec<Event> = stage.sim.combat.drain_events().collect();
            if !checker.invariants.judges_content()
                && (events.len() > MAX_EVENTS || records(&stage.sim.view()) > MAX_RECORDS)
            {
                return Ok(());
            }
            activated.extend(events.iter().filter_map(|event| match event.kind {
                EventKind::AbilityActivated { ability, .. } => Some(ability),
                _ => None,
            }));
            checker.check(&stage.sim, &events)?;
        }
        checker.invariants.wind_down(&mut stage.sim)
    }
}

/// A panic breaks the rule `panic`.
pub(super) fn catching_panics(
    stage: &mut Stage,
    play: impl FnOnce(&mut Stage) -> Result<(), Violation>,
) -> Result<(), Violation> {
    catch_unwind(AssertUnwindSafe(|| play(stage))).unwrap_or_else(|panic| {
        let message = (panic.downcast_ref::<String>().cloned())
            .or(panic.downcast_ref::<&str>().map(|&text| text.into()));
        let now = stage.sim.combat.now();
        Err(Violation::new("panic", now, message.unwrap_or_default()))
    })
}
