//! The components that a game filters its queries by. A fight keeps them only if it is asked to.

use hecs::{Component, Entity, World};
use smallvec::SmallVec;

use super::{Dirty, Sim};
use crate::base::handles::{EffectHandle, Handle, ObjectId};
use crate::base::ids::{EffectId, TeamId};
use crate::state::{Life, Object, State, Status};

/// The component on whatever is on a team. A charm changes it for as long as it lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Team(TeamId);

impl Team {
    /// The team.
    pub fn id(self) -> TeamId {
        self.0
    }
}

/// The component on a summon, a projectile or a zone that has an owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Owner(Entity);

impl Owner {
    /// The owner, who may since have been despawned.
    pub fn entity(self) -> Entity {
        self.0
    }
}

/// The component on a dead actor. It is taken off if the actor is revived.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Dead;

/// The component that lists an actor's lasting effects. Every actor has it.
///
/// It holds no times, so it changes only when an effect comes, goes, stacks or is inhibited.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effects(SmallVec<[EffectEntry; 4]>);

/// One of an actor's [`Effects`]. [`View::effects`](crate::View::effects) says more about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EffectEntry {
    /// For removing it.
    pub handle: EffectHandle,
    /// Its definition.
    pub effect: EffectId,
    /// Its stacks.
    pub stacks: u32,
    /// Whether its `ongoing` condition fails, so that it gives nothing for now.
    pub is_inhibited: bool,
}

impl Effects {
    /// Oldest first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = EffectEntry> + '_ {
        self.0.iter().copied()
    }

    /// Whether the actor has this effect, inhibited or not.
    pub fn has(&self, effect: EffectId) -> bool {
        self.iter().any(|entry| entry.effect == effect)
    }

    /// The stacks of all its copies.
    pub fn stacks(&self, effect: EffectId) -> u32 {
        let copies = self.iter().filter(|entry| entry.effect == effect);
        copies.fold(0, |sum, copy| sum.saturating_add(copy.stacks))
    }

    fn refresh(&mut self, state: &State, actor: &Object) {
        self.0.clear();
        for &handle in &actor.effects {
            let effect = &state.effects[handle];
            if effect.status.is_on() {
                self.0.push(EffectEntry {
                    handle,
                    effect: effect.def,
                    stacks: effect.stacks,
                    is_inhibited: effect.status == Status::Inhibited,
                });
            }
        }
    }
}

/// Takes them off an entity that stays in the world.
pub(super) fn strip(world: &mut World, entity: Entity) {
    use hecs::Or;
    if world.satisfies::<Or<Or<&Team, &Owner>, Or<&Dead, &Effects>>>(entity) {
        _ = world.remove_one::<Team>(entity);
        _ = world.remove_one::<Owner>(entity);
        _ = world.remove_one::<Dead>(entity);
        _ = world.remove_one::<Effects>(entity);
    }
}

/// Adding or removing a component moves its entity to another archetype, so that is done only on a change.
fn set<T: Component>(world: &mut World, entity: Entity, wanted: Option<T>) {
    match (world.query_one_mut::<&mut T>(entity), wanted) {
        (Ok(shown), Some(wanted)) => *shown = wanted,
        (Ok(_), None) => _ = world.remove_one::<T>(entity),
        (Err(_), Some(wanted)) => _ = world.insert_one(entity, wanted),
        (Err(_), None) => {}
    }
}

impl Sim<'_> {
    /// Must follow a change to what these components show: `part` is [`Dirty::SIDE`] or [`Dirty::EFFECTS`].
    #[inline(always)]
    pub fn mark_filter_dirty(&mut self, id: ObjectId, part: Dirty) {
        if self.out.keeps_filter_components {
            self.mark_dirty_out_of_line(id, part);
        }
    }

    #[cold]
    #[inline(never)]
    fn mark_dirty_out_of_line(&mut self, id: ObjectId, part: Dirty) {
        self.mark_dirty(id, part);
    }

    /// It comes before the other components are published, which clears the marks.
    #[inline(never)]
    pub(super) fn publish_filter_components(&mut self) {
        // Dying and reviving change a tag.
        const PARTS: Dirty = Dirty(Dirty::SIDE.0 | Dirty::EFFECTS.0 | Dirty::TAGS.0);
        let (state, world) = (&*self.state, &mut *self.world);
        for marked in &self.out.dirty_objects {
            // The slot may have changed hands since it was marked, and its new object is then dirty.
            let header = &state.headers.slots[marked.slot()];
            let (entity, dirty) = (header.entity, Dirty(header.dirty));
            let is_shown = |&id: &ObjectId| {
                dirty.has(PARTS)
                    && header.life != Life::Despawned
                    && self.out.own_entities.has(world, entity, id)
            };
            let Some(id) = header.id.filter(is_shown) else {
                continue;
            };
            let object = &state.objects[id];
            if dirty.has(Dirty::SIDE) {
                set(world, entity, object.team.map(Team));
                let owner = object.owner.and_then(|owner| state.entity_of(owner));
                set(world, entity, owner.map(Owner));
            }
            if dirty.has(Dirty::TAGS) {
                set(world, entity, (object.life == Life::Dead).then_some(Dead));
            }
            if dirty.has(Dirty::EFFECTS) && object.is_actor() {
                publish_effects(state, object, world, entity);
            }
        }
    }
}

fn publish_effects(state: &State, actor: &Object, world: &mut World, entity: Entity) {
    if let Ok(shown) = world.query_one_mut::<&mut Effects>(entity) {
        return shown.refresh(state, actor);
    }
    let mut effects = Effects::default();
    effects.refresh(state, actor);
    set(world, entity, Some(effects));
}
