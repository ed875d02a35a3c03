//! Speed hides nothing: what a path touches counts, at any step rate.

use crate::fight::*;
use hecs_gas::arena::ArenaBuilder;

const TRAP: &str = r#"on_enter: [Cue("A"), Damage(25)], on_leave: Cue("B")"#;

fn with_trap(steps: &str, fields: &str) -> String {
    ability(steps, &format!(r#"zones: {{ "trap": ({fields}) }}"#))
}

/// The marks without their times, which may differ by a step.
fn order(f: &mut Fight) -> String {
    f.marks().chars().filter(char::is_ascii_uppercase).collect()
}

#[test]
fn a_dash_meets_a_zone_of_any_shape_once_and_goes_on() {
    for area in [
        "Radius(0.05)",
        "Box(length: 0.01, width: 4)",
        r#"Ray(range: 4, from: "self - point(0, 2, 0)", toward: "self")"#,
        "Sweep(range: 0.1, radius: 0.05)",
        r#"Cone(range: 2, half_angle: 2, toward: "self + point(0, 1, 0)", from: "self - point(0, 1, 0)")"#,
    ] {
        let text = with_trap("Dash(60, 0.2)", &format!("area: {area}, {TRAP}"));
        at_every_rate(&text, |f| {
            f.spawn("trap", "blue", 17.3, 0.0);
            assert_eq!(order(f.cast("it").run_to(1.0)), "AB", "{area}");
            assert_eq!((f.health(f.me), f.times("ended")), (75.0, vec![0.2]));
            assert_near(f.my_place(), [60.0, 0.0, 0.0]);
        });
    }
}

#[test]
fn a_zone_beside_the_path_or_that_does_not_want_the_body_is_passed_by() {
    let text = with_trap(
        "Dash(60, 0.2)",
        &format!("area: Radius(radius: 0.3, teams: Hostile), {TRAP}"),
    );
    at_every_rate(&text, |f| {
        f.spawn("trap", "blue", 17.3, 0.81);
        f.spawn("trap", "red", 27.3, 0.0);
        assert_eq!(f.cast("it").run_to(1.0).marks(), "");
        f.teleport(f.me, 0.0, 0.02);
        assert_eq!(order(f.cast("it").run_to(2.0)), "AB");
    });
}

#[test]
fn walking_steering_and_the_games_own_moves_meet_zones_too() {
    let moves: [fn(&mut Fight); 3] = [
        |f| f.sim.edit().move_to(f.me, [90.0, 0.0, 0.0], 0.0).unwrap(),
        |f| f.sim.combat.steer(f.me, Vec3::X),
        |f| {
            while f.my_place().x < 50.0 {
                let stride = 90.0 * f.sim.combat.step_length().as_secs() as f32;
                let to = f.my_place() + Vec3::X * stride;
                f.sim.scene.set_pose(f.me, to);
                f.sim.step();
            }
        },
    ];
    for start in moves {
        at_every_rate(
            &with_trap("", &format!("area: Radius(0.05), {TRAP}")),
            |f| {
                f.spawn("trap", "blue", 17.25, 0.0);
                start(f.set("speed", 90.0));
                assert_eq!(order(f.run_to(1.0)), "AB");
            },
        );
    }
}

#[test]
fn a_walk_that_meets_a_zone_arrives_when_it_would_have() {
    let steps = r#"MoveTo("point(45, 0, 0)"), Cue("C")"#;
    at_every_rate(
        &with_trap(steps, &format!("area: Radius(0.05), {TRAP}")),
        |f| {
            f.spawn("trap", "blue", 44.2, 0.0);
            assert_eq!(
                f.set("speed", 90.0).cast("it").run_to(1.0).times("cue C"),
                [0.5]
            );
            assert_eq!(f.health(f.me), 75.0);
        },
    );
}

#[test]
fn a_walk_meets_what_is_round_a_corner_and_not_what_is_across_it() {
    let text = with_trap(
        r#"MoveTo("point(0, 4, 0)")"#,
        &format!("area: Radius(0.1), {TRAP}"),
    );
    let arena = || -> ArenaBuilder { open_ground().wall([-99.0, 2.0], [3.0, 2.0], 0.2) };
    for (x, y, expected) in [(3.6, 2.0, "AB"), (0.0, 2.5, "")] {
        let mut f = Fight::of(Combat::builder(load(&text)).rate(10), arena());
        f.spawn("trap", "blue", x, y);
        assert_eq!(
            order(f.set("speed", 500.0).cast("it").run_to(1.0)),
            expected
        );
    }
}

#[test]
fn a_teleport_has_no_path() {
    let steps = r#"Dash(20, 0), Wait(0.25), Teleport("point(0, 0, 0)")"#;
    at_every_rate(
        &with_trap(steps, &format!("area: Radius(2), {TRAP}")),
        |f| {
            f.spawn("trap", "blue", 10.0, 0.0);
            assert_eq!(f.cast("it").run_to(1.0).marks(), "");
        },
    );
}

#[test]
fn a_dash_that_ends_in_a_zone_meets_it_however_soon_it_is_gone_again() {
    for away in [
        r#"Teleport("point(0, 9, 0)")"#,
        "Dash(30, 0.05)",
        "Dash(30, 0)",
    ] {
        let steps = format!("Dash(20, 0.012), {away}");
        at_every_rate(
            &with_trap(&steps, &format!("area: Radius(0.3), {TRAP}")),
            |f| {
                f.spawn("trap", "blue", 20.0, 0.0);
                assert_eq!(order(f.cast("it").run_to(1.0)), "AB", "{away}");
            },
        );
    }
}

#[test]
fn mines_go_off_in_the_order_of_the_path_with_the_body_on_them() {
    let mine = r#"area: Radius(0.1), on_enter: [Radial(amount: 50, radius: 0.2), Despawn("self")]"#;
    at_every_rate(&with_trap("Dash(90, 0.09)", mine), |f| {
        let mines = [15.0, 13.0, 11.0].map(|x| f.spawn("trap", "blue", x, 0.0));
        f.cast("it").run_to(1.0);
        assert_eq!(f.whom("despawned"), [mines[2], mines[1]]);
        assert!((12.4..12.43).contains(&f.my_place().x), "{}", f.my_place());
    });
}

#[test]
fn only_a_zone_that_is_there_at_the_time_is_met() {
    for (born, lifetime, expected) in [(0.001, 0.03, "AB"), (0.001, 0.01, ""), (0.03, 1.0, "")] {
        let spawn = format!(r#"[Wait({born}), Spawn("trap", "point(20, 0, 0)")]"#);
        let steps = format!("Parallel([Dash(99, 0.099), {spawn}])");
        let trap =
            format!("area: Radius(radius: 0.3, include_self: true), lifetime: {lifetime}, {TRAP}");
        at_every_rate(&with_trap(&steps, &trap), |f| {
            assert_eq!(
                order(f.cast("it").run_to(0.9)),
                expected,
                "{born} {lifetime}"
            );
        });
    }
}

#[test]
fn an_aura_meets_whoever_it_is_carried_past() {
    for area in [
        "Radius(1), follows_owner: true",
        r#"Radius(radius: 1, from: "source")"#,
    ] {
        let text = with_trap(
            r#"Spawn("trap"), Dash(60, 0.2)"#,
            &format!("area: {area}, {TRAP}"),
        );
        at_every_rate(&text, |f| {
            let [near, far] = [1.4, -1.6].map(|y| f.foe(17.3, y));
            f.cast("it").run_to(1.0);
            assert_eq!(
                [near, far].map(|foe| f.health(foe)),
                [75.0, 100.0],
                "{area}"
            );
        });
    }
}

#[test]
fn an_aura_meets_a_body_that_dashes_the_other_way() {
    let text = format!(
        r#"abilities: {{ "it": (steps: [Spawn("trap"), Dash(60, 0.2)]), "back": (steps: Dash(60, 0.2, "point(-1, 0, 0)")) }},
        zones: {{ "trap": (area: Radius(1), follows_owner: true, {TRAP}) }}"#
    );
    for is_bearer_older in [true, false] {
        at_every_rate(&text, |f| {
            let mut pair = [f.friend(0.0, 5.0), f.foe(0.0, 9.0)];
            pair.rotate_left(usize::from(!is_bearer_older));
            f.me = pair[0];
            f.teleport(pair[0], 0.0, 20.0)
                .teleport(pair[1], 37.0, 21.3)
                .cast("it");
            f.me = pair[1];
            assert_eq!(f.cast("back").run_to(1.0).health(pair[1]), 75.0);
        });
    }
}

const BOLTS: &str = r#"
    projectiles: {
        "bolt": (speed: 20, radius: 0.1, teams: Hostile, on_hit: Damage(10)),
        "mine": (speed: 0, teams: Hostile, pierce: 9, on_hit: Damage(10)),
    },
    zones: { "net": (area: Radius(radius: 1, finds: Projectiles), follows_owner: true, on_enter: Despawn("targets")) }"#;

fn shoot(f: &mut Fight, from: [f32; 3], direction: Vec3) {
    let bolt = Spawn::new(f.id("bolt")).team(f.id("blue"));
    f.sim
        .edit()
        .spawn(&bolt.at(Pose::at(from).facing(direction)))
        .unwrap();
}

#[test]
fn a_dash_meets_the_projectiles_on_its_path_whenever_it_starts() {
    for wait in [0.0, 0.003] {
        at_every_rate(
            &ability(&format!("Wait({wait}), Dash(60, 0.2)"), BOLTS),
            |f| {
                f.spawn("mine", "blue", 1.3, 0.0);
                f.spawn("mine", "red", 7.3, 0.0);
                shoot(f, [12.0, 0.0, 0.0], -Vec3::X);
                // This one crosses the path as the body passes, and the next long after.
                shoot(f, [17.3, -20.0 * (wait + 17.3 / 300.0), 0.0], Vec3::Y);
                shoot(f, [27.3, -5.0, 0.0], Vec3::Y);
                f.cast("it").run_to(1.0);
                assert_eq!(f.health(f.me), 70.0, "after {wait}");
                assert_eq!(f.count("despawned bolt Impact"), 2);
                assert_near(f.my_place(), [60.0, 0.0, 0.0]);
            },
        );
    }
}

#[test]
fn a_net_catches_the_projectile_that_it_is_carried_over() {
    at_every_rate(&ability(r#"Spawn("net"), Dash(60, 0.2)"#, BOLTS), |f| {
        f.spawn("mine", "blue", 17.3, 0.8);
        f.spawn("mine", "blue", 27.3, 0.0);
        assert_eq!(f.cast("it").run_to(1.0).all("mine"), []);
        assert_eq!(f.health(f.me), 100.0);
    });
}

#[test]
fn a_zone_that_a_projectile_carries_meets_whoever_it_passes() {
    let text = format!(
        r#"projectiles: {{ "orb": (speed: 300) }},
        zones: {{ "trap": (area: Radius(1), follows_owner: true, {TRAP}) }}"#
    );
    at_every_rate(&text, |f| {
        let orb = f.spawn("orb", "blue", -17.3, 1.4);
        let trap = Spawn::new(f.id("trap")).owner(orb);
        f.sim.edit().spawn(&trap).unwrap();
        f.run_to(0.2);
        assert_eq!(f.health(f.me), 75.0);
    });
}

#[test]
fn a_beam_meets_whoever_it_is_swung_across() {
    for area in [
        "Ray(20)",
        "Box(length: 20, width: 0.1)",
        "Cone(range: 20, half_angle: 0.5)",
    ] {
        for (turn_rate, health) in [("turn_rate: 3000", 75.0), ("", 100.0)] {
            let more = format!(
                r#"actors: {{ "turret": (extends: "dummy", {turn_rate}) }},
                zones: {{ "trap": (area: {area}, follows_owner: true, {TRAP}) }}"#
            );
            let steps = r#"Spawn("trap"), Turn("self + point(-1, 1, 0)")"#;
            at_every_rate(&ability(steps, &more), |f| {
                f.me = f.spawn("turret", "red", 0.0, 30.0);
                let foes = [(12.0, 38.0), (12.0, 22.0), (0.0, 51.0)].map(|(x, y)| f.foe(x, y));
                f.cast("it").run_to(1.0);
                assert_eq!(
                    foes.map(|foe| f.health(foe)),
                    [health, 100.0, 100.0],
                    "{area}"
                );
            });
        }
    }
}

#[test]
fn a_runner_that_breaks_into_a_dash_skips_nothing() {
    let text = with_trap(
        "Wait(0.001), Dash(20, 0.1)",
        &format!("area: Radius(0.05), {TRAP}"),
    );
    at_every_rate(&text, |f| {
        f.spawn("trap", "blue", 1.0, 0.0);
        f.set("speed", 300.0);
        f.sim.combat.steer(f.me, Vec3::X);
        assert_eq!(order(f.cast("it").run_to(0.2)), "AB");
    });
}

#[test]
fn a_zigzag_meets_exactly_the_traps_and_mines_that_its_path_touches() {
    let corners = [
        (0.0, 0.0),
        (30.0, 0.0),
        (30.0, 17.0),
        (-5.0, 29.0),
        (-25.0, 8.0),
    ];
    let corners = corners.map(|(x, y)| Vec3::new(x, y, 0.0));
    let legs = corners.windows(2).zip([0.031, 0.4, 0.007, 0.11]);
    let dashes = legs.map(|(leg, seconds)| {
        let way = leg[1] - leg[0];
        format!(
            r#"Dash({}, {seconds}, "point({}, {}, 0)")"#,
            way.length(),
            way.x,
            way.y
        )
    });
    let text = ability(
        &dashes.collect::<Vec<_>>().join(", "),
        r#"zones: { "trap": (area: Radius(0.2), on_enter: Despawn("self")) },
        projectiles: { "mine": (speed: 0, radius: 0.2) }"#,
    );
    let distance_to_path = |point: Vec3| {
        let to_leg = |leg: &[Vec3]| {
            let way = leg[1] - leg[0];
            let along = ((point - leg[0]).dot(way) / way.length_squared()).clamp(0.0, 1.0);
            point.distance(leg[0] + way * along)
        };
        corners.windows(2).map(to_leg).fold(f32::MAX, f32::min)
    };
    at_every_rate(&text, |f| {
        let mut seed = 11_u32;
        let mut unit = move || {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (seed >> 8) as f32 / (1 << 24) as f32
        };
        let mut hazards = Vec::new();
        for index in 0..200 {
            let on_path = corners[index % 4].lerp(corners[index % 4 + 1], unit());
            let point = on_path + Vec3::new(unit() - 0.5, unit() - 0.5, 0.0) * 3.0;
            let hazard = f.spawn(["trap", "mine"][index / 100], "blue", point.x, point.y);
            // The two radii add up to 0.7.
            hazards.push((hazard, distance_to_path(point) - 0.7));
        }
        let met = f.cast("it").run_to(1.0).whom("despawned");
        assert!(met.len() > 60);
        for (hazard, gap) in hazards {
            assert!(
                gap.abs() < 0.005 || met.contains(&hazard) == (gap < 0.0),
                "{hazard:?} at {gap}"
            );
        }
    });
}
