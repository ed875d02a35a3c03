//! Many walkers at once. `cargo bench --bench crowds` runs more layouts of the same scenes.

use hecs_gas::glam::Vec2;
use hecs_gas::hecs::Entity;
use hecs_gas::{Scene, Up};

use crate::scenes::*;

/// The least distance between two actors' centers.
fn closest_pair<S: Scene>(crowd: &Crowd<S>) -> f32 {
    let actors = crowd.sim.view().entities();
    let places: Vec<_> = actors.iter().map(|&it| crowd.position(it)).collect();
    let mut closest = f32::INFINITY;
    for (index, place) in places.iter().enumerate() {
        for other in &places[..index] {
            closest = closest.min(place.distance(*other));
        }
    }
    closest
}

#[track_caller]
fn assert_all_get_through<S: Scene>(mut crowd: Crowd<S>, seconds: f32) {
    while !crowd.is_over() && crowd.report.seconds < seconds {
        crowd.run(crowd.report.seconds + 0.5);
        assert!(closest_pair(&crowd) > 2.0 * RADIUS - 0.001);
    }
    let report = &crowd.report;
    assert!(crowd.is_over() && report.failures.is_empty(), "{report:?}");
    assert!(report.reversals_a_second() < 0.7, "{report:?}");
    // A slide along a wall can add a little.
    assert!(report.top_speed < 4.25, "{report:?}");
}

fn trial(name: &str, rates: &[u32]) {
    let (_, seconds, stage) = TRIALS.iter().find(|trial| trial.0 == name).unwrap();
    for &rate in rates {
        assert_all_get_through(stage(rate.into(), rate), *seconds);
    }
}

#[test]
fn a_few_get_through_a_door() {
    trial("15 through a 1.5 m door", &[10, 30, 60, 144]);
}

#[test]
fn a_hundred_get_through_a_door() {
    trial("100 through a 1.5 m door", &[30]);
}

#[test]
fn two_columns_pass_in_a_corridor() {
    trial("50 against 50 in a 4 m corridor", &[30]);
}

#[test]
fn two_crowds_share_a_door() {
    trial("30 each way through a 1.5 m door", &[60]);
}

#[test]
fn a_walker_goes_round_those_who_stand() {
    trial("Round two standing bodies", &[30, 60]);
    trial("Round five standing bodies", &[30, 60]);
}

#[test]
fn a_door_is_no_harder_with_y_up() {
    let mut crowd = Crowd::new(field_with_door(1.5).up(Up::Y).build().unwrap(), 30);
    crowd.leaves = true;
    for index in 0..12 {
        let place = [-3.0 - (index / 4) as f32, (index % 4) as f32 - 1.5];
        crowd.walker(place, [25.0, 0.0], 15.0);
    }
    assert_all_get_through(crowd, 10.0);
}

#[test]
fn a_ring_of_walkers_swaps_places() {
    let mut crowd = Crowd::new(field().build().unwrap(), 30);
    for index in 0..16 {
        let place = Up::Z.direction(index as f32 * 22.5).truncate() * 8.0;
        crowd.walker(place, -place, 0.0);
    }
    assert_all_get_through(crowd, 12.0);
}

#[test]
fn a_pack_from_one_side_surrounds_its_target() {
    for rate in [30, 60] {
        let mut crowd = Crowd::new(field().build().unwrap(), rate);
        let target = crowd.spawn("man", [0.0, 0.0]);
        let place = |index: usize| [-6.0 - (index / 2) as f32, (index % 2) as f32 - 0.5];
        let pack: Vec<Entity> = (0..8)
            .map(|index| crowd.spawn("man", place(index)))
            .collect();
        for &hound in &pack {
            crowd.send(hound, target, 1.5);
        }
        assert_eq!(crowd.run(6.0).arrivals, 8);
        let places = pack.iter().map(|&hound| crowd.position(hound));
        assert!(places.clone().all(|place| place.length() < 1.501));
        assert!(places.filter(|place| place.x > 0.0).count() >= 2);
        assert_eq!(crowd.position(target), crowd.point([0.0, 0.0]));
    }
}

#[test]
fn walkers_spawned_on_one_point_spread_out_and_leave() {
    for (count, rate) in [(2, 60), (20, 60), (100, 30)] {
        let mut crowd = Crowd::new(field().build().unwrap(), rate);
        crowd.leaves = true;
        for _ in 0..count {
            crowd.walker([-30.0, 0.0], [30.0, 0.0], 5.0);
        }
        crowd.run(8.0);
        let closest = closest_pair(&crowd);
        assert!(closest > 1.9 * RADIUS, "{closest} apart, of {count}");
        let report = crowd.run(30.0);
        assert_eq!(report.arrivals, count, "{report:?}");
        assert!(report.reversals_a_second() < 0.7, "{report:?}");
    }
}

#[test]
fn a_pile_leaves_in_every_direction_and_stays_out_of_walls() {
    let mut crowd = Crowd::new(field().size(12.0, 12.0).build().unwrap(), 30);
    crowd.leaves = true;
    for index in 0..60 {
        let goal = Vec2::new(-5.0, (index % 10) as f32 - 5.0);
        crowd.walker([5.5, 5.5], goal, 1.0);
    }
    while !crowd.is_over() && crowd.report.seconds < 20.0 {
        crowd.step();
        for actor in crowd.sim.view().entities() {
            assert!(crowd.position(actor).abs().max_element() < 6.001 - RADIUS);
        }
    }
    assert_eq!(crowd.report.arrivals, 60, "{:?}", crowd.report);
}

#[test]
fn a_walker_spawned_among_those_who_stand_walks_out() {
    let mut crowd = Crowd::new(field().build().unwrap(), 60);
    for index in 0..6 {
        crowd.spawn("man", Up::Z.direction(index as f32 * 60.0).truncate() * 0.3);
    }
    crowd.walker([0.0, 0.0], [8.0, 0.0], 0.0);
    assert_eq!(crowd.run(3.0).arrivals, 1);
}

#[test]
fn a_jostling_crowd_plays_on_alike_from_a_snapshot_and_from_a_save() {
    let stage = || {
        let mut crowd = door(1.5, [8, 8], 1, 30);
        crowd.spawn("man", [-2.0, 0.5]);
        for _ in 0..50 {
            crowd.walker([-12.0, 8.0], [-12.0, -15.0], 2.0);
        }
        crowd.sim
    };
    let (mut sim, mut loaded) = (stage(), stage());
    for _ in 0..6 {
        let (snapshot, save) = (sim.snapshot(), sim.save());
        (0..8).for_each(|_| sim.step());
        let expected = sim.checksum();

        sim.restore(&snapshot).unwrap();
        loaded.load(&save).unwrap();
        for again in [&mut sim, &mut loaded] {
            (0..8).for_each(|_| again.step());
            assert_eq!(again.checksum(), expected);
        }
    }
}
