use hecs_gas::{Agent, Barrier, Channels, Pose, Scene, Vec3};

use crate::shapes::{Dice, STOREY, ground, tower};
use crate::support::{Stage, assert_near, person, standing};

#[test]
fn a_step_is_climbed_up_to_its_height_and_no_higher() {
    for (height, is_climbed) in [(0.3, true), (0.5, true), (0.52, false), (1.5, false)] {
        let mut stage =
            Stage::new(ground(10.0).block([3.0, 0.0, height / 2.0], [4.0, 10.0, height]));
        let (from, to) = (standing(-2.0, 0.0, 0.0), standing(3.0, 0.0, height));
        assert_eq!(
            stage.path(person(), from, to).is_some(),
            is_climbed,
            "{height}"
        );
        let body = stage.spawn(person(), from);
        let end = stage.walk(body, [5.0, 0.0, 0.0]);
        assert_eq!(end.distance(to) < 1e-4, is_climbed, "{height}: {end}");
        assert!(is_climbed || end.x < 1.0 && end.z == 0.9, "{height}: {end}");
    }
}

#[test]
fn a_slope_is_climbed_up_to_the_steepest_and_no_steeper() {
    for (rise, is_climbed) in [(3.0, true), (3.3, false)] {
        let level = ground(14.0).ramp([0.0, 0.0, 0.0], [3.0, 0.0, rise], 4.0);
        let mut stage = Stage::new(level.ramp([3.0, 0.0, rise], [7.0, 0.0, rise], 4.0));
        let (from, to) = (standing(-2.0, 0.0, 0.0), standing(5.0, 0.0, rise));
        assert_eq!(stage.path(person(), from, to).is_some(), is_climbed);
        let body = stage.spawn(person(), from);
        assert_eq!(
            stage.walk(body, [7.0, 0.0, 0.0]).distance(to) < 1e-4,
            is_climbed
        );
    }
}

#[test]
fn a_walk_slides_along_a_ledge_and_over_a_crack() {
    let planks = [0.0, 4.1].map(|x| ([x, 0.0, -0.5], [4.0, 4.0, 1.0]));
    let level = hecs_gas::level::Level::builder();
    let mut stage = Stage::new(
        planks
            .iter()
            .fold(level, |level, &(at, size)| level.block(at, size)),
    );
    stage.assert_walks(person(), standing(0.0, 0.0, 0.0), standing(4.0, 0.0, 0.0));
    let body = stage.spawn(person(), standing(0.0, 0.0, 0.0));
    assert_near(
        stage.walk(body, [5.0, 5.0, 0.0]),
        standing(5.0, 2.1, 0.0),
        0.2,
    );
}

#[test]
fn a_low_ceiling_stops_the_tall_and_not_the_short() {
    let short = Agent::new(0.4, 1.2);
    let level = ground(10.0).block([0.0, 0.0, 2.5], [2.0, 10.0, 2.0]);
    let mut stage = Stage::new(level.agent(0.4, 1.2).agent(0.4, 1.8));
    stage.assert_walks(short, Vec3::new(-3.0, 0.0, 0.6), Vec3::new(3.0, 0.0, 0.6));
    assert_eq!(
        stage.path(person(), standing(-3.0, 0.0, 0.0), standing(3.0, 0.0, 0.0)),
        None
    );
    let body = stage.spawn(person(), standing(-3.0, 0.0, 0.0));
    assert_near(
        stage.walk(body, [6.0, 0.0, 0.0]),
        standing(-1.4, 0.0, 0.0),
        1e-3,
    );
}

#[test]
fn a_body_with_no_size_or_sunk_to_its_waist_walks_on_the_floor() {
    let mut stage = Stage::new(ground(10.0).ramp([0.0, 0.0, 0.0], [4.0, 0.0, 2.0], 3.0));
    for agent in [Agent::new(0.0, 0.0), person()] {
        let body = stage.spawn(agent, Vec3::new(-2.0, 0.0, 0.0));
        let end = Vec3::new(2.0, 0.0, 1.0 + agent.height / 2.0);
        assert_near(stage.walk(body, [4.0, 0.0, 0.0]), end, 1e-4);
        stage.level.remove_body(&mut stage.world, body);
    }
}

#[test]
fn a_fall_lands_on_a_barrier_and_goes_on_when_that_goes() {
    let mut stage = Stage::new(ground(6.0));
    let (body, ice) = (
        stage.spawn(person(), standing(0.0, 0.0, 5.0)),
        stage.world.spawn(()),
    );
    (stage.level).set_barrier(
        &mut stage.world,
        ice,
        Barrier::wall(2.0, 2.0, 2.0),
        Pose::at(Vec3::Z),
    );
    assert!(stage.fly(body, [0.0, 0.0, -9.0]).landed);
    assert_near(stage.position(body), standing(0.0, 0.0, 2.0), 1e-4);
    assert!(stage.level.is_grounded(&stage.world, body));
    stage.level.remove_barrier(&mut stage.world, ice);
    assert!(!stage.level.is_grounded(&stage.world, body));
    assert!(stage.fly(body, [0.0, 0.0, -9.0]).landed);
    assert_near(stage.position(body), standing(0.0, 0.0, 0.0), 1e-4);
}

#[test]
fn a_teleport_ends_on_a_floor_and_never_in_a_block() {
    let mut stage = Stage::new(tower(2).block([0.0, 0.0, 1.4], [4.0, 4.0, 2.8]));
    let body = stage.spawn(person(), standing(5.0, 5.0, 0.0));
    for (to, end, tolerance) in [
        ([5.0, 0.0, 0.0], standing(5.0, 0.0, 0.0), 1e-5),
        ([5.0, 0.0, 30.0], standing(5.0, 0.0, STOREY), 1e-5),
        ([5.0, 0.0, -30.0], standing(5.0, 0.0, 0.0), 1e-5),
        ([1.5, 0.0, 0.9], standing(2.5, 0.0, 0.0), 0.15),
        ([40.0, 0.0, 0.9], standing(12.5, 0.0, 0.0), 0.15),
    ] {
        let at = stage.level.teleport(&mut stage.world, body, to.into());
        assert_near(at.unwrap(), end, tolerance);
    }
}

#[test]
fn no_walk_or_flight_passes_through_the_level() {
    let mut stage = Stage::new(tower(3).block([0.0, 0.0, 3.0], [0.05, 14.0, 6.0]));
    let mut dice = Dice::new(5);
    for _ in 0..60 {
        let start = dice.place(9.0).extend(dice.between(0.0, 8.0));
        let body = stage.spawn(person(), start);
        stage.level.teleport(&mut stage.world, body, start);
        let heading = dice.place(0.1).extend(0.0);
        let mut rise = dice.between(0.0, 0.2);
        for _ in 0..150 {
            let before = stage.position(body);
            if rise > 0.0 || !stage.level.is_grounded(&stage.world, body) {
                rise -= 0.004;
                stage.fly(body, heading.with_z(rise));
            } else {
                stage.walk(body, heading);
            }
            let after = stage.position(body);
            assert_eq!(
                stage.sweep(before, after, 0.0),
                [],
                "from {before} to {after}"
            );
        }
        stage.level.remove_body(&mut stage.world, body);
    }
}

#[test]
fn numbers_out_of_range_move_nothing() {
    let mut stage = Stage::new(ground(4.0));
    let start = standing(0.0, 0.0, 0.0);
    let body = stage.spawn(person(), start);
    for bad in [f32::NAN, f32::INFINITY, 2e9].map(Vec3::splat) {
        stage.walk(body, bad);
        stage.fly(body, bad);
        stage.level.teleport(&mut stage.world, body, bad);
        assert_eq!(stage.position(body), start);
        assert_eq!(stage.path(person(), start, bad), None);
        assert_eq!(stage.level.floor_under(&stage.world, bad, 1.0), None);
    }
    assert_near(
        stage.walk(body, [9e8, 0.0, 0.0]),
        standing(2.1, 0.0, 0.0),
        0.1,
    );
    (stage.level).move_by(&mut stage.world, body, Vec3::X * 9.0, Channels::ACTORS);
    assert!(stage.position(body).x > 11.0);
}
