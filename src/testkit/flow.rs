//! A list of actions over some content, and the strategy that draws one.

use std::collections::BTreeSet;
use std::fmt;

use proptest::prelude::{Strategy, any};

use super::action::{Action, quote};
use super::writer::{self, Dice};
use crate::combat::Content;

/// Flows of up to about `actions` actions, for a game's own property tests.
///
/// ```
/// use hecs_gas::Content;
/// use hecs_gas::testkit::proptest::test_runner::{Config, TestRunner};
/// use hecs_gas::testkit::{Invariants, flows};
///
/// let config = Config { cases: 4, failure_persistence: None, ..Config::default() };
/// let content = Content::from_ron(r#"(abilities: { "nap": (steps: [Wait(1)]) }, actors: { "cat": () })"#)?;
/// TestRunner::new(config).run(&flows(&content, 30), |flow| Ok(flow.check(&Invariants::new())?))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn flows(content: &Content, actions: usize) -> impl Strategy<Value = Flow> + use<> {
    let content = content.clone();
    proptest::collection::vec(any::<Dice>(), 1..=actions.max(1))
        .prop_map(move |dice| Flow::from_bytes(&content, dice.as_flattened()))
}

/// What players and a game might do in one fight: spawns, presses, hits, uneven steps, snapshots and the rest.
///
/// It prints one action to a line, as a scenario spells them.
#[derive(Clone)]
pub struct Flow {
    pub(super) content: Content,
    pub(super) seed: u8,
    pub(super) actions: Vec<Action>,
}

impl Flow {
    /// The flow that some bytes stand for, for a fuzzer. Any bytes will do, and eight make about one action.
    pub fn from_bytes(content: &Content, bytes: &[u8]) -> Self {
        Self {
            content: content.clone(),
            seed: bytes.first().copied().unwrap_or(0),
            actions: writer::write(&content.defs, bytes.as_chunks().0),
        }
    }

    /// How many actions it has.
    pub fn len(&self) -> usize {
        self.actions.len()
    }

    /// Whether it has no actions, as when the content has no actor to spawn.
    pub fn is_empty(&self) -> bool {
        self.actions.is_empty()
    }

    /// A scenario file that does the same, with the built-in invariants on.
    ///
    /// `content` lists the content's files or folders, as seen from where the file will be.
    pub fn to_scenario(&self, content: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        let content: Vec<String> = content
            .into_iter()
            .map(|path| quote(path.as_ref()))
            .collect();
        let mut text = format!(
            "(\n    version: 1,\n    content: [{}],\n",
            content.join(", ")
        );
        text += &format!(
            "    seed: {},\n    arena: {},\n",
            self.seed,
            super::player::ARENA
        );
        text += "    invariants: true,\n    timeline: [\n";
        for action in &self.actions {
            text += &format!("        (0, {}),\n", action.to_ron(&self.content));
        }
        text + "    ],\n)\n"
    }

    /// With other actions, less those that name a member whom none of them has spawned.
    pub(super) fn with_actions(&self, mut actions: Vec<Action>) -> Self {
        let (mut spawned, mut has_snapshot) = (BTreeSet::new(), false);
        actions.retain(|action| {
            spawned.extend(action.spawns());
            has_snapshot |= *action == Action::Snapshot;
            (has_snapshot || *action != Action::Restore)
                && action.members().all(|it| spawned.contains(&it))
        });
        Self {
            content: self.content.clone(),
            seed: self.seed,
            actions,
        }
    }
}

impl fmt::Display for Flow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.actions.iter()).try_for_each(|action| writeln!(f, "{}", action.to_ron(&self.content)))
    }
}

impl fmt::Debug for Flow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a flow with seed {}:\n{self}", self.seed)
    }
}
