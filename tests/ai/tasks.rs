//! What the leaves do.

use hecs_gas::arena::Arena;

use crate::support::Fight;

const INTERRUPT: &str = r#"If(when: "key.flag", abort: Both, then: Forever)"#;

#[test]
fn activate_waits_for_the_end_and_fails_on_a_refusal() {
    let (mut fight, agent) = Fight::tree(
        r#"[Activate(name: "a", ability: "jab"), Invert(Activate(name: "b", ability: "jab")), Forever]"#,
    );
    fight.run(1.0);
    assert_eq!(
        fight.trace(agent),
        ["0 a", "500 a ok", "500 b", "500 b failed"]
    );
}

#[test]
fn activate_fails_when_something_else_cancels_the_ability() {
    let (mut fight, agent) =
        Fight::tree(r#"[ForceSuccess(Activate(name: "a", ability: "attack")), Forever]"#);
    fight.run(1.0);
    fight.activate(agent, "flinch");
    assert_eq!(fight.trace(agent), ["0 a", "1000 a failed"]);
}

#[test]
fn activate_passes_its_target_and_fails_without_one() {
    let (mut fight, agent) =
        Fight::tree(r#"Select([[Activate("smite", "key.enemy"), Forever], Wait(1)])"#);
    let dummy = fight.spawn("dummy", [20.0, 0.0]);
    fight.run(0.5);
    assert!(fight.endings(agent).is_empty());
    fight.set(agent, "enemy", dummy);
    fight.run(1.0);
    assert_eq!(fight.number(dummy, "health"), 93.0);
}

#[test]
fn an_ability_that_is_not_waited_for_is_cancelled_with_its_branch() {
    for start in [
        r#"Activate(ability: "attack", wait: false)"#,
        r#"Press("attack")"#,
    ] {
        let (mut fight, agent) =
            Fight::tree(&format!("Select([{INTERRUPT}, [[{start}], Forever]])"));
        fight.run(1.0);
        fight.set(agent, "flag", true);
        assert_eq!(fight.endings(agent), ["1000 attack Cancelled"], "{start}");
    }
}

#[test]
fn an_ability_outlives_a_branch_that_finished() {
    let (mut fight, agent) = Fight::tree(&format!(
        r#"Select([{INTERRUPT}, Once(Press("attack")), Forever])"#
    ));
    fight.run(1.0);
    fight.set(agent, "flag", true);
    fight.run(5.0);
    assert_eq!(fight.endings(agent), ["5000 attack Completed"]);
}

#[test]
fn a_held_input_charges_and_its_release_fires() {
    let (mut fight, agent) = Fight::tree(r#"[Hold("bow", Wait(1.5)), Forever]"#);
    fight.run(2.0);
    assert_eq!(fight.number(agent, "key.count"), 1.5);
}

#[test]
fn an_aborted_hold_lets_go_without_firing() {
    let (mut fight, agent) =
        Fight::tree(&format!(r#"Select([{INTERRUPT}, Hold("bow", Wait(1.5))])"#));
    fight.run(1.0);
    fight.set(agent, "flag", true);
    fight.run(1.0);
    assert_eq!(fight.endings(agent), ["1000 bow Cancelled"]);
    assert_eq!(
        fight.number(agent, "key.count + if(pressed('bow'), 1, 0)"),
        0.0
    );
}

#[test]
fn presses_reach_an_ability_that_waits_for_them() {
    let (mut fight, agent) =
        Fight::tree(r#"[Press("combo"), Press("combo"), Wait(0.2), Press("combo"), Forever]"#);
    fight.run(1.0);
    assert_eq!(fight.endings(agent), ["200 combo Completed"]);
}

#[test]
fn a_tree_aims_and_confirms_an_area_spell() {
    let (mut fight, agent) = Fight::tree(
        r#"[Aim("point(6, 8, 0)"), Press("meteor"), Wait(0.5), Confirm, Aim, Forever]"#,
    );
    let [near, far] = [[6.0, 9.0], [6.0, -8.0]].map(|place| fight.spawn("dummy", place));
    fight.run(1.0);
    assert_eq!(fight.endings(agent), ["500 meteor Completed"]);
    assert_eq!(
        [near, far].map(|dummy| fight.number(dummy, "health")),
        [60.0, 100.0]
    );
}

#[test]
fn a_tree_can_cancel_its_aiming_and_an_abort_resets_its_aim() {
    let (mut fight, agent) = Fight::tree(&format!(
        r#"Select([{INTERRUPT}, [Aim("point(6, 8, 0)"), Press("meteor"), Wait(0.5), Cancel, Forever]])"#
    ));
    fight.run(1.0);
    assert_eq!(fight.endings(agent), ["500 meteor Cancelled"]);
    assert_eq!(fight.number(agent, "self.aim.y"), 8.0);
    fight.set(agent, "flag", true);
    assert_eq!(fight.number(agent, "self.aim.y"), 0.0);
}

#[test]
fn steering_lasts_as_long_as_its_branch() {
    let (mut fight, agent) = Fight::tree(r#"[Steer("point(0, 5, 0)", Wait(1)), Forever]"#);
    fight.run(2.0);
    fight.assert_at(agent, [0.0, 4.0]);
}

#[test]
fn a_move_goes_round_a_wall() {
    let arena = Arena::builder()
        .size(40.0, 40.0)
        .wall([3.0, -4.0], [3.0, 4.0], 0.5)
        .build()
        .unwrap();
    let mut fight = Fight::new(&Fight::agent_with(
        r#"[MoveTo(name: "go", goal: "point(6, 0, 0)"), Forever]"#,
    ))
    .in_arena(arena);
    let agent = fight.spawn("agent", [0.0, 0.0]);
    fight.run(2.5);
    assert_eq!(fight.trace(agent), ["0 go"]);
    fight.run(1.0);
    fight.assert_at(agent, [6.0, 0.0]);
}

#[test]
fn a_move_fails_at_once_when_there_is_no_way_or_no_goal() {
    let arena = Arena::builder()
        .size(20.0, 20.0)
        .wall([3.0, -11.0], [3.0, 11.0], 0.5)
        .build()
        .unwrap();
    let tree = r#"Select([MoveTo(name: "walled", goal: "point(6, 0, 0)"), MoveTo(name: "nobody", goal: "key.enemy"), Forever])"#;
    let mut fight = Fight::new(&Fight::agent_with(tree)).in_arena(arena);
    let agent = fight.spawn("agent", [0.0, 0.0]);
    fight.run(1.0);
    assert_eq!(
        fight.trace(agent),
        ["0 walled", "0 walled failed", "0 nobody", "0 nobody failed"]
    );
    fight.assert_at(agent, [0.0, 0.0]);
}

#[test]
fn a_move_after_an_actor_fails_when_the_game_despawns_it() {
    let (mut fight, agent) = Fight::tree(
        r#"[Until("is_set(key.enemy)"), ForceSuccess(MoveTo(name: "go", goal: "key.enemy")), Forever]"#,
    );
    let dummy = fight.spawn("dummy", [20.0, 0.0]);
    fight.set(agent, "enemy", dummy);
    fight.run(1.0);
    fight.world.despawn(dummy).unwrap();
    fight.run(1.0);
    assert_eq!(fight.trace(agent), ["0 go", "1000 go failed"]);
}

#[test]
fn agents_who_meet_head_on_get_past_without_overlapping() {
    let mut fight = Fight::new(&Fight::agent_with(r#"[MoveTo("self.home * -1"), Forever]"#));
    let [left, right] = [-4.0, 4.0].map(|x| fight.spawn("agent", [x, 0.0]));
    for _ in 0..240 {
        fight.run_steps(1);
        assert!(
            fight
                .pose(left)
                .position
                .distance(fight.pose(right).position)
                > 0.79
        );
    }
    fight.assert_at(left, [4.0, 0.0]);
    fight.assert_at(right, [-4.0, 0.0]);
}

#[test]
fn turning_takes_the_time_that_the_turn_rate_allows() {
    let (mut fight, agent) =
        Fight::tree(r#"[Turn(name: "turn", toward: "point(0, 5, 0)"), Forever]"#);
    fight.run(1.0);
    assert_eq!(fight.trace(agent), ["0 turn", "250 turn ok"]);
}

#[test]
fn a_query_task_writes_its_key_or_clears_it_and_fails() {
    let mut fight = Fight::new(
        r#"queries: { "near": (items: Actors(5)) },
        trees: { "main": Select([[Query(name: "ask", query: "near", key: "spot"), Wait(1)], Wait(1)]) },
        actors: { "agent": (tree: "main", radius: 0.4) }"#,
    );
    let dummy = fight.spawn("dummy", [3.0, 0.0]);
    let agent = fight.spawn("agent", [0.0, 0.0]);
    fight.put(dummy, [9.0, 0.0]);
    assert_eq!(fight.number(agent, "key.spot.x"), 3.0);
    fight.run(1.5);
    assert_eq!(
        fight.trace(agent),
        ["0 ask", "0 ask ok", "1000 ask", "1000 ask failed"]
    );
    assert_eq!(fight.number(agent, "count(key.spot)"), 0.0);
}

#[test]
fn an_abort_takes_back_a_buffered_press_before_or_after_it_fires() {
    for (abort_at, expected) in [
        (0.8, &["500 cut Completed"][..]),
        (1.2, &["500 cut Completed", "1200 cut Cancelled"]),
    ] {
        let (mut fight, agent) = Fight::new(&format!(
            r#"abilities: {{ "cut": (input: "spare", cooldown: 1, buffer: 0.5, steps: Wait(0.5)) }},
            trees: {{ "main": Select([{INTERRUPT}, [Press("spare"), Wait(0.7), Press("spare"), Forever]]) }},
            actors: {{ "agent": (abilities: ["cut"], tree: "main") }}"#
        ))
        .with("agent");
        fight.run(abort_at);
        fight.set(agent, "flag", true);
        fight.run(2.0);
        assert_eq!(fight.endings(agent), expected);
    }
}
