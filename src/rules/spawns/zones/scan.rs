//! Finds who is in a zone.
//!
//! Every zone looks for everybody as each step ends. In between, something that is spawned or
//! teleported concerns only the zones around it, and most of those need only look for that one thing.

use super::{find_auras, held_effects, occupants, state_mut, state_of, zone_def};
use crate::base::events::Figure;
use crate::base::handles::{Handle, ObjectId};
use crate::content::{Finds, SelectorShape, ZoneDef};
use crate::rules::targeting;
use crate::sim::Sim;
use crate::state::Sphere;

/// A zone that may grow or move before it next looks is indexed as this many times its size.
const ROOM_TO_CHANGE: f32 = 2.0;

/// Finds who has come and who has gone. It does nothing to what is no zone.
pub(crate) fn scan_zone(sim: &mut Sim<'_>, zone: ObjectId) {
    let Some(def) = zone_def(sim, zone) else {
        return;
    };
    super::follow_owner(sim, zone, def);
    if def.barrier.is_some() {
        super::place_barrier(sim, zone);
    }
    let mut found = sim.read_scratch.scored_targets.take();
    let placement = targeting::select(&sim.eval(zone), &def.area, &mut found);
    let mut inside = sim.read_scratch.objects.take();
    inside.extend(found.iter().filter_map(|(_, target)| target.actor()));
    inside.sort_unstable();
    inside.dedup();
    sim.read_scratch.scored_targets.give(found);
    set_reach(sim, zone, def, placement.figure);

    sim.with_cause(sim.state.objects[zone].origin.cause, |sim| {
        settle_owed(sim, zone, def, &inside);
        occupants::set_all(sim, zone, def, &inside);
    });
    held_effects::forget_lingered(sim, zone);
    sim.read_scratch.objects.give(inside);
}

/// Records how far from its own position a zone whose area is `figure` can find anything.
pub(super) fn set_reach(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef, figure: Option<Figure>) {
    let reach = match figure {
        _ if def.has_no_area() => Some(0.0),
        _ if def.area.from.is_some() || matches!(def.area.shape, SelectorShape::Ground { .. }) => {
            None
        }
        Some(Figure::Line { from, to }) => Some(from.distance(to)),
        Some(Figure::Capsule { from, to, radius }) => Some(from.distance(to) + radius),
        Some(Figure::Sphere { radius, .. }) => Some(radius),
        Some(Figure::Cone { range, .. }) => Some(range),
        Some(Figure::Box {
            length,
            width,
            height,
            ..
        }) => Some(glam::Vec3::new(length, width / 2.0, height / 2.0).length()),
        _ => None,
    };
    let room = if def.is_fixed() { 1.0 } else { ROOM_TO_CHANGE };
    state_mut(sim, zone).reach = reach.map(|reach| reach * room);
    super::index_zone(sim, zone, def);
}

/// The zones that must look again because things have been spawned or teleported.
#[derive(Default)]
pub(crate) struct TeleportScan {
    /// Each zone with a thing that concerns it: in the zones' turns, and then oldest thing first.
    pairs: Vec<(ObjectId, ObjectId)>,
    next: usize,
}

impl TeleportScan {
    /// Takes over all that has been noted since zones last looked.
    pub fn begin(sim: &mut Sim<'_>) -> Self {
        let mut pairs = std::mem::take(&mut sim.scratch.space.zone_pairs);
        let mut zones = sim.read_scratch.objects.take();
        for &id in &sim.scratch.space.teleported {
            super::find_visited(sim, id, &mut zones);
            find_auras(sim, id, &mut zones);
            find_near(sim, id, &mut zones);
            pairs.extend(zones.drain(..).map(|zone| (zone, id)));
        }
        sim.read_scratch.objects.give(zones);
        sim.scratch.space.teleported.clear();
        pairs.sort_unstable_by_key(|&(zone, id)| (zone.slot(), id));
        pairs.dedup();
        Self { pairs, next: 0 }
    }

    /// Gives the next zone its turn. Returns false once all have had theirs.
    pub fn scan_next(&mut self, sim: &mut Sim<'_>) -> bool {
        let rest = &self.pairs[self.next..];
        let Some(&(zone, _)) = rest.first() else {
            self.pairs.clear();
            sim.scratch.space.zone_pairs = std::mem::take(&mut self.pairs);
            self.next = 0;
            return false;
        };
        let count = rest.iter().take_while(|pair| pair.0 == zone).count();
        let mut moved = sim.read_scratch.objects.take();
        moved.extend(rest[..count].iter().map(|&(_, id)| id));
        scan_for(sim, zone, &moved);
        sim.read_scratch.objects.give(moved);
        self.next += count;
        true
    }
}

/// Has the zones around an actor look for it at once.
pub(crate) fn enter_zones_at(sim: &mut Sim<'_>, actor: ObjectId) {
    let mut zones = sim.read_scratch.objects.take();
    find_near(sim, actor, &mut zones);
    super::sort_into_turns(&mut zones);
    for &zone in &zones {
        scan_for(sim, zone, &[actor]);
    }
    sim.read_scratch.objects.give(zones);
}

/// Appends the zones that may reach an object.
fn find_near(sim: &Sim<'_>, id: ObjectId, out: &mut Vec<ObjectId>) {
    let index = &sim.state.index.space;
    // A zone that needs no space reaches even what has no place.
    let position = sim.reader().position(id).unwrap_or_default();
    let bounds = Sphere::new(position, sim.reader().bounding_radius(id));
    index.zones.find(bounds, out);
    if !sim.state.is_actor(id) {
        index.catchers.find(bounds, out);
    }
}

/// Has a zone look for a few things only, if that tells it all that has changed.
fn scan_for(sim: &mut Sim<'_>, zone: ObjectId, moved: &[ObjectId]) {
    let Some(def) = zone_def(sim, zone).filter(|def| !def.has_no_area()) else {
        return;
    };
    let owner = sim.state.objects[zone].owner;
    let moves_zone = |&id: &ObjectId| id == zone || def.follows_owner && Some(id) == owner;
    let area = &def.area;
    let judges_each_alone = area.finds == Finds::Living
        && area.limit.is_none()
        && area.from.is_none()
        && area.toward.is_none()
        && (area.shape.encloses() || matches!(area.shape, SelectorShape::Everyone));
    if !judges_each_alone || moved.iter().any(moves_zone) {
        return scan_zone(sim, zone);
    }

    super::follow_owner(sim, zone, def);
    let mut inside = sim.read_scratch.objects.take();
    let mut is_decided = true;
    for &id in moved {
        match targeting::would_select(&sim.eval(zone), area, id) {
            Some(true) => inside.push(id),
            Some(false) => {}
            None => is_decided = false,
        }
    }
    if is_decided {
        let cause = sim.state.objects[zone].origin.cause;
        sim.with_cause(cause, |sim| update(sim, zone, def, moved, &inside));
    } else {
        scan_zone(sim, zone);
    }
    sim.read_scratch.objects.give(inside);
}

/// Of those that `moved`, only the ones `inside` are in the zone. Both are sorted.
fn update(
    sim: &mut Sim<'_>,
    zone: ObjectId,
    def: &ZoneDef,
    moved: &[ObjectId],
    inside: &[ObjectId],
) {
    settle_owed(sim, zone, def, inside);
    for &id in moved.iter().filter(|id| inside.binary_search(id).is_err()) {
        occupants::set_one(sim, zone, def, id, false);
    }
    for &id in inside {
        occupants::set_one(sim, zone, def, id, true);
    }
}

/// Only for those who stay: a newcomer's effects are about to be tried.
fn settle_owed(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef, inside: &[ObjectId]) {
    if def.effects.is_empty() {
        return;
    }
    for &occupant in inside {
        if state_of(sim, zone).has_inside(occupant) {
            held_effects::settle_owed(sim, zone, def, occupant);
        }
    }
}
