//! The named values of abilities, and effects that modify those, costs and cooldowns.

use crate::fight::*;

const KIT: &str = r#"
    abilities: {
        "bolt": (
            tags: ["Spell", "Fire"], input: "fire", mode: WhileHeld,
            values: { "damage": "by_level(10, 20) + armor", "count": 1, "burn": "damage / 2" },
            cost: { "mana": "50 * count" }, cooldown: 10, when: "damage > 0",
            steps: Spawn(what: "shot"),
        ),
        "big_bolt": (extends: "bolt", values: { "damage": 30 }),
        "chop": (
            tags: "Attack.Heavy", values: { "damage": 7 }, cooldown: 10,
            cost: [{ "mana": 10 }, "tithe", "heat"],
            steps: [Until("damage > 20"), Cue("A")],
        ),
    },
    projectiles: { "shot": (speed: 5, on_hit: Damage(amount: "value(damage)", effects: "burn")) },
    effects: {
        "tithe": (changes: Percent("mana", -10)),
        "heat": (changes: Add("power", "value(damage)")),
        "burn": (duration: 1, period: 1, damage: "value(burn)"),
        "hot": (duration: Infinite, ability_modifiers: Percent("damage", 100, "Fire")),
        "hotter": (extends: "hot", ability_modifiers: Add("damage", 1)),
        "sharp": (duration: Infinite, stacking: (), ongoing: "not has(Stunned)", ability_modifiers: Add("damage", 5)),
        "strong": (duration: Infinite, ability_modifiers: Add("damage", "armor")),
        "gem": (duration: Infinite, ability_modifiers: Multiply(what: "damage", amount: 2, group: "gem")),
        "thrift": (duration: Infinite, ability_modifiers: [Percent(Cost, -20, "Spell"), Multiply(Cooldown, 0.5, "Spell")]),
        "rebate": (duration: Infinite, stacking: (), ability_modifiers: Add(Cost("mana"), -15)),
        "cool": (duration: Infinite, ability_modifiers: Add(Cost("power"), -3)),
    },
"#;

fn value(f: &Fight, ability: &str, name: &str) -> f64 {
    f.view().ability_value(f.me, f.id(ability), name).unwrap()
}

fn cost(f: &Fight, ability: &str, attribute: &str) -> f64 {
    f.view().cost(f.me, f.id(ability), f.id(attribute)).unwrap()
}

fn armed() -> Fight {
    let mut f = Fight::new(KIT);
    f.grant("bolt");
    f.grant("chop");
    f
}

#[test]
fn values_follow_their_actor_and_are_inherited() {
    let mut f = armed();
    assert_eq!(f.view().ability_value(f.me, f.id("big_bolt"), "burn"), None);
    assert_eq!(f.view().ability_value(f.me, f.id("chop"), "burn"), None);
    f.grant("big_bolt");
    assert_eq!(value(&f, "big_bolt", "burn"), 15.0);
    f.set("armor", 4.0);
    assert_eq!(value(&f, "bolt", "burn"), 7.0);
    f.set("armor", -10.0);
    assert_eq!(f.activate("bolt"), Err(Refusal::Condition));
}

#[test]
fn a_projectile_keeps_what_it_left_with_and_its_effect_takes_its_own() {
    at_every_rate(KIT, |f| {
        let foe = f.foe(10.0, 0.0);
        let hot = f.hold("hot");
        f.cast("bolt").run_to(1.0).remove(hot).run_to(5.0);
        assert_eq!(f.health(foe), 100.0 - 20.0 - 5.0);
    });
}

#[test]
fn modifiers_and_carried_values_survive_a_load_and_a_reload() {
    let mut f = armed();
    f.foe(10.0, 0.0);
    f.apply("hot").cast("bolt").run_to(1.0);
    let saved = f.sim.save();
    f.sim.load(&saved).unwrap();
    // A load gives everybody a new entity.
    let dummies = f.all("dummy");
    let foe = dummies[1];
    f.me = dummies[0];
    assert_eq!(value(&f, "bolt", "damage"), 20.0);

    f.sim
        .reload(load(&KIT.replace(r#""damage", 100"#, r#""damage", 200"#)));
    f.content = f.sim.content().clone();
    assert_eq!(value(&f, "bolt", "damage"), 30.0);
    f.run_to(5.0);
    assert_eq!(f.health(foe), 100.0 - 20.0 - 15.0);
}

#[test]
fn making_what_reads_a_missing_value_is_a_warning_and_gives_zero() {
    let mut f = Fight::new(
        r#"abilities: { "has": (values: { "harm": 5 }), "lacks": (steps: Apply("e", "self")) },
        effects: { "e": (damage: "1 + value(harm)") }"#,
    );
    assert!(
        f.content.warnings()[0]
            .to_string()
            .contains("`lacks` has no such value")
    );
    assert_eq!(f.cast("lacks").get("health"), 99.0);
}

#[test]
fn modifiers_match_tags_and_combine_as_those_of_attributes() {
    let mut f = armed();
    f.apply("hotter");
    assert_eq!(value(&f, "bolt", "damage"), 22.0);
    assert_eq!(value(&f, "bolt", "burn"), 11.0);
    assert_eq!(value(&f, "chop", "damage"), 8.0);
    f.apply("gem").apply("gem");
    assert_eq!(value(&f, "chop", "damage"), 16.0);
}

#[test]
fn modifiers_follow_stacks_and_inhibition() {
    let mut f = armed();
    f.apply("sharp").apply("sharp");
    assert_eq!(value(&f, "chop", "damage"), 17.0);
    f.tag("Stunned");
    assert_eq!(value(&f, "chop", "damage"), 7.0);
    f.untag("Stunned");
    assert_eq!(value(&f, "chop", "damage"), 17.0);
}

#[test]
fn a_live_condition_hears_of_a_stack_a_resumption_and_a_live_amount() {
    let mut f = armed();
    f.cast("chop")
        .apply("sharp")
        .apply("sharp")
        .run_to(1.0)
        .apply("sharp");
    assert_eq!(f.marks(), "A@1");

    let mut f = armed();
    f.tag("Stunned")
        .apply("sharp")
        .apply("sharp")
        .apply("sharp");
    f.cast("chop").run_to(2.0).untag("Stunned");
    assert_eq!(f.marks(), "A@2");

    let mut f = armed();
    f.apply("strong")
        .cast("chop")
        .run_to(3.0)
        .set("armor", 14.0);
    assert_eq!(f.marks(), "A@3");
}

#[test]
fn costs_and_cooldowns_are_modified_as_the_view_reports() {
    let mut f = armed();
    let length = |f: &Fight, name| f.view().cooldown(f.me, f.id(name)).unwrap().total.as_secs();
    assert_eq!(cost(&f, "bolt", "mana"), 50.0);
    let thrift = f.hold("thrift");
    assert_eq!(cost(&f, "bolt", "mana"), 40.0);
    assert_eq!(cost(&f, "bolt", "health"), 0.0);
    assert_eq!([length(&f, "bolt"), length(&f, "chop")], [5.0, 10.0]);
    f.cast("bolt").remove(thrift).run_to(6.0);
    assert_eq!(f.get("mana"), 60.0);
    assert_eq!(f.log("ready"), "ready bolt@5");
}

#[test]
fn a_cost_is_modified_once_as_a_whole_and_is_never_a_gift() {
    let mut f = armed();
    assert_close(cost(&f, "chop", "mana"), 19.0);
    f.apply("rebate").apply("cool");
    assert_close(cost(&f, "chop", "mana"), 4.0);
    assert_eq!(cost(&f, "chop", "power"), -4.0);
    f.apply("rebate").set("mana", 50.0).cast("chop");
    assert_eq!([f.get("mana"), f.get("power")], [50.0, 104.0]);
}

#[test]
fn held_input_starts_as_soon_as_a_modifier_makes_it_affordable() {
    let mut f = armed();
    f.set("mana", 45.0)
        .press("fire")
        .run_to(1.0)
        .apply("thrift")
        .run_to(2.0);
    assert_eq!(f.log("activated"), "activated bolt@1");
}

#[test]
fn a_games_own_formula_wins_over_the_function() {
    let f = Fight::new(r#"formulas: { "value": (params: ["x"], gives: "2 * x") }"#);
    assert_eq!(f.get("value(4)"), 8.0);
}

#[test]
fn mistakes_are_named() {
    let with = |fields: &str| format!(r#"abilities: {{ "it": ({fields}) }}"#);
    assert_rejected(
        &with(r#"values: { "armor": 1 }"#),
        "an attribute has that name",
    );
    assert_rejected(&with(r#"values: { "a": "b", "b": 1 }"#), "`b`");
    assert_rejected(&with(r#"values: { "a": "value(a)" }"#), "no value `a` here");
    assert_rejected(
        &with(r#"values: { "a": "random(1, 2)" }"#),
        "cannot be random",
    );
    assert_rejected(
        &with(r#"values: { "a": "charges(it)" }"#),
        "cannot read `charges`",
    );
    assert_rejected(
        &with(r#"values: { "a": 1 }, vars: { "a": 1 }"#),
        "has a value of that name",
    );
    assert_rejected(
        &with(r#"values: { "a": 1 }, steps: Set("a", 2)"#),
        "has a value of that name",
    );
    let many: String = (0..33).map(|n| format!(r#""v{n}": 1,"#)).collect();
    assert_rejected(&with(&format!("values: {{ {many} }}")), "at most 32 values");
    assert_rejected(
        r#"effects: { "e": (damage: "value(harm)") }"#,
        "unknown value `harm`",
    );
    assert_rejected(
        r#"effects: { "e": (duration: 1, ability_modifiers: Add("cost", 1)) }"#,
        "write `Cost` with no quotes",
    );
    assert_rejected(
        r#"effects: { "e": (ability_modifiers: Add(Cost, 1)) }"#,
        "needs a `duration`",
    );
}

const PASSIVE: &str = r#"
    abilities: {
        "hide": (on: Granted, values: { "thickness": "by_level(1, 2)" }, steps: Scope(effects: "thick")),
        "train": (steps: SetAbilityLevel("hide", 2)),
    },
    effects: {
        "thick": (duration: Infinite, modifiers: [Add("armor", "live_value(thickness)"), Add("power", "value(thickness)")]),
        "talent": (duration: 1, ability_modifiers: Add("thickness", 10)),
    },
"#;

#[test]
fn a_live_value_follows_later_levels_and_talents() {
    let mut f = Fight::new(PASSIVE);
    let before = [f.get("armor"), f.get("power")];
    let gained = |f: &Fight| [f.get("armor") - before[0], f.get("power") - before[1]];
    f.grant("hide");
    assert_eq!(gained(&f), [1.0, 1.0]);
    assert_eq!(gained(f.cast("train")), [2.0, 1.0]);
    assert_eq!(gained(f.apply("talent")), [12.0, 1.0]);
    assert_eq!(gained(f.run_to(2.0)), [2.0, 1.0]);
}

#[test]
fn a_modifier_of_values_cannot_read_a_live_one() {
    let circle = PASSIVE.replace(
        r#""thickness", 10"#,
        r#""thickness", "live_value(thickness)""#,
    );
    assert_rejected(&circle, "may itself depend on it");
}
