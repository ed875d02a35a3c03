//! The steps that act on effects which are already there.

use crate::content::Choice;
use crate::events::RemovalReason;
use crate::expr::{Expr, Value};
use crate::handles::{EffectHandle, RunHandle, ThingId};
use crate::sim::{Look, Sim};
use crate::state::{ActiveEffect, Run};
use crate::time::Time;

impl Sim<'_> {
    /// Chooses first and acts afterwards, so that nothing which `act` adds is chosen.
    fn for_chosen(
        &mut self,
        run: RunHandle,
        (actor, who): (ThingId, &Expr),
        choice: &Choice,
        qualifies: impl Fn(Look<'_>, EffectHandle, &ActiveEffect) -> bool,
        mut act: impl FnMut(&mut Self, EffectHandle),
    ) -> Option<()> {
        let &Run { host, source, .. } = self.state.runs.get(run)?;
        let (eval, mut chosen) = (
            self.at(run).acting_on(actor, who),
            self.scratch.chosen.take(),
        );
        let counts = |handle, effect: &ActiveEffect| {
            choice.matches(self.defs, (host, source), handle, effect)
                && qualifies(self.look(), handle, effect)
        };
        eval.choose_effects(self.effects_at_death(actor), choice, counts, &mut chosen);
        for &(_, effect) in &chosen {
            if self.spend(1) {
                act(self, effect);
            }
        }
        self.scratch.chosen.give(chosen);
        Some(())
    }

    pub(super) fn remove_step(
        &mut self,
        run: RunHandle,
        from: (ThingId, &Expr),
        choice: &Choice,
        stacks: u32,
    ) -> Option<()> {
        let remove = |sim: &mut Self, effect| _ = sim.remove_stacks(effect, stacks);
        if !choice.is_plain() {
            return self.for_chosen(run, from, choice, |_, _, it| it.status.is_on(), remove);
        }
        let (defs, &Run { host, source, .. }) = (self.defs, self.state.runs.get(run)?);
        let matches = |handle, it: &ActiveEffect| choice.matches(defs, (host, source), handle, it);
        self.for_effects(from.0, matches, remove);
        Some(())
    }

    pub(super) fn adjust_duration_step(
        &mut self,
        run: RunHandle,
        on: (ThingId, &Expr),
        choice: &Choice,
        seconds: &Expr,
    ) -> Option<()> {
        let seconds = self.at(run).acting_on(on.0, on.1).number(seconds)?;
        self.for_chosen(
            run,
            on,
            choice,
            |_, _, effect| effect.status.is_on() && effect.ends < Time::MAX,
            |sim, effect| _ = sim.shift_effect_end(effect, seconds),
        )
    }

    pub(super) fn copy_step(
        &mut self,
        run: RunHandle,
        from: (ThingId, &Expr),
        choice: &Choice,
        to: &Value,
        removes: bool,
    ) -> Option<()> {
        let &Run { source, origin, .. } = self.state.runs.get(run)?;
        let copy = |sim: &mut Self, effect| {
            let mut is_copied = false;
            for actor in to.things().filter(|&actor| actor != from.0) {
                is_copied |= sim.copy_effect(effect, actor, source, origin);
            }
            if removes && is_copied {
                sim.remove_effect(effect, RemovalReason::Removed);
            }
        };
        self.for_chosen(
            run,
            from,
            choice,
            |look, handle, it| it.can_be_copied(look.state.now) && !look.is_held(handle, it),
            copy,
        )
    }
}
