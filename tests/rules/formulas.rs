//! Values by level, sums, and numbers that are written once and used by name.

use crate::fight::*;

#[test]
fn by_level_is_linear_between_levels_and_flat_beyond_them() {
    for (level, armor) in [
        (0.0, 150.0),
        (1.0, 150.0),
        (1.5, 212.5),
        (2.0, 275.0),
        (3.0, 400.0),
        (9.0, 400.0),
    ] {
        let effect = r#"effects: { "ward": (duration: 9, modifiers: Add("armor", "by_level(150, 275, 40 * attack)")) }"#;
        let mut f = Fight::new(&ability(
            &format!(r#"Apply(effect: "ward", to: "self", level: {level})"#),
            effect,
        ));
        assert_close(f.cast("it").get("armor"), armor);
    }
}

#[test]
fn an_attribute_may_be_derived_by_level() {
    let mut f = Fight::new(
        r#"attributes: { "rank": (derived: "by_level(5, 7, 20)") },
        actors: { "elder": (extends: "dummy", level: 2) }"#,
    );
    assert_close(f.get("rank"), 5.0);
    f.me = f.spawn("elder", "red", 5.0, 0.0);
    assert_close(f.get("rank"), 7.0);
}

#[test]
fn dot_multiplies_directions() {
    let f = Fight::new("");
    assert_close(f.get("dot(point(1, 2, 3), point(4, -5, 6))"), 12.0);
    assert_close(f.get("dot(self.facing, point(-2, 7, 0))"), -2.0);
    assert_close(f.get("dot(none, self.facing)"), 0.0);
}

#[test]
fn sum_reads_each_entry_as_item() {
    let steps = r#"Target(Radius(radius: 9, teams: Hostile)),
        SetBase("armor", "sum(targets, item.health + attack)")"#;
    let mut f = Fight::new(&ability(steps, ""));
    let wounded = f.foe(2.0, 0.0);
    f.foe(4.0, 0.0);
    f.damage(wounded, 30.0);
    assert_close(f.cast("it").get("armor"), 190.0);
    assert_close(f.get("sum(empty, 1)"), 0.0);
    assert_close(f.get("sum(point(3, 0, 0), item.x)"), 3.0);
}

#[test]
fn a_live_sum_follows_its_entries() {
    let mut f = Fight::new(
        r#"effects: { "bond": (duration: 9, modifiers: Add("armor", "sum(source, item.attack)")) }"#,
    );
    let friend = f.friend(2.0, 0.0);
    f.apply_from(friend, "bond").set_on(friend, "attack", 25.0);
    assert_close(f.get("armor"), 25.0);
}

#[test]
fn mistakes_in_values_by_level_and_sums_are_refused() {
    for (amount, words) in [
        (r#""by_level()""#, "is given 0"),
        (r#""by_level(1, self)""#, "expected a number"),
        ("[1, 2.5]", r#"write "by_level(1, 2.5)""#),
        (r#""sum(3, 1)""#, "expected a list"),
        (r#""sum(targets)""#, "is given 1"),
        (r#""sum(item, 1)""#, "`item` cannot be used here"),
        (r#""sum(targets, sum(targets, 1))""#, "another `sum`"),
    ] {
        assert_rejected(&ability(&format!("Wait({amount})"), ""), words);
    }
}
