//! Random trees, under random changes to the blackboard.

use hecs_gas::EventKind;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::support::Fight;

const LEAVES: &[&str] = &[
    "Wait(0.1)",
    "Wait(0.7)",
    "Forever",
    "Succeed",
    "Fail",
    r#"Until("key.flag")"#,
    r#"Activate("attack")"#,
    r#"Activate("jab")"#,
    r#"Activate("instant")"#,
    r#"Activate("flinch")"#,
    r#"Activate(ability: "attack", wait: false)"#,
    r#"Press("combo")"#,
    r#"Press("meteor")"#,
    "Confirm",
    r#"MoveTo("point(random(-3, 3), random(-3, 3), 0)")"#,
    r#"Turn("point(0, 9, 0)")"#,
    r#"Aim("point(2, 2, 0)")"#,
    r#"SetKey("flag", "not key.flag")"#,
    r#"Wait(seconds: 0.5, services: [SetKey(key: "count", to: "(key.count + 1) % 3", every: 0.2)])"#,
];

const DECORATORS: &[&str] = &[
    r#"If(when: "key.flag", abort: Both, then: #)"#,
    r#"If(when: "not key.flag", abort: Self, then: #)"#,
    r#"If(when: "key.count > 0", abort: Both, watch: "key.count", then: #)"#,
    r#"If(when: "key.count < 2", abort: LowerPriority, then: #)"#,
    r#"If(when: "self.x > 0", abort: Both, then: #)"#,
    "Chance(0.5, #)",
    "Cooldown(seconds: 0.3, abort: LowerPriority, then: #)",
    "Once(#)",
    "Loop(#)",
    "Repeat(2, #)",
    "TimeLimit(0.4, #)",
    "Invert(#)",
    "ForceSuccess(#)",
    r#"Hold("bow", #)"#,
    r#"Steer("point(1, 1, 0)", #)"#,
];

fn trees() -> impl Strategy<Value = String> {
    select(LEAVES).prop_map(str::to_owned).prop_recursive(6, 40, 3, |node| {
        let composites = select(&["[#]", "Select([#])", "Select([#])", "Random([#])"][..]);
        prop_oneof![
            4 => (select(DECORATORS), node.clone()).prop_map(|(outer, inner)| outer.replace('#', &inner)),
            4 => (composites, vec(node.clone(), 1..4)).prop_map(|(outer, inner)| outer.replace('#', &inner.join(", "))),
            1 => (node.clone(), node).prop_map(|(main, background)| format!("Parallel({main}, {background})")),
        ]
    })
}

/// Replays the trace. Each ability belongs to the nodes that were open when it started, for as long as they stay open.
fn check_trace(fight: &Fight) -> Result<(), TestCaseError> {
    let (mut open, mut running) = (Vec::new(), Vec::new());
    for event in &fight.events {
        match event.kind {
            EventKind::NodeEntered { node, .. } => {
                prop_assert!(!open.contains(&node), "node {node} was entered twice");
                open.push(node);
            }
            EventKind::NodeExited {
                tree,
                node,
                succeeded,
                ..
            } => {
                prop_assert!(
                    open.contains(&node),
                    "node {node} was left without being entered"
                );
                open.retain(|&other| other != node);
                let content = fight.combat.content();
                prop_assert!(
                    open.iter()
                        .all(|&other| content.node_parent(tree, other) != Some(node)),
                    "{node} left before its child"
                );
                for (_, holder) in running
                    .iter_mut()
                    .filter(|(_, holder)| *holder == Some(node))
                {
                    prop_assert!(
                        succeeded.is_some(),
                        "node {node} was aborted, and left an ability running"
                    );
                    *holder = content.node_parent(tree, node);
                }
            }
            // Whichever node starts an ability has just been entered.
            EventKind::AbilityActivated { run, .. } => running.push((run, open.last().copied())),
            EventKind::AbilityEnded { run, .. } => running.retain(|entry| entry.0 != run),
            _ => {}
        }
    }
    prop_assert!(open.is_empty(), "nodes {open:?} were never left");
    prop_assert!(running.is_empty(), "abilities outlived the tree");
    Ok(())
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_entry_has_one_exit_and_an_aborted_branch_leaves_nothing_running(
        branches in vec((select(DECORATORS), trees()), 1..4),
        changes in vec((0..25_u32, any::<bool>(), 0..3_u8), 1..16),
    ) {
        let branches: Vec<String> = branches.iter().map(|(outer, inner)| outer.replace('#', inner)).collect();
        let (mut fight, agent) = Fight::tree(&format!("Select([{}])", branches.join(", ")));
        for (steps, flag, count) in changes {
            fight.run_steps(steps);
            fight.set(agent, "flag", flag);
            fight.set(agent, "count", f64::from(count));
        }
        fight.edit().stop_tree(agent).unwrap();
        fight.run_steps(1);
        check_trace(&fight)?;
        let leftovers = "if(pressed('bow') or self.moving or distance(self, self.aim) > 1.001, 1, 0)";
        prop_assert_eq!(fight.number(agent, leftovers), 0.0);
    }
}
