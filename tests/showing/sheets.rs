use crate::fight::*;
use crate::wire::assert_round_trips;

const BOOK: &str = r#"
    abilities: { "bolt": (
        tags: "Fire",
        description: "{damage} damage at {range} m, burns for {burn:1}. {cost} mana, {cooldown} s, {charges} charges. Rank {level}.",
        values: { "damage": "attack * level", "burn": "damage / 8", "reach": 10 },
        target: Actor(range: "reach"),
        memory: { "extra": "2 * level" },
        cost: [{ "mana": 10 }, { "mana": "extra", "health": 1 }],
        cooldown: [(seconds: 4, charges: "level"), (seconds: 1, group: "global")],
    ) },
    effects: {
        "talent": (duration: Infinite, ability_modifiers: [
            Percent("damage", 50, "Fire"), Add("reach", 2), Percent(Cost("mana"), -25), Multiply(Cooldown, 0.5),
        ]),
        "weak": (duration: Infinite, ability_modifiers: Add(what: "damage", amount: 2, group: "g")),
        "strong": (duration: Infinite, ability_modifiers: Add(what: "damage", amount: 6, group: "g")),
        "fixed": (duration: Infinite, ability_modifiers: Override("damage", 7)),
    }"#;

fn sheet(f: &Fight, level: f64) -> AbilitySheet {
    f.view()
        .ability_sheet(f.me, Grant::new(f.id("bolt")).level(level))
        .unwrap()
}

fn ends(number: &Explained) -> (f64, f64, usize) {
    (number.base, number.value, number.modifiers.len())
}

#[test]
fn an_ability_that_is_not_granted_has_its_numbers_at_any_level() {
    let mut f = Fight::new(BOOK);
    let talent = f.hold("talent");
    let before = f.sim.checksum();
    let sheet = sheet(&f, 3.0);
    assert!(!sheet.is_granted);
    assert_eq!(ends(sheet.value("damage").unwrap()), (30.0, 45.0, 1));
    assert_eq!(ends(sheet.value("burn").unwrap()), (5.625, 5.625, 0));
    assert_eq!(ends(sheet.range.as_ref().unwrap()), (10.0, 12.0, 1));
    assert_eq!(ends(sheet.cost(f.id("mana")).unwrap()), (16.0, 12.0, 1));
    assert_eq!(ends(sheet.cost(f.id("health")).unwrap()), (1.0, 1.0, 0));
    assert_eq!(sheet.costs.len(), 2);
    let cooldowns = Vec::from_iter(
        sheet
            .cooldowns
            .iter()
            .map(|it| (&*it.name, ends(&it.seconds), it.max_charges)),
    );
    assert_eq!(
        cooldowns,
        [("bolt", (4.0, 2.0, 1), 3), ("global", (1.0, 0.5, 1), 1)]
    );
    let why = sheet.value("damage").unwrap().modifiers[0];
    assert_eq!(
        (why.handle, why.operation, why.magnitude),
        (talent, Operation::Percent, 50.0)
    );
    assert_eq!(
        sheet.description.as_deref(),
        Some("45 damage at 12 m, burns for 5.6. 12 mana, 2 s, 3 charges. Rank 3.")
    );
    assert_round_trips(&sheet);
    assert_eq!(f.sim.checksum(), before);
}

#[test]
fn the_sheet_is_what_the_ability_then_does() {
    let mut f = Fight::new(BOOK);
    let (bolt, foe) = (f.id("bolt"), f.foe(11.0, 0.0));
    let promised = sheet(f.apply("talent"), 3.0);
    f.sim
        .edit()
        .grant(f.me, Grant::new(bolt).level(3.0))
        .unwrap();
    let granted = f.view().ability_sheet(f.me, bolt).unwrap();
    assert!(granted.is_granted);
    assert_eq!(
        (granted.level, &granted.description),
        (3.0, &promised.description)
    );
    assert_eq!(sheet(&f, 4.0).value("damage").unwrap().value, 60.0);

    f.sim.edit().activate_on(f.me, bolt, foe).unwrap();
    assert_eq!(f.get("mana"), 88.0);
    assert_eq!(
        f.view().cooldown(f.me, bolt).unwrap().left,
        Time::from_secs(2.0)
    );
}

#[test]
fn a_modifier_that_is_outdone_is_listed_and_not_counted() {
    let mut f = Fight::new(BOOK);
    let counted = |f: &Fight| {
        let damage = sheet(f, 1.0).value("damage").unwrap().clone();
        (
            damage.value,
            Vec::from_iter(damage.modifiers.iter().map(|it| it.is_counted)),
        )
    };
    assert_eq!(
        counted(f.apply("weak").apply("strong")),
        (16.0, vec![false, true])
    );
    assert_eq!(counted(f.apply("fixed")), (7.0, vec![false, false, true]));
}

#[test]
fn the_games_own_text_is_filled_in_the_same_way() {
    let f = Fight::new(BOOK);
    let sheet = sheet(&f, 1.0);
    let fill = |text| f.content.describe_ability(&sheet, text);
    assert_eq!(
        fill("{{é}} {burn} {burn:0} {burn:1} {burn:3} {burn:%} {burn:1%} {cost.health} {cooldown.global}").unwrap(),
        "{é} 1.25 1 1.3 1.250 125% 125.0% 1 1"
    );
    let error = fill("é {damag}!").unwrap_err();
    assert_eq!(
        error.to_string(),
        "there is no placeholder `damag`; did you mean `damage`?"
    );
    assert_eq!(error.at(), 3..10);
}

#[test]
fn a_wrong_placeholder_is_a_load_error() {
    let described = |text: &str| {
        format!(r#"abilities: {{ "a": (values: {{"x": 1}}, description: "{text}") }}"#)
    };
    assert_rejected(
        &described("ab {y}"),
        "test.ron:1:56: error: in the description of `a`, there is no placeholder `y`",
    );
    assert_rejected(&described("{cost}"), "no placeholder `cost`");
    assert_rejected(&described("{range}"), "no placeholder `range`");
    assert_rejected(&described("{x"), "this `{` has no partner");
    assert_rejected(&described("x}"), "this `}` has no partner");
    assert_rejected(&described("{x:.2f}"), "is no way to write a number");
    assert_rejected(
        r#"effects: { "e": (duration: Infinite, description: "{duration}") }"#,
        "no placeholder `duration`",
    );
}

#[test]
fn a_value_wins_over_a_built_in_placeholder_and_one_that_is_not_finite_is_left_out() {
    let f = Fight::new(
        r#"abilities: { "bolt": (values: {"cooldown": 7, "odd": "1 / armor"}, cooldown: 2, description: "{cooldown} {odd}") }"#,
    );
    let sheet = sheet(&f, 1.0);
    assert_eq!(
        (sheet.description.as_deref(), sheet.value("odd")),
        (Some("7 ?"), None)
    );
    assert_eq!(
        f.view()
            .ability_sheet(f.me, Grant::new(f.id("bolt")).level(f64::NAN)),
        None
    );
}

#[test]
fn an_effect_shows_its_variables_and_tags() {
    let mut f = Fight::new(
        r#"effects: { "haste": (duration: 9, time_scale: 2), "shield": (
            description: "Absorbs {left} more for {remaining} of {duration} s.",
            duration: 8, tags: "A", grants: "B", params: ["left"], vars: {"by": "source"},
            interceptors: [(stage: Absorb, rules: Absorb("left"), cooldown: 0.1)],
        ) }"#,
    );
    let spec = f
        .view()
        .spec(f.id("shield"), f.me)
        .set("left", 50.0)
        .tag(f.id("C"));
    let handle = f.sim.edit().apply_spec(f.me, &spec).unwrap().unwrap();
    f.damage(f.me, 20.0);
    let sheet = f.run_to(3.0).view().effect_sheet(handle).unwrap();
    assert_eq!(
        sheet.variables,
        [("left".into(), 30.0.into()), ("by".into(), f.me.into())]
    );
    assert_eq!(
        (&sheet.tags, &sheet.grants),
        (&vec![f.id("A"), f.id("C")], &vec![f.id("B")])
    );
    assert_eq!(
        sheet.description.as_deref(),
        Some("Absorbs 30 more for 5 of 8 s.")
    );
    assert_eq!(
        f.content
            .describe_effect(&sheet, "{left}/{stacks}")
            .unwrap(),
        "30/1"
    );
    assert_eq!(
        f.view().effect_variable(handle, "left"),
        Some(Value::Number(30.0))
    );
    assert_eq!(f.view().effect_variable(handle, "right"), None);
    assert_round_trips(&sheet);
    f.apply("haste").run_to(4.0);
    assert_eq!(
        f.view().effect_sheet(handle).unwrap().left,
        Some(Time::from_secs(3.0))
    );
    assert_eq!(f.run_to(9.0).view().effect_sheet(handle), None);
}
