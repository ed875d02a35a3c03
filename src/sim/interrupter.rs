//! Notes what is cutting abilities short, so that their ends can say so.

use super::Sim;
use crate::base::handles::{EffectHandle, GrantHandle, RunHandle};
use crate::base::ids::TagId;

/// It is looked into only if an ability does end.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Interrupter {
    /// The game, a tree or the player.
    #[default]
    Nobody,
    /// The rule of a tag that the actor has gained.
    Tag(TagId),
    /// A step, a montage or a dash of this run.
    Run(RunHandle),
    /// An ability that is starting.
    Grant(GrantHandle),
    /// An interceptor of this effect.
    Effect(EffectHandle),
}

impl Sim<'_> {
    /// Blames `interrupter` for the abilities that `cancel` ends.
    #[inline]
    pub fn blaming<T>(
        &mut self,
        interrupter: Interrupter,
        cancel: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.scratch.interrupter, interrupter);
        let result = cancel(self);
        self.scratch.interrupter = outer;
        result
    }
}
