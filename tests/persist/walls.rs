//! A zone's barrier is in the scene exactly while the zone is in the fight, across loads and restores.

use hecs_gas::*;

use crate::support::*;

fn walled() -> Solo {
    let mut f = Solo::new(
        r#"zones: { "wall": (lifetime: 1, barrier: (width: 4, height: 3, thickness: 0.5)) },
        actors: { "me": () }"#,
    );
    f.sim.spawn("wall", [3.0, 0.0, 0.0]).unwrap();
    f.wait(0.1);
    assert_ne!(f.sim.scene.path_stamp(), 0);
    f
}

#[test]
fn a_wall_stands_as_soon_as_its_save_is_loaded() {
    let f = walled();
    let mut copy = empty(f.sim.content().clone(), 2);
    copy.load(&f.sim.save()).unwrap();
    assert_eq!(copy.scene.path_stamp(), f.sim.scene.path_stamp());
}

#[test]
fn a_wall_that_is_restored_onto_another_entity_stands_once_and_goes_in_its_time() {
    let mut f = walled();
    let stamp = f.sim.scene.path_stamp();
    let snapshot = f.sim.combat.snapshot();
    // The game's own entity takes the wall's id.
    let wall = f.sim.view().entities()[1];
    f.sim.world.despawn(wall).unwrap();
    assert_eq!(f.sim.world.spawn(()).id(), wall.id());

    let Simulation {
        combat,
        world,
        scene,
        ..
    } = &mut f.sim;
    combat.restore(world, scene, &snapshot).unwrap();
    assert_eq!(f.sim.scene.path_stamp(), stamp);
    f.wait(1.0);
    assert_eq!(f.sim.scene.path_stamp(), 0);
}
