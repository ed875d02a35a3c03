//! The steps that apply effects, and those that act on effects which are already there.

use super::targets::{credited, eval_on, for_each_target};
use crate::base::events::RemovalReason;
use crate::base::handles::{EffectHandle, ObjectId, RunHandle};
use crate::base::time::Time;
use crate::content::expr::Expr;
use crate::content::{ApplyDef, Choice};
use crate::rules::effects::{self, Application};
use crate::sim::{Eval, Reader, Sim};
use crate::state::{ActiveEffect, Run};

/// `Apply`. A number that is not finite, or no stacks, applies nothing.
pub(super) fn apply(sim: &mut Sim<'_>, run: RunHandle, def: &ApplyDef) {
    for_each_target(sim, run, &def.to, |sim, target| {
        let eval = eval_on(sim, run, target, &def.to);
        if let Some(given) = effects::given_values(&eval, &def.with)
            && let Some(mut application) = application(&eval, def, target)
        {
            application.origin = sim.state.runs[run].origin;
            application.given = &given;
            effects::try_apply(sim, &application);
        }
    });
}

#[inline]
pub(crate) fn application<'d>(
    eval: &Eval<'_>,
    def: &'d ApplyDef,
    target: ObjectId,
) -> Option<Application<'d>> {
    let source = credited(eval, def.from.as_ref());
    let mut application = Application::new(def.effect, target, source, eval.level);
    application.tags = &def.tags;
    if let Some(level) = &def.level {
        application.level = eval.number(level)?;
    }
    if let Some(stacks) = &def.stacks {
        application.stacks = Some(eval.count(stacks)).filter(|&stacks| stacks > 0)?;
    }
    if let Some(duration) = &def.duration {
        application.duration = Some(Time::from_secs(eval.number(duration)?));
    }
    Some(application)
}

/// `RemoveEffect`. Without `stacks` it removes them all.
pub(super) fn remove(
    sim: &mut Sim<'_>,
    run: RunHandle,
    choice: &Choice,
    from: &Expr,
    stacks: Option<&Expr>,
) {
    for_each_target(sim, run, from, |sim, actor| {
        let stacks = stacks.map_or(u32::MAX, |stacks| {
            sim.eval(run).with_target(actor).count(stacks)
        });
        let remove = |sim: &mut Sim<'_>, effect| effects::remove_stacks(sim, effect, stacks);
        if choice.is_plain() {
            let defs = sim.defs;
            let Run { host, source, .. } = *sim.state.runs[run];
            let is_chosen = |handle, effect: &ActiveEffect| {
                choice.includes(defs, (host, source), handle, effect)
            };
            effects::for_each_on(sim, actor, is_chosen, remove);
        } else {
            for_each_chosen(
                sim,
                run,
                (actor, from),
                choice,
                |_, _, effect| effect.status.is_on(),
                remove,
            );
        }
    });
}

/// `AdjustDuration`. An effect that never ends is left alone.
pub(super) fn adjust_duration(
    sim: &mut Sim<'_>,
    run: RunHandle,
    choice: &Choice,
    on: &Expr,
    seconds: &Expr,
) {
    for_each_target(sim, run, on, |sim, actor| {
        let Some(seconds) = eval_on(sim, run, actor, on).number(seconds) else {
            return;
        };
        for_each_chosen(
            sim,
            run,
            (actor, on),
            choice,
            |_, _, effect| effect.status.is_on() && effect.ends < Time::MAX,
            |sim, effect| effects::shift_end(sim, effect, seconds),
        );
    });
}

/// `CopyEffects`. If it `removes`, what anyone has accepted is taken from where it was.
pub(super) fn copy(
    sim: &mut Sim<'_>,
    run: RunHandle,
    choice: &Choice,
    from: &Expr,
    to: &Expr,
    removes: bool,
) {
    let receivers = sim.eval(run).value(to);
    for_each_target(sim, run, from, |sim, giver| {
        let Run { source, origin, .. } = *sim.state.runs[run];
        let copy = |sim: &mut Sim<'_>, effect| {
            let mut is_copied = false;
            for receiver in receivers.objects().filter(|&receiver| receiver != giver) {
                is_copied |= effects::copy(sim, effect, receiver, source, origin);
            }
            if removes && is_copied {
                effects::remove(sim, effect, RemovalReason::Removed);
            }
        };
        let can_be_copied = |reader: Reader<'_>, handle, effect: &ActiveEffect| {
            effect.can_be_copied(reader.state.now) && !effects::is_held(reader, handle, effect)
        };
        for_each_chosen(sim, run, (giver, from), choice, can_be_copied, copy);
    });
}

/// Calls `act` on the effects that `choice` picks among those of `actor` that qualify. `who` is the
/// expression that named the actor.
///
/// It chooses first and acts afterwards, so that nothing which `act` adds is chosen.
fn for_each_chosen(
    sim: &mut Sim<'_>,
    run: RunHandle,
    (actor, who): (ObjectId, &Expr),
    choice: &Choice,
    qualifies: impl Fn(Reader<'_>, EffectHandle, &ActiveEffect) -> bool,
    mut act: impl FnMut(&mut Sim<'_>, EffectHandle),
) {
    let Run { host, source, .. } = *sim.state.runs[run];
    let is_candidate = |handle, effect: &ActiveEffect| {
        choice.includes(sim.defs, (host, source), handle, effect)
            && qualifies(sim.reader(), handle, effect)
    };
    let mut chosen = sim.scratch.chosen.take();
    let eval = eval_on(sim, run, actor, who);
    effects::choose(
        &eval,
        effects::effects_at_death(sim, actor),
        choice,
        is_candidate,
        &mut chosen,
    );
    for &(_, effect) in &chosen {
        if sim.charge_work(1) {
            act(sim, effect);
        }
    }
    sim.scratch.chosen.give(chosen);
}
