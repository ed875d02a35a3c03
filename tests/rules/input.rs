//! What activates an ability: input in each mode, grants, events and tags.

use crate::fight::*;

fn each_rate(fields: &str, test: impl Fn(&mut Fight)) {
    at_every_rate(&format!(r#"abilities: {{ "it": ({fields}) }}"#), |f| {
        f.grant("it");
        test(f);
    });
}

const RUNS: &str = "activated|ended";

#[test]
fn a_held_ability_ends_at_the_release() {
    each_rate(r#"input: "fire", mode: WhileHeld, steps: [Forever]"#, |f| {
        assert_eq!(
            f.press("fire")
                .run_to(1.5)
                .release("fire")
                .run_to(3.0)
                .log(RUNS),
            "activated it@0, ended it Released@1.5"
        );
    });
}

#[test]
fn a_held_ability_fires_again_as_soon_as_it_may() {
    each_rate(
        r#"input: "fire", mode: WhileHeld, cooldown: 0.3, cost: { "mana": 30 }"#,
        |f| {
            f.press("fire")
                .run_to(2.0)
                .set("mana", 100.0)
                .run_to(2.4)
                .release("fire")
                .run_to(4.0);
            assert_eq!(f.times("activated"), [0.0, 0.3, 0.6, 2.0, 2.3]);
            assert_eq!(f.count("refused"), 0);
        },
    );
}

#[test]
fn a_toggle_goes_on_and_off() {
    each_rate(r#"input: "fire", mode: Toggle, steps: [Forever]"#, |f| {
        f.tap("fire")
            .run_to(1.0)
            .tap("fire")
            .run_to(2.0)
            .tap("fire")
            .run_to(3.0);
        assert_eq!(
            f.log(RUNS),
            "activated it@0, ended it Released@1, activated it@2"
        );
    });
}

#[test]
fn a_buffered_press_counts_once_and_only_within_its_window() {
    for (pressed, starts) in [(0.8, &[0.0, 1.0][..]), (0.75, &[0.0]), (0.5, &[0.0])] {
        for busy in ["steps: [Wait(1)]", "cooldown: 1"] {
            each_rate(&format!(r#"input: "fire", buffer: 0.25, {busy}"#), |f| {
                assert_eq!(
                    f.tap("fire")
                        .run_to(pressed)
                        .tap("fire")
                        .run_to(4.0)
                        .times("activated"),
                    starts
                );
            });
        }
    }
}

#[test]
fn a_press_goes_to_a_waiting_ability_before_the_gate() {
    each_rate(
        r#"input: "fire", instancing: PerExecution, steps: [WaitPress, Cue("A")]"#,
        |f| {
            assert_eq!(
                f.tap("fire")
                    .run_to(1.0)
                    .tap("fire")
                    .run_to(2.0)
                    .log("activated|cue"),
                "activated it@0, cue A@1"
            );
        },
    );
}

#[test]
fn a_release_tells_how_long_the_input_was_held() {
    each_rate(
        r#"input: "fire", steps: [Wait(0.5), WaitRelease, Cue(tag: "A", magnitude: "held")]"#,
        |f| {
            f.press("fire")
                .run_to(1.25)
                .release("fire")
                .run_to(2.0)
                .press("fire")
                .run_to(2.25)
                .release("fire");
            assert_eq!(f.run_to(3.0).marks(), "A=1.25@1.25, A=0.25@2.5");
        },
    );
}

#[test]
fn a_whole_input_state_presses_only_what_changed() {
    each_rate(r#"input: "fire", steps: [WaitRelease]"#, |f| {
        let mut state = InputState::default();
        for (second, is_held) in [true, true, false, false, true].into_iter().enumerate() {
            state.held.set(f.id("fire"), is_held);
            f.sim.combat.set_input(f.me, state);
            f.run_to(second as f64 + 1.0);
        }
        assert_eq!(
            f.log("activated|ended|refused"),
            "activated it@0, ended it Completed@2, activated it@4"
        );
    });
}

#[test]
fn an_ability_may_start_when_granted_or_when_a_tag_is_added() {
    each_rate(r#"on: [Granted, TagAdded("Attack")]"#, |f| {
        assert_eq!(
            f.run_to(1.0)
                .tag("Attack.Heavy")
                .run_to(2.0)
                .tag("Attack")
                .times("activated"),
            [0.0, 1.0]
        );
    });
}

#[test]
fn an_ability_may_run_while_a_tag_is_present() {
    let mut f = Fight::new(r#"abilities: { "it": (on: [WhileTag("A")], steps: [Forever]) }"#);
    f.tag("A").grant("it");
    f.run_to(1.0).untag("A").run_to(2.0).tag("A");
    assert_eq!(
        f.log(RUNS),
        "activated it@0, ended it Released@1, activated it@2"
    );
}

#[test]
fn an_event_reaches_its_ancestors_once_each_and_never_its_descendants() {
    let mut f = Fight::new(
        r#"abilities: {
        "any": (on: ["Hit", "Hit.Crit"], steps: [Cue("A")]), "crit": (on: ["Hit.Crit"], steps: [Cue("B")]),
        "wait": (steps: [Loop([WaitFor("Hit"), Cue("C")])]) }"#,
    );
    f.grant("any");
    f.grant("crit");
    f.cast("wait")
        .run_to(1.0)
        .send("Hit.Crit")
        .run_to(2.0)
        .send("Hit");
    assert_eq!(
        [f.times("cue A"), f.times("cue B"), f.times("cue C")],
        [vec![1.0, 2.0], vec![1.0], vec![1.0, 2.0]]
    );
}

#[test]
fn a_waiting_loop_hears_every_event_of_one_instant() {
    let mut f = Fight::new(
        r#"abilities: { "it": (steps: [Loop([WaitFor("Ping"), Cue("A")])]),
        "volley": (steps: [Send("Ping"), Send("Ping")]) }"#,
    );
    assert_eq!(f.cast("it").send("Ping").send("Ping").count("cue"), 2);
    assert_eq!(f.cast("volley").count("cue"), 4);
}

#[test]
fn an_event_carries_its_payload() {
    let mut f = Fight::new(
        r#"abilities: { "it": (on: ["Hit"], steps: [Wait(1),
        If("tagged(Hit.Crit) and instigator_had(A) and not target_had(A) and event.instigator == self",
            [Damage("event.magnitude", "event.target"), Damage(1, "event.targets")])]) }"#,
    );
    let (me, foe, other) = (f.me, f.foe(3.0, 0.0), f.foe(6.0, 0.0));
    f.tag("A").grant("it");
    let targets = TargetData::from_iter([Target::Actor(other)]);
    let event = GameplayEvent::new(f.id("Hit.Crit"))
        .instigator(me)
        .target(foe)
        .magnitude(7.0)
        .targets(targets.clone());
    f.sim.edit().send(me, event).unwrap();
    f.untag("A").run_to(2.0);
    assert_eq!((f.health(foe), f.health(other)), (93.0, 99.0));
    let EventKind::Gameplay(sent) = f.event("event Hit").kind else {
        unreachable!()
    };
    assert_eq!(
        (sent.instigator_tags(), &sent.targets),
        (&[f.id("A")][..], &targets)
    );
}
