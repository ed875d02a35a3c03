//! An actor's interceptors, immunities and ability modifiers, listed so that a hit or a cast need not search its effects.

use super::HeaderFlags;
use crate::base::handles::EffectHandle;
use crate::base::ids::{AttributeId, EffectId, Id};
use crate::content::{Defs, Intercepted};

/// One interceptor, the immunity, or all the ability modifiers of an active effect.
/// Guards sort by the age of their effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Guard {
    pub effect: EffectHandle,
    pub def: EffectId,
    /// Which of the effect's interceptors it is.
    pub index: u16,
    pub kind: GuardKind,
}

/// What a guard is shown, packed so that one comparison tells whether it applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct GuardKind(u32);

impl GuardKind {
    pub const IMMUNITY: Self = Self(u32::MAX);
    pub const ABILITY_MODIFIERS: Self = Self(u32::MAX - 1);

    const OUTGOING: u32 = 1 << 16;
    const WHAT_SHIFT: u32 = 17;

    /// A hit has an attribute, and an application has none.
    #[inline]
    pub fn new(what: Intercepted, is_outgoing: bool, attribute: Option<AttributeId>) -> Self {
        let attribute = attribute.map_or(u16::MAX.into(), |id| id.index() as u32);
        let direction = if is_outgoing { Self::OUTGOING } else { 0 };
        Self((what as u32) << Self::WHAT_SHIFT | direction | attribute)
    }

    /// The flag of those who may have such a guard.
    #[inline(always)]
    pub fn flag(self) -> HeaderFlags {
        if self == Self::IMMUNITY || self.0 >> Self::WHAT_SHIFT == Intercepted::Effect as u32 {
            HeaderFlags::GUARDS_EFFECTS
        } else if self == Self::ABILITY_MODIFIERS {
            HeaderFlags::MODIFIES_ABILITIES
        } else if self.0 & Self::OUTGOING != 0 {
            HeaderFlags::GUARDS_HITS_DEALT
        } else {
            HeaderFlags::GUARDS_HITS_TAKEN
        }
    }
}

impl Guard {
    /// Those that an effect gives while it is active, in order.
    pub fn all_of(defs: &Defs, effect: EffectHandle, def: EffectId) -> impl Iterator<Item = Self> {
        let interceptors = defs.effects[def].interceptors.iter().map(|interceptor| {
            let attribute = match interceptor.what {
                Intercepted::Effect | Intercepted::Cast => None,
                Intercepted::Damage | Intercepted::Heal => interceptor.attribute.or(defs.vital),
            };
            GuardKind::new(interceptor.what, interceptor.is_outgoing, attribute)
        });
        let immunity = defs.effects[def].immune_to.as_ref();
        let modifiers = defs.effects[def].ability_modifiers.first();
        let kinds = interceptors
            .chain(immunity.map(|_| GuardKind::IMMUNITY))
            .chain(modifiers.map(|_| GuardKind::ABILITY_MODIFIERS));
        (0..).zip(kinds).map(move |(index, kind)| Self {
            effect,
            def,
            index,
            kind,
        })
    }
}
