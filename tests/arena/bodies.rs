use hecs_gas::arena::Arena;
use hecs_gas::glam::Vec3;
use hecs_gas::hecs::Entity;
use hecs_gas::{Body, Channels, Pose, Scene, Shape};

use crate::support::{Dice, Stage, at, seeds};

#[test]
fn the_grid_finds_what_a_search_of_every_body_finds() {
    for seed in seeds(6) {
        let (mut dice, unit) = (Dice::new(seed), [1.0, 100.0, 0.01][seed as usize % 3]);
        let mut stage = Stage::new(Arena::builder().agent_radius(0.5 * unit));
        let mut bodies = Vec::new();
        for _ in 0..900 {
            let radius = [0.4, 0.4, 0.3, 0.5, 0.0, 2.0, 9.0][dice.below(7)] * unit;
            bodies.push(stage.spawn_body(dice.point(60.0) * unit, Body::capsule(radius, 0.0)));
            let moved = bodies[dice.below(bodies.len())];
            assert!(stage.arena.set_pose(moved, dice.point(60.0) * unit));
            if dice.below(3) == 0 {
                let gone = bodies.swap_remove(dice.below(bodies.len()));
                stage.world.despawn(gone).unwrap();
                stage.arena.remove_body(&mut stage.world, gone);
            }
        }
        for _ in 0..60 {
            let (from, radius) = (dice.point(60.0) * unit, dice.between(0.0, 6.0) * unit);
            let line = dice.point(60.0) * unit;
            let hits = stage.sweep(from, from + line, radius);
            let struck = hits.iter().filter_map(|hit| hit.entity).collect();
            for (found, line) in [(stage.sphere(from, radius), Vec3::ZERO), (struck, line)] {
                assert!(
                    found.iter().all(|body| bodies.contains(body)),
                    "seed {seed}"
                );
                for &body in &bodies {
                    let offset = stage.position(body) - from;
                    let along = offset.dot(line) / line.length_squared().max(1e-9);
                    let reach = radius + stage.arena.body_of(body).unwrap().radius;
                    let gap = offset.distance(line * along.clamp(0.0, 1.0)) - reach;
                    let times = found.iter().filter(|it| **it == body).count();
                    // A body that only just touches may go either way.
                    let is_right = times == usize::from(gap < 0.0) || gap.abs() < 1e-4 * unit;
                    assert!(
                        is_right,
                        "seed {seed}: found {times} times at a gap of {gap}"
                    );
                }
            }
        }
    }
}

#[test]
fn huge_queries_find_everybody_once() {
    let mut stage = Stage::open();
    let bodies = [-9e8, -3.0, 0.0, 7e5, 9e8].map(|x| stage.spawn(at(x, 0.0)));
    assert_eq!(stage.sphere(Vec3::ZERO, 1e9), bodies);
    assert_eq!(
        stage.sweep(at(-1e9, 0.0), at(1e9, 0.0), 0.0).len(),
        bodies.len()
    );
    assert_eq!(stage.sphere(at(9e8, 0.0), 1.0), [bodies[4]]);
}

fn jostle(stage: &mut Stage, crowd: &[Entity], steps: usize) -> Vec<[u32; 3]> {
    for _ in 0..steps {
        for &body in crowd {
            stage.walk(
                body,
                (at(0.0, 1.0) - stage.position(body)).clamp_length_max(0.3),
            );
        }
    }
    crowd
        .iter()
        .map(|&body| stage.position(body).to_array().map(f32::to_bits))
        .collect()
}

/// Symmetrical, so that contacts tie.
fn parade() -> (Stage, Vec<Entity>) {
    let mut stage = Stage::new(Arena::builder().size(30.0, 30.0).pillar([0.0, 4.0], 1.0));
    let crowd = (0..81)
        .map(|i| stage.spawn(at((i % 9 - 4) as f32, (i / 9 - 8) as f32) * 1.25))
        .collect();
    (stage, crowd)
}

#[test]
fn the_same_bodies_in_a_fresh_arena_continue_bit_for_bit() {
    for saved_after in [0, 10] {
        let (mut original, crowd) = parade();
        jostle(&mut original, &crowd, saved_after);

        // Other ids, another order, and a grid shaped by bodies that have since gone.
        let (mut loaded, gone) = parade();
        let specks: Vec<_> = (0..500)
            .map(|_| loaded.spawn_body(Vec3::ZERO, Body::capsule(0.1, 1.0)))
            .collect();
        let mut copies: Vec<_> = crowd
            .iter()
            .rev()
            .map(|&it| loaded.spawn(original.position(it)))
            .collect();
        copies.reverse();
        for body in gone.into_iter().chain(specks) {
            loaded.arena.remove_body(&mut loaded.world, body);
        }
        assert_eq!(
            jostle(&mut original, &crowd, 30),
            jostle(&mut loaded, &copies, 30)
        );
    }
}

#[test]
fn a_clone_rolls_the_bodies_back() {
    fn is_shareable(_: &(impl Send + Sync + std::fmt::Debug)) {}
    let (mut stage, crowd) = parade();
    let saved = stage.arena.clone();
    is_shareable(&saved);
    let first = jostle(&mut stage, &crowd, 10);
    stage.arena.remove_body(&mut stage.world, crowd[3]);
    stage.arena.clone_from(&saved);
    assert_eq!(jostle(&mut stage, &crowd, 10), first);
}

#[test]
fn a_stale_entity_cannot_touch_its_successor() {
    let mut stage = Stage::open();
    let old = stage.spawn(Vec3::ZERO);
    stage.world.despawn(old).unwrap();
    let new = stage.spawn(at(5.0, 0.0));
    assert_eq!(old.id(), new.id());
    assert!(!stage.arena.set_pose(old, Vec3::ONE));
    assert_eq!(stage.walk(old, Vec3::X), Vec3::ZERO);
    stage.arena.remove_body(&mut stage.world, old);
    assert_eq!(stage.sphere(Vec3::ZERO, 9.0), [new]);
    assert_eq!(stage.position(new), at(5.0, 0.0));
}

#[test]
fn absurd_input_does_nothing() {
    let (mut stage, crowd) = parade();
    let (body, before) = (crowd[0], stage.arena.pose_of(crowd[0]).unwrap());
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 2e9, -1e30] {
        let point = at(1.0, bad);
        assert_eq!(stage.walk(body, point), Vec3::ZERO);
        assert_eq!(stage.teleport(body, point), before.position);
        stage.arena.face(&mut stage.world, body, point);
        stage.arena.add_body(
            &mut stage.world,
            body,
            Body::capsule(bad, 1.0),
            Pose::default(),
        );
        stage.arena.add_body(
            &mut stage.world,
            body,
            Body::capsule(1.0, 2.0),
            Pose::at(point),
        );
        assert!(!stage.arena.set_pose(body, point) && !stage.arena.is_walkable(point));
        assert_eq!(stage.arena.pose_of(body), Some(before));

        let shape = Shape::Box {
            length: 1.0,
            width: bad,
            height: 1.0,
        };
        assert_eq!(stage.overlap(shape, Pose::default()), []);
        assert_eq!(
            [stage.sphere(point, 1.0), stage.sphere(Vec3::ZERO, bad)],
            [[], []]
        );
        assert_eq!(
            [
                stage.sweep(Vec3::ZERO, point, 1.0),
                stage.sweep(Vec3::ZERO, Vec3::X, bad)
            ],
            [[], []]
        );
        assert_eq!(
            [stage.project(point, 1.0), stage.project(Vec3::ZERO, bad)],
            [None, None]
        );
        assert_eq!(
            [stage.path(point, Vec3::ZERO), stage.path(Vec3::ZERO, point)],
            [None, None]
        );
        assert_eq!(stage.arena.nearest_point(&stage.world, body, point), None);
    }
    stage.arena.add_body(
        &mut stage.world,
        Entity::DANGLING,
        Body::capsule(1.0, 2.0),
        Pose::default(),
    );
    stage
        .arena
        .set_channels(&mut stage.world, Entity::DANGLING, Channels::ACTORS);
    assert_eq!(stage.arena.body_of(Entity::DANGLING), None);
}

#[test]
fn every_platform_gives_the_same_bits() {
    let mut dice = Dice::new(11);
    let mut stage = Stage::new(dice.level(30, 1.0));
    let crowd: Vec<_> = (0..30).map(|_| stage.spawn(dice.point(14.0))).collect();
    let mut answers = Vec::new();
    for &body in crowd.iter().cycle().take(150) {
        let from = stage.teleport(body, dice.point(15.0));
        answers.push(stage.walk(body, dice.point(6.0)));
        answers.extend(stage.path(from, dice.point(15.0)).into_iter().flatten());
        let hits = stage.sweep(stage.position(body), dice.point(15.0), 0.2);
        let mut points: Vec<_> = hits.iter().map(|hit| hit.point).collect();
        points.sort_by_key(|point| point.to_array().map(f32::to_bits));
        answers.extend(points);
    }
    let words = answers
        .iter()
        .flat_map(|point| point.to_array().map(f32::to_bits));
    let mix = |hash: u64, word| (hash ^ u64::from(word)).wrapping_mul(0x100_0000_01b3);
    assert_eq!(words.fold(0, mix), 1_215_263_598_021_747_051);
}
