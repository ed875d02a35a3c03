//! A list of actions over some content, and the strategy that draws one.

use std::collections::BTreeMap;
use std::fmt;

use proptest::prelude::{Strategy, any};

use super::generator::{self, ActionBytes};
use crate::api::Content;
use crate::tools::scenario::{Input, Member, Place, Script};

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
    proptest::collection::vec(any::<ActionBytes>(), 1..=actions.max(1))
        .prop_map(move |bytes| Flow::from_bytes(&content, bytes.as_flattened()))
}

/// What players and a game might do in one fight: spawns, presses, hits, uneven steps, snapshots and the rest.
///
/// It prints one action to a line, as a scenario spells them.
#[derive(Clone)]
pub struct Flow {
    pub(super) content: Content,
    pub(super) seed: u8,
    pub(super) cast: Vec<Member>,
    pub(super) actions: Vec<Input>,
}

impl Flow {
    /// The flow that some bytes stand for, for a fuzzer. Any bytes will do, and eight make about one action.
    pub fn from_bytes(content: &Content, bytes: &[u8]) -> Self {
        let (cast, actions) = generator::generate(&content.defs, bytes.as_chunks().0);
        Self {
            content: content.clone(),
            seed: bytes.first().copied().unwrap_or(0),
            cast,
            actions,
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
        let paths: Vec<String> = content
            .into_iter()
            .map(|path| path.as_ref().into())
            .collect();
        self.script(&paths).to_string()
    }

    fn script<'a>(&'a self, paths: &'a [String]) -> Script<'a> {
        Script {
            content: &self.content,
            paths,
            seed: self.seed.into(),
            arena: super::player::ARENA,
            checks_invariants: true,
            cast: &self.cast,
            inputs: &self.actions,
        }
    }

    /// With `kept` doing and suffering all that `dropped` did, so that the flow needs one actor fewer.
    pub(super) fn merging_members(&self, kept: usize, dropped: usize) -> Self {
        let mut actions = self.actions.clone();
        actions.retain(|action| *action != Input::Spawn(dropped));
        let named = actions.iter_mut().flat_map(members).flatten();
        named
            .filter(|who| **who == dropped)
            .for_each(|who| *who = kept);
        self.with_actions(actions)
    }

    /// With other actions, less those that name a member whom none of them has spawned.
    pub(super) fn with_actions(&self, actions: Vec<Input>) -> Self {
        let mut cast = Vec::new();
        let mut places = BTreeMap::new();
        let mut kept = Vec::new();
        for mut action in actions {
            if let Input::Spawn(who) = action {
                places.insert(who, cast.len());
                cast.push(Member {
                    name: generator::name(cast.len()),
                    ..self.cast[who].clone()
                });
            }
            let renumber = |who: &mut usize| places.get(who).map(|place| *who = *place).is_some();
            let has_snapshot = action != Input::Restore || kept.contains(&Input::Snapshot);
            if has_snapshot && members(&mut action).into_iter().flatten().all(renumber) {
                kept.push(action);
            }
        }
        Self {
            content: self.content.clone(),
            seed: self.seed,
            cast,
            actions: kept,
        }
    }
}

/// The places in the cast that one of the generator's actions names.
fn members(action: &mut Input) -> [Option<&mut usize>; 3] {
    use Input::*;
    match action {
        Send {
            who,
            instigator,
            target,
            ..
        } => [Some(who), instigator.as_mut(), target.as_mut()],
        Activate {
            who, target: other, ..
        }
        | Apply {
            who, source: other, ..
        }
        | Hit {
            who,
            attacker: other,
            ..
        } => [Some(who), other.as_mut(), None],
        Aim(who, Some(Place::Member(other))) => [Some(who), Some(other), None],
        Press(who, _)
        | Release(who, _)
        | Tap(who, _)
        | Aim(who, _)
        | Confirm(who)
        | Cancel(who)
        | AimAlong(who, _)
        | Steer(who, _)
        | MoveTo { who, .. }
        | Teleport(who, _)
        | Face(who, _)
        | CancelAbility(who, _)
        | CancelTagged(who, _)
        | Remove { who, .. }
        | AddTag(who, _)
        | RemoveTag(who, _)
        | SetBase(who, ..)
        | SetKey(who, ..)
        | SetLevel(who, _)
        | SetTeam(who, _)
        | Grant { who, .. }
        | Revoke(who, _)
        | Spawn(who)
        | Despawn(who) => [Some(who), None, None],
        Step(_) | Snapshot | Restore => [None, None, None],
    }
}

impl fmt::Display for Flow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let script = self.script(&[]);
        (self.actions.iter()).try_for_each(|action| writeln!(f, "{}", script.input(action)))
    }
}

impl fmt::Debug for Flow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a flow with seed {}:\n{self}", self.seed)
    }
}
