//! A zone's effects wait for whoever is inside and immune to them.

use super::zone;
use crate::base::handles::ObjectId;
use crate::base::ids::EffectId;
use crate::content::ZoneDef;
use crate::rules::effects;
use crate::rules::effects::Application;
use crate::sim::Sim;
use crate::state::{HeaderFlags, ObjectKind};

/// Gives the effects that an immunity kept off, or took off, to those whose immunity has ended.
pub(super) fn follow_immunities(
    sim: &mut Sim<'_>,
    zone: ObjectId,
    def: &ZoneDef,
    inside: &[ObjectId],
) -> Option<()> {
    let mut immune = std::mem::take(&mut zone::zone_mut(sim, zone)?.immune);
    for &actor in inside {
        let is_guarded = sim.state.has_flag(actor, HeaderFlags::GUARDED);
        if !is_guarded && immune.is_empty() {
            continue;
        }
        for (place, &effect) in (0..).zip(&def.effects) {
            let application = zone_application(sim, zone, effect, actor)?;
            let is_immune =
                is_guarded && effects::find_immunity(sim, &application.begun(sim.now())).is_some();
            match (is_immune, immune.binary_search(&(actor, place))) {
                (true, Err(at)) if !zone_holds(sim, zone, effect, actor) => {
                    immune.insert(at, (actor, place))
                }
                (false, Ok(at)) => {
                    immune.remove(at);
                    if !zone_holds(sim, zone, effect, actor)
                        && let Ok(Some(handle)) = effects::apply(sim, &application)
                    {
                        zone::zone_mut(sim, zone)?.effects.push((actor, handle));
                    }
                }
                _ => {}
            }
        }
    }
    zone::zone_mut(sim, zone)?.immune = immune;
    Some(())
}

fn zone_holds(sim: &Sim<'_>, zone: ObjectId, effect: EffectId, actor: ObjectId) -> bool {
    let Some(ObjectKind::Zone(area)) = sim.state.objects.get(zone).map(|it| &it.form) else {
        return false;
    };
    sim.reader().note_searched(area.effects.len() / 8);
    zone::held_copies(sim, area, effect, actor).any(|(_, it)| it.status.is_on())
}

pub(super) fn zone_application(
    sim: &Sim<'_>,
    zone: ObjectId,
    effect: EffectId,
    actor: ObjectId,
) -> Option<Application<'static>> {
    let zone = sim.state.objects.get(zone)?;
    Some(Application {
        origin: zone.origin,
        ..Application::new(effect, actor, zone.owner, zone.level)
    })
}
