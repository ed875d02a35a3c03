//! The rules of an interceptor that reach beyond the hit: spending a store, and applying an effect.

use std::ops::Range;

use smallvec::SmallVec;

use super::Application;
use crate::content::{Slot, Store};
use crate::expr::{Expr, Value};
use crate::handles::EffectHandle;
use crate::ids::EffectId;
use crate::sim::{Culprit, Eval, Sim, Urgent};
use crate::state::{ActiveEffect, Payload};

/// Values for an effect's or a spawn's variables, by slot.
type Given = SmallVec<[(u16, Value); 4]>;

impl Eval<'_> {
    /// `None` when one of them is not finite.
    pub fn given(&self, with: &[(u16, Expr)]) -> Option<Given> {
        with.iter()
            .map(|(slot, value)| Some((*slot, self.checked(self.value(value))?)))
            .collect()
    }
}

impl Sim<'_> {
    /// Spends inside the hit, so that the next one finds less. Returns what is left of the amount.
    pub(super) fn absorb(
        &mut self,
        handle: EffectHandle,
        store: Store,
        ratio: f64,
        hit: &Payload,
    ) -> Option<f64> {
        let effect = self.state.effects.get(handle)?;
        let (actor, amount) = (effect.target, hit.magnitude);
        let (held, floor) = match store {
            Store::Variable(slot) => (effect.variables.get(usize::from(slot))?.number(), 0.0),
            Store::Attribute(attribute) => (
                self.state.attributes.get(actor, attribute).base,
                (self.look().minimum(actor, &self.defs.attributes[attribute])).unwrap_or(0.0),
            ),
        };
        (held > floor).then_some(())?;
        let most = (held - floor) * ratio;
        let (left, rest) = if amount < most {
            ((held - amount / ratio).max(floor), 0.0)
        } else {
            (floor, amount - most)
        };
        match store {
            Store::Variable(slot) => self.store(handle.into(), Slot::Owned(slot), left.into()),
            Store::Attribute(attribute) => self.set_base(actor, attribute, left, hit.instigator),
        }
        Some(rest)
    }

    /// Has `next` follow the hit, from the same source to the same actor as `first`.
    pub(super) fn urge_application(&mut self, first: EffectHandle, next: EffectId, values: Given) {
        if values.is_empty() {
            return self.urge(Urgent::FollowUp(first, next));
        }
        let waiting = &mut self.scratch.given;
        if self.scratch.urgent.is_empty() {
            waiting.clear();
        }
        let start = waiting.len() as u32;
        waiting.extend(values);
        let end = waiting.len() as u32;
        self.urge(Urgent::FollowUpWith(first, next, start, end));
    }

    pub fn apply_follow_up_with(
        &mut self,
        first: EffectHandle,
        next: EffectId,
        values: Range<u32>,
    ) -> Option<()> {
        let &ActiveEffect {
            target,
            source,
            level,
            origin,
            ..
        } = self.state.effects.get(first)?;
        let values = values.start as usize..values.end as usize;
        let given: Given = self.scratch.given.get(values)?.iter().cloned().collect();
        self.admit(target, Culprit::Effect(next)).then_some(())?;
        _ = self.apply_effect(&Application {
            origin,
            given: &given,
            ..Application::new(next, target, source, level)
        });
        Some(())
    }
}
