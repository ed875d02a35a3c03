//! What a client sees of others, and how the server judges its aim at them.

use hecs_gas::net::Settings;
use hecs_gas::*;

use crate::support::*;

#[test]
fn others_come_into_sight_and_leave_it() {
    let mut table = Table::of(GAME);
    let orc = table.spawn("orc", [100.0, 0.0]);
    table.join([0.0, 0.0], lag(100));
    assert_eq!(table.players[0].find("orc"), []);

    table.edit().teleport(orc, [50.0, 0.0, 0.0]).unwrap();
    table.run(0.5);
    let player = &table.players[0];
    let seen = player.find("orc")[0];
    assert_eq!(player.view().team(seen), table.view().team(orc));
    assert_eq!(
        player.view().attitude(player.actor(), seen),
        Some(Attitude::Hostile)
    );
    assert!(player.world.satisfies::<(&Combatant, &Attributes)>(seen));

    table.edit().teleport(orc, [70.0, 0.0, 0.0]).unwrap();
    table.run(0.5);
    let player = &table.players[0];
    assert!(!player.world.contains(seen) && player.arena.pose_of(seen).is_none());
    let went = |kind: &_| {
        matches!(
            kind,
            EventKind::Despawned {
                reason: DespawnReason::OutOfSight,
                ..
            }
        )
    };
    assert_eq!(player.told(went), "A");
}

#[test]
fn a_latecomer_sees_what_is_under_way() {
    let mut table = Table::of(GAME);
    let orc = table.spawn("orc", [5.0, 0.0]);
    table.edit().hit(orc, &Hit::damage(250.0)).unwrap();
    table.apply("banner", orc);
    for ability in ["wave", "sprint", "field"] {
        let ability = table.content.ability(ability).unwrap();
        table.edit().activate(orc, ability).unwrap();
    }
    table.apply("stun", orc);
    table.connect(None, lag(100));
    table.run(0.45);

    let player = &table.players[0];
    let (view, seen) = (player.view(), player.find("orc")[0]);
    assert_eq!(player.attribute(seen, "health"), Some(750.0));
    assert!(view.has_tag(seen, table.content.tag("State.Stunned").unwrap()));
    assert_eq!(
        view.cues().map(|cue| cue.actor).collect::<Vec<_>>(),
        [Some(seen)]
    );
    let effects: Vec<_> = view
        .effects(seen)
        .map(|it| table.content.name(it.effect))
        .collect();
    assert_eq!(effects, ["banner"]);
    let behind = table.view().montage(orc).unwrap().position - view.montage(seen).unwrap().position;
    assert!((0.05..0.2).contains(&behind.as_secs()), "{behind}");
    let field = player.find("field")[0];
    assert!(matches!(
        view.area(field),
        Some(Figure::Sphere { radius: 3.0, .. })
    ));
    assert_eq!(view.owner(field), Some(seen));

    table.run(2.0);
    let player = &table.players[0];
    assert_eq!(
        player.told(|kind| matches!(kind, EventKind::Notify { .. })),
        "A"
    );
    assert_eq!(
        player.told(|kind| matches!(kind, EventKind::MontageEnded { .. })),
        "A"
    );
    assert_eq!(
        (player.find("field"), player.view().cues().count()),
        (vec![], 0)
    );
}

#[test]
fn anothers_projectile_flies_on_from_one_update_and_runs_no_rule() {
    let mut table = Table::of(GAME);
    let orc = table.spawn("orc", [-12.0, 0.0]);
    let hero = table.join([0.0, 0.0], lag(100));
    let bolt = table.content.ability("bolt").unwrap();
    table.edit().activate(orc, bolt).unwrap();
    table.run(0.8);
    let player = &table.players[0];
    let shot = player
        .world
        .get::<&Projectile>(player.find("bolt")[0])
        .unwrap();
    assert!((shot.velocity().length() - 10.0).abs() < 0.05);
    assert!(
        (-6.0..-4.0).contains(&shot.position().x),
        "{}",
        shot.position()
    );
    drop(shot);

    table.run(1.0);
    let player = &table.players[0];
    assert_eq!(player.told(is_hit), "A");
    assert_eq!(
        player.told(|kind| matches!(kind, EventKind::Cue { .. })),
        "A"
    );
    assert_eq!(
        player.attribute(player.actor(), "health"),
        Some(table.attribute(hero, "health"))
    );
    assert_eq!(player.find("bolt"), []);
}

#[test]
fn the_server_confirms_shots_at_where_a_strafing_target_was_shown() {
    let mut table = Table::of(GAME);
    let orc = table.spawn("orc", [20.0, 0.0]);
    table.join([0.0, 0.0], lag(100));
    for frame in 0..1200 {
        // Unless the server looks back, it is two bodies' widths from where the player aims.
        table.combat.steer(
            orc,
            [0.0, if frame / 50 % 2 == 0 { 1.0 } else { -1.0 }, 0.0],
        );
        let player = &mut table.players[0];
        let shown = player.view().pose(player.find("orc")[0]).unwrap().position;
        player.hold(&["fire"], [0.0; 3], shown);
        table.step();
    }
    table.players[0].let_go();
    table.run(1.0);
    let found = |kind: &EventKind| matches!(kind, EventKind::Targeted { targets, .. } if targets.actors().count() == 1);
    let predicted = table.players[0].told(found).matches('P').count();
    let landed = table.count(orc, is_hit);
    assert!(predicted >= 195, "{predicted}");
    assert!(landed * 100 >= predicted * 99, "{landed} of {predicted}");
}

#[test]
fn a_moving_stand_in_is_drawn_evenly_over_a_bad_link() {
    let mut table = Table::of(GAME);
    let orc = table.spawn("orc", [5.0, -20.0]);
    table.join([0.0, 0.0], bad_link);
    table.combat.steer(orc, [0.0, 1.0, 0.0]);
    table.run(2.0);
    let drawn = |player: &Player| {
        let pose = player
            .client
            .drawing_pose(&player.world, &player.arena, player.find("orc")[0]);
        pose.unwrap().position.y
    };
    for _ in 0..300 {
        let before = drawn(&table.players[0]);
        table.step();
        let speed = (drawn(&table.players[0]) - before) * RATE as f32;
        assert!((3.5..6.5).contains(&speed), "{speed}");
    }
}

#[test]
fn a_team_may_share_sight_and_a_fog_narrows_it() {
    for is_shared in [false, true] {
        let mut table = Table::new(&content(GAME), Settings::new().shared_sight(is_shared));
        table.spawn("orc", [150.0, 0.0]);
        table.join([0.0, 0.0], lag(0));
        table.join([140.0, 0.0], lag(0));
        assert_eq!(table.players[0].find("orc").len(), usize::from(is_shared));

        table
            .server
            .set_fog(|_, query| query.position.is_some_and(|at| at.x > 145.0));
        table.run(0.5);
        assert!(
            table
                .players
                .iter()
                .all(|player| player.find("orc").is_empty())
        );
    }
}

#[test]
fn a_crowd_keeps_to_the_budget_and_every_member_is_heard_of() {
    let mut table = Table::of(GAME);
    let spots = (0..125).map(|n| [(n % 12) as f32 * 4.0 - 22.0, (n / 12) as f32 * 4.0 - 22.0]);
    let orcs: Vec<_> = spots.map(|at| table.spawn("orc", at)).collect();
    table.join([0.0, 0.0], lag(100));
    assert_eq!(table.players[0].find("orc").len(), 125);
    let sent = |table: &Table| table.server.stats(table.players[0].id).unwrap().bytes_down;
    assert!(sent(&table) < 8000 + 45 * 80, "{}", sent(&table));

    let before = sent(&table);
    for frame in 0..300 {
        let way = Up::Z.direction(frame as f32 * 2.0);
        orcs.iter().for_each(|&orc| table.combat.steer(orc, way));
        table.step();
    }
    let per_second = (sent(&table) - before) / 5;
    assert!((9000..10_300).contains(&per_second), "{per_second}");
    let player = &table.players[0];
    for (seen, orc) in player.find("orc").into_iter().zip(orcs) {
        let [seen, real] = [player.view().pose(seen), table.view().pose(orc)].map(Option::unwrap);
        assert!(seen.position.distance(real.position) < 2.5);
    }
}

#[test]
fn one_who_joins_has_the_barriers_that_stand_already() {
    let mut table = Table::of(
        r#"(
            zones: { "door": (barrier: (width: 4, height: 3, thickness: 0.2)) },
            actors: { "hero": (radius: 0.4, speed: 5) },
        )"#,
    );
    let door = table.spawn("door", [3.0, 0.0]);
    table.run(0.2);
    table.join([0.0, 0.0], lag(100));
    assert_eq!(table.players[0].arena.barriers().count(), 1);

    table.players[0].hold(&[], [1.0, 0.0, 0.0], hecs_gas::Aim::Ahead);
    table.run(1.5);
    let player = &table.players[0];
    let stopped_at = player.view().pose(player.actor()).unwrap().position.x;
    assert!((stopped_at - 2.5).abs() < 0.01, "{stopped_at}");
    assert_eq!(player.causes(), [""; 0]);

    table.edit().despawn(door).unwrap();
    table.run(0.5);
    assert_eq!(table.players[0].arena.barriers().count(), 0);
}

#[test]
fn a_running_ability_shows_to_those_that_it_is_seen_by() {
    let mut table = Table::of(
        r#"(
        teams: { "blue": (), "red": () },
        abilities: {
            "loud": (seen_by: All, steps: [Wait(1), Repeat(2, Wait(0.5))]),
            "signal": (seen_by: Team, steps: Forever),
            "quiet": (steps: Wait(2)),
        },
        effects: { "nudge": (duration: 9) },
        actors: {
            "hero": (team: "blue", abilities: ["loud", "signal", "quiet"]),
            "friend": (extends: "hero"),
            "orc": (extends: "hero", team: "red"),
        },
    )"#,
    );
    let others = ["friend", "orc"].map(|name| table.spawn(name, [3.0, 0.0]));
    let hero = table.join([0.0, 0.0], lag(100));
    let [loud, signal, quiet] =
        ["loud", "signal", "quiet"].map(|name| table.content.ability(name).unwrap());
    for other in others {
        for ability in [loud, signal, quiet] {
            table.edit().activate(other, ability).unwrap();
        }
    }
    let running = |table: &Table, name| {
        let player = &table.players[0];
        let (view, other) = (player.view(), player.find(name)[0]);
        let listed = Vec::from_iter(view.activations(other).map(|it| it.ability));
        let component = player.world.get::<&Abilities>(other).unwrap();
        assert_eq!(component.running(), listed);
        listed
    };
    // A correction makes every stand-in anew.
    table.apply("nudge", hero);
    table.run(1.5);
    assert_eq!(running(&table, "friend"), [loud, signal]);
    assert_eq!(running(&table, "orc"), [loud]);
    let player = &table.players[0];
    let bar = player.view().cast_bar(player.find("orc")[0]).unwrap();
    assert_eq!(bar.ability, loud);
    assert_eq!(bar.elapsed + bar.left, Time::from_secs(2.0));
    assert!((1.3..1.45).contains(&bar.elapsed.as_secs()), "{bar:?}");

    table.run(1.0);
    assert_eq!(running(&table, "friend"), [signal]);
    assert_eq!(running(&table, "orc"), []);

    let secret = Content::from_ron(r#"(abilities: { "a": (seen_by: Server) })"#);
    let complaint = secret.unwrap_err().to_string();
    assert!(complaint.contains("always knows"), "{complaint}");
}
