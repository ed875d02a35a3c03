//! The deadline at which a spawn expires, or a corpse is cleared away.

use crate::base::events::DespawnReason;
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
