//! Dashes: what stops them, what replaces them, and where that leaves the body.

use crate::fight::*;
use hecs_gas::arena::ArenaBuilder;

#[test]
fn a_dash_covers_its_distance_in_its_time() {
    at_every_rate(
        &ability(
            r#"Wait(0.11), Dash(4, 0.25), Cue(tag: "A", magnitude: "round(self.x * 100)")"#,
            "",
        ),
        |f| {
            assert_eq!(f.cast("it").run_to(1.0).marks(), "A=400@0.36");
            assert_near(f.place(f.me), [4.0, 0.0, 0.0]);
        },
    );
}

#[test]
fn a_dash_stops_at_walls_and_at_actors_unless_it_goes_through_them() {
    for (through, x) in [(false, 2.0), (true, 6.0)] {
        let text = ability(
            &format!("Dash(distance: 10, seconds: 0.5, through_actors: {through})"),
            "",
        );
        let mut f = Fight::within(&text, open_ground().wall([7.0, -9.0], [7.0, 9.0], 1.0));
        f.foe(3.0, 0.0);
        assert_eq!(f.cast("it").run_to(1.0).times("ended"), [0.5]);
        assert!((f.place(f.me).x - x).abs() < 0.02, "{}", f.place(f.me));
    }
}

#[test]
fn a_dash_may_push_somebody_else() {
    let mut f = Fight::new(&ability(
        r#"Target(Radius(5)), Dash(distance: 3, seconds: 0.5, direction: "direction(self, target)", who: "target")"#,
        "",
    ));
    let foe = f.foe(0.0, 2.0);
    assert_near(f.cast("it").run_to(1.0).place(foe), [0.0, 5.0, 0.0]);
}

fn at_rates_within(text: &str, arena: impl Fn() -> ArenaBuilder, test: impl Fn(&mut Fight)) {
    for rate in [1, 20, 60, 144] {
        println!("at {rate} steps a second");
        test(&mut Fight::of(
            Combat::builder(load(text)).rate(rate),
            arena(),
        ));
    }
}

/// Its face is 2.5 along +X, so a dummy touches it after 2.
fn square_wall() -> ArenaBuilder {
    open_ground().wall([3.0, -9.0], [3.0, 9.0], 1.0)
}

/// At 45 degrees. A dummy that goes along +X touches it after 2.
fn slanted_wall() -> ArenaBuilder {
    let x = 2.0 + std::f32::consts::SQRT_2;
    open_ground().wall([x - 9.0, -9.0], [x + 9.0, 9.0], 1.0)
}

#[test]
fn a_dash_that_is_cut_short_leaves_the_body_where_it_was_at_that_time() {
    at_every_rate(&ability("Race([Dash(10, 1), Wait(0.255)])", ""), |f| {
        assert_near(f.cast("it").run_to(2.0).my_place(), [2.55, 0.0, 0.0]);
    });
}

#[test]
fn a_dash_whose_actor_dies_leaves_the_corpse_where_it_fell() {
    let steps = r#"Parallel([Dash(10, 1), [Wait(0.255), Damage(100, "self")]])"#;
    at_every_rate(&ability(steps, ""), |f| {
        assert_near(f.cast("it").run_to(2.0).my_place(), [2.55, 0.0, 0.0]);
    });
}

#[test]
fn a_dash_slides_along_a_slanted_wall_and_can_be_cut_short_on_it() {
    for (wait, place) in [(9.0, [6.0, 4.0, 0.0]), (0.23, [2.15, 0.15, 0.0])] {
        let text = ability(&format!("Race([Dash(10, 1), Wait({wait})])"), "");
        at_rates_within(&text, slanted_wall, |f| {
            assert_near(f.cast("it").run_to(2.0).my_place(), place);
        });
    }
}

#[test]
fn a_dash_goes_on_from_where_a_teleport_puts_it() {
    let steps = r#"Parallel([Dash(10, 1), [Wait(0.255), Teleport("point(0, 5, 0)")]])"#;
    at_every_rate(&ability(steps, ""), |f| {
        assert_near(f.cast("it").run_to(2.0).my_place(), [7.45, 5.0, 0.0]);
    });
}

#[test]
fn steering_takes_over_only_when_the_last_of_two_dashes_ends() {
    let dash = r#"Dash(1, 0.255, "point(1, 0, 0)")"#;
    at_every_rate(&ability(&format!("{dash}, {dash}"), ""), |f| {
        f.sim.combat.steer(f.me, [0.0, 1.0, 0.0]);
        assert_near(f.cast("it").run_to(1.0).my_place(), [2.0, 2.45, 0.0]);
    });
}

#[test]
fn on_blocked_ends_a_dash_where_and_when_it_first_touches() {
    let text = ability(
        r#"Dash(distance: 9, seconds: 1, on_blocked: [Cue("A"), Wait(1)]), Cue("B")"#,
        "",
    );
    for wall in [square_wall, slanted_wall] {
        at_rates_within(&text, wall, |f| {
            assert_eq!(f.cast("it").run_to(2.0).marks(), "A@0.223, B@1.223");
            assert_near(f.place(f.me), [2.0, 0.0, 0.0]);
        });
    }
}

#[test]
fn on_blocked_does_not_run_in_the_open_or_along_a_wall_or_away_from_one() {
    let steps = r#"Dash(2, 0), Dash(distance: 3, seconds: 0.4, direction: "point(0, 1, 0)", on_blocked: Cue("A")),
        Dash(distance: 3, seconds: 0.4, direction: "point(-1, 0.3, 0)", on_blocked: Cue("A")), Cue("B")"#;
    at_rates_within(&ability(steps, ""), square_wall, |f| {
        assert_eq!(f.cast("it").run_to(2.0).marks(), "B@0.8");
    });
}

#[test]
fn a_body_blocks_a_dash_too_even_one_that_takes_no_time() {
    for (seconds, marks) in [(0, "A@0"), (1, "A@0.2")] {
        let steps = format!(r#"Dash(distance: 10, seconds: {seconds}, on_blocked: Cue("A"))"#);
        at_every_rate(&ability(&steps, ""), |f| {
            f.foe(3.0, 0.0);
            assert_eq!(f.cast("it").run_to(2.0).marks(), marks);
            assert_near(f.place(f.me), [2.0, 0.0, 0.0]);
        });
    }
}

const KNOCK: &str = r#"effects: {
    "knock": (duration: 1, on_apply: [Dash(2, 0.4, "point(0, 1, 0)"), Cue("C")]),
    "late_knock": (duration: 1, on_apply: [Wait(0.11), Apply("knock")]),
}"#;

#[test]
fn a_dash_that_another_replaces_ends_its_run_or_runs_on_interrupt() {
    for (more, log) in [
        ("", "ended it Interrupted@0.11, cue C@0.51"),
        (
            r#"on_interrupt: Cue("A")"#,
            "cue A@0.11, cue B@0.11, ended it Completed@0.11, cue C@0.51",
        ),
    ] {
        let steps = format!(r#"Dash(distance: 10, seconds: 1, {more}), Cue("B")"#);
        at_every_rate(&ability(&steps, KNOCK), |f| {
            f.cast("it").apply("late_knock").run_to(2.0);
            assert_eq!(f.log("cue|ended"), log);
            assert_near(f.place(f.me), [1.1, 2.0, 0.0]);
        });
    }
}

#[test]
fn a_second_knockback_ends_the_steps_of_the_first_and_leaves_its_effect() {
    at_every_rate(KNOCK, |f| {
        f.apply("knock").apply("late_knock").run_to(2.0);
        assert_eq!(
            f.log("cue|removed knock"),
            "cue C@0.51, removed knock Expired@1, removed knock Expired@1.11"
        );
        assert_near(f.place(f.me), [0.0, 2.55, 0.0]);
    });
}

#[test]
fn a_run_does_not_interrupt_itself() {
    assert_marks(
        r#"Parallel([[Dash(9, 1), Cue("A")], [Wait(0.2), Dash(1, 0.1), Cue("B")]])"#,
        "A@0.2, B@0.3",
    );
}

#[test]
fn a_dash_that_starts_again_whenever_it_is_blocked_cannot_stop_the_clock() {
    let text = r#"effects: { "ram": (duration: 1, on_apply: Dash(distance: 10, seconds: 1, on_blocked: [
        Cue("A"), If("time < 0.25", Apply("ram")),
    ])) }"#;
    at_rates_within(text, square_wall, |f| {
        assert_eq!(f.apply("ram").run_to(1.0).count("cue"), 51);
    });
}

const TURNER: &str = r#"actors: { "turner": (extends: "dummy", turn_rate: 90) }"#;

#[test]
fn a_turn_takes_its_usual_time_whenever_a_dash_begins_or_ends() {
    for dash in [
        "Dash(20, 5)",
        "Dash(1, 0.255)",
        r#"[Wait(0.255), Dash(20, 5, "point(1, 0, 0)")]"#,
        "Repeat(9, Dash(1, 0.133))",
    ] {
        let turn = r#"[Turn("point(0, 1000000, 0)"), Cue("A")]"#;
        let text = ability(&format!("Parallel([{dash}, {turn}])"), TURNER);
        at_every_rate(&text, |f| {
            f.me = f.spawn("turner", "red", 0.0, 5.0);
            assert_eq!(f.cast("it").run_to(2.0).marks(), "A@1", "{dash}");
        });
    }
}

#[test]
fn a_turn_does_not_bend_a_dash() {
    let steps = r#"Parallel([Dash(8, 2), [Turn("point(0, 1000000, 0)"), Turn("point(-1000000, 0, 0)"), Cue("A")]])"#;
    at_every_rate(&ability(steps, TURNER), |f| {
        f.me = f.spawn("turner", "red", 0.0, 5.0);
        assert_eq!(f.cast("it").run_to(3.0).marks(), "A@2");
        assert_near(f.my_place(), [8.0, 5.0, 0.0]);
    });
}

#[test]
fn a_blocked_dash_can_target_what_it_ran_into() {
    let steps = r#"Dash(distance: 10, seconds: 0.5, target_blocker: true, on_blocked: [
        Damage(10), Cue(tag: "A", magnitude: "round(10 * targets.x)"),
    ])"#;
    for rate in [1, 30, 60, 144] {
        let combat = || Combat::builder(load(&ability(steps, ""))).rate(rate);
        let mut f = Fight::of(combat(), open_ground());
        // It brushes past the first, and clips the second.
        let foes = [(4.0, -1.01), (4.8, 0.6)].map(|(x, y)| f.foe(x, y));
        f.cast("it").run_to(1.0);
        assert_eq!(foes.map(|foe| f.health(foe)), [100.0, 90.0]);

        let mut f = Fight::of(combat(), open_ground().wall([7.0, -9.0], [7.0, 9.0], 1.0));
        assert_eq!(f.cast("it").run_to(1.0).log("hit|cue"), "cue A=65@0.3");
    }
    let slides = ability("Dash(distance: 1, seconds: 1, target_blocker: true)", "");
    assert_rejected(&slides, "needs `on_blocked`");
}
