//! The steps that act on effects which are already there.

use super::actions;
use crate::base::events::RemovalReason;
use crate::base::handles::{EffectHandle, ObjectId, RunHandle};
use crate::base::time::Time;
use crate::content::Choice;
use crate::content::expr::{Expr, Value};
use crate::rules::effects;
use crate::sim::{Reader, Sim};
use crate::state::{ActiveEffect, Run};

/// Chooses first and acts afterwards, so that nothing which `act` adds is chosen.
fn for_chosen(
    sim: &mut Sim<'_>,
    run: RunHandle,
    (actor, who): (ObjectId, &Expr),
    choice: &Choice,
    qualifies: impl Fn(Reader<'_>, EffectHandle, &ActiveEffect) -> bool,
    mut act: impl FnMut(&mut Sim<'_>, EffectHandle),
) -> Option<()> {
    let &Run { host, source, .. } = sim.state.runs.get(run)?;
    let (eval, mut chosen) = (
        actions::acting_on(sim.eval(run), actor, who),
        sim.scratch.chosen.take(),
    );
    let counts = |handle, effect: &ActiveEffect| {
        choice.includes(sim.defs, (host, source), handle, effect)
            && qualifies(sim.reader(), handle, effect)
    };
    effects::choose(
        &eval,
        effects::effects_at_death(sim, actor),
        choice,
        counts,
        &mut chosen,
    );
    for &(_, effect) in &chosen {
        if sim.charge_work(1) {
            act(sim, effect);
        }
    }
    sim.scratch.chosen.give(chosen);
    Some(())
}

pub(super) fn remove_step(
    sim: &mut Sim<'_>,
    run: RunHandle,
    from: (ObjectId, &Expr),
    choice: &Choice,
    stacks: u32,
) -> Option<()> {
    let remove = |sim: &mut Sim<'_>, effect| _ = effects::remove_stacks(sim, effect, stacks);
    if !choice.is_plain() {
        return for_chosen(sim, run, from, choice, |_, _, it| it.status.is_on(), remove);
    }
    let (defs, &Run { host, source, .. }) = (sim.defs, sim.state.runs.get(run)?);
    let matches = |handle, it: &ActiveEffect| choice.includes(defs, (host, source), handle, it);
    effects::for_each_on(sim, from.0, matches, remove);
    Some(())
}

pub(super) fn adjust_duration_step(
    sim: &mut Sim<'_>,
    run: RunHandle,
    on: (ObjectId, &Expr),
    choice: &Choice,
    seconds: &Expr,
) -> Option<()> {
    let seconds = actions::acting_on(sim.eval(run), on.0, on.1).number(seconds)?;
    for_chosen(
        sim,
        run,
        on,
        choice,
        |_, _, effect| effect.status.is_on() && effect.ends < Time::MAX,
        |sim, effect| _ = effects::shift_end(sim, effect, seconds),
    )
}

pub(super) fn copy_step(
    sim: &mut Sim<'_>,
    run: RunHandle,
    from: (ObjectId, &Expr),
    choice: &Choice,
    to: &Value,
    removes: bool,
) -> Option<()> {
    let &Run { source, origin, .. } = sim.state.runs.get(run)?;
    let copy = |sim: &mut Sim<'_>, effect| {
        let mut is_copied = false;
        for actor in to.objects().filter(|&actor| actor != from.0) {
            is_copied |= effects::copy(sim, effect, actor, source, origin);
        }
        if removes && is_copied {
            effects::remove(sim, effect, RemovalReason::Removed);
        }
    };
    for_chosen(
        sim,
        run,
        from,
        choice,
        |reader, handle, it| {
            it.can_be_copied(reader.state.now) && !effects::is_held(reader, handle, it)
        },
        copy,
    )
}
