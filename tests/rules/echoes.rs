//! What `Activated` and `Ended` carry, and casting again what they were about.

use crate::fight::*;

fn zap(fields: &str, trigger: &str) -> Fight {
    let mut f = Fight::new(&format!(
        r#"abilities: {{
            "zap": (tags: ["Spell"], cost: {{ "mana": 60 }}, {fields}),
            "it": (steps: [Target(Radius(9)), Activate("zap")]),
        }},
        effects: {{ "echo": (duration: Infinite, triggers: [(when: "tagged(Spell)", {trigger})]) }}"#
    ));
    f.foe(3.0, 0.0);
    f.grant("zap");
    f.apply("echo").forget().cast("it").run_to(3.0);
    f
}

#[test]
fn an_activation_and_its_end_carry_its_targets() {
    for on in ["Activated", "Ended"] {
        let mut f = zap(
            "steps: Wait(1)",
            &format!(r#"on: {on}, steps: Damage(7, "event.targets")"#),
        );
        assert_eq!(f.whom("hit"), [f.all("dummy")[1]]);
    }
}

#[test]
fn an_echo_is_free_and_has_no_echo_of_its_own() {
    for commit in ["", "Commit,"] {
        let fields = format!(r#"cooldown: 5, steps: [{commit} Damage(10, "targets"), Wait(0.25)]"#);
        let mut f = zap(&fields, "on: Ended, steps: [Wait(0.5), Echo]");
        assert_eq!(
            f.log("hit|committed zap"),
            "committed zap@0, hit 10@0, hit 10@0.75"
        );
        assert_eq!(
            [f.get("mana"), f.get("cooldown(zap)"), f.get("health")],
            [40.0, 2.0, 100.0]
        );
    }
}

#[test]
fn an_echo_still_meets_the_rest_of_the_gate() {
    let mut f = zap("steps: Wait(1)", "on: Activated, steps: Echo");
    assert_eq!(
        f.log("activated zap|refused"),
        "activated zap@0, refused zap@0"
    );
    let mut f = zap(
        "instancing: PerExecution, steps: Wait(1)",
        "on: Activated, steps: Echo",
    );
    assert_eq!(f.times("ended zap"), [1.0, 1.0]);
}
