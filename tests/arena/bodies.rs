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
        bodies.sort();
        for _ in 0..60 {
            let (from, radius) = (dice.point(60.0) * unit, dice.between(0.0, 6.0) * unit);
            let line = dice.point(60.0) * unit;
            let within = |line: Vec3| -> Vec<Entity> {
                let touches = |body: &Entity| {
                    let offset = stage.position(*body) - from;
                    let along =
                        (offset.dot(line) / line.length_squared().max(1e-9)).clamp(0.0, 1.0);
                    offset.distance(line * along)
                        <= radius + stage.arena.body_of(*body).unwrap().radius
                };
                bodies.iter().copied().filter(touches).collect()
            };
            assert_eq!(
                stage.sphere(from, radius),
                within(Vec3::ZERO),
                "seed {seed}"
            );
            let hits = stage.sweep(from, from + line, radius);
            let mut struck: Vec<Entity> = hits.iter().filter_map(|hit| hit.entity).collect();
            struck.sort();
            assert_eq!(struck, within(line), "seed {seed}");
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
