//! Finds things by where they are and whom they are tied to. All of it follows from the rest of the state.

use super::grid::{Grid, Sphere};
use super::reuse::clone_in_place;
use super::{AgeList, Life, Object, ObjectKind, SlotSet, State};
use crate::base::handles::{EffectHandle, Handle, ObjectId};
use crate::base::ids::TemplateId;
use crate::content::{Defs, TemplateDef, ZoneDef};

#[derive(Debug, Default)]
pub(crate) struct SpaceIndex {
    /// The actors that have a place in the scene, and that the fight is not moving.
    pub standing: SlotSet,
    /// At least the actors whose positions every step checks.
    pub tracked: SlotSet,

    /// Each with its reach. Those that find projectiles are in `catchers` instead.
    pub zones: Grid,
    pub catchers: Grid,
    pub projectiles: Grid,
    pub corpses: Grid,

    /// For each object, the zones that it is in or whose effects linger on it.
    pub zones_of: Relation<ObjectId>,
    /// For each owner, its living spawns: by template, and then oldest first.
    pub living_spawns: Relation<(TemplateId, ObjectId)>,
    pub polled_effects: PolledEffects,
}

clone_in_place! {
    SpaceIndex {
        standing, tracked, zones, catchers, projectiles, corpses, zones_of, living_spawns,
        polled_effects
    }
}

impl SpaceIndex {
    /// Builds it afresh, as after a load.
    pub fn of(defs: &Defs, state: &State) -> Self {
        let mut index = Self::default();
        let exists = |id: &ObjectId| state.objects.get(*id).is_some();
        for (id, object) in state.objects.iter() {
            if object.life == Life::Despawned {
                continue;
            }
            index.place(&defs.templates[object.template], id, object);
            index.tracked.set(id.slot(), object.is_actor());
            if let Some(owner) = object.owner.filter(exists)
                && object.life == Life::Alive
            {
                index.living_spawns.set(owner, (object.template, id), true);
            }
            if let Some(zone) = object.zone() {
                let holders = zone.effects.iter().map(|(holder, _)| holder);
                for &visitor in zone.inside.iter().chain(holders).filter(|id| exists(id)) {
                    index.zones_of.set(visitor, id, true);
                }
            }
        }
        index
    }

    /// Lists an object where it is now, or nowhere if it has been despawned.
    pub fn place(&mut self, def: &TemplateDef, id: ObjectId, object: &Object) {
        let own_position = object.pose.map(|pose| pose.position);
        let own_position = own_position.filter(|_| object.life != Life::Despawned);
        // A box is grown by a radius along each axis, so its corners reach further than that.
        let radius = 2.0 * def.radius(&object.variables);
        let (grid, center, radius) = match &object.kind {
            ObjectKind::Actor(motion) => {
                let position = motion.tracking.position;
                self.standing.set(id.slot(), position.is_some());
                let corpse = position.filter(|_| object.life == Life::Dead);
                (&mut self.corpses, corpse, radius)
            }
            ObjectKind::Projectile(_) => (&mut self.projectiles, own_position, radius),
            ObjectKind::Zone(zone) => {
                let reach = zone.reach.unwrap_or(f32::INFINITY);
                let def = def.zone().expect("a zone has a zone's template");
                (self.zone_grid(def), own_position, reach)
            }
        };
        match center {
            Some(center) => grid.place(id, Sphere::new(center, radius)),
            None => grid.remove(id),
        }
    }

    pub fn zone_grid(&mut self, def: &ZoneDef) -> &mut Grid {
        if def.catches_projectiles() {
            &mut self.catchers
        } else {
            &mut self.zones
        }
    }
}

impl State {
    /// Whether a zone will take this effect off the actor again.
    pub fn is_held_by_zone(&self, actor: ObjectId, effect: EffectHandle) -> bool {
        let zones = self.index.space.zones_of.of(actor).iter();
        let mut zones = zones.filter_map(|&(_, zone)| self.objects[zone].zone());
        zones.any(|zone| zone.holds(actor, effect))
    }

    /// Must follow when an object is spawned, despawned, killed or revived, or has moved.
    pub fn index_place(&mut self, defs: &Defs, id: ObjectId) {
        let object = &self.objects[id];
        let def = &defs.templates[object.template];
        self.index.space.place(def, id, object);
    }

    /// Must follow when a spawn begins or stops counting as one of its owner's living spawns.
    pub fn index_spawn(&mut self, spawn: ObjectId, is_living: bool) {
        let object = &self.objects[spawn];
        if let Some(owner) = object.owner
            && (!is_living || self.objects.get(owner).is_some())
        {
            let living_spawns = &mut self.index.space.living_spawns;
            living_spawns.set(owner, (object.template, spawn), is_living);
        }
    }
}

/// A sorted list for each object.
///
/// An object's entries may outlast it, and its slot be taken by another, so each names its object.
#[derive(Debug)]
pub(crate) struct Relation<T> {
    by_slot: Vec<AgeList<(ObjectId, T)>>,
}

impl<T> Default for Relation<T> {
    fn default() -> Self {
        Self {
            by_slot: Vec::new(),
        }
    }
}

impl<T: Copy> Clone for Relation<T> {
    fn clone(&self) -> Self {
        Self {
            by_slot: self.by_slot.clone(),
        }
    }

    fn clone_from(&mut self, other: &Self) {
        self.by_slot.clone_from(&other.by_slot);
    }
}

impl<T: Copy + Ord> Relation<T> {
    /// Each with `id` itself.
    pub fn of(&self, id: ObjectId) -> &[(ObjectId, T)] {
        let Some(entries) = self.by_slot.get(id.slot()) else {
            return &[];
        };
        let start = entries.partition_point(|(of, _)| *of < id);
        let end = entries.partition_point(|(of, _)| *of <= id);
        &entries[start..end]
    }

    pub fn set(&mut self, id: ObjectId, value: T, is_related: bool) {
        if self.by_slot.len() <= id.slot() {
            if !is_related {
                return;
            }
            self.by_slot.resize(id.slot() + 1, AgeList::default());
        }
        let entries = &mut self.by_slot[id.slot()];
        match entries.binary_search(&(id, value)) {
            Err(place) if is_related => entries.insert(place, (id, value)),
            Ok(place) if !is_related => entries.remove(place),
            _ => {}
        }
    }
}

/// The polled effects by the actors that they are on and from, so that a teleport need not search
/// them all. It is filled in only when a teleport asks, and emptied when they are all rechecked.
#[derive(Debug, Default)]
pub(crate) struct PolledEffects {
    /// How many of the polled watchers have been added.
    pub added: usize,
    /// By slot, the newest of its links.
    newest: Vec<Option<u32>>,
    links: Vec<Link>,
}

clone_in_place! {
    PolledEffects {
        added, newest, links
    }
}

#[derive(Clone, Copy, Debug)]
struct Link {
    object: ObjectId,
    effect: EffectHandle,
    older: Option<u32>,
}

impl PolledEffects {
    pub fn add(&mut self, object: ObjectId, effect: EffectHandle) {
        if self.newest.len() <= object.slot() {
            self.newest.resize(object.slot() + 1, None);
        }
        let older = self.newest[object.slot()].replace(self.links.len() as u32);
        self.links.push(Link {
            object,
            effect,
            older,
        });
    }

    /// Forgets an object's effects, and returns them, newest first.
    pub fn take(&mut self, object: ObjectId) -> impl Iterator<Item = EffectHandle> {
        let newest = self.newest.get_mut(object.slot()).and_then(Option::take);
        let link = |index: Option<u32>| Some(self.links[index? as usize]);
        std::iter::successors(link(newest), move |newer| link(newer.older))
            .filter(move |link| link.object == object)
            .map(|link| link.effect)
    }

    /// Must follow any change to the polled watchers but an addition at their end.
    pub fn clear(&mut self) {
        self.added = 0;
        for link in self.links.drain(..) {
            self.newest[link.object.slot()] = None;
        }
    }
}
