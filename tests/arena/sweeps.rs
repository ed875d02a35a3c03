use hecs_gas::Channels;
use hecs_gas::arena::{Arena, Obstacle};
use hecs_gas::glam::Vec3;
use parry3d::math::Pose as Placement;
use parry3d::query::{ShapeCastOptions, cast_shapes};
use parry3d::shape::{Ball, Capsule, Cuboid, Cylinder, Shape};

use crate::support::{Dice, Stage, assert_near, at};

#[test]
fn a_swing_reaches_exactly_as_far_as_its_sphere() {
    for (distance, hits) in [(2.29, 1), (2.2999, 1), (2.3001, 0), (2.31, 0)] {
        let mut stage = Stage::open();
        stage.spawn(at(distance, 0.0));
        assert_eq!(
            stage.sweep(at(0.4, 0.0), at(1.4, 0.0), 0.5).len(),
            hits,
            "at {distance}"
        );
    }
}

#[test]
fn a_fast_shot_hits_the_same_point_however_it_is_cut_up() {
    let mut stage = Stage::open();
    stage.spawn(at(50.0, 0.3));
    for segment in [0.3, 300.0 / 144.0, 5.0, 30.0, 1e9] {
        let fly = |i: u16| {
            stage.sweep(
                Vec3::X * segment * f32::from(i),
                Vec3::X * segment * f32::from(i + 1),
                0.1,
            )
        };
        let hit = (0..200).find_map(|i| fly(i).pop()).unwrap();
        assert_near(hit.point, at(49.68, 0.06), 1e-5);
        assert_near(hit.normal, at(-0.8, -0.6), 1e-5);
    }
}

#[test]
fn a_sweep_from_inside_hits_at_once_and_points_the_way_out() {
    let mut stage = Stage::new(Arena::builder().block([10.0, 0.0], [2.0, 8.0]));
    stage.spawn(Vec3::ZERO);
    for (from, normal) in [
        (at(0.0, 0.2), Vec3::Y),
        (Vec3::ZERO, -Vec3::X),
        (at(10.7, 0.0), Vec3::X),
    ] {
        let hit = stage.sweep(from, from + Vec3::X, 0.1)[0];
        assert_eq!((hit.distance, hit.normal), (0.0, normal));
    }
    assert!(
        stage.sweep(Vec3::ZERO, Vec3::ZERO, 0.0)[0]
            .normal
            .is_normalized()
    );
}

#[test]
fn a_bouncing_shot_leaves_each_wall_and_never_the_arena() {
    for (seed, unit, radius) in [
        (1, 1.0, 0.1),
        (2, 1.0, 0.0),
        (3, 100.0, 10.0),
        (4, 100.0, 0.0),
    ] {
        let mut dice = Dice::new(seed);
        let stage = Stage::new(dice.level(20, unit));
        let mut place = stage.project(Vec3::ZERO, 30.0 * unit).unwrap();
        let mut heading = dice.point(1.0).normalize();
        for _ in 0..500 {
            let hit = stage.sweep(place, place + heading * 50.0 * unit, radius)[0];
            assert!(hit.normal.dot(heading) < 0.0, "seed {seed}: {hit:?}");
            place += heading * hit.distance;
            assert!((stage.clearance(place) - radius).abs() < 1e-4 * unit);
            heading = heading.reflect(hit.normal).normalize();
        }
    }
}

#[test]
fn a_sweep_that_starts_touching_hits_only_by_pressing_in() {
    let stage = Stage::new(Arena::builder().floor(-1.0));
    let from = Vec3::new(0.0, 0.0, -0.9);
    assert_eq!(stage.sweep(from, from + Vec3::X, 0.1), []);
    assert_eq!(stage.sweep(from, from + Vec3::Z, 0.1), []);
    let hit = stage.sweep(from, from - Vec3::Z, 0.1)[0];
    assert!(hit.distance < 1e-6 && hit.normal == Vec3::Z && hit.entity.is_none());
}

#[test]
fn a_shot_clears_a_wall_only_above_its_top() {
    let stage = Stage::new(
        Arena::builder()
            .block([3.0, 0.0], [1.0, 1.0])
            .size(9.0, 9.0)
            .wall_height(2.0),
    );
    let hits = |height| {
        stage
            .sweep(Vec3::Z * height, Vec3::new(9.0, 0.0, height), 0.1)
            .len()
    };
    assert_eq!([hits(-50.0), hits(2.09), hits(2.11)], [2, 2, 0]);
}

#[test]
fn smoke_blocks_sight_and_nothing_else() {
    let stage = Stage::new(
        Arena::builder().obstacle(Obstacle::pillar([3.0, 0.0], 1.0).on(Channels::SIGHT)),
    );
    let hits = |on| stage.sweep_on(Vec3::ZERO, at(9.0, 0.0), 0.0, on).len();
    assert_eq!(
        [Channels::SIGHT, Channels::WALLS, Channels::MOVEMENT].map(hits),
        [1, 0, 0]
    );
}

#[test]
fn sweeps_agree_with_parry_in_three_dimensions() {
    // With Y up, as parry's cylinder has it. Obstacles have no bottom, so shots stay above theirs.
    let level = || Arena::builder().up(hecs_gas::Up::Y).wall_height(1.0);
    let mut actor = Stage::new(level());
    actor.spawn(Vec3::ZERO);
    let cases: [(Stage, &dyn Shape); 3] = [
        (actor, &Capsule::new_y(0.5, 0.4)),
        (
            Stage::new(level().pillar([0.0, 0.0], 0.7)),
            &Cylinder::new(1.0, 0.7),
        ),
        (
            Stage::new(level().block([0.0, 0.0], [1.0, 2.0])),
            &Cuboid::new([0.5, 1.0, 1.0].into()),
        ),
    ];
    let mut dice = Dice::new(5);
    for (stage, shape) in cases {
        let mut hits = 0;
        for _ in 0..500 {
            let from = Vec3::new(-5.0, dice.between(0.0, 4.0), dice.between(-4.0, 4.0));
            let to = Vec3::new(1.0, dice.between(0.0, 1.5), dice.between(-1.5, 1.5));
            let parry = |radius: f32| {
                let (start, ball) = (Placement::from_translation(from), Ball::new(radius));
                let options = ShapeCastOptions::with_max_time_of_impact(1.0);
                let hit = cast_shapes(
                    &start,
                    to - from,
                    &ball,
                    &Placement::IDENTITY,
                    Vec3::ZERO,
                    shape,
                    options,
                );
                hit.unwrap()
                    .map_or(f32::INFINITY, |hit| hit.time_of_impact * from.distance(to))
            };
            let ours = stage
                .sweep(from, to, 0.3)
                .pop()
                .map_or(f32::INFINITY, |hit| hit.distance);
            // parry is only accurate to a tolerance, so a wider and a narrower ball bracket the truth.
            assert!(
                (parry(0.32)..=parry(0.28)).contains(&ours),
                "{from} to {to}: {ours}"
            );
            hits += usize::from(ours.is_finite());
        }
        assert!((50..490).contains(&hits), "{hits} hits");
    }
}
