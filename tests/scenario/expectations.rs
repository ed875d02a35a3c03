//! That each kind of expectation can hold, and can fail with what was expected and what was found.

use hecs_gas::Time;

use crate::support::{assert_passes, load};

const BLOWS: &str = r#"timeline: [(1, Damage("bob", 10, "ann", "Damage.Fire.Magic")), (2, Damage("bob", 15)), (3, Heal("bob", 5))],"#;

#[track_caller]
fn only_failure(fields: &str) -> (usize, String, String) {
    let outcome = load(fields).run();
    let [failure] = outcome.failures() else {
        panic!("{fields} gave: {outcome}");
    };
    (
        failure.line(),
        failure.expected().into(),
        failure.actual().into(),
    )
}

#[test]
fn a_value_that_differs_fails_with_its_line() {
    for (expression, expected, actual) in [
        ("ann.health", "99.999", "100"),
        ("ann.health", "About(98, 1.9)", "100"),
        ("ann.health", "Between(1, 99)", "100"),
        ("ann.health", "AtLeast(101)", "100"),
        ("1 / 3", "AtMost(0.3)", "0.333333"),
        ("alive(ann)", "false", "true"),
        ("bob.position", "(2, 0.01)", "(2, 0)"),
        ("bob", "\"ann\"", "bob"),
        ("bob", "None", "bob"),
        ("bob.owner", "\"ann\"", "none"),
    ] {
        let fields = format!("timeline: [\n(1, {{\"{expression}\": {expected}}})]");
        assert_eq!(only_failure(&fields), (3, expected.into(), actual.into()));
    }
}

#[test]
fn ranges_include_their_ends() {
    assert_passes(
        r#"timeline: [(0, {"0.8": About(0.7, 0.1), "1": Between(1, 2), "2": AtMost(2), "3": AtLeast(3), "1 / 3": 0.3333})]"#,
    );
}

#[test]
fn events_are_counted_summed_and_ordered() {
    assert_passes(&format!(
        r#"{BLOWS} events: [
            Count(Hit, 3), Count(Hit(kind: "damage"), 2), Count(Hit(actor: "knight"), AtLeast(3)),
            Count(Hit(since: 1, until: 2), 1), Count(Hit(attacker: None), 2), Count(Hit(tags: []), 2),
            Count(Hit(tags: "damage.fire"), 1), Never(Hit(tags: ["Damage.Fire", "Damage.Cold"])),
            Sum(Hit(kind: "damage"), "dealt", 25),
            Each(Hit(kind: "damage"), [(t: 1, dealt: 10), (t: 2, dealt: 15)]),
            InOrder([Spawned(actor: "bob"), Hit(dealt: 10), Hit(kind: "heal")]),
        ]"#
    ));
}

#[test]
fn events_that_differ_fail_with_what_happened() {
    #[rustfmt::skip]
    let table = [
        ("Count(Hit, 2)", "2", "3 (at 1, 2, 3 s)"),
        ("Count(Died, 1)", "1", "0"),
        ("Never(Hit(kind: \"heal\"))", "0", "1 (at 3 s)"),
        ("Sum(Hit(until: 3), \"dealt\", 26)", "26", "25 (at 1, 2 s)"),
        ("Each(Hit, [(dealt: 10), (dealt: 16), ()])", "(dealt: 16)", "(t: 2, dealt: 15): bob is hit for 15"),
        ("Each(Hit, [(), ()])", "no more events", "(t: 3): bob is healed for 5"),
        ("Each(Hit, [(), (), (), (dealt: 1)])", "(dealt: 1)", "no more events"),
        ("InOrder([Hit(dealt: 5), Hit(dealt: 10)])", "Hit(dealt: 10)", "none"),
        ("InOrder([Hit(dealt: 15), Hit(dealt: 10)])", "Hit(dealt: 10)", "none; the next of its kind was (t: 3, dealt: 5): bob is healed for 5"),
    ];
    for (check, expected, actual) in table {
        let fields = format!("{BLOWS}\nevents: [{check}]");
        assert_eq!(only_failure(&fields), (3, expected.into(), actual.into()));
    }
}

#[test]
fn a_fault_fails_unless_an_expectation_names_it() {
    let timeline = r#"timeline: [(0, Grant("ann", "divide"), Activate("ann", "divide"))],"#;
    let (_, expected, actual) = only_failure(timeline);
    assert_eq!(expected, "no fault");
    assert!(actual.contains("ability `divide`"), "{actual}");
    only_failure(&format!(
        r#"{timeline} events: Never(Fault(reason: "loop"))"#
    ));
    assert_passes(&format!(
        r#"{timeline} events: Count(Fault(reason: "not_finite", message: "divide"), 1)"#
    ));
}

#[test]
fn the_last_team_left_wins_at_once_and_otherwise_it_is_a_draw() {
    let ending = |timeline: &str| {
        let outcome = load(&format!(
            "stop: LastTeam, length: 9, timeline: [{timeline}]"
        ))
        .run();
        (
            outcome.winner().map(str::to_owned),
            outcome.time().as_secs(),
        )
    };
    assert_eq!(
        ending(r#"(2, Damage("bob", 100))"#),
        (Some("red".into()), 2.0)
    );
    assert_eq!(
        ending(r#"(2, Damage("bob", 100), Damage("ann", 100))"#),
        (None, 2.0)
    );
    assert_eq!(ending(""), (None, 9.0));
    let relief = r#"(2, Damage("bob", 100)), (3, Spawn("cat", (actor: "knight", team: "blue"))), (4, Despawn("ann"))"#;
    assert_eq!(ending(relief), (Some("blue".into()), 4.0));
}

#[test]
fn a_wrong_winner_fails_and_so_does_what_the_fight_never_reached() {
    let fight = r#"stop: LastTeam, length: 9, timeline: [(2, Damage("bob", 100))"#;
    let failure = only_failure(&format!("{fight}],\nwinner: \"blue\""));
    assert_eq!(failure, (3, "\"blue\"".into(), "red".into()));
    let failure = only_failure(&format!("{fight},\n(5, {{\"ann.health\": 100}})]"));
    assert_eq!(
        failure,
        (3, "100".into(), "the fight was over at 2.000 s".into())
    );
}

#[test]
fn a_scenario_lasts_until_the_last_time_written() {
    let length = |fields| load(fields).length();
    assert_eq!(length("timeline: [(1.5,)]"), Time::from_secs(1.5));
    assert_eq!(length("events: Count(Hit(t: 2), 1)"), Time::from_secs(2.0));
    assert_eq!(length("events: Never(Hit(until: 3))"), Time::from_secs(3.0));
}

#[test]
fn every_case_is_run_from_the_start_with_what_the_file_shares() {
    let scenario = load(
        r#"timeline: [(0, Damage("bob", 40))],
        cases: {
            "bare": (timeline: [(0, {"bob.health": 60})]),
            "wrong": (timeline: [(0, {"bob.health": 20})]),
            "armored": (cast: {"bob": (attributes: {"armor": 100})}, timeline: [(0, {"bob.health": 80, "distance(ann, bob)": 2})]),
        }"#,
    );
    assert_eq!(scenario.cases().len(), 3);
    assert_eq!(
        scenario.run().to_string(),
        "a.scenario.ron:5: `bob.health` at 0.000 s, in \"wrong\"\n  expected: 20\n    actual: 60"
    );
}

#[test]
fn invariants_are_checked_on_request_and_need_the_test_kit() {
    let fields = format!("{BLOWS} invariants: true, events: Count(Hit, 3)");
    if cfg!(feature = "testkit") {
        assert_passes(&fields);
    } else {
        let error = crate::support::try_load(&fields).unwrap_err().to_string();
        assert!(error.contains("needs the `testkit` feature"), "{error}");
    }
}
