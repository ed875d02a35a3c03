//! What a change of an actor's time scale does to its moves.
//!
//! A walk or a turn keeps the travel of the step that is under way, as it does when its speed
//! changes. A dash changes pace at the very instant.

use super::{dash, motion_mut, schedule_arrival};
use crate::base::handles::ObjectId;
use crate::content::Pace;
use crate::sim::Sim;
use crate::state::Clock;

/// Takes back what was worked out ahead at the old rate.
pub(crate) fn before_rescaling(sim: &mut Sim<'_>, actor: ObjectId) {
    dash::rewind(sim, actor);
}

/// `old` is the clock that its moves followed until now.
pub(crate) fn after_rescaling(sim: &mut Sim<'_>, actor: ObjectId, old: Clock) {
    let now = sim.now();
    let Some(dash) = &mut motion_mut(sim, actor).dash else {
        return;
    };
    dash.ends = old.carry_deadline(dash.ends, now);
    dash.since = now;
    let ends = dash.ends;
    schedule_arrival(sim, actor, sim.state.deadline(actor, Pace::Moves, ends));
    sim.note_motion_changed(actor);
}
