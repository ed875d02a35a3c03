//! Composites, decorators and services.

use hecs_gas::{EventKind, Time};

use crate::support::Fight;

#[test]
fn each_leaf_of_a_sequence_is_entered_and_finished_once() {
    let (mut fight, agent) = Fight::tree(
        r#"[Wait(name: "a", seconds: 0.033), Succeed(name: "b"), Wait(name: "c", seconds: 0.083), Forever]"#,
    );
    fight.run(1.0);
    assert_eq!(
        fight.trace(agent),
        ["0 a", "33 a ok", "33 b", "33 b ok", "33 c", "116 c ok"]
    );
}

#[test]
fn a_sequence_stops_at_a_failure_and_a_selector_at_a_success() {
    let (mut fight, agent) = Fight::tree(
        r#"[Select([
            [Wait(1), Invert(Succeed(name: "a")), If(when: "key.flag", then: Succeed(name: "never"))],
            If("not key.flag", Wait(name: "b", seconds: 1)),
            Succeed(name: "nor this"),
        ]), Forever]"#,
    );
    fight.run(3.0);
    assert_eq!(
        fight.trace(agent),
        ["1000 a", "1000 a ok", "1000 b", "2000 b ok"]
    );
}

#[test]
fn timers_give_the_same_timeline_at_any_step_rate() {
    let timeline = |rate| {
        let mut fight = Fight::at_rate(
            &Fight::agent_with(
                r#"Sequence(services: [SetKey(key: "count", to: "key.count + 1", every: 0.13, deviation: 0.05)], steps: [
                    Repeat(3, Wait(name: "a", seconds: "random(0.01, 0.2)")),
                    ForceSuccess(TimeLimit(0.25, Activate(name: "b", ability: "attack"))),
                    Until(name: "c", when: "key.count % 5 == 0"),
                ])"#,
            ),
            rate,
        );
        let agent = fight.spawn("agent", [0.0, 0.0]);
        fight.run(5.0);
        fight.trace(agent)
    };
    assert!(timeline(60).len() > 30);
    for rate in [1, 30, 144] {
        assert_eq!(timeline(rate), timeline(60), "at {rate} steps a second");
    }
}

#[test]
fn random_branches_are_drawn_by_weight() {
    let (mut fight, agent) = Fight::tree(
        r#"[Repeat(9000, Random([(4, Succeed(name: "weak")), (3, Succeed(name: "strong")), (2, Succeed(name: "special"))])), Forever]"#,
    );
    fight.run(0.1);
    for (name, expected) in [("weak", 4000), ("strong", 3000), ("special", 2000)] {
        let count = fight.entries(agent, name).len();
        assert!(
            count.abs_diff(expected) < 150,
            "{name} was drawn {count} times"
        );
    }
}

#[test]
fn a_random_branch_that_cannot_start_is_left_out_and_the_rest_are_redrawn() {
    let (mut fight, agent) = Fight::tree(
        r#"[Repeat(3000, Random([
            (50, If("key.flag", Succeed(name: "guarded"))),
            (50, [Activate("never"), Wait(1)]),
            (2, Succeed(name: "a")),
            Succeed(name: "b"),
        ])), Forever]"#,
    );
    fight.run(0.1);
    let [guarded, a, b] = ["guarded", "a", "b"].map(|name| fight.entries(agent, name).len());
    assert_eq!((guarded, a + b), (0, 3000));
    assert!(a.abs_diff(2000) < 100, "a was drawn {a} times");
}

#[test]
fn a_random_branch_that_fails_after_starting_fails_the_node() {
    let (mut fight, agent) = Fight::tree(
        r#"[ForceSuccess(Random(name: "pick", branches: [[Wait(1), Fail], [Wait(1), Fail]])), Forever]"#,
    );
    fight.run(3.0);
    assert_eq!(fight.trace(agent), ["0 pick", "1000 pick failed"]);
}

#[test]
fn a_background_repeats_until_the_main_child_ends() {
    let (mut fight, agent) = Fight::tree(
        r#"[Parallel(name: "both", main: Wait(name: "main", seconds: 1), background: Wait(name: "side", seconds: 0.4)), Forever]"#,
    );
    fight.run(0.5);
    assert_eq!(fight.path(agent), ["Sequence", "both", "main", "side"]);
    fight.run(2.0);
    let expected = [
        "0 both",
        "0 main",
        "0 side",
        "400 side ok",
        "400 side",
        "800 side ok",
        "800 side",
        "1000 main ok",
        "1000 side aborted",
        "1000 both ok",
    ];
    assert_eq!(fight.trace(agent), expected);
}

#[test]
fn a_background_never_starts_if_the_main_child_ends_at_once() {
    let (mut fight, agent) =
        Fight::tree(r#"[Parallel(Succeed, Wait(name: "side", seconds: 1)), Forever]"#);
    fight.run(1.0);
    assert!(fight.trace(agent).is_empty());
}

#[test]
fn a_time_limit_is_fresh_on_each_entry() {
    let (mut fight, agent) = Fight::tree(
        r#"[SetKey("count", "key.count + 1"), TimeLimit(name: "limit", seconds: 2, steps: Wait(name: "task", seconds: "if(key.count == 1, 1, 3)"))]"#,
    );
    fight.run(5.0);
    let expected = [
        "0 limit",
        "0 task",
        "1000 task ok",
        "1000 limit ok",
        "1000 limit",
        "1000 task",
        "3000 task aborted",
        "3000 limit failed",
        "3000 limit",
        "3000 task",
        "5000 task aborted",
        "5000 limit failed",
    ];
    assert_eq!(fight.trace(agent)[..12], expected);
}

#[test]
fn a_cooldown_counts_from_leaving_its_branch() {
    let (mut fight, agent) =
        Fight::tree(r#"Select([Cooldown(3, Wait(name: "act", seconds: 1)), Wait(0.5)])"#);
    fight.run(8.2);
    assert_eq!(fight.entries(agent, "act"), [0, 4000, 8000]);
}

#[test]
fn once_lets_its_branch_in_once() {
    let (mut fight, agent) =
        Fight::tree(r#"Select([Once(Wait(name: "greet", seconds: 1)), Wait(0.5)])"#);
    fight.run(5.0);
    assert_eq!(fight.entries(agent, "greet"), [0]);
}

#[test]
fn chance_lets_in_its_share() {
    let (mut fight, agent) =
        Fight::tree(r#"[Repeat(4000, ForceSuccess(Chance(0.25, Succeed(name: "won")))), Forever]"#);
    fight.run(0.1);
    assert!(fight.entries(agent, "won").len().abs_diff(1000) < 90);
}

#[test]
fn a_loop_ends_when_its_branch_fails() {
    let (mut fight, agent) = Fight::tree(
        r#"[Invert(Loop(name: "loop", steps: [Wait(1), SetKey("count", "key.count + 1"), If("key.count < 3")])), Forever]"#,
    );
    fight.run(5.0);
    assert_eq!(fight.trace(agent), ["0 loop", "3000 loop failed"]);
}

#[test]
fn an_endless_pass_that_takes_no_time_waits_for_the_next_step() {
    for tree in [
        r#"SetKey("count", "key.count + 1")"#,
        r#"Loop([SetKey("count", "key.count + 1"), Activate("instant")])"#,
    ] {
        let (mut fight, agent) = Fight::tree(tree);
        fight.run(0.5);
        let before = fight.number(agent, "key.count");
        fight.run(1.0);
        assert_eq!(fight.number(agent, "key.count") - before, 60.0, "{tree}");
    }
}

#[test]
fn huge_loops_that_take_no_time_are_spread_over_steps() {
    let (mut fight, _) = Fight::untraced("Repeat(4000000000, Repeat(4000000000, Succeed))");
    fight.run_steps(2);
    assert_eq!(fight.combat.now(), Time::from_hz(60).times(2));
    assert!(
        fight
            .events
            .iter()
            .any(|event| matches!(event.kind, EventKind::Fault(_)))
    );
}

#[test]
fn a_subtree_runs_in_place_with_its_own_memory_at_each_use() {
    let mut fight = Fight::new(
        r#"trees: {
            "main": [Subtree("greet"), Subtree("greet"), Forever],
            "greet": Once(Wait(name: "wave", seconds: 1)),
        },
        actors: { "agent": (tree: "main") }"#,
    );
    let agent = fight.spawn("agent", [0.0, 0.0]);
    assert_eq!(
        fight.path(agent),
        ["Sequence", "Subtree(greet)", "Once", "wave"]
    );
    fight.run(3.0);
    assert_eq!(fight.entries(agent, "wave"), [0, 1000]);
}

#[test]
fn a_service_runs_on_entry_and_then_at_its_interval_while_its_branch_is_active() {
    let (mut fight, agent) = Fight::tree(
        r#"[Wait(services: [SetKey(key: "count", to: "key.count + 1", every: 1)], seconds: 2.5), Forever]"#,
    );
    let mut counts = vec![fight.number(agent, "key.count")];
    for _ in 0..4 {
        fight.run(1.0);
        counts.push(fight.number(agent, "key.count"));
    }
    assert_eq!(counts, [1.0, 2.0, 3.0, 3.0, 3.0]);
}

#[test]
fn a_services_deviation_stays_within_its_bounds() {
    let (mut fight, agent) = Fight::tree(
        r#"Sequence(services: [SetKey(key: "count", to: "key.count + 1", every: 1, deviation: 0.2)], steps: [
            If(name: "ran", when: true, watch: "key.count", abort: Self, then: Forever),
        ])"#,
    );
    fight.run(60.0);
    let gaps: Vec<u64> = fight
        .entries(agent, "ran")
        .windows(2)
        .map(|pair| pair[1] - pair[0])
        .collect();
    assert!(
        gaps.iter().all(|gap| (800..=1200).contains(gap)),
        "{gaps:?}"
    );
    assert!(
        gaps.iter().any(|&gap| gap < 850) && gaps.iter().any(|&gap| gap > 1150),
        "{gaps:?}"
    );
}

#[test]
fn a_leaf_that_stops_its_tree_is_the_last_to_run() {
    let (mut fight, agent) = Fight::tree(
        r#"Sequence(name: "all", steps: [Stop(name: "1"), Succeed(name: "2"), Succeed(name: "3")])"#,
    );
    fight.run(1.0);
    assert_eq!(
        fight.trace(agent),
        ["0 all", "0 1", "0 1 aborted", "0 all aborted"]
    );
    assert!(fight.path(agent).is_empty());
}

#[test]
fn a_leaf_that_kills_its_own_actor_is_the_last_to_run() {
    let (mut fight, agent) = Fight::tree(
        r#"Sequence(name: "all", steps: [Activate(name: "1", ability: "perish", wait: false), Succeed(name: "2")])"#,
    );
    fight.run(1.0);
    assert_eq!(
        fight.trace(agent),
        ["0 all", "0 1", "0 1 aborted", "0 all aborted"]
    );
}

#[test]
fn the_game_can_stop_a_tree_and_start_another() {
    let mut fight = Fight::new(
        r#"trees: { "work": Activate(name: "work", ability: "attack"), "flee": Forever(name: "flee") },
        actors: { "agent": (tree: "work", abilities: ["attack"]) }"#,
    );
    let agent = fight.spawn("agent", [0.0, 0.0]);
    let flee = fight.combat.content().tree("flee").unwrap();
    fight.run(1.0);
    fight.edit().start_tree(agent, flee).unwrap();
    fight.run(1.0);
    fight.edit().stop_tree(agent).unwrap();
    fight.run(1.0);
    assert_eq!(
        fight.trace(agent),
        [
            "0 work",
            "1000 work aborted",
            "1000 flee",
            "2000 flee aborted"
        ]
    );
    assert_eq!(fight.endings(agent), ["1000 attack Cancelled"]);
}
