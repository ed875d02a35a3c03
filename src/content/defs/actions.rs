//! The steps that take no time.

use super::ability_steps::AbilityStep;
use super::body_steps::BodyAction;
use super::steps::{CustomCall, NodeIndex, Slot};
use super::targeting::{Filter, Selector};
use crate::base::ids::{
    AbilityId, AttributeId, CooldownId, EffectId, KeyId, MontageId, QueryId, TagId, TemplateId,
};
use crate::base::tags::TagQuery;
use crate::base::time::Time;
use crate::content::expr::Expr;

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
    /// In place of the run's.
    pub level: Option<Expr>,
    /// The scope, or the root, whose end despawns it.
    pub held_by: Option<NodeIndex>,
}
