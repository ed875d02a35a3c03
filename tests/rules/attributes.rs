//! Modifiers, bounds and derived attributes.

use crate::fight::*;

fn power_with(modifiers: &str) -> f64 {
    let text = format!(r#"effects: {{ "e": (duration: 1, modifiers: [{modifiers}]) }}"#);
    let mut f = Fight::new(&text.replace("(P", r#"("power""#));
    assert_eq!(f.apply("e").get("base(power)"), 100.0);
    let during = f.get("power");
    assert_eq!(f.run_to(1.0).get("power"), 100.0);
    during
}

#[test]
fn percents_add_up_and_multipliers_compound() {
    assert_close(power_with("Percent(P, 20), Percent(P, 30)"), 150.0);
    assert_close(power_with("Multiply(P, 1.2), Multiply(P, 1.3)"), 156.0);
    let all = "FinalAdd(P, 5), Multiply(P, 0.5), Percent(P, 50), Add(P, 20), Percent(P, 20), Multiply(P, 1.1)";
    assert_close(power_with(all), 117.2);
}

#[test]
fn only_the_strongest_modifier_of_a_group_counts() {
    assert_close(
        power_with(r#"Percent(P, -30, "slow"), Percent(P, -50, "slow"), Percent(P, 10)"#),
        60.0,
    );
    assert_close(
        power_with(r#"Multiply(P, 1.2, "g"), Multiply(P, 0.5, "g")"#),
        50.0,
    );
    assert_close(
        power_with(r#"Add(P, 5, "g"), Add(P, 7, "g"), Add(P, 1, "h")"#),
        108.0,
    );
}

#[test]
fn the_newest_override_wins_and_uncovers_the_one_before() {
    let mut f = Fight::new(
        r#"effects: {
        "seven": (duration: Infinite, modifiers: [Override("power", 7)]),
        "three": (duration: Infinite, modifiers: [Override("power", 3)]),
        "more": (duration: Infinite, modifiers: [Add("power", 1)]),
    }"#,
    );
    let (seven, three) = (f.hold("seven"), f.hold("three"));
    assert_eq!(f.apply("more").get("power"), 3.0);
    assert_eq!(f.remove(three).get("power"), 7.0);
    assert_eq!(f.remove(seven).get("power"), 101.0);
}

#[test]
fn instant_operations_move_the_base_in_listed_order() {
    let mut f =
        Fight::new(r#"effects: { "e": (changes: [Add("power", 10), Multiply("power", 2)]) }"#);
    assert_eq!(f.apply("e").get("base(power)"), 220.0);
    assert_eq!(f.log("power"), "power 220@0");
}

#[test]
fn bounds_clamp_the_base_of_a_pool() {
    let mut f = Fight::new("");
    f.set("health", 90.0);
    assert_eq!(f.hit(f.me, Hit::heal(50.0)).overkill, 40.0);
    assert_eq!((f.get("base(health)"), f.get("health")), (100.0, 100.0));
    f.damage(f.me, 20.0);
    assert_eq!((f.get("base(health)"), f.get("health")), (80.0, 80.0));
}

#[test]
fn a_clamped_modifier_leaves_no_trace() {
    let text = r#"attributes: { "pace": (default: 60, min: 0, max: 90) },
        effects: { "e": (duration: 2, modifiers: [Add("pace", 200)]) }"#;
    at_every_rate(text, |f| {
        f.apply("e").run_to(3.0);
        assert_eq!(f.log("pace"), "pace 90@0, pace 60@2");
    });
}

#[test]
fn an_effect_clamps_once_and_after_its_bounds_have_moved() {
    let mut f = Fight::new(
        r#"effects: {
        "swing": (changes: [Add("health", -150), Add("health", 120)]),
        "grow": (changes: [Add("health", 80), Add("max_health", 50)]),
    }"#,
    );
    assert_eq!(f.apply("swing").get("health"), 70.0);
    assert_eq!(f.count("depleted"), 0);
    assert_eq!(f.apply("grow").get("health"), 150.0);
}

#[test]
fn content_chooses_what_a_new_maximum_does_to_its_pool() {
    let mut f = Fight::new(
        r#"attributes: {
        "clamped": (pool: true, max: "power", default: 80),
        "ratio": (pool: true, max: "power", default: 80, on_max_change: KeepRatio),
        "shifted": (pool: true, max: "power", default: 80, on_max_change: AddDifference),
    }"#,
    );
    let pools = |f: &Fight| ["clamped", "ratio", "shifted"].map(|pool| f.get(pool));
    assert_eq!(pools(f.set("power", 200.0)), [80.0, 160.0, 180.0]);
    assert_eq!(pools(f.set("power", 50.0)), [50.0, 40.0, 30.0]);
    assert_eq!(pools(f.set("power", 100.0)), [50.0, 80.0, 80.0]);
}

#[test]
fn derived_attributes_follow_at_once() {
    let mut f = Fight::new(
        r#"
        attributes: { "vitality": 5, "bulk": (derived: "100 + 10 * vitality"), "a_half": (derived: "bulk / 2") },
        effects: { "e": (duration: 1, modifiers: [Add("vitality", 2), Percent("bulk", 50)]) }"#,
    );
    assert_eq!(f.get("bulk"), 150.0);
    assert_eq!(f.set("vitality", 8.0).get("bulk"), 180.0);
    assert_eq!(f.apply("e").get("a_half"), 150.0);
    let bulk = f.id("bulk");
    assert_eq!(f.sim.edit().set_base(f.me, bulk, 1.0), Err(Error::Derived));
}

#[test]
fn attributes_follow_the_level() {
    let mut f = Fight::new(
        r#"curves: { "growth": {1: 10, 5: 30} },
        attributes: { "might": (derived: "curve('growth', self.level)") }"#,
    );
    assert_eq!(f.get("might"), 10.0);
    f.sim.edit().set_level(f.me, 3.0).unwrap();
    assert_eq!(f.get("might"), 20.0);
}

#[test]
fn a_cycle_of_attributes_does_not_load() {
    assert_rejected(
        r#"attributes: { "x": (derived: "y"), "y": (max: "x") }"#,
        "cycle",
    );
}

#[test]
fn a_result_that_is_not_finite_is_dropped_and_reported() {
    for effect in [
        r#"changes: [Add("power", "1 / armor")]"#,
        r#"changes: [Multiply("power", 1e308)]"#,
        r#"duration: 1, modifiers: [Add("power", "armor / armor")]"#,
        r#"duration: 1, modifiers: [Multiply("power", 1e308)]"#,
        r#"damage: "armor / armor""#,
    ] {
        let mut f = Fight::new(&format!(r#"effects: {{ "e": ({effect}) }}"#));
        _ = f.try_apply(f.me, "e");
        assert_eq!(
            (f.get("power"), f.get("health")),
            (100.0, 100.0),
            "{effect}"
        );
        assert!(
            matches!(f.faults()[..], [Fault::NotFinite { .. }]),
            "{effect}"
        );
    }
}

#[test]
fn modifiers_removed_in_any_order_leave_the_exact_base() {
    let mut f = Fight::new(
        r#"effects: {
        "0": (duration: Infinite, modifiers: [Percent("power", 10)]),
        "1": (duration: Infinite, modifiers: [Percent("power", 20)]),
        "2": (duration: Infinite, modifiers: [Percent("power", 70)]),
    }"#,
    );
    let power = f.id("power");
    for round in 0..10_000 {
        let mut held = ["0", "1", "2"].map(|name| f.hold(name));
        assert_close(f.view().attribute(f.me, power).unwrap(), 200.0);
        held.rotate_left(round % 3);
        held.swap(0, round % 2);
        held.into_iter().for_each(|effect| _ = f.remove(effect));
        f.forget();
        assert_eq!(f.view().attribute(f.me, power), Some(100.0));
    }
}

#[test]
fn death_gives_nothing_to_pools_whose_maximum_it_lowers() {
    let mut f = Fight::new(
        r#"attributes: {
            "most": 100,
            "rage": (pool: true, max: "most", default: 30, on_max_change: KeepRatio),
            "focus": (pool: true, max: "most", default: 30, on_max_change: AddDifference),
        },
        effects: { "vast": (duration: 9, modifiers: [Add("most", 100)]) }"#,
    );
    f.apply("vast").set("health", 0.0).set("health", 50.0);
    assert_eq!([f.get("rage"), f.get("focus")], [30.0, 30.0]);
}

#[test]
fn whoever_dies_under_a_curse_on_health_stays_dead_when_death_lifts_it() {
    for curse in [r#"Add("health", -30)"#, r#"Override("health", 0)"#] {
        let mut f = Fight::new(&format!(
            r#"effects: {{ "curse": (duration: 9, modifiers: [{curse}]) }}"#
        ));
        f.set("health", 20.0).apply("curse");
        assert!(f.holds("not alive(self) and health == 0 and stacks(curse) == 0"));
    }
}
