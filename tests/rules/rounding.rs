//! Rounding decides nothing: what is spent in equal parts runs out, and no tick is lost or gained.

use crate::fight::*;

/// Parts of 100 whose sum in floating point falls short of it, and parts whose sum overshoots.
const PARTS: [u32; 8] = [3, 6, 7, 9, 12, 19, 97, 700];

fn after_equal_parts(effects: &str, parts: u32, prepare: impl Fn(&mut Fight)) -> Fight {
    let effects = effects.replace("PART", &format!("100 / {parts}"));
    let mut f = Fight::new(&format!("effects: {{ {effects} }}"));
    prepare(&mut f);
    for _ in 0..parts {
        f.apply("part");
    }
    f
}

#[test]
fn damage_in_equal_parts_kills_with_the_last() {
    for parts in PARTS {
        let mut f = after_equal_parts(r#""part": (damage: "PART")"#, parts, |_| {});
        assert!(!f.holds("alive(self)"), "{parts} parts");
        assert_eq!(f.count("hit"), parts as usize);
    }
}

#[test]
fn the_last_part_is_lethal_to_an_interceptor_too() {
    let effects = r#""part": (damage: "PART"),
        "luck": (duration: 9, interceptors: [(stage: Lethal, rules: [Amount("health - 0.001")])])"#;
    for parts in PARTS {
        let f = after_equal_parts(effects, parts, |f| _ = f.apply("luck"));
        assert!(f.holds("alive(self)"), "{parts} parts");
        assert_close(f.get("health"), 0.001);
    }
}

#[test]
fn a_remainder_that_is_no_rounding_stays() {
    let mut f = Fight::new("");
    let report = f.damage(f.me, 99.999_999);
    assert_eq!(report.dealt, 99.999_999);
    assert!(f.holds("alive(self)"));
}

#[test]
fn a_pool_that_is_drained_or_filled_in_equal_parts_reaches_its_bound() {
    for parts in PARTS {
        for drain in [
            r#"changes: [Add("mana", "-PART")]"#,
            r#"damage: (amount: "PART", attribute: "mana")"#,
            r#"on_apply: SetBase("mana", "mana - PART")"#,
            r#"on_apply: Pay({ "mana": "PART" })"#,
        ] {
            let f = after_equal_parts(&format!(r#""part": ({drain})"#), parts, |_| {});
            assert_eq!(f.get("mana"), 0.0, "{drain} in {parts} parts");
        }
        for fill in [
            r#"changes: [Add("mana", "PART")]"#,
            r#"heal: (amount: "PART", attribute: "mana")"#,
        ] {
            let f = after_equal_parts(&format!(r#""part": ({fill})"#), parts, |f| {
                _ = f.set("mana", 0.0)
            });
            assert_eq!(f.get("mana"), 100.0, "{fill} in {parts} parts");
        }
    }
}

#[test]
fn a_shield_that_is_spent_in_equal_parts_breaks_and_lets_nothing_through() {
    for rules in [
        r#"Absorb("left")"#,
        r#"Set("left", "left - hit.amount"), Amount(0)"#,
    ] {
        let effects = format!(
            r#""part": (damage: "PART"),
            "shield": (duration: 9, vars: {{ "left": 100 }}, remove_when: "left <= 0",
                       interceptors: [(stage: Absorb, rules: [{rules}])])"#
        );
        for parts in PARTS {
            let f = after_equal_parts(&effects, parts, |f| _ = f.apply("shield"));
            assert_eq!(f.get("stacks(shield)"), 0.0, "{rules} in {parts} parts");
            assert_eq!(f.get("health"), 100.0, "{rules} in {parts} parts");
        }
    }
}

/// Durations and periods, with the ticks that are due.
const TICKS: [(&str, &str, usize); 6] = [
    ("3.1", "0.3875", 8),
    ("2", "2 / 3", 3),
    ("10 / 3", "1 / 3", 10),
    ("10", "1 / 60", 600),
    ("10", "1 / 30", 300),
    ("1", "0.3", 3),
];

#[test]
fn an_effect_has_the_ticks_that_its_exact_period_gives() {
    for (duration, period, ticks) in TICKS {
        let mut f = Fight::new(&format!(
            r#"effects: {{ "rot": (duration: "{duration}", period: "{period}", damage: 0.01) }}"#
        ));
        f.apply("rot").run_to(11.0);
        assert_eq!(f.count("hit"), ticks, "{period} in {duration}");
    }
}

#[test]
fn so_has_a_zone() {
    for (lifetime, period, ticks) in TICKS {
        let mut f = Fight::new(&format!(
            r#"zones: {{ "fire": (area: Radius(3), lifetime: "{lifetime}", period: "{period}", on_period: Damage(0.01)) }}"#
        ));
        f.foe(20.0, 0.0);
        f.sim.spawn("fire", [20.0, 0.0, 0.0]).unwrap();
        f.run_to(11.0);
        assert_eq!(f.count("hit"), ticks, "{period} in {lifetime}");
    }
}

#[test]
fn resistance_that_shortens_a_poison_and_its_period_alike_keeps_every_tick() {
    for resistance in 1..60 {
        let share = 1.0 - f64::from(resistance) * 0.0125;
        let mut f = Fight::new(&format!(
            r#"effects: {{
                "tough": (duration: 9, interceptors: [(on: EffectTaken, rules: [Scale({share})])]),
                "rot": (duration: 4, period: "0.5 * {share}", damage: 1),
            }}"#
        ));
        f.apply("tough").apply("rot").run_to(5.0);
        assert_eq!(f.health(f.me), 92.0, "at a share of {share}");
    }
}
