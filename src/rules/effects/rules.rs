//! The rules of an interceptor that reach beyond the hit: spending a store, and applying an effect.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Application, apply};
use crate::base::handles::EffectHandle;
use crate::base::ids::EffectId;
use crate::content::expr::{Expr, Value};
use crate::content::{Slot, Store};
use crate::rules::attributes;
use crate::sim::{Eval, LoopMember, Sim, Urgent};
use crate::state::{ActiveEffect, Payload};

/// Values for an effect's or a spawn's variables, by slot.
type Given = SmallVec<[(u16, Value); 4]>;

/// `None` when one of them is not finite.
pub(crate) fn given_values(eval: &Eval<'_>, with: &[(u16, Expr)]) -> Option<Given> {
    with.iter()
        .map(|(slot, value)| Some((*slot, eval.checked(eval.value(value))?)))
        .collect()
}

/// Spends inside the hit, so that the next one finds less. Returns what is left of the amount.
pub(super) fn absorb(
    sim: &mut Sim<'_>,
    handle: EffectHandle,
    store: Store,
    ratio: f64,
    hit: &Payload,
) -> Option<f64> {
    let effect = sim.state.effects.get(handle)?;
    let (actor, amount) = (effect.target, hit.magnitude);
    let (held, floor) = match store {
        Store::Variable(slot) => (effect.variables.get(usize::from(slot))?.number(), 0.0),
        Store::Attribute(attribute) => (
            sim.state.attributes.get(actor, attribute).base,
            (attributes::minimum(sim.reader(), actor, &sim.defs.attributes[attribute]))
                .unwrap_or(0.0),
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
        Store::Variable(slot) => sim.set_variable(handle.into(), Slot::Owned(slot), left.into()),
        Store::Attribute(attribute) => {
            attributes::set_base(sim, actor, attribute, left, hit.instigator)
        }
    }
    Some(rest)
}

/// Has `next` follow the hit, from the same source to the same actor as `first`.
pub(super) fn queue_application(
    sim: &mut Sim<'_>,
    first: EffectHandle,
    next: EffectId,
    values: Given,
) {
    if values.is_empty() {
        return sim.queue_urgent(Urgent::FollowUp(first, next));
    }
    let waiting = &mut sim.scratch.given;
    if sim.scratch.urgent.is_empty() {
        waiting.clear();
    }
    let start = waiting.len() as u32;
    waiting.extend(values);
    let end = waiting.len() as u32;
    sim.queue_urgent(Urgent::FollowUpWith(first, next, start, end));
}

pub(crate) fn apply_follow_up_with(
    sim: &mut Sim<'_>,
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
    } = sim.state.effects.get(first)?;
    let values = values.start as usize..values.end as usize;
    let given: Given = sim.scratch.given.get(values)?.iter().cloned().collect();
    sim.extend_chain(target, LoopMember::Effect(next))
        .then_some(())?;
    _ = apply::apply(
        sim,
        &Application {
            origin,
            given: &given,
            ..Application::new(next, target, source, level)
        },
    );
    Some(())
}
