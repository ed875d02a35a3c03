//! Observer aborts, and what an aborted branch gives back.

use hecs_gas::{EventKind, Fault};

use crate::support::Fight;

/// Chase before patrol, while the target goes from none to one, to another, and back to none.
fn chase_and_patrol(options: &str) -> Vec<String> {
    let (mut fight, agent) = Fight::tree(&format!(
        r#"Select([If(when: "is_set(key.enemy)", {options}, then: Wait(name: "chase", seconds: 10)), Wait(name: "patrol", seconds: 10)])"#
    ));
    let players = [
        fight.spawn("dummy", [5.0, 0.0]),
        fight.spawn("dummy", [0.0, 5.0]),
    ];
    for target in [Some(players[0]), Some(players[1]), None] {
        fight.run(1.0);
        fight.set(agent, "enemy", target);
    }
    fight.run(1.0);
    fight.trace(agent)
}

#[test]
fn aborting_both_on_a_change_of_result_ignores_a_new_target() {
    let expected = [
        "0 patrol",
        "1000 patrol aborted",
        "1000 chase",
        "3000 chase aborted",
        "3000 patrol",
    ];
    assert_eq!(chase_and_patrol("abort: Both"), expected);
}

#[test]
fn aborting_on_a_change_of_value_restarts_the_chase() {
    let expected = [
        "0 patrol",
        "1000 patrol aborted",
        "1000 chase",
        "2000 chase aborted",
        "2000 chase",
        "3000 chase aborted",
        "3000 patrol",
    ];
    assert_eq!(
        chase_and_patrol(r#"abort: Both, watch: "key.enemy""#),
        expected
    );
}

#[test]
fn each_abort_mode_interrupts_only_its_own_side() {
    assert_eq!(chase_and_patrol("abort: None"), ["0 patrol"]);
    assert_eq!(chase_and_patrol("abort: Self"), ["0 patrol"]);
    assert_eq!(
        chase_and_patrol("abort: LowerPriority"),
        ["0 patrol", "1000 patrol aborted", "1000 chase"]
    );
}

#[test]
fn a_walk_whose_guard_fails_is_aborted_once_before_the_fallback_enters() {
    let (mut fight, agent) = Fight::tree(
        r#"Select([
            If(name: "guard", when: "not key.flag", abort: Self, then: MoveTo(name: "walk", goal: "point(10, 0, 0)", speed: 1)),
            Forever(name: "idle"),
        ])"#,
    );
    fight.run(2.0);
    fight.set(agent, "flag", true);
    fight.run(10.0);
    assert_eq!(
        fight.trace(agent),
        [
            "0 guard",
            "0 walk",
            "2000 walk aborted",
            "2000 guard aborted",
            "2000 idle"
        ]
    );
    fight.assert_at(agent, [2.0, 0.0]);
}

#[test]
fn a_higher_branch_cancels_the_attack_beneath_any_decorator() {
    let wrappers = [
        "Cooldown(3, #)",
        "If(\"not key.flag\", #)",
        "Chance(1, #)",
        "Once(#)",
        "Loop(#)",
        "Repeat(2, #)",
        "TimeLimit(9, #)",
        "Invert(#)",
        "ForceSuccess(#)",
        "Hold(\"spare\", #)",
        "Steer(\"point(1, 0, 0)\", #)",
        "Random([#])",
        "Parallel(#, Wait(0.3))",
        "Parallel(Forever, #)",
    ];
    for wrapper in wrappers {
        let branch = wrapper.replace('#', r#"[Activate(name: "attack", ability: "attack")]"#);
        let (mut fight, agent) = Fight::tree(&format!(
            r#"Select([If(when: "key.flag", abort: Both, then: Forever), {branch}])"#
        ));
        fight.run(1.0);
        fight.set(agent, "flag", true);
        fight.run(9.0);
        assert_eq!(
            fight.trace(agent),
            ["0 attack", "1000 attack aborted"],
            "{wrapper}"
        );
        assert_eq!(fight.endings(agent), ["1000 attack Cancelled"], "{wrapper}");
        assert_eq!(
            fight.number(agent, "if(pressed('spare') or self.moving, 1, 0)"),
            0.0,
            "{wrapper}"
        );
    }
}

#[test]
fn agents_that_share_a_tree_share_no_state() {
    let mut fight = Fight::new(&Fight::agent_with(
        r#"Select([
            If(when: "key.flag", abort: Both, then: Forever(name: "alarm")),
            [MoveTo(name: "move", goal: "self.home + point(10, 0, 0)", speed: 1), Forever],
        ])"#,
    ));
    let agents = [0.0, 3.0, 6.0].map(|y| fight.spawn("agent", [0.0, y]));
    fight.run(1.0);
    fight.set(agents[1], "flag", true);
    fight.run(10.0);
    assert_eq!(
        fight.trace(agents[1]),
        ["0 move", "1000 move aborted", "1000 alarm"]
    );
    fight.assert_at(agents[1], [1.0, 3.0]);
    for agent in [agents[0], agents[2]] {
        assert_eq!(fight.trace(agent), ["0 move", "10000 move ok"]);
    }
}

#[test]
fn exits_come_deepest_first() {
    let (mut fight, agent) = Fight::tree(
        r#"Select([
            If(name: "high", when: "key.flag", abort: Both, then: Forever),
            Loop(name: "a", steps: Sequence(name: "b", steps: Forever(name: "c"))),
        ])"#,
    );
    fight.set(agent, "flag", true);
    assert_eq!(
        fight.trace(agent)[3..],
        ["0 c aborted", "0 b aborted", "0 a aborted", "0 high"]
    );
}

#[test]
fn a_branch_that_its_other_guards_would_refuse_interrupts_nothing() {
    let (mut fight, agent) = Fight::tree(
        r#"Select([If("key.count > 0", If(when: "key.flag", abort: LowerPriority, then: Forever(name: "high"))), Forever(name: "low")])"#,
    );
    fight.set(agent, "flag", true);
    fight.set(agent, "flag", false);
    fight.set(agent, "count", 1.0);
    assert_eq!(fight.trace(agent), ["0 low"]);
    fight.set(agent, "flag", true);
    assert_eq!(fight.trace(agent), ["0 low", "0 low aborted", "0 high"]);
}

#[test]
fn a_chance_is_rolled_once_and_before_anything_is_interrupted() {
    let (mut fight, agent) = Fight::tree(
        r#"Select([If(when: "key.flag", abort: Both, then: Chance(0.5, Forever(name: "high"))), Forever(name: "low")])"#,
    );
    for _ in 0..1000 {
        fight.set(agent, "flag", true);
        fight.set(agent, "flag", false);
    }
    let (high, low) = (
        fight.entries(agent, "high").len(),
        fight.entries(agent, "low").len(),
    );
    assert_eq!(low, high + 1);
    assert!(high.abs_diff(500) < 60, "{high}");
}

#[test]
fn a_branch_that_fails_while_its_condition_holds_does_not_interrupt_again() {
    let (mut fight, agent) = Fight::tree(
        r#"Select([If(when: "key.count >= 0", abort: Both, then: [Wait(name: "try", seconds: 1), Fail]), Forever(name: "low")])"#,
    );
    fight.run(2.0);
    fight.set(agent, "count", 5.0);
    fight.run(2.0);
    assert_eq!(fight.trace(agent), ["0 try", "1000 try ok", "1000 low"]);
}

#[test]
fn a_cooldown_can_take_over_when_it_runs_out() {
    let (mut fight, agent) = Fight::tree(
        r#"Select([Cooldown(seconds: 2, abort: LowerPriority, then: Wait(name: "act", seconds: 1)), Forever])"#,
    );
    fight.run(7.0);
    assert_eq!(fight.entries(agent, "act"), [0, 3000, 6000]);
}

#[test]
fn a_condition_on_distance_is_noticed_in_the_step_that_it_changes() {
    let (mut fight, agent) = Fight::tree(
        r#"Select([If(when: "distance(self, self.home) > 2.01", abort: Both, then: Forever(name: "far")), MoveTo("point(9, 0, 0)")])"#,
    );
    fight.run(2.0);
    assert_eq!(fight.trace(agent), ["517 far"]);
}

#[test]
fn a_condition_on_the_gate_is_noticed_when_the_cooldown_ends() {
    let (mut fight, agent) = Fight::tree(
        r#"Select([If(when: "can_activate('jab')", abort: LowerPriority, then: Activate(name: "jab", ability: "jab")), Forever])"#,
    );
    fight.run(5.0);
    assert_eq!(fight.entries(agent, "jab"), [0, 2000, 4000]);
}

#[test]
fn the_highest_of_two_branches_that_open_together_wins() {
    let (mut fight, agent) = Fight::tree(
        r#"Select([
            If(when: "key.count > 1", abort: Both, then: Forever(name: "first")),
            If(when: "key.count > 0", abort: Both, then: Forever(name: "second")),
            Forever,
        ])"#,
    );
    fight.set(agent, "count", 2.0);
    assert_eq!(fight.trace(agent), ["0 first"]);
}

#[test]
fn a_tree_that_keeps_tripping_itself_is_reported_and_time_goes_on() {
    let (mut fight, agent) = Fight::tree(
        r#"Select([If(when: "key.flag", abort: Both, then: [SetKey("flag", false), Forever]), [SetKey("flag", true), Forever]])"#,
    );
    fight.run(0.1);
    let names_it = |kind: &EventKind| matches!(kind, EventKind::Fault(Fault::Loop { definitions, .. }) if &*definitions[0] == "tree `main`");
    assert!(fight.events.iter().any(|event| names_it(&event.kind)));
    assert_eq!(fight.number(agent, "time"), 0.1);
}

#[test]
fn death_stops_a_tree_and_revival_starts_it_afresh() {
    let (mut fight, agent) =
        Fight::tree(r#"Once(Hold("spare", Activate(name: "attack", ability: "attack")))"#);
    fight.run(1.0);
    fight.activate(agent, "perish");
    assert_eq!(fight.number(agent, "if(pressed('spare'), 1, 0)"), 0.0);
    fight.run(1.0);
    fight.activate(agent, "rise");
    assert_eq!(
        fight.trace(agent),
        ["0 attack", "1000 attack aborted", "2000 attack"]
    );
    assert!(
        fight
            .endings(agent)
            .contains(&"1000 attack Died".to_owned())
    );
}

#[test]
fn a_guard_is_asked_before_the_tree_moves_on_from_an_ability_that_the_same_blow_ended() {
    let mut fight = Fight::new(
        r#"abilities: { "stagger": (cancels: ["Ability.Attack"], holds: ["State.Hidden"], steps: Wait(1)) },
        trees: { "main": Select([If(when: "has('State.Hidden')", abort: Both, then: Forever), Activate("attack"), Activate("jab")]) },
        actors: { "agent": (extends: "able", abilities: ["stagger"], tree: "main") }"#,
    );
    let agent = fight.spawn("agent", [0.0, 0.0]);
    fight.activate(agent, "stagger");
    assert_eq!(fight.endings(agent), ["0 attack Cancelled"]);
    assert_eq!(fight.number(agent, "cooldown('jab')"), 0.0);
}
