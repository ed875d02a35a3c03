//! Abilities, with their costs and cooldowns.

use super::effects::ModifierDef;
use super::steps::{ProgramId, Topic, TriggerDef, Variable};
use crate::base::ids::{AbilityId, CooldownId, InputId, TagId};
use crate::base::time::Time;
use crate::content::expr::Expr;

#[derive(Debug, Default)]
pub(crate) struct AbilityDef {
    pub tags: Vec<TagId>,
    pub holds: Vec<TagId>,
    pub own: TagRequirements,
    pub instigator: TagRequirements,
    pub target: TagRequirements,
    pub blocks: Vec<TagId>,
    pub cancels: Vec<TagId>,
    pub condition: Option<Expr>,
    pub costs: Vec<ModifierDef>,
    pub cooldowns: Vec<CooldownDef>,
    /// False when its steps place the commit.
    pub commits_at_once: bool,
    pub instancing: Instancing,
    pub survives_death: bool,

    pub input: Option<InputId>,
    pub input_mode: InputMode,
    /// How long a refused press is remembered.
    pub buffer: Time,
    pub activates_on_grant: bool,
    pub activated_by: Vec<Topic>,
    pub runs_while: Option<TagId>,

    /// Variables that last as long as the grant.
    pub memory: Vec<Variable>,
    pub triggers: Vec<TriggerDef>,
    pub steps: ProgramId,
    pub on_end: Option<ProgramId>,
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
