//! How fast an effect's duration and period run: by its own rates, and by its actor's time scale.

use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::limits;
use crate::content::Pace;
use crate::content::expr::Expr;
use crate::sim::{Eval, Reader, Sim, Urgent};
use crate::state::{Paced, Phase, Status, Timer, Watcher};

/// One that is not finite is reported, and changes nothing.
fn rate_of(eval: &Eval<'_>, rate: Option<&Expr>) -> f64 {
    bounded(rate.and_then(|rate| eval.number(rate)).unwrap_or(1.0))
}

fn bounded(rate: f64) -> f64 {
    if rate > 0.0 {
        rate.min(limits::TIME_SCALE as f64)
    } else {
        0.0
    }
}

/// The time scales that an actor's active effects call for, in the order of [`Pace::ALL`].
pub(crate) fn wanted_time_scales(reader: Reader<'_>, actor: ObjectId) -> [f64; Pace::ALL.len()] {
    let mut scales = [1.0; Pace::ALL.len()];
    let effects = &reader.state.objects[actor].effects;
    reader.note_searched(effects.len() / 4);
    for effect in effects.iter().map(|&handle| &reader.state.effects[handle]) {
        let rates = reader.defs.effects[effect.def].rates.as_deref();
        let scale = rates.and_then(|rates| rates.time_scale.as_ref());
        let Some(scale) = scale.filter(|_| effect.status == Status::Active) else {
            continue;
        };
        let rate = rate_of(&reader.eval_effect(effect), Some(&scale.rate));
        for pace in Pace::ALL.into_iter().filter(|pace| scale.of.contains(pace)) {
            scales[pace as usize] *= rate;
        }
    }
    // A product that overflowed and then met a 0 is NaN, which counts as 0 too.
    scales.map(bounded)
}

/// The rates that an effect's duration and period should run at, in that order.
pub(crate) fn wanted_rates(reader: Reader<'_>, handle: EffectHandle) -> [f64; 2] {
    let effect = &reader.state.effects[handle];
    let def = &reader.defs.effects[effect.def];
    let eval = reader.eval_effect(effect);
    let rate = |own: Option<&Expr>, pace| {
        let scale = match def.is_real_time {
            true => 1.0,
            false => reader.state.time_scale(effect.target, pace),
        };
        bounded(rate_of(&eval, own) * scale)
    };
    let rates = def.rates.as_deref();
    let duration = rate(
        rates.and_then(|rates| rates.duration.as_ref()),
        Pace::Durations,
    );
    let period = match def.period {
        Some(_) => rate(rates.and_then(|rates| rates.period.as_ref()), Pace::Periods),
        None => 1.0,
    };
    [duration, period]
}

/// Whether an effect has rates, or is on an actor that has clocks.
#[inline(always)]
pub(super) fn is_paced(sim: &Sim<'_>, handle: EffectHandle) -> bool {
    sim.state.index.may_have_clocks && {
        let effect = &sim.state.effects[handle];
        sim.defs.effects[effect.def].rates.is_some() || sim.state.has_clocks(effect.target)
    }
}

/// Works out an effect's rates again, and watches them.
#[inline(never)]
pub(super) fn refresh(sim: &mut Sim<'_>, handle: EffectHandle) {
    let rates = sim.watch(Watcher::Effect(handle), |reader| {
        let effect = &reader.state.effects[handle];
        if let Some(rates) = &reader.defs.effects[effect.def].rates {
            // Read only to be watched: the actor's scales are worked out together.
            let scale = rates.time_scale.as_ref().map(|scale| &scale.rate);
            rate_of(&reader.eval_effect(effect), scale);
        }
        wanted_rates(reader, handle)
    });
    set_rates(sim, handle, rates);
    rescale_actor_of(sim, handle);
}

/// The actor's time scale has changed, and one of its effects must follow.
pub(crate) fn follow_time_scale(sim: &mut Sim<'_>, handle: EffectHandle) {
    let rates = wanted_rates(sim.reader(), handle);
    set_rates(sim, handle, rates);
}

/// Puts an effect that is being removed back on the fight's clock, where its last hooks read it.
#[inline(never)]
pub(super) fn release(sim: &mut Sim<'_>, handle: EffectHandle) {
    set_rates(sim, handle, [1.0; 2]);
    rescale_actor_of(sim, handle);
}

fn rescale_actor_of(sim: &mut Sim<'_>, handle: EffectHandle) {
    let effect = &sim.state.effects[handle];
    let rates = sim.defs.effects[effect.def].rates.as_deref();
    if rates.is_some_and(|rates| rates.time_scale.is_some()) {
        sim.queue_urgent(Urgent::Rescale(effect.target));
    }
}

/// What is left of the duration and of the period under way is kept, and runs on at the new rate.
fn set_rates(sim: &mut Sim<'_>, handle: EffectHandle, [duration, period]: [f64; 2]) {
    let state = &mut *sim.state;
    let actor = state.effects[handle].target;
    let clocks = [
        (
            Paced::Duration(handle),
            duration,
            Phase::End,
            Timer::EffectEnd(handle),
        ),
        (
            Paced::Period(handle),
            period,
            Phase::Period,
            Timer::EffectPeriod(handle),
        ),
    ];
    for (paced, rate, phase, timer) in clocks {
        let old = state.clock(actor, paced);
        if old.rate == rate {
            continue;
        }
        let effect = &mut state.effects[handle];
        let due = match paced {
            Paced::Period(_) => &mut effect.next_period,
            _ => &mut effect.ends,
        };
        let carried = old.carry_deadline(*due, state.now);
        *due = carried;
        state.start_clock(actor, paced, rate);
        let deadline = state.deadline(actor, paced, carried);
        state.timers.schedule(deadline, phase, timer);
    }
}
