//! Brings the charms of a version 1 save under the rules that hold now.

use crate::base::handles::EffectHandle;
use crate::drivers::dispatch;
use crate::rules::teams;
use crate::sim::Sim;
use crate::state::{Status, Watcher};

/// Has each charm follow its source's team from now on, and turn the summons and auras of its actor.
pub(super) fn spread(sim: &mut Sim<'_>) {
    let effects = sim.state.effects.iter();
    let charms = effects
        .filter(|(_, effect)| effect.status == Status::Active)
        .filter(|(_, effect)| sim.defs.effects[effect.def].charms);
    let mut charms: Vec<EffectHandle> = charms.map(|(handle, _)| handle).collect();
    charms.sort_unstable();
    for handle in charms {
        sim.recheck(Watcher::Effect(handle));
        dispatch::finish_chain(sim);
        // A change of sides can end a charm, by its `remove_when`.
        let Some(victim) = sim.state.effects.get(handle).map(|charm| charm.target) else {
            continue;
        };
        // Only a change of team is passed down, so the actor makes its change again.
        let object = &mut sim.state.objects[victim];
        object.team = object.own_team;
        teams::update_team(sim, victim);
        dispatch::finish_chain(sim);
    }
}
