//! Abilities, with their costs and cooldowns.

use std::sync::Arc;

use super::attributes::Operation;
use super::casts::CastTarget;
use super::effects::ModifierDef;
use super::steps::{ProgramId, Topic, TriggerDef, Variable};
use crate::base::ids::{AbilityId, AttributeId, CooldownId, InputId, TagId};
use crate::base::tags::{TagQuery, TagTree};
use crate::base::time::Time;
use crate::content::expr::{Expr, ValueName};

#[derive(Debug, Default)]
pub(crate) struct AbilityDef {
    pub tags: Vec<TagId>,
    pub holds: Vec<TagId>,
    pub own: TagRequirements,
    pub instigator: TagRequirements,
    pub target: TagRequirements,
    pub cast_target: Option<Box<CastTarget>>,
    pub blocks: Vec<TagId>,
    pub cancels: Vec<TagId>,
    pub condition: Option<Expr>,
    /// A `when` that is a map: each condition, after the reason that is given if it fails.
    pub reasoned_conditions: Vec<(TagId, Expr)>,
    pub costs: Vec<ModifierDef>,
    /// Whether any effect of the content could modify its costs.
    pub has_modifiable_cost: bool,
    pub cooldowns: Vec<CooldownDef>,
    /// False when its steps place the commit.
    pub commits_at_once: bool,
    pub instancing: Instancing,
    pub survives_death: bool,
    /// Whether a client leaves it to the server to start.
    pub awaits_server: bool,
    /// Who is told that it is running.
    #[cfg_attr(not(feature = "net"), allow(dead_code))]
    pub seen_by: super::SeenBy,
    /// Whether its waits and montages take no notice of its actor's time scale.
    pub is_real_time: bool,

    pub input: Option<InputId>,
    pub input_mode: InputMode,
    /// How long a refused press is remembered.
    pub buffer: Time,
    pub activates_on_grant: bool,
    pub activated_by: Vec<Topic>,
    pub runs_while: Option<TagId>,

    pub values: Vec<ValueDef>,
    /// Variables that last as long as the grant.
    pub memory: Vec<Variable>,
    pub triggers: Vec<TriggerDef>,
    pub steps: ProgramId,
    pub on_end: Option<ProgramId>,
}

impl AbilityDef {
    /// Every condition of its `when`.
    pub fn conditions(&self) -> impl Iterator<Item = &Expr> {
        let reasoned = self.reasoned_conditions.iter();
        self.condition
            .iter()
            .chain(reasoned.map(|(_, condition)| condition))
    }
}

/// One of an ability's named values.
#[derive(Debug)]
pub(crate) struct ValueDef {
    pub id: ValueName,
    pub name: Arc<str>,
    /// It reads earlier values as local variables.
    pub base: Expr,
    /// A bit for each earlier value that it reads, directly or through another.
    pub reads: u32,
}

/// How an effect changes a number of its actor's abilities.
#[derive(Debug)]
pub(crate) struct AbilityModifierDef {
    pub what: AbilityNumber,
    /// Without one, it is for all abilities.
    pub abilities: Option<TagQuery>,
    pub operation: Operation,
    pub magnitude: Expr,
    /// 0 for none. Within a group only the strongest counts.
    pub group: u16,
    /// False when the magnitude reads `stacks` itself.
    pub scales: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum AbilityNumber {
    Value(ValueName),
    /// Without an attribute, each that it costs.
    Cost(Option<AttributeId>),
    Cooldown,
}

impl AbilityModifierDef {
    /// Whether it changes `number` of an ability that has `tags`.
    pub fn applies(&self, tree: &TagTree, tags: &[TagId], number: AbilityNumber) -> bool {
        let is_same_number = match (self.what, number) {
            (AbilityNumber::Cost(None), AbilityNumber::Cost(_)) => true,
            (own, _) => own == number,
        };
        let query = self.abilities.as_ref();
        is_same_number && query.is_none_or(|query| query.matches_lists(tree, &[tags]))
    }
}

#[derive(Debug, Default)]
pub(crate) struct TagRequirements {
    pub required: Vec<TagId>,
    pub blocked: Vec<TagId>,
}

#[derive(Debug)]
pub(crate) struct CooldownDef {
    pub id: CooldownId,
    pub seconds: Expr,
    pub charges: Expr,
    pub starts_at_end: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Instancing {
    #[default]
    One,
    Restart,
    PerExecution,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum InputMode {
    #[default]
    Press,
    WhileHeld,
    Toggle,
}

/// An ability as an actor or an effect gives it.
#[derive(Clone, Debug)]
pub(crate) struct GrantDef {
    pub ability: AbilityId,
    /// Without one, the giver's level.
    pub level: Option<Expr>,
    pub input: Option<InputId>,
    pub on_remove: Revocation,
}

/// What becomes of an ability when it is taken away.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Revocation {
    #[default]
    Cancel,
    Finish,
    Keep,
}
