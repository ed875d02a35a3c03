//! What an event's key is made from, beside its time and its actor.

use super::{EventKind, HitKind};
use crate::base::ids::{AttributeId, EffectId, Id};

/// The commonest kinds have constructors, so that their keys are known before their events are built.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Identity {
    /// An actor's events of one instant are counted within this.
    pub family: usize,
    /// Tells the event's kind and subject from others.
    pub what: u64,
}

impl Identity {
    pub const FAMILIES: usize = 8;

    #[inline(always)]
    fn new(family: usize, variant: u64, subject: usize) -> Self {
        let what = (family as u64) << 24 | variant << 16 | subject as u64;
        Self { family, what }
    }

    #[inline(always)]
    pub fn application(effect: EffectId) -> Self {
        Self::new(1, 0, effect.index())
    }

    #[inline(always)]
    pub fn removal(effect: EffectId) -> Self {
        Self::new(1, 5, effect.index())
    }

    #[inline(always)]
    pub fn change(attribute: AttributeId) -> Self {
        Self::new(2, 2, attribute.index())
    }

    #[inline(always)]
    pub fn hit(kind: HitKind, attribute: AttributeId) -> Self {
        Self::new(3, kind as u64, attribute.index())
    }
}

impl EventKind {
    #[inline(always)]
    pub(crate) fn identity(&self) -> Identity {
        let (family, variant, subject) = match self {
            Self::AbilityGranted { ability } => (0, 0, ability.index()),
            Self::AbilityRevoked { ability } => (0, 1, ability.index()),
            Self::AbilityActivated { ability, .. } => (0, 2, ability.index()),
            Self::AbilityCommitted { ability, .. } => (0, 3, ability.index()),
            Self::AbilityEnded { ability, .. } => (0, 4, ability.index()),
            Self::Targeted { .. } => (0, 5, 0),
            Self::CooldownReady { .. } => (0, 6, 0),
            Self::EffectApplied { effect, .. } => return Identity::application(*effect),
            Self::EffectStacked { effect, .. } => (1, 1, effect.index()),
            Self::EffectOverflowed { effect, .. } => (1, 2, effect.index()),
            Self::EffectInhibited { effect, .. } => (1, 3, effect.index()),
            Self::EffectResumed { effect, .. } => (1, 4, effect.index()),
            Self::EffectRemoved { effect, .. } => return Identity::removal(*effect),
            Self::TagAdded { tag } => (2, 0, tag.index()),
            Self::TagRemoved { tag } => (2, 1, tag.index()),
            Self::AttributeChanged { attribute, .. } => return Identity::change(*attribute),
            Self::Hit(hit) => return Identity::hit(hit.kind, hit.attribute),
            Self::Cue { tag, phase, .. } => (4, *phase as u64, tag.index()),
            Self::MontagePlayed { montage, .. } => (5, 0, montage.index()),
            Self::MontageEnded { montage, .. } => (5, 1, montage.index()),
            Self::Notify { montage, .. } => (5, 2, montage.index()),
            Self::WindowOpened { montage, .. } => (5, 3, montage.index()),
            Self::WindowClosed { montage, .. } => (5, 4, montage.index()),
            Self::Gameplay(event) => (6, 0, event.tag.index()),
            Self::Spawned { template, .. } => (6, 1, template.index()),
            Self::Despawned { template, .. } => (6, 2, template.index()),
            Self::Depleted { .. } => (6, 3, 0),
            Self::Died { .. } => (6, 4, 0),
            Self::Revived { .. } => (6, 5, 0),
            Self::Impact { .. } => (6, 6, 0),
            Self::MoveEnded { .. } => (6, 7, 0),
            // These change nothing, so they must not shift the keys of events that do.
            Self::AbilityRefused { ability, .. } => (7, 0, ability.index()),
            Self::EffectRefused { effect, .. } => (7, 1, effect.index()),
            Self::NodeEntered { node, .. } => (7, 2, usize::from(*node)),
            Self::NodeExited { node, .. } => (7, 3, usize::from(*node)),
            Self::Fault(_) => (7, 4, 0),
        };
        Identity::new(family, variant, subject)
    }
}
