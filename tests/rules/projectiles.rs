//! Flight, impact, piercing, homing and bouncing.

use crate::fight::*;

fn shot(fields: &str) -> String {
    ability(
        r#"Spawn("bolt")"#,
        &format!(r#"projectiles: {{ "bolt": ({fields}) }}"#),
    )
}

fn flight(f: &Fight) -> (Vec3, Vec3) {
    let bolt = f.sim.world.get::<&Projectile>(f.all("bolt")[0]).unwrap();
    (bolt.position(), bolt.velocity())
}

#[test]
fn a_projectile_flies_level_until_its_lifetime_ends() {
    at_every_rate(
        &shot(
            r#"speed: 8, lifetime: 1.5, on_expire: [Cue(tag: "A", magnitude: "length(self)")], on_end: [Cue("B")]"#,
        ),
        |f| {
            assert_near(flight(f.cast("it").run_to(1.0)).0, [8.0, 0.0, 0.0]);
            assert_eq!(f.run_to(2.0).log("despawned"), "despawned bolt Expired@1.5");
            let EventKind::Cue { magnitude, .. } = f.event("cue A").kind else {
                unreachable!()
            };
            assert!(
                (magnitude - 12.0).abs() < 0.005,
                "it expired {magnitude} along"
            );
            assert_eq!(f.times("cue"), [1.5, 1.5]);
        },
    );
}

#[test]
fn gravity_makes_an_exact_arc() {
    at_every_rate(&shot("speed: 8, gravity: 9.8"), |f| {
        let (position, velocity) = flight(f.cast("it").run_to(1.0));
        assert_near(position, [8.0, 0.0, -4.9]);
        assert_near(velocity, [8.0, 0.0, -9.8]);
    });
}

#[test]
fn gravity_follows_the_up_axis() {
    let mut f = Fight::within(&shot("speed: 8, gravity: 9.8"), open_ground().up(Up::Y));
    assert_near(flight(f.cast("it").run_to(1.0)).0, [8.0, -4.9, 0.0]);
}

#[test]
fn a_projectile_keeps_under_its_maximum_speed() {
    let mut f = Fight::new(&shot("speed: 8, gravity: 9.8, max_speed: 10"));
    assert!((flight(f.cast("it").run_to(3.0)).1.length() - 10.0).abs() < 1e-3);
}

#[test]
fn a_fast_shot_hits_the_same_point_at_any_rate() {
    let content = load(
        &(shot("speed: 300, on_hit: [Damage(1)]")
            + r#", actors: { "post": (radius: 0.4, height: 2) }"#),
    );
    for rate in [10, 60, 240] {
        let mut f = Fight::of(Combat::builder(content.clone()).rate(rate), open_ground());
        f.spawn("post", "blue", 23.0, 0.0);
        assert_eq!(f.cast("it").run_to(1.0).count("hit"), 1);
        let impact = f.event("impact");
        let EventKind::Impact { point, .. } = impact.kind else {
            unreachable!()
        };
        assert_near(point, [22.6, 0.0, 0.0]);
        assert!((impact.time.as_secs() - 22.6 / 300.0).abs() <= 0.001);
    }
}

#[test]
fn a_piercing_shot_hits_each_once_in_order_of_impact() {
    at_every_rate(
        &shot("speed: 10, pierce: 2, teams: Hostile, on_hit: [Damage(1)]"),
        |f| {
            let foes = [8.0, 2.0, 6.0, 10.0].map(|x| f.foe(x, 0.0));
            f.friend(4.0, 0.0);
            assert_eq!(
                f.cast("it").run_to(2.0).whom("hit"),
                [foes[1], foes[2], foes[0]]
            );
            assert_eq!(
                f.log("hit|despawned"),
                "hit 1@0.15, hit 1@0.55, hit 1@0.75, despawned bolt Impact@0.75"
            );
        },
    );
}

#[test]
fn a_wall_stops_a_shot() {
    let text = shot(r#"speed: 10, on_hit: [Damage(1)], on_wall: [Cue("A")]"#);
    let mut f = Fight::within(&text, open_ground().wall([4.0, -5.0], [4.0, 5.0], 1.0));
    f.foe(6.0, 0.0);
    assert_eq!(
        f.cast("it").run_to(2.0).log("impact|hit|cue|despawned"),
        "impact wall@0.35, cue A@0.35, despawned bolt Impact@0.35"
    );
}

#[test]
fn a_bounce_loses_speed_to_friction_and_bounciness() {
    let text = shot("speed: 5, bounce: (friction: 0.2, bounciness: 0.6)").replace(
        r#"Spawn("bolt")"#,
        r#"Spawn(what: "bolt", toward: "point(3, 0, -4)")"#,
    );
    let mut f = Fight::within(&text, open_ground().floor(-4.0));
    let (position, velocity) = flight(f.cast("it").run_to(2.0));
    assert_near(velocity, [2.4, 0.0, 2.4]);
    assert_near(position, [5.4, 0.0, -1.6]);
}

#[test]
fn a_homing_shot_turns_to_its_target() {
    let text = ability(
        r#"Target(Radius(20)), Spawn(what: "bolt", target: "target", toward: "point(1, 0, 0)")"#,
        r#"projectiles: { "bolt": (speed: 10, max_speed: 10, homing: 360, on_hit: [Damage(1)]) }"#,
    );
    at_every_rate(&text, |f| {
        let foe = f.foe(0.0, 10.0);
        assert_eq!(f.cast("it").run_to(3.0).whom("hit"), [foe]);
    });
}

#[test]
fn a_shot_keeps_its_snapshot_and_credit_after_its_owner_is_gone() {
    let mut f = Fight::new(&shot(
        r#"speed: 10, on_hit: [Damage("snapshot(source.attack)"), Damage("source.attack")]"#,
    ));
    f.foe(10.5, 0.0);
    f.cast("it").set("attack", 20.0);
    f.sim.world.despawn(f.me).unwrap();
    assert_eq!(f.run_to(2.0).log("hit"), "hit 10@1, hit 20@1");
    let EventKind::Hit(hit) = f.event("hit").kind else {
        unreachable!()
    };
    assert_eq!((hit.attacker, hit.ability), (Some(f.me), Some(f.id("it"))));
}

#[test]
fn a_shot_fired_inside_a_step_flies_from_then() {
    let text = ability(
        r#"Wait(0.123), Spawn("bolt")"#,
        r#"projectiles: { "bolt": (speed: 10, radius: 0.5, on_hit: [Damage(1)]) }"#,
    );
    at_every_rate(&text, |f| {
        f.foe(6.0, 0.0);
        assert_eq!(f.cast("it").run_to(1.0).log("hit"), "hit 1@0.623");
    });
}

#[test]
fn a_shot_that_starts_inside_a_body_hits_it_at_once() {
    let mut f = Fight::new(&shot("speed: 10, on_hit: [Damage(1)]"));
    f.spawn("bolt", "blue", 0.2, 0.0);
    assert_eq!(f.run_to(1.0).log("hit"), "hit 1@0");
}

#[test]
fn a_shot_flies_on_through_whoever_an_earlier_one_has_killed() {
    at_every_rate(&shot("speed: 100, on_hit: [Damage(100)]"), |f| {
        let foes = [f.foe(3.0, 0.0), f.foe(6.0, 0.0)];
        assert_eq!(f.cast("it").cast("it").run_to(1.0).whom("died"), foes);
    });
}

#[test]
fn a_shot_does_not_hit_past_its_lifetime() {
    at_every_rate(
        &shot("speed: 10, lifetime: 0.249, on_hit: [Damage(1)]"),
        |f| {
            f.foe(3.0, 0.0);
            assert_eq!(
                f.cast("it").run_to(1.0).log("hit|despawned"),
                "despawned bolt Expired@0.249"
            );
        },
    );
}

#[test]
fn bounces_are_limited_and_hit_nobody_twice() {
    let text = shot(
        "speed: 10, pierce: 9, bounce: (limit: 2, bounciness: 1, friction: 0), on_hit: [Damage(1)]",
    );
    let walls = open_ground()
        .block([6.0, 0.0], [2.0, 9.0])
        .block([-6.0, 0.0], [2.0, 9.0]);
    let mut f = Fight::within(&text, walls);
    f.foe(3.0, 0.0);
    assert_eq!(
        f.cast("it").run_to(5.0).log("hit|impact wall|despawned"),
        "hit 1@0.25, impact wall@0.5, impact wall@1.5, impact wall@2.5, despawned bolt Impact@2.5"
    );
}

#[test]
fn a_grenade_comes_to_rest_on_the_floor() {
    let mut f = Fight::within(
        &shot("speed: 3, gravity: 9.8, radius: 0.1, bounce: ()"),
        open_ground().floor(-1.0),
    );
    let (position, velocity) = flight(f.cast("it").run_to(5.0));
    assert!(
        velocity == Vec3::ZERO && (position.z + 0.9).abs() < 0.01,
        "{position} {velocity}"
    );
}

#[test]
fn an_actor_can_shake_off_the_missiles_that_are_after_it() {
    let mut f = Fight::new(
        r#"projectiles: { "missile": (speed: 2, lifetime: 9, always_arrives: true, on_hit: Damage(1)) },
        abilities: { "volley": (steps: [Target(Radius(20)), ForEach("targets", Spawn(what: "missile", target: "target"))]) },
        effects: { "blink": (duration: 1, on_apply: [
            Target(Everyone(finds: Projectiles)),
            ForEach("targets", If("target.homing_on == self", Despawn("target"))),
        ]) }"#,
    );
    let [nimble, slow] = [f.foe(5.0, 3.0), f.foe(5.0, -3.0)];
    f.cast("volley").run_to(0.5);
    let blink = f.view().spec(f.id("blink"), nimble);
    f.sim.edit().apply_spec(nimble, &blink).unwrap();
    assert_eq!(f.run_to(5.0).whom("hit"), [slow]);
}
