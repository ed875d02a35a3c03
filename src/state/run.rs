//! A program of steps under way: an ability's activation, a trigger or a hook.

use smallvec::SmallVec;

use crate::base::events::EventKey;
use crate::base::handles::{CueHandle, EffectHandle, GrantHandle, ObjectId};
use crate::base::ids::{AbilityId, EffectId, InputId, MontageId, TagId};
use crate::base::tags::TagList;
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
    pub open_steps: Vec<OpenStep>,
    /// Oldest first.
    pub held: Vec<Holding>,
    pub montage: Option<PlayingMontage>,
    /// The last token given out. A token tells one visit to a node from the next.
    pub tokens: u32,
    /// How many signals have woken it, by which a loop knows that a pass waited.
    pub wakes: u32,
}

clone_in_place! {
    Run {
        program, host, me, source, origin, level, started, activation, targets, event, result,
        montage, tokens, wakes
    }
    lists {
        variables, open_steps, held
    }
}

impl Run {
    /// One that has yet to be told what it is to run.
    pub fn blank(host: Host, me: ObjectId) -> Box<Self> {
        Box::new(Self {
            program: ProgramId::default(),
            host,
            me,
            source: None,
            origin: Origin::default(),
            level: 1.0,
            started: Time::ZERO,
            activation: None,
            variables: Vec::new(),
            targets: Value::None,
            event: Payload::default(),
            result: Outcome::NONE,
            // With room, since the next to use them may be any program.
            open_steps: Vec::with_capacity(4),
            held: Vec::with_capacity(4),
            montage: None,
            tokens: 0,
            wakes: 0,
        })
    }

    /// Makes one that has ended as good as [blank](Self::blank), and keeps its lists' room.
    #[inline]
    pub fn clear(&mut self) {
        // Every field is named, so that a new one cannot leak from one run into the next.
        let Self {
            activation,
            variables,
            targets,
            event,
            result,
            tokens,
            wakes,
            open_steps,
            held,
            montage,
            // Starting it again sets these.
            program: _,
            host: _,
            me: _,
            source: _,
            origin: _,
            level: _,
            started: _,
        } = self;
        *activation = None;
        variables.clear();
        open_steps.clear();
        held.clear();
        *montage = None;
        *targets = Value::None;
        event.targets = Value::None;
        *result = Outcome::NONE;
        *tokens = 0;
        *wakes = 0;
    }

    /// The ability whose own steps it runs. A trigger or a hook has none.
    #[inline]
    pub fn ability(&self) -> Option<AbilityId> {
        self.activation.map(|activation| activation.ability)
    }

    #[inline]
    pub fn next_token(&mut self) -> u32 {
        self.tokens = self.tokens.wrapping_add(1);
        self.tokens
    }

    /// Gives a step something to remember, and returns its token.
    pub fn open(&mut self, node: NodeIndex, state: NodeState) -> u32 {
        let token = self.next_token();
        let at = self.open_steps.partition_point(|open| open.node < node);
        self.open_steps.insert(at, OpenStep { node, token, state });
        token
    }

    #[inline]
    pub fn at_node(&mut self, node: NodeIndex) -> Option<&mut OpenStep> {
        self.open_steps.iter_mut().find(|open| open.node == node)
    }

    #[inline]
    pub fn with_token(&self, token: u32) -> Option<&OpenStep> {
        self.open_steps.iter().find(|open| open.token == token)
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
#[derive(Debug)]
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
    /// The one behind the hit, the effect or the activation, if the content ever asks.
    pub from_ability: Option<AbilityId>,
    /// Whether the activation that it asks for is an echo.
    pub is_echo: bool,
    pub targets: Value,
    /// Of the hit, the effect or the ability.
    pub tags: TagList,
    pub instigator_tags: TagList,
    pub target_tags: TagList,
    pub outcome: Outcome,
}

clone_in_place! {
    Payload {
        tag, instigator, target, causer, magnitude, change, ability, from_ability, is_echo,
        targets, tags, instigator_tags, target_tags, outcome
    }
}

/// For what starts without an event.
pub(crate) static NO_EVENT: Payload = Payload::EMPTY;

impl Default for Payload {
    #[inline]
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Payload {
    const EMPTY: Self = Self {
        tag: None,
        instigator: None,
        target: None,
        causer: None,
        magnitude: 0.0,
        change: 0.0,
        ability: None,
        from_ability: None,
        is_echo: false,
        targets: Value::None,
        tags: TagList::Empty,
        instigator_tags: TagList::Empty,
        target_tags: TagList::Empty,
        outcome: Outcome::NONE,
    };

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
    pub const NONE: Self = Self {
        raw: 0.0,
        mitigated: 0.0,
        absorbed: 0.0,
        dealt: 0.0,
        overkill: 0.0,
        landed: false,
        killed: false,
    };

    /// Of a hit on a stand-in, which only the server deals.
    pub const UNKNOWN: Self = Self {
        raw: f64::NAN,
        mitigated: f64::NAN,
        absorbed: f64::NAN,
        dealt: f64::NAN,
        overkill: f64::NAN,
        ..Self::NONE
    };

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
pub(crate) struct OpenStep {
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
    Listening(Topic),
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
#[derive(Debug)]
pub(crate) struct PlayingMontage {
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

clone_in_place! {
    PlayingMontage {
        montage, node, section, mark, next_section, since, position, rate, token
    }
    slices {
        open_windows
    }
}

impl PlayingMontage {
    pub fn position_at(&self, now: Time) -> Time {
        self.position + (now - self.since).scaled(self.rate)
    }
}
