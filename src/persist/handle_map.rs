//! From the handles of the fight that an actor left to those of the one that it entered.

use std::collections::BTreeMap;

use crate::base::handles::{EffectHandle, GrantHandle};

/// What an [imported](crate::Combat::import) actor's handles are now.
///
/// A handle means something only in the fight that gave it. In another it may find somebody else's
/// effect, so put each one that the game has kept through this. What did not arrive is not listed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HandleMap {
    pub(super) effects: BTreeMap<EffectHandle, EffectHandle>,
    pub(super) grants: BTreeMap<GrantHandle, GrantHandle>,
}

impl HandleMap {
    /// The new handle of one of its effects.
    pub fn effect(&self, old: EffectHandle) -> Option<EffectHandle> {
        self.effects.get(&old).copied()
    }

    /// The new handle of one of its abilities.
    pub fn grant(&self, old: GrantHandle) -> Option<GrantHandle> {
        self.grants.get(&old).copied()
    }

    /// Each effect's old handle, with its new one.
    pub fn effects(&self) -> impl ExactSizeIterator<Item = (EffectHandle, EffectHandle)> + '_ {
        self.effects.iter().map(|(&old, &new)| (old, new))
    }

    /// Each ability's old handle, with its new one.
    pub fn grants(&self) -> impl ExactSizeIterator<Item = (GrantHandle, GrantHandle)> + '_ {
        self.grants.iter().map(|(&old, &new)| (old, new))
    }

    /// Where this map and then `next` lead.
    pub(super) fn then(&self, next: &Self) -> Self {
        let effects = self
            .effects()
            .filter_map(|(old, between)| Some((old, next.effect(between)?)));
        let grants = self
            .grants()
            .filter_map(|(old, between)| Some((old, next.grant(between)?)));
        Self {
            effects: effects.collect(),
            grants: grants.collect(),
        }
    }
}
