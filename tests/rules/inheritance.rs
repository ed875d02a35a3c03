//! Definitions that extend others, and templates.

use crate::fight::*;

#[test]
fn an_ability_inherits_its_base_and_has_its_own_cooldown() {
    let mut f = Fight::new(
        r#"abilities: {
            "jab": (holds: "A", cost: {"mana": 10}, cooldown: 5, vars: {"harm": 3, "total": "2 * harm"},
                steps: [Damage("total", "self"), Wait(1)]),
            "hook": (extends: "jab", holds: ["A", "B"], cost: {"mana": 25}),
            "smash": (extends: "Hook", vars: {"harm": 20}),
        }"#,
    );
    f.cast("smash");
    assert_close(f.get("health"), 60.0);
    assert_close(f.get("mana"), 75.0);
    assert!(f.holds("tag_count(A) == 1 and has(B) and cooldown(smash) == 5"));
    assert_close(f.cast("jab").get("health"), 54.0);
}

#[test]
fn effects_projectiles_and_zones_inherit() {
    let more = r#"
        effects: {
            "ward": (duration: 9, params: "base", modifiers: Add("armor", "base")),
            "aegis": (extends: "ward", params: {"who": Actor}, modifiers: Add("armor", "who.attack")),
        },
        projectiles: { "dart": (10), "arrow": (extends: "dart", teams: Hostile, on_hit: Damage(7)) },
        zones: {
            "fire": (area: Radius(radius: 9, teams: Hostile), lifetime: 1, period: 1, on_period: Damage(1)),
            "blaze": (extends: "fire", lifetime: 3),
        }"#;
    let steps =
        r#"Apply("aegis", "self", {"base": 2, "who": "self"}), Spawn("arrow"), Spawn("blaze")"#;
    let mut f = Fight::new(&ability(steps, more));
    let foe = f.foe(4.0, 0.0);
    assert_close(f.cast("it").run_to(5.0).get("armor"), 12.0);
    assert_close(f.health(foe), 90.0);
}

const GEAR: &str = r#"
    templates: {
        "crit": (defaults: {"factor": 2}, interceptors: (on: DamageDealt, rules: Scale("$factor"))),
        "affix": (params: ["stat", "amount"], modifiers: Add("$stat", "$amount")),
        "leech": (params: "stat", triggers: (on: "Combat.Dealt", cooldown: 9, cooldown_group: "$stat",
            steps: SetBase("$stat", "base($stat) + event.dealt"))),
    },"#;

#[test]
fn a_template_serves_any_attribute_and_is_inherited() {
    let more = format!(
        r#"{GEAR} effects: {{
            "axe": (duration: Infinite, uses: ["crit", ("affix", {{"stat": "attack", "amount": 5}})]),
            "great_axe": (extends: "axe", uses: [("crit", {{"factor": 1.5}}), ("leech", {{"stat": "armor"}})]),
        }},
        actors: {{ "leech": (extends: "dummy", uses: ("leech", {{"stat": "power"}})), "young": (extends: "leech") }}"#
    );
    let mut f = Fight::new(&ability(
        r#"Target(Radius(radius: 9, teams: Hostile)), Damage("attack")"#,
        &more,
    ));
    f.me = f.spawn("young", "red", 0.0, 3.0);
    let foe = f.foe(2.0, 0.0);
    f.apply("great_axe").cast("it");
    assert_close(f.health(foe), 55.0);
    assert!(f.holds("armor == 45 and power == 145"));
}

#[test]
fn bases_and_templates_count_in_the_hash() {
    let text =
        format!(r#"{GEAR} effects: {{"a": (duration: 7, uses: "crit"), "b": (extends: "a")}}"#);
    for number in ["2", "7"] {
        assert_ne!(load(&text.replace(number, "3")).hash(), load(&text).hash());
    }
}

#[test]
fn mistakes_in_extends_and_uses_are_refused() {
    for (text, words) in [
        (
            r#"effects: {"a": (extends: "b"), "b": (extends: "a")}"#,
            "extends itself",
        ),
        (
            r#"abilities: {"slash": (), "b": (extends: "slsh")}"#,
            "unknown ability `slsh`; did you mean `slash`",
        ),
        (
            r#"zones: {"z": (extends: "dummy")}"#,
            "unknown zone `dummy`",
        ),
        (
            r#"zones: {"y": (), "z": (extends: "y", lifetim: 1)}"#,
            "no field `lifetim`",
        ),
        (r#"effects: {"a": (uses: "crt")}"#, "unknown template `crt`"),
        (r#"effects: {"a": (uses: "crit")}"#, "needs a `duration`"),
        (
            r#"effects: {"a": (duration: 1, uses: "leech")}"#,
            "needs a value for `stat`",
        ),
        (
            r#"effects: {"a": (duration: 1, uses: ("crit", {"x": 1}))}"#,
            "no parameter `x`",
        ),
        (
            r#"effects: {"a": (duration: 1, uses: ("leech", {"stat": "amor"}))}"#,
            "`amor`",
        ),
        (r#"abilities: {"a": (uses: "crit")}"#, "only an effect"),
    ] {
        assert_rejected(&format!("{GEAR} {text}"), words);
    }
    let line: String = (0..99)
        .map(|at| format!(r#""e{}": (extends: "e{at}"),"#, at + 1))
        .collect();
    assert_rejected(
        &format!(r#"effects: {{"e0": (), {line}}}"#),
        "at most 64 effects long",
    );
    assert!(
        load(GEAR).warnings()[0]
            .message()
            .contains("nothing uses the template")
    );
}

#[test]
fn a_reload_follows_constants_formulas_bases_and_templates() {
    let text = r#"
        constants: { "bonus": 1 },
        formulas: { "boosted": "bonus + 20" },
        templates: { "plated": (modifiers: Add("armor", "boosted + 300")) },
        effects: {
            "mail": (duration: Infinite, uses: "plated", modifiers: Add("armor", 4000)),
            "fine_mail": (extends: "mail"),
        }"#;
    for (old, new, armor) in [
        ("1", "2", 4322.0),
        ("20", "30", 4331.0),
        ("300", "400", 4421.0),
        ("4000", "5000", 5321.0),
    ] {
        let mut f = Fight::new(text);
        assert_close(f.apply("fine_mail").get("armor"), 4321.0);
        f.content = load(&text.replace(old, new));
        assert_eq!(f.sim.reload(f.content.clone()).ended, []);
        assert_close(f.get("armor"), armor);
    }
}
