//! Leaps, falls, root motion and barriers, on flat ground.

use crate::fight::*;

#[test]
fn a_leap_follows_its_arc_and_lands_on_time_at_any_rate() {
    let text = ability(r#"Leap(2, 1, "point(6, 0, 0)"), Cue("A")"#, "");
    at_every_rate(&text, |f| {
        f.cast("it").run_to(0.5);
        assert_near(f.my_place(), [3.0, 0.0, 2.0]);
        assert!(f.holds("self.airborne") && !f.view().can_move(f.me));
        f.run_to(2.0);
        assert_near(f.my_place(), [6.0, 0.0, 0.0]);
        assert!(!f.holds("self.airborne"));
        let is_at_8 = |kind: &EventKind| matches!(kind, EventKind::Landed { speed, .. } if (speed - 8.0).abs() < 1e-3);
        assert!(f.events().iter().any(|event| is_at_8(&event.kind)));
        assert_eq!(
            [f.times("LeftGround"), f.times("Landed"), f.times("cue A")],
            [[0.0], [1.0], [1.0]]
        );
    });
}

#[test]
fn a_curve_gives_the_height() {
    let curve = r#"curves: { "hover": { 0: 0, 0.25: 1, 0.75: 1, 1: 0 } },"#;
    let text = format!(
        "{curve} {}",
        ability(r#"Leap(height: 3, seconds: 2, curve: "hover")"#, "")
    );
    at_every_rate(&text, |f| {
        for (time, height) in [(0.5, 3.0), (1.5, 3.0), (2.5, 0.0)] {
            if time == 0.5 {
                f.cast("it");
            }
            assert_near(f.run_to(time).my_place(), [0.0, 0.0, height]);
        }
        assert_eq!(f.times("Landed"), [2.0]);
    });
}

#[test]
fn a_leap_along_a_curve_lands_as_fast_as_the_curve_comes_down() {
    // The first comes down 3 in half a second. The second meets the ground at 1.5 s, on its way to -3.
    for (keys, expected) in [
        ("0.75: 1, 1: 0", 6.0),
        ("0.5: 1, 1: -1", 6.0),
        ("0.25: 1, 1: 0", 2.0),
    ] {
        let leap = ability(r#"Leap(height: 3, seconds: 2, curve: "c")"#, "");
        at_every_rate(
            &format!(r#"curves: {{ "c": {{ 0: 0, {keys} }} }}, {leap}"#),
            |f| {
                let landed = f.cast("it").run_to(3.0).event("Landed").kind;
                assert!(
                    matches!(landed, EventKind::Landed { speed, .. } if (speed - expected).abs() < 0.01),
                    "{keys}: {landed:?}"
                );
            },
        );
    }
}

#[test]
fn a_knock_up_holds_a_walk_and_content_hears_how_hard_it_lands() {
    let mut f = Fight::new(
        r#"effects: {
            "up": (duration: 5, on_apply: Leap(2, 1), triggers: (on: Landed, steps: Damage("event.magnitude", "self"))),
        }"#,
    );
    let me = f.me;
    f.sim.edit().move_to(me, [5.0, 0.0, 0.0], 0.0).unwrap();
    f.apply("up").run_to(0.9);
    assert_eq!(f.my_place().x, 0.0);
    f.run_to(3.0);
    assert_near(f.my_place(), [5.0, 0.0, 0.0]);
    // It comes down at 4 × height ÷ seconds.
    assert!((f.health(me) - 92.0).abs() < 1e-3, "{}", f.health(me));
}

#[test]
fn a_jump_can_be_steered_and_a_cancelled_one_still_lands() {
    let mut f = Fight::new(&ability(
        r#"Race([Leap(height: 1, seconds: 1, steering: 0.5), Wait(0.2)])"#,
        "",
    ));
    f.sim.combat.steer(f.me, [0.0, 1.0, 0.0]);
    f.cast("it").run_to(1.0);
    assert_near(f.my_place(), [0.0, 2.5, 0.0]);
    assert_eq!(f.run_to(1.5).times("Landed"), [1.0]);
}

#[test]
fn a_leap_clears_a_body_and_never_lands_on_one() {
    let mut f = Fight::new(&ability(r#"Leap(5, 1, "point(4, 0, 0)")"#, ""));
    f.foe(2.0, 0.0);
    f.foe(4.0, 0.0);
    f.cast("it").run_to(2.0);
    assert_eq!((f.my_place().z, f.count("Landed")), (0.0, 1));
    assert!(f.my_place().x > 2.9);
}

#[test]
fn one_who_dies_in_the_air_lies_on_the_ground() {
    let mut f = Fight::new(&ability("Leap(2, 1)", ""));
    f.cast("it").run_to(0.5);
    f.damage(f.me, 1000.0);
    assert_near(f.my_place(), [0.0; 3]);
    assert!(!f.view().is_airborne(f.me));
}

#[test]
fn a_dash_is_level_unless_asked_and_says_what_it_drops() {
    let dash = |more: &str| {
        ability(
            &format!(r#"Dash(distance: 5, seconds: 0.5, direction: "point(3, 0, 4)"{more})"#),
            "",
        )
    };
    let warnings = |text: &str| {
        load(text)
            .warnings()
            .iter()
            .filter(|it| it.to_string().contains("stays horizontal"))
            .count()
    };
    assert_eq!(
        [warnings(&dash("")), warnings(&dash(", level: true"))],
        [1, 0]
    );
    assert_near(
        Fight::new(&dash("")).cast("it").run_to(0.5).my_place(),
        [5.0, 0.0, 0.0],
    );

    let mut f = Fight::new(&dash(", level: false"));
    assert_near(f.cast("it").run_to(0.5).my_place(), [3.0, 0.0, 4.0]);
    assert_near(f.run_to(2.0).my_place(), [3.0, 0.0, 0.0]);
    // From 4 up, at 12 times its height of 2.
    let fell_for = f.times("Landed")[0] - 0.5;
    assert!(
        (fell_for - (8.0f64 / 24.0).sqrt()).abs() < 0.005,
        "{fell_for}"
    );
}

#[test]
fn root_motion_covers_its_whole_way_at_the_montages_rate() {
    for rate in [1.0, 2.0] {
        let montage = r#"montages: { "lunge": (length: 1, root_motion: [(0.5, -1), (1, 3, 2)]) },"#;
        let steps = format!(r#"Montage(play: "lunge", rate: {rate})"#);
        at_every_rate(&format!("{montage} {}", ability(&steps, "")), |f| {
            f.cast("it");
            if rate == 1.0 {
                assert_near(f.run_to(0.5).my_place(), [-1.0, 0.0, 0.0]);
            }
            assert_near(f.run_to(1.0 / rate).my_place(), [3.0, 2.0, 0.0]);
            assert_near(f.run_to(2.0).my_place(), [3.0, 2.0, 0.0]);
            assert!(!f.holds("self.moving"));
        });
    }
    assert_rejected(
        r#"montages: { "m": (length: 1, root_motion: [(0.5, 1), (0.4, 2)]) }"#,
        "later than the one before",
    );
}

const WALLS: &str = r#"
    zones: {
        "ice": (lifetime: 3, barrier: (width: 6, height: 4, thickness: 0.5, ahead: 2)),
        "shield": (follows_owner: true, barrier: (width: 3, height: 4, thickness: 0.2, ahead: 1, blocks: Shots)),
    },
    abilities: {
        "ice": (steps: Spawn("ice")),
        "shield": (steps: Spawn("shield")),
        "blast": (steps: Radial(amount: 10, radius: 8)),
        "vault": (steps: Leap(4, 1, "point(2, 0, 0)")),
    }"#;

#[test]
fn a_spawned_wall_stops_blasts_and_is_walked_round_until_it_goes() {
    let mut f = Fight::new(WALLS);
    let (me, foe) = (f.me, f.foe(6.0, 0.0));
    f.cast("ice").cast("blast");
    assert_eq!(f.health(foe), 100.0);
    f.sim.edit().move_to(me, [4.0, 0.0, 0.0], 0.0).unwrap();
    assert!(f.run_to(0.7).my_place().y.abs() > 2.0);
    assert_near(f.run_to(3.5).my_place(), [4.0, 0.0, 0.0]);
    f.teleport(me, 0.0, 0.0).cast("blast");
    assert_eq!(f.health(foe), 90.0);
}

#[test]
fn a_carried_barrier_stops_shots_and_not_walkers() {
    let mut f = Fight::new(WALLS);
    let foe = f.foe(6.0, 0.0);
    f.cast("shield");
    f.sim.combat.steer(f.me, [1.0, 0.0, 0.0]);
    assert_near(f.run_to(0.6).my_place(), [3.0, 0.0, 0.0]);
    f.cast("blast");
    assert_eq!(f.health(foe), 100.0);
}

#[test]
fn whoever_stands_on_a_wall_falls_when_it_goes() {
    let mut f = Fight::new(WALLS);
    let me = f.me;
    f.cast("ice")
        .teleport(me, -2.0, 0.0)
        .cast("vault")
        .run_to(2.9);
    assert!(f.my_place().z > 2.5, "{}", f.my_place());
    assert_eq!((f.run_to(4.0).my_place().z, f.count("Landed")), (0.0, 2));
}

#[test]
fn a_leap_and_a_wall_go_through_a_save() {
    let mut f = Fight::new(WALLS);
    let me = f.me;
    f.cast("ice")
        .teleport(me, -2.0, 0.0)
        .cast("vault")
        .run_to(0.3);
    let mut loaded = Simulation::new(f.sim.content().clone(), open_ground().build().unwrap());
    loaded.load(&f.sim.save()).unwrap();
    for _ in 0..240 {
        f.sim.step();
        loaded.step();
        assert_eq!(loaded.checksum(), f.sim.checksum());
    }
}
