//! An exported actor as plain data with names, for any self-describing format.
//!
//! **The names of the fields here are a format** that games keep for years. A field is only ever
//! added, with a default that means what an older record meant.

mod from_stored;
mod maps;
mod strict;
mod to_stored;
mod values;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use values::{ExportedTarget, ExportedValue};

use crate::base::handles::{EffectHandle, GrantHandle};
use crate::base::whole;

/// The version that is written, and the newest that is read.
const VERSION: u32 = 1;

/// What a record calls its own actor, where it names one.
const SELF: &str = "self";

/// One actor, by names, to keep in a database, inspect and migrate. [`Combat::export_readable`](crate::Combat::export_readable) makes one.
///
/// It works with any serde format that names its fields, such as JSON and RON. What is at its default
/// is left out, and an unknown or repeated field is an error. Times are seconds, counted from the export.
/// Where it names an actor, that is `"self"` or the `id` of one of its [`others`](Self::others).
///
/// ```
/// use hecs_gas::persist::ExportedActor;
/// use hecs_gas::{Content, Pose, Simulation};
///
/// let content = Content::from_ron(r#"(attributes: { "gold": 0 }, actors: { "rogue": () })"#)?;
/// let json = r#"{ "version": 1, "template": "rogue", "attributes": { "gold": { "base": 120 } } }"#;
/// let rogue: ExportedActor = serde_json::from_str(json)?;
///
/// let mut sim = Simulation::new(content.clone(), ());
/// let rogue = sim.combat.import_readable(&mut sim.world, &mut sim.scene, &rogue, Pose::default())?;
/// assert_eq!(sim.view().attribute(rogue.entity, content.attribute("gold")?), Some(120.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ExportedActor {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    /// The [hash](crate::Content::hash) of the content that it was exported under, as 16 hex digits.
    ///
    /// Under other content, what does not fit is ended and listed. Under the same, or with no hash,
    /// only an edit can have caused that, and it is an error.
    #[serde(default, skip_serializing_if = "is_default")]
    pub content: Option<String>,
    /// The name of its definition.
    pub template: String,
    /// Its level. The default is 1.
    #[serde(default = "one")]
    pub level: f64,
    /// Its own team, whatever charms it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub team: Option<String>,
    /// Whether it is dead. To revive it, leave this and raise the base of its vital attribute.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_dead: bool,
    /// The actor that spawned it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub owner: Option<String>,
    /// Seconds since it was spawned.
    #[serde(default, skip_serializing_if = "is_default")]
    pub age: f64,
    /// Seconds left of its lifetime or its corpse.
    #[serde(default, skip_serializing_if = "is_default")]
    pub left: Option<f64>,
    /// Those that are not listed start afresh.
    #[serde(default, skip_serializing_if = "is_default", with = "maps")]
    pub attributes: BTreeMap<String, ExportedAttribute>,
    /// The tags that the game added, once for each count.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
    /// Its definition's `params` and `vars`.
    #[serde(default, skip_serializing_if = "is_default", with = "maps")]
    pub variables: BTreeMap<String, ExportedValue>,
    /// The keys that are set.
    #[serde(default, skip_serializing_if = "is_default", with = "maps")]
    pub blackboard: BTreeMap<String, ExportedValue>,
    /// By tally, the number that it keeps about itself.
    #[serde(default, skip_serializing_if = "is_default", with = "maps")]
    pub tallies: BTreeMap<String, f64>,
    /// Oldest first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub effects: Vec<ExportedEffect>,
    /// Oldest first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub abilities: Vec<ExportedAbility>,
    /// Those that are missing a charge.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cooldowns: Vec<ExportedCooldown>,
    /// The abilities that were running. Those that start by themselves start again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub running: Vec<String>,
    /// The other actors that it names, frozen as they were.
    #[serde(default, skip_serializing_if = "is_default")]
    pub others: Vec<ExportedOther>,
    /// Without it, the actor gains whatever its definition gives and it lacks.
    #[serde(default, skip_serializing_if = "is_default")]
    baseline: Option<Baseline>,
    #[serde(default, skip_serializing_if = "is_default")]
    left_behind: LeftBehind,
}

/// Its ties to those who stayed in its fight, for an import to list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LeftBehind {
    /// Whether something was carrying it.
    #[serde(skip_serializing_if = "is_default")]
    attachment: bool,
    /// Those in which it kept a number about anybody else.
    #[serde(skip_serializing_if = "is_default")]
    tallies: Vec<String>,
}

/// What content gave the actor at the export, against which a patch is measured.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Baseline {
    /// Its definition's, so that a patch can add to them and take away.
    #[serde(skip_serializing_if = "is_default")]
    abilities: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    effects: Vec<String>,
    /// All that it owned, once for each count, so that triggers hear what has changed.
    #[serde(skip_serializing_if = "is_default")]
    tags: Vec<String>,
}

/// One attribute of an [`ExportedActor`]. Only the base is the actor's own, and is for editing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ExportedAttribute {
    /// What modifiers start from.
    pub base: f64,
    /// Its current value at the export. An import works it out again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: Option<f64>,
    /// Its maximum at the export, from which a pool follows a new one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max: Option<f64>,
    /// What its definition started it at, if nothing had moved it. While the base equals this, it takes a patch's new start.
    #[serde(default, skip_serializing_if = "is_default")]
    pub start: Option<f64>,
    /// Whether its definition may have derived the base, which an import then works out again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_derived: bool,
}

/// A lasting effect on an [`ExportedActor`]. Its modifiers and tags come from the content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ExportedEffect {
    /// The name of its definition.
    pub name: String,
    /// Its handle in the fight that it left, which [`Imported::handles`](super::Imported::handles) maps to the new one.
    #[serde(default, skip_serializing_if = "is_default", with = "maps::handle")]
    pub handle: Option<EffectHandle>,
    /// The default is 1.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    #[serde(deserialize_with = "whole::deserialize")]
    pub stacks: u32,
    /// The default is 1.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub level: f64,
    /// Its `params` and `vars`. Names in brackets, such as `(snapshot)`, are the crate's own.
    #[serde(default, skip_serializing_if = "is_default", with = "maps")]
    pub variables: BTreeMap<String, ExportedValue>,
    /// The tags that the game added to its definition's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
    /// The actor that applied it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: Option<String>,
    /// The ability that applied it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub from_ability: Option<String>,
    /// Seconds since it was applied.
    #[serde(default, skip_serializing_if = "is_default")]
    pub age: f64,
    /// Seconds until it ends. With none, it is infinite.
    #[serde(default, skip_serializing_if = "is_default")]
    pub left: Option<f64>,
    /// Its whole duration. The default is what is left.
    #[serde(default, skip_serializing_if = "is_default")]
    pub duration: Option<f64>,
    /// Seconds between ticks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub period: Option<f64>,
    /// Seconds until the next tick. The default is a whole period.
    #[serde(default, skip_serializing_if = "is_default")]
    pub until_period: Option<f64>,
    /// Whether its `ongoing` condition was failing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_inhibited: bool,
    /// Whether a stack that had just run out still had its last tick due.
    #[serde(default, skip_serializing_if = "is_default")]
    has_parting_stack: bool,
    /// Of its definition, where `left` says otherwise, as when the game gave it a duration.
    #[serde(default, skip_serializing_if = "is_default")]
    is_infinite: Option<bool>,
    /// Of its definition, where `period` says otherwise.
    #[serde(default, skip_serializing_if = "is_default")]
    is_periodic: Option<bool>,
}

/// An ability that an [`ExportedActor`] has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ExportedAbility {
    /// The name of its definition.
    pub name: String,
    /// Its handle in the fight that it left, which [`Imported::handles`](super::Imported::handles) maps to the new one.
    #[serde(default, skip_serializing_if = "is_default", with = "maps::handle")]
    pub handle: Option<GrantHandle>,
    /// The default is 1.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub level: f64,
    /// The input that the game bound it to, or `""` for none. Left out, it is the content's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub input: Option<String>,
    /// Its `memory`.
    #[serde(default, skip_serializing_if = "is_default", with = "maps")]
    pub memory: BTreeMap<String, ExportedValue>,
    /// The `handle` of the effect that gave it, and with which it goes.
    #[serde(default, skip_serializing_if = "is_default", with = "maps::handle")]
    pub given_by: Option<EffectHandle>,
    /// Its place among that effect's `abilities`.
    #[serde(default, skip_serializing_if = "is_default")]
    #[serde(deserialize_with = "whole::deserialize")]
    gift: u16,
}

/// A running cooldown of an [`ExportedActor`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ExportedCooldown {
    /// Its ability's name, or its group's.
    pub name: String,
    /// Seconds until the next charge comes back.
    pub left: f64,
    /// Seconds for each charge.
    pub length: f64,
    /// How many charges are missing. The default is 1.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    #[serde(deserialize_with = "whole::deserialize")]
    pub missing: u32,
}

/// Another actor that an [`ExportedActor`] names, such as the source of a poison.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ExportedOther {
    /// What the record calls it.
    pub id: String,
    /// The name of its definition.
    pub template: String,
    /// The default is 1.
    #[serde(default = "one")]
    pub level: f64,
    /// Its team.
    #[serde(default, skip_serializing_if = "is_default")]
    pub team: Option<String>,
    /// They stay as they are here.
    #[serde(default, skip_serializing_if = "is_default", with = "maps")]
    pub attributes: BTreeMap<String, ExportedAttribute>,
    /// The keys that are set.
    #[serde(default, skip_serializing_if = "is_default", with = "maps")]
    pub blackboard: BTreeMap<String, ExportedValue>,
}

impl ExportedAttribute {
    /// An attribute at this base, for a migration to add.
    pub fn new(base: f64) -> Self {
        Self {
            base,
            value: None,
            max: None,
            start: None,
            is_derived: false,
        }
    }
}

impl ExportedEffect {
    /// One stack at level 1, from nobody and with no end, for a migration to add.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            handle: None,
            stacks: 1,
            level: 1.0,
            variables: BTreeMap::new(),
            tags: Vec::new(),
            source: None,
            from_ability: None,
            age: 0.0,
            left: None,
            duration: None,
            period: None,
            until_period: None,
            is_inhibited: false,
            has_parting_stack: false,
            is_infinite: None,
            is_periodic: None,
        }
    }
}

impl ExportedAbility {
    /// At level 1, on the content's input, for a migration to add.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            handle: None,
            level: 1.0,
            input: None,
            memory: BTreeMap::new(),
            given_by: None,
            gift: 0,
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn one<T: From<u8>>() -> T {
    T::from(1)
}

fn is_one<T: From<u8> + PartialEq>(value: &T) -> bool {
    *value == one()
}

/// It is written first, so that a newer record is refused for that, and not for a field that it has gained.
fn known_version<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match whole::deserialize(deserializer)? {
        version @ 1..=VERSION => Ok(version),
        version => Err(serde::de::Error::custom(format_args!(
            "the actor is in version {version} of the readable form, and this release reads versions 1 to {VERSION}"
        ))),
    }
}
