//! Plays many flows, and shrinks the first that fails.

use std::collections::BTreeSet;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::{Flow, Invariants, Violation, flows};
use crate::api::Content;
use crate::base::ids::AbilityId;

/// Plays random flows over some content. The same settings always play the same flows.
///
/// ```
/// use hecs_gas::{Content, testkit::Stress};
///
/// let content = Content::from_ron(r#"(
///     tags: ["Stunned"],
///     tag_rules: { "Stunned": (immobile: true) },
///     effects: { "stun": (duration: Infinite, grants: ["Stunned"]) },
///     abilities: { "bash": (steps: [Apply("stun", "self"), Wait(1), Remove("stun", "self")]) },
///     actors: { "ogre": (abilities: ["bash"]) },
/// )"#)?;
///
/// // Cancelled during the wait, `bash` never removes its stun.
/// let finding = Stress::new(&content).run().unwrap_err();
/// assert_eq!(finding.violation().rule(), "stuck");
/// assert_eq!(finding.flow().len(), 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Stress {
    content: Content,
    invariants: Invariants,
    seed: u64,
    flows: u32,
    actions: usize,
    #[cfg(feature = "net")]
    is_online: bool,
}

impl Stress {
    /// With the built-in invariants.
    pub fn new(content: &Content) -> Self {
        Self {
            content: content.clone(),
            invariants: Invariants::new(),
            seed: 0,
            flows: 256,
            actions: 100,
            #[cfg(feature = "net")]
            is_online: false,
        }
    }

    /// In place of the built-in ones alone.
    pub fn invariants(mut self, invariants: Invariants) -> Self {
        self.invariants = invariants;
        self
    }

    /// Chooses the flows. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// How many flows to play. The default is 256.
    pub fn flows(mut self, flows: u32) -> Self {
        self.flows = flows;
        self
    }

    /// About how many actions the longest flow has. The default is 100.
    pub fn actions(mut self, actions: usize) -> Self {
        self.actions = actions;
        self
    }

    /// Plays each flow [through a bad link](Flow::check_online), whose rules take the place of the invariants.
    #[cfg(feature = "net")]
    pub fn online(mut self) -> Self {
        self.is_online = true;
        self
    }

    fn check(&self, flow: &Flow, activated: &mut BTreeSet<AbilityId>) -> Result<(), Violation> {
        #[cfg(feature = "net")]
        if self.is_online {
            return flow.check_online_recording_activations(activated);
        }
        flow.check_recording_activations(&self.invariants, activated)
    }

    /// Stops at the first flow that breaks a rule, and shrinks it.
    pub fn run(&self) -> Result<Summary, Finding> {
        self.run_reporting(|| {})
    }

    /// As [`run`](Self::run), calling `progress` after each flow that passes.
    pub fn run_reporting(&self, mut progress: impl FnMut()) -> Result<Summary, Finding> {
        let rng = TestRng::from_seed(
            RngAlgorithm::ChaCha,
            [self.seed.to_le_bytes(); 4].as_flattened(),
        );
        let config = Config {
            failure_persistence: None,
            ..Config::default()
        };
        let mut runner = TestRunner::new_with_rng(config, rng);
        let strategy = flows(&self.content, self.actions);
        let mut actions = 0;
        let mut activated = BTreeSet::new();
        for _ in 0..self.flows {
            let tree = strategy
                .new_tree(&mut runner)
                .expect("the strategy rejects nothing");
            let flow = tree.current();
            if let Err(violation) = self.check(&flow, &mut activated) {
                return Err(self.shrink(Finding {
                    violation,
                    flow: Box::new(flow),
                }));
            }
            actions += flow.len();
            progress();
        }
        let never_activated = self
            .content
            .ids()
            .filter(|ability| !activated.contains(ability))
            .collect();
        Ok(Summary {
            actions,
            never_activated,
        })
    }

    /// proptest would shrink the bytes, where dropping one action changes the meaning of those after it.
    fn shrink(&self, mut best: Finding) -> Finding {
        loop {
            self.remove_runs_of_actions(&mut best);
            let size = best.flow.cast.len();
            let mut pairs =
                (0..size).flat_map(|kept| (0..size).map(move |dropped| (kept, dropped)));
            let mut merges = |(kept, dropped)| {
                let flow = best.flow.merging_members(kept, dropped);
                kept != dropped && self.keep_if_failing(&mut best, flow)
            };
            if !pairs.any(&mut merges) {
                return best;
            }
        }
    }

    /// Leaves out ever shorter stretches, until no one action can go.
    fn remove_runs_of_actions(&self, best: &mut Finding) {
        let mut stretch = best.flow.len().div_ceil(2);
        while stretch > 0 {
            let before = best.flow.len();
            let mut end = best.flow.len();
            while end > 0 {
                let mut actions = best.flow.actions.clone();
                let start = end.saturating_sub(stretch);
                actions.drain(start..end);
                self.keep_if_failing(best, best.flow.with_actions(actions));
                end = start.min(best.flow.len());
            }
            if stretch > 1 || best.flow.len() == before {
                stretch /= 2;
            }
        }
    }

    /// Takes a shorter flow if it breaks the same rule.
    fn keep_if_failing(&self, best: &mut Finding, flow: Flow) -> bool {
        let violation = self.check(&flow, &mut BTreeSet::new()).err();
        let Some(violation) = violation.filter(|found| found.rule() == best.violation.rule())
        else {
            return false;
        };
        *best = Finding {
            violation,
            flow: Box::new(flow),
        };
        true
    }
}

/// What a [`Stress`] that found nothing got through.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The actions of all flows together. It is 0 when the content has no actor to spawn.
    pub actions: usize,
    /// The abilities that no flow got through the gate, about which it has therefore shown nothing.
    pub never_activated: Vec<AbilityId>,
}

/// A broken rule, and a short flow that breaks it.
#[derive(Clone, thiserror::Error)]
#[error("{violation}\nafter:\n{flow}")]
pub struct Finding {
    violation: Violation,
    flow: Box<Flow>,
}

impl Finding {
    /// What was wrong.
    pub fn violation(&self) -> &Violation {
        &self.violation
    }

    /// The flow, from which no one action can be left out.
    pub fn flow(&self) -> &Flow {
        &self.flow
    }
}

/// As it displays, so that `unwrap` prints something to read.
impl std::fmt::Debug for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}
