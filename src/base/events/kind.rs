//! The kinds of event.

use std::sync::Arc;

use glam::Vec3;
use hecs::Entity;

use super::hit::HitReport;
use super::reasons::{DespawnReason, EffectRefusal, EndReason, Fault, Refusal, RemovalReason};
use crate::base::handles::{CueHandle, EffectHandle, RunHandle};
use crate::base::ids::{AbilityId, AttributeId, EffectId, MontageId, TagId, TemplateId, TreeId};
use crate::base::tags::TagList;
use crate::base::target_data::TargetData;

/// What an [`Event`](super::Event) says. Variants may gain fields, so match them with `..`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's own line explains its fields")]
// With a narrower tag, moving an event copies it at an odd offset, and reading it then stalls.
#[repr(u64)]
pub enum EventKind {
    /// An actor, projectile or zone appeared at `position`, made by `owner` or by the game.
    #[non_exhaustive]
    Spawned {
        template: TemplateId,
        owner: Option<Entity>,
        position: Vec3,
    },
    /// It is gone from `position`, which is not known if the game despawned it. This follows its last hooks.
    #[non_exhaustive]
    Despawned {
        template: TemplateId,
        reason: DespawnReason,
        position: Option<Vec3>,
    },
    /// The actor was given an ability.
    #[non_exhaustive]
    AbilityGranted { ability: AbilityId },
    /// The actor lost an ability.
    #[non_exhaustive]
    AbilityRevoked { ability: AbilityId },
    /// An ability passed the gate and began as `run`.
    #[non_exhaustive]
    AbilityActivated { ability: AbilityId, run: RunHandle },
    /// The gate, or a commit, turned an ability down.
    #[non_exhaustive]
    AbilityRefused { ability: AbilityId, reason: Refusal },
    /// An ability paid its costs.
    #[non_exhaustive]
    AbilityCommitted { ability: AbilityId, run: RunHandle },
    /// An activation is over. Each has exactly one of these.
    #[non_exhaustive]
    AbilityEnded {
        ability: AbilityId,
        run: RunHandle,
        reason: EndReason,
    },
    /// The cooldown called `name`, an ability's own or a group's, regained a charge.
    #[non_exhaustive]
    CooldownReady { name: Arc<str> },
    /// A target actor was confirmed. On a miss `targets` is empty.
    #[non_exhaustive]
    Targeted {
        ability: Option<AbilityId>,
        targets: TargetData,
    },
    /// An effect took hold. An instant one has no `handle`.
    #[non_exhaustive]
    EffectApplied {
        effect: EffectId,
        handle: Option<EffectHandle>,
        source: Option<Entity>,
        stacks: u32,
    },
    /// An effect did not take hold.
    #[non_exhaustive]
    EffectRefused {
        effect: EffectId,
        reason: EffectRefusal,
    },
    /// An effect was applied again or lost stacks, and now has `stacks`.
    #[non_exhaustive]
    EffectStacked {
        effect: EffectId,
        handle: EffectHandle,
        stacks: u32,
    },
    /// An application went `excess` stacks past the limit.
    #[non_exhaustive]
    EffectOverflowed { effect: EffectId, excess: u32 },
    /// An effect's ongoing requirement stopped holding.
    #[non_exhaustive]
    EffectInhibited {
        effect: EffectId,
        handle: EffectHandle,
    },
    /// An inhibited effect's requirement holds again.
    #[non_exhaustive]
    EffectResumed {
        effect: EffectId,
        handle: EffectHandle,
    },
    /// A lasting effect is gone.
    #[non_exhaustive]
    EffectRemoved {
        effect: EffectId,
        handle: EffectHandle,
        reason: RemovalReason,
    },
    /// A tag's count rose from zero.
    #[non_exhaustive]
    TagAdded { tag: TagId },
    /// A tag's count fell to zero.
    #[non_exhaustive]
    TagRemoved { tag: TagId },
    /// An attribute's current value moved.
    #[non_exhaustive]
    AttributeChanged {
        attribute: AttributeId,
        from: f64,
        to: f64,
    },
    /// Damage or healing reached the actor, or was cancelled on the way.
    Hit(HitReport),
    /// The vital attribute ran out.
    #[non_exhaustive]
    Depleted { instigator: Option<Entity> },
    /// The actor died. For a summon's kill, `killer` is its owner.
    #[non_exhaustive]
    Died { killer: Option<Entity> },
    /// A dead actor's vital attribute rose again.
    #[non_exhaustive]
    Revived {},
    /// A gameplay event was sent to the actor.
    Gameplay(GameplayEvent),
    /// Something to show or play, on the actor or at `position`. A looping cue has a `handle`.
    #[non_exhaustive]
    Cue {
        tag: TagId,
        phase: CuePhase,
        handle: Option<CueHandle>,
        magnitude: f64,
        position: Option<Vec3>,
    },
    /// A montage entered `section`, playing at `rate`. Each section sends one.
    #[non_exhaustive]
    MontagePlayed {
        montage: MontageId,
        section: Arc<str>,
        rate: f64,
    },
    /// A montage stopped.
    #[non_exhaustive]
    MontageEnded {
        montage: MontageId,
        interrupted: bool,
    },
    /// A montage passed a notify.
    #[non_exhaustive]
    Notify { montage: MontageId, name: Arc<str> },
    /// A montage's window opened.
    #[non_exhaustive]
    WindowOpened { montage: MontageId, name: Arc<str> },
    /// A montage's window closed.
    #[non_exhaustive]
    WindowClosed {
        montage: MontageId,
        name: Arc<str>,
        interrupted: bool,
    },
    /// The projectile touched `other`, or a wall, at `point`.
    #[non_exhaustive]
    Impact {
        other: Option<Entity>,
        point: Vec3,
        normal: Vec3,
    },
    /// A walk that the game asked for is over: it `arrived`, or it gave up, was stopped or was replaced.
    #[non_exhaustive]
    MoveEnded { arrived: bool },
    /// The actor's tree entered a node. It is sent only while trees are traced.
    #[non_exhaustive]
    NodeEntered { tree: TreeId, node: u16 },
    /// The actor's tree left a node; `succeeded` is `None` for an abort. It is sent only while trees are traced.
    #[non_exhaustive]
    NodeExited {
        tree: TreeId,
        node: u16,
        succeeded: Option<bool>,
    },
    /// Content asked for something that could not be done.
    Fault(Fault),
}

/// What a cue event asks of the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CuePhase {
    /// Play it once.
    Executed,
    /// Start it looping.
    Added,
    /// Stop it.
    Removed,
}

/// A tagged message to an actor, which triggers abilities and wakes tasks.
///
/// `Hit.Crit` reaches whatever waits for `Hit`; `Hit` never reaches what waits for `Hit.Crit`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GameplayEvent {
    /// What it is.
    pub tag: TagId,
    /// Who caused it.
    pub instigator: Option<Entity>,
    /// Whom it is about, who need not be who receives it.
    pub target: Option<Entity>,
    /// A number of the sender's choice.
    pub magnitude: f64,
    /// The target data that travels with it.
    pub targets: TargetData,
    pub(crate) instigator_tags: TagList,
    pub(crate) target_tags: TagList,
}

impl GameplayEvent {
    /// An event with nothing but a tag.
    pub fn new(tag: TagId) -> Self {
        Self {
            tag,
            instigator: None,
            target: None,
            magnitude: 0.0,
            targets: TargetData::default(),
            instigator_tags: TagList::Empty,
            target_tags: TagList::Empty,
        }
    }

    /// Says who caused it.
    #[must_use]
    pub fn instigator(mut self, instigator: Entity) -> Self {
        self.instigator = Some(instigator);
        self
    }

    /// Says whom it is about.
    #[must_use]
    pub fn target(mut self, target: Entity) -> Self {
        self.target = Some(target);
        self
    }

    /// Gives it a number.
    #[must_use]
    pub fn magnitude(mut self, magnitude: f64) -> Self {
        self.magnitude = magnitude;
        self
    }

    /// Gives it target data.
    #[must_use]
    pub fn targets(mut self, targets: TargetData) -> Self {
        self.targets = targets;
        self
    }

    /// The tags that the instigator owned when it was sent.
    pub fn instigator_tags(&self) -> &[TagId] {
        &self.instigator_tags
    }

    /// The tags that the target owned when it was sent.
    pub fn target_tags(&self) -> &[TagId] {
        &self.target_tags
    }
}

impl From<TagId> for GameplayEvent {
    fn from(tag: TagId) -> Self {
        Self::new(tag)
    }
}
