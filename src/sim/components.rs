//! The components that a game can query. They show the state as of the last step or edit.

use glam::Vec3;
use hecs::{Entity, World};
use smallvec::SmallVec;

use super::roster::Membership;
use crate::base::handles::{Handle, ObjectId};
use crate::base::ids::{AbilityId, AttributeId, Id, TemplateId};
use crate::base::scene::Pose;
use crate::base::tags::Tags;
use crate::sim::{Dirty, Sim};
use crate::state::{AttributeCell, Object, ObjectKind, State};

/// The component on every actor, projectile and zone.
///
/// Removing it, like despawning the entity, takes the entity out of the fight at the next step or edit.
pub struct Combatant {
    pub(crate) membership: Membership,
    template: TemplateId,
}

impl Combatant {
    /// The definition that it was spawned from.
    pub fn template(&self) -> TemplateId {
        self.template
    }

    #[inline]
    pub(crate) fn id(&self) -> ObjectId {
        self.membership.id
    }
}

impl std::fmt::Debug for Combatant {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Combatant")
            .field("id", &self.id())
            .field("template", &self.template)
            .finish()
    }
}

impl PartialEq for Combatant {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id() && self.template == other.template
    }
}

impl Eq for Combatant {}

/// The component that holds the current values of an actor's attributes.
#[derive(Debug, Default, PartialEq)]
pub struct Attributes(SmallVec<[f64; 7]>);

impl Attributes {
    /// The current value. It is 0 for an id from other content.
    #[inline]
    pub fn get(&self, attribute: AttributeId) -> f64 {
        self.0.get(attribute.index()).copied().unwrap_or(0.0)
    }

    /// Copies the values whose bits are set.
    #[inline(always)]
    fn refresh(&mut self, row: &[AttributeCell], dirty: Dirty) {
        let (values, mut bits) = (self.0.as_mut_slice(), dirty.0 & Dirty::ATTRIBUTES.0);
        if values.len() != row.len() {
            return self.fill(row);
        }
        while bits != 0 {
            let mut at = bits.trailing_zeros() as usize;
            while at < row.len() {
                values[at] = row[at].current;
                at += Dirty::ATTRIBUTE_BITS;
            }
            bits &= bits - 1;
        }
    }

    #[cold]
    fn fill(&mut self, row: &[AttributeCell]) {
        self.0 = row.iter().map(|cell| cell.current).collect();
    }
}

/// The component that lists an actor's abilities.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Abilities {
    granted: SmallVec<[AbilityId; 8]>,
    running: SmallVec<[AbilityId; 8]>,
}

impl Abilities {
    /// Those that it has, oldest first.
    pub fn granted(&self) -> &[AbilityId] {
        &self.granted
    }

    /// Those that are running, oldest first, once for each activation.
    pub fn running(&self) -> &[AbilityId] {
        &self.running
    }
}

/// The component on a projectile. Projectiles have no body in the scene.
#[derive(Debug, Default, PartialEq)]
pub struct Projectile {
    position: Vec3,
    velocity: Vec3,
}

impl Projectile {
    /// Where it is.
    pub fn position(&self) -> Vec3 {
        self.position
    }

    /// In units a second.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }
}

/// The component on a zone. Zones have no body in the scene.
#[derive(Debug, Default, PartialEq)]
pub struct Zone {
    pose: Pose,
}

impl Zone {
    /// Where it is.
    pub fn pose(&self) -> Pose {
        self.pose
    }
}

/// Takes the crate's components off an entity that stays in the world.
pub(crate) fn strip(world: &mut World, entity: Entity) {
    _ = world.remove_one::<Combatant>(entity);
    _ = world.remove_one::<Tags>(entity);
    _ = world.remove_one::<Attributes>(entity);
    _ = world.remove_one::<Abilities>(entity);
    _ = world.remove_one::<Projectile>(entity);
    _ = world.remove_one::<Zone>(entity);
}

fn put(world: &mut World, entity: Option<Entity>, bundle: impl hecs::DynamicBundle) -> Entity {
    match entity.filter(|&entity| world.contains(entity)) {
        Some(entity) => {
            _ = world.insert(entity, bundle);
            entity
        }
        None => world.spawn(bundle),
    }
}

impl Sim<'_> {
    /// Call it before `entity` is stripped. One that the game has despawned is not noted.
    pub fn note_detached(&mut self, entity: Entity) {
        if self.world.satisfies::<&Tags>(entity) {
            let detached = &mut self.out.detached;
            if detached.len() == detached.capacity() {
                detached.retain(|&earlier| self.world.contains(earlier));
            }
            detached.push(entity);
        }
    }

    /// Puts an object's components on `entity`, or on a new one. They are filled in when the call ends.
    pub fn add_components(&mut self, id: ObjectId, entity: Option<Entity>) {
        let Some(object) = self.state.objects.get_mut(id) else {
            return;
        };
        let (combatant, tags) = (
            Combatant {
                membership: self.out.roster.enrol(id),
                template: object.template,
            },
            Tags::default(),
        );
        let entity = match object.form {
            ObjectKind::Actor(_) => put(
                self.world,
                entity,
                (combatant, tags, Attributes::default(), Abilities::default()),
            ),
            ObjectKind::Projectile(_) => {
                put(self.world, entity, (combatant, tags, Projectile::default()))
            }
            ObjectKind::Zone(_) => put(self.world, entity, (combatant, tags, Zone::default())),
        };
        object.entity = entity;
        self.state.index_entity(entity, id);
        self.mark_dirty(id, Dirty(u64::MAX));
    }

    /// Brings the components of whatever changed up to date.
    #[inline]
    pub fn publish(&mut self) {
        if self.out.dirty_objects.is_empty() {
            return;
        }
        self.publish_attributes_by_row();
        for marked in self.out.dirty_objects.drain(..) {
            // The slot may have changed hands since it was marked.
            let Some(header) = self
                .state
                .headers
                .slots
                .get_mut(marked.slot())
                .filter(|header| header.dirty != 0)
            else {
                continue;
            };
            let (id, dirty) = (header.id, Dirty(std::mem::take(&mut header.dirty)));
            if let Some((id, object)) = id.and_then(|id| Some((id, self.state.present(id)?))) {
                publish_object(self.state, self.world, id, object, dirty);
            }
        }
        if self.out.row_misses > self.state.objects.len() / 2 + 64 {
            self.note_rows();
        }
    }

    /// Writes straight into the archetypes' columns, which saves a search for each entity. It leaves
    /// in the list only those with more to do.
    fn publish_attributes_by_row(&mut self) {
        let (headers, table) = (&mut self.state.headers, &self.state.attributes);
        let marked = &mut self.out.dirty_objects[..];
        let (mut next, mut left) = (0, 0);
        while let Some(&first) = marked.get(next) {
            let open = headers.get(first).map_or(u16::MAX, |it| it.archetype);
            let archetype = self.world.archetypes().nth(open.into());
            let mut column = archetype.and_then(|it| it.get::<&mut Attributes>());
            let (ids, values) = (
                archetype.map_or(&[][..], |it| it.ids()),
                column.as_deref_mut().unwrap_or_default(),
            );
            while let Some(&id) = marked.get(next) {
                // Read ahead in a tight loop, so that the waits for memory overlap.
                if next.is_multiple_of(32) {
                    for ahead in marked[next..].iter().take(32) {
                        let row = headers.slots.get(ahead.slot()).map_or(0, |it| it.row);
                        std::hint::black_box(values.get(row as usize).map(|it| it.0.spilled()));
                    }
                }
                let is_done = match headers.get_mut(id) {
                    Some(header)
                        if header.is_actor() && Dirty(header.dirty).has(Dirty::ATTRIBUTES) =>
                    {
                        let row = header.row as usize;
                        match values.get_mut(row) {
                            _ if header.archetype != open => break,
                            Some(values) if ids.get(row) == Some(&header.entity.id()) => {
                                values.refresh(table.row(id), Dirty(header.dirty));
                                header.dirty &= !Dirty::ATTRIBUTES.0;
                            }
                            _ => self.out.row_misses += 1,
                        }
                        header.dirty == 0
                    }
                    _ => false,
                };
                marked[left] = id;
                (next, left) = (next + 1, left + usize::from(!is_done));
            }
        }
        self.out.dirty_objects.truncate(left);
    }

    fn note_rows(&mut self) {
        self.out.row_misses = 0;
        for (archetype, entities) in (0..u16::MAX)
            .zip(self.world.archetypes())
            .filter(|(_, it)| it.has::<Attributes>())
        {
            for (row, &entity) in (0..).zip(entities.ids()) {
                let id = self
                    .state
                    .index
                    .by_entity
                    .get(entity as usize)
                    .copied()
                    .flatten();
                if let Some(header) = id.and_then(|id| self.state.header_mut(id)) {
                    (header.archetype, header.row) = (archetype, row);
                }
            }
        }
    }
}

#[inline]
fn publish_object(state: &State, world: &mut World, id: ObjectId, object: &Object, dirty: Dirty) {
    let entity = object.entity;
    if dirty.has(Dirty::ATTRIBUTES)
        && object.is_actor()
        && let Ok(values) = world.query_one_mut::<&mut Attributes>(entity)
    {
        values.refresh(state.attributes.row(id), dirty);
    }
    if dirty.has(Dirty::TAGS)
        && let Ok(tags) = world.query_one_mut::<&mut Tags>(entity)
    {
        tags.clone_from(&object.tags);
    }
    if dirty.has(Dirty::ABILITIES)
        && let Ok(Abilities { granted, running }) = world.query_one_mut::<&mut Abilities>(entity)
    {
        let grants = object
            .grants
            .iter()
            .filter_map(|&grant| state.grants.get(grant));
        granted.clear();
        granted.extend(
            grants
                .filter(|it| it.status == crate::state::GrantStatus::Active)
                .map(|it| it.ability),
        );
        running.clear();
        running.extend(
            object
                .runs
                .iter()
                .filter_map(|&run| Some(state.runs.get(run)?.activation?.ability)),
        );
    }
    if dirty.has(Dirty::POSE) {
        match (&object.form, object.pose) {
            (ObjectKind::Projectile(flight), Some(Pose { position, .. })) => {
                if let Ok(shown) = world.query_one_mut::<&mut Projectile>(entity) {
                    *shown = Projectile {
                        position,
                        velocity: flight.velocity,
                    };
                }
            }
            (ObjectKind::Zone(_), Some(pose)) => {
                if let Ok(shown) = world.query_one_mut::<&mut Zone>(entity) {
                    shown.pose = pose;
                }
            }
            _ => {}
        }
    }
}
