//! The components that a game can query. They show the state as of the last step or edit.

use glam::Vec3;
use hecs::{Entity, World};
use smallvec::SmallVec;

use crate::handles::{Handle, ThingId};
use crate::ids::{AbilityId, AttributeId, Id, TemplateId};
use crate::scene::Pose;
use crate::sim::{Sim, Stale};
use crate::state::{Form, State, Thing};
use crate::tags::Tags;

/// The component on every actor, projectile and zone.
///
/// Removing it, like despawning the entity, takes the entity out of the fight at the next step or edit.
#[derive(Debug, PartialEq, Eq)]
pub struct Combatant {
    pub(crate) id: ThingId,
    template: TemplateId,
}

impl Combatant {
    /// The definition that it was spawned from.
    pub fn template(&self) -> TemplateId {
        self.template
    }
}

/// The component that holds the current values of an actor's attributes.
#[derive(Debug, Default, PartialEq)]
pub struct Attributes(Vec<f64>);

impl Attributes {
    /// The current value. It is 0 for an id from other content.
    #[inline]
    pub fn get(&self, attribute: AttributeId) -> f64 {
        self.0.get(attribute.index()).copied().unwrap_or(0.0)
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
    /// Puts a thing's components on `entity`, or on a new one. They are filled in when the call ends.
    pub fn embody(&mut self, id: ThingId, entity: Option<Entity>) {
        let Some(thing) = self.state.things.get_mut(id) else {
            return;
        };
        let (combatant, tags) = (
            Combatant {
                id,
                template: thing.template,
            },
            Tags::default(),
        );
        let entity = match thing.form {
            Form::Actor(_) => put(
                self.world,
                entity,
                (combatant, tags, Attributes::default(), Abilities::default()),
            ),
            Form::Projectile(_) => {
                put(self.world, entity, (combatant, tags, Projectile::default()))
            }
            Form::Zone(_) => put(self.world, entity, (combatant, tags, Zone::default())),
        };
        thing.entity.0 = entity;
        self.state.index_entity(entity, id);
        self.mark_stale(id, Stale(u64::MAX));
    }

    /// Brings the components of whatever changed up to date.
    pub fn publish(&mut self) {
        for id in self.out.stale_things.drain(..) {
            let stale = std::mem::take(&mut self.out.stale[id.slot()]);
            // The slot may have changed hands since it was marked.
            let id = self.state.things.handle_at(id.slot()).unwrap_or(id);
            if let Some(thing) = self.state.present(id) {
                publish_thing(self.state, self.world, id, thing, stale);
            }
        }
    }
}

#[inline]
fn publish_thing(state: &State, world: &mut World, id: ThingId, thing: &Thing, stale: Stale) {
    let entity = thing.entity.0;
    if stale.has(Stale::ATTRIBUTES)
        && thing.is_actor()
        && let Ok(Attributes(values)) = world.query_one_mut::<&mut Attributes>(entity)
    {
        let (row, mut bits) = (state.attributes.row(id), stale.0 & Stale::ATTRIBUTES.0);
        values.resize(row.len(), 0.0);
        while bits != 0 {
            let mut at = bits.trailing_zeros() as usize;
            while at < row.len() {
                values[at] = row[at].current;
                at += Stale::ATTRIBUTE_BITS;
            }
            bits &= bits - 1;
        }
    }
    if stale.has(Stale::TAGS)
        && let Ok(tags) = world.query_one_mut::<&mut Tags>(entity)
    {
        tags.clone_from(&thing.tags);
    }
    if stale.has(Stale::ABILITIES)
        && let Ok(Abilities { granted, running }) = world.query_one_mut::<&mut Abilities>(entity)
    {
        let grants = thing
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
            thing
                .runs
                .iter()
                .filter_map(|&run| Some(state.runs.get(run)?.activation?.ability)),
        );
    }
    if stale.has(Stale::POSE) {
        match (&thing.form, thing.pose) {
            (Form::Projectile(flight), Some(Pose { position, .. })) => {
                if let Ok(shown) = world.query_one_mut::<&mut Projectile>(entity) {
                    *shown = Projectile {
                        position,
                        velocity: flight.velocity,
                    };
                }
            }
            (Form::Zone(_), Some(pose)) => {
                if let Ok(shown) = world.query_one_mut::<&mut Zone>(entity) {
                    shown.pose = pose;
                }
            }
            _ => {}
        }
    }
}
