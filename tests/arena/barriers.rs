use hecs_gas::arena::{Arena, ArenaBuilder, Obstacle};
use hecs_gas::hecs::Entity;
use hecs_gas::{Agent, Barrier, Channels, Pose, Scene, Shape, Vec3};

use crate::support::{Dice, Stage, assert_near, at, seeds};

fn put_up(stage: &mut Stage, barrier: Barrier, pose: impl Into<Pose>) -> Entity {
    let entity = stage.world.spawn(());
    let arena = &mut stage.arena;
    assert!(arena.set_barrier(&mut stage.world, entity, barrier, pose.into()));
    entity
}

fn length(from: Vec3, corners: &[Vec3]) -> f32 {
    let legs = [&from].into_iter().chain(corners).zip(corners);
    legs.map(|(a, b)| a.distance(*b)).sum()
}

/// A wall along x = 0, with a door 1.4 wide at y = 0 and a gate 4 wide at y = 10.
fn door_and_gate() -> ArenaBuilder {
    (Arena::builder().size(40.0, 40.0))
        .wall([0.0, -21.0], [0.0, -0.7], 1.0)
        .wall([0.0, 0.7], [0.0, 8.0], 1.0)
        .wall([0.0, 12.0], [0.0, 21.0], 1.0)
}

#[test]
fn a_shut_door_sends_paths_to_the_gate_until_it_opens() {
    let mut stage = Stage::new(door_and_gate());
    let (from, to) = (at(-5.0, 0.0), at(5.0, 0.0));
    let door = put_up(&mut stage, Barrier::wall(1.4, 3.0, 0.2), at(0.0, 0.0));
    assert!(stage.path(from, to).unwrap().iter().any(|it| it.y > 8.0));
    assert_ne!(stage.arena.path_stamp(), 0);

    let gate = put_up(&mut stage, Barrier::wall(4.0, 3.0, 0.2), at(0.0, 10.0));
    assert_eq!(stage.path(from, to), None);
    let shut = stage.arena.clone();

    for entity in [door, gate] {
        stage.arena.remove_barrier(&mut stage.world, entity);
    }
    assert_eq!(stage.path(from, to), Some(vec![to]));
    assert_eq!(stage.arena.path_stamp(), 0);
    stage.arena.clone_from(&shut);
    assert_eq!(stage.path(from, to), None);
}

#[test]
fn a_barrier_blocks_only_its_channels() {
    for channel in [Channels::WALLS, Channels::SIGHT, Channels::MOVEMENT] {
        let mut stage = Stage::open();
        let shield = Barrier::wall(4.0, 2.0, 0.2).on(channel);
        let shield = put_up(&mut stage, shield, at(2.0, 0.0));
        let (from, to) = (at(0.0, 0.0), at(4.0, 0.0));
        for asked in [Channels::WALLS, Channels::SIGHT, Channels::MOVEMENT] {
            let hits = stage.sweep_on(from, to, 0.0, asked);
            let struck: Vec<_> = hits.iter().map(|it| (it.entity, it.barrier)).collect();
            let expected = (asked == channel).then_some((None, Some(shield)));
            assert_eq!(struck, Vec::from_iter(expected));
            let mut blocked = [None];
            (stage.arena).test_rays(&stage.world, from, &[to], asked, &mut blocked);
            assert_eq!(blocked[0] == Some(false), asked != channel);
        }
        let stops_walkers = channel == Channels::MOVEMENT;
        assert_eq!(stage.path(from, to).unwrap().len() > 1, stops_walkers);
        let body = stage.spawn(from);
        (stage.arena).move_by(&mut stage.world, body, to, Channels::MOVEMENT);
        let end = if stops_walkers { at(1.5, 0.0) } else { to };
        assert_near(stage.position(body), end, 1e-4);
    }
}

#[test]
fn a_raised_gate_is_walked_under() {
    let mut stage = Stage::open();
    put_up(&mut stage, Barrier::wall(4.0, 2.0, 0.2), [2.0, 0.0, 2.0]);
    let to = at(4.0, 0.0);
    assert_eq!(stage.path(Vec3::ZERO, to), Some(vec![to]));
}

#[test]
fn one_who_is_buried_by_a_barrier_walks_out() {
    let mut stage = Stage::open();
    let body = stage.spawn(at(0.5, 0.0));
    put_up(
        &mut stage,
        Barrier::new(Shape::Sphere { radius: 5.0 }),
        Vec3::ZERO,
    );
    for corner in stage.path(at(0.5, 0.0), at(-9.0, 0.0)).unwrap() {
        stage.walk(body, corner - stage.position(body));
    }
    assert_near(stage.position(body), at(-9.0, 0.0), 1e-3);
}

#[test]
fn barriers_give_nearly_the_paths_that_fixed_walls_would_in_any_order() {
    let (mut total, mut shortest) = (0.0, 0.0);
    for seed in seeds(24) {
        let mut dice = Dice::new(seed);
        let count = dice.below(30);
        let level = match seed % 3 {
            0 => Arena::builder(),
            1 => Arena::builder().pillar([1.0, 2.0], 1.0),
            _ => dice.level(count, 1.0),
        };
        let walls: Vec<[Vec3; 2]> = (0..12)
            .map(|_| [dice.point(13.0), dice.point(4.0)])
            .collect();
        let fixed = walls.iter().fold(level.clone(), |level, &[center, half]| {
            let ends = [center - half, center + half].map(Vec3::truncate);
            level.obstacle(Obstacle::wall(ends[0], ends[1], 0.3))
        });
        let fixed = Stage::new(fixed);
        let [forward, backward] = [false, true].map(|is_reversed| {
            let mut stage = Stage::new(level.clone());
            for index in 0..walls.len() {
                let [center, half] = walls[if is_reversed { 11 - index } else { index }];
                let barrier = Barrier::wall(0.3, 4.0, 2.0 * half.length());
                put_up(&mut stage, barrier, Pose::at(center).facing(half));
            }
            stage
        });
        assert_eq!(forward.arena.path_stamp(), backward.arena.path_stamp());
        for _ in 0..40 {
            let [from, to] = [(); 2].map(|()| dice.point(14.0));
            if fixed.clearance(from).min(fixed.clearance(to)) < 0.6 {
                continue;
            }
            let case = format!("seed {seed}: {from} to {to}");
            let (found, best) = (forward.path(from, to), fixed.path(from, to));
            assert_eq!(found, backward.path(from, to), "{case}");
            assert_eq!(found.is_some(), best.is_some(), "{case}");
            let Some((found, best)) = found.zip(best) else {
                continue;
            };
            for (a, b) in [&from].into_iter().chain(&found).zip(&found) {
                assert_eq!(fixed.sweep(*a, *b, 0.495), [], "{case}");
            }
            let (found, best) = (length(from, &found), length(from, &best));
            assert!(found < 1.3 * best, "{case}: {found} for {best}");
            total += found;
            shortest += best;
        }
    }
    assert!(total < 1.01 * shortest, "{total} for {shortest}");
}

#[test]
fn each_agent_takes_the_way_that_it_fits() {
    let stage = Stage::new(door_and_gate().agent_radii([1.5, 0.5, 2.5]));
    let farthest = |radius| {
        let (agent, mut corners) = (Agent::new(radius, 2.0), Vec::new());
        let (from, to) = (at(-5.0, 0.0), at(5.0, 0.0));
        (stage.arena).find_path_for(&stage.world, agent, from, to, &mut corners, &mut Vec::new());
        corners.iter().map(|it| it.y.round() as i32).max()
    };
    let radii = [0.2, 0.5, 0.6, 1.5, 2.0, 9.0];
    let expected = [Some(0), Some(0), Some(10), Some(10), None, None];
    assert_eq!(radii.map(farthest), expected);
    let error = Arena::builder().agent_radii([]).build().unwrap_err();
    assert!(error.to_string().contains("number of agent radii is 0"));
}

#[test]
fn a_leap_clears_a_low_wall_and_lands_on_the_walking_plane() {
    let low_wall = Obstacle::block([2.0, 0.0], [1.0, 9.0]).with_height(0.5);
    let mut stage = Stage::new(Arena::builder().obstacle(low_wall));
    let body = stage.spawn(Vec3::ZERO);
    let mut fly = |x, z| {
        let offset = Vec3::new(x, 0.0, z);
        let flight =
            (stage.arena).move_through_air(&mut stage.world, body, offset, Channels::MOVEMENT);
        let is_grounded = stage.arena.is_grounded(&stage.world, body);
        (
            flight.hit_wall,
            flight.landed,
            is_grounded,
            (stage.position(body) * 10.0).round(),
        )
    };
    assert_eq!(
        fly(2.0, 2.0),
        (true, false, false, Vec3::new(11.0, 0.0, 20.0))
    );
    assert_eq!(
        fly(0.9, -9.0),
        (false, true, true, Vec3::new(20.0, 0.0, 14.0))
    );
    assert_eq!(
        fly(2.0, 0.0),
        (false, false, false, Vec3::new(40.0, 0.0, 14.0))
    );
    assert_eq!(
        fly(0.0, -9.0),
        (false, true, true, Vec3::new(40.0, 0.0, 0.0))
    );
}

#[test]
fn a_barrier_with_a_number_out_of_range_is_refused() {
    let mut stage = Stage::open();
    let entity = stage.world.spawn(());
    for bad in [f32::NAN, f32::INFINITY, -2e9] {
        let cases = [
            (Barrier::wall(bad, 1.0, 1.0), 0.0),
            (Barrier::wall(1.0, 1.0, 1.0), bad),
        ];
        for (barrier, x) in cases {
            assert!(
                !stage
                    .arena
                    .set_barrier(&mut stage.world, entity, barrier, at(x, 0.0).into())
            );
        }
    }
    assert_eq!(stage.arena.barriers().count(), 0);
}
