//! Zones: areas that know who is inside, and hold effects on them.

mod barriers;
pub(super) mod catching;
mod held_effects;
mod occupants;
mod passing;
mod scan;

pub(crate) use barriers::{barrier_figure, place_barrier, remove_barrier};
pub(crate) use held_effects::retune_zone;
pub(crate) use occupants::leave_zones;
pub(super) use passing::{admit, has_inside, volume, would_admit};
pub(crate) use scan::{TeleportScan, enter_zones_at, scan_zone};

use crate::base::handles::{Handle, ObjectId};
use crate::base::target_data::Target;
use crate::base::time::Time;
use crate::content::ZoneDef;
use crate::content::expr::Value;
use crate::sim::{Dirty, Sim};
use crate::state::{Host, Phase, Timer, ZoneState};

fn state_of<'s>(sim: &'s Sim<'_>, zone: ObjectId) -> &'s ZoneState {
    sim.state.objects[zone].zone().expect("it is a zone")
}

fn state_mut<'s>(sim: &'s mut Sim<'_>, zone: ObjectId) -> &'s mut ZoneState {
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
    super::predict_for_zone(sim, zone);
}

/// Everyone leaves a zone that is being despawned. Effects that linger are no longer its own.
pub(crate) fn close_zone(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef) {
    sim.state.index.zones.set(zone.slot(), false);
    sim.state.index.catchers.set(zone.slot(), false);
    remove_barrier(sim, zone);
    occupants::set_all(sim, zone, def, &[]);
    for &(holder, _) in std::mem::take(&mut state_mut(sim, zone).effects).iter() {
        sim.state.index.space.zones_of.set(holder, zone, false);
    }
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

/// As [`follow_owner`], for what may be no zone.
pub(crate) fn bring_to_owner(sim: &mut Sim<'_>, id: ObjectId) {
    if let Some(def) = zone_def(sim, id) {
        follow_owner(sim, id, def);
    }
}

/// Brings a zone that follows its owner to where the owner is, unless something else carries it.
fn follow_owner(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef) {
    if def.follows_owner
        && !sim.state.attachments.is_rider(zone)
        && let Some(owner) = sim.state.objects[zone].owner
        && let Some(pose) = sim.reader().pose(owner)
    {
        sim.state.objects[zone].pose = Some(pose);
        sim.mark_dirty(zone, Dirty::POSE);
        index_zone(sim, zone, def);
    }
}

/// A zone that is being carried is listed along its whole way, for what crosses that in this step.
fn index_zone(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef) {
    sim.state.index_place(sim.defs, zone);
    let carrier = sim.state.objects[zone].owner.filter(|_| def.follows_owner);
    let extent = carrier.map_or(0.0, |carrier| sim.trail(carrier).extent());
    let grid = sim.state.index.space.zone_grid(def);
    if extent > 0.0
        && let Some(listed) = grid.get(zone)
    {
        grid.place(zone, listed.grown(extent));
    }
}

/// Appends the zones that go wherever `owner` goes.
pub(super) fn find_auras(sim: &Sim<'_>, owner: ObjectId, out: &mut Vec<ObjectId>) {
    let mut rest = sim.state.index.space.living_spawns.of(owner);
    while let [(_, (template, _)), ..] = *rest {
        let count = rest.partition_point(|(_, (other, _))| *other == template);
        let def = sim.defs.templates[template].zone();
        if def.is_some_and(ZoneDef::is_aura) {
            out.extend(rest[..count].iter().map(|&(_, (_, zone))| zone));
        }
        rest = &rest[count..];
    }
}

/// Appends the zones that an object is in, or whose effects linger on it.
fn find_visited(sim: &Sim<'_>, id: ObjectId, out: &mut Vec<ObjectId>) {
    let visited = sim.state.index.space.zones_of.of(id);
    out.extend(visited.iter().map(|&(_, zone)| zone));
}

/// Zones always take their turns in this order, whichever of them have one.
fn sort_into_turns(zones: &mut Vec<ObjectId>) {
    zones.sort_unstable_by_key(|zone| zone.slot());
    zones.dedup();
}
