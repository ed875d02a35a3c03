//! What an ability does before a hit is in that hit's preview, or the preview says that it is not exact.

use crate::fight::*;

const EFFECTS: &str = r#"effects: {
    "fury": (duration: Infinite, interceptors: [(on: DamageDealt, stage: Amplify, when: "chance(0.5)", rules: Scale(2))]),
    "might": (duration: Infinite, modifiers: Add("attack", 5)),
    "ward": (duration: Infinite, immune_to: "Fire"),
    "burn": (tags: "Fire", duration: 1, period: 1, damage: 3),
    "spark": (chance: 0.25, damage: 8),
}"#;

/// The preview of an ability's one hit, and then what a real cast deals.
fn preview_and_cast(fields: &str, on_foe: &[&str]) -> (HitPreview, f64) {
    let mut f = Fight::new(&format!(r#"abilities: {{ "it": ({fields}) }}, {EFFECTS}"#));
    let (me, foe, it) = (f.me, f.foe(3.0, 0.0), f.id::<AbilityId>("it"));
    for effect in on_foe {
        f.try_apply(foe, effect).unwrap();
    }
    f.grant("it");
    let before = f.view().checksum();
    let mut hits = f.view().preview_ability(me, it, foe).unwrap();
    assert_eq!((hits.len(), f.view().checksum()), (1, before), "{fields}");
    f.sim.edit().activate_on(me, it, foe).unwrap();
    (hits.remove(0), 100.0 - f.run_to(3.0).health(foe))
}

#[test]
fn costs_scopes_and_branches_before_a_hit_are_counted() {
    for (fields, dealt) in [
        (
            r#"cost: {"mana": 70}, steps: Damage("mana", "targets")"#,
            30.0,
        ),
        (
            r#"cost: {"mana": 70}, steps: [Damage("mana / 2", "targets"), Commit]"#,
            50.0,
        ),
        (
            r#"cost: {"mana": 70}, steps: [Wait(1), Commit, Damage("mana", "targets")]"#,
            30.0,
        ),
        (
            r#"steps: Scope(effects: "might", steps: Damage("attack", "targets"))"#,
            15.0,
        ),
        (
            r#"steps: Scope(tags: "A", steps: Damage("if(has(A), 7, 1)", "targets"))"#,
            7.0,
        ),
        (
            r#"steps: [Scope(effects: "might", steps: Wait(1)), Damage("attack", "targets")]"#,
            10.0,
        ),
        (
            r#"vars: {"d": 4}, steps: [If("mana > 1", Set("d", 40), Set("d", 9)), Damage("d", "targets")]"#,
            40.0,
        ),
        (
            r#"vars: {"d": 4}, steps: [If("mana < 1", Set("d", 40)), Damage("d", "targets")]"#,
            4.0,
        ),
    ] {
        let (preview, real) = preview_and_cast(fields, &[]);
        assert!(preview.is_exact(), "{fields}");
        assert_eq!((preview.dealt().mean(), real), (dealt, dealt), "{fields}");
    }
}

#[test]
fn a_scope_is_held_once_in_each_way_that_the_rolls_fall() {
    let fields = r#"steps: Scope(effects: ["fury", "might"], steps: Damage("attack", "targets"))"#;
    let dealt = preview_and_cast(fields, &[]).0.dealt();
    assert_eq!([dealt.min(), dealt.mean(), dealt.max()], [15.0, 22.5, 30.0]);
}

#[test]
fn an_effect_that_would_not_take_hold_deals_nothing() {
    let (preview, real) = preview_and_cast(r#"steps: Apply("burn", "targets")"#, &["ward"]);
    assert_eq!(
        [preview.chance_to_land(), preview.dealt().max(), real],
        [0.0; 3]
    );

    let (preview, _) = preview_and_cast(r#"steps: Apply("spark", "targets")"#, &[]);
    assert_eq!(
        [preview.chance_to_land(), preview.dealt().mean()],
        [0.25, 2.0]
    );
}

#[test]
fn what_cannot_be_followed_makes_it_inexact() {
    for fields in [
        r#"steps: [Apply("might", "self"), Damage("attack", "targets")]"#,
        r#"vars: {"d": 4}, steps: [Repeat(2, Set("d", "d + 1")), Damage("d", "targets")]"#,
        r#"steps: [Wait(1), Damage("elapsed", "targets")]"#,
    ] {
        let (preview, real) = preview_and_cast(fields, &[]);
        assert_ne!(preview.dealt().mean(), real, "{fields}");
        assert!(!preview.is_exact(), "{fields}");
    }
}
