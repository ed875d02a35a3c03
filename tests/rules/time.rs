//! The clock: rounding, deadlines, the order of one instant, and `advance`.

use std::time::Duration;

use crate::fight::*;

#[test]
fn durations_round_to_the_nearest_millisecond() {
    assert_marks(
        r#"Wait(0.1004), Cue("A"), Wait("attack / 15"), Cue("B")"#,
        "A@0.1, B@0.767",
    );
}

#[test]
fn a_one_second_timer_fires_on_the_last_step_of_the_second() {
    at_every_rate(&ability(r#"Wait(1), Cue("A")"#, ""), |f| {
        let rate = (1.0 / f.sim.combat.step_length().as_secs()).round() as u32;
        f.cast("it");
        (1..rate).for_each(|_| f.sim.step());
        assert_eq!(f.marks(), "");
        f.sim.step();
        assert_eq!(f.marks(), "A@1");
    });
}

#[test]
fn one_instant_ends_then_opens_then_ticks_then_wakes_then_takes_input() {
    let text = r#"
        montages: { "m": (length: 2, notifies: [(at: 1, name: "n")], windows: [(name: "w", from: 1)]) },
        abilities: { "wake": (steps: [Wait(1), Cue("A")]), "play": (steps: [Montage("m")]), "key": (input: "fire") },
        effects: { "tick": (duration: 1, period: 1, damage: 1), "ward": (duration: 1, grants: ["B"]) }"#;
    at_every_rate(text, |f| {
        f.grant("key");
        f.cast("wake")
            .cast("play")
            .apply("tick")
            .apply("ward")
            .run_to(1.0)
            .press("fire")
            .run_to(1.5);
        assert_eq!(
            f.log("-B|open|hit|cue|notify|activated key"),
            "-B@1, open w@1, hit 1@1, cue A@1, notify n@1, activated key@1"
        );
    });
}

#[test]
fn what_ends_at_an_instant_no_longer_counts_for_a_period_then() {
    let text = r#"effects: { "tick": (duration: 2, period: 1, damage: "1 + armor", modifiers: [Add("armor", 4)]),
        "buff": (duration: 1, modifiers: [Add("armor", 10)]) }"#;
    at_every_rate(text, |f| {
        assert_eq!(
            f.apply("tick").apply("buff").run_to(3.0).log("hit"),
            "hit 5@1, hit 1@2"
        )
    });
}

#[test]
fn ties_go_by_order_of_scheduling() {
    let steps =
        r#"Parallel([[Wait(0.5), Wait(0.5), Cue("A")], [Wait(1), Cue("B")], [Wait(1), Cue("C")]])"#;
    assert_marks(steps, "B@1, C@1, A@1");
}

#[test]
fn input_takes_effect_at_the_time_it_was_given() {
    at_every_rate(&ability(r#"Wait(0.25), Cue("A")"#, ""), |f| {
        f.grant("it");
        f.run_to(1.0).press("fire").run_to(2.0);
        assert_eq!(f.log("activated|cue"), "activated it@1, cue A@1.25");
    });
}

#[test]
fn advance_keeps_the_remainder_and_drops_what_is_past_its_cap() {
    let mut f = Fight::of(
        Combat::builder(load("")).rate(10).catch_up(3),
        open_ground(),
    );
    let steps =
        [50, 75, 175, 10_050, 50].map(|millis| f.sim.advance(Duration::from_millis(millis)));
    assert_eq!(steps, [0, 1, 2, 3, 1]);
    assert_eq!(
        (f.sim.combat.now().as_secs(), f.sim.combat.overstep()),
        (0.7, 0.0)
    );
    f.sim.advance(Duration::from_millis(25));
    assert_close(f.sim.combat.overstep(), 0.25);
    assert_eq!(f.sim.advance(Duration::MAX), 3);
}

#[test]
fn a_step_of_no_length_takes_input_and_the_longest_one_returns() {
    let mut f = Fight::new(&ability(r#"Cue("A"), Wait(1000), Cue("B")"#, ""));
    f.grant("it");
    f.press("fire").sim.step_by(Time::ZERO);
    assert_eq!(f.marks(), "A@0");
    f.sim.step_by(Time::MAX);
    f.sim.step();
    assert_eq!(f.marks(), "A@0, B@1000");
}
