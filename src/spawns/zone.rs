//! Zones: areas that know who is inside, and hold effects on them.

use crate::content::{Lifetime, ZoneDef};
use crate::events::RemovalReason;
use crate::expr::Value;
use crate::handles::{EffectHandle, Handle, ThingId};
use crate::ids::EffectId;
use crate::sim::{Sim, Stale};
use crate::state::{ActiveEffect, Area, Form, Host, Phase, Timer};
use crate::target_data::Target;
use crate::time::Time;

impl<'a> Sim<'a> {
    pub(super) fn area(&mut self, zone: ThingId) -> Option<&mut Area> {
        match &mut self.state.things.get_mut(zone)?.form {
            Form::Zone(area) => Some(area),
            _ => None,
        }
    }

    pub(super) fn zone_def(&self, zone: ThingId) -> Option<&'a ZoneDef> {
        self.defs.templates[self.state.things.get(zone)?.template].zone()
    }

    pub(super) fn open_zone(&mut self, zone: ThingId, def: &ZoneDef) {
        self.state.index.zones.set(zone.slot(), true);
        self.state
            .index
            .catchers
            .set(zone.slot(), def.catches_projectiles());
        self.mark_stale(zone, Stale::POSE);
        self.schedule_zone_period(zone, def);
        self.scan_zone(zone);
    }

    fn schedule_zone_period(&mut self, zone: ThingId, def: &ZoneDef) {
        let period = def
            .period
            .as_ref()
            .map_or(Time::MAX, |period| self.at(zone).seconds(period));
        let next = self.now() + period.max(Time::from_millis(1));
        if let Some(area) = self.area(zone) {
            area.next_period = next;
            self.state
                .timers
                .schedule(next, Phase::Period, Timer::ZonePeriod(zone));
        }
    }

    /// Runs its period if one is due now, as the last may be when it expires.
    pub fn on_zone_period(&mut self, zone: ThingId) -> Option<()> {
        let (def, now) = (self.zone_def(zone)?, self.now());
        self.area(zone).filter(|area| area.next_period <= now)?;
        self.scratch.cause = self.state.present(zone)?.origin.cause;
        self.schedule_zone_period(zone, def);
        self.scan_zone(zone);
        let Form::Zone(area) = &self.state.things.get(zone)?.form else {
            return None;
        };
        let inside = self
            .scratch
            .found
            .share(area.inside.iter().copied().map(Target::Actor));
        self.hook(def.on_period, Host::Thing(zone), Value::List(inside));
        Some(())
    }

    /// Brings a zone that follows its owner to where the owner is.
    pub(super) fn follow_owner(&mut self, zone: ThingId, def: &ZoneDef) -> Option<()> {
        let owner = self.state.present(zone)?.owner;
        let pose = self.look().pose(owner.filter(|_| def.follows_owner)?)?;
        self.state.things.get_mut(zone)?.pose = Some(pose);
        self.mark_stale(zone, Stale::POSE);
        Some(())
    }

    /// Finds who has come and who has gone. `None` if it is no zone.
    pub fn scan_zone(&mut self, zone: ThingId) -> Option<()> {
        let (def, cause) = (self.zone_def(zone)?, self.state.present(zone)?.origin.cause);
        self.follow_owner(zone, def);
        let (mut found, mut inside) = (self.cells.ranked.take(), self.cells.things.take());
        self.at(zone).select(&def.area, &mut found);
        inside.extend(found.iter().filter_map(|(_, target)| target.actor()));
        inside.sort_unstable();
        inside.dedup();
        self.cells.ranked.give(found);
        self.because(cause, |sim| {
            sim.set_inside(zone, def, &inside);
            sim.follow_immunities(zone, def, &inside);
        });
        self.cells.things.give(inside);
        Some(())
    }

    /// The dead leave at once, so that one who is revived within the step enters afresh.
    pub fn leave_zones(&mut self, actor: ThingId) {
        let mut next = 0;
        while let Some(zone) = self
            .state
            .things
            .next_in(&self.state.index.zones, &mut next)
        {
            self.look().note_searched(1);
            self.leave_zone(zone, actor);
        }
    }

    fn leave_zone(&mut self, zone: ThingId, actor: ThingId) -> Option<()> {
        let def = self.zone_def(zone)?;
        let place = self.area(zone)?.inside.binary_search(&actor).ok()?;
        let mut inside = self.cells.things.take();
        inside.extend_from_slice(&self.area(zone)?.inside);
        inside.remove(place);
        self.set_inside(zone, def, &inside);
        self.cells.things.give(inside);
        Some(())
    }

    /// Everyone leaves a zone that is being despawned.
    pub fn close_zone(&mut self, zone: ThingId) {
        if let Some(def) = self.zone_def(zone) {
            self.state.index.zones.set(zone.slot(), false);
            self.state.index.catchers.set(zone.slot(), false);
            self.set_inside(zone, def, &[]);
        }
    }

    pub(super) fn set_inside(
        &mut self,
        zone: ThingId,
        def: &ZoneDef,
        inside: &[ThingId],
    ) -> Option<()> {
        let area = self.area(zone).filter(|area| area.inside != inside)?;
        let mut area = Area {
            inside: std::mem::take(&mut area.inside),
            effects: std::mem::take(&mut area.effects),
            immune: std::mem::take(&mut area.immune),
            ..*area
        };
        area.effects.retain(|&(_, effect)| {
            self.state
                .effects
                .get(effect)
                .is_some_and(|effect| effect.status.is_on())
        });
        for &actor in area
            .inside
            .iter()
            .filter(|actor| inside.binary_search(actor).is_err())
        {
            for &(_, effect) in area.effects.iter().filter(|held| held.0 == actor) {
                let ends = self
                    .state
                    .effects
                    .get(effect)
                    .map_or(Time::MAX, |effect| effect.ends);
                if def.linger > Time::ZERO {
                    self.end_effect_at(effect, ends.min(self.now() + def.linger));
                } else {
                    self.remove_effect(effect, RemovalReason::Released);
                }
            }
            self.hook(def.on_leave, Host::Thing(zone), Value::Thing(actor));
        }
        for &actor in inside {
            if area.inside.binary_search(&actor).is_err() {
                self.enter_zone(zone, def, &mut area, actor);
            }
        }
        area.immune.retain(|it| inside.binary_search(&it.0).is_ok());
        area.inside.clear();
        area.inside.extend_from_slice(inside);
        *self.area(zone)? = area;
        Some(())
    }

    /// The copies of an effect that a zone has put on an actor.
    pub(super) fn held_copies(
        &self,
        area: &Area,
        effect: EffectId,
        actor: ThingId,
    ) -> impl Iterator<Item = (EffectHandle, &ActiveEffect)> {
        area.effects
            .iter()
            .filter(move |held| held.0 == actor)
            .filter_map(|held| Some((held.1, self.state.effects.get(held.1)?)))
            .filter(move |held| held.1.def == effect)
    }

    fn enter_zone(
        &mut self,
        zone: ThingId,
        def: &ZoneDef,
        area: &mut Area,
        actor: ThingId,
    ) -> Option<()> {
        for &effect in &def.effects {
            let application = self.zone_application(zone, effect, actor)?;
            let lingering = self.held_copies(area, effect, actor).next();
            // Whoever comes back in time keeps the same effect, so that its icon does not flicker.
            if let Some((handle, lingering)) = lingering {
                let is_timed = matches!(self.defs.effects[effect].lifetime, Lifetime::Timed(_));
                self.end_effect_at(
                    handle,
                    if is_timed {
                        self.now() + lingering.duration
                    } else {
                        Time::MAX
                    },
                );
            } else if let Ok(Some(handle)) = self.apply_effect(&application) {
                area.effects.push((actor, handle));
            }
        }
        self.hook(def.on_enter, Host::Thing(zone), Value::Thing(actor));
        Some(())
    }
}
