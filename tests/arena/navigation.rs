use hecs_gas::arena::{Arena, Obstacle};
use hecs_gas::glam::Vec3;
use hecs_gas::{Body, Channels};

use crate::support::{Dice, Stage, assert_near, at, seeds};

fn walled() -> Stage {
    Stage::new(
        Arena::builder()
            .size(40.0, 40.0)
            .wall([0.0, -5.0], [0.0, 5.0], 1.0),
    )
}

fn length(from: Vec3, corners: &[Vec3]) -> f32 {
    [from]
        .iter()
        .chain(corners)
        .zip(corners)
        .map(|(a, b)| a.distance(*b))
        .sum()
}

#[test]
fn a_clear_way_is_one_straight_leg() {
    assert_eq!(
        walled().path(at(2.0, 0.0), at(9.1, 3.3)),
        Some(vec![at(9.1, 3.3)])
    );
    assert_eq!(
        Stage::open().path(at(2.0, 0.0), at(9e8, 0.0)),
        Some(vec![at(9e8, 0.0)])
    );
}

#[test]
fn a_path_round_a_pillar_is_nearly_the_shortest() {
    let stage = Stage::new(Arena::builder().pillar([0.0, 0.0], 2.5));
    for distance in [5.0f32, 1000.0] {
        let (from, to) = (at(-distance, 0.0), at(distance, 0.0));
        let shortest = 2.0 * (distance * distance - 9.0).sqrt() + 6.0 * (3.0 / distance).asin();
        let length = length(from, &stage.path(from, to).unwrap());
        assert!(
            (shortest - 1e-3..shortest + 0.05).contains(&length),
            "{length} for {shortest}"
        );
    }
}

#[test]
fn a_path_starts_and_ends_against_a_wall() {
    let corners = walled().path(at(-0.9, 0.0), at(0.6, 1.0)).unwrap();
    assert_near(*corners.last().unwrap(), at(1.0, 1.0), 1e-5);
    assert!(corners[0].y > 4.9, "{corners:?}");
}

#[test]
fn there_is_no_path_into_a_closed_room_or_far_off_the_mesh() {
    for half in [0.4, 3.0] {
        let corners = [
            [-half, -half],
            [half, -half],
            [half, half],
            [-half, half],
            [-half, -half],
        ];
        let level = Arena::builder().size(40.0, 40.0);
        let stage = Stage::new(
            corners
                .windows(2)
                .fold(level, |it, ends| it.wall(ends[0], ends[1], 0.1)),
        );
        assert_eq!(stage.path(at(9.0, 0.0), at(0.1, 0.0)), None);
        assert_eq!(stage.path(at(0.1, 0.0), at(9.0, 0.0)), None);
        assert_eq!(stage.path(at(9.0, 0.0), at(25.0, 0.0)), None);
    }
}

#[test]
fn a_door_must_be_wider_than_an_agent() {
    for (width, is_open) in [(0.98, false), (1.02, true)] {
        let level = Arena::builder().size(20.0, 20.0);
        let level = level
            .wall([0.0, -11.0], [0.0, 0.0], 1.0)
            .wall([0.0, width], [0.0, 11.0], 1.0);
        assert_eq!(
            Stage::new(level)
                .path(at(-5.0, 6.0), at(5.0, 6.0))
                .is_some(),
            is_open
        );
    }
}

#[test]
fn only_what_blocks_walking_bends_a_path() {
    for (channels, is_straight) in [(Channels::SIGHT, true), (Channels::MOVEMENT, false)] {
        let stage =
            Stage::new(Arena::builder().obstacle(Obstacle::pillar([0.0, 0.0], 2.0).on(channels)));
        assert_eq!(
            stage.path(at(-5.0, 0.0), at(5.0, 0.0)).unwrap().len() == 1,
            is_straight
        );
        assert_eq!(stage.arena.is_walkable(Vec3::ZERO), is_straight);
    }
}

#[test]
fn a_projection_is_exact_and_within_reach() {
    let stage = walled();
    assert_eq!(stage.project(at(3.3, 1.7), 0.0), Some(at(3.3, 1.7)));
    assert_eq!(stage.project(at(0.25, 1.0), 0.76), Some(at(1.0, 1.0)));
    assert_eq!(stage.project(at(0.25, 1.0), 0.74), None);
    assert_eq!(stage.project(at(9e7, -30.0), 1e9), Some(at(19.5, -19.5)));
    assert_eq!(
        stage.project(Vec3::new(3.0, 0.0, -0.9), 1.0),
        Some(at(3.0, 0.0))
    );
    assert_eq!(stage.project(Vec3::new(3.0, 0.0, 5.0), 1.0), None);
}

#[test]
fn nothing_walkable_is_nearer_than_a_projection() {
    for seed in seeds(8) {
        let mut dice = Dice::new(seed);
        let stage = Stage::new(dice.level(40, 1.0));
        for _ in 0..40 {
            let point = dice.point(17.0);
            let projected = stage.project(point, 100.0).unwrap();
            assert!(stage.arena.is_walkable(projected) && stage.clearance(projected) > 0.499);
            let reach = projected.distance(point);
            for _ in 0..60 {
                let other = point + dice.point(reach);
                let is_nearer = other.distance(point) < reach - 0.02;
                // The mesh's outline is up to 2% of a radius outside a curve.
                assert!(
                    !is_nearer || stage.clearance(other) < 0.512,
                    "seed {seed}: {point} to {other}"
                );
            }
        }
    }
}

/// Labels the points of a fine grid, so that two with one label surely have a way between them.
fn regions(stage: &Stage, unit: f32) -> Vec<(Vec3, usize)> {
    const SIDE: usize = 60;
    let point = |i: usize| (at((i % SIDE) as f32, (i / SIDE) as f32) * 0.5 - at(15.0, 15.0)) * unit;
    let mut free: Vec<bool> = (0..SIDE * SIDE)
        .map(|i| stage.clearance(point(i)) > 0.6 * unit)
        .collect();
    let mut labelled = Vec::new();
    for label in 0..free.len() {
        let mut pending = vec![label];
        while let Some(i) = pending.pop() {
            if free.get_mut(i).is_some_and(std::mem::take) {
                labelled.push((point(i), label));
                pending.extend([i - 1, i + 1, i - SIDE, i + SIDE]);
            }
        }
    }
    labelled
}

#[test]
fn connected_places_have_a_path_that_keeps_its_clearance_in_any_unit() {
    for seed in seeds(12) {
        let (mut dice, unit) = (Dice::new(seed), [1.0, 100.0, 0.01][seed as usize % 3]);
        let obstacles = 5 + dice.below(60);
        let stage = Stage::new(dice.level(obstacles, unit));
        let places = regions(&stage, unit);
        for _ in 0..40 {
            let [(from, a), (to, b)] = [(); 2].map(|()| places[dice.below(places.len())]);
            let case = format!("seed {seed}: {from} to {to}");
            let Some(corners) = stage.path(from, to) else {
                assert_ne!(a, b, "{case}");
                continue;
            };
            assert_eq!(corners.last(), Some(&to), "{case}");
            for (a, b) in [from].iter().chain(&corners).zip(&corners) {
                let hits = stage.sweep(*a, *b, 0.495 * unit);
                assert!(
                    hits.is_empty() && stage.arena.is_walkable(*b),
                    "{case}: {corners:?}"
                );
            }
            // A follower asks again from a corner, or from halfway along a leg.
            let index = dice.below(corners.len());
            let next = corners[(index + 1).min(corners.len() - 1)];
            for start in [corners[index], corners[index].midpoint(next)] {
                let rest = stage
                    .path(start, to)
                    .unwrap_or_else(|| panic!("{case} by {start}"));
                let (was, is) = (length(start, &corners[index + 1..]), length(start, &rest));
                assert!(
                    (is - was).abs() < 0.1 * unit,
                    "{case} by {start}: {was} then {is}"
                );
            }
        }
    }
}

#[test]
fn a_body_that_follows_a_path_from_wherever_it_can_stand_arrives() {
    for seed in seeds(8) {
        let mut dice = Dice::new(seed);
        let mut stage = Stage::new(dice.level(25, 1.0));
        let body = stage.spawn_body(at(50.0, 50.0), Body::capsule(0.45, 1.8));
        for _ in 0..40 {
            let from = stage.teleport(body, dice.point(15.0));
            let Some(corners) = stage.path(from, dice.point(15.0)) else {
                continue;
            };
            let was_walkable = stage.project(from, 0.051).is_some();
            for corner in &corners {
                stage.walk(body, *corner - stage.position(body));
            }
            let miss = stage.position(body).distance(*corners.last().unwrap());
            assert!(
                miss < 1e-3 || !was_walkable,
                "seed {seed}: {from} by {corners:?}"
            );
        }
    }
}

#[test]
fn a_path_crosses_a_forest() {
    let mut dice = Dice::new(1);
    let mut level = Arena::builder().size(200.0, 200.0);
    for i in 0..900 {
        let place = at((i % 30) as f32 - 14.5, (i / 30) as f32 - 14.5) * 6.0 + dice.point(1.2);
        level = level.pillar(place.truncate(), 1.0);
    }
    let stage = Stage::new(level);
    for _ in seeds(10) {
        let from = at(-95.0, dice.between(-95.0, 95.0));
        let corners = stage.path(from, -from).unwrap();
        assert!(length(from, &corners) < 2.1 * from.length());
    }
}

#[test]
fn a_path_never_cuts_a_corner_to_reach_a_gap_too_narrow_for_the_mesh() {
    let stage = Stage::new(
        Arena::builder()
            .size(20.0, 20.0)
            .block([-8.0, 0.0], [2.0, 6.0]),
    );
    for y in [-2.9, -2.5, -2.0, 0.0] {
        let from = at(0.0, 0.0);
        let corners = stage.path(from, at(-9.5, y)).unwrap_or_default();
        for (a, b) in [from].iter().chain(&corners).zip(&corners) {
            assert_eq!(stage.sweep(*a, *b, 0.47), []);
        }
    }
}
