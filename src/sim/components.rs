//! The components that a game can query. They show the state as of the last step or edit.

use std::sync::Arc;

use glam::Vec3;
use hecs::{Entity, World};
use smallvec::SmallVec;

use super::own_entities::Membership;
use crate::base::handles::ObjectId;
use crate::base::ids::{AbilityId, AttributeId, Id, TemplateId};
use crate::base::scene::Pose;
use crate::base::tags::Tags;
use crate::sim::{Dirty, Sim};
use crate::state::{AttributeCell, AttributeTable, GrantStatus, Object, ObjectKind, State};

/// The component on every actor, projectile and zone.
///
/// Removing it, like despawning the entity, takes the entity out of the fight at the next step or edit.
/// A clone is for comparing, as `ChangeTracker` does. It belongs to no fight, so do not put it on an entity.
#[derive(Clone)]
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
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes {
    /// By id. It is empty if the content has so many attributes that there is a `list` instead.
    row: SmallVec<[f64; 7]>,
    list: Option<Box<AttributeList>>,
}

#[derive(Clone, Debug, PartialEq)]
struct AttributeList {
    usual: Arc<[AttributeCell]>,
    /// Those that differ from the usual, in id order.
    own: Vec<(AttributeId, f64)>,
}

impl Attributes {
    /// The current value. It is 0 for an id from other content.
    ///
    /// One that an online client is not told reads as its default here, and as `None` in a [`View`](crate::View::attribute).
    #[inline]
    pub fn get(&self, attribute: AttributeId) -> f64 {
        match (self.row.get(attribute.index()), &self.list) {
            (Some(&value), _) => value,
            (None, Some(list)) => list.get(attribute),
            (None, None) => 0.0,
        }
    }

    /// Copies the values that are `dirty`.
    #[inline(always)]
    pub(super) fn refresh(&mut self, table: &AttributeTable, actor: ObjectId, dirty: Dirty) {
        let cells = table.row(actor);
        let values = self.row.as_mut_slice();
        if values.len() != cells.len() || cells.is_empty() {
            return self.fill(table, actor);
        }
        // A row is short enough for each of its attributes to have a bit of its own.
        let mut bits = dirty.0 & Dirty::ATTRIBUTES.0;
        while let Some(cell) = cells.get(bits.trailing_zeros() as usize) {
            values[bits.trailing_zeros() as usize] = cell.current;
            bits &= bits - 1;
        }
    }

    #[inline(never)]
    fn fill(&mut self, table: &AttributeTable, actor: ObjectId) {
        let usual = table.usual();
        self.row.clear();
        self.row
            .extend(table.row(actor).iter().map(|cell| cell.current));
        if self.row.len() == usual.len() {
            self.list = None;
            return;
        }
        let list = self.list.get_or_insert_with(|| {
            Box::new(AttributeList {
                usual: Arc::clone(usual),
                own: Vec::new(),
            })
        });
        if !Arc::ptr_eq(&list.usual, usual) {
            list.usual = Arc::clone(usual);
        }
        let values = table
            .used(actor)
            .map(|(attribute, cell)| (attribute, cell.current));
        list.own.clear();
        list.own
            .extend(values.filter(|&(attribute, value)| value != usual[attribute.index()].current));
    }
}

impl AttributeList {
    fn get(&self, attribute: AttributeId) -> f64 {
        match self.own.binary_search_by_key(&attribute, |&(id, _)| id) {
            Ok(at) => self.own[at].1,
            Err(_) => self
                .usual
                .get(attribute.index())
                .map_or(0.0, |cell| cell.current),
        }
    }
}

/// The component that lists an actor's abilities.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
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

    #[inline]
    pub(super) fn refresh(&mut self, state: &State, actor: &Object, dirty: Dirty) {
        if dirty.has(Dirty::GRANTED) {
            self.granted.clear();
            for &grant in &actor.grants {
                let grant = &state.grants[grant];
                if grant.status == GrantStatus::Active {
                    self.granted.push(grant.ability);
                }
            }
        }
        self.running.clear();
        for &run in &actor.runs {
            if let Some(ability) = state.runs[run].ability() {
                self.running.push(ability);
            }
        }
    }
}

/// The component on a projectile. Projectiles have no body in the scene.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Projectile {
    pub(super) position: Vec3,
    pub(super) velocity: Vec3,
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
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Zone {
    pub(super) pose: Pose,
}

impl Zone {
    /// Where it is.
    pub fn pose(&self) -> Pose {
        self.pose
    }
}

/// Takes the crate's components off an entity that stays in the world.
pub(crate) fn strip(world: &mut World, entity: Entity) {
    // Each kind has only some of these, and the game may have taken any of them off.
    _ = world.remove_one::<Combatant>(entity);
    _ = world.remove_one::<Tags>(entity);
    _ = world.remove_one::<Attributes>(entity);
    _ = world.remove_one::<Abilities>(entity);
    _ = world.remove_one::<Projectile>(entity);
    _ = world.remove_one::<Zone>(entity);
    super::filter_components::strip(world, entity);
}

fn put(world: &mut World, entity: Option<Entity>, bundle: impl hecs::DynamicBundle) -> Entity {
    match entity.filter(|&entity| world.contains(entity)) {
        Some(entity) => {
            world.insert(entity, bundle).expect("the entity exists");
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
        let object = &mut self.state.objects[id];
        let combatant = Combatant {
            membership: self.out.own_entities.enrol(id),
            template: object.template,
        };
        let tags = Tags::default();
        let entity = match object.kind {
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
}
