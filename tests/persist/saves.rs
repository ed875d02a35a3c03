//! What a load does to the world, and how files are written.

use std::fs;

use hecs_gas::arena::Arena;
use hecs_gas::persist::{LoadError, write_atomically};
use hecs_gas::*;

use crate::support::*;

const PAIR: &str = r#"actors: { "me": (), "foe": (radius: 0.7) }"#;

#[test]
fn a_load_says_what_each_entity_has_become_and_puts_bodies_back() {
    let mut f = Solo::new(PAIR);
    let pose = Pose::at([3.0, -1.0, 0.0]).facing([0.3, 0.7, 0.0]);
    let foe = f.sim.spawn("foe", Pose::default()).unwrap();
    f.sim.scene.set_pose(foe, pose);
    f.sim.edit().hit(foe, &Hit::damage(500.0)).unwrap();

    let mut next = fresh(&f.sim);
    let scenery = next.world.spawn((Scenery(1),));
    let entities = next.load(&f.sim.save()).unwrap().entities;
    let (me, foe) = (entities.get(f.me).unwrap(), entities.get(foe).unwrap());
    assert_eq!((entities.iter().len(), next.world.len()), (2, 3));
    assert!(next.view().is_alive(me) && !next.view().is_alive(foe) && next.world.contains(scenery));
    assert_eq!(next.scene.pose_of(foe), Some(pose));
    assert_eq!(
        next.scene
            .body_of(foe)
            .map(|body| (body.radius, body.channels)),
        Some((0.7, Channels::empty()))
    );
    assert_eq!(next.combat.drain_events().len(), 0);
}

#[test]
fn a_game_can_load_onto_entities_of_its_own() {
    let mut f = Solo::new(PAIR);
    f.sim.spawn("foe", [3.0, 0.0, 0.0]).unwrap();
    let (bytes, mut next) = (f.sim.save(), fresh(&f.sim));
    let own = next.world.spawn((Scenery(1),));
    let Simulation {
        combat,
        world,
        scene,
        ..
    } = &mut next;
    assert_eq!(
        combat.load_onto(world, scene, &bytes, |_| Some(own)),
        Err(LoadError::CannotAttach(own))
    );
    assert_eq!(world.len(), 1);

    for _ in 0..2 {
        let loaded = combat
            .load_onto(world, scene, &bytes, |saved| (saved == f.me).then_some(own))
            .unwrap();
        assert_eq!((loaded.entities.get(f.me), world.len()), (Some(own), 2));
    }
    assert!(next.world.satisfies::<(&Scenery, &Attributes)>(own));
    assert_same(&f.sim, &next, "loaded");
}

#[test]
fn a_save_from_a_scene_with_another_up_axis_is_refused() {
    let f = Solo::new(PAIR);
    let mut upright = Simulation::new(
        f.sim.content().clone(),
        Arena::builder().up(Up::Y).build().unwrap(),
    );
    assert_eq!(upright.load(&f.sim.save()), Err(LoadError::OtherUp));
}

#[test]
fn a_file_is_replaced_whole_and_a_failure_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("fight.save");
    write_atomically(&path, b"first, and longer").unwrap();
    write_atomically(&path, b"second").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"second");

    fs::create_dir(folder.path().join("taken")).unwrap();
    assert!(write_atomically(folder.path().join("taken"), b"third").is_err());
    assert!(write_atomically(folder.path().join("missing/fight.save"), b"third").is_err());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn attributes_that_nobody_uses_cost_next_to_nothing() {
    let sizes = |unused: usize| {
        let declared: String = (0..unused)
            .map(|index| format!(r#""unused{index}": 5, "#))
            .collect();
        let text =
            text(r#"actors: { "me": () }"#).replace(r#""armor""#, &(declared + r#""armor""#));
        let mut sim = Simulation::new(load(&text), ());
        let actors: Vec<_> = (0..200)
            .map(|_| sim.spawn("me", Pose::default()).unwrap())
            .collect();
        let exported = sim
            .combat
            .export(&sim.world, &sim.scene, actors[0])
            .unwrap();
        (sim.save().len(), exported.len())
    };
    let (few, many) = (sizes(0), sizes(1_000));
    // Each is written once in a save, whatever the number of actors, and never in an export.
    assert!(many.0 - few.0 < 1_000 * 50, "{few:?} {many:?}");
    assert_eq!(many.1, few.1);
}
