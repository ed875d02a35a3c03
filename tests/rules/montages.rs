//! Sections, rates, notifies and windows.

use crate::fight::*;

const TIMELINE: &str = "notify|open|close|over";

fn playing(montage: &str, more: &str) -> String {
    ability(
        &format!(r#"Montage(play: "m", {more})"#),
        &format!(r#"montages: {{ "m": ({montage}) }}"#),
    )
}

#[test]
fn the_rate_scales_the_whole_timeline() {
    at_every_rate(
        &playing(
            r#"length: 1.2, rate: 1.5, notifies: [(at: 0.6, name: "n")]"#,
            "",
        ),
        |f| {
            assert_eq!(
                f.cast("it").run_to(1.0).log("notify|over|ended"),
                "notify n@0.4, over m@0.8, ended it Completed@0.8"
            );
        },
    );
}

#[test]
fn a_rate_that_is_an_attribute_is_followed_even_through_zero() {
    at_every_rate(
        &playing(
            r#"length: 2, rate: "power / 100", notifies: [(at: 1, name: "n")]"#,
            "",
        ),
        |f| {
            f.cast("it")
                .run_to(0.5)
                .set("power", 0.0)
                .run_to(1.5)
                .set("power", 200.0)
                .run_to(3.0);
            assert_eq!(f.log(TIMELINE), "notify n@1.75, over m@2.25");
        },
    );
}

#[test]
fn a_step_over_a_whole_window_misses_nothing() {
    let mut f = Fight::new(&playing(
        r#"length: 1, notifies: [(at: 0.3, name: "n")], windows: [(name: "w", from: 0.32, to: 0.36)]"#,
        r#"on: { "w": [Target(Radius(2)), Damage(1)] }, after: { "w": [Cue("A")] }"#,
    ));
    f.foe(1.5, 0.0);
    f.cast("it").run_to(0.25).sim.step_by(Time::from_secs(0.5));
    assert_eq!(
        f.log("notify|open|close|hit|cue"),
        "notify n@0.3, open w@0.32, hit 1@0.32, close w@0.36, cue A@0.36"
    );
}

#[test]
fn a_new_montage_interrupts_the_old() {
    let text = r#"abilities: { "it": (steps: [Montage(play: "m", after: { "w": [Cue("A")] })]), "flinch": (steps: [Montage("other")]) },
        montages: { "other": (length: 1),
            "m": (length: 1, notifies: [(at: 0.6, name: "fire")], windows: [(name: "w", from: 0.1, to: 0.8, tags: ["B"])]) }"#;
    at_every_rate(text, |f| {
        assert!(f.cast("it").run_to(0.4).holds("has(B)"));
        assert!(!f.cast("flinch").holds("has(B)"));
        assert_eq!(
            f.run_to(2.0).log(TIMELINE),
            "open w@0.1, close w interrupted@0.4, over m interrupted@0.4, over other@1.4"
        );
        assert_eq!(f.log("ended it|cue"), "ended it Interrupted@0.4");
    });
}

#[test]
fn an_ability_may_go_on_after_an_interruption() {
    let mut f = Fight::new(
        r#"montages: { "m": (length: 1) },
        abilities: { "it": (steps: [Montage(play: "m", on_interrupt: [Cue("A")]), Cue("B")]), "flinch": (steps: [Montage("m")]) }"#,
    );
    assert_eq!(
        f.cast("it").run_to(0.5).cast("flinch").run_to(2.0).marks(),
        "A@0.5, B@0.5"
    );
}

#[test]
fn sections_link_loop_and_jump() {
    let sections = r#"sections: [(name: "in", length: 0.5, next: "loop"),
        (name: "loop", length: 1, next: "loop", notifies: [(at: 0.25, name: "n")]), (name: "out", length: 0.5)]"#;
    for (step, end) in [
        ("NextSection", "section out@2.5, over m@3"),
        ("JumpTo", "section out@1.75, over m@2.25"),
    ] {
        at_every_rate(
            &playing(
                sections,
                &format!(r#"on: {{ "n": [If("time > 1", [{step}("out")])] }}"#),
            ),
            |f| {
                assert_eq!(
                    f.cast("it").run_to(5.0).log("section|over"),
                    format!("section in@0, section loop@0.5, section loop@1.5, {end}")
                );
            },
        );
    }
    let mut f = Fight::new(&playing(sections, r#"section: "out", rate: 2"#));
    assert_eq!(
        f.cast("it").run_to(1.0).log("section|over"),
        "section out@0, over m@0.25"
    );
}

#[test]
fn windows_close_then_open_then_notifies_fire() {
    let montage = r#"length: 1, notifies: [(at: 0, name: "first"), (at: 0.5, name: "n"), (at: 1, name: "last")],
        windows: [(name: "b", from: 0.5), (name: "a", to: 0.5)]"#;
    at_every_rate(&playing(montage, ""), |f| {
        assert_eq!(
            f.cast("it").run_to(2.0).log(TIMELINE),
            "open a@0, notify first@0, close a@0.5, open b@0.5, notify n@0.5, close b@1, notify last@1, over m@1"
        );
    });
}

#[test]
fn notifies_and_windows_send_events_and_hold_effects_and_cues() {
    let montage = r#"length: 1, notifies: [(at: 0.1, event: "Ping", cue: "A")],
        windows: [(from: 0.2, to: 0.6, effects: ["e"], cues: ["B"], open_event: "C", close_event: "D")]"#;
    let mut f = Fight::new(&(playing(montage, "") + r#", effects: { "e": (duration: Infinite) }"#));
    f.cast("it").run_to(1.0);
    assert_eq!(f.log("event"), "event Ping@0.1, event C@0.2, event D@0.6");
    assert_eq!(f.log("cue|play|stop"), "cue A@0.1, play B@0.2, stop B@0.6");
    assert_eq!(
        f.log("applied|removed"),
        "applied e@0.2, removed e Released@0.6"
    );
}

#[test]
fn despawning_in_a_window_closes_it_once_and_stops_its_hits() {
    let mut f = Fight::new(&playing(
        r#"length: 1, windows: [(name: "w", from: 0.2, to: 0.6)]"#,
        r#"on: { "w": [Loop([Target(Radius(2)), Damage(1), Wait(0.15)])] }"#,
    ));
    f.foe(1.5, 0.0);
    f.cast("it").run_to(0.4);
    f.sim.world.despawn(f.me).unwrap();
    assert_eq!(
        f.run_to(1.0).log("hit|close"),
        "hit 1@0.2, hit 1@0.35, close w interrupted@0.4"
    );
}

#[test]
fn the_steps_of_a_window_stop_when_it_closes() {
    let text = playing(
        r#"length: 1, windows: [(name: "w", from: 0.2, to: 0.6)]"#,
        r#"on: { "w": [Loop([Cue("A"), Wait(0.2)])] }"#,
    );
    at_every_rate(&text, |f| {
        assert_eq!(f.cast("it").run_to(2.0).marks(), "A@0.2, A@0.4")
    });
}
