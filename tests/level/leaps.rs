//! Leaps, links and ground points in a level.

use hecs_gas::hecs::Entity;
use hecs_gas::level::{Level, LevelBuilder};
use hecs_gas::{Content, EventKind, Link, Simulation, Time};

use crate::support::{assert_near, standing};

const CONTENT: &str = r#"(
    attributes: { "health": (max: 100) },
    vital: "health",
    tags: ["Spectral"],
    tag_rules: { "Spectral": (through_walls: true) },
    effects: {
        "spectral": (duration: Infinite, grants: ["Spectral"]),
        "fading": (duration: 0.5, grants: ["Spectral"]),
    },
    abilities: {
        "leap": (steps: [Target(Ground(range: 30, toward: "self.aim", through_walls: true)), Leap(1.5, 1, "targets")]),
        "dive": (steps: Leap(1, 1, "self.aim")),
        "quake": (steps: [Target(Ground(range: 30, toward: "self.aim")), Radial(amount: 10, radius: 6, at: "targets")]),
    },
    actors: {
        "walker": (radius: 0.4, height: 1.8, speed: 5, abilities: ["leap", "dive", "quake"]),
        "ghost": (extends: "walker", effects: ["spectral"]),
        "shade": (extends: "walker", effects: ["fading"]),
        "acrobat": (extends: "walker", jumps: true, drops: true),
    },
)"#;

/// A floor, with a thin gallery at 3 over its east end.
fn hall() -> LevelBuilder {
    let floor = Level::builder()
        .agent(0.4, 1.8)
        .block([0.0, 0.0, -0.5], [20.0, 10.0, 1.0]);
    floor.block([7.0, 0.0, 2.9], [6.0, 10.0, 0.2])
}

fn fight(level: LevelBuilder) -> Simulation<Level> {
    Simulation::new(Content::from_ron(CONTENT).unwrap(), level.build().unwrap())
}

fn cast(sim: &mut Simulation<Level>, actor: Entity, ability: &str, at: [f32; 3]) {
    let ability = sim.content().ability(ability).unwrap();
    sim.combat.aim(actor, at);
    sim.edit().activate(actor, ability).unwrap();
}

fn run(sim: &mut Simulation<Level>, seconds: f64) {
    let end = sim.view().now() + Time::from_secs(seconds);
    while sim.view().now() < end {
        sim.step();
    }
}

#[test]
fn a_leap_lands_on_a_gallery_and_comes_down_from_it() {
    let mut sim = fight(hall());
    let hero = sim.spawn("walker", standing(0.0, 0.0, 0.0)).unwrap();
    for (aim, floor) in [([6.0, 0.0, 4.0], 3.0), ([-3.0, 0.0, 2.0], 0.0)] {
        cast(&mut sim, hero, "leap", aim);
        run(&mut sim, 1.2);
        assert_near(
            sim.view().pose(hero).unwrap().position,
            standing(aim[0], 0.0, floor),
            0.1,
        );
        assert!(!sim.view().is_airborne(hero));
    }
}

#[test]
fn one_who_falls_out_of_the_level_is_put_back() {
    let mut sim = fight(hall());
    let hero = sim.spawn("walker", standing(-8.0, 0.0, 0.0)).unwrap();
    cast(&mut sim, hero, "dive", [-15.0, 0.0, 0.0]);
    run(&mut sim, 3.0);
    assert!(sim.view().pose(hero).unwrap().position.z < -20.0);
    run(&mut sim, 3.5);
    assert_near(
        sim.view().pose(hero).unwrap().position,
        standing(-8.0, 0.0, 0.0),
        0.01,
    );
    assert!(!sim.view().is_airborne(hero));
}

#[test]
fn one_who_passes_through_walls_leaps_through_them_and_lands_on_the_floor() {
    let mut sim = fight(hall().block([-4.0, 0.0, 4.0], [0.5, 10.0, 8.0]));
    let ghost = sim.spawn("ghost", standing(-8.0, 0.0, 0.0)).unwrap();
    for (aim, floor) in [([0.0, 0.0, 0.5], 0.0), ([6.0, 0.0, 3.5], 3.0)] {
        cast(&mut sim, ghost, "dive", aim);
        run(&mut sim, 1.1);
        assert!(!sim.view().is_airborne(ghost));
        assert_near(
            sim.view().pose(ghost).unwrap().position,
            standing(aim[0], 0.0, floor),
            0.1,
        );
    }
}

#[test]
fn one_who_passes_through_walls_still_walks_up_and_down_a_ramp() {
    let mut sim = fight(hall().ramp([-4.0, 0.0, 0.0], [4.0, 0.0, 3.0], 2.0));
    let ghost = sim.spawn("ghost", standing(-7.0, 0.0, 0.0)).unwrap();
    for goal in [standing(7.0, 0.0, 3.0), standing(-7.0, 0.0, 0.0)] {
        sim.edit().move_to(ghost, goal, 0.0).unwrap();
        run(&mut sim, 3.0);
        assert_near(sim.view().pose(ghost).unwrap().position, goal, 0.05);
    }
}

#[test]
fn a_leap_goes_on_when_its_actor_turns_solid_unless_that_is_in_a_wall() {
    // It turns solid half way, at x = -4.
    let wall = hall().block([-3.9, 0.0, 4.0], [1.0, 10.0, 8.0]);
    for (level, lands_at) in [(hall(), 0.0), (wall, -4.8)] {
        let mut sim = fight(level);
        let shade = sim.spawn("shade", standing(-8.0, 0.0, 0.0)).unwrap();
        cast(&mut sim, shade, "dive", [0.0, 0.0, 0.5]);
        run(&mut sim, 1.5);
        assert_near(
            sim.view().pose(shade).unwrap().position,
            standing(lands_at, 0.0, 0.0),
            0.2,
        );
    }
}

#[test]
fn a_blast_on_the_ground_stays_on_its_floor() {
    let mut sim = fight(hall());
    let hero = sim.spawn("walker", standing(-5.0, 0.0, 0.0)).unwrap();
    let victims = [0.0, 3.0].map(|floor| sim.spawn("walker", standing(7.0, 1.0, floor)).unwrap());
    cast(&mut sim, hero, "quake", [7.0, 0.0, 1.5]);
    let health = sim.content().attribute("health").unwrap();
    assert_eq!(
        victims.map(|it| sim.view().attribute(it, health).unwrap()),
        [90.0, 100.0]
    );
}

#[test]
fn only_those_who_may_take_links_jump_up_and_drop_down() {
    let mut sim = fight(
        hall()
            .max_drop(4.0)
            .link(Link::jump([2.0, 0.0, 0.0], [5.0, 0.0, 3.0])),
    );
    let walker = sim.spawn("walker", standing(-5.0, 3.0, 0.0)).unwrap();
    let acrobat = sim.spawn("acrobat", standing(-5.0, -3.0, 0.0)).unwrap();
    _ = sim.edit().move_to(walker, standing(8.0, 3.0, 3.0), 0.0);
    for goal in [standing(8.0, -3.0, 3.0), standing(-2.0, -3.0, 0.0)] {
        sim.edit().move_to(acrobat, goal, 0.0).unwrap();
        run(&mut sim, 6.0);
        assert_near(sim.view().pose(acrobat).unwrap().position, goal, 0.05);
    }
    assert!(sim.view().pose(walker).unwrap().position.z < 1.0);
    let landings = sim
        .combat
        .drain_events()
        .filter(|it| matches!(it.kind, EventKind::Landed { .. }));
    assert_eq!(
        landings.map(|it| it.actor).collect::<Vec<_>>(),
        [Some(acrobat); 2]
    );
}
