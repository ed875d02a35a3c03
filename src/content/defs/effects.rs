//! Effects, with their stacking and interceptors.

use std::sync::Arc;

use super::abilities::{AbilityModifierDef, GrantDef};
use super::actions::HitDef;
use super::attributes::Operation;
use super::casts::CastRule;
use super::steps::{ProgramId, TriggerDef, Variable};
use super::time_scales::Rates;
use crate::base::events::Stage;
use crate::base::ids::{AttributeId, CooldownId, EffectId, TagId};
use crate::base::tags::TagQuery;
use crate::content::expr::Expr;

#[derive(Debug, Default)]
pub(crate) struct EffectDef {
    pub label: Arc<str>,
    pub seen_by: super::SeenBy,
    /// What it is, for immunities and cleanses.
    pub tags: Vec<TagId>,
    pub lifetime: Lifetime,
    pub period: Option<Period>,
    pub rates: Option<Box<Rates>>,
    /// Whether it takes no notice of its actor's time scale.
    pub is_real_time: bool,
    pub variables: Vec<Variable>,

    // While it lasts and is not inhibited.
    pub modifiers: Vec<ModifierDef>,
    pub ability_modifiers: Vec<AbilityModifierDef>,
    pub grants: Vec<TagId>,
    pub abilities: Vec<GrantDef>,
    pub looping_cues: Vec<TagId>,
    pub immune_to: Option<TagQuery>,
    /// Whether its actor is on its source's team.
    pub charms: bool,
    pub triggers: Vec<TriggerDef>,
    pub interceptors: Vec<InterceptorDef>,

    // When it executes: once if instant, else each period.
    pub changes: Vec<ModifierDef>,
    pub hits: Vec<HitDef>,
    pub executed_cues: Vec<TagId>,

    pub requires: Option<Expr>,
    pub chance: Option<Expr>,
    pub ongoing: Option<Expr>,
    pub remove_when: Option<Expr>,
    pub stacking: Option<Stacking>,
    pub removes: Option<TagQuery>,
    pub follow_ups: Vec<EffectId>,
    pub survives_death: bool,

    pub on_apply: Option<ProgramId>,
    pub on_period: Option<ProgramId>,
    pub on_expire: Option<ProgramId>,
    pub on_remove: Option<ProgramId>,
}

impl EffectDef {
    #[inline]
    pub fn is_lasting(&self) -> bool {
        !matches!(self.lifetime, Lifetime::Instant)
    }

    /// Whether hits, other effects or the numbers of abilities must be shown to it.
    #[inline]
    pub fn is_guard(&self) -> bool {
        !self.interceptors.is_empty()
            || self.immune_to.is_some()
            || !self.ability_modifiers.is_empty()
    }
}

#[derive(Debug, Default)]
#[repr(u8)]
pub(crate) enum Lifetime {
    #[default]
    Instant,
    Timed(Expr),
    Infinite,
}

#[derive(Debug)]
pub(crate) struct Period {
    pub seconds: Expr,
    pub at_once: bool,
    pub on_resume: Resume,
}

/// When an effect that was inhibited next ticks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Resume {
    KeepPhase,
    Reset,
    TickAndReset,
}

#[derive(Clone, Debug)]
pub(crate) struct ModifierDef {
    pub attribute: AttributeId,
    pub operation: Operation,
    pub magnitude: Expr,
    /// 0 for none. Within a group only the strongest counts.
    pub group: u16,
    /// False when the magnitude reads `stacks` itself.
    pub scales: bool,
}

#[derive(Debug)]
pub(crate) struct Stacking {
    pub by_source: bool,
    /// `u32::MAX` if there is none, or if it is scaled.
    pub limit: u32,
    /// A limit that is worked out for each application.
    pub scaled_limit: Option<Expr>,
    pub duration: Restack,
    pub one_at_a_time: bool,
    pub resets_period: bool,
    /// Whether a reset ticks, as the first application does if the period is `at_once`.
    pub tick_on_reset: bool,
    pub overflow_effects: Vec<EffectId>,
    pub overflow_denies: bool,
    pub overflow_clears: bool,
}

/// What another application does to the time left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Restack {
    Refresh,
    Keep,
    Extend,
    KeepLonger,
}

/// What an interceptor is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intercepted {
    Damage,
    Heal,
    Effect,
    Cast,
}

#[derive(Debug)]
pub(crate) struct InterceptorDef {
    pub what: Intercepted,
    /// Whether it sees what its actor deals, and not what it receives.
    pub is_outgoing: bool,
    pub stage: Stage,
    /// Hits on this attribute only. Without one, hits on the vital attribute.
    pub attribute: Option<AttributeId>,
    pub order: Option<Expr>,
    pub condition: Option<Expr>,
    pub bypassed_by: Vec<TagId>,
    /// The parts of a hit that it sees.
    pub parts: Option<TagQuery>,
    /// Whether it chooses among parts, or has a rule that changes them.
    pub needs_parts: bool,
    /// Whether it has an `order` or needs parts. A hit then asks one question, and not two.
    pub needs_care: bool,
    pub cooldown: Option<InternalCooldown>,
    pub rules: Vec<Rule>,
    pub then: Option<ProgramId>,
}

/// How often a trigger or an interceptor may fire.
#[derive(Debug)]
pub(crate) struct InternalCooldown {
    pub seconds: Expr,
    pub kept_in: CooldownStore,
}

/// What knows when an internal cooldown is next ready.
#[derive(Clone, Copy, Debug)]
pub(crate) enum CooldownStore {
    /// A variable of its effect, grant or spawn, which holds the time in flicks.
    Variable(u16),
    /// One of its actor's own cooldowns, which outlasts the effect.
    Group(CooldownId),
}

#[derive(Debug)]
#[repr(u8)]
pub(crate) enum Rule {
    /// The amount of a hit, or the duration of an effect.
    Amount(Expr),
    Scale(Expr),
    /// Pays for as much of the amount as it can, each point of the store stopping `ratio` of it.
    Absorb {
        store: Store,
        ratio: Expr,
    },
    Tag(TagId),
    Set(u16, Expr),
    /// To the interceptor's own actor, straight after the hit.
    Apply(EffectId, Vec<(u16, Expr)>),
    Cast(Box<CastRule>),
    /// Spends a stack of the interceptor's effect, straight after the hit.
    UseUp,
    Cancel,
    Parts(Box<PartRule>),
}

/// A rule that changes what kinds a hit is made of.
#[derive(Debug)]
pub(crate) enum PartRule {
    /// Takes off a tag and its descendants.
    Untag(TagId),
    Add {
        amount: Expr,
        tags: Vec<TagId>,
    },
    Convert {
        from: TagId,
        to: TagId,
        share: Expr,
        /// Whether the first kind loses nothing, so that the share is extra.
        keeps: bool,
    },
}

/// What an `Absorb` rule spends.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Store {
    /// Of the interceptor's effect.
    Variable(u16),
    /// Of the interceptor's actor.
    Attribute(AttributeId),
}
