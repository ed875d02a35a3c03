//! What a [`View`](super::View) reports.

use glam::Vec3;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::base::events::Figure;
use crate::base::handles::{CueHandle, EffectHandle, GrantHandle, RunHandle};
use crate::base::ids::{AbilityId, EffectId, InputId, MontageId, TagId};
use crate::base::target_data::TargetData;
use crate::base::time::Time;
use crate::content::Operation;

/// An attribute, and how its value comes about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AttributeInfo {
    /// Before lasting modifiers.
    pub base: f64,
    /// After them, and within the bounds.
    pub current: f64,
    /// The lower bound, if it has one.
    pub min: Option<f64>,
    /// The upper bound, if it has one.
    pub max: Option<f64>,
    /// Its lasting modifiers, oldest first.
    pub modifiers: Vec<Contribution>,
}

/// One lasting modifier of an attribute, or of a number of an ability.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contribution {
    /// The definition of its effect.
    pub effect: EffectId,
    /// Its effect.
    pub handle: EffectHandle,
    /// Who applied that.
    pub source: Option<Entity>,
    /// What it does.
    pub operation: Operation,
    /// By how much, with its stacks counted.
    pub magnitude: f64,
    /// False when a stronger one of its group, or an override, hides it.
    pub is_counted: bool,
}

/// An ability's cooldown and charges.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CooldownInfo {
    /// Until the next charge comes back. It is zero when none is missing.
    pub left: Time,
    /// How long a charge takes.
    pub total: Time,
    /// How many it has.
    pub charges: u32,
    /// How many it can have.
    pub max_charges: u32,
}

/// An ability that an actor has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GrantInfo {
    /// For revoking it.
    pub handle: GrantHandle,
    /// Its definition.
    pub ability: AbilityId,
    /// Its level.
    pub level: f64,
    /// The input that activates it.
    pub input: Option<InputId>,
    /// The effect that gave it, and will take it back.
    pub granted_by: Option<EffectHandle>,
}

/// An ability that is running.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ActivationInfo {
    /// For cancelling it.
    pub handle: RunHandle,
    /// Its definition.
    pub ability: AbilityId,
    /// Since it began.
    pub elapsed: Time,
    /// How far it is, from 0 to 1, through its outermost timed scope, montage section or wait.
    /// [`View::cast_bar`](super::View::cast_bar) covers a whole channel.
    pub progress: Option<f64>,
    /// Whether it has paid.
    pub is_committed: bool,
}

/// The montage that an actor is playing, for a renderer to follow.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MontageInfo<'a> {
    /// Its definition.
    pub montage: MontageId,
    /// The section's name.
    pub section: &'a str,
    /// How far into the section it is, at a rate of 1.
    pub position: Time,
    /// The section's length, at a rate of 1.
    pub length: Time,
    /// How fast it plays.
    pub rate: f64,
    /// The names of the windows that are open.
    pub windows: Vec<&'a str>,
}

/// A lasting effect on an actor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EffectInfo {
    /// For removing it.
    pub handle: EffectHandle,
    /// Its definition.
    pub effect: EffectId,
    /// Who applied it, who may since have been despawned.
    pub source: Option<Entity>,
    /// Its stacks.
    pub stacks: u32,
    /// Its level.
    pub level: f64,
    /// Until it ends, or `None` if it never does.
    pub left: Option<Time>,
    /// How long its last application was for, or `None` if for ever.
    pub duration: Option<Time>,
    /// Whether its ongoing requirement fails.
    pub is_inhibited: bool,
}

/// A looping cue that is playing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CueInfo {
    /// As in its events.
    pub handle: CueHandle,
    /// What to play.
    pub tag: TagId,
    /// What it is on.
    pub actor: Option<Entity>,
    /// Where it began, if it has a place of its own.
    pub position: Option<Vec3>,
    /// Since it began.
    pub elapsed: Time,
}

/// Where a target actor is aiming.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reticle {
    /// The ability that aims.
    pub ability: Option<AbilityId>,
    /// The point aimed at.
    pub position: Vec3,
    /// The area, if it has one.
    pub figure: Option<Figure>,
    /// Whether a confirm would be taken.
    pub is_valid: bool,
    /// What a confirm would give.
    pub targets: TargetData,
}

/// How much of everything a fight holds, for finding leaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Census {
    /// Living and dead.
    pub actors: usize,
    /// In flight or at rest.
    pub projectiles: usize,
    /// Zones.
    pub zones: usize,
    /// Despawned actors, kept while something refers to them and until the next sweep.
    pub ghosts: usize,
    /// Lasting effects.
    pub effects: usize,
    /// Granted abilities.
    pub grants: usize,
    /// Running abilities, triggers and hooks.
    pub runs: usize,
    /// Steps that wait.
    pub tasks: usize,
    /// Target actors that are aiming.
    pub target_actors: usize,
    /// Looping cues.
    pub cues: usize,
    /// Deadlines, with those that are no longer expected and not yet purged.
    pub deadlines: usize,
}
