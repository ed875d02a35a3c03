//! A zone's effects wait for whoever is inside and immune to them.

use super::zone;
use crate::base::handles::ObjectId;
use crate::base::ids::EffectId;
use crate::content::ZoneDef;
use crate::rules::effects;
use crate::sim::Sim;
use crate::state::HeaderFlags;

/// Gives the effects that an immunity kept off, or took off, to those whose immunity has ended.
pub(super) fn follow_immunities(
    sim: &mut Sim<'_>,
    zone: ObjectId,
    def: &ZoneDef,
    occupants: &[ObjectId],
) {
    let mut immune = std::mem::take(&mut zone::state_mut(sim, zone).immune);
    for &actor in occupants {
        let is_guarded = sim.state.has_flag(actor, HeaderFlags::GUARDED);
        if !is_guarded && immune.is_empty() {
            continue;
        }
        for (index, &effect) in (0..).zip(&def.effects) {
            let is_immune = is_guarded && is_immune(sim, zone, effect, actor);
            match immune.binary_search(&(actor, index)) {
                Err(place) if is_immune && !holds(sim, zone, effect, actor) => {
                    immune.insert(place, (actor, index));
                }
                Ok(place) if !is_immune => {
                    immune.remove(place);
                    if !holds(sim, zone, effect, actor) {
                        zone::apply_effect(sim, zone, effect, actor);
                    }
                }
                _ => {}
            }
        }
    }
    zone::state_mut(sim, zone).immune = immune;
}

fn is_immune(sim: &Sim<'_>, zone: ObjectId, effect: EffectId, actor: ObjectId) -> bool {
    let trial = zone::application(sim, zone, effect, actor).begun(sim.now());
    effects::find_immunity(sim, &trial).is_some()
}

fn holds(sim: &Sim<'_>, zone: ObjectId, effect: EffectId, actor: ObjectId) -> bool {
    let held = zone::state_of(sim, zone).effects.len();
    sim.reader().note_searched(held / 8);
    zone::held_copies(sim, zone, effect, actor).any(|handle| zone::is_on(sim, handle))
}
