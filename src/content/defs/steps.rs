//! Programs of steps, and the triggers that start them.

use std::sync::Arc;

use super::ability_steps::AbilityStep;
use super::body_steps::BodyAction;
use super::effects::{InternalCooldown, ModifierDef};
use super::montages::Mark;
use super::targeting::{Filter, Selector};
use crate::base::ids::{
    AbilityId, AttributeId, CooldownId, EffectId, InputId, KeyId, MontageId, QueryId, TagId,
    TemplateId,
};
use crate::base::tags::TagQuery;
use crate::base::time::Time;
use crate::content::expr::{Expr, Type};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ProgramId(pub u32);

/// A node's place in its program.
pub(crate) type NodeIndex = u16;

#[derive(Debug, Default)]
pub(crate) struct Program {
    /// Whose it is, for faults.
    pub label: Arc<str>,
    /// Which of its owner's it is, such as `steps` or `triggers[1]`. With the label it is unique.
    pub role: String,
    /// Depth first, from the root, so a node's descendants are the range that follows it.
    pub nodes: Vec<StepNode>,
    pub variables: Vec<Variable>,
    /// For an ability's `on_end`, those of its variables that start as the activation's ended.
    pub inherited: Vec<InheritedVariable>,
    /// Whether any of its expressions reads `result`.
    #[cfg_attr(not(feature = "net"), allow(dead_code))]
    pub reads_result: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct InheritedVariable {
    pub slot: u16,
    pub activation_slot: u16,
}

impl Program {
    #[inline]
    pub fn node(&self, index: NodeIndex) -> &StepNode {
        &self.nodes[usize::from(index)]
    }

    pub fn children(&self, parent: NodeIndex) -> impl Iterator<Item = NodeIndex> + '_ {
        let end = self.node(parent).end;
        let within = move |child: NodeIndex| (child < end).then_some(child);
        std::iter::successors(within(parent + 1), move |&child| {
            within(self.node(child).end)
        })
    }
}

#[derive(Debug)]
pub(crate) struct StepNode {
    pub step: Step,
    /// The root is its own.
    pub parent: NodeIndex,
    /// One past its last descendant.
    pub end: NodeIndex,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    /// Hidden ones, for snapshots, counters and cooldowns, have names that are not words.
    pub name: Arc<str>,
    pub of: Type,
    pub start: Start,
}

/// How a variable gets its first value.
#[derive(Clone, Debug)]
pub(crate) enum Start {
    /// The caller must give it.
    Required,
    /// The caller may give it.
    From(Expr),
    /// As 0 or none. Restacking leaves it alone.
    Unset,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Slot {
    Local(u16),
    Owned(u16),
}

/// What a trigger or a task listens for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Topic {
    Event(TagId),
    TagAdded(TagId),
    TagRemoved(TagId),
    Attribute(AttributeId),
    EffectApplied(Option<EffectId>),
    EffectRemoved(Option<EffectId>),
    Activated(Option<AbilityId>),
    Ended(Option<AbilityId>),
    Committed(Option<AbilityId>),
    Paid(AttributeId),
    Targeted(Option<AbilityId>),
    Interrupted(Option<AbilityId>),
    InterruptedOther(Option<AbilityId>),
    Press(InputId),
    Release(InputId),
    Confirm,
    Cancel,
    Landed,
}

#[derive(Debug)]
pub(crate) struct TriggerDef {
    pub topic: Topic,
    pub condition: Option<Expr>,
    pub cooldown: Option<InternalCooldown>,
    pub steps: ProgramId,
}

/// What a scope or a window holds until it is left.
#[derive(Debug, Default)]
pub(crate) struct Hold {
    pub tags: Vec<TagId>,
    pub effects: Vec<EffectId>,
    pub cues: Vec<TagId>,
}

/// A use of something that the game registered.
#[derive(Debug)]
pub(crate) struct CustomCall {
    /// Its place in the registry.
    pub index: u16,
    pub arguments: Vec<Expr>,
}

#[derive(Debug)]
#[repr(u8)]
pub(crate) enum Step {
    Sequence,
    /// Two children: then and else.
    If(Expr),
    /// Without `times` it is endless. `index` counts passes from 0.
    Repeat {
        times: Option<Expr>,
        condition: Option<Expr>,
        index: u16,
    },
    ForEach {
        list: Expr,
        index: u16,
    },
    Parallel,
    Race,
    Scope {
        hold: Hold,
        seconds: Option<Expr>,
    },
    /// Leaves the loop at this node.
    Break(NodeIndex),
    End,
    Fail,
    /// A child, if it has one, runs on a refusal. Without one the run fails.
    Commit,
    /// As [`Step::Commit`].
    Pay(Vec<ModifierDef>),
    Act(Action),
    Task(Task),
}

/// A step that takes no time.
#[derive(Debug)]
#[repr(u8)]
pub(crate) enum Action {
    Hit {
        hit: HitDef,
        to: Expr,
        from: Option<Expr>,
    },
    Radial(Box<RadialDef>),
    Apply(Box<ApplyDef>),
    Remove {
        which: Box<Choice>,
        from: Expr,
        stacks: Option<Expr>,
    },
    AdjustDuration {
        which: Box<Choice>,
        seconds: Expr,
        on: Expr,
    },
    /// With `removes`, what has been copied is taken from where it was.
    CopyEffects {
        which: Box<Choice>,
        from: Expr,
        to: Expr,
        removes: bool,
    },
    Set(Slot, Expr),
    /// Adds to a list whoever is not in it.
    Remember(Slot, Expr),
    SetBase {
        attribute: AttributeId,
        value: Expr,
        on: Expr,
    },
    SetKey {
        key: KeyId,
        value: Expr,
        on: Expr,
    },
    /// Without `seconds`, every charge comes back.
    AdjustCooldown {
        cooldowns: Cooldowns,
        seconds: Option<Expr>,
        on: Expr,
    },
    Send {
        tag: TagId,
        to: Expr,
        magnitude: Option<Expr>,
        targets: Expr,
    },
    Activate {
        ability: AbilityId,
        on: Expr,
        targets: Expr,
    },
    /// Activates again, for nothing, the ability that the run's event is about.
    Echo {
        on: Expr,
        targets: Expr,
    },
    Cancel {
        tags: Vec<TagId>,
        on: Expr,
    },
    Ability(Box<AbilityStep>),
    /// An actor's own.
    SetLevel {
        level: Expr,
        on: Expr,
    },
    Spawn(Box<SpawnDef>),
    Despawn(Expr),
    Body(Box<BodyAction>),
    Cue {
        tag: TagId,
        at: Expr,
        magnitude: Option<Expr>,
        lasts: Option<Time>,
    },
    Teleport {
        who: Expr,
        to: Expr,
    },
    Face {
        who: Expr,
        toward: Expr,
    },
    Redirect {
        who: Expr,
        toward: Option<Expr>,
        owner: Option<Expr>,
        hits_again: bool,
    },
    Noise {
        at: Expr,
        loudness: Expr,
    },
    Target(Box<Selector>),
    Query(QueryId),
    /// Confirms the run's target actor.
    Confirm,
    /// Jumps to a section of the run's montage, or sets which follows this one.
    Section {
        montage: MontageId,
        section: u16,
        at_once: bool,
    },
    Custom(CustomCall),
}

/// A step that waits.
#[derive(Debug)]
#[repr(u8)]
pub(crate) enum Task {
    Wait(Expr),
    Forever,
    WaitFor {
        topic: Topic,
        condition: Option<Expr>,
    },
    /// Without an input, the ability's own.
    Press(Option<InputId>),
    Release(Option<InputId>),
    Until(Expr),
    Montage(Box<PlayDef>),
    Aim(Box<AimDef>),
    Dash(Box<DashDef>),
    /// A child, if it has one, runs when the goal cannot be reached. Without one the run fails.
    MoveTo {
        goal: Expr,
        within: Expr,
        speed: Option<Expr>,
    },
    Turn(Expr),
    Custom(CustomCall),
}

#[derive(Debug)]
pub(crate) struct HitDef {
    pub is_heal: bool,
    pub amount: Expr,
    /// If there are any, they stand in for `amount`.
    pub parts: Box<[PartDef]>,
    /// False when the amount reads `stacks` itself.
    pub scales: bool,
    pub attribute: AttributeId,
    pub tags: Vec<TagId>,
    /// Applied to the victim unless the hit is cancelled.
    pub effects: Vec<EffectId>,
}

/// One kind of damage or healing within a hit.
#[derive(Debug)]
pub(crate) struct PartDef {
    pub kind: TagId,
    pub amount: Expr,
    /// False when the amount reads `stacks` itself.
    pub scales: bool,
}

#[derive(Debug)]
pub(crate) struct RadialDef {
    pub hit: HitDef,
    pub at: Expr,
    pub minimum: Expr,
    /// Without one the damage is full all the way out.
    pub inner: Option<Expr>,
    pub outer: Expr,
    pub falloff: Expr,
    pub bodies_shield: bool,
    pub filter: Filter,
}

#[derive(Debug)]
pub(crate) struct ApplyDef {
    pub effect: EffectId,
    pub to: Expr,
    /// Who applies it, in place of the run's source.
    pub from: Option<Expr>,
    pub level: Option<Expr>,
    pub stacks: Option<Expr>,
    pub duration: Option<Expr>,
    pub with: Vec<(u16, Expr)>,
    pub tags: Vec<TagId>,
}

#[derive(Debug)]
pub(crate) enum Cooldowns {
    Named(CooldownId),
    /// Those of the granted abilities that have one of these tags.
    Tagged(Vec<TagId>),
}

/// Which of an actor's effects a step acts on.
#[derive(Debug)]
pub(crate) struct Choice {
    pub among: Among,
    /// Just what the run's source applied.
    pub only_own: bool,
    pub order: EffectOrder,
    pub limit: Option<Expr>,
}

#[derive(Debug)]
pub(crate) enum Among {
    /// The effect that the run belongs to.
    Host,
    Effect(EffectId),
    Tagged(TagQuery),
}

/// Ties go to the oldest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum EffectOrder {
    Oldest,
    Newest,
    /// By the time left.
    Shortest,
    Longest,
    Random,
}

#[derive(Debug)]
pub(crate) struct SpawnDef {
    pub template: TemplateId,
    /// One spawn for each entry.
    pub at: Expr,
    pub toward: Option<Expr>,
    /// What a homing projectile follows.
    pub target: Option<Expr>,
    pub with: Vec<(u16, Expr)>,
    /// In place of the run's source.
    pub owner: Option<Expr>,
    /// The scope, or the root, whose end despawns it.
    pub held_by: Option<NodeIndex>,
}

#[derive(Debug)]
pub(crate) struct PlayDef {
    pub montage: MontageId,
    pub section: u16,
    pub rate: Option<Expr>,
    /// The child that runs at each mark. One for an opening is stopped when its window closes.
    pub handlers: Vec<(Mark, NodeIndex)>,
    /// The child that runs when another montage takes over. Without one the run ends.
    pub on_interrupt: Option<NodeIndex>,
}

#[derive(Debug)]
pub(crate) struct AimDef {
    pub selector: Selector,
    /// Whether the player's confirm counts, as well as a `Confirm` step.
    pub by_user: bool,
    /// The child that runs at each confirmation, while aiming goes on.
    pub each: Option<NodeIndex>,
    /// The child that runs on a cancel. Without one the run ends.
    pub on_cancel: Option<NodeIndex>,
}

#[derive(Debug)]
pub(crate) struct DashDef {
    pub leap: Option<super::LeapDef>,
    /// Whether the vertical part of its direction is dropped.
    pub is_level: bool,
    pub who: Expr,
    /// Without one, where the actor steers or else faces.
    pub direction: Option<Expr>,
    pub distance: Expr,
    pub seconds: Expr,
    pub through_actors: bool,
    /// Whether what stops it becomes the run's targets.
    pub targets_blocker: bool,
    /// The child that runs when something stops the body. Without one it slides, and uses up its time.
    pub on_blocked: Option<NodeIndex>,
    /// The child that runs when another run's dash takes over. Without one the run ends.
    pub on_interrupt: Option<NodeIndex>,
}

impl Action {
    /// Whether the steps after it work with what it finds, so that a client which could not do it
    /// must wait for the server.
    pub fn feeds_later_steps(&self) -> bool {
        matches!(
            self,
            Self::Set(..) | Self::Remember(..) | Self::Target(_) | Self::Query(_)
        )
    }
}
