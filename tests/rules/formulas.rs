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

const SHARED: &str = r#"
    constants: { "reach": 2, "far": "2 * Reach", "debt": -3 },
    formulas: {
        "wounded": "health < 50",
        "twice": (params: "x", gives: "x + x"),
        "reduced": (params: { "attack": Number, "victim": Actor }, gives: "attack - twice(victim.attack)"),
        "aimed": "target.health",
        "frozen": (params: "x", gives: "snapshot(x)"),
    },"#;

#[test]
fn constants_and_formulas_stand_in_any_expression() {
    let steps = r#"Set("reach", 7), Damage("reduced(20 * far, self) + reach", "self")"#;
    let mut f = Fight::new(&ability(steps, SHARED));
    assert_close(f.get("debt ^ 2 + 3 * twice(1 + reach)"), 27.0);
    assert!(!f.holds("wounded"));
    // The variable hides `reach` in the step, and not in `far`.
    assert_close(f.cast("it").get("health"), 33.0);
    assert!(f.holds("wounded and wounded()"));
}

#[test]
fn constants_stand_for_plain_numbers() {
    let mut f = Fight::new(&format!(
        r#"{SHARED} attributes: {{ "luck": "far" }}, curves: {{ "c": {{ 1: "debt" }} }},
        actors: {{ "ogre": (radius: "twice(far)") }}"#
    ));
    f.me = f.spawn("ogre", "red", 30.0, 0.0);
    assert_close(f.get("100 * luck + 10 * self.radius + curve(c)"), 477.0);
}

#[test]
fn a_constant_or_a_formula_wins_over_a_built_in_name() {
    let f = Fight::new(
        r#"constants: { "max": 4 }, formulas: { "dot": (params: "x", gives: "x + 1") }"#,
    );
    assert_close(f.get("max(dot(max), 1)"), 5.0);
}

#[test]
fn constants_and_formulas_count_in_the_hash() {
    let hash = |from, to| load(&SHARED.replace(from, to)).hash();
    assert_ne!(hash("-3", "-4"), load(SHARED).hash());
    assert_ne!(hash("x + x", "x * x"), load(SHARED).hash());
}

#[test]
fn mistakes_in_constants_and_formulas_are_located() {
    for (text, words) in [
        (
            r#"constants: {"a": "b", "b": "a"}"#,
            "test.ron:1:20: error: in `b`: `a` depends on itself: a -> b -> a",
        ),
        (
            r#"formulas: {"f": "1 + atack"}"#,
            "test.ron:1:23: error: unknown attribute",
        ),
        (r#"constants: {"a": "attack"}"#, "belongs in `formulas`"),
        (r#"constants: {"a": [1]}"#, "expected a number"),
        (r#"constants: {"Armor": 1}"#, "an attribute has that name"),
        (r#"constants: {"level": 1}"#, "keep that word"),
        (
            r#"constants: {"a": 1}, formulas: {"a": 1}"#,
            "a constant has that name",
        ),
        (
            r#"formulas: {"f": (params: ["x", "x"], gives: 1)}"#,
            "listed twice",
        ),
        (r#"formulas: {"f": (params: "x")}"#, "needs `gives`"),
    ] {
        assert_rejected(text, words);
    }
    for (effect, words) in [
        (r#"chance: "twice(1, 2)""#, "write it as `twice(x)`"),
        (r#"chance: "twice(self)""#, "expected a number"),
        (r#"chance: "twise(1)""#, "`twice`"),
        (r#"chance: "reach()""#, "no brackets"),
        (r#"chance: "twice(random(0, 1))""#, "would roll each time"),
        (
            r#"duration: 1, modifiers: Add("armor", "frozen(1 + stacks)")"#,
            "has no meaning",
        ),
    ] {
        assert_rejected(&format!(r#"{SHARED} effects: {{"e": ({effect})}}"#), words);
    }
    for (actor, words) in [
        (
            r#"speed: "aimed""#,
            "in `aimed`: `target` cannot be used here",
        ),
        (r#"radius: "attack""#, "can change during a fight"),
        (r#"radius: "debt""#, "found the number -3"),
    ] {
        assert_rejected(&format!(r#"{SHARED} actors: {{"a": ({actor})}}"#), words);
    }
}

#[test]
fn formulas_cannot_expand_without_bound() {
    let chain = |count: usize, body: &str| {
        let link = |at: usize| {
            format!(
                r#""f{}": "{}","#,
                at + 1,
                body.replace('F', &format!("f{at}"))
            )
        };
        let links: String = (0..count).map(link).collect();
        format!(r#"formulas: {{ "f0": "attack", {links} }}"#)
    };
    assert_rejected(&chain(40, "F + F"), "expand to more than");
    assert_rejected(&chain(200, "F"), "nests more than");
    assert_rejected(
        &chain(9, &format!("{}F{}", "abs(".repeat(60), ")".repeat(60))),
        "nests more than",
    );
}

#[test]
fn a_stack_limit_scales() {
    let effect = r#"effects: { "venom": (duration: 9, stacking: (limit: "by_level(2, 5)")) }"#;
    let steps = r#"Apply(effect: "venom", to: "self", level: "armor", stacks: 4)"#;
    let mut f = Fight::new(&ability(steps, effect));
    for (level, stacks) in [(1.0, 2.0), (1.5, 3.0), (2.0, 5.0), (1.0, 5.0)] {
        assert_close(
            f.set("armor", level).cast("it").get("stacks(venom)"),
            stacks,
        );
    }
    assert_rejected(
        r#"effects: {"e": (duration: 1, stacking: (limit: "5 / 2"))}"#,
        "a whole number",
    );
}

#[test]
fn a_projectile_keeps_the_radius_that_it_was_spawned_with() {
    let orb = r#"projectiles: { "orb": (speed: 5, radius: "source.armor", teams: Hostile, on_hit: Damage("10 * self.radius")) }"#;
    for (radius, health) in [(-1.0, 100.0), (1.0, 100.0), (2.0, 80.0)] {
        at_every_rate(&ability(r#"Spawn("orb")"#, orb), |f| {
            let foe = f.foe(8.0, 2.0);
            f.set("armor", radius)
                .cast("it")
                .set("armor", 0.0)
                .run_to(1.0);
            // A reload carries the fight as a save does.
            assert_eq!(f.sim.reload(f.content.clone()).ended, []);
            f.run_to(4.0);
            assert_close(f.health(foe), health);
        });
    }
}

#[test]
fn a_montage_length_scales_and_waits_for_its_last_notify() {
    let channel = r#"montages: { "m": (length: "armor", notifies: (at: 1, name: "n"), windows: (tags: "Casting")) }"#;
    for (length, end) in [(3.0, 3.0), (-2.0, 1.0)] {
        at_every_rate(&ability(r#"Montage("m"), Cue("A")"#, channel), |f| {
            f.set("armor", length).cast("it");
            let shown = f.view().montage(f.me).unwrap().length;
            assert_close(shown.as_secs(), end);
            assert_eq!(f.run_to(2.0).holds("has(Casting)"), end > 2.0);
            f.run_to(5.0);
            assert_eq!(f.times("cue A"), [end]);
        });
    }
}
