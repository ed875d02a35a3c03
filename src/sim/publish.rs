//! Brings components up to date, as a step or an edit ends.
//!
//! Asking hecs for an entity's component is a search. So each header remembers its entity's
//! archetype and row, and components are written straight into the columns. The game can move an
//! entity at any time, so the row is checked first, and the search is made if it is wrong.

use hecs::{Archetype, ArchetypeColumnMut, Component, Entity, World};

use super::components::{Abilities, Attributes, Projectile, Zone};
use super::{Dirty, Sim};
use crate::base::handles::{Handle, ObjectId};
use crate::base::tags::Tags;
use crate::state::{Header, Life, ObjectKind, State};

/// The columns of one archetype, each borrowed when it is first needed.
struct Columns<'w> {
    number: u16,
    archetype: Option<&'w Archetype>,
    /// The entity in each row.
    ids: &'w [u32],
    attributes: Option<ArchetypeColumnMut<'w, Attributes>>,
    tags: Option<ArchetypeColumnMut<'w, Tags>>,
    abilities: Option<ArchetypeColumnMut<'w, Abilities>>,
}

impl<'w> Columns<'w> {
    fn new(world: &'w World, number: u16) -> Self {
        let archetype = world.archetypes().nth(number.into());
        Self {
            number,
            archetype,
            ids: archetype.map_or(&[], Archetype::ids),
            attributes: None,
            tags: None,
            abilities: None,
        }
    }

    /// Updates an actor's components. Returns false if it is not in the row where it was last found.
    #[inline(always)]
    fn write(&mut self, state: &State, id: ObjectId, header: &Header, dirty: Dirty) -> bool {
        let row = header.row as usize;
        let Some(archetype) = self
            .archetype
            .filter(|_| self.ids.get(row) == Some(&header.entity.id()))
        else {
            return false;
        };
        if dirty.has(Dirty::ATTRIBUTES)
            && let Some(attributes) = cell(&mut self.attributes, archetype, row)
        {
            attributes.refresh(&state.attributes, id, dirty);
        }
        if dirty.has(Dirty::TAGS)
            && let Some(tags) = cell(&mut self.tags, archetype, row)
        {
            tags.clone_from(&state.objects[id].tags);
        }
        if dirty.has(Dirty::ABILITIES)
            && let Some(abilities) = cell(&mut self.abilities, archetype, row)
        {
            abilities.refresh(state, &state.objects[id], dirty);
        }
        true
    }
}

/// `None` if the game has taken that component off.
#[inline(always)]
fn cell<'c, 'w, T: Component>(
    column: &'c mut Option<ArchetypeColumnMut<'w, T>>,
    archetype: &'w Archetype,
    row: usize,
) -> Option<&'c mut T> {
    if column.is_none() {
        *column = archetype.get::<&mut T>();
    }
    column.as_mut()?.get_mut(row)
}

impl Sim<'_> {
    /// Brings the components of whatever changed up to date.
    #[inline]
    pub fn publish(&mut self) {
        if !self.out.dirty_objects.is_empty() {
            if self.out.keeps_filter_components {
                self.publish_filter_components();
            }
            self.publish_by_row();
            self.publish_by_search();
        }
    }

    /// Leaves in the list only those that need a search.
    fn publish_by_row(&mut self) {
        let state = &mut *self.state;
        let mut columns = Columns::new(self.world, u16::MAX);
        let dirty_objects = &mut self.out.dirty_objects[..];
        let mut left = 0;
        for index in 0..dirty_objects.len() {
            let id = dirty_objects[index];
            let header = &state.headers.slots[id.slot()];
            if header.id == Some(id) && header.is_actor() {
                if header.archetype != columns.number {
                    columns = Columns::new(self.world, header.archetype);
                }
                if columns.write(state, id, header, Dirty(header.dirty)) {
                    state.headers.slots[id.slot()].dirty = 0;
                    continue;
                }
                self.out.row_misses += 1;
            }
            dirty_objects[left] = id;
            left += 1;
        }
        self.out.dirty_objects.truncate(left);
    }

    fn publish_by_search(&mut self) {
        for marked in self.out.dirty_objects.drain(..) {
            // The slot may have changed hands since it was marked, and its new object is then dirty.
            let header = &mut self.state.headers.slots[marked.slot()];
            let dirty = Dirty(std::mem::take(&mut header.dirty));
            if let Some(id) = header.id.filter(|_| header.life != Life::Despawned) {
                let entity = header.entity;
                publish_object(self.state, self.world, id, entity, dirty);
            }
        }
        // Finding every row again visits every actor, so it waits until searches have cost as much.
        if self.out.row_misses > self.state.objects.len() / 2 + 64 {
            self.find_rows();
        }
    }

    fn find_rows(&mut self) {
        self.out.row_misses = 0;
        let archetypes = (0..u16::MAX).zip(self.world.archetypes());
        for (number, archetype) in archetypes.filter(|(_, archetype)| archetype.has::<Attributes>())
        {
            for (row, &entity) in (0..).zip(archetype.ids()) {
                let id = self
                    .state
                    .index
                    .by_entity
                    .get(entity as usize)
                    .copied()
                    .flatten();
                if let Some(header) = id.and_then(|id| self.state.header_mut(id)) {
                    header.archetype = number;
                    header.row = row;
                }
            }
        }
    }
}

/// A component that the game has taken off, or whose entity it has despawned, is passed over.
#[inline]
fn publish_object(state: &State, world: &mut World, id: ObjectId, entity: Entity, dirty: Dirty) {
    let object = &state.objects[id];
    if dirty.has(Dirty::TAGS)
        && let Ok(tags) = world.query_one_mut::<&mut Tags>(entity)
    {
        tags.clone_from(&object.tags);
    }
    match (&object.kind, object.pose.filter(|_| dirty.has(Dirty::POSE))) {
        (ObjectKind::Actor(_), _) => {
            if dirty.has(Dirty::ATTRIBUTES)
                && let Ok(attributes) = world.query_one_mut::<&mut Attributes>(entity)
            {
                attributes.refresh(&state.attributes, id, dirty);
            }
            if dirty.has(Dirty::ABILITIES)
                && let Ok(abilities) = world.query_one_mut::<&mut Abilities>(entity)
            {
                abilities.refresh(state, object, dirty);
            }
        }
        (ObjectKind::Projectile(flight), Some(pose)) => {
            if let Ok(shown) = world.query_one_mut::<&mut Projectile>(entity) {
                shown.position = pose.position;
                shown.velocity = flight.velocity;
            }
        }
        (ObjectKind::Zone(_), Some(pose)) => {
            if let Ok(shown) = world.query_one_mut::<&mut Zone>(entity) {
                shown.pose = pose;
            }
        }
        (_, None) => {}
    }
}
