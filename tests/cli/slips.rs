//! A designer's slips, each with the place and the words that `check` gives it.

use crate::support::Folder;

const START: &str = r#"(tags: ["State.Stunned", "Event.Go"], inputs: ["attack"], teams: {"red": ()},
attributes: {"max_health": 100, "health": (pool: true, max: "max_health"), "mana": (pool: true, max: 50), "armor": 0}, vital: "health",
"#;

/// Where a slip is written, around `_`.
const FILE: &str = "_";
const ABILITY: &str = r#"abilities: {"a": (_)}"#;
const STEPS: &str = r#"abilities: {"a": (steps: [_])}"#;
const AMOUNT: &str = r#"abilities: {"a": (steps: [Damage("_", "self")])}"#;
const EFFECT: &str = r#"effects: {"e": (_)}"#;

/// Where, the slip with `§` at its place, and part of the message.
type Slip = (&'static str, &'static str, &'static str);

#[rustfmt::skip]
const ERRORS: &[Slip] = &[
    (FILE, "§abilitys: {}", "did you mean `abilities`?"),
    (FILE, r#"abilities: {"a": (), §"A": ()}"#, "already given"),
    (FILE, r#"abilities: §[("a", ())]"#, "expected a map"),
    (FILE, r#"actors: {"x": (extends: §"x")}"#, "extends itself"),
    (FILE, r#"actors: {"火": (team: §"rde")}"#, "did you mean `red`?"),
    (FILE, "version: §2", "reads up to 1"),
    (FILE, r#"include: §"gone.ron""#, "does not exist"),
    (FILE, r#"trees: {"t": §Selecter([])}"#, "did you mean `Select`?"),
    (FILE, "§# a comment", "begins with `//`"),
    (ABILITY, "§cooldwn: 1", "did you mean `cooldown`?"),
    (ABILITY, "cooldown: §-1", "at least 0"),
    (ABILITY, r#"cooldown: "§2s""#, "not a number"),
    (ABILITY, "cooldown: §0,5", "`0.5`"),
    (ABILITY, "cooldown §= 1", "expected `:`"),
    (ABILITY, r#"cooldown: §1 input: "attack""#, "a comma is missing"),
    (ABILITY, "cooldown: 1, §cooldown: 2", "given twice"),
    (ABILITY, r#"input: §"atack""#, "did you mean `attack`?"),
    (ABILITY, "input: §attack", "in quotes"),
    (ABILITY, r#"cost: {§"helth": 1}"#, "did you mean `health`?"),
    (ABILITY, r#"tags: [§"State.Stuned"]"#, "did you mean `State.Stunned`?"),
    (ABILITY, r#"steps: Damage(3, "self"§) Wait(1)"#, "a comma is missing"),
    (STEPS, r#"Loop(Damage(3, "self"§) Wait(1))"#, "a comma is missing"),
    (STEPS, r#"Apply(§"a", "self")"#, "unknown effect `a`; `a` is an ability"),
    (AMOUNT, "stacks(§a)", "`a` is an ability"),
    (STEPS, "§wait(1)", "did you mean `Wait`?"),
    (STEPS, "§Wait()", "needs `seconds`"),
    (STEPS, "Wait(1§", "expected `)`"),
    (STEPS, "§Damage(10)", "nobody to act on"),
    (STEPS, r#"Apply(§"burn", "self")"#, "unknown effect `burn`"),
    (STEPS, r#"Damage(§10 + 5, "self")"#, "double quotes"),
    (STEPS, "Target(§Spere(radius: 1))", "unknown target actor"),
    (STEPS, r#"If("health §= 0", [Wait(1)])"#, "`==`"),
    (STEPS, r#"If("§health", [Wait(1)])"#, "expected true or false"),
    (STEPS, r#"If("has(§State.Stuned)", [Wait(1)])"#, "did you mean `State.Stunned`?"),
    (AMOUNT, "10 + source.§armr", "did you mean `armor`?"),
    (AMOUNT, "§sorce.armor", "did you mean `source`?"),
    (AMOUNT, "§mni(1, 2)", "did you mean `min`?"),
    (AMOUNT, "§min(1)", "`min` takes"),
    (AMOUNT, "10 +§", "expected a number"),
    (AMOUNT, "§1 / 0", "not a finite number"),
    (EFFECT, r#"duration: 5, modifiers: [Add(§"armr", 10)]"#, "did you mean `armor`?"),
    (EFFECT, "period: §1", "needs a `duration`"),
    (EFFECT, "duration: 5, period: §0", "at least 0.001"),
    // How to write a percentage depends on what the number counts in.
    (EFFECT, r#"duration: 5, modifiers: Percent("armor", "-45§%")"#, "write -45% as -45"),
    (EFFECT, r#"duration: 5, modifiers: Percent("armor", "5§% * level")"#, "write 5% as 5"),
    (EFFECT, r#"duration: 5, modifiers: Percent("armor", §45%)"#, "leave out the sign in `Percent`"),
    (EFFECT, r#"duration: 5, modifiers: Multiply("armor", "-70§%")"#, "for 70% less write 0.3"),
    (EFFECT, r#"changes: Add("armor", "15§%")"#, "use `Percent` with 15"),
    (EFFECT, r#"duration: 5, interceptors: (rules: Scale("10§%"))"#, "for 10% more write 1.1, and for 10% of it 0.1"),
    (EFFECT, r#"chance: "35§%""#, "write 35% as 0.35"),
    (EFFECT, "chance: §35", "write 35% as 0.35"),
    (AMOUNT, "armor - 5§%", "write 5% as 0.05"),
    // A definition's name where a value should be.
    (ABILITY, r#"when: "§State.Stunned""#, "`State.Stunned` is a tag: write `has(target, State.Stunned)`, or `has(State.Stunned)`"),
    (STEPS, r#"If("not §source.State.Stunned")"#, "write `has(source, State.Stunned)`"),
    (STEPS, r#"If("§'State.Stunned'")"#, "write `has(target, State.Stunned)`"),
    (STEPS, r#"If("§Event.Go")"#, "`tagged(Event.Go)` to ask the event"),
    (STEPS, r#"Until("§attack")"#, "`pressed(attack)`"),
    // A list in place of a value for each level.
    (ABILITY, "cooldown: §[9, 7, 5]", r#"write "by_level(9, 7, 5)""#),
    (ABILITY, r#"cost: {"mana": §[10, 20]}"#, "a list is not a value for each level"),
    (EFFECT, "duration: §[1, 2]", "a list is not a value for each level"),
    // A word of the format's own, in quotes.
    (ABILITY, r#"on: §"granted""#, "write `Granted` without quotes"),
    (ABILITY, r#"mode: §"Toggle""#, "write `Toggle` without quotes"),
    (ABILITY, r#"triggers: (on: §"Ended", steps: [])"#, "write `Ended` without quotes"),
    (STEPS, r#"§"Wait(2)""#, "write `Wait(2)` without quotes"),
    (STEPS, r#"Target(Radius(radius: 1, teams: §"Hostile"))"#, "write `Hostile` without quotes"),
    (EFFECT, r#"duration: §"Infinite""#, "write `Infinite` without quotes"),
    (ABILITY, r#"vars: {"n": 1}, cooldown: "§n""#, "put it in `memory`"),
    (STEPS, r#"ResetCooldown(cooldown: §"a", tags: "Event")"#, "takes `cooldown` or `tags`, and not both"),
];

#[rustfmt::skip]
const WARNINGS: &[Slip] = &[
    (ABILITY, r#"on: §"Event.Go""#, "no content sends the event `Event.Go`"),
    (FILE, r#"abilities: {§"a": (requires: ["State.Stunned"])}"#, "can never activate: no content grants"),
    (FILE, r#"abilities: {§"a": (when: "false")}"#, "can never activate: its condition"),
    (FILE, r#"abilities: {§"a": (cost: {"mana": 51})}"#, "can never activate: it costs more"),
    (EFFECT, r#"duration: 5, modifiers: [§Add("health", 10)]"#, "modifier on the pool `health`"),
    (STEPS, r#"If("false", §[Wait(1)])"#, "this branch cannot be reached"),
    (ABILITY, r#"on: §TagAdded("State.Stunned")"#, "no content grants `State.Stunned`"),
    (ABILITY, r#"on: §WhileTag("State.Stunned")"#, "no content grants"),
    (ABILITY, r#"when: §"armor > 0 and has(State.Stunned)""#, "no content grants"),
    (STEPS, r#"WaitFor(§TagRemoved("Event"))"#, "no content grants `Event`"),
    (STEPS, r#"Until(§"has(State.Stunned) or has(Event)")"#, "`State.Stunned` or `Event`"),
    (FILE, r#"actors: {§"x": (attributes: {"health": 0})}"#, "cannot be killed"),
    (FILE, r#"actors: {§"x": (attributes: {"max_health": 0})}"#, "starts with `health` at 0"),
    (FILE, r#"keys: {"k": Actor}, trees: {"t": Forever(services: Perceive("k"))}, actors: {§"x": (tree: "t")}"#, "has no `senses`"),
    (FILE, r#"abilities: {"a": (on: "Sense.Seen")}, actors: {§"x": (abilities: "a", senses: (hearing: 5))}"#, "has no `sight`"),
    (FILE, r#"abilities: {"a": (steps: WaitFor("Sense.Heard"))}, actors: {§"x": (abilities: "a")}"#, "has no `hearing`"),
    (STEPS, "End, §Wait(1)", "this step cannot be reached"),
    (STEPS, r#"Set(§"x", 1)"#, "never read"),
    (EFFECT, r#"duration: 1, grants: ["State.Stunned", §"State.Dead"]"#, "kills nobody"),
    (ABILITY, r#"holds: §"State.Dead""#, "kills nobody"),
    (STEPS, r#"Scope(tags: §"State.Dead")"#, "kills nobody"),
    (EFFECT, r#"duration: 8, period: §"remaining / 4""#, "`period` cannot read `remaining`"),
    (EFFECT, r#"duration: §"1 + elapsed""#, "`duration` cannot read `elapsed`"),
    (FILE, r#"zones: {"z": (lifetime: §"remaining")}"#, "`lifetime` cannot read `remaining`"),
];

fn assert_each_is_found(slips: &[Slip], list: &str, code: i32) {
    let wrong = slips.iter().filter_map(|&(around, slip, message)| {
        let marked = around.replace('_', slip);
        let column = marked.chars().position(|it| it == '§').unwrap() + 1;
        let text = format!("{START}{}\n)", marked.replace('§', ""));
        let ran = Folder::new()
            .with("a.ron", text)
            .run(&["check", "--json", "a.ron"]);
        let is_right = matches!(&ran.json()[list].as_array().unwrap()[..], [only]
            if only["file"] == "a.ron" && only["line"] == 3 && only["column"] == column
                && only["message"].as_str().unwrap().contains(message));
        (!is_right || ran.code != code).then(|| format!("{marked} gave {}", ran.json()[list]))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), Vec::<String>::new());
}

#[test]
fn each_mistake_is_one_error_at_its_place_and_exits_1() {
    assert_each_is_found(ERRORS, "errors", 1);
}

#[test]
fn each_likely_slip_is_one_warning_at_its_place_and_exits_0() {
    assert_each_is_found(WARNINGS, "warnings", 0);
}

#[test]
fn mistakes_in_several_files_are_reported_at_once() {
    let folder = Folder::new()
        .with(
            "a.ron",
            format!(r#"{START}abilities: {{"a": (cooldwn: 1, steps: [Wiat(1)])}})"#),
        )
        .with("b.csv", "Name,1,2\nFire,ten,20");
    assert_eq!(folder.run(&["check", "."]).out, ".: 3 errors, 0 warnings\n");
}

fn found(text: &str) -> (usize, usize) {
    let folder = Folder::new().with("a.ron", format!("{START}{text})"));
    let json = folder.run(&["check", "--json", "a.ron"]).json();
    let count = |list: &str| json[list].as_array().unwrap().len();
    (count("errors"), count("warnings"))
}

#[test]
fn every_mistake_of_an_expression_is_reported_at_once() {
    for (expression, errors) in [
        ("armr + mni(1, 2) + self.helth + levl", 4),
        ("mni(armr, max(levl, manna))", 4),
        ("if(hass(State.Stunned), armr, stacks(slef, burn))", 4),
    ] {
        assert_eq!(found(&AMOUNT.replace('_', expression)), (errors, 0));
    }
}

#[test]
fn a_long_flat_sum_is_refused_for_its_length() {
    let text = format!("{START}{})", AMOUNT.replace('_', &["level"; 66].join("+")));
    let ran = Folder::new().with("a.ron", text).run(&["check", "a.ron"]);
    assert!(ran.err.contains("64 terms in a row"), "{}", ran.err);
}

#[test]
fn an_error_hides_only_the_warnings_that_it_may_have_caused() {
    for (other, warnings) in [
        ("cooldwn: 1", 1),
        (r#"step: Send("Event.Go")"#, 0),
        (r#"steps: Sned("Event.Go")"#, 0),
        (r#"steps: Send("Event.Goo")"#, 0),
    ] {
        let text = format!(r#"abilities: {{"a": (on: "Event.Go"), "b": ({other})}}"#);
        assert_eq!(found(&text), (1, warnings), "{other}");
    }
    let lost = r#"abilities: {"a": (on: "Event.Go")}, efects: {}"#;
    assert_eq!(found(lost), (1, 0));
}

#[test]
fn what_only_looks_like_a_slip_gets_no_warning() {
    for text in [
        r#"abilities: {"a": (when: "not has(State.Stunned)")}"#,
        r#"effects: {"e": (vars: {"Infinite": 2}, duration: "Infinite")}"#,
        r#"effects: {"e": (duration: 4, period: 1, damage: "remaining % 3")}"#,
        r#"abilities: {"a": (when: "has(State.Stunned) or armor > 0")}"#,
        r#"effects: {"e": (duration: 1, interceptors: (when: "has(State.Stunned)", rules: Cancel))}"#,
        r#"from_game: "State.Stunned", abilities: {"a": (on: WhileTag("State"))}"#,
        r#"actors: {"x": (attributes: {"health": 0}, survives_depletion: true)}"#,
        r#"actors: {"x": (attributes: {"max_health": 0}), "y": (extends: "x", attributes: {"max_health": 1})}"#,
        r#"effects: {"e": (changes: Add("max_health", 5))}, actors: {"x": (attributes: {"max_health": 0}, effects: "e")}"#,
    ] {
        assert_eq!(found(text), (0, 0), "{text}");
    }
}
