//! One walker and the few bodies that it meets.

use hecs_gas::Vec3;
use hecs_gas::hecs::Entity;

use crate::scenes::*;

fn open_field() -> Crowd {
    Crowd::new(field().build().unwrap(), 60)
}

/// Where a walker is after each step, until every walk has ended.
fn track(crowd: &mut Crowd, walker: Entity) -> Vec<Vec3> {
    let mut places = Vec::new();
    while !crowd.is_over() && crowd.report.seconds < 20.0 {
        crowd.step();
        places.push(crowd.position(walker));
    }
    places
}

/// Whether a walk of 10 m along the x axis is, bit for bit, what it is with nobody else there.
fn is_unaffected(name: &str, add_others: impl Fn(&mut Crowd)) -> bool {
    let [alone, among] = [false, true].map(|has_others| {
        let mut crowd = open_field();
        let walker = crowd.spawn(name, [-5.0, 0.0]);
        crowd.send(walker, [5.0, 0.0, 0.0], 0.0);
        if has_others {
            add_others(&mut crowd);
        }
        let places = track(&mut crowd, walker);
        assert!(crowd.is_over() && crowd.report.failures.is_empty());
        places
    });
    among.starts_with(&alone)
}

#[test]
fn a_walk_that_nobody_hinders_is_exactly_as_it_is_alone() {
    let bystanders: [fn(&mut Crowd); 5] = [
        |crowd| _ = crowd.spawn("man", [0.0, 0.81]),
        |crowd| _ = crowd.spawn("man", [5.81, 0.0]),
        |crowd| _ = crowd.walker([5.0, -0.81], [-5.0, -0.81], 0.0),
        |crowd| _ = crowd.walker([-4.0, 0.0], [9.0, 0.0], 0.0),
        |crowd| _ = crowd.walker([0.0, -3.6], [0.0, 5.0], 0.0),
    ];
    for (index, add) in bystanders.into_iter().enumerate() {
        assert!(is_unaffected("man", add), "bystander {index}");
    }
}

#[test]
fn one_who_comes_up_from_behind_changes_nothing() {
    let overtaken = |crowd: &mut Crowd| _ = crowd.walker([-8.0, 0.0], [9.0, 0.0], 0.0);
    assert!(is_unaffected("ogre", overtaken));
}

#[test]
fn one_who_is_gone_before_they_touch_changes_nothing() {
    let mut crowd = open_field();
    let passer_by = crowd.spawn("man", [0.0, 0.1]);
    let walker = crowd.walker([-5.0, 0.0], [5.0, 0.0], 0.0);
    crowd.run(1.0);
    crowd.sim.edit().despawn(passer_by).unwrap();
    assert!(track(&mut crowd, walker).iter().all(|place| place.y == 0.0));
    assert_eq!(crowd.report.arrivals, 1);
}

#[test]
fn a_walker_goes_closely_round_one_who_stands_square_in_its_way() {
    let mut crowd = open_field();
    crowd.spawn("man", [0.0, 0.0]);
    let walker = crowd.walker([-5.0, 0.0], [5.0, 0.0], 0.0);
    let places = track(&mut crowd, walker);
    assert!(places.iter().all(|place| place.y.abs() < 1.0));
    assert_eq!(places.last(), Some(&Vec3::new(5.0, 0.0, 0.0)));
    assert!(crowd.report.seconds < 3.0);
    assert_eq!(crowd.report.reversals_a_second(), 0.0);
}

#[test]
fn two_who_meet_head_on_keep_right() {
    let mut crowd = open_field();
    let eastward = crowd.walker([-5.0, 0.0], [5.0, 0.0], 0.0);
    crowd.walker([5.0, 0.0], [-5.0, 0.0], 0.0);
    let places = track(&mut crowd, eastward);
    assert!(places.iter().all(|place| place.y < 0.01));
    assert_eq!(crowd.report.arrivals, 2);
    assert!(crowd.report.seconds < 3.5, "{:?}", crowd.report);
}

#[test]
fn two_who_are_alone_pass_on_the_nearer_side() {
    let mut crowd = open_field();
    let eastward = crowd.walker([-5.0, 0.2], [5.0, 0.2], 0.0);
    crowd.walker([5.0, -0.2], [-5.0, -0.2], 0.0);
    let places = track(&mut crowd, eastward);
    assert!(places.iter().all(|place| place.y > 0.19));
    assert!(crowd.report.arrivals == 2 && crowd.report.seconds < 3.0);
}

#[test]
fn a_fast_walker_overtakes_a_slow_one() {
    for name in ["snail", "ogre"] {
        let mut crowd = open_field();
        let slow = crowd.spawn(name, [-12.0, 0.0]);
        crowd.send(slow, [30.0, 0.0, 0.0], 0.0);
        crowd.walker([-15.0, 0.0], [5.0, 0.0], 0.0);
        assert_eq!(crowd.run(6.5).arrivals, 1, "behind a {name}");
    }
}

#[test]
fn a_walker_tries_the_other_side_when_a_wall_closes_one() {
    let mut crowd = Crowd::new(field().size(30.0, 4.0).build().unwrap(), 60);
    crowd.spawn("man", [0.0, -1.0]);
    crowd.spawn("man", [0.0, -0.1]);
    crowd.walker([-5.0, -1.2], [5.0, -1.2], 0.0);
    let report = crowd.run(5.0);
    assert_eq!(report.arrivals, 1, "{report:?}");
}

#[test]
fn one_of_two_backs_out_of_a_passage_too_narrow_for_both() {
    let passage = field()
        .block([0.0, 10.25], [6.0, 19.5])
        .block([0.0, -10.25], [6.0, 19.5]);
    let mut crowd = Crowd::new(passage.build().unwrap(), 60);
    crowd.walker([-5.0, 0.0], [8.0, 0.0], 0.0);
    crowd.walker([5.0, 0.0], [-8.0, 0.0], 0.0);
    let report = crowd.run(10.0);
    assert_eq!(report.arrivals, 2, "{report:?}");
}

#[test]
fn a_walker_goes_round_one_who_stands_on_a_corner_of_its_path() {
    let wall = field().wall([0.0, -10.0], [0.0, 3.0], 0.5);
    let mut crowd = Crowd::new(wall.build().unwrap(), 60);
    crowd.spawn("man", [0.0, 3.5]);
    crowd.walker([-4.0, 0.0], [4.0, 0.0], 0.0);
    let report = crowd.run(5.0);
    assert_eq!(report.arrivals, 1, "{report:?}");
}

#[test]
fn a_rooted_walker_is_gone_round_and_not_pushed() {
    let mut crowd = open_field();
    let captive = crowd.spawn("captive", [0.0, 0.0]);
    crowd.send(captive, [-30.0, 0.0, 0.0], 0.0);
    crowd.walker([-5.0, 0.0], [5.0, 0.0], 0.0);
    assert_eq!(crowd.run(3.0).arrivals, 1);
    assert_eq!(crowd.position(captive), Vec3::ZERO);
}

#[test]
fn one_that_passes_through_actors_neither_avoids_nor_is_avoided() {
    assert!(is_unaffected("ghost", |crowd| _ = crowd.spawn("man", [0.0, 0.1])));
    let mut crowd = open_field();
    crowd.spawn("ghost", [0.0, 0.1]);
    let walker = crowd.walker([-5.0, 0.0], [5.0, 0.0], 0.0);
    let places = track(&mut crowd, walker);
    assert!(places.iter().all(|place| place.y.abs() < 1e-4));
    assert_eq!(crowd.report.arrivals, 1);
}

#[test]
fn one_with_no_avoidance_keeps_to_its_path_and_others_go_round_it() {
    let mut crowd = open_field();
    let mule = crowd.spawn("mule", [-5.0, 0.0]);
    crowd.send(mule, [30.0, 0.0, 0.0], 0.0);
    crowd.walker([5.0, 0.0], [-5.0, 0.0], 0.0);
    let places = track(&mut crowd, mule);
    assert!(places.iter().all(|place| place.y.abs() < 0.45));
    assert!(places.is_sorted_by(|a, b| a.x <= b.x));
    assert_eq!(crowd.report.arrivals, 2);
}

#[test]
fn one_that_passes_through_walls_walks_straight() {
    let wall = field().wall([0.0, -21.0], [0.0, 21.0], 1.0);
    let mut crowd = Crowd::new(wall.build().unwrap(), 60);
    let spectre = crowd.spawn("spectre", [-4.0, 0.0]);
    crowd.send(spectre, [4.0, 0.0, 0.0], 0.0);
    assert_eq!(crowd.run(2.01).arrivals, 1);
}
