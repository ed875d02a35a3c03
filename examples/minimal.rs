//! The crate inside a game that owns its loop, its `World` and its components.

use hecs_gas::arena::Arena;
use hecs_gas::hecs::World;
use hecs_gas::{Attributes, Combat, Content, EventKind, Pose, Spawn};

/// One of the game's own components.
struct Name(&'static str);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A game loads its own files with `Content::load`. Ids are looked up once.
    let content = Content::starter();
    let attack = content.input("attack")?;
    let health = content.attribute("health")?;

    let mut world = World::new();
    let mut scene = Arena::builder().size(20.0, 13.0).build()?;
    let mut combat = Combat::builder(content.clone()).seed(7).build();

    // An actor can be a new entity, or one that the game has already made.
    let boss = combat.spawn(&mut world, &mut scene, "boss", Pose::at([2.0, 0.0, 0.0]))?;
    world.insert_one(boss, Name("the boss"))?;
    let hero = world.spawn((Name("the hero"),));
    let spawn = Spawn::new(content.template("hero")?).attach_to(hero);
    combat.edit(&mut world, &mut scene).spawn(&spawn)?;

    combat.aim(hero, boss);
    for frame in 0..240 {
        if frame % 15 == 0 {
            combat.press(hero, attack);
            combat.release(hero, attack);
        }
        combat.step(&mut world, &mut scene);

        for event in combat.drain_events() {
            if let (EventKind::Hit(hit), Some(victim)) = (&event.kind, event.actor) {
                let name = world.get::<&Name>(victim)?.0;
                println!("{}: {name} takes {}", event.time, hit.dealt);
            }
        }
    }

    for (name, attributes) in world.query_mut::<(&Name, &Attributes)>() {
        println!("{} has {} health left", name.0, attributes.get(health));
    }
    Ok(())
}
