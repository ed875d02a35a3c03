//! The public enum of events, which is made from [the list](super::list).

use std::sync::Arc;

use glam::Vec3;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use super::hit::HitReport;
use super::identity::Identity;
use super::interruption::Interruption;
use super::list::with_events;
use super::move_failure::MoveFailure;
use super::reasons::{DespawnReason, EffectRefusal, EndReason, Fault, Refusal, RemovalReason};
use super::shared_text;
use crate::base::handles::{CueHandle, EffectHandle, RunHandle};
use crate::base::ids::{
    AbilityId, AttributeId, EffectId, Id, MontageId, TagId, TemplateId, TreeId,
};
use crate::base::tags::TagList;
use crate::base::target_data::TargetData;

macro_rules! declare_events {
    ($(
        $(#[doc = $doc:literal])+
        #[log = $name:literal, key = ($family:ident, $variant:expr, $subject:expr)]
        $event:ident
        $({ $($(#[$how:meta])? $field:ident: $of:ty $(=> $logged_as:ident)?),* $(,)? })?
        $(($whole:ident: $whole_of:ty))?,
    )*) => {
        /// What an [`Event`](super::Event) says. Variants may gain fields, so match them with `..`.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "each variant's own line explains its fields")]
        // With a narrower tag, moving an event copies it at an odd offset, and reading it then stalls.
        #[repr(u64)]
        pub enum EventKind {$(
            $(#[doc = $doc])+
            // A variant with named fields is `non_exhaustive`. The repetition needs them mentioned.
            $(#[non_exhaustive] #[cfg_attr(false, doc = stringify!($($field)*))])?
            $event $({ $($(#[$how])? $field: $of),* })? $(($whole_of))?,
        )*}

        impl EventKind {
            /// Where the variant is known, this folds to a constant and the subject.
            #[inline(always)]
            #[allow(unused_variables, reason = "a key is made from few of the fields")]
            pub(crate) fn identity(&self) -> Identity {
                match self {$(
                    Self::$event $({ $($field),* })? $(($whole))? => {
                        Identity::new(Identity::$family, $variant, $subject)
                    }
                )*}
            }
        }
    };
}

with_events!(declare_events);

/// What a cue event asks of the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
