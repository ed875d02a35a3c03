//! Brings an actor's time scale in line with its effects, and re-times all that follows it.
//!
//! It is a driver, because that reaches from effects up to movement and steps.

use crate::base::events::EventKind;
use crate::base::handles::ObjectId;
use crate::content::{Pace, Step};
use crate::rules::{effects, movement};
use crate::sim::{Sim, Urgent};
use crate::state::{Clock, Life, NodeState, Phase, Timer, Watcher};

pub(super) fn rescale(sim: &mut Sim<'_>, actor: ObjectId) {
    let Some(object) = sim.state.objects.get_mut(actor) else {
        return;
    };
    if object.life == Life::Despawned {
        return object.clocks.clear();
    }
    let old = Pace::ALL.map(|pace| sim.state.clock(actor, pace.into()));
    let new = effects::wanted_time_scales(sim.reader(), actor);
    if old.map(|clock| clock.rate) == new {
        return;
    }
    let [montages, waits, moves, periods, durations, cooldowns] = new;
    let scaled = EventKind::TimeScaled {
        montages,
        waits,
        moves,
        periods,
        durations,
        cooldowns,
    };
    sim.emit(Some(actor), scaled);
    for pace in Pace::ALL {
        let (old, rate) = (old[pace as usize], new[pace as usize]);
        if old.rate != rate {
            set_rate(sim, actor, pace, old, rate);
        }
    }
}

fn set_rate(sim: &mut Sim<'_>, actor: ObjectId, pace: Pace, old: Clock, rate: f64) {
    if pace == Pace::Moves {
        movement::before_rescaling(sim, actor);
    }
    sim.state.start_clock(actor, pace.into(), rate);
    match pace {
        Pace::Montages => {
            if let Some(run) = sim.state.objects[actor].montage {
                sim.recheck(Watcher::MontageRate(run));
            }
        }
        Pace::Waits => carry_waits(sim, actor, old),
        Pace::Moves => movement::after_rescaling(sim, actor, old),
        Pace::Cooldowns => carry_cooldowns(sim, actor, old),
        Pace::Periods | Pace::Durations => {
            for index in 0..sim.state.objects[actor].effects.len() {
                effects::follow_time_scale(sim, sim.state.objects[actor].effects[index]);
            }
        }
    }
}

/// Gives each timed step a new deadline. Those that followed the `old` clock are carried from it.
fn carry_waits(sim: &mut Sim<'_>, actor: ObjectId, old: Clock) {
    let now = sim.now();
    for index in 0..sim.state.objects[actor].runs.len() {
        let handle = sim.state.objects[actor].runs[index];
        let reader = sim.reader();
        let follows = reader.follows_time_scale(&reader.state.runs[handle]);
        let new = reader.wait_clock(&reader.state.runs[handle]);
        let run = &mut *sim.state.runs[handle];
        let program = sim.defs.program(run.program);
        for open in &mut run.open_steps {
            let NodeState::Timed { since, ends } = &mut open.state else {
                continue;
            };
            if follows {
                *since = old.carry(*since, now);
                *ends = old.carry_deadline(*ends, now);
            }
            let phase = match program.node(open.node).step {
                Step::Scope { .. } => Phase::End,
                _ => Phase::Wake,
            };
            let timer = Timer::Step(handle, open.token);
            sim.state.timers.schedule(new.deadline(*ends), phase, timer);
        }
    }
}

fn carry_cooldowns(sim: &mut Sim<'_>, actor: ObjectId, old: Clock) {
    let state = &mut *sim.state;
    let new = state.clock(actor, Pace::Cooldowns.into());
    for cooldown in &mut state.objects[actor].cooldowns {
        cooldown.ends = old.carry_deadline(cooldown.ends, state.now);
        let timer = Timer::Cooldown(actor, cooldown.id);
        state
            .timers
            .schedule(new.deadline(cooldown.ends), Phase::End, timer);
    }
}

/// After a reload, which may have taken its time scale away, or changed which steps follow it.
pub(crate) fn retune(sim: &mut Sim<'_>, actor: ObjectId) {
    if !sim.state.has_clocks(actor) {
        return;
    }
    let waits = sim.state.clock(actor, Pace::Waits.into());
    if waits.rate != 1.0 {
        set_rate(sim, actor, Pace::Waits, waits, waits.rate);
    }
    sim.queue_urgent(Urgent::Rescale(actor));
}
