//! The fight as a Bevy plugin.
//!
//! Whatever is in the fight has one entity in its hecs world and one in Bevy's. Despawning either
//! despawns the other.

use std::collections::HashMap;

use bevy::prelude::*;
use hecs_gas::arena::Arena;
use hecs_gas::{EventKind, Pose, Simulation, Spawn, TemplateId, hecs};

/// Steps the [`Fight`], which the app must insert, in `FixedUpdate`.
pub struct CombatPlugin;

impl Plugin for CombatPlugin {
    fn build(&self, app: &mut App) {
        let systems = (step, forward_events, copy_poses).chain();
        app.init_resource::<Links>()
            .add_message::<CombatEvent>()
            .add_observer(leave)
            .add_systems(Startup, match_timestep)
            .add_systems(FixedUpdate, (join, systems).chain().in_set(CombatSystems));
    }
}

/// Give input before this set, and read [`CombatEvent`]s after it.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct CombatSystems;

/// The fight, with a world and a scene of its own. The scene must have Y up.
#[derive(Resource, Deref, DerefMut)]
pub struct Fight(pub Simulation<Arena>);

/// Brings its entity into the fight at the next step, where its `Transform` is.
#[derive(Component)]
#[require(Transform)]
pub struct Join(pub TemplateId);

/// An entity's other half, in the fight.
#[derive(Component, Clone, Copy, Deref)]
pub struct Linked(hecs::Entity);

/// Bevy's entity for each of the fight's.
#[derive(Resource, Default, Deref)]
pub struct Links(HashMap<hecs::Entity, Entity>);

/// Something that happened in the fight.
#[derive(Message)]
pub struct CombatEvent {
    /// Whom it happened to, who may since have been despawned.
    pub entity: Option<Entity>,
    pub event: hecs_gas::Event,
}

fn match_timestep(fight: Res<Fight>, mut time: ResMut<Time<Fixed>>) {
    time.set_timestep(fight.combat.step_length().into());
}

fn join(
    mut commands: Commands,
    mut fight: ResMut<Fight>,
    mut links: ResMut<Links>,
    joining: Query<(Entity, &Join, &Transform)>,
) -> Result {
    // The order of spawns breaks ties in the fight, and a query's own order is not promised.
    for (entity, join, transform) in joining.iter().sort::<Entity>() {
        // Bevy has its own version of glam, so points cross as arrays.
        let pose =
            Pose::at(transform.translation.to_array()).facing(transform.forward().to_array());
        commands.entity(entity).remove::<Join>();
        let actor = fight.edit().spawn(&Spawn::new(join.0).at(pose))?;
        commands.entity(entity).insert(Linked(actor));
        links.0.insert(actor, entity);
    }
    Ok(())
}

fn leave(removal: On<Remove, Linked>, linked: Query<&Linked>, mut fight: ResMut<Fight>) {
    if let Ok(&Linked(actor)) = linked.get(removal.entity) {
        // It is gone already if the fight despawned it first.
        _ = fight.edit().despawn(actor);
    }
}

fn step(mut fight: ResMut<Fight>) {
    fight.step();
}

fn forward_events(
    mut commands: Commands,
    mut fight: ResMut<Fight>,
    mut links: ResMut<Links>,
    mut messages: MessageWriter<CombatEvent>,
) {
    let (content, mut gone) = (fight.content().clone(), Vec::new());
    for event in fight.combat.drain_events() {
        match (&event.kind, event.actor) {
            (
                &EventKind::Spawned {
                    template, position, ..
                },
                Some(actor),
            ) => {
                links.0.entry(actor).or_insert_with(|| {
                    let name = Name::new(content.name(template).to_owned());
                    let transform = Transform::from_translation(position.to_array().into());
                    commands.spawn((Linked(actor), name, transform)).id()
                });
            }
            (EventKind::Despawned { .. }, Some(actor)) => gone.push(actor),
            _ => {}
        }
        let entity = event.actor.and_then(|actor| links.get(&actor).copied());
        messages.write(CombatEvent { entity, event });
    }
    // Last, so that every event of this step still finds its entity.
    for entity in gone.iter().filter_map(|actor| links.0.remove(actor)) {
        if let Ok(mut entity) = commands.get_entity(entity) {
            entity.try_despawn();
        }
    }
}

fn copy_poses(fight: Res<Fight>, mut linked: Query<(&Linked, &mut Transform)>) {
    let view = fight.view();
    for (&Linked(actor), mut transform) in &mut linked {
        if let Some(pose) = view.pose(actor) {
            transform.translation = pose.position.to_array().into();
            transform.look_to(Vec3::from(pose.facing.to_array()), Vec3::Y);
        }
    }
}
