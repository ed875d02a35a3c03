//! Sight and queries in a crowd: the shortcuts that keep them cheap change no answer.

use hecs_gas::arena::Arena;
use hecs_gas::hecs::Entity;
use hecs_gas::{Channels, Content, EventKind, Scene, Simulation, Vec3};

use crate::support::Fight;

/// Evenly spread, from `inner` outward, with no two at the same distance from the origin.
fn spiral(index: usize, inner: f32) -> [f32; 2] {
    let radius = (inner * inner + 0.4 * index as f32).sqrt();
    let (sin, cos) = (2.399_963 * index as f32).sin_cos();
    [radius * cos, radius * sin]
}

fn seen(fight: &Fight, watcher: Entity) -> Vec<Entity> {
    let view = fight.view();
    let in_sight = view.perceived(watcher).filter(|known| known.is_seen);
    in_sight.map(|known| known.actor).collect()
}

#[test]
fn a_limit_keeps_the_nearest_that_no_wall_hides_as_the_watcher_moves() {
    let arena = Arena::builder()
        .wall([-30.0, 1.0], [30.0, 1.0], 0.1)
        .pillar([1.0, -1.0], 0.5);
    let mut fight = Fight::new(
        r#"actors: { "watcher": (team: "monsters", radius: 0.4, senses: (sight: (radius: 40, limit: 12))) }"#,
    )
    .in_arena(arena.build().unwrap());
    let watcher = fight.spawn("watcher", [0.0, 0.0]);
    let crowd: Vec<Entity> = (0..300)
        .map(|index| fight.spawn("dummy", spiral(index, 2.0)))
        .collect();
    // In the middle, across the wall, far outside the crowd, and back.
    for place in [
        [0.0, 0.0],
        [0.3, 0.1],
        [0.0, 1.3],
        [25.0, -20.0],
        [0.0, 0.0],
    ] {
        fight.put(watcher, place);
        fight.run(0.2);
        let eye = fight.pose(watcher).position;
        let position = |actor: &Entity| fight.pose(*actor).position;
        let is_clear = |actor: &Entity| {
            let mut hits = Vec::new();
            fight.arena.ray(
                &fight.world,
                eye,
                position(actor),
                Channels::SIGHT,
                &mut hits,
            );
            hits.is_empty()
        };
        let mut nearest: Vec<Entity> = crowd.iter().copied().filter(is_clear).collect();
        nearest.sort_by(|a, b| {
            position(a)
                .distance(eye)
                .total_cmp(&position(b).distance(eye))
        });
        nearest.truncate(12);
        nearest.sort();
        assert_eq!(seen(&fight, watcher), nearest, "from {place:?}");
    }
}

/// A watcher and a querier in one, among a hundred of its own team.
fn horde(query: &str) -> (Fight, Entity) {
    let mut fight = Fight::new(&format!(
        r#"queries: {{ "q": ({query}, pick: All) }},
        effects: {{ "charm": (duration: 1, charms: true) }},
        actors: {{ "watcher": (team: "monsters", radius: 0.4, senses: (sight: (radius: 30))) }}"#
    ));
    let watcher = fight.spawn("watcher", [0.0, 0.0]);
    for index in 0..100 {
        fight.spawn("able", spiral(index, 2.0));
    }
    (fight, watcher)
}

fn found(fight: &mut Fight, querier: Entity) -> Vec<Entity> {
    let result = fight.ask(querier);
    result
        .picked()
        .iter()
        .filter_map(|item| item.actor())
        .collect()
}

#[test]
fn a_search_for_a_rare_tag_follows_its_owners_through_changes_and_a_rollback() {
    let (mut fight, querier) = horde(r#"items: Actors(30), tests: [Tags("State")]"#);
    let tag = fight.combat.content().tag("State.Hidden").unwrap();
    let actors: Vec<Entity> = (0..20)
        .map(|index| fight.spawn("dummy", [12.0, index as f32]))
        .collect();
    assert_eq!(found(&mut fight, querier), []);

    // It grows past what counts as rare, and shrinks again.
    for count in 1..=actors.len() {
        fight.edit().add_tag(actors[count - 1], tag).unwrap();
        assert_eq!(found(&mut fight, querier), actors[..count]);
    }
    let all_tagged = fight.combat.snapshot();
    for count in 1..=actors.len() {
        fight.edit().remove_tag(actors[count - 1], tag).unwrap();
        assert_eq!(found(&mut fight, querier), actors[count..]);
    }
    fight
        .combat
        .restore(&mut fight.world, &mut fight.arena, &all_tagged)
        .unwrap();
    assert_eq!(found(&mut fight, querier), actors);
}

#[test]
fn a_few_enemies_are_found_only_while_they_are_near_hostile_and_have_a_body() {
    let (mut fight, watcher) = horde("items: Actors(radius: 30, teams: Hostile)");
    let check = |fight: &mut Fight, expected: &[Entity]| {
        fight.run(0.2);
        assert_eq!(found(fight, watcher), expected);
        assert_eq!(seen(fight, watcher), expected);
    };
    check(&mut fight, &[]);
    let hero = fight.spawn("dummy", [12.0, 0.0]);
    let far_hero = fight.spawn("dummy", [31.0, 0.0]);
    let turncoat = fight.spawn("able", [0.0, 12.0]);
    check(&mut fight, &[hero]);

    let charm = fight.combat.content().effect("charm").unwrap();
    fight.edit().apply_from(turncoat, charm, hero).unwrap();
    check(&mut fight, &[hero, turncoat]);
    fight.run(1.0);
    fight.put(far_hero, [29.0, 0.0]);
    check(&mut fight, &[hero, far_hero]);

    fight
        .arena
        .set_channels(&mut fight.world, hero, Channels::empty());
    check(&mut fight, &[far_hero]);
    fight.world.despawn(far_hero).unwrap();
    check(&mut fight, &[]);
}

/// Each runner's query reaches every other runner, which must not count as the step's work.
#[test]
fn two_thousand_of_the_spawners_runners_set_out_with_no_fault() {
    let mut sim = Simulation::new(Content::starter(), Arena::default());
    sim.spawn("spawner_player", Vec3::ZERO).unwrap();
    let runners: Vec<Entity> = (0..2_000)
        .map(|index| spiral(index, 7.0))
        .map(|[x, y]| sim.spawn("spawner_runner", [x, y, 0.0]).unwrap())
        .collect();
    let distance =
        |sim: &Simulation<Arena>, runner| sim.view().pose(runner).unwrap().position.length();
    let last = runners[runners.len() - 1];
    let before = distance(&sim, last);
    for _ in 0..3 {
        sim.step();
    }
    let is_fault = |event: &hecs_gas::Event| matches!(event.kind, EventKind::Fault(_));
    assert_eq!(sim.combat.drain_events().filter(is_fault).count(), 0);
    assert_eq!(sim.combat.now(), hecs_gas::Time::from_millis(50));
    assert!(distance(&sim, last) < before);
}
