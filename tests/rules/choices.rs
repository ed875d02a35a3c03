//! Choices that content can make where the default is not what it wants.

use crate::fight::*;

#[test]
fn a_refresh_can_keep_the_longer_duration() {
    for (choice, after_short, after_long) in [("Refresh", 2.0, 20.0), ("KeepLonger", 9.0, 20.0)] {
        let mut f = Fight::new(&format!(
            r#"attributes: {{ "span": 10 }},
            effects: {{ "e": (duration: "span", stacking: (limit: 1, duration: {choice})) }}"#
        ));
        f.apply("e").run_to(1.0).set("span", 2.0).apply("e");
        assert_eq!(f.get("remaining(e)"), after_short);
        f.set("span", 20.0).apply("e");
        assert_eq!(f.get("remaining(e)"), after_long);
    }
}

#[test]
fn a_restack_can_reset_the_period_without_a_tick() {
    for (choice, ticks) in [
        ("", &[0.0, 0.5, 1.5][..]),
        ("tick_on_reset: false", &[0.0, 1.5]),
    ] {
        let mut f = Fight::new(&format!(
            r#"effects: {{ "e": (duration: 5, period: 1, tick_at_once: true, damage: 1,
                                stacking: (resets_period: true, {choice})) }}"#
        ));
        f.apply("e").run_to(0.5).apply("e").run_to(2.0);
        assert_eq!(f.times("hit"), ticks);
    }
}

#[test]
fn a_falling_maximum_can_leave_one_point() {
    for policy in ["Clamp", "KeepRatio", "AddDifference"] {
        let mut f = Fight::new(&format!(
            r#"attributes: {{ "most": 100, "blood": (pool: true, max: "most", on_max_change: {policy}, max_change_leaves: 1) }}"#
        ));
        f.set("blood", 20.0).set("most", 2.0);
        assert_eq!(f.get("blood"), if policy == "Clamp" { 2.0 } else { 1.0 });
        f.set("most", -50.0);
        assert_eq!(f.get("blood"), 1.0, "{policy}");
        f.set("most", 100.0).set("blood", 0.0).set("most", 50.0);
        assert_eq!(
            f.get("blood"),
            0.0,
            "an empty pool is not refilled under {policy}"
        );
    }
    assert_rejected(
        r#"attributes: { "luck": (max_change_leaves: 1) }"#,
        "needs `pool: true`",
    );
}

#[test]
fn an_internal_cooldown_can_survive_taking_its_effect_off_and_on() {
    for rule in [
        r#"triggers: [(on: "Combat.Damaged", cooldown: 5, GROUP steps: Apply("proof"))]"#,
        r#"interceptors: [(cooldown: 5, GROUP rules: [Apply("proof")])]"#,
    ] {
        for (group, procs) in [("", 2.0), (r#"cooldown_group: "ring","#, 1.0)] {
            let rule = rule.replace("GROUP", group);
            let mut f = Fight::new(&format!(
                r#"effects: {{ "ring": (duration: Infinite, {rule}), "proof": (duration: Infinite) }}"#
            ));
            let worn = f.hold("ring");
            f.damage(f.me, 1.0);
            f.remove(worn).run_to(1.0).hold("ring");
            f.damage(f.me, 1.0);
            assert_eq!(f.get("stacks(proof)"), procs, "{rule}");
            f.run_to(6.0);
            f.damage(f.me, 1.0);
            assert_eq!(f.get("stacks(proof)"), procs + 1.0, "{rule}");
        }
    }
    assert_rejected(
        r#"effects: { "e": (duration: 1, interceptors: [(cooldown_group: "g", rules: [Cancel])]) }"#,
        "needs a `cooldown`",
    );
}
