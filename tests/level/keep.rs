//! Whole fights in a keep: a balcony up a flight of stairs, and a room behind a door.

use hecs_gas::arena::Arena;
use hecs_gas::hecs::Entity;
use hecs_gas::level::{Level, LevelBuilder};
use hecs_gas::{Content, EventKind, MoveFailure, Scene, Simulation, Time, Vec3};

use crate::support::{assert_near, standing};

const CONTENT: &str = r#"(
    attributes: { "health": (max: 100) },
    vital: "health",
    keys: { "foe": Actor },
    tags: ["Door.Open"],
    effects: {
        "brittle": (
            duration: Infinite,
            triggers: (on: Landed, when: "event.magnitude > 8", steps: Damage(10, "self")),
        ),
    },
    zones: {
        "door": (barrier: (width: 1.4, height: 2.2, thickness: 0.2), triggers: (on: "Door.Open", steps: Despawn)),
        "thorns": (
            barrier: (width: 2, height: 2, thickness: 0.5),
            area: Radius(2),
            on_enter: Damage(1),
            on_spawn: Radial(amount: 10, radius: 2),
        ),
    },
    abilities: {
        "leap": (steps: [Target(Ground(range: 12, clamp: true)), Leap(1.5, 0.8, "targets")]),
        "dive": (steps: Leap(1, 0.5, "self.aim")),
        "dash": (steps: Dash(3, 0.3, "self.aim")),
        "fly": (steps: Dash(distance: 3, seconds: 0.3, direction: "self.aim", level: false)),
        "blink": (steps: Dash(distance: 3, seconds: 0, direction: "self.aim", level: false)),
        "charge": (steps: Dash(distance: 3, seconds: 0.3, direction: "self.aim", level: false, on_blocked: Damage(1, "self"))),
        "open": (steps: [Target(Radius(radius: 4, finds: Zones)), Send("Door.Open", "targets")]),
    },
    trees: {
        "chase": [
            Select([MoveTo("key.foe", 1.5), MoveTo("nearest_reachable(self, key.foe)", 0.2), Succeed]),
            Wait(0.3),
        ],
    },
    actors: {
        "walker": (radius: 0.4, height: 1.8, speed: 4),
        "hero": (extends: "walker", effects: ["brittle"], abilities: ["leap", "dive", "dash", "fly", "blink", "charge", "open"]),
        "chaser": (extends: "walker", tree: "chase"),
        "lamp": (radius: 0.2),
    },
)"#;
pub const UPSTAIRS: f32 = 3.0;
const DOORWAY: [f32; 3] = [7.0, 0.0, UPSTAIRS];

/// The upper floor starts at x = 2, and has a wall across it at x = 7. The stairs climb along y = 5.5.
pub fn keep() -> LevelBuilder {
    let walls = Level::builder()
        .agent(0.4, 1.8)
        .block([0.0, 0.0, -0.1], [24.0, 16.0, 0.2])
        .block([7.0, 0.0, 2.9], [10.0, 16.0, 0.2])
        .block([7.0, -4.3, 4.75], [0.3, 7.4, 3.5])
        .block([7.0, 4.3, 4.75], [0.3, 7.4, 3.5])
        .block([7.0, 0.0, 5.85], [0.3, 1.2, 1.3])
        .block([-8.0, -6.0, 2.0], [2.0, 2.0, 4.0]);
    (0..15).fold(walls, |level, stair| {
        let (x, height) = (-3.8 + 0.4 * stair as f32, 0.2 * (stair + 1) as f32);
        level.block([x, 5.5, height / 2.0], [0.4, 3.0, height])
    })
}

fn fight<S: Scene>(scene: S) -> Simulation<S> {
    Simulation::new(Content::from_ron(CONTENT).unwrap(), scene)
}

fn in_the_keep() -> Simulation<Level> {
    static LEVEL: std::sync::OnceLock<Level> = std::sync::OnceLock::new();
    fight(LEVEL.get_or_init(|| keep().build().unwrap()).clone())
}

fn cast(sim: &mut Simulation<Level>, actor: Entity, ability: &str, aim: [f32; 3]) {
    let ability = sim.content().ability(ability).unwrap();
    sim.combat.aim(actor, aim);
    sim.edit().activate(actor, ability).unwrap();
}

fn run<S: Scene>(sim: &mut Simulation<S>, seconds: f64) -> Vec<EventKind> {
    let end = sim.view().now() + Time::from_secs(seconds);
    while sim.view().now() < end {
        sim.step();
    }
    sim.combat.drain_events().map(|it| it.kind).collect()
}

fn position<S: Scene>(sim: &Simulation<S>, actor: Entity) -> Vec3 {
    sim.view().pose(actor).unwrap().position
}

fn health(sim: &Simulation<Level>, actor: Entity) -> f64 {
    let health = sim.content().attribute("health").unwrap();
    sim.view().attribute(actor, health).unwrap()
}

/// Where a hero ends who casts an ability, its health, and how often it left the ground.
fn after_casting(ability: &str, from: Vec3, aim: [f32; 3], seconds: f64) -> (Vec3, f64, usize) {
    let mut sim = in_the_keep();
    let hero = sim.spawn("hero", from).unwrap();
    cast(&mut sim, hero, ability, aim);
    let events = run(&mut sim, seconds);
    let take_offs = events
        .iter()
        .filter(|it| matches!(it, EventKind::LeftGround { .. }));
    assert!(!sim.view().is_airborne(hero));
    (position(&sim, hero), health(&sim, hero), take_offs.count())
}

#[test]
fn a_door_is_shut_as_soon_as_a_fight_is_loaded_restored_or_reloaded() {
    let mut original = in_the_keep();
    let walker = original
        .spawn("walker", standing(6.0, 0.0, UPSTAIRS))
        .unwrap();
    let door = original.spawn("door", DOORWAY).unwrap();
    run(&mut original, 0.1);
    let (save, snapshot) = (original.save(), original.combat.snapshot());
    let go_on = |mut sim: Simulation<Level>, walker| {
        assert_eq!(sim.scene.barriers().count(), 1);
        assert!(
            sim.edit()
                .move_to(walker, standing(9.0, 2.0, UPSTAIRS), 0.2)
                .is_err()
        );
        sim.edit().move_by(walker, [2.0, 0.0, 0.0]).unwrap();
        run(&mut sim, 0.2);
        assert_near(position(&sim, walker), standing(6.5, 0.0, UPSTAIRS), 0.01);
        sim.checksum()
    };

    let mut loaded = in_the_keep();
    let twin = loaded.load(&save).unwrap().entities.get(walker).unwrap();
    let mut reloaded = in_the_keep();
    let other_twin = reloaded.load(&save).unwrap().entities.get(walker).unwrap();
    reloaded.reload(Content::from_ron(&CONTENT.replace("2.2", "2.3")).unwrap());
    go_on(reloaded, other_twin);

    // The game has put its scene back, and has since used the door's id for something else.
    let scene = original.scene.clone();
    original.edit().despawn(door).unwrap();
    assert_eq!(original.world.spawn(()).id(), door.id());
    original.scene = scene;
    let Simulation {
        combat,
        world,
        scene,
        ..
    } = &mut original;
    assert!(
        combat
            .restore(world, scene, &snapshot)
            .unwrap()
            .get(door)
            .is_some()
    );
    assert_eq!(go_on(loaded, twin), go_on(original, walker));
}

#[test]
fn only_a_dash_that_is_not_kept_horizontal_crosses_a_ledge() {
    let (from, west) = (standing(3.0, 0.0, UPSTAIRS), [-1.0, 0.0, 0.0]);
    let (end, _, take_offs) = after_casting("dash", from, west, 1.5);
    assert_near(end, standing(2.0, 0.0, UPSTAIRS), 0.15);
    assert_eq!(take_offs, 0);
    for ability in ["fly", "blink", "charge"] {
        for aim in [west, [-1.0, 0.0, -0.1], [-1.0, 0.0, 0.1]] {
            let (end, health, take_offs) = after_casting(ability, from, aim, 1.5);
            assert_near(end, standing(0.0, 0.0, 0.0), 0.05);
            assert_eq!((health, take_offs), (90.0, 1), "{ability} {aim:?}");
        }
    }
}

#[test]
fn a_dash_that_crosses_ledges_still_follows_stairs_and_stops_at_walls() {
    let (end, _, take_offs) = after_casting("fly", standing(1.0, 5.5, 2.6), [-1.0, 0.0, 0.0], 1.0);
    assert_near(end, standing(-2.0, 5.5, 1.1), 0.15);
    assert_eq!(take_offs, 0);
    let from = standing(5.0, 3.0, UPSTAIRS);
    let (end, health, take_offs) = after_casting("charge", from, [1.0, 0.0, 0.0], 1.0);
    assert_near(end, standing(6.45, 3.0, UPSTAIRS), 0.02);
    assert_eq!((health, take_offs), (99.0, 0));
}

#[test]
fn a_dash_off_a_ledge_goes_on_the_same_after_a_load() {
    let mut sim = in_the_keep();
    let hero = sim.spawn("hero", standing(3.0, 0.0, UPSTAIRS)).unwrap();
    cast(&mut sim, hero, "fly", [-1.0, 0.0, 0.0]);
    run(&mut sim, 0.05);
    let mut loaded = in_the_keep();
    loaded.load(&sim.save()).unwrap();
    run(&mut sim, 1.5);
    run(&mut loaded, 1.5);
    assert_eq!(sim.checksum(), loaded.checksum());
}

#[test]
fn a_rescue_from_a_pit_does_no_harm() {
    let from = standing(-11.0, 0.0, 0.0);
    for (ability, aim) in [("dive", [-15.0, 0.0, 0.0]), ("fly", [-1.0, 0.0, 0.0])] {
        let (end, health, take_offs) = after_casting(ability, from, aim, 6.0);
        assert_near(end, from, 1.2);
        assert_eq!((health, take_offs), (100.0, 1));
    }
}

#[test]
fn ground_is_found_wherever_one_who_stood_on_it_would_be_seen() {
    for (from, aim) in [
        (standing(-2.0, 0.0, 0.0), [4.0, 0.0, UPSTAIRS]),
        (standing(4.0, 0.0, UPSTAIRS), [-2.0, 0.0, 0.0]),
        (standing(-6.0, 5.5, 0.0), [-1.0, 5.5, 1.6]),
        (standing(4.0, 5.5, UPSTAIRS), [-1.0, 5.5, 1.6]),
    ] {
        let (end, ..) = after_casting("leap", from, aim, 1.2);
        assert_near(end, standing(aim[0], aim[1], aim[2]), 0.3);
    }
}

#[test]
fn nobody_leaps_to_ground_behind_a_wall_or_a_floor() {
    for (from, aim) in [
        (standing(4.0, 4.0, UPSTAIRS), [10.0, 4.0, UPSTAIRS]),
        (standing(4.0, 0.0, 0.0), [5.0, 0.0, UPSTAIRS]),
        (standing(4.0, 0.0, UPSTAIRS), [5.0, 0.0, 0.0]),
        (standing(-9.0, 0.0, 0.0), [-14.0, 0.0, 0.0]),
    ] {
        assert_eq!(after_casting("leap", from, aim, 1.2), (from, 100.0, 0));
    }
}

#[test]
fn a_door_is_hidden_by_a_wall_and_not_by_itself() {
    for (x, floor, doors_left) in [(9.0, UPSTAIRS, 0), (5.0, UPSTAIRS, 0), (6.0, 0.0, 1)] {
        let mut sim = in_the_keep();
        let hero = sim.spawn("hero", standing(x, 0.0, floor)).unwrap();
        sim.spawn("door", DOORWAY).unwrap();
        cast(&mut sim, hero, "open", DOORWAY);
        run(&mut sim, 0.1);
        assert_eq!(sim.scene.barriers().count(), doors_left);
    }
}

#[test]
fn a_zone_reaches_out_of_its_own_barrier_but_not_through_a_wall() {
    let mut sim = in_the_keep();
    let victims = [4.8, 7.6].map(|x| sim.spawn("walker", standing(x, 4.0, UPSTAIRS)).unwrap());
    sim.spawn("thorns", standing(6.0, 4.0, UPSTAIRS)).unwrap();
    run(&mut sim, 0.1);
    assert_eq!(victims.map(|it| health(&sim, it)), [89.0, 100.0]);
}

/// Returns where a chaser is while a door is shut, and then once it has gone.
fn chase_through_a_door<S: Scene>(
    mut sim: Simulation<S>,
    [from, door, to]: [Vec3; 3],
) -> [Vec3; 2] {
    let door = sim.spawn("door", door).unwrap();
    let (chaser, foe) = (
        sim.spawn("chaser", from).unwrap(),
        sim.spawn("walker", to).unwrap(),
    );
    let key = sim.content().key("foe").unwrap();
    sim.edit().set_key(chaser, key, foe).unwrap();
    run(&mut sim, 7.0);
    let waiting = position(&sim, chaser);
    assert_near(
        sim.view().nearest_reachable(chaser, to).unwrap(),
        waiting,
        0.25,
    );
    sim.edit().despawn(door).unwrap();
    run(&mut sim, 1.5);
    assert_near(sim.view().nearest_reachable(chaser, to).unwrap(), to, 0.01);
    [waiting, position(&sim, chaser)]
}

#[test]
fn a_chaser_with_no_way_goes_as_near_as_it_can() {
    let foe = standing(10.0, 0.0, UPSTAIRS);
    let places = [standing(-6.0, 0.0, 0.0), DOORWAY.into(), foe];
    let [waiting, end] = chase_through_a_door(in_the_keep(), places);
    assert_near(waiting, standing(6.4, 0.0, UPSTAIRS), 0.4);
    assert_near(end, foe, 1.51);

    let arena = Arena::builder().size(24.0, 16.0).agent_radius(0.4);
    let arena = arena
        .block([7.0, -4.3], [0.3, 7.4])
        .block([7.0, 4.3], [0.3, 7.4]);
    let places = [-6.0, 7.0, 10.0].map(|x| Vec3::X * x);
    let [waiting, end] = chase_through_a_door(fight(arena.build().unwrap()), places);
    assert_near(waiting, Vec3::X * 6.4, 0.4);
    assert_near(end, places[2], 1.51);
}

#[test]
fn a_point_in_a_wall_is_no_place_to_stand() {
    let mut sim = in_the_keep();
    let body = sim
        .content()
        .body(sim.content().template("walker").unwrap())
        .unwrap();
    for inside in [
        [7.0, 4.0, 3.0],
        [7.0, 4.0, 3.9],
        [-8.0, -6.0, 0.0],
        [1.0, 5.5, 0.0],
    ] {
        assert_eq!(sim.scene.stand_at(inside, body), None, "{inside:?}");
    }
    let on_a_stair = sim.scene.stand_at([-2.2, 5.5, 0.0], body).unwrap();
    assert_near(on_a_stair, standing(-2.2, 5.5, 1.0), 0.01);

    let walker = sim.spawn("walker", on_a_stair).unwrap();
    let in_the_wall = standing(7.0, 4.0, UPSTAIRS);
    assert_near(
        sim.edit().teleport(walker, in_the_wall).unwrap(),
        in_the_wall,
        0.7,
    );
}

#[test]
fn one_who_walks_falls_if_it_is_spawned_in_the_air() {
    let mut sim = in_the_keep();
    let walker = sim.spawn("walker", [-5.0, 0.0, 5.0]).unwrap();
    let lamp = sim.spawn("lamp", [-5.0, 2.0, 5.0]).unwrap();
    run(&mut sim, 1.0);
    assert_near(position(&sim, walker), standing(-5.0, 0.0, 0.0), 0.01);
    assert_eq!(position(&sim, lamp).z, 5.0);
}

/// Sends `count` walkers from rows of five at `x`, and returns how their walks ended.
fn send_crowd(
    sim: &mut Simulation<Level>,
    (count, x): (usize, f32),
    goal: impl Fn(usize) -> Vec3,
    within: f32,
    seconds: f64,
) -> Vec<Option<MoveFailure>> {
    for index in 0..count {
        let from = standing(x + (index % 5) as f32, (index / 5) as f32 - 2.0, 0.0);
        let walker = sim.spawn("walker", from).unwrap();
        sim.edit().move_to(walker, goal(index), within).unwrap();
    }
    let mut ends = Vec::new();
    while ends.len() < count && sim.view().now().as_secs() < seconds {
        ends.extend(run(sim, 0.1).into_iter().filter_map(|event| match event {
            EventKind::MoveEnded { reason, .. } => Some(reason),
            _ => None,
        }));
    }
    ends
}

/// An upper floor from x = 2, up a ramp with no rails along y = 5.5.
fn terrace() -> Simulation<Level> {
    let level = Level::builder()
        .agent(0.4, 1.8)
        .block([-4.0, 2.0, -0.5], [20.0, 16.0, 1.0])
        .block([13.0, 5.5, 2.9], [22.0, 18.0, 0.2])
        .ramp([-4.0, 5.5, 0.0], [2.0, 5.5, UPSTAIRS], 3.0);
    fight(level.build().unwrap())
}

#[test]
fn a_crowd_climbs_a_ramp_from_its_side_and_fills_the_rim_of_its_goal() {
    let goal = standing(14.0, 5.5, UPSTAIRS);
    let ends = send_crowd(&mut terrace(), (30, -11.0), |_| goal, 4.8, 30.0);
    assert_eq!(ends, [None; 30]);
}

#[test]
fn a_crowd_arrives_at_a_point_each_if_there_is_room_to_pass_between_them() {
    let goal = |index| {
        standing(
            5.0 + 2.0 * (index % 5) as f32,
            2.0 * (index / 5) as f32,
            UPSTAIRS,
        )
    };
    let ends = send_crowd(&mut terrace(), (30, -11.0), goal, 0.1, 30.0);
    assert_eq!(ends, [None; 30]);
}

#[test]
fn a_crowd_that_is_sent_to_one_point_packs_round_it_on_a_narrow_balcony() {
    let mut sim = in_the_keep();
    let goal = standing(4.5, -3.0, UPSTAIRS);
    let ends = send_crowd(&mut sim, (30, -11.0), |_| goal, 0.0, 40.0);
    assert_eq!(ends[0], None);
    assert_eq!(ends[1..], [Some(MoveFailure::Occupied); 29]);
    for walker in sim.view().entities() {
        assert_near(position(&sim, walker), goal, 6.0);
        assert_eq!(position(&sim, walker).z, goal.z);
    }
}
