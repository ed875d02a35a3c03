//! Plays the starter duel in a headless Bevy app, and checks what Bevy saw of it.

mod plugin;

use std::collections::HashMap;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use hecs_gas::arena::Arena;
use hecs_gas::{Combat, Content, DespawnReason, EventKind, Simulation, Up};

use plugin::{CombatEvent, CombatPlugin, CombatSystems, Fight, Join, Linked, Links};

const LONGEST_DUEL_SECONDS: f64 = 300.0;

/// What the game has learnt from messages alone.
#[derive(Resource, Default)]
struct Tally {
    damage: HashMap<Entity, f64>,
    dead: Option<Entity>,
    /// Projectiles and zones that the fight has made.
    spawns: usize,
    despawned_by_game: Vec<Entity>,
}

fn main() -> Result {
    let content = Content::starter();
    let arena = Arena::builder()
        .up(Up::Y)
        .size(20.0, 13.0)
        .pillar([0.0, 3.0], 0.8);
    let combat = Combat::builder(content.clone()).seed(7).build();

    let mut app = App::new();
    app.add_plugins((MinimalPlugins, CombatPlugin))
        .insert_resource(Fight(Simulation::new(
            combat,
            arena.agent_radius(0.8).build()?,
        )))
        // Frames of three steps each, with no waiting for the clock.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(3))
        .init_resource::<Tally>()
        .add_systems(FixedUpdate, tally.after(CombatSystems));
    app.finish();

    let mut enter = |name: &'static str, x| -> Result<Entity> {
        let transform = Transform::from_xyz(x, 0.0, 0.0).looking_at(Vec3::ZERO, Vec3::Y);
        let bundle = (Name::new(name), Join(content.template(name)?), transform);
        Ok(app.world_mut().spawn(bundle).id())
    };
    let (hero, boss) = (enter("hero.auto", -8.0)?, enter("boss", 7.0)?);

    let loser = loop {
        app.update();
        check_links(app.world_mut());
        let now = app.world().resource::<Fight>().combat.now();
        assert!(now.as_secs() < LONGEST_DUEL_SECONDS, "nobody has won");
        if let Some(loser) = app.world().resource::<Tally>().dead {
            println!(
                "{} dies at {now}",
                app.world().get::<Name>(loser).ok_or("no name")?
            );
            break loser;
        }
    };
    check_duel(app.world(), [hero, boss], loser)?;
    println!("ok: the messages account for all the damage");
    println!("ok: projectiles and zones come and go in both worlds");

    app.world_mut().despawn(loser);
    app.update();
    check_links(app.world_mut());
    assert_eq!(app.world().resource::<Tally>().despawned_by_game, [loser]);
    assert_eq!(app.world().resource::<Fight>().view().census().actors, 1);
    println!("ok: an actor that Bevy despawns leaves the fight");

    let winner = if loser == hero { boss } else { hero };
    let actor = **app.world().get::<Linked>(winner).ok_or("no link")?;
    app.world_mut()
        .resource_mut::<Fight>()
        .edit()
        .despawn(actor)?;
    app.update();
    check_links(app.world_mut());
    assert!(app.world().get_entity(winner).is_err());
    println!("ok: an actor that the fight despawns leaves Bevy");
    Ok(())
}

fn tally(mut messages: MessageReader<CombatEvent>, mut tally: ResMut<Tally>) -> Result {
    for CombatEvent { entity, event } in messages.read() {
        assert_eq!(entity.is_some(), event.actor.is_some(), "{event:?}");
        match (&event.kind, *entity) {
            (EventKind::Hit(hit), Some(victim)) => {
                *tally.damage.entry(victim).or_default() += hit.dealt
            }
            (EventKind::Died { .. }, dead) => tally.dead = dead,
            (EventKind::Spawned { owner: Some(_), .. }, _) => tally.spawns += 1,
            (
                EventKind::Despawned {
                    reason: DespawnReason::Game,
                    ..
                },
                Some(entity),
            ) => tally.despawned_by_game.push(entity),
            (EventKind::Fault(fault), _) => return Err(fault.clone().into()),
            _ => {}
        }
    }
    Ok(())
}

/// Both worlds hold the same things, in the same places.
fn check_links(world: &mut World) {
    let mut linked = world.query::<(Entity, &Linked, &Transform)>();
    let (view, links) = (world.resource::<Fight>().view(), world.resource::<Links>());
    assert_eq!(linked.iter(world).len(), view.entities().len());
    assert_eq!(links.len(), view.entities().len());
    for (entity, actor, transform) in linked.iter(world) {
        assert_eq!(links.get(&**actor), Some(&entity));
        let position = view.pose(**actor).map(|pose| pose.position.to_array());
        assert_eq!(position, Some(transform.translation.to_array()));
    }
}

fn check_duel(world: &World, fighters: [Entity; 2], loser: Entity) -> Result {
    let (fight, tally) = (world.resource::<Fight>(), world.resource::<Tally>());
    let health = fight.content().attribute("health")?;
    for fighter in fighters {
        let actor = **world.get::<Linked>(fighter).ok_or("no link")?;
        let health = fight
            .view()
            .attribute_info(actor, health)
            .ok_or("no health")?;
        let lost = health.max.ok_or("no maximum")? - health.current;
        assert!(lost > 0.0 && (tally.damage[&fighter] - lost).abs() < 1e-6);
        assert_eq!(health.current == 0.0, fighter == loser);
    }
    assert!(
        tally.spawns > 1,
        "there were no meteors or boulders to link"
    );
    let drift = world.resource::<Time<Fixed>>().elapsed_secs_f64() - fight.combat.now().as_secs();
    assert!(drift.abs() < 1e-3, "the clocks are {drift} s apart");
    Ok(())
}
