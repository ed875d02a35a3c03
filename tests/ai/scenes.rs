//! The sentry, the patrol and the spawner, as they ship.

use std::collections::BTreeSet;

use hecs_gas::arena::Arena;
use hecs_gas::hecs::Entity;
use hecs_gas::{Content, DebugColor, EventKind, Figure, Registry, Value, Vec3};

use crate::support::Fight;

fn shipped(file: &str) -> Content {
    let path = format!("{}/abilities/{file}.ron", env!("CARGO_MANIFEST_DIR"));
    Content::load(path, &Registry::new()).unwrap_or_else(|error| panic!("{error}"))
}

fn scene(file: &str) -> Fight {
    Fight::of(shipped(file), 60, 1)
}

#[test]
fn each_scene_loads_alone_without_a_warning() {
    for file in ["sentry", "patrol", "spawner"] {
        assert_eq!(
            shipped(file)
                .warnings()
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>(),
            [""; 0]
        );
    }
}

#[test]
fn the_sentry_sees_to_12_5_loses_at_12_8_and_forgets_after_a_tenth() {
    let (mut fight, sentry) = scene("sentry").with("sentry");
    // Not a player, so the sentry stays where it is.
    let other = fight.spawn("character", [20.0, 0.0]);
    let counts = [12.51, 12.49, 12.79, 12.81].map(|x| {
        fight.put(other, [x, 0.0]);
        fight.run(0.3);
        fight.sensed(sentry).len()
    });
    assert_eq!(counts, [0, 1, 1, 3]);
    assert_eq!(
        fight.sensed(sentry),
        ["Sense.Seen", "Sense.Lost", "Sense.Forgotten"]
    );
    let times: Vec<_> = fight
        .events
        .iter()
        .filter(|it| matches!(it.kind, EventKind::Gameplay(_)))
        .map(|it| it.time)
        .collect();
    assert_eq!((times[2] - times[1]).as_secs(), 0.1);
    assert_eq!(fight.view().tree(sentry), None);
}

#[test]
fn the_sentry_senses_every_team_within_90_degrees() {
    let (mut fight, sentry) = scene("sentry").with("sentry");
    let seen = [("sentry", [0.1, 5.0]), ("character", [0.1, -5.0])]
        .map(|(name, place)| fight.spawn(name, place));
    fight.spawn("character", [-0.1, -8.0]);
    fight.run(0.2);
    assert!(fight.view().perceived(sentry).map(|it| it.actor).eq(seen));
}

#[test]
fn the_sentry_charges_at_3_75_along_the_line_of_the_sighting() {
    let (mut fight, sentry) = scene("sentry").with("sentry");
    let player = fight.spawn("sentry_player", [6.0, 8.0]);
    fight.run(0.2);
    let (line, start) = (Vec3::new(0.6, 0.8, 0.0), fight.pose(sentry));
    assert!(start.facing.distance(line) < 1e-5);
    fight.put(player, [10.0, 5.0]);
    fight.run(2.0);
    assert!((fight.pose(sentry).position - start.position).distance(line * 7.5) < 1e-3);
}

#[test]
fn the_sentry_keeps_to_the_ground_when_the_player_is_above_it() {
    let (mut fight, sentry) = scene("sentry").with("sentry");
    let player = fight.spawn("sentry_player", [9.0, 0.0]);
    fight.arena.set_pose(player, [9.0, 0.0, 6.0]);
    fight.run(0.2);
    let start = fight.pose(sentry).position;
    fight.run(1.0);
    assert!((fight.pose(sentry).position - start).distance(Vec3::X * 3.75) < 1e-3);
}

#[test]
fn the_hound_follows_the_player() {
    let (mut fight, hound) = scene("sentry").with("sentry_hound");
    let player = fight.spawn("sentry_player", [6.0, 8.0]);
    fight.run(0.2);
    fight.put(player, [10.0, 0.0]);
    fight.run(4.0);
    assert!(fight.pose(hound).position.distance(Vec3::X * 10.0) < 1.01);
}

#[test]
fn the_sentry_stops_exactly_at_home_at_any_step_rate_and_faces_as_it_did() {
    for rate in [1, 7, 30, 60, 144] {
        let mut fight = Fight::of(shipped("sentry"), rate, 1);
        let sentry = fight.spawn_facing("sentry", [1.25, -2.5], Vec3::Y);
        let (home, player) = (fight.pose(sentry), fight.spawn("sentry_player", [6.0, 8.0]));
        fight.run(2.0);
        assert!(fight.pose(sentry).position.distance(home.position) > 6.0);
        fight.put(player, [60.0, 60.0]);
        fight.run(4.0);
        assert_eq!(
            fight.pose(sentry).position,
            home.position,
            "at {rate} steps a second"
        );
        assert!(fight.pose(sentry).facing.distance(Vec3::Y) < 1e-5);
    }
}

#[test]
fn a_player_seen_on_the_way_home_is_charged_again() {
    let (mut fight, sentry) = scene("sentry").with("sentry");
    let player = fight.spawn("sentry_player", [12.0, 0.0]);
    fight.run(2.5);
    fight.put(player, [60.0, 60.0]);
    fight.run(1.0);
    fight.put(player, [1.0, 9.0]);
    fight.run(1.0);
    let endings = fight.endings(sentry);
    assert!(
        endings.len() == 2 && endings[1].ends_with("sentry_go_home Cancelled"),
        "{endings:?}"
    );
    assert!(fight.pose(sentry).position.y > 2.5);
}

#[test]
fn the_sentrys_stand_in_draws_it_out_and_lets_it_go_home() {
    let (mut fight, sentry) = scene("sentry").with("sentry");
    fight.spawn_facing("sentry_player_auto", [16.0, 0.0], Vec3::NEG_X);
    fight.run(12.0);
    assert!(
        fight
            .endings(sentry)
            .iter()
            .any(|ending| ending.ends_with("sentry_go_home Completed")),
        "{:?}",
        fight.endings(sentry)
    );
}

fn target(fight: &Fight, guard: Entity) -> Value {
    fight
        .view()
        .key(guard, fight.combat.content().key("Target").unwrap())
}

/// Puts someone this far from the guard just before the next whole second, and steps on to it.
fn appear(fight: &mut Fight, guard: Entity, cast: &[(Entity, f32)]) {
    fight.run_steps(59);
    let at = fight.pose(guard).position;
    cast.iter()
        .for_each(|&(entity, distance)| fight.put(entity, [at.x + distance, at.y]));
    fight.run_steps(1);
}

#[test]
fn the_guard_looks_every_second_for_a_player_within_six() {
    let (mut fight, guard) = scene("patrol").with("patrol_guard");
    let (player, other) = (
        fight.spawn("patrol_player", [50.0, 0.0]),
        fight.spawn("character", [-50.0, 0.0]),
    );
    appear(&mut fight, guard, &[(player, 6.1), (other, -2.0)]);
    assert_eq!(target(&fight, guard), Value::None);
    appear(&mut fight, guard, &[(player, 5.9), (other, -2.0)]);
    assert_eq!(target(&fight, guard), Value::Actor(player));

    fight.put(player, [50.0, 0.0]);
    fight.run_steps(59);
    assert_eq!(target(&fight, guard), Value::Actor(player));
    fight.run_steps(1);
    assert_eq!(target(&fight, guard), Value::None);
}

#[test]
fn the_guard_drops_what_it_is_doing_as_soon_as_its_target_changes() {
    let (mut fight, guard) = scene("patrol").with("patrol_guard");
    let [first, second] = [50.0, -50.0].map(|x| fight.spawn("patrol_player", [x, 0.0]));
    appear(&mut fight, guard, &[(first, 5.0)]);
    appear(&mut fight, guard, &[(first, 50.0), (second, -5.0)]);
    appear(&mut fight, guard, &[(second, -50.0)]);
    let expected = [
        "0 patrol",
        "1000 patrol aborted",
        "1000 chase",
        "2000 chase aborted",
        "2000 chase",
        "3000 chase aborted",
        "3000 patrol",
    ];
    assert_eq!(fight.trace(guard), expected);
}

#[test]
fn the_guard_walks_at_3_and_turns_at_480_and_the_player_runs_at_6() {
    let mut fight = scene("patrol");
    let player = fight.spawn("patrol_player", [-5.0, 0.0]);
    let guard = fight.spawn("patrol_guard", [0.0, 0.0]);
    fight.run(0.25);
    fight.assert_at(guard, [-0.75, 0.0]);
    assert!((fight.pose(guard).facing.angle_between(Vec3::X).to_degrees() - 120.0).abs() < 0.01);
    fight.combat.steer(player, Vec3::Y);
    fight.run(0.5);
    fight.assert_at(player, [-5.0, 3.0]);
}

#[test]
fn the_guard_shows_a_red_sphere_or_a_green_one_with_a_line_and_a_point() {
    let mut fight = scene("patrol");
    fight.combat.set_debug(true);
    let (mut fight, guard) = fight.with("patrol_guard");
    let sphere = |fight: &Fight| {
        let mut shapes = fight.combat.debug_shapes().iter();
        shapes
            .find(|shape| matches!(shape.figure, Figure::Sphere { radius: 6.0, .. }))
            .unwrap()
            .color
    };
    assert_eq!(sphere(&fight), DebugColor::Red);
    let player = fight.spawn("patrol_player", [50.0, 0.0]);
    appear(&mut fight, guard, &[(player, 4.0)]);
    assert_eq!(sphere(&fight), DebugColor::Green);
    let (from, at) = (fight.pose(guard).position, fight.pose(player).position);
    for figure in [Figure::Line { from, to: at }, Figure::Point { at }] {
        assert!(
            fight
                .combat
                .debug_shapes()
                .iter()
                .any(|shape| shape.figure == figure)
        );
    }
}

#[test]
fn the_patrols_stand_in_is_chased_and_gets_away() {
    let (mut fight, guard) = scene("patrol").with("patrol_guard");
    fight.spawn_facing("patrol_player_auto", [20.0, 0.0], Vec3::NEG_X);
    fight.run(14.0);
    assert_eq!(
        (
            fight.entries(guard, "chase").len(),
            fight.entries(guard, "patrol").len()
        ),
        (1, 2)
    );
}

fn wave_arena() -> Arena {
    let arena = Arena::builder()
        .size(36.0, 28.0)
        .block([7.0, 5.0], [5.0, 3.0])
        .pillar([-6.0, -4.0], 2.0);
    arena
        .wall([-10.0, 7.0], [-1.0, 9.0], 1.0)
        .wall([6.0, -9.0], [9.0, -3.0], 1.0)
        .build()
        .unwrap()
}

#[test]
fn five_waves_bring_sixty_enemies_between_7_and_13_from_the_moving_player() {
    for seed in 0..3 {
        let mut fight = Fight::of(shipped("spawner"), 60, seed).in_arena(wave_arena());
        let (player, director) = (
            fight.spawn("spawner_player_auto", [0.0, 0.0]),
            fight.spawn("spawner_director", [0.0, 0.0]),
        );
        let (mut kinds, mut places) = (Vec::new(), BTreeSet::new());
        while fight.world.contains(director) {
            assert!(fight.combat.now().as_secs() < 40.0, "the waves stalled");
            fight.events.clear();
            fight.run_steps(1);
            let here = fight.pose(player).position;
            places.insert([here.x as i32, here.y as i32]);
            for (kind, at) in fight
                .spawned("spawner_")
                .into_iter()
                .filter(|spawn| spawn.0 != "spawner_glob")
            {
                assert!(
                    (7.0..=13.0).contains(&at.distance(here)) && fight.arena.is_walkable(at),
                    "{kind} appeared at {at}"
                );
                kinds.push(kind);
            }
            assert!(
                !fight
                    .events
                    .iter()
                    .any(|event| matches!(event.kind, EventKind::Fault(_)))
            );
        }
        assert_eq!(
            (kinds.len(), kinds.iter().collect::<BTreeSet<_>>().len()),
            (60, 3)
        );
        assert!(places.len() > 20 && fight.view().is_alive(player));
        assert!(fight.number(player, "health") < 400.0);
    }
}

#[test]
fn of_ten_thousand_seeded_spawns_none_is_off_the_mesh_or_inside_the_inner_radius() {
    let content = Content::from_ron(
        r#"(
            queries: { "place": (items: RandomDonut(inner: 7, outer: 13), pick: Random) },
            abilities: { "call": (steps: [Query("place"), Spawn("enemy", "targets")]) },
            actors: { "player": (radius: 0.4, abilities: ["call"]), "enemy": (radius: 0.4, cap: 1) },
        )"#,
    );
    let (content, arena, mut count) = (content.unwrap(), wave_arena(), 0);
    for seed in 0..100 {
        let (mut fight, player) = Fight::of(content.clone(), 60, seed)
            .in_arena(arena.clone())
            .with("player");
        let here = fight
            .edit()
            .teleport(
                player,
                [
                    (seed % 10) as f32 * 3.8 - 17.0,
                    (seed / 10) as f32 * 2.9 - 13.0,
                    0.0,
                ],
            )
            .unwrap();
        while fight.spawned("enemy").len() < 100 {
            fight.activate(player, "call");
            fight
                .events
                .retain(|event| matches!(event.kind, EventKind::Spawned { .. }));
        }
        for (_, at) in fight.spawned("enemy") {
            assert!(
                at.distance(here) >= 7.0 && arena.is_walkable(at),
                "seed {seed} put one at {at}"
            );
            count += 1;
        }
    }
    assert_eq!(count, 10_000);
}
