//! Zones, summons, and what all spawns share.

use crate::fight::*;

fn pool(fields: &str) -> String {
    ability(
        r#"Spawn("pool")"#,
        &format!(
            r#"zones: {{ "pool": ({fields}) }},
        effects: {{ "slow": (duration: Infinite, grants: ["Slowed"]) }}"#
        ),
    )
}

#[test]
fn a_zone_tells_of_entering_staying_and_leaving() {
    let text = pool(
        r#"area: Radius(3), lifetime: 4, period: 1, on_enter: [Cue("A")], on_leave: [Cue("B")], on_period: [Damage(5)]"#,
    );
    at_every_rate(&text, |f| {
        let foe = f.foe(2.0, 0.0);
        f.cast("it")
            .run_to(1.5)
            .teleport(foe, 9.0, 0.0)
            .run_to(2.5)
            .teleport(foe, 2.0, 0.0)
            .run_to(6.0);
        assert_eq!(f.times("hit"), [1.0, 3.0, 4.0]);
        assert_eq!(f.marks(), "A@0, B@1.5, A@2.5, B@4");
        assert_eq!(f.log("despawned"), "despawned pool Expired@4");
    });
}

#[test]
fn an_aura_follows_its_owner_and_its_effects_linger() {
    at_every_rate(
        &pool(
            r#"area: Radius(radius: 3, teams: Friendly), follows_owner: true, effects: ["slow"], linger: 0.5"#,
        ),
        |f| {
            let (me, friend, _) = (f.me, f.friend(10.0, 0.0), f.foe(10.0, 2.0));
            f.cast("it")
                .run_to(1.0)
                .teleport(me, 8.0, 0.0)
                .run_to(2.0)
                .teleport(me, 0.0, 0.0)
                .run_to(4.0);
            assert_eq!(f.log("+|-"), "+Slowed@1, -Slowed@2.5");
            assert_eq!(f.whom("+"), [friend]);
        },
    );
}

#[test]
fn a_zone_that_the_game_despawns_lets_go_by_the_next_step() {
    let mut f = Fight::new(&pool(
        r#"area: Radius(3), effects: ["slow"], looping_cue: "A""#,
    ));
    f.foe(2.0, 0.0);
    let zone = f.cast("it").all("pool")[0];
    assert_near(
        f.sim.world.get::<&Zone>(zone).unwrap().pose().position,
        [0.0; 3],
    );
    f.sim.world.despawn(zone).unwrap();
    f.sim.step();
    assert_eq!(f.log("+|-"), "+Slowed@0, -Slowed@0");
    let census = f.view().census();
    assert_eq!((census.zones, census.effects, census.cues), (0, 0, 0));
}

#[test]
fn a_cap_dismisses_the_oldest() {
    let mut f = Fight::new(&pool("cap: 2"));
    let first = f.cast("it").cast("it").all("pool");
    assert_eq!(f.cast("it").whom("despawned pool Dismissed"), [first[0]]);
    assert_eq!(f.get("spawned(pool)"), 2.0);
}

#[test]
fn spawns_outlive_their_owner_unless_marked_not_to() {
    for (fields, left) in [("", 1), ("ends_with_owner: true", 0)] {
        for is_killed in [true, false] {
            let mut f = Fight::new(&pool(fields));
            f.cast("it");
            if is_killed {
                f.damage(f.me, 100.0);
            } else {
                f.sim.world.despawn(f.me).unwrap();
            }
            assert_eq!(f.run_to(0.1).all("pool").len(), left);
        }
    }
}

#[test]
fn a_held_spawn_goes_with_its_scope() {
    let text = ability(
        r#"Scope(for: 1, steps: [Spawn(what: "pool", held: true), Forever]), Wait(5)"#,
        r#"zones: { "pool": () }"#,
    );
    assert_eq!(
        Fight::new(&text).cast("it").run_to(2.0).log("despawned"),
        "despawned pool Orphaned@1"
    );
}

#[test]
fn a_summon_takes_its_team_and_values_and_credits_its_owner() {
    let mut f = Fight::new(&ability(
        r#"Spawn(what: "wolf", at: "self + point(0, 2, 0)", with: { "bite": "10 * attack" })"#,
        r#"actors: { "wolf": (extends: "dummy", params: ["bite"], lifetime: 2, attributes: { "max_health": "source.max_health / 2" },
            on_spawn: [Wait(1), Target(Radius(radius: 9, teams: Hostile)), Damage("bite")]) }"#,
    ));
    f.foe(3.0, 0.0);
    let wolf = f.cast("it").all("wolf")[0];
    assert_eq!(
        (f.view().owner(wolf), f.view().team(wolf), f.health(wolf)),
        (Some(f.me), Some(f.id("red")), 50.0)
    );
    assert_near(f.place(wolf), [0.0, 2.0, 0.0]);
    assert_eq!(
        f.run_to(3.0).log("died|despawned"),
        "died@1, despawned wolf Expired@2"
    );
    assert!(matches!(f.event("died").kind, EventKind::Died { killer, .. } if killer == Some(f.me)));
}

#[test]
fn a_jump_that_a_zone_causes_is_not_left_for_an_unrelated_call_to_notice() {
    let mut f = Fight::new(&pool(
        r#"area: Radius(3), on_enter: Teleport("point(50, 0, 0)", "targets"), on_leave: Cue("B")"#,
    ));
    f.cast("it").foe(2.0, 0.0);
    assert_eq!(f.run_to(1.0).forget().marks(), "");
    let foe = f.foe(9.0, 0.0);
    assert_eq!(f.teleport(foe, 2.0, 0.0).set("mana", 1.0).marks(), "");
    assert_eq!(f.run_to(2.0).count("cue B"), 1);
}

const WARDED_POOL: &str = r#"
    zones: { "pool": (area: Radius(3), effects: ["slow"]) },
    effects: {
        "slow": (duration: Infinite, grants: ["Slowed"]),
        "immune": (duration: 1, immune_to: "Slowed"),
        "purge": (duration: 1, immune_to: "Slowed", removes: "Slowed"),
        "rebirth": (duration: Infinite, survives_death: true, triggers: [
            (on: "Combat.Died", steps: [Wait(0.03), SetBase("health", 50)]),
        ]),
    }"#;

#[test]
fn whoever_is_revived_within_a_step_enters_afresh() {
    at_every_rate(WARDED_POOL, |f| {
        f.apply("rebirth").spawn("pool", "blue", 0.0, 0.0);
        f.damage(f.me, 200.0);
        assert!(f.run_to(2.0).holds("alive(self) and stacks(slow) == 1"));
    });
}

#[test]
fn a_zones_effect_takes_hold_when_an_immunity_ends() {
    at_every_rate(WARDED_POOL, |f| {
        f.apply("immune").spawn("pool", "blue", 0.0, 0.0);
        assert_eq!(f.run_to(0.9).get("stacks(slow)"), 0.0);
        assert_eq!(f.run_to(2.0).get("stacks(slow)"), 1.0);
        assert_eq!(f.apply("immune").run_to(4.0).get("stacks(slow)"), 1.0);
        assert_eq!(f.apply("purge").run_to(4.9).get("stacks(slow)"), 0.0);
        assert_eq!(f.run_to(6.0).get("stacks(slow)"), 1.0);
        assert_eq!(f.teleport(f.me, 9.0, 0.0).get("stacks(slow)"), 0.0);
    });
}

#[test]
fn a_spawn_or_a_teleport_finds_at_once_the_zones_that_a_whole_step_would() {
    let areas = [
        "Radius(3)",
        r#"Radius(radius: "2 + level", teams: Hostile)"#,
        "Radius(radius: 4, limit: 2)",
        "Box(length: 6, width: 1.5, height: 0.5)",
        "Cone(range: 5, half_angle: 40)",
        r#"Radius(radius: 3, from: "self + point(9, 0, 0)")"#,
        "Everyone(teams: Friendly)",
    ];
    let zones = areas.iter().enumerate().map(|(index, area)| {
        format!(r#""z{index}": (area: {area}, on_enter: Cue("A"), on_leave: Cue("B"))"#)
    });
    let mut f = Fight::new(&format!(
        r#"zones: {{ {}, "aura": (area: Radius(3), follows_owner: true, on_enter: Cue("A"), on_leave: Cue("B")) }}"#,
        zones.collect::<Vec<_>>().join(", ")
    ));
    let mut seed = 7_u32;
    let mut coordinate = move || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 8) as f32 / (1 << 24) as f32 * 60.0 - 30.0
    };
    for index in 0..70 {
        f.spawn(
            &format!("z{}", index % 7),
            "red",
            coordinate(),
            coordinate(),
        );
    }
    let mut actors = Vec::new();
    let mut noticed = 0;
    for round in 0..400 {
        if round < 40 {
            let actor = f.spawn(
                "dummy",
                ["red", "blue"][round % 2],
                coordinate(),
                coordinate(),
            );
            let aura = Spawn::new(f.id("aura")).owner(actor);
            f.sim.edit().spawn(&aura).unwrap();
            actors.push(actor);
        } else {
            f.teleport(actors[round % 40], coordinate(), coordinate());
        }
        noticed += f.count("cue");
        f.forget().sim.step();
        assert_eq!(f.marks(), "", "round {round}");
    }
    assert!(noticed > 500, "{noticed}");
}
