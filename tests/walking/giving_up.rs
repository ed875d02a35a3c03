//! When a walker gives up, and the reason that it gives.

use std::ops::Range;

use hecs_gas::{MoveFailure, Up};

use crate::scenes::*;

#[track_caller]
fn assert_gives_up(mut crowd: Crowd, reason: MoveFailure, seconds: Range<f32>) {
    let report = crowd.run(seconds.end);
    assert_eq!(report.failures, [reason], "{report:?}");
    assert!(seconds.contains(&report.seconds), "{report:?}");
    assert!(report.reversals_a_second() < 2.0, "{report:?}");
}

fn ring(crowd: &mut Crowd, count: usize, radius: f32) {
    for index in 0..count {
        let direction = Up::Z.direction(index as f32 * 360.0 / count as f32);
        crowd.spawn("man", direction.truncate() * radius);
    }
}

#[test]
fn one_too_wide_for_its_path_is_stuck() {
    let mut crowd = Crowd::new(field_with_door(1.5).build().unwrap(), 60);
    let ogre = crowd.spawn("ogre", [-3.0, 0.0]);
    crowd.send(ogre, [5.0, 0.0, 0.0], 0.0);
    assert_gives_up(crowd, MoveFailure::Stuck, 1.5..4.6);
}

#[test]
fn one_who_stands_in_the_only_door_blocks_it() {
    for name in ["man", "mule"] {
        let mut crowd = Crowd::new(field_with_door(1.2).build().unwrap(), 60);
        crowd.spawn("man", [0.0, 0.0]);
        let walker = crowd.spawn(name, [-3.0, 0.0]);
        crowd.send(walker, [5.0, 0.0, 0.0], 0.0);
        assert_gives_up(crowd, MoveFailure::Blocked, 1.5..4.6);
    }
}

#[test]
fn one_who_is_shut_in_by_bodies_is_blocked() {
    for (count, radius) in [(6, 0.9), (20, 3.0)] {
        let mut crowd = Crowd::new(field().build().unwrap(), 60);
        ring(&mut crowd, count, radius);
        crowd.walker([0.0, 0.0], [9.0, 1.0], 0.0);
        assert_gives_up(crowd, MoveFailure::Blocked, 1.5..9.0);
    }
}

#[test]
fn one_who_finds_no_gap_in_the_ring_round_its_target_is_blocked() {
    let mut crowd = Crowd::new(field().build().unwrap(), 30);
    ring(&mut crowd, 10, 1.4);
    let (target, chaser) = (
        crowd.spawn("man", [0.0, 0.0]),
        crowd.spawn("man", [-6.0, 0.0]),
    );
    crowd.send(chaser, target, 1.5);
    assert_gives_up(crowd, MoveFailure::Blocked, 4.0..7.0);
}

#[test]
fn one_whose_goal_is_taken_waits_beside_it() {
    let mut crowd = Crowd::new(field().build().unwrap(), 60);
    crowd.spawn("man", [4.0, 0.0]);
    let walker = crowd.walker([0.0, 0.1], [4.0, 0.0], 0.0);
    crowd.run(2.0);
    assert!((crowd.position(walker).x - 3.2).abs() < 0.05);
    assert_gives_up(crowd, MoveFailure::Occupied, 2.0..2.5);
}

#[test]
fn a_walker_goes_on_if_its_way_clears_in_time() {
    let mut crowd = Crowd::new(field_with_door(1.2).build().unwrap(), 60);
    let guard = crowd.spawn("man", [0.0, 0.0]);
    crowd.walker([-3.0, 0.0], [5.0, 0.0], 0.0);
    crowd.run(1.5);
    crowd.sim.edit().despawn(guard).unwrap();
    assert_eq!(crowd.run(4.0).arrivals, 1);
}

#[test]
fn a_queue_at_a_blocked_door_gives_up_from_the_front() {
    let mut crowd = Crowd::new(field_with_door(1.2).build().unwrap(), 30);
    crowd.spawn("man", [0.0, 0.0]);
    for index in 0..6 {
        crowd.walker([-3.0 - index as f32, 0.0], [5.0, 0.0], 0.0);
    }
    let report = crowd.run(40.0);
    assert_eq!(report.failures.len(), 6, "{report:?}");
}

#[test]
fn one_who_pushes_another_into_a_dead_end_is_crowded_out() {
    let mut crowd = Crowd::new(field().size(10.0, 1.0).build().unwrap(), 30);
    crowd.walker([2.0, 0.0], [4.5, 0.0], 0.0);
    crowd.walker([4.0, 0.0], [-4.5, 0.0], 0.0);
    let report = crowd.run(20.0);
    assert_eq!(
        report.failures,
        [MoveFailure::Crowded, MoveFailure::Blocked]
    );
}
