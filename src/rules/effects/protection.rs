//! Asks what an effect would be, and whether it would be kept off its target, without trying it.

use super::intercept;
use super::{Application, apply};
use crate::base::events::EffectRefusal;
use crate::base::time::Time;
use crate::content::{EffectDef, Intercepted};
use crate::sim::Sim;
use crate::state::{ActiveEffect, HeaderFlags};

/// The effect as it would begin if nothing refused it or changed it. It is put on nobody.
pub(crate) fn as_it_would_begin(
    sim: &mut Sim<'_>,
    application: &Application<'_>,
) -> Result<ActiveEffect, EffectRefusal> {
    let def = &sim.defs.effects[application.effect];
    let mut effect = application.begun(sim.now());
    apply::fill_values(sim, def, application, &mut effect)?;
    apply::fill_duration(sim, def, application.duration, &mut effect)?;
    Ok(effect)
}

/// Whether an immunity, an interceptor or a requirement would refuse the effect now, or its
/// `remove_when` would take it straight off again.
///
/// It sends no event, spends nothing and draws no roll: a chance counts if it is better than even.
pub(crate) fn is_protected(sim: &mut Sim<'_>, application: &Application<'_>) -> bool {
    let def = &sim.defs.effects[application.effect];
    let is_guarded = |id| sim.state.has_flag(id, HeaderFlags::GUARDS_EFFECTS);
    let may_be_refused = def.requires.is_some()
        || def.remove_when.is_some()
        || is_guarded(application.target)
        || application.source.is_some_and(is_guarded);
    if !may_be_refused || !sim.state.is_actor(application.target) {
        return false;
    }

    let rng = sim.read_scratch.rng.take();
    let earlier_fault = sim.read_scratch.take_not_finite();
    let mut trial = application.begun(sim.now());
    let is_protected = apply::fill_values(sim, def, application, &mut trial).is_ok()
        && apply::fill_duration(sim, def, application.duration, &mut trial).is_ok()
        && refuses(sim, def, &trial);
    sim.scratch.values.give(trial.variables);

    // A number that is not finite is reported when the effect is really tried.
    sim.read_scratch.take_not_finite();
    if let Some(definition) = earlier_fault {
        sim.read_scratch.note_not_finite(definition);
    }
    sim.read_scratch.rng.replace(rng);
    is_protected
}

/// For a preview: whether an effect that has its variables would fail to take hold. Unlike
/// [`is_protected`], it rolls for the effect's `chance`.
pub(crate) fn would_refuse(sim: &mut Sim<'_>, trial: &mut ActiveEffect) -> bool {
    let def = &sim.defs.effects[trial.def];
    if apply::fill_duration(sim, def, None, trial).is_err() || refuses(sim, def, trial) {
        return true;
    }
    !apply::passes_chance(&sim.reader().eval_effect(trial), def)
}

fn refuses(sim: &mut Sim<'_>, def: &EffectDef, trial: &ActiveEffect) -> bool {
    let eval = sim.reader().eval_effect(trial);
    apply::find_immunity(sim, trial).is_some()
        || !eval.allows(&def.requires)
        || def
            .remove_when
            .as_ref()
            .is_some_and(|when| eval.holds(when))
        || is_intercepted(sim, trial)
}

fn is_intercepted(sim: &mut Sim<'_>, trial: &ActiveEffect) -> bool {
    if !intercept::find_interceptors(sim, Intercepted::Effect, None, trial.source, trial.target) {
        return false;
    }
    let is_timed = trial.duration < Time::MAX;
    let seconds = if is_timed {
        trial.duration.as_secs()
    } else {
        0.0
    };
    let mut event = apply::payload(sim.defs, sim.scratch, trial, seconds);
    event.outcome.raw = seconds;
    intercept::would_cancel(sim, &mut event)
        || is_timed && Time::from_secs(event.magnitude) == Time::ZERO
}
