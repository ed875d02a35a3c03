use hecs_gas::arena::{Arena, Obstacle};
use hecs_gas::glam::{Vec2, Vec3};
use hecs_gas::{Body, Channels, Up};

use crate::support::{Dice, Stage, assert_near, at, seeds};

#[test]
fn an_unobstructed_move_is_exact() {
    let mut stage = Stage::new(Arena::builder().size(50.0, 50.0));
    let (from, offset) = (at(0.1, 7.3), Vec3::new(0.37, -1e-3, 0.2));
    let body = stage.spawn(from);
    assert_eq!(stage.walk(body, offset), offset);
    assert_eq!(stage.position(body), from + offset);
}

#[test]
fn a_thin_wall_stops_a_dash_at_any_speed() {
    for speed in [2.5, 300.0, 9e8] {
        let mut stage = Stage::new(Arena::builder().wall([2.405, -5.0], [2.405, 5.0], 0.01));
        let body = stage.spawn(Vec3::ZERO);
        assert_near(stage.walk(body, at(speed, 0.0)), at(2.0, 0.0), 1e-6);
    }
}

#[test]
fn walking_head_on_at_a_wall_does_not_drift() {
    for degrees in [0.0, 17.0, 45.0, 90.0, 203.0] {
        let (ahead, start) = (Up::Z.direction(degrees), at(31.7, -12.2));
        let (middle, side) = (
            (start + ahead * 2.9).truncate(),
            ahead.truncate().perp() * 5.0,
        );
        let mut stage = Stage::new(Arena::builder().wall(middle - side, middle + side, 1.0));
        let body = stage.spawn(start);
        assert_near(stage.walk(body, ahead * 3.0), ahead * 2.0, 1e-4);
        for _ in 0..100 {
            assert_eq!(
                stage.walk(body, ahead * 0.07),
                Vec3::ZERO,
                "at {degrees} degrees"
            );
        }
    }
}

#[test]
fn a_slide_passes_the_seams_between_blocks() {
    let level = (0..20).fold(Arena::builder(), |it, x| {
        it.block([x as f32, 0.9], [1.0, 1.0])
    });
    let mut stage = Stage::new(level);
    let body = stage.spawn(Vec3::ZERO);
    for _ in 0..100 {
        stage.walk(body, at(0.1, 0.1));
    }
    stage.walk(body, at(8.0, 8.0));
    assert_near(stage.position(body), at(18.0, 0.0), 1e-3);
}

#[test]
fn a_body_fits_a_corridor_of_its_own_width() {
    let mut stage = Stage::new(
        Arena::builder()
            .block([5.0, 1.0], [4.0, 1.0])
            .block([5.0, -1.0], [4.0, 1.0]),
    );
    let body = stage.spawn_body(Vec3::ZERO, Body::capsule(0.5, 2.0));
    assert_near(stage.walk(body, at(10.0, 0.0)), at(10.0, 0.0), 1e-4);
}

#[test]
fn pushing_into_a_wedge_never_sinks_in() {
    for spread in [0.5, 2.0, 9.0, 30.0] {
        let tip = Vec2::new(110.0, 70.0);
        let side = |y: f32| Obstacle::wall(tip, tip + Vec2::new(-20.0, y), 0.1);
        let mut stage = Stage::new(
            Arena::builder()
                .obstacle(side(spread + 1.0))
                .obstacle(side(-spread)),
        );
        let body = stage.spawn(at(91.0, 70.4));
        for _ in 0..2000 {
            stage.walk(body, at(0.2, 0.003));
        }
        let clearance = stage.clearance(stage.position(body));
        assert!((clearance - 0.4).abs() < 1e-4, "{clearance} for {spread}");
    }
}

#[test]
fn a_body_slides_round_another_and_stays_level() {
    let mut stage = Stage::open();
    let body = stage.spawn(at(0.0, 0.1));
    stage.spawn_body(Vec3::new(2.0, 0.0, -0.8), Body::capsule(0.5, 1.0));
    for _ in 0..80 {
        stage.walk(body, at(0.1, 0.0));
    }
    let end = stage.position(body);
    assert!(end.x > 4.0 && end.y >= 0.899 && end.z == 0.0, "{end}");
}

#[test]
fn overlapped_bodies_can_part_but_not_press_closer() {
    let mut stage = Stage::open();
    let [a, b, c] = [0.0, 0.0, 0.3].map(|x| stage.spawn(at(x, 0.0)));
    assert_eq!(stage.walk(a, at(0.1, 0.0)), Vec3::ZERO);
    assert_eq!(stage.walk(b, at(-0.1, 0.0)), at(-0.1, 0.0));
    assert_eq!(stage.walk(c, at(0.1, 0.0)), at(0.1, 0.0));
}

#[test]
fn a_body_passes_over_a_low_wall_and_lands_on_the_floor() {
    let low = Obstacle::block([2.0, 0.0], [1.0, 9.0]).with_height(1.0);
    let mut stage = Stage::new(Arena::builder().obstacle(low).floor(-0.9));
    let body = stage.spawn(Vec3::new(0.0, 0.0, 2.0));
    assert_eq!(stage.walk(body, at(4.0, 0.0)), at(4.0, 0.0));
    stage.walk(body, Vec3::NEG_Z * 9.0);
    assert_near(stage.position(body), at(4.0, 0.0), 1e-6);
    assert_near(stage.walk(body, at(-4.0, 0.0)), at(-1.1, 0.0), 1e-6);
    assert_eq!(
        stage.teleport(body, Vec3::new(7.0, 0.0, -0.9)),
        at(7.0, 0.0)
    );
}

#[test]
fn a_fence_stops_walking_and_nothing_else() {
    let fence = Obstacle::wall([2.0, -5.0], [2.0, 5.0], 0.2).on(Channels::MOVEMENT);
    let mut stage = Stage::new(Arena::builder().obstacle(fence));
    let body = stage.spawn(Vec3::ZERO);
    assert_near(stage.walk(body, at(4.0, 0.0)), at(1.5, 0.0), 1e-6);
    assert_eq!(
        stage.sweep_on(
            Vec3::ZERO,
            at(4.0, 0.0),
            0.1,
            Channels::WALLS | Channels::SIGHT
        ),
        []
    );
}

#[test]
fn a_teleport_into_a_wall_ends_touching_it() {
    let mut stage = Stage::new(
        Arena::builder()
            .size(20.0, 20.0)
            .block([0.0, 0.0], [2.0, 6.0]),
    );
    let body = stage.spawn(at(5.0, 5.0));
    assert_near(stage.teleport(body, at(0.3, 1.0)), at(1.4, 1.0), 1e-6);
    assert_near(stage.teleport(body, at(90.0, 90.0)), at(9.6, 9.6), 1e-6);
    let giant = stage.spawn_body(at(5.0, 0.0), Body::capsule(11.0, 22.0));
    assert_eq!(
        stage.teleport(giant, Vec3::ZERO),
        at(5.0, 0.0),
        "it fits nowhere"
    );
}

#[test]
fn a_crowd_never_enters_a_wall_or_itself() {
    for seed in seeds(4) {
        let mut dice = Dice::new(seed);
        let mut stage = Stage::new(dice.level(25, 1.0));
        let mut crowd = Vec::new();
        while crowd.len() < 40 {
            let place = stage.project(dice.point(15.0), 50.0).unwrap();
            if stage.sphere(place, 0.4).is_empty() {
                crowd.push(stage.spawn(place));
            }
        }
        let goal = dice.point(15.0);
        for step in 0..100 {
            for &body in &crowd {
                let from = stage.position(body);
                let offset = match step % 25 {
                    0 => dice.point(40.0),
                    _ => (goal - from).clamp_length_max(0.8),
                };
                let moved = stage.walk(body, offset);
                let to = stage.position(body);
                assert!(
                    moved.length() <= offset.length() + 1e-3
                        && moved.dot(offset.normalize_or_zero()) >= -1e-3,
                    "seed {seed}: {from} by {offset} went {moved}"
                );
                assert!(
                    stage.clearance(to) > 0.3999,
                    "seed {seed}: {from} by {offset} to {to}"
                );
                assert_eq!(
                    stage.sphere(to, 0.3999),
                    [body],
                    "seed {seed}: {from} by {offset}"
                );
            }
        }
    }
}
