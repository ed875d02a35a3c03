//! A program of steps under way: an ability's activation, a trigger or a hook.

use smallvec::SmallVec;

use crate::base::events::EventKey;
use crate::base::handles::{CueHandle, EffectHandle, GrantHandle, ObjectId};
use crate::base::ids::{AbilityId, EffectId, InputId, MontageId, TagId};
use crate::base::shared::Shared;
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::content::{NodeIndex, ProgramId, Topic};
use crate::state::reuse::clone_in_place;

#[derive(Debug)]
pub(crate) struct Run {
    pub program: ProgramId,
    pub host: Host,
    pub me: ObjectId,
    pub source: Option<ObjectId>,
    pub origin: Origin,
    pub level: f64,
    pub started: Time,
    /// Only an ability's own steps have one.
    pub activation: Option<Activation>,
    pub variables: Vec<Value>,
    pub targets: Value,
    /// What started it, or last woke it.
    pub event: Payload,
    /// Of its last step that hit.
    pub result: Outcome,
    /// The nodes that have something to remember, in node order.
    pub active: Vec<Active>,
    /// Oldest first.
    pub held: Vec<Holding>,
    pub montage: Option<Playing>,
    /// The last token given out. A token tells one visit to a node from the next.
    pub tokens: u32,
    /// How many signals have woken it, by which a loop knows that a pass waited.
    pub wakes: u32,
}

clone_in_place! {
    Run {
        program, host, me, source, origin, level, started, activation, variables, targets,
        event, result, active, held, montage, tokens, wakes
    }
}

impl Run {
    #[inline]
    pub fn at_node(&mut self, node: NodeIndex) -> Option<&mut Active> {
        self.active.iter_mut().find(|active| active.node == node)
    }

    #[inline]
    pub fn with_token(&self, token: u32) -> Option<&Active> {
        self.active.iter().find(|active| active.token == token)
    }
}

/// What a run belongs to, and whose variables it shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Host {
    Grant(GrantHandle),
    Effect(EffectHandle),
    Object(ObjectId),
}

/// Where something came from, so that a hit can say so.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Origin {
    pub ability: Option<AbilityId>,
    pub effect: Option<EffectId>,
    pub cause: Option<EventKey>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Activation {
    pub ability: AbilityId,
    pub input: Option<InputId>,
    pub is_committed: bool,
    pub released: Option<Time>,
    /// Whether its actor's tree wants to hear of its end.
    pub is_for_tree: bool,
    /// An echo never commits, and no trigger hears it start or end.
    pub is_echo: bool,
}

/// What an event, a pending hit or a finished one carries.
#[derive(Clone, Debug, Default)]
pub(crate) struct Payload {
    pub tag: Option<TagId>,
    pub instigator: Option<ObjectId>,
    pub target: Option<ObjectId>,
    /// The projectile or zone in between.
    pub causer: Option<ObjectId>,
    pub magnitude: f64,
    /// How far the interceptor whose rules or steps read it has moved the amount, up or down.
    pub change: f64,
    /// The one that was activated or has ended.
    pub ability: Option<AbilityId>,
    /// Whether the activation that it asks for is an echo.
    pub is_echo: bool,
    pub targets: Value,
    /// Of the hit, the effect or the ability.
    pub tags: Shared<TagId>,
    pub instigator_tags: Shared<TagId>,
    pub target_tags: Shared<TagId>,
    pub outcome: Outcome,
}

impl Payload {
    /// What `targets` starts as in an ability that this activates.
    pub fn chosen_targets(&self) -> Value {
        if self.targets.len() > 0 {
            self.targets.clone()
        } else {
            self.target.into()
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outcome {
    pub raw: f64,
    pub mitigated: f64,
    pub absorbed: f64,
    pub dealt: f64,
    pub overkill: f64,
    pub landed: bool,
    pub killed: bool,
}

impl Outcome {
    pub fn add(&mut self, other: &Self) {
        self.raw += other.raw;
        self.mitigated += other.mitigated;
        self.absorbed += other.absorbed;
        self.dealt += other.dealt;
        self.overkill += other.overkill;
        self.landed |= other.landed;
        self.killed |= other.killed;
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Active {
    pub node: NodeIndex,
    pub token: u32,
    pub state: NodeState,
}

/// The state of a registered task, in postcard's format.
pub(crate) type StateBytes = SmallVec<[u8; 24]>;

#[derive(Clone, Debug)]
pub(crate) enum NodeState {
    /// It needs only to be found, or not, by its token.
    Open,
    /// A delay, or a scope with a time limit.
    Timed {
        since: Time,
        ends: Time,
    },
    Awaiting(Topic),
    Repeating {
        passes_left: u32,
        began: Time,
        wakes: u32,
    },
    /// `outer` is what `targets` was before.
    Each {
        list: Value,
        next: u32,
        outer: Value,
    },
    /// A parallel or a race. While it starts its children, they only count themselves off.
    Group {
        left: u16,
        is_starting: bool,
    },
    /// The actor whose move it waits for.
    Moving(ObjectId),
    Custom(StateBytes),
}

/// Something that a run must give back.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Holding {
    /// The scope or montage that holds it, or the root.
    pub node: NodeIndex,
    pub window: Option<u16>,
    pub what: Held,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Held {
    Tag(TagId),
    Effect(EffectHandle),
    Cue(CueHandle),
    Spawn(ObjectId),
}

/// A montage under way.
#[derive(Clone, Debug)]
pub(crate) struct Playing {
    pub montage: MontageId,
    pub node: NodeIndex,
    pub section: u16,
    /// The next of the section's marks.
    pub mark: u16,
    pub next_section: Option<u16>,
    /// At `since` it was `position` into the section, and has played at `rate` from then.
    pub since: Time,
    pub position: Time,
    pub rate: f64,
    /// Of the one timer that counts.
    pub token: u32,
    pub open_windows: SmallVec<[u16; 4]>,
}

impl Playing {
    pub fn position_at(&self, now: Time) -> Time {
        self.position + (now - self.since).scaled(self.rate)
    }
}
