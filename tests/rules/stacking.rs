//! Stacks: who shares them, what they do to numbers and durations, and overflow.

use crate::fight::*;

fn stacking(rules: &str, fields: &str) -> String {
    format!(
        r#"effects: {{ "e": (duration: 5, stacking: ({rules}), {fields}), "burst": (damage: 7) }}"#
    )
}

fn stacks(f: &Fight) -> Vec<u32> {
    f.view().effects(f.me).map(|effect| effect.stacks).collect()
}

#[test]
fn stacks_gather_by_target_or_by_source() {
    for (by, expected) in [("Target", &[3][..]), ("Source", &[2, 2])] {
        let mut f = Fight::new(&stacking(&format!("limit: 3, by: {by}"), ""));
        let sources = [f.foe(3.0, 0.0), f.foe(6.0, 0.0)];
        sources
            .repeat(2)
            .into_iter()
            .for_each(|source| _ = f.apply_from(source, "e"));
        assert_eq!(stacks(&f), expected);
    }
}

#[test]
fn stacks_multiply_what_a_modifier_or_a_period_does() {
    let mut f = Fight::new(&stacking(
        "limit: 3",
        r#"period: 1, damage: 2,
        modifiers: [Add("armor", 10), Percent("power", 10), Multiply("attack", 1.1), Add("speed", "stacks ^ 2")]"#,
    ));
    f.apply("e").apply("e").apply("e").run_to(1.0);
    for (attribute, value) in [
        ("armor", 30.0),
        ("power", 130.0),
        ("attack", 13.31),
        ("speed", 14.0),
        ("health", 94.0),
    ] {
        assert_close(f.get(attribute), value);
    }
}

#[test]
fn content_chooses_what_a_new_stack_does_to_the_duration() {
    for (rule, ends) in [
        ("duration: Refresh", "removed e Expired@7"),
        ("duration: Keep", "removed e Expired@5"),
        ("duration: Extend", "removed e Expired@15"),
        (
            "expires_one_at_a_time: true",
            "stacked 2@7, stacked 1@12, removed e Expired@17",
        ),
    ] {
        at_every_rate(&stacking(rule, ""), |f| {
            f.apply("e")
                .run_to(1.0)
                .apply("e")
                .run_to(2.0)
                .apply("e")
                .forget();
            assert_eq!(f.run_to(20.0).log("stacked|removed"), ends);
        });
    }
}

#[test]
fn restacking_keeps_the_phase_unless_told_to_reset() {
    for (resets, ticks) in [(false, [2.0, 4.0, 6.0]), (true, [2.0, 5.0, 7.0])] {
        at_every_rate(
            &stacking(&format!("resets_period: {resets}"), "period: 2, damage: 1"),
            |f| {
                assert_eq!(
                    f.apply("e").run_to(3.0).apply("e").run_to(7.5).times("hit"),
                    ticks
                );
            },
        );
    }
}

#[test]
fn stacks_past_the_limit_are_reported() {
    let mut f = Fight::new(&stacking("limit: 5", ""));
    for count in [4, 3, 1] {
        let spec = EffectSpec::new(f.id("e")).stacks(count);
        f.sim.edit().apply_spec(f.me, &spec).unwrap();
    }
    assert_eq!(stacks(&f), [5]);
    assert_eq!(f.log("overflowed"), "overflowed 2@0, overflowed 1@0");
}

#[test]
fn overflow_can_apply_deny_and_clear() {
    for (rule, is_taken, log) in [
        ("", true, "hit 7@1, removed e Expired@6"),
        (
            "overflow_denies: true",
            false,
            "hit 7@1, removed e Expired@5",
        ),
        (
            "overflow_denies: true, overflow_clears: true",
            false,
            "removed e Overflowed@1, hit 7@1",
        ),
    ] {
        let mut f = Fight::new(&stacking(
            &format!(r#"limit: 2, overflow_applies: ["burst"], {rule}"#),
            "",
        ));
        f.apply("e").apply("e").run_to(1.0);
        assert_eq!(f.try_apply(f.me, "e").is_ok(), is_taken);
        assert_eq!(f.run_to(9.0).log("hit|removed"), log);
    }
}

#[test]
fn stacks_can_be_taken_off() {
    let mut f = Fight::new(&stacking("limit: 9", r#"modifiers: [Add("armor", 1)]"#));
    let effect = f.apply("e").apply("e").hold("e");
    assert!(f.sim.edit().remove_stacks(effect, 2));
    assert_eq!(f.get("armor"), 1.0);
    assert!(f.sim.edit().remove_stacks(effect, 2));
    assert!(stacks(&f).is_empty() && !f.sim.edit().remove_stacks(effect, 1));
}
