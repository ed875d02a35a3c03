//! Compiled content: immutable, validated, and addressed by integer ids.

mod abilities;
mod ability_steps;
mod actions;
mod ai;
mod attributes;
mod body_rules;
mod body_steps;
mod casts;
mod effects;
mod height;
mod montages;
mod seen_by;
mod shown;
mod sizes;
mod steps;
mod table;
mod targeting;
mod tasks;
mod templates;
mod time_scales;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use abilities::*;
pub(crate) use ability_steps::*;
pub(crate) use actions::*;
pub(crate) use ai::*;
pub use attributes::Operation;
pub(crate) use attributes::{AttributeDef, Curve, MaxChange};
pub(crate) use body_rules::BodyRules;
pub(crate) use body_steps::*;
pub(crate) use casts::*;
pub(crate) use effects::*;
pub(crate) use height::*;
pub(crate) use montages::*;
pub use seen_by::SeenBy;
pub(crate) use shown::*;
pub(crate) use steps::*;
pub(crate) use table::*;
pub use targeting::Attitude;
pub(crate) use targeting::{Attitudes, Filter, Finds, Order, Selector, SelectorShape, TeamDef};
pub(crate) use tasks::*;
pub(crate) use templates::*;
pub use time_scales::Pace;
pub(crate) use time_scales::{Rates, TimeScaleDef};

use super::registry::Registry;
use crate::base::ids::{
    AbilityId, AttributeId, CooldownId, CurveId, EffectId, InputId, KeyId, MontageId, TagId,
    TallyId, TeamId, TemplateId,
};
use crate::base::names::same_name;
use crate::base::tags::TagTree;
use crate::content::expr::{Formula, Type, ValueName};
use crate::content::files::DataTable;

/// By each old name, with its accents composed, the variable's name now.
pub(crate) type RenamedVariables = BTreeMap<String, String>;

#[derive(Debug, Default)]
pub(crate) struct Defs {
    pub tags: Table<TagId, TagDef>,
    pub tag_tree: TagTree,
    /// Old name to the name at the end of its chain, as spelled in content.
    pub redirects: BTreeMap<String, String>,
    /// By the label of the ability, effect or spawn that has them.
    pub renamed_variables: BTreeMap<Arc<str>, RenamedVariables>,
    /// The old and the new name of each hidden variable that carries a renamed value.
    pub renamed_values: Vec<(String, String)>,
    pub builtin: BuiltinTags,
    /// Each comes after every attribute that it reads.
    pub attributes: Table<AttributeId, AttributeDef>,
    pub vital: Option<AttributeId>,
    pub curves: Table<CurveId, Curve>,
    /// Constants too, by `lookup_key`. They are kept for the expressions that a game compiles later.
    pub formulas: BTreeMap<String, Arc<Formula>>,
    /// Data tables, likewise. One that could not be read is `None`.
    pub tables: BTreeMap<String, Option<Arc<DataTable>>>,
    pub inputs: Table<InputId, ()>,
    pub teams: Table<TeamId, TeamDef>,
    pub keys: Table<KeyId, Type>,
    pub tallies: Table<TallyId, ()>,
    pub cooldowns: Table<CooldownId, ()>,
    pub effects: Table<EffectId, EffectDef>,
    pub abilities: Table<AbilityId, AbilityDef>,
    /// Every name in the `values` of abilities, by `lookup_key`.
    pub value_names: BTreeMap<String, ValueName>,
    /// Whether any expression calls `ability_tagged`.
    pub asks_ability_tags: bool,
    /// Whether any montage has some.
    pub has_root_motion: bool,
    /// Whether anything listens for casts, payments or interruptions, or intercepts casts.
    pub watches_casts: bool,
    pub montages: Table<MontageId, MontageDef>,
    pub templates: Table<TemplateId, TemplateDef>,
    pub tag_rules: Vec<TagRule>,
    pub bodies: BodyRules,
    pub programs: Vec<Program>,
    pub ai: AiDefs,
    pub shown: Shown,
    pub registry: Registry,
    /// Of what the files say, not of how they are laid out.
    pub hash: u64,
}

impl Defs {
    /// What the game means by the name of a variable or a value, which may be an old one.
    /// `owner` is the label of its ability, effect or spawn.
    pub fn present_name<'a>(&'a self, owner: &str, name: &'a str) -> &'a str {
        let mut renames = self.renamed_variables.get(owner).into_iter().flatten();
        let renamed = renames.find(|(old, _)| same_name(old, name));
        renamed.map_or(name, |(_, new)| new)
    }

    /// The label that an ability's variables and faults are known by.
    pub fn ability_label(&self, ability: AbilityId) -> &Arc<str> {
        &self.program(self.abilities[ability].steps).label
    }

    /// Whether any effect changes the pace of time.
    pub fn has_rates(&self) -> bool {
        self.effects
            .iter()
            .any(|(_, effect)| effect.rates.is_some())
    }

    #[inline]
    pub fn program(&self, id: ProgramId) -> &Program {
        &self.programs[id.0 as usize]
    }

    /// What an event remembers of the ability behind it. That is nothing unless the content asks,
    /// so that the saves and checksums of other content stay as they were.
    #[inline(always)]
    pub fn remembered(&self, ability: Option<AbilityId>) -> Option<AbilityId> {
        ability.filter(|_| self.asks_ability_tags)
    }
}

#[derive(Debug, Default)]
pub(crate) struct TagDef {
    /// False for a parent that is only implied, and for a built-in tag that no file lists.
    pub is_declared: bool,
    /// Whether a [`TagRule`] is about it.
    pub has_rule: bool,
    pub seen_by: SeenBy,
    /// Whether it, or any tag beneath it, is seen only by the server.
    pub covers_secret: bool,
}

/// What owning a tag does to an actor.
#[derive(Debug)]
pub(crate) struct TagRule {
    pub tag: TagId,
    /// Abilities with these tags cannot start.
    pub blocks: Vec<TagId>,
    /// Abilities with these tags end when the tag is gained.
    pub cancels: Vec<TagId>,
    /// It stops walking and turning.
    pub immobile: bool,
    /// Only steps walk and turn it: its steering, its tree and the game do not.
    pub uncontrolled: bool,
}

macro_rules! builtin_tags {
    ($($field:ident $name:literal,)*) => {
        /// The tags that the crate itself gives and sends.
        #[derive(Debug)]
        pub(crate) struct BuiltinTags {
            $(pub $field: TagId,)*
        }

        impl BuiltinTags {
            pub const NAMES: &[&str] = &[$($name),*];

            pub fn new(find: impl Fn(&str) -> TagId) -> Self {
                Self { $($field: find($name),)* }
            }
        }
    };
}

builtin_tags! {
    dead "State.Dead",
    damaged "Combat.Damaged",
    dealt "Combat.Dealt",
    healed "Combat.Healed",
    gave_healing "Combat.GaveHealing",
    avoided "Combat.Avoided",
    missed "Combat.Missed",
    depleted "Combat.Depleted",
    died "Combat.Died",
    killed "Combat.Killed",
    revived "Combat.Revived",
    seen "Sense.Seen",
    lost "Sense.Lost",
    forgotten "Sense.Forgotten",
    heard "Sense.Heard",
    hurt "Sense.Hurt",
}

impl Default for BuiltinTags {
    fn default() -> Self {
        Self::new(|_| crate::base::ids::Id::from_index(0))
    }
}

/// How faults name a definition: ``effect `poison` ``.
pub(crate) fn label(kind: &str, name: &str) -> Arc<str> {
    format!("{kind} `{name}`").into()
}
