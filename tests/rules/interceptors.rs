//! What an interceptor knows of its own work, and what its rules can spend and give.

use crate::fight::*;

#[test]
fn then_sees_its_own_interceptors_change_and_not_the_stages() {
    let mut f = Fight::new(
        r#"effects: {
            "rage": (duration: 9, interceptors: [(stage: Amplify, rules: [Scale(1.25)], then: Cue(tag: "A", magnitude: "hit.change"))]),
            "link": (duration: 9, interceptors: [(stage: Absorb, rules: [Scale(0.6)], then: Cue(tag: "B", magnitude: "hit.change"))]),
            "wall": (duration: 9, interceptors: [(stage: Absorb, rules: [Cancel], then: Cue(tag: "C", magnitude: "hit.change"))]),
            "hurt": (duration: 9, triggers: [(on: "Combat.Avoided", steps: Cue(tag: "D", magnitude: "hit.change"))]),
        }"#,
    );
    f.apply("rage").apply("link").apply("wall").apply("hurt");
    f.damage(f.me, 40.0);
    assert_eq!(f.marks(), "A=10@0, B=20@0, C=30@0, D@0");
}

#[test]
fn each_firing_keeps_its_own_change_and_its_own_values() {
    let mut f = Fight::new(
        r#"effects: {
            "burst": (duration: 1, on_apply: [Damage(10), Damage(50)]),
            "double": (damage: [20, 30]),
            "later": (params: ["owed"], on_apply: Cue(tag: "B", magnitude: "owed")),
            "stagger": (duration: 9, interceptors: [(
                rules: [Scale(0.6), Apply("later", { "owed": "hit.change / 2" })],
                then: Cue(tag: "A", magnitude: "hit.change"),
            )]),
        }"#,
    );
    f.apply("stagger").apply("burst");
    assert_eq!(f.marks(), "A=4@0, B=2@0, A=20@0, B=10@0");
    f.forget().apply("double");
    assert_eq!(f.marks(), "A=8@0, B=4@0, A=12@0, B=6@0");
}

#[test]
fn a_mana_shield_spends_inside_each_hit_even_of_a_handler() {
    let mut f = Fight::new(
        r#"effects: {
            "pellets": (duration: 1, on_apply: Repeat(5, Damage(10))),
            "shield": (duration: 9, interceptors: [(stage: Absorb, rules: [Absorb("mana", 2)])]),
        }"#,
    );
    f.set("mana", 8.0).apply("shield").forget().apply("pellets");
    assert_eq!(
        f.log("hit|mana"),
        "mana 3@0, hit 0@0, mana 0@0, hit 4@0, hit 10@0, hit 10@0, hit 10@0"
    );
    assert_eq!(f.get("health"), 66.0);
}

#[test]
fn a_ratio_applies_to_a_variable_too_and_one_of_nothing_absorbs_nothing() {
    let mut f = Fight::new(
        r#"effects: { "shield": (duration: 9, vars: { "left": 10 }, interceptors: [(rules: [Absorb("left", "armor")])]) }"#,
    );
    let me = f.me;
    assert_eq!(f.apply("shield").damage(me, 20.0).dealt, 20.0);
    assert_eq!(f.set("armor", 0.5).damage(me, 20.0).dealt, 15.0);
}

#[test]
fn absorb_cannot_spend_what_the_hit_itself_depends_on() {
    for (name, hit) in [
        ("health", "health"),
        ("max_health", "health"),
        ("mana", "mana"),
    ] {
        assert_rejected(
            &format!(
                r#"effects: {{ "it": (duration: 1, interceptors: [(attribute: "{hit}", rules: [Absorb("{name}")])]) }}"#
            ),
            &format!("spending `{name}` would change `{hit}`"),
        );
    }
}

#[test]
fn an_apply_rule_must_give_the_effects_params() {
    assert_rejected(
        r#"effects: { "p": (params: ["n"]), "it": (duration: 1, interceptors: [(rules: [Apply("p")])]) }"#,
        "`p` needs a value for `n`, given as `with:",
    );
}

#[test]
fn then_runs_even_if_the_hit_took_its_effect_off() {
    let mut f = Fight::new(
        r#"effects: { "shield": (
            duration: Infinite, vars: { "left": 30 }, remove_when: "left <= 0",
            interceptors: [(rules: [Absorb("left")], then: [Cue(tag: "A", magnitude: "hit.change"), Wait(1), Cue("B")])],
        ) }"#,
    );
    f.apply("shield");
    f.damage(f.me, 50.0);
    assert_eq!(f.run_to(2.0).marks(), "A=30@0");
    assert_eq!(f.sim.view().census().runs, 0);
}

#[test]
fn then_knows_whether_an_effect_landed() {
    let mut f = Fight::new(
        r#"effects: {
            "watch": (duration: 9, interceptors: [
                (on: EffectTaken, rules: [Scale(0.5)], then: If("hit.landed", Cue(tag: "A", magnitude: "hit.raw - hit.duration"), Cue("B"))),
                (on: EffectTaken, when: "tagged(Fire)", rules: [Cancel]),
            ]),
            "stun": (duration: 4),
            "burn": (duration: 4, tags: ["Fire"]),
            "picky": (duration: 4, requires: "health < 5"),
        }"#,
    );
    f.apply("watch").apply("stun");
    assert!(f.try_apply(f.me, "burn").is_err() && f.try_apply(f.me, "picky").is_err());
    assert_eq!(f.marks(), "A=2@0, B@0, B@0");
}
