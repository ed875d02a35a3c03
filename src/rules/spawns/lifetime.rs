//! The deadline at which a spawn expires, or a corpse is cleared away.

use crate::base::events::{DespawnReason, EventKind};
use crate::base::handles::ObjectId;
use crate::base::time::Time;
use crate::sim::{Sim, Urgent};
use crate::state::{Life, Phase, Timer};

/// Replaces any earlier deadline. `Time::MAX` is never.
pub(crate) fn end_life_at(sim: &mut Sim<'_>, id: ObjectId, ends: Time) {
    sim.state.objects[id].ends = ends;
    let timer = Timer::Lifetime(id);
    sim.state.timers.schedule(ends, Phase::End, timer);
}

/// Adds seconds, which may be negative, to a lifetime or a corpse's time. One with no end keeps none.
pub(crate) fn adjust_lifetime(sim: &mut Sim<'_>, id: ObjectId, seconds: f64) {
    let Some(object) = sim
        .state
        .present(id)
        .filter(|object| object.ends != Time::MAX)
    else {
        return;
    };
    let shift = Time::from_secs(seconds.abs());
    let ends = if seconds < 0.0 {
        object.ends - shift
    } else {
        object.ends + shift
    };
    move_end(sim, id, ends);
}

/// Gives an object so many seconds from now, whatever it had.
pub(crate) fn set_lifetime(sim: &mut Sim<'_>, id: ObjectId, seconds: f64) {
    if sim.state.present(id).is_some() {
        move_end(sim, id, sim.now() + Time::from_secs(seconds));
    }
}

fn move_end(sim: &mut Sim<'_>, id: ObjectId, ends: Time) {
    let object = &sim.state.objects[id];
    // It lasts a millisecond in all, so that spawns which replace each other cannot stop the clock.
    let earliest = sim.now().max(object.spawned + Time::from_millis(1));
    // Even the longest lifetime has an end that an event can tell.
    let ends = ends.max(earliest).min(Time::MAX - Time::from_flicks(1));
    if ends != object.ends {
        end_life_at(sim, id, ends);
        let seconds = (ends - sim.now()).as_secs();
        sim.emit(Some(id), EventKind::LifetimeChanged { seconds });
    }
}

pub(crate) fn on_lifetime_end(sim: &mut Sim<'_>, id: ObjectId) {
    // The timer is stale if the object has gone, or has been given longer.
    let now = sim.now();
    let Some(object) = sim.state.present(id).filter(|object| object.ends <= now) else {
        return;
    };
    let reason = match object.life {
        Life::Dead => DespawnReason::Died,
        _ => DespawnReason::Expired,
    };
    sim.scratch.cause = object.origin.cause;
    sim.queue_urgent(Urgent::Despawn(id, reason));
}
