//! A zone's effects wait for whoever is inside and immune to them.

use crate::content::ZoneDef;
use crate::effects::Application;
use crate::handles::ThingId;
use crate::ids::EffectId;
use crate::sim::Sim;
use crate::state::{Form, Traits};

impl Sim<'_> {
    /// Gives the effects that an immunity kept off, or took off, to those whose immunity has ended.
    pub(super) fn follow_immunities(
        &mut self,
        zone: ThingId,
        def: &ZoneDef,
        inside: &[ThingId],
    ) -> Option<()> {
        let mut immune = std::mem::take(&mut self.area(zone)?.immune);
        for &actor in inside {
            let is_guarded = self.state.may(actor, Traits::GUARDED);
            if !is_guarded && immune.is_empty() {
                continue;
            }
            for (place, &effect) in (0..).zip(&def.effects) {
                let application = self.zone_application(zone, effect, actor)?;
                let is_immune =
                    is_guarded && self.immunity(&application.begun(self.now())).is_some();
                match (is_immune, immune.binary_search(&(actor, place))) {
                    (true, Err(at)) if !self.zone_holds(zone, effect, actor) => {
                        immune.insert(at, (actor, place))
                    }
                    (false, Ok(at)) => {
                        immune.remove(at);
                        if !self.zone_holds(zone, effect, actor)
                            && let Ok(Some(handle)) = self.apply_effect(&application)
                        {
                            self.area(zone)?.effects.push((actor, handle));
                        }
                    }
                    _ => {}
                }
            }
        }
        self.area(zone)?.immune = immune;
        Some(())
    }

    fn zone_holds(&self, zone: ThingId, effect: EffectId, actor: ThingId) -> bool {
        let Some(Form::Zone(area)) = self.state.things.get(zone).map(|it| &it.form) else {
            return false;
        };
        self.look().note_searched(area.effects.len() / 8);
        self.held_copies(area, effect, actor)
            .any(|(_, it)| it.status.is_on())
    }

    pub(super) fn zone_application(
        &self,
        zone: ThingId,
        effect: EffectId,
        actor: ThingId,
    ) -> Option<Application<'static>> {
        let zone = self.state.things.get(zone)?;
        Some(Application {
            origin: zone.origin,
            ..Application::new(effect, actor, zone.owner, zone.level)
        })
    }
}
