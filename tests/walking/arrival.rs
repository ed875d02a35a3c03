//! Arriving is judged along the way that would be walked, and counts height.

use hecs_gas::hecs::{Entity, World};
use hecs_gas::{Barrier, Body, Channels, MoveFailure, Pose, Scene, Vec3};

use crate::scenes::*;

fn thin_wall() -> Crowd {
    let arena = field().wall([0.0, -4.0], [0.0, 4.0], 0.2);
    Crowd::new(arena.build().unwrap(), 60)
}

#[test]
fn a_goal_behind_a_wall_is_as_far_as_the_way_round() {
    for is_actor in [true, false] {
        let mut crowd = thin_wall();
        let chaser = crowd.spawn("man", [-0.7, 0.0]);
        if is_actor {
            let target = crowd.spawn("man", [0.7, 0.0]);
            crowd.send(chaser, target, 1.5);
        } else {
            crowd.send(chaser, [0.7, 0.0, 0.0], 1.5);
        }
        let report = crowd.run(5.0);
        assert!(report.arrivals == 1 && report.seconds > 1.8, "{report:?}");
        let place = crowd.position(chaser);
        assert!(place.x > 0.0 && place.distance(Vec3::X * 0.7) < 1.501);
    }
}

#[test]
fn one_who_is_near_enough_by_the_way_round_does_not_move() {
    let mut crowd = thin_wall();
    let walker = crowd.walker([-0.7, 0.0], [0.7, 0.0], 10.0);
    assert_eq!(crowd.run(0.01).arrivals, 1);
    assert_eq!(crowd.position(walker), Vec3::X * -0.7);
}

#[test]
fn a_near_goal_that_is_walled_off_cannot_be_reached() {
    let arena = field().wall([0.0, -21.0], [0.0, 21.0], 0.2);
    let mut crowd = Crowd::new(arena.build().unwrap(), 60);
    let [chaser, target] = [-0.7, 0.7].map(|x| crowd.spawn("man", [x, 0.0]));
    let refused = crowd.sim.edit().move_to(chaser, target, 1.5);
    assert_eq!(refused, Err(hecs_gas::Error::Unreachable));
}

#[test]
fn a_walker_finds_a_new_path_when_a_door_shuts() {
    for (width, arrivals, failures) in [(6.0, 1, vec![]), (50.0, 0, vec![MoveFailure::Unreachable])]
    {
        let mut crowd = Crowd::new(field().build().unwrap(), 60);
        crowd.walker([-5.0, 0.0], [5.0, 0.0], 0.0);
        crowd.run(0.25);
        let (door, wall) = (crowd.sim.world.spawn(()), Barrier::wall(width, 3.0, 0.5));
        let sim = &mut crowd.sim;
        assert!(
            sim.scene
                .set_barrier(&mut sim.world, door, wall, Pose::default())
        );
        let report = crowd.run(3.5);
        assert_eq!((report.arrivals, &report.failures), (arrivals, &failures));
    }
}

/// A game's own scene, with floors 3 m apart and no walls. If it has stairs, they rise along x from
/// the origin to x = 6.
struct Storeys {
    has_stairs: bool,
}

impl Scene for Storeys {
    fn pose(&self, world: &World, entity: Entity) -> Option<Pose> {
        world.get::<&Pose>(entity).ok().map(|pose| *pose)
    }

    fn add_body(&mut self, world: &mut World, entity: Entity, _: Body, pose: Pose) {
        world.insert_one(entity, pose).unwrap();
    }

    fn find_path(&self, _: &World, from: Vec3, to: Vec3, out: &mut Vec<Vec3>) -> bool {
        if self.has_stairs && to.z - from.z > 1.0 {
            out.extend([Vec3::ZERO, Vec3::new(6.0, 0.0, 3.0)]);
        }
        out.push(to);
        true
    }

    fn move_by(&mut self, world: &mut World, entity: Entity, offset: Vec3, _: Channels) -> Vec3 {
        let mut pose = world.get::<&mut Pose>(entity).unwrap();
        let from = pose.position;
        pose.position += offset;
        if self.has_stairs && from.y.abs() < 0.001 && from.z < 2.999 {
            pose.position.z = (pose.position.x / 2.0).clamp(0.0, 3.0);
        }
        pose.position - from
    }
}

fn chase_upstairs(has_stairs: bool, is_actor: bool) -> (Crowd<Storeys>, Entity) {
    let mut crowd = Crowd::new(Storeys { has_stairs }, 60);
    let (chaser, above) = (crowd.spawn("man", [0.0, 4.0]), Vec3::new(1.0, 4.0, 3.0));
    if is_actor {
        let target = crowd.sim.spawn("man", above).unwrap();
        crowd.send(chaser, target, 1.5);
    } else {
        crowd.send(chaser, above, 1.5);
    }
    crowd.run(10.0);
    (crowd, chaser)
}

#[test]
fn a_goal_on_the_floor_above_is_reached_by_the_stairs() {
    for is_actor in [true, false] {
        let (crowd, chaser) = chase_upstairs(true, is_actor);
        assert_eq!(crowd.report.arrivals, 1, "{:?}", crowd.report);
        assert!((crowd.position(chaser).z - 3.0).abs() < 0.01);
    }
}

#[test]
fn a_goal_on_the_floor_above_is_not_reached_from_below() {
    for is_actor in [true, false] {
        let (crowd, _) = chase_upstairs(false, is_actor);
        assert_eq!(crowd.report.failures, [MoveFailure::Unreachable]);
    }
}

#[test]
fn bodies_of_different_heights_on_one_floor_are_level() {
    let mut crowd = Crowd::new(Storeys { has_stairs: false }, 60);
    let man = crowd.sim.spawn("man", [0.0, 0.0, 0.9]).unwrap();
    let ogre = crowd.sim.spawn("ogre", [6.0, 0.0, 2.0]).unwrap();
    crowd.send(man, ogre, 2.0);
    assert_eq!(crowd.run(1.01).arrivals, 1);
    assert!((crowd.position(man).x - 4.0).abs() < 0.001);

    // A click lands on the floor, below the walker's center.
    crowd.send(man, [0.0; 3], 0.0);
    assert_eq!(crowd.run(2.1).arrivals, 2);
}
