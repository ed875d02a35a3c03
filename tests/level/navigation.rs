use hecs_gas::level::Level;
use hecs_gas::{Agent, Barrier, Link, LinkKind, Pose, Scene, Vec3};

use crate::shapes::{Dice, STOREY, ground, islands, tower, wood_level};
use crate::support::{Stage, assert_near, person, standing};

#[test]
fn any_two_places_in_a_tower_or_a_wood_are_walked_between() {
    for level in [tower(5), wood_level(40)] {
        let mut stage = Stage::new(level);
        let places = islands(&stage.level, person()).swap_remove(0);
        assert_eq!(places.len(), stage.level.walkable(person()).len());
        let mut dice = Dice::new(2);
        for _ in 0..30 {
            let [from, to] = [(); 2].map(|()| places[dice.below(places.len())]);
            stage.assert_walks(person(), from, to);
        }
    }
}

#[test]
fn open_ground_is_crossed_in_one_leg() {
    let stage = Stage::new(ground(30.0));
    let mut dice = Dice::new(3);
    for _ in 0..100 {
        let [from, to] = [(); 2].map(|()| dice.place(14.0).extend(0.9));
        assert_eq!(stage.path(person(), from, to), Some((vec![to], vec![])));
    }
}

/// A wall along x = 0, with a door 1 wide at y = 0 and a gate 3 wide at y = 6.
fn door_and_gate() -> Stage {
    let walls = [(-9.0, -0.5), (0.5, 4.5), (7.5, 9.0)];
    let level = walls.iter().fold(ground(18.0), |level, (from, to)| {
        level.block([0.0, (from + to) / 2.0, 2.0], [0.5, to - from, 4.0])
    });
    Stage::new(level.agent(0.4, 1.8).agent(1.0, 3.0).agent(2.0, 4.0))
}

fn farthest_north(stage: &Stage, agent: Agent) -> Option<i32> {
    let [from, to] = [-4.0, 4.0].map(|x| Vec3::new(x, 0.0, agent.height / 2.0));
    let (corners, _) = stage.path(agent, from, to)?;
    corners.iter().map(|corner| corner.y as i32).max()
}

#[test]
fn each_agent_takes_the_way_that_it_fits_until_that_is_shut() {
    let mut stage = door_and_gate();
    let agents = [person(), Agent::new(0.9, 2.5), Agent::new(1.8, 4.0)];
    assert_eq!(
        agents.map(|it| farthest_north(&stage, it)),
        [Some(0), Some(5), None]
    );
    stage.assert_walks(
        agents[1],
        Vec3::new(-4.0, 0.0, 1.25),
        Vec3::new(4.0, 0.0, 1.25),
    );

    let (open, door) = (stage.level.clone(), stage.world.spawn(()));
    (stage.level).set_barrier(
        &mut stage.world,
        door,
        Barrier::wall(1.0, 2.0, 0.1),
        Pose::at(Vec3::Z),
    );
    assert_eq!(farthest_north(&stage, person()), Some(4));
    stage.assert_walks(person(), standing(-4.0, 0.0, 0.0), standing(4.0, 0.0, 0.0));
    stage.level.clone_from(&open);
    assert_eq!(farthest_north(&stage, person()), Some(0));
}

#[test]
fn a_barrier_blocks_its_own_floor_only() {
    let mut stage = Stage::new(tower(3));
    let wall = stage.world.spawn(());
    let middle = Pose::at([0.0, 0.0, STOREY + 1.0]);
    (stage.level).set_barrier(&mut stage.world, wall, Barrier::wall(8.0, 2.0, 0.5), middle);
    let is_straight = [0.0, STOREY, 2.0 * STOREY].map(|floor| {
        let (from, to) = (standing(-4.0, 0.0, floor), standing(4.0, 0.0, floor));
        stage.assert_walks(person(), from, to);
        stage.path(person(), from, to).unwrap().0.len() == 1
    });
    assert_eq!(is_straight, [true, false, true]);
}

#[test]
fn a_jump_is_taken_one_way_by_those_who_jump() {
    let banks = Level::builder()
        .block([-4.0, 0.0, -0.5], [5.0, 5.0, 1.0])
        .block([4.0, 0.0, 0.5], [5.0, 5.0, 1.0]);
    let mut stage = Stage::new(banks.link(Link::jump([-2.5, 1.0, 0.0], [2.5, 1.0, 1.0])));
    let (from, to) = (standing(-5.0, 0.0, 0.0), standing(5.0, 0.0, 1.0));
    assert_eq!(stage.path(person().dropping(), from, to), None);
    assert_eq!(stage.path(person().jumping(), to, from), None);
    let (corners, links) = stage.path(person().jumping(), from, to).unwrap();
    assert_eq!(links, [Link::jump(corners[0], corners[1])]);
    assert_near(corners[0], standing(-2.5, 1.0, 0.0), 1e-5);
    assert_near(corners[1], standing(2.5, 1.0, 1.0), 1e-5);

    let wall = stage.world.spawn(());
    (stage.level).set_barrier(
        &mut stage.world,
        wall,
        Barrier::wall(5.0, 4.0, 0.2),
        Pose::at(Vec3::Z),
    );
    assert_eq!(stage.path(person().jumping(), from, to), None);
}

#[test]
fn a_ledge_has_drops_unless_it_is_too_high_or_railed() {
    let platform = || ground(14.0).block([0.0, 0.0, 1.0], [5.0, 5.0, 2.0]);
    let rails = [
        ([2.4, 0.0], [0.1, 5.0]),
        ([-2.4, 0.0], [0.1, 5.0]),
        ([0.0, 2.4], [5.0, 0.1]),
        ([0.0, -2.4], [5.0, 0.1]),
    ];
    let railed = rails
        .iter()
        .fold(platform(), |level, &([x, y], [width, depth])| {
            level.block([x, y, 2.4], [width, depth, 0.8])
        });
    let (top, below) = (standing(0.0, 0.0, 2.0), standing(6.0, 0.0, 0.0));
    for level in [platform().max_drop(1.9), railed.max_drop(3.0)] {
        assert_eq!(
            Stage::new(level).path(person().dropping(), top, below),
            None
        );
    }

    let mut stage = Stage::new(platform().max_drop(2.0));
    assert_eq!(stage.path(person().dropping(), below, top), None);
    let (_, links) = stage.path(person().dropping(), top, below).unwrap();
    let [link] = links[..] else {
        panic!("{links:?}")
    };
    assert_eq!(link.kind, LinkKind::Drop);
    let body = stage.spawn(person(), link.from);
    assert!(!stage.fly(body, (link.to - link.from).with_z(0.0)).hit_wall);
    assert!(stage.fly(body, [0.0, 0.0, -9.0]).landed);
    assert_near(stage.position(body), link.to, 1e-3);
}

#[test]
fn a_path_to_a_point_off_the_floor_ends_on_the_floor_that_it_means() {
    let stage = Stage::new(tower(3).block([-5.0, 0.0, 1.0], [1.0, 1.0, 2.0]));
    let end = |to: [f32; 3]| {
        *stage
            .path(person(), standing(0.0, 0.0, 0.0), to.into())
            .unwrap()
            .0
            .last()
            .unwrap()
    };
    assert_near(end([5.0, 0.0, STOREY]), standing(5.0, 0.0, STOREY), 1e-5);
    assert_near(
        end([5.0, 0.0, STOREY + 2.2]),
        standing(5.0, 0.0, STOREY),
        1e-5,
    );
    assert_near(
        end([5.0, 0.0, 50.0]),
        standing(5.0, 0.0, 2.0 * STOREY),
        1e-5,
    );
    assert_near(end([5.0, 0.0, -50.0]), standing(5.0, 0.0, 0.0), 1e-5);
    assert_near(end([-4.8, 0.0, 0.9]), standing(-4.0, 0.0, 0.0), 0.15);
}
