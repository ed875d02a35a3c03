//! Zones: areas that know who is inside, and hold effects on them.

use super::immunities;
use crate::base::events::RemovalReason;
use crate::base::handles::{EffectHandle, Handle, ObjectId};
use crate::base::ids::EffectId;
use crate::base::target_data::Target;
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::content::{Lifetime, ZoneDef};
use crate::rules::effects::Application;
use crate::rules::{effects, targeting};
use crate::sim::{Dirty, Sim};
use crate::state::{Host, Phase, Timer, ZoneState};

pub(super) fn state_of<'s>(sim: &'s Sim<'_>, zone: ObjectId) -> &'s ZoneState {
    sim.state.objects[zone].zone().expect("it is a zone")
}

pub(super) fn state_mut<'s>(sim: &'s mut Sim<'_>, zone: ObjectId) -> &'s mut ZoneState {
    sim.state.objects[zone].zone_mut().expect("it is a zone")
}

/// `None` if it has been despawned, or is no zone.
pub(super) fn zone_def<'a>(sim: &Sim<'a>, id: ObjectId) -> Option<&'a ZoneDef> {
    sim.defs.templates[sim.state.present(id)?.template].zone()
}

pub(super) fn open(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef) {
    let index = &mut sim.state.index;
    index.zones.set(zone.slot(), true);
    index.catchers.set(zone.slot(), def.catches_projectiles());
    sim.mark_dirty(zone, Dirty::POSE);
    schedule_period(sim, zone, def);
    scan_zone(sim, zone);
}

/// Everyone leaves a zone that is being despawned.
pub(crate) fn close_zone(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef) {
    sim.state.index.zones.set(zone.slot(), false);
    sim.state.index.catchers.set(zone.slot(), false);
    set_occupants(sim, zone, def, &[]);
}

fn schedule_period(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef) {
    let period = match &def.period {
        Some(period) => {
            let eval = sim.eval(zone);
            let lifetime = match eval.ends() {
                Time::MAX => Time::MAX,
                ends => ends - eval.started(),
            };
            Time::period_within(eval.number(period).unwrap_or(0.0), lifetime)
        }
        None => Time::MAX,
    };
    let next = sim.now() + period;
    state_mut(sim, zone).next_period = next;
    let timer = Timer::ZonePeriod(zone);
    sim.state.timers.schedule(next, Phase::Period, timer);
}

/// Runs a zone's period if one is due now, as the last may be when it expires.
pub(crate) fn on_zone_period(sim: &mut Sim<'_>, zone: ObjectId) {
    let Some(def) = zone_def(sim, zone) else {
        return;
    };
    if state_of(sim, zone).next_period > sim.now() {
        return;
    }
    sim.scratch.cause = sim.state.objects[zone].origin.cause;
    schedule_period(sim, zone, def);
    scan_zone(sim, zone);
    let state = sim.state.objects[zone].zone().expect("it is a zone");
    let occupants = state.inside.iter().copied().map(Target::Actor);
    let targets = Value::List(sim.scratch.found.share(occupants));
    sim.queue_hook(def.on_period, Host::Object(zone), targets);
}

/// Brings a zone that follows its owner to where the owner is.
pub(super) fn follow_owner(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef) {
    if def.follows_owner
        && let Some(owner) = sim.state.objects[zone].owner
        && let Some(pose) = sim.reader().pose(owner)
    {
        sim.state.objects[zone].pose = Some(pose);
        sim.mark_dirty(zone, Dirty::POSE);
    }
}

/// Finds who has come and who has gone. It does nothing to what is no zone.
pub(crate) fn scan_zone(sim: &mut Sim<'_>, zone: ObjectId) {
    let Some(def) = zone_def(sim, zone) else {
        return;
    };
    follow_owner(sim, zone, def);
    let mut found = sim.cells.ranked.take();
    targeting::select(&sim.eval(zone), &def.area, &mut found);
    let mut occupants = sim.cells.objects.take();
    occupants.extend(found.iter().filter_map(|(_, target)| target.actor()));
    occupants.sort_unstable();
    occupants.dedup();
    sim.cells.ranked.give(found);

    sim.with_cause(sim.state.objects[zone].origin.cause, |sim| {
        set_occupants(sim, zone, def, &occupants);
        immunities::follow_immunities(sim, zone, def, &occupants);
    });
    sim.cells.objects.give(occupants);
}

/// The dead leave at once, so that one who is revived within the step enters afresh.
pub(crate) fn leave_zones(sim: &mut Sim<'_>, actor: ObjectId) {
    let mut next = 0;
    while let Some(zone) = sim.state.objects.next_in(&sim.state.index.zones, &mut next) {
        sim.reader().note_searched(1);
        if let Some(def) = zone_def(sim, zone) {
            set_occupant(sim, zone, def, actor, false);
        }
    }
}

/// Has one occupant enter or leave, unless it already has.
pub(super) fn set_occupant(
    sim: &mut Sim<'_>,
    zone: ObjectId,
    def: &ZoneDef,
    occupant: ObjectId,
    is_inside: bool,
) {
    let inside = &mut state_mut(sim, zone).inside;
    match inside.binary_search(&occupant) {
        Err(place) if is_inside => {
            inside.insert(place, occupant);
            forget_ended_effects(sim, zone);
            enter(sim, zone, def, occupant);
        }
        Ok(place) if !is_inside => {
            inside.remove(place);
            forget_ended_effects(sim, zone);
            leave(sim, zone, def, occupant);
        }
        _ => {}
    }
}

/// `occupants` is sorted. All who leave go before any enters, each oldest first.
fn set_occupants(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef, occupants: &[ObjectId]) {
    if state_of(sim, zone).inside == occupants {
        return;
    }
    forget_ended_effects(sim, zone);
    let mut inside = std::mem::take(&mut state_mut(sim, zone).inside);
    for &occupant in &inside {
        if occupants.binary_search(&occupant).is_err() {
            leave(sim, zone, def, occupant);
        }
    }
    for &occupant in occupants {
        if inside.binary_search(&occupant).is_err() {
            enter(sim, zone, def, occupant);
        }
    }
    inside.clear();
    inside.extend_from_slice(occupants);
    state_mut(sim, zone).inside = inside;
}

fn forget_ended_effects(sim: &mut Sim<'_>, zone: ObjectId) {
    let mut held = std::mem::take(&mut state_mut(sim, zone).effects);
    held.retain(|&(_, handle)| is_on(sim, handle));
    state_mut(sim, zone).effects = held;
}

pub(super) fn is_on(sim: &Sim<'_>, handle: EffectHandle) -> bool {
    let effect = sim.state.effects.get(handle);
    effect.is_some_and(|effect| effect.status.is_on())
}

fn enter(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef, occupant: ObjectId) {
    for &effect in &def.effects {
        let lingering = held_copies(sim, zone, effect, occupant).next();
        let Some(handle) = lingering else {
            apply_effect(sim, zone, effect, occupant);
            continue;
        };
        // Whoever comes back in time keeps the same effect, so that its icon does not flicker.
        let ends = match sim.defs.effects[effect].lifetime {
            Lifetime::Timed(_) => sim.now() + sim.state.effects[handle].duration,
            _ => Time::MAX,
        };
        effects::set_end(sim, handle, ends);
    }
    sim.queue_hook(def.on_enter, Host::Object(zone), Value::Object(occupant));
}

fn leave(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef, occupant: ObjectId) {
    for index in 0..state_of(sim, zone).effects.len() {
        let (holder, handle) = state_of(sim, zone).effects[index];
        if holder != occupant {
            continue;
        }
        if def.linger > Time::ZERO {
            let ends = sim.state.effects[handle].ends.min(sim.now() + def.linger);
            effects::set_end(sim, handle, ends);
        } else {
            effects::remove(sim, handle, RemovalReason::Released);
        }
    }
    let immune = &mut state_mut(sim, zone).immune;
    immune.retain(|&(actor, _)| actor != occupant);
    sim.queue_hook(def.on_leave, Host::Object(zone), Value::Object(occupant));
}

/// The copies of an effect that a zone has put on an actor.
pub(super) fn held_copies<'s>(
    sim: &'s Sim<'_>,
    zone: ObjectId,
    effect: EffectId,
    actor: ObjectId,
) -> impl Iterator<Item = EffectHandle> + 's {
    let effects = &sim.state.effects;
    let held = state_of(sim, zone).effects.iter();
    held.filter(move |&&(holder, _)| holder == actor)
        .map(|&(_, handle)| handle)
        .filter(move |&handle| effects.get(handle).is_some_and(|copy| copy.def == effect))
}

/// A zone's effects come from its owner, at the zone's level.
pub(super) fn application(
    sim: &Sim<'_>,
    zone: ObjectId,
    effect: EffectId,
    actor: ObjectId,
) -> Application<'static> {
    let zone = &sim.state.objects[zone];
    Application {
        origin: zone.origin,
        ..Application::new(effect, actor, zone.owner, zone.level)
    }
}

pub(super) fn apply_effect(sim: &mut Sim<'_>, zone: ObjectId, effect: EffectId, actor: ObjectId) {
    if let Ok(Some(handle)) = effects::apply(sim, &application(sim, zone, effect, actor)) {
        state_mut(sim, zone).effects.push((actor, handle));
    }
}
