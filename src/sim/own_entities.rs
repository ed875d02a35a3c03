//! Tells a fight which entities of a world are its own, and which of them the game has taken away.
//!
//! hecs announces no despawns. But it drops a despawned entity's components, so each
//! [`Combatant`] leaves word with its fight as it is dropped. One that the game removes and keeps
//! is not dropped: that shows as fewer of them in the world than are alive, and costs a search.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use hecs::{Archetype, Entity, World};

use super::components::Combatant;
use crate::base::handles::ObjectId;

/// What a fight shares with its components.
#[derive(Default)]
struct Register {
    dropped: Mutex<Vec<ObjectId>>,
    /// Saves taking the lock to find that empty.
    has_dropped: AtomicBool,
    /// Whether the fight itself has been dropped.
    is_over: AtomicBool,
}

impl Register {
    fn dropped(&self) -> MutexGuard<'_, Vec<ObjectId>> {
        self.dropped.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Names one fight, without counting as one of its components.
#[derive(Clone)]
pub(crate) struct FightId(Weak<Register>);

/// The part of a [`Combatant`] that ties it to its fight.
pub(crate) struct Membership {
    pub id: ObjectId,
    /// A clone has none, so that it is not counted and its drop tells nobody.
    register: Option<Arc<Register>>,
}

impl Clone for Membership {
    fn clone(&self) -> Self {
        Self {
            id: self.id,
            register: None,
        }
    }
}

impl Membership {
    pub fn is_of(&self, fight: &FightId) -> bool {
        self.register.as_ref().map(Arc::as_ptr) == Some(fight.0.as_ptr())
    }

    /// Whether its fight has been dropped, or it has none.
    pub fn is_abandoned(&self) -> bool {
        self.live_register().is_none()
    }

    fn live_register(&self) -> Option<&Register> {
        let register = self.register.as_deref();
        register.filter(|register| !register.is_over.load(Ordering::Relaxed))
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        if let Some(register) = self.live_register() {
            register.dropped().push(self.id);
            register.has_dropped.store(true, Ordering::Release);
        }
    }
}

/// It is no part of the state: whatever it says is checked against the world.
#[derive(Default)]
pub(crate) struct OwnEntities {
    register: Arc<Register>,
    /// The other fights that were in the world at the last search.
    neighbours: Vec<FightId>,
    /// At the last search, how many of all these fights' components were alive but not in the world.
    elsewhere: isize,
    /// At the last search, how many of its own stood for no object, because the game had kept them.
    kept: isize,
}

impl Drop for OwnEntities {
    fn drop(&mut self) {
        self.register.is_over.store(true, Ordering::Relaxed);
    }
}

impl OwnEntities {
    pub fn fight(&self) -> FightId {
        FightId(Arc::downgrade(&self.register))
    }

    pub fn enrol(&self, id: ObjectId) -> Membership {
        Membership {
            id,
            register: Some(Arc::clone(&self.register)),
        }
    }

    #[inline]
    pub fn owns(&self, combatant: &Combatant) -> bool {
        let register = combatant.membership.register.as_ref();
        register.is_some_and(|register| Arc::ptr_eq(register, &self.register))
    }

    /// Whether `entity` is in the world as this fight's object `id`.
    pub fn has(&self, world: &World, entity: Entity, id: ObjectId) -> bool {
        let combatant = world.get::<&Combatant>(entity);
        combatant.is_ok_and(|combatant| self.owns(&combatant) && combatant.id() == id)
    }

    /// Whether `entity` is in the world as part of another fight.
    pub fn is_anothers(&self, world: &World, entity: Entity) -> bool {
        let combatant = world.get::<&Combatant>(entity);
        combatant.is_ok_and(|combatant| !self.owns(&combatant))
    }

    /// Whether the world is sure to have exactly `count` of this fight's entities.
    #[inline]
    pub fn is_complete(&self, world: &World, count: u32) -> bool {
        self.alive() as isize - self.kept == count as isize
            && self.count_elsewhere(world) == self.elsewhere
    }

    #[inline]
    pub fn has_dropped(&self) -> bool {
        self.register.has_dropped.load(Ordering::Acquire)
    }

    /// Appends the objects whose components were dropped since the last call, for whatever reason.
    pub fn take_dropped(&self, out: &mut Vec<ObjectId>) {
        self.register.has_dropped.store(false, Ordering::Relaxed);
        out.append(&mut self.register.dropped());
    }

    /// Must follow a search of the world that found `count` of this fight's entities, so that
    /// what was amiss does not call for another.
    pub fn note_search(&mut self, world: &World, count: u32) {
        let mut neighbours = std::mem::take(&mut self.neighbours);
        neighbours.clear();
        for combatant in world.query::<&Combatant>().iter() {
            let Some(register) = &combatant.membership.register else {
                continue;
            };
            // Entities of one fight mostly come together, so the newest is the likeliest.
            let mut known = neighbours.iter().rev();
            if !self.owns(combatant) && !known.any(|fight| combatant.membership.is_of(fight)) {
                neighbours.push(FightId(Arc::downgrade(register)));
            }
        }
        self.neighbours = neighbours;
        self.kept = self.alive() as isize - count as isize;
        self.elsewhere = self.count_elsewhere(world);
    }

    #[inline]
    fn alive(&self) -> usize {
        Arc::strong_count(&self.register) - 1
    }

    /// It counts by archetype, and visits no entity. Each neighbour adds one for itself, which is
    /// harmless, since only a change matters.
    #[inline]
    fn count_elsewhere(&self, world: &World) -> isize {
        let archetypes = world.archetypes();
        let combatants = archetypes.filter(|archetype| archetype.has::<Combatant>());
        let in_world: u32 = combatants.map(Archetype::len).sum();
        let of_neighbours: usize = self
            .neighbours
            .iter()
            .map(|fight| fight.0.strong_count())
            .sum();
        (self.alive() + of_neighbours) as isize - in_world as isize
    }
}
