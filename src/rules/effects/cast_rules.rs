//! Shows a cast to one actor's interceptors.
//!
//! Each rule that settles a cast is compiled with a `Cancel` after it, so that no later interceptor
//! runs. It leaves in the event what is to become of the cast, where `then` steps can read it too.

use super::intercept::{find_interceptors, intercept, queue_interceptor_steps};
use crate::base::handles::{EffectHandle, ObjectId};
use crate::content::expr::Value;
use crate::content::{CastRule, Intercepted};
use crate::sim::Sim;
use crate::state::{GuardKind, Payload};

/// What an interceptor has made of a cast.
pub(crate) enum CastVerdict {
    Cancelled,
    /// It goes on at these, of which there is at least one.
    Retargeted(Value),
    TakenOver {
        taker: ObjectId,
        targets: Value,
    },
}

/// Runs the `CastMade` interceptors of `actor` if `is_caster`, or else its `CastTaken` ones.
/// Returns the effect that settled the cast, if one did. `event` is called only if there are any.
pub(crate) fn intercept_cast(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    is_caster: bool,
    event: impl FnOnce(&mut Sim<'_>) -> Payload,
) -> Option<(EffectHandle, CastVerdict)> {
    let caster = is_caster.then_some(actor);
    if !sim.state.is_actor(actor) || !find_interceptors(sim, Intercepted::Cast, None, caster, actor)
    {
        return None;
    }
    let kind = GuardKind::new(Intercepted::Cast, is_caster, None);
    let found = &mut sim.scratch.interception.interceptors;
    found.retain(|interceptor| interceptor.guard.kind == kind);

    let mut event = event(sim);
    let settled_by = intercept(sim, &mut event, f64::INFINITY);
    event.outcome.landed |= settled_by.is_none();
    queue_interceptor_steps(sim, &event);

    // Copies of one effect run oldest first, and differ only in whom they credit.
    let settled_by = settled_by?;
    let found = sim.scratch.interception.interceptors.iter();
    let mut guards = found.map(|interceptor| interceptor.guard);
    let guard = guards.find(|guard| guard.def == settled_by)?;
    let verdict = match (event.causer, event.outcome.landed) {
        (Some(taker), _) => CastVerdict::TakenOver {
            taker,
            targets: event.targets,
        },
        (None, true) => CastVerdict::Retargeted(event.targets),
        (None, false) => CastVerdict::Cancelled,
    };
    Some((guard.effect, verdict))
}

/// With nobody to go at, or nobody to take it, the cast is left cancelled.
#[inline(never)]
pub(super) fn apply(sim: &mut Sim<'_>, effect: EffectHandle, rule: &CastRule, event: &mut Payload) {
    let eval = sim.eval(effect).with_event(event);
    let targets = eval.checked(eval.value(&rule.targets)).unwrap_or_default();
    let taker = rule.taker.as_ref().and_then(|taker| eval.object(taker));
    event.causer = taker.filter(|&taker| sim.state.is_actor(taker));
    event.outcome.landed = rule.taker.is_none() && targets.len() > 0;
    event.targets = targets;
}
