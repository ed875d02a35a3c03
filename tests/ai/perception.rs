//! Sight, hearing and damage.

use hecs_gas::arena::{Arena, Obstacle};
use hecs_gas::hecs::Entity;
use hecs_gas::{Channels, EventKind, Vec3};

use crate::support::Fight;

fn watcher(senses: &str) -> Fight {
    Fight::new(&format!(
        r#"trees: {{ "main": Forever(services: [Perceive(key: "enemy", position: "spot")]) }},
        actors: {{
            "watcher": (team: "monsters", radius: 0.4, tree: "main", senses: ({senses})),
            "friend": (team: "monsters", radius: 0.4),
            "stray": (radius: 0.4),
            "hidden": (team: "heroes", radius: 0.4, tags: ["State.Hidden"]),
            "archer": (team: "heroes", radius: 0.4, abilities: ["shout", "snipe"]),
        }},
        abilities: {{ "shout": (steps: Noise(2)), "snipe": (steps: [Target(Radius(100)), Damage(5)]) }}"#
    ))
}

fn seen(fight: &Fight, watcher: Entity) -> Vec<Entity> {
    fight
        .view()
        .perceived(watcher)
        .filter(|it| it.is_seen)
        .map(|it| it.actor)
        .collect()
}

#[test]
fn someone_who_is_seen_stays_seen_out_to_the_lose_radius() {
    let mut fight = watcher("sight: (radius: 12.5, lose_radius: 12.8)");
    let (watcher, player) = (
        fight.spawn("watcher", [0.0, 0.0]),
        fight.spawn("dummy", [20.0, 0.0]),
    );
    let sights = [12.6, 12.4, 12.7, 12.9, 12.6].map(|x| {
        fight.put(player, [x, 0.0]);
        fight.run(0.2);
        seen(&fight, watcher) == [player]
    });
    assert_eq!(sights, [false, true, true, false, false]);
    assert_eq!(fight.sensed(watcher), ["Sense.Seen", "Sense.Lost"]);
}

#[test]
fn sight_includes_the_edge_of_its_half_angle_and_no_more() {
    let mut fight = watcher("sight: (half_angle: 90)");
    let watcher = fight.spawn("watcher", [0.0, 0.0]);
    let [ahead, edge, _past, _behind] =
        [[5.0, 0.0], [0.0, 5.0], [-0.05, -5.0], [-5.0, 0.0]].map(|it| fight.spawn("dummy", it));
    fight.run(0.2);
    assert_eq!(seen(&fight, watcher), [ahead, edge]);
}

#[test]
fn walls_and_smoke_block_sight_but_fences_and_bodies_do_not() {
    let arena = Arena::builder()
        .block([3.0, 0.0], [1.0, 1.0])
        .obstacle(Obstacle::block([-3.0, 0.0], [1.0, 1.0]).on(Channels::SIGHT))
        .obstacle(Obstacle::block([0.0, 3.0], [1.0, 1.0]).on(Channels::MOVEMENT));
    let mut fight = watcher("sight: ()").in_arena(arena.build().unwrap());
    let watcher = fight.spawn("watcher", [0.0, 0.0]);
    let [_, _, fenced, behind_it] =
        [[6.0, 0.0], [-6.0, 0.0], [0.0, 6.0], [0.0, 8.0]].map(|it| fight.spawn("dummy", it));
    fight.run(0.2);
    assert_eq!(seen(&fight, watcher), [fenced, behind_it]);
}

#[test]
fn teams_a_condition_and_a_limit_choose_who_is_seen() {
    let cases: [(&str, &[usize]); 5] = [
        ("sight: ()", &[0, 3]),
        ("sight: (), teams: [Friendly, Neutral]", &[1, 2]),
        (r#"sight: (when: "not has(target, 'State.Hidden')")"#, &[0]),
        (r#"sight: (when: All(["State.Hidden"]))"#, &[3]),
        (
            "sight: (limit: 2), teams: [Friendly, Neutral, Hostile]",
            &[2, 3],
        ),
    ];
    for (senses, expected) in cases {
        let mut fight = watcher(senses);
        let watcher = fight.spawn("watcher", [0.0, 0.0]);
        let cast = [
            ("dummy", 8.0),
            ("friend", 6.0),
            ("stray", 4.0),
            ("hidden", 2.0),
        ]
        .map(|(it, x)| fight.spawn(it, [x, 0.0]));
        fight.run(0.2);
        assert_eq!(
            seen(&fight, watcher),
            expected.iter().map(|&at| cast[at]).collect::<Vec<_>>(),
            "{senses}"
        );
    }
}

#[test]
fn a_loss_keeps_the_last_position_until_it_is_forgotten() {
    let mut fight = watcher("sight: (), forget: 2");
    let (watcher, player) = (
        fight.spawn("watcher", [0.0, 0.0]),
        fight.spawn("dummy", [5.0, 1.0]),
    );
    fight.run(1.0);
    fight.put(player, [50.0, 0.0]);
    fight.run(1.0);
    assert_eq!(
        fight.view().perceived(watcher).next().unwrap().position,
        Some(Vec3::new(5.0, 1.0, 0.0))
    );
    assert_eq!(
        [
            fight.number(watcher, "count(key.enemy)"),
            fight.number(watcher, "key.spot.x")
        ],
        [0.0, 5.0]
    );
    fight.run(2.0);
    assert_eq!(
        fight.sensed(watcher),
        ["Sense.Seen", "Sense.Lost", "Sense.Forgotten"]
    );
    assert_eq!(fight.number(watcher, "count(key.spot)"), 0.0);

    let mut times = Vec::new();
    for event in &fight.events {
        let EventKind::Gameplay(sensed) = &event.kind else {
            continue;
        };
        assert_eq!(
            (sensed.instigator, sensed.target),
            (Some(player), Some(player))
        );
        assert_eq!(
            sensed.targets.as_slice()[0].point(),
            Some(Vec3::new(5.0, 1.0, 0.0))
        );
        times.push(event.time);
    }
    assert_eq!((times[2] - times[1]).as_secs(), 2.0);
}

#[test]
fn being_seen_again_stops_the_forgetting() {
    let mut fight = watcher("sight: (), forget: 2");
    let (watcher, player) = (
        fight.spawn("watcher", [0.0, 0.0]),
        fight.spawn("dummy", [5.0, 0.0]),
    );
    for x in [50.0, 5.0] {
        fight.run(1.0);
        fight.put(player, [x, 0.0]);
    }
    fight.run(5.0);
    assert_eq!(
        fight.sensed(watcher),
        ["Sense.Seen", "Sense.Lost", "Sense.Seen"]
    );
}

#[test]
fn a_maximum_age_of_zero_never_forgets() {
    let mut fight = watcher("sight: (), forget: 0");
    let (watcher, player) = (
        fight.spawn("watcher", [0.0, 0.0]),
        fight.spawn("dummy", [5.0, 0.0]),
    );
    fight.run(1.0);
    fight.put(player, [50.0, 0.0]);
    fight.run(30.0);
    assert_eq!(fight.sensed(watcher), ["Sense.Seen", "Sense.Lost"]);
    assert_eq!(fight.view().perceived(watcher).count(), 1);
}

#[test]
fn someone_despawned_in_sight_is_lost_and_forgotten() {
    let mut fight = watcher("sight: ()");
    let (watcher, player) = (
        fight.spawn("watcher", [0.0, 0.0]),
        fight.spawn("dummy", [5.0, 0.0]),
    );
    fight.run(1.0);
    fight.world.despawn(player).unwrap();
    fight.run(0.2);
    assert_eq!(
        fight.sensed(watcher),
        ["Sense.Seen", "Sense.Lost", "Sense.Forgotten"]
    );
    assert_eq!(
        fight.number(watcher, "count(key.enemy) + count(key.spot)"),
        0.0
    );
}

#[test]
fn hearing_reaches_range_times_loudness_through_walls() {
    for range in ["10", r#""health / 10""#] {
        let arena = Arena::builder()
            .wall([2.0, -30.0], [2.0, 30.0], 1.0)
            .build()
            .unwrap();
        let mut fight = watcher(&format!("hearing: {range}")).in_arena(arena);
        let archer = fight.spawn("archer", [0.0, 0.0]);
        let [near, far] = [[19.9, 0.0], [0.0, 20.1]].map(|place| fight.spawn("watcher", place));
        fight.activate(archer, "shout");
        assert_eq!(
            (fight.sensed(near), fight.sensed(far).len()),
            (vec!["Sense.Heard".to_owned()], 0)
        );
        assert!(
            fight
                .view()
                .perceived(near)
                .map(|it| (it.actor, it.is_seen))
                .eq([(archer, false)])
        );
    }
}

#[test]
fn a_friends_noise_is_ignored_and_one_with_no_maker_is_heard() {
    let mut fight = watcher("hearing: 10");
    let (watcher, friend) = (
        fight.spawn("watcher", [0.0, 0.0]),
        fight.spawn("friend", [2.0, 0.0]),
    );
    for maker in [Some(friend), None] {
        fight
            .edit()
            .make_noise(maker, [2.0, 0.0, 0.0], 1.0)
            .unwrap();
    }
    fight.run_steps(1);
    assert_eq!(fight.sensed(watcher), ["Sense.Heard"]);
    assert!(
        fight
            .edit()
            .make_noise(None, [f32::NAN, 0.0, 0.0], 1.0)
            .is_err()
    );
}

#[test]
fn damage_reveals_its_instigator_only_to_those_who_feel_it() {
    for (senses, expected) in [("damage: true", 60.0), ("sight: ()", 0.0)] {
        let mut fight = watcher(senses);
        let (watcher, archer) = (
            fight.spawn("watcher", [0.0, 0.0]),
            fight.spawn("archer", [60.0, 0.0]),
        );
        fight.activate(archer, "snipe");
        assert_eq!(fight.number(watcher, "key.spot.x"), expected);
        assert_eq!(fight.sensed(watcher).len(), usize::from(expected > 0.0));
    }
}

#[test]
fn the_perceive_service_keeps_its_choice_while_that_is_in_sight() {
    let mut fight = watcher("sight: ()");
    let watcher = fight.spawn("watcher", [0.0, 0.0]);
    let [far, near] = [[8.0, 0.0], [0.0, 4.0]].map(|place| fight.spawn("dummy", place));
    fight.run(0.2);
    fight.put(far, [2.0, 0.0]);
    fight.run(1.0);
    assert_eq!(fight.number(watcher, "key.enemy.y"), 4.0);
    fight.put(near, [0.0, 40.0]);
    fight.run(0.11);
    assert_eq!(fight.number(watcher, "key.enemy.x"), 2.0);
}

#[test]
fn the_looks_of_a_crowd_are_spread_over_the_interval() {
    let mut fight = watcher("sight: (radius: 200, every: 0.5)");
    fight.spawn("dummy", [0.0, -5.0]);
    for at in 0..120 {
        fight.spawn("watcher", [at as f32, 0.0]);
    }
    for _ in 0..30 {
        fight.events.clear();
        fight.run_steps(1);
        let sightings = fight
            .events
            .iter()
            .filter(|event| matches!(event.kind, EventKind::Gameplay(_)))
            .count();
        assert!(
            (2..=6).contains(&sightings),
            "{sightings} of 120 looked in one step of 30"
        );
    }
}

#[test]
fn nobody_knows_of_more_than_the_limit() {
    let mut fight = watcher("hearing: 1000");
    let watcher = fight.spawn("watcher", [0.0, -5.0]);
    let crowd: Vec<Entity> = (0..260)
        .map(|at| fight.spawn("archer", [at as f32, 0.0]))
        .collect();
    crowd
        .iter()
        .for_each(|&archer| fight.activate(archer, "shout"));
    assert!(
        fight
            .view()
            .perceived(watcher)
            .map(|it| it.actor)
            .eq(crowd[4..].iter().copied())
    );
    assert_eq!(
        fight
            .sensed(watcher)
            .iter()
            .filter(|name| *name == "Sense.Forgotten")
            .count(),
        4
    );
}
