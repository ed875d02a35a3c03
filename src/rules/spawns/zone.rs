//! Zones: areas that know who is inside, and hold effects on them.

use super::immunities;
use crate::base::events::RemovalReason;
use crate::base::handles::{EffectHandle, Handle, ObjectId};
use crate::base::ids::EffectId;
use crate::base::target_data::Target;
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::content::{Lifetime, ZoneDef};
use crate::rules::{effects, targeting};
use crate::sim::{Dirty, Sim};
use crate::state::{ActiveEffect, Host, ObjectKind, Phase, Timer, ZoneState};

pub(super) fn zone_mut<'s>(sim: &'s mut Sim<'_>, zone: ObjectId) -> Option<&'s mut ZoneState> {
    match &mut sim.state.objects.get_mut(zone)?.form {
        ObjectKind::Zone(area) => Some(area),
        _ => None,
    }
}

pub(super) fn zone_def<'a>(sim: &Sim<'a>, zone: ObjectId) -> Option<&'a ZoneDef> {
    sim.defs.templates[sim.state.objects.get(zone)?.template].zone()
}

pub(super) fn open_zone(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef) {
    sim.state.index.zones.set(zone.slot(), true);
    sim.state
        .index
        .catchers
        .set(zone.slot(), def.catches_projectiles());
    sim.mark_dirty(zone, Dirty::POSE);
    schedule_zone_period(sim, zone, def);
    scan_zone(sim, zone);
}

fn schedule_zone_period(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef) {
    let period = def
        .period
        .as_ref()
        .map_or(Time::MAX, |period| sim.eval(zone).seconds(period));
    let next = sim.now() + period.max(Time::from_millis(1));
    if let Some(area) = zone_mut(sim, zone) {
        area.next_period = next;
        sim.state
            .timers
            .schedule(next, Phase::Period, Timer::ZonePeriod(zone));
    }
}

/// Runs its period if one is due now, as the last may be when it expires.
pub(crate) fn on_zone_period(sim: &mut Sim<'_>, zone: ObjectId) -> Option<()> {
    let (def, now) = (zone_def(sim, zone)?, sim.now());
    zone_mut(sim, zone).filter(|area| area.next_period <= now)?;
    sim.scratch.cause = sim.state.present(zone)?.origin.cause;
    schedule_zone_period(sim, zone, def);
    scan_zone(sim, zone);
    let ObjectKind::Zone(area) = &sim.state.objects.get(zone)?.form else {
        return None;
    };
    let inside = sim
        .scratch
        .found
        .share(area.inside.iter().copied().map(Target::Actor));
    sim.queue_hook(def.on_period, Host::Object(zone), Value::List(inside));
    Some(())
}

/// Brings a zone that follows its owner to where the owner is.
pub(super) fn follow_owner(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef) -> Option<()> {
    let owner = sim.state.present(zone)?.owner;
    let pose = sim.reader().pose(owner.filter(|_| def.follows_owner)?)?;
    sim.state.objects.get_mut(zone)?.pose = Some(pose);
    sim.mark_dirty(zone, Dirty::POSE);
    Some(())
}

/// Finds who has come and who has gone. `None` if it is no zone.
pub(crate) fn scan_zone(sim: &mut Sim<'_>, zone: ObjectId) -> Option<()> {
    let (def, cause) = (zone_def(sim, zone)?, sim.state.present(zone)?.origin.cause);
    follow_owner(sim, zone, def);
    let (mut found, mut inside) = (sim.cells.ranked.take(), sim.cells.objects.take());
    targeting::select(&sim.eval(zone), &def.area, &mut found);
    inside.extend(found.iter().filter_map(|(_, target)| target.actor()));
    inside.sort_unstable();
    inside.dedup();
    sim.cells.ranked.give(found);
    sim.with_cause(cause, |sim| {
        set_inside(sim, zone, def, &inside);
        immunities::follow_immunities(sim, zone, def, &inside);
    });
    sim.cells.objects.give(inside);
    Some(())
}

/// The dead leave at once, so that one who is revived within the step enters afresh.
pub(crate) fn leave_zones(sim: &mut Sim<'_>, actor: ObjectId) {
    let mut next = 0;
    while let Some(zone) = sim.state.objects.next_in(&sim.state.index.zones, &mut next) {
        sim.reader().note_searched(1);
        leave_zone(sim, zone, actor);
    }
}

fn leave_zone(sim: &mut Sim<'_>, zone: ObjectId, actor: ObjectId) -> Option<()> {
    let def = zone_def(sim, zone)?;
    let place = zone_mut(sim, zone)?.inside.binary_search(&actor).ok()?;
    let mut inside = sim.cells.objects.take();
    inside.extend_from_slice(&zone_mut(sim, zone)?.inside);
    inside.remove(place);
    set_inside(sim, zone, def, &inside);
    sim.cells.objects.give(inside);
    Some(())
}

/// Everyone leaves a zone that is being despawned.
pub(crate) fn close_zone(sim: &mut Sim<'_>, zone: ObjectId) {
    if let Some(def) = zone_def(sim, zone) {
        sim.state.index.zones.set(zone.slot(), false);
        sim.state.index.catchers.set(zone.slot(), false);
        set_inside(sim, zone, def, &[]);
    }
}

pub(super) fn set_inside(
    sim: &mut Sim<'_>,
    zone: ObjectId,
    def: &ZoneDef,
    inside: &[ObjectId],
) -> Option<()> {
    let area = zone_mut(sim, zone).filter(|area| area.inside != inside)?;
    let mut area = ZoneState {
        inside: std::mem::take(&mut area.inside),
        effects: std::mem::take(&mut area.effects),
        immune: std::mem::take(&mut area.immune),
        ..*area
    };
    area.effects.retain(|&(_, effect)| {
        sim.state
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
            let ends = sim
                .state
                .effects
                .get(effect)
                .map_or(Time::MAX, |effect| effect.ends);
            if def.linger > Time::ZERO {
                effects::set_end(sim, effect, ends.min(sim.now() + def.linger));
            } else {
                effects::remove(sim, effect, RemovalReason::Released);
            }
        }
        sim.queue_hook(def.on_leave, Host::Object(zone), Value::Object(actor));
    }
    for &actor in inside {
        if area.inside.binary_search(&actor).is_err() {
            enter_zone(sim, zone, def, &mut area, actor);
        }
    }
    area.immune.retain(|it| inside.binary_search(&it.0).is_ok());
    area.inside.clear();
    area.inside.extend_from_slice(inside);
    *zone_mut(sim, zone)? = area;
    Some(())
}

/// The copies of an effect that a zone has put on an actor.
pub(super) fn held_copies<'s>(
    sim: &'s Sim<'_>,
    area: &ZoneState,
    effect: EffectId,
    actor: ObjectId,
) -> impl Iterator<Item = (EffectHandle, &'s ActiveEffect)> {
    area.effects
        .iter()
        .filter(move |held| held.0 == actor)
        .filter_map(|held| Some((held.1, sim.state.effects.get(held.1)?)))
        .filter(move |held| held.1.def == effect)
}

fn enter_zone(
    sim: &mut Sim<'_>,
    zone: ObjectId,
    def: &ZoneDef,
    area: &mut ZoneState,
    actor: ObjectId,
) -> Option<()> {
    for &effect in &def.effects {
        let application = immunities::zone_application(sim, zone, effect, actor)?;
        let lingering = held_copies(sim, area, effect, actor).next();
        // Whoever comes back in time keeps the same effect, so that its icon does not flicker.
        if let Some((handle, lingering)) = lingering {
            let is_timed = matches!(sim.defs.effects[effect].lifetime, Lifetime::Timed(_));
            effects::set_end(
                sim,
                handle,
                if is_timed {
                    sim.now() + lingering.duration
                } else {
                    Time::MAX
                },
            );
        } else if let Ok(Some(handle)) = effects::apply(sim, &application) {
            area.effects.push((actor, handle));
        }
    }
    sim.queue_hook(def.on_enter, Host::Object(zone), Value::Object(actor));
    Some(())
}
