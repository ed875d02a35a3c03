//! Scenarios with a member at the far end of a link.

use hecs_gas::scenario::{Outcome, OverrideError, Scenario};
use hecs_gas::{Registry, Sources};

use crate::support::{GAME, millis};

fn scenario(body: &str) -> Scenario {
    let text = format!(
        r#"(version: 1, content: "game.ron", arena: (size: (40, 40)), cast: {{"hero": (), "orc": (at: (5, 0))}}, {body})"#
    );
    let sources = Sources::new()
        .with("game.ron", GAME)
        .with("a.scenario.ron", text);
    Scenario::from_sources(&sources, "a.scenario.ron", &Registry::new()).unwrap()
}

fn play(body: &str, lag: u64, loss: f64) -> Outcome {
    scenario(body)
        .with_player("hero", millis(lag), loss)
        .unwrap()
        .run()
}

fn causes(outcome: &Outcome) -> Vec<&str> {
    let causes = outcome.online().unwrap().causes.iter();
    causes.map(|correction| &correction.cause[..]).collect()
}

#[test]
fn timely_input_takes_effect_when_the_timeline_says() {
    let body = r#"
        timeline: [
            (0, {"hero.speed": 5}, Steer("hero", (0, 1)), Tap("hero", "sprint"), {"hero.speed": 7.5}),
            (0.999, {"hero.speed": 7.5}),
            (1, {"hero.speed": 5, "hero.y": About(7.5, 0.01)}),
        ],
        length: 2,
        events: [Each(AbilityActivated, [(t: 0)])],
    "#;
    for lag in [0, 100, 300, 1500] {
        let outcome = play(body, lag, 0.0);
        assert!(outcome.passed(), "at {lag} ms: {outcome}");
        assert_eq!(causes(&outcome), [""; 0], "at {lag} ms");
        let online = outcome.online().unwrap();
        assert!((1_000.0..10_000.0).contains(&online.down_bytes_per_second));
        assert!((3_000.0..8_000.0).contains(&online.up_bytes_per_second));
    }
}

#[test]
fn expectations_allow_for_input_between_steps_and_no_more() {
    let body = |ends: f64| {
        format!(
            r#"timeline: [(0.004, Press("hero", "sprint"), {{"hero.speed": 7.5}}), ({ends}, {{"hero.speed": 5}})],
            events: [Each(EffectRemoved, [(t: {ends})])], length: {ends}"#
        )
    };
    let outcome = play(&body(1.004), 100, 0.0);
    assert!(outcome.passed(), "{outcome}");
    let outcome = play(&body(0.98), 100, 0.0);
    assert_eq!(outcome.failures().len(), 2, "{outcome}");
    assert_eq!(outcome.failures()[0].actual(), "7.5");
}

#[test]
fn the_servers_own_rows_keep_their_times_and_their_order() {
    let body = r#"
        timeline: [
            (0, Aim("hero", "orc"), Apply("hero", "stun"), Tap("hero", "fire")),
            (0.705, Damage("orc", 10), {"orc.health": 990}),
        ],
        events: [Each(Hit, [(t: About(0.705, 0.0001))]), Count(AbilityRefused, 1)],
    "#;
    let outcome = play(body, 100, 0.0);
    assert!(outcome.passed(), "{outcome}");
    assert_eq!(causes(&outcome), [""; 0]);
}

#[test]
fn taps_at_one_instant_each_count() {
    let body = r#"
        timeline: [(0.5, Tap("hero", "vow"), Tap("hero", "vow"), Press("hero", "vow"), Press("hero", "vow"))],
        length: 1,
        events: [Count(AbilityActivated, 1), Count(AbilityRefused, 3)],
    "#;
    let outcome = play(body, 100, 0.0);
    assert!(outcome.passed(), "{outcome}");
}

#[test]
fn a_player_can_aim_at_another_member() {
    let body = r#"
        timeline: [(0, Teleport("orc", (0, 5)), Aim("hero", "orc"), Tap("hero", "fire"))],
        events: [Count(Hit(actor: "orc"), 1)],
    "#;
    let outcome = play(body, 200, 0.0);
    assert!(outcome.passed(), "{outcome}");
}

#[test]
fn interference_is_named_even_at_the_very_end() {
    let outcome = play(
        r#"timeline: [(0.5, Apply("hero", "slow"))], length: 0.55"#,
        300,
        0.0,
    );
    assert_eq!(outcome.online().unwrap().corrections, 1);
    assert!(causes(&outcome)[0].contains('`'), "{:?}", causes(&outcome));
}

#[test]
fn loss_loses_no_press_and_repeats_with_the_seed() {
    let body = r#"
        timeline: [(0.5, Tap("hero", "bolt")), (1, Tap("hero", "bolt")), (1.5, Tap("hero", "bolt"))],
        length: 3,
        events: [Each(AbilityActivated, [(t: 0.5), (t: 1), (t: 1.5)])],
    "#;
    let [first, second] = [(); 2].map(|()| play(body, 200, 0.3));
    assert!(first.passed(), "{first}");
    assert_eq!(first.checksum(), second.checksum());
    assert_eq!(causes(&first), causes(&second));
}

#[test]
fn what_cannot_be_played_says_why() {
    let outcome = play("length: 1", 100, 1.0);
    assert_eq!(
        outcome.failures()[0].actual(),
        "the client has heard nothing from the server for too long"
    );
    let refusal = |body, name, lag, loss| {
        scenario(body)
            .with_player(name, millis(lag), loss)
            .unwrap_err()
    };
    assert!(
        refusal("length: 1", "hreo", 0, 0.0)
            .to_string()
            .contains("`hero`")
    );
    assert_eq!(
        refusal("length: 1", "hero", 1501, 0.0),
        OverrideError::Network
    );
    assert_eq!(
        refusal("length: 1", "hero", 0, f64::NAN),
        OverrideError::Network
    );
    let rewinds = "timeline: [(0, Snapshot), (1, Restore)]";
    assert_eq!(refusal(rewinds, "hero", 0, 0.0), OverrideError::Restores(1));
}
