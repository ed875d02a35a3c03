use hecs_gas::Up;
use hecs_gas::arena::{Arena, ArenaBuilder, Obstacle};
use hecs_gas::glam::{Vec2, Vec3};

use crate::support::{Dice, Stage, at, seeds};

#[test]
fn a_bad_number_is_named_with_its_place() {
    let new = Arena::builder;
    let second = || new().pillar([0.0, 0.0], 1.0);
    let many = |count| (0..count).fold(new(), |it: ArenaBuilder, _| it.pillar([0.0, 0.0], 1.0));
    for (level, message) in [
        (
            new().agent_radius(0.0),
            "the arena's agent radius is 0, but must be above 0",
        ),
        (new().wall_height(-1.0), "the arena's wall height is -1"),
        (new().floor(2.0), "the arena's floor height is 2"),
        (
            new().size(f32::NAN, 1.0),
            "the arena's boundary coordinate is NaN",
        ),
        (
            new().size(-4.0, 4.0),
            "the bounds run from [2, -2] to [-2, 2]",
        ),
        (new().size(9.0, 1.0), "twice the agent radius of 0.5"),
        (
            second().pillar([0.0, 0.0], -1.0),
            "the radius of obstacle 1 is -1",
        ),
        (
            second().block([0.0, f32::INFINITY], [1.0, 1.0]),
            "the coordinate of obstacle 1 is inf",
        ),
        (
            second().block([0.0, 0.0], [1.0, 2e9]),
            "the depth of obstacle 1 is 2000000000",
        ),
        (
            second().wall([1.0, 1.0], [1.0, 1.0], 1.0),
            "the length of obstacle 1 is 0",
        ),
        (
            second().pillar([1e6, 0.0], 1.0),
            "obstacle 1 reaches 1000001 from the origin",
        ),
        (many(10_001), "there are 10001 obstacles"),
        (many(400), "more than 50000 pairs of obstacles overlap"),
    ] {
        let error = level.build().unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn the_level_reads_back_for_drawing() {
    let level = Arena::builder()
        .size(8.0, 6.0)
        .wall([0.0, 0.0], [2.0, 2.0], 0.2)
        .wall_height(3.0);
    let arena = level.build().unwrap();
    assert_eq!(
        arena.bounds(),
        Some((Vec2::new(-4.0, -3.0), Vec2::new(4.0, 3.0)))
    );
    assert_eq!(
        arena.obstacles(),
        [Obstacle::wall([0.0, 0.0], [2.0, 2.0], 0.2).with_height(3.0)]
    );
    assert!(arena.obstacles()[0].covers([1.0, 1.1]) && !arena.obstacles()[0].covers([1.0, 1.2]));
    assert_eq!(Arena::default().bounds(), None);
    assert!(Arena::default().is_walkable([1e9, -1e9, 0.0]));
}

#[test]
fn with_y_up_the_map_lies_on_x_and_minus_z() {
    let arena = Arena::builder()
        .up(Up::Y)
        .pillar([0.0, 5.0], 1.0)
        .build()
        .unwrap();
    assert!(!arena.is_walkable([0.0, 0.0, -5.0]));
    assert!(arena.is_walkable([0.0, 0.0, 5.0]) && arena.is_walkable([0.0, 5.0, 0.0]));
}

#[test]
fn a_level_with_no_room_left_has_no_walkable_ground() {
    let stage = Stage::new(Arena::builder().size(9.0, 9.0).pillar([0.0, 0.0], 30.0));
    assert_eq!(stage.project(Vec3::ZERO, 1e9), None);
    assert_eq!(stage.path(Vec3::ZERO, Vec3::X), None);
}

#[test]
fn slivers_copies_and_extremes_of_scale_all_build() {
    for seed in seeds(24) {
        let mut dice = Dice::new(seed);
        let radius = [1e-3, 0.5, 40.0, 1e-20][dice.below(4)];
        let extent = radius * [3.0, 100.0, 25_000.0][dice.below(3)];
        let mut level = Arena::builder().agent_radius(radius);
        let (mut from, mut to) = (Vec2::ZERO, Vec2::X * extent);
        for _ in 0..20 {
            // Often the last wall again, all but exactly.
            let shift = extent * [0.0, 1e-7, 1e-4, 0.2][dice.below(4)];
            from += dice.point(shift).truncate();
            to += dice.point(shift).truncate();
            let size = extent * [1e-9, 1e-3, 0.1][dice.below(3)];
            level = level.wall(from, to, size).pillar(to, size);
        }
        let stage = Stage::new(level);
        let (west, east) = (at(-3.5, 0.0) * extent, at(3.9, 0.1) * extent);
        assert!(stage.path(west, east).is_some(), "seed {seed}");
        let projected = stage.project(to.extend(0.0), 1e9).unwrap();
        assert!(stage.arena.is_walkable(projected), "seed {seed}");
    }
}

#[test]
fn a_heap_of_pebbles_is_walked_round_as_one() {
    let mut dice = Dice::new(2);
    let add = |level: ArenaBuilder, _| level.pillar(dice.point(2.0).truncate(), 1e-3);
    let stage = Stage::new((0..600).fold(Arena::builder(), add));
    let corners = stage.path(at(-5.0, 0.0), at(5.0, 0.0)).unwrap();
    assert!(corners.iter().any(|corner| corner.y.abs() > 2.0));
}
